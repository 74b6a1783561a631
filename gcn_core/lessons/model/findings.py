"""What holds in one training step: which nodes are right, which get gradient, and how each number arises."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.lessons.model.worked_model import to_dense
from gcn_core.maths.backpropagation import TrainingStep


class Cell(NamedTuple):
    """One cell of a block. The row and the column count in the whole matrix, not in the part shown."""

    block: str
    row: int
    column: int


class Product(NamedTuple):
    """The two blocks whose matrix product is another block."""

    left: str
    right: str
    is_left_transposed: bool = False


#: The right factor of ∂H is really ∂Z¹W¹ᵀ, which is not a block.
PRODUCTS = {
    "ax": Product("a", "x"),
    "z0": Product("ax", "w0"),
    "ah": Product("a", "h"),
    "z1": Product("ah", "w1"),
    "dw1": Product("ah", "dz1", is_left_transposed=True),
    "dh": Product("a", "dz1", is_left_transposed=True),
    "dw0": Product("ax", "dz0", is_left_transposed=True),
}
#: A sum is written out up to this many terms. The terms of a longer one are sorted, largest first.
MAX_WRITTEN_TERMS = 5
#: A sum over up to this many features or units keeps its terms that are 0.
_MAX_TERMS_WITH_ZEROS = 4


def predictions(p: Array) -> tuple[Array, Array]:
    """Return each node's likeliest class, or `NO_LABEL` where several tie, and that class's probability."""
    highest = p.max(axis=1)
    n_likeliest = (p > highest[:, None] - 1e-12).sum(axis=1)
    return np.where(n_likeliest == 1, p.argmax(axis=1), NO_LABEL), highest


@dataclass(frozen=True)
class Score:
    """The loss at one step, and how many nodes are predicted correctly."""

    loss: float
    #: The number of nodes that train, and how many of them are right.
    training: int
    training_right: int
    #: The number of nodes that have a label and do not train, and how many of them are right.
    others: int
    others_right: int
    #: The number of nodes that train and whose row of ÂH is all 0, so that their classes tie whatever W¹ is.
    stuck: int

    @classmethod
    def of(cls, step: TrainingStep, targets: Array, labels: Array) -> "Score":
        """Score a step. ``labels`` has every node's class, and ``targets`` only those of training nodes."""
        predicted, _confidence = predictions(step.p)
        is_right = predicted == labels
        trains = targets != NO_LABEL
        is_held_out = ~trains & (labels != NO_LABEL)
        aggregates_only_zeros = ~step.ah.any(axis=1)
        return cls(
            step.loss,
            training=int(trains.sum()),
            training_right=int(is_right[trains].sum()),
            others=int(is_held_out.sum()),
            others_right=int(is_right[is_held_out].sum()),
            stuck=int((trains & aggregates_only_zeros).sum()),
        )


@dataclass(frozen=True)
class UpdateEffect:
    """What one step of gradient descent does to the loss."""

    before: float
    #: None if the numbers overflow after the step.
    after: float | None
    #: Whether any weight has a gradient that is not 0.
    has_gradient: bool

    @classmethod
    def of(cls, step: TrainingStep, next_step: TrainingStep | None) -> "UpdateEffect":
        """Compare a step with the next, which is None if it overflows."""
        after = None if next_step is None else next_step.loss
        return cls(step.loss, after, has_gradient=bool(step.dw0.any() or step.dw1.any()))


@dataclass(frozen=True)
class GradientReach:
    """How far back along the edges the gradient gets."""

    #: The number of nodes whose row of ∂H is not 0.
    nodes: int
    #: How many of those do not train.
    unlabelled: int
    #: The number of nodes that send to no training node, and so can get no gradient.
    distant: int

    @classmethod
    def of(cls, step: TrainingStep, a_hat: sp.csr_array, targets: Array) -> "GradientReach":
        """Count the nodes of each kind at this step."""
        gets_gradient = step.dh.any(axis=1)
        trains = targets != NO_LABEL
        senders_to_training = np.unique(a_hat[np.flatnonzero(trains)].indices)
        return cls(
            nodes=int(gets_gradient.sum()),
            unlabelled=int((gets_gradient & ~trains).sum()),
            distant=len(targets) - len(senders_to_training),
        )


