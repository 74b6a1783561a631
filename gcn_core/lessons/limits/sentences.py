"""The Limits page's findings, in words."""

from collections.abc import Mapping, Sequence

from gcn_core.graphs.graph import Graph
from gcn_core.lessons.limits.findings import RefinementRound, ShuffledLayer
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

VERDICTS = {"apart": N_("told apart"), "count": N_("only counts differ"), "same": N_("the same")}
_NAMES = {"sum": N_("the sum"), "mean": N_("the mean"), "max": N_("the maximum"), "gcn": N_("the GCN")}


def describe_shuffle(found: ShuffledLayer) -> str:
    if (found.order[1:] > found.order[:-1]).all():
        return _("The nodes still stand in their first order.")
    changed = (
        ngettext("{n:,} entry of A has changed.", "{n:,} entries of A have changed.", found.changed)
        if found.changed
        else _("This order happens to give the same A.")
    )
    if found.gap < 1e-9:
        return join_sentences(changed, _("Every node has the same row of H as before, in its new place."))
    return join_sentences(
        changed, _("Rounding has moved H by {gap} of its size.", gap=format_decimal(found.gap, 2))
    )


def describe_projection(columns: int, most: int) -> str:
    if columns <= most:
        return ""
    return _("X has {n:,} columns, so a fixed random matrix first mixes them into two.", n=columns)


def describe_simplification(graph: Graph) -> str:
    if not (graph.directed or graph.weighted):
        return ""
    return _("Arrows and weights are left out, so the verdicts are about the graphs as they are drawn here.")


def describe_initial_features(first: RefinementRound) -> str:
    if not first.colours.any():
        return ""
    return _(
        "The nodes start with {n} different features, one for each name without its last digits. Name them "
        "by numbers to start them all alike.",
        n=int(first.colours.max()) + 1,
    )


def describe_failed_rewiring(texts: Mapping[str, str]) -> str:
    if texts["left"] != texts["right"]:
        return ""
    return _("No way was found to rewire this graph into a different one with the same degrees.")


def _never_told_apart(last: RefinementRound) -> str:
    never = _(
        "No colour splits any more, and both graphs have the same counts. So no message-passing network, "
        "however deep or well trained, can tell them apart."
    )
    if last.same_graph is None:
        return join_sentences(never, _("They may be the same graph: a short search could not settle that."))
    return join_sentences(never, _("Yet they are different graphs."))


def describe_round(rounds: Sequence[RefinementRound], k: int) -> str:
    now, is_last = rounds[k], k == len(rounds) - 1
    if now.same_graph:
        return _(
            "These two are the same graph, at most with its nodes renamed. There is nothing to tell apart, "
            "so every round gives both the same counts."
        )
    if now.counts_differ:
        first = next(number for number, each in enumerate(rounds) if each.counts_differ)
        colours = _("The counts of the colours have differed since round {k}.", k=first)
        colours = colours if first < k else _("The counts of the colours differ, so the graphs do.")
    elif is_last:
        return _never_told_apart(now)
    else:
        colours = _("So far, both graphs have the same counts of each colour.")
    telling = [_(_NAMES[name]) for name, each in now.comparisons.items() if each.verdict == "apart"]
    if telling and not now.counts_differ:
        return join_sentences(colours, _("The GCN is a round ahead, since Â holds the neighbours' degrees."))
    if telling:
        return join_sentences(colours, _("Told apart by {names}.", names=join_with_and(telling)))
    return join_sentences(colours, _("Every embedding has its like in the other graph.") if k else "")
