"""Exports in Chinese: their engine, their fonts and their numbers."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from gcn_core import cli
from gcn_core.export.decks import export_deck
from gcn_core.export.tasks import run_export
from gcn_core.state.lectures import load_lecture
from gcn_core.text.languages import use_language
from tests.support.files import compiled, without_chinese_fonts, words, written
from tests.support.server import ROOT


@pytest.mark.slow
def test_a_worksheet_says_its_engine_compiles_and_has_the_numbers_of_the_english_one(tmp_path, capsys):
    for code in ("en", "zh"):
        arguments = ["worksheet", "--format", "latex", "--lang", code, "--out", str(tmp_path / code)]
        assert cli.main(arguments) == 0
    assert capsys.readouterr().err.count("XeLaTeX") == 1
    english, chinese = (
        (tmp_path / code / "worksheet-0-solutions.tex").read_text(encoding="utf-8") for code in ("en", "zh")
    )
    matrices = re.compile(r"(?s)\\begin\{bmatrix\}.*?\\end\{bmatrix\}").findall
    assert matrices(english) == matrices(chinese) != []
    assert "邻接矩阵" in words(compiled(tmp_path / "zh" / "worksheet-0-solutions.tex")[0]).replace(" ", "")
    assert "scene=1&lang=zh" in (tmp_path / "zh" / "worksheet-0.tex").read_text(encoding="utf-8")


@pytest.mark.slow
def test_slides(tmp_path, browser_path):
    with use_language("zh"):
        lecture = load_lecture("lecture-1")
        deck = replace(lecture, scenes=lecture.scenes[2:3])
        folder = written(run_export(export_deck(deck, "beamer")), tmp_path)
        [page] = run_export(export_deck(deck, "html")).values()
    assert "自环" in words(compiled(next(folder.glob("*.tex")))[1])
    assert b'<html lang="zh">' in page and json.dumps("全屏").encode() in page


@pytest.mark.slow
def test_a_missing_font_is_reported_and_no_boxes_are_written(tmp_path, browser_path):
    deck = ROOT / "tests" / "saved" / "deck-1.json"
    out = tmp_path / "out"
    command = [sys.executable, "-m", "gcn_core", "export", str(deck), "--lang", "zh", "--out", str(out)]
    done = subprocess.run(command, env=without_chinese_fonts(tmp_path), capture_output=True, cwd=ROOT)
    assert done.returncode == 1 and b"Install Noto Sans CJK SC" in done.stderr and not list(out.iterdir())
