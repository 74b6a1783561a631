"""The views of the Limits page, with their controls."""

from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, Panel, Select
from gcn_core.lessons.common.settings import MAX_SEED
from gcn_core.lessons.common.shared_controls import features_control, seed_control
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, ViewSpec
from gcn_core.lessons.limits.pairs import OWN, PAIRS, SIDEBAR
from gcn_core.lessons.limits.settings import LimitsSettings
from gcn_core.lessons.limits.views import handle_node_click, shuffle_view, tell_apart_view
from gcn_core.text.translation import N_, _


def _next_shuffle(settings: LimitsSettings) -> dict[str, int]:
    return {"shuffles": settings.shuffles % MAX_SEED + 1}


def _shuffle_toolbar(context: ViewContext[LimitsSettings]) -> Controls:
    yield Button(_("Shuffle again"), _next_shuffle(context.settings), primary=True)


def _pair_needs(settings: LimitsSettings) -> Needs:
    return Needs(
        graph=settings.pair == SIDEBAR, nodes=False, operator=False, pair=True, own_pair=settings.pair == OWN
    )


def _pair_toolbar(context: ViewContext[LimitsSettings]) -> Controls:
    if context.settings.pair == SIDEBAR:
        yield Button(_("Rewire again"), _next_shuffle(context.settings))


PAGE = PageSpec(
    N_("Limits"),
    {
        "shuffle": ViewSpec(
            N_("Shuffle"),
            shuffle_view,
            more=lambda context: [features_control(), seed_control(_("Seed of W"))],
            toolbar=_shuffle_toolbar,
        ),
        "apart": ViewSpec(
            N_("Tell apart"),
            tell_apart_view,
            needs=_pair_needs,
            sidebar=lambda context: [Select("pair", _("Pair"), PAIRS), Panel.PAIR_EDITOR],
            more=lambda context: [seed_control(_("Seed of W"))],
            toolbar=_pair_toolbar,
            on_click=handle_node_click,
        ),
    },
    example={"graph": "six-node", "features": "number"},
)
