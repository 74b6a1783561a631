"""The input of every view's builder: the settings, the graph that they choose, and any training runs."""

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
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _

S = TypeVar("S", bound=CommonSettings, covariant=True)
#: A node with this many neighbours has enough to be interesting, and few enough to be read.
_READABLE_DEGREE = 3


@dataclass(frozen=True, eq=False)
class ViewContext(Generic[S]):
    """A page's settings with their graph, and the training runs and experiment result that go with them."""

    settings: S
    #: The graph before the settings gave it other features. It has the detected communities, if chosen.
    base: Graph
    #: The graph to show, with the features and labels that the settings ask for.
    graph: Graph
    #: The nodes' positions, of shape (n_nodes, 2). None leaves them to the automatic layout.
    positions: Array | None = None
    #: A warning if the chosen graph is not available and another stands in for it.
    note: str = ""
    runs: tuple[Run, ...] = ()
    #: For each run, the number of its colour; None hides its curves. Without any, they count from 0.
    colours: tuple[int | None, ...] = ()
    #: When a live figure is extended, the last step that the browser has already.
    since: int | None = None
    #: The user's own result of an experiment. None stands for the stored result.
    result: Result | None = None
    #: Whether the experiment behind ``result`` has been cancelled.
    cancelled: bool = False
    #: The graph before the settings gave it other features or labels, if the context was made by `of`.
    source: Graph | None = None

    @classmethod
    def of(cls, settings: Any, own: Graph | None = None, positions: Array | None = None) -> Self:
        """Load or generate the graph that the settings choose, and give it their features and labels.

        ``own`` is the user's graph, for settings that choose that. ``positions`` are ignored if they do not
        belong to the graph that is shown.
        """
        source, note = _load_chosen_graph(settings, own)
        base = _with_chosen_labels(source, settings)
        graph = _with_chosen_features(base, settings)
        if note or (positions is not None and len(positions) != graph.n_nodes):
            positions = None
        return cls(settings, base, graph, positions, note, source=source)

    @property
    def operator(self) -> Operator:
        """The graph's Â under the chosen normalisation and self-loops."""
        return self.operator_for(self.settings.norm, self.settings.loops)

    def operator_for(self, norm: str, loops: bool) -> Operator:
        """Return the graph's Â under any normalisation, from the cache."""
        return cached(
            ("operator", self.graph.fingerprint, norm, loops),
            lambda: build_operator(self.graph, norm, self_loops=loops),
        )

    @cached_property
    def placement(self) -> Placement:
        """Which nodes a picture of the graph shows, and where."""
        return place_nodes(self.graph, self.positions)

    def node_index(self, name: str) -> int | None:
        """Return the index of the node with this name, or None if there is none."""
        if name and name in self.graph.ids:
            return self.graph.ids.index(name)
        return None

    def node_or_default(self, name: str) -> int:
        """Return the index of the node with this name or, if there is none, of the most readable node."""
        index = self.node_index(name)
        if index is None:
            return int(self.readable_nodes(1)[0])
        return index

    def readable_nodes(self, most: int) -> Array:
        """Return the indices of the ``most`` nodes whose degrees make the best examples, best first."""
        n_neighbours = np.diff(self.graph.adjacency.indptr)
        return np.argsort(abs(n_neighbours - _READABLE_DEGREE), kind="stable")[:most]

    def placement_around(self, centre: int, hops: int, whole_up_to: int, most: int) -> Placement:
        """Place the whole of a small graph, or the part of a large one that is nearest to ``centre``.

        A graph of up to ``whole_up_to`` nodes is small. The part has at most ``most`` nodes, all within
        ``hops`` of the centre.
        """
        if self.graph.n_nodes <= whole_up_to:
            return self.placement
        nodes = neighbourhood(self.graph, centre, hops, most)[0]
        return Placement(nodes, layout_of(self.graph, nodes))

    def with_settings(self, **changes: object) -> Self:
        """Return a copy with some settings changed. The graph stays as it is."""
        return replace(self, settings=self.settings.with_changes(changes))


def position_in(placement: Placement, node: int | None) -> int | None:
    """Return a node's position among the placed nodes, or None if it is not one of them."""
    positions = np.flatnonzero(placement.nodes == node)
    return int(positions[0]) if len(positions) else None


def _load_chosen_graph(settings: CommonSettings, own: Graph | None) -> tuple[Graph, str]:
    """Return the chosen graph and an empty note, or a substitute and a note that explains it."""
    name = settings.graph
    if name == OWN and own is not None:
        return own, ""
    if name == OWN:
        note = _(
            "The graph of this link is not in your library, so the karate club is shown. Ask for its file."
        )
        return load_built_in("karate"), note
    if name in GENERATORS:
        options = settings.generator_parameters()
        return cached((name, options), lambda: generate(name, options)), ""
    if missing_download(name):
        note = _("{name} is not downloaded, so Cora is shown in its place.", name=_(DATASETS[name].title))
        return load_built_in("cora"), note
    return load_built_in(name), ""


def _with_chosen_labels(graph: Graph, settings: CommonSettings) -> Graph:
    if not settings.communities or not graph.n_nodes:
        return graph
    key = ("communities", graph_cache_key(graph), settings.graph_seed)

    def find_communities() -> Graph:
        checkpoint(message=_("Finding communities"))
        return with_communities(graph, settings.graph_seed)

    return cached(key, find_communities, heavy=True)


def _with_chosen_features(graph: Graph, settings: CommonSettings) -> Graph:
    if settings.features == "own":
        return graph
    key = ("features", graph_cache_key(graph), settings.features, settings.graph_seed)
    return cached(key, lambda: with_features(graph, settings.features, settings.graph_seed))
