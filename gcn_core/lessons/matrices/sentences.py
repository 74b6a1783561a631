"""The Matrices page's findings about Â, put into words."""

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

_DEGREE_TEMPLATES = {
    "degree": N_("degree {value}"),
    "in-degree": N_("in-degree {value}"),
    "out-degree": N_("out-degree {value}"),
}
_MAX_NAMED_NODES = 3


def describe_edge_cases(cases: EdgeCases, graph: Graph) -> list[str]:
    """Return a note for each special rule that applies on this graph."""
    notes = []
    if len(cases.empty_rows):
        note = ngettext(
            "Node {names}: nothing arrives, so its row is empty and its value becomes 0. A self-loop would "
            "prevent that.",
            "At {n:,} nodes ({names}) nothing arrives, so their rows are empty and their values become 0. "
            "Self-loops would prevent that.",
            len(cases.empty_rows),
            names=_first_names(graph, cases.empty_rows),
        )
        notes.append(note)
    if len(cases.empty_columns):
        note = ngettext(
            "Node {names} sends nothing either: Â divides by its degree of 0, whose inverse is taken as 0.",
            "{n:,} nodes ({names}) send nothing either: Â divides by their degree of 0, whose inverse is "
            "taken as 0.",
            len(cases.empty_columns),
            names=_first_names(graph, cases.empty_columns),
        )
        notes.append(note)
    if len(cases.looped):
        note = ngettext(
            "Node {names} had a loop already. It keeps its weight and is not doubled.",
            "{n:,} nodes ({names}) had a loop already. Those loops keep their weight and are not doubled.",
            len(cases.looped),
            names=_first_names(graph, cases.looped),
        )
        notes.append(note)
    if len(cases.bipartite) == graph.n_nodes:
        note = _("The graph is bipartite: without self-loops, values cross to the other side at every layer.")
        notes.append(note)
    elif len(cases.bipartite) > graph.n_nodes / 2:
        note = _(
            "{n:,} nodes lie in bipartite components: without self-loops, values there cross to the "
            "other side at every layer.",
            n=len(cases.bipartite),
        )
        notes.append(note)
    return notes


def _first_names(graph: Graph, nodes: Array) -> str:
    names = [short_name(graph, node) for node in nodes[:_MAX_NAMED_NODES]]
    if len(nodes) > _MAX_NAMED_NODES:
        names.append("…")
    return join_with_commas(names)


def describe_conventions(graph: Graph, operator: Operator) -> list[str]:
    """Return notes on how arrows and weights are read, if the graph has them."""
    notes = []
    if graph.directed and NORMALISATIONS[operator.norm].by_out_degree:
        note = _(
            "Messages follow the arrows: entry (i, j) is what j sends to i. Here the degree is the "
            "sender's out-degree, a column sum."
        )
        notes.append(note)
    elif graph.directed:
        note = _(
            "Messages follow the arrows: entry (i, j) is what j sends to i. Degrees are in-degrees, the "
            "row sums."
        )
        notes.append(note)
    if graph.weighted:
        notes.append(_("Edges have weights, so a degree is a sum of weights and not a number of neighbours."))
    return notes


def describe_sums(sums: SumRanges) -> str:
    """Say what the rows sum to, and what the columns do."""

    def describe_range(low: float, high: float, if_equal: str, if_different: str) -> str:
        if nearly_equal(low, high):
            return _(if_equal, sum=format_decimal(high))
        return _(if_different, low=format_distinct_from(high, low), high=format_distinct_from(low, high))

    return join_sentences(
        describe_range(*sums.rows, N_("Every row sums to {sum}."), N_("Row sums run from {low} to {high}.")),
        describe_range(
            *sums.columns, N_("Every column sums to {sum}."), N_("Column sums run from {low} to {high}.")
        ),
    )


def describe_coinciding(coinciding: CoincidingOperators) -> str:
    """Say which normalisations give the same matrix on this graph."""
    if not coinciding.groups:
        return _("No two are the same here.")
    sentences = [_("Here {names} coincide.", names=join_with_and(group)) for group in coinciding.groups]
    return join_sentences(*sentences)


