"""Nothing that a user reads bypasses the catalogue. What scripts write is tried in the browser."""

import re

import pytest
from google.protobuf.json_format import MessageToDict

from gcn_core import ExplorerError
from gcn_core.export.tasks import run_export
from gcn_core.export.worksheets import export_worksheets
from gcn_core.files.readers.dispatch import read_path
from gcn_core.files.readers.options import in_app
from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture
from gcn_core.state.scenes import TEXT_FIELDS, Scene
from gcn_core.text import languages
from gcn_core.text.translation import _
from tests.support.graphs import AWKWARD
from tests.support.pseudo import CODE, english, write_pseudo_catalogue
from tests.support.server import ROOT
from tests.support.sizes import slow_except
from tests.support.views import GRAPH_VIEWS, view_of
from tests.ui.test_pages import EVERY_VIEW, opened

pytestmark = [pytest.mark.no_cover, pytest.mark.xdist_group("pseudo")]
GRAPHS = ["karate", "barbell", "blocks", "directed", "disconnected"]
#: The keys of a figure whose values are shown, and the fields of Streamlit's elements that are.
IN_FIGURES = {
    "text",
    "hovertext",
    "ticktext",
    "hovertemplate",
    "tickprefix",
    "ticksuffix",
    "caption",
    "press",
    "chapter",
}
IN_ELEMENTS = {"label", "body", "help", "placeholder", "options", "content", "text"}


@pytest.fixture(scope="module", autouse=True)
def _pseudo_language(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(languages, "LOCALES_FOLDER", tmp_path_factory.mktemp("locales"))
        write_pseudo_catalogue(languages.LOCALES_FOLDER)
        languages.language_codes.cache_clear()
        with languages.use_language(CODE):
            yield
    languages.language_codes.cache_clear()


def shown_in(part, keys, is_shown=False):
    if isinstance(part, dict):
        if part.get("showlegend") and "name" in part:
            yield part["name"]
        for key, value in part.items():
            yield from shown_in(value, keys, key in keys)
    elif isinstance(part, list):
        for value in part:
            yield from shown_in(value, keys, is_shown)
    elif is_shown and isinstance(part, str):
        yield part


def words_of(view):
    yield from (view.formula, *view.notes, *view.footnotes, *view.listings)
    for chart in view.charts:
        figure = chart.figure
        yield from (
            chart.caption,
            *shown_in(figure, IN_FIGURES),
            *(each["name"] for each in figure["frames"]),
        )


def has_no_english(found):
    assert found and not any(found.values()), "\n".join(
        f"{key}: {words}" for key, words in found.items() if words
    )


def test_the_check_sees_what_bypasses():
    assert english(_("Play"), "Cora", r"\frac{1}{2}") == set()
    assert english("Play", _("Never extracted")) == {"Play", "Never", "extracted"}


@pytest.mark.usefixtures("quick_tsne")
@pytest.mark.parametrize("graph", slow_except(GRAPHS, ["karate", "directed"]))
def test_every_view(graph):
    own = AWKWARD.get(graph)
    settings = Settings(graph="own" if own else graph, steps=3, depth=4, communities=graph == "disconnected")
    views = list(GRAPH_VIEWS)
    if graph == "karate":
        views += [("experiments", name) for name in PAGES["experiments"].views]
    found = {}
    for page, name in views:
        built, _context = view_of(Scene(page, settings.with_changes({"view": name}), own))
        found[page, name] = english(*words_of(built))
    has_no_english(found)


@pytest.mark.parametrize("name", slow_except(SHIPPED_DECKS, ["start-here"]))
def test_every_scene_and_its_task(name):
    found = {}
    for number, scene in enumerate(load_lecture(name).scenes, 1):
        words = [getattr(scene, key) for key in TEXT_FIELDS]
        if scene.page != "train" and scene.settings.source != "trained":
            words += words_of(view_of(scene.with_reveal_applied())[0])
        if scene.task:
            words += [scene.task_question().prompt, *scene.task_question().options.values()]
        if scene.task and scene.page != "train":
            key = scene.task_question().solve()
            words += [key.explanation, key.hint, *(hint for _value, hint in key.mistakes)]
        found[number] = english(*words)
    has_no_english(found)


def test_every_control():
    found, app = {}, opened("home")
    app.session_state["session"].choose_language(CODE)
    app.session_state["session"].tab_state.decks.add(load_lecture("start-here"))
    for page, view in [*EVERY_VIEW, ("deck", "")]:
        opened(page, app=app, view=view)
        kinds = ("html", "code", "bidi_component")
        protos = [each.proto for each in app._tree if getattr(each, "proto", None) and each.type not in kinds]
        found[page, view] = english(*shown_in(list(map(MessageToDict, protos)), IN_ELEMENTS))
    has_no_english(found)


@pytest.mark.slow
def test_a_worksheet_and_its_solutions():
    for page in run_export(export_worksheets([3], "html", "http://127.0.0.1:8501", print_only=True)).values():
        assert english(re.sub(r"(?s)<style>.*</style>|http[^\s<\"]+", "", page.decode())) == set()


def test_what_is_said_about_a_file():
    found, before = {}, in_app.set(True)  # on the command line it would name flags
    for path in sorted(
        path
        for path in (ROOT / "tests" / "files" / "readers" / "small").iterdir()
        if path.suffix in (".txt", ".csv")
    ):
        try:
            said = read_path(path).notices
        except ExplorerError as error:
            said = [str(error)]
        own = " ".join(
            re.findall("[A-Za-z]+", path.name + " " + path.read_bytes().decode("latin-1").replace("\0", ""))
        )
        found[path.name] = english(*said, but=own)
    in_app.reset(before)
    has_no_english(found)
