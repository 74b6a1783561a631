"""The list of all pages, their combined settings, and the functions that find and build a view."""

from dataclasses import replace
from typing import Any

from gcn_core.graphs.graph import graph_cache_key
from gcn_core.graphs.splits import FIFTH
from gcn_core.lessons.common.chart_copies import with_each_chart, with_figure
from gcn_core.lessons.common.chart_states import apply_chart_state, read_chart_states
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import FRAME, CommonSettings
from gcn_core.lessons.common.specs import Needs, PageSpec, ViewSpec
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.depth import page as depth
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.experiments import page as experiments
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.lessons.graph import page as graph
from gcn_core.lessons.graph.settings import GraphSettings
from gcn_core.lessons.home import page as home
from gcn_core.lessons.home.settings import HomeSettings
from gcn_core.lessons.limits import page as limits
from gcn_core.lessons.limits.settings import LimitsSettings
from gcn_core.lessons.matrices import page as matrices
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.message_passing import page as passing
from gcn_core.lessons.message_passing.settings import PassingSettings
from gcn_core.lessons.model import page as model
from gcn_core.lessons.model.settings import ModelSettings
from gcn_core.lessons.train import page as train
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.cache import array_digest, cached
from gcn_core.runtime.offloading import offload
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _

#: The pages by the ids that addresses use, in the order of the navigation.
PAGES: dict[str, PageSpec] = {
    "home": home.PAGE,
    "graph": graph.PAGE,
    "matrices": matrices.PAGE,
    "message-passing": passing.PAGE,
    "model": model.PAGE,
    "depth": depth.PAGE,
    "limits": limits.PAGE,
    "train": train.PAGE,
    "experiments": experiments.PAGE,
}
#: The class that has each page's own settings.
PAGE_SETTINGS: dict[str, type[CommonSettings]] = {
    "home": HomeSettings,
    "graph": GraphSettings,
    "matrices": MatricesSettings,
    "message-passing": PassingSettings,
    "model": ModelSettings,
    "depth": DepthSettings,
    "limits": LimitsSettings,
    "train": TrainSettings,
    "experiments": ExperimentsSettings,
}


class Settings(
    ExperimentsSettings,
    TrainSettings,
    LimitsSettings,
    DepthSettings,
    ModelSettings,
    PassingSettings,
    MatricesSettings,
    GraphSettings,
    HomeSettings,
):
    """Every control of every page, in one flat, immutable record. Links and decks store exactly this."""


def migrate_saved_settings(values: dict[str, Any]) -> dict[str, Any]:
    """Bring up to date the raw settings of a deck's scene, or of a link that has a drawing.

    Before the setting ``split`` existed, a fifth of each class trained, and such a scene keeps those nodes.
    That holds on every page, since the user can go on from any of them to train on the scene's graph.
    """
    return {"split": FIFTH} | values


def resolve_moved_view(page: str, settings: Settings) -> Settings:
    """Return the settings with a view that no longer exists replaced by its successor."""
    if page not in PAGES or settings.view not in PAGES[page].moved_views:
        return settings
    successor = PAGES[page].moved_views[settings.view]
    # A change of view would reset the choice of figures.
    return settings.with_changes({"figures": settings.figures} | successor)


def view_name(page: str, settings: Settings) -> str:
    """Return the id of the chosen view, or of the page's first view if it has no such view."""
    views = PAGES[page].views
    if settings.view in views:
        return settings.view
    return next(iter(views))


def view_spec(page: str, settings: Settings) -> ViewSpec:
    """Return the declaration of the view that the page shows with these settings."""
    return PAGES[page].views[view_name(page, settings)]


def view_needs(page: str, settings: Settings) -> Needs:
    """Return what the page's view needs. A page without views, such as the Deck page, needs nothing."""
    if page not in PAGES:
        return Needs(graph=False, nodes=False, operator=False)
    return view_spec(page, settings).needs_for(settings)


def view_title(page: str, settings: Settings) -> str:
    """Return the view's translated question, which is also the title of its slide or notebook output."""
    return _(view_spec(page, settings).topic_for(settings).question)


def build_view(page: str, context: ViewContext[Settings]) -> View:
    """Build the page's view, without the cache."""
    spec = view_spec(page, context.settings)
    if spec.needs_for(context.settings).nodes and not context.graph.n_nodes:
        note = _("The graph has no nodes. Draw some on the page “Your graph”, or choose another graph.")
        return View(answer=note)
    return _with_chart_states(spec.build(context), context.settings)


def _with_chart_states(view: View, settings: Settings) -> View:
    """Return the view with the user's choices in its legends, and their zoom."""
    states = read_chart_states(settings.chart_states)

    def with_state(chart: Chart) -> Chart:
        if chart.name not in states:
            return chart
        figure = chart.figure
        apply_chart_state(figure, states[chart.name])
        return with_figure(chart, figure)

    return with_each_chart(view, with_state) if states else view


def cached_view(page: str, context: ViewContext[Settings]) -> View:
    """Return the page's view from the cache that all users share, building it if necessary.

    Students who follow a lecturer all ask for the same views. A view of a user's own runs or result is never
    cached.
    """
    if context.runs or context.result:
        own_key = (view_key(page, context), current_language.get())
        return offload(own_key, lambda: build_view(page, context))
    as_built = replace(context, settings=context.settings.model_copy(update={"chart_states": ""}))
    key = ("view", repr(view_key(page, as_built)), current_language.get())
    view = cached(key, lambda: build_view(page, as_built))
    return _with_chart_states(view, context.settings)


def view_key(page: str, context: ViewContext[Settings]) -> object:
    """Return a value that is equal for two contexts that give the same view.

    The settings of other pages are no part of it. Nor is the frame on show, as an animation has all frames.
    """
    static_frames = view_spec(page, context.settings).static_frames(context.settings)
    animated = Settings.fields_marked(FRAME) - static_frames
    settings = context.settings.model_dump(include=set(PAGE_SETTINGS[page].model_fields) - animated)
    positions = array_digest(context.positions)
    runs = ([run.key for run in context.runs], context.colours)
    return page, settings, graph_cache_key(context.graph), positions, runs, context.result, context.cancelled
