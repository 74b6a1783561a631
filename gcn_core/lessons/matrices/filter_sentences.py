"""The Matrices page's findings about filters, put into words."""

from collections.abc import Sequence

from gcn_core.lessons.matrices.findings import FilteredSignal, FittedFilter, HighestFrequency, SignalComponent
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent
from gcn_core.text.translation import N_, _, join_sentences, ngettext

#: What the filter costs at each step on the way from any filter to Â.
_STEP_COSTS = (
    N_("This filter has a number for each frequency, and needs every wave."),
    N_("Four numbers, and three products with a sparse matrix. No wave is needed."),
    N_("Three numbers, and two products."),
    N_("Two numbers: one for a node itself, and one for its neighbours."),
    N_("One number for both. Frequency 0 gets twice that number."),
    N_("With self-loops inside the normalisation, no wave grows. The one number left moves into W."),
)
_SINGLE_PARAMETER_STEP = 4


def describe_highest_frequency(highest: HighestFrequency) -> str:
    """Say what self-loops do to the highest frequency."""
    without_loops = format_decimal(highest.without_loops, digits=5)
    with_loops = format_decimal(highest.with_loops, digits=5)
    if without_loops == with_loops:
        return _("The highest frequency is {plain}, with self-loops or without.", plain=without_loops)
    change = _(
        "Self-loops take the highest frequency from {plain} to {looped}.",
        plain=without_loops,
        looped=with_loops,
    )
    if highest.without_loops == 2:
        return join_sentences(change, _("At 2, a wave changes sign at every layer and never fades."))
    return change


def describe_filtered_signal(now: FilteredSignal, start: FilteredSignal) -> str:
    """Say how the layers have changed the signal's mean frequency and, if it has noise, its error."""
    if start.frequency is None:
        return _("The signal is 0 everywhere. Click nodes on the left to paint it.")
    if now.frequency is None:
        return _("Nothing is left: all of this signal had frequency 1, which a layer multiplies by 0.")
    first = format_decimal(start.frequency, digits=2)
    current = format_decimal(now.frequency, digits=2)
    if not now.layers:
        frequency = _("The signal's mean frequency is {first}.", first=first)
    elif first == current:
        frequency = _("The mean frequency stays at {now}.", now=current)
    else:
        frequency = _("The mean frequency goes from {first} to {now}.", first=first, now=current)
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
        return join_sentences(distance, _("Layers change the signal too."))
    return distance


def describe_components(shown: Sequence[SignalComponent], n_frequencies: int, n_edges: int) -> str:
    """Say how much of the signal the shown components hold, and how often the first and last change sign."""
    sentences = [_("Frequencies shown: {n} of {all:,}.", n=len(shown), all=n_frequencies)]
    share = sum(component.share for component in shown)
    if share:
        sentences.append(_("They hold {share} of the signal.", share=format_percent(min(1, share))))
    if n_frequencies > 1:
        flips = ngettext(
            "Of {n:,} edge, the sign changes along {low:,} in the first wave, and {high:,} in the last.",
            "Of {n:,} edges, the sign changes along {low:,} in the first wave, and {high:,} in the last.",
            n_edges,
            low=shown[0].flips,
            high=shown[-1].flips,
        )
        sentences.append(flips)
    return join_sentences(*sentences)


def describe_fit(step: int, fit: FittedFilter, n_nodes: int) -> str:
    """Say what the filter of this step costs, how far it reaches, and how well it fits the target."""
    sentences = [_(_STEP_COSTS[step])]
    if step == _SINGLE_PARAMETER_STEP:
        sentences.append(_describe_gain(fit))
    sentences.append(_("The spike reaches {n:,} of {all:,} nodes.", n=fit.reached, all=n_nodes))
    # The first step is the target itself, and the last is Â, which is not fitted to it.
    if 0 < step < len(_STEP_COSTS) - 1:
        error = format_decimal(round(fit.max_error, 2))
        sentences.append(_("It misses the filter by up to {miss}.", miss=error))
    return join_sentences(*sentences)


def _describe_gain(fit: FittedFilter) -> str:
    gain = format_distinct_from(1, fit.gain, digits=2)
    if fit.gain > 1:
        return _("Here a wave is multiplied by {gain}, so many layers would explode.", gain=gain)
    return _("Here the largest factor is {gain}, so no wave grows unless training raises it.", gain=gain)
