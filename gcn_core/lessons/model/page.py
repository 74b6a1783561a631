"""The views of the Model page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.model.views import model_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Model"), {"step": ViewSpec(N_("One step"), model_view)}, {"graph": "worked", "norm": "row"}
)
