"""Editing a graph on the canvas and in the tables, with Undo and Redo."""

import numpy as np
import pytest

from gcn_core import ExplorerError, load_graph
from gcn_core.graphs.editing import Drawing, drawing_from_rows, edge_rows, node_rows
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.graph_tables import GraphTables
from gcn_core.state.locations import Location
from gcn_core.state.scenes import Scene
from gcn_core.state.tab_state import TabState


@pytest.fixture
def editor():
    editor = TabState().editor
    editor.change({"graph": "four-node"})
    return editor


def test_editing_a_built_in_graph_makes_it_ones_own_and_can_be_undone(editor):
    before = editor.drawing().points
    editor.apply_stroke({"do": "add-node", "node": "5", "x": 1, "y": 2})
    editor.apply_stroke({"do": "add-edge", "source": "5", "target": "2"})
    assert editor.settings.graph == "own"
    assert editor.drawing().graph.degrees.tolist() == [3, 2, 2, 2, 1]
    assert np.array_equal(editor.drawing().points, [*before, [1, 2]])
    for action, edges in (("undo", 4), ("undo", 4), ("redo", 4), ("redo", 5), ("clear", 0), ("undo", 5)):
        editor.apply_stroke({"do": action})
        assert editor.context().graph.n_edges == edges


def test_a_drag_is_kept_and_tidying_forgets_the_drag(editor):
    before = editor.drawing().points
    editor.apply_stroke({"do": "set", "node": "2", "values": {"x": 7, "y": 8}})
    assert editor.context().graph == load_graph("four-node")
    assert editor.graphs.get(editor.entry_id).positions[1].tolist() == [7, 8]
    editor.apply_stroke({"do": "tidy"})
    assert np.array_equal(editor.drawing().points, before)


def test_edges_follow_a_rename_and_go_with_a_deletion(editor):
    editor.apply_stroke({"do": "set", "node": "1", "values": {"name": "hub", "class": "x", "split": "train"}})
    editor.apply_stroke({"do": "set", "source": "2", "target": "hub", "values": {"weight": 2.5}})
    editor.apply_stroke({"do": "delete", "node": "4"})
    graph = editor.drawing().graph
    assert [tuple(row.values()) for row in edge_rows(graph)] == [("hub", "2", 2.5), ("hub", "3", 1)]
    assert (graph.labels.tolist(), graph.split.tolist()) == ([0, -1, -1], [1, 0, 0])


@pytest.mark.parametrize(
    "stroke",
    [{"node": "1", "values": {"name": "2"}}, {"source": "1", "target": "2", "values": {"weight": -1}}],
)
def test_a_bad_stroke_changes_nothing(editor, stroke):
    with pytest.raises(ExplorerError):
        editor.apply_stroke({"do": "set"} | stroke)
    assert editor.context().graph == load_graph("four-node")
    assert not editor.graphs.names()


def test_tables_take_typed_features_and_new_names():
    old = Drawing(load_graph("four-node"))
    features = ["", "1 0.5", "2 0.5", "3 0.5"]
    nodes = [row | {"features": text} for row, text in zip(node_rows(old), features, strict=True)]
    new = drawing_from_rows(old, nodes, [{"source": "4", "target": "NA"}], directed=True).graph
    assert new.ids[-1] == "NA"
    assert new.adjacency[4, 3] == 1 == new.adjacency.nnz
    assert new.features.toarray()[:2].tolist() == [[0, 0], [1, 0.5]]
    with pytest.raises(ExplorerError, match="must be numbers"):
        drawing_from_rows(old, [nodes[0] | {"features": "1,5"}], [], directed=False)


ADD_NODE = {"do": "add-node", "node": "new", "x": 0, "y": 0}


def test_editing_a_scene_makes_an_entry_and_touches_no_other(editor):
    editor.apply_stroke({"do": "delete", "node": "1"})
    mine = editor.entry_id
    drawing = editor.drawing()
    editor.go_to(Location(Scene("graph", Settings(graph="own"), drawing.graph, drawing.positions)))
    editor.apply_stroke(ADD_NODE)
    assert list(editor.graphs.names().values()) == ["Four nodes, edited", "Four nodes, edited, edited"]
    editor.choose(mine)
    assert editor.context().graph.ids == ("2", "3", "4")


