"""The Limits page."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.figures.matrices import Block
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import printable_features
from gcn_core.lessons.common.charts import matrix_chart, network_chart
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.limits import figures, pairs, sentences
from gcn_core.lessons.limits.findings import RefinementRound, ShuffledLayer
from gcn_core.lessons.limits.settings import LimitsSettings
from gcn_core.maths.message_passing import LayerRule, small_weights
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_sentences, join_with_semicolons

#: Matrices have all nodes of a graph of up to so many, or else so many around the selected one.
_WHOLE, _PART = 10, 7
_HEIGHT, _COLUMNS = 290, 6


def measure_shuffle(context: ViewContext[LimitsSettings]) -> ShuffledLayer:
    settings, x = context.settings, printable_features(context.graph.inputs, _COLUMNS)
    weight = abs(small_weights(LayerRule(seed=settings.seed), x.shape[1])["W"])  # signs would crowd the cells
    return ShuffledLayer.of(context.graph, x, weight, settings.norm, settings.loops, settings.shuffles)


def shuffle_view(context: ViewContext[LimitsSettings]) -> View:
    graph, found, node = (
        context.graph,
        measure_shuffle(context),
        context.node_or_default(context.settings.node),
    )
    near = context.placement_around(node, 2, _WHOLE, _PART)

    shown = [graph.ids[each] for each in np.sort(near.nodes)]
    # A matrix numbers long names by their places, which a shuffle would change.
    are_short = all(len(name.encode()) <= 3 for name in shown)
    labels = {name: name if are_short else str(number) for number, name in enumerate(shown, 1)}
    key = join_with_semicolons(f"{label} = {shorten(name, 40, labels)}" for name, label in labels.items())

    def board(name: str, of: Graph, h: Array, titles: tuple[str, str], caption: str) -> Chart:
        rows = np.flatnonzero(np.isin(of.ids, shown))
        names = [labels[of.ids[row]] for row in rows]
        marked = names.index(labels[graph.ids[node]]), None
        blocks = [
            Block(titles[0], of.adjacency[rows][:, rows].toarray(), names, marked=marked, cross=True),
            Block(titles[1], h[rows], names, square=False, exact=False, marked=marked),
        ]
        return matrix_chart(name, blocks, 0.365, _HEIGHT, caption)

    part = _("The whole graph is shuffled, and {n} of its nodes are shown.", n=len(near.nodes))
    charts = [
        network_chart(
            graph, near, 0.27, _HEIGHT, _("The graph stays."), position_in(near, node), "node", False
        ),
        board("unshuffled", graph, found.before, ("A", "H"), _("One layer, with untrained weights.")),
        board("shuffled", found.graph, found.after, ("PAPᵀ", "H′"), sentences.describe_shuffle(found)),
    ]
    return View(
        [charts],
        r"H = \hat A X W \qquad H' = (P \hat A P^\top)(P X)\, W = P H \qquad "
        + latex_words(_("P reorders the nodes")),
        [
            join_sentences(
                part if len(shown) < graph.n_nodes else "", "" if are_short else _("Rows: {key}.", key=key)
            )
        ],
        footnotes=[
            _("Click a node to follow its row."),
            sentences.describe_projection(graph.inputs.shape[1], _COLUMNS),
        ],
    )


def pair_texts(context: ViewContext[LimitsSettings]) -> dict[str, str]:
    """The two graphs, by side."""
    settings = context.settings
    pair = settings if settings.pair == pairs.OWN else pairs.PAIRS[settings.pair]
    if settings.pair == pairs.SIDEBAR:
        pair = pairs.rewired_pair(context.graph, settings.shuffles)
    return {"left": pair.left, "right": pair.right}


def tell_apart_view(context: ViewContext[LimitsSettings]) -> View:
    try:
        texts = pair_texts(context)
        graphs = {side: pairs.parse_graph(text) for side, text in texts.items()}
    except ExplorerError as error:
        return View(notes=[str(error)])
    rounds = RefinementRound.all_of(graphs["left"], graphs["right"], context.settings.seed)
    nodes = [(side, name) for side, graph in graphs.items() for name in graph.ids]
    rows = [[*node, *(int(each.colours[i]) + 1 for each in rounds)] for i, node in enumerate(nodes)]
    table = Table(["graph", "node", *(f"round {k}" for k in range(len(rounds)))], rows)
    figure = figures.refinement_figure(graphs, rounds, context.settings.held, texts)
    rule = _("Each round splits a colour whose nodes do not all see the same colours around them.")
    return View(
        [[Chart("refinement", figure, "", (table,), frame_setting="round")]],
        latex_words(rule),
        [
            sentences.describe_initial_features(rounds[0]) if context.settings.pair == pairs.OWN else "",
            sentences.describe_simplification(context.graph)
            if context.settings.pair == pairs.SIDEBAR
            else "",
            sentences.describe_failed_rewiring(texts) if context.settings.pair == pairs.SIDEBAR else "",
        ],
        footnotes=[
            _(
                "Squares count up to 14 colours, first those that differ. Below are embeddings from "
                "untrained layers, filled for the left graph and open for the right; a diamond has no like "
                "in the other graph. Click two nodes to join or part them."
            )
        ],
    )


def handle_node_click(settings: LimitsSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """A click brings the texts that were drawn. Those of the user's own pair may have changed since."""
    (side, _colon, name), (first_side, _colon, first) = (
        each.partition(":") for each in (changes["held"], settings.held)
    )
    if side != first_side:
        return {"held": changes["held"]}
    if name == first:
        return {"held": ""}
    texts = settings.model_dump() if settings.pair == pairs.OWN else changes
    edited = {side: pairs.toggle_edge(texts[side], first, name)}
    return {"held": "", "pair": pairs.OWN, "left": texts["left"], "right": texts["right"]} | edited
