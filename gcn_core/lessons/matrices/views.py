"""The Matrices page: Â, the product that makes it, and one layer, each linked to the graph."""

import numpy as np

from gcn_core.figures.matrices import Block, sparsity
from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import readable
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import MAX_WHOLE, matrix_chart
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.matrices import derivation, sentences
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import Window
from gcn_core.maths.message_passing import Rule, small_weights
from gcn_core.maths.operators import NORMALISATIONS, inverse_power
from gcn_core.maths.trace import trace_layers
from gcn_core.text.notation import count, decimal, exact, superscript

_MOST_TERMS = 6


def operator(subject: Subject[MatricesSettings]) -> View:
    window, built, graph = Window(subject), subject.operator, subject.graph
    adjacency, degree = formulas.symbols(built.self_loops)
    a_hat = matrix_chart(
        "a-hat", [window.block("Â", built.matrix, sums=True)], 0.56, 430, sentences.on_sums(built)
    )
    parts = [
        window.block("A", graph.adjacency),
        *[window.block("Ã = A + I", built.adjacency)] * built.self_loops,
    ]
    parts.append(window.diagonal(degree, built.degrees, window.chosen[0]))
    caption = f"{degree} holds the row sums of {adjacency} on its diagonal."
    rows = [[window.network(0.44, 430), a_hat], [matrix_chart("ingredients", parts, 1, 330, caption)]]
    if graph.n_nodes > MAX_WHOLE:
        figure, per_bin = sparsity(graph, built.matrix, 0.44, 430, "Â")
        caption = f"{built.matrix.nnz:,} of {graph.n_nodes**2:,} entries are not 0. Nodes are"
        caption += " ordered by class, and" * bool(graph.classes) + f" about {per_bin:.0f} to a bin."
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
        effects.append("The left factor scales each row by its receiver's degree.")
    blocks.append(window.block(formulas.symbols(built.self_loops)[0], built.adjacency, "·" * len(blocks)))
    if power := kind.sender_power:
        title = formulas.factor(power, built.self_loops)
        blocks.append(window.diagonal(title, inverse_power(built.sender_degrees, power), sender, "·"))
        effects.append("The right factor scales each column by its sender's degree.")
    blocks.append(window.block("Â", built.matrix, "=", sums=True))
    board = matrix_chart("product", blocks, 1, 260, " ".join(effects) or "With sum, nothing is scaled.")
    return View(
        [[board], [window.network(1, 240 if len(window.nodes) <= 10 else 300)]],
        window.formula(),
        window.notes,
    )


def layer(subject: Subject[MatricesSettings]) -> View:
    window, settings = Window(subject), subject.settings
    h, note = readable(subject.graph.inputs, 6)
    weight = small_weights(Rule(seed=settings.seed), h.shape[1])["W"]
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
        block("H", h, "·", (None, column)),
        block("ÂH", traced.aggregate, "=", (node, column), "entry"),
    ]
    transform = [
        block("ÂH", traced.aggregate, "", (node, None), "entry"),
        Block("W", weight, before="·", square=False, exact=False),
        block("ÂHW", traced.transformed, "=", (node, None)),
        block("H′", traced.output, "σ→", (node, None)),
    ]
    formula = rf"H' = \sigma(\hat A\, H\, W) \qquad \sigma = \text{{{ACTIVATIONS[settings.activation]}}}"
    if node is not None and column is not None:
        formula = _terms(subject, window.nodes[node], column, h, traced.aggregate)
    height = 255 if len(window.nodes) <= 6 else 400
    first = matrix_chart(
        "aggregate",
        gather,
        0.64,
        height,
        "Â mixes rows: each node gathers from its neighbours. Click a result to see its terms.",
    )
    second = matrix_chart(
        "transform",
        transform,
        1,
        height - 20,
        "W mixes columns, in the same way for every node. These weights are random and untrained.",
    )
    network = Window(subject.using(sender="")).network(0.36, height)
    return View([[network, first], [second]], formula, [note] * bool(note) + window.notes)


def powers(subject: Subject[MatricesSettings]) -> View:
    window, k, n = Window(subject), subject.settings.power, subject.graph.n_nodes
    rows = np.zeros((len(window.nodes), n))
    rows[np.arange(len(rows)), window.nodes] = 1
    with np.errstate(all="ignore"):
        for _ in range(k):
            rows = rows @ subject.operator.matrix
    name = f"Â{superscript(k)}"
    if not np.isfinite(rows).all():
        return View(notes=[f"The entries of {name} are too large for floating point. Choose a lower power."])
    block = Block(
        name,
        rows[:, window.nodes],
        window.names,
        exact=subject.settings.exact and k <= 3,
        sums=(rows.sum(axis=1), None),
    )
    caption = (
        f"After {count(k, 'layer')} a node shown here hears from {np.mean(rows > 0):.0%} of all nodes, "
        "on average."
    )
    chart = matrix_chart(
        "power", [window.block("Â", subject.operator.matrix, linked=False), block], 1, 430, caption
    )
    return View(
        [[chart]],
        rf"H^{{({k})}} = \hat A^{{{k}}} X \qquad \text{{without weights and activation}}",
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
        terms.append(rf"\underbrace{{{value(sum(w * x for w, x in rest))}}}_{{{len(rest)} \text{{ more}}}}")
    entry = rf"(\hat A H)_{{{formulas.node_symbol(subject.graph.ids[node])},{column + 1}}}"
    return " = ".join(
        [entry, *[" + ".join(terms)] * bool(terms), decimal(aggregate[node, column], 4, latex=True)]
    )


PAGE = Page(
    "Matrices",
    {
        "operator": Tab("Â", operator),
        "product": Tab("Product", product),
        "layer": Tab("One layer", layer),
        "derive": Tab("Derivation", derivation.derive),
        "compare": Tab("All five", derivation.compare),
        "spectrum": Tab("Spectrum", derivation.spectrum),
        "powers": Tab("Powers", powers),
    },
)
