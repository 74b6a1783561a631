"""How smooth an embedding is. Every measure takes time linear in the edges, and builds no n×n array.

Most are small differences of large sums. They are first taken from H as it is, which needs no copy of it.
Once that cancels too many digits, the part of H that adds nothing is subtracted, and the sum is taken again.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.structure import undirected_adjacency
from gcn_core.maths import collapse
from gcn_core.maths.operators import inverse_power
from gcn_core.maths.spectrum import Limit, QuadraticForm
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import N_

#: Below this share of H's size, a difference may be rounding error. Squared measures use its square.
NOISE = 1e-11
#: The same for a squared measure of a trained model, which computes in single precision.
FLOAT32_NOISE = 1e-12
#: A difference that is this share of its terms still has ten digits.
_CANCELS = 1e-5
#: Numbers not far below this lose their digits, and then become 0.
_FAINTEST = 1e-280


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    logarithmic: bool = True


MEASURES = {
    "energy": Measure(
        N_("Dirichlet energy"),
        N_("How much neighbours differ, allowing for degree and for the size of H. 0 is fully smoothed."),
    ),
    "plain": Measure(
        N_("Plain energy"),
        N_("The sum of squared differences along edges. It can mislead, as it falls when H merely shrinks."),
    ),
    "cosine": Measure(
        N_("Mean cosine distance"), N_("How far apart the nodes' directions are, over all pairs.")
    ),
    "rank": Measure(N_("Effective rank"), N_("How many independent directions H still uses."), False),
    "norm": Measure(N_("Norm of H"), N_("The size of all activations together.")),
    "separation": Measure(
        N_("Class separation"),
        N_(
            "The share of the spread in direction that lies between classes, however small that spread has "
            "become."
        ),
        False,
    ),
}
#: The measures that can head a view. Each is 0 when the rows have collapsed; see `choose_headline`.
HEADLINE_MEASURES = {
    "energy": MEASURES["energy"],
    "angle": Measure(
        N_("Angular spread"),
        N_(
            "The mean of sin² of the angle between two rows of one component. It is 0 when they all lie on "
            "one line or have died away."
        ),
    ),
    "length": Measure(
        N_("Relative spread"),
        N_(
            "How much the rows of one component differ, each taken relative to what equal inputs would give "
            "that node. 0 is fully smoothed."
        ),
    ),
    "direction": Measure(
        N_("Cosine spread"),
        N_(
            "The mean cosine distance between two rows of one component. It is 0 when they all point one way."
        ),
    ),
}


def energy_parts(limit: Limit, h: Array, squares: Array | None = None) -> tuple[float, float, float]:
    """The energy's numerator and denominator, and the squared distance to the limit's space.

    For `sym` the first two are Σ w ‖hᵢ/√d̃ᵢ − hⱼ/√d̃ⱼ‖² over edges, and ‖H‖². `squares` are those of H's rows.
    """
    coordinates, weights = limit.coordinates(h), limit.scaling**2
    squares = np.vecdot(h, h) if squares is None else squares
    total = float(squares @ weights)
    distance, enough = total - float(np.vdot(coordinates, coordinates)), _CANCELS * total
    if limit.is_exact and distance > enough and (rough := limit.energy_form(h, squares)) > enough:
        return rough, total, distance
    rest = limit.from_coordinates(coordinates)
    rest -= h
    squares = np.vecdot(rest, rest)
    return max(limit.energy_form(rest, squares), 0.0), total, float(squares @ weights)


def dirichlet_energy(limit: Limit, h: Array) -> float:
    """The degree-aware, scale-free Dirichlet energy. NaN for H = 0, which has no direction."""
    largest = abs(h).max(initial=0)
    if not 0 < largest < np.inf:
        return np.nan
    rough, size, _ = energy_parts(limit, h.astype(float) / largest)
    return rough / size


def unit_rows(h: Array) -> Array:
    """Each row scaled to length 1. A row of zeros stays."""
    h = h / abs(h).max(axis=1, keepdims=True, initial=_FAINTEST)  # or a faint row's squares would be 0
    return h * inverse_power(np.vecdot(h, h), 0.5)[:, None]


class SmoothnessMeter:
    """Takes measures of one graph's embeddings. A value that would be rounding noise is NaN."""

    def __init__(self, graph: Graph, limit: Limit) -> None:
        self.graph = graph
        self.limit = limit
        self.components = collapse.Partition(limit.component)
        adjacency = undirected_adjacency(graph)
        self.laplacian = QuadraticForm(sp.diags_array(adjacency.sum(axis=1)) - adjacency)
        self.heaviest = float(self.laplacian.diagonal.max(initial=0))
        self.labels = np.full(graph.n_nodes, NO_LABEL) if graph.labels is None else graph.labels

    def measure(self, h: Array, wanted: Collection[str] = MEASURES) -> dict[str, float]:
        """The norm, and at least the wanted ones of ``MEASURES``. H's squares must be within floating point.

        With the energy comes ``distance``: how far T H is from the limit's space. Raises
        `FloatingPointError` if directions are wanted, and a row is about to underflow.
        """
        squares = np.vecdot(h, h)
        found = {"norm": float(squares.sum()) ** 0.5}
        if "energy" in wanted:
            rough, total, distance = energy_parts(self.limit, h, squares)
            found["energy"] = _nan_unless_above(rough / total, NOISE**2)
            found["distance"] = _nan_unless_above(distance**0.5, NOISE * total**0.5)
        if "plain" in wanted:
            found["plain"] = self._plain(h, squares)
        if "cosine" in wanted or "separation" in wanted:
            found["cosine"], found["separation"] = self._spread(h, squares)
        if "rank" in wanted:
            found["rank"] = _effective_rank(h)
        return found

    def spread(
        self, name: str, h: Array, input_length: float | Array, reference: Array | None = None
    ) -> float:
        """One of the ``HEADLINE_MEASURES`` other than the energy.

        `input_length` is the length of the input's longest row. The measure ``length`` needs a `reference`:
        the column that inputs of 1 have become by this layer.
        """
        if reference is not None:
            h = collapse.append_reference(h, reference, self.components)
            input_length = 1.0
        units = collapse.directions(h, self.components, input_length)
        if name == "direction":
            return _nan_unless_above(collapse.cosine_spread(units, self.components), FLOAT32_NOISE)
        return _nan_unless_above(collapse.angular_spread(units, self.components), NOISE**2)

    def change(self, before: Array, after: Array) -> float:
        """How far a layer has moved the part of H that it moved most, size aside.

        The parts are the components, and also the strongly connected ones, as one of those may go round for
        ever while another outgrows it.
        """
        if before.shape != after.shape:
            return np.nan
        partitions = [self.components, self._strong_components] if self.graph.directed else [self.components]
        return _nan_unless_above(
            max(collapse.largest_move(before, after, parts) for parts in partitions), NOISE
        )

    @cached_property
    def _strong_components(self) -> collapse.Partition:
        return collapse.Partition(csgraph.connected_components(self.graph.adjacency, connection="strong")[1])

    def _plain(self, h: Array, squares: Array) -> float:
        total = squares.sum()
        if (direct := self.laplacian(h, squares)) > _CANCELS * self.heaviest * total:
            return direct
        centred = h - np.full(len(h), 1 / len(h)) @ h
        squares = np.vecdot(centred, centred)
        # With many components, what is left after centring is large, and the sum cancels to fewer digits.
        noise = self.heaviest * (NOISE**2 * total + 1e-14 * squares.sum())
        return _nan_unless_above(self.laplacian(centred, squares), noise)

    def _spread(self, h: Array, squares: Array) -> tuple[float, float]:
        """Over pairs of unit vectors, the mean of 1 − cos is their sample variance."""
        if (faint := abs(h[squares < _FAINTEST]).max(axis=1, initial=0)).any():
            if faint[faint > 0].min() < _FAINTEST:
                raise FloatingPointError
            h = unit_rows(h)
            squares = np.vecdot(h, h)
        alive, classes = squares > 0, self.labels.clip(0)
        known = alive & (self.labels != NO_LABEL)
        spread, between = _scatter(h, squares, classes, alive)
        cosine = _nan_unless_above(spread / max(alive.sum() - 1, 1), NOISE**2)
        if np.isnan(cosine) or np.count_nonzero(np.bincount(classes, known)) < 2:
            return cosine, np.nan
        if (known != alive).any():
            spread, between = _scatter(h, squares, classes, known)
        return cosine, between / _nan_unless_above(spread, known.sum() * NOISE**2)


