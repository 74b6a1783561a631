"""The Filters view, which shows why a layer is a convolution.

It has four lenses: a signal under repeated layers, the graph's waves (the eigenvectors of Â), the way from
any filter to Â, and the powers of Â.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result, stored_result
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.sentences import describe_drawn_part
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import filter_figures, filter_sentences, powers
from gcn_core.lessons.matrices.filter_figures import Accuracy
from gcn_core.lessons.matrices.findings import (
    FilteredSignal,
    FittedFilter,
    HighestFrequency,
    SignalComponent,
    weights_too_uneven,
)
from gcn_core.lessons.matrices.settings import PASSES, MatricesSettings
from gcn_core.maths.filters import (
    MAX_FOURIER_NODES,
    TARGET_FILTERS,
    FourierBasis,
    Response,
    chebyshev_fit,
    single_parameter_fit,
)
from gcn_core.maths.spectrum import MAX_DENSE_NODES
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import N_, _

#: The steps from a filter to Â. All but the first are rows of Kipf and Welling's Table 3.
FIT_STEPS = (
    N_("Any filter"),
    N_("Chebyshev, K = 3"),
    N_("Chebyshev, K = 2"),
    N_("First order"),
    N_("Single parameter"),
    N_("Renormalised (GCN)"),
)
#: Larger graphs need larger panels, so fewer of their waves are shown.
_MAX_NODES_FOR_MANY_WAVES = 150


def filters_view(context: ViewContext[MatricesSettings]) -> View:
    """Show the chosen lens or, where the graph or the operator rules it out, the powers of Â."""
    lens = context.settings.lens
    if not shows_powers(context):
        builders = {"signal": _signal_view, "waves": _waves_view, "fit": _fit_view}
        return builders[lens](context)
    view = powers.powers_view(context)
    obstacle = "" if lens == "powers" else describe_filter_obstacle(context)
    footnote = _("Here λ is an eigenvalue of Â, and not a frequency.")
    return replace(view, notes=[obstacle, *view.notes], footnotes=[*view.footnotes, footnote])


def shows_powers(context: ViewContext[MatricesSettings]) -> bool:
    """Return whether the view shows the powers of Â, by choice or because it can show no filter."""
    return context.settings.lens == "powers" or bool(describe_filter_obstacle(context))


def changes_for_click(settings: MatricesSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Turn a click on a node of the signal into new paint, and let other clicks through as they are."""
    if "paint" in changes:
        return settings.paint_change(changes["paint"])
    return changes


def describe_filter_obstacle(context: ViewContext[MatricesSettings]) -> str:
    """Say why Â cannot be shown as a filter, or return "" if it can."""
    graph = context.graph
    settings = context.settings
    is_fit = settings.lens == "fit"  # That lens brings its own normalisation and self-loops.
    if graph.directed:
        return _(
            "Waves need a symmetric A. With arrows, eigenvalues may be complex and eigenvectors too few, so "
            "a signal has no spectrum. Here are the powers of Â instead."
        )
    if settings.norm in ("sum", "both") and not is_fit:
        return _(
            "The frequencies are those of row, col and sym, whose eigenvalues lie between −1 and 1. With "
            "{norm} their range depends on the degrees. Here are the powers of Â instead.",
            norm=settings.norm,
        )
    if graph.n_nodes > MAX_FOURIER_NODES:
        return _(
            "Finding every wave takes n³ steps, and is left out past {most:,} nodes. That cost is why a GCN "
            "never looks for them. Here are the powers of Â instead.",
            most=MAX_FOURIER_NODES,
        )
    if weights_too_uneven(graph, self_loops=settings.loops or is_fit):
        return _(
            "One weight is over a billion times another, counting self-loops as 1, so the waves would be "
            "lost in rounding. Here are the powers of Â instead."
        )
    return ""


def waves_of(graph: Graph, norm: str, loops: bool) -> FourierBasis:
    """Return the graph's Fourier basis under this operator, from the cache if possible."""
    key = ("waves", graph.fingerprint, norm, loops)
    return cached(key, lambda: FourierBasis.of(graph, norm, loops), heavy=graph.n_nodes > MAX_DENSE_NODES)


def clean_and_noisy_signal(context: ViewContext[MatricesSettings]) -> tuple[Array, Array]:
    """Return the signal as it was chosen and painted, and the same signal with its noise added."""
    settings = context.settings
    clean = _unpainted_signal(context)
    scale = abs(clean).max() or 1.0  # Paint and noise are relative to the signal's own size.
    paint = settings.painted_values()
    for node, name in enumerate(context.graph.ids):
        if name in paint:
            clean[node] = scale * paint[name]
    noise = np.random.default_rng(settings.seed).normal(size=len(clean))
    return clean, clean + scale * settings.signal_noise * noise


def _unpainted_signal(context: ViewContext[MatricesSettings]) -> Array:
    graph = context.graph
    settings = context.settings
    if settings.signal == "halves":
        return _two_halves(graph)
    if settings.signal == "feature":
        column = min(settings.signal_feature, graph.inputs.shape[1]) - 1
        return graph.inputs[:, [column]].toarray()[:, 0]
    signal = np.zeros(graph.n_nodes)
    if settings.signal == "spike":
        signal[context.node_or_default(settings.node)] = 1
    return signal


def _two_halves(graph: Graph) -> Array:
    """Return −1 for the half of the nodes that is nearer to one end of the graph, and 1 for the others.

    That end is the node furthest from the first.
    """
    n = graph.n_nodes
    hops_from_first = hops_to(graph.adjacency, np.array([0]), n)
    end = np.where(np.isfinite(hops_from_first), hops_from_first, -1).argmax()
    hops_from_end = hops_to(graph.adjacency, np.array([end]), n)
    rank = np.argsort(np.argsort(hops_from_end, kind="stable"))
    return np.where(rank < n / 2, -1.0, 1.0)


