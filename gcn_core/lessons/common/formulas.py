"""Formulas in LaTeX or HTML: the definition of the operator Â, and the arithmetic of one of its entries."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gcn_core.graphs.graph import Graph
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.text.notation import escape_latex, format_decimal, format_exact, shorten
from gcn_core.text.translation import _

#: How the exponent of a degree matrix is written, by the power that divides by the degree.
_LATEX_EXPONENTS = {0.5: "-1/2", 1: "-1"}
_HTML_EXPONENTS = {0.5: "−½", 1: "−1"}
_SIGNIFICANT_DIGITS = 4
_MAX_NAME_LENGTH = 8


class _Divisor(NamedTuple):
    """The degree at one end of an edge, by whose ``power`` the edge's weight is divided."""

    power: float
    symbol: str
    degree: float


def matrix_symbols(loops: bool, latex: bool = False) -> tuple[str, str]:
    """Return the symbols of the adjacency matrix and the degree matrix, with a tilde for self-loops."""
    if not loops:
        return "A", "D"
    if latex:
        return r"\tilde A", r"\tilde D"
    return "Ã", "D̃"


def degree_factor(power: float, loops: bool, latex: bool = False) -> str:
    """Return the factor D to the minus ``power``, in HTML or LaTeX. It is empty for a power of 0."""
    if not power:
        return ""
    _adjacency, degree = matrix_symbols(loops, latex)
    if latex:
        return f"{degree}^{{{_LATEX_EXPONENTS[power]}}}"
    return f"{degree}<sup>{_HTML_EXPONENTS[power]}</sup>"


def operator_product(norm: str, loops: bool, latex: bool = False) -> str:
    """Return the product of matrices that defines Â under a normalisation, in HTML or LaTeX."""
    normalisation = NORMALISATIONS[norm]
    adjacency, _degree = matrix_symbols(loops, latex)
    left = degree_factor(normalisation.receiver_power, loops, latex)
    right = degree_factor(normalisation.sender_power, loops, latex)
    space = r"\," if latex else ""
    return space.join(factor for factor in (left, adjacency, right) if factor)


def operator_formula(operator: Operator, graph: Graph) -> str:
    """Return the definition of Â in LaTeX, followed by that of Ã if the operator adds self-loops."""
    definition = rf"\hat A = {operator_product(operator.norm, operator.self_loops, latex=True)}"
    if not operator.self_loops:
        return definition
    added = latex_words(_("a self-loop on each node that has none")) if graph.n_self_loops else "I"
    return rf"{definition}\qquad \tilde A = A + {added}"


def latex_words(text: str) -> str:
    """Return plain text as it must be written inside a formula."""
    return rf"\text{{{escape_latex(text)}}}"


def node_symbol(names: Sequence[str], node: int) -> str:
    """Return a node's name for use as a subscript, shortened but still distinct from the other names."""
    return latex_words(shorten(names[node], _MAX_NAME_LENGTH, names))


def equals_value(value: float) -> str:
    """Return "=" and the value to four digits in LaTeX, or "≈" and the value if that rounds it."""
    rounded = float(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    sign = "=" if math.isclose(rounded, value, rel_tol=1e-12) else r"\approx"
    return f"{sign} {_decimal(value)}"


def cell_arithmetic(operator: Operator, i: int, j: int, names: tuple[str, ...]) -> str:
    """Return a chain of equations in LaTeX that leads from the entry Â[i, j] to its value.

    Node ``i`` receives and node ``j`` sends. ``names`` are the names of all nodes.
    """
    receiver = node_symbol(names, i)
    sender = node_symbol(names, j)
    entry = rf"\hat A_{{{receiver},{sender}}}"
    normalisation = NORMALISATIONS[operator.norm]
    d = r"\tilde d" if operator.self_loops else "d"
    ends = (
        _Divisor(normalisation.receiver_power, f"{d}_{{{receiver}}}", operator.degrees[i]),
        _Divisor(normalisation.sender_power, f"{d}_{{{sender}}}", operator.sender_degrees[j]),
    )
    divisors = [end for end in ends if end.power]
    if any(divisor.degree == 0 for divisor in divisors):
        return rf"{entry} = 0 \qquad {latex_words(_('the inverse of a degree of 0 is taken as 0'))}"

    adjacency, _degree = matrix_symbols(operator.self_loops, latex=True)
    weight_symbol = f"{adjacency}_{{{receiver},{sender}}}"
    steps = [entry]
    if divisors:
        in_symbols = [_to_the_power(divisor.symbol, divisor.power) for divisor in divisors]
        in_numbers = [_to_the_power(_decimal(divisor.degree), divisor.power) for divisor in divisors]
        steps.append(_fraction(weight_symbol, in_symbols))
        steps.append(_fraction(_decimal(float(operator.adjacency[i, j])), in_numbers))
    else:
        steps.append(weight_symbol)
    value = float(operator.matrix[i, j])
    exact_value = format_exact(value, latex=True)
    if exact_value != _decimal(value):
        steps.append(exact_value.replace(r"\frac", r"\dfrac"))
    distinct_steps = dict.fromkeys(steps)
    return f"{' = '.join(distinct_steps)} {equals_value(value)}"


def _decimal(value: float) -> str:
    return format_decimal(value, _SIGNIFICANT_DIGITS, latex=True)


def _to_the_power(base: str, power: float) -> str:
    """Write ``base`` to the power of ½ or 1."""
    return rf"\sqrt{{{base}}}" if power == 0.5 else base


def _fraction(numerator: str, factors: list[str]) -> str:
    denominator = r" \cdot ".join(factors)
    return rf"\dfrac{{{numerator}}}{{{denominator}}}"
