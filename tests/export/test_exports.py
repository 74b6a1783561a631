import csv
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from pypdfium2 import PdfDocument

from gcn_core import ExplorerError
from gcn_core.cli import main
from gcn_core.export import rendering
from gcn_core.export.charts import (
    ChartRequest,
    export_chart,
    export_gif,
    file_suffix,
    gif_frames,
    printable_figure,
)
from gcn_core.export.decks import export_deck
from gcn_core.export.print_layout import SIZES
from gcn_core.export.tasks import bundle_files, run_export
from gcn_core.figures import theme
from gcn_core.figures.theme import RUN_COLOURS
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.deck_files import write_deck
from gcn_core.state.scenes import Deck, Scene
from tests.support.dense import BREAKERS
from tests.support.graphs import AWKWARD
from tests.support.views import view

ODD = AWKWARD["odd labels"]


def chart(page, name, own=None, **settings):
    return next(each for each in view(page, own, **settings).charts if each.name == name)


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_a_matrix_as_latex_csv_and_npy():
    a_hat = chart("matrices", "a-hat", graph="four-node")
    assert rb"\frac{1}{4} & \frac{1}{\sqrt{8}} & \frac{1}{\sqrt{12}}" in export_chart(
        a_hat, ChartRequest("latex")
    )
    values = np.load(io.BytesIO(export_chart(a_hat, ChartRequest("npy"))))
    assert values[0] == pytest.approx([1 / 4, 8**-0.5, 12**-0.5, 12**-0.5])
    assert np.array_equal(
        np.array(rows_of(export_chart(a_hat, ChartRequest("csv"))))[1:, 1:].astype(float), values
    )


def test_a_result_table_as_latex():
    text = export_chart(chart("experiments", "models-table"), ChartRequest("latex")).decode()
    assert text.startswith(r"\begin{tabular}") and r"80.26 $\pm$ 0.59" in text


def test_curves_as_csv():
    rows = rows_of(export_chart(chart("depth", "measures", view="measure"), ChartRequest("csv")))
    energies = [float(row[4]) for row in rows if row[:2] == ["Dirichlet energy", "sym"]]
    assert (len(energies), energies[0]) == (65, 0.763688)


def test_the_file_shows_what_was_on_screen():
    layers = chart("depth", "layers")
    figure = printable_figure(layers, ChartRequest("png", "slide", 9, {"xaxis2": [0, 1]}, (0,)))
    layout, frame = figure["layout"], layers.figure["frames"][9]
    assert figure["data"][frame["traces"][1]]["x"] == frame["data"][1]["x"]
    assert (layout["title"]["text"], layout["xaxis2"]["range"]) == ("Layer 9", [0, 1])
    assert figure["data"][0]["visible"] is False and layout["width"] * 9 == layout["height"] * 16


@pytest.mark.slow
def test_pdfs_are_vectors_with_their_text(browser_path):
    for each, text in ((chart("matrices", "a-hat"), "32"), (chart("graph", "network", ODD), "$x_1$")):
        (page,) = PdfReader(io.BytesIO(export_chart(each, ChartRequest("pdf")))).pages
        assert not page.images and text in page.extract_text()
        assert page.mediabox.width / page.mediabox.height == pytest.approx(16 / 9, abs=0.01)
    assert "宝" in page.extract_text()


@pytest.mark.slow
def test_a_gif_moves(browser_path):
    files = run_export(export_gif(chart("depth", "layers", depth=2), ChartRequest("gif"), "a.gif"))
    gif = Image.open(io.BytesIO(files["a.gif"]))
    assert (gif.n_frames, gif.size) == (3, (1280, 720))


@pytest.mark.slow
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
        io.BytesIO(bundle_files(run_export(export_deck(Deck("", (scene,)), "png")), "all")[1])
    )
    assert Image.open(archive.open("01-deep-wide-strip.png")).size == (2560, 1440)


def test_without_a_browser_pdf_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(ExplorerError, match="Chrome, Chromium or Edge"):
        export_chart(chart("graph", "network"), ChartRequest("pdf"))


def test_several_matrices_are_all_in_the_file_by_name():
    board = chart("graph", "adjacency", graph="four-node")
    rows = rows_of(export_chart(board, ChartRequest("csv")))
    assert (rows[0], rows[2], rows[7], rows[9]) == (["A"], list("10111"), ["D"], list("13000"))
    saved = np.load(io.BytesIO(export_chart(board, ChartRequest("npy"))))
    assert file_suffix(board, "npy") == ".npz" and np.array_equal(np.diag(saved["A"].sum(axis=1)), saved["D"])
    product = np.load(
        io.BytesIO(export_chart(chart("matrices", "product", view="product"), ChartRequest("npy")))
    )
    left, middle = product.values()  # the two outer factors are the same
    assert np.allclose(left @ middle @ left, chart("matrices", "a-hat").tables[0].values)


def test_three_steps_exports_its_numbers():
    steps = chart("message-passing", "steps", graph="four-node", features="number", norm="row", node="2")
    assert rows_of(export_chart(steps, ChartRequest("csv")))[:4] == [
        ["from", "h 1", "message 1", "weight 1", "term 1"],
        ["1", "1", "1", "0.5", "0.5"],
        ["2", "2", "2", "0.5", "1"],
        ["aggregate", "", "", "", "1.5"],
    ]


