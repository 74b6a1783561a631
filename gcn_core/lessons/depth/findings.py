"""What a deep stack did to this graph, and what theory says that it will do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcn_core.graphs.graph import Array, Graph, short_name
from gcn_core.maths.smoothing import Profile
from gcn_core.maths.spectrum import Limit

#: Shape → the power of the degree that a row's length goes with.
_SHAPES = {"equal": 0, "root": 0.5, "degree": 1}


@dataclass(frozen=True)
class MeasureChange:
    """A measure at layer 0 and at a later one. None where it cannot be told from 0."""

    layer: int
    start: float | None
    end: float | None

    @classmethod
    def of(cls, profile: Profile, measure: str, layer: int) -> "MeasureChange":
        start, end = (float(v) if np.isfinite(v) else None for v in profile.curves[measure][[0, layer]])
        return cls(layer, start, end)


@dataclass(frozen=True)
class LimitPrediction:
    """Where pure propagation leads.

    Attributes:
        leading: How many of the ``n_components`` have the largest eigenvalue, ``radius``.
        swinging: How many components oscillate, leading or not.
        swinging_node: The name of a node in one of them.
        shape: How rows end up within the leading components: one of ``_SHAPES``, or ``eigenvector``.
        weighed: Whether ``rate`` bounds a distance that weighs nodes by degree, and not the ordinary one.
    """

    kind: Literal["no edges", "directed", "unsolved", "uneven", "swings", "settles"]
    radius: float = 1.0
    rate: float = 0.0
    n_components: int = 1
    n_leading: int = 1
    swinging: int = 0
    shape: str = ""
    weighed: bool = False
    swinging_node: str = ""

    @property
    def has_limit(self) -> bool:
        return self.kind == "settles"

    @classmethod
    def of(cls, graph: Graph, limit: Limit, degrees: Array) -> "LimitPrediction":
        if not graph.n_edges:
            return cls("no edges")
        if graph.directed:
            return cls("directed")
        leads = limit.radii > (1 - 1e-9) * limit.radius
        radius = 1.0 if abs(limit.radius - 1) < 1e-9 else limit.radius
        counts = len(leads), int(leads.sum())
        if limit.is_exact and limit.bipartite.any():
            node = int(limit.bipartite[limit.component].argmax())
            swinging = int(limit.bipartite.sum())
            return cls("swings", radius, 1.0, *counts, swinging, swinging_node=short_name(graph, node))
        if limit.rate is None or limit.rate > 1 - 1e-9:
            return cls("unsolved")
        # λ is truly 0 only if every node hears from all of its component.
        sizes = np.bincount(limit.component)[limit.radii > 0]
        if limit.rate < 1e-9 and limit.symmetric.nnz < sizes @ sizes:
            return cls("uneven")
        nodes = leads[limit.component]

        def goes_with(power: float) -> bool:
            ratios, part = (
                (limit.direction / limit.scaling)[nodes] / degrees[nodes] ** power,
                limit.component[nodes],
            )
            return np.allclose(ratios, np.bincount(part, ratios)[part] / np.bincount(part)[part], 1e-7, 0)

        shape = next((name for name, power in _SHAPES.items() if goes_with(power)), "eigenvector")
        weighed = not np.allclose(limit.scaling, limit.scaling[0], 1e-9, 0)
        return cls("settles", radius, limit.rate, *counts, shape=shape, weighed=weighed)


@dataclass(frozen=True)
class RemedyRanking:
    """A measure at the last layer, for the stacks that got there with a value; highest first."""

    layer: int
    values: dict[str, float]

    @classmethod
    def of(cls, profiles: Mapping[str, Profile], measure: str, layer: int) -> "RemedyRanking":
        ends = {
            name: float(each.curves[measure][-1])
            for name, each in profiles.items()
            if each.last_layer == layer
        }
        known = [name for name, value in ends.items() if np.isfinite(value)]
        return cls(layer, {name: ends[name] for name in sorted(known, key=lambda name: -ends[name])})
