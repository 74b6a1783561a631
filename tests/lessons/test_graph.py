import numpy as np
from pytest import approx

from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.lessons.common.sentences import describe_drawn_part
from gcn_core.lessons.graph import sentences
from gcn_core.lessons.graph.findings import Degrees, GraphStructure, Neighbourhood
from tests.lessons.test_views import view, words
from tests.support.dense import checks, joined, number, on_awkward_graphs, reached
from tests.support.graphs import DENSE


@checks(GraphStructure, Degrees, Neighbourhood, DrawnPart)
@on_awkward_graphs
def test_what_is_said_of_the_graph(graph, choice):
    graph, a = with_labels(graph, ["ab"[i % 2] for i in range(graph.n_nodes)]), graph.adjacency.toarray()
    facts, degrees = sentences.describe_graph(graph), a.sum(axis=1)
    assert number(facts, "# component") == len(np.unique(joined(graph), axis=0))
    assert number(facts, "# edge") == np.count_nonzero(np.triu(a + a.T, 1))
    i, j = np.nonzero(a - np.diag(a.diagonal()))
    assert (
        number(facts, "homophily #") == approx(np.mean(i % 2 == j % 2), abs=0.006)
        if len(i)
        else "homophily" not in facts
    )

    said = sentences.describe_degrees(Degrees.of(graph))
    assert said.startswith("Every node") == np.allclose(degrees, degrees[0])
    assert number(said, "(?:has degree|to) #") == approx(degrees.max(), rel=0.01)
    if "hub" in said:
        assert number(said, "hub #") == approx(degrees.max() / np.median(degrees), rel=0.05)

    near = sentences.describe_neighbourhood(Neighbourhood.of(graph, 0, 2, 3), graph)
    others = reached(a + a.T + np.eye(len(a)), 2)[0].sum() - 1
    assert number(near, ": #") == others and ("nearest 2" in near) == (others > 2)
    found = DrawnPart.of(graph, np.arange(len(a)))
    assert not describe_drawn_part(found) and found.lines == np.count_nonzero(
        a if graph.directed else np.triu(a)
    )


def test_edges_that_are_not_drawn_are_owned_up_to():
    assert "Of the 45,150 edges between these nodes, a random 6,000" in words(
        view("graph", DENSE["complete"])
    )
