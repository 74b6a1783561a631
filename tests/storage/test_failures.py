"""Whatever happens to the process, the disk or the file, nothing that was acknowledged is lost."""

import io
import os
import sqlite3
import subprocess
import sys
import textwrap
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from gcn_core.cli import main
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Graph
from gcn_core.state import library as library_module
from gcn_core.state.backup import backup_chunks, restore_backup
from gcn_core.storage import sqlite_file
from gcn_core.storage.database import open_database
from gcn_core.storage.identity import OWNER
from gcn_core.storage.records import Change, Record
from tests.support.server import PATIENCE, ROOT
from tests.support.tabs import Tab, draw, graphs, owner_cookies

WRITER = """
    import itertools, sys
    from gcn_core.storage.database import open_database
    from gcn_core.storage.records import Change, Record

    name, count, size = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    print("ready", flush=True)
    sys.stdin.readline()
    for i in range(count):
        version = f"{name}{i}"
        record = Record(version, "test", version, 1.0, version=version)
        open_database().apply("owner", Change(record, version.encode().ljust(size)))
        print(version, flush=True)
"""


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr(library_module, "_RETRY_SECONDS", 0)


def start_script(script, *arguments):
    """Start a Python script in a process of its own, and wait until it says that it is ready."""
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "ready\n"
    return process


def stored_contents():
    database = open_database()
    return {record.version: database.content(OWNER, record.version) for record in database.records(OWNER)}


def pragma(home, text):
    with closing(sqlite3.connect(home / "library.sqlite3")) as connection:
        return connection.execute(f"PRAGMA {text}").fetchone()


def random_drawing(kilobytes):
    """Return a drawing of about this size, with random features so that it cannot be compressed."""
    features = np.random.default_rng(0).random((2, 64 * kilobytes))
    return Drawing(Graph(("a", "b"), np.zeros((2, 2)), features=features))


def test_the_file_is_private_versioned_and_in_wal_mode(home):
    Tab(owner_cookies())
    assert not (home / "library.sqlite3").exists(), "a visit alone stores nothing"
    draw(Tab(owner_cookies()), "a")
    assert (pragma(home, "journal_mode"), pragma(home, "user_version")) == (("wal",), (1,))
    assert sorted(path.name for path in home.iterdir()) == ["library.sqlite3", "owner-key"]
    assert [path.stat().st_mode & 0o077 for path in (home, *home.iterdir())] == [0, 0, 0]


def test_a_process_that_is_killed_while_it_writes(home):
    acknowledged = []
    for name, wanted in (("a", 1), ("b", 4), ("c", 7)):
        with start_script(WRITER, name, 1000, 2**20) as writer:
            writer.stdin.close()
            acknowledged += [writer.stdout.readline().strip() for _ in range(wanted)]
            writer.kill()
            acknowledged += writer.stdout.read().split()
    found = stored_contents()
    assert set(acknowledged) <= found.keys()
    assert all(content == version.encode().ljust(2**20) for version, content in found.items())
    assert pragma(home, "integrity_check") == ("ok",)


def test_a_process_that_dies_between_removing_the_old_version_and_committing_the_new(home):
    draw(Tab(owner_cookies(), "graph=four-node"), "kept")
    script = """
        import os
        from gcn_core.storage import database
        from gcn_core.storage.records import Change, Record

        print("ready", flush=True)
        database._recount = lambda *_: os._exit(9)
        (old,) = database.open_database().records("owner")
        new = Record(old.id, "graph", "", 1.0, version="new")
        database.open_database().apply("owner", Change(new, bytes(2**23), frozenset([old.version])))
    """
    with start_script(script) as process:
        assert process.wait(PATIENCE) == 9
    assert (home / "library.sqlite3-wal").stat().st_size > 2**22, "it died with half a write on the disk"
    assert graphs(Tab(owner_cookies()))["Four nodes, edited"][-1] == "kept"


def test_two_processes_that_make_and_write_one_library(home):
    writers = [start_script(WRITER, name, 60, 5000) for name in "ab"]
    for writer in writers:
        writer.stdin.close()
    for writer in writers:
        with writer:
            assert len(writer.stdout.read().split()) == 60
    assert len(stored_contents()) == 120


