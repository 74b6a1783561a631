"""What is said about a new node."""

from gcn_core.graphs.graph import Graph
from gcn_core.lessons.train.new_node.addition import Addition
from gcn_core.lessons.train.new_node.findings import Arrival
from gcn_core.lessons.train.why.findings import NEGLIGIBLE
from gcn_core.lessons.train.why.names import class_name, node_name
from gcn_core.lessons.train.why.sentences import format_probability
from gcn_core.text.translation import N_, _, join_sentences, ngettext

ONE_HOT = N_(
    "This model cannot classify a new node, because its features are one-hot (X = I): its first weight "
    "matrix has a row for each old node, and none for a new one. Choose a graph with features, such as Cora."
)
WHY_IT_WORKS = N_(
    "This is called inductive learning. It works because the weights belong to the features. With one-hot "
    "features, and in Node2Vec, they belong to the old nodes, so a new node has none."
)


def describe_arrival(arrival: Arrival, graph: Graph) -> str:
    """Give the new node's class, and say whether any old node changes its own."""
    predicted = int(arrival.probabilities.argmax())
    prediction = _(
        "With no retraining, the new node is predicted to be “{label}”, with probability {probability}.",
        label=class_name(graph, predicted),
        probability=format_probability(arrival.probabilities[predicted]),
    )
    node = int(arrival.most_affected[0])
    before = int(arrival.before[node].argmax())
    if len(arrival.switched):
        effect = ngettext(
            "It changes the prediction for {n:,} old node: {node} goes from “{before}” to “{after}”.",
            "It changes the predictions for {n:,} old nodes. For example, {node} goes from “{before}” to "
            "“{after}”.",
            len(arrival.switched),
            node=node_name(graph, node),
            before=class_name(graph, before),
            after=class_name(graph, int(arrival.after[node].argmax())),
        )
    elif abs(arrival.shifts[node]) >= NEGLIGIBLE:
        effect = _(
            "No old node changes its class. The probability of node {node} moves most, from {before} to "
            "{after}.",
            node=node_name(graph, node),
            before=format_probability(arrival.before[node, before]),
            after=format_probability(arrival.after[node, before]),
        )
    else:
        effect = _("No old prediction moves by as much as 0.1 percentage points.")
    return join_sentences(prediction, effect)


def describe_addition(addition: Addition, graph: Graph) -> str:
    """Say where the new node's features come from, and which edges it has."""
    if addition.copied is None:
        features = _("The new node has the typed features.")
    elif addition.is_typed:
        features = _(
            "The new node has the features of node {node}, with your changes.",
            node=node_name(graph, addition.copied),
        )
    else:
        features = _("The new node has the features of node {node}.", node=node_name(graph, addition.copied))
    if not addition.neighbours:
        return join_sentences(features, _("It has no edges."))
    edges = ngettext("It is joined to {n} node.", "It is joined to {n} nodes.", len(addition.neighbours))
    is_plain = not (graph.directed or graph.weighted)
    return join_sentences(features, edges, "" if is_plain else _("Its edges lead both ways, with weight 1."))
