"""Builds the pictures that explain a prediction, from the current run."""

from dataclasses import replace

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.explanation.coefficients import Attention
from gcn_core.learning.explanation.effects import Effects, measure_effects
from gcn_core.learning.run import Run
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.findings import Split
from gcn_core.lessons.train.run_log import run_name
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import node_task
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.attention_view import ChosenHead, attention_charts
from gcn_core.lessons.train.why.effects_view import MAX_WHOLE_NODES, effects_view
from gcn_core.lessons.train.why.findings import AttentionWorth, WhatIf
from gcn_core.lessons.train.why.selection import (
    chosen_change,
    chosen_layer_and_head,
    explained_node,
    heads_by_layer,
)
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences


def explanation_view(context: ViewContext[TrainSettings], run: Run) -> View:
    """Explain one node's prediction by the effects of edges and features."""
    from gcn_core.learning.explanation.runs import with_predictor  # It imports torch.

    task = node_task(context)
    node = explained_node(context)
    effects: Effects = cached(
        ("effects", run.key, node), lambda: with_predictor(task, run, node, measure_effects)
    )
    what_if = None
    change = chosen_change(context)
    if change:
        after = cached(
            ("what if", run.key, node, change),
            lambda: with_predictor(task, run, node, lambda predictor: predictor.probabilities(change)),
        )
        what_if = WhatIf.of(effects, change, after)
    whole = context.placement if context.graph.n_nodes <= MAX_WHOLE_NODES else None
    view = effects_view(context.graph, effects, what_if, whole)
    hint = _("Click a node to explain it. Click an edge or a bar to see the prediction without it.")
    return replace(view, footnotes=[join_sentences(hint, *view.footnotes)])


def attention_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    """Show a GAT's attention at one node, and say what it is worth."""
    graph = context.graph
    heads = heads_by_layer(run.setup, graph)
    if not heads:
        answer = _(
            "Attention is shown for our GAT, and this model is “{name}”. Choose GAT as the model.",
            name=run_name(run),
        )
        return View(answer=answer)

    def read() -> Attention:
        from gcn_core.learning.explanation.attention import read_attention  # It imports torch.

        return read_attention(node_task(context), run)

    attention = cached(("attention", run.key), read)
    chosen = ChosenHead(attention, *chosen_layer_and_head(context.settings, heads))
    gcn = context.operator_for("sym", run.setup.self_loops)
    split = Split.of(graph, context.settings.split_rule)
    predicted = probabilities.argmax(axis=1)
    worth = AttentionWorth.of(attention, predicted, np.asarray(graph.labels), split.evaluated_nodes)
    notes = []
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
