"""The views of Â with the product that makes it, and of one layer. Both are linked to the graph."""

from dataclasses import replace

from gcn_core.figures.matrices import Block
from gcn_core.figures.sparsity import nodes_per_bin, sparsity_figure
from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import printable_features
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import MAX_WHOLE, editable_features, editable_weights, matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.sentences import describe_feature_projection
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import SumRanges
from gcn_core.lessons.matrices.settings import MAX_LAYER_FEATURES, MatricesSettings
from gcn_core.lessons.matrices.window import CLICK_HINT, NodeWindow
from gcn_core.maths.message_passing import LayerRule, small_weights
from gcn_core.maths.operators import NORMALISATIONS, inverse_power
from gcn_core.maths.trace import trace_layers
from gcn_core.text.notation import format_decimal_factor
from gcn_core.text.translation import _, join_sentences

#: Up to so many nodes, both rows of the operator's view, and of the layer's, fit on one screen.
_MAX_NODES_FOR_COMPACT_OPERATOR = 5
_MAX_NODES_FOR_COMPACT_LAYER = 6
#: An entry's sum is written out up to this many terms, and the others are added up in one more.
_MAX_TERMS = 6


def operator_view(context: ViewContext[MatricesSettings]) -> View:
    """Show Â beside its graph, above the matrices that it is made of."""
    window = NodeWindow(context)
    a_hat = context.operator.matrix
    shows_lower_row = context.settings.shows_figure("ingredients", "product")
    is_compact = shows_lower_row and len(window.nodes) <= _MAX_NODES_FOR_COMPACT_OPERATOR
    upper_height = 270 if is_compact else 430
    lower_height = 190 if is_compact else 280

    block = window.block("Â", a_hat, with_sums=True)
    caption = sentences.describe_sums(SumRanges.of(a_hat))
    a_hat_chart = matrix_chart("a-hat", [block], share=0.56, height=upper_height, caption=caption)
    rows = [
        [window.network_chart(share=0.44, height=upper_height), a_hat_chart],
        [_ingredients_chart(window, lower_height), _product_chart(window, lower_height)],
    ]
    if "product" in context.settings.figures and not is_compact:
        rows.reverse()  # The product was asked for by name, so it must not be below the fold.
    if context.graph.n_nodes > MAX_WHOLE:
        rows.append([_sparsity_chart(context)])
    return View(rows, window.formula(), window.notes, footnotes=[_(CLICK_HINT)])


def _ingredients_chart(window: NodeWindow, height: int) -> Chart:
    """Chart the adjacency matrix and the degree matrix."""
    graph = window.context.graph
    operator = window.context.operator
    node, sender = window.selection
    a_symbol, d_symbol = formulas.matrix_symbols(operator.self_loops)
    if graph.directed and NORMALISATIONS[operator.norm].by_out_degree:
        marked = node if sender is None else sender
        degrees = window.diagonal_block(d_symbol, operator.sender_degrees, marked)
        caption = _("{d} holds the column sums of {a}: what each node sends out.", d=d_symbol, a=a_symbol)
    else:
        degrees = window.diagonal_block(d_symbol, operator.degrees, marked=node)
        caption = _("{d} holds the row sums of {a} on its diagonal.", d=d_symbol, a=a_symbol)
    blocks = [window.block("A", graph.adjacency), degrees]
    return matrix_chart("ingredients", blocks, share=0.4, height=height, caption=caption)


def _product_chart(window: NodeWindow, height: int) -> Chart:
    """Chart the factors whose product is Â: the adjacency matrix between powers of the degree matrix."""
    operator = window.context.operator
    normalisation = NORMALISATIONS[operator.norm]
    blocks = []
    effects = []
    if normalisation.receiver_power:
        title = formulas.degree_factor(normalisation.receiver_power, operator.self_loops)
        factors = inverse_power(operator.degrees, normalisation.receiver_power)
        blocks.append(window.diagonal_block(title, factors, marked=window.selection.node))
        effects.append(_("The left factor scales each row."))
    a_symbol, _d_symbol = formulas.matrix_symbols(operator.self_loops)
    blocks.append(window.block(a_symbol, operator.adjacency, sign="·" if blocks else ""))
    if normalisation.sender_power:
        title = formulas.degree_factor(normalisation.sender_power, operator.self_loops)
        factors = inverse_power(operator.sender_degrees, normalisation.sender_power)
        blocks.append(window.diagonal_block(title, factors, marked=window.selection.sender, sign="·"))
        effects.append(_("The right factor scales each column."))
    if effects:
        caption = join_sentences(_("This product is Â."), *effects)
    else:
        caption = _("With sum, this is Â as it stands.")
    return matrix_chart("product", blocks, share=0.6, height=height, caption=caption)


def _sparsity_chart(context: ViewContext[MatricesSettings]) -> Chart:
    graph = context.graph
    a_hat = context.operator.matrix
    caption = [_("Entries that are not 0: {n:,} of {all:,}.", n=a_hat.nnz, all=graph.n_nodes**2)]
    if graph.classes:
        caption.append(_("Nodes are ordered by class."))
    bin_width = nodes_per_bin(graph)
    if bin_width >= 1.5:
        caption.append(_("Each square stands for about {n:.0f} × {n:.0f} entries.", n=bin_width))
    figure = sparsity_figure(graph, a_hat, share=1, height=430, name="Â")
    return Chart("sparsity", figure, join_sentences(*caption))


