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
    SignalEnergy,
    weights_too_uneven,
)
from gcn_core.lessons.matrices.settings import PASSES, MatricesSettings
from gcn_core.lessons.matrices.signal_panel import MAX_NODES_WITHOUT_DOTS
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
from gcn_core.text.translation import N_, _, join_sentences

#: The steps from a filter to Â. All but the first are rows of Kipf and Welling's Table 3.
FIT_STEPS = (
    N_("Any filter"),
    N_("Chebyshev, K = 3"),
    N_("Chebyshev, K = 2"),
    N_("First order"),
    N_("Single parameter"),
    N_("Renormalised (GCN)"),
)
#: The answer says what this many layers do to the signal. It is the depth of the usual GCN.
_USUAL_LAYERS = 2
_PAINTING_HINT = N_(
    "Click a node of the signal x to change its value. Each picture has its own colour scale."
)


def filters_view(context: ViewContext[MatricesSettings]) -> View:
    """Show the chosen lens or, where the graph or the operator rules it out, the powers of Â."""
    lens = context.settings.lens
    if not shows_powers(context):
        builders = {"signal": _signal_view, "waves": _waves_view, "fit": _fit_view}
        return builders[lens](context)
    view = powers.powers_view(context)
    view = replace(view, footnotes=[_("Here λ is an eigenvalue of Â, not a frequency.")])
    if lens == "powers":
        return view
    answer = join_sentences(describe_filter_obstacle(context), _("The powers of Â are shown instead."))
    return replace(view, answer=answer, notes=view.remarks)


def shows_powers(context: ViewContext[MatricesSettings]) -> bool:
    """Return whether the view shows the powers of Â, by choice or because it can show no filter."""
    return context.settings.lens == "powers" or bool(describe_filter_obstacle(context))


def changes_for_click(settings: MatricesSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Turn a click on a node of the signal into new paint, and let other clicks through as they are."""
    if "paint" in changes:
        node, unpainted = changes["paint"]
        return settings.paint_change(node, unpainted)
    return changes


def describe_filter_obstacle(context: ViewContext[MatricesSettings]) -> str:
    """Say why Â cannot be shown as a filter, or return "" if it can."""
    graph = context.graph
    settings = context.settings
    is_fit = settings.lens == "fit"  # That lens brings its own normalisation and self-loops.
    if graph.directed:
        return _(
            "A directed graph has no graph Fourier transform, because that needs a symmetric adjacency "
            "matrix.",
        )
    if settings.norm in ("sum", "both") and not is_fit:
        return _(
            "Frequencies are defined here only for row, col and sym, whose eigenvalues lie between −1 and 1. "
            "With {norm}, the range of the eigenvalues depends on the degrees.",
            norm=settings.norm,
        )
    if graph.n_nodes > MAX_FOURIER_NODES:
        return _(
            "The graph Fourier transform takes about n³ steps for n nodes, so it is not computed for more "
            "than {most:,} nodes. That cost is why a GCN avoids it.",
            most=MAX_FOURIER_NODES,
        )
    if weights_too_uneven(graph, self_loops=settings.loops or is_fit):
        return _(
            "The graph Fourier transform would be lost in rounding error, because one edge weight is over a "
            "billion times another. A self-loop counts as 1.",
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
    scale = _paint_scale(clean)
    paint = settings.painted_values()
    for node, name in enumerate(context.graph.ids):
        if name in paint:
            clean[node] = scale * paint[name]
    noise = np.random.default_rng(settings.seed).normal(size=len(clean))
    return clean, clean + scale * settings.signal_noise * noise


def _paint_scale(unpainted: Array) -> float:
    """Return the size of the signal, to which paint and noise are relative."""
    return float(abs(unpainted).max()) or 1.0


def _unpainted_shades(context: ViewContext[MatricesSettings]) -> Array:
    """Return the signal without paint and noise, on the paint's scale from −1 to 1."""
    unpainted = _unpainted_signal(context)
    return unpainted / _paint_scale(unpainted)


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

    figure = filter_figures.filtering_figure(
        context, basis, highest, filtered, _unpainted_shades(context), captions
    )
    table = _signals_table(graph, [f"k={k}" for k in PASSES], [state.values for state in filtered])
    caption = filter_sentences.describe_highest_frequency(highest)
    chart = Chart("filtering", figure, caption, tables=(table,), frame_setting="passes")
    key = latex_words(_("U holds the Laplacian's eigenvectors, and Λ their frequencies λ"))
    return View(
        [[chart]],
        formula=r"\hat A^k x = U (1 - \Lambda)^k\, U^{-1} x \qquad " + key,
        footnotes=[
            _(_PAINTING_HINT),
            _("Amplitudes are relative to the largest one in x."),
            describe_drawn_part(DrawnPart.of(graph, context.placement.nodes)),
        ],
        answer=filter_sentences.describe_smoothing(filtered[PASSES.index(_USUAL_LAYERS)], filtered[0]),
    )


def _waves_view(context: ViewContext[MatricesSettings]) -> View:
    graph = context.graph
    _clean, signal = clean_and_noisy_signal(context)
    basis = waves_of(graph, context.settings.norm, context.settings.loops)
    n_frequencies = int(basis.groups()[-1]) + 1
    # The view shows some of the lowest frequencies, a middle one and the highest.
    lowest = range(5) if graph.n_nodes <= MAX_NODES_WITHOUT_DOTS else [1]  # Large graphs need large panels.
    highest = n_frequencies - 1
    groups = sorted({min(group, highest) for group in (*lowest, n_frequencies // 2, highest)})
    components = [SignalComponent.of(graph, basis, signal, group) for group in groups]

    figure = filter_figures.waves_figure(context, signal, _unpainted_shades(context), components)
    titles = [f"λ={component.frequency:.6g}" for component in components]
    table = _signals_table(graph, titles, [component.shape for component in components])
    caption = filter_sentences.describe_components(components, n_frequencies, graph.n_edges)
    key = latex_words(_("u is an eigenvector of the Laplacian, and λ its frequency"))
    return View(
        [[Chart("waves", figure, caption, tables=(table,))]],
        formula=rf"(I - \hat A)\, u = \lambda\, u \qquad {key}",
        footnotes=[
            _(_PAINTING_HINT),
            _("Eigenvectors that share a frequency are drawn as one combination."),
        ],
        answer=filter_sentences.describe_energy(SignalEnergy.of(basis, signal)),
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
    accuracies = _cora_accuracies(result)
    figure = filter_figures.fitting_figure(context, node, fits, accuracies, captions)
    table = _signals_table(graph, list(fits), [fit.impulse_response for fit in fits.values()])
    chart = Chart("fitting", figure, tables=(table,), frame_setting="simplified")
    formula = (
        r"U g(\Lambda) U^\top \;\to\; \textstyle\sum_k \theta_k T_k(-S) \;\to\; \theta_0 I - \theta_1 S "
        r"\;\to\; \theta\,(I + S) \;\to\; \hat A \qquad S = D^{-1/2} A D^{-1/2}"
    )
    origin = _(
        "“Paper” is Table 3 of Kipf and Welling. “Ours” is a stored result of “{command}”, in which each "
        "model learns its own filter.",
        command=result.command,
    )
    footnotes = [_("Click a node to put the 1 there.")]
    _target, cubic, _quadratic, linear, *_simpler = fits.values()
    answer = filter_sentences.describe_simplification(cubic, linear, accuracies[0].ours, accuracies[-1].ours)
    return View([[chart]], formula, notes=[origin], footnotes=footnotes, answer=answer)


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
