"""The Matrices page's findings about filters, put into words."""

from collections.abc import Sequence

from gcn_core.lessons.matrices.findings import (
    LOW_FREQUENCY,
    FilteredSignal,
    FittedFilter,
    HighestFrequency,
    SignalComponent,
    SignalEnergy,
)
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent
from gcn_core.text.translation import N_, _, join_sentences, ngettext

#: What the filter costs at each step on the way from any filter to Â.
_STEP_COSTS = (
    N_("An arbitrary filter has one parameter for each frequency, and needs all the eigenvectors."),
    N_("K = 3 has four parameters. It needs three sparse matrix products, but no eigenvectors."),
    N_("K = 2 has three parameters, and needs two sparse matrix products."),
    N_("First order has two parameters: one for the node itself, and one for its neighbours."),
    N_("A single parameter θ serves both the node and its neighbours, so frequency 0 is multiplied by 2θ."),
    N_("With self-loops inside the normalisation, no frequency is amplified. θ becomes part of W."),
)
_SINGLE_PARAMETER_STEP = 4
#: Mean frequencies that differ by less than this count as the same.
_SAME_FREQUENCY = 1e-6
#: A change of the mean frequency by less than this share of it is called hardly any.
_SMALL_CHANGE = 0.05


def describe_highest_frequency(highest: HighestFrequency) -> str:
    """Say what self-loops do to the highest frequency."""
    without_loops = format_decimal(highest.without_loops, digits=5)
    with_loops = format_decimal(highest.with_loops, digits=5)
    if without_loops == with_loops:
        return _("The highest frequency is {plain}, with self-loops or without.", plain=without_loops)
    change = _(
        "Self-loops change the highest frequency from {plain} to {looped}.",
        plain=without_loops,
        looped=with_loops,
    )
    if highest.without_loops == 2:
        return join_sentences(
            change, _("A component of frequency 2 flips its sign in every layer and never fades.")
        )
    return change


def describe_smoothing(after: FilteredSignal, start: FilteredSignal) -> str:
    """Say whether the layers have smoothed the signal, going by its mean frequency."""
    if start.frequency is None:
        return _("The signal is 0 everywhere, so there is nothing to filter.")
    if after.frequency is None:
        return _(
            "The layers remove this signal completely: all of it has frequency λ = 1, and each layer "
            "multiplies a frequency by 1 − λ."
        )
    if abs(after.frequency - start.frequency) < _SAME_FREQUENCY:
        return _(
            "The layers do not make this signal any smoother. Its mean frequency, which measures how sharply "
            "neighbours differ, is still {first} after {n} layers.",
            first=format_decimal(start.frequency, digits=2),
            n=after.layers,
        )
    numbers = {
        "first": format_distinct_from(after.frequency, start.frequency, digits=2),
        "now": format_distinct_from(start.frequency, after.frequency, digits=2),
        "n": after.layers,
    }
    if abs(after.frequency - start.frequency) < _SMALL_CHANGE * start.frequency:
        return _(
            "The layers hardly change how smooth this signal is. In {n} layers, its mean frequency goes from "
            "{first} to {now}.",
            **numbers,
        )
    if after.frequency < start.frequency:
        return _(
            "The layers smooth the signal: they act as a low-pass filter, which damps the differences "
            "between neighbours. In {n} layers, its mean frequency falls from {first} to {now}.",
            **numbers,
        )
    return _(
        "The layers do not smooth this signal, because they damp the frequencies near 1 more than the higher "
        "ones. In {n} layers, its mean frequency rises from {first} to {now}.",
        **numbers,
    )


def describe_filtered_signal(now: FilteredSignal, start: FilteredSignal) -> str:
    """Give the signal's mean frequency after some layers and, if it has noise, its error."""
    if start.frequency is None:
        return ""
    if now.frequency is None:
        return _("Nothing is left of the signal.")
    frequency = _("The mean frequency is {now}.", now=format_decimal(now.frequency, digits=2))
    if not start.error:
        return frequency
    return join_sentences(frequency, _describe_noise(now, start))


