"""The views of the Model page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.model.views import whole_model
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Model"), {"step": ViewSpec(N_("One step"), whole_model)}, {"graph": "worked", "norm": "row"}
)
