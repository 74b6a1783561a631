"""Changing the graph: the canvas, the tables, and where features and labels come from."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.figures import theme
from gcn_core.figures.network import class_colours
from gcn_core.graphs.editing import Drawing, edge_rows, feature_texts, node_rows
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.graphs.node_data import (
    FEATURES,
    ROLE_NAMES,
    numeric_attributes,
    with_feature_columns,
    with_labels,
    with_saved_classes,
)
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.graph.findings import unused_columns
from gcn_core.lessons.graph.views import neighbourhood_of
from gcn_core.state.graph_tables import EditableTable
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, ngettext
from gcn_ui import controls, frame
from gcn_ui.session import Session

#: The node columns are shown for so many nodes.
_SHOWN_ROWS = 300
_UNEDITED: dict[str, Any] = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}


def canvas_data(session: Session, context: ViewContext[Settings]) -> dict[str, Any] | None:
    if context.graph.n_nodes > MAX_EDITABLE_NODES:
        return None
    editor, graph = session.editor, context.base
    colours = class_colours(graph, context.placement.nodes)
    looks = zip(
        node_rows(Drawing(graph, context.positions)), colours, theme.text_colours_on(colours), strict=True
    )
    return {
        "nodes": [
            row | {"colour": colour, "ink": ink, "label": shorten(row["name"], 12, graph.ids)}
            for row, colour, ink in looks
        ],
        "edges": edge_rows(graph),
        "directed": graph.directed,
        "classes": graph.classes,
        "new_node_style": {"colour": theme.NODE, "ink": theme.ON_LIGHT},
        "acknowledged": session.last_acknowledged,
        "framing": f"{session.token} {editor.refit_count}",
        "undo": bool(editor.history_step(back=True)),
        "redo": bool(editor.history_step(back=False)),
    }


def tables(session: Session) -> None:
    import pandas as pd

    if session.editor.drawing().graph.n_nodes > MAX_EDITABLE_NODES:
        st.info(
            ngettext(
                "A graph can be edited up to {n} node. Take a neighbourhood of this one to edit it.",
                "A graph can be edited up to {n} nodes. Take a neighbourhood of this one to edit it.",
                MAX_EDITABLE_NODES,
            )
        )
        return
    editing, graph = session.tab_state.tables, session.editor.drawing().graph
    kinds: dict[str, dict[str, type]] = {
        "nodes": {"name": str, "class": str, "split": str}
        | ({"features": str} if feature_texts(graph) is not None else {}),
        "edges": {"source": str, "target": str, "weight": float},
    }
    columns: dict[str, Any] = {
        "name": _("name"),
        "class": _("class"),
        "split": st.column_config.SelectboxColumn(
            _("split"), options=ROLE_NAMES[1:], format_func=lambda role: _(str(role))
        ),
        "features": st.column_config.TextColumn(
            _("features"), help=_("Numbers with spaces between, such as 1 0.5")
        ),
        "source": _("source"),
        "target": _("target"),
        "weight": _("weight"),
    }

    def edit(name: str, key: str, edits: dict[str, Any]) -> None:
        if editing.tables[name].key == key:
            editing.edit(name, edits)

    for (name, table), column in zip(editing.tables.items(), st.columns([0.56, 0.44]), strict=True):
        if table.key not in st.session_state:  # the user has been away, and the editor has forgotten
            table = editing.tables[name] = EditableTable(table.rows)
        rows = pd.DataFrame(table.initial_rows, columns=list(kinds[name]))
        column.data_editor(
            rows.astype({key: "string" if kind is str else kind for key, kind in kinds[name].items()}),
            column_config=columns,
            key=controls.watch_field(table.key, _UNEDITED, partial(edit, name, table.key)),
            num_rows="dynamic",
            hide_index=True,
            height=285,
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.button(
            _("Undo"),
            editing.undo,
            disabled=not (editing.pending_reason or session.editor.history_step(back=True)),
        )
        key = controls.watch_field(
            f"directed-{editing.tables['edges'].key}", graph.directed, editing.set_directed
        )
        st.toggle(_("Directed"), graph.directed, key)
        st.caption(_("Enter edits a cell. The last row adds one; an edge to a new name adds that node."))
    if editing.pending_reason:
        frame.show_problem(editing.pending_reason)


def node_data(session: Session) -> None:
    graph = session.editor.drawing().graph

    def rebuild(key: str, make: Callable[[Any], Graph], **settings: Any) -> None:
        value, editor = st.session_state[key], session.editor
        session.attempt(lambda: editor.edit(replace(editor.drawing(), graph=make(value)), settings))

    left, right = st.columns(2)
    with left:
        controls.select(
            "features", _("Features"), FEATURES, help=_("To type in your own, use the Tables view.")
        )
        if numeric := numeric_attributes(graph):
            key = f"columns-{graph.fingerprint}"
            st.multiselect(
                _("Its own are these columns"),
                numeric,
                [name for name in graph.feature_names if name in numeric],
                key=key,
                on_change=rebuild,
                args=(key, lambda names: with_feature_columns(graph, names)),
                kwargs={"features": "own"},
            )
    with right:
        key = f"labels-{graph.fingerprint}"
        st.selectbox(
            _("Labels from a node column"),
            list(graph.attributes),
            None,
            key=key,
            placeholder=_("Choose a column") if graph.attributes else _("This graph has no node columns"),
            disabled=not graph.attributes,
            on_change=rebuild,
            args=(key, lambda name: with_labels(graph, graph.attributes[name]) if name else graph),
        )
        controls.toggle(
            "communities", _("Labels from detected communities"), help=_("By the Louvain method.")
        )


def other_columns(session: Session) -> None:
    """Shows the node columns that are neither features nor the labels, and lets the user drop them."""
    graph = session.editor.drawing().graph
    names = unused_columns(graph)
    can_undo = bool(session.editor.history_step(back=True))
    if not names and not can_undo:
        return
    key = f"dropped-{graph.fingerprint}"

    def drop() -> None:
        drawing, dropped = session.editor.drawing(), st.session_state.get(key, ())
        kept = {name: cells for name, cells in drawing.graph.attributes.items() if name not in dropped}
        session.editor.edit(replace(drawing, graph=replace(drawing.graph, attributes=kept)))

    chosen = []
    if names:
        st.caption(_("Other columns: saved with the graph, never shared"))
        cells = {name: graph.attributes[name][:_SHOWN_ROWS] for name in names}
        st.dataframe({" ": graph.ids[:_SHOWN_ROWS]} | cells, hide_index=True, height=180, row_height=24)
        label = _("Choose columns to drop")
        chosen = st.multiselect(label, names, key=key, placeholder=label, label_visibility="collapsed")
    with st.container(horizontal=True, gap="xsmall"):
        if chosen:
            controls.button(_("Drop"), drop, once="drop-columns", type="primary")
        if can_undo:
            controls.button(_("Undo"), partial(session.editor.apply_stroke, {"do": "undo"}), once="undo-data")


def take_neighbourhood(session: Session, context: ViewContext[Settings]) -> None:
    nodes = neighbourhood_of(context)[0]
    editor, part = session.editor, with_saved_classes(context.graph.subgraph(nodes))
    editor.add(Drawing(part), _("Part of {graph}", graph=editor.title))
    session.change_settings({"view": "network"})
