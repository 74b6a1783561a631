"""The views of the Matrices page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.matrices import derivation, filters
from gcn_core.lessons.matrices.views import layer_view, operator_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Matrices"),
    {
        "operator": ViewSpec("Â", operator_view),
        "layer": ViewSpec(N_("One layer"), layer_view),
        "derive": ViewSpec(N_("Why this Â"), derivation.derivation_view),
        "filters": ViewSpec(N_("Filters"), filters.filters_view, on_click=filters.changes_for_click),
    },
    {"graph": "worked", "node": "1", "sender": "2"},
    {
        "product": {"view": "operator", "figures": ("formula", "a-hat", "product")},
        "compare": {"view": "derive", "five": True},
        "spectrum": {"view": "filters", "lens": "powers"},
        "powers": {"view": "filters", "lens": "powers", "figures": ("formula", "network", "power")},
    },
)
