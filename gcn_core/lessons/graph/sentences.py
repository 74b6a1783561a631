"""The Graph page's findings, put into words."""

from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.graph.findings import Degrees, GraphStructure, Neighbourhood
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _, join_sentences, ngettext

#: A node is called a hub if its degree is at least this many times the median.
_HUB_FACTOR = 3


def describe_graph(graph: Graph) -> str:
    """Summarise the graph in one line: its size, kind, components, features and classes."""
    structure = GraphStructure.of(graph)
    facts = [
        ngettext("{n:,} node", "{n:,} nodes", graph.n_nodes),
        ngettext("{n:,} edge", "{n:,} edges", graph.n_edges),
    ]
    if graph.n_self_loops:
        facts.append(ngettext("{n:,} loop", "{n:,} loops", graph.n_self_loops))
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


def describe_degrees(degrees: Degrees) -> str:
    """Give the range of the degrees, and say what a plain sum would do to a hub if there is one."""
    if degrees.is_regular:
        return _("Every node has degree {degree}.", degree=format_decimal(degrees.high))
    span = _(
        "Degrees run from {low} to {high}, with a median of {median}.",
        low=format_distinct_from(degrees.high, degrees.low),
        high=format_distinct_from(degrees.low, degrees.high),
        median=format_decimal(degrees.median),
    )
    has_hub = degrees.median > 0 and degrees.high >= _HUB_FACTOR * degrees.median
    if not has_hub:
        return span
    hub = _(
        "If all nodes held the same number, a plain sum would give the hub {times} times what a typical "
        "node gets.",
        times=format_decimal(degrees.high / degrees.median, digits=2),
    )
    return join_sentences(span, hub)


def describe_neighbourhood(neighbourhood: Neighbourhood, graph: Graph) -> str:
    """Say how many nodes are near the centre, and how many of them are shown."""
    within_reach = ngettext(
        "Other nodes within {n} hop of {name}: {others:,}.",
        "Other nodes within {n} hops of {name}: {others:,}.",
        neighbourhood.hops,
        name=short_name(graph, neighbourhood.nodes[0], 40),
        others=neighbourhood.others,
    )
    sentences = [within_reach]
    if graph.directed:
        sentences.append(_("A hop may go against an arrow here."))
    n_others_shown = len(neighbourhood.nodes) - 1
    if n_others_shown < neighbourhood.others:
        sentences.append(_("The nearest {n} are shown.", n=n_others_shown))
    sentences.append(_("Click a node to move there."))
    return join_sentences(*sentences)


def describe_features(graph: Graph, shown_shape: tuple[int, ...]) -> str:
    """Give the shape of X, and say so if only a corner of it is shown."""
    rows, columns = graph.inputs.shape
    shape = _(
        "X is {rows:,} × {columns:,}: a row for each node, and a column for each feature.",
        rows=rows,
        columns=columns,
    )
    if shown_shape == (rows, columns):
        return shape
    return join_sentences(shape, _("This is its top left corner."))