def describe_hub(hub: Hub, graph: Graph) -> str:
    """Compare what the hub and the leaf collect and, where only that sets them apart, what they send."""
    hub_collects, leaf_collects = hub.collects
    hub_sends, leaf_sends = hub.sends
    if not graph.adjacency.nnz:
        return _("There are no edges, so no node collects anything from another.")
    if not hub.exists:
        return _(
            "There is no hub: every node that an edge leads to has the same degree. From inputs of 1, node "
            "{name} collects {a}.",
            name=short_name(graph, hub.hub),
            a=format_decimal(hub_collects),
        )

    collects = _describe_what_hub_collects(hub, graph)
    collects_far_more = hub_collects >= 2 * leaf_collects
    sends_far_more = leaf_sends > 0 and hub_sends >= 2 * leaf_sends
    if collects_far_more or not sends_far_more:
        return collects
    sends = _(
        "But the hub is heard far more: its column of Â sums to {a}, against {b}.",
        a=format_decimal(hub_sends),
        b=format_decimal(leaf_sends),
    )
    return join_sentences(collects, sends)


def _describe_what_hub_collects(hub: Hub, graph: Graph) -> str:
    hub_collects, leaf_collects = hub.collects
    hub_degree, leaf_degree = hub.degrees
    degree_template = _DEGREE_TEMPLATES[hub.measured_by]
    nodes = {
        "hub": short_name(graph, hub.hub),
        "leaf": short_name(graph, hub.leaf),
        "high": _(degree_template, value=format_distinct_from(leaf_degree, hub_degree)),
        "low": _(degree_template, value=format_distinct_from(hub_degree, leaf_degree)),
    }
    if nearly_equal(hub_collects, leaf_collects):
        return _(
            "From inputs of 1, the hub (node {hub}, {high}) collects {a}, just as node {leaf} ({low}) does.",
            a=format_decimal(hub_collects),
            **nodes,
        )
    amounts = {
        "a": format_distinct_from(leaf_collects, hub_collects),
        "b": format_distinct_from(hub_collects, leaf_collects),
    }
    if hub_collects > leaf_collects:
        return _(
            "From inputs of 1, the hub (node {hub}, {high}) collects {a}, and node {leaf} ({low}) only {b}.",
            **nodes,
            **amounts,
        )
    return _(
        "From inputs of 1, the hub (node {hub}, {high}) collects only {a}, while node {leaf} "
        "({low}) collects {b}.",
        **nodes,
        **amounts,
    )


def describe_self_weight(hub: Hub, graph: Graph) -> str:
    """Say whether the hub keeps any of its own value."""
    name = short_name(graph, hub.hub)
    if not hub.self_weight:
        return _("Node {name} forgets its own value: its entry on the diagonal is 0.", name=name)
    weight = format_decimal(hub.self_weight)
    return _("Node {name} keeps its own value, with the weight {weight}.", name=name, weight=weight)


def describe_growth(growth: Growth) -> str:
    """Say whether values explode, shrink or keep their size over the layers."""
    size = growth.sizes[-1]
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
    if growth.most_shrink:
        return _(
            "Most values shrink away: after {n} layers, {share} of the nodes have a tenth or less.",
            n=GROWTH_LAYERS,
            share=format_percent(growth.shrunk),
        )
    if abs(size - 1) < 1e-9:
        return _("After {n} layers, values have just the size that they began with.", n=GROWTH_LAYERS)
    return _(
        "After {n} layers, values are {times} times their first size.",
        n=GROWTH_LAYERS,
        times=format_distinct_from(1, size),
    )


def describe_spectrum(spectrum: Spectrum) -> str:
    """Say what the spectral radius means in the long run, and give the next and the lowest eigenvalue."""
    return join_sentences(_describe_long_run(spectrum), _describe_other_eigenvalues(spectrum))


