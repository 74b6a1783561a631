"""The view of one layer as matrix products, in which each result shows its arithmetic."""

from dataclasses import replace
from typing import NamedTuple

from gcn_core.figures.matrix_blocks import Block
from gcn_core.graphs.graph import Array, short_name
from gcn_core.graphs.projection import printable_features
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import editable_features, editable_weights, matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.sentences import describe_feature_projection
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import NodeOutput
from gcn_core.lessons.matrices.settings import MAX_LAYER_FEATURES, MatricesSettings
from gcn_core.lessons.matrices.window import NodeWindow
from gcn_core.maths.message_passing import LayerRule, small_weights
from gcn_core.maths.trace import trace_layers
from gcn_core.text.notation import format_decimal, format_decimal_factor
from gcn_core.text.translation import _, join_sentences

#: Four matrices stand side by side, so their numbers are legible for only this many nodes of a large graph.
_WINDOW_NODES = 6
#: Up to so many nodes, both rows fit on one screen.
_MAX_NODES_FOR_COMPACT = 6
#: Up to so many columns of numbers have room beside a network of the usual width.
_MAX_ROOMY_COLUMNS = 10
#: An entry's sum is written out up to this many terms, and the others are added up in one more.
_MAX_TERMS = 6
_TITLES = {"aggregate": "ÂH", "transformed": "ÂHW", "output": "H′"}


class _Layer(NamedTuple):
    """A layer's input and weights, and the matrices that it computes, by their names in ``LAYER_RESULTS``."""

    h: Array
    w: Array
    results: dict[str, Array]


class _Entry(NamedTuple):
    """The selected entry of one of a layer's results. ``node`` is an index in the graph."""

    result: str
    node: int
    column: int


def layer_view(context: ViewContext[MatricesSettings]) -> View:
    """Show one layer as two matrix equations: Â · H = ÂH, and then ÂH · W through the activation."""
    graph = context.graph
    settings = context.settings
    # An entry has terms from all senders, so no single one is selected.
    window = NodeWindow(context.with_settings(sender=""), _WINDOW_NODES)
    layer = _compute_layer(context)
    entry = _selected_entry(window, layer)

    shows_both_rows = settings.shows_figure("aggregate") and settings.shows_figure("transform")
    is_compact = shows_both_rows and graph.n_nodes <= _MAX_NODES_FOR_COMPACT
    is_projection = layer.h.shape != graph.inputs.shape
    height = 215 if is_compact else 390
    network_share = _network_share(window, layer)
    network = window.network_chart(network_share, height, values=None if is_projection else layer.h)
    aggregate = _aggregate_chart(window, layer, entry, 1 - network_share, height, is_compact)
    transform = _transform_chart(window, layer, entry, height - 30, is_compact)

    node = context.node_or_default(settings.centre) if entry is None else entry.node
    found = NodeOutput.of(context.operator, node, layer.results["aggregate"], layer.results["output"])
    if settings.shows_figure("transform"):
        answer = sentences.describe_node_output(found, short_name(graph, node))
    else:
        answer = sentences.describe_node_aggregate(found, short_name(graph, node))
    if editable_features(graph, layer.h, window.nodes):
        editing_hint = _("Click a cell of H or W to type a new value.")
    else:
        editing_hint = _("Click a cell of W to type a new value. H cannot be edited for this graph.")
    return View(
        [[network, aggregate], [transform]],
        _formula(window, layer, entry),
        notes=[describe_feature_projection(graph.inputs.shape[1], layer.h.shape[1]), *window.notes],
        footnotes=[_("Click a cell of ÂH, ÂHW or H′ to see its arithmetic."), editing_hint],
        answer=answer,
        spare=("network",),
    )


