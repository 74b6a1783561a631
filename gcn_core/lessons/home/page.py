"""The views of the Home page. The text and links around them are in ``pages/home.py``."""

from gcn_core.lessons.common.specs import Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.home.learning_view import learning_view, toggle_label
from gcn_core.lessons.home.mixing_view import mixing_view
from gcn_core.text.translation import N_

LEARNING_VIEW = "learn"

PAGE = PageSpec(
    N_("Home"),
    {
        # The course begins with this view. It is the first, because scenes that name no view mean it.
        "home": ViewSpec(
            N_("Averaging"),
            mixing_view,
            topic=Topic(N_("What happens when each node averages with its neighbours?"), ("aggregation",)),
            needs=Needs(operator=False),
        ),
        LEARNING_VIEW: ViewSpec(
            N_("Learning"),
            learning_view,
            topic=Topic(N_("Can a few labels sort a whole club into its groups?"), ("gcn",)),
            needs=Needs(graph=False, nodes=False, operator=False),
            on_click=toggle_label,
        ),
    },
    example={"view": LEARNING_VIEW},
)
