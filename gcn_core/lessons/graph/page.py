"""The views of the Graph page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.graph.views import near, node_data, overview
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Graph"),
    {
        "network": ViewSpec(N_("Network"), overview, needs_nodes=False),
        "near": ViewSpec(N_("Neighbourhood"), near),
        "tables": ViewSpec(N_("Tables"), overview),
        "data": ViewSpec(N_("Features and labels"), node_data),
        "load": ViewSpec(N_("Load")),
        "save": ViewSpec(N_("Save")),
    },
)