def _network_share(window: NodeWindow, layer: _Layer) -> float:
    """Return the network's share of the width. A network of few nodes makes way for many columns."""
    n_nodes = len(window.nodes)
    n_feature_blocks = 2 if n_nodes == window.context.graph.n_nodes else 3
    n_columns = n_nodes + n_feature_blocks * layer.h.shape[1]
    if n_nodes <= _WINDOW_NODES and n_columns > _MAX_ROOMY_COLUMNS:
        return 0.26
    return 0.36


def _compute_layer(context: ViewContext[MatricesSettings]) -> _Layer:
    settings = context.settings
    h = printable_features(context.graph.inputs, MAX_LAYER_FEATURES)
    rule = LayerRule(seed=settings.seed, typed_weight=settings.weights("w0"))
    w = small_weights(rule, h.shape[1])["W"]
    trace = trace_layers(context.operator, h, [w], settings.activation).layers[0]
    return _Layer(
        h, w, {"aggregate": trace.aggregate, "transformed": trace.transformed, "output": trace.output}
    )


def _selected_entry(window: NodeWindow, layer: _Layer) -> _Entry | None:
    settings = window.context.settings
    if window.selection.node is None:
        return None
    result = settings.layer_result
    last_column = layer.results[result].shape[1] - 1
    return _Entry(result, int(window.nodes[window.selection.node]), min(settings.column or 0, last_column))


def _column_if(entry: _Entry | None, *results: str) -> int | None:
    """Return the entry's column if it lies in one of these results."""
    if entry is not None and entry.result in results:
        return entry.column
    return None


def _node_rows_block(
    window: NodeWindow, title: str, values: Array, sign: str = "", column: int | None = None
) -> Block:
    """Return the window's rows of an (n, k) matrix, marking the selected node's row or one cell of it."""
    marked = (window.selection.node, column)
    return Block(title, values[window.nodes], window.names, sign, square=False, exact=False, marked=marked)


def _result_block(window: NodeWindow, layer: _Layer, result: str, sign: str, column: int | None) -> Block:
    """Return one of the layer's results as a block in which a click selects an entry."""
    block = _node_rows_block(window, _TITLES[result], layer.results[result], sign, column)
    return replace(block, clicks="entry", also={"layer_result": result})


def _aggregate_chart(
    window: NodeWindow, layer: _Layer, entry: _Entry | None, share: float, height: int, is_compact: bool
) -> Chart:
    """Chart Â · H = ÂH. In a large graph, one more term holds what comes from outside the window."""
    context = window.context
    a_hat = context.operator.matrix
    column = _column_if(entry, "aggregate")
    a_hat_block = replace(window.block("Â", a_hat), cross=False, wide=is_compact)
    h_block = replace(
        _node_rows_block(window, "H", layer.h, sign="·"),
        marked=(None, column),
        edit=editable_features(context.graph, layer.h, window.nodes),
    )
    blocks = [a_hat_block, h_block]
    if layer.h.shape == context.graph.inputs.shape:
        captions = [_("H holds the node features X, and Â aggregates its rows.")]
    else:
        captions = [_("H is a projection of the node features X, and Â aggregates its rows.")]
    if not is_compact:
        captions.append(_("Blue is positive and orange is negative."))

    h_outside = layer.h.copy()
    h_outside[window.nodes] = 0
    from_outside = a_hat @ h_outside
    if from_outside[window.nodes].any():
        blocks.append(_node_rows_block(window, _("Rest"), from_outside, sign="+", column=column))
        captions.append(_("“Rest” adds the messages from the nodes that are not shown."))

    blocks.append(_result_block(window, layer, "aggregate", "=", column))
    return matrix_chart("aggregate", blocks, share, height, join_sentences(*captions))


