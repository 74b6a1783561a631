"""The Model page's only view, with its controls."""

from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, Caption, NodePicker, Number
from gcn_core.lessons.common.settings import MAX_SEED
from gcn_core.lessons.common.shared_controls import features_control, seed_control, split_controls
from gcn_core.lessons.common.specs import Controls, PageSpec, Topic, ViewSpec
from gcn_core.lessons.model.settings import MAX_STEPS_TAKEN, ModelSettings
from gcn_core.lessons.model.stages import LAST_FORWARD_STAGE
from gcn_core.lessons.model.views import model_view
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.translation import N_, _


def _topic(settings: ModelSettings) -> Topic:
    if settings.shows_only_forward_pass:
        return Topic(N_("How does a GCN turn features into predictions?"), ("softmax", "loss"))
    return Topic(N_("How does a GCN learn from its labels?"), ("backpropagation", "gradient"))


def _sidebar(context: ViewContext[ModelSettings]) -> Controls:
    if context.graph.n_nodes > MAX_WHOLE:
        yield NodePicker("centre", _("Show the neighbourhood of"), context.graph)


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
        help=_("Apply the update to the weights, and show the next step of gradient descent."),
        disabled=steps_taken >= MAX_STEPS_TAKEN,
    )
    if steps_taken:
        yield Button(_("Back to step 1"), {"taken": 0, "phase": LAST_FORWARD_STAGE})
    elif shows_whole_graph:
        next_seed = (context.settings.seed + 1) % (MAX_SEED + 1)
        explanation = _("Start from other random weights, drawn with the next seed.")
        yield Button(_("New weights"), {"seed": next_seed}, help=explanation)
    yield Caption(_editing_hint(WorkedModel(context)), full_width=False)


def _editing_hint(model: WorkedModel) -> str:
    if not model.is_whole:
        return _(
            "Click a cell to see how it is computed. X, Y and W cannot be edited on graphs of over {n} "
            "nodes.",
            n=MAX_WHOLE,
        )
    if not model.has_editable_weights:
        return _(
            "Click a cell to see how it is computed. You can edit X, Y and η, but W is too large to edit."
        )
    return _("Click a cell or a node to see how it is computed. You can edit X, Y, W and η.")


PAGE = PageSpec(
    N_("Model"),
    {
        "step": ViewSpec(
            N_("One training step"),
            model_view,
            topic=_topic,
            sidebar=_sidebar,
            more=_more,
            toolbar=_toolbar,
            toolbar_in_talk=False,
        )
    },
    example={"graph": "worked", "norm": "row"},
)
