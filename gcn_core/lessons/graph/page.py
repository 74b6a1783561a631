"""The views of the Graph page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.graph.views import neighbourhood_view, network_view, node_data_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Graph"),
    {
        "network": ViewSpec(N_("Network"), network_view, needs_nodes=False),
        "near": ViewSpec(N_("Neighbourhood"), neighbourhood_view),
        "tables": ViewSpec(N_("Tables"), network_view),
        "data": ViewSpec(N_("Features and labels"), node_data_view),
        "load": ViewSpec(N_("Load")),
        "save": ViewSpec(N_("Save")),
    },
)
