"""Changing the graph: the canvas, the tables, and where features and labels come from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.figures import theme
from gcn_core.figures.network import class_colours
from gcn_core.graphs.editing import Drawing, edge_rows, feature_texts, from_rows, node_rows
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITED
from gcn_core.graphs.node_data import (
    FEATURES,
    ROLE_NAMES,
    numeric_attributes,
    with_feature_columns,
    with_labels,
)
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.graph.views import neighbourhood_of
from gcn_core.text.translation import _, ngettext
from gcn_ui import controls, frame
from gcn_ui.session import Session


def canvas_data(session: Session, subject: Subject[Settings]) -> dict[str, Any] | None:
    if subject.graph.n_nodes > MAX_EDITED:
        return None
    bench, graph = session.bench, subject.base
    colours = class_colours(graph, subject.placement.nodes)
    looks = zip(node_rows(bench.drawing()), colours, theme.text_on(colours), strict=True)
    return {
        "nodes": [row | {"colour": colour, "ink": ink} for row, colour, ink in looks],
        "edges": edge_rows(graph),
        "directed": graph.directed,
        "classes": graph.classes,
        "fresh": {"colour": theme.NODE, "ink": theme.ON_LIGHT},
        "heard": session.heard,
        "framing": f"{session.token} {bench.framing}",
        "undo": bool(bench.past),
        "redo": bool(bench.future),
    }


def tables(session: Session) -> None:
    import pandas as pd

    drawing = session.bench.drawing()
    graph = drawing.graph
    if graph.n_nodes > MAX_EDITED:
        st.info(
            ngettext(
                "A graph can be edited up to {n} node. Take a neighbourhood of this one to edit it.",
                "A graph can be edited up to {n} nodes. Take a neighbourhood of this one to edit it.",
                MAX_EDITED,
            )
        )
        return
    kinds = {"name": str, "class": str, "split": str, "x": float, "y": float, "was": float}
    nodes = pd.DataFrame(node_rows(drawing), columns=list(kinds)).astype(kinds)
    if (texts := feature_texts(graph)) is not None:
        nodes["features"] = pd.Series(texts, dtype=str)
    kinds = {"source": str, "target": str, "weight": float}
    edges = pd.DataFrame(edge_rows(graph), columns=list(kinds)).astype(kinds)
    columns: dict[str, Any] = dict.fromkeys(("x", "y", "was")) | {
        "name": _("name"),
        "class": _("class"),
        "split": st.column_config.SelectboxColumn(_("split"), options=ROLE_NAMES[1:]),
        "features": st.column_config.TextColumn(
            _("features"), help=_("Numbers with spaces between, such as 1 0.5")
        ),
    }
    edge_columns = {"source": _("source"), "target": _("target"), "weight": _("weight")}
    shared: dict[str, Any] = {"num_rows": "dynamic", "hide_index": True, "height": 285}
    with st.form("tables", border=False):
        left, right = st.columns([0.56, 0.44])
        nodes = left.data_editor(nodes, column_config=columns, key=f"nodes-{graph.fingerprint}", **shared)
        edges = right.data_editor(
            edges, column_config=edge_columns, key=f"edges-{graph.fingerprint}", **shared
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            applied = st.form_submit_button(_("Apply"), type="primary")
            directed = st.toggle(_("Directed"), graph.directed, key=f"directed-{graph.fingerprint}")
            st.caption(_("Enter edits a cell. The last row adds one; an edge to a new name adds that node."))
    if applied:
        try:
            session.bench.take(
                from_rows(drawing, nodes.to_dict("records"), edges.to_dict("records"), directed)
            )
        except ExplorerError as error:
            frame.problem(error)
        else:
            if texts is not None and list(nodes["features"].fillna(""))[: len(texts)] != texts:
                session.change({"features": "own"})
            st.rerun()


def node_data(session: Session, subject: Subject[Settings]) -> None:
    graph = subject.base

    def rebuild(key: str, make: Callable[[Any], Graph], **settings: Any) -> None:
        try:
            session.bench.take(replace(session.bench.drawing(), graph=make(st.session_state[key])))
            session.change(settings)
        except ExplorerError as error:
            session.warn(error)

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


def take_neighbourhood(session: Session, subject: Subject[Settings]) -> None:
    nodes = neighbourhood_of(subject)[0]
    name = _("part of {graph}", graph=subject.graph.name)
    part = replace(subject.graph.subgraph(nodes), name=name[:60])
    session.bench.take(Drawing(part), fresh=True)
    session.change({"view": "network"})
