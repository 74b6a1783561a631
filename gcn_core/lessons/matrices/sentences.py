"""The Matrices page's findings about Â, put into words."""

import math
from collections.abc import Callable

import numpy as np

from gcn_core.graphs.graph import Array, Graph, short_name
from gcn_core.lessons.matrices.findings import (
    GROWTH_LAYERS,
    CoincidingOperators,
    EdgeCases,
    Entries,
    Growth,
    Hub,
    NodeOutput,
    PowerReach,
    SenderCount,
    Spectrum,
    SumRanges,
    nearly_equal,
)
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.text.notation import (
    format_decimal,
    format_distinct_from,
    format_percent,
    format_vector,
    superscript,
)
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, join_with_commas, ngettext

_DEGREE_TEMPLATES = {
    "degree": N_("degree {value}"),
    "in-degree": N_("in-degree {value}"),
    "out-degree": N_("out-degree {value}"),
}
#: What Â is, by whether it has added self-loops and whether it is normalised.
_OPERATOR_DEFINITIONS = {
    (True, True): N_(
        "Â is the adjacency matrix with self-loops, normalised by the degrees: entry (i, j) is the weight of "
        "node j's message to node i."
    ),
    (False, True): N_(
        "Â is the adjacency matrix, normalised by the degrees: entry (i, j) is the weight of node j's "
        "message to node i."
    ),
    (True, False): N_(
        "Here Â is just the adjacency matrix with self-loops: entry (i, j) is the weight of node j's message "
        "to node i."
    ),
    (False, False): N_(
        "Here Â is just the adjacency matrix: entry (i, j) is the weight of node j's message to node i."
    ),
}
_MAX_NAMED_NODES = 3
#: A fraction with more characters than this, such as √2000/√2553, says less than a decimal does.
_MAX_READABLE_LENGTH = 6
_MAX_VECTOR_ENTRIES = 4


def describe_entries(entries: Entries, format_weight: Callable[[float], str]) -> str:
    """Say what Â is on this graph, how many of its entries are not 0, and how large those are."""
    definition = _(_OPERATOR_DEFINITIONS[entries.has_added_loops, entries.is_normalised])
    if not entries.count:
        return join_sentences(definition, _("On this graph every entry is 0, so no message is sent."))
    smallest = format_weight(entries.smallest)
    largest = format_weight(entries.largest)
    if any("/" in text and len(text) > _MAX_READABLE_LENGTH for text in (smallest, largest)):
        smallest = format_distinct_from(entries.largest, entries.smallest)
        largest = format_distinct_from(entries.smallest, entries.largest)
    if smallest == largest:
        counts = ngettext(
            "It has {n:,} non-zero entry out of {all:,}, which is {weight}.",
            "It has {n:,} non-zero entries out of {all:,}, and each is {weight}.",
            entries.count,
            all=entries.total,
            weight=largest,
        )
    else:
        counts = _(
            "It has {n:,} non-zero entries out of {all:,}, ranging from {low} to {high}.",
            n=entries.count,
            all=entries.total,
            low=smallest,
            high=largest,
        )
    return join_sentences(definition, counts)


def describe_node_output(found: NodeOutput, name: str) -> str:
    """Say what a layer does, with the named node as the example."""
    definition = _(
        "A graph convolution aggregates neighbouring nodes' features with Â, multiplies them by the weights "
        "W and applies σ."
    )
    if not found.senders:
        example = _(
            "Node {name} has nothing to aggregate, so its output is {output}.",
            name=name,
            output=_format_row(found.output),
        )
    else:
        example = ngettext(
            "Node {name} aggregates {n:,} row of H into {aggregate}, and its output is {output}.",
            "Node {name} aggregates {n:,} rows of H into {aggregate}, and its output is {output}.",
            found.senders,
            name=name,
            aggregate=_format_row(found.aggregate),
            output=_format_row(found.output),
        )
    return join_sentences(definition, example)


def describe_node_aggregate(found: NodeOutput, name: str) -> str:
    """Say what the product ÂH does, with the named node as the example."""
    return _(
        "Multiplying by Â aggregates the features of neighbouring nodes. Node {name} gets {aggregate}.",
        name=name,
        aggregate=_format_row(found.aggregate),
    )


def _format_row(values: Array) -> str:
    text = format_vector(values[:_MAX_VECTOR_ENTRIES])
    if len(values) > _MAX_VECTOR_ENTRIES:
        return text.replace("]", ", …]")
    return text


