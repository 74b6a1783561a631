"""Draw, generate, load and save a graph."""

import streamlit as st

from gcn_core.lessons.graph.sentences import facts
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import backup, graph_editor, loading, saving

session, subject, view, room = frame.begin()

with st.container(key="facts"):
    if view != "load" and not (session.talk and session.talk.scene.task):
        st.text(facts(subject.graph))

with st.container():
    if view == "load":
        loading.load(session)
    elif view == "save":
        saving.save(subject)
        with room:
            backup.menu(session)
    elif view == "tables":
        graph_editor.tables(session)
    elif view == "data":
        graph_editor.node_data(session)

with st.sidebar:
    if view == "near" and subject.graph.n_nodes:
        controls.node("centre", _("Centre"), subject.graph)
        controls.slider("hops", _("Hops"), 1, 3, help=_("A hop is one step along an edge."))
        controls.button(
            _("Take as my graph"), lambda: graph_editor.take_neighbourhood(session, subject), "take-part"
        )
    elif view == "data" and subject.settings.graph not in ("blocks", "regular", "barabasi-albert"):
        controls.seed("graph_seed", _("Graph seed"))
    if view == "data" and session.talk is None:
        graph_editor.other_columns(session)

if view != "load":
    frame.show(subject, graph_editor.canvas_data(session, subject) if view == "network" else None)
