"""The view of one node: why it gets its prediction, what it attends to, or what a new one would get."""

from gcn_core.graphs.graph import Array
from gcn_core.learning.run import Run
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import NodePicker, Segments
from gcn_core.lessons.common.specs import Controls
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.new_node import view as new_node
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.views import with_finished_run
from gcn_core.lessons.train.why import controls as why_controls
from gcn_core.lessons.train.why.views import attention_view, explanation_view
from gcn_core.text.translation import N_, _

_LENSES = {"effects": N_("Effects"), "attention": N_("Attention"), "new": N_("New node")}


@with_finished_run
def one_node_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    """Build the picture that the settings choose."""
    lens = context.settings.node_lens
    if lens == "attention":
        return attention_view(context, run)
    if run.setup.reuse_problem:
        return View(answer=run.setup.reuse_problem)
    if lens == "new":
        return new_node.new_node_view(context, run)
    return explanation_view(context, run)


def sidebar(context: ViewContext[TrainSettings]) -> Controls:
    """Yield the choice of picture and of node, and then that picture's controls."""
    yield Segments("node_lens", _("Show"), _LENSES, show_label=False, full_width=True)
    if context.settings.node_lens == "new":
        yield NodePicker("node", _("Copy the features of"), context.graph)
        yield from new_node.sidebar(context)
    else:
        yield NodePicker("node", _("Node"), context.graph)
        yield from why_controls.sidebar(context)
