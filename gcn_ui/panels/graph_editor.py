"""The panels of the Graph page that change nodes and edges: the canvas and the tables."""

from functools import partial
from typing import Any

import streamlit as st

from gcn_core.figures import theme
from gcn_core.figures.classes import class_colours, class_palette, has_class_legend
from gcn_core.graphs.editing import Drawing, edge_rows, feature_texts, node_rows
from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.graphs.node_data import ROLE_NAMES, with_saved_classes
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.graph.page import NETWORK_VIEW
from gcn_core.lessons.graph.sentences import describe_graph
from gcn_core.lessons.graph.views import neighbourhood_of
from gcn_core.state.graph_tables import EditableTable
from gcn_core.text.notation import shorten, shorten_all
from gcn_core.text.translation import _, ngettext
from gcn_ui import controls, frame
from gcn_ui.session import Session

_MAX_CANVAS_LABEL_LENGTH = 12
_MAX_CLASS_NAME_LENGTH = 22
#: In pixels, the tables' header and five rows leave room for the figures under them.
_TABLE_HEIGHT = 168
_ROW_HEIGHT = 26
#: The answer changes with each stroke. With room for two lines, it never moves the canvas under the pointer.
_STEADY_ANSWER_STYLE = "<style>.gcn-answer { min-height: 2.6em; }</style>"
#: The state of an ``st.data_editor`` that the user has not touched.
_NO_EDITS: dict[str, Any] = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}


def show_facts(session: Session, context: ViewContext[Settings]) -> None:
    """Draw one line about the graph, except beside a course's task, where it could give the answer away."""
    if session.talk is None or not session.talk.scene.task:
        st.text(describe_graph(context.graph))


def keep_canvas_in_place() -> None:
    """Give the heading a height that does not depend on the graph."""
    st.html(_STEADY_ANSWER_STYLE)


def canvas_data(session: Session, context: ViewContext[Settings]) -> dict[str, Any] | None:
    """Return the graph in the form that the browser's canvas takes, or None if it is too large to edit."""
    if context.graph.n_nodes > MAX_EDITABLE_NODES:
        return None
    editor = session.editor
    graph = context.base
    rows = node_rows(Drawing(graph, context.positions))
    colours = class_colours(graph, context.placement.nodes)
    nodes = []
    for row, colour, text_colour in zip(rows, colours, theme.text_colours_on(colours), strict=True):
        label = shorten(row["name"], _MAX_CANVAS_LABEL_LENGTH, graph.ids)
        nodes.append(row | {"colour": colour, "ink": text_colour, "label": label})
    return {
        "nodes": nodes,
        "edges": edge_rows(graph),
        "directed": graph.directed,
        "classes": graph.classes,
        "key": _canvas_key(graph),
        "new_node_style": {"colour": theme.NODE, "ink": theme.ON_LIGHT},
        "acknowledged": session.last_acknowledged,
        "framing": f"{session.token} {editor.refit_count}",
        "undo": bool(editor.history_step(back=True)),
        "redo": bool(editor.history_step(back=False)),
    }


def _canvas_key(graph: Graph) -> list[dict[str, Any]]:
    """Return the entries of the key under the canvas: the classes' colours, and a training node's ring."""
    entries: list[dict[str, Any]] = []
    if has_class_legend(graph):
        names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
        for name, colour in zip(names, class_palette(graph), strict=True):
            entries.append({"name": name, "colour": colour, "has_ring": False})
    if graph.split is not None and Role.TRAIN in graph.split:
        entries.append({"name": _("Training node"), "colour": theme.TRANSPARENT, "has_ring": True})
    return entries


