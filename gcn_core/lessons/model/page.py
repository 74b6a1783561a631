"""The Model page's only view, with its controls."""

from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, Caption, NodePicker, Number
from gcn_core.lessons.common.settings import MAX_SEED
from gcn_core.lessons.common.shared_controls import features_control, seed_control, split_controls
from gcn_core.lessons.common.specs import Controls, PageSpec, ViewSpec
from gcn_core.lessons.model.settings import MAX_STEPS_TAKEN, ModelSettings
from gcn_core.lessons.model.stages import LAST_FORWARD_STAGE
from gcn_core.lessons.model.views import model_view
from gcn_core.text.translation import N_, _


def _sidebar(context: ViewContext[ModelSettings]) -> Controls:
    if context.graph.n_nodes > MAX_WHOLE:
        yield NodePicker("centre", _("Follow the node"), context.graph)


def _more(context: ViewContext[ModelSettings]) -> Controls:
    yield features_control()
    yield from split_controls(context)
    yield seed_control(_("Seed of the weights"))
    yield Number("rate", _("Learning rate η"), 1e-6, 1e6, step=0.1, format="%g")


def _toolbar(context: ViewContext[ModelSettings]) -> Controls:
    steps_taken = context.settings.taken
    shows_whole_graph = context.graph.n_nodes <= MAX_WHOLE
    yield Button(
        _("Next step"),
        {"taken": steps_taken + 1, "phase": LAST_FORWARD_STAGE},
        help=_("Keep the updated weights, and look at the step after this one."),
        disabled=steps_taken >= MAX_STEPS_TAKEN,
    )
    if steps_taken:
        yield Button(_("First step"), {"taken": 0, "phase": LAST_FORWARD_STAGE})
    elif shows_whole_graph:
        next_seed = (context.settings.seed + 1) % (MAX_SEED + 1)
        yield Button(_("Other weights"), {"seed": next_seed}, help=_("Draw new weights, from the next seed."))
    if shows_whole_graph:
        hint = _("Click a number or node for its arithmetic. Type over X, Y, W or η.")
        yield Caption(hint, full_width=False)


PAGE = PageSpec(
    N_("Model"),
    {
        "step": ViewSpec(
            N_("One step"), model_view, sidebar=_sidebar, more=_more, toolbar=_toolbar, toolbar_in_talk=False
        )
    },
    example={"graph": "worked", "norm": "row"},
)
