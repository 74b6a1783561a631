"""What fitting a figure to a slide may change and what it may not, and what the lecturer is told."""

import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from gcn_core.export.decks import export_deck
from gcn_core.export.slides.layout import lay_out
from gcn_core.export.slides.review import describe_omissions, describe_problem, review_scene
from gcn_core.export.slides.talk_view import fit_to_talk, text_share
from gcn_core.export.tasks import iter_progress, run_export
from gcn_core.figures.builder import plain_text
from gcn_core.figures.fitting.fit import fit_figure
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from gcn_core.text.notation import shorten_all
from tests.export.test_slides import layout_faults, notices_in, slides_of
from tests.support.graphs import AWKWARD
from tests.support.random_decks import NAMES, VARIANTS, VIEWS, five_scene_deck, random_graph
from tests.support.sizes import slow_except
from tests.support.views import view_of

FIVE_NODES = five_scene_deck().scenes[0].own
PROSE = "Each node averages what its neighbours send. "
ADDRESSES_THE_USER = re.compile(r"\b(click|hover|press|drag|scroll)|choose a second", re.IGNORECASE)


def scene_of(page, text="", graph=FIVE_NODES, **settings):
    return Scene(page, Settings(graph="own", steps=2).with_changes(settings), graph, title="T", text=text)


def figures_on(layout):
    return {box.figure.chart.name: box for box in layout.boxes if box.placed}


def review(scene):
    def reviewing():
        return {"review": (yield from review_scene(scene))}

    return run_export(reviewing())["review"]


def number(text):
    """Read a cell or a tick: a decimal, a percentage, a power of ten, or a fraction of roots."""
    text = plain_text(text).replace("−", "-").replace(",", "")
    if text.startswith("10^"):
        return 10.0 ** int(text[3:])
    if text.endswith("%"):
        return float(text[:-1]) / 100
    parts = [float(part[1:]) ** 0.5 if part[0] == "√" else float(part) for part in text.split("/")]
    return parts[0] / parts[1] if len(parts) == 2 else parts[0]


@pytest.mark.parametrize("width", [330, 420, 600, 1100])
def test_a_matrix_shows_its_own_numbers_however_it_shortens_them(width):
    [slide] = slides_of(scene_of("matrices", figures=("a-hat",)))
    placed = slide.figures[0].fitter.place(width, 300)
    [heatmap] = [trace for trace in placed.figure["data"] if trace["type"] == "heatmap"]
    with_loops = FIVE_NODES.adjacency.toarray() + np.eye(5)
    expected = with_loops / np.sqrt(np.outer(with_loops.sum(axis=0), with_loops.sum(axis=0)))
    assert np.vectorize(number)(heatmap["text"]) == pytest.approx(expected, abs=0.005)
    assert placed.zoom * heatmap["textfont"]["size"] >= 15 and placed.width <= width


@pytest.mark.parametrize(("page", "name"), [("depth", "measure"), ("experiments", "homophily")])
def test_ticks_say_their_values_and_fitting_changes_no_curve_nor_the_original(page, name):
    [slide] = slides_of(scene_of(page, view=name))
    figure = slide.figures[0].still
    before = json.dumps(figure)
    fitted = fit_figure(figure, 640, 300, type_size=18).figure
    assert json.dumps(figure) == before
    free = [key for key, axis in figure["layout"].items() if "axis" in key and "ticktext" not in axis]
    axes = [fitted["layout"][key] for key in free if "ticktext" in fitted["layout"][key]]
    assert axes
    for axis in axes:
        assert len(axis["tickvals"]) >= 2
        assert list(map(number, axis["ticktext"])) == pytest.approx(axis["tickvals"], rel=1e-6, abs=0)
    for old, new in zip(figure["data"], fitted["data"], strict=True):
        assert "name" not in old or (old["x"], old["y"]) == (new["x"], new["y"])


