"""Builds the picture of a new node from the current run, and declares its controls."""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.graphs.structure import hops_to, undirected_adjacency
from gcn_core.learning.run import Run
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import MAX_MENU_NAME, MultiSelect, Problem, Text
from gcn_core.lessons.common.specs import Controls
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train.new_node import figures, sentences
from gcn_core.lessons.train.new_node.addition import Addition, chosen_neighbours
from gcn_core.lessons.train.new_node.findings import Arrival
from gcn_core.lessons.train.settings import MAX_TAKEN_AWAY, MAX_TYPED_LENGTH, TrainSettings
from gcn_core.lessons.train.why.effects_view import MAX_WHOLE_NODES, probability_figure
from gcn_core.lessons.train.why.selection import explained_node
from gcn_core.runtime.cache import array_digest, cached
from gcn_core.text.notation import shorten_all
from gcn_core.text.translation import N_, _, join_sentences

#: The menu of nodes to join lists at most so many, the nearest to the node that is copied.
_MAX_LISTED = 3000
_COPIED_INSTEAD = N_("Meanwhile the new node has the copied features.")


def arrival_of(context: ViewContext[TrainSettings], run: Run) -> Arrival:
    """Run the trained model on the graph with the node that the settings add."""
    from gcn_core.learning.prediction import predict  # It imports torch.

    addition = Addition.chosen_in(context)
    key = ("arrival", run.key, addition.neighbours, array_digest(addition.features))
    after = cached(key, lambda: predict(run, addition.to(context.graph)))
    return Arrival(np.asarray(run.probabilities), after)


def new_node_view(context: ViewContext[TrainSettings], run: Run) -> View:
    """Add a node to the graph, classify it with the run's weights, and show which old predictions move."""
    graph = context.graph
    if graph.features is None:
        return View(answer=_(sentences.ONE_HOT))
    # Where the typed features cannot be used, the copied ones stand in, and a note says so.
    with_copied = context.with_settings(new_features="")
    typing_problem = _typing_problem(context)
    if typing_problem:
        view = new_node_view(with_copied, run)
        return replace(view, footnotes=[typing_problem, *view.footnotes])
    try:
        arrival = arrival_of(context, run)
    except ExplorerError as error:
        return View(answer=str(error))
    if np.isfinite(arrival.after).all():
        return _arrival_view(context, arrival)
    overflow = _("With these features the model's values overflow. Type smaller ones.")
    if not context.settings.new_features:
        return View(answer=overflow)
    view = new_node_view(with_copied, run)
    return replace(view, notes=[join_sentences(overflow, _(_COPIED_INSTEAD)), *view.notes])


def _typing_problem(context: ViewContext[TrainSettings]) -> str:
    """Return why the typed features cannot be read, or an empty string if they can."""
    try:
        Addition.chosen_in(context)
    except ExplorerError as error:
        return join_sentences(str(error), _(_COPIED_INSTEAD))
    return ""


def _arrival_view(context: ViewContext[TrainSettings], arrival: Arrival) -> View:
    graph = context.graph
    addition = Addition.chosen_in(context)
    grown = addition.to(graph)
    if graph.n_nodes <= MAX_WHOLE_NODES:
        old = context.placement
    else:
        # The first of the nodes that change class is the one that the answer names.
        named = arrival.most_affected[: min(1, len(arrival.switched))].tolist()
        old = figures.place_part(graph, explained_node(context), needed=[*addition.neighbours, *named])
    placement = figures.place_new_node(old, graph.n_nodes, addition.neighbours)
    caption = sentences.describe_addition(addition, graph)
    if len(old.nodes) < graph.n_nodes:
        part = _("Of the {all:,} old nodes, {n} are drawn.", n=len(old.nodes), all=graph.n_nodes)
        caption = join_sentences(caption, part)
    network = Chart("new-node", figures.network_figure(grown, placement, arrival), caption)
    caption = _("Each pair of bars divides a node's probability among the classes, before and after.")
    shifts = Chart("old-nodes", figures.shifts_figure(graph, arrival), caption, (_table(graph, arrival),))
    probabilities = probability_figure(graph, arrival.probabilities, None, _("The new node"))
    prediction = Chart("prediction", probabilities)
    return View(
        [[network, shifts, prediction]],
        notes=[_(sentences.WHY_IT_WORKS)],
        footnotes=[
            _("Click a node to join the new one to it, or to part them. The graph itself is not edited.")
        ],
        answer=sentences.describe_arrival(arrival, graph),
    )


def _table(graph: Graph, arrival: Arrival) -> Table:
    """Return the old nodes whose probabilities have moved at all."""
    titles = graph.class_titles
    shifts = arrival.shifts
    rows = []
    for node in arrival.most_affected[: np.count_nonzero(abs(shifts) > 1e-6)]:
        before, after = arrival.before[node], arrival.after[node]
        rows.append([graph.ids[node], titles[before.argmax()], titles[after.argmax()], float(shifts[node])])
    return Table([_("Node"), _("Class before"), _("Class after"), _("Change of probability")], rows)


def sidebar(context: ViewContext[TrainSettings]) -> Controls:
    """Yield the controls for the new node's edges and features."""
    graph = context.graph
    if graph.features is None or context.settings.setups()[0].reuse_problem:
        return
    neighbours = chosen_neighbours(context)
    hops = hops_to(undirected_adjacency(graph), np.array([explained_node(context)]), graph.n_nodes)
    listed = [*np.argsort(hops, kind="stable")[:_MAX_LISTED].tolist(), *neighbours]
    names = shorten_all(graph.ids, MAX_MENU_NAME) if graph.n_nodes <= MAX_EDITABLE_NODES else graph.ids
    choices = {node: names[node] for node in listed}
    yield MultiSelect("new_edges", _("Joined to"), choices, MAX_TAKEN_AWAY, value=list(neighbours))
    hint = _(
        "Type all the numbers, or only some, as in x[0]=1, x[5]=0.5. The others then stay as they were "
        "copied."
    )
    yield Text("new_features", _("Or type its features"), MAX_TYPED_LENGTH, help=hint)
    problem = _typing_problem(context)
    if problem:
        yield Problem(problem)
