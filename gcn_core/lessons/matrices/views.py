"""The Matrices page: Â, the product that makes it, and one layer, each linked to the graph."""

from dataclasses import replace

import numpy as np

from gcn_core.figures.matrices import Block, sparsity
from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import readable
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import MAX_WHOLE, editing_w, editing_x, matrix_chart
from gcn_core.lessons.common.sentences import narrowed
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.matrices import derivation, sentences
from gcn_core.lessons.matrices.findings import Spread, Sums
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import Window
from gcn_core.maths.message_passing import Rule, small_weights
from gcn_core.maths.operators import NORMALISATIONS, inverse_power
from gcn_core.maths.trace import trace_layers
from gcn_core.text.notation import decimal, exact, superscript
from gcn_core.text.translation import N_, _, paragraph

_MOST_TERMS = 6


def operator(subject: Subject[MatricesSettings]) -> View:
    window, built, graph = Window(subject), subject.operator, subject.graph
    adjacency, degree = formulas.symbols(built.self_loops)
    a_hat = matrix_chart(
        "a-hat",
        [window.block("Â", built.matrix, sums=True)],
        0.56,
        430,
        sentences.sums(Sums.of(built.matrix)),
    )
    parts = [
        window.block("A", graph.adjacency),
        *[window.block("Ã" if graph.n_self_loops else "Ã = A + I", built.adjacency)] * built.self_loops,
    ]
    node, sender = window.chosen
    if graph.directed and NORMALISATIONS[built.norm].by_out_degree:
        parts.append(window.diagonal(degree, built.sender_degrees, node if sender is None else sender))
        caption = _(
            "{d} holds the column sums of {a} on its diagonal: what each node sends out.",
            d=degree,
            a=adjacency,
        )
    else:
        parts.append(window.diagonal(degree, built.degrees, node))
        caption = _("{d} holds the row sums of {a} on its diagonal.", d=degree, a=adjacency)
    rows = [[window.network(0.44, 430), a_hat], [matrix_chart("ingredients", parts, 1, 330, caption)]]
    if graph.n_nodes > MAX_WHOLE:
        figure, per_bin = sparsity(graph, built.matrix, 0.44, 430, "Â")
        caption = paragraph(
            _("Entries that are not 0: {n:,} of {all:,}.", n=built.matrix.nnz, all=graph.n_nodes**2),
            _("Nodes are ordered by class.") if graph.classes else "",
            _("Each square stands for about {n:.0f} × {n:.0f} entries.", n=per_bin) if per_bin >= 1.5 else "",
        )
        rows[0][0], rows = Chart("sparsity", figure, caption), [*rows, [window.network(1, 330)]]
    return View(rows, window.formula(), window.notes)


def product(subject: Subject[MatricesSettings]) -> View:
    window, built, kind = Window(subject), subject.operator, NORMALISATIONS[subject.settings.norm]
    (node, sender), blocks, effects = window.chosen, [], []
    if power := kind.receiver_power:
        blocks.append(
            window.diagonal(
                formulas.factor(power, built.self_loops), inverse_power(built.degrees, power), node
            )
        )
        effects.append(_("The left factor scales each row, according to its receiver's degree."))
    blocks.append(window.block(formulas.symbols(built.self_loops)[0], built.adjacency, "·" * len(blocks)))
    if power := kind.sender_power:
        title = formulas.factor(power, built.self_loops)
        blocks.append(window.diagonal(title, inverse_power(built.sender_degrees, power), sender, "·"))
        effects.append(_("The right factor scales each column, according to its sender's degree."))
    blocks.append(window.block("Â", built.matrix, "=", sums=True))
    board = matrix_chart("product", blocks, 1, 260, paragraph(*effects) or _("With sum, nothing is scaled."))
    return View(
        [[board], [window.network(1, 240 if len(window.nodes) <= 10 else 300)]],
        window.formula(),
        window.notes,
    )


