"""The views of the Train page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.train import links, molecules
from gcn_core.lessons.train.views import live, nodes, results
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Train"),
    {
        "live": ViewSpec(N_("Training"), live),
        "results": ViewSpec(N_("Results"), results),
        "nodes": ViewSpec(N_("Nodes"), nodes),
        "links": ViewSpec(N_("Links"), links.links, on_click=links.clicked),
        "molecules": ViewSpec(N_("Molecules"), molecules.molecules, needs_nodes=False),
    },
    {"graph": "cora"},
)
