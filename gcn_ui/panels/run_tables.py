"""The folded tables under a training: every run on this graph, and every node's prediction."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from gcn_core.figures.theme import RUN_COLOURS
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.learning.diagnosis.performance import describe_largest_class
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.findings import Split
from gcn_core.lessons.train.run_log import RunEntry, is_comparable, predictions_table
from gcn_core.lessons.train.run_tables import row_name, row_result, runs_table
from gcn_core.lessons.train.tasks import node_task, task_of
from gcn_core.runtime.cache import cached
from gcn_core.state.training import Training
from gcn_core.text.translation import _
from gcn_ui import bridge, controls
from gcn_ui.panels.training import is_under_way
from gcn_ui.session import Session

#: The heights in pixels of a row of the predictions, of their header, and of the whole table at most.
_ROW_HEIGHT = 36
_HEADER_HEIGHT = 38
_MAX_TABLE_HEIGHT = 300


def show_tables(session: Session, context: ViewContext[Settings], job: Training) -> None:
    """Draw the tables, unless a training is under way. The predictions are made only once unfolded."""
    with st.container(key="hide-in-talk-tables"):
        if is_under_way(job):
            return
        learns_nodes = context.settings.learns_nodes
        title = _("All runs, and the prediction for each node") if learns_nodes else _("All runs")
        section = st.expander(title, key="tables", on_change="rerun")
        with section:
            _show_runs(session, context)
            if learns_nodes and section.open:
                _show_predictions(context, job)


def _show_runs(session: Session, context: ViewContext[Settings]) -> None:
    entries = session.runs.entries(context)
    run_log = session.runs.run_log
    fingerprint = task_of(context).fingerprint
    can_undo = run_log.last_deleted(fingerprint) is not None
    if not entries and not can_undo:
        if session.talk is None and session.tab_state.own_runs.has_stored_runs:
            st.caption(
                _(
                    "There are no runs on this graph yet. Runs on other graphs, or on this one before an "
                    "edit, are kept with those graphs."
                )
            )
        return
    with st.container(key="runs", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{_('Runs on this graph')}**", width="stretch")
            if can_undo:
                controls.button(_("Undo delete"), partial(run_log.undelete, fingerprint), once="undelete-run")
            if entries:
                bridge.download_button(
                    _("Runs (CSV)"), lambda: runs_table(entries, context).csv_file(), "runs.csv"
                )
        for entry in entries:
            name = row_name(entry.run, context)
            _show_run(session, entry, name, can_be_drawn=is_comparable(entry.run, fingerprint))
        if entries and context.settings.learns_nodes:
            split = Split.of(context.graph, context.settings.split_rule)
            st.caption(describe_largest_class(split.largest_class_share))


def _show_run(session: Session, entry: RunEntry, name: str, can_be_drawn: bool) -> None:
    """Draw one row: the run's colour, a box that shows or hides its curves, its results, and Delete."""
    run = entry.run
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.html(f'<div class="gcn-swatch" style="background: {RUN_COLOURS[entry.colour]}"></div>', width=24)
        st.checkbox(
            name.replace("_", r"\_"),  # A label is Markdown, and the name of a user's model may have these.
            value=entry.shown and can_be_drawn,
            key=f"show-{id(entry)}-{entry.shown}-{can_be_drawn}",
            disabled=not can_be_drawn,
            on_change=_set_shown,
            args=(entry, not entry.shown),
            width=230,
            wrap=True,
        )
        st.text(entry.settings_text, width="stretch")
        st.text(entry.state_text, width=170)
        st.text(row_result(run), width=78)
        st.button(_("Delete"), key=f"once-delete-{id(entry)}", on_click=session.runs.delete, args=(run,))


def _set_shown(entry: RunEntry, shown: bool) -> None:
    entry.shown = shown


def _show_predictions(context: ViewContext[Settings], job: Training) -> None:
    run = job.result
    if run is None or run.probabilities is None or not np.isfinite(run.probabilities).all():
        return
    graph = node_task(context).graph
    table = cached(("predictions", run.key), partial(predictions_table, graph, run.probabilities))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{_('The prediction for each node')}**", width="content")
        bridge.download_button(_("Predictions (CSV)"), table.csv_file, "predictions.csv")
    percentage_bar = st.column_config.ProgressColumn(min_value=0, max_value=100, format="%.1f%%")
    st.dataframe(
        _prediction_columns(table, context.graph),
        height=min(_HEADER_HEIGHT + _ROW_HEIGHT * len(table.rows), _MAX_TABLE_HEIGHT),
        column_config={_("Probability"): percentage_bar},
    )


def _prediction_columns(table: Table, graph: Graph) -> dict[str, list[Any]]:
    """Return the first five columns of a `predictions_table`, in the user's language."""
    class_titles = dict(zip(graph.classes, graph.class_titles, strict=True))
    nodes, labels, roles, predictions, probabilities = zip(*(row[:5] for row in table.rows), strict=True)
    return {
        _("Node"): list(nodes),
        _("Label"): [class_titles.get(name, "") for name in labels],
        _("Split"): [_(role) for role in roles],
        _("Predicted"): [class_titles.get(name, "") for name in predictions],
        _("Probability"): [100 * float(probability) for probability in probabilities],
    }
