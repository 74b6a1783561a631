"""The Message passing page."""

import inspect

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import PAGE_WIDTH, FigureBuilder
from gcn_core.figures.matrices import Block
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, short_name
from gcn_core.graphs.projection import printable_features
from gcn_core.lessons.common.charts import MAX_WHOLE, editable_features, editable_weights, matrix_chart
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.sentences import describe_feature_projection
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.message_passing import sentences
from gcn_core.lessons.message_passing.figures import reach_figure, steps_figure, tree_figure
from gcn_core.lessons.message_passing.findings import (
    GcnComparison,
    RaceResult,
    Reach,
    Senders,
    most_illustrative_node,
)
from gcn_core.lessons.message_passing.race import IMPLEMENTATIONS, run_race
from gcn_core.lessons.message_passing.settings import PassingSettings
from gcn_core.lessons.message_passing.worksheet import build_worksheet
from gcn_core.maths.message_passing import (
    AGGREGATORS,
    MESSAGES,
    UPDATES,
    influence,
    pass_messages,
)
from gcn_core.runtime.cache import cached
from gcn_core.text.notation import format_vector
from gcn_core.text.translation import _, join_sentences, pgettext

_HOPS = 4
_CANDIDATES = 40
_MOST_TYPED = 12


def compare_with_gcn(context: ViewContext[PassingSettings]) -> GcnComparison:
    return GcnComparison.of(context.settings.rule(), context.operator, context.operator_for("sym", True))


def _chosen(context: ViewContext[PassingSettings], h: Array) -> int:
    node = context.node_index(context.settings.node)
    if node is None:
        return most_illustrative_node(
            context.operator, h, context.settings.rule(), context.readable_nodes(_CANDIDATES)
        )
    return node


def steps_view(context: ViewContext[PassingSettings]) -> View:
    graph, rule, h = context.graph, context.settings.rule(), printable_features(context.graph.inputs, 3)
    node = _chosen(context, h)
    passing, placement = (
        pass_messages(context.operator, h, rule, np.array([node])),
        context.placement_around(node, 2, MAX_WHOLE, 12),
    )
    drawn = np.isin(passing.edges.senders, placement.nodes)
    senders = np.array([position_in(placement, sender) for sender in passing.edges.senders[drawn]], dtype=int)
    work, heard = (
        build_worksheet(graph.ids, node, h, passing, rule),
        Senders.of(context.operator, node, placement.nodes),
    )
    captions = sentences.describe_stages(
        heard, rule, short_name(graph, node), passing.aggregate[node], passing.output[node]
    )
    weights = passing.coefficients[drawn].mean(axis=1)
    inputs, typing = _inputs(context, h, passing.weights["W"])
    figure = steps_figure(
        graph,
        placement,
        position_in(placement, node) or 0,
        senders,
        weights,
        work,
        captions,
        h[placement.nodes],
        1 - sum(chart.width for chart in inputs) / PAGE_WIDTH,
    )
    equations = [
        f"m_{{ij}} = {MESSAGES[rule.message].formula}",
        f"a_i = {AGGREGATORS[rule.aggregate].formula}",
        f"h_i' = {UPDATES[rule.update].formula}",
    ]
    if rule.aggregate == "attention":
        equations.insert(1, rf"\alpha_{{ij}} = \mathrm{{softmax}}_j({latex_words(_('score'))}_{{ij}})")
    if (rule.message, rule.aggregate, rule.update) == ("copy", "operator", "linear"):
        equations += [r"\Longleftrightarrow", r"H' = \sigma(\hat A H W)"]
    footnotes = join_sentences(
        _("Step on, or click another node."),
        typing,
        _(
            "A score is LeakyReLU(u·mᵢⱼ + v·mᵢᵢ), here with the untrained u = {u} and v = {v}.",
            u=format_vector(passing.weights["a"][:, 0]),
            v=format_vector(passing.weights["b"][:, 0]),
        )
        if rule.aggregate == "attention"
        else "",
        sentences.describe_omitted_senders(heard, work.listed),
        describe_feature_projection(graph.inputs.shape[1], h.shape[1]),
    )
    chart = Chart("steps", figure, "", (work.table,), (graph, placement), "stage")
    note = sentences.describe_gcn_comparison(compare_with_gcn(context))
    return View([[chart, *inputs]], r" \qquad ".join(equations), [note], footnotes=[footnotes])


