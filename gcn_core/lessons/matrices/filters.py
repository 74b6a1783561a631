"""Why it is a convolution: a signal, the graph's waves, and the way from any filter to Â."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.sentences import describe_drawn_part
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices import filter_figures, filter_sentences, powers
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
STEPS = (
    N_("Any filter"),
    N_("Chebyshev, K = 3"),
    N_("Chebyshev, K = 2"),
    N_("First order"),
    N_("Single parameter"),
    N_("Renormalised (GCN)"),
)


def filters_view(context: ViewContext[MatricesSettings]) -> View:
    if not shows_powers(context):
        return {"signal": _signal, "waves": _waves, "fit": _fit}[context.settings.lens](context)
    view, note = powers.powers_view(context), _("Here λ is an eigenvalue of Â, and not a frequency.")
    reason = "" if context.settings.lens == "powers" else describe_filter_obstacle(context)
    return replace(view, notes=[reason, *view.notes], footnotes=[*view.footnotes, note])


def shows_powers(context: ViewContext[MatricesSettings]) -> bool:
    return context.settings.lens == "powers" or bool(describe_filter_obstacle(context))


def changes_for_click(settings: MatricesSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    return settings.paint_change(changes["paint"]) if "paint" in changes else changes


def describe_filter_obstacle(context: ViewContext[MatricesSettings]) -> str:
    """Why Â cannot be shown as a filter, if it cannot."""
    graph, norm = context.graph, context.settings.norm
    if graph.directed:
        return _(
            "Waves need a symmetric A. With arrows, eigenvalues may be complex and eigenvectors too few, so "
            "a signal has no spectrum. Here are the powers of Â instead."
        )
    if norm in ("sum", "both") and context.settings.lens != "fit":
        return _(
            "The frequencies are those of row, col and sym, whose eigenvalues lie between −1 and 1. With "
            "{norm} their range depends on the degrees. Here are the powers of Â instead.",
            norm=norm,
        )
    if graph.n_nodes > MAX_FOURIER_NODES:
        return _(
            "Finding every wave takes n³ steps, and is left out past {most:,} nodes. That cost is why a GCN "
            "never looks for them. Here are the powers of Â instead.",
            most=MAX_FOURIER_NODES,
        )
    if weights_too_uneven(graph, context.settings.loops or context.settings.lens == "fit"):
        return _(
            "One weight is over a billion times another, counting self-loops as 1, so the waves would be "
            "lost in rounding. Here are the powers of Â instead."
        )
    return ""


def waves_of(graph: Graph, norm: str, loops: bool) -> FourierBasis:
    return cached(
        ("waves", graph.fingerprint, norm, loops),
        lambda: FourierBasis.of(graph, norm, loops),
        graph.n_nodes > MAX_DENSE_NODES,
    )


def clean_and_noisy_signal(context: ViewContext[MatricesSettings]) -> tuple[Array, Array]:
    """The signal as it was chosen and painted, and then with its noise."""
    settings, graph, n = context.settings, context.graph, context.graph.n_nodes
    clean = np.zeros(n)
    if settings.signal == "halves":  # by distance from the node that is furthest from the first
        start = hops_to(graph.adjacency, np.array([0]), n)
        end = np.array([np.where(np.isfinite(start), start, -1).argmax()])
        clean = np.where(
            np.argsort(np.argsort(hops_to(graph.adjacency, end, n), kind="stable")) < n / 2, -1.0, 1
        )
    elif settings.signal == "spike":
        clean[context.node_or_default(settings.node)] = 1
    elif settings.signal == "feature":
        clean = graph.inputs[:, [min(settings.signal_feature, graph.inputs.shape[1]) - 1]].toarray()[:, 0]
    size, paint = abs(clean).max() or 1.0, settings.painted_values()
    clean = np.array(
        [size * paint[name] if name in paint else x for name, x in zip(graph.ids, clean, strict=True)]
    )
    return clean, clean + size * settings.signal_noise * np.random.default_rng(settings.seed).normal(size=n)


def _signal(context: ViewContext[MatricesSettings]) -> View:
    graph, settings, (clean, given) = context.graph, context.settings, clean_and_noisy_signal(context)
    waves, highest = waves_of(graph, settings.norm, settings.loops), HighestFrequency.of(graph)
    found = [FilteredSignal.of(waves, given, clean, k) for k in PASSES]
    captions = [filter_sentences.describe_filtered_signal(each, found[0]) for each in found]
    figure = filter_figures.filtering_figure(context, waves, highest, found, captions)
    rows = [[name, *(float(each.values[node]) for each in found)] for node, name in enumerate(graph.ids)]
    table = Table(["node", *(f"k={k}" for k in PASSES)], rows)
    return View(
        [
            [
                Chart(
                    "filtering",
                    figure,
                    filter_sentences.describe_highest_frequency(highest),
                    (table,),
                    frame_setting="passes",
                )
            ]
        ],
        r"\hat A^k x = U (1 - \Lambda)^k\, U^{-1} x \qquad "
        + latex_words(_("U holds the waves, and Λ their frequencies λ")),
        footnotes=[
            _("Click a node on the left to paint it orange (above 0), again for blue, and again to undo."),
            _("Grey stems are the signal's waves before, and blue ones after. The tallest is scaled to 1."),
            describe_drawn_part(DrawnPart.of(graph, context.placement.nodes)),
        ],
    )


def _waves(context: ViewContext[MatricesSettings]) -> View:
    graph, settings, given = context.graph, context.settings, clean_and_noisy_signal(context)[1]
    waves = waves_of(graph, settings.norm, settings.loops)
    count = int(waves.groups()[-1]) + 1
    first = range(5) if graph.n_nodes <= 150 else [1]
    shown = sorted({min(each, count - 1) for each in (*first, count // 2, count - 1)})
    parts = [SignalComponent.of(graph, waves, given, group) for group in shown]
    rows = [[name, *(float(part.shape[node]) for part in parts)] for node, name in enumerate(graph.ids)]
    table = Table(["node", *(f"λ={part.frequency:.6g}" for part in parts)], rows)
    caption = filter_sentences.describe_components(parts, count, graph.n_edges)
    return View(
        [[Chart("waves", filter_figures.waves_figure(context, given, parts), caption, (table,))]],
        rf"(I - \hat A)\, u = \lambda\, u \qquad {latex_words(_('u is a wave, and λ its frequency'))}",
        footnotes=[
            _("Click a node of the signal to paint it. Each wave has a colour scale of its own."),
            _("Where waves share a frequency, the signal's own mixture of them is drawn."),
        ],
    )


def responses(target: Response) -> list[Response]:
    """One for each of the `STEPS`."""
    fits = [chebyshev_fit(target, order) for order in (3, 2, 1)]
    return [target, *fits, single_parameter_fit(target), Polynomial([1, -1])]


def _fit(context: ViewContext[MatricesSettings]) -> View:
    graph, node = context.graph, context.node_or_default(context.settings.node)
    target = TARGET_FILTERS[context.settings.target].response
    found = [
        FittedFilter.of(waves_of(graph, "sym", step == STEPS[-1]), response, target, node)
        for step, response in zip(STEPS, responses(target), strict=True)
    ]
    stored = stored_result("propagation")
    accuracies = {
        cell.row: (f"{100 * np.mean(cell.test):.1f}", trial.published)
        for cell, trial in zip(stored.cells, EXPERIMENTS["propagation"].trials, strict=True)
        if cell.column == "Cora"
    }
    figure = filter_figures.fitting_figure(
        context,
        node,
        {_(step): each for step, each in zip(STEPS, found, strict=True)},
        [accuracies[step] for step in STEPS[1:]],
        [filter_sentences.describe_fit(step, each, graph.n_nodes) for step, each in enumerate(found)],
    )
    rows = [[name, *(float(each.impulse_response[i]) for each in found)] for i, name in enumerate(graph.ids)]
    origin = _(
        "“Here” is a stored result of “{command}”, in which each rule learns its own numbers.",
        command=stored.command,
    )
    return View(
        [
            [
                Chart(
                    "fitting",
                    figure,
                    "",
                    (Table(["node", *map(_, STEPS)], rows),),
                    frame_setting="simplified",
                )
            ]
        ],
        r"U g(\Lambda) U^\top \;\to\; \textstyle\sum_k \theta_k T_k(-S) \;\to\; \theta_0 I - \theta_1 S "
        r"\;\to\; \theta\,(I + S) \;\to\; \hat A \qquad S = D^{-1/2} A D^{-1/2}",
        [origin],
        footnotes=[
            _("Click a node to put the spike there. Dots mark this graph's frequencies."),
            _("The steps bring their own normalisation and self-loops."),
        ],
    )
