"""The views of the Limits page, with their controls."""

from gcn_core.errors import ExplorerError
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, Panel, Select, Toggle
from gcn_core.lessons.common.settings import MAX_SEED
from gcn_core.lessons.common.shared_controls import features_control, seed_control
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.limits.pairs import OWN, PAIRS, SIDEBAR, name_stem, names_suggest_features
from gcn_core.lessons.limits.settings import LimitsSettings
from gcn_core.lessons.limits.squashing import controls as squashing
from gcn_core.lessons.limits.squashing.view import squashing_view
from gcn_core.lessons.limits.views import handle_node_click, pair_graphs, shuffle_view, tell_apart_view
from gcn_core.text.translation import N_, _


def _next_shuffle(settings: LimitsSettings) -> dict[str, int]:
    return {"shuffles": settings.shuffles % MAX_SEED + 1}


def _shuffle_toolbar(context: ViewContext[LimitsSettings]) -> Controls:
    yield Button(_("Shuffle again"), _next_shuffle(context.settings), primary=True)


def _pair_needs(settings: LimitsSettings) -> Needs:
    return Needs(
        graph=settings.pair == SIDEBAR, nodes=False, operator=False, pair=True, own_pair=settings.pair == OWN
    )


def _pair_sidebar(context: ViewContext[LimitsSettings]) -> Controls:
    yield Select("pair", _("Pair"), PAIRS)
    yield Panel.PAIR_EDITOR
    if context.settings.pair == OWN:
        yield from _letter_features_toggle(context)


def _letter_features_toggle(context: ViewContext[LimitsSettings]) -> Controls:
    """Yield the switch, unless the names would give all nodes the same features anyway."""
    try:
        left, right = pair_graphs(context).values()
    except ExplorerError:
        return  # The view says why there is no pair.
    if len(set(map(name_stem, (*left.ids, *right.ids)))) == 1:
        return
    is_on = context.settings.letter_features
    if is_on is None:
        is_on = names_suggest_features(left, right)
    explanation = _(
        "When this is on, a1 and a2 start with the same features, and b1 with different ones. When it is "
        "off, all nodes start with the same features."
    )
    yield Toggle("letter_features", _("Letters are features"), help=explanation, value=is_on)


def _pair_toolbar(context: ViewContext[LimitsSettings]) -> Controls:
    if context.settings.pair == SIDEBAR:
        explanation = _("Make a new copy in which two random edges swap ends, so that all degrees stay.")
        yield Button(_("Rewire again"), _next_shuffle(context.settings), help=explanation)


PAGE = PageSpec(
    N_("Limits"),
    {
        "shuffle": ViewSpec(
            N_("Node order"),
            shuffle_view,
            topic=Topic(N_("Does the order of the nodes matter to a GCN?"), ("equivariance",)),
            more=lambda context: [features_control(), seed_control(_("Seed of the weights"))],
            toolbar=_shuffle_toolbar,
        ),
        "apart": ViewSpec(
            N_("Telling graphs apart"),
            tell_apart_view,
            topic=Topic(N_("Can message passing tell these two graphs apart?"), ("wl", "aggregation")),
            needs=_pair_needs,
            sidebar=_pair_sidebar,
            more=lambda context: [seed_control(_("Seed of the weights"))],
            toolbar=_pair_toolbar,
            on_click=handle_node_click,
        ),
        "squash": ViewSpec(
            N_("Over-squashing"),
            squashing_view,
            topic=Topic(
                N_("How much of a far node's signal gets through?"), ("over-squashing", "resistance")
            ),
            sidebar=squashing.sidebar,
            more=squashing.node_fields,
            toolbar=squashing.toolbar,
            on_click=squashing.handle_click,
        ),
    },
    example={"graph": "six-node", "features": "number"},
)
