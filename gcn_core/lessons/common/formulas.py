"""The operator's formula, and one entry's arithmetic."""

import math
from collections.abc import Sequence

from gcn_core.graphs.graph import Graph
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.text.notation import escape_latex, format_decimal, format_exact, shorten
from gcn_core.text.translation import _

_POWERS = {0.5: ("-1/2", "−½"), 1: ("-1", "−1")}


def matrix_symbols(loops: bool, latex: bool = False) -> tuple[str, str]:
    """The adjacency and degree matrices' names."""
    if not loops:
        return "A", "D"
    return (r"\tilde A", r"\tilde D") if latex else ("Ã", "D̃")


def degree_factor(power: float, loops: bool, latex: bool = False) -> str:
    if not power:
        return ""
    degree = matrix_symbols(loops, latex)[1]
    return f"{degree}^{{{_POWERS[power][0]}}}" if latex else f"{degree}<sup>{_POWERS[power][1]}</sup>"


def operator_product(norm: str, loops: bool, latex: bool = False) -> str:
    kind = NORMALISATIONS[norm]
    parts = (
        degree_factor(kind.receiver_power, loops, latex),
        matrix_symbols(loops, latex)[0],
        degree_factor(kind.sender_power, loops, latex),
    )
    return (r"\," if latex else "").join(filter(None, parts))


def operator_formula(operator: Operator, graph: Graph) -> str:
    definition = rf"\hat A = {operator_product(operator.norm, operator.self_loops, latex=True)}"
    added = latex_words(_("a loop wherever there is none")) if graph.n_self_loops else "I"
    return rf"{definition}\qquad \tilde A = A + {added}" if operator.self_loops else definition


def latex_words(text: str) -> str:
    return rf"\text{{{escape_latex(text)}}}"


def node_symbol(names: Sequence[str], node: int) -> str:
    return latex_words(shorten(names[node], 8, names))


def equals_value(value: float) -> str:
    """The sign and the value to four digits: ≈ if that rounds it."""
    sign = "=" if math.isclose(float(f"{value:.4g}"), value, rel_tol=1e-12) else r"\approx"
    return f"{sign} {format_decimal(value, 4, latex=True)}"


def cell_arithmetic(operator: Operator, i: int, j: int, names: tuple[str, ...]) -> str:
    kind, adjacency = NORMALISATIONS[operator.norm], matrix_symbols(operator.self_loops, latex=True)[0]
    a, b = node_symbol(names, i), node_symbol(names, j)
    d = r"\tilde d" if operator.self_loops else "d"
    ends = ((kind.receiver_power, a, operator.degrees[i]), (kind.sender_power, b, operator.sender_degrees[j]))
    ends_used = [end for end in ends if end[0]]
    weight, value = float(operator.adjacency[i, j]), float(operator.matrix[i, j])
    steps = [rf"\hat A_{{{a},{b}}}", f"{adjacency}_{{{a},{b}}}"]

    def under(texts: list[str]) -> str:
        return r" \cdot ".join(
            rf"\sqrt{{{text}}}" if end[0] == 0.5 else text for end, text in zip(ends_used, texts, strict=True)
        )

    if not all(end[2] for end in ends_used):
        return rf"{steps[0]} = 0 \qquad {latex_words(_('the inverse of a degree of 0 is taken as 0'))}"
    if ends_used:
        steps[1] = rf"\dfrac{{{steps[1]}}}{{{under([f'{d}_{{{end[1]}}}' for end in ends_used])}}}"
        degrees = under([format_decimal(end[2], 4, latex=True) for end in ends_used])
        steps.append(rf"\dfrac{{{format_decimal(weight, 4, latex=True)}}}{{{degrees}}}")
    if (written := format_exact(value, latex=True)) != format_decimal(value, 4, latex=True):
        steps.append(written.replace(r"\frac", r"\dfrac"))
    return f"{' = '.join(dict.fromkeys(steps))} {equals_value(value)}"
