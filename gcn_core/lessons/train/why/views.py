"""Builds the pictures that explain a prediction, from the current run."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gcn_core.learning.explanation.coefficients import Attention
from gcn_core.learning.explanation.effects import Effects, Predictor, measure_effects
from gcn_core.learning.run import Run
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.findings import Split
from gcn_core.lessons.train.run_log import run_name
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import node_task
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.attention_view import ChosenHead, attention_charts
from gcn_core.lessons.train.why.effects_view import MAX_WHOLE_NODES, effects_view, view_without_effects
from gcn_core.lessons.train.why.findings import AttentionWorth, WhatIf
from gcn_core.lessons.train.why.selection import (
    chosen_change,
    chosen_layer_and_head,
    explained_node,
    heads_by_layer,
)
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

T = TypeVar("T")


def effects_of(context: ViewContext[TrainSettings], run: Run) -> Effects:
    """Return the effects of the edges and features on the chosen node."""
    node = explained_node(context)
    return cached(("effects", run.key, node), lambda: _with_predictor(context, run, measure_effects))


def _with_predictor(context: ViewContext[TrainSettings], run: Run, use: Callable[[Predictor], T]) -> T:
    from gcn_core.learning.explanation.runs import with_predictor  # It imports torch.

    return with_predictor(node_task(context), run, explained_node(context), use)


def explanation_view(context: ViewContext[TrainSettings], run: Run) -> View:
    """Explain one node's prediction by the effects of edges and features."""
    effects = effects_of(context, run)
    whole = context.placement if context.graph.n_nodes <= MAX_WHOLE_NODES else None
    change = chosen_change(context)
    if not change and not context.settings.show_effects:
        return view_without_effects(context.graph, effects, whole)

    what_if = None
    if change:
        after = cached(
            ("what if", run.key, effects.node, change),
            lambda: _with_predictor(context, run, lambda predictor: predictor.probabilities(change)),
        )
        what_if = WhatIf.of(effects, change, after)
    view = effects_view(context.graph, effects, what_if, whole)
    hint = _("Click a node to explain it. Click an edge or a bar to see the prediction without it.")
    return replace(view, footnotes=[join_sentences(hint, *view.footnotes)])


def attention_worth(context: ViewContext[TrainSettings], run: Run) -> AttentionWorth:
    """Measure how far a GAT's attention is from a plain mean, and what that does for its accuracy."""
    graph = context.graph
    nodes = Split.of(graph, context.settings.split_rule).evaluated_nodes
    predicted = np.asarray(run.probabilities).argmax(axis=1)
    return AttentionWorth.of(_attention_of(context, run), predicted, np.asarray(graph.labels), nodes)


def _attention_of(context: ViewContext[TrainSettings], run: Run) -> Attention:
    from gcn_core.learning.explanation.attention import read_attention  # It imports torch.

    return cached(("attention", run.key), lambda: read_attention(node_task(context), run))


def attention_view(context: ViewContext[TrainSettings], run: Run) -> View:
    """Show a GAT's attention at one node, and say what it is worth."""
    graph = context.graph
    heads = heads_by_layer(run.setup, graph)
    if not heads:
        answer = _(
            "Attention is shown for our GAT, and this model is “{name}”. Choose GAT as the model.",
            name=run_name(run),
        )
        return View(answer=answer)

    chosen = ChosenHead(_attention_of(context, run), *chosen_layer_and_head(context.settings, heads))
    gcn = context.operator_for("sym", run.setup.self_loops)
    split = Split.of(graph, context.settings.split_rule)
    worth = attention_worth(context, run)
    notes = []
    if worth.accuracy <= split.largest_class_share:
        notes.append(
            _(
                "This GAT does no better than always predicting the largest class, so its attention says "
                "little."
            )
        )
    if context.settings.graph == "noisy-neighbours" and not context.settings.communities:
        notes.append(_("The nodes without a label are decoys, whose features show a class chosen at random."))
    footnote = _(
        "Click a node to see its attention. Attention is not an explanation: a message with a large "
        "coefficient may still change nothing. “Effects” measures that."
    )
    return View(
        [attention_charts(graph, chosen, explained_node(context), gcn)],
        notes=notes,
        footnotes=[footnote],
        answer=sentences.describe_attention(worth, split.evaluated_role),
    )
