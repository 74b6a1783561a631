"""The operator's formula, and one entry's arithmetic."""

from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.text.notation import decimal, exact, latex_text, shortened

_POWERS = {0.5: ("-1/2", "−½"), 1: ("-1", "−1")}


def symbols(loops: bool, latex: bool = False) -> tuple[str, str]:
    """The adjacency and degree matrices' names."""
    if not loops:
        return "A", "D"
    return (r"\tilde A", r"\tilde D") if latex else ("Ã", "D̃")


def factor(power: float, loops: bool, latex: bool = False) -> str:
    if not power:
        return ""
    degree = symbols(loops, latex)[1]
    return f"{degree}^{{{_POWERS[power][0]}}}" if latex else f"{degree}<sup>{_POWERS[power][1]}</sup>"


def product(norm: str, loops: bool, latex: bool = False) -> str:
    kind = NORMALISATIONS[norm]
    parts = (
        factor(kind.receiver_power, loops, latex),
        symbols(loops, latex)[0],
        factor(kind.sender_power, loops, latex),
    )
    return (r"\," if latex else "").join(filter(None, parts))


def operator_formula(operator: Operator) -> str:
    definition = rf"\hat A = {product(operator.norm, operator.self_loops, latex=True)}"
    return definition + r"\qquad \tilde A = A + I" * operator.self_loops


def node_symbol(name: str) -> str:
    return rf"\text{{{latex_text(shortened(name, 12))}}}"


def cell_arithmetic(operator: Operator, i: int, j: int, names: tuple[str, ...]) -> str:
    kind, (adjacency, _) = NORMALISATIONS[operator.norm], symbols(operator.self_loops, latex=True)
    a, b = node_symbol(names[i]), node_symbol(names[j])
    d = r"\tilde d" if operator.self_loops else "d"
    ends = ((kind.receiver_power, a, operator.degrees[i]), (kind.sender_power, b, operator.sender_degrees[j]))
    weight, value = float(operator.adjacency[i, j]), float(operator.matrix[i, j])
    steps = [rf"\hat A_{{{a},{b}}}", f"{adjacency}_{{{a},{b}}}"]

    def under(texts: list[str]) -> str:
        used = [(power, text) for (power, *_), text in zip(ends, texts, strict=True) if power]
        return r" \cdot ".join(rf"\sqrt{{{text}}}" if power == 0.5 else text for power, text in used)

    if any(power and not degree for power, _, degree in ends):
        return rf"{steps[0]} = 0 \qquad \text{{the inverse of a degree of 0 is taken as 0}}"
    if kind.receiver_power or kind.sender_power:
        steps[1] = rf"\dfrac{{{steps[1]}}}{{{under([f'{d}_{{{name}}}' for _, name, _ in ends])}}}"
        degrees = under([decimal(degree, 4, latex=True) for *_, degree in ends])
        steps.append(rf"\dfrac{{{decimal(weight, 4, latex=True)}}}{{{degrees}}}")
    written, rounded = exact(value, latex=True).replace(r"\frac", r"\dfrac"), decimal(value, 4, latex=True)
    text = " = ".join(dict.fromkeys([*steps, written]))
    return (
        text
        if written == rounded
        else rf"{text} {'=' if float(f'{value:.4g}') == value else chr(92) + 'approx'} {rounded}"
    )
