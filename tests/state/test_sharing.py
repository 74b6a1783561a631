"""What leaves in a link, an address or a deck file, and what a link may bring in."""

import base64
import json
import tracemalloc
import zlib
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from gcn_core import ExplorerError, Graph, load_graph
from gcn_core.files.graph_files import WRITERS, node_link_document
from gcn_core.files.readers.dispatch import read_path
from gcn_core.graphs.editing import Drawing
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.state import worksheets
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.links import link_query, read_link
from gcn_core.state.packing import MAX_LINK_JSON_BYTES, MAX_LINK_LENGTH
from gcn_core.state.scenes import Deck, Scene
from gcn_core.state.tab_state import TabState

EVERY_VIEW = [(page, view) for page in PAGES for view in PAGES[page].views]
WITHOUT_GRAPH = {("graph", "load"), ("train", "molecules"), ("limits", "apart"), ("message-passing", "race")}
WITHOUT_GRAPH |= {("home", "learn")} | {("experiments", view) for view in PAGES["experiments"].views}


@pytest.fixture
def class_list(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nAnn,Bob\nBob,Cy\nCy,Ann\nCy,Di\n")
    (tmp_path / "nodes.csv").write_text(
        "name,class,age,phone,split\n"
        "Ann,red,21.75,555-0101,train\nBob,red,22,555-0102,\nCy,blue,23,555-0103,train\nDi,blue,24,555-0104,\n"
    )
    with pytest.warns(UserWarning, match="phone"):
        return load_graph(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv")


def unpack_drawing(drawing):
    return zlib.decompress(base64.urlsafe_b64decode(drawing + "==")).decode()


def pack_drawing(data):
    return base64.urlsafe_b64encode(zlib.compress(data.encode(), 9)).decode().rstrip("=")


def text_in_link(query):
    """Return all the text that someone who is handed the link can get out of it."""
    values = dict(parse_qsl(query))
    if "drawing" in values:
        values["drawing"] = unpack_drawing(values["drawing"])
    return " ".join(values.values())


def shared_texts(graph, page, **settings):
    """Return the text of the link, of the address bar and of the deck file for one view."""
    tab_state = TabState()
    tab_state.editor.add(Drawing(graph), "Class 3b")
    tab_state.editor.open_page(page)
    tab_state.editor.change(settings)
    tab_state.add_to_deck("Scene")
    return [
        text_in_link(link_query(tab_state.editor.scene())),
        text_in_link(tab_state.query()),
        write_deck(tab_state.decks.deck),
    ]


@pytest.mark.parametrize(("page", "view"), EVERY_VIEW)
def test_no_view_shares_another_column_and_one_without_a_graph_shares_none(class_list, page, view):
    private = {"node": "Ann", "centre": "Ann", "paint": '{"Ann":1}', "left": "Eve-Flo"}
    for text in shared_texts(class_list, page, view=view, **private):
        assert "555-" not in text and "phone" not in text and "Eve" not in text
        has_graph = (page, view) not in WITHOUT_GRAPH
        for part in ("Ann", "Class 3b", "21.75", "blue"):
            assert (part in text) == has_graph, part


@pytest.mark.parametrize(
    "column", ["phone", "Mobile No.", "Tel", "student_id", "StudentNumber", "手机号", "学号"]
)
def test_numbers_that_identify_people_are_no_features_unless_chosen(tmp_path, column):
    (tmp_path / "edges.csv").write_text("source,target\nAnn,Bob\n")
    table = f"name,{column},income,phones\nAnn,13800138001,52000,1\nBob,+4915112345,48000,2\n"
    (tmp_path / "nodes.csv").write_text(table, encoding="utf-8")
    with pytest.warns(UserWarning, match="neither a feature nor the labels"):
        graph = load_graph(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv")
        chosen = load_graph(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv", features=[column])
    assert graph.feature_names == ("income", "phones") and chosen.feature_names == (column,)
    assert not any("13800138001" in text for text in shared_texts(graph, "depth"))


def test_a_scene_whose_graph_was_missing_does_not_spoil_its_deck():
    (scene,) = read_deck(write_deck(Deck("", (Scene("depth", Settings(graph="own")),))).encode()).scenes
    assert scene.context().graph == load_graph("karate")


def test_a_deck_that_is_nested_too_deeply_is_refused_for_that():
    with pytest.raises(ExplorerError, match="100 levels"):
        read_deck(b"[" * 100_000)


def test_features_and_classes_that_a_setting_replaces_stay_behind(class_list):
    for text in shared_texts(class_list, "depth", features="one-hot"):
        assert "21.75" not in text and "blue" in text
    for text in shared_texts(class_list, "depth", communities=True):
        assert "21.75" in text and "blue" not in text and '"split": "train"' not in text


def test_the_limits_page_shares_the_graphs_that_it_shows(class_list):
    for text in shared_texts(class_list, "limits", view="apart", pair="own", left="Eve-Flo"):
        assert "Eve" in text and "Ann" not in text


@pytest.mark.parametrize("settings", [{}, {"features": "degree"}, {"communities": True}])
@pytest.mark.parametrize("page", ["graph", "matrices", "message-passing", "model", "depth"])
def test_a_link_opens_the_same_picture(class_list, page, settings):
    scene = Scene(page, Settings(graph="own", depth=4).with_changes(settings), class_list)
    opened, problems = read_link(page, dict(parse_qsl(link_query(scene))))
    original = build_view(page, scene.context())
    from_link = build_view(page, opened.context())
    assert not problems
    assert [chart.json for chart in original.charts] == [chart.json for chart in from_link.charts]


def test_a_deck_keeps_what_only_the_answer_uses(class_list):
    before = Settings(graph="star", features="one-hot")
    scene = Scene("depth", before, class_list, reveal={"graph": "own", "features": "own"})
    (opened,) = read_deck(write_deck(Deck("", (scene,))).encode()).scenes
    assert opened.own == replace(class_list, attributes={})


def test_a_worksheet_link_has_only_names_and_edges(class_list):
    document = json.loads(unpack_drawing(worksheets.worksheet_name(1, Drawing(class_list)).split("-", 2)[2]))
    assert document["graph"]["nodes"] == [{"id": name} for name in class_list.ids]


def test_a_graph_file_keeps_every_column(class_list):
    for ending in (".graphml", ".json", "-nodes.csv"):
        assert b"555-0103" in WRITERS[ending][1](class_list)


def test_ones_own_link_still_opens_the_whole_graph(class_list):
    tab_state = TabState()
    tab_state.editor.add(Drawing(class_list), "Class 3b")
    entry = tab_state.editor.entry_id
    tab_state.open_address("home", dict(parse_qsl(link_query(tab_state.editor.scene()))))
    tab_state.recognise_link()
    assert tab_state.editor.entry_id == entry and "phone" in tab_state.editor.drawing().graph.attributes


def test_share_says_what_the_link_holds(class_list):
    tab_state = TabState()
    tab_state.editor.add(Drawing(class_list), "Class 3b")
    assert tab_state.describe_sharing(as_file=False) == (
        "This link holds the settings and your graph: 4 nodes' names, 4 edges, 1 feature (age), "
        "the classes and the training marks."
    )
    tab_state.editor.change({"features": "one-hot", "communities": True})
    assert tab_state.describe_sharing(as_file=False).endswith("your graph: 4 nodes' names and 4 edges.")
    tab_state.editor.open_page("experiments")
    tab_state.editor.change({"view": "homophily"})
    assert (
        tab_state.describe_sharing(as_file=False) == "This link holds only settings, and no graph of yours."
    )
    tab_state.experiments._repository.add(stored_result("homophily"), "homophily")
    assert "opens the stored result and not yours" in tab_state.describe_sharing(as_file=False)


def drawing_with_nodes(nodes):
    document = node_link_document(Graph.from_edges([])) | {"nodes": nodes}
    return json.dumps({"graph": document, "positions": None})


OVERSIZED_DRAWINGS = {
    "megabytes of nodes": lambda: drawing_with_nodes([{}] * 900_000),
    "more nodes than a link has": lambda: drawing_with_nodes([{"id": "a"}] * 50_000),
    "a column for each node": lambda: drawing_with_nodes(
        [{"id": "a"}] * 5000 + [{f"c{i}": 1} for i in range(900)]
    ),
    "lists in cells": lambda: drawing_with_nodes([{"id": str(i), "x": [1] * 3000} for i in range(100)]),
    "deep": lambda: '{"graph": ' + "[" * 400_000 + "]" * 400_000 + "}",
    "long": lambda: drawing_with_nodes([{"id": str(i)} for i in range(5000)]),
}


@pytest.mark.parametrize("name", OVERSIZED_DRAWINGS)
def test_a_link_that_we_could_not_have_written_is_refused_cheaply(name):
    drawing = pack_drawing(OVERSIZED_DRAWINGS[name]())
    assert (len(drawing) > MAX_LINK_LENGTH) == (name == "long")
    tracemalloc.start()
    try:
        scene, problems = read_link("graph", {"graph": "own", "drawing": drawing})
        with pytest.raises(ExplorerError, match="drawing in this link"):
            worksheets.build_worksheet(f"worksheet-1-{drawing}")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert scene.own is None and "drawing in this link" in problems[0]
    assert peak < 40 * 2**20


def test_no_link_is_written_that_would_be_refused():
    graph = Graph.from_edges([("a" * (MAX_LINK_JSON_BYTES // 2), "b")])
    assert link_query(Scene("graph", Settings(graph="own"), graph)) is None
    words = tuple(f"word {i}" for i in range(150))
    ring = Graph.from_edges([(i, (i + 1) % 60) for i in range(60)])
    ring = replace(ring, features=np.eye(60, 150), feature_names=words)
    query = link_query(Scene("graph", Settings(graph="own"), ring))
    assert read_link("graph", dict(parse_qsl(query)))[0].own == ring


@pytest.mark.parametrize(
    ("column", "cells", "is_feature"),
    [
        ("phone", ["13800138001", "0", "13800138003", "-1"], False),
        ("Guardian", ["13900000001", "13900000007", "0", "13900000003"], False),
        ("dob", ["20050301", "20041130", "20050719", "20060102"], False),
        ("Matric", ["2023001", "2023017", "2023002", "2022040"], False),
        ("phone", ["0", "3", "1", "12"], True),
        ("birth_weight", ["3400", "2900", "3100", "3650"], True),
        ("population", ["83200000", "5400000", "1410000000", "340000000"], True),
    ],
)
def test_a_personal_number_is_known_despite_placeholders_or_an_odd_name(tmp_path, column, cells, is_feature):
    (tmp_path / "edges.csv").write_text("source,target\nA,B\nC,D\n")
    rows = [f"{name},{cell}\n" for name, cell in zip("ABCD", cells, strict=True)]
    (tmp_path / "nodes.csv").write_text(f"name,{column}\n" + "".join(rows))
    graph = read_path(tmp_path / "edges.csv", tmp_path / "nodes.csv").graph
    assert (column in graph.feature_names) == is_feature
