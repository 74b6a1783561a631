"""The panels of the Graph page that choose where features and labels come from, and drop other columns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.graphs.graph import Graph
from gcn_core.graphs.node_data import numeric_attributes, with_feature_columns, with_label_column
from gcn_core.lessons.graph.findings import label_columns, unused_columns
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

_MAX_PREVIEW_ROWS = 300
_LABEL_MENU = "label-column"


def show_column_menus(session: Session) -> None:
    """Draw the menus that take the features and the labels from node columns, if the graph has any."""
    graph = session.editor.drawing().graph
    with st.container():
        _show_feature_columns(session, graph)
    with st.container():
        if graph.attributes:
            _show_label_column(session, graph)


def _show_feature_columns(session: Session, graph: Graph) -> None:
    numeric = numeric_attributes(graph)
    if not numeric:
        return
    key = f"columns-{graph.fingerprint}"

    def use_columns() -> None:
        edited = replace(session.editor.drawing(), graph=with_feature_columns(graph, st.session_state[key]))
        # Features that no column holds could not be chosen again, so their graph stays as it is.
        are_in_columns = bool(graph.feature_names) and set(graph.feature_names) <= set(numeric)
        would_lose_features = graph.features is not None and not are_in_columns
        session.editor.edit(edited, {"features": "own"}, as_copy=would_lose_features)

    st.multiselect(
        _("Features from node columns"),
        numeric,
        default=[name for name in graph.feature_names if name in numeric],
        key=key,
        placeholder=_("Choose columns"),
        help=_("The columns of numbers that you choose become the graph's own features."),
        on_change=partial(session.attempt, use_columns),
    )


def _show_label_column(session: Session, graph: Graph) -> None:
    """Draw the menu of node columns, with the one that gives the labels on view selected."""
    columns = list(graph.attributes)
    sources = label_columns(graph)
    in_use = sources[0] if sources and not session.editor.settings.communities else None
    has_labels_of_its_own = bool(graph.classes) and not sources
    shows_own_labels = has_labels_of_its_own and not session.editor.settings.communities

    def use_column(name: str | None) -> None:
        # Whether or not the column is accepted, the next menu is a new one, which shows what is in use.
        session.field_versions.pop(_LABEL_MENU, None)
        if name is None or session.editor.drawing().graph != graph:
            return
        labelled = graph
        if name not in sources:
            labelled = with_label_column(graph, name, keep_old_labels=has_labels_of_its_own)
        _replace_graph(session, labelled, {"communities": False})

    version = session.field_version(_LABEL_MENU, (graph.fingerprint, in_use))
    st.selectbox(
        _("Labels from a node column"),
        columns,
        index=None if in_use is None else columns.index(in_use),
        key=controls.watch_field(f"{_LABEL_MENU}-{version}", in_use, use_column),
        placeholder=_("The graph's own labels") if shows_own_labels else _("No column is in use"),
        help=_(
            "Each different value in the column becomes a class. The present labels are kept as a column."
        ),
    )


def _replace_graph(session: Session, graph: Graph, changes: Mapping[str, Any]) -> None:
    """Put an edited graph in the place of the one on view, and make these changes to the settings."""
    editor = session.editor
    editor.edit(replace(editor.drawing(), graph=graph), changes)


def show_other_columns(session: Session) -> None:
    """Show the node columns that are neither features nor the labels, and let the user drop them.

    They may be private, so a talk never shows them.
    """
    if session.talk is not None:
        return
    graph = session.editor.drawing().graph
    names = unused_columns(graph)
    can_undo = bool(session.editor.history_step(back=True))
    if not names and not can_undo:
        return
    key = f"dropped-{graph.fingerprint}"
    chosen = []
    if names:
        st.caption(_("These node columns are not in use. They are saved with the graph, but never shared."))
        preview = {" ": graph.ids[:_MAX_PREVIEW_ROWS]}
        preview |= {name: graph.attributes[name][:_MAX_PREVIEW_ROWS] for name in names}
        st.dataframe(preview, hide_index=True, height=180, row_height=24)
        label = _("Choose columns to drop")
        chosen = st.multiselect(label, names, key=key, placeholder=label, label_visibility="collapsed")
    with st.container(horizontal=True, gap="xsmall"):
        if chosen:
            drop = partial(_drop_columns, session, key)
            controls.button(_("Drop"), drop, once="drop-columns", type="primary")
        if can_undo:
            controls.button(_("Undo"), partial(session.editor.apply_stroke, {"do": "undo"}), once="undo-data")


def _drop_columns(session: Session, key: str) -> None:
    """Remove the node columns that are chosen in the widget with this key."""
    graph = session.editor.drawing().graph
    dropped = st.session_state.get(key, ())
    kept = {name: cells for name, cells in graph.attributes.items() if name not in dropped}
    _replace_graph(session, replace(graph, attributes=kept), {})
