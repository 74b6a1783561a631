"""The view of Â in the long run: one of its powers, beside the eigenvalues that govern them all."""

from typing import NamedTuple

import numpy as np

from gcn_core.figures import plots
from gcn_core.figures.matrices import Block
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import PowerReach, Spectrum
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import NodeWindow
from gcn_core.maths.spectrum import MAX_DENSE_NODES
from gcn_core.text.notation import superscript
from gcn_core.text.translation import _

#: The solver takes about ten seconds at this many nodes, and well over a minute at four times as many.
MAX_SPECTRUM_NODES = 50_000
MAX_SPECTRUM_EDGES = 500_000
#: The entries of higher powers are written as decimals.
_MAX_EXACT_POWER = 3
_HEIGHT = 400


class _ChartWithNote(NamedTuple):
    """A chart, if it could be made, and a note on why it is missing or incomplete."""

    chart: Chart | None
    note: str = ""


def powers_view(context: ViewContext[MatricesSettings]) -> View:
    """Show the network, the chosen power of Â, and the eigenvalues of Â."""
    window = NodeWindow(context.with_settings(sender=""))
    k = context.settings.power
    charts = [window.network_chart(share=0.22, height=_HEIGHT)]
    notes = []
    for chart, note in (_power_chart(window, k), _spectrum_chart(context)):
        if chart is not None:
            charts.append(chart)
        notes.append(note)
    condition = formulas.latex_words(_("without weights and activation"))
    formula = rf"H^{{({k})}} = \hat A^{{{k}}} X \quad {condition} \qquad \hat A v = \lambda v"
    return View([charts], formula, [*notes, *window.notes])


def _power_chart(window: NodeWindow, k: int) -> _ChartWithNote:
    context = window.context
    name = f"Â{superscript(k)}"
    # Only the window's rows of Âᵏ are computed, starting from those rows of the identity matrix.
    rows = np.zeros((len(window.nodes), context.graph.n_nodes))
    rows[np.arange(len(rows)), window.nodes] = 1
    with np.errstate(all="ignore"):
        for _layer in range(k):
            rows = rows @ context.operator.matrix
    if not np.isfinite(rows).all():
        note = _("The entries of {name} are too large for floating point. Choose a lower power.", name=name)
        return _ChartWithNote(chart=None, note=note)
    reach = PowerReach.of(context.operator, window.nodes, k)
    if reach.most and not rows.any():
        note = _("The entries of {name} are too small for floating point. Choose a lower power.", name=name)
        return _ChartWithNote(chart=None, note=note)

    block = Block(
        name,
        rows[:, window.nodes],
        window.names,
        exact=context.settings.exact and k <= _MAX_EXACT_POWER,
        sums=(rows.sum(axis=1), None),
        marked=(window.selection.node, None),
    )
    caption = sentences.describe_power_reach(reach, k, context.graph.n_nodes)
    return _ChartWithNote(matrix_chart("power", [block], share=0.48, height=_HEIGHT, caption=caption))


def _spectrum_chart(context: ViewContext[MatricesSettings]) -> _ChartWithNote:
    graph = context.graph
    max_nodes = MAX_DENSE_NODES if graph.directed else MAX_SPECTRUM_NODES
    if graph.n_edges > MAX_SPECTRUM_EDGES or graph.n_nodes > max_nodes:
        note = _(
            "The spectrum's limit is {edges:,} edges and {nodes:,} nodes, or {few} for a directed graph.",
            edges=MAX_SPECTRUM_EDGES,
            nodes=MAX_SPECTRUM_NODES,
            few=MAX_DENSE_NODES,
        )
        return _ChartWithNote(chart=None, note=note)
    spectrum = Spectrum.of(graph, context.operator)
    if not len(spectrum.values):
        note = _("The eigenvalues lie too close together for the solver to tell them apart.")
        return _ChartWithNote(chart=None, note=note)

    figure = plots.spectrum_figure(spectrum.values, share=0.3, height=_HEIGHT)
    chart = Chart("spectrum", figure, sentences.describe_spectrum(spectrum))
    if spectrum.complete:
        return _ChartWithNote(chart)
    note = _(
        "Of a very large component only ten eigenvalues at each end are computed, so the middle is missing."
    )
    return _ChartWithNote(chart, note)