def layer_view(context: ViewContext[MatricesSettings]) -> View:
    """Show one layer as two matrix equations: Â · H = ÂH, and then ÂH · W through the activation."""
    window = NodeWindow(context)
    settings = context.settings
    h = printable_features(context.graph.inputs, MAX_LAYER_FEATURES)
    rule = LayerRule(seed=settings.seed, typed_weight=settings.weights("w0"))
    w = small_weights(rule, h.shape[1])["W"]
    layer = trace_layers(context.operator, h, [w], settings.activation).layers[0]

    node = window.selection.node
    if node is None:
        column = None
        activation = formulas.latex_words(_(ACTIVATIONS[settings.activation]))
        formula = rf"H' = \sigma(\hat A\, H\, W) \qquad \sigma = {activation}"
    else:
        column = min(settings.column or 0, h.shape[1] - 1)
        formula = _entry_formula(window, window.nodes[node], column, h, layer.aggregate)

    shows_both_rows = settings.shows_figure("aggregate") and settings.shows_figure("transform")
    height = 250 if shows_both_rows and len(window.nodes) <= _MAX_NODES_FOR_COMPACT_LAYER else 400
    aggregate = _aggregate_chart(window, h, layer.aggregate, column, height)
    blocks = [
        replace(_node_rows_block(window, "ÂH", layer.aggregate), clicks="entry"),
        Block("W", w, sign="·", square=False, exact=False, edit=editable_weights(w)),
        _node_rows_block(window, "ÂHW", layer.transformed, sign="="),
        _node_rows_block(window, "H′", layer.output, sign="σ→"),
    ]
    caption = _("W mixes columns, in the same way for every node. These weights are untrained.")
    transform = matrix_chart("transform", blocks, share=1, height=height - 20, caption=caption)
    # An entry of ÂH has terms from all senders, so the network highlights them all.
    network = NodeWindow(context.with_settings(sender="")).network_chart(share=0.36, height=height, values=h)

    projection = describe_feature_projection(context.graph.inputs.shape[1], h.shape[1])
    return View(
        [[network, aggregate], [transform]],
        formula,
        notes=[projection, *window.notes],
        footnotes=[_("Click a result for its terms. Click a cell of H or W to type over it.")],
    )


def _node_rows_block(
    window: NodeWindow, title: str, values: Array, sign: str = "", column: int | None = None
) -> Block:
    """Return the window's rows of an (n, k) matrix, marking the selected node's row or one cell of it."""
    marked = (window.selection.node, column)
    return Block(title, values[window.nodes], window.names, sign, square=False, exact=False, marked=marked)


def _aggregate_chart(window: NodeWindow, h: Array, ah: Array, column: int | None, height: int) -> Chart:
    """Chart Â · H = ÂH. In a large graph, one more term holds what comes from outside the window."""
    context = window.context
    a_hat = context.operator.matrix
    a_hat_block = replace(window.block("Â", a_hat), marked=(window.selection.node, None), cross=False)
    h_block = replace(
        _node_rows_block(window, "H", h, sign="·"),
        marked=(None, column),
        edit=editable_features(context.graph, h, window.nodes),
    )
    blocks = [a_hat_block, h_block]
    caption = _("H holds the features X. Â mixes its rows: each node gathers from its neighbours.")

    h_outside = h.copy()
    h_outside[window.nodes] = 0
    from_outside = a_hat @ h_outside
    if from_outside[window.nodes].any():
        blocks.append(_node_rows_block(window, _("Rest"), from_outside, sign="+", column=column))
        caption = join_sentences(caption, _("Rest is what the nodes outside this window send."))

    blocks.append(replace(_node_rows_block(window, "ÂH", ah, sign="=", column=column), clicks="entry"))
    return matrix_chart("aggregate", blocks, share=0.64, height=height, caption=caption)


def _entry_formula(window: NodeWindow, node: int, column: int, h: Array, ah: Array) -> str:
    """Write out one entry of ÂH in LaTeX, as the sum of its terms. ``node`` is an index in the graph."""
    context = window.context
    row = context.operator.matrix[[node]]
    pairs = list(zip(row.data, h[row.indices, column], strict=True))
    terms = [
        rf"{window.format_weight(weight, latex=True)} \cdot {format_decimal_factor(value, latex=True)}"
        for weight, value in pairs[:_MAX_TERMS]
    ]
    other_pairs = pairs[_MAX_TERMS:]
    if other_pairs:
        other_sum = format_decimal_factor(sum(weight * value for weight, value in other_pairs), latex=True)
        label = formulas.latex_words(_("{n} more", n=len(other_pairs)))
        terms.append(rf"\underbrace{{{other_sum}}}_{{{label}}}")

    formula = rf"(\hat A H)_{{{formulas.node_symbol(context.graph.ids, node)},{column + 1}}}"
    if terms:
        formula += " = " + " + ".join(terms)
    return f"{formula} {formulas.equals_value(ah[node, column])}"
