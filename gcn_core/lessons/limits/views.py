"""The Limits page's views: shuffling the nodes, and telling two graphs apart."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.figures.labels import are_short
from gcn_core.figures.matrix_blocks import Block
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

#: The matrices show a whole graph of up to this many nodes.
_MAX_WHOLE_NODES = 10
#: Of a larger graph, they show this many nodes around the selected one.
_MAX_PART_NODES = 7
#: An X with more columns than this is projected first.
_MAX_COLUMNS = 6
#: Features above this size are scaled down, so that the layer cannot overflow.
_MAX_FEATURE = 1e150
_HEIGHT = 290


def _feature_divisor(graph: Graph) -> float:
    """Return 1 or, for huge features, the power of ten that brings them below 10."""
    largest = abs(graph.inputs.data).max(initial=0)
    if largest <= _MAX_FEATURE:
        return 1.0
    return float(10.0 ** np.floor(np.log10(largest)))


def measure_shuffle(context: ViewContext[LimitsSettings]) -> ShuffledLayer:
    """Compute one untrained layer before and after the shuffle that the settings choose."""
    settings = context.settings
    features = context.graph.inputs / _feature_divisor(context.graph)
    x = printable_features(features, _MAX_COLUMNS)
    # Minus signs would crowd the cells.
    weight = abs(small_weights(LayerRule(seed=settings.seed), x.shape[1])["W"])
    return ShuffledLayer.of(context.graph, x, weight, settings.norm, settings.loops, settings.shuffles)


def shuffle_view(context: ViewContext[LimitsSettings]) -> View:
    """Show that reordering the nodes changes A, but only moves the rows of H."""
    graph = context.graph
    layer = measure_shuffle(context)
    node = context.node_or_default(context.settings.node)
    nearby = context.placement_around(node, 2, _MAX_WHOLE_NODES, _MAX_PART_NODES)
    names = [graph.ids[index] for index in np.sort(nearby.nodes)]

    notes = []
    if len(names) < graph.n_nodes:
        notes.append(_("All the nodes are shuffled, but the figures show only {n} of them.", n=len(names)))
    if are_short(names):
        labels = {name: name for name in names}
    else:
        # A matrix would number long names by their places, which the shuffle changes. These numbers stay.
        labels = {name: str(number) for number, name in enumerate(names, 1)}
        key = join_with_semicolons(f"{label} = {shorten(name, 40, labels)}" for name, label in labels.items())
        notes.append(_("The numbers of the rows stand for these nodes: {key}.", key=key))

    def matrices(name: str, ordered: Graph, h: Array, titles: tuple[str, str], caption: str) -> Chart:
        rows = np.flatnonzero(np.isin(ordered.ids, names))
        row_labels = [labels[ordered.ids[row]] for row in rows]
        marked_row = row_labels.index(labels[graph.ids[node]])
        a = ordered.adjacency[rows][:, rows].toarray()
        a_title, h_title = titles
        blocks = [
            Block(a_title, a, row_labels, marked=(marked_row, None), cross=True),
            Block(h_title, h[rows], row_labels, square=False, exact=False, marked=(marked_row, None)),
        ]
        return matrix_chart(name, blocks, 0.365, _HEIGHT, caption)

    chosen = position_in(nearby, node)
    unlabelled = Graph(graph.ids, graph.adjacency, graph.directed)  # Classes play no part in the layer.
    of_graph = _("Shuffling changes only the order in which the nodes are listed, and not the graph itself.")
    before = _("In the original order: the adjacency matrix A, and the output H of one untrained layer.")
    after = _("In the shuffled order: P has reordered A and X, and the same layer is computed again.")
    charts = [
        network_chart(unlabelled, nearby, 0.27, _HEIGHT, of_graph, chosen, pick="node", legend=False),
        matrices("unshuffled", graph, layer.before, ("A", "H"), before),
        matrices("shuffled", layer.graph, layer.after, ("PAPᵀ", "H′"), after),
    ]
    formula = r"H = \hat A X W \qquad H' = (P \hat A P^\top)(P X)\, W = P H \qquad "
    formula += latex_words(_("P is a permutation matrix"))
    footnotes = [
        _("Click a node to outline its rows. Blue cells are positive, and orange cells are negative."),
        sentences.describe_scaling(_feature_divisor(graph)),
        sentences.describe_projection(graph.inputs.shape[1], _MAX_COLUMNS),
    ]
    answer = sentences.describe_shuffle(layer)
    return View(
        [charts], formula, [join_sentences(*notes)], footnotes=footnotes, answer=answer, spare=("network",)
    )


def pair_texts(context: ViewContext[LimitsSettings]) -> dict[str, str]:
    """Return the chosen pair of graphs as text, under the keys "left" and "right"."""
    settings = context.settings
    if settings.pair == pairs.OWN:
        return {"left": settings.left, "right": settings.right}
    if settings.pair == pairs.SIDEBAR:
        pair = pairs.rewired_pair(context.graph, settings.shuffles)
    else:
        pair = pairs.PAIRS[settings.pair]
    return {"left": pair.left, "right": pair.right}


def pair_graphs(context: ViewContext[LimitsSettings]) -> dict[str, Graph]:
    """Return the chosen pair of graphs, under the keys "left" and "right"."""
    return {side: pairs.parse_graph(text) for side, text in pair_texts(context).items()}


def refine_pair(graphs: Mapping[str, Graph], settings: LimitsSettings) -> list[RefinementRound]:
    """Run the Weisfeiler–Leman test on the pair. Only for the user's own can the features be chosen."""
    letter_features = settings.letter_features if settings.pair == pairs.OWN else None
    return RefinementRound.all_of(graphs["left"], graphs["right"], settings.seed, letter_features)


