"""The Message passing page's views: one node's three steps, its receptive field, and the race."""

import inspect
from collections.abc import Sequence

import numpy as np

from gcn_core.figures.builder import PAGE_WIDTH
from gcn_core.figures.labels import are_short
from gcn_core.figures.matrix_blocks import Block
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, short_name
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.projection import printable_features
from gcn_core.lessons.common.charts import MAX_WHOLE, editable_features, editable_weights, matrix_chart
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.sentences import describe_feature_projection
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.message_passing import sentences
from gcn_core.lessons.message_passing.figures import HEIGHT, race_figure, reach_figure, steps_figure
from gcn_core.lessons.message_passing.findings import (
    GcnComparison,
    RaceResult,
    Reach,
    Senders,
    most_illustrative_node,
)
from gcn_core.lessons.message_passing.race import IMPLEMENTATIONS, run_race
from gcn_core.lessons.message_passing.settings import MAX_MESSAGE_FEATURES, PassingSettings
from gcn_core.lessons.message_passing.tree import ComputationTree, tree_figure
from gcn_core.lessons.message_passing.worksheet import build_worksheet
from gcn_core.maths.message_passing import (
    AGGREGATORS,
    MESSAGES,
    UPDATES,
    LayerResult,
    LayerRule,
    influence,
    pass_messages,
)
from gcn_core.runtime.cache import cached
from gcn_core.text.notation import format_vector
from gcn_core.text.translation import _, join_sentences

#: Without a selection, the node to show is chosen among this many.
_N_CANDIDATES = 40
#: Up to this many nodes, X and W are shown for editing.
_MAX_NODES_WITH_INPUTS = 12
#: Of a large graph, the three steps show up to so many nodes within so many hops.
_STEPS_NODES = 12
_STEPS_HOPS = 2
#: The receptive field grows for this many layers.
_REACH_LAYERS = 4
#: The receptive field shows the whole of a graph up to the first size, and otherwise the second many nodes.
_REACH_MAX_WHOLE = 300
_REACH_NODES = 120


def compare_with_gcn(context: ViewContext[PassingSettings]) -> GcnComparison:
    """Compare the chosen layer with the GCN's."""
    gcn = context.operator_for("sym", loops=True)
    return GcnComparison.of(context.settings.rule(), context.operator, gcn)


def _node_to_show(context: ViewContext[PassingSettings], h: Array) -> int:
    """Return the selected node or, without one, a node on which the aggregators differ."""
    selected = context.node_index(context.settings.node)
    if selected is not None:
        return selected
    candidates = context.readable_nodes(_N_CANDIDATES)
    return most_illustrative_node(context.operator, h, context.settings.rule(), candidates)


def steps_view(context: ViewContext[PassingSettings]) -> View:
    """Work through one node's messages, aggregate and update."""
    graph = context.graph
    rule = context.settings.rule()
    h = printable_features(graph.inputs, MAX_MESSAGE_FEATURES)
    node = _node_to_show(context, h)
    layer = pass_messages(context.operator, h, rule, np.array([node]))
    placement = context.placement_around(node, _STEPS_HOPS, MAX_WHOLE, _STEPS_NODES)
    worksheet = build_worksheet(graph.ids, node, h, layer, rule)
    senders = Senders.of(context.operator, node, placement.nodes)
    name = short_name(graph, node)
    captions = sentences.describe_stages(senders, rule, name, layer.aggregate[node], layer.output[node])

    inputs, editing_hint = _inputs_charts(context, h, layer.weights["W"])
    is_drawn = np.isin(layer.edges.senders, placement.nodes)
    sender_positions = [position_in(placement, sender) for sender in layer.edges.senders[is_drawn]]
    figure = steps_figure(
        graph,
        placement,
        node=position_in(placement, node) or 0,
        senders=np.array(sender_positions, dtype=int),
        weights=layer.coefficients[is_drawn].mean(axis=1),
        worksheet=worksheet,
        captions=captions,
        values=h[placement.nodes],
        share=1 - sum(chart.width for chart in inputs) / PAGE_WIDTH,
    )
    chart = Chart(
        "steps", figure, tables=(worksheet.table,), network=(graph, placement), frame_setting="stage"
    )

    footnote = join_sentences(
        _("Press Play to see the steps, or click another node."),
        editing_hint,
        _describe_attention(layer) if rule.aggregate == "attention" else "",
        sentences.describe_omitted_senders(senders, worksheet.n_listed),
        describe_feature_projection(graph.inputs.shape[1], h.shape[1]),
    )
    comparison = compare_with_gcn(context)
    answer = sentences.describe_layer(senders, comparison, name, layer.aggregate[node], layer.output[node])
    return View(
        [[chart, *inputs]], _layer_formula(rule), footnotes=[footnote], answer=answer, spare=("inputs",)
    )