def test_a_gif_keeps_white_apart_from_the_pale_grey_of_an_empty_cell():
    frame = Image.new("RGB", (60, 20), "white")
    frame.paste(theme.EMPTY, (20, 0, 40, 20))
    frame.paste(theme.ACCENT, (40, 0, 60, 20))
    png = io.BytesIO()
    frame.save(png, "PNG")
    gif = Image.open(io.BytesIO(rendering.encode_gif([png.getvalue()], [1]))).convert("RGB")
    assert gif.getpixel((0, 0)) == (255, 255, 255)
    assert np.abs(np.asarray(gif, dtype=int) - np.asarray(frame)).max() <= 1


def test_a_thinned_gif_still_swings():
    for n in range(2, 131):
        frames = gif_frames(n)
        assert (frames[0], frames[-1]) == (0, n - 1) and len(frames) <= 30 and (np.diff(frames) % 2).all()


def test_a_decks_files_show_an_animations_end_and_the_run_that_an_answer_is_compared_with(monkeypatch):
    monkeypatch.setattr(rendering, "render_all", lambda orders: [order[0] for order in orders])
    rescue = Scene("train", Settings(steps=3), question="?", reveal={"train_remedy": "jumping"})
    scenes = (
        Scene("message-passing"),
        Scene("depth", Settings(layer=0)),
        Scene("depth", Settings(layer=5)),
        rescue,
    )
    *stills, _, answer = run_export(export_deck(Deck("", scenes), "svg")).values()
    assert [each["layout"]["title"]["text"] for each in stills] == ["Update", "Layer 64", "Layer 5"]
    curves = {trace["name"]: trace["line"]["color"] for trace in answer["data"] if trace["showlegend"]}
    assert curves == {"GCN, steps 3": RUN_COLOURS[0], "GCN, Jumping knowledge, steps 3": RUN_COLOURS[1]}


def test_a_decks_files_hold_back_what_an_open_question_does(monkeypatch):
    monkeypatch.setattr(rendering, "render_all", lambda orders: [order[0] for order in orders])
    scenes = (
        Scene("depth", Settings(layer=0), question="What if we average?", reveal={"norm": "row"}),
        Scene("depth", Settings(layer=64), question="Where does it end?"),
        Scene("train", Settings(graph="karate", steps=3), question="Will it learn?"),
    )
    files = run_export(export_deck(Deck("", scenes), "svg"))
    for stem in ("01-depth", "02-depth"):
        frames = [files[f"{name}-layers.svg"]["layout"]["title"]["text"] for name in (stem, f"{stem}-answer")]
        assert frames == ["Layer 0", "Layer 64"]

    def steps_drawn(figure):
        return max(len(trace["y"]) for trace in figure["data"] if trace["showlegend"])

    assert steps_drawn(files["03-train-training.svg"]) == 1
    assert steps_drawn(files["03-train-answer-training.svg"]) >= 3


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES)
def test_a_pdf_shows_all_that_the_png_does(browser_path, size):
    def ink(picture):
        """The first and last row and column that are not blank, and how dark each tenth is."""
        dark = 1 - np.asarray(picture.convert("L").resize((600, 600), Image.Resampling.BOX)) / 255
        ends = [np.flatnonzero(dark.max(axis=axis) > 0.04)[[0, -1]] for axis in (0, 1)]
        return np.concatenate(ends), dark.reshape(10, -1).mean(axis=1)

    charts = [
        chart("experiments", "models-table"),
        chart("depth", "measures", view="measure"),
        chart("matrices", "a-hat"),
    ]
    figures = [printable_figure(each, ChartRequest("pdf", size)) for each in charts]
    orders = [(figure, kind, SIZES[size][kind == "pdf"]) for figure in figures for kind in ("png", "pdf")]
    files = list(rendering.render_all(orders))
    for png, pdf in zip(files[::2], files[1::2], strict=True):
        [page], picture = PdfDocument(pdf), Image.open(io.BytesIO(png))
        assert page.get_width() == pytest.approx(0.75 * SIZES[size][1], abs=1)
        drawn = page.render(picture.width / page.get_width()).to_pil()
        assert drawn.height == pytest.approx(picture.height, rel=0.01)
        (ends, bands), (wanted_ends, wanted_bands) = ink(drawn), ink(picture)
        assert ends == pytest.approx(wanted_ends, abs=8) and bands == pytest.approx(wanted_bands, abs=0.012)


def test_latex_with_other_scripts_says_which_engine_it_needs():
    assert export_chart(chart("train", "confusion", ODD, view="results"), ChartRequest("latex")).startswith(
        b"% Some names"
    )


def test_a_weighted_network_is_exported_with_its_weights():
    notes = printable_figure(chart("graph", "network", BREAKERS["light"]), ChartRequest("svg"))["layout"][
        "annotations"
    ]
    assert sorted(note["text"] for note in notes) == ["0.1", "0.2", "0.25", "0.3"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["the browser", "the figure"])
def test_a_failure_of_the_renderer_is_one_sentence(fault, tmp_path, monkeypatch, browser_path):
    figure = {"data": [], "layout": {"width": 99, "height": -1 if fault == "the figure" else 99}}
    if fault == "the browser":
        (broken := tmp_path / "chrome").write_text("#!/bin/sh\nexit 1\n")
        broken.chmod(0o755)
        monkeypatch.setenv("BROWSER_PATH", str(broken))
    with pytest.raises(
        ExplorerError, match=r"\AThe browser that renders figures failed \([^\n]{3,120}\)\.\Z"
    ):
        rendering.render(figure, "png", 99)