def _inputs(context: ViewContext[PassingSettings], h: Array, weight: Array) -> tuple[list[Chart], str]:
    """X and W, and whether they can be typed over."""
    graph, nodes = context.graph, np.arange(context.graph.n_nodes)
    if graph.n_nodes > _MOST_TYPED or not context.settings.shows_figure("inputs"):
        return [], ""
    title = "X" if h.shape == graph.inputs.shape else "H"
    blocks = [Block(title, h, graph.ids, square=False, exact=False, edit=editable_features(graph, h, nodes))]
    if context.settings.update == "linear":
        blocks.append(Block("W", weight, square=False, exact=False, edit=editable_weights(weight)))
    typing = (
        _("Click a number to type over it. What you type holds on Matrices and Model too.")
        if blocks[0].edit
        else _("H is mixed from the wider X, so it cannot be typed over.")
    )
    share = 0.25 if max(len(name.encode()) for name in graph.ids) <= 3 else 0.33
    return [matrix_chart("inputs", blocks, share, 380, "")], typing


def reach_view(context: ViewContext[PassingSettings]) -> View:
    graph, operator = context.graph, context.operator
    node = _chosen(context, printable_features(graph.inputs, 3))
    name, placement = short_name(graph, node), context.placement_around(node, _HOPS, 300, 120)
    with np.errstate(all="ignore"):
        shares = [np.nan_to_num(row) for row in influence(operator, node, _HOPS)]
    captions = [
        sentences.describe_reach(each, name, graph.n_nodes)
        for each in Reach.by_layer(operator, node, _HOPS, placement.nodes)
    ]
    field = reach_figure(graph, placement, position_in(placement, node) or 0, shares, captions)
    rows = [[graph.ids[j], *(float(share[j]) for share in shares)] for j in placement.nodes]
    table = Table(["node", *(f"k={k}" for k in range(_HOPS + 1))], rows)
    tree, branches, pruned = tree_figure(graph, operator.matrix, node, context.settings.hops)
    caption = join_sentences(
        _("Each level is one layer of the GCN: one more hop of neighbours."),
        _("+k stands for k more.") if pruned else "",
    )
    charts = [
        Chart("receptive-field", field, "", (table,), (graph, placement), "hop"),
        Chart("tree", tree, caption, (branches,)),
    ]
    return View([charts], rf"{latex_words(_('influence of j on i after k layers'))} = (\hat A^k)_{{ij}}")


def race_view(context: ViewContext[PassingSettings]) -> View:
    settings = context.settings
    laps = cached(
        ("race", settings.norm, settings.loops, settings.heat),
        lambda: run_race(settings.norm, settings.loops),
        heavy=True,
    )
    builder = FigureBuilder(1, 300, (62, 14, 30, 72))
    builder.show_legend()
    for x, title, measure, unit in (
        ((0, 0.46), _("Time (ms)"), "seconds", 1e3),
        ((0.54, 1), _("Extra memory (MB)"), "peak_bytes", 1e-6),
    ):
        panel = builder.add_panel(
            x,
            title=title,
            xaxis=plots.axis(pgettext("how many", "Nodes"), True, dtick=1),
            yaxis={"type": "log", "dtick": 1},
        )
        for number, runner in enumerate(IMPLEMENTATIONS):
            own = [lap for lap in laps if lap.runner == runner]
            values = [unit * getattr(lap, measure) for lap in own]
            plots.add_curve(
                panel,
                _(IMPLEMENTATIONS[runner][0]),
                [lap.nodes for lap in own],
                values,
                theme.colour(number),
                "dash" if runner == "sparse" else "solid",
                mode="lines+markers",
                showlegend=x[0] == 0,
            )
    chart = Chart("race", builder.figure(), sentences.describe_race(RaceResult.of(laps)))
    return View(
        [[chart]],
        listings={_(title): inspect.getsource(code) for title, code, _most in IMPLEMENTATIONS.values()},
    )
