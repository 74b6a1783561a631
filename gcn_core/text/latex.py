"""Text for a LaTeX document. pdfLaTeX sets Latin letters and mathematical signs, and XeLaTeX the rest."""

import re
import unicodedata

from gcn_core.text.notation import escape_latex

_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "varepsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
]
_GREEK += ["mathit o", *["pi", "rho", "varsigma", "sigma", "tau", "upsilon", "varphi", "chi", "psi", "omega"]]
_SIGNS = dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK, strict=True)) | {
    "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi",
    "Ω": "Omega", "±": "pm", "×": "times", "·": "cdot", "≈": "approx", "≠": "neq", "≤": "leq", "≥": "geq",
    "√": "surd", "∂": "partial", "∑": "sum", "∞": "infty", "∈": "in", "∇": "nabla", "⊙": "odot", "‖": "|",
    "→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "⇒": "Rightarrow", "★": "star",
}  # fmt: skip
_SPELLED = str.maketrans(
    {sign: rf"$\{name}$" for sign, name in _SIGNS.items()}
    | {"−": "$-$", "′": "$'$", "ᵀ": r"$^\top$", "–": "--", "—": "---", "…": r"\dots{}"}
    | {"Ĥ": r"\^{H}", "\u2009": r"\,", "\u202f": r"\,"}
)
_AS_TYPED = str.maketrans({"`": r"\textasciigrave{}", '"': r"\textquotedbl{}", "]": "{]}", "\xa0": "~"})
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵏⁱᵃᵇˡ", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ"
#: As mathematics, since XeLaTeX puts a text accent inside a capital that has no accented form.
_ACCENTS = {"\u0303": "tilde", "\u0302": "hat", "\u0304": "bar"}
#: What the T1 encoding lacks.
OUTSIDE_T1 = re.compile("(?:[^\t-\u017e‘’“”„‚‹›•€]|[ĦħĸĿŀŉŦŧ])+")
_HAN = re.compile("[\u2e80-\U0003134f]")


def signs_to_commands(source: str) -> str:
    r"""LaTeX with its Unicode signs as commands.

    >>> print(spelled("D̃⁻¹ ≈ λ"))
    $\tilde{\mathrm{D}}$$^{-1}$ $\approx$ $\lambda$
    """

    def script(found: re.Match[str]) -> str:
        plain = unicodedata.normalize("NFKC", found[0]).replace("−", "-")
        return f"${'^' if found[1] else '_'}{{{plain}}}$"

    source = unicodedata.normalize("NFC", source)
    source = re.sub(
        "([A-Za-z])([\u0302-\u0304])", lambda m: rf"$\{_ACCENTS[m[2]]}{{\mathrm{{{m[1]}}}}}$", source
    )
    return re.sub(f"([{_RAISED}]+)|[{_LOWERED}]+", script, source).translate(_SPELLED)


def latex_for_document(source: str) -> str:
    r"""For a document with ``templates/preamble.tex.jinja``, whose \han and \foreign choose a font."""
    return OUTSIDE_T1.sub(
        lambda m: rf"\{'han' if _HAN.search(m[0]) else 'foreign'}{{{m[0]}}}", signs_to_commands(source)
    )


def prose_to_latex(text: str) -> str:
    r"""Anyone's text, with its lines and paragraphs, as it was typed.

    >>> print(prose("50% of a--b\n<2>"))
    50\% of a-{}-b\newline{}\textless{}2\textgreater{}
    """

    def line(typed: str) -> str:
        escaped = escape_latex(
            "".join(each if each.isprintable() or each == "\xa0" else " " for each in typed)
        )
        escaped = escaped.translate(_AS_TYPED)
        return latex_for_document(re.sub(r"([-',])(?=\1)", r"\1{}", escaped))  # or the pair becomes one sign

    paragraphs = re.split(r"\n\s*\n", text.strip())
    return r"\par\medskip ".join(r"\newline{}".join(map(line, each.splitlines())) for each in paragraphs)