def describe_edge_cases(cases: EdgeCases, graph: Graph) -> list[str]:
    """Return a note for each special rule that applies on this graph."""
    notes = []
    if len(cases.empty_rows):
        note = ngettext(
            "Node {names} receives no messages, so its row of Â is 0 and so is its new value. A self-loop "
            "would prevent that.",
            "{n:,} nodes ({names}) receive no messages, so their rows of Â are 0 and so are their new "
            "values. Self-loops would prevent that.",
            len(cases.empty_rows),
            names=_first_names(graph, cases.empty_rows),
        )
        notes.append(note)
    if len(cases.empty_columns):
        note = ngettext(
            "Node {names} sends no messages either, because Â divides by its degree, and 1/0 is taken as 0.",
            "{n:,} nodes ({names}) send no messages either, because Â divides by their degrees, and 1/0 is "
            "taken as 0.",
            len(cases.empty_columns),
            names=_first_names(graph, cases.empty_columns),
        )
        notes.append(note)
    if len(cases.looped):
        note = ngettext(
            "Node {names} already had a self-loop, which keeps its weight and is not doubled.",
            "{n:,} nodes ({names}) already had self-loops, which keep their weights and are not doubled.",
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
        describe_range(
            *sums.rows, N_("Every row sums to {sum}."), N_("Row sums range from {low} to {high}.")
        ),
        describe_range(
            *sums.columns, N_("Every column sums to {sum}."), N_("Column sums range from {low} to {high}.")
        ),
    )


def describe_coinciding(coinciding: CoincidingOperators) -> str:
    """Say how many different matrices the normalisations give on this graph, and which give the same."""
    count = ngettext(
        "On this graph all five normalisations give the same matrix, although they divide the weight of an "
        "edge by different degrees.",
        "On this graph the five normalisations give {n} different matrices. They differ in which degrees "
        "divide the weight of an edge: the receiver's, the sender's, both or neither.",
        coinciding.n_distinct,
    )
    groups = [_("Here {names} coincide.", names=join_with_and(group)) for group in coinciding.groups]
    return join_sentences(count, *groups)


def describe_hub(hub: Hub, graph: Graph) -> str:
    """Compare what the hub and the leaf aggregate and, where only that sets them apart, what they send."""
    hub_collects, leaf_collects = hub.collects
    hub_sends, leaf_sends = hub.sends
    if not graph.adjacency.nnz:
        return _("There are no edges, so no node receives anything from another.")
    if not hub.exists:
        return _(
            "There is no hub: every node that an edge leads to has the same degree. With inputs of 1, node "
            "{name} receives {a} in total.",
            name=short_name(graph, hub.hub),
            a=format_decimal(hub_collects),
        )

    collects = _describe_what_hub_collects(hub, graph)
    collects_far_more = hub_collects >= 2 * leaf_collects
    sends_far_more = leaf_sends > 0 and hub_sends >= 2 * leaf_sends
    if collects_far_more or not sends_far_more:
        return collects
    sends = _(
        "But the hub sends far more: its column of Â sums to {a}, compared with {b}.",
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
            "With inputs of 1, the hub (node {hub}, {high}) receives {a}, just as node {leaf} ({low}) does.",
            a=format_decimal(hub_collects),
            **nodes,
        )
    amounts = {
        "a": format_distinct_from(leaf_collects, hub_collects),
        "b": format_distinct_from(hub_collects, leaf_collects),
    }
    if hub_collects > leaf_collects:
        return _(
            "With inputs of 1, the hub (node {hub}, {high}) receives {a}, and node {leaf} ({low}) only {b}.",
            **nodes,
            **amounts,
        )
    return _(
        "With inputs of 1, the hub (node {hub}, {high}) receives only {a}, while node {leaf} "
        "({low}) receives {b}.",
        **nodes,
        **amounts,
    )


def describe_self_weight(hub: Hub, graph: Graph) -> str:
    """Say whether the hub keeps any of its own value."""
    name = short_name(graph, hub.hub)
    if not hub.self_weight:
        return _("Without a self-loop, node {name} loses its own value.", name=name)
    weight = format_decimal(hub.self_weight)
    return _(
        "Its self-loop lets node {name} keep its own value, with the weight {weight}.",
        name=name,
        weight=weight,
    )


def describe_normalisation(growth: Growth, plain: Growth | None) -> str:
    """Say what the chosen normalisation does to the size of the values, compared with the plain sum.

    ``plain`` is None if the plain sum is the one chosen.
    """
    if plain is None:
        if growth.trend == "explodes":
            conclusion = _("Without normalisation, which would divide by the degrees, the sums keep growing.")
        else:
            conclusion = _(
                "The plain sum does not normalise, yet on this graph the values do not grow tenfold."
            )
        return join_sentences(conclusion, describe_growth(growth))
    if growth.trend != "stable" or (growth.peak >= 10 and plain.trend != "explodes"):
        conclusion = _("This normalisation does not keep the size of the values steady on this graph.")
    elif plain.trend == "explodes":
        conclusion = _("Normalising, or dividing by the degrees, keeps the values from exploding.")
    else:
        conclusion = _("Normalising, or dividing by the degrees, keeps the size of the values steady.")
    return join_sentences(conclusion, describe_growth(growth), _describe_plain_sum(plain))


