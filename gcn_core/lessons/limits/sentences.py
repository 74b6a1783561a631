"""The Limits page's findings, in words."""

from collections.abc import Mapping, Sequence

from gcn_core.graphs.graph import Graph
from gcn_core.lessons.limits.findings import FirstDifference, RefinementRound, ShuffledLayer
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

VERDICTS = {
    "apart": N_("tells them apart"),
    "count": N_("only the counts differ"),
    "same": N_("sees no difference"),
}
_AGGREGATOR_NAMES = {
    "sum": N_("the sum"),
    "mean": N_("the mean"),
    "max": N_("the maximum"),
    "gcn": N_("the GCN"),
}


def describe_shuffle(layer: ShuffledLayer) -> str:
    """Answer whether the order of the nodes matters, by what the new order has done to A and to H."""
    if (layer.order[1:] > layer.order[:-1]).all():
        return _(
            "The nodes are still in their original order, so nothing has changed. Permutation equivariance "
            "says that any other order would only move the rows of H."
        )
    if layer.relative_error >= 1e-9:
        return _(
            "Here rounding errors have changed H, by {gap} of its largest entry. In exact arithmetic, "
            "shuffling the nodes only moves the rows of H, which is called permutation equivariance.",
            gap=format_decimal(layer.relative_error, 2),
        )
    if not layer.n_changed_entries:
        return _(
            "The order does not matter. This shuffle happens to give the same adjacency matrix, and each "
            "node keeps its embedding: its row of H simply moves with it. This is called permutation "
            "equivariance."
        )
    return ngettext(
        "The order does not matter. Shuffling the nodes changes {n:,} entry of the adjacency matrix, but "
        "each node keeps its embedding: its row of H simply moves with it. This is called permutation "
        "equivariance.",
        "The order does not matter. Shuffling the nodes changes {n:,} entries of the adjacency matrix, but "
        "each node keeps its embedding: its row of H simply moves with it. This is called permutation "
        "equivariance.",
        layer.n_changed_entries,
    )


def describe_projection(n_columns: int, max_columns: int) -> str:
    """Say that X was projected, if it has too many columns to be shown."""
    if n_columns <= max_columns:
        return ""
    return _("X has {n:,} columns, so it is first projected to two by a fixed random matrix.", n=n_columns)


def describe_scaling(divisor: float) -> str:
    """Say that X was scaled down, if it was."""
    if divisor == 1:
        return ""
    return _(
        "The features are so large that H could overflow, so X is first divided by {divisor}.",
        divisor=format_decimal(divisor),
    )


def describe_simplification(graph: Graph) -> str:
    """Say that directions and weights are ignored, if the graph has any."""
    if not (graph.directed or graph.weighted):
        return ""
    return _("The directions and weights of the edges are ignored, so the graphs are compared as drawn here.")


def describe_initial_features(first: RefinementRound) -> str:
    """Say how the nodes' names gave them features, unless all start alike."""
    if not first.colours.any():
        return ""
    return _(
        "The letters in the names are node features here, so the test starts with {n} colours. Names that "
        "differ only in their last digits share a colour.",
        n=int(first.colours.max()) + 1,
    )


def describe_failed_rewiring(texts: Mapping[str, str]) -> str:
    """Say that no other graph with these degrees was found, if both sides have the same text."""
    if texts["left"] != texts["right"]:
        return ""
    return _("No way was found to rewire this graph into a different one with the same degrees.")


def describe_verdict(rounds: Sequence[RefinementRound]) -> str:
    """Answer whether message passing can tell the graphs apart, as the Weisfeiler–Leman test decides."""
    difference = FirstDifference.of(rounds)
    if difference is None:
        return _describe_indistinguishable(rounds[-1].are_isomorphic)
    if difference.round == 0:
        return _describe_initial_difference(rounds[0], difference)
    return ngettext(
        "Message passing can tell these graphs apart, with {n} layer of sum aggregation. In round {n} of the "
        "Weisfeiler–Leman test, one colour has a count of {left} on the left but {right} on the right.",
        "Message passing can tell these graphs apart, with {n} layers of sum aggregation. In round {n} of "
        "the Weisfeiler–Leman test, one colour has a count of {left} on the left but {right} on the right.",
        difference.round,
        left=difference.n_left,
        right=difference.n_right,
    )


def _describe_indistinguishable(are_isomorphic: bool | None) -> str:
    if are_isomorphic:
        return _(
            "These two are the same graph, apart from the names of their nodes, so there is nothing to tell "
            "apart. In every round of the Weisfeiler–Leman test, both have the same number of nodes of each "
            "colour."
        )
    if are_isomorphic is None:
        return _(
            "No message-passing network, however deep or well trained, can tell these graphs apart, because "
            "the Weisfeiler–Leman test cannot. A short search did not settle whether they are the same graph."
        )
    return _(
        "No message-passing network, however deep or well trained, can tell these graphs apart. They are "
        "different graphs, but the Weisfeiler–Leman test ends with the same number of nodes of each colour "
        "in both."
    )


def _describe_initial_difference(first: RefinementRound, difference: FirstDifference) -> str:
    left_counts, right_counts = first.colour_counts
    if left_counts.sum() != right_counts.sum():
        return _(
            "These graphs can be told apart without any message passing, because they have different numbers "
            "of nodes: {left} and {right}. The Weisfeiler–Leman test sees that before its first round.",
            left=left_counts.sum(),
            right=right_counts.sum(),
        )
    return _(
        "These graphs can be told apart without any message passing, because their node features differ. As "
        "the Weisfeiler–Leman test starts, one colour has a count of {left} on the left and {right} on the "
        "right.",
        left=difference.n_left,
        right=difference.n_right,
    )


def describe_round(rounds: Sequence[RefinementRound], k: int) -> str:
    """Compare the counts of the colours in round ``k``, and the embeddings after as many layers."""
    current = rounds[k]
    if current.counts_differ:
        counts = _("The counts of the colours differ.")
    else:
        counts = _("The counts of the colours match.")
    if k == 0:
        return join_sentences(_("At the start, nodes with the same features have the same colour."), counts)
    end = _("No colour has split, so the test stops.") if k == len(rounds) - 1 else ""
    return join_sentences(counts, end, _describe_aggregators(current, k))


def _describe_aggregators(current: RefinementRound, n_layers: int) -> str:
    successful = [name for name, comparison in current.comparisons.items() if comparison.verdict == "apart"]
    if not successful:
        return ngettext(
            "After {n} untrained layer, every embedding also occurs in the other graph.",
            "After {n} untrained layers, every embedding also occurs in the other graph.",
            n_layers,
        )
    if not current.counts_differ:
        return _("The GCN is a round ahead, because its normalisation also uses the neighbours' degrees.")
    return ngettext(
        "After {n} untrained layer, the graphs are told apart by {names}.",
        "After {n} untrained layers, the graphs are told apart by {names}.",
        n_layers,
        names=join_with_and(_(_AGGREGATOR_NAMES[name]) for name in successful),
    )
