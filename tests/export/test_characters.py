"""Control characters, U+FFFE and halves of UTF-16 pairs, from where they come in to every file."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from xml.dom import minidom

import networkx as nx
import numpy as np
import pytest
from pptx import Presentation

from gcn_core import ExplorerError, Graph
from gcn_core.cli import main
from gcn_core.export.decks import export_deck
from gcn_core.export.tasks import run_export
from gcn_core.export.worksheets import export_worksheets
from gcn_core.files.graph_files import WRITERS, write_graphml, write_json
from gcn_core.files.readers.dispatch import read_bytes
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.tables import Table
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.packing import pack_drawing, unpack_drawing
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from tests.files.readers.reading import has_notice, read
from tests.support.characters import (
    EVERY_ODD_CHARACTER,
    INVISIBLE,
    UNSAVABLE,
    graph_with,
    saved_with,
)
from tests.support.files import compiled, run, written


@pytest.mark.parametrize("character", UNSAVABLE, ids=ascii)
def test_a_graph_refuses_such_text_and_names_the_character(character):
    graph, text = Graph.from_edges([("a", "b")]), f"x{character}"
    parts = [
        {"ids": ("a", text)},
        {"classes": (text,)},
        {"feature_names": (text,)},
        {"attributes": {text: ("1", "2")}},
        {"attributes": {"key": ("1", text)}},
    ]
    for part in parts:
        with pytest.raises(ExplorerError, match=f"U\\+{ord(character):04X}"):
            replace(graph, **part)


@pytest.mark.parametrize("character", [*UNSAVABLE, *INVISIBLE], ids=ascii)
def test_a_file_with_such_text_opens_and_every_saved_file_reads_back(character):
    code = UNSAVABLE.get(character, character)
    assert has_notice(read(json.dumps(saved_with(character))), "were replaced") == (character in UNSAVABLE)
    graph = graph_with(character)
    assert graph.ids == tuple(f"{letter}{code}z" for letter in "abcd")
    assert (graph.classes, graph.feature_names) == ((f"c{code}0", f"c{code}1"), (f"f{code}1",))
    assert (graph.attributes[f"k{code}1"][0], graph.name, graph.n_edges) == (f"v{code}0", f"g{code}g", 4)

    graphml, as_json, edges, nodes = (write(graph) for _title, write in WRITERS.values())
    assert tuple(nx.read_graphml(io.BytesIO(graphml))) == graph.ids
    assert tuple(node["id"] for node in json.loads(as_json)["nodes"]) == graph.ids
    assert tuple(row["Id"] for row in csv.DictReader(io.StringIO(nodes.decode("utf-8-sig")))) == graph.ids
    assert read(graphml).graph == read(as_json).graph == read(edges, nodes).graph == graph
    assert unpack_drawing(pack_drawing(graph, None))[0] == graph
    deck = Deck("Deck", (Scene("graph", Settings(graph="own"), graph),))
    assert read_deck(write_deck(deck).encode()).scenes[0].own.ids == graph.ids


def test_names_that_differ_only_in_such_characters_stay_different():
    names = ["a\0b", "a\0c", "a\ud800", "a\ud801", "a\\ud800"]
    graph = read(json.dumps([[name, "hub"] for name in names])).graph
    assert set(graph.ids) == {r"a\u0000b", r"a\u0000c", r"a\ud800 (2)", r"a\ud801", r"a\ud800", "hub"}


def test_white_space_round_a_name_comes_back_from_graphml_and_json():
    graph = with_labels(Graph.from_edges([("\ta", "b\n")]), [" x", "y\t"])
    assert read(write_graphml(graph)).graph == read(write_json(graph)).graph == graph


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": ["a"], "edges": [["a", "\ud800"]]},
        {"edges": [{"source": "a", "target": "b", "x\ud800": 1}]},
        [["source", "target", "x\ud800"], ["a", "b", "1"]],
    ],
)
def test_what_is_said_of_a_file_can_be_shown(document):
    log = ReadLog()
    try:
        said = " ".join(read_bytes(json.dumps(document).encode(), "file", log=log).notices)
    except ExplorerError as error:
        said = str(error)
    assert rb"\ud800" in said.encode()
    assert json.dumps(vars(log), ensure_ascii=False).encode()


@pytest.mark.parametrize("flags", [[], ["--json"], ["--format", "latex"]])
def test_the_command_line_prints_such_a_graph(flags, tmp_path, capfd):
    (tmp_path / "odd.json").write_text(json.dumps(saved_with("\ud800")))
    assert main(["matrix", str(tmp_path / "odd.json"), *flags]) == 0
    printed = capfd.readouterr().out
    assert (r"\frac{1}{3}" if "latex" in flags else r"\ud800z") in printed


@pytest.mark.slow
def test_tex_compiles_a_table_and_a_worksheet_with_such_names(tmp_path):
    graph = graph_with(EVERY_ODD_CHARACTER.replace("\u2028", ""))
    table = Table(["node", "value"], [[name, 1.0] for name in graph.ids]).latex()
    (tmp_path / "table.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    )
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "table.tex", folder=tmp_path)
    short_names = Graph.from_edges([("a\x7f", "b\x9f"), ("b\x9f", "c"), ("c", "a\x7f"), ("c", "d")])
    files = run_export(export_worksheets([1], "latex", "http://127.0.0.1:8501", Drawing(short_names)))
    assert len(compiled(written(files, tmp_path) / "worksheet-1.tex")) > 0


@pytest.mark.slow
def test_slides_leave_such_characters_out_of_a_decks_text(tmp_path):
    text = "one\x01two\ud800three\ufffefour\0five"
    scene = Scene(TEXT_PAGE, title=text, text=text, notes=text, question=text, afterword=text)
    deck = Deck(text.replace("\ud800", " "), (scene,))
    [powerpoint] = run_export(export_deck(deck, "pptx")).values()
    with zipfile.ZipFile(io.BytesIO(powerpoint)) as archive:
        for name in archive.namelist():
            if name.endswith(".xml"):
                minidom.parseString(archive.read(name))
    show = Presentation(io.BytesIO(powerpoint))
    assert show.core_properties.title == show.slides[0].shapes.title.text == "one two three four five"
    [page] = run_export(export_deck(deck, "html")).values()
    assert b"<title>one two three four five</title>" in page
    source = written(run_export(export_deck(deck, "beamer")), tmp_path) / "one-two-three-four-five.tex"
    assert len(compiled(source)) == 3


def test_an_array_of_such_names_is_read():
    buffer = io.BytesIO()
    np.save(buffer, np.array([["a\x01", "b\ud800"], ["b\ud800", "c\0c"], ["c\0c", "c\0d"]]))
    assert read(buffer.getvalue()).graph.ids == (r"a\u0001", r"b\ud800", r"c\u0000c", r"c\u0000d")
