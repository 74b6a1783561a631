"""The Links view: edges are hidden, and an auto-encoder looks for them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.links import Links
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train import answers, sentences, task_sentences
from gcn_core.lessons.train.findings import LinkRecovery, PairScore, hidden_edge_mask
from gcn_core.lessons.train.link_figures import add_link_panels
from gcn_core.lessons.train.live_figure import HEIGHT_ABOVE_HINT, MAX_WHOLE_NODES, live_chart, part_around
from gcn_core.lessons.train.run_log import is_over
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import cached_layer_outputs, link_task
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

#: An untrained model whose AUC is higher than this is clearly better than chance.
_ABOVE_CHANCE = 0.65
#: A node with more neighbours than this would crowd the picture that is centred on it.
_MAX_CENTRE_DEGREE = 12


def links_view(context: ViewContext[TrainSettings]) -> View:
    """Show link prediction as it trains, and the score of the pair of nodes that has been clicked."""
    if not context.runs:
        return View(answer=_(answers.NOT_TRAINED))
    task = link_task(context)
    run = context.runs[0]
    indices = [context.node_index(context.settings.node), context.node_index(context.settings.partner)]
    clicked = [node for node in indices if node is not None]

    placement = _drawn_part(context, task, clicked)
    add_panels = partial(add_link_panels, task=task, placement=placement, run=run, clicked=clicked)
    answer, caption = _describe_run(task, run)
    chart = live_chart(
        context, task, add_panels, caption, task_sentences.describe_link_progress, height=HEIGHT_ABOVE_HINT
    )
    formula = (
        rf"H' = {run.setup.architecture.formula} \qquad Z = H^{{({run.setup.layers})}} \qquad "
        r"p_{ij} = \mathrm{sigmoid}(z_i \cdot z_j)"
    )
    notes = [_describe_clicked_pair(context, task, run, clicked), *run.setup.notices, run.fallback]
    return View([[chart]], formula, notes, footnotes=[_footnote(context, task, run, clicked)], answer=answer)


def _describe_run(task: Links, run: Run) -> tuple[str, str]:
    """Return the view's answer and the chart's caption."""
    if not is_over(run):
        caption = task_sentences.describe_link_progress(run)
        if not run.steps and run.history["validation_accuracy"][0] > _ABOVE_CHANCE:
            caption = join_sentences(caption, _("Even random weights give nearby nodes similar embeddings."))
        return task_sentences.describe_link_task(task), caption
    if run.diverged:
        return sentences.describe_ending(run), ""
    recovery = LinkRecovery.of(task, run)
    return task_sentences.describe_link_result(recovery), task_sentences.describe_recovery(recovery)


def _describe_clicked_pair(
    context: ViewContext[TrainSettings], task: Links, run: Run, clicked: list[int]
) -> str:
    if not clicked or run.diverged:
        return ""
    if not is_over(run):
        return _("The selected pair gets its score when the training has finished.")
    if len(set(clicked)) < 2:
        return ""
    names = [context.graph.ids[node] for node in clicked]
    z = cached_layer_outputs(task, run)[-1].astype(float)
    return task_sentences.describe_pair(PairScore.of(context.graph, task, z, clicked), names)


def _footnote(context: ViewContext[TrainSettings], task: Links, run: Run, clicked: list[int]) -> str:
    parts = []
    if is_over(run) and not run.diverged:
        if len(set(clicked)) == 1:
            parts.append(_("Click a second node to see the score of the pair."))
        else:
            parts.append(_("Click two nodes to mark them in purple and see their score."))
        parts.append(sentences.describe_ending(run))
    parts.append(task_sentences.describe_hidden_edges(task))
    if context.graph.features is None:
        parts.append(sentences.describe_inputs(context.graph, context.base))
    if context.graph.directed:
        parts.append(_("An edge is hidden in both directions, and a pair's score ignores direction."))
    return join_sentences(*parts)


def handle_node_click(settings: TrainSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the changes for a click: a second node completes the pair, and a third begins another."""
    if settings.node == changes["node"] and not settings.partner:
        return {"node": ""}
    if settings.node and not settings.partner:
        return {"partner": changes["node"]}
    return {"node": changes["node"], "partner": ""}


def _drawn_part(context: ViewContext[TrainSettings], task: Links, clicked: list[int]) -> Placement:
    """Return a small graph whole, and of a large one the nodes round one that has lost many edges.

    If the first clicked node lies elsewhere, the part is centred on that one instead.
    """
    graph = context.graph
    if graph.n_nodes <= MAX_WHOLE_NODES:
        return context.placement

    def find() -> Placement:
        n_lost = np.bincount(task.pairs[hidden_edge_mask(task)].ravel(), minlength=graph.n_nodes)
        degrees = np.diff(graph.adjacency.indptr)
        centre = int(np.where(degrees <= _MAX_CENTRE_DEGREE, n_lost, 0).argmax())
        return part_around(context, centre)

    default = cached(("part", task.fingerprint), find)
    if not clicked or clicked[0] in default.nodes:
        return default
    return part_around(context, clicked[0])
