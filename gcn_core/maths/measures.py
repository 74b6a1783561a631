"""How smooth an embedding is. Every measure takes time linear in the edges, and builds no n×n array."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.structure import undirected
from gcn_core.maths.spectrum import Limit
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
    inside, rest = limit.split(h)
    radii = np.where(limit.radii > 0, limit.radii, 1)[limit.component]
    distance = float(np.vdot(rest, rest))
    smooth = np.einsum("ij,ij->i", rest, limit.symmetric @ rest) @ (1 / radii)
    return max(distance - float(smooth), 0.0), distance + float(np.vdot(inside, inside)), distance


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
    """Takes all measures of one graph's embeddings. A value that would be rounding noise is NaN."""

    def __init__(self, graph: Graph, limit: Limit) -> None:
        self.limit = limit
        adjacency = undirected(graph)
        self.laplacian = sp.csr_array(sp.diags_array(adjacency.sum(axis=1)) - adjacency)
        self.heaviest = float(self.laplacian.diagonal().max(initial=0))
        self.labels = np.full(graph.n_nodes, NO_LABEL) if graph.labels is None else graph.labels

    def read(self, h: Array) -> dict[str, float]:
        """The entries of ``MEASURES``, and ``distance``: how far T H is from the limit's space."""
        size = float(np.linalg.norm(h))
        h = h / size
        rough, total, distance = energy_parts(self.limit, h)
        centred = h - h.mean(axis=0)
        plain = float(np.vdot(centred, self.laplacian @ centred))
        # With many components, what is left after centring is large, and the sum cancels to fewer digits.
        plain_noise = self.heaviest * (NOISE**2 + 1e-14 * float(np.vdot(centred, centred)))
        cosine, separation = self._spread(h)
        return {
            "energy": _above(rough / total, NOISE**2),
            "plain": _above(plain, plain_noise) * size**2,
            "cosine": cosine,
            "rank": _effective_rank(h),
            "norm": size,
            "separation": separation,
            "distance": _above(distance**0.5, NOISE * total**0.5) * size,
        }

    def _spread(self, h: Array) -> tuple[float, float]:
        """Over pairs of unit vectors, the mean of 1 − cos is their sample variance."""
        alive = h.any(axis=1)
        units, labels = unit_rows(h if alive.all() else h[alive]), self.labels[alive]
        units -= units.mean(axis=0)
        cosine = _above(float(np.vdot(units, units)) / max(len(units) - 1, 1), NOISE**2)
        known = labels != NO_LABEL
        if np.isnan(cosine) or len(np.unique(labels[known])) < 2:
            return cosine, np.nan
        if not known.all():
            units, labels = units[known] - units[known].mean(axis=0), labels[known]
        sums = sp.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ units
        between = float((sums**2).sum(axis=1) @ (1 / np.maximum(np.bincount(labels), 1)))
        return cosine, between / _above(float(np.vdot(units, units)), len(units) * NOISE**2)


def _effective_rank(h: Array) -> float:
    """e to the entropy of the singular values' shares (Roy and Vetterli 2007)."""
    squares = np.linalg.eigvalsh(h.T @ h if h.shape[0] >= h.shape[1] else h @ h.T)
    shares = np.sqrt(squares[squares > 1e-14 * squares[-1]])
    shares /= shares.sum()
    return float(np.exp(-shares @ np.log(shares)))


def _above(value: float, floor: float) -> float:
    return value if value > floor else np.nan