def _transform_chart(
    window: NodeWindow, layer: _Layer, entry: _Entry | None, height: int, is_compact: bool
) -> Chart:
    """Chart ÂH · W = ÂHW, and the output that the activation makes of it."""
    column = _column_if(entry, "transformed", "output")
    w_block = Block(
        "W",
        layer.w,
        sign="·",
        square=False,
        exact=False,
        marked=(None, column),
        edit=editable_weights(layer.w),
    )
    blocks = [
        _result_block(window, layer, "aggregate", "", _column_if(entry, "aggregate")),
        w_block,
        _result_block(window, layer, "transformed", "=", column),
        _result_block(window, layer, "output", "σ→", _column_if(entry, "output")),
    ]
    captions = [_("The weights W, untrained here, are the same for every node.")]
    if is_compact:
        captions.append(_("Blue is positive and orange is negative."))
    elif entry is not None and column is not None:
        # The formula is out of sight for a user who has scrolled down to this chart.
        captions.append(_describe_transformed_entry(window, layer, entry))
    blocks = [replace(block, wide=is_compact) for block in blocks]
    return matrix_chart("transform", blocks, share=1, height=height, caption=join_sentences(*captions))


def _describe_transformed_entry(window: NodeWindow, layer: _Layer, entry: _Entry) -> str:
    return _(
        "For node {name}, column {column} of ÂHW is {terms}, which comes to {sum}, and σ turns that into "
        "{output}.",
        name=short_name(window.context.graph, entry.node),
        column=entry.column + 1,
        terms=" + ".join(_weight_terms(layer, entry, latex=False)),
        sum=format_decimal(layer.results["transformed"][entry.node, entry.column], digits=4),
        output=format_decimal(layer.results["output"][entry.node, entry.column], digits=4),
    )


def _formula(window: NodeWindow, layer: _Layer, entry: _Entry | None) -> str:
    """Return the selected entry's arithmetic in LaTeX, or the layer's definition if none is selected."""
    context = window.context
    activation = formulas.latex_words(_(ACTIVATIONS[context.settings.activation]))
    if entry is None:
        return rf"H' = \sigma(\hat A\, H\, W) \qquad \sigma = {activation}"

    index = f"_{{{formulas.node_symbol(context.graph.ids, entry.node)},{entry.column + 1}}}"
    value = formulas.equals_value(layer.results[entry.result][entry.node, entry.column])
    if entry.result == "aggregate":
        terms = _neighbour_terms(window, layer, entry)
        total = " = " + " + ".join(terms) if terms else ""
        return rf"(\hat A H){index}{total} {value}"
    total = " + ".join(_weight_terms(layer, entry, latex=True))
    if entry.result == "transformed":
        return rf"(\hat A H W){index} = {total} {value}"
    before = format_decimal(layer.results["transformed"][entry.node, entry.column], digits=4, latex=True)
    return rf"H'{index} = \sigma\big({total}\big) = \sigma({before}) {value} \qquad \sigma = {activation}"


def _neighbour_terms(window: NodeWindow, layer: _Layer, entry: _Entry) -> list[str]:
    """Return the terms of an entry of ÂH in LaTeX: a row of Â times a column of H."""
    row = window.context.operator.matrix[[entry.node]]
    pairs = list(zip(row.data, layer.h[row.indices, entry.column], strict=True))
    terms = [
        rf"{window.format_weight(weight, latex=True)} \cdot {format_decimal_factor(value, latex=True)}"
        for weight, value in pairs[:_MAX_TERMS]
    ]
    other_pairs = pairs[_MAX_TERMS:]
    if other_pairs:
        other_sum = format_decimal_factor(sum(weight * value for weight, value in other_pairs), latex=True)
        label = formulas.latex_words(_("{n} more", n=len(other_pairs)))
        terms.append(rf"\underbrace{{{other_sum}}}_{{{label}}}")
    return terms


def _weight_terms(layer: _Layer, entry: _Entry, latex: bool) -> list[str]:
    """Return the terms of an entry of ÂHW: a row of ÂH times a column of W."""
    times = r" \cdot " if latex else " · "
    pairs = zip(layer.results["aggregate"][entry.node], layer.w[:, entry.column], strict=True)
    return [times.join(format_decimal_factor(factor, latex=latex) for factor in pair) for pair in pairs]