def test_spare_figures_give_way_with_their_captions_unless_the_lecturer_named_them():
    names = ("network", "a-hat", "ingredients", "product")
    automatic, named = slides_of(
        *(scene_of("matrices", PROSE * 16, figures=chosen) for chosen in ((), names))
    )
    assert tuple(figures_on(lay_out(named))) == names
    layout = lay_out(automatic)
    assert "a-hat" in figures_on(layout) and "ingredients" not in figures_on(layout)
    assert not any("holds the degrees" in box.text for box in layout.boxes)
    assert "no room for “Adjacency and degree matrices”" in " ".join(describe_omissions(automatic, layout))


@pytest.mark.parametrize(
    ("scene", "advice", "mend"),
    [
        (Scene(TEXT_PAGE, text=PROSE * 150), "Split the scene", {"text": PROSE * 20}),
        (scene_of("model", PROSE * 40), "words take the room", {"text": PROSE}),
        (replace(scene_of("graph"), title="Long " * 200), "Shorten the title", {"title": "Short"}),
        (scene_of("graph", f"$${'x+' * 90}1$$"), "formula is too wide", {"text": "$$x+1$$"}),
    ],
)
def test_the_editor_gives_the_cause_as_the_export_does_and_its_advice_helps(scene, advice, mend):
    [warning] = review(scene).warnings
    assert advice in warning
    [notice] = notices_in(iter_progress(export_deck(Deck("", (scene,)), "html")))
    assert notice.endswith(f"”: {warning}")
    assert not review(replace(scene, **mend)).warnings


def test_a_warning_says_when_it_is_about_the_answer():
    scene = replace(scene_of("model"), question="Why?", afterword=PROSE * 40)
    [warning] = review(scene).warnings
    assert "slide with the answer" in warning


@pytest.mark.parametrize("view", slow_except(VIEWS, [("home", "learn"), ("graph", "near")]))
def test_no_slide_tells_its_audience_to_click(view):
    page, name = view
    unfinished = {"node": "3", "shortcut_from": "3", "signal": "blank"}
    graphs = [FIVE_NODES, random_graph(random.Random(name))]
    scenes = [scene_of(page, view=name, **unfinished)]
    scenes += [
        scene_of(page, graph=graphs[1], **{"view": name} | more) for more in VARIANTS.get((page, name), [{}])
    ]
    for slide in slides_of(*scenes):
        captions = [caption for figure in slide.figures for caption in figure.captions]
        assert not ADDRESSES_THE_USER.search(" ".join([slide.remarks, *captions]))


@pytest.mark.parametrize(("page", "name"), [("home", "learn"), ("graph", "near")])
def test_the_page_keeps_the_hints(page, name):
    view, _context = view_of(scene_of(page, view=name))
    assert ADDRESSES_THE_USER.search(" ".join(view.sentences))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in AWKWARD if name != "zero features"])
def test_every_view_of_an_awkward_graph_has_a_layout(name):
    pages = ("home", "graph", "matrices", "message-passing", "model", "depth", "limits")
    scenes = [scene_of(page, PROSE, AWKWARD[name], view=view) for page, view in VIEWS if page in pages]
    for slide in slides_of(*scenes):
        layout = lay_out(slide)
        assert not list(layout_faults(layout))
        describe_problem(slide, layout)
        json.dumps([box.to_json() for box in layout.boxes], allow_nan=False)


def test_a_talk_keeps_the_pages_figures_unless_text_takes_their_room():
    plain, beside_text = (scene_of("matrices", text) for text in ("", PROSE * 3))
    view = view_of(plain)[0].for_projector(())
    assert fit_to_talk(view, plain).rows == view.rows
    fitted = fit_to_talk(view, beside_text)
    a_hat = next(chart for chart in fitted.charts if chart.name == "a-hat")
    [heatmap] = [trace for trace in a_hat.figure["data"] if trace["type"] == "heatmap"]
    assert a_hat.figure["layout"]["meta"]["fitted"] and heatmap["meta"]["rows"] == list(FIVE_NODES.ids)
    assert text_share(replace(plain, text="Short")) < text_share(beside_text)


def test_shortened_names_that_share_a_surname_stay_apart():
    names = NAMES["long"][:14]
    assert len(set(shorten_all(names, 12))) == len(names)
