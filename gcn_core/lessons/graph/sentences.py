"""The Graph page's findings, put into words."""

from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.common.findings import ClassMixing
from gcn_core.lessons.graph.findings import Degrees, Density, GraphStructure, Homophily, Neighbourhood
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent
from gcn_core.text.translation import _, join_sentences, ngettext

#: A node is called a hub if its degree is at least this many times the median.
_HUB_FACTOR = 3
#: A homophily that is less than this far from that of random edges is called neither high nor low.
_HOMOPHILY_MARGIN = 0.05
#: Edges are called informative if a neighbour's class removes this share of the entropy of a node's class.
_INFORMATIVE = 0.05


def describe_graph(graph: Graph) -> str:
    """Summarise the graph in one line: its size, kind, components, features and classes."""
    structure = GraphStructure.of(graph)
    facts = [
        ngettext("{n:,} node", "{n:,} nodes", graph.n_nodes),
        ngettext("{n:,} edge", "{n:,} edges", graph.n_edges),
    ]
    if graph.n_self_loops:
        facts.append(ngettext("{n:,} self-loop", "{n:,} self-loops", graph.n_self_loops))
    facts.append(_("directed") if graph.directed else _("undirected"))
    if graph.weighted:
        facts.append(_("weighted"))
    facts.append(ngettext("{n:,} component", "{n:,} components", structure.components))
    if graph.features is None:
        facts.append(_("no features (X = I)"))
    else:
        facts.append(ngettext("{n:,} feature", "{n:,} features", graph.inputs.shape[1]))
    if graph.classes:
        facts.append(ngettext("{n:,} class", "{n:,} classes", len(graph.classes)))
    else:
        facts.append(_("no labels"))
    if structure.homophily is not None:
        facts.append(_("homophily {share:.2f}", share=structure.homophily))
    return " · ".join(facts)


def describe_connections(density: Density, degrees: Degrees, graph: Graph) -> str:
    """Say how many pairs of nodes are neighbours, and how the degrees vary."""
    return join_sentences(_describe_density(density), _describe_degrees(degrees, graph))


def _describe_density(density: Density) -> str:
    joined, pairs = density.joined_pairs, density.all_pairs
    if not pairs:
        return _("The graph has a single node, so its adjacency matrix A has a single entry.")
    if not joined:
        return _("No two nodes are neighbours, so the adjacency matrix A is 0 everywhere off its diagonal.")
    if joined == pairs:
        return _("Every two nodes are neighbours, and the adjacency matrix A records the edge between them.")
    if 2 * joined < pairs:
        return _(
            "Most pairs of nodes are not neighbours: edges join {joined:,} of the {pairs:,} pairs, and the "
            "adjacency matrix A holds 0 for all the others.",
            joined=joined,
            pairs=pairs,
        )
    return _(
        "Edges join {joined:,} of the {pairs:,} pairs of nodes, and the adjacency matrix A holds 0 for any "
        "pair without one.",
        joined=joined,
        pairs=pairs,
    )


def _describe_degrees(degrees: Degrees, graph: Graph) -> str:
    counts_neighbours = not (graph.directed or graph.weighted or graph.n_self_loops)
    if degrees.is_regular:
        degree = format_decimal(degrees.high)
        if counts_neighbours:
            return _("Every node has degree {degree}, which is its number of neighbours.", degree=degree)
        return _("Every node has degree {degree}, which is the sum of its row of A.", degree=degree)
    numbers = {
        "low": format_distinct_from(degrees.high, degrees.low),
        "high": format_distinct_from(degrees.low, degrees.high),
    }
    if counts_neighbours:
        return _("A node's degree, its number of neighbours, ranges from {low} to {high}.", **numbers)
    return _("A node's degree, the sum of its row of A, ranges from {low} to {high}.", **numbers)


def describe_edge_list(density: Density) -> str:
    """Compare the length of the edge list with the size of the adjacency matrix."""
    rows = ngettext(
        "The edge list has {n:,} row, which names the two ends of an edge.",
        "The edge list has {n:,} rows, each naming the two ends of an edge.",
        density.list_rows,
    )
    entries = ngettext(
        "The adjacency matrix A needs {n:,} entry to say the same.",
        "The adjacency matrix A needs {n:,} entries to say the same.",
        density.matrix_entries,
    )
    return join_sentences(rows, entries)


def describe_histogram(degrees: Degrees) -> str:
    """Give the median degree, and say what a plain sum would do to a hub if there is one."""
    median = _("The median degree is {median}.", median=format_decimal(degrees.median))
    has_hub = degrees.median > 0 and degrees.high >= _HUB_FACTOR * degrees.median
    if not has_hub:
        return median
    hub = _(
        "If all nodes held the same number, a sum over neighbours would give the largest hub {times} times "
        "as much as a typical node.",
        times=format_decimal(degrees.high / degrees.median, digits=2),
    )
    return join_sentences(median, hub)


