"""The Links view: edges are hidden, and an auto-encoder looks for them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Role
from gcn_core.graphs.layout import Placement
from gcn_core.learning.tasks.links import Links
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train import sentences, task_sentences
from gcn_core.lessons.train.findings import LinkRecovery, PairScore
from gcn_core.lessons.train.link_figures import add_link_panels
from gcn_core.lessons.train.live_figure import PART, WHOLE, live_chart
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import cached_layer_outputs, link_task
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

_ABOVE_CHANCE = 0.65


def links_view(context: ViewContext[TrainSettings]) -> View:
    if not context.runs:
        return View()
    task, run, settings = link_task(context), context.runs[0], context.settings
    asked = [node for node in map(context.node_index, (settings.node, settings.partner)) if node is not None]
    pictures = partial(
        add_link_panels, task=task, placement=_part(context, task, asked), run=run, asked=asked
    )
    is_over, answer = run.probabilities is not None, ""
    progress = partial(task_sentences.describe_progress, metric=_(task.metric_title))
    if not is_over:
        caption = progress(run)
        if not run.steps and run.history["validation_accuracy"][0] > _ABOVE_CHANCE:
            caption = join_sentences(
                caption, _("Even random weights give linked nodes embeddings that are alike.")
            )
    elif run.diverged:
        caption = sentences.describe_ending(run)
    else:
        caption = task_sentences.describe_recovery(LinkRecovery.of(task, run))
    if len(set(asked)) == 2 and is_over and not run.diverged:
        names = [context.graph.ids[node] for node in asked]
        z = cached_layer_outputs(task, run)[-1].astype(float)
        answer = task_sentences.describe_pair(PairScore.of(context.graph, task, z, asked), names)
    elif asked:
        answer = _("Click a second node.") if is_over else _("A pair gets its score once the run is over.")
    footnotes = join_sentences(
        sentences.describe_ending(run) if is_over and not run.diverged else "",
        _("Click two nodes for their score."),
        task_sentences.describe_hidden_edges(task),
        sentences.describe_inputs(context.graph, context.base) if context.graph.features is None else "",
        _("A pair is hidden in both directions, and its score has none.") if context.graph.directed else "",
    )
    return View(
        [[live_chart(context, task, pictures, caption, progress)]],
        rf"H' = {run.setup.architecture.formula} \qquad Z = H^{{({run.setup.layers})}} \qquad "
        r"p_{ij} = \mathrm{sigmoid}(z_i \cdot z_j)",
        [answer, *run.setup.notices, run.fallback],
        footnotes=[footnotes],
    )


def handle_node_click(settings: TrainSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """A second node completes the pair, and a third begins another."""
    if settings.node == changes["node"] and not settings.partner:
        return {"node": ""}
    if settings.node and not settings.partner:
        return {"partner": changes["node"]}
    return {"node": changes["node"], "partner": ""}


def _part(context: ViewContext[TrainSettings], task: Links, asked: list[int]) -> Placement:
    """Of a large graph, the nodes round one that has lost many edges, unless the chosen one is elsewhere."""

    def find() -> Placement:
        lost = np.bincount(task.pairs[(task.split != Role.TRAIN) & (task.labels == 1)].ravel(), minlength=n)
        return context.placement_around(
            int((lost * (np.diff(context.graph.adjacency.indptr) <= 12)).argmax()), 3, WHOLE, PART
        )

    if (n := context.graph.n_nodes) <= WHOLE:
        return context.placement
    usual = cached(("part", task.fingerprint), find)
    return (
        usual if not asked or asked[0] in usual.nodes else context.placement_around(asked[0], 3, WHOLE, PART)
    )
