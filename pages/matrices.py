"""Â, how it is made, and why it is made so."""

import streamlit as st

from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.matrices.derivation import DERIVATION_STEPS
from gcn_core.lessons.matrices.filters import shows_powers
from gcn_core.lessons.matrices.settings import LENSES
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import filters, sidebar

session, context, view, room = frame.begin()
settings = context.settings

with st.sidebar:
    with st.container():
        if view == "derive":
            controls.toggle("five", _("All five side by side"))
        elif view == "filters":
            filters.controls_of(session, context)
        if context.graph.n_nodes > MAX_WHOLE and (view != "filters" or shows_powers(context)):
            controls.node("centre", _("Show numbers near"), context.graph)
    with sidebar.folded(session):
        controls.toggle(
            "exact", _("Exact values"), help=_("Fractions and roots, such as 1/√12, or decimals.")
        )
        if context.graph.n_nodes <= MAX_WHOLE:
            controls.node("node", _("Selected node"), context.graph)
        if view == "layer":
            controls.select("features", _("Features"), FEATURES)
            controls.select("activation", _("Activation σ"), ACTIVATIONS)
            controls.seed(label=_("Seed of W"))
        elif view == "filters":
            controls.seed(label=_("Seed of the noise"))

if view == "filters":
    with room:
        controls.segments("lens", _("Show"), LENSES, label_visibility="collapsed")

if view == "derive" and not settings.five:
    at = DERIVATION_STEPS.index(step) if (step := (settings.norm, settings.loops)) in DERIVATION_STEPS else -1
    norm, loops = DERIVATION_STEPS[(at + 1) % len(DERIVATION_STEPS)]
    room.button(
        _("Start from the plain sum") if (norm, loops) == DERIVATION_STEPS[0] else _("Next repair"),
        on_click=session.change_settings,
        args=({"norm": norm, "loops": loops},),
    )

frame.show(context)