def layer(subject: Subject[MatricesSettings]) -> View:
    window, settings = Window(subject), subject.settings
    h = readable(subject.graph.inputs, 6)
    weight = small_weights(Rule(seed=settings.seed, typed=settings.weights("w0")), h.shape[1])["W"]
    traced = trace_layers(subject.operator, h, [weight], settings.activation).layers[0]
    node = window.chosen[0]
    column = None if node is None else min(settings.column or 0, h.shape[1] - 1)

    def block(
        title: str, values: Array, before: str, marked: tuple[int | None, int | None], clicks: str = ""
    ) -> Block:
        return Block(
            title, values[window.nodes], window.names, before, False, False, clicks=clicks, marked=marked
        )

    a_hat = window.block("Â", subject.operator.matrix)
    gather = [
        Block(a_hat.title, a_hat.values, a_hat.rows, exact=a_hat.exact, clicks="cell", marked=(node, None)),
        replace(block("H", h, "·", (None, column)), edit=editing_x(subject.graph, h, window.nodes)),
        block("ÂH", traced.aggregate, "=", (node, column), "entry"),
    ]
    caption = _("Â mixes rows: each node gathers from its neighbours. Click a result to see its terms.")
    outside = h.copy()
    outside[window.nodes] = 0
    if (rest := subject.operator.matrix @ outside)[window.nodes].any():
        gather.insert(2, block(_("Rest"), rest, "+", (node, column)))
        caption = paragraph(caption, _("Rest is what the nodes outside this window send."))
    transform = [
        block("ÂH", traced.aggregate, "", (node, None), "entry"),
        Block("W", weight, before="·", square=False, exact=False, edit=editing_w(weight)),
        block("ÂHW", traced.transformed, "=", (node, None)),
        block("H′", traced.output, "σ→", (node, None)),
    ]
    formula = (
        rf"H' = \sigma(\hat A\, H\, W) \qquad \sigma = {formulas.words(_(ACTIVATIONS[settings.activation]))}"
    )
    if node is not None and column is not None:
        formula = _terms(subject, window.nodes[node], column, h, traced.aggregate)
    height = 255 if len(window.nodes) <= 6 else 400
    first = matrix_chart("aggregate", gather, 0.64, height, caption)
    second = matrix_chart(
        "transform",
        transform,
        1,
        height - 20,
        _(
            "W mixes columns, in the same way for every node. These weights are untrained: click one, "
            "or a cell of H, to type over it."
        ),
    )
    network = Window(subject.using(sender="")).network(0.36, height, h)
    return View(
        [[network, first], [second]],
        formula,
        [narrowed(subject.graph.inputs.shape[1], h.shape[1]), *window.notes],
    )


def powers(subject: Subject[MatricesSettings]) -> View:
    window, k, n = Window(subject), subject.settings.power, subject.graph.n_nodes
    rows = np.zeros((len(window.nodes), n))
    rows[np.arange(len(rows)), window.nodes] = 1
    with np.errstate(all="ignore"):
        for _layer in range(k):
            rows = rows @ subject.operator.matrix
    name = f"Â{superscript(k)}"
    if not np.isfinite(rows).all():
        return View(
            notes=[
                _("The entries of {name} are too large for floating point. Choose a lower power.", name=name)
            ]
        )
    block = Block(
        name,
        rows[:, window.nodes],
        window.names,
        exact=subject.settings.exact and k <= 3,
        sums=(rows.sum(axis=1), None),
    )
    caption = sentences.spread(Spread.of(subject.operator, window.nodes, k), k, n)
    chart = matrix_chart(
        "power", [window.block("Â", subject.operator.matrix, linked=False), block], 1, 430, caption
    )
    return View(
        [[chart]],
        rf"H^{{({k})}} = \hat A^{{{k}}} X \qquad {formulas.words(_('without weights and activation'))}",
        window.notes,
    )


def _terms(subject: Subject[MatricesSettings], node: int, column: int, h: Array, aggregate: Array) -> str:
    row, write = subject.operator.matrix[[node]], exact if subject.settings.exact else decimal

    def value(number: float) -> str:
        text = decimal(number, latex=True)
        return f"({text})" if number < 0 else text

    shown = list(zip(row.data, h[row.indices, column], strict=True))
    terms = [rf"{write(weight, latex=True)} \cdot {value(x)}" for weight, x in shown[:_MOST_TERMS]]
    if rest := shown[_MOST_TERMS:]:
        more = formulas.words(_("{n} more", n=len(rest)))
        terms.append(rf"\underbrace{{{value(sum(w * x for w, x in rest))}}}_{{{more}}}")
    entry = rf"(\hat A H)_{{{formulas.node_symbol(subject.graph.ids[node])},{column + 1}}}"
    written = f"{entry} = {' + '.join(terms)}" if terms else entry
    return f"{written} {formulas.equals(aggregate[node, column])}"


PAGE = Page(
    N_("Matrices"),
    {
        "operator": Tab("Â", operator),
        "product": Tab(N_("Product"), product),
        "layer": Tab(N_("One layer"), layer),
        "derive": Tab(N_("Derivation"), derivation.derive),
        "compare": Tab(N_("All five"), derivation.compare),
        "spectrum": Tab(N_("Spectrum"), derivation.spectrum),
        "powers": Tab(N_("Powers"), powers),
    },
)