def _describe_long_run(spectrum: Spectrum) -> str:
    if not spectrum.radius:
        return ngettext(
            "Every eigenvalue is 0: no message can go round, and after {n} layer all values are 0.",
            "Every eigenvalue is 0: no message can go round, and after {n} layers all values are 0.",
            spectrum.power + 1,
        )
    radius = format_distinct_from(1, spectrum.radius, digits=5)
    if spectrum.radius > 1:
        return _(
            "The spectral radius is {radius}, so in the long run values explode, by that factor a layer.",
            radius=radius,
        )
    if spectrum.radius < 1:
        return _(
            "The spectral radius is {radius}, so in the long run values vanish, by that factor a layer.",
            radius=radius,
        )
    if not spectrum.resolved and not spectrum.bounded:
        return _("The spectral radius is 1 to within rounding, which does not tell whether values grow.")
    if not spectrum.resolved:
        return _("The spectral radius is 1 to within rounding, and values cannot explode.")
    if spectrum.power:
        return _(
            "The spectral radius is 1, yet over k layers values grow like {growth}. Eigenvalues alone do "
            "not tell, as this Â is not diagonalisable.",
            growth="k" if spectrum.power == 1 else f"k{superscript(spectrum.power)}",
        )
    if spectrum.fading:
        return ngettext(
            "The spectral radius is 1, but only in a part of the graph: at {n} node, values die out.",
            "The spectral radius is 1, but only in a part of the graph: at {n:,} nodes, values die out.",
            spectrum.fading,
        )
    return _("The spectral radius is 1, so however deep the stack, values neither explode nor die out.")


def _describe_other_eigenvalues(spectrum: Spectrum) -> str:
    if not spectrum.resolved:
        return _("The weights differ so much that smaller eigenvalues are lost in rounding.")
    if np.iscomplexobj(spectrum.values) or len(spectrum.values) < 2 or not spectrum.radius:
        return ""

    def eigenvalue(index: int) -> float:
        value = spectrum.values[index]
        is_rounding_error = abs(value) <= 1e-12 * spectrum.radius
        return 0.0 if is_rounding_error else value

    second = eigenvalue(1)
    lowest = format_decimal(eigenvalue(-1), digits=4)
    if second >= (1 - 1e-9) * spectrum.radius:
        return _(
            "The top eigenvalue occurs more than once, to nine digits, and the lowest is {lowest}.",
            lowest=lowest,
        )
    return _(
        "The next eigenvalue is {second}, and the lowest {lowest}.",
        second=format_distinct_from(spectrum.radius, second, digits=4),
        lowest=lowest,
    )


def describe_senders(count: SenderCount, name: str) -> str:
    """Explain the highlighted edges into the named node, and say so if some senders are not drawn."""
    if not count.senders:
        return _("Nothing arrives at {name}.", name=name)
    explanation = _("What arrives at {name}: the thicker an edge, the more it counts.", name=name)
    if count.drawn == count.senders:
        return explanation
    omitted = _(
        "The picture holds only {drawn} of the {all:,} nodes that send to it.",
        drawn=count.drawn,
        all=count.senders,
    )
    return join_sentences(explanation, omitted)


def describe_power_reach(reach: PowerReach, power: int, n_nodes: int) -> str:
    """Say on how many nodes a shown node depends after ``power`` layers."""
    if reach.fewest == reach.most:
        return ngettext(
            "After {n} layer, each node shown depends on {most:,} of the graph's {all:,} nodes.",
            "After {n} layers, each node shown depends on {most:,} of the graph's {all:,} nodes.",
            power,
            most=reach.most,
            all=n_nodes,
        )
    return ngettext(
        "After {n} layer, a node shown depends on between {fewest:,} and {most:,} of the graph's {all:,} "
        "nodes.",
        "After {n} layers, a node shown depends on between {fewest:,} and {most:,} of the graph's {all:,} "
        "nodes.",
        power,
        fewest=reach.fewest,
        most=reach.most,
        all=n_nodes,
    )
