"""Saving the graph on view."""

from functools import partial

import streamlit as st

from gcn_core.export.tasks import slugify
from gcn_core.files.graph_files import WRITERS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.text.translation import _, join_sentences
from gcn_ui import bridge


def save(context: ViewContext[Settings]) -> None:
    graph = context.graph
    whole = len(context.placement.nodes) == graph.n_nodes
    positions = context.placement.points if whole else None
    if whole:
        held = _(
            "GraphML and JSON each hold the edges, weights, features, labels and positions, "
            "and load back as the same graph."
        )
    else:
        held = _(
            "GraphML and JSON each hold the edges, weights, features and labels, "
            "and load back as the same graph."
        )
    st.markdown(join_sentences(held, _("The two CSV tables do so together.")))
    with st.container(horizontal=True):
        for ending, (title, write) in WRITERS.items():
            filename = (slugify(graph.name) or "graph") + ending
            bridge.download_button(
                _(title), partial(write, graph, positions), filename, icon=":material/download:"
            )
