"""The views of the Train page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.train import links, molecules
from gcn_core.lessons.train.views import live_view, nodes_view, results_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Train"),
    {
        "live": ViewSpec(N_("Training"), live_view),
        "results": ViewSpec(N_("Results"), results_view),
        "nodes": ViewSpec(N_("Nodes"), nodes_view),
        "links": ViewSpec(N_("Links"), links.links_view, on_click=links.handle_node_click),
        "molecules": ViewSpec(N_("Molecules"), molecules.molecules_view, needs_nodes=False),
    },
    {"graph": "cora"},
)