@dataclass(frozen=True)
class ReluCounts:
    """The number of cells in Z⁰, how many of them ReLU sets to 0, and how many of those stop a gradient."""

    cells: int
    zeroed: int
    stopping: int

    @classmethod
    def of(cls, step: TrainingStep) -> "ReluCounts":
        """Count the cells at this step."""
        is_zeroed = step.z0 <= 0
        stops_gradient = is_zeroed & (step.dh != 0)
        return cls(step.z0.size, zeroed=int(is_zeroed.sum()), stopping=int(stops_gradient.sum()))


@dataclass(frozen=True)
class CellArithmetic:
    """How one cell is computed."""

    cell: Cell
    value: float
    #: For a product, this has a pair of factors for each term, with the shape (terms, 2). For any other block
    #: it has the value of each input.
    numbers: Array
    #: The cells in which those numbers stand.
    inputs: tuple[Cell, ...]

    @classmethod
    def of(cls, matrices: dict[str, Any], cell: Cell) -> "CellArithmetic":
        """Trace a cell back to its inputs, among the matrices that `WorkedModel.matrices` returns."""
        if cell.block in PRODUCTS:
            numbers, inputs = _product_terms(matrices, cell)
        else:
            inputs = _elementwise_inputs(matrices, cell)
            numbers = np.array([_value(matrices, source) for source in inputs], dtype=float)
        return cls(cell, float(_value(matrices, cell)), numbers, tuple(inputs))


def _product_terms(matrices: dict[str, Any], cell: Cell) -> tuple[Array, list[Cell]]:
    """Return the pairs of factors that a cell of a product sums, and the cells that they come from."""
    block, i, j = cell
    left, right, is_left_transposed = PRODUCTS[block]
    left_factors = to_dense(matrices[left][:, [i]] if is_left_transposed else matrices[left][[i]]).ravel()
    if block == "dh":
        right_factors = matrices[right] @ matrices["w1"][j]
    else:
        right_factors = to_dense(matrices[right][:, [j]]).ravel()

    if is_left_transposed:  # The sum is over all nodes, and most of them have no gradient.
        terms = np.flatnonzero(left_factors * right_factors)
    elif left == "a" or len(left_factors) > _MAX_TERMS_WITH_ZEROS:
        terms = np.flatnonzero(left_factors)
    else:
        terms = np.arange(len(left_factors))
    if len(terms) > MAX_WRITTEN_TERMS:
        sizes = abs(left_factors * right_factors)[terms]
        terms = terms[np.argsort(-sizes, kind="stable")]

    inputs = []
    for k in terms.tolist():
        inputs.append(Cell(left, k, i) if is_left_transposed else Cell(left, i, k))
        if block == "dh":
            inputs += _cells_of_row(matrices, right, k)
        else:
            inputs.append(Cell(right, k, j))
    if block == "dh":
        inputs += _cells_of_row(matrices, "w1", j)
    return np.column_stack([left_factors[terms], right_factors[terms]]), inputs


def _elementwise_inputs(matrices: dict[str, Any], cell: Cell) -> list[Cell]:
    """Return the inputs of a cell that is not part of a matrix product. A given number has none."""
    block, i, j = cell
    if block == "p":
        return _cells_of_row(matrices, "z1", i)
    label = Cell("y", i, 0)
    if block == "losses":
        target = int(_value(matrices, label))
        return [] if target == NO_LABEL else [Cell("p", i, target), label]
    rate = Cell("rate", 0, 0)
    inputs_by_block = {
        "h": [Cell("z0", i, j)],
        "dz1": [Cell("p", i, j), label],
        "dz0": [Cell("dh", i, j), Cell("z0", i, j)],
        "new0": [Cell("w0", i, j), rate, Cell("dw0", i, j)],
        "new1": [Cell("w1", i, j), rate, Cell("dw1", i, j)],
    }
    return inputs_by_block.get(block, [])


def _value(matrices: dict[str, Any], cell: Cell) -> float:
    return matrices[cell.block][cell.row, cell.column]


def _cells_of_row(matrices: dict[str, Any], block: str, row: int) -> list[Cell]:
    return [Cell(block, row, column) for column in range(matrices[block].shape[1])]


def contributing_rows(a_hat: sp.csr_array, node: int) -> dict[str, Array]:
    """Return, for each block of the forward pass, the rows that this node's prediction is computed from."""
    itself = np.array([node])
    one_hop = a_hat[itself].indices
    two_hops = np.unique(a_hat[one_hop].indices)
    return {
        "x": two_hops,
        "ax": one_hop,
        "z0": one_hop,
        "h": one_hop,
        "ah": itself,
        "z1": itself,
        "p": itself,
    }
