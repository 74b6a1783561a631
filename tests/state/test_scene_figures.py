"""The figures that a lecturer chooses for a scene, and what was done to them in the browser."""

from urllib.parse import parse_qsl

import pytest

from gcn_core import ExplorerError
from gcn_core.export.print_layout import at_frame
from gcn_core.export.slides.plan import deck_slides
from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.lessons.common.chart_states import hidden_entries
from gcn_core.lessons.common.titles import figure_title
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.links import link_query, read_link
from gcn_core.state.locations import Location
from gcn_core.state.scene_figures import figure_choice, with_answer_figures, with_figures
from gcn_core.state.scenes import Deck, Scene
from gcn_core.state.tab_state import TabState
from gcn_core.text.languages import use_language
from tests.state.test_scene_runs import finish
from tests.support.views import view_of

OTHER_PICTURES = [
    ("train", {"view": "results", "model": "label-propagation"}),
    ("train", {"view": "nodes", "model": "label-propagation"}),
    ("train", {"view": "why", "show_effects": False}),
    ("train", {"view": "why", "model": "node2vec"}),
    ("train", {"view": "why", "node_lens": "attention"}),
    ("train", {"view": "why", "node_lens": "attention", "model": "gat"}),
    ("train", {"view": "why", "node_lens": "new", "features": "random"}),
    ("train", {"view": "molecules", "molecule": 1}),
    ("depth", {"source": "trained"}),
    ("depth", {"view": "measure", "overlay": "theory", "source": "trained"}),
    ("depth", {"view": "measure", "overlay": "remedies"}),
    ("message-passing", {"view": "reach", "reach_mode": "sample"}),
    ("message-passing", {"view": "reach", "reach_mode": "growth"}),
]
EVERY_PICTURE = [(page, {"view": view}) for page in PAGES for view in PAGES[page].views] + OTHER_PICTURES


def scene_of(page, **settings):
    return Scene(page, Settings(steps=2, depth=4, device="cpu").with_changes(settings))


def slides_of(*scenes):
    """Return the slides of these scenes, after a trip through a deck file."""
    slides, notices = finish(deck_slides(read_deck(write_deck(Deck("", scenes)).encode())))
    assert not notices
    return slides


def figure_names(slide):
    return [figure.chart.name for figure in slide.figures]


@pytest.mark.slow
@pytest.mark.parametrize(("page", "settings"), EVERY_PICTURE)
def test_the_figures_on_offer_are_the_views_own_and_need_no_training(page, settings, monkeypatch):
    scene = scene_of(page, **settings)
    with monkeypatch.context() as patched:
        patched.setattr("gcn_core.learning.live.live_training", None)
        offered = figure_choice(scene).offered
    built, _context = view_of(scene)
    charts = [chart.name for chart in built.charts]
    assert [name for name in offered if name != "formula"] == charts
    if settings.get("source") != "trained":
        assert ("formula" in offered) == bool(built.formula and charts)
    assert len({figure_title(name) for name in charts}) == len(charts)


def test_slides_show_the_chosen_figures_before_and_after_the_reveal():
    scene = scene_of("matrices", view="operator", graph="four-node")
    choice = figure_choice(scene)
    assert choice.offered == ("formula", "network", "a-hat", "ingredients", "product")
    chosen = choice._replace(shown=("network",)).with_figure("ingredients", True)
    scene = with_answer_figures(with_figures(scene, chosen), ("formula", "a-hat"))
    question, answer = slides_of(scene)
    assert (figure_names(question), question.formula) == (["network", "ingredients"], "")
    assert figure_names(answer) == ["a-hat"] and answer.formula
    assert figure_choice(scene).shown == ("network", "ingredients")
    assert not with_answer_figures(scene, chosen).reveal and not with_answer_figures(scene, None).reveal
    with pytest.raises(ExplorerError, match="at least one figure"):
        figure_choice(scene.with_reveal_applied()).with_figure("a-hat", False)


