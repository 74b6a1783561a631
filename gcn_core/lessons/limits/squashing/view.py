"""Builds the view of over-squashing."""

from gcn_core.figures.plots import table_figure
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common.charts import network_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.limits.settings import LimitsSettings
from gcn_core.lessons.limits.squashing import figures, selection, sentences
from gcn_core.lessons.limits.squashing.findings import Reach, ShortcutEffect, measure_reach
from gcn_core.lessons.limits.squashing.placement import MAX_WHOLE_NODES, place_part
from gcn_core.text.translation import _, join_sentences

#: The part of a large graph fills the figure if it is this many times as wide as high.
_PART_ASPECT = 4.6


def squashing_view(context: ViewContext[LimitsSettings]) -> View:
    """Show every node's influence on one node, the bottleneck, and what a shortcut changes."""
    graph = context.graph
    settings = context.settings
    if graph.n_nodes == 1:
        answer = _("This graph has only one node, so there is no other node whose signal could be squashed.")
        return View([[network_chart(graph, context.placement, 1.0, 300, legend=False)]], answer=answer)
    pair = selection.choose_pair(context)
    ends = selection.choose_shortcut(context, pair.receiver)
    try:
        reach = measure_reach(graph, pair, settings.norm, settings.loops)
        effect = ShortcutEffect.of(graph, pair, ends, settings.norm, settings.loops) if ends else None
    except FloatingPointError:
        return View(answer=sentences.describe_out_of_range())

    if effect is None:
        reaches = [reach]
        shortcut = _clicked_end(context)
        answer = join_sentences(
            sentences.describe_influence(graph, reach), sentences.describe_bottleneck(graph, reach)
        )
    else:
        reaches = [reach, effect.after]
        shortcut = list(effect.ends)
        answer = join_sentences(sentences.describe_gain(graph, effect), sentences.describe_cost(effect))

    if graph.n_nodes <= MAX_WHOLE_NODES:
        placement = context.placement
    else:
        placement = place_part(graph, reach, shortcut, aspect=_PART_ASPECT / len(reaches))
    network = Chart(
        "influence",
        figures.influence_figure(graph, placement, reaches, shortcut),
        _describe_part(graph, placement),
        tables=(figures.influence_table(graph, placement, reaches),),
    )
    table = figures.measurements_table(reaches)
    measurements = Chart("shortcut-table", table_figure(table), tables=(table,))

    notes = [
        _describe_shortcut_choice(context, reach, effect),
        sentences.describe_obstacle(reaches[-1].obstacle),
    ]
    footnotes = [
        _("Choose a second node to finish the shortcut.") if len(shortcut) == 1 else "",
        _describe_click(settings),
        _describe_current(reaches[-1]),
        sentences.describe_rate_terms(graph, reaches[-1]),
        sentences.describe_weights(graph, effect),
    ]
    formula = latex_words(_("Influence of u on v")) + rf" = (\hat A^{{{pair.layers}}})_{{vu}}"
    formula += r" \qquad \partial h_v / \partial x_u = (\hat A^k)_{vu}\, W^\top \quad "
    formula += latex_words(_("in a linear GCN of k layers"))
    return View([[network], [measurements]], formula, notes, footnotes=footnotes, answer=answer)


def _clicked_end(context: ViewContext[LimitsSettings]) -> list[int]:
    """Return the start of a shortcut that has no end yet, or nothing."""
    start = context.node_index(context.settings.shortcut_from)
    return [] if start is None or context.settings.shortcut_to else [start]


def _describe_part(graph: Graph, placement: Placement) -> str:
    if len(placement.nodes) == graph.n_nodes:
        return ""
    return _(
        "The picture shows {n:,} of the {all:,} nodes. All numbers are computed on the whole graph.",
        n=len(placement.nodes),
        all=graph.n_nodes,
    )


def _describe_shortcut_choice(
    context: ViewContext[LimitsSettings], reach: Reach, effect: ShortcutEffect | None
) -> str:
    """Say why the best shortcut is the best, or why the chosen one is not drawn."""
    settings = context.settings
    if settings.best_shortcut:
        best = selection.find_best_shortcut(context.graph, reach.pair.receiver)
        if best is not None:
            return sentences.describe_best(context.graph, best, reach)
        return "" if reach.obstacle else _("No edge is missing within the receiver's component.")
    if effect is None and settings.shortcut_from and settings.shortcut_to:
        return _("A shortcut needs two different nodes of this graph that no edge joins yet.")
    return ""


def _describe_click(settings: LimitsSettings) -> str:
    if settings.squash_click == "receiver":
        return _("Click a node to make it the receiver.")
    if settings.squash_click == "sender":
        return _("Click a node to make it the sender.")
    return _("Click two nodes to try a shortcut between them. The graph itself is not edited.")


def _describe_current(reach: Reach) -> str:
    if reach.flow is None:
        return ""
    return _(
        "A current of 1 flows from u to v, and each edge is a resistor of 1/weight. Wider lines carry "
        "more of it."
    )
