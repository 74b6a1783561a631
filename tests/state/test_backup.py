"""A backup moves a whole library to another machine, and the owner can remove what guests have saved."""

import io
import json
import time
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given

from gcn_core import ExplorerError
from gcn_core.cli import main
from gcn_core.state.backup import RestoreResult, backup_chunks, restore_backup
from gcn_core.storage.identity import owner_key
from tests.state.helpers import GRAPH, RECORDS, SAVED, SCENE, assert_same_picture, import_from_browser
from tests.support.damage import damaged
from tests.support.tabs import Tab, draw, graphs, owner_cookies


def backup_of(tab):
    return io.BytesIO(b"".join(backup_chunks(tab.library)))


def contents_by_record(tab):
    return {record: tab.library.content(record) for record in tab.library.current_records()}


def test_the_command_moves_a_library_to_another_machine(home, tmp_path, monkeypatch, capfd):
    tab = import_from_browser(owner_cookies(), RECORDS)
    tab.editor.duplicate()
    tab.editor.delete()
    draw(Tab({}, "graph=star"), "a guest's")
    before = contents_by_record(tab)
    key = owner_key()
    file = tmp_path / "backup.zip"
    assert main(["library", "export", str(file)]) == 0
    with zipfile.ZipFile(file) as archive:
        assert not any(key.encode() in archive.read(name) for name in archive.namelist())
    monkeypatch.setenv("GCN_EXPLORER_HOME", str(tmp_path / "other machine"))
    for added, present in ((5, 0), (0, 5)):
        capfd.readouterr()
        assert main(["library", "import", str(file), "--json"]) == 0
        assert json.loads(capfd.readouterr().out) == {"added": added, "present": present}
    assert contents_by_record(Tab(owner_cookies())) == before


def test_restoring_overwrites_nothing_and_brings_back_what_was_deleted():
    tab = Tab({}, "graph=four-node")
    draw(tab, "a")
    tab.tab_state.add_to_deck("Scene")
    backup = backup_of(tab)
    draw(tab, "b")
    tab.tab_state.decks.delete()
    assert restore_backup(tab.library, backup) == RestoreResult(added=2, already_present=0)
    assert {name: nodes[4:] for name, nodes in graphs(tab.sync()).items()} == {
        "Four nodes, edited": ("a", "b"),
        "Four nodes, edited (other version)": ("a",),
    }
    assert len(tab.tab_state.decks.deck.scenes) == 1


def test_an_entry_that_is_edited_during_a_backup_is_in_it():
    cookies = {}
    tab = Tab(cookies, "graph=four-node")
    for name in "ab":
        tab.editor.new()
        draw(tab, name)
    chunks = backup_chunks(Tab(cookies).library)
    first = next(chunks)
    for entry in tab.editor.graphs.names():
        tab.editor.choose(entry)
        draw(tab, "later")
    other = Tab({})
    restore_backup(other.library, io.BytesIO(b"".join([first, *chunks])))
    assert {("a", "later"), ("b", "later")} <= set(graphs(other.sync()).values())


def test_a_backup_of_format_1_restores():
    cookies = {}
    tab = Tab(cookies)
    restore_backup(tab.library, io.BytesIO((SAVED / "backup-1.zip").read_bytes()))
    tab_state = Tab(cookies, "graph=own").tab_state
    assert tab_state.editor.context().graph == GRAPH
    assert tab_state.library.records[tab_state.editor.entry_id].format == 2
    assert_same_picture(tab_state.decks.deck.scenes[0], SCENE)


@given(damaged((SAVED / "backup-1.zip").read_bytes()))
def test_a_damaged_backup_is_restored_whole_or_not_at_all(data):
    library = Tab({}).library
    with suppress(ExplorerError):
        restore_backup(library, io.BytesIO(data))
    assert len(library.current_records()) in (0, len(RECORDS))


def zip_file(manifest, **files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"library.json": json.dumps(manifest), **files}.items():
            archive.writestr(name, content)
    return buffer


def test_what_is_no_backup_or_is_too_large_for_a_guest_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_GUEST_MB", "1")
    record = {"id": "a", "kind": "deck", "name": "", "made": 1, "version": "v"}
    manifest = {"format": "gcn-explorer-library", "version": 1, "records": {"big": record}}
    files = {
        "not a backup": io.BytesIO(b"{}"),
        "or it is damaged": zip_file(manifest),
        "newer GCN Explorer": zip_file(manifest | {"version": 2}),
        "may keep 1 MB": zip_file(manifest, big=bytes(2**21)),
    }
    for message, file in files.items():
        with pytest.raises(ExplorerError, match=message):
            restore_backup(Tab({}).library, file)


def test_the_owner_removes_guests_data(home, monkeypatch, capfd):
    owner = Tab(owner_cookies())
    old = Tab({})
    recent = Tab({})
    with monkeypatch.context() as patch:
        long_ago = time.time() - 40 * 24 * 3600
        patch.setattr(time, "time", lambda: long_ago)
        for tab in (owner, old):
            draw(tab, "a")
    draw(recent, "a")
    recent.tab_state.add_to_deck("A student's private note")
    assert main(["library", "remove-guests", "--older-than", "30"]) == 0
    assert "Guests removed: 1," in capfd.readouterr().out
    assert [len(graphs(tab.sync())) for tab in (owner, old, recent)] == [1, 0, 1]
    assert main(["library", "remove-guests"]) == 0
    assert [len(graphs(tab.sync())) for tab in (owner, old, recent)] == [1, 0, 0]
    assert b"private note" not in (home / "library.sqlite3").read_bytes()
