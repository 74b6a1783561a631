"""The findings on over-squashing, in words."""

import math

from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.limits.squashing.findings import (
    SMOOTHED_SHARE,
    SQUASHED_SHARE,
    Bottleneck,
    Reach,
    ShortcutEffect,
)
from gcn_core.lessons.limits.squashing.selection import MAX_EDGES, MAX_NODES, NodePair, Obstacle
from gcn_core.maths.resistance import BestShortcut
from gcn_core.text.notation import format_decimal, format_percent
from gcn_core.text.translation import N_, _, ngettext

_MAX_NAME_LENGTH = 16
_INFLUENCE_CHANGES = {
    "rises": N_(
        "The shortcut {edge} raises the influence of node {sender} on node {receiver} from {before} to "
        "{after}."
    ),
    "falls": N_(
        "The shortcut {edge} lowers the influence of node {sender} on node {receiver} from {before} to "
        "{after}."
    ),
    "same": N_("The shortcut {edge} leaves the influence of node {sender} on node {receiver} at {before}."),
}
_RATE_CHANGES = {
    "faster": N_("It speeds up over-smoothing: the smoothing rate λ falls from {before} to {after}."),
    "slower": N_("Here it slows over-smoothing down: the smoothing rate λ rises from {before} to {after}."),
    "same": N_("Here it does not speed up over-smoothing: the smoothing rate λ stays at {before}."),
}
_WITHOUT_RATES = {
    "joins": N_("It joins two components, whose embeddings then mix with each other."),
    "elsewhere": N_("It lies outside the receiver's component, and so does not change its smoothing."),
    "unknown": N_("Its effect on over-smoothing cannot be computed here."),
}


def edge_name(graph: Graph, ends: tuple[int, int]) -> str:
    """Write an edge as the names of its ends, with a dash or an arrow between them."""
    start, end = (short_name(graph, node, _MAX_NAME_LENGTH) for node in ends)
    return f"{start}→{end}" if graph.directed else f"{start}–{end}"


def _pair_names(graph: Graph, pair: NodePair) -> dict[str, str]:
    return {
        "sender": short_name(graph, pair.sender, _MAX_NAME_LENGTH),
        "receiver": short_name(graph, pair.receiver, _MAX_NAME_LENGTH),
    }


def _format_change(before: float, after: float, is_same: bool) -> dict[str, str]:
    """Format two numbers with enough digits to tell them from 1 and, unless they are the same, apart."""
    values = {"before": before} if is_same else {"before": before, "after": after}
    to_tell_apart = {1.0} | {value for value in values.values() if not math.isclose(value, 1)}
    digits = 3
    while len({format_decimal(value, digits) for value in to_tell_apart}) < len(to_tell_apart):
        digits += 1
    return {name: format_decimal(value, digits) for name, value in values.items()}


def describe_influence(graph: Graph, reach: Reach) -> str:
    """Say how much of the sender's signal arrives, or why none does."""
    pair = reach.pair
    names = _pair_names(graph, pair)
    if not reach.influence:
        return _describe_no_influence(graph, pair)
    values = names | {"influence": format_decimal(reach.influence), "share": format_percent(reach.share)}
    if reach.share < SQUASHED_SHARE and pair.hops != 1:
        return ngettext(
            "Little gets through, which is called over-squashing: after {n} layer, the influence of node "
            "{sender} on node {receiver} is {influence}, only {share} of the most influential node's.",
            "Little gets through, which is called over-squashing: after {n} layers, the influence of node "
            "{sender} on node {receiver} is {influence}, only {share} of the most influential node's.",
            pair.layers,
            **values,
        )
    return ngettext(
        "After {n} layer, the influence of node {sender} on node {receiver} is {influence}, which is {share} "
        "of the most influential node's.",
        "After {n} layers, the influence of node {sender} on node {receiver} is {influence}, which is "
        "{share} of the most influential node's.",
        pair.layers,
        **values,
    )


def _describe_no_influence(graph: Graph, pair: NodePair) -> str:
    names = _pair_names(graph, pair)
    if pair.hops is None and graph.directed:
        return _(
            "Nothing gets through at any depth: no path leads along the arrows from node {sender} to node "
            "{receiver}.",
            **names,
        )
    if pair.hops is None:
        return _(
            "Nothing gets through at any depth: no path joins node {sender} to node {receiver}.", **names
        )
    if pair.hops > pair.layers:
        return ngettext(
            "Nothing gets through at this depth: node {sender} needs {n} layer to reach node {receiver}.",
            "Nothing gets through at this depth: node {sender} needs {n} layers to reach node {receiver}.",
            pair.hops,
            **names,
        )
    return ngettext(
        "Nothing gets through at this depth: without self-loops, Â has no walk of exactly {n} step from node "
        "{sender} to node {receiver}.",
        "Nothing gets through at this depth: without self-loops, Â has no walk of exactly {n} steps from "
        "node {sender} to node {receiver}.",
        pair.layers,
        **names,
    )


