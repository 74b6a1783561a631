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


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """The intermediate results of one layer.

    Attributes
    ----------
    input : ndarray, shape (n, f_in)
        H.
    aggregate : ndarray, shape (n, f_in)
        ÂH.
    transformed : ndarray, shape (n, f_out)
        ÂHW.
    output : ndarray, shape (n, f_out)
        σ(ÂHW).
    """

    input: Array
    aggregate: Array
    transformed: Array
    output: Array

    def __repr__(self) -> str:
        return f"Layer(input {self.input.shape}, output {self.output.shape})"


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """A forward pass with all its intermediate results, as `trace_layers` returns it.

    Attributes
    ----------
    operator : Operator
        The propagation matrix Â that every layer used.
    layers : tuple of Layer
        Each has the arrays ``input`` (H), ``aggregate`` (ÂH), ``transformed`` (ÂHW) and ``output`` (σ(ÂHW)),
        with one row for each node.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> mean = gcn.build_operator(gcn.Graph.from_edges([(1, 2)]), "row")
    >>> layer = gcn.trace_layers(mean, features=[[1], [3]], weights=[[[1, -1]]]).layers[0]
    >>> print(layer.input[0], layer.aggregate[0], layer.transformed[0], layer.output[0])
    [1.] [2.] [ 2. -2.] [2. 0.]
    """

    operator: Operator
    layers: tuple[Layer, ...]

    def __repr__(self) -> str:
        parts = [repr(self.operator.norm), f"{len(self.operator.ids)} nodes", f"layers={len(self.layers)}"]
        if self.layers:
            parts.append(f"output {self.layers[-1].output.shape}")
        return f"Trace({', '.join(parts)})"


def trace_layers(
    operator: Operator, features: ArrayLike, weights: Iterable[ArrayLike | None], activation: str = "relu"
) -> Trace:
    """Run a GCN's forward pass, and keep every intermediate result.

    Each layer computes H ← σ(Â H W), starting from H = X.

    Parameters
    ----------
    operator : Operator
        The propagation matrix Â, from `build_operator`.
    features : array_like or sparse matrix, shape (n, f)
        The input X, with one row for each node.
    weights : iterable of array_like or None
        One W for each layer, with a row for each column of that layer's input. None stands for the identity.
    activation : {"relu", "tanh", "elu", "none"}, default "relu"
        The σ of every layer, including the last.

    Returns
    -------
    Trace
        The input, aggregate, transformed aggregate and output of each layer.

    Raises
    ------
    ExplorerError
        If the activation is unknown, or ``features`` is not a matrix with one row for each node.

    Examples
    --------
    Both nodes take the mean of 1 and 3, and multiply it by 10.

    >>> import gcn_core as gcn
    >>> mean = gcn.build_operator(gcn.Graph.from_edges([(1, 2)]), "row")
    >>> w = [[10]]
    >>> gcn.trace_layers(mean, features=[[1], [3]], weights=[w]).layers[0].output
    array([[20.],
           [20.]])
    """
    if activation not in ACTIVATION_FUNCTIONS:
        raise unknown_choice_error("activation", activation, ACTIVATION_FUNCTIONS)
    if isinstance(features, sp.sparray | sp.spmatrix):
        features = features.toarray()
    h = np.asarray(features, dtype=float)
    n_nodes = len(operator.degrees)
    if h.ndim != 2 or len(h) != n_nodes:
        raise ExplorerError(_("The features must be a matrix with one row a node, {n:,} in all.", n=n_nodes))
    return Trace(operator, tuple(forward(operator, h, weights, activation)))


def forward(
    operator: Operator,
    h: Array,
    weights: Iterable[ArrayLike | None],
    activation: str,
    remedy: str = "none",
) -> Iterator[Layer]:
    """Yield the layers one by one, so that a deep stack on a large graph need not be held in memory.

    Parameters
    ----------
    operator, weights, activation
        The same as for `trace_layers`, but they are not checked.
    h : ndarray, shape (n, f)
        The input of the first layer.
    remedy : str
        A key of `REMEDIES`. DropEdge changes no layer: for it, pass the operator of a graph from
        `drop_edges`.

    Yields
    ------
    Layer

    Examples
    --------
    >>> from gcn_core import Graph, build_operator
    >>> mean = build_operator(Graph.from_edges([(1, 2)]), "row")
    >>> layers = forward(mean, np.array([[1], [3]]), [None, None], "none", remedy="residual")
    >>> [layer.output.ravel() for layer in layers]
    [array([3., 5.]), array([7., 9.])]
    """
    hooks = REMEDIES[remedy]
    activate = ACTIVATION_FUNCTIONS[activation]
    h0 = h
    for w in weights:
        aggregate = hooks.mix(operator.matrix @ h, h0)
        transformed = aggregate if w is None else aggregate @ np.asarray(w, dtype=float)
        output = hooks.add_skip(activate(hooks.rescale(transformed)), h)
        yield Layer(h, aggregate, transformed, output)
        h = output


def glorot(rng: np.random.Generator, rows: int, columns: int) -> Array:
    """Draw a GCN's initial weights, which are uniform between ±√(6 / (rows + columns)).

    Parameters
    ----------
    rng : numpy.random.Generator
    rows, columns : int
        The widths of the layer's input and output.

    Returns
    -------
    ndarray, shape (rows, columns)

    Examples
    --------
    >>> w = glorot(np.random.default_rng(0), 4, 2)
    >>> print(w.shape, abs(w).max() <= 1)
    (4, 2) True
    """
    bound = np.sqrt(6 / (rows + columns))
    return rng.uniform(-bound, bound, size=(rows, columns))