def _signals_table(graph: Graph, titles: Sequence[str], signals: Sequence[Array]) -> Table:
    """Return a table with a row for each node and a column for each signal."""
    values = np.column_stack(signals).tolist()
    return Table(["node", *titles], [[name, *row] for name, row in zip(graph.ids, values, strict=True)])


def _signal_view(context: ViewContext[MatricesSettings]) -> View:
    graph = context.graph
    clean, signal = clean_and_noisy_signal(context)
    basis = waves_of(graph, context.settings.norm, context.settings.loops)
    highest = HighestFrequency.of(graph)
    filtered = [FilteredSignal.of(basis, signal, clean, layers) for layers in PASSES]
    captions = [filter_sentences.describe_filtered_signal(state, filtered[0]) for state in filtered]

    figure = filter_figures.filtering_figure(context, basis, highest, filtered, captions)
    table = _signals_table(graph, [f"k={k}" for k in PASSES], [state.values for state in filtered])
    caption = filter_sentences.describe_highest_frequency(highest)
    chart = Chart("filtering", figure, caption, tables=(table,), frame_setting="passes")
    key = latex_words(_("U holds the waves, and Λ their frequencies λ"))
    return View(
        [[chart]],
        formula=r"\hat A^k x = U (1 - \Lambda)^k\, U^{-1} x \qquad " + key,
        footnotes=[
            _("Click a node on the left to paint it orange (above 0), again for blue, and again to undo."),
            _("Grey stems are the signal's waves before, and blue ones after. The tallest is scaled to 1."),
            describe_drawn_part(DrawnPart.of(graph, context.placement.nodes)),
        ],
    )


def _waves_view(context: ViewContext[MatricesSettings]) -> View:
    graph = context.graph
    _clean, signal = clean_and_noisy_signal(context)
    basis = waves_of(graph, context.settings.norm, context.settings.loops)
    n_frequencies = int(basis.groups()[-1]) + 1
    # The view shows some of the lowest frequencies, a middle one and the highest.
    lowest = range(5) if graph.n_nodes <= _MAX_NODES_FOR_MANY_WAVES else [1]
    highest = n_frequencies - 1
    groups = sorted({min(group, highest) for group in (*lowest, n_frequencies // 2, highest)})
    components = [SignalComponent.of(graph, basis, signal, group) for group in groups]

    figure = filter_figures.waves_figure(context, signal, components)
    titles = [f"λ={component.frequency:.6g}" for component in components]
    table = _signals_table(graph, titles, [component.shape for component in components])
    caption = filter_sentences.describe_components(components, n_frequencies, graph.n_edges)
    key = latex_words(_("u is a wave, and λ its frequency"))
    return View(
        [[Chart("waves", figure, caption, tables=(table,))]],
        formula=rf"(I - \hat A)\, u = \lambda\, u \qquad {key}",
        footnotes=[
            _("Click a node of the signal to paint it. Each wave has a colour scale of its own."),
            _("Where waves share a frequency, the signal's own mixture of them is drawn."),
        ],
    )


def _fit_view(context: ViewContext[MatricesSettings]) -> View:
    graph = context.graph
    node = context.node_or_default(context.settings.node)
    target = TARGET_FILTERS[context.settings.target].response
    fits = {}
    captions = []
    for step, (title, response) in enumerate(zip(FIT_STEPS, _step_responses(target), strict=True)):
        basis = waves_of(graph, "sym", loops=title == FIT_STEPS[-1])
        fit = FittedFilter.of(basis, response, target, node)
        fits[_(title)] = fit
        captions.append(filter_sentences.describe_fit(step, fit, graph.n_nodes))

    result = stored_result("propagation")
    figure = filter_figures.fitting_figure(context, node, fits, _cora_accuracies(result), captions)
    table = _signals_table(graph, list(fits), [fit.impulse_response for fit in fits.values()])
    chart = Chart("fitting", figure, tables=(table,), frame_setting="simplified")
    formula = (
        r"U g(\Lambda) U^\top \;\to\; \textstyle\sum_k \theta_k T_k(-S) \;\to\; \theta_0 I - \theta_1 S "
        r"\;\to\; \theta\,(I + S) \;\to\; \hat A \qquad S = D^{-1/2} A D^{-1/2}"
    )
    origin = _(
        "“Here” is a stored result of “{command}”, in which each rule learns its own numbers.",
        command=result.command,
    )
    footnotes = [
        _("Click a node to put the spike there. Dots mark this graph's frequencies."),
        _("The steps bring their own normalisation and self-loops."),
    ]
    return View([[chart]], formula, notes=[origin], footnotes=footnotes)


def _step_responses(target: Response) -> list[Response]:
    """Return the frequency response of each of the `FIT_STEPS`. The last is 1 − λ, that of Â."""
    chebyshev_fits = [chebyshev_fit(target, order) for order in (3, 2, 1)]
    return [target, *chebyshev_fits, single_parameter_fit(target), Polynomial([1, -1])]


def _cora_accuracies(result: Result) -> list[Accuracy]:
    """Return the accuracy on Cora, in the propagation experiment, of each step after the first."""
    by_step = {}
    for cell, trial in zip(result.cells, EXPERIMENTS["propagation"].trials, strict=True):
        if cell.column == "Cora":
            by_step[cell.row] = Accuracy(ours=f"{100 * np.mean(cell.test):.1f}", published=trial.published)
    return [by_step[step] for step in FIT_STEPS[1:]]
