"""The views of the Message passing page, with their controls."""

from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, NodePicker, Segments, Select, Slider
from gcn_core.lessons.common.shared_controls import activation_control, features_control, seed_control
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.common.view import View
from gcn_core.lessons.message_passing.sampling.views import growth_view, sample_view
from gcn_core.lessons.message_passing.settings import (
    MAX_FIRST_FAN_OUT,
    MAX_LATER_FAN_OUT,
    REACH_MODES,
    PassingSettings,
)
from gcn_core.lessons.message_passing.views import compare_with_gcn, race_view, reach_view, steps_view
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule
from gcn_core.text.translation import N_, _

_GCN_RULE = LayerRule()
#: The settings that make the three steps a GCN layer.
_GCN_LAYER = {
    "message": _GCN_RULE.message,
    "aggregate": _GCN_RULE.aggregate,
    "update": _GCN_RULE.update,
    "norm": "sym",
    "loops": True,
}
_REACH_BUILDERS = {"field": reach_view, "growth": growth_view, "sample": sample_view}
_REACH_TOPICS = {
    "field": Topic(N_("Which nodes can affect a node's embedding?"), ("receptive-field",)),
    "growth": Topic(N_("How many nodes does one embedding need?"), ("receptive-field", "fan-out")),
    "sample": Topic(N_("Can a few neighbours stand in for all?"), ("neighbour-sampling", "fan-out")),
}


def _steps_more(context: ViewContext[PassingSettings]) -> Controls:
    yield NodePicker("node", _("Node"), context.graph)
    yield Select("message", _("Message"), MESSAGES)
    yield Select("update", _("Update"), UPDATES)
    yield features_control()
    if context.settings.update == "linear":
        yield activation_control()
    yield seed_control(_("Seed of the weights"))


def _steps_toolbar(context: ViewContext[PassingSettings]) -> Controls:
    if context.graph.n_nodes and compare_with_gcn(context).kind != "gcn":
        yield Button(_("Make it a GCN layer"), _GCN_LAYER)


def _build_reach(context: ViewContext[PassingSettings]) -> View:
    return _REACH_BUILDERS[context.settings.reach_mode](context)


def _reach_sidebar(context: ViewContext[PassingSettings]) -> Controls:
    settings = context.settings
    yield Slider("hops", _("Layers in the tree"), 1, 3)
    if settings.reach_mode == "field":
        return
    hint = _("The most neighbours that the node itself samples.")
    yield Slider("first_fan_out", _("Fan-out at hop 1"), 1, MAX_FIRST_FAN_OUT, help=hint)
    if settings.reach_mode == "growth" or settings.hops > 1:
        hint = _("The most neighbours that each sampled node samples in turn.")
        yield Slider("later_fan_out", _("Fan-out at later hops"), 1, MAX_LATER_FAN_OUT, help=hint)


def _reach_more(context: ViewContext[PassingSettings]) -> Controls:
    if context.settings.reach_mode != "growth":
        yield NodePicker("node", _("Node"), context.graph)


def _reach_toolbar(context: ViewContext[PassingSettings]) -> Controls:
    yield Segments("reach_mode", _("Show"), REACH_MODES, show_label=False)
    if context.settings.reach_mode == "sample":
        yield Button(_("Draw again"), {"draw": context.settings.draw + 1})


PAGE = PageSpec(
    N_("Message passing"),
    {
        "steps": ViewSpec(
            N_("Three steps"),
            steps_view,
            topic=Topic(N_("How does message passing update one node?"), ("message-passing", "aggregation")),
            sidebar=lambda context: [Select("aggregate", _("Aggregation"), AGGREGATORS)],
            more=_steps_more,
            toolbar=_steps_toolbar,
            is_quick=True,
        ),
        "reach": ViewSpec(
            N_("Receptive field"),
            _build_reach,
            topic=lambda settings: _REACH_TOPICS[settings.reach_mode],
            needs=lambda settings: Needs(operator=settings.reach_mode != "growth"),
            sidebar=_reach_sidebar,
            more=_reach_more,
            toolbar=_reach_toolbar,
        ),
        "race": ViewSpec(
            N_("Loop against matrix"),
            race_view,
            topic=Topic(N_("What is the fastest way to compute a GCN layer?"), ("sparse",)),
            needs=Needs(graph=False, nodes=False),
            toolbar=lambda context: [Button(_("Measure again"), {"heat": context.settings.heat + 1})],
        ),
    },
    example={"graph": "worked", "node": "1", "stage": 3},
)
