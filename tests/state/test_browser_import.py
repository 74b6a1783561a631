"""What released versions kept in a browser comes into the library whole, and once."""

import json

import numpy as np

from gcn_core.storage.records import TRASH_CAPACITY
from tests.state.helpers import GRAPH, RECORDS, SAVED, SCENE, assert_same_picture, import_from_browser
from tests.support.tabs import draw, graphs

SLOTS = json.loads((SAVED / "storage-1.json").read_bytes())


def saved_record(kind):
    [record] = [record for record in RECORDS if record["kind"] == kind]
    return record


def test_a_library_of_format_1_opens_whole():
    tab_state = import_from_browser({}, RECORDS).tab_state
    assert tab_state.editor.context().graph == GRAPH
    assert_same_picture(tab_state.decks.deck.scenes[0], SCENE)
    assert [entry.run.steps for entry in tab_state.runs.entries(tab_state.editor.context())] == [3]
    assert [result.seeds for result in tab_state.experiments.results("homophily").values()] == [1]
    assert not tab_state.library.problems


def test_an_interrupted_import_goes_on_and_an_edited_entry_does_not_come_again():
    cookies = {}
    import_from_browser(cookies, RECORDS[:2])
    tab = import_from_browser(cookies, RECORDS)
    assert len(tab.library.records) == len(RECORDS)
    draw(tab, "new")
    (nodes,) = graphs(import_from_browser(cookies, RECORDS)).values()
    assert nodes[-1] == "new"


def test_a_later_record_stays_in_the_browser_and_a_damaged_one_is_kept_as_it_is():
    graph = saved_record("graph")
    later = graph | {"id": "later", "version": "later", "format": 2}
    damaged = graph | {"content": graph["content"][:-9]}
    tab = import_from_browser({}, [later, damaged, {"version": "no fields", "content": ""}])
    (record,) = tab.library.records.values()
    assert "cannot be read" in tab.library.problems[0]
    assert tab.library.content(record) == damaged["content"].encode()


def test_a_damaged_deck_is_not_overwritten_by_a_new_scene():
    deck = saved_record("deck")
    tab = import_from_browser({}, [deck | {"content": "{"}])
    tab.tab_state.add_to_deck("Scene")
    assert len(tab.tab_state.decks.repository.names()) == 2
    assert tab.library.content(tab.library.records[deck["id"]]) == b"{"


def test_what_the_first_release_kept_becomes_the_first_entries_once():
    cookies = {}
    tab = import_from_browser(cookies, slots=SLOTS)
    assert tab.editor.context().graph == GRAPH
    assert np.array_equal(tab.editor.scene().positions, SCENE.positions)
    assert_same_picture(tab.tab_state.decks.deck.scenes[0], SCENE)
    tab.editor.delete()
    for _ in range(TRASH_CAPACITY + 1):
        tab.editor.new()
        tab.editor.delete()
    later = import_from_browser(cookies, slots=SLOTS)
    assert not graphs(later)
    assert list(later.tab_state.decks.repository.names().values()) == ["Title"]


def test_a_slot_that_the_second_release_took_over_does_not_come_twice():
    taken = import_from_browser({}, slots={"deck": SLOTS["deck"]}).tab_state.decks.entry_id
    edited = {"id": taken, "kind": "deck", "name": "Renamed", "made": 0, "version": "v2"}
    tab = import_from_browser({}, [edited | {"content": SLOTS["deck"]}], {"deck": SLOTS["deck"]})
    assert list(tab.tab_state.decks.repository.names().values()) == ["Renamed"]


def test_a_damaged_slot_is_reported_once():
    cookies = {}
    assert "cannot be read" in import_from_browser(cookies, slots={"drawing": "abc"}).library.problems[0]
    assert not import_from_browser(cookies, slots={"drawing": "abc"}).library.problems
