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
    tab.tab_state.decks.add(Deck("Mine", (Scene("depth", title="First"), STAR)))
    tab.tab_state.decks.select(1)
    return tab.sync()


def test_a_new_picture_keeps_the_words_and_can_be_undone(tab):
    tab_state = tab.tab_state
    tab_state.start_revision()
    assert (tab.editor.page, tab.editor.settings.graph) == ("matrices", "star")
    tab.editor.apply_stroke({"do": "add-edge", "source": "1", "target": "2"})
    tab_state.end_revision(keep=True)
    scene = Tab(tab.sync().cookies).tab_state.decks.deck.scenes[1]
    assert (scene.title, scene.notes, scene.question, tab.editor.page) == ("Star", "Slowly", "Why?", "deck")
    assert scene.own.n_edges == STAR.context().graph.n_edges + 1
    tab_state.decks.undo()
    assert tab_state.decks.deck.scenes[1] is STAR


def test_a_title_that_only_names_the_view_follows_the_new_picture(tab):
    tab.tab_state.decks.replace_scene(
        1, Scene("matrices", Settings(view="layer"), title="What does one GCN layer compute?")
    )
    tab.tab_state.start_revision()
    tab.editor.change({"view": "filters"})
    tab.tab_state.end_revision(keep=True)
    assert tab.tab_state.decks.deck.scenes[1].title == "What do GCN layers do to a signal on the graph?"


def test_cancel_changes_nothing(tab):
    tab.tab_state.start_revision()
    tab.editor.change({"norm": "row"})
    tab.tab_state.end_revision(keep=False)
    assert tab.tab_state.decks.deck.scenes[1] is STAR
    assert tab.editor.page == "deck"


def test_a_reveal_leads_to_just_what_was_set(tab):
    """Another graph would clear the selected node, so the reveal must name that too."""
    tab.tab_state.start_revision(answer=True)
    tab.editor.change({"graph": "ring", "node": "1", "loops": False})
    wanted = tab.editor.settings
    tab.tab_state.end_revision(keep=True)
    other = Tab(tab.sync().cookies)
    other.tab_state.present(other.tab_state.decks.entry_id, 1)
    assert other.editor.settings == STAR.settings
    other.tab_state.advance(1)
    assert other.editor.settings == wanted
    assert other.tab_state.talk.index == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda editor: editor.open_page("depth"), "on its scene's page"),
        (lambda editor: editor.apply_stroke({"do": "delete", "node": "1"}), "scene of its own"),
    ],
)
def test_what_a_reveal_cannot_hold_is_refused_and_stays_on_view(tab, change, message):
    tab.tab_state.start_revision(answer=True)
    change(tab.editor)
    with pytest.raises(ExplorerError, match=message):
        tab.tab_state.end_revision(keep=True)
    assert tab.tab_state.revision
    assert tab.editor.page != "deck"


@pytest.mark.parametrize(("order", "titles"), [([1, 0], ["Star", "First"]), ([0], ["First", "Star"])])
def test_a_scene_that_another_tab_has_moved_or_deleted_is_not_lost(tab, order, titles):
    tab.tab_state.start_revision()
    tab.editor.change({"norm": "col"})
    other = Tab(tab.cookies)
    other.tab_state.decks.reorder(order)
    other.sync()
    tab.sync().tab_state.end_revision(keep=True)
    scenes = tab.tab_state.decks.deck.scenes
    assert [scene.title for scene in scenes] == titles
    assert [scene.settings.norm == "col" for scene in scenes] == [title == "Star" for title in titles]


def test_text_alone_is_saved_and_makes_no_course_of_a_lecture(tab):
    tab.tab_state.decks.add_scene(Scene(TEXT_PAGE, text="Today", afterword="Tomorrow"), 0)
    saved = write_deck(tab.tab_state.decks.deck)
    assert json.loads(saved)["version"] == 3
    assert read_deck(saved.encode()).scenes[0].text == "Today"
    talk = tab.tab_state.present(tab.tab_state.decks.entry_id)
    assert not isinstance(talk, Course)
    assert talk.is_question_open
    assert tab.editor.page == TEXT_PAGE
