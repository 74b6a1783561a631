"""What a deep stack did to this graph, and what theory says that it will do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcn_core.graphs.graph import Array, Graph, short_name
from gcn_core.maths.smoothing import Profile, finite_or_none
from gcn_core.maths.spectrum import Limit

#: Eigenvalues and ratios that differ by less than this are taken as equal.
TOLERANCE = 1e-9
#: For each shape of the limit, the power of the degree that a row's length is proportional to.
_DEGREE_POWERS = {"equal": 0, "root": 0.5, "degree": 1}
#: Embeddings are over-smoothed once less than this share of the input's spread is left.
SMOOTHED_SHARE = 0.01
#: They are partly over-smoothed below this share.
_PARTIAL_SHARE = 0.1
#: Over-smoothing is slow if at least so many layers have not been enough for it, and yet the spread has
#: fallen steadily in the later half of them, to less than this share.
_MANY_LAYERS = 32
_STILL_FALLING_SHARE = 0.9
#: An input with less spread than this has none to lose, since a small share of it would be rounding error.
_MIN_INPUT_SPREAD = 1e-9

#: Over-smoothing has "set in", or is "slow", "partial", "temporary" or "absent". The other kinds say why the
#: question does not arise: the graph has "no edges", the model "ignores edges", the features are "alike" from
#: the start, all embeddings have become "zero", or no layer could be measured ("unmeasured").
VerdictKind = Literal[
    "set in", "slow", "partial", "temporary", "absent",
    "no edges", "ignores edges", "alike", "zero", "unmeasured",
]  # fmt: skip


@dataclass(frozen=True)
class SmoothingVerdict:
    """Whether a stack of layers over-smooths.

    It is judged by a spread over all pairs of nodes in a component, and not by the Dirichlet energy. On a
    large graph, neighbours become alike long before distant nodes do.
    """

    kind: VerdictKind
    #: The last layer that was measured.
    layer: int
    #: The spread at that layer, as a share of the input's.
    share: float = 1.0
    #: If over-smoothing has set in, the layer from which the share stays below `SMOOTHED_SHARE`.
    onset: int | None = None
    #: The layer with the smallest share.
    smoothest_layer: int = 0
    n_components: int = 1

    @classmethod
    def of(cls, graph: Graph, profile: Profile, measure: str, n_components: int) -> "SmoothingVerdict":
        """Judge by the profile's curve of this measure of spread."""
        last = profile.last_layer
        spreads = np.nan_to_num(profile.curves[measure])
        if not graph.n_edges:
            return cls("no edges", last)
        if profile.stop_reason == "zero":
            return cls("zero", last)
        if spreads[0] < _MIN_INPUT_SPREAD:
            return cls("alike", last)
        if not last:
            return cls("unmeasured", last)

        shares = spreads / spreads[0]
        kind = _kind_of_decline(shares)
        last_distinct_layer = int(np.flatnonzero(shares >= SMOOTHED_SHARE)[-1])
        onset = last_distinct_layer + 1 if kind == "set in" else None
        return cls(kind, last, float(shares[-1]), onset, int(shares.argmin()), n_components)


