"""Questions about the graph itself."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.graphs.structure import neighbour_counts, undirected_adjacency
from gcn_core.lessons.graph.findings import GraphStructure
from gcn_core.lessons.message_passing.findings import Reach
from gcn_core.lessons.questions.common import best_node_key, node_options
from gcn_core.lessons.questions.question import MAX_NAME_LENGTH, AnswerKey, Mistake, Question, QuestionContext
from gcn_core.text.notation import format_decimal, shorten
from gcn_core.text.translation import _, join_sentences, join_with_and, ngettext

#: An edge is given by the names of its sender and its receiver.
_Edge = tuple[str, str]


def ask_hub(context: QuestionContext) -> Question:
    """Ask for the node with the most neighbours."""
    context.require_small_graph()
    graph = context.graph
    counts = neighbour_counts(graph)
    best = np.flatnonzero(counts == counts.max())

    def describe(node: int) -> str:
        return ngettext(
            "Node {name} has {n} neighbour.",
            "Node {name} has {n} neighbours.",
            int(counts[node]),
            name=context.node_name(node),
        )

    key = best_node_key(
        graph, best, describe, if_right=_("No node has more."), if_wrong=_("Another node has more.")
    )
    arrows = _("Count only the arrows that point at a node.") if graph.directed else ""
    prompt = join_sentences(_("Click the node with the most neighbours."), arrows)
    return Question("node", prompt, lambda: key, node_options(graph))


def ask_join(context: QuestionContext) -> Question:
    """Ask the student to draw the edge that puts a 1 into a given entry of A."""
    initial = context.initial_graph
    sender, receiver = _edge_to_add(context)
    names = {
        "row": shorten(receiver, MAX_NAME_LENGTH, initial.ids),
        "column": shorten(sender, MAX_NAME_LENGTH, initial.ids),
    }
    explanation = _("An edge from {column} to {row} puts a 1 in row {row}, column {column}.", **names)
    if not initial.directed:
        mirror = _("The edge has no direction, so row {column}, column {row} gets a 1 too.", **names)
        explanation = join_sentences(explanation, mirror)
    reversed_hint = _(
        "That is row {column}, column {row}. The row is the node that the arrow points at.", **names
    )
    key = AnswerKey(
        answers=["joined"],
        explanation=explanation,
        hint=_(
            "That changed other entries. Row {row}, column {column} stands for the edge between those two "
            "nodes.",
            **names,
        ),
        mistakes=[Mistake("reversed", reversed_hint)],
    )

    edges_before = _edges(initial)
    edges_now = _edges(context.graph)
    if (sender, receiver) in edges_now:
        outcome = "joined"
    elif (receiver, sender) in edges_now - edges_before:
        outcome = "reversed"
    elif edges_now != edges_before:
        outcome = "other"
    else:
        outcome = ""
    prompt = _(
        "Add the edge that puts a 1 in row {row}, column {column} of A. Click one node, then the other.",
        **names,
    )
    stroke = {"do": "add-edge", "source": sender, "target": receiver}
    return Question("edit", prompt, lambda: key, edit_outcome=outcome, stroke=stroke)


def ask_cut(context: QuestionContext) -> Question:
    """Ask the student to remove a bridge, so that the graph falls into more components."""
    initial = context.initial_graph
    graph = context.graph
    bridges = _bridges(initial)
    if not bridges:
        raise ExplorerError(
            _("This question needs a small graph that removing a single edge would split in two.")
        )
    removed = {frozenset(edge) for edge in _edges(initial) - _edges(graph)}
    # The explanation is about the bridge that the student has removed, if there is one.
    removed_bridges = [bridge for bridge in bridges if frozenset(bridge) in removed]
    source, target = removed_bridges[0] if removed_bridges else bridges[0]
    if (source, target) not in _edges(initial):
        source, target = target, source
    key = AnswerKey(
        answers=["cut"],
        explanation=_(
            "The edge between {one} and {other} is the only path from one side to the other. Without it no "
            "message can cross, so the two sides can stay different however many layers there are.",
            one=shorten(source, MAX_NAME_LENGTH, initial.ids),
            other=shorten(target, MAX_NAME_LENGTH, initial.ids),
        ),
        hint=_("Remove just one edge, and keep all the nodes. Press Undo and try again."),
        mistakes=[
            Mistake(
                "joined", _("Messages can still get across by another path. Press Undo and try another edge.")
            )
        ],
    )

    if not removed:
        outcome = ""
    elif len(removed) > 1 or graph.ids != initial.ids:
        outcome = "more"
    elif GraphStructure.of(graph).components > GraphStructure.of(initial).components:
        outcome = "cut"
    else:
        outcome = "joined"
    prompt = _(
        "Remove one edge so that no message can pass between two parts of the graph. Click the edge, then "
        "press Delete."
    )
    by_nodes = _(
        "Remove one edge so that no message can pass between two parts of the graph. Click the node at one "
        "end of the edge, then the node at the other."
    )
    stroke = {"do": "delete", "source": source, "target": target}
    return Question(
        "edit", prompt, lambda: key, edit_outcome=outcome, stroke=stroke, prompt_without_canvas=by_nodes
    )


def ask_nonzero_count(context: QuestionContext) -> Question:
    """Ask how many entries of Â are not 0."""
    context.require_small_graph()
    graph = context.graph
    a_hat = context.after.operator.matrix
    total = a_hat.nnz
    loops = int((a_hat.diagonal() > 0).sum())

    mistakes = [Mistake(total - loops, _("You have left out the self-loops, which are on the diagonal."))]
    if not graph.directed:
        one_way_hint = _("An edge carries a message each way, so it gives two entries of Â.")
        mistakes.append(Mistake(graph.n_edges, one_way_hint))
        mistakes.append(Mistake(graph.n_edges + loops, one_way_hint))
    mistakes.append(
        Mistake(graph.n_nodes**2, _("That counts every entry. The entry for two nodes without an edge is 0."))
    )
    key = AnswerKey(
        answers=[total],
        explanation=_(
            "The edges give {sent} and the self-loops give {loops}, which makes {total} of the {all} "
            "entries.",
            sent=total - loops,
            loops=loops,
            total=total,
            all=graph.n_nodes**2,
        ),
        hint=_("There is one entry for each message, including each node's message to itself."),
        mistakes=mistakes,
    )
    return Question("number", _("How many entries of this graph's Â are not 0?"), lambda: key)


def ask_field_size(context: QuestionContext) -> Question:
    """Ask how many nodes are in a node's receptive field."""
    context.require_small_graph()
    view = context.after
    layers = view.settings.hop
    node = view.node_or_default(view.settings.node)
    all_nodes = np.arange(context.graph.n_nodes)
    sizes = [reach.nodes for reach in Reach.by_layer(view.operator, node, layers, all_nodes)]
    in_field = all_nodes == node
    for _layer in range(layers):
        in_field = in_field @ view.operator.matrix.astype(bool)

    names = [context.node_name(member) for member in np.flatnonzero(in_field).tolist()]
    if names:
        explanation = _(
            "The receptive field consists of {names}, so the answer is {n}.",
            names=join_with_and(names),
            n=len(names),
        )
    else:
        explanation = _("The receptive field is empty, because no message arrives.")
    mistakes = []
    if in_field[node]:
        mistakes.append(Mistake(sizes[-1] - 1, _("Have you counted the node itself?")))
    for size in sizes[1:-1]:
        mistakes.append(
            Mistake(
                size,
                _("That is the receptive field of fewer layers. The neighbours of those nodes count too."),
            )
        )
    key = AnswerKey(
        answers=[sizes[-1]],
        explanation=explanation,
        hint=_("Each layer adds the neighbours of all the nodes that you have counted so far."),
        mistakes=mistakes,
    )
    prompt = ngettext(
        "How many nodes are in the receptive field of node {name} after {n} layer? Count the node itself "
        "too.",
        "How many nodes are in the receptive field of node {name} after {n} layers? Count the node itself "
        "too.",
        layers,
        name=context.node_name(node),
    )
    return Question("number", prompt, lambda: key, focus={"node": context.graph.ids[node]})


