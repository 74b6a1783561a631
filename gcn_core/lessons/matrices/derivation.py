"""The Matrices page's comparisons: the normalisations one repair at a time, or all five at once."""

from dataclasses import replace

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FigureBuilder, escape_label
from gcn_core.graphs.graph import short_name
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import CoincidingOperators, Growth, Hub
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import CLICKS, NodeWindow
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import format_decimal, width_in_ems
from gcn_core.text.translation import _, join_sentences

#: The steps: each normalisation without self-loops, then the last with them.
DERIVATION_STEPS = [*((norm, False) for norm in NORMALISATIONS), ("sym", True)]
_HEIGHT, _MOST_CURVES = 390, 5


def derivation_view(context: ViewContext[MatricesSettings]) -> View:
    return _all_five(context) if context.settings.five else _step_by_step(context)


def _step_by_step(context: ViewContext[MatricesSettings]) -> View:
    window, graph, settings = NodeWindow(context), context.graph, context.settings
    order, is_last = list(NORMALISATIONS), (settings.norm, settings.loops) == DERIVATION_STEPS[-1]
    steps = (
        DERIVATION_STEPS
        if is_last
        else [(n, settings.loops) for n in order[: order.index(settings.norm) + 1]]
    )
    labels = [_("+loops") if is_last and loops else norm for norm, loops in steps]
    operators = [context.operator_for(*step) for step in steps]
    hubs, growths = [Hub.of(graph, each) for each in operators], list(map(Growth.of, operators))
    hub = hubs[-1]

    ends = [(hub.hub, theme.HIGHLIGHT), (hub.leaf, theme.MUTED)][: 1 + hub.exists]
    names = [_("Node {name}", name=short_name(graph, node, 7)) for node, _colour in ends]
    builder = FigureBuilder(0.42, _HEIGHT, (52, max(62, round(16 * max(map(width_in_ems, names)))), 26, 42))
    xaxis = {"range": [-0.5, len(DERIVATION_STEPS) - 0.5], "tickangle": 0}
    bars = builder.add_panel(y=(0.64, 1), title=_("What a node collects"), xaxis=xaxis)
    for column, (named, (_node, colour)) in enumerate(zip(map(escape_label, names), ends, strict=True)):
        plots.add_bars(bars, named, labels, [each.collects[column] for each in hubs], colour)
        bars.add_side_label(named, 0.85 - 0.2 * column, colour)
    depth = builder.add_panel(
        y=(0, 0.42), title=_("Size of H by layer"), xaxis=plots.axis(_("Layer")), yaxis={"type": "log"}
    )
    shown = list(enumerate(zip(labels, growths, strict=True)))[-_MOST_CURVES:]
    sizes = {label: each.sizes for _number, (label, each) in shown}
    plots.add_layer_curves(depth, sizes, [theme.colour(number) for number, _step in shown], True)

    idea = join_sentences(
        _(NORMALISATIONS[settings.norm].idea),
        sentences.describe_self_weight(hub, graph) if settings.norm == order[-1] else "",
    )
    measured = join_sentences(sentences.describe_hub(hub, graph), sentences.describe_growth(growths[-1]))
    block = window.block("Â", context.operator.matrix, sums=True)
    row = [
        window.network(0.22, _HEIGHT),
        matrix_chart("a-hat", [block], 0.36, _HEIGHT, idea),
        Chart("measurements", builder.figure(), measured),
    ]
    return View([row], window.formula(), footnotes=[*window.notes, _(CLICKS)])


def _all_five(context: ViewContext[MatricesSettings]) -> View:
    """A click on a cell also chooses its operator, so that the arithmetic above is that cell's."""
    window, loops = NodeWindow(context), context.settings.loops
    matrices = {norm: context.operator_for(norm, loops).matrix for norm in NORMALISATIONS}
    largest = max(float(matrix[window.nodes][:, window.nodes].max()) for matrix in matrices.values())
    blocks = []
    for norm, matrix in matrices.items():
        block = window.block(
            f"{norm}: {formulas.operator_product(norm, loops)}", matrix, colour_limit=largest
        )
        marked = block.marked if norm == context.settings.norm else (None, None)
        blocks.append(replace(block, marked=marked, also={"norm": norm}))
    caption = join_sentences(
        _("One colour scale for all, from 0 to {largest}.", largest=format_decimal(largest)),
        sentences.describe_coinciding(CoincidingOperators.of(matrices)),
    )
    board = matrix_chart("five-operators", blocks, 1, 330, caption)
    network = window.network(1, 200 if len(window.nodes) <= 10 else 280)
    return View([[board], [network]], window.formula(), window.notes, footnotes=[_(CLICKS)])
