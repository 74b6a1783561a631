"""The form on the Deck page that makes a worksheet."""

from functools import partial

import streamlit as st

from gcn_core.export.worksheets import export_worksheets
from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.editing import Drawing
from gcn_core.lessons.common.settings import MAX_SEED
from gcn_core.state import worksheets
from gcn_core.text.translation import _
from gcn_ui import bridge, controls
from gcn_ui.addresses import address_for_links
from gcn_ui.panels import library
from gcn_ui.session import Session

#: The built-in graphs that are small enough for problems that are solved by hand.
_OFFERED_GRAPHS = ("four-node", "six-node", "circles")
_MAX_VARIANTS = 200


def show_form(session: Session) -> None:
    """Draw the choice of graph and seeds, and the buttons that export the sheet or open it as a course."""
    labels = library.graph_labels(session, _("A random graph from the seed"), _OFFERED_GRAPHS)
    st.caption(
        _(
            "Five problems to solve by hand, with worked solutions. Each has a link to this app, which "
            "checks the answer."
        )
    )
    st.selectbox(
        _("Graph"), list(labels), format_func=labels.__getitem__, key=session.menu_key("sheet-graph")
    )
    with st.container(horizontal=True, gap="xsmall"):
        hint = _("The same seed gives the same sheet.")
        st.number_input(_("Seed"), 0, MAX_SEED, key="sheet-seed", help=hint)
        hint = _("How many different worksheets to make. Each uses the next seed.")
        st.number_input(_("Variants"), 1, _MAX_VARIANTS, key="sheet-variants", help=hint)
    with st.container(horizontal=True, gap="xsmall"):
        hint = _("A sheet to print, its solutions, and a page that marks the answers without this app.")
        controls.button(_("For a browser"), partial(_export, session, "html"), once="sheet-html", help=hint)
        controls.button("LaTeX", partial(_export, session, "latex"), once="sheet-latex")
        controls.button(_("Try it here"), partial(_present, session))


def _chosen_drawing(session: Session) -> Drawing | None:
    """Return the graph that is chosen in the form, or None if the seed is to make one."""
    choice = st.session_state[session.menu_key("sheet-graph")]
    if choice in _OFFERED_GRAPHS:
        return Drawing(load_built_in(choice), None)
    return session.editor.graphs.get(choice)


def _export(session: Session, file_format: str) -> None:
    first_seed = st.session_state["sheet-seed"]
    seeds = range(first_seed, first_seed + st.session_state["sheet-variants"])
    task = export_worksheets(seeds, file_format, address_for_links(), _chosen_drawing(session))
    bridge.start_export(session, task, f"worksheet-{first_seed}-{file_format}")


def _present(session: Session) -> None:
    name = worksheets.worksheet_name(st.session_state["sheet-seed"], _chosen_drawing(session))
    session.tab_state.present(name, 0)
