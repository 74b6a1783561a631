"""The findings about filters, in words."""

from collections.abc import Sequence

from gcn_core.lessons.matrices.findings import FilteredSignal, FittedFilter, HighestFrequency, SignalComponent
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent
from gcn_core.text.translation import N_, _, join_sentences, ngettext

_COSTS = (
    N_("This filter has a number for each frequency, and needs every wave."),
    N_("Four numbers, and three products with a sparse matrix. No wave is needed."),
    N_("Three numbers, and two products."),
    N_("Two numbers: one for a node itself, and one for its neighbours."),
    N_("One number for both. Frequency 0 gets twice that number."),
    N_("With self-loops inside the normalisation, no wave grows. The one number left moves into W."),
)
_SINGLE_PARAMETER = 4


def describe_highest_frequency(found: HighestFrequency) -> str:
    holes = {"plain": format_decimal(found.plain, 5), "looped": format_decimal(found.looped, 5)}
    if holes["plain"] == holes["looped"]:
        return _("The highest frequency is {plain}, with self-loops or without.", **holes)
    said = _("Self-loops take the highest frequency from {plain} to {looped}.", **holes)
    if found.plain == 2:
        return join_sentences(said, _("At 2, a wave changes sign at every layer and never fades."))
    return said


def describe_filtered_signal(now: FilteredSignal, start: FilteredSignal) -> str:
    if start.frequency is None:
        return _("The signal is 0 everywhere. Click nodes on the left to paint it.")
    if now.frequency is None:
        return _("Nothing is left: all of this signal had frequency 1, which a layer multiplies by 0.")
    holes = {"first": format_decimal(start.frequency, 2), "now": format_decimal(now.frequency, 2)}
    errors = {"first": format_decimal(start.error, 2), "now": format_decimal(now.error, 2)}
    if not now.layers:
        said = _("The signal's mean frequency is {first}.", **holes)
        noise = _("The noise has a root mean square of {first}.", **errors)
    else:
        said = _("The mean frequency goes from {first} to {now}.", **holes)
        said = _("The mean frequency stays at {now}.", **holes) if holes["first"] == holes["now"] else said
        noise = _("The distance from the noiseless signal goes from {first} to {now}.", **errors)
    blurs = _("Layers change the signal too.") if now.error > start.error else ""
    return join_sentences(said, *((noise, blurs) if start.error else ()))


def describe_components(shown: Sequence[SignalComponent], count: int, edges: int) -> str:
    low, high = shown[0], shown[-1]
    which = _("Frequencies shown: {n} of {all:,}.", n=len(shown), all=count)
    share = _(
        "They hold {share} of the signal.", share=format_percent(min(1, sum(each.share for each in shown)))
    )
    flips = ngettext(
        "Of {n:,} edge, the sign changes along {low:,} in the first wave, and {high:,} in the last.",
        "Of {n:,} edges, the sign changes along {low:,} in the first wave, and {high:,} in the last.",
        edges,
        low=low.flips,
        high=high.flips,
    )
    return join_sentences(
        which, share if any(each.share for each in shown) else "", flips if count > 1 else ""
    )


def _gain(found: FittedFilter) -> str:
    gain = format_distinct_from(1, found.gain, 2)
    if found.gain > 1:
        return _("Here a wave is multiplied by {gain}, so many layers would explode.", gain=gain)
    return _("Here the largest factor is {gain}, so no wave grows unless training raises it.", gain=gain)


def describe_fit(step: int, found: FittedFilter, nodes: int) -> str:
    reach = _("The spike reaches {n:,} of {all:,} nodes.", n=found.reached, all=nodes)
    miss = _("It misses the filter by up to {miss}.", miss=format_decimal(round(found.max_error, 2)))
    gain = _gain(found) if step == _SINGLE_PARAMETER else ""
    return join_sentences(_(_COSTS[step]), gain, reach, miss if 0 < step < len(_COSTS) - 1 else "")
