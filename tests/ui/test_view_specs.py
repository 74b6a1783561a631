"""A view declares itself in its `ViewSpec`, and the interface knows no view by name."""

import ast
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from gcn_core import ExplorerError
from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.lessons.common import controls
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import ResetBy
from gcn_core.lessons.common.specs import Body, Needs, Topic, ViewSpec
from gcn_core.lessons.common.view import View
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Scene
from gcn_ui import view_page
from tests.support.graphs import AWKWARD
from tests.support.server import ROOT
from tests.ui.test_pages import labelled, opened

VIEWS = [(page, view) for page in PAGES for view in PAGES[page].views]
#: The shell does compare against the names of pages, and a few views have a page's name.
VIEW_NAMES = {view for _page, view in VIEWS} - PAGES.keys()
#: Between them, these settings bring out every control that a view offers only sometimes.
VARIANTS = [
    {},
    {"graph": "blocks", "taken": 1, "molecule": 1, "pair": "sidebar", "aggregate": "max"},
    {"graph": "own", "lens": "fit", "shown_as": "strip"},
    {"signal": "feature", "paint": '{"1":1}', "source": "untrained", "shown_as": "numbers"},
    {"lens": "powers", "overlay": "remedies", "model": "gat"},
]


def branches_on_a_view(node):
    """Return whether a comparison or a `match` involves the setting `view` or the name of a view."""
    if isinstance(node, ast.Compare):
        operands = [node.left, *node.comparators]
        if isinstance(node.left, ast.Constant) and isinstance(node.ops[0], ast.In):
            return False  # This looks a word up in a collection, such as the options of a generator.
    elif isinstance(node, ast.Match):
        operands = [node.subject, *(case.pattern for case in node.cases)]
    else:
        return False
    subject = ast.unparse(operands[0])
    if subject.endswith("kind"):  # A question can be of the kind "nodes".
        return False
    if subject.endswith("settings.view") or subject.startswith("view_name("):
        return True
    for operand in operands:
        items = getattr(operand, "elts", [operand])
        if isinstance(operand, ast.pattern):
            items = ast.walk(operand)
        if any(isinstance(item, ast.Constant) and item.value in VIEW_NAMES for item in items):
            return True
    return False


def find_branches(source):
    return [ast.unparse(node) for node in ast.walk(ast.parse(source)) if branches_on_a_view(node)]


def test_no_page_or_panel_branches_on_the_name_of_a_view():
    paths = [*ROOT.glob("pages/*.py"), *ROOT.glob("gcn_ui/**/*.py")]
    branches = {path: find_branches(path.read_text(encoding="utf-8")) for path in paths}
    assert branches and {path: found for path, found in branches.items() if found} == {}


@pytest.mark.parametrize(
    "source",
    [
        'name != "load"',
        'view in ("live", "links")',
        '(page, name) == ("limits", "apart")',
        "context.settings.view == CHOSEN",
        "view_name(page, settings) in LIVE",
        'match name:\n    case "near" | "data": pass',
    ],
)
def test_the_check_finds_each_kind_of_branch(source):
    assert find_branches(source)


def check_control(control, settings):
    """Check that the settings accept every value that the control can give them."""
    if isinstance(control, controls.Button):
        settings.with_changes(control.changes)
    if not isinstance(control, controls.SettingControl):
        return
    assert control.setting in Settings.model_fields
    match control:
        case controls.Select() | controls.Segments():
            values = list(control.choices)
        case controls.Slider() | controls.Number():
            values = [control.low, control.high]
        case controls.MultiSelect():
            values = [list(control.choices)[-control.max_selections :]]
        case controls.Text():
            values = ["", "x" * control.max_length]
        case controls.NodePicker():
            assert control.setting in Settings.fields_marked(ResetBy("graph"))
            values = control.graph.ids[:1]
        case _:
            values = [False, True]
    for value in values:
        settings.with_changes({control.setting: value})


@pytest.mark.parametrize(("page", "view"), VIEWS)
def test_every_declared_control_is_bound_to_a_setting_that_takes_its_values(page, view):
    spec = PAGES[page].views[view]
    for variant in VARIANTS:
        context = ViewContext.of(Settings(view=view).with_changes(variant), AWKWARD["no labels"])
        declared = [*spec.sidebar(context), *spec.more(context), *spec.toolbar(context)]
        for control in declared:
            check_control(control, context.settings)
        bound = [control.setting for control in declared if isinstance(control, controls.SettingControl)]
        assert len(bound) == len(set(bound))


@pytest.mark.parametrize(
    "control",
    [
        controls.Toggle("no_such_setting", "Label"),
        controls.Slider("hops", "Label", 1, 99),
        controls.Select("norm", "Label", {"no such norm": "Title"}),
        controls.Button("Label", {"no_such_setting": 1}),
    ],
)
def test_the_check_finds_each_kind_of_bad_control(control):
    with pytest.raises((AssertionError, ExplorerError)):
        check_control(control, Settings())


def test_every_panel_and_body_can_be_drawn():
    assert set(view_page.PANELS) == set(controls.Panel)
    assert set(view_page.BODIES) == set(Body)


def test_no_setting_carries_free_text_out_of_a_view_that_needs_nothing():
    """A new setting that holds the user's text needs `ResetBy("graph")`, or a rule in sharing.py."""
    for name in Settings.model_fields.keys() - {"view"}:
        try:
            settings = Settings().with_changes({name: "private"})
        except ExplorerError:
            continue
        assert "private" not in link_query(Scene("experiments", settings)), name


def test_a_new_view_needs_only_its_spec(monkeypatch):
    spec = ViewSpec(
        "Walk",
        lambda context: View(notes=[f"{context.settings.hops} hops"]),
        topic=Topic("Where does a walk lead?", ("neighbourhood",)),
        sidebar=lambda context: [controls.Slider("hops", "Length", 1, 3)],
    )
    monkeypatch.setitem(PAGES["depth"].views, "walk", spec)
    graph = AWKWARD["no labels"]
    app = opened("depth", graph, view="walk")
    labelled(app.slider, "Length").set_value(3).run()
    session = app.session_state["session"]
    assert session.view.notes == ["3 hops"]
    assert labelled(app.selectbox, "Graph") and labelled(app.toggle, "Self-loops")

    def open_link():
        return read_link("depth", dict(parse_qsl(link_query(session.editor.scene()))))[0]

    assert open_link().settings.hops == 3 and open_link().own.ids == graph.ids
    monkeypatch.setitem(PAGES["depth"].views, "walk", replace(spec, needs=Needs(graph=False)))
    assert open_link().own is None
    assert not app.run().selectbox
