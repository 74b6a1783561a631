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
