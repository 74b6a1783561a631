"""Scenes come back whole from links and deck files, of this version and of earlier ones."""

import json
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError, load_graph
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.lectures import COURSE_NAME, LECTURES, load_lecture
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.markdown import parse_markdown
from gcn_core.text.prose import Prose
from scripts import build_course, build_lectures
from tests.state.helpers import GRAPH, SAVED, SCENE, assert_same_picture
from tests.support.damage import damaged, damaged_json

DECK = write_deck(Deck("Title", (SCENE, Scene())))


def test_a_deck_and_a_link_give_the_scene_back():
    opened = read_deck(DECK.encode())
    assert_same_picture(opened.scenes[0], SCENE)
    assert (opened.title, opened.scenes[0].title, opened.scenes[0].notes) == ("Title", "贾 <b>", "Notes")
    linked, problems = read_link("depth", dict(parse_qsl(link_query(SCENE))))
    assert_same_picture(linked, SCENE)
    assert not problems


def test_files_of_format_1_still_open():
    assert_same_picture(read_deck((SAVED / "deck-1.json").read_bytes()).scenes[0], SCENE)
    assert_same_picture(read_link("depth", dict(parse_qsl((SAVED / "link-1.txt").read_text())))[0], SCENE)
    assert load_graph(SAVED / "graph-1.json") == load_graph(SAVED / "graph-1.graphml") == GRAPH
    assert load_graph(SAVED / "graph-1-edges.csv", nodes=SAVED / "graph-1-nodes.csv") == GRAPH


def test_a_large_graph_has_no_link():
    assert link_query(replace(SCENE, own=load_graph("cora"), positions=None)) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DECK[:-9], "not valid JSON"),
        ("[1]", "not a GCN Explorer deck"),
        (DECK.replace('"version": 3', '"version": 4'), "newer"),
        (DECK.replace('"norm": "row"', '"norm": "rows"'), "damaged.*norm"),
        (json.dumps(json.loads(DECK) | {"graphs": {}}), "graph of the scene.*missing"),
    ],
    ids=range(5),
)
def test_a_bad_deck_says_what_is_wrong(text, message):
    with pytest.raises(ExplorerError, match=message):
        read_deck(text.encode())


def test_a_bad_part_of_a_link_spares_the_rest():
    scene, problems = read_link("home", {"norm": "row", "layer": "99", "drawing": "abc", "utm": "x"})
    assert scene.settings == Settings(norm="row")
    assert len(problems) == 2


@given(damaged(DECK.encode()) | damaged_json(json.loads(DECK)))
def test_a_damaged_deck_opens_whole_or_is_refused(data):
    with suppress(ExplorerError):
        deck = read_deck(data)
        assert len(read_deck(write_deck(deck).encode()).scenes) == len(deck.scenes)


@given(
    damaged(link_query(SCENE).encode()),
    st.dictionaries(st.sampled_from(list(Settings.model_fields)), st.text()),
)
def test_a_damaged_link_still_gives_a_scene(query, more):
    scene, _ = read_link("graph", dict(parse_qsl(query.decode("latin-1"))) | more)
    assert Settings.model_validate(scene.settings.model_dump()) == scene.settings


def test_the_shipped_lectures_are_what_their_script_writes():
    for name, title in LECTURES.items():
        scenes = build_lectures.SCENES_BY_LECTURE[name]
        assert write_deck(load_lecture(name)) == write_deck(Deck(title, scenes))


def test_the_shipped_course_is_what_its_script_writes():
    assert write_deck(load_lecture(COURSE_NAME)) == write_deck(Deck("Start here", build_course.STEPS))


def test_a_deck_of_format_2_opens_and_every_deck_is_written_in_format_3():
    (step,) = read_deck((SAVED / "deck-2.json").read_bytes()).scenes
    assert parse_markdown(step.text) == Prose.plain("Divide by the *degree*.")
    assert (step.task, step.afterword) == ("entry", "Rows sum to 1.")
    assert [json.loads(write_deck(Deck("", (scene,))))["version"] for scene in (step, SCENE)] == [3, 3]


@pytest.mark.parametrize(
    ("page", "view", "figure"),
    [
        ("matrices", "product", "product"),
        ("matrices", "compare", "five-operators"),
        ("matrices", "powers", "power"),
        ("depth", "strip", "strip"),
        ("depth", "raw", "h-2"),
        ("depth", "cure", "remedies"),
    ],
)
def test_a_scene_of_a_view_that_is_gone_still_presents_its_figure(page, view, figure):
    document = json.loads((SAVED / "deck-1.json").read_bytes())
    document["scenes"] = [{"page": page, "settings": {"view": view}}]
    (scene,) = read_deck(json.dumps(document).encode()).scenes
    shown = build_view(page, scene.context()).for_projector(scene.settings.figures)
    assert figure in [chart.name for chart in shown.charts]


def test_equal_graphs_keep_their_own_names_in_links_and_decks():
    scenes = [replace(SCENE, own=replace(GRAPH, name=name)) for name in ("ann/marks.v2", "bob")]
    linked = [read_link("depth", dict(parse_qsl(link_query(scene))))[0] for scene in scenes]
    for opened in (linked, read_deck(write_deck(Deck("", tuple(scenes))).encode()).scenes):
        assert [scene.own.name for scene in opened] == ["ann/marks.v2", "bob"]
