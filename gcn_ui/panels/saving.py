"""The buttons that save the graph on view as a file."""

from functools import partial

import streamlit as st

from gcn_core.export.tasks import slugify
from gcn_core.files.graph_files import WRITERS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.text.translation import _, join_sentences
from gcn_ui import bridge


def show_form(context: ViewContext[Settings]) -> None:
    """Draw a download button for each format. Positions are saved only if every node has one."""
    graph = context.graph
    if len(context.placement.nodes) == graph.n_nodes:
        positions = context.placement.points
        contents = _(
            "GraphML and JSON each hold the edges, weights, features, labels and positions, "
            "and load back as the same graph."
        )
    else:
        positions = None
        contents = _(
            "GraphML and JSON each hold the edges, weights, features and labels, "
            "and load back as the same graph."
        )
    st.markdown(join_sentences(contents, _("The two CSV tables do so together.")))
    stem = slugify(graph.name) or "graph"
    with st.container(horizontal=True):
        for ending, (title, write) in WRITERS.items():
            bridge.download_button(
                _(title), partial(write, graph, positions), stem + ending, icon=":material/download:"
            )
