"""What the Graph page says about a graph, checked against its dense adjacency matrix."""

from itertools import cycle, islice

import numpy as np
from pytest import approx

from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.lessons.common.sentences import describe_drawn_part
from gcn_core.lessons.graph import sentences
from gcn_core.lessons.graph.findings import Degrees, GraphStructure, Neighbourhood
from tests.support.dense import checks, joined, number, on_awkward_graphs, reached
from tests.support.graphs import DENSE
from tests.support.views import view, words


@checks(GraphStructure, Degrees, Neighbourhood, DrawnPart)
@on_awkward_graphs
def test_what_is_said_of_the_graph(graph, choice):
    graph = with_labels(graph, list(islice(cycle("ab"), graph.n_nodes)))
    a = graph.adjacency.toarray()

    summary = sentences.describe_graph(graph)
    assert number(summary, "# component") == len(np.unique(joined(graph), axis=0))
    assert number(summary, "# edge") == np.count_nonzero(np.triu(a + a.T, 1))
    i, j = np.nonzero(a - np.diag(a.diagonal()))
    if len(i):
        assert number(summary, "homophily #") == approx(np.mean(i % 2 == j % 2), abs=0.006)
    else:
        assert "homophily" not in summary

    degrees = a.sum(axis=1)
    caption = sentences.describe_degrees(Degrees.of(graph))
    assert caption.startswith("Every node") == np.allclose(degrees, degrees[0])
    assert number(caption, "(?:has degree|to) #") == approx(degrees.max(), rel=0.01)
    if "hub" in caption:
        assert number(caption, "hub #") == approx(degrees.max() / np.median(degrees), rel=0.05)

    neighbourhood = Neighbourhood.of(graph, centre=0, hops=2, max_shown=3)
    caption = sentences.describe_neighbourhood(neighbourhood, graph)
    n_others = reached(a + a.T + np.eye(len(a)), 2)[0].sum() - 1
    assert number(caption, ": #") == n_others
    assert ("nearest 2" in caption) == (n_others > 2)

    drawn = DrawnPart.of(graph, np.arange(len(a)))
    assert not describe_drawn_part(drawn)
    assert drawn.lines == np.count_nonzero(a if graph.directed else np.triu(a))


def test_the_caption_says_when_edges_are_left_out():
    text = words(view("graph", DENSE["complete"]))
    assert "Of the 45,150 edges between these nodes, a random 6,000" in text