def describe_bottleneck(graph: Graph, reach: Reach) -> str:
    """Say which edge carries the most current between the two nodes. It is empty if no current flows."""
    if reach.flow is None:
        return ""
    found = Bottleneck.of(reach.flow)
    values = {"edge": edge_name(graph, found.ends), "share": format_percent(found.current)}
    if found.n_bridges == 1:
        return _(
            "The edge {edge} is a bottleneck: it carries all of the current between the two nodes.", **values
        )
    if found.n_bridges:
        return _(
            "The edge {edge} is one of {n} bottlenecks, each of which carries all of the current.",
            n=found.n_bridges,
            **values,
        )
    if found.is_only_edge:
        return _(
            "The edge {edge} carries all of the current, but only because one node has no other.", **values
        )
    return _("No edge carries more of the current between the two nodes than {edge}, with {share}.", **values)


def describe_gain(graph: Graph, effect: ShortcutEffect) -> str:
    """Say what the shortcut does to the sender's influence."""
    change = effect.influence_change
    values = _format_change(effect.before.influence, effect.after.influence, is_same=change == "same")
    names = _pair_names(graph, effect.before.pair)
    return _(_INFLUENCE_CHANGES[change], edge=edge_name(graph, effect.ends), **names, **values)


def describe_cost(effect: ShortcutEffect) -> str:
    """Say what the shortcut does to smoothing."""
    change = effect.smoothing_change
    before = effect.before.smoothing
    after = effect.after.smoothing
    if change in _WITHOUT_RATES or before is None or after is None:
        return _(_WITHOUT_RATES[change])
    if change != "same" and before.layers is not None and before.layers == after.layers:
        return _(
            "It hardly changes over-smoothing: the smoothing rate λ goes from {before} to {after}.",
            **_format_change(before.rate, after.rate, is_same=False),
        )
    return _(_RATE_CHANGES[change], **_format_change(before.rate, after.rate, is_same=change == "same"))


def describe_best(graph: Graph, best: BestShortcut, reach: Reach) -> str:
    """Say by which criterion the best shortcut was chosen, and by how much it meets it."""
    fall = format_percent(max(1 - best.total_after / best.total_before, 0))
    if len(reach.component) < graph.n_nodes:
        return _(
            "No new edge in the receiver's component lowers its total effective resistance, summed over all "
            "pairs of nodes, more than this one: by {fall}.",
            fall=fall,
        )
    return _(
        "No new edge lowers the total effective resistance, summed over all pairs of nodes, more than this "
        "one: by {fall}.",
        fall=fall,
    )


def describe_obstacle(obstacle: Obstacle) -> str:
    """Say why only the influence is shown. It is empty if there is no obstacle."""
    if obstacle == "directed":
        return _(
            "Influence follows the arrows. Effective resistance, the best shortcut and the smoothing rate "
            "need an undirected graph."
        )
    if obstacle == "large":
        return _(
            "Effective resistance, the best shortcut and the smoothing rate are computed only for a "
            "component of up to {nodes:,} nodes and {edges:,} edges.",
            nodes=MAX_NODES,
            edges=MAX_EDGES,
        )
    if obstacle == "weights":
        return _(
            "The edge weights differ more than a millionfold, which is too much for a reliable effective "
            "resistance, best shortcut or smoothing rate."
        )
    return ""


def describe_rate_terms(graph: Graph, reach: Reach) -> str:
    """Say what the smoothing rate is. It is empty if there is none."""
    if reach.smoothing is None:
        return ""
    if reach.smoothing.oscillates:
        return _("Without self-loops, a bipartite component oscillates and never smooths, so its λ is 1.")
    share = format_percent(SMOOTHED_SHARE)
    if len(reach.component) < graph.n_nodes:
        return _(
            "In the receiver's component, each layer keeps at most λ of the distance to the over-smoothed "
            "limit. After the “layers to smooth”, at most {share} is left.",
            share=share,
        )
    return _(
        "Each layer keeps at most λ of the distance to the over-smoothed limit. After the “layers to "
        "smooth”, at most {share} is left.",
        share=share,
    )


def describe_weights(graph: Graph, effect: ShortcutEffect | None) -> str:
    """Say what weight a shortcut has. It is empty without one, and on a graph without weights."""
    if effect is None or not graph.weighted:
        return ""
    return _("The shortcut has the weight {weight}.", weight=format_decimal(effect.weight))


def describe_out_of_range() -> str:
    """Say why no influence is shown."""
    return _(
        "With these edge weights, the influences are too large or too small to compute. Choose fewer layers "
        "or another normalisation."
    )
