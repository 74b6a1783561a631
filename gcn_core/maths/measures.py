"""How smooth an embedding is. Every measure takes time linear in the edges, and builds no n×n array."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.structure import undirected
from gcn_core.maths.spectrum import Limit, folded
from gcn_core.text.translation import N_

#: Below this share of H's size, a difference may be rounding error. Squared measures use its square.
NOISE = 1e-11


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


def energy_parts(limit: Limit, h: Array) -> tuple[float, float, float]:
    """The energy's numerator and denominator, and the squared distance to the limit's space.

    For `sym` the first two are Σ w ‖hᵢ/√d̃ᵢ − hⱼ/√d̃ⱼ‖² over edges, and ‖H‖². The limit's own part of H adds
    nothing to that sum. Taking it out first keeps the digits that it would cancel.
    """
    coordinates = limit.coordinates(h)
    rest = limit.inside(coordinates)
    rest -= h
    distance = float(np.einsum("ij,ij->i", rest, rest) @ limit.scaling**2)
    rough = max(float(np.vdot(rest, limit.roughness @ rest)), 0.0)
    return rough, distance + float(np.vdot(coordinates, coordinates)), distance


def energy(limit: Limit, h: Array) -> float:
    """The degree-aware, scale-free Dirichlet energy. NaN for H = 0, which has no direction."""
    largest = abs(h).max(initial=0)
    if not 0 < largest < np.inf:
        return np.nan
    rough, size, _ = energy_parts(limit, h.astype(float) / largest)
    return rough / size


def unit_rows(h: Array) -> Array:
    """Each row scaled to length 1. A row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", h, h))
    return h / np.where(lengths > 0, lengths, 1)[:, None]


class Meter:
    """Takes measures of one graph's embeddings. A value that would be rounding noise is NaN."""

    def __init__(self, graph: Graph, limit: Limit) -> None:
        self.limit = limit
        adjacency = undirected(graph)
        self.laplacian = folded(sp.diags_array(adjacency.sum(axis=1)) - adjacency)
        self.heaviest = float(self.laplacian.diagonal().max(initial=0))
        self.labels = np.full(graph.n_nodes, NO_LABEL) if graph.labels is None else graph.labels
        self._members = _members(self.labels)

    def read(self, h: Array, wanted: Collection[str] = MEASURES) -> dict[str, float]:
        """The norm, and at least the wanted ones of ``MEASURES``. H's squares must be within floating point.

        With the energy comes ``distance``: how far T H is from the limit's space.
        """
        found = {"norm": float(np.vdot(h, h)) ** 0.5}
        if "energy" in wanted:
            rough, total, distance = energy_parts(self.limit, h)
            found["energy"] = _above(rough / total, NOISE**2)
            found["distance"] = _above(distance**0.5, NOISE * total**0.5)
        if "plain" in wanted:
            centred = h - _mean(h)
            # With many components, what is left after centring is large, and the sum cancels to fewer digits.
            noise = self.heaviest * ((NOISE * found["norm"]) ** 2 + 1e-14 * float(np.vdot(centred, centred)))
            found["plain"] = _above(float(np.vdot(centred, self.laplacian @ centred)), noise)
        if "cosine" in wanted or "separation" in wanted:
            found["cosine"], found["separation"] = self._spread(h, found["norm"])
        if "rank" in wanted:
            found["rank"] = _effective_rank(h)
        return found

    def _spread(self, h: Array, size: float) -> tuple[float, float]:
        """Over pairs of unit vectors, the mean of 1 − cos is their sample variance."""
        units, labels, members = h * (1 / size), self.labels, self._members
        lengths = np.sqrt(np.einsum("ij,ij->i", units, units))
        if not (alive := lengths > 0).all():
            units, lengths, labels = units[alive], lengths[alive], labels[alive]
            members = _members(labels)
        units *= 1 / lengths[:, None]
        units -= _mean(units)
        spread, known, counts = float(np.vdot(units, units)), labels != NO_LABEL, members.sum(axis=1)
        cosine = _above(spread / max(len(units) - 1, 1), NOISE**2)
        if np.isnan(cosine) or np.count_nonzero(counts) < 2:
            return cosine, np.nan
        if not known.all():
            units -= _mean(units[known])
            spread = float(np.vdot(units[known], units[known]))
        between = float(((members @ units) ** 2).sum(axis=1) @ (1 / np.maximum(counts, 1)))
        return cosine, between / _above(spread, known.sum() * NOISE**2)


def _members(labels: Array) -> sp.csc_array:
    """A row for each class, with ones at its nodes."""
    nodes = np.flatnonzero(labels != NO_LABEL)
    return sp.csc_array(
        (np.ones(len(nodes)), (labels[nodes], nodes)), (labels.max(initial=0) + 1, len(labels))
    )


def _mean(h: Array) -> Array:
    """Of the rows. As a product it is several times quicker."""
    return np.full(len(h), 1 / len(h)) @ h


def _effective_rank(h: Array) -> float:
    """e to the entropy of the singular values' shares (Roy and Vetterli 2007)."""
    squares = np.linalg.eigvalsh(h.T @ h if h.shape[0] >= h.shape[1] else h @ h.T)
    shares = np.sqrt(squares[squares > 1e-14 * squares[-1]])
    shares /= shares.sum()
    return float(np.exp(-shares @ np.log(shares)))


def _above(value: float, floor: float) -> float:
    return value if value > floor else np.nan
