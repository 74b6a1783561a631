"""Â in the long run: one of its powers, beside the eigenvalues that govern them all."""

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
MAX_SPECTRUM_NODES, MAX_SPECTRUM_EDGES = 50_000, 500_000
_HEIGHT = 400


def powers_view(context: ViewContext[MatricesSettings]) -> View:
    window, k = NodeWindow(context.with_settings(sender="")), context.settings.power
    parts = [window.network(0.22, _HEIGHT), _power(window, k), *_spectrum(context)]
    without = formulas.latex_words(_("without weights and activation"))
    return View(
        [[part for part in parts if isinstance(part, Chart)]],
        rf"H^{{({k})}} = \hat A^{{{k}}} X \quad {without} \qquad \hat A v = \lambda v",
        [*(part for part in parts if isinstance(part, str)), *window.notes],
    )


def _power(window: NodeWindow, k: int) -> Chart | str:
    """The chart, or why there is none."""
    context, name = window.context, f"Â{superscript(k)}"
    rows = np.zeros((len(window.nodes), context.graph.n_nodes))
    rows[np.arange(len(rows)), window.nodes] = 1
    with np.errstate(all="ignore"):
        for _layer in range(k):
            rows = rows @ context.operator.matrix
    if not np.isfinite(rows).all():
        return _("The entries of {name} are too large for floating point. Choose a lower power.", name=name)
    spread = PowerReach.of(context.operator, window.nodes, k)
    if spread.most and not rows.any():
        return _("The entries of {name} are too small for floating point. Choose a lower power.", name=name)
    block = Block(
        name,
        rows[:, window.nodes],
        window.names,
        exact=context.settings.exact and k <= 3,
        sums=(rows.sum(axis=1), None),
        marked=(window.chosen[0], None),
    )
    caption = sentences.describe_power_reach(spread, k, context.graph.n_nodes)
    return matrix_chart("power", [block], 0.48, _HEIGHT, caption)


def _spectrum(context: ViewContext[MatricesSettings]) -> list[Chart | str]:
    graph = context.graph
    most = MAX_DENSE_NODES if graph.directed else MAX_SPECTRUM_NODES
    if graph.n_edges > MAX_SPECTRUM_EDGES or graph.n_nodes > most:
        limit = _(
            "The spectrum's limit is {edges:,} edges and {nodes:,} nodes, or {few} for a directed graph.",
            edges=MAX_SPECTRUM_EDGES,
            nodes=MAX_SPECTRUM_NODES,
            few=MAX_DENSE_NODES,
        )
        return [limit]
    found = Spectrum.of(graph, context.operator)
    if not len(found.values):
        return [_("The eigenvalues lie too close together for the solver to tell them apart.")]
    note = _(
        "Of a very large component only ten eigenvalues at each end are computed, so the middle is missing."
    )
    chart = Chart(
        "spectrum", plots.spectrum_figure(found.values, 0.3, _HEIGHT), sentences.describe_spectrum(found)
    )
    return [chart, "" if found.complete else note]
