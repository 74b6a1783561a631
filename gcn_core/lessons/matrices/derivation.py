"""The view that compares the normalisations, either one improvement at a time or all five at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict, escape_label
from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import CoincidingOperators, Growth, Hub
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import CLICK_HINT, NodeWindow
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import format_decimal, width_in_ems
from gcn_core.text.translation import _, join_sentences

#: Each step is a normalisation and whether it has self-loops. Only the last step adds them.
DERIVATION_STEPS = [*((norm, False) for norm in NORMALISATIONS), ("sym", True)]
_HEIGHT = 370
_MAX_CURVES = 5


class _MeasuredStep(NamedTuple):
    """One step of the derivation, with what its operator does on this graph."""

    label: str
    hub: Hub
    growth: Growth


def derivation_view(context: ViewContext[MatricesSettings]) -> View:
    """Show why Â is normalised as it is."""
    if context.settings.shows_all_five:
        return _all_five_view(context)
    return _step_by_step_view(context)


def _step_by_step_view(context: ViewContext[MatricesSettings]) -> View:
    window = NodeWindow(context)
    graph = context.graph
    norm = context.settings.norm
    steps = _measure_steps_so_far(context)
    current = steps[-1]

    idea = _(NORMALISATIONS[norm].idea)
    if norm == list(NORMALISATIONS)[-1]:  # The only step left is to add self-loops.
        idea = join_sentences(idea, sentences.describe_self_weight(current.hub, graph))
    plain = None if norm == "sum" else steps[0].growth
    answer = sentences.describe_normalisation(current.growth, plain)
    block = window.block("Â", context.operator.matrix, with_sums=True)
    charts = [
        window.network_chart(share=0.22, height=_HEIGHT),
        matrix_chart("a-hat", [block], share=0.36, height=_HEIGHT, caption=idea),
        Chart("measurements", _measurements_figure(graph, steps), sentences.describe_hub(current.hub, graph)),
    ]
    footnotes = [*window.notes, _(CLICK_HINT)]
    return View([charts], window.formula(), footnotes=footnotes, answer=answer, spare=("network",))


def _measure_steps_so_far(context: ViewContext[MatricesSettings]) -> list[_MeasuredStep]:
    """Measure the chosen operator and those that come before it in the derivation."""
    settings = context.settings

    def measure(label: str, norm: str, loops: bool) -> _MeasuredStep:
        operator = context.operator_for(norm, loops)
        return _MeasuredStep(label, Hub.of(context.graph, operator), Growth.of(operator))

    if (settings.norm, settings.loops) == DERIVATION_STEPS[-1]:
        steps = [measure(norm, norm, loops) for norm, loops in DERIVATION_STEPS[:-1]]
        return [*steps, measure(_("+loops"), settings.norm, settings.loops)]
    norms = list(NORMALISATIONS)
    norms_so_far = norms[: norms.index(settings.norm) + 1]
    return [measure(norm, norm, settings.loops) for norm in norms_so_far]


def _measurements_figure(graph: Graph, steps: Sequence[_MeasuredStep]) -> PlotlyDict:
    """Draw what the hub and the leaf receive at each step, above the size of H by layer."""
    hub = steps[-1].hub
    nodes = [hub.hub, hub.leaf] if hub.exists else [hub.hub]
    node_colours = (theme.HIGHLIGHT, theme.MUTED)
    names = [_("Node {name}", name=short_name(graph, node, 7)) for node in nodes]
    right_margin = max(62, round(16 * max(map(width_in_ems, names))))
    builder = FigureBuilder(share=0.42, height=_HEIGHT, margin=(52, right_margin, 26, 42))

    # The axis has room for all steps from the start, so that the bars stay in place as more are added.
    xaxis = {"range": [-0.5, len(DERIVATION_STEPS) - 0.5], "tickangle": 0}
    bar_panel = builder.add_panel(y=(0.64, 1), title=_("Total that a node receives"), xaxis=xaxis)
    labels = [step.label for step in steps]
    for number, name in enumerate(map(escape_label, names)):
        collected = [step.hub.collects[number] for step in steps]
        plots.add_bars(bar_panel, name, labels, collected, node_colours[number])
        bar_panel.add_side_label(name, height=0.85 - 0.2 * number, colour=node_colours[number])

    curve_panel = builder.add_panel(
        y=(0, 0.42),
        title=_("Size of the values after each layer"),
        xaxis=plots.axis(_("Layer")),
        yaxis={"type": "log"},
    )
    # The plain sum is what the others are compared with, so the step before the last makes way instead.
    numbers = [*range(len(steps) - 1)[: _MAX_CURVES - 1], len(steps) - 1]
    curves = {steps[number].label: steps[number].growth.sizes for number in numbers}
    plots.add_layer_curves(curve_panel, curves, list(map(theme.colour, numbers)), logarithmic=True)
    return builder.figure()


def _all_five_view(context: ViewContext[MatricesSettings]) -> View:
    """Show the five operators side by side, on one colour scale.

    A click on a cell also chooses its operator, so that the arithmetic above is that cell's.
    """
    window = NodeWindow(context)
    loops = context.settings.loops
    matrices = {norm: context.operator_for(norm, loops).matrix for norm in NORMALISATIONS}
    largest = max(float(matrix[window.nodes][:, window.nodes].max()) for matrix in matrices.values())
    blocks = []
    for norm, matrix in matrices.items():
        title = f"{norm}: {formulas.operator_product(norm, loops)}"
        block = window.block(title, matrix, colour_limit=largest)
        marked = block.marked if norm == context.settings.norm else (None, None)
        blocks.append(replace(block, marked=marked, also={"norm": norm}))
    caption = _(
        "All five share one colour scale, from 0 to {largest} for the strongest blue.",
        largest=format_decimal(largest),
    )
    operators = matrix_chart("five-operators", blocks, share=1, height=330, caption=caption)
    network = window.network_chart(share=1, height=200 if len(window.nodes) <= 10 else 280)
    answer = sentences.describe_coinciding(CoincidingOperators.of(matrices))
    return View(
        [[operators], [network]],
        window.formula(),
        window.notes,
        footnotes=[_(CLICK_HINT)],
        answer=answer,
        spare=("network",),
    )
