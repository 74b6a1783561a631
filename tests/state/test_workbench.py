import numpy as np
import pytest

from gcn_core import ExplorerError, load_graph
from gcn_core.graphs.editing import Drawing, edge_rows, from_rows, node_rows
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.scenes import Scene
from gcn_core.state.workbench import Workbench


@pytest.fixture
def bench():
    made = Workbench()
    made.change({"graph": "four-node"})
    return made


def test_editing_a_built_in_graph_makes_it_ones_own_and_can_be_undone(bench):
    before = bench.drawing().points
    bench.stroke({"do": "add-node", "node": "5", "x": 1, "y": 2})
    bench.stroke({"do": "add-edge", "source": "5", "target": "2"})
    assert bench.settings.graph == "own" and bench.own.graph.degrees.tolist() == [3, 2, 2, 2, 1]
    assert np.array_equal(bench.own.points, [*before, [1, 2]])
    for action, edges in (("undo", 4), ("undo", 4), ("redo", 4), ("redo", 5), ("clear", 0), ("undo", 5)):
        bench.stroke({"do": action})
        assert bench.subject().graph.n_edges == edges


def test_dragging_keeps_the_graph_and_tidying_forgets_the_drag(bench):
    before = bench.drawing().points
    bench.stroke({"do": "set", "node": "2", "values": {"x": 7, "y": 8}})
    assert bench.settings.graph == "four-node" and bench.scene().positions[1].tolist() == [7, 8]
    bench.stroke({"do": "tidy"})
    assert np.array_equal(bench.drawing().points, before)


def test_edges_follow_a_rename_and_go_with_a_deletion(bench):
    bench.stroke({"do": "set", "node": "1", "values": {"name": "hub", "class": "x", "split": "train"}})
    bench.stroke({"do": "set", "source": "2", "target": "hub", "values": {"weight": 2.5}})
    bench.stroke({"do": "delete", "node": "4"})
    graph = bench.own.graph
    assert [tuple(row.values()) for row in edge_rows(graph)] == [("hub", "2", 2.5), ("hub", "3", 1)]
    assert (graph.labels.tolist(), graph.split.tolist()) == ([0, -1, -1], [1, 0, 0])


@pytest.mark.parametrize(
    "stroke",
    [{"node": "1", "values": {"name": "2"}}, {"source": "1", "target": "2", "values": {"weight": -1}}],
)
def test_a_bad_stroke_changes_nothing(bench, stroke):
    with pytest.raises(ExplorerError):
        bench.stroke({"do": "set"} | stroke)
    assert bench.subject().graph == load_graph("four-node") and not bench.past


def test_tables_take_typed_features_and_new_names():
    old = Drawing(load_graph("four-node"))
    nodes = [row | {"features": f"{i} 0.5" * (i > 0)} for i, row in enumerate(node_rows(old))]
    new = from_rows(old, nodes, [{"source": "4", "target": "NA"}], directed=True).graph
    assert new.ids[-1] == "NA" and new.adjacency[4, 3] == 1 == new.adjacency.nnz
    assert new.features.toarray()[:2].tolist() == [[0, 0], [1, 0.5]]
    with pytest.raises(ExplorerError, match="must be numbers"):
        from_rows(old, [nodes[0] | {"features": "1,5"}], [], directed=False)


def test_a_scene_does_not_cost_the_user_their_drawing(bench):
    bench.stroke({"do": "delete", "node": "1"})
    mine = bench.own
    bench.adopt(Scene("graph", Settings(graph="own"), load_graph("six-node")))
    bench.adopt(Scene())
    bench.change({"graph": "own"})
    assert bench.subject().graph == mine.graph
