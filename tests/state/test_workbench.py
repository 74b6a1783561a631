import numpy as np
import pytest

from gcn_core import ExplorerError, load_graph
from gcn_core.graphs.editing import Drawing, edge_rows, from_rows, node_rows
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.desk import Desk
from gcn_core.state.places import Place
from gcn_core.state.scenes import Scene
from gcn_core.state.tables import Tables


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
    bench.graphs.rename(first, "Week 4")
    bench.stroke({"do": "undo"})
    assert bench.settings.graph == "four-node" and list(bench.graphs.names()) == [second]
    bench.stroke({"do": "redo"})
    assert (bench.entry, bench.title, bench.drawing().graph.n_nodes) == (first, "Week 4", 5)
    bench.stroke({"do": "undo"})
    bench.stroke(ADD)
    assert bench.graphs.undelete() == first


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


@pytest.fixture
def tables(bench):
    return Tables(bench)


def test_a_half_typed_row_waits_and_holds_up_nothing(bench, tables):
    tables.edit("edges", edits({0: {"weight": 7}}, [{"source": "x"}]))
    tables.edit("nodes", edits({0: {"name": "hub"}}))
    tables.edit("nodes", edits({1: {"class": "a"}}))
    bench.stroke(ADD)
    mine, graph = bench.entry, bench.drawing().graph
    assert (graph.ids[0], graph.adjacency[0, 1], graph.classes) == ("hub", 7, ("a",))
    bench.choose("karate")
    assert not tables.unfinished
    bench.choose(mine)
    assert "waiting" in tables.unfinished and tables.tables["edges"].rows[-1] == {"source": "x"}
    tables.edit("edges", edits({4: {"target": "hub"}}))
    tables.edit("nodes", edits({5: {"name": "y"}}))
    tables.edit("edges", edits({1: {"weight": 2}}))
    graph = bench.drawing().graph
    assert graph.ids == ("hub", "2", "3", "4", "new", "y") and not tables.unfinished
    assert graph.adjacency[[0]].toarray().tolist() == [[0, 7, 2, 1, 0, 1]]


@pytest.mark.parametrize(("name", "cells"), [("edges", {"weight": 0}), ("nodes", {"name": "2"})])
def test_a_wrong_cell_is_refused_and_goes_back(bench, tables, name, cells):
    before = tables.tables[name].rows
    with pytest.raises(ExplorerError):
        tables.edit(name, edits({0: cells}))
    assert tables.tables[name].start == before and not bench.entry


def test_features_are_widened_a_node_at_a_time(bench, tables):
    typed = {0: {"features": "1"}, 1: {"features": "2"}}
    tables.edit("nodes", edits(typed))
    tables.edit("nodes", edits(typed | {0: {"features": "1 3"}}))
    bench.stroke(ADD)
    assert "same number" in tables.unfinished and bench.drawing().graph.features.shape == (5, 1)
    tables.edit("nodes", edits({1: {"features": "2 4"}, 4: {"features": ""}}))
    assert bench.drawing().graph.features.toarray()[:3].tolist() == [[1, 3], [2, 4], [0, 0]]
