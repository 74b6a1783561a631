"""The deck editor's menu for choosing which figures a scene shows, before and after its reveal."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from gcn_core.export.slides.thumbnails import thumbnail_key
from gcn_core.lessons.common.titles import figure_title
from gcn_core.runtime.jobs import Job
from gcn_core.state import scene_figures
from gcn_core.state.scene_figures import FORMULA, FigureChoice
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.panels import job_progress
from gcn_ui.session import Session

#: The page waits this many seconds for the list, so that no message flashes up for a view that is at hand.
_BRIEF_WAIT = 0.3
_COLUMN_WIDTH = 250


def show_menu(session: Session, index: int, key: str, run_if_current: Callable[..., None]) -> None:
    """Draw the button "Figures" for the open deck's scene at ``index``.

    Parameters
    ----------
    key
        Begins the keys of the menu's widgets. It must change when the deck is changed by other means.
    run_if_current
        Runs an edit of the deck, unless the deck has changed since the menu was drawn.
    """
    menu = st.popover(_("Figures"), key="scene-figures", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(horizontal=True, width="content"):
        scene = session.tab_state.decks.deck.scenes[index]
        for is_answer in (False, True) if scene.has_answer else (False,):
            with st.container(width=_COLUMN_WIDTH, gap="xxsmall"):
                _FigureList(session, index, is_answer, f"{key}-{is_answer}", run_if_current).show()


@dataclass(frozen=True)
class _FigureList:
    """A box to tick for each figure of a scene, or of its answer."""

    session: Session
    index: int
    is_answer: bool
    key: str
    run_if_current: Callable[..., None]

    @property
    def scene(self) -> Scene:
        return self.session.tab_state.decks.deck.scenes[self.index]

    @property
    def picture(self) -> Scene:
        return self.scene.with_reveal_applied() if self.is_answer else self.scene

    def show(self) -> None:
        st.caption(_("The answer shows") if self.is_answer else _("The scene shows"))
        job = self._listing()
        job.wait(_BRIEF_WAIT)
        if job.busy:
            job_progress.rerun_when(lambda: not job.busy)
            st.text(_("Finding this view's figures."))
        elif job.latest is None or not job.latest.offered:
            st.text(job.error or _("This view has no figures."))
        else:
            self._show_boxes(job.latest)

    def _listing(self) -> Job[FigureChoice]:
        listings = self.session.figure_listings
        key = thumbnail_key(self.picture)
        if key not in listings:
            listings[key] = scene_figures.figure_choice_job(self.picture)
        return listings[key]

    def _show_boxes(self, choice: FigureChoice) -> None:
        for name in choice.offered:
            is_shown = name in choice.shown
            st.checkbox(
                _("The formula") if name == FORMULA else figure_title(name),
                value=is_shown,
                key=controls.watch_field(
                    f"{self.key}-{name}-{is_shown}", is_shown, partial(self._switch, choice, name)
                ),
                disabled=name != FORMULA and set(choice.shown) - {FORMULA} == {name},
            )
        if self.is_answer and "figures" in self.scene.reveal:
            controls.button(_("Same as the scene"), partial(self._save, None))
        elif not self.is_answer and self.scene.settings.figures:
            controls.button(_("As many as fit"), partial(self._save, ()))

    def _switch(self, choice: FigureChoice, name: str, is_shown: bool) -> None:
        # Another box may have been ticked since this one was drawn.
        named = tuple(offered for offered in choice.offered if offered in self.picture.settings.figures)
        if set(named) - {FORMULA}:
            choice = choice._replace(shown=named)
        self._save(choice.with_figure(name, is_shown))

    def _save(self, names: tuple[str, ...] | None) -> None:
        def save() -> None:
            if self.is_answer:
                changed = scene_figures.with_answer_figures(self.scene, names)
            else:
                changed = scene_figures.with_figures(self.scene, names or ())
            self.session.tab_state.decks.replace_scene(self.index, changed)

        # As with typing, the widgets keep their keys, so that a quick second click counts too.
        self.run_if_current(save, typed=True)
