"""The view of Â beside its graph, with the product of matrices that makes it."""

from dataclasses import replace

from gcn_core.figures.sparsity import nodes_per_bin, sparsity_figure
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import MAX_WHOLE, matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import Entries, SumRanges
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import CLICK_HINT, NodeWindow
from gcn_core.maths.operators import NORMALISATIONS, inverse_power
from gcn_core.text.translation import _, join_sentences

#: Up to so many nodes, both rows fit on one screen.
_MAX_NODES_FOR_COMPACT = 5


def entries_view(context: ViewContext[MatricesSettings]) -> View:
    """Show Â beside its graph, above the matrices that it is made of."""
    window = NodeWindow(context)
    a_hat = context.operator.matrix
    shows_lower_row = context.settings.shows_figure("ingredients", "product")
    is_compact = shows_lower_row and len(window.nodes) <= _MAX_NODES_FOR_COMPACT
    upper_height = 230 if is_compact else 400
    lower_height = 160 if is_compact else 280

    block = replace(window.block("Â", a_hat, with_sums=True), wide=is_compact)
    caption = join_sentences(
        _("A stronger blue is a larger weight, and Σ marks the sums."),
        sentences.describe_sums(SumRanges.of(a_hat)),
    )
    a_hat_chart = matrix_chart("a-hat", [block], share=0.56, height=upper_height, caption=caption)
    rows = [
        [window.network_chart(share=0.44, height=upper_height), a_hat_chart],
        [
            _ingredients_chart(window, lower_height, is_compact),
            _product_chart(window, lower_height, is_compact),
        ],
    ]
    if "product" in context.settings.figures and not is_compact:
        rows.reverse()  # The product was asked for by name, so it must not be below the fold.
    if context.graph.n_nodes > MAX_WHOLE:
        rows.append([_sparsity_chart(context)])
    answer = sentences.describe_entries(Entries.of(context.graph, context.operator), window.format_weight)
    spare = ("ingredients", "product")
    return View(rows, window.formula(), window.notes, footnotes=[_(CLICK_HINT)], answer=answer, spare=spare)


def _ingredients_chart(window: NodeWindow, height: int, wide: bool) -> Chart:
    """Chart the adjacency matrix and the degree matrix."""
    graph = window.context.graph
    operator = window.context.operator
    node, sender = window.selection
    a_symbol, d_symbol = formulas.matrix_symbols(operator.self_loops)
    if graph.directed and NORMALISATIONS[operator.norm].by_out_degree:
        marked = node if sender is None else sender
        degrees = window.diagonal_block(d_symbol, operator.sender_degrees, marked)
        caption = _("{d} holds the out-degrees: the column sums of {a}.", d=d_symbol, a=a_symbol)
    else:
        degrees = window.diagonal_block(d_symbol, operator.degrees, marked=node)
        caption = _("{d} holds the degrees: the row sums of {a}.", d=d_symbol, a=a_symbol)
    blocks = [replace(block, wide=wide) for block in (window.block("A", graph.adjacency), degrees)]
    return matrix_chart("ingredients", blocks, share=0.4, height=height, caption=caption)


def _product_chart(window: NodeWindow, height: int, wide: bool) -> Chart:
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
        caption = _("The plain sum does not normalise, so this matrix is Â itself.")
    blocks = [replace(block, wide=wide) for block in blocks]
    return matrix_chart("product", blocks, share=0.6, height=height, caption=caption)


def _sparsity_chart(context: ViewContext[MatricesSettings]) -> Chart:
    graph = context.graph
    a_hat = context.operator.matrix
    caption = [_("A stronger blue marks more non-zero entries.")]
    if graph.classes:
        caption.append(_("Nodes are ordered by class."))
    bin_width = nodes_per_bin(graph)
    if bin_width >= 1.5:
        caption.append(_("Each square stands for about {n:.0f} × {n:.0f} entries.", n=bin_width))
    figure = sparsity_figure(graph, a_hat, share=1, height=430, name="Â")
    return Chart("sparsity", figure, join_sentences(*caption))
