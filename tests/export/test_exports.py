import csv
import io
import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from gcn_core import ExplorerError
from gcn_core.cli import main
from gcn_core.export.charts import Request, export_chart, formats_of, printed
from gcn_core.export.decks import deck_zip
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.scenes import Deck, Scene, write_deck
from tests.lessons.test_views import SHOWING, view
from tests.support.graphs import AWKWARD, NASTY

ODD = AWKWARD["odd labels"]


def chart(page, name, own=None, **settings):
    return next(each for each in view(page, own, **settings).charts if each.name == name)


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_a_matrix_as_latex_csv_and_npy():
    a_hat = chart("matrices", "a-hat", graph="four-node")
    assert rb"\frac{1}{4} & \frac{1}{\sqrt{8}} & \frac{1}{\sqrt{12}}" in export_chart(a_hat, Request("latex"))
    values = np.load(io.BytesIO(export_chart(a_hat, Request("npy"))))
    assert values[0] == pytest.approx([1 / 4, 8**-0.5, 12**-0.5, 12**-0.5])
    assert np.array_equal(
        np.array(rows_of(export_chart(a_hat, Request("csv"))))[1:, 1:].astype(float), values
    )


def test_a_result_table_as_latex():
    text = export_chart(chart("experiments", "models-table"), Request("latex")).decode()
    assert text.startswith(r"\begin{tabular}") and r"80.26 $\pm$ 0.59" in text


def test_curves_as_csv():
    rows = rows_of(export_chart(chart("depth", "measures", view="measure"), Request("csv")))
    energies = [float(row[4]) for row in rows if row[:2] == ["Dirichlet energy", "sym"]]
    assert (len(energies), energies[0]) == (65, 0.763688)


def test_the_file_shows_what_was_on_screen():
    layers = chart("depth", "layers")
    figure = printed(layers, Request("png", "slide", 9, {"xaxis2": [0, 1]}, (0,)))
    layout, frame = figure["layout"], layers.figure["frames"][9]
    assert figure["data"][frame["traces"][1]]["x"] == frame["data"][1]["x"]
    assert (layout["title"]["text"], layout["xaxis2"]["range"]) == ("Layer 9", [0, 1])
    assert figure["data"][0]["visible"] is False and layout["width"] * 9 == layout["height"] * 16


def test_labels_stay_text_in_every_export():
    for page, name in SHOWING:
        for each in view(page, ODD, view=name, depth=2, node=NASTY[1], sender=NASTY[0]).charts:
            drawn = printed(each, Request("svg"))
            for trace in drawn["data"]:
                trace.pop("meta", None)
            assert not re.search("</script|<a href", json.dumps(drawn)), (page, each.name)
            cells = [cell for row in rows_of(export_chart(each, Request("csv"))) for cell in row]
            assert not any(cell.startswith("=") for cell in cells)
            if "latex" in formats_of(each):
                assert not re.search(rb"(?<!\\)([%_]|\$x)", export_chart(each, Request("latex")))


def test_pdfs_are_vectors_with_their_text(browser_path):
    for each, text in ((chart("matrices", "a-hat"), "32"), (chart("graph", "network", ODD), "$x_1$")):
        (page,) = PdfReader(io.BytesIO(export_chart(each, Request("pdf")))).pages
        assert not page.images and text in page.extract_text()
        assert page.mediabox.width / page.mediabox.height == pytest.approx(16 / 9, abs=0.01)
    assert "宝" in page.extract_text()


def test_a_gif_moves(browser_path):
    gif = Image.open(io.BytesIO(export_chart(chart("depth", "layers", depth=2), Request("gif"))))
    assert (gif.n_frames, gif.size) == (3, (1280, 720))


def test_a_deck_as_files_and_as_a_zip(browser_path, tmp_path, capfd):
    scene = Scene("depth", Settings(view="strip"), title="Deep / wide?", question="?", reveal={"norm": "row"})
    (tmp_path / "deck.json").write_text(write_deck(Deck("", (scene,))))
    assert (
        main(["export", str(tmp_path / "deck.json"), "--out", str(tmp_path), "--format", "svg", "--json"])
        == 0
    )
    names = ["01-deep-wide-strip.svg", "01-deep-wide-answer-strip.svg"]
    assert json.loads(capfd.readouterr().out)["files"] == [str(tmp_path / name) for name in names]
    assert "Layer 64" in (tmp_path / names[0]).read_text(encoding="utf-8")
    archive = zipfile.ZipFile(
        io.BytesIO(deck_zip(Deck("", (replace(scene, reveal={}),)), "png", "slide", print))
    )
    assert Image.open(archive.open("01-deep-wide-strip.png")).size == (2560, 1440)


def test_without_a_browser_pdf_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(ExplorerError, match="Chrome, Chromium or Edge"):
        export_chart(chart("graph", "network"), Request("pdf"))
