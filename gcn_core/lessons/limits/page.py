"""The views of the Limits page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.limits.views import clicked, shuffle, tell_apart
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Limits"),
    {
        "shuffle": ViewSpec(N_("Shuffle"), shuffle),
        "apart": ViewSpec(N_("Tell apart"), tell_apart, needs_nodes=False, on_click=clicked),
    },
    {"graph": "six-node", "features": "number"},
)
