"""The two lines under the Model page's figure, which explain the selected cell or node."""

from typing import NamedTuple

import numpy as np

from gcn_core.graphs.graph import NO_LABEL, Array, Graph, short_name
from gcn_core.lessons.model.findings import (
    MAX_WRITTEN_TERMS,
    PRODUCTS,
    Cell,
    CellArithmetic,
    contributing_rows,
    predictions,
)
from gcn_core.lessons.model.stages import BLOCKS
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.notation import (
    format_decimal,
    format_decimal_factor,
    format_exact,
    format_percent,
    format_vector,
    shorten,
    shorten_all,
)
from gcn_core.text.translation import N_, _, ngettext

_INDEX_TEMPLATES = {
    "node": N_("node {name}"),
    "class": N_("class {name}"),
    "feature": N_("feature {name}"),
    "unit": N_("unit {name}"),
}
#: For each block, how one of its cells comes about.
_RULES = {
    "ax": N_("a row of Â times a column of X"),
    "z0": N_("a row of ÂX times a column of W⁰"),
    "ah": N_("a row of Â times a column of H"),
    "z1": N_("a row of ÂH times a column of W¹"),
    "dw1": N_("a column of ÂH times a column of ∂Z¹"),
    "dh": N_("a column of Â times a column of ∂Z¹W¹ᵀ"),
    "dw0": N_("a column of ÂX times a column of ∂Z⁰"),
    "h": N_("ReLU turns a negative number into 0"),
    "p": N_("the softmax of the node's row of Z¹"),
    "losses": N_("the cross-entropy, which is −ln of the probability of the true class"),
    "dz1": N_("P − Y, divided by the number of training nodes"),
    "dz0": N_("the same as ∂H where Z⁰ is positive, and otherwise 0"),
    "new0": N_("the old weight, minus η times its gradient"),
    "new1": N_("the old weight, minus η times its gradient"),
    "a": N_("the weight of the message from the second node to the first"),
    "x": N_("an input feature"),
    "y": N_("the true class, if this is a training node"),
    "w0": N_("a learned weight, which all nodes share"),
    "w1": N_("a learned weight, which all nodes share"),
    "rate": N_("the learning rate, which sets the size of each step"),
}
#: These blocks have a meaning only in the rows of nodes that train.
_TRAINING_BLOCKS = ("y", "losses", "dz1")
#: These limits keep an explanation on one line.
_MAX_SOFTMAX_TERMS = 4
_MAX_INNER_TERMS = 4
_MAX_VECTOR_LENGTH = 3


class Explanation(NamedTuple):
    """A heading in words, and the line of numbers under it."""

    heading: str = ""
    working: str = ""


def explain_cell(arithmetic: CellArithmetic, model: WorkedModel) -> Explanation:
    """Name a cell with the rule that it follows, and write out its arithmetic."""
    cell = arithmetic.cell
    heading = _("{cell}: {rule}", cell=_cell_name(cell, model.graph), rule=_(_RULES[cell.block]))
    if cell.block in _TRAINING_BLOCKS and model.targets[cell.row] == NO_LABEL:
        return Explanation(heading, _("This is not a training node, so it does not count towards the loss."))
    if cell.block == "y":
        return Explanation(heading, shorten(model.graph.class_titles[int(arithmetic.value)], 60))

    if cell.block in PRODUCTS:
        expression = _product_expression(arithmetic, model)
    else:
        expression = _elementwise_expression(arithmetic, model)
    result = format_exact(arithmetic.value) if cell.block == "a" else format_decimal(arithmetic.value)
    return Explanation(heading, f"{expression} = {result}" if expression else result)


def _cell_name(cell: Cell, graph: Graph) -> str:
    """Return a name such as "H[node 2, unit 1]"."""
    spec = BLOCKS[cell.block]
    names_by_kind = {"node": graph.ids, "class": graph.class_titles}
    indices = []
    for kind, index in ((spec.rows, cell.row), (spec.columns, cell.column)):
        if kind == "one":
            continue
        names = names_by_kind.get(kind)
        name = shorten(names[index], 12, among=names) if names else index + 1
        indices.append(_(_INDEX_TEMPLATES[kind], name=name))
    return f"{spec.symbol}[{', '.join(indices)}]" if indices else spec.symbol


