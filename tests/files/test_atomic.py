"""A file is written whole or not at all."""

import errno
import os
import stat

import pytest

from gcn_core.cli import main
from gcn_core.files.atomic import write_atomically

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links and pipes")


@pytest.fixture
def full_disk(monkeypatch):
    def fail(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_older_file_is_replaced_and_nothing_else_is_left(tmp_path):
    write_atomically(tmp_path / "a.csv", b"the older file")
    write_atomically(tmp_path / "a.csv", b"new")
    assert contents(tmp_path) == {"a.csv": b"new"}


@pytest.mark.parametrize("before", [{}, {"worksheet-7.html": b"older"}])
def test_an_export_that_fails_leaves_the_folder_as_it_was_and_names_the_file(
    tmp_path, full_disk, capfd, before
):
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    assert main(["worksheet", "--seed", "7", "--print-only", "--out", str(tmp_path)]) == 1
    assert contents(tmp_path) == before
    assert f"{tmp_path / 'worksheet-7.html'}: No space left on device" in capfd.readouterr().err


@on_posix
def test_permissions_and_links_are_as_after_a_plain_write(tmp_path):
    plain, new, link = (tmp_path / name for name in ("plain", "new", "link"))
    plain.write_bytes(b"")
    write_atomically(new, b"")
    assert new.stat().st_mode == plain.stat().st_mode
    plain.chmod(0o640)
    link.symlink_to(plain)
    write_atomically(link, b"through the link")
    assert link.is_symlink() and plain.read_bytes() == b"through the link"
    assert stat.S_IMODE(plain.stat().st_mode) == 0o640


@on_posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(tmp_path / "pipe", b"a,b")
        assert reader.read() == b"a,b"
