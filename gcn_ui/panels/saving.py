"""The Save menu, which downloads the graph on view as a file, or a backup of the whole library."""

from functools import partial

import streamlit as st

from gcn_core.export.tasks import slugify
from gcn_core.files.graph_files import WRITERS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.text.translation import _, join_sentences
from gcn_ui import bridge
from gcn_ui.panels import backup
from gcn_ui.session import Session

_MENU_WIDTH = 420


def show_menu(session: Session, context: ViewContext[Settings]) -> None:
    """Draw the menu. An empty graph has nothing to save, so only the backup is offered with it."""
    with st.popover(_("Save")), st.container(width=_MENU_WIDTH):
        if context.graph.n_nodes:
            _show_formats(context)
        st.markdown(_("**Back up your whole library**"))
        backup.show_controls(session)


def _show_formats(context: ViewContext[Settings]) -> None:
    """Draw a download button for each format. Positions are saved only if every node has one."""
    graph = context.graph
    if len(context.placement.nodes) == graph.n_nodes:
        positions = context.placement.points
        contents = _("A GraphML or JSON file holds the edges, weights, features, labels and positions.")
    else:
        positions = None
        contents = _("A GraphML or JSON file holds the edges, weights, features and labels.")
    st.markdown(_("**Save this graph as a file**"))
    st.caption(join_sentences(contents, _("The two CSV tables hold the same between them.")))
    stem = slugify(graph.name) or "graph"
    with st.container(horizontal=True, gap="xsmall"):
        for ending, (title, write) in WRITERS.items():
            bridge.download_button(
                _(title), partial(write, graph, positions), stem + ending, icon=":material/download:"
            )
