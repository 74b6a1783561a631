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
    """Many small graphs, held as the components of one.

    Attributes
    ----------
    graph : Graph
        All of the graphs side by side.
    owner : ndarray of int, shape (n,)
        The number of the graph that each node belongs to.
    labels : ndarray of int, shape (graphs,)
        Each graph's index into ``classes``.
    classes : tuple of str
    """

    graph: Graph
    owner: Array
    labels: Array
    classes: tuple[str, ...]

    def member(self, number: int) -> Graph:
        """Return one of the graphs by itself. They are numbered from 0."""
        return self.graph.subgraph(np.flatnonzero(self.owner == number))


@cache
def mutag() -> GraphCollection:
    """Load the molecules. The result is cached.

    Returns
    -------
    GraphCollection
        An atom's features are the one-hot code of its element. Every bond is one edge, whatever its kind.

    Examples
    --------
    >>> len(mutag().labels), mutag().member(0)
    (188, Graph('mutag', 17 nodes, 19 edges))
    """
    with np.load(ASSETS / "data" / "mutag.npz", allow_pickle=False) as archive:
        elements = archive["elements"].astype(np.int64)
        owner = archive["owner"].astype(np.int64)
        labels = archive["labels"].astype(np.int64)
        bonds = archive["bonds"]
    n_atoms = len(owner)
    graph = Graph(
        ids=tuple(map(str, range(1, n_atoms + 1))),
        adjacency=adjacency_matrix(n_atoms, *bonds),
        features=np.eye(len(ELEMENTS))[elements],
        feature_names=ELEMENTS,
        name="mutag",
    )
    return GraphCollection(graph, owner, labels, classes=(N_("not mutagenic"), N_("mutagenic")))
