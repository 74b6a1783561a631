"""The views of the Message passing page, with their controls."""

from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, NodePicker, Select, Slider
from gcn_core.lessons.common.shared_controls import activation_control, features_control, seed_control
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.message_passing.settings import PassingSettings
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
        ),
        "reach": ViewSpec(
            N_("Receptive field"),
            reach_view,
            topic=Topic(N_("Which nodes can affect a node's embedding?"), ("receptive-field",)),
            sidebar=lambda context: [Slider("hops", _("Layers in the tree"), 1, 3)],
            more=lambda context: [NodePicker("node", _("Node"), context.graph)],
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
