"""The views of the Limits page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.limits.views import handle_node_click, shuffle_view, tell_apart_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Limits"),
    {
        "shuffle": ViewSpec(N_("Shuffle"), shuffle_view),
        "apart": ViewSpec(N_("Tell apart"), tell_apart_view, needs_nodes=False, on_click=handle_node_click),
    },
    {"graph": "six-node", "features": "number"},
)
