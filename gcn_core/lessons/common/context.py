"""What a view is made from."""

from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from gcn_core.graphs.datasets import DATASETS, load_built_in, missing_download
from gcn_core.graphs.datasets.generators import GENERATORS, generate
from gcn_core.graphs.graph import Array, Graph, graph_cache_key
from gcn_core.graphs.layout import Placement, layout_of, place_nodes
from gcn_core.graphs.node_data import with_communities, with_features
from gcn_core.graphs.structure import neighbourhood
from gcn_core.learning.experiments.result import Result
from gcn_core.learning.run import Run
from gcn_core.lessons.common.settings import OWN, CommonSettings
from gcn_core.maths.operators import Operator, build_operator
from gcn_core.runtime.cache import cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import _

S = TypeVar("S", bound=CommonSettings, covariant=True)


@dataclass(frozen=True, eq=False)
class ViewContext(Generic[S]):
    """A page's settings with their graph, and the training runs and experiment result that go with them."""

    settings: S
    #: The graph before the settings gave it other features.
    base: Graph
    graph: Graph
    positions: Array | None = None
    note: str = ""
    runs: tuple[Run, ...] = ()
    #: For each run, the number of its colour; None hides its curves. Without any, they count from 0.
    colours: tuple[int | None, ...] = ()
    #: For a piece of a live figure: the step that the browser has already.
    since: int | None = None
    result: Result | None = None
    #: Whether the experiment behind ``result`` has been cancelled.
    cancelled: bool = False
    #: The graph before the settings gave it other features or labels, if it was made by `of`.
    source: Graph | None = None

    @classmethod
    def of(cls, settings: Any, own: Graph | None = None, positions: Array | None = None) -> Self:
        note = ""
        if settings.graph == OWN and own is not None:
            base = own
        elif settings.graph == OWN:
            base = load_built_in("karate")
            note = _(
                "The graph of this link is not in your library, so the karate club is shown. Ask for its "
                "file."
            )
        elif settings.graph in GENERATORS:
            base = cached(
                (settings.graph, settings.generator_parameters()),
                lambda: generate(settings.graph, settings.generator_parameters()),
            )
        elif missing_download(settings.graph):
            base = load_built_in("cora")
            note = _(
                "{name} is not downloaded, so Cora is shown in its place.",
                name=_(DATASETS[settings.graph].title),
            )
        else:
            base = load_built_in(settings.graph)
        source = base
        if settings.communities and base.n_nodes:
            base = cached(
                ("communities", graph_cache_key(source), settings.graph_seed),
                lambda: with_communities(source, settings.graph_seed),
                heavy=True,
            )
        graph = base
        if settings.features != "own":
            key = ("features", graph_cache_key(base), settings.features, settings.graph_seed)
            graph = cached(key, lambda: with_features(base, settings.features, settings.graph_seed))
        fits = positions is not None and len(positions) == graph.n_nodes and not note
        return cls(settings, base, graph, positions if fits else None, note, source=source)

    @property
    def operator(self) -> Operator:
        return self.operator_for(self.settings.norm, self.settings.loops)

    def operator_for(self, norm: str, loops: bool) -> Operator:
        return cached(
            ("operator", self.graph.fingerprint, norm, loops),
            lambda: build_operator(self.graph, norm, self_loops=loops),
        )

    @cached_property
    def placement(self) -> Placement:
        return place_nodes(self.graph, self.positions)

    def node_index(self, name: str) -> int | None:
        """Where a node stands in the matrix, if there is one of that name."""
        return self.graph.ids.index(name) if name and name in self.graph.ids else None

    def node_or_default(self, name: str) -> int:
        """By default a node with enough neighbours to be interesting, and few enough to be read."""
        found = self.node_index(name)
        return int(self.readable_nodes(1)[0]) if found is None else found

    def readable_nodes(self, most: int) -> Array:
        return np.argsort(abs(np.diff(self.graph.adjacency.indptr) - 3), kind="stable")[:most]

    def placement_around(self, centre: int, hops: int, whole_up_to: int, most: int) -> Placement:
        """The whole of a small graph, and of a large one the nodes nearest to the centre."""
        if self.graph.n_nodes <= whole_up_to:
            return self.placement
        nodes = neighbourhood(self.graph, centre, hops, most)[0]
        return Placement(nodes, layout_of(self.graph, nodes))

    def with_settings(self, **changes: object) -> Self:
        return replace(self, settings=self.settings.with_changes(changes))


def position_in(placement: Placement, node: int | None) -> int | None:
    found = np.flatnonzero(placement.nodes == node)
    return int(found[0]) if len(found) else None