def _describe_plain_sum(plain: Growth) -> str:
    size = plain.sizes[-1]
    if not math.isfinite(size):
        return _("With the plain sum they would overflow.")
    if size == 0:
        return _("With the plain sum they would all end at 0.")
    return _("The plain sum would multiply their size by {times}.", times=format_decimal(size))


def describe_growth(growth: Growth) -> str:
    """Say whether values explode, vanish or keep their size over the layers."""
    size = growth.sizes[-1]
    if not math.isfinite(size):
        return _("Within {n} layers, the values explode beyond what a computer can store.", n=GROWTH_LAYERS)
    if size == 0:
        return _("After {n} layers, all values are 0.", n=GROWTH_LAYERS)
    if growth.trend == "explodes":
        return _(
            "The values explode: after {n} layers they are {times} times their starting size.",
            n=GROWTH_LAYERS,
            times=format_decimal(size),
        )
    if size <= 0.1:
        return _(
            "The values vanish: after {n} layers they are {times} times their starting size.",
            n=GROWTH_LAYERS,
            times=format_decimal(size),
        )
    if growth.most_shrink:
        return _(
            "Most values vanish: after {n} layers, {share} of the nodes have at most a tenth of their "
            "starting value.",
            n=GROWTH_LAYERS,
            share=format_percent(growth.shrunk),
        )
    if growth.peak >= 3 * size:
        return _(
            "After {n} layers the values are {times} times their starting size overall, and {peak} times at "
            "one node.",
            n=GROWTH_LAYERS,
            times=format_decimal(size),
            peak=format_decimal(growth.peak),
        )
    if abs(size - 1) < 1e-9:
        return _("After {n} layers the values have exactly their starting size.", n=GROWTH_LAYERS)
    return _(
        "After {n} layers the values are {times} times their starting size.",
        n=GROWTH_LAYERS,
        times=format_distinct_from(1, size),
    )


def describe_long_run(spectrum: Spectrum) -> str:
    """Say what becomes of the values over many layers, and how the spectral radius shows that."""
    if not spectrum.radius:
        return ngettext(
            "All values are 0 after {n} layer, because no message can travel round a cycle. Every eigenvalue "
            "of Â is 0.",
            "All values are 0 after {n} layers, because no message can travel round a cycle. Every "
            "eigenvalue of Â is 0.",
            spectrum.power + 1,
        )
    radius = _(
        "The spectral radius, which is the largest absolute value of an eigenvalue of Â, is {radius}.",
        radius=format_distinct_from(1, spectrum.radius, digits=5),
    )
    if spectrum.radius != 1:
        factor = _("In the long run, each layer multiplies the values by that factor.")
        if spectrum.radius > 1:
            return join_sentences(_("The values explode."), radius, factor)
        return join_sentences(_("The values vanish."), radius, factor)
    return join_sentences(_describe_unit_radius(spectrum), radius)


def _describe_unit_radius(spectrum: Spectrum) -> str:
    if not spectrum.resolved and not spectrum.bounded:
        return _("Rounding error hides whether the values grow.")
    if not spectrum.resolved:
        return _("The values cannot explode, but rounding error hides whether some of them die out.")
    if spectrum.power:
        return _(
            "Over k layers the values grow like {growth}, which the eigenvalues do not show because this Â "
            "is not diagonalisable.",
            growth="k" if spectrum.power == 1 else f"k{superscript(spectrum.power)}",
        )
    if spectrum.fading:
        return ngettext(
            "The values die out at {n} node, and stay bounded in the rest of the graph.",
            "The values die out at {n:,} nodes, and stay bounded in the rest of the graph.",
            spectrum.fading,
        )
    return _("However many layers there are, the values neither explode nor die out.")


def describe_other_eigenvalues(spectrum: Spectrum) -> str:
    """Give the second largest and the smallest eigenvalue, where they are real and can be trusted."""
    if not spectrum.resolved:
        return _("The weights differ so much that the smaller eigenvalues are lost in rounding error.")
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
            "The largest eigenvalue is repeated, to nine digits, and the smallest is {lowest}.",
            lowest=lowest,
        )
    return _(
        "The second largest eigenvalue is {second}, and the smallest is {lowest}.",
        second=format_distinct_from(spectrum.radius, second, digits=4),
        lowest=lowest,
    )


def describe_senders(count: SenderCount, name: str) -> str:
    """Explain the highlighted edges into the named node, and say so if some senders are not drawn."""
    if not count.senders:
        return _("Node {name} receives no messages.", name=name)
    explanation = _("Orange edges carry messages to node {name}. Thicker ones have more weight.", name=name)
    if count.drawn == count.senders:
        return explanation
    omitted = _(
        "Only {drawn} of its {all:,} senders are drawn.",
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
