"""The GCN's forward pass in NumPy, with every intermediate result kept for the figures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array
from gcn_core.maths.operators import Operator
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import _, unknown_choice_error

ACTIVATION_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda h: np.maximum(h, 0),
    "tanh": np.tanh,
    "elu": lambda h: np.where(h > 0, h, np.expm1(np.minimum(h, 0))),
    "none": lambda h: h,
}


@dataclass(frozen=True, eq=False)
class Layer:
    """One layer: ``input`` H, ``aggregate`` ÂH, ``transformed`` ÂHW and ``output`` σ(ÂHW)."""

    input: Array
    aggregate: Array
    transformed: Array
    output: Array


@dataclass(frozen=True, eq=False)
class Trace:
    """A forward pass: the ``operator``, and ``layers``, each with its input, aggregate and output."""

    operator: Operator
    layers: tuple[Layer, ...]


def trace_layers(
    operator: Operator, features: ArrayLike, weights: Iterable[ArrayLike | None], activation: str = "relu"
) -> Trace:
    """Apply H ← σ(Â H W) once for each W in ``weights``. A W of None is the identity.

    ``activation`` is ``relu``, ``tanh``, ``elu`` or ``none``.

    >>> from gcn_core import Graph, build_operator
    >>> mean = build_operator(Graph.from_edges([(1, 2)]), "row")
    >>> trace_layers(mean, [[1], [3]], [[[10]]]).layers[0].output
    array([[20.],
           [20.]])
    """
    if activation not in ACTIVATION_FUNCTIONS:
        raise unknown_choice_error("activation", activation, ACTIVATION_FUNCTIONS)
    h = np.asarray(
        features.toarray() if isinstance(features, sp.sparray | sp.spmatrix) else features, dtype=float
    )
    if h.ndim != 2 or len(h) != len(operator.degrees):
        raise ExplorerError(
            _("The features must be a matrix with one row a node, {n:,} in all.", n=len(operator.degrees))
        )
    return Trace(operator, tuple(forward(operator, h, weights, activation)))


def forward(
    operator: Operator,
    h: Array,
    weights: Iterable[ArrayLike | None],
    activation: str,
    remedy: str = "none",
) -> Iterator[Layer]:
    """The layers one by one, so that a deep stack on a large graph need not be held in memory.

    DropEdge changes no layer. For it, hand in the operator of a ``thinned`` graph.
    """
    cure, first = REMEDIES[remedy], h
    for weight in weights:
        aggregate = cure.mix(operator.matrix @ h, first)
        transformed = aggregate if weight is None else aggregate @ np.asarray(weight, dtype=float)
        output = cure.add_skip(ACTIVATION_FUNCTIONS[activation](cure.rescale(transformed)), h)
        yield Layer(h, aggregate, transformed, output)
        h = output


def glorot(rng: np.random.Generator, rows: int, columns: int) -> Array:
    """Weights as a GCN starts with them."""
    bound = np.sqrt(6 / (rows + columns))
    return rng.uniform(-bound, bound, (rows, columns))
