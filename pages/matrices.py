"""Â, how it is made, and why it is made so."""

import streamlit as st

from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.setup import ACTIVATIONS, MAX_LAYERS
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.matrices.derivation import STEPS
from gcn_core.text.translation import _
from gcn_ui import controls, frame

session, subject, view, room = frame.begin()
settings = subject.settings

with st.sidebar:
    if view != "spectrum":
        controls.toggle(
            "exact", _("Exact values"), help=_("Fractions and roots, such as 1/√12, or decimals.")
        )
        if subject.graph.n_nodes > MAX_WHOLE:
            controls.node("centre", _("Show numbers near"), subject.graph)
        elif view != "powers":
            controls.node("node", _("Selected node"), subject.graph)
    if view == "layer":
        controls.select("features", _("Features"), FEATURES)
        controls.select("activation", _("Activation σ"), ACTIVATIONS)
        controls.seed(label=_("Seed of W"))
    elif view == "powers":
        controls.slider("power", _("Power k"), 1, MAX_LAYERS)

with st.container(horizontal=True, horizontal_alignment="center", gap="xsmall"):
    if view == "derive":
        for number, (norm, loops) in enumerate(STEPS, 1):
            st.button(
                f"{number} · {_('+ self-loops') if loops else norm}",
                type="primary" if (norm, loops) == (settings.norm, settings.loops) else "secondary",
                on_click=session.change,
                args=({"norm": norm, "loops": loops},),
            )

frame.show(subject)