def describe_neighbourhood(neighbourhood: Neighbourhood, graph: Graph) -> str:
    """Say how many nodes are near the centre, and what share of the graph they are."""
    name = short_name(graph, neighbourhood.nodes[0], 40)
    if not neighbourhood.others:
        return _("Node {name} has no neighbours, so its neighbourhood holds no other node.", name=name)
    size = ngettext(
        "The {hops}-hop neighbourhood of node {name} holds {n:,} other node, "
        "or {share} of the rest of the graph.",
        "The {hops}-hop neighbourhood of node {name} holds {n:,} other nodes, "
        "or {share} of the rest of the graph.",
        neighbourhood.others,
        hops=neighbourhood.hops,
        name=name,
        share=format_percent(neighbourhood.others / (graph.n_nodes - 1)),
    )
    if graph.directed:
        return join_sentences(size, _("A hop is one step along an edge, here in either direction."))
    return join_sentences(size, _("A hop is one step along an edge."))


def describe_drawn_neighbourhood(neighbourhood: Neighbourhood) -> str:
    """Explain the picture of a neighbourhood, and say if it leaves nodes out."""
    sentences = [_("The centre has an orange outline.")]
    n_others_shown = len(neighbourhood.nodes) - 1
    if n_others_shown < neighbourhood.others:
        sentences.append(_("Only the nearest {n} nodes are drawn.", n=n_others_shown))
    return join_sentences(*sentences)


def describe_node_data(homophily: Homophily, graph: Graph) -> str:
    """Say whether neighbours tend to share a class, and how many features a node has."""
    if graph.features is None:
        features = _("The features only identify the nodes (X = I).")
    else:
        n_features = graph.features.shape[1]
        features = ngettext("Each node has {n:,} feature.", "Each node has {n:,} features.", n_features)
    return join_sentences(_describe_homophily(homophily), features)


def _describe_homophily(homophily: Homophily) -> str:
    if not homophily.n_classes:
        return _("This graph has no labels, so its homophily cannot be measured.")
    if homophily.n_classes == 1:
        return _("All labelled nodes are of the same class, so homophily means nothing here.")
    if homophily.of_edges is None:
        return _("No edge joins two labelled nodes, so homophily cannot be measured.")
    if not homophily.of_pairs:
        return _("No two labelled nodes share a class, so homophily means nothing here.")
    evidence = _(
        "Among labelled nodes, {edges} of the edges stay within a class, where random edges would give "
        "{pairs}.",
        edges=format_percent(homophily.of_edges),
        pairs=format_percent(homophily.of_pairs),
    )
    by_weight = ""
    if homophily.of_weight is not None:
        by_weight = _(
            "Counted by weight, {share} stay within one.", share=format_percent(homophily.of_weight)
        )
    return join_sentences(_homophily_verdict(homophily.of_edges, homophily.of_pairs), evidence, by_weight)


def _homophily_verdict(of_edges: float, of_pairs: float) -> str:
    if abs(of_edges - of_pairs) < _HOMOPHILY_MARGIN:
        return _("Neighbours share a class about as often as by chance: neither homophily nor heterophily.")
    if of_edges > of_pairs:
        if of_edges > 0.5:
            return _("Most neighbours share a class, which is called homophily.")
        return _("Neighbours share a class more often than by chance, but the homophily is weak.")
    if of_edges < 0.5:
        return _("Most neighbours differ in class, which is called heterophily.")
    return _("Neighbours share a class less often than by chance, but the heterophily is weak.")


def describe_class_mixing(mixing: ClassMixing) -> str:
    """Say how much a neighbour's class tells about a node's, which is what the edges have to offer."""
    share = mixing.informativeness
    if share < _INFORMATIVE:
        return _(
            "A neighbour's class says little about a node's: it removes {share:.0%} of the uncertainty. "
            "Edges help most when the rows of the matrix differ.",
            share=share,
        )
    return _(
        "The rows of the matrix differ, so the edges can help a model: a neighbour's class removes "
        "{share:.0%} of the uncertainty about a node's class.",
        share=share,
    )


def describe_features(graph: Graph, shown_shape: tuple[int, ...]) -> str:
    """Give the shape of X, and say so if only a corner of it is shown."""
    rows, columns = graph.inputs.shape
    shape = _(
        "The feature matrix X is {rows:,} × {columns:,}, with a row for each node and a column for each "
        "feature.",
        rows=rows,
        columns=columns,
    )
    if shown_shape == (rows, columns):
        return shape
    return join_sentences(shape, _("Only its top left corner is shown."))
