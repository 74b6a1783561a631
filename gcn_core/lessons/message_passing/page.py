"""The views of the Message passing page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.message_passing.views import race_view, reach_view, steps_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Message passing"),
    {
        "steps": ViewSpec(N_("Three steps"), steps_view),
        "reach": ViewSpec(N_("Receptive field"), reach_view),
        "race": ViewSpec(N_("Loop against matrix"), race_view, needs_nodes=False),
    },
    {"graph": "worked", "node": "1", "stage": 3},
)
