"""The Matrices page's comparisons: the guided derivation, all five operators, and the spectrum."""

from dataclasses import replace

from gcn_core.figures import plots, theme
from gcn_core.figures.sheet import Sheet, safe
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import Coinciding, Growth, Hub, Spectrum
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import Window
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.spectrum import DENSE_UP_TO
from gcn_core.text.notation import decimal, shortened
from gcn_core.text.translation import _, paragraph

#: The steps: each normalisation without self-loops, then the last with them.
STEPS = [*((norm, False) for norm in NORMALISATIONS), ("sym", True)]
MAX_SPECTRUM_EDGES = 500_000


def derive(subject: Subject[MatricesSettings]) -> View:
    window, graph, settings = Window(subject), subject.graph, subject.settings
    order, is_last = list(NORMALISATIONS), (settings.norm, settings.loops) == STEPS[-1]
    steps = STEPS if is_last else [(n, settings.loops) for n in order[: order.index(settings.norm) + 1]]
    labels = [_("+loops") if is_last and loops else norm for norm, loops in steps]
    operators = [subject.operator_for(*step) for step in steps]
    hubs, growths = [Hub.of(graph, each) for each in operators], list(map(Growth.of, operators))
    hub = hubs[-1]

    sheet = Sheet(0.6, 370, (40, 10, 30, 100))
    sheet.legend()
    xaxis = {"range": [-0.5, len(STEPS) - 0.5], "tickangle": 0}
    bars = sheet.panel((0, 0.44), title=_("What a node collects"), xaxis=xaxis)
    for column, (node, colour) in enumerate(
        [(hub.hub, theme.HIGHLIGHT), (hub.leaf, theme.EDGE)][: 1 + hub.exists]
    ):
        name = _("Node {name}", name=safe(shortened(graph.ids[node], 8)))
        plots.bars(bars, name, labels, [each.collects[column] for each in hubs], colour, showlegend=True)
    depth = sheet.panel(
        (0.57, 1), title=_("Size of H by layer"), xaxis=plots.axis(_("Layer")), yaxis={"type": "log"}
    )
    sizes = {label: each.sizes for label, each in zip(labels, growths, strict=True)}
    plots.layer_curves(depth, sizes, [theme.colour(i) for i in range(len(sizes))], True)

    idea = paragraph(
        _(NORMALISATIONS[settings.norm].idea),
        sentences.memory(hub, graph) if settings.norm == order[-1] else "",
    )
    measured = paragraph(sentences.hub(hub, graph), sentences.growth(growths[-1]))
    matrix = matrix_chart("a-hat", [window.block("Â", subject.operator.matrix, sums=True)], 0.4, 370, idea)
    return View([[matrix, Chart("measurements", sheet.figure(), measured)]], window.formula(), window.notes)


def compare(subject: Subject[MatricesSettings]) -> View:
    """A click on a cell also chooses its operator, so that the arithmetic above is that cell's."""
    window, loops = Window(subject), subject.settings.loops
    matrices = {norm: subject.operator_for(norm, loops).matrix for norm in NORMALISATIONS}
    largest = max(float(matrix[window.nodes][:, window.nodes].max()) for matrix in matrices.values())
    blocks = []
    for norm, matrix in matrices.items():
        block = window.block(f"{norm}: {formulas.product(norm, loops)}", matrix, largest=largest)
        marked = block.marked if norm == subject.settings.norm else (None, None)
        blocks.append(replace(block, marked=marked, also={"norm": norm}))
    caption = paragraph(
        _("One colour scale for all, from 0 to {largest}.", largest=decimal(largest)),
        sentences.coinciding(Coinciding.of(matrices)),
    )
    board = matrix_chart("five-operators", blocks, 1, 330, caption)
    network = window.network(1, 260 if len(window.nodes) <= 10 else 280)
    return View([[board], [network]], window.formula(), window.notes)


def spectrum(subject: Subject[MatricesSettings]) -> View:
    graph, operator = subject.graph, subject.operator
    formula = formulas.operator_formula(operator, graph) + r"\qquad \hat A v = \lambda v"
    if graph.n_edges > MAX_SPECTRUM_EDGES or (graph.directed and graph.n_nodes > DENSE_UP_TO):
        note = _(
            "The spectrum's limit is {edges:,} edges, and {nodes} nodes for a directed graph.",
            edges=MAX_SPECTRUM_EDGES,
            nodes=DENSE_UP_TO,
        )
        return View(formula=formula, notes=[note])
    found = Spectrum.of(graph, operator)
    if not len(found.values):
        note = _("The eigenvalues lie too close together for the solver to tell them apart.")
        return View(formula=formula, notes=[note])
    note = _(
        "Of a very large component only ten eigenvalues at each end are computed, so the middle is missing."
    )
    chart = Chart("spectrum", plots.spectrum(found.values, 1, 400), sentences.spectrum(found))
    return View([[chart]], formula, [] if found.complete else [note])
