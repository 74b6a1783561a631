"""What the Train page says of label propagation, Node2Vec and SGC."""

import math

from gcn_core.graphs.graph import Graph, short_name
from gcn_core.learning.fast.graph_only.walks import AWAY, BACK, NEAR, NextSteps
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.lessons.train.baseline_findings import ExampleWalk, LabelReach, SmoothedFeatures
from gcn_core.lessons.train.run_log import counts_rounds, is_over
from gcn_core.lessons.train.sentences import class_name
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import N_, _, ngettext

#: How each baseline works. This is the answer of the live view until the run is over.
METHODS = {
    "label-propagation": N_(
        "Label propagation spreads the training labels along the edges, one hop in each round, and gives a "
        "node the class of which most has arrived. It uses no features and has no weights."
    ),
    "node2vec": N_(
        "Node2Vec gives similar embeddings to nodes that meet on random walks, using neither features nor "
        "labels. A linear classifier then learns the training labels from those embeddings."
    ),
    "sgc": N_(
        "SGC is a GCN without activations. It therefore smooths the features over the graph only once, "
        "before training, and then trains a linear classifier on the result."
    ),
}
NO_EMBEDDINGS = N_(
    "Label propagation learns no embeddings, so there are none to compare. It gives each node only the "
    "probabilities of the classes."
)
NODE2VEC_CURVES = N_(
    "In each step, Node2Vec draws new walks and updates the embeddings by skip-gram with negative sampling. "
    "The curves are those of a logistic regression that is then fitted to the training nodes."
)


def describe_round(run: Run) -> str:
    """Say which round label propagation has reached, and its accuracy there."""
    validation = run.history["validation_accuracy"][-1]
    holes = {"round": run.steps, "rounds": run.setup.steps}
    if math.isnan(validation):
        return _("Round {round} of {rounds}.", **holes)
    return _(
        "Round {round} of {rounds}: the accuracy is {validation} on the validation nodes, whose labels are "
        "not spread.",
        validation=format_percent(validation),
        **holes,
    )


def describe_unreached(task: Task, run: Run) -> str:
    """Say how many nodes label propagation has not reached in the end. For other runs the result is empty."""
    if not (counts_rounds(run) and is_over(run)):
        return ""
    reach = LabelReach.of(task, run)
    if not reach.n_unreached:
        return _("The labels have reached every node.")
    return ngettext(
        "{n:,} node is reached by no label. It is predicted to be {name}, since no class has more training "
        "labels.",
        "{n:,} nodes are reached by no label. They are predicted to be {name}, since no class has more "
        "training "
        "labels.",
        reach.n_unreached,
        name=class_name(task.graph, reach.default_class),
    )


def shares_by_kind(steps: NextSteps) -> list[float]:
    """Return the probabilities of a step back, of one that stays near, and of one away."""
    return [float(steps.probabilities[steps.kinds == kind].sum()) for kind in (BACK, NEAR, AWAY)]


def describe_walk(walk: ExampleWalk, graph: Graph) -> str:
    """Say where the walk can go next, and how likely each kind of step is."""
    current = short_name(graph, walk.nodes[-1])
    if not len(walk.steps.nodes):
        return _("No edge leaves node {current}, so a walk ends there.", current=current)
    back, near, away = map(format_percent, shares_by_kind(walk.steps))
    return _(
        "This walk has just gone from node {previous} to node {current}. Next it goes back with probability "
        "{back}, to another neighbour of {previous} with {near}, and further away with {away}.",
        previous=short_name(graph, walk.nodes[-2]),
        current=current,
        back=back,
        near=near,
        away=away,
    )


def describe_smoothed_features(block: SmoothedFeatures) -> str:
    """Say what the rows and columns of the two matrices are."""
    return _(
        "The rows are {rows} nodes, sorted by class. The columns are {columns} features, sorted by the class "
        "that each is typical of. The linear classifier sees only the smoothed features S.",
        rows=len(block.nodes),
        columns=len(block.columns),
    )
