"""The Matrices page's findings, in words."""

import math

import numpy as np

from gcn_core.graphs.graph import Array, Graph, short_name
from gcn_core.lessons.matrices.findings import (
    GROWTH_LAYERS,
    CoincidingOperators,
    EdgeCases,
    Growth,
    Hub,
    PowerReach,
    SenderCount,
    Spectrum,
    SumRanges,
    nearly_equal,
)
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent, superscript
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, join_with_commas, ngettext

_DEGREES = {
    "degree": N_("degree {value}"),
    "in-degree": N_("in-degree {value}"),
    "out-degree": N_("out-degree {value}"),
}


def describe_edge_cases(found: EdgeCases, graph: Graph) -> list[str]:
    def about(nodes: Array) -> dict[str, str]:
        return {
            "names": join_with_commas(
                [*(short_name(graph, node) for node in nodes[:3]), *["…"] * (len(nodes) > 3)]
            )
        }

    said = {
        "empty_rows": ngettext(
            "Node {names}: nothing arrives, so its row is empty and its value becomes 0. A self-loop would "
            "prevent that.",
            "At {n:,} nodes ({names}) nothing arrives, so their rows are empty and their values become 0. "
            "Self-loops would prevent that.",
            len(found.empty_rows),
            **about(found.empty_rows),
        ),
        "empty_columns": ngettext(
            "Node {names} sends nothing either: Â divides by its degree of 0, whose inverse is taken as 0.",
            "{n:,} nodes ({names}) send nothing either: Â divides by their degree of 0, whose inverse is "
            "taken as 0.",
            len(found.empty_columns),
            **about(found.empty_columns),
        ),
        "looped": ngettext(
            "Node {names} had a loop already. It keeps its weight and is not doubled.",
            "{n:,} nodes ({names}) had a loop already. Those loops keep their weight and are not doubled.",
            len(found.looped),
            **about(found.looped),
        ),
    }
    notes = [text for kind, text in said.items() if len(getattr(found, kind))]
    if len(found.bipartite) == graph.n_nodes:
        notes.append(
            _("The graph is bipartite: without self-loops, values cross to the other side at every layer.")
        )
    elif len(found.bipartite) > graph.n_nodes / 2:
        notes.append(
            _(
                "{n:,} nodes lie in bipartite components: without self-loops, values there cross to the "
                "other side at every layer.",
                n=len(found.bipartite),
            )
        )
    return notes


def describe_conventions(graph: Graph, operator: Operator) -> list[str]:
    notes = []
    if graph.directed and NORMALISATIONS[operator.norm].by_out_degree:
        notes.append(
            _(
                "Messages follow the arrows: entry (i, j) is what j sends to i. Here the degree is the "
                "sender's out-degree, a column sum."
            )
        )
    elif graph.directed:
        notes.append(
            _(
                "Messages follow the arrows: entry (i, j) is what j sends to i. Degrees are in-degrees, the "
                "row sums."
            )
        )
    if graph.weighted:
        notes.append(_("Edges have weights, so a degree is a sum of weights and not a number of neighbours."))
    return notes


def describe_sums(found: SumRanges) -> str:
    def span(low: float, high: float, same: str, different: str) -> str:
        if nearly_equal(np.array([low, high])):
            return _(same, sum=format_decimal(high))
        return _(different, low=format_distinct_from(high, low), high=format_distinct_from(low, high))

    return join_sentences(
        span(*found.rows, N_("Every row sums to {sum}."), N_("Row sums run from {low} to {high}.")),
        span(*found.columns, N_("Every column sums to {sum}."), N_("Column sums run from {low} to {high}.")),
    )


def describe_coinciding(found: CoincidingOperators) -> str:
    said = (_("Here {names} coincide.", names=join_with_and(group)) for group in found.groups)
    return join_sentences(*said) or _("No two are the same here.")


def describe_hub(found: Hub, graph: Graph) -> str:
    ends, (at_hub, at_leaf) = (found.hub, found.leaf), found.collects
    (one, other), (high, low) = (short_name(graph, node) for node in ends), found.degrees
    if not graph.adjacency.nnz:
        return _("There are no edges, so no node collects anything from another.")
    if not found.exists:
        return _(
            "There is no hub: every node that an edge leads to has the same degree. From inputs of 1, node "
            "{name} collects {a}.",
            name=one,
            a=format_decimal(at_hub),
        )
    degree = _DEGREES[found.measured_by]
    holes = {
        "hub": one,
        "leaf": other,
        "high": _(degree, value=format_distinct_from(low, high)),
        "low": _(degree, value=format_distinct_from(high, low)),
    }
    amounts = {"a": format_distinct_from(at_leaf, at_hub), "b": format_distinct_from(at_hub, at_leaf)}
    if nearly_equal(np.array(found.collects)):
        collects = _(
            "From inputs of 1, the hub (node {hub}, {high}) collects {a}, just as node {leaf} ({low}) does.",
            a=format_decimal(at_hub),
            **holes,
        )
    elif at_hub > at_leaf:
        collects = _(
            "From inputs of 1, the hub (node {hub}, {high}) collects {a}, and node {leaf} ({low}) only {b}.",
            **holes,
            **amounts,
        )
    else:
        collects = _(
            "From inputs of 1, the hub (node {hub}, {high}) collects only {a}, while node {leaf} "
            "({low}) collects {b}.",
            **holes,
            **amounts,
        )
    if at_hub < 2 * at_leaf and found.sends[0] >= 2 * found.sends[1] > 0:
        sends = _(
            "But the hub is heard far more: its column of Â sums to {a}, against {b}.",
            a=format_decimal(found.sends[0]),
            b=format_decimal(found.sends[1]),
        )
        return join_sentences(collects, sends)
    return collects


