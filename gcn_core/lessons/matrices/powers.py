"""The view of Â in the long run: one of its powers, beside the eigenvalues that govern them all."""

from typing import NamedTuple

import numpy as np

from gcn_core.figures import plots
from gcn_core.figures.matrix_blocks import Block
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
from gcn_core.text.translation import _, join_sentences

#: The solver takes about ten seconds at this many nodes, and well over a minute at four times as many.
MAX_SPECTRUM_NODES = 50_000
MAX_SPECTRUM_EDGES = 500_000
#: The entries of higher powers are written as decimals.
_MAX_EXACT_POWER = 3
_HEIGHT = 370


class _ChartWithNote(NamedTuple):
    """A chart, if it could be made, and a note on why it is missing or incomplete."""

    chart: Chart | None
    note: str = ""


def powers_view(context: ViewContext[MatricesSettings]) -> View:
    """Show the network, the chosen power of Â, and the eigenvalues of Â."""
    window = NodeWindow(context.with_settings(sender=""))
    k = context.settings.power
    power_chart, power_note = _power_chart(window, k)
    spectrum, answer = _spectrum_and_answer(context)
    spectrum_chart, spectrum_note = _spectrum_chart(spectrum)
    charts = [window.network_chart(share=0.22, height=_HEIGHT), power_chart, spectrum_chart]
    row = [chart for chart in charts if chart is not None]
    condition = formulas.latex_words(_("without weights and activation"))
    formula = rf"H^{{({k})}} = \hat A^{{{k}}} X \quad {condition} \qquad \hat A v = \lambda v"
    return View([row], formula, [power_note, spectrum_note, *window.notes], answer=answer, spare=("network",))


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
    caption = join_sentences(
        _("A stronger blue is a larger weight, and Σ marks the sums."),
        sentences.describe_power_reach(reach, k, context.graph.n_nodes),
    )
    return _ChartWithNote(matrix_chart("power", [block], share=0.48, height=_HEIGHT, caption=caption))


def _spectrum_and_answer(context: ViewContext[MatricesSettings]) -> tuple[Spectrum | None, str]:
    """Return the spectrum with what it says of the long run, or None with the reason why it is missing."""
    graph = context.graph
    max_nodes = MAX_DENSE_NODES if graph.directed else MAX_SPECTRUM_NODES
    if graph.n_edges > MAX_SPECTRUM_EDGES or graph.n_nodes > max_nodes:
        return None, _(
            "The eigenvalues of Â would tell, but this graph is too large to compute them. The limit is "
            "{edges:,} edges and {nodes:,} nodes, or {few} nodes for a directed graph.",
            edges=MAX_SPECTRUM_EDGES,
            nodes=MAX_SPECTRUM_NODES,
            few=MAX_DENSE_NODES,
        )
    spectrum = Spectrum.of(graph, context.operator)
    if not len(spectrum.values):
        return None, _(
            "The eigenvalues of Â would tell, but here they lie too close together for the solver to find."
        )
    return spectrum, sentences.describe_long_run(spectrum)


def _spectrum_chart(spectrum: Spectrum | None) -> _ChartWithNote:
    if spectrum is None:
        return _ChartWithNote(chart=None)
    figure = plots.spectrum_figure(spectrum.values, share=0.3, height=_HEIGHT)
    caption = join_sentences(_("Dashes mark |λ| = 1."), sentences.describe_other_eigenvalues(spectrum))
    chart = Chart("spectrum", figure, caption)
    if spectrum.complete:
        return _ChartWithNote(chart)
    note = _("For a very large component, only the ten largest and ten smallest eigenvalues are computed.")
    return _ChartWithNote(chart, note)
