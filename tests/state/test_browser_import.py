"""What released versions kept in a browser comes into the library whole, and once."""

import json
from pathlib import Path

import numpy as np

from gcn_core.state.browser_import import import_batch, missing_keys
from gcn_core.storage.records import TRASH_CAPACITY
from tests.state.test_scenes import GRAPH, SCENE, assert_same
from tests.support.tabs import Tab, draw, graphs

SAVED = Path(__file__).parents[1] / "saved"
RECORDS = json.loads((SAVED / "library-1.json").read_bytes())
SLOTS = json.loads((SAVED / "storage-1.json").read_bytes())


def visit(cookies, records=(), slots=None):
    """Does what assets/js/library.js does, one entry at a time. Returns a tab on the latest graph."""
    library = Tab(cookies).library
    entries = {each["version"]: ({"record": each}, each["content"]) for each in records}
    entries |= {slot: ({"slot": slot}, text) for slot, text in (slots or {}).items()}
    problems = []
    for key in missing_keys(library.database, library.user, entries):
        header, content = entries[key]
        problems += import_batch(library.database, library.user, [header | {"key": key}], [content.encode()])
    tab = Tab(cookies, "graph=own").sync()
    tab.library.problems += problems
    return tab


def test_a_library_of_format_1_opens_whole():
    tab_state = visit({}, RECORDS).tab_state
    assert tab_state.editor.context().graph == GRAPH
    assert_same(tab_state.decks.deck.scenes[0], SCENE)
    assert [entry.run.steps for entry in tab_state.runs.entries(tab_state.editor.context())] == [3]
    assert [result.seeds for result in tab_state.experiments.results("homophily").values()] == [1]
    assert not tab_state.library.problems


def test_an_interrupted_import_goes_on_and_an_edited_entry_does_not_come_again():
    visit(cookies := {}, RECORDS[:2])
    tab = visit(cookies, RECORDS)
    assert len(tab.library.records) == len(RECORDS)
    draw(tab, "new")
    (nodes,) = graphs(visit(cookies, RECORDS)).values()
    assert nodes[-1] == "new"


def test_a_later_record_stays_in_the_browser_and_a_damaged_one_is_kept_as_it_is():
    (graph,) = (each for each in RECORDS if each["kind"] == "graph")
    later = graph | {"id": "later", "version": "later", "format": 2}
    damaged = graph | {"content": graph["content"][:-9]}
    tab = visit({}, [later, damaged, {"version": "no fields", "content": ""}])
    (record,) = tab.library.records.values()
    assert "cannot be read" in tab.library.problems[0]
    assert tab.library.content(record) == damaged["content"].encode()


def test_a_damaged_deck_is_not_overwritten_by_a_new_scene():
    (deck,) = (each for each in RECORDS if each["kind"] == "deck")
    tab = visit({}, [deck | {"content": "{"}])
    tab.tab_state.add_to_deck("Scene")
    assert len(tab.tab_state.decks.repository.names()) == 2
    assert tab.library.content(tab.library.records[deck["id"]]) == b"{"


def test_what_the_first_release_kept_becomes_the_first_entries_once():
    tab = visit(cookies := {}, slots=SLOTS)
    assert tab.editor.context().graph == GRAPH
    assert np.array_equal(tab.editor.scene().positions, SCENE.positions)
    assert_same(tab.tab_state.decks.deck.scenes[0], SCENE)
    tab.editor.delete()
    for _ in range(TRASH_CAPACITY + 1):
        tab.editor.new()
        tab.editor.delete()
    later = visit(cookies, slots=SLOTS)
    assert not graphs(later) and list(later.tab_state.decks.repository.names().values()) == ["Title"]


def test_a_slot_that_the_second_release_took_over_does_not_come_twice():
    taken = visit({}, slots={"deck": SLOTS["deck"]}).tab_state.decks.entry_id
    edited = {"id": taken, "kind": "deck", "name": "Renamed", "made": 0, "version": "v2"}
    tab = visit({}, [edited | {"content": SLOTS["deck"]}], {"deck": SLOTS["deck"]})
    assert list(tab.tab_state.decks.repository.names().values()) == ["Renamed"]


def test_a_damaged_slot_is_reported_once():
    assert "cannot be read" in visit(cookies := {}, slots={"drawing": "abc"}).library.problems[0]
    assert not visit(cookies, slots={"drawing": "abc"}).library.problems
