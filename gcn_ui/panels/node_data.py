"""The panels of the Graph page that choose where features and labels come from, and drop other columns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.graphs.graph import Graph
from gcn_core.graphs.node_data import numeric_attributes, with_feature_columns, with_labels
from gcn_core.lessons.common.controls import Toggle
from gcn_core.lessons.common.shared_controls import features_control
from gcn_core.lessons.graph.findings import unused_columns
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

_MAX_PREVIEW_ROWS = 300


def show_form(session: Session) -> None:
    """Draw the choice of features on the left, and the choice of labels on the right."""
    graph = session.editor.drawing().graph
    left, right = st.columns(2)
    with left:
        controls.draw(replace(features_control(), help=_("To type in your own, use the Tables view.")))
        _show_feature_columns(session, graph)
    with right:
        _show_label_column(session, graph)
        hint = _("By the Louvain method.")
        controls.draw(Toggle("communities", _("Labels from detected communities"), help=hint))


def _show_feature_columns(session: Session, graph: Graph) -> None:
    numeric = numeric_attributes(graph)
    if not numeric:
        return
    key = f"columns-{graph.fingerprint}"

    def use_columns() -> None:
        _replace_graph(session, with_feature_columns(graph, st.session_state[key]), {"features": "own"})

    st.multiselect(
        _("Its own are these columns"),
        numeric,
        default=[name for name in graph.feature_names if name in numeric],
        key=key,
        on_change=partial(session.attempt, use_columns),
    )


def _show_label_column(session: Session, graph: Graph) -> None:
    key = f"labels-{graph.fingerprint}"

    def use_column() -> None:
        name = st.session_state[key]
        labelled = with_labels(graph, graph.attributes[name]) if name else graph
        _replace_graph(session, labelled, {})

    st.selectbox(
        _("Labels from a node column"),
        list(graph.attributes),
        index=None,
        key=key,
        placeholder=_("Choose a column") if graph.attributes else _("This graph has no node columns"),
        disabled=not graph.attributes,
        on_change=partial(session.attempt, use_column),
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
        st.caption(_("Other columns: saved with the graph, never shared"))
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