def test_a_hundred_guests_who_save_at_once(home):
    browsers = [{} for _ in range(100)]

    def work(number):
        tab = Tab(browsers[number], "graph=four-node")
        for stroke in range(3):
            draw(tab, f"{number}.{stroke}")
            assert not tab.sync().library.failure

    with ThreadPoolExecutor(100) as pool:
        list(pool.map(work, range(100)))
    for number, cookies in enumerate(browsers):
        (nodes,) = graphs(Tab(cookies)).values()
        assert nodes[4:] == (f"{number}.0", f"{number}.1", f"{number}.2")


def test_a_full_disk_keeps_the_old_version_and_saves_the_new_once_there_is_room(home, monkeypatch):
    cookies = {}
    tab = Tab(cookies, "graph=four-node")
    draw(tab, "a")
    connect = sqlite_file._connect

    def without_room(*arguments):
        connection = connect(*arguments)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails just as on a full disk.
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite_file, "_connect", without_room)
        tab.editor.edit(random_drawing(100))
        tab.editor.graphs.rename(tab.editor.entry_id, "Renamed")
        assert tab.sync().library.failure == "The disk that holds the library is full."
        assert graphs(tab) == {"Renamed": ("a", "b")}
        assert graphs(Tab(cookies))["Four nodes, edited"][-1] == "a"
        backup = io.BytesIO(b"".join(backup_chunks(tab.library)))
    assert not tab.sync().library.failure and graphs(Tab(cookies)) == {"Renamed": ("a", "b")}
    other = {}
    restore_backup(Tab(other).library, backup)
    assert graphs(Tab(other)) == {"Renamed": ("a", "b")}, "the download holds what could not be saved"


#: This script prints what a tab can still do while its process cannot write, and then allows writing again.
WITHOUT_WRITING = """
    import os, resource, signal, sys
    from gcn_core.state import library
    from tests.support.tabs import Tab, draw, graphs, owner_cookies

    print("ready", flush=True)
    library._RETRY_SECONDS = 0
    draw(Tab(owner_cookies(), "graph=four-node"), "a")
    home = os.environ["GCN_EXPLORER_HOME"]
    {forbid}
    tab = Tab(owner_cookies(), "graph=own")
    draw(tab, "b")
    print(tab.sync().library.failure, graphs(tab), graphs(Tab(owner_cookies())), sep="\\n")
    {allow}
    print(repr(tab.sync().library.failure), graphs(Tab(owner_cookies())))
"""


def check_without_writing(forbid, allow, cause):
    with start_script(WITHOUT_WRITING.format(forbid=forbid, allow=allow)) as process:
        failure, in_tab, on_disk, later = process.stdout.read().splitlines()
    assert cause in failure
    assert in_tab.endswith("'a', 'b')}") and on_disk.endswith("'a')}")
    assert later == f"'' {in_tab}"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_disk_with_no_room_even_for_a_readers_journal(home):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, ({}, -1))"
    check_without_writing(limit.format(0), limit.format(-1), "disk may be full")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's capabilities")
def test_a_read_only_folder(home):
    # Root may write anywhere, so the process first gives up all such rights.
    drop_capabilities = "import ctypes; words = lambda *all: (ctypes.c_uint32 * 6)(*all); "
    drop_capabilities += "assert not ctypes.CDLL(None).capset(words(0x20080522), words()); "
    check_without_writing(f"{drop_capabilities}os.chmod(home, 0o500)", "os.chmod(home, 0o700)", "read-only")


def test_a_data_folder_that_cannot_be_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GCN_EXPLORER_HOME", str(tmp_path / "file" / "home"))
    tab = Tab(owner_cookies(), "graph=four-node")
    draw(tab, "a")
    assert tab.sync().library.failure and graphs(tab)["Four nodes, edited"][-1] == "a"


