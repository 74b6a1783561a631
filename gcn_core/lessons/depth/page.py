"""The views of the Depth page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.depth.views import measure_view, predict_view, watch_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Depth"),
    {
        "watch": ViewSpec(
            N_("Watch"),
            watch_view,
            still_of=lambda settings: {"layer"} if settings.shown_as == "numbers" else set(),
        ),
        "measure": ViewSpec(N_("Measure and cure"), measure_view),
        "predict": ViewSpec(N_("Predict"), predict_view),
    },
    {"graph": "karate"},
    {
        "strip": {"view": "watch", "shown_as": "strip"},
        "raw": {"view": "watch", "shown_as": "numbers"},
        "cure": {"view": "measure", "overlay": "remedies"},
    },
)
