"""Draws a lesson's page from the `ViewSpec` of its chosen view: the header, the controls and the body.

No view is known here by name. A hand-written part is a member of `Panel` or `Body`, and has one entry in a
table at the end of this module.
"""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from gcn_core.lessons.catalogue import Settings, view_name, view_needs, view_spec
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Panel
from gcn_core.lessons.common.specs import Body, Controls, TrainingMode
from gcn_core.lessons.train.tasks import has_task
from gcn_core.state.training import Training
from gcn_ui import controls, frame, heading
from gcn_ui.panels import (
    experiments,
    graph_editor,
    job_progress,
    loading,
    node_data,
    pair_editor,
    run_tables,
    saving,
    sidebar,
    training,
)
from gcn_ui.session import Session, current_session


@dataclass
class _Page:
    """What the panels and bodies are drawn from, during one run of the page."""

    session: Session
    context: ViewContext[Settings]
    _job: Training | None = None

    @property
    def training_mode(self) -> TrainingMode | None:
        return view_needs(self.session.editor.page, self.context.settings).training

    @property
    def is_live(self) -> bool:
        return self.training_mode is TrainingMode.LIVE

    @property
    def job(self) -> Training:
        """The training that the settings describe. It is set up when it is first needed."""
        return self._job or self.set_up_training()

    def set_up_training(self) -> Training:
        """Find or create the training, and start it if the view calls for that."""
        if self.is_live:
            self._job = job_progress.live_training(self.session, self.context)
        else:
            self._job = job_progress.finished_training(self.session, self.context)
        return self._job


def show() -> None:
    """Draw the current page. This is all that a plain page script calls."""
    session = current_session()
    context = session.context()
    page = _Page(session, context)
    spec = view_spec(session.editor.page, context.settings)

    toolbar = frame.show_header(session, context)
    if spec.body is Body.TRAINING and has_task(context):
        # If this graph cannot be trained on, the error ends the page before it offers controls for that.
        page.set_up_training()
    with st.sidebar:
        # However many controls there are, they take one place. Otherwise the section below would move
        # between runs, and fold up.
        with st.container():
            _draw_controls(page, spec.sidebar(context))
        more = list(spec.more(context))
        if more:
            with sidebar.settings_section(session):
                _draw_controls(page, more)
    if spec.toolbar_in_talk or session.talk is None:
        with toolbar:
            _draw_controls(page, spec.toolbar(context))
    BODIES[spec.body](page)


def _draw_controls(page: _Page, items: Controls) -> None:
    for item in items:
        if isinstance(item, Panel):
            PANELS[item](page)
        else:
            controls.draw(item)


def _show_figures(page: _Page) -> None:
    if page.training_mode is not None and page.context.graph.classes:
        job_progress.show_training(page.session, page.context, page.job, live=page.is_live)
    else:
        frame.show_current_view(page.context)


def _show_training(page: _Page) -> None:
    session, context = page.session, page.context
    if not has_task(context):
        frame.show_current_view(context)  # The view says what is missing.
        return
    training.show_feature_problems(session, context)
    job_progress.show_training(session, context, page.job, live=page.is_live)
    run_tables.show_tables(session, context, page.job)


def _show_experiment(page: _Page) -> None:
    name = view_name(page.session.editor.page, page.context.settings)
    experiments.show_experiment(page.session, page.context, name)


def _show_with_facts(page: _Page, is_editable: bool = False) -> None:
    """Draw the facts about the graph, then any editable tables, then the figures.

    The tables' container is always there, so that the figures keep their place from one view to the next.
    """
    session, context = page.session, page.context
    with st.container(key="facts"):
        graph_editor.show_facts(session, context)
    tables_container = st.container()
    canvas = None
    if is_editable and context.settings.as_tables:
        with tables_container:
            graph_editor.show_tables(session)
    elif is_editable:
        graph_editor.keep_canvas_in_place()
        canvas = graph_editor.canvas_data(session, context)
    frame.show_current_view(context, canvas)


def _show_loading(page: _Page) -> None:
    st.container(key="facts")  # It stays empty, and gives the form the same place as in the other views.
    with st.container():
        loading.show_form(page.session)
    heading.show(page.session.editor, page.session.build_view(page.context))


#: The function that draws each hand-written panel.
PANELS: dict[Panel, Callable[[_Page], None]] = {
    Panel.NODE_COLUMNS: lambda page: node_data.show_column_menus(page.session),
    Panel.OTHER_COLUMNS: lambda page: node_data.show_other_columns(page.session),
    Panel.PAIR_EDITOR: lambda page: pair_editor.show_editor(page.session, page.context),
    Panel.SAVE_GRAPH: lambda page: saving.show_menu(page.session, page.context),
    Panel.TAKE_NEIGHBOURHOOD: lambda page: graph_editor.show_take_button(page.session, page.context),
    Panel.TRAINING_BUTTONS: lambda page: training.show_buttons(page.session, page.context, page.job),
}
#: The function that draws each kind of body.
BODIES: dict[Body, Callable[[_Page], None]] = {
    Body.FIGURES: _show_figures,
    Body.FACTS: _show_with_facts,
    Body.GRAPH_EDITOR: lambda page: _show_with_facts(page, is_editable=True),
    Body.LOAD: _show_loading,
    Body.TRAINING: _show_training,
    Body.EXPERIMENT: _show_experiment,
}