def test_a_new_picture_of_the_same_view_keeps_the_chosen_figures():
    tab = TabState()
    tab.decks.add_scene(scene_of("matrices", figures=["a-hat"]))
    tab.open_address("matrices", {"norm": "row"})
    tab.replace_scene()
    assert (tab.decks.deck.scenes[0].settings.norm, tab.decks.deck.scenes[0].settings.figures) == (
        "row",
        ("a-hat",),
    )
    tab.open_address("depth", {"norm": "row"})
    tab.replace_scene()
    assert tab.decks.deck.scenes[0].settings.figures == ()


def drawn(figure):
    return {trace["name"] for trace in figure["data"] if trace.get("showlegend") and trace["visible"] is True}


def test_a_legends_choices_and_a_zoom_reach_links_and_slides_in_either_language():
    tab = TabState()
    tab.open_address("experiments", {"view": "depth", "figures": "depth"})
    [chart] = [chart for chart in view_of(tab.editor.scene())[0].charts if chart.name == "depth"]
    wanted = drawn(chart.figure) ^ {"Plain GCN", "DropEdge"}
    assert "Plain GCN" not in wanted and "DropEdge" in wanted, "one is switched off, and one on"
    hidden = [number for number, trace in enumerate(chart.figure["data"]) if trace["name"] not in wanted]
    tab.editor.set_chart_state("depth", {"hidden": hidden_entries(chart.figure, hidden)})
    tab.editor.set_chart_state("depth", {"zoom": {"yaxis": (0.7, 0.85)}})
    tab.add_to_deck("Depth")

    linked, problems = read_link("experiments", dict(parse_qsl(link_query(tab.scene_on_screen()))))
    assert not problems
    for slide in slides_of(tab.decks.deck.scenes[0], linked):
        still = slide.figures[0].still
        assert {trace["name"] for trace in still["data"] if trace["visible"]} == wanted
        assert still["layout"]["yaxis"]["range"] == [0.7, 0.85]
    with use_language("zh"):
        [chinese] = slides_of(linked)
    visible = [trace["visible"] for trace in chinese.figures[0].still["data"]]
    assert visible == [trace["visible"] for trace in still["data"]]

    tab.editor.open_page("depth")
    assert not tab.editor.settings.chart_states


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"a": {"hidden": ["<b>"]}}',
        '{"a": {"zoom": {"title": [0, 1]}}}',
        '{"a": {"zoom": {"xaxis": [0, NaN]}}}',
        '{"a": {"zoom": {"xaxis": ["left", 1]}}}',
        '{"a": {"layout": {}}}',
    ],
)
def test_a_chart_state_holds_only_entries_and_numbers(text):
    with pytest.raises(ExplorerError, match="chart_states"):
        Settings().with_changes({"chart_states": text})


def test_a_state_for_what_a_figure_lacks_changes_nothing():
    states = '{"a-hat": {"hidden": ["7.3"], "zoom": {"xaxis99": [0, 1]}}, "gone": {"hidden": []}}'
    plain, changed = (
        view_of(scene_of("matrices", graph="four-node", chart_states=text))[0] for text in ("", states)
    )
    assert [chart.figure for chart in changed.charts] == [chart.figure for chart in plain.charts]


@pytest.mark.slow
@pytest.mark.parametrize(("page", "settings"), EVERY_PICTURE)
def test_any_entry_of_any_legend_can_stay_switched_off(page, settings):
    tab = TabState()
    tab.show(Location(scene_of(page, **settings)))
    switched_off = {}
    for chart in view_of(tab.editor.scene())[0].charts:
        figure = chart.figure
        in_legend = [trace for trace in figure["data"] if trace.get("showlegend")]
        if in_legend:
            # Plotly switches a whole group with its entry.
            entry = in_legend[-1]
            group = entry.get("legendgroup", object())
            numbers = [i for i, t in enumerate(figure["data"]) if t is entry or t.get("legendgroup") == group]
            switched_off[chart.name] = numbers
            tab.editor.set_chart_state(chart.name, {"hidden": hidden_entries(figure, numbers)})
    for chart in view_of(tab.editor.scene())[0].charts if switched_off else ():
        traces = at_frame(chart.figure, chart.n_frames - 1)["data"]
        hidden = [number for number, trace in enumerate(traces) if trace.get("visible") == "legendonly"]
        assert hidden == switched_off.get(chart.name, [])
