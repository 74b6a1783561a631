"""What holds in one step: who is right, who gets gradient, and how each number comes about."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.lessons.model.worked_model import to_dense
from gcn_core.maths.backpropagation import TrainingStep

Cell = tuple[str, int, int]
#: A product → its two factors, and whether the left one is transposed.
PRODUCTS = {
    "ax": ("a", "x", False),
    "z0": ("ax", "w0", False),
    "ah": ("a", "h", False),
    "z1": ("ah", "w1", False),
    "dw1": ("ah", "dz1", True),
    "dh": ("a", "dz1", True),
    "dw0": ("ax", "dz0", True),
}
#: The blocks that are made cell by cell → those that they are made from.
_CELLWISE = {
    "h": ("z0",),
    "dz1": ("p", "y"),
    "dz0": ("dh", "z0"),
    "new0": ("w0", "rate", "dw0"),
    "new1": ("w1", "rate", "dw1"),
}


def predictions(p: Array) -> tuple[Array, Array]:
    """Each node's likeliest class, or −1 where several are as likely; and its probability."""
    top = p.max(axis=1)
    alone = (p > top[:, None] - 1e-12).sum(axis=1) == 1
    return np.where(alone, p.argmax(axis=1), NO_LABEL), top


@dataclass(frozen=True)
class Score:
    loss: float
    training: int
    right: int
    #: The nodes that have a label and do not train, and how many of them are right.
    others: int
    others_right: int
    #: The nodes that train and whose row of ÂH is all 0, so that their classes tie whatever W¹ is.
    shut: int

    @classmethod
    def of(cls, step: TrainingStep, targets: Array, labels: Array) -> "Score":
        right, trains = predictions(step.p)[0] == labels, targets != NO_LABEL
        others = ~trains & (labels != NO_LABEL)
        return cls(
            step.loss,
            int(trains.sum()),
            int(right[trains].sum()),
            int(others.sum()),
            int(right[others].sum()),
            int((trains & ~step.ah.any(axis=1)).sum()),
        )


@dataclass(frozen=True)
class GradientReach:
    """The nodes whose row of ∂H is not 0, those of them that do not train, and those that no loss hears."""

    nodes: int
    unlabelled: int
    distant: int

    @classmethod
    def of(cls, step: TrainingStep, a_hat: sp.csr_array, targets: Array) -> "GradientReach":
        gets, trains = step.dh.any(axis=1), targets != NO_LABEL
        heard = len(np.unique(a_hat[np.flatnonzero(trains)].indices))
        return cls(int(gets.sum()), int((gets & ~trains).sum()), len(targets) - heard)


@dataclass(frozen=True)
class ReluCounts:
    """Of all cells of Z⁰, those that ReLU shuts, and those of them that stop a gradient."""

    cells: int
    shut: int
    stopping: int

    @classmethod
    def of(cls, step: TrainingStep) -> "ReluCounts":
        return cls(step.z0.size, int((step.z0 <= 0).sum()), int(((step.z0 <= 0) & (step.dh != 0)).sum()))


@dataclass(frozen=True)
class CellArithmetic:
    """One cell: the numbers that it is made of, and the cells that they stand in.

    For a product, ``numbers`` has a pair of factors for each term, the largest terms first if they are many.
    """

    cell: Cell
    value: float
    numbers: Array
    inputs: tuple[Cell, ...]

    @classmethod
    def of(cls, matrices: dict[str, Any], cell: Cell) -> "CellArithmetic":
        block, i, j = cell
        inputs: list[Cell] = []
        if block in PRODUCTS:
            left, right, turned = PRODUCTS[block]
            first = to_dense(matrices[left][:, [i]] if turned else matrices[left][[i]]).ravel()
            second = (
                matrices[right] @ matrices["w1"][j]
                if block == "dh"
                else to_dense(matrices[right][:, [j]]).ravel()
            )
            over_nodes = turned or left == "a"
            terms = (
                np.flatnonzero(first * (second if turned else 1))
                if over_nodes or len(first) > 4
                else np.arange(len(first))
            )
            if len(terms) > 5:
                terms = terms[np.argsort(-abs(first * second)[terms], kind="stable")]
            for k in terms.tolist():
                inputs.append((left, k, i) if turned else (left, i, k))
                inputs += _row(matrices, right, k) if block == "dh" else [(right, k, j)]
            inputs += _row(matrices, "w1", j) if block == "dh" else []
            numbers = np.column_stack([first[terms], second[terms]])
        else:
            if block == "p":
                inputs = _row(matrices, "z1", i)
            elif block == "losses" and (target := int(matrices["y"][i, 0])) != NO_LABEL:
                inputs = [("p", i, target), ("y", i, 0)]
            for name in _CELLWISE.get(block, ()):
                inputs.append((name, i * (name != "rate"), j * (name not in ("rate", "y"))))
            numbers = np.array([matrices[name][r, c] for name, r, c in inputs], dtype=float)
        return cls(cell, float(matrices[block][i, j]), numbers, tuple(inputs))


def contributing_rows(a_hat: sp.csr_array, node: int) -> dict[str, Array]:
    """For each block of the forward pass, the rows that this node's prediction is computed from."""
    own = np.array([node])
    near = a_hat[own].indices
    rows = {"x": np.unique(a_hat[near].indices)} | dict.fromkeys(("ax", "z0", "h"), near)
    return rows | dict.fromkeys(("ah", "z1", "p"), own)


def _row(matrices: dict[str, Any], block: str, row: int) -> list[Cell]:
    return [(block, row, column) for column in range(matrices[block].shape[1])]
