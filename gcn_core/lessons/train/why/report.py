"""An explanation as plain text, for the command line and for ``print``."""

import textwrap

import numpy as np

from gcn_core.graphs.graph import Graph
from gcn_core.learning.explanation.effects import Effects
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.findings import WhatIf
from gcn_core.lessons.train.why.names import feature_name
from gcn_core.text.translation import _, join_sentences

_LINE_WIDTH = 100
#: So many edges are listed, and as many features.
_LISTED = 10
_LISTED_CLASSES = 3


def text_report(graph: Graph, effects: Effects, what_if: WhatIf | None) -> str:
    """Return the sentences of an explanation, and its strongest edges and features."""
    paragraphs = [
        join_sentences(
            sentences.describe_explanation(effects, graph), sentences.describe_truth(effects, graph)
        ),
        join_sentences(sentences.describe_tried_edges(effects), sentences.describe_unused_edges(effects)),
    ]
    if what_if is not None:
        outcome = sentences.describe_what_if(what_if, graph, effects.node)
        paragraphs.append(join_sentences(outcome, sentences.describe_sum_of_effects(what_if)))
    parts = [textwrap.fill(text, _LINE_WIDTH, break_on_hyphens=False) for text in paragraphs if text]

    link = "→" if graph.directed else "–"
    edges = zip(effects.senders[:_LISTED], effects.receivers, effects.edge_effects, strict=False)
    edge_lines = [
        _line(f"{graph.ids[sender]} {link} {graph.ids[receiver]}", effect)
        for sender, receiver, effect in edges
    ]
    feature_lines = [
        _line(feature_name(graph, i), effects.contributions[i]) for i in effects.features[:_LISTED]
    ]
    likeliest = np.argsort(-effects.probabilities, kind="stable")[:_LISTED_CLASSES]
    class_lines = [f"{effects.probabilities[i]:9.1%}  {graph.class_titles[i]}" for i in likeliest]
    titled_lines = [
        (_("The likeliest classes:"), class_lines),
        (_("Effect of an edge, in percentage points:"), edge_lines),
        (_("Gradient × input of a feature, in percentage points:"), feature_lines),
    ]
    parts += ["\n".join([title, *lines]) for title, lines in titled_lines if lines]
    return "\n\n".join(parts)


def _line(name: str, effect: float) -> str:
    return f"{100 * effect:+9.3f}  {name}"
