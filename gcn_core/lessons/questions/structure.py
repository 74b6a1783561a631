"""Questions about the graph itself."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.graphs.structure import neighbour_counts, undirected_adjacency
from gcn_core.lessons.graph.findings import GraphStructure
from gcn_core.lessons.message_passing.findings import Reach
from gcn_core.lessons.questions.question import AnswerKey, Question, QuestionContext
from gcn_core.text.notation import format_decimal, shorten
from gcn_core.text.translation import _, join_sentences, join_with_and, ngettext


def hub(case: QuestionContext) -> Question:
    case.by_hand()
    graph = case.graph
    counts = neighbour_counts(graph)
    best = np.flatnonzero(counts == counts.max())

    def has(node: int) -> str:
        return ngettext(
            "Node {name} has {n} neighbour.",
            "Node {name} has {n} neighbours.",
            int(counts[node]),
            name=case.name(node),
        )

    key = AnswerKey(
        [graph.ids[node] for node in best],
        join_sentences(*map(has, best[:3]), _("No node has more.")),
        mistakes=[
            (name, join_sentences(has(node), _("Another has more."))) for node, name in enumerate(graph.ids)
        ],
    )
    arrows = _("Count only the arrows that point at a node.") if graph.directed else ""
    prompt = join_sentences(_("Click the node with the most neighbours."), arrows)
    return Question("node", prompt, lambda: key, dict(zip(graph.ids, graph.ids, strict=True)))


def join(case: QuestionContext) -> Question:
    start, settings = case.start, case.after.settings
    had, now = _pairs(start), _pairs(case.graph)
    some = start.ids if start.n_nodes <= MAX_EDITABLE_NODES else ()
    free = [(j, i) for i in some for j in some if i != j and (j, i) not in had]
    if not free:
        raise ExplorerError(_("This question needs a small graph with two nodes that are not joined yet."))
    sender, node = pair = (
        (settings.sender, settings.node) if (settings.sender, settings.node) in free else free[0]
    )
    names = {"row": shorten(node, 12, start.ids), "column": shorten(sender, 12, start.ids)}
    working = _("An edge from {column} to {row} puts a 1 in row {row}, column {column}.", **names)
    mirror = _("An edge goes both ways, so row {column}, column {row} has one too.", **names)
    key = AnswerKey(
        ["joined"],
        join_sentences(working, "" if start.directed else mirror),
        _(
            "That changed other entries. Row {row}, column {column} stands for an edge between those two.",
            **names,
        ),
        [
            (
                "reversed",
                _(
                    "That is row {column}, column {row}. The row is the node that the arrow points at.",
                    **names,
                ),
            )
        ],
    )
    done = "joined" if pair in now else "reversed" if pair[::-1] in now - had else "other" * (now != had)
    prompt = _(
        "Join two nodes, so that A gets a 1 in row {row}, column {column}. Click one, then the other.",
        **names,
    )
    return Question(
        "edit", prompt, lambda: key, done=done, stroke={"do": "add-edge", "source": sender, "target": node}
    )


def cut(case: QuestionContext) -> Question:
    import networkx as nx

    start, graph = case.start, case.graph
    is_small = 0 < start.n_nodes <= MAX_EDITABLE_NODES
    bridges = list(nx.bridges(nx.from_scipy_sparse_array(undirected_adjacency(start)))) if is_small else []
    both_ways = {pair for pair in _pairs(start) if start.directed and pair[::-1] in _pairs(start)}
    ends = [pair for i, j in bridges if (pair := (start.ids[i], start.ids[j])) not in both_ways]
    if not ends:
        raise ExplorerError(_("This question needs a small graph that a single edge holds together."))
    gone = {frozenset(pair) for pair in _pairs(start) - _pairs(graph)}
    edge = next((pair for pair in ends if set(pair) in gone), ends[0])
    edge = edge if edge in _pairs(start) else edge[::-1]
    one, other = (shorten(name, 12, start.ids) for name in edge)
    key = AnswerKey(
        ["cut"],
        _(
            "The edge between {one} and {other} is the only way from one side to the other. Without it, each "
            "side mixes by itself, and they need never become alike.",
            one=one,
            other=other,
        ),
        _("One edge is enough, and every node stays. Press Undo."),
        [("joined", _("Numbers can still go round by other edges. Press Undo, and try another."))],
    )
    parted = GraphStructure.of(graph).components > GraphStructure.of(start).components
    is_one = len(gone) == 1 and graph.ids == start.ids
    done = ("cut" if parted else "joined") if is_one else "more" * bool(gone)
    prompt = _("Remove one edge, so that two parts of the graph stop mixing. Click it, then press Delete.")
    return Question(
        "edit", prompt, lambda: key, done=done, stroke={"do": "delete", "source": edge[0], "target": edge[1]}
    )


def products(case: QuestionContext) -> Question:
    case.by_hand()
    graph, total = case.graph, case.after.operator.matrix.nnz
    loops = int((case.after.operator.matrix.diagonal() > 0).sum())
    key = AnswerKey(
        [total],
        _(
            "Messages along edges: {sent}. Self-loops: {loops}. That makes {total} of the {all} entries.",
            sent=total - loops,
            loops=loops,
            total=total,
            all=graph.n_nodes**2,
        ),
        _("There is one entry for each message, a node's message to itself included."),
        [
            (total - loops, _("You have left out the self-loops, which are the diagonal.")),
            *[
                (count, _("An edge carries a message each way, so it gives two entries."))
                for count in (graph.n_edges, graph.n_edges + loops)
                if not graph.directed
            ],
            (graph.n_nodes**2, _("That is all entries. Two nodes that are not joined have a 0.")),
        ],
    )
    return Question("number", _("How many entries of this graph's Â are not 0?"), lambda: key)


def reach(case: QuestionContext) -> Question:
    case.by_hand()
    context, layers = case.after, case.after.settings.hop
    node, everyone = context.node_or_default(context.settings.node), np.arange(case.graph.n_nodes)
    counts = [each.nodes for each in Reach.by_layer(context.operator, node, layers, everyone)]
    heard = everyone == node
    for _layer in range(layers):
        heard = heard @ context.operator.matrix.astype(bool)
    names = [case.name(each) for each in np.flatnonzero(heard).tolist()]
    key = AnswerKey(
        [counts[-1]],
        _("They are {names}: {n} in all.", names=join_with_and(names), n=len(names))
        if names
        else _("There are none."),
        _("Each layer adds the neighbours of all the nodes that you have so far."),
        [
            *[(counts[-1] - 1, _("Have you counted the node itself?"))] * bool(heard[node]),
            *[(count, _("That is with fewer layers. Their neighbours count too.")) for count in counts[1:-1]],
        ],
    )
    prompt = ngettext(
        "After {n} layer, how many nodes' features have gone into node {name}? Count the node itself too.",
        "After {n} layers, how many nodes' features have gone into node {name}? Count the node itself too.",
        layers,
        name=case.name(node),
    )
    return Question("number", prompt, lambda: key, focus={"node": case.graph.ids[node]})


def mean_degree(case: QuestionContext) -> Question:
    graph = case.graph
    if not graph.n_edges:
        raise ExplorerError(_("This question needs a graph with some edges."))
    ends = graph.adjacency.nnz - graph.n_self_loops
    mean = ends / graph.n_nodes
    key = AnswerKey(
        [mean],
        _(
            "The edges give {ends:,} neighbours in all, and {ends:,} / {nodes:,} = {mean}.",
            ends=ends,
            nodes=graph.n_nodes,
            mean=format_decimal(mean),
        ),
        _("Count how many neighbours the edges give in all, and share those among the nodes."),
        [
            (mean / 2, _("An edge has two ends, so it gives a neighbour to two nodes.")),
            (
                2 * mean,
                _("An arrow gives a neighbour only to the node that it points at.")
                if graph.directed
                else _("That counts every neighbour twice."),
            ),
        ],
    )
    prompt = join_sentences(
        _("Nodes: {nodes:,}. Arrows: {n:,}.", nodes=graph.n_nodes, n=ends)
        if graph.directed
        else _("Nodes: {nodes:,}. Edges: {n:,}.", nodes=graph.n_nodes, n=graph.n_edges),
        _("How many neighbours has a node on average?"),
    )
    return Question("number", prompt, lambda: key)


def _pairs(graph: Graph) -> set[tuple[str, str]]:
    """Who sends to whom."""
    entries = graph.adjacency.tocoo()
    return {(graph.ids[j], graph.ids[i]) for i, j in zip(entries.row, entries.col, strict=True)}