def _product_expression(arithmetic: CellArithmetic, model: WorkedModel) -> str:
    """Write a cell of a matrix product as a sum of terms, with any past the first few added up in one."""
    block = arithmetic.cell.block
    digits = _digits_needed(arithmetic.numbers, arithmetic.value)
    left_values, right_values = arithmetic.numbers[:MAX_WRITTEN_TERMS].T.tolist()
    if PRODUCTS[block].left == "a":
        left_factors = [format_exact(value) for value in left_values]
    else:
        left_factors = [format_decimal_factor(value, digits) for value in left_values]
    if block == "dh" and len(arithmetic.numbers) * len(model.graph.classes) <= _MAX_INNER_TERMS:
        right_factors = _inner_sums_of_dh(arithmetic, model)
    else:
        right_factors = [format_decimal_factor(value, digits) for value in right_values]

    terms = [f"{left} · {right}" for left, right in zip(left_factors, right_factors, strict=True)]
    other_pairs = arithmetic.numbers[MAX_WRITTEN_TERMS:]
    if len(other_pairs):
        other_sum = format_decimal_factor(other_pairs.prod(axis=1).sum())
        terms.append(_("{sum} from the other {n:,}", sum=other_sum, n=len(other_pairs)))
    return " + ".join(terms)


def _inner_sums_of_dh(arithmetic: CellArithmetic, model: WorkedModel) -> list[str]:
    """Write out the right factors of a cell of ∂H. They are entries of ∂Z¹W¹ᵀ, which the figure lacks."""
    step = model.current_step
    weights = step.w1[arithmetic.cell.column]
    nodes = [source.row for source in arithmetic.inputs if source.block == "a"]
    sums = []
    for node in nodes:
        pairs = zip(step.dz1[node], weights, strict=True)
        terms = [
            f"{format_decimal_factor(gradient)} · {format_decimal_factor(weight)}"
            for gradient, weight in pairs
        ]
        sums.append(f"({' + '.join(terms)})")
    return sums


def _elementwise_expression(arithmetic: CellArithmetic, model: WorkedModel) -> str:
    """Write the arithmetic of a cell that is not part of a product, or return "" for a given number."""
    block, _row, column = arithmetic.cell
    numbers = arithmetic.numbers
    if block == "p":
        powers = [f"exp({format_decimal(logit)})" for logit in numbers]
        denominator = powers[:_MAX_SOFTMAX_TERMS]
        if len(powers) > _MAX_SOFTMAX_TERMS:
            denominator.append("…")
        return f"{powers[column]} / ({' + '.join(denominator)})"
    if block == "h":
        return f"max(0, {format_decimal(numbers[0])})"
    if block == "losses":
        return f"−ln {format_decimal(numbers[0])}"
    if block == "dz1":
        probability, target = numbers
        n_training = (model.targets != NO_LABEL).sum()
        return f"({format_decimal(probability)} − {int(target == column)}) / {n_training}"
    if block == "dz0":
        gradient, z = numbers
        return f"{format_decimal(gradient)} · {int(z > 0)}"
    if block in ("new0", "new1"):
        weight, rate, gradient = numbers
        return f"{format_decimal(weight)} − {format_decimal(rate)} · {format_decimal_factor(gradient)}"
    return ""


def _digits_needed(factors: Array, value: float) -> int:
    """Return to how many digits a calculator needs the pairs of factors, to get the value to within 1%."""
    for digits in (3, 4, 5):
        rounded = np.reshape([float(f"{factor:.{digits}g}") for factor in factors.ravel()], (-1, 2))
        if abs(rounded.prod(axis=1).sum() - value) <= 0.01 * abs(value) + 1e-12:
            return digits
    return 6


def explain_node(model: WorkedModel, node: int) -> Explanation:
    """Say which rows a node's prediction comes from, and follow its own row to that prediction."""
    step = model.current_step
    rows = contributing_rows(model.a_hat, node)
    heading = ngettext(
        "The prediction for node {name} uses {n:,} row of H, which in turn uses {far:,} of the rows of X "
        "(outlined).",
        "The prediction for node {name} uses {n:,} rows of H, which in turn use {far:,} of the rows of X "
        "(outlined).",
        len(rows["h"]),
        name=short_name(model.graph, node, 12),
        far=len(rows["x"]),
    )
    stages = {"ÂH": step.ah[node], "Z¹": step.z1[node], "P": step.p[node]}
    if max(step.w1.shape) <= _MAX_VECTOR_LENGTH:
        chain = [f"{symbol} {format_vector(values)}" for symbol, values in stages.items()]
    else:
        chain = list(stages)
    return Explanation(heading, " → ".join([*chain, _describe_prediction(model, node)]))


def _describe_prediction(model: WorkedModel, node: int) -> str:
    if len(model.context.graph.classes) == 1:
        return _("no prediction without a second class")
    (predicted,), (probability,) = predictions(model.current_step.p[[node]])
    if predicted == NO_LABEL:
        return _("a tie between classes")
    name = shorten_all(model.graph.class_titles, 22)[predicted]
    return _("class “{name}”, with probability {share}", name=name, share=format_percent(probability))