def test_undo_stays_with_the_graph_on_view_and_takes_back_the_entry_that_an_edit_made(editor):
    editor.apply_stroke(ADD_NODE)
    first = editor.entry_id
    editor.new()
    editor.apply_stroke(ADD_NODE)
    second = editor.entry_id
    for _ in range(3):
        editor.apply_stroke({"do": "undo"})
    assert editor.entry_id == second
    assert not editor.drawing().graph.ids
    editor.choose(first)
    editor.graphs.rename(first, "Week 4")
    editor.apply_stroke({"do": "undo"})
    assert editor.settings.graph == "four-node"
    assert list(editor.graphs.names()) == [second]
    editor.apply_stroke({"do": "redo"})
    assert (editor.entry_id, editor.title, editor.drawing().graph.n_nodes) == (first, "Week 4", 5)
    editor.apply_stroke({"do": "undo"})
    editor.apply_stroke(ADD_NODE)
    assert editor.graphs.undelete() == first


def test_communities_never_overwrite_the_classes(editor):
    karate = load_graph("karate")
    editor.choose("karate")
    editor.change({"communities": True})
    editor.apply_stroke({"do": "set", "node": karate.ids[0], "values": {"x": 7, "y": 8}})
    editor.apply_stroke(ADD_NODE)
    mine = editor.entry_id
    assert editor.settings.communities
    assert editor.context().graph.classes[0] == "Community 1"
    editor.apply_stroke({"do": "set", "node": "new", "values": {"split": "train"}})
    assert editor.drawing().graph.classes[0] == "Community 1"
    assert not editor.settings.communities
    assert editor.graphs.get(mine).graph.labels.tolist() == [*karate.labels, -1]


def widget_edits(edited=None, added=(), deleted=()):
    return {"edited_rows": edited or {}, "added_rows": list(added), "deleted_rows": list(deleted)}


@pytest.fixture
def tables(editor):
    return GraphTables(editor)


def test_a_half_typed_row_waits_and_holds_up_nothing(editor, tables):
    tables.edit("edges", widget_edits({0: {"weight": 7}}, [{"source": "x"}]))
    tables.edit("nodes", widget_edits({0: {"name": "hub"}}))
    tables.edit("nodes", widget_edits({1: {"class": "a"}}))
    editor.apply_stroke(ADD_NODE)
    mine = editor.entry_id
    graph = editor.drawing().graph
    assert (graph.ids[0], graph.adjacency[0, 1], graph.classes) == ("hub", 7, ("a",))
    editor.choose("karate")
    assert not tables.pending_reason
    editor.choose(mine)
    assert "incomplete" in tables.pending_reason
    assert tables.tables["edges"].rows[-1] == {"source": "x"}
    tables.edit("edges", widget_edits({4: {"target": "hub"}}))
    tables.edit("nodes", widget_edits({5: {"name": "y"}}))
    tables.edit("edges", widget_edits({1: {"weight": 2}}))
    graph = editor.drawing().graph
    assert graph.ids == ("hub", "2", "3", "4", "new", "y")
    assert not tables.pending_reason
    assert graph.adjacency[[0]].toarray().tolist() == [[0, 7, 2, 1, 0, 1]]


@pytest.mark.parametrize(("name", "cells"), [("edges", {"weight": 0}), ("nodes", {"name": "2"})])
def test_a_wrong_cell_is_refused_and_goes_back(editor, tables, name, cells):
    before = tables.tables[name].rows
    with pytest.raises(ExplorerError):
        tables.edit(name, widget_edits({0: cells}))
    assert tables.tables[name].initial_rows == before
    assert not editor.entry_id


def test_features_are_widened_a_node_at_a_time(editor, tables):
    typed = {0: {"features": "1"}, 1: {"features": "2"}}
    tables.edit("nodes", widget_edits(typed))
    tables.edit("nodes", widget_edits(typed | {0: {"features": "1 3"}}))
    editor.apply_stroke(ADD_NODE)
    assert "same number" in tables.pending_reason
    assert editor.drawing().graph.features.shape == (5, 1)
    tables.edit("nodes", widget_edits({1: {"features": "2 4"}, 4: {"features": ""}}))
    assert editor.drawing().graph.features.toarray()[:3].tolist() == [[1, 3], [2, 4], [0, 0]]


def test_a_duplicate_has_the_features_and_labels_that_were_chosen_for_its_original():
    editor = TabState().editor
    editor.change({"features": "degree", "communities": True})
    original = editor.context().graph
    editor.duplicate()
    copy_id = editor.entry_id
    editor.choose("star")
    editor.choose(copy_id)
    assert (editor.settings.features, editor.settings.communities) == ("degree", True)
    assert np.array_equal(editor.context().graph.labels, original.labels)
