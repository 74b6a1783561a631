import numpy as np
import pytest

from gcn_core import ExplorerError, load_graph
from gcn_core.graphs.editing import Drawing, edge_rows, from_rows, node_rows
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.desk import Desk
from gcn_core.state.places import Place
from gcn_core.state.scenes import Scene


@pytest.fixture
def bench():
    made = Desk().bench
    made.change({"graph": "four-node"})
    return made


def test_editing_a_built_in_graph_makes_it_ones_own_and_can_be_undone(bench):
    before = bench.drawing().points
    bench.stroke({"do": "add-node", "node": "5", "x": 1, "y": 2})
    bench.stroke({"do": "add-edge", "source": "5", "target": "2"})
    assert bench.settings.graph == "own" and bench.drawing().graph.degrees.tolist() == [3, 2, 2, 2, 1]
    assert np.array_equal(bench.drawing().points, [*before, [1, 2]])
    for action, edges in (("undo", 4), ("undo", 4), ("redo", 4), ("redo", 5), ("clear", 0), ("undo", 5)):
        bench.stroke({"do": action})
        assert bench.subject().graph.n_edges == edges


def test_a_drag_is_kept_and_tidying_forgets_the_drag(bench):
    before = bench.drawing().points
    bench.stroke({"do": "set", "node": "2", "values": {"x": 7, "y": 8}})
    assert bench.subject().graph == load_graph("four-node")
    assert bench.graphs.get(bench.entry).positions[1].tolist() == [7, 8]
    bench.stroke({"do": "tidy"})
    assert np.array_equal(bench.drawing().points, before)


def test_edges_follow_a_rename_and_go_with_a_deletion(bench):
    bench.stroke({"do": "set", "node": "1", "values": {"name": "hub", "class": "x", "split": "train"}})
    bench.stroke({"do": "set", "source": "2", "target": "hub", "values": {"weight": 2.5}})
    bench.stroke({"do": "delete", "node": "4"})
    graph = bench.drawing().graph
    assert [tuple(row.values()) for row in edge_rows(graph)] == [("hub", "2", 2.5), ("hub", "3", 1)]
    assert (graph.labels.tolist(), graph.split.tolist()) == ([0, -1, -1], [1, 0, 0])


@pytest.mark.parametrize(
    "stroke",
    [{"node": "1", "values": {"name": "2"}}, {"source": "1", "target": "2", "values": {"weight": -1}}],
)
def test_a_bad_stroke_changes_nothing(bench, stroke):
    with pytest.raises(ExplorerError):
        bench.stroke({"do": "set"} | stroke)
    assert bench.subject().graph == load_graph("four-node") and not bench.graphs.names()


def test_tables_take_typed_features_and_new_names():
    old = Drawing(load_graph("four-node"))
    nodes = [row | {"features": f"{i} 0.5" * (i > 0)} for i, row in enumerate(node_rows(old))]
    new = from_rows(old, nodes, [{"source": "4", "target": "NA"}], directed=True).graph
    assert new.ids[-1] == "NA" and new.adjacency[4, 3] == 1 == new.adjacency.nnz
    assert new.features.toarray()[:2].tolist() == [[0, 0], [1, 0.5]]
    with pytest.raises(ExplorerError, match="must be numbers"):
        from_rows(old, [nodes[0] | {"features": "1,5"}], [], directed=False)


ADD = {"do": "add-node", "node": "new", "x": 0, "y": 0}


def test_editing_a_scene_makes_an_entry_and_touches_no_other(bench):
    bench.stroke({"do": "delete", "node": "1"})
    mine, drawing = bench.entry, bench.drawing()
    bench.go(Place(Scene("graph", Settings(graph="own"), drawing.graph, drawing.positions)))
    bench.stroke(ADD)
    assert list(bench.graphs.names().values()) == ["Four nodes, edited", "Four nodes, edited, edited"]
    bench.choose(mine)
    assert bench.subject().graph.ids == ("2", "3", "4")


def test_undo_stays_with_the_graph_on_view_and_takes_back_the_entry_that_an_edit_made(bench):
    bench.stroke(ADD)
    first = bench.entry
    bench.new()
    bench.stroke(ADD)
    second = bench.entry
    for _ in range(3):
        bench.stroke({"do": "undo"})
    assert bench.entry == second and not bench.drawing().graph.ids
    bench.choose(first)
    bench.stroke({"do": "undo"})
    assert bench.settings.graph == "four-node" and list(bench.graphs.names()) == [second]
    bench.stroke({"do": "redo"})
    assert bench.entry == first and bench.drawing().graph.n_nodes == 5


def test_communities_never_overwrite_the_classes(bench):
    karate = load_graph("karate")
    bench.choose("karate")
    bench.change({"communities": True})
    bench.stroke({"do": "set", "node": karate.ids[0], "values": {"x": 7, "y": 8}})
    bench.stroke(ADD)
    mine = bench.entry
    assert bench.settings.communities and bench.subject().graph.classes[0] == "Community 1"
    bench.stroke({"do": "set", "node": "new", "values": {"split": "train"}})
    assert bench.drawing().graph.classes[0] == "Community 1" and not bench.settings.communities
    assert bench.graphs.get(mine).graph.labels.tolist() == [*karate.labels, -1]


def edits(edited=None, added=(), deleted=()):
    return {"edited_rows": edited or {}, "added_rows": list(added), "deleted_rows": list(deleted)}


def test_an_edit_of_the_tables_applies_at_once_and_an_unfinished_one_waits():
    desk = Desk()
    bench, tables = desk.bench, desk.tables
    bench.choose("four-node")
    tables.edit("edges", edits({0: {"weight": 7}}))
    mine = bench.entry
    assert bench.drawing().graph.adjacency[0, 1] == 7
    tables.edit("edges", edits({0: {"weight": 7}}, [{"source": "x"}]))
    bench.choose("karate")
    assert not tables.draft.problem
    bench.choose(mine)
    assert "both a source and a target" in tables.draft.problem
    tables.edit("edges", edits({0: {"weight": 7}}, [{"source": "x", "target": "2"}]))
    tables.edit("nodes", edits({4: {"name": "y", "features": "3"}}))
    graph = bench.drawing().graph
    assert graph.ids == ("1", "2", "3", "4", "y") and graph.adjacency[4, 1] == 1 and graph.features[4, 0] == 3
    tables.undo()
    assert [row["name"] for row in tables.draft.tables["nodes"].rows][-1] == "x"
