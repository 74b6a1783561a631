"""A deep stack followed layer by layer: its measures, a sample of its rows, and what theory predicts."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise, repeat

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

#: Features are used as they are up to this many cells, or up to PROJECTED_WIDTH columns.
_EXACT_CELLS = 40_000
PROJECTED_WIDTH = 64
#: Past these sizes of H, its squares would leave the range of floating point.
_SMALLEST, _LARGEST = 1e-140, 1e140
#: A layer counts while rounding error is less than this share of it.
_AGREEMENT = 1e-4
#: Multiplications a layer that `energy_curve` will spend on being exact.
_EXACT_WORK = 250_000_000


@dataclass(frozen=True)
class Stack:
    """What is applied. Without ``weights`` it is pure propagation, ÂᵏX."""

    layers: int = 64
    remedy: str = "none"
    weights: bool = False
    width: int = 16
    activation: str = "relu"
    scale: float = 1.0
    seed: int = 0
    #: Make the last layer 2 wide, so that it can be drawn as it is.
    bottleneck: bool = False

    @property
    def saturates(self) -> bool:
        """Whether the activation treats long rows otherwise than short ones."""
        return self.weights and self.activation not in ("relu", "none")


@dataclass(frozen=True, eq=False)
class Profile:
    """What was seen at layers 0, 1, 2, …

    Attributes:
        curves: What `SmoothnessMeter` measures, by layer. NaN for rounding noise.
        rows: Each layer's embeddings of the nodes that were asked for.
        ended: Why there are fewer layers than were asked for: ``overflow``, ``underflow``, ``zero``,
            ``noise``, or empty.
    """

    curves: dict[str, Array]
    rows: tuple[Array, ...]
    stop_reason: str

    @property
    def last_layer(self) -> int:
        return len(self.rows) - 1


def is_projected(graph: Graph) -> bool:
    rows, columns = graph.inputs.shape
    return columns > PROJECTED_WIDTH and rows * columns > _EXACT_CELLS


def projected_width(graph: Graph) -> int:
    """X = I favours no direction, so on a large graph fewer columns do, and save its page many seconds."""
    return 24 if graph.features is None and graph.n_nodes > 10_000 else PROJECTED_WIDTH


def input_features(graph: Graph) -> Array:
    return (
        random_projection(graph.inputs, projected_width(graph))
        if is_projected(graph)
        else graph.inputs.toarray()
    )


def stack_weights(stack: Stack, n_features: int) -> list[Array]:
    """Glorot weights times the scale. They depend on neither the operator nor the remedy."""
    widths = [n_features] + [stack.width] * stack.layers
    if stack.bottleneck:
        widths[-1] = 2
    rng = np.random.default_rng(stack.seed)
    return [stack.scale * glorot(rng, *shape) for shape in pairwise(widths)]


def embeddings(operator: Operator, start: Array, stack: Stack) -> Iterator[Array]:
    """H⁽⁰⁾, H⁽¹⁾, … as a classifier on top of each would see it."""
    remedy = REMEDIES[stack.remedy]
    yield start
    if not stack.weights:
        outputs = _outputs(operator, start, [None] * stack.layers, replace(stack, activation="none"))
    elif stack.remedy == "initial":
        # H⁽⁰⁾ must be as wide as the later layers, so the first layer's output stands in for it.
        weights = stack_weights(stack, start.shape[1])
        first = next(_outputs(operator, start, weights[:1], replace(stack, remedy="none")))
        outputs = chain([first], _outputs(operator, first, weights[1:], stack))
    else:
        outputs = _outputs(operator, start, stack_weights(stack, start.shape[1]), stack)
    read = None
    for output in outputs:
        read = remedy.readout(np, output, read if read is not None and read.shape == output.shape else None)
        yield read


def choose_headline(graph: Graph, limits: Iterable[Limit], stack: Stack) -> str:
    """The one of ``HEADLINE_MEASURES`` that is 0 just when the rows collapse, under all the operators compared.

    That is the Dirichlet energy wherever it can tell. Otherwise it is the angle between rows, unless they are
    parallel from the start, as with a single feature. Then only their lengths can differ.
    """
    if not stack.saturates and all(limit.energy_detects_collapse for limit in limits):
        return "energy"
    start = input_features(graph)
    parts = collapse.Partition(components(graph.adjacency))
    units = collapse.directions(start, parts, 0.0)
    return "angle" if collapse.angular_spread(units, parts) > NOISE**2 else "length"


def reference_layers(operator: Operator, stack: Stack) -> Iterator[Array]:
    """What inputs of 1 become at each layer, without weights, for the measure ``length``."""
    remedy = "none" if stack.remedy == "pairnorm" else stack.remedy  # Centring would leave nothing of them.
    ones = np.ones((len(operator.degrees), 1))
    if remedy == "none":
        return (h for h, _log_sizes in _rescaled_powers(operator, ones, stack.layers))
    return embeddings(operator, ones, Stack(stack.layers, remedy))


def detect_rounding_noise(operator: Operator, start: Array, stack: Stack) -> Iterator[bool]:
    """For each layer, whether it is rounding error: whether it changes if Â is off by a few roundings.

    Without weights, one random mixture of a large X's columns shows that as well as all of them.
    """
    if start.size > _EXACT_CELLS and not stack.weights:
        start = random_projection(start, 1)
    matrix = operator.matrix.copy()
    matrix.data = matrix.data * (1 + 1e-15 * np.random.default_rng(0).normal(size=matrix.nnz))
    twins = (embeddings(each, start, stack) for each in (operator, replace(operator, matrix=matrix)))
    return (
        not abs(one - other).max() <= _AGREEMENT * abs(one).max() for one, other in zip(*twins, strict=True)
    )


def measure_layers(
    graph: Graph,
    limit: Limit,
    layers: Iterable[Array],
    keep: Array,
    are_noise: Iterable[bool] = (),
    wanted: Collection[str] = (*MEASURES, "change"),
    equal_inputs: Iterable[Array] = (),
) -> Profile:
    """Measure each layer, and keep the rows of some nodes. Stops where the numbers stop meaning anything.

    `equal_inputs` are the `reference_layers`, which only the measure ``length`` needs.
    """
    meter, rows, ended = SmoothnessMeter(graph, limit), [], ""
    curves: dict[str, list[float]] = {name: [] for name in (*wanted, "norm")}
    spreads = [name for name in HEADLINE_MEASURES if name in wanted and name != "energy"]
    before, input_length, equal_inputs = np.empty(0), 0.0, iter(equal_inputs)
    with np.errstate(all="ignore"):
        for layer, is_noise in zip(layers, chain(are_noise, repeat(False)), strict=False):
            h = np.asarray(layer, dtype=float)
            if not _SMALLEST < np.vdot(h, h) ** 0.5 < _LARGEST:
                ended = _out_of_range(h)
                break
            if is_noise:
                ended = "noise"
                break
            try:
                reading = meter.measure(h, wanted)
            except FloatingPointError:
                ended = "underflow"
                break
            for name in spreads:
                input_length = input_length or float(collapse.row_lengths(h).max())
                reference = next(equal_inputs) if name == "length" else None
                reading[name] = meter.spread(name, h, input_length, reference)
            if "change" in wanted:
                reading["change"] = meter.change(before, h)
                before = h
            for name, value in reading.items():
                curves.setdefault(name, []).append(value)
            rows.append(h[keep])
    return Profile({name: np.array(values) for name, values in curves.items()}, tuple(rows), ended)


def predicted_distance(limit: Limit, stack: Stack, n_features: int) -> Array | None:
    """The bound on distance ÷ first distance by layer, with ρᵏ divided out; None where there is no theorem.

    It is λᵏ, and with ReLU or no activation, times the largest singular value of each W (Oono and Suzuki
    2020).
    """
    if limit.rate is None or stack.remedy != "none":
        return None
    factors = np.full(stack.layers, limit.rate)
    if stack.weights:
        if stack.saturates:
            return None
        factors *= [np.linalg.norm(weight, 2) for weight in stack_weights(stack, n_features)]
    return np.cumprod([1.0, *factors])


def headline_curve(
    graph: Graph, operator: Operator, limit: Limit, layers: int
) -> tuple[str, Array, int | None]:
    """The headline measure of ÂᵏX for k = 0…layers.

    Returns its name, its values, and the number of columns that X was projected to, if it was. The values are
    0 where all rows have died, and NaN if X is 0.
    """
    name = choose_headline(graph, [limit], Stack(layers))
    if name == "energy":
        curve, exact = energy_curve(graph, operator, limit, layers)
        width = None if exact else PROJECTED_WIDTH
    else:
        curve = _spread_curve(name, graph, operator, limit, layers)
        width = projected_width(graph) if is_projected(graph) else None
    if not graph.inputs.count_nonzero():
        return name, np.full(layers + 1, np.nan), width
    return name, np.nan_to_num(curve), width


def energy_curve(graph: Graph, operator: Operator, limit: Limit, layers: int) -> tuple[Array, bool]:
    """The energy of ÂᵏX for k = 0…layers, and whether X was used as it is and not projected.

    Columns are independent, so they go a few at a time. Sizes are carried as logarithms, and cannot overflow.
    """
    features, parts = graph.inputs.tocsc(), []
    exact = features.shape[1] <= max(PROJECTED_WIDTH, _EXACT_WORK / (operator.matrix.nnz + graph.n_nodes + 1))
    starts = range(0, features.shape[1], PROJECTED_WIDTH)
    chunks = (features[:, start : start + PROJECTED_WIDTH].toarray(order="C") for start in starts)
    with np.errstate(all="ignore"):
        for h in chunks if exact else [random_projection(graph.inputs, PROJECTED_WIDTH)]:
            logs, log_size = np.empty((layers + 1, 2)), 0.0
            for k in range(layers + 1):
                size = abs(h).max() or 1.0
                h, log_size = h / size, log_size + np.log(size)
                logs[k] = np.log(energy_parts(limit, h)[:2]) + 2 * log_size
                h = operator.matrix @ h
            parts.append(logs)
        rough, total = logsumexp(parts or np.full((1, layers + 1, 2), -np.inf), axis=0).T
        return np.exp(rough - total), exact


def _spread_curve(name: str, graph: Graph, operator: Operator, limit: Limit, layers: int) -> Array:
    meter, start = SmoothnessMeter(graph, limit), input_features(graph)
    equal_inputs = reference_layers(operator, Stack(layers))
    values = []
    with np.errstate(all="ignore"):
        log_input_length = np.log(collapse.row_lengths(start).max())
        for h, log_sizes in _rescaled_powers(operator, start, layers):
            reference = next(equal_inputs) if name == "length" else None
            values.append(meter.spread(name, h, np.exp(log_input_length - log_sizes), reference))
    return np.array(values)


def _rescaled_powers(operator: Operator, h: Array, layers: int) -> Iterator[tuple[Array, Array]]:
    """ÂᵏH for k = 0…layers, with each component divided by its largest entry, so that none can overflow.

    With each comes, for each node, the logarithm of what its row has been divided by in all.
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


def _out_of_range(h: Array) -> str:
    largest = abs(h).max(initial=0)
    if largest == 0:
        return "zero"
    return "underflow" if largest < 1 else "overflow"


def _outputs(operator: Operator, h: Array, weights: Iterable[Array | None], stack: Stack) -> Iterator[Array]:
    return (each.output for each in forward(operator, h, weights, stack.activation, stack.remedy))
