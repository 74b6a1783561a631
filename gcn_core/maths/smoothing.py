"""Follow a deep stack layer by layer: its measures, a sample of its rows, and what theory predicts."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import random_projection
from gcn_core.graphs.structure import components
from gcn_core.maths import collapse
from gcn_core.maths.measures import HEADLINE_MEASURES, MEASURES, NOISE, SmoothnessMeter, energy_parts
from gcn_core.maths.operators import Operator
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.spectrum import Limit
from gcn_core.maths.trace import forward, glorot

#: Features are used as they are if they have at most this many cells, or at most `PROJECTED_WIDTH` columns.
_MAX_EXACT_CELLS = 40_000
#: Larger features are projected to this many columns.
PROJECTED_WIDTH = 64
#: On a graph with no features and more than `_LARGE_GRAPH_NODES` nodes, this many columns are enough.
_NARROW_PROJECTED_WIDTH = 24
_LARGE_GRAPH_NODES = 10_000
#: Outside this range for the norm of H, its squares would leave the range of floating point.
_MIN_NORM = 1e-140
_MAX_NORM = 1e140
#: To test for rounding error, each entry of Â is changed by about this share of itself.
_PERTURBATION = 1e-15
#: A layer counts as signal while its rounding error is at most this share of it.
_MAX_ROUNDING_SHARE = 1e-4
#: `energy_curve` spends up to this many multiplications a layer on being exact.
_MAX_EXACT_WORK = 250_000_000


@dataclass(frozen=True)
class Stack:
    """The settings of a stack of untrained layers.

    Attributes
    ----------
    layers : int
        The number of layers.
    remedy : str
        A key of `REMEDIES`.
    weights : bool
        Whether the layers have weights and an activation. Without them the stack is pure propagation, ÂᵏX.
    width : int
        The number of columns of each W.
    activation : str
        A key of `ACTIVATION_FUNCTIONS`.
    scale : float
        The factor by which the Glorot weights are multiplied.
    seed : int
        The seed of the weights.
    bottleneck : bool
        Whether the last layer is 2 wide, so that it can be drawn as it is.
    """

    layers: int = 64
    remedy: str = "none"
    weights: bool = False
    width: int = 16
    activation: str = "relu"
    scale: float = 1.0
    seed: int = 0
    bottleneck: bool = False

    @property
    def only_propagates(self) -> bool:
        """Whether layer k is ÂᵏX."""
        return not self.weights and self.remedy == "none"

    @property
    def saturates(self) -> bool:
        """Whether the activation treats long rows differently from short ones."""
        return self.weights and self.activation not in ("relu", "none")


@dataclass(frozen=True, eq=False)
class Profile:
    """What `measure_layers` found at layers 0, 1, 2, and so on.

    Attributes
    ----------
    curves : dict of str to ndarray of shape (last_layer + 1,)
        Each measure by layer. It is NaN where it would be rounding noise.
    rows : tuple of ndarray
        Each layer's embeddings of the nodes that were asked for.
    stop_reason : {"overflow", "underflow", "zero", "noise", ""}
        Why there are fewer layers than were asked for. It is empty if all are there.
    """

    curves: dict[str, Array]
    rows: tuple[Array, ...]
    stop_reason: str

    @property
    def last_layer(self) -> int:
        """The number of the last layer that was measured. The input is layer 0."""
        return len(self.rows) - 1


class HeadlineCurve(NamedTuple):
    """The headline measure of pure propagation, layer by layer."""

    #: This is a key of `HEADLINE_MEASURES`.
    measure: str
    #: There is one value for each layer. It is 0 where all rows have died away, and NaN if X is 0.
    values: Array
    #: X was projected to this many columns. It is None if X was used as it is.
    projected_width: int | None


def is_projected(graph: Graph) -> bool:
    """Return whether X is so large that `input_features` projects it to fewer columns.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    bool

    Examples
    --------
    >>> is_projected(Graph.from_edges([(1, 2)])), is_projected(Graph.from_edges([], nodes=range(500)))
    (False, True)
    """
    rows, columns = graph.inputs.shape
    return columns > PROJECTED_WIDTH and rows * columns > _MAX_EXACT_CELLS


def projected_width(graph: Graph) -> int:
    """Return the number of columns to which a large X is projected.

    X = I favours no direction. So on a large graph fewer columns are enough, which saves many seconds.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    int

    Examples
    --------
    >>> projected_width(Graph.from_edges([], nodes=range(500)))
    64
    """
    if graph.features is None and graph.n_nodes > _LARGE_GRAPH_NODES:
        return _NARROW_PROJECTED_WIDTH
    return PROJECTED_WIDTH


def input_features(graph: Graph) -> Array:
    """Return the dense H⁽⁰⁾ that a stack starts from: X itself, or a random projection of a large X.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    ndarray, shape (n, f) or (n, projected_width(graph))

    Examples
    --------
    >>> input_features(Graph.from_edges([(1, 2)]))
    array([[1., 0.],
           [0., 1.]])
    """
    if is_projected(graph):
        return random_projection(graph.inputs, projected_width(graph))
    return graph.inputs.toarray()


def stack_weights(stack: Stack, n_features: int) -> list[Array]:
    """Return a stack's Glorot weights, times its scale. They depend on neither the operator nor the remedy.

    Parameters
    ----------
    stack : Stack
    n_features : int
        The number of columns of the input.

    Returns
    -------
    list of ndarray
        One W for each layer.

    Examples
    --------
    >>> [w.shape for w in stack_weights(Stack(layers=3, width=8, bottleneck=True), n_features=5)]
    [(5, 8), (8, 8), (8, 2)]
    """
    widths = [n_features] + [stack.width] * stack.layers
    if stack.bottleneck:
        widths[-1] = 2
    rng = np.random.default_rng(stack.seed)
    return [stack.scale * glorot(rng, *shape) for shape in pairwise(widths)]


def embeddings(operator: Operator, start: Array, stack: Stack) -> Iterator[Array]:
    """Yield H⁽⁰⁾, H⁽¹⁾, and so on, each as a classifier on top of that layer would see it.

    Parameters
    ----------
    operator : Operator
    start : ndarray, shape (n, f)
        The input H⁽⁰⁾.
    stack : Stack

    Yields
    ------
    ndarray, with one row for each node
        There are ``stack.layers + 1`` of them.

    Examples
    --------
    >>> from gcn_core import build_operator
    >>> operator = build_operator(Graph.from_edges([(1, 2)]), "sum")
    >>> [h.ravel() for h in embeddings(operator, np.array([[1.0], [3.0]]), Stack(layers=2))]
    [array([1., 3.]), array([4., 4.]), array([8., 8.])]
    """
    remedy = REMEDIES[stack.remedy]
    yield start
    readout = None
    for output in _stack_outputs(operator, start, stack):
        if readout is not None and readout.shape != output.shape:
            readout = None
        readout = remedy.readout(np, output, readout)
        yield readout


def choose_headline(graph: Graph, limits: Iterable[Limit], stack: Stack) -> str:
    """Choose the measure that is 0 exactly when the rows collapse, under all the operators compared.

    That is the Dirichlet energy wherever it can tell. Otherwise it is the angle between rows, unless they are
    parallel from the start, as with a single feature. Then only their lengths can differ.

    Parameters
    ----------
    graph : Graph
    limits : iterable of Limit
        The limit of each operator that is compared.
    stack : Stack

    Returns
    -------
    {"energy", "angle", "length"}
        A key of `HEADLINE_MEASURES`.

    Examples
    --------
    >>> from gcn_core.maths.spectrum import find_limit
    >>> pair = Graph.from_edges([(1, 2)])
    >>> limits = [find_limit(pair, "sym", self_loops=True)]
    >>> choose_headline(pair, limits, Stack())
    'energy'
    >>> choose_headline(pair, limits, Stack(weights=True, activation="tanh"))
    'angle'
    """
    if not stack.saturates and all(limit.energy_detects_collapse for limit in limits):
        return "energy"
    return "length" if inputs_lie_on_one_line(graph) else "angle"


def inputs_lie_on_one_line(graph: Graph) -> bool:
    """Return whether the features of each component lie on one line, so that only their lengths can differ.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    bool

    Examples
    --------
    >>> pair = Graph.from_edges([(1, 2)])
    >>> inputs_lie_on_one_line(pair), inputs_lie_on_one_line(replace(pair, features=np.array([[1], [3]])))
    (False, True)
    """
    parts = collapse.Partition(components(graph.adjacency))
    units = collapse.directions(input_features(graph), parts, input_length=0.0)
    return not collapse.angular_spread(units, parts) > NOISE**2


def reference_layers(operator: Operator, stack: Stack) -> Iterator[Array]:
    """Return what inputs of 1 become at each layer, without weights. The measure ``length`` needs them.

    Parameters
    ----------
    operator : Operator
    stack : Stack
        Only its number of layers and its remedy are used.

    Returns
    -------
    iterator of ndarray, each of shape (n, 1)
        One column for each layer from 0. Only the proportions within a component have a meaning.

    Examples
    --------
    >>> from gcn_core import build_operator
    >>> path = build_operator(Graph.from_edges([(1, 2), (2, 3)]), "sum", self_loops=False)
    >>> [h.ravel() for h in reference_layers(path, Stack(layers=1))]
    [array([1., 1., 1.]), array([0.5, 1. , 0.5])]
    """
    ones = np.ones((len(operator.degrees), 1))
    # PairNorm is left out, because its centring would leave nothing of equal inputs.
    if stack.remedy in ("none", "pairnorm"):
        return (h for h, _log_sizes in _rescaled_powers(operator, ones, stack.layers))
    return embeddings(operator, ones, Stack(stack.layers, stack.remedy))


def detect_rounding_noise(operator: Operator, start: Array, stack: Stack) -> Iterator[bool]:
    """Tell for each layer whether it is rounding noise, that is, whether a few roundings in Â change it.

    Parameters
    ----------
    operator, start, stack
        The same as for `embeddings`.

    Returns
    -------
    iterator of bool
        One answer for each layer from 0.

    Examples
    --------
    The mean of 1 and −1 is 0, so whatever is left after one layer is noise.

    >>> from gcn_core import build_operator
    >>> mean = build_operator(Graph.from_edges([(1, 2)]), "row")
    >>> list(detect_rounding_noise(mean, np.array([[1.0], [-1.0]]), Stack(layers=1)))
    [False, True]
    """
    if start.size > _MAX_EXACT_CELLS and not stack.weights:
        # Without weights, one random mixture of the columns shows the noise as well as all of them do.
        start = random_projection(start, width=1)
    perturbed = operator.matrix.copy()
    factors = 1 + _PERTURBATION * np.random.default_rng(0).normal(size=perturbed.nnz)
    perturbed.data = perturbed.data * factors
    layers = embeddings(operator, start, stack)
    perturbed_layers = embeddings(replace(operator, matrix=perturbed), start, stack)
    return (not _nearly_equal(h, other) for h, other in zip(layers, perturbed_layers, strict=True))


def measure_layers(
    graph: Graph,
    limit: Limit,
    layers: Iterable[Array],
    keep: Array,
    are_noise: Iterable[bool] = (),
    wanted: Collection[str] = (*MEASURES, "change"),
    equal_inputs: Iterable[Array] = (),
    are_powers: bool = False,
) -> Profile:
    """Measure each layer, and keep the rows of some nodes. Stop where the numbers stop meaning anything.

    Parameters
    ----------
    graph : Graph
    limit : Limit
        The limit of the operator, from `find_limit`.
    layers : iterable of ndarray
        The embeddings from layer 0 on, each with one row for each node.
    keep : ndarray of int
        The nodes whose rows are kept.
    are_noise : iterable of bool, optional
        The result of `detect_rounding_noise`. Measuring stops before the first layer that is noise.
    wanted : collection of str, optional
        Keys of `MEASURES` and `HEADLINE_MEASURES`, and ``change`` for how far each layer moves the rows.
    equal_inputs : iterable of ndarray, optional
        The result of `reference_layers`, which only the measure ``length`` needs.
    are_powers : bool, optional
        Whether each layer is Â times the one before. The energy then takes that product from the next layer.

    Returns
    -------
    Profile

    Examples
    --------
    >>> from gcn_core.maths.spectrum import find_limit
    >>> pair = Graph.from_edges([(1, 2)])
    >>> layers = [np.array([[3], [4]]), np.zeros((2, 1))]
    >>> profile = measure_layers(pair, find_limit(pair, "sym", self_loops=True), layers, keep=np.array([0]))
    >>> profile.curves["norm"], profile.rows, profile.stop_reason
    (array([5.]), (array([[3.]]),), 'zero')
    """
    meter = SmoothnessMeter(graph, limit)
    spread_names = [name for name in HEADLINE_MEASURES if name in wanted and name != "energy"]
    references = iter(equal_inputs)
    noise_flags = chain(are_noise, repeat(False))
    with_products = pairwise(chain(layers, [None])) if are_powers else zip(layers, repeat(None))

    curves: dict[str, list[float]] = {name: [] for name in (*wanted, "norm")}
    rows = []
    stop_reason = ""
    previous = previous_squares = np.empty(0)
    input_length = 0.0
    with np.errstate(all="ignore"):
        for (layer, propagated), is_noise in zip(with_products, noise_flags, strict=False):
            h = np.asarray(layer, dtype=float)
            squares = np.vecdot(h, h)
            stop_reason = _reason_to_stop(h, squares, is_noise)
            if stop_reason:
                break
            try:
                values = meter.measure(h, wanted, squares, propagated)
            except FloatingPointError:
                stop_reason = "underflow"
                break
            if spread_names and not input_length:
                input_length = float(collapse.row_lengths(h).max())
            for name in spread_names:
                reference = next(references) if name == "length" else None
                values[name] = meter.spread(name, h, input_length, reference)
            if "change" in wanted:
                values["change"] = meter.change(previous, h, (previous_squares, squares))
                previous, previous_squares = h, squares
            for name, value in values.items():
                curves.setdefault(name, []).append(value)
            rows.append(h[keep])
    arrays = {name: np.array(curve) for name, curve in curves.items()}
    return Profile(arrays, tuple(rows), stop_reason)


def predicted_distance(limit: Limit, stack: Stack, n_features: int) -> Array | None:
    """Return the theoretical bound on the distance to the limit's space, for each layer.

    The bound is relative to the input's distance, and has the growth ρᵏ divided out. It is λᵏ. With weights,
    and ReLU or no activation, it is multiplied by the largest singular value of each W (Oono and Suzuki
    2020).

    Parameters
    ----------
    limit : Limit
    stack : Stack
    n_features : int
        The number of columns of the input, on which the weights depend.

    Returns
    -------
    ndarray of shape (stack.layers + 1,), or None
        None if no theorem covers this operator and stack.

    Examples
    --------
    >>> from gcn_core.maths.spectrum import find_limit
    >>> limit = find_limit(Graph.from_edges([(1, 2), (2, 3)]), "sym", self_loops=True)
    >>> predicted_distance(limit, Stack(layers=2), n_features=3)
    array([1.  , 0.5 , 0.25])
    """
    if limit.rate is None or stack.remedy != "none" or stack.saturates:
        return None
    factors = np.full(stack.layers, limit.rate)
    if stack.weights:
        factors *= [np.linalg.norm(w, ord=2) for w in stack_weights(stack, n_features)]
    return np.cumprod([1.0, *factors])


def headline_curve(graph: Graph, operator: Operator, limit: Limit, layers: int) -> HeadlineCurve:
    """Compute the headline measure of ÂᵏX, for k from 0 to ``layers``.

    Parameters
    ----------
    graph : Graph
    operator : Operator
    limit : Limit
        The limit of that operator.
    layers : int

    Returns
    -------
    HeadlineCurve
        The measure that `choose_headline` chose, and its ``layers + 1`` values.

    Examples
    --------
    >>> from gcn_core import build_operator
    >>> from gcn_core.maths.spectrum import find_limit
    >>> pair = Graph.from_edges([(1, 2)])
    >>> curve = headline_curve(pair, build_operator(pair), find_limit(pair, "sym", self_loops=True), layers=1)
    >>> curve.measure, curve.values.round(6)
    ('energy', array([0.5, 0. ]))
    """
    measure = choose_headline(graph, [limit], Stack(layers))
    if measure == "energy":
        values, is_exact = energy_curve(graph, operator, limit, layers)
        width = None if is_exact else PROJECTED_WIDTH
    else:
        values = _spread_curve(measure, graph, operator, limit, layers)
        width = projected_width(graph) if is_projected(graph) else None
    if not graph.inputs.count_nonzero():
        return HeadlineCurve(measure, np.full(layers + 1, np.nan), width)
    return HeadlineCurve(measure, np.nan_to_num(values), width)


def energy_curve(graph: Graph, operator: Operator, limit: Limit, layers: int) -> tuple[Array, bool]:
    """Compute the Dirichlet energy of ÂᵏX, for k from 0 to ``layers``.

    The columns of X are independent, so they are propagated a few at a time. Sizes are carried as logarithms,
    which cannot overflow.

    Parameters
    ----------
    graph, operator, limit, layers
        The same as for `headline_curve`.

    Returns
    -------
    energies : ndarray, shape (layers + 1,)
    is_exact : bool
        False if X was too large, and a random projection of it was used.

    Examples
    --------
    Without self-loops two nodes swap their values for ever, so the energy does not fall.

    >>> from gcn_core import build_operator
    >>> from gcn_core.maths.spectrum import find_limit
    >>> pair = Graph.from_edges([(1, 2)])
    >>> operator = build_operator(pair, self_loops=False)
    >>> energy_curve(pair, operator, find_limit(pair, "sym", self_loops=False), layers=2)
    (array([1., 1., 1.]), True)
    """
    work_per_column = operator.matrix.nnz + graph.n_nodes + 1
    is_exact = graph.inputs.shape[1] <= max(PROJECTED_WIDTH, _MAX_EXACT_WORK / work_per_column)
    with np.errstate(all="ignore"):
        chunks = _column_chunks(graph) if is_exact else [random_projection(graph.inputs, PROJECTED_WIDTH)]
        chunk_logs = [_log_energy_parts(operator, limit, h, layers) for h in chunks]
        if not chunk_logs:
            chunk_logs = [np.full((layers + 1, 2), -np.inf)]
        log_numerators, log_denominators = logsumexp(chunk_logs, axis=0).T
        return np.exp(log_numerators - log_denominators), is_exact


def _column_chunks(graph: Graph) -> Iterator[Array]:
    """Yield X as dense arrays of at most `PROJECTED_WIDTH` columns."""
    features = graph.inputs.tocsc()
    for start in range(0, features.shape[1], PROJECTED_WIDTH):
        yield features[:, start : start + PROJECTED_WIDTH].toarray(order="C")


def _log_energy_parts(operator: Operator, limit: Limit, h: Array, layers: int) -> Array:
    """Return the logarithms of the numerator and denominator of the energy of ÂᵏH, in a row for each k."""
    logs = np.empty((layers + 1, 2))
    log_size = 0.0
    for k in range(layers + 1):
        size = abs(h).max()
        if size == 0:
            size = 1.0
        h = h / size
        log_size = log_size + np.log(size)
        propagated = operator.matrix @ h
        parts = energy_parts(limit, h, propagated=propagated)
        logs[k] = np.log((parts.numerator, parts.denominator)) + 2 * log_size
        h = propagated
    return logs


def _spread_curve(measure: str, graph: Graph, operator: Operator, limit: Limit, layers: int) -> Array:
    """Return the measure ``angle`` or ``length`` of ÂᵏX, for k from 0 to ``layers``."""
    meter = SmoothnessMeter(graph, limit)
    start = input_features(graph)
    references = reference_layers(operator, Stack(layers))
    values = []
    with np.errstate(all="ignore"):
        log_input_length = np.log(collapse.row_lengths(start).max())
        for h, log_sizes in _rescaled_powers(operator, start, layers):
            reference = next(references) if measure == "length" else None
            rescaled_input_length = np.exp(log_input_length - log_sizes)
            values.append(meter.spread(measure, h, rescaled_input_length, reference))
    return np.array(values)


def _rescaled_powers(operator: Operator, h: Array, layers: int) -> Iterator[tuple[Array, Array]]:
    """Yield ÂᵏH for k from 0 to ``layers``, with each component divided by its largest entry.

    So no component can overflow. With each power comes, for each node, the logarithm of the product of all
    the numbers by which its row has been divided.
    """
    parts = collapse.Partition(components(operator.adjacency))
    log_sizes = np.zeros(len(h))
    for _layer in range(layers + 1):
        sizes = parts.part_maximum(abs(h).max(axis=1))
        sizes[sizes == 0] = 1
        h = h / sizes[:, None]
        log_sizes = log_sizes + np.log(sizes)
        yield h, log_sizes
        h = operator.matrix @ h


def _nearly_equal(h: Array, other: Array) -> bool:
    return abs(h - other).max() <= _MAX_ROUNDING_SHARE * abs(h).max()


def _reason_to_stop(h: Array, squares: Array, is_noise: bool) -> str:
    """Return the `Profile.stop_reason` for a layer that cannot be measured, and otherwise an empty string."""
    norm = squares.sum() ** 0.5
    if _MIN_NORM < norm < _MAX_NORM:
        return "noise" if is_noise else ""
    largest = abs(h).max(initial=0)
    if largest == 0:
        return "zero"
    return "underflow" if largest < 1 else "overflow"


def _stack_outputs(operator: Operator, start: Array, stack: Stack) -> Iterator[Array]:
    """Return the output of each layer of the stack, before any readout."""
    if not stack.weights:
        return _layer_outputs(operator, start, [None] * stack.layers, "none", stack.remedy)
    weights = stack_weights(stack, start.shape[1])
    if stack.remedy != "initial":
        return _layer_outputs(operator, start, weights, stack.activation, stack.remedy)
    # The H⁽⁰⁾ that is mixed back in must be as wide as the later layers, so the first output is used.
    first = next(_layer_outputs(operator, start, weights[:1], stack.activation, remedy="none"))
    return chain([first], _layer_outputs(operator, first, weights[1:], stack.activation, stack.remedy))


def _layer_outputs(
    operator: Operator, h: Array, weights: Iterable[Array | None], activation: str, remedy: str
) -> Iterator[Array]:
    return (layer.output for layer in forward(operator, h, weights, activation, remedy))


def finite_or_none(value: float) -> float | None:
    """Return a measure's value, or None where it is undefined.

    Parameters
    ----------
    value : float

    Returns
    -------
    float or None

    Examples
    --------
    >>> finite_or_none(0.5), finite_or_none(np.nan)
    (0.5, None)
    """
    return float(value) if np.isfinite(value) else None