def ask_mean_degree(context: QuestionContext) -> Question:
    """Ask for the mean number of neighbours, given the numbers of nodes and edges."""
    graph = context.graph
    if not graph.n_edges:
        raise ExplorerError(_("This question needs a graph with some edges."))
    total_neighbours = graph.adjacency.nnz - graph.n_self_loops
    mean = total_neighbours / graph.n_nodes
    if graph.directed:
        counts = _(
            "This graph's node count is {nodes:,} and its arrow count is {n:,}.",
            nodes=graph.n_nodes,
            n=total_neighbours,
        )
        doubled_hint = _("An arrow adds a neighbour only to the node that it points at.")
    else:
        counts = _(
            "This graph's node count is {nodes:,} and its edge count is {n:,}.",
            nodes=graph.n_nodes,
            n=graph.n_edges,
        )
        doubled_hint = _("That counts every neighbour twice.")
    key = AnswerKey(
        answers=[mean],
        explanation=_(
            "The neighbour counts of all nodes add up to {ends:,}, and {ends:,} / {nodes:,} = {mean}.",
            ends=total_neighbours,
            nodes=graph.n_nodes,
            mean=format_decimal(mean),
        ),
        hint=_("Add up the neighbours of all nodes, and divide by the number of nodes."),
        mistakes=[
            Mistake(mean / 2, _("An edge has two ends, so it adds a neighbour to two nodes.")),
            Mistake(2 * mean, doubled_hint),
        ],
    )
    prompt = join_sentences(counts, _("How many neighbours does a node have on average?"))
    return Question("number", prompt, lambda: key)


