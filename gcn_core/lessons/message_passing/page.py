"""The views of the Message passing page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.message_passing.views import race, reach, steps
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Message passing"),
    {
        "steps": ViewSpec(N_("Three steps"), steps),
        "reach": ViewSpec(N_("Receptive field"), reach),
        "race": ViewSpec(N_("Loop against matrix"), race, needs_nodes=False),
    },
    {"graph": "worked", "node": "1", "stage": 3},
)