def _kind_of_decline(shares: Array) -> VerdictKind:
    """Classify a spread that is given for each layer, as a share of the input's."""
    last = len(shares) - 1
    if shares[last] < SMOOTHED_SHARE:
        return "set in"
    later_half = shares[last // 2 :]
    is_falling = (np.diff(later_half) < 0).all() and shares[last] < _STILL_FALLING_SHARE * later_half[0]
    if last >= _MANY_LAYERS and is_falling:
        return "slow"
    if shares[last] < _PARTIAL_SHARE:
        return "partial"
    return "temporary" if shares.min() < SMOOTHED_SHARE else "absent"


@dataclass(frozen=True)
class MeasureChange:
    """A measure at layer 0 and at a later layer. A value is None where it cannot be told from 0."""

    layer: int
    start: float | None
    end: float | None

    @classmethod
    def of(cls, profile: Profile, measure: str, layer: int) -> "MeasureChange":
        """Read both values from the profile's curve of this measure."""
        curve = profile.curves[measure]
        return cls(layer, finite_or_none(curve[0]), finite_or_none(curve[layer]))


@dataclass(frozen=True)
class LimitPrediction:
    """Where pure propagation, ÂᵏX, leads as k grows."""

    #: The graph has "no edges", or is "directed". Or the solver failed, on eigenvalues that lie too close
    #: ("unsolved") or on weights of very different sizes ("uneven"). Or H "oscillates", or it "settles".
    kind: Literal["no edges", "directed", "unsolved", "uneven", "oscillates", "settles"]
    #: The largest eigenvalue of Â.
    radius: float = 1.0
    #: λ, the most that one layer leaves of the distance to the limit.
    rate: float = 0.0
    n_components: int = 1
    #: How many of the components have the largest eigenvalue.
    n_leading: int = 1
    #: How many components oscillate, whether they lead or not.
    n_oscillating: int = 0
    #: The name of a node in a component that oscillates.
    oscillating_node: str = ""
    #: How rows end up within the leading components: a key of ``_DEGREE_POWERS``, or "eigenvector".
    shape: str = ""
    #: Whether ``rate`` bounds a distance that weighs nodes by degree, and not the ordinary one.
    is_degree_weighted: bool = False

    @property
    def has_limit(self) -> bool:
        """Whether the rows converge to a limit that can be predicted."""
        return self.kind == "settles"

    @classmethod
    def of(cls, graph: Graph, limit: Limit, degrees: Array) -> "LimitPrediction":
        """Predict from the spectrum of Â, and from the degrees that Â was normalised by."""
        if not graph.n_edges:
            return cls("no edges")
        if graph.directed:
            return cls("directed")

        is_leading = limit.radii > (1 - TOLERANCE) * limit.radius
        n_components = len(is_leading)
        n_leading = int(is_leading.sum())
        radius = 1.0 if abs(limit.radius - 1) < TOLERANCE else limit.radius
        if limit.is_exact and limit.bipartite.any():
            node = int(limit.bipartite[limit.component].argmax())
            return cls(
                "oscillates",
                radius,
                rate=1.0,
                n_components=n_components,
                n_leading=n_leading,
                n_oscillating=int(limit.bipartite.sum()),
                oscillating_node=short_name(graph, node),
            )
        if limit.rate is None or limit.rate > 1 - TOLERANCE:
            return cls("unsolved")
        # λ is truly 0 only if every node receives from all of its component.
        sizes = np.bincount(limit.component)[limit.radii > 0]
        if limit.rate < TOLERANCE and limit.symmetric.nnz < sizes @ sizes:
            return cls("uneven")
        return cls(
            "settles",
            radius,
            limit.rate,
            n_components,
            n_leading,
            shape=_limit_shape(limit, degrees, nodes=is_leading[limit.component]),
            is_degree_weighted=not np.allclose(limit.scaling, limit.scaling[0], rtol=TOLERANCE, atol=0),
        )


@dataclass(frozen=True)
class RemedyRanking:
    """A measure at the last layer, for the remedies whose stacks got there with a value."""

    layer: int
    #: Each remedy's value, highest first.
    values: dict[str, float]

    @classmethod
    def of(cls, profiles: Mapping[str, Profile], measure: str, layer: int) -> "RemedyRanking":
        """Rank the profiles, which are keyed by remedy."""
        values = {}
        for remedy, profile in profiles.items():
            if profile.last_layer == layer and np.isfinite(profile.curves[measure][-1]):
                values[remedy] = float(profile.curves[measure][-1])
        return cls(layer, dict(sorted(values.items(), key=lambda item: -item[1])))


def _limit_shape(limit: Limit, degrees: Array, nodes: Array) -> str:
    """Return what the lengths of the limit's rows follow, within each component of the masked ``nodes``."""
    lengths = (limit.direction / limit.scaling)[nodes]
    component = limit.component[nodes]
    for shape, power in _DEGREE_POWERS.items():
        ratios = lengths / degrees[nodes] ** power
        component_means = np.bincount(component, ratios)[component] / np.bincount(component)[component]
        if np.allclose(ratios, component_means, rtol=1e-7, atol=0):
            return shape
    return "eigenvector"