def _layer_formula(rule: LayerRule) -> str:
    """Return the equations of the three steps in LaTeX, and the matrix form if they amount to it."""
    equations = [f"m_{{ij}} = {MESSAGES[rule.message].formula}"]
    if rule.aggregate == "attention":
        score = latex_words(_("score"))
        equations.append(rf"\alpha_{{ij}} = \mathrm{{softmax}}_j({score}_{{ij}})")
    equations.append(f"a_i = {AGGREGATORS[rule.aggregate].formula}")
    equations.append(f"h_i' = {UPDATES[rule.update].formula}")
    if (rule.message, rule.aggregate, rule.update) == ("copy", "operator", "linear"):
        equations += [r"\Longleftrightarrow", r"H' = \sigma(\hat A H W)"]
    return r" \qquad ".join(equations)


def _describe_attention(layer: LayerResult) -> str:
    return _(
        "The attention score is LeakyReLU(u·mᵢⱼ + v·mᵢᵢ), here with the untrained u = {u} and v = {v}. "
        "The view “Explain” of the Train page shows the attention of a trained GAT.",
        u=format_vector(layer.weights["a"][:, 0]),
        v=format_vector(layer.weights["b"][:, 0]),
    )


def _inputs_charts(context: ViewContext[PassingSettings], h: Array, w: Array) -> tuple[list[Chart], str]:
    """Return the chart of X and W, unless the graph is too large for it, and a hint on editing them."""
    graph = context.graph
    if graph.n_nodes > _MAX_NODES_WITH_INPUTS or not context.settings.shows_figure("inputs"):
        return [], ""
    title = "X" if h.shape == graph.inputs.shape else "H"
    edit = editable_features(graph, h, np.arange(graph.n_nodes))
    blocks = [Block(title, h, graph.ids, square=False, exact=False, edit=edit)]
    if context.settings.update == "linear":
        blocks.append(Block("W", w, square=False, exact=False, edit=editable_weights(w)))
    if edit:
        hint = _(
            "Click a cell of a matrix to type a new value, which the Matrices and Model pages then use too."
        )
    else:
        hint = _("H is a projection of X, so it cannot be edited.")
    share = 0.25 if are_short(graph.ids) else 0.33
    return [
        matrix_chart("inputs", blocks, share, HEIGHT, _("Blue is positive and orange is negative."))
    ], hint


def reach_view(context: ViewContext[PassingSettings]) -> View:
    """Show how one node's receptive field grows with the layers, beside its computation tree."""
    node = _node_to_show(context, printable_features(context.graph.inputs, MAX_MESSAGE_FEATURES))
    placement = context.placement_around(node, _REACH_LAYERS, _REACH_MAX_WHOLE, _REACH_NODES)
    reaches = Reach.by_layer(context.operator, node, _REACH_LAYERS, placement.nodes)
    charts = [_receptive_field_chart(context, node, placement, reaches), _tree_chart(context, node)]
    subject = latex_words(_("influence of node j on node i after k layers"))
    return View(
        [charts],
        formula=rf"{subject} = (\hat A^k)_{{ij}}",
        footnotes=[_("Click a node to see its receptive field.")],
        answer=sentences.describe_receptive_field(
            reaches, short_name(context.graph, node), context.graph.n_nodes
        ),
        spare=("tree",),
    )


def _receptive_field_chart(
    context: ViewContext[PassingSettings], node: int, placement: Placement, reaches: Sequence[Reach]
) -> Chart:
    graph = context.graph
    with np.errstate(all="ignore"):
        influences = [np.nan_to_num(row) for row in influence(context.operator, node, _REACH_LAYERS)]
    name = short_name(graph, node)
    captions = [sentences.describe_reach(reach, name, graph.n_nodes) for reach in reaches]
    figure = reach_figure(graph, placement, position_in(placement, node) or 0, influences, captions)

    rows = []
    for sender in placement.nodes:
        rows.append([graph.ids[sender], *(float(row[sender]) for row in influences)])
    table = Table(["node", *(f"k={k}" for k in range(_REACH_LAYERS + 1))], rows)
    return Chart("receptive-field", figure, tables=(table,), network=(graph, placement), frame_setting="hop")


def _tree_chart(context: ViewContext[PassingSettings], node: int) -> Chart:
    tree = ComputationTree.of(context.graph, context.operator.matrix, node, depth=context.settings.hops)
    caption = _("Each node is computed from those below it, so each layer reaches one hop further.")
    if tree.is_pruned:
        caption = join_sentences(caption, _("A grey +k stands for k nodes that are not drawn."))
    return Chart("tree", tree_figure(tree), caption, tables=(tree.table(),))


def race_view(context: ViewContext[PassingSettings]) -> View:
    """Compare the time and memory of a layer's three implementations, and list their source code."""
    settings = context.settings
    key = ("race", settings.norm, settings.loops, settings.heat)
    measurements = cached(key, lambda: run_race(settings.norm, settings.loops), heavy=True)
    result = RaceResult.of(measurements)
    chart = Chart("race", race_figure(measurements), sentences.describe_race_method(result))
    listings = {
        _(implementation.title): inspect.getsource(implementation.function)
        for implementation in IMPLEMENTATIONS.values()
    }
    return View([[chart]], listings=listings, answer=sentences.describe_race(result))