def show_tables(session: Session) -> None:
    """Draw the editable tables of nodes and edges. Their other controls go into the sidebar."""
    graph = session.editor.drawing().graph
    if graph.n_nodes > MAX_EDITABLE_NODES:
        st.info(
            ngettext(
                "Only graphs of up to {n} node can be edited. To edit a part of this one, open "
                "Neighbourhood and press “Copy to my graphs”.",
                "Only graphs of up to {n} nodes can be edited. To edit a part of this one, open "
                "Neighbourhood and press “Copy to my graphs”.",
                MAX_EDITABLE_NODES,
            )
        )
        return
    graph_tables = session.tab_state.tables
    dtypes = _column_dtypes(graph)
    for name, column in zip(graph_tables.tables, st.columns([0.56, 0.44]), strict=True):
        with column:
            _show_table(session, name, dtypes[name])
    if graph_tables.pending_reason:
        frame.show_problem(graph_tables.pending_reason)
    with st.sidebar, st.container():
        _show_table_controls(session, graph)


def _show_table_controls(session: Session, graph: Graph) -> None:
    graph_tables = session.tab_state.tables
    key = f"directed-{graph_tables.tables['edges'].key}"
    controls.watch_field(key, graph.directed, graph_tables.set_directed)
    st.toggle(
        _("Directed"), graph.directed, key, help=_("Each edge is an arrow from its source to its target.")
    )
    can_undo = bool(graph_tables.pending_reason or session.editor.history_step(back=True))
    controls.button(_("Undo"), graph_tables.undo, disabled=not can_undo)
    st.caption(
        _(
            "The left table lists the nodes, and the right one is the edge list. Select a cell and press "
            "Enter to edit it. Use a table's last row to add a node or an edge. An edge to a name that does "
            "not exist yet also creates that node."
        )
    )


def _show_table(session: Session, name: str, dtypes: dict[str, str]) -> None:
    import pandas as pd  # It is slow to import, and only this view needs it.

    graph_tables = session.tab_state.tables
    if graph_tables.tables[name].key not in st.session_state:
        # The user has been on another view, so Streamlit has dropped the widget with its edits.
        graph_tables.tables[name] = EditableTable(graph_tables.tables[name].rows)
    table = graph_tables.tables[name]

    def apply_edits(key: str, edits: dict[str, Any]) -> None:
        # Edits count from a table's first rows, so they mean nothing once it has been replaced.
        if graph_tables.tables[name].key == key:
            graph_tables.edit(name, edits)

    st.data_editor(
        pd.DataFrame(table.initial_rows, columns=list(dtypes)).astype(dtypes),
        column_config=_column_config(),
        key=controls.watch_field(table.key, _NO_EDITS, partial(apply_edits, table.key)),
        num_rows="dynamic",
        hide_index=True,
        height=_TABLE_HEIGHT,
        row_height=_ROW_HEIGHT,
    )


def _column_dtypes(graph: Graph) -> dict[str, dict[str, str]]:
    """Return the columns of each table, with their pandas types."""
    node_columns = {"name": "string", "class": "string", "split": "string"}
    if feature_texts(graph) is not None:
        node_columns["features"] = "string"
    return {"nodes": node_columns, "edges": {"source": "string", "target": "string", "weight": "float64"}}


def _column_config() -> dict[str, Any]:
    return {
        "name": _("name"),
        "class": _("class"),
        "split": st.column_config.SelectboxColumn(
            _("split"), options=ROLE_NAMES[1:], format_func=lambda role: _(str(role))
        ),
        "features": st.column_config.TextColumn(
            _("features"),
            help=_("Type numbers separated by spaces, such as 1 0.5. Every node needs equally many."),
        ),
        "source": _("source"),
        "target": _("target"),
        "weight": _("weight"),
    }


def show_take_button(session: Session, context: ViewContext[Settings]) -> None:
    """Draw the button that adds the neighbourhood on view to the user's graphs, and opens it."""

    def take() -> None:
        nodes = neighbourhood_of(context).nodes
        part = with_saved_classes(context.graph.subgraph(nodes))
        session.editor.add(Drawing(part), _("Part of {graph}", graph=session.editor.title))
        session.change_settings({"view": NETWORK_VIEW})

    hint = _("Makes the nodes in the picture into a graph of your own, which you can edit.")
    controls.button(_("Copy to my graphs"), take, once="take-part", help=hint)
