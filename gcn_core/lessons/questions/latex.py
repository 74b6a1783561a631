"""Write the exact numbers and matrices of worked solutions as LaTeX."""

from fractions import Fraction

from gcn_core.graphs.graph import Array, Graph, short_name
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.text.notation import format_exact
from gcn_core.text.translation import join_with_commas, ngettext

#: A number that is this close to a fraction with at most this denominator is taken to be that fraction.
_MAX_DENOMINATOR = 10_000
_ROUNDING_ERROR = 1e-13
_MAX_SUBSCRIPT_NAME_LENGTH = 8
#: These names take a subscript without brackets around them.
_PLAIN_SYMBOLS = ("H", "H'", "P", r"\hat A")


def format_number(value: float, latex: bool = True) -> str:
    """Write a number as a fraction, allowing for the rounding errors of several products.

    A number that is no fraction is written as a root or a decimal. With ``latex=False`` it is plain text.
    """
    magnitude = abs(float(value))
    fraction = Fraction(magnitude).limit_denominator(_MAX_DENOMINATOR)
    if abs(fraction - magnitude) < _ROUNDING_ERROR:
        magnitude = float(fraction)
    text = format_exact(magnitude, latex)
    if value >= 0 or magnitude == 0:
        return text
    return f"-{text}" if latex else f"−{text}"


def format_factor(value: float) -> str:
    """Write a number for use in a product, with brackets if it is negative."""
    text = format_number(value)
    return f"({text})" if value < 0 else text


def format_list(values: Array) -> str:
    """Write the entries of a vector with commas between them."""
    return ", ".join(format_number(value) for value in values)


def format_matrix(values: Array) -> str:
    """Write a two-dimensional array as a matrix in square brackets, with small fractions."""
    rows = []
    for row in values.tolist():
        rows.append(" & ".join(format_number(value).replace(r"\frac", r"\tfrac") for value in row))
    body = r" \\ ".join(rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def format_rows(graph: Graph, name: str, values: Array, rows: Array) -> str:
    """Write ``name = matrix`` for these rows of a matrix of shape (nodes, columns).

    If they are only some of the rows, the name gets their nodes as a subscript.
    """
    if len(rows) < len(values):
        names = join_with_commas(short_name(graph, row, _MAX_SUBSCRIPT_NAME_LENGTH) for row in rows)
        subscript = latex_words(ngettext("row {names}", "rows {names}", len(rows), names=names))
        base = name if name in _PLAIN_SYMBOLS else f"({name})"
        name = f"{base}_{{{subscript}}}"
    return f"{name} = {format_matrix(values[rows])}"
