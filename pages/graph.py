"""Draw, generate, load and save a graph."""

import streamlit as st

from gcn_core.lessons.graph.sentences import describe_graph
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import backup, graph_editor, loading, saving

session, context, view, room = frame.begin()

with st.container(key="facts"):
    if view != "load" and not (session.talk and session.talk.scene.task):
        st.text(describe_graph(context.graph))

with st.container():
    if view == "load":
        loading.load(session)
    elif view == "save":
        saving.save(context)
        with room:
            backup.show_menu(session)
    elif view == "tables":
        graph_editor.tables(session)
    elif view == "data":
        graph_editor.node_data(session)

with st.sidebar:
    if view == "near" and context.graph.n_nodes:
        controls.node("centre", _("Centre"), context.graph)
        controls.slider("hops", _("Hops"), 1, 3, help=_("A hop is one step along an edge."))
        controls.button(
            _("Take as my graph"), lambda: graph_editor.take_neighbourhood(session, context), "take-part"
        )
    elif view == "data" and context.settings.graph not in ("blocks", "regular", "barabasi-albert"):
        controls.seed("graph_seed", _("Graph seed"))
    if view == "data" and session.talk is None:
        graph_editor.other_columns(session)

if view != "load":
    frame.show(context, graph_editor.canvas_data(session, context) if view == "network" else None)
