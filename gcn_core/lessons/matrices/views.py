"""The Matrices page: Â, the product that makes it, and one layer, each linked to the graph."""

from dataclasses import replace

from gcn_core.figures.matrices import Block, sparsity_figure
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
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import CLICKS, NodeWindow
from gcn_core.maths.message_passing import LayerRule, small_weights
from gcn_core.maths.operators import NORMALISATIONS, inverse_power
from gcn_core.maths.trace import trace_layers
from gcn_core.text.notation import format_decimal, format_exact
from gcn_core.text.translation import _, join_sentences

_MOST_TERMS = 6


def operator_view(context: ViewContext[MatricesSettings]) -> View:
    """Â beside its graph, over what it is made of."""
    window, built, graph = NodeWindow(context), context.operator, context.graph
    is_shared = len(window.nodes) <= 5 and context.settings.shows_figure("ingredients", "product")
    upper, lower = (270, 190) if is_shared else (430, 280)
    caption = sentences.describe_sums(SumRanges.of(built.matrix))
    a_hat = matrix_chart("a-hat", [window.block("Â", built.matrix, sums=True)], 0.56, upper, caption)
    rows = [[window.network(0.44, upper), a_hat], [_ingredients(window, lower), _factors(window, lower)]]
    if "product" in context.settings.figures and not is_shared:
        rows.reverse()
    if graph.n_nodes > MAX_WHOLE:
        figure, per_bin = sparsity_figure(graph, built.matrix, 1, 430, "Â")
        caption = join_sentences(
            _("Entries that are not 0: {n:,} of {all:,}.", n=built.matrix.nnz, all=graph.n_nodes**2),
            _("Nodes are ordered by class.") if graph.classes else "",
            _("Each square stands for about {n:.0f} × {n:.0f} entries.", n=per_bin) if per_bin >= 1.5 else "",
        )
        rows.append([Chart("sparsity", figure, caption)])
    return View(rows, window.formula(), window.notes, footnotes=[_(CLICKS)])


def _ingredients(window: NodeWindow, height: int) -> Chart:
    graph, built, (node, sender) = window.context.graph, window.context.operator, window.chosen
    adjacency, degree = formulas.matrix_symbols(built.self_loops)
    if graph.directed and NORMALISATIONS[built.norm].by_out_degree:
        degrees = window.diagonal(degree, built.sender_degrees, node if sender is None else sender)
        caption = _("{d} holds the column sums of {a}: what each node sends out.", d=degree, a=adjacency)
    else:
        degrees = window.diagonal(degree, built.degrees, node)
        caption = _("{d} holds the row sums of {a} on its diagonal.", d=degree, a=adjacency)
    return matrix_chart("ingredients", [window.block("A", graph.adjacency), degrees], 0.4, height, caption)


def _factors(window: NodeWindow, height: int) -> Chart:
    built, (node, sender) = window.context.operator, window.chosen
    kind, blocks, effects = NORMALISATIONS[built.norm], [], []
    if power := kind.receiver_power:
        title = formulas.degree_factor(power, built.self_loops)
        blocks.append(window.diagonal(title, inverse_power(built.degrees, power), node))
        effects.append(_("The left factor scales each row."))
    blocks.append(
        window.block(formulas.matrix_symbols(built.self_loops)[0], built.adjacency, "·" * len(blocks))
    )
    if power := kind.sender_power:
        title = formulas.degree_factor(power, built.self_loops)
        blocks.append(window.diagonal(title, inverse_power(built.sender_degrees, power), sender, "·"))
        effects.append(_("The right factor scales each column."))
    caption = (
        join_sentences(_("This product is Â."), *effects)
        if effects
        else _("With sum, this is Â as it stands.")
    )
    return matrix_chart("product", blocks, 0.6, height, caption)


def layer_view(context: ViewContext[MatricesSettings]) -> View:
    window, settings = NodeWindow(context), context.settings
    h = printable_features(context.graph.inputs, 6)
    weight = small_weights(LayerRule(seed=settings.seed, typed_weight=settings.weights("w0")), h.shape[1])[
        "W"
    ]
    traced = trace_layers(context.operator, h, [weight], settings.activation).layers[0]
    node = window.chosen[0]
    column = None if node is None else min(settings.column or 0, h.shape[1] - 1)

    def block(
        title: str, values: Array, sign: str, marked: tuple[int | None, int | None], clicks: str = ""
    ) -> Block:
        return Block(
            title, values[window.nodes], window.names, sign, False, False, clicks=clicks, marked=marked
        )

    a_hat = window.block("Â", context.operator.matrix)
    gather = [
        Block(
            a_hat.title, a_hat.values, a_hat.row_names, exact=a_hat.exact, clicks="cell", marked=(node, None)
        ),
        replace(block("H", h, "·", (None, column)), edit=editable_features(context.graph, h, window.nodes)),
        block("ÂH", traced.aggregate, "=", (node, column), "entry"),
    ]
    caption = _("H holds the features X. Â mixes its rows: each node gathers from its neighbours.")
    outside = h.copy()
    outside[window.nodes] = 0
    if (rest := context.operator.matrix @ outside)[window.nodes].any():
        gather.insert(2, block(_("Rest"), rest, "+", (node, column)))
        caption = join_sentences(caption, _("Rest is what the nodes outside this window send."))
    transform = [
        block("ÂH", traced.aggregate, "", (node, None), "entry"),
        Block("W", weight, sign="·", square=False, exact=False, edit=editable_weights(weight)),
        block("ÂHW", traced.transformed, "=", (node, None)),
        block("H′", traced.output, "σ→", (node, None)),
    ]
    formula = rf"H' = \sigma(\hat A\, H\, W) \qquad \sigma = {formulas.latex_words(_(ACTIVATIONS[settings.activation]))}"
    if node is not None and column is not None:
        formula = _terms(context, window.nodes[node], column, h, traced.aggregate)
    height = (
        250
        if len(window.nodes) <= 6
        and settings.shows_figure("aggregate")
        and settings.shows_figure("transform")
        else 400
    )
    first = matrix_chart("aggregate", gather, 0.64, height, caption)
    second = matrix_chart(
        "transform",
        transform,
        1,
        height - 20,
        _("W mixes columns, in the same way for every node. These weights are untrained."),
    )
    network = NodeWindow(context.with_settings(sender="")).network(0.36, height, h)
    return View(
        [[network, first], [second]],
        formula,
        [describe_feature_projection(context.graph.inputs.shape[1], h.shape[1]), *window.notes],
        footnotes=[_("Click a result for its terms. Click a cell of H or W to type over it.")],
    )


def _terms(context: ViewContext[MatricesSettings], node: int, column: int, h: Array, aggregate: Array) -> str:
    row, write = context.operator.matrix[[node]], format_exact if context.settings.exact else format_decimal

    def value(number: float) -> str:
        text = format_decimal(number, latex=True)
        return f"({text})" if number < 0 else text

    shown = list(zip(row.data, h[row.indices, column], strict=True))
    terms = [rf"{write(weight, latex=True)} \cdot {value(x)}" for weight, x in shown[:_MOST_TERMS]]
    if rest := shown[_MOST_TERMS:]:
        more = formulas.latex_words(_("{n} more", n=len(rest)))
        terms.append(rf"\underbrace{{{value(sum(w * x for w, x in rest))}}}_{{{more}}}")
    entry = rf"(\hat A H)_{{{formulas.node_symbol(context.graph.ids, node)},{column + 1}}}"
    written = f"{entry} = {' + '.join(terms)}" if terms else entry
    return f"{written} {formulas.equals_value(aggregate[node, column])}"