def _describe_noise(now: FilteredSignal, start: FilteredSignal) -> str:
    first = format_decimal(start.error, digits=2)
    if not now.layers:
        return _("The noise has a root mean square of {first}.", first=first)
    current = format_decimal(now.error, digits=2)
    distance = _(
        "The distance from the noiseless signal goes from {first} to {now}.", first=first, now=current
    )
    if now.error > start.error:
        return join_sentences(distance, _("The layers distort the signal more than the noise did."))
    return distance


def describe_energy(energy: SignalEnergy) -> str:
    """Say whether the signal is made mostly of low frequencies."""
    if energy.low_share is None:
        return _(
            "The signal is 0 everywhere, so the pictures show the Laplacian's eigenvectors themselves. The "
            "graph Fourier transform writes any signal as a sum of them."
        )
    numbers = {"share": format_percent(energy.low_share), "limit": format_decimal(LOW_FREQUENCY)}
    if energy.low_share > 0.5:
        conclusion = _(
            "This signal varies slowly along the edges: {share} of its energy lies at low frequencies, below "
            "{limit}.",
            **numbers,
        )
    else:
        conclusion = _(
            "This signal changes quickly along the edges: only {share} of its energy lies at low "
            "frequencies, below {limit}.",
            **numbers,
        )
    method = _(
        "The graph Fourier transform shows this by writing it as a sum of the Laplacian's eigenvectors."
    )
    return join_sentences(conclusion, method)


def describe_components(shown: Sequence[SignalComponent], n_frequencies: int, n_edges: int) -> str:
    """Say how much of the signal the shown components hold, and how often the first and last change sign."""
    sentences = [
        ngettext(
            "The graph has only one frequency.",
            "The pictures show {shown} of the graph's {n:,} frequencies.",
            n_frequencies,
            shown=len(shown),
        )
    ]
    share = sum(component.share for component in shown)
    if share:
        sentences.append(_("That is {share} of the signal's energy.", share=format_percent(min(1, share))))
    if n_frequencies > 1:
        flips = ngettext(
            "The sign changes along {low:,} of {n:,} edge at the lowest frequency shown, and along {high:,} "
            "at the highest.",
            "The sign changes along {low:,} of the {n:,} edges at the lowest frequency shown, and along "
            "{high:,} at the highest.",
            n_edges,
            low=shown[0].flips,
            high=shown[-1].flips,
        )
        sentences.append(flips)
    return join_sentences(*sentences)


def describe_simplification(
    cubic: FittedFilter, linear: FittedFilter, cubic_accuracy: str, gcn_accuracy: str
) -> str:
    """Say how well polynomials of degree 3 and 1 fit the target, and what the GCN's simpler form scores."""
    return _(
        "A GCN layer is a Chebyshev filter, a polynomial in the Laplacian, cut down to order K = 1. K = 3 "
        "misses the target filter by up to {cubic}, and K = 1 by {linear}. On Cora the GCN scores {gcn}%, "
        "and K = 3 scores {chebyshev}%.",
        cubic=_format_error(cubic),
        linear=_format_error(linear),
        gcn=gcn_accuracy,
        chebyshev=cubic_accuracy,
    )


def describe_fit(step: int, fit: FittedFilter, n_nodes: int) -> str:
    """Say what the filter of this step costs, how far it reaches, and how well it fits the target."""
    sentences = [_(_STEP_COSTS[step])]
    if step == _SINGLE_PARAMETER_STEP:
        sentences.append(_describe_gain(fit))
    sentences.append(_("The response reaches {n:,} of the {all:,} nodes.", n=fit.reached, all=n_nodes))
    # The first step is the target itself, and the last is Â, which is not fitted to it.
    if 0 < step < len(_STEP_COSTS) - 1:
        error = _format_error(fit)
        sentences.append(_("It misses the target by up to {miss}.", miss=error))
    return join_sentences(*sentences)


def _format_error(fit: FittedFilter) -> str:
    return format_decimal(round(fit.max_error, 3), digits=2)


def _describe_gain(fit: FittedFilter) -> str:
    gain = format_distinct_from(1, fit.gain, digits=2)
    if fit.gain > 1:
        return _("The largest factor is {gain}, so values would explode over many layers.", gain=gain)
    return _("The largest factor is {gain}, so nothing grows unless training raises θ.", gain=gain)
