"""The first sentences of the three views of node classification."""

from gcn_core.graphs.graph import Graph, Role
from gcn_core.lessons.train.findings import ClassSeparation, ConfusionMatrix, FinalAccuracy, Split
from gcn_core.lessons.train.sentences import class_name
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import N_, _, join_sentences, ngettext

NO_LABELS = N_(
    "This graph has no labels, so there are no classes to learn. Give its nodes classes under Your graph, "
    "or let its communities serve as the classes."
)
NOT_TRAINED = N_("The model has not been trained yet.")
OVERFLOW = N_("This model's values overflow at some nodes, so it has no predictions to show.")

_TEST_VERDICTS = {
    "better": N_("The model has learnt to classify nodes whose labels it never saw."),
    "slightly better": N_("The model has learnt only a little about nodes whose labels it never saw."),
    "no better": N_("The model does no better than a guess that ignores the graph and the features."),
}
_GRAPH_ONLY_VERDICTS = _TEST_VERDICTS | {
    "better": N_("Even without features, this method classifies many nodes whose labels it never saw."),
    "slightly better": N_("Without features, this method does only a little better than a guess."),
}
_ACCURACIES = {
    Role.TEST: N_(
        "The test accuracy of “{name}” is {accuracy:.1%}, against {baseline:.1%} for always predicting the "
        "largest class."
    ),
    Role.VALIDATION: N_(
        "The validation accuracy of “{name}” is {accuracy:.1%}, against {baseline:.1%} for always predicting "
        "the largest class."
    ),
    Role.TRAIN: N_(
        "The training accuracy of “{name}” is {accuracy:.1%}, against {baseline:.1%} for always predicting "
        "the largest class."
    ),
}
_SEPARATION_VERDICTS = {
    "separated": N_("Nodes of the same class mostly have similar embeddings."),
    "partly": N_("The embeddings separate the classes only in part."),
    "mixed": N_("The embeddings do not separate the classes."),
}


def describe_task(split: Split) -> str:
    """Say what the model learns from and is tested on. This holds at every step of a run."""
    learning = ngettext(
        "In node classification, the model sees the whole graph and learns from the label of {n:,} node.",
        "In node classification, the model sees the whole graph and learns from the labels of {n:,} nodes.",
        len(split.nodes[Role.TRAIN]),
    )
    n_tested = len(split.nodes[Role.TEST])
    if not n_tested:
        return join_sentences(learning, _("No node is left for testing."))
    testing = ngettext(
        "At the end it is tested on {n:,} other node, whose label it has never seen.",
        "At the end it is tested on {n:,} other nodes, whose labels it has never seen.",
        n_tested,
    )
    return join_sentences(learning, testing)


def describe_result(result: FinalAccuracy, name: str, fault: str = "", *, uses_features: bool = True) -> str:
    """Say how the run of this name has gone. The sentence ``fault``, if any, says what is wrong with it."""
    if fault:
        verdict = fault
    elif result.role == Role.TEST:
        verdicts = _TEST_VERDICTS if uses_features else _GRAPH_ONLY_VERDICTS
        verdict = _(verdicts[result.standing])
    else:
        verdict = _("No node is left for testing, so there is no test accuracy.")
    numbers = _(
        _ACCURACIES[result.role], name=name, accuracy=result.accuracy, baseline=result.largest_class_share
    )
    return join_sentences(verdict, numbers)


def describe_mistakes(confusion: ConfusionMatrix, role: Role, name: str, graph: Graph) -> str:
    """Say what the commonest mistake is, and how many nodes of this role the run of this name gets right."""
    if confusion.commonest_mistake is not None:
        true, predicted = confusion.commonest_mistake
        verdict = _(
            "The most common mistake is to predict {taken} for a node of class {true}, which happens {n:,} "
            "times.",
            true=class_name(graph, true),
            taken=class_name(graph, predicted),
            n=confusion.counts[true, predicted],
        )
    elif confusion.counts.trace() == confusion.counts.sum():
        verdict = _("The confusion matrix shows no mistakes.")
    else:
        verdict = _("No one kind of mistake stands out in the confusion matrix.")
    return join_sentences(verdict, _describe_score(confusion, role, name))


def _describe_score(confusion: ConfusionMatrix, role: Role, name: str) -> str:
    n = int(confusion.counts.sum())
    right = int(confusion.counts.trace())
    holes = {"name": name, "right": right, "share": right / n}
    if role == Role.TEST:
        return ngettext(
            "“{name}” is right on {right:,} of {n:,} test node ({share:.1%}).",
            "“{name}” is right on {right:,} of {n:,} test nodes ({share:.1%}).",
            n,
            **holes,
        )
    if role == Role.VALIDATION:
        return ngettext(
            "No node is left for testing. “{name}” is right on {right:,} of {n:,} validation node.",
            "No node is left for testing. “{name}” is right on {right:,} of {n:,} validation nodes.",
            n,
            **holes,
        )
    return ngettext(
        "No node is left for testing. “{name}” is right on {right:,} of {n:,} training node.",
        "No node is left for testing. “{name}” is right on {right:,} of {n:,} training nodes.",
        n,
        **holes,
    )


def describe_separation(separation: ClassSeparation) -> str:
    """Say whether the last layer's embeddings keep the classes apart."""
    if separation.standing == "unknown":
        return _(
            "Too few of the nodes shown have labels to tell whether the embeddings separate the classes. "
            "That needs two classes, and two nodes in one of them."
        )
    evidence = _(
        "For {share} of the {n:,} labelled nodes shown, the one with the nearest embedding in the last layer "
        "has the same class. By chance it would be {chance}.",
        share=format_percent(separation.same_class_share),
        n=separation.n_nodes,
        chance=format_percent(separation.chance),
    )
    return join_sentences(_(_SEPARATION_VERDICTS[separation.standing]), evidence)
