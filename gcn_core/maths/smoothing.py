"""A deep stack followed layer by layer: its measures, a sample of its rows, and what theory predicts."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise, repeat

import numpy as np
from scipy.special import logsumexp

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import random_columns
from gcn_core.maths.measures import MEASURES, Meter, direction_change, energy_parts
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


@dataclass(frozen=True, eq=False)
class Profile:
    """What was seen at layers 0, 1, 2, …

    Attributes:
        curves: What `Meter` reads, and the ``change`` in H's direction, by layer. NaN for rounding noise.
        rows: Each layer's embeddings of the nodes that were asked for.
        ended: Why there are fewer layers than were asked for: ``overflow``, ``underflow``, ``zero``,
            ``noise``, or empty.
    """

    curves: dict[str, Array]
    rows: tuple[Array, ...]
    ended: str

    @property
    def last(self) -> int:
        return len(self.rows) - 1


def is_projected(graph: Graph) -> bool:
    rows, columns = graph.inputs.shape
    return columns > PROJECTED_WIDTH and rows * columns > _EXACT_CELLS


def projected_width(graph: Graph) -> int:
    """X = I favours no direction, so on a large graph fewer columns do, and save its page many seconds."""
    return 24 if graph.features is None and graph.n_nodes > 10_000 else PROJECTED_WIDTH


def starting_point(graph: Graph) -> Array:
    return (
        random_columns(graph.inputs, projected_width(graph))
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
        read = remedy.read(np, output, read if read is not None and read.shape == output.shape else None)
        yield read


def rounding_errors(operator: Operator, start: Array, stack: Stack) -> Iterator[bool]:
    """For each layer, whether it is rounding error: whether it changes if Â is off by a few roundings.

    Without weights, one random mixture of a large X's columns shows that as well as all of them.
    """
    if start.size > _EXACT_CELLS and not stack.weights:
        start = random_columns(start, 1)
    matrix = operator.matrix.copy()
    matrix.data = matrix.data * (1 + 1e-15 * np.random.default_rng(0).normal(size=matrix.nnz))
    twins = (embeddings(each, start, stack) for each in (operator, replace(operator, matrix=matrix)))
    return (
        not abs(one - other).max() <= _AGREEMENT * abs(one).max() for one, other in zip(*twins, strict=True)
    )


def follow(
    graph: Graph,
    limit: Limit,
    layers: Iterable[Array],
    keep: Array,
    are_noise: Iterable[bool] = (),
    wanted: Collection[str] = (*MEASURES, "change"),
) -> Profile:
    """Measure each layer, and keep the rows of some nodes. Stops where the numbers stop meaning anything."""
    meter, rows, ended = Meter(graph, limit), [], ""
    curves: dict[str, list[float]] = {name: [] for name in (*wanted, "norm")}
    before = np.empty(0)
    with np.errstate(all="ignore"):
        for layer, is_noise in zip(layers, chain(are_noise, repeat(False)), strict=False):
            h = np.asarray(layer, dtype=float)
            if not _SMALLEST < np.vdot(h, h) ** 0.5 < _LARGEST:
                largest = abs(h).max(initial=0)
                ended = "zero" if largest == 0 else "underflow" if largest < 1 else "overflow"
                break
            if is_noise:
                ended = "noise"
                break
            try:
                reading = meter.read(h, wanted)
            except FloatingPointError:
                ended = "underflow"
                break
            if "change" in wanted:
                reading["change"] = np.nan
                if before.shape == h.shape:
                    reading["change"] = direction_change(before, h, (curves["norm"][-1], reading["norm"]))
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
        if stack.activation not in ("relu", "none"):
            return None
        factors *= [np.linalg.norm(weight, 2) for weight in stack_weights(stack, n_features)]
    return np.cumprod([1.0, *factors])


def energy_curve(graph: Graph, operator: Operator, limit: Limit, layers: int) -> tuple[Array, bool]:
    """The energy of ÂᵏX for k = 0…layers, and whether X was used as it is and not projected.

    Columns are independent, so they go a few at a time. Sizes are carried as logarithms, and cannot overflow.
    """
    features, parts = graph.inputs.tocsc(), []
    exact = features.shape[1] <= max(PROJECTED_WIDTH, _EXACT_WORK / (operator.matrix.nnz + graph.n_nodes + 1))
    starts = range(0, features.shape[1], PROJECTED_WIDTH)
    chunks = (features[:, start : start + PROJECTED_WIDTH].toarray(order="C") for start in starts)
    with np.errstate(all="ignore"):
        for h in chunks if exact else [random_columns(graph.inputs, PROJECTED_WIDTH)]:
            logs, log_size = np.empty((layers + 1, 2)), 0.0
            for k in range(layers + 1):
                size = abs(h).max() or 1.0
                h, log_size = h / size, log_size + np.log(size)
                logs[k] = np.log(energy_parts(limit, h)[:2]) + 2 * log_size
                h = operator.matrix @ h
            parts.append(logs)
        rough, total = logsumexp(parts or np.full((1, layers + 1, 2), -np.inf), axis=0).T
        return np.exp(rough - total), exact


def _outputs(operator: Operator, h: Array, weights: Iterable[Array | None], stack: Stack) -> Iterator[Array]:
    return (each.output for each in forward(operator, h, weights, stack.activation, stack.remedy))
