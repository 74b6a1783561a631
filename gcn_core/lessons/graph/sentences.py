"""What is said about the graph itself."""

from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.graph.findings import Degrees, GraphStructure, Neighbourhood
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _, join_sentences, ngettext


def describe_graph(graph: Graph) -> str:
    shape, width = GraphStructure.of(graph), graph.inputs.shape[1]
    parts = [
        ngettext("{n:,} node", "{n:,} nodes", graph.n_nodes),
        ngettext("{n:,} edge", "{n:,} edges", graph.n_edges),
        ngettext("{n:,} loop", "{n:,} loops", graph.n_self_loops) if graph.n_self_loops else "",
        _("directed") if graph.directed else _("undirected"),
        _("weighted") if graph.weighted else "",
        ngettext("{n:,} component", "{n:,} components", shape.components),
        _("no features (X = I)")
        if graph.features is None
        else ngettext("{n:,} feature", "{n:,} features", width),
        ngettext("{n:,} class", "{n:,} classes", len(graph.classes)) if graph.classes else _("no labels"),
        "" if shape.homophily is None else _("homophily {share:.2f}", share=shape.homophily),
    ]
    return " · ".join(filter(None, parts))


def describe_degrees(found: Degrees) -> str:
    if found.regular:
        return _("Every node has degree {degree}.", degree=format_decimal(found.high))
    span = _(
        "Degrees run from {low} to {high}, with a median of {median}.",
        low=format_distinct_from(found.high, found.low),
        high=format_distinct_from(found.low, found.high),
        median=format_decimal(found.median),
    )
    if not found.high >= 3 * found.median > 0:
        return span
    hub = _(
        "If all nodes held the same number, a plain sum would give the hub {times} times what a typical "
        "node gets.",
        times=format_decimal(found.high / found.median, 2),
    )
    return join_sentences(span, hub)


def describe_neighbourhood(found: Neighbourhood, graph: Graph) -> str:
    within = ngettext(
        "Other nodes within {n} hop of {name}: {others:,}.",
        "Other nodes within {n} hops of {name}: {others:,}.",
        found.hops,
        name=short_name(graph, found.nodes[0], 40),
        others=found.others,
    )
    shown = len(found.nodes) - 1
    return join_sentences(
        within,
        _("A hop may go against an arrow here.") if graph.directed else "",
        _("The nearest {n} are shown.", n=shown) if shown < found.others else "",
        _("Click a node to move there."),
    )


def describe_features(graph: Graph, shown: tuple[int, ...]) -> str:
    rows, columns = graph.inputs.shape
    return join_sentences(
        _(
            "X is {rows:,} × {columns:,}: a row for each node, and a column for each feature.",
            rows=rows,
            columns=columns,
        ),
        "" if shown == (rows, columns) else _("This is its top left corner."),
    )
