"""The views of the Home page. The text and links around them are in ``pages/home.py``."""

from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, Caption
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.home.learning_view import learning_view, toggle_label
from gcn_core.lessons.home.mixing_view import mixing_view
from gcn_core.lessons.home.settings import FIRST_LABELS, HomeSettings
from gcn_core.text.translation import N_, _


def _learning_sidebar(context: ViewContext[HomeSettings]) -> Controls:
    yield Caption(
        _(
            "Here each node is a member of a karate club, and each edge is a friendship. The GCN is told the "
            "group of the ringed members only. It gives every member an **embedding**, a short list of "
            "numbers, and predicts the group from that."
        )
    )
    if context.settings.labelled != FIRST_LABELS:
        yield Button(_("Back to four labels"), {"labelled": FIRST_LABELS})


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
        "learn": ViewSpec(
            N_("Learning"),
            learning_view,
            topic=Topic(N_("Can a few labels sort a whole club into its groups?"), ("gcn",)),
            needs=Needs(graph=False, nodes=False, operator=False),
            sidebar=_learning_sidebar,
            on_click=toggle_label,
        ),
    },
    example={"view": "learn"},
)
