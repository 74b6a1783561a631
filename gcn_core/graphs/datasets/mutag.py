"""MUTAG: 188 molecules, and whether each causes mutations in a bacterium. Hydrogen is left out."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gcn_core.graphs.graph import Array, Graph, adjacency_matrix
from gcn_core.paths import ASSETS
from gcn_core.text.translation import N_

ELEMENTS = ("C", "N", "O", "F", "I", "Cl", "Br")
N_MOLECULES = 188


@dataclass(frozen=True, eq=False)
class GraphCollection:
    """Many graphs as one. ``owner`` has each node's graph, and ``labels`` each graph's class."""

    graph: Graph
    owner: Array
    labels: Array
    classes: tuple[str, ...]

    def member(self, number: int) -> Graph:
        return self.graph.subgraph(np.flatnonzero(self.owner == number))


@cache
def mutag() -> GraphCollection:
    """An atom's features are its element, one-hot. Every bond is one edge, whatever its kind."""
    with np.load(ASSETS / "data" / "mutag.npz", allow_pickle=False) as archive:
        elements, owner, labels = (archive[key].astype(np.int64) for key in ("elements", "owner", "labels"))
        graph = Graph(
            tuple(map(str, range(1, len(owner) + 1))),
            adjacency_matrix(len(owner), *archive["bonds"]),
            features=np.eye(len(ELEMENTS))[elements],
            feature_names=ELEMENTS,
            name="mutag",
        )
    return GraphCollection(graph, owner, labels, (N_("not mutagenic"), N_("mutagenic")))
