"""Changing a deck's scenes in place."""

import json

import pytest

from gcn_core import ExplorerError
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.course import Course
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from tests.support.tabs import Tab

STAR = Scene(
    "matrices", Settings(graph="star", node="1"), title="Star", notes="Slowly", question="Why?", id="star"
)


@pytest.fixture
def tab():
    tab = Tab({}, page="deck")
    tab.desk.decks.add(Deck("Mine", (Scene("depth", title="First"), STAR)))
    tab.desk.decks.select(1)
    return tab.sync()


def test_a_new_picture_keeps_the_words_and_can_be_undone(tab):
    desk = tab.desk
    desk.revise()
    assert (tab.bench.page, tab.bench.settings.graph) == ("matrices", "star")
    tab.bench.stroke({"do": "add-edge", "source": "1", "target": "2"})
    desk.end_revision(keep=True)
    scene = Tab(tab.sync().cookies).desk.decks.deck.scenes[1]
    assert (scene.title, scene.notes, scene.question, tab.bench.page) == ("Star", "Slowly", "Why?", "deck")
    assert scene.own.n_edges == STAR.subject().graph.n_edges + 1
    desk.decks.undo()
    assert desk.decks.deck.scenes[1] is STAR


def test_a_title_that_only_names_the_view_follows_the_new_picture(tab):
    tab.desk.decks.put(1, Scene("matrices", Settings(view="layer"), title="Matrices: One layer"))
    tab.desk.revise()
    tab.bench.change({"view": "filters"})
    tab.desk.end_revision(keep=True)
    assert tab.desk.decks.deck.scenes[1].title == "Matrices: Filters"


def test_cancel_changes_nothing(tab):
    tab.desk.revise()
    tab.bench.change({"norm": "row"})
    tab.desk.end_revision(keep=False)
    assert tab.desk.decks.deck.scenes[1] is STAR and tab.bench.page == "deck"


def test_a_reveal_leads_to_just_what_was_set(tab):
    """Another graph would clear the selected node, so the reveal must name that too."""
    tab.desk.revise(answer=True)
    tab.bench.change({"graph": "ring", "node": "1", "loops": False})
    wanted = tab.bench.settings
    tab.desk.end_revision(keep=True)
    other = Tab(tab.sync().cookies)
    other.desk.present(other.desk.decks.entry, 1)
    assert other.bench.settings == STAR.settings
    other.desk.advance(1)
    assert other.bench.settings == wanted and other.desk.talk.index == 1


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda bench: bench.turn_to("depth"), "on its scene's page"),
        (lambda bench: bench.stroke({"do": "delete", "node": "1"}), "scene of its own"),
    ],
)
def test_what_a_reveal_cannot_hold_is_refused_and_stays_on_view(tab, change, said):
    tab.desk.revise(answer=True)
    change(tab.bench)
    with pytest.raises(ExplorerError, match=said):
        tab.desk.end_revision(keep=True)
    assert tab.desk.revision and tab.bench.page != "deck"


@pytest.mark.parametrize(("order", "titles"), [([1, 0], ["Star", "First"]), ([0], ["First", "Star"])])
def test_a_scene_that_another_tab_has_moved_or_deleted_is_not_lost(tab, order, titles):
    tab.desk.revise()
    tab.bench.change({"norm": "col"})
    other = Tab(tab.cookies)
    other.desk.decks.arrange(order)
    other.sync()
    tab.sync().desk.end_revision(keep=True)
    scenes = tab.desk.decks.deck.scenes
    assert [each.title for each in scenes] == titles
    assert [each.settings.norm == "col" for each in scenes] == [title == "Star" for title in titles]


def test_text_alone_is_saved_as_version_2_and_makes_no_course_of_a_lecture(tab):
    assert json.loads(write_deck(tab.desk.decks.deck))["version"] == 1
    tab.desk.decks.add_scene(Scene(TEXT_PAGE, text="Today", afterword="Tomorrow"), 0)
    saved = write_deck(tab.desk.decks.deck)
    assert json.loads(saved)["version"] == 2 and read_deck(saved.encode()).scenes[0].text == "Today"
    talk = tab.desk.present(tab.desk.decks.entry)
    assert not isinstance(talk, Course) and talk.asks and tab.bench.page == TEXT_PAGE
