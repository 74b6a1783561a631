"""Making a problem sheet."""

import streamlit as st

from gcn_core.export.worksheets import export_worksheets
from gcn_core.graphs.datasets import DATASETS, load_built_in
from gcn_core.graphs.editing import Drawing
from gcn_core.state import worksheets
from gcn_core.text.translation import _
from gcn_ui import bridge, controls
from gcn_ui.addresses import address_for_links
from gcn_ui.panels import library
from gcn_ui.session import Session

_OFFERED = ("four-node", "six-node", "circles")


def maker(session: Session) -> None:
    graphs, state = session.editor.graphs, st.session_state
    mine = {entry: f"★ {name}" for entry, name in graphs.names().items()}
    names = library.distinct(
        {"": _("One from the seed")} | mine | {name: _(DATASETS[name].title) for name in _OFFERED}
    )

    def chosen() -> Drawing | None:
        choice = state["sheet-graph"]
        return Drawing(load_built_in(choice), None) if choice in _OFFERED else graphs.get(choice)

    def download(kind: str) -> None:
        seeds = range(state["sheet-seed"], state["sheet-seed"] + state["sheet-variants"])
        making = export_worksheets(seeds, kind, address_for_links(), chosen())
        bridge.start_export(session, making, f"worksheet-{seeds[0]}-{kind}")

    st.caption(
        _("Five problems to do by hand, with worked solutions. Each links to this app, which marks it.")
    )
    st.selectbox(
        _("Graph"), list(names), format_func=names.__getitem__, key=controls.keep_choice("sheet-graph")
    )
    with st.container(horizontal=True, gap="xsmall"):
        st.number_input(
            _("Seed"), 0, 999_999, key="sheet-seed", help=_("The same seed gives the same sheet.")
        )
        st.number_input(_("Variants"), 1, 200, key="sheet-variants", help=_("Each takes the next seed."))
    with st.container(horizontal=True, gap="xsmall"):
        controls.button(_("For a browser"), lambda: download("html"), "sheet-html")
        controls.button("LaTeX", lambda: download("latex"), "sheet-latex")
        controls.button(
            _("Try it here"),
            lambda: session.tab_state.present(worksheets.worksheet_name(state["sheet-seed"], chosen()), 0),
        )
