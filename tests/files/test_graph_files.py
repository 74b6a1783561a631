"""A saved graph reads back as the same graph."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gcn_core import Graph, load_graph
from gcn_core.files.graph_files import WRITERS
from gcn_core.files.readers.dispatch import read_bytes
from gcn_core.files.readers.parsed import File
from gcn_core.graphs.node_data import with_labels
from tests.files.readers.reading import read
from tests.support.graphs import AWKWARD, features
from tests.support.sizes import examples

SAVED = AWKWARD | {
    "karate": load_graph("karate"),
    "features": replace(AWKWARD["directed"], features=features(AWKWARD["directed"])),
    "wide": load_graph("cora").subgraph(np.arange(40)),
}


@pytest.mark.parametrize("name", [name for name in SAVED if name != "empty"])
def test_a_saved_graph_reads_back_the_same(name):
    graph = SAVED[name]
    positions = np.arange(2.0 * graph.n_nodes).reshape(-1, 2)
    graphml, as_json, edges, nodes = (write(graph, positions) for _, write in WRITERS.values())
    for result in (read(graphml), read(as_json), read_bytes(edges, "edges.csv", [File(nodes)])):
        assert result.graph == graph and np.array_equal(result.positions, positions)


#: Names are made of the words and the marks that mean something to one of the readers.
WORDS = ["Source", "Target", "Id", "class", "Total", "Directed", "sep=", "None", "a", "A", "é", "甲"]
NUMBERS = ["1", "1.0", "-1", "01"]
MARKS = [*" ,;|\t\n\"'#%-=:，[]{}\\", "// ", "->", "--"]
TRICKY_NAMES = st.lists(st.sampled_from([*WORDS, *NUMBERS, *MARKS]), max_size=4).map("".join)


def is_usable_name(name):
    return bool(name) and re.sub("[\t\n]", "", name).isprintable()


NAMES = st.one_of(TRICKY_NAMES, st.text(max_size=5)).map(str.strip).filter(is_usable_name)


@examples(300)
@given(st.lists(NAMES, min_size=1, max_size=5, unique=True), st.integers(0, 4), st.booleans(), st.booleans())
@example(["Source", "% a", "// a", "# a", "Id"], 3, False, True)
@example(["1.0", "2.0", "3.0"], 2, True, True)
def test_any_names_come_back_from_every_saved_file(names, n_edges, directed, labelled):
    pairs = list(pairwise(names))[:n_edges]
    graph = Graph.from_edges(pairs, nodes=names, directed=directed and bool(pairs))
    if labelled:
        graph = with_labels(graph, names[::-1])
    graphml, as_json, edge_table, node_table = (write(graph) for _, write in WRITERS.values())
    for result in (read(graphml), read(as_json), read(edge_table, node_table)):
        assert result.graph == graph