def _edges(graph: Graph) -> set[_Edge]:
    """Return who sends to whom. An undirected edge is there in both directions."""
    entries = graph.adjacency.tocoo()
    return {(graph.ids[j], graph.ids[i]) for i, j in zip(entries.row, entries.col, strict=True)}


def _edge_to_add(context: QuestionContext) -> _Edge:
    """Return the step's own sender and receiver if they are not joined yet, or else the first such pair."""
    missing = _missing_edges(context.initial_graph)
    if not missing:
        raise ExplorerError(_("This question needs a small graph with two nodes that are not joined yet."))
    settings = context.after.settings
    preferred = (settings.sender, settings.node)
    return preferred if preferred in missing else missing[0]


def _missing_edges(graph: Graph) -> list[_Edge]:
    """Return the edges that could be drawn, in the order of A. A graph too large to edit has none."""
    if graph.n_nodes > MAX_EDITABLE_NODES:
        return []
    existing = _edges(graph)
    missing = []
    for receiver in graph.ids:
        for sender in graph.ids:
            if sender != receiver and (sender, receiver) not in existing:
                missing.append((sender, receiver))
    return missing


def _bridges(graph: Graph) -> list[tuple[str, str]]:
    """Return the two ends of each edge whose removal splits the graph, if the graph can be edited."""
    import networkx as nx

    if not 0 < graph.n_nodes <= MAX_EDITABLE_NODES:
        return []
    edges = _edges(graph)
    bridges = []
    for i, j in nx.bridges(nx.from_scipy_sparse_array(undirected_adjacency(graph))):
        first = graph.ids[i]
        second = graph.ids[j]
        # Removing one of two opposite arrows leaves the nodes joined.
        has_two_arrows = graph.directed and (first, second) in edges and (second, first) in edges
        if not has_two_arrows:
            bridges.append((first, second))
    return bridges
