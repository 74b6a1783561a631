"""Every page with its settings and its views. A page opens on its first view."""

from typing import Any

from gcn_core.graphs.graph import graph_cache_key
from gcn_core.graphs.splits import FIFTH
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import FRAME
from gcn_core.lessons.common.view import PageSpec, View, ViewSpec
from gcn_core.lessons.depth import page as depth
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.experiments import page as experiments
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.lessons.graph import page as graph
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
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _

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


class Settings(
    ExperimentsSettings,
    TrainSettings,
    LimitsSettings,
    DepthSettings,
    ModelSettings,
    PassingSettings,
    MatricesSettings,
    HomeSettings,
):
    """Every control of every page, in one flat, immutable record. Links and decks store exactly this."""


def migrate_saved_settings(values: dict[str, Any]) -> dict[str, Any]:
    """Today's settings for the raw ones of a deck's scene, or of a link that has a drawing.

    Before the setting ``split`` existed, a fifth of each class trained, and such a scene keeps those nodes.
    That holds on every page, since the user can go on from any of them to train on the scene's graph.
    """
    return {"split": FIFTH} | values


def resolve_moved_view(page: str, settings: Settings) -> Settings:
    """With the view that has taken the place of one that is gone."""
    moved = PAGES[page].moved_views if page in PAGES else {}
    if settings.view not in moved:
        return settings
    return settings.with_changes({"figures": settings.figures} | moved[settings.view])


def view_name(page: str, settings: Settings) -> str:
    return settings.view if settings.view in PAGES[page].views else next(iter(PAGES[page].views))


def view_spec(page: str, settings: Settings) -> ViewSpec:
    return PAGES[page].views[view_name(page, settings)]


def view_title(page: str, settings: Settings) -> str:
    title, views = _(PAGES[page].title), PAGES[page].views
    view = _(views[view_name(page, settings)].title)
    return _("{page}: {view}", page=title, view=view) if view != title else title


def build_view(page: str, context: ViewContext[Settings]) -> View:
    spec = view_spec(page, context.settings)
    if spec.needs_nodes and not context.graph.n_nodes:
        return View(
            notes=[_("The graph has no nodes. Draw some on the Graph page, or choose another graph.")]
        )
    return spec.build(context)


def cached_view(page: str, context: ViewContext[Settings]) -> View:
    """A class that follows its lecturer asks for the same views. Those of a user's own runs are not kept."""
    if context.runs or context.result:
        return build_view(page, context)
    return cached(
        ("view", repr(view_key(page, context)), current_language.get()), lambda: build_view(page, context)
    )


def view_key(page: str, context: ViewContext[Settings]) -> object:
    """Equal for two subjects that give the same view. An animation holds all its frames."""
    spec = view_spec(page, context.settings)
    settings = context.settings.model_dump(
        exclude=Settings.fields_marked(FRAME) - spec.still_of(context.settings)
    )
    positions = array_digest(context.positions)
    runs = [run.key for run in context.runs], context.colours
    return page, settings, graph_cache_key(context.graph), positions, runs, context.result, context.cancelled
