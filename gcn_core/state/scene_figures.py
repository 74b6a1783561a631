"""Which of its view's figures a scene shows, and the edits that change that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import cached_view, view_needs, view_spec
from gcn_core.lessons.common.view import View
from gcn_core.runtime.jobs import Job
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _

#: Among the names in the setting ``figures``, this one stands for the view's formula.
FORMULA = "formula"


class FigureChoice(NamedTuple):
    """The names of the figures that a scene could show, in their order, and of those that it does."""

    offered: tuple[str, ...]
    shown: tuple[str, ...]

    def with_figure(self, name: str, is_shown: bool) -> tuple[str, ...]:
        """Return the names that are shown once this figure has been switched on or off."""
        names = {*self.shown, name} if is_shown else set(self.shown) - {name}
        if names <= {FORMULA}:
            raise ExplorerError(_("A scene shows at least one figure."))
        return tuple(offered for offered in self.offered if offered in names)


def figure_choice(scene: Scene) -> FigureChoice:
    """Return what the scene could show and what it does. This builds its view, but never trains a model."""
    chosen = scene.settings.figures
    declared = view_spec(scene.page, scene.settings).trained_figures
    if declared is not None:
        offered = declared(scene.settings)
        named = tuple(name for name in offered if name in chosen)
        return FigureChoice(offered, named if set(named) - {FORMULA} else offered)

    context = scene.context()
    if view_needs(scene.page, scene.settings).training is not None:
        # Such a view can also study a model that has not been trained, and then has the same figures.
        context = context.with_settings(source="untrained")
    context = context.with_settings(chart_states="")
    whole = cached_view(scene.page, context.with_settings(figures=()))
    shown = _names(cached_view(scene.page, context).for_projector(chosen))
    # A builder may make a figure only when it is asked for by name.
    return FigureChoice(tuple(dict.fromkeys([*_names(whole), *shown])), shown)


def figure_choice_job(scene: Scene) -> Job[FigureChoice]:
    """Start to find `figure_choice` in the background, since a view of a large graph takes seconds."""

    def work() -> Iterator[FigureChoice]:
        yield figure_choice(scene)

    job = Job(work())
    job.play()
    return job


def with_figures(scene: Scene, names: tuple[str, ...]) -> Scene:
    """Return the scene with these figures. Without any, it shows as many as fit.

    Its answer follows, unless that has figures of its own.
    """
    return replace(scene, settings=scene.settings.with_changes({"figures": names}))


def with_answer_figures(scene: Scene, names: tuple[str, ...] | None) -> Scene:
    """Return the scene with these figures for its answer. With None, the answer has none of its own."""
    reveal = {name: value for name, value in scene.reveal.items() if name != "figures"}
    if names is not None and names != scene.settings.with_changes(reveal).figures:
        reveal["figures"] = list(names)
    return replace(scene, reveal=reveal)


def _names(view: View) -> tuple[str, ...]:
    charts = tuple(chart.name for chart in view.charts)
    return (FORMULA, *charts) if view.formula and charts else charts