#: Each kind of damage has a function that inflicts it, and how many of ten graphs must at least survive it.
DAMAGE = {
    "another file": (lambda data: b"not a database" * 500, 0),
    "half of it": (lambda data: data[: len(data) // 2], 0),
    "its end lost": (lambda data: data[: -2 * 4096], 9),
    "its users lost": (lambda data: data[:4096] + bytes(8192) + data[3 * 4096 :], 10),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_set_aside_and_what_can_be_read_is_kept(home, name):
    damage, min_recovered = DAMAGE[name]
    tab = Tab(owner_cookies())
    for number in range(10):
        tab.editor.add(random_drawing(20), f"Graph {number}")
    path = home / "library.sqlite3"
    for times in (1, 2):
        damaged = damage(path.read_bytes())
        path.write_bytes(damaged)
        tab = Tab(owner_cookies(), "graph=four-node").sync()
        aside = {file.name: file.read_bytes() for file in home.glob("damaged-*.sqlite3")}
        assert len(aside) == times and damaged in aside.values()
        assert "was damaged" in tab.library.problems[-1] and any(n in tab.library.problems[-1] for n in aside)
        assert times == 2 or len(graphs(tab)) >= min_recovered
        draw(tab, "a")
        assert graphs(Tab(owner_cookies()))[tab.editor.title][-1] == "a" and not tab.library.failure


def test_damage_that_a_command_met_is_told_in_the_app_once_and_spares_the_backup(home, tmp_path, capfd):
    draw(Tab(owner_cookies()), "a")
    backup = tmp_path / "backup.zip"
    assert main(["library", "export", str(backup)]) == 0
    good = backup.read_bytes()
    (home / "library.sqlite3").write_bytes(b"")
    assert main(["library", "export", str(backup)]) != 0
    assert "has been damaged" in capfd.readouterr().err
    assert backup.read_bytes() == good
    assert "was damaged" in Tab(owner_cookies()).sync().library.problems[0]
    assert not Tab(owner_cookies()).sync().library.problems


def test_an_empty_library_does_not_replace_a_backup(home, tmp_path):
    backup = tmp_path / "backup.zip"
    backup.write_bytes(b"a term's work")
    assert main(["library", "export", str(backup)]) != 0
    assert backup.read_bytes() == b"a term's work"


def test_work_that_a_guest_could_not_save_joins_the_owners_library(home, monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_GUEST_MB", "0")
    cookies = {}
    guest = Tab(cookies, "graph=star")
    draw(guest, "a")
    assert guest.library.failure
    Tab(cookies | owner_cookies())
    assert not guest.sync().sync().library.failure
    assert list(graphs(Tab(owner_cookies()))) == ["Star, edited"]


def test_a_newer_schema_is_left_alone(home):
    draw(Tab(owner_cookies()), "a")
    pragma(home, "user_version = 2")
    before = (home / "library.sqlite3").read_bytes()
    tab = Tab(owner_cookies(), "graph=four-node")
    assert "newer GCN Explorer" in tab.library.failure
    draw(tab, "b")
    assert "newer GCN Explorer" in tab.sync().library.failure and graphs(tab)["Four nodes, edited"][-1] == "b"
    assert len(zipfile.ZipFile(io.BytesIO(b"".join(backup_chunks(tab.library)))).namelist()) == 2
    assert (home / "library.sqlite3").read_bytes() == before and not list(home.glob("damaged-*"))


def test_a_later_schema_is_reached_by_migration(home, monkeypatch):
    draw(Tab(owner_cookies(), "graph=four-node"), "a")
    later = (*sqlite_file.MIGRATIONS, ("ALTER TABLE records ADD COLUMN colour TEXT",))
    monkeypatch.setattr(sqlite_file, "MIGRATIONS", later)
    draw(Tab(owner_cookies(), "graph=own"), "b")
    assert pragma(home, "user_version") == (2,)
    assert graphs(Tab(owner_cookies()))["Four nodes, edited"][4:] == ("a", "b")


def test_a_guest_past_the_quota_is_refused_and_can_make_room(home, monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_GUEST_MB", "1")
    cookies = {}
    tab = Tab(cookies)
    for name in ("First", "Second"):
        tab.editor.add(random_drawing(600), name)
    assert "A guest may keep 1 MB" in tab.sync().library.failure
    assert list(graphs(tab)) == ["First", "Second"] and list(graphs(Tab(cookies))) == ["First"]
    tab.editor.graphs.delete(next(iter(tab.editor.graphs.names())))
    assert tab.sync().library.failure, "the trash is never emptied to make room"
    tab.library.empty_trash()
    assert not tab.sync().library.failure and list(graphs(Tab(cookies))) == ["Second"]


def test_all_guests_together_have_a_quota_and_the_owner_has_none(home, monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_ALL_GUESTS_MB", "1")
    first = Tab({})
    second = Tab({})
    owner = Tab(owner_cookies())
    for tab in (owner, owner, first, second):
        tab.editor.add(random_drawing(600), "Graph")
    assert [bool(tab.library.failure) for tab in (owner, first, second)] == [False, False, True]
    assert "all its guests" in second.library.failure and len(graphs(first.sync())) == 1


def test_a_name_that_is_no_valid_text_is_saved(home):
    open_database().apply(OWNER, Change(Record("id", "test", "a\ud800\0b", 1.0, version="v"), b"x"))
    assert [record.name for record in open_database().records(OWNER)] == ["a?\0b"]
