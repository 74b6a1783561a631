"""Exported files on disk, and what TeX and LibreOffice make of them."""

import os
import subprocess
from pathlib import Path

import pytest
from pypdfium2 import PdfDocument

from tests.support.programs import program
from tests.support.server import PATIENCE


def written(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def run(name, *arguments, folder):
    done = subprocess.run([program(name), *arguments], cwd=folder, capture_output=True, timeout=3 * PATIENCE)
    assert done.returncode == 0, done.stdout[-1500:].decode(errors="replace")


def compiled(source):
    """By the engine that its first line names. Nothing may stick out of its box, or lack a letter."""
    engine = source.read_text(encoding="utf-8").splitlines()[0].split()[-1]
    run(engine, "-halt-on-error", "-interaction=nonstopmode", source.name, folder=source.parent)
    log = source.with_suffix(".log").read_text(encoding="utf-8", errors="replace").splitlines()
    assert [line for line in log if line.startswith(("Overfull", "Missing character"))] == []
    return PdfDocument(source.with_suffix(".pdf"))


def converted(*slides):
    folder = slides[0].parent
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    run(
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "pdf",
        *(each.name for each in slides),
        folder=folder,
    )
    return [PdfDocument(each.with_suffix(".pdf")) for each in slides]


def words(page):
    return " ".join(page.get_textpage().get_text_range().split())


def without_chinese_fonts(folder):
    """The environment of a machine that has only DejaVu."""
    if not (fonts := Path("/usr/share/fonts/truetype/dejavu")).is_dir():
        pytest.skip("needs Debian's fonts")
    (folder / "fonts.conf").write_text(
        f"<fontconfig><dir>{fonts}</dir><cachedir>{folder}</cachedir></fontconfig>"
    )
    return os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}
