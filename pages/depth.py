"""Over-smoothing: seen, measured, predicted and cured."""

import streamlit as st

from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.setup import ACTIVATIONS, MAX_LAYERS
from gcn_core.lessons.depth.views import KIPF_KARATE, OVERLAYS, SHOWN_AS, SOURCES
from gcn_core.maths.measures import MEASURES
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import N_, _
from gcn_ui import controls, frame
from gcn_ui.panels import job_progress, sidebar

session, context, view, room = frame.begin()
settings = context.settings
cures = (view, settings.overlay) == ("measure", "remedies")
trained = settings.shows_trained and bool(context.graph.classes)

with st.sidebar:
    controls.select("source", _("Layers of"), SOURCES)
    with st.container():
        if view == "watch":
            controls.select("shown_as", _("Show"), SHOWN_AS)
            if settings.shown_as == "numbers":
                controls.slider("layer", _("Layer"), 0, MAX_LAYERS)
            elif settings.shown_as == "strip":
                controls.layers("strip", _("Layers shown"), MAX_LAYERS, 6)
        elif view == "measure":
            others = {key: each.title for key, each in MEASURES.items() if key != "energy"}
            if cures:
                others = {"energy": N_("Over-smoothing")} | others
            label = _("Measure") if cures else _("Second measure")
            controls.select(
                "measure", label, others, settings.measure if settings.measure in others else "plain"
            )
            controls.select("overlay", _("Compare"), OVERLAYS)
    with sidebar.folded(session):
        if not trained:
            hint = _("A change to the layer that resists over-smoothing.")
            controls.select("remedy", _("Remedy"), REMEDIES, help=hint)
            controls.slider("depth", _("Layers"), 1, MAX_LAYERS)
        if view != "measure":
            hint = _(
                "Draw only each embedding's direction. Under sym, nodes end with one direction but many "
                "lengths."
            )
            controls.toggle("unit_rows", _("Unit-length rows"), help=hint)
        controls.select("features", _("Features"), FEATURES)
        if settings.source == "untrained":
            controls.slider("scale", _("Weight scale"), 0.05, 4.0, 0.05)
            controls.slider("width", _("Width"), 2, 64)
            controls.select("activation", _("Activation σ"), ACTIVATIONS)
            controls.toggle("bottleneck", _("Last layer of width 2"))
        controls.seed()
        st.button(
            _("Kipf's karate picture"),
            help=_(
                "An untrained three-layer GCN on the karate club, with a seed picked for a clear picture."
            ),
            on_click=session.change_settings,
            args=(KIPF_KARATE,),
        )

if trained:
    job_progress.show_training(session, context, job_progress.finished_training(session, context), live=False)
else:
    frame.show(context)
