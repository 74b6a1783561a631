"""Graphs for tests: random ones, and awkward ones."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
from hypothesis import strategies as st

from gcn_core import Graph
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.node_data import with_labels
from gcn_core.maths.operators import NORMALISATIONS

NASTY = ["</script>", "<a href=x>", "=1+1", "$x_1$", "50%", "*a*", "贾宝玉", "007", "NA", 'a,"b"; c']
OPERATORS = [(norm, loops) for norm in NORMALISATIONS for loops in (True, False)]


@st.composite
def graphs(draw, directed=None, connected=False):
    """Draw a small weighted graph, which may have loops and isolated nodes."""
    n = draw(st.integers(2, 9))
    node = st.integers(0, n - 1)
    weight = st.sampled_from([1.0, 1.0, 0.5, 2.0, 3.25])
    edges = draw(st.lists(st.tuples(node, node, weight), max_size=20))
    if connected:
        edges += [(i, i + 1, 1.0) for i in range(n - 1)]
    return Graph.from_edges(
        edges, nodes=range(n), directed=draw(st.booleans()) if directed is None else directed
    )


def features(graph, width=3):
    return np.random.default_rng(0).normal(size=(graph.n_nodes, width))


def labelled(edges, labels="ab", **more):
    graph = Graph.from_edges(edges, **more)
    return with_labels(graph, [labels[i % len(labels)] for i in range(graph.n_nodes)])


RING = [(i, (i + 1) % 7) for i in range(7)]
AWKWARD = {
    "empty": Graph.from_edges([]),
    "one node": labelled([], nodes=["a"]),
    "no edges": labelled([], nodes="abcd"),
    "no labels": Graph.from_edges(RING),
    "disconnected": labelled([(0, 1), (1, 2), (2, 0), (3, 4)], nodes=range(6)),
    "bipartite": labelled([(0, 2), (0, 3), (1, 2), (1, 3), (1, 4)]),
    "directed": labelled([(0, 1), (1, 2), (2, 3), (0, 3), (4, 3)], directed=True),
    "weighted": labelled([(0, 1, 1e-6), (1, 2, 2.5), (2, 0, 1e9), (2, 3, 1)]),
    "only loops": labelled([(0, 0), (1, 1, 2), (2, 2)]),
    "one class": labelled(RING, "a"),
    "a class of one": labelled(RING, "aaaaaab"),
    "zero features": replace(labelled(RING), features=np.zeros((7, 2))),
    "odd labels": labelled(
        list(zip(NASTY, [*NASTY[1:], " ".join(["a very long name"] * 9)], strict=True)), NASTY[:7]
    ),
}
#: Too large to edit, and so well connected that a few steps of averaging leave nothing but rounding error.
DENSE = {
    "hubs": with_labels(
        generate("barabasi-albert", GeneratorOptions(301, 12)), ["ab"[i % 2] for i in range(301)]
    ),
    "complete": labelled(combinations(range(301), 2)),
    "complete bipartite": labelled(product(range(150), range(150, 310))),
}
