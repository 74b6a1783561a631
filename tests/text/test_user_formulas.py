"""A typed formula is refused with its cause, or comes out as LaTeX that holds only allowed commands."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core.text import maths_commands
from gcn_core.text.user_formulas import FormulaError, checked_formula
from tests.support.formulas import TOKENS

FORBIDDEN = """
    input include write openin openout read catcode csname def newcommand let immediate directlua special
    usepackage includegraphics href url expandafter scantokens verbatiminput loop lowercase
"""


@pytest.mark.parametrize(
    ("typed", "latex"),
    [
        (r"\hat A_{ij}", r"\hat{A}_{i j}"),
        (r"\frac12x", r"\frac{1}{2} x"),
        ("x^23", "x^{2} 3"),
        ("x'^2_i", r"x_{i}^{\prime 2}"),
        ("0.25", "0.25"),
        ("D̃⁻¹Â ∈ ℝⁿ", r"\tilde{D}^{- 1} \hat{A} \in \mathbb{R}^{n}"),
        (r"\text{if  50\% <b>} 节点", r"\text{if 50\% \textless{}b\textgreater{}} \text{节点}"),
        (r"\displaystyle\sum\limits_i \bm x", r"\sum\limits_{i} \boldsymbol{x}"),
        (r"\operatorname*{argmax}_k", r"\operatorname{argmax}_{k}"),
        (r"\left(\sqrt[3]x\right.", r"\left( \sqrt[{3}]{x} \right."),
        (r"\begin{bmatrix}1&0\\ [a]&1\\\end{bmatrix}", r"\begin{bmatrix} 1 & 0 \\ {}[ a ] & 1 \end{bmatrix}"),
    ],
)
def test_a_formula_is_written_anew(typed, latex):
    assert checked_formula(typed) == latex


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (r"\frca{1}{2}", r"\frca is not an allowed command. Did you mean \frac?"),
        (r"\frac{1}", r"Something is missing after \frac."),
        (r"\frac{1}{2", "} is missing."),
        ("x}", "} closes something that was not opened."),
        ("x^", "Something is missing after ^."),
        ("x_i_j", "One symbol has _ twice."),
        (r"\left( x", r"\right is missing."),
        (r"\left x \right)", r"\left needs a bracket"),
        ("a & b", r"& belongs between \begin and \end"),
        ("50%", r"Write \% for the sign %."),
        (r"\begin{document}", "“document” is not one of the allowed environments"),
        (r"\begin{matrix} a \end{frame}", r"\end{matrix} is missing."),
        (r"\begin{cases} a & b & c \end{cases}", "up to 2 columns"),
        (r"\text{a \input{b}}", r"\text holds only plain words, not \input."),
        ("^^5cinput{x}", "Something is missing after ^."),
        ("{" * 50 + "x" + "}" * 50, "nested more than 6 levels"),
        (r"\hat" * 200 + " x", "nested more than 6 levels"),
        ("x" * 1001, "up to 1000 characters"),
    ],
)
def test_a_mistake_is_named(typed, cause):
    with pytest.raises(FormulaError, match=re.escape(cause)):
        checked_formula(typed)


@pytest.mark.parametrize("name", FORBIDDEN.split())
def test_commands_that_act_are_refused_wherever_they_stand(name):
    for pattern in (
        "%s{x}",
        r"\frac{1}{%s x}",
        r"\text{%s x}",
        r"\operatorname{%s}",
        r"\begin{%s}",
        r"\left%s",
    ):
        with pytest.raises(FormulaError):
            checked_formula(pattern % f"\\{name}")


@given(st.lists(st.sampled_from(TOKENS) | st.characters(), max_size=8).map("".join))
def test_whatever_is_typed_only_allowed_commands_come_out(typed):
    try:
        latex = checked_formula(typed)
    except FormulaError:
        return
    structure = [r"\left", r"\right", r"\begin", r"\end", r"\limits", r"\\"]
    escapes = [r"\$", r"\textless", r"\textgreater", r"\textbar", r"\textasciitilde", r"\textasciicircum"]
    tables = ("SYMBOLS", "SIZES", "ARGUMENT_COUNTS", "TEXT_COMMANDS")
    known = {*structure, *escapes, *(name for table in tables for name in getattr(maths_commands, table))}
    assert set(re.findall(r"\\[A-Za-z]+|\\.", latex)) <= known
    bare = re.sub(r"\\.", "", latex)
    assert "^^" not in bare and not set("$%#") & set(bare) and bare.count("{") == bare.count("}")
