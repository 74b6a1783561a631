"""The controls of the Filters view."""

import streamlit as st

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.matrices.filters import shows_powers
from gcn_core.lessons.matrices.settings import SIGNALS
from gcn_core.maths.filters import TARGET_FILTERS
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session


def controls_of(session: Session, context: ViewContext[Settings]) -> None:
    settings = context.settings
    if shows_powers(context):
        controls.slider("power", _("Power k"), 1, MAX_LAYERS)
    elif settings.lens == "fit":
        controls.select("target", _("Filter"), TARGET_FILTERS)
    else:
        controls.select("signal", _("Signal"), SIGNALS)
        if settings.signal == "feature":
            controls.number("signal_feature", _("Column of X"), 1, max(context.graph.inputs.shape[1], 1))
        controls.slider("signal_noise", _("Noise"), 0.0, 2.0, 0.1)
        if settings.paint:
            st.button(_("Wipe the paint"), on_click=session.change_settings, args=({"paint": ""},))