def tell_apart_view(context: ViewContext[LimitsSettings]) -> View:
    """Show colour refinement on a pair of graphs, beside what each aggregator makes of them."""
    settings = context.settings
    try:
        graphs = pair_graphs(context)
    except ExplorerError as error:
        return View(answer=str(error))
    texts = pair_texts(context)
    rounds = refine_pair(graphs, settings)
    figure = figures.refinement_figure(graphs, rounds, settings.held, texts)
    chart = Chart("refinement", figure, tables=(_colour_table(graphs, rounds),), frame_setting="round")

    notes = []
    if settings.pair == pairs.OWN:
        notes.append(sentences.describe_initial_features(rounds[0]))
    elif settings.pair == pairs.SIDEBAR:
        notes.append(sentences.describe_simplification(context.graph))
        notes.append(sentences.describe_failed_rewiring(texts))
    rule = _("Each round recolours every node by its own colour and the colours of its neighbours.")
    footnotes = [
        _("Click two nodes of one graph to add or remove the edge between them."),
        _("The embeddings are projected to two dimensions."),
    ]
    if rounds[-1].colours.max() >= figures.MAX_COUNTED_COLOURS:
        limit = _(
            "The squares show at most {n} colours, chosen first from those whose counts differ.",
            n=figures.MAX_COUNTED_COLOURS,
        )
        footnotes.append(limit)
    answer = sentences.describe_verdict(rounds)
    return View([[chart]], latex_words(rule), notes, footnotes=footnotes, answer=answer)


def _colour_table(graphs: Mapping[str, Graph], rounds: Sequence[RefinementRound]) -> Table:
    """Return each node's colour in each round, numbered from 1."""
    nodes = [(side, name) for side, graph in graphs.items() for name in graph.ids]
    rows = []
    for i, (side, name) in enumerate(nodes):
        colours = [int(current.colours[i]) + 1 for current in rounds]
        rows.append([side, name, *colours])
    return Table(["graph", "node", *(f"round {k}" for k in range(len(rounds)))], rows)


def handle_node_click(settings: LimitsSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the changes to the settings for a click. A second node of one graph toggles the edge to it."""
    side, _colon, node = changes["held"].partition(":")
    held_side, _colon, held_node = settings.held.partition(":")
    if side != held_side:
        return {"held": changes["held"]}
    if node == held_node:
        return {"held": ""}
    # A click brings the texts that were drawn, but those of the user's own pair may have changed since.
    source = settings.model_dump() if settings.pair == pairs.OWN else changes
    texts = {"left": source["left"], "right": source["right"]}
    texts[side] = pairs.toggle_edge(source[side], held_node, node)
    return {"held": ""} | as_own_pair(settings, texts)


def as_own_pair(settings: LimitsSettings, texts: Mapping[str, str]) -> dict[str, Any]:
    """Return the changes to the settings that make an edit of the pair on view the user's own pair."""
    changes: dict[str, Any] = {"pair": pairs.OWN, **texts}
    if settings.pair != pairs.OWN:
        changes["letter_features"] = None  # That choice belonged to the pair which is replaced.
    return changes