def _scatter(h: Array, squares: Array, classes: Array, taken: Array) -> tuple[float, float]:
    """Of the taken rows at length 1: their squared distances to their mean, and the part between classes."""
    counts, count = np.bincount(classes, taken), max(taken.sum(), 1)
    scale = np.where(taken, squares, np.inf) ** -0.5
    members = sp.csc_array((scale, classes, np.arange(len(h) + 1)), (len(counts), len(h)))
    sums = members @ h
    mean = sums.sum(axis=0) / count
    spread, sums = taken.sum() - count * float(mean @ mean), sums - counts[:, None] * mean
    if spread < _CANCELS * count:
        centred, members.data = h * scale[:, None], taken.astype(float)
        centred -= mean
        spread, sums = float(np.vecdot(centred, centred) @ taken), members @ centred
    return float(spread), float(np.vecdot(sums, sums) @ (1 / np.maximum(counts, 1)))


def _effective_rank(h: Array) -> float:
    """e to the entropy of the singular values' shares (Roy and Vetterli 2007)."""
    squares = np.linalg.eigvalsh(h.T @ h if h.shape[0] >= h.shape[1] else h @ h.T)
    shares = np.sqrt(squares[squares > 1e-14 * squares[-1]])
    shares /= shares.sum()
    return float(np.exp(-shares @ np.log(shares)))


def _nan_unless_above(value: float, floor: float) -> float:
    return value if value > floor else np.nan
