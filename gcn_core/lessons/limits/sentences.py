"""The Limits page's findings, in words."""

from collections.abc import Mapping, Sequence

from gcn_core.graphs.graph import Graph
from gcn_core.lessons.limits.findings import RefinementRound, ShuffledLayer
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

VERDICTS = {"apart": N_("told apart"), "count": N_("only counts differ"), "same": N_("the same")}
_AGGREGATOR_NAMES = {
    "sum": N_("the sum"),
    "mean": N_("the mean"),
    "max": N_("the maximum"),
    "gcn": N_("the GCN"),
}


def describe_shuffle(layer: ShuffledLayer) -> str:
    """Say what the new order of the nodes has done to A and to H."""
    if (layer.order[1:] > layer.order[:-1]).all():
        return _("The nodes still stand in their first order.")
    if layer.n_changed_entries:
        of_a = ngettext(
            "{n:,} entry of A has changed.", "{n:,} entries of A have changed.", layer.n_changed_entries
        )
    else:
        of_a = _("This order happens to give the same A.")
    if layer.relative_error < 1e-9:
        of_h = _("Every node has the same row of H as before, in its new place.")
    else:
        of_h = _("Rounding has moved H by {gap} of its size.", gap=format_decimal(layer.relative_error, 2))
    return join_sentences(of_a, of_h)


def describe_projection(n_columns: int, max_columns: int) -> str:
    """Say that X was projected, if it has too many columns to be shown."""
    if n_columns <= max_columns:
        return ""
    return _("X has {n:,} columns, so a fixed random matrix first mixes them into two.", n=n_columns)


def describe_simplification(graph: Graph) -> str:
    """Say that arrows and weights are ignored, if the graph has any."""
    if not (graph.directed or graph.weighted):
        return ""
    return _("Arrows and weights are left out, so the verdicts are about the graphs as they are drawn here.")


def describe_initial_features(first: RefinementRound) -> str:
    """Say how the nodes' names gave them features, unless all start alike."""
    if not first.colours.any():
        return ""
    return _(
        "The nodes start with {n} different features, one for each name without its last digits. Name them "
        "by numbers to start them all alike.",
        n=int(first.colours.max()) + 1,
    )


def describe_failed_rewiring(texts: Mapping[str, str]) -> str:
    """Say that no other graph with these degrees was found, if both sides have the same text."""
    if texts["left"] != texts["right"]:
        return ""
    return _("No way was found to rewire this graph into a different one with the same degrees.")


def _describe_indistinguishable(last: RefinementRound) -> str:
    never = _(
        "No colour splits any more, and both graphs have the same counts. So no message-passing network, "
        "however deep or well trained, can tell them apart."
    )
    if last.are_isomorphic is None:
        return join_sentences(never, _("They may be the same graph: a short search could not settle that."))
    return join_sentences(never, _("Yet they are different graphs."))


def describe_round(rounds: Sequence[RefinementRound], k: int) -> str:
    """Say whether the colours tell the graphs apart in round ``k``, and which aggregators do."""
    current = rounds[k]
    if current.are_isomorphic:
        return _(
            "These two are the same graph, at most with its nodes renamed. There is nothing to tell apart, "
            "so every round gives both the same counts."
        )
    if k == len(rounds) - 1 and not current.counts_differ:
        return _describe_indistinguishable(current)
    return join_sentences(_describe_counts(rounds, k), _describe_aggregators(current, k))


def _describe_counts(rounds: Sequence[RefinementRound], k: int) -> str:
    if not rounds[k].counts_differ:
        return _("So far, both graphs have the same counts of each colour.")
    first = next(number for number, earlier in enumerate(rounds) if earlier.counts_differ)
    if first < k:
        return _("The counts of the colours have differed since round {k}.", k=first)
    return _("The counts of the colours differ, so the graphs do.")


def _describe_aggregators(current: RefinementRound, k: int) -> str:
    successful = [name for name, comparison in current.comparisons.items() if comparison.verdict == "apart"]
    if not successful:
        return _("Every embedding has its like in the other graph.") if k else ""
    if not current.counts_differ:
        return _("The GCN is a round ahead, since Â holds the neighbours' degrees.")
    return _("Told apart by {names}.", names=join_with_and(_(_AGGREGATOR_NAMES[name]) for name in successful))