def describe_self_weight(found: Hub, graph: Graph) -> str:
    name = short_name(graph, found.hub)
    if not found.keeps:
        return _("Node {name} forgets its own value: its entry on the diagonal is 0.", name=name)
    return _(
        "Node {name} keeps its own value, with the weight {weight}.",
        name=name,
        weight=format_decimal(found.keeps),
    )


def describe_growth(found: Growth) -> str:
    size = found.sizes[-1]
    if not math.isfinite(size):
        return _("Within {n} layers, values explode past what a computer can hold.", n=GROWTH_LAYERS)
    if size == 0:
        return _("After {n} layers, nothing is left of the values.", n=GROWTH_LAYERS)
    if size >= 10:
        return _(
            "Values explode: after {n} layers they are {times} times as large.",
            n=GROWTH_LAYERS,
            times=format_decimal(size),
        )
    if size <= 0.1:
        return _(
            "Values shrink away: after {n} layers they have {share} of their size.",
            n=GROWTH_LAYERS,
            share=format_percent(size),
        )
    if found.most_shrink:
        return _(
            "Most values shrink away: after {n} layers, {share} of the nodes have a tenth or less.",
            n=GROWTH_LAYERS,
            share=format_percent(found.shrunk),
        )
    if abs(size - 1) < 1e-9:
        return _("After {n} layers, values have just the size that they began with.", n=GROWTH_LAYERS)
    return _(
        "After {n} layers, values are {times} times their first size.",
        n=GROWTH_LAYERS,
        times=format_distinct_from(1, size),
    )


def describe_spectrum(found: Spectrum) -> str:
    radius = format_distinct_from(1, found.radius, 5)
    if not found.radius:
        fate = ngettext(
            "Every eigenvalue is 0: no message can go round, and after {n} layer all values are 0.",
            "Every eigenvalue is 0: no message can go round, and after {n} layers all values are 0.",
            found.power + 1,
        )
    elif found.radius > 1:
        fate = _(
            "The spectral radius is {radius}, so in the long run values explode, by that factor a layer.",
            radius=radius,
        )
    elif found.radius < 1:
        fate = _(
            "The spectral radius is {radius}, so in the long run values vanish, by that factor a layer.",
            radius=radius,
        )
    elif not found.resolved and not found.bounded:
        fate = _("The spectral radius is 1 to within rounding, which does not tell whether values grow.")
    elif not found.resolved:
        fate = _("The spectral radius is 1 to within rounding, and values cannot explode.")
    elif found.power:
        fate = _(
            "The spectral radius is 1, yet over k layers values grow like {growth}. Eigenvalues alone do "
            "not tell, as this Â is not diagonalisable.",
            growth="k" if found.power == 1 else f"k{superscript(found.power)}",
        )
    elif found.fading:
        fate = ngettext(
            "The spectral radius is 1, but only in a part of the graph: at {n} node, values die out.",
            "The spectral radius is 1, but only in a part of the graph: at {n:,} nodes, values die out.",
            found.fading,
        )
    else:
        fate = _("The spectral radius is 1, so however deep the stack, values neither explode nor die out.")
    if not found.resolved:
        return join_sentences(
            fate, _("The weights differ so much that smaller eigenvalues are lost in rounding.")
        )
    if np.iscomplexobj(found.values) or len(found.values) < 2 or not found.radius:
        return fate
    second, lowest = (value if abs(value) > 1e-12 * found.radius else 0.0 for value in found.values[[1, -1]])
    if second >= (1 - 1e-9) * found.radius:
        return join_sentences(
            fate,
            _(
                "The top eigenvalue occurs more than once, to nine digits, and the lowest is {lowest}.",
                lowest=format_decimal(lowest, 4),
            ),
        )
    return join_sentences(
        fate,
        _(
            "The next eigenvalue is {second}, and the lowest {lowest}.",
            second=format_distinct_from(found.radius, second, 4),
            lowest=format_decimal(lowest, 4),
        ),
    )


def describe_senders(found: SenderCount, name: str) -> str:
    if not found.senders:
        return _("Nothing arrives at {name}.", name=name)
    return join_sentences(
        _("What arrives at {name}: the thicker an edge, the more it counts.", name=name),
        _(
            "The picture holds only {drawn} of the {all:,} nodes that send to it.",
            drawn=found.drawn,
            all=found.senders,
        )
        if found.drawn < found.senders
        else "",
    )


def describe_power_reach(found: PowerReach, power: int, nodes: int) -> str:
    holes = {"fewest": found.fewest, "most": found.most, "all": nodes}
    if found.fewest == found.most:
        return ngettext(
            "After {n} layer, each node shown depends on {most:,} of the graph's {all:,} nodes.",
            "After {n} layers, each node shown depends on {most:,} of the graph's {all:,} nodes.",
            power,
            **holes,
        )
    return ngettext(
        "After {n} layer, a node shown depends on between {fewest:,} and {most:,} of the graph's {all:,} "
        "nodes.",
        "After {n} layers, a node shown depends on between {fewest:,} and {most:,} of the graph's {all:,} "
        "nodes.",
        power,
        **holes,
    )
