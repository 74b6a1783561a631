"""The Train page's findings, in words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gcn_core.graphs.graph import NO_LABEL, Graph, Role
from gcn_core.graphs.splits import FEW_LABELS
from gcn_core.learning.diagnosis.performance import describe_largest_class
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.feature_checks import FeatureProblem
from gcn_core.lessons.train.findings import ConfusionMatrix, DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.run_log import diverged_at, run_name
from gcn_core.text.notation import format_decimal, format_percent, shorten, shorten_all
from gcn_core.text.translation import N_, _, join_sentences, join_with_commas, join_with_semicolons, ngettext

NO_LABELS_NOTE = N_(
    "This graph has no labels to learn. On the Graph page, give nodes a class on the canvas or in the "
    "tables, take the classes from a node column, or detect communities."
)
FIGURE_KEY = N_(
    "In the graph a stronger colour is a surer prediction; rings mark training nodes, and crosses mistakes. "
    "The dots beside it have the colours of their labels, and are hollow without one."
)
_ORIGINS = {
    "given": N_(
        "The labels are split as the graph gives them: {train:,} for training, {validation:,} for "
        "validation and {test:,} for testing."
    ),
    "marked": N_(
        "The marked nodes train, {train:,} in all. The other labels are split at random within each class: "
        "{validation:,} for validation and {test:,} for testing."
    ),
    "held": N_(
        "The nodes marked for validation or testing stay so, and the other labels are split at random "
        "within each class. That makes {train:,} for training, {validation:,} for validation and {test:,} "
        "for testing."
    ),
    "rest": N_(
        "The marked nodes keep their roles, and all other labels train. That makes {train:,} for training, "
        "{validation:,} for validation and {test:,} for testing."
    ),
    "overruled": N_(
        "The graph's marks leave no node to train on, so the labels are split at random instead: {train:,} "
        "for training, {validation:,} for validation and {test:,} for testing."
    ),
    "few": N_(
        "With fewer than {few} labels a class on average, all of them train, {train:,} in all, so no "
        "accuracy can be measured on unseen nodes. To hold some out anyway, mark them for testing on the "
        "Graph page."
    ),
    "random": N_(
        "The labels are split at random within each class: {train:,} for training, {validation:,} for "
        "validation and {test:,} for testing."
    ),
}
#: Below this many nodes, an accuracy is called coarse.
_FEW_NODES = 30
#: The most runs or features that a sentence names.
_MAX_NAMED = 4
#: The most classes that a sentence names.
_MAX_NAMED_CLASSES = 3


def describe_split(split: Split, graph: Graph) -> str:
    """Say how the labels were shared out, which are unused, and which classes cannot be learnt."""
    sizes = {role.name.lower(): len(nodes) for role, nodes in split.nodes.items()}
    parts = [_(_ORIGINS[split.origin], few=FEW_LABELS, **sizes)]
    if split.n_unused:
        unused = ngettext(
            "{n:,} label has no mark and is not used.",
            "{n:,} labels have no mark and are not used.",
            split.n_unused,
        )
        parts.append(unused)
    if split.untrained_classes:
        names = [_class_name(graph, label) for label in split.untrained_classes]
        untrained = ngettext(
            "The class {names} has no training node, so the model cannot learn it.",
            "{n} classes ({names}) have no training node, so the model cannot learn them.",
            len(names),
            names=_join_first(names, _MAX_NAMED_CLASSES),
        )
        parts.append(untrained)
    return join_sentences(*parts)


def describe_inputs(graph: Graph, base: Graph) -> str:
    """Say what features the model is given. ``base`` is the graph before the settings changed them."""
    if graph.features is None and base.features is not None:
        return _(
            "One-hot features take the place of the graph's own, so the model starts from X = I and learns "
            "from the edges alone."
        )
    if graph.features is None:
        return _(
            "This graph has no features, so the model starts from X = I and learns from the edges alone."
        )
    width = graph.features.shape[1]
    if not graph.feature_names:
        return ngettext("The model is given {n:,} feature.", "The model is given {n:,} features.", width)
    return ngettext(
        "The model is given {n:,} feature: {names}.",
        "The model is given {n:,} features: {names}.",
        width,
        names=_feature_names(graph, range(width)),
    )


def describe_feature_problem(problem: FeatureProblem, graph: Graph) -> str:
    """Say what is wrong with some features, and how it would mislead a training."""
    n = len(problem.columns)
    names = _feature_names(graph, problem.columns)
    if problem.kind == "label":
        return ngettext(
            "The feature {names} has one value in each class, so it gives the labels away, and an accuracy "
            "would say little.",
            "The features {names} have one value in each class, so they give the labels away, and an "
            "accuracy would say little.",
            n,
            names=names,
        )
    if problem.kind == "id":
        return ngettext(
            "The feature {names} only numbers the nodes. The model would take that for a measurement.",
            "The features {names} only number the nodes. The model would take that for a measurement.",
            n,
            names=names,
        )
    if problem.kind == "scale":
        return ngettext(
            "The feature {names} reaches a size of {large}, and {other} only {small}, so it can drown "
            "the rest.",
            "The features {names} reach sizes of up to {large}, and {other} only {small}, so they can drown "
            "the rest.",
            n,
            names=names,
            large=format_decimal(problem.value),
            other=_feature_names(graph, [problem.small_column]),
            small=format_decimal(problem.small_value),
        )
    return _(
        "This recipe divides each node's features by their total, which suits counts of words. Here it "
        "would divide values such as {value}, and make [1, 2] the same as [10, 20].",
        value=format_decimal(problem.value),
    )


def describe_accuracy_caveat(split: Split) -> str:
    """Say what an accuracy on the evaluated nodes has to beat, and why it may mean less than it seems to."""
    n = len(split.evaluated_nodes)
    baseline = describe_largest_class(split.largest_class_share)
    if split.evaluated_role == Role.TRAIN:
        caveat = _("Those are the labels that it was shown, so this says nothing about other nodes.")
    elif split.largest_class_share == 1 and n > 1:
        return _(
            "The nodes that it is judged on all have one class, so always answering that would score 100%."
        )
    elif n < _FEW_NODES:
        caveat = _(
            "With so few nodes to judge on, a single one is worth {share}.", share=format_percent(1 / n)
        )
    else:
        caveat = ""
    return join_sentences(baseline, caveat)


def describe_progress(run: Run) -> str:
    """Say which step a run has reached, and its accuracies there."""
    training = run.history["train_accuracy"][-1]
    validation = run.history["validation_accuracy"][-1]
    holes = {"step": run.steps, "steps": run.setup.steps, "training": format_percent(training)}
    if math.isnan(validation):
        return _("Step {step} of {steps}: right on {training} of the training nodes.", **holes)
    return _(
        "Step {step} of {steps}: right on {training} of the training nodes, and {validation} of the "
        "validation nodes.",
        validation=format_percent(validation),
        **holes,
    )


def describe_test_accuracy(runs: Sequence[Run], split: Split) -> str:
    """Give the test accuracy of the first few of these finished runs. The table of runs has the others."""
    n = len(split.nodes[Role.TEST])
    if not n:
        return _("No node is left for testing, so there is no test accuracy.")
    usable = [run for run in runs if not run.diverged]
    if not usable:
        return ""
    results = join_with_semicolons(
        f"{run.test_accuracy:.1%} ({run_name(run)})" for run in usable[:_MAX_NAMED]
    )
    basis = ngettext(
        "That is on {n:,} node whose label training never saw.",
        "That is on {n:,} nodes whose labels training never saw.",
        n,
    )
    return join_sentences(
        _("Test accuracy: {results}.", results=results), basis, describe_accuracy_caveat(split)
    )


def describe_ending(run: Run) -> str:
    """Say how a run that is over came to end, which weights it keeps, and what it cost."""
    name = run_name(replace(run, stopped=False))
    if run.diverged:
        return _describe_divergence(name, diverged_at(run))
    holes = {"name": name, "step": run.steps, "steps": run.setup.steps}
    if run.stopped:
        parts = [_("You stopped “{name}” at step {step} of {steps}.", **holes)]
    elif run.steps < run.setup.steps:
        parts = [_("Early stopping ended “{name}” at step {step} of {steps}.", **holes)]
    else:
        parts = [_("“{name}” ran to step {step}.", **holes)]
    if run.kept_step != run.steps:
        parts.append(
            _("It keeps the weights of step {step}, which the validation nodes chose.", step=run.kept_step)
        )
    cost = _("It took {seconds:.2f} s of computing on {device}.", seconds=run.seconds, device=run.device)
    return join_sentences(*parts, cost)


def _describe_divergence(name: str, step: int) -> str:
    if step:
        return _(
            "“{name}” diverged: at step {step} its loss stopped being finite. A lower learning rate may "
            "help.",
            name=name,
            step=step,
        )
    return _(
        "“{name}” diverged before the first step: its values overflow. Use fewer layers, or a "
        "normalisation that keeps their size.",
        name=name,
    )


def describe_mistakes(confusion: ConfusionMatrix, split: Split, name: str, graph: Graph) -> str:
    """Say how many evaluated nodes the run of this name gets right, and what its commonest mistake is."""
    parts = [_describe_score(confusion, split.evaluated_role, name), describe_accuracy_caveat(split)]
    if confusion.commonest_mistake is not None:
        true, predicted = confusion.commonest_mistake
        mistake = _(
            "Its commonest mistake is to take {true} for {taken}, in {n:,} cases.",
            true=_class_name(graph, true),
            taken=_class_name(graph, predicted),
            n=confusion.counts[true, predicted],
        )
        parts.append(mistake)
    return join_sentences(*parts)


def _describe_score(confusion: ConfusionMatrix, role: Role, name: str) -> str:
    n = int(confusion.counts.sum())
    right = int(confusion.counts.trace())
    holes = {"name": name, "right": right, "share": right / n}
    if role == Role.TEST:
        return ngettext(
            "{name} is right on {right:,} of {n:,} test node ({share:.1%}).",
            "{name} is right on {right:,} of {n:,} test nodes ({share:.1%}).",
            n,
            **holes,
        )
    if role == Role.VALIDATION:
        return ngettext(
            "No node is left for testing. {name} is right on {right:,} of {n:,} validation node.",
            "No node is left for testing. {name} is right on {right:,} of {n:,} validation nodes.",
            n,
            **holes,
        )
    return ngettext(
        "No node is left for testing. {name} is right on {right:,} of {n:,} training node.",
        "No node is left for testing. {name} is right on {right:,} of {n:,} training nodes.",
        n,
        **holes,
    )


def describe_degree_bands(bands: Sequence[DegreeBand]) -> str:
    """Say which bands of degrees have the lowest and the highest accuracy."""
    low = min(bands, key=lambda band: band.accuracy)
    high = max(bands, key=lambda band: band.accuracy)
    if len(bands) == 1:
        return _("These nodes all fall into one group, so there is nothing to compare.")
    if low.accuracy == high.accuracy:
        return _(
            "Accuracy is {share} in every group, so the number of neighbours makes no difference here.",
            share=format_percent(low.accuracy),
        )
    return _(
        "Accuracy runs from {low} (neighbours: {at_low}) to {high} (neighbours: {at_high}).",
        low=format_percent(low.accuracy),
        at_low=low.label,
        high=format_percent(high.accuracy),
        at_high=high.label,
    )


def describe_gradients(snapshot: Snapshot) -> str:
    """Compare the sizes of the first and the last layer's gradient at one step."""
    first, last = snapshot.gradients[[0, -1]]
    if not (first and last):
        return _("At step {step}, the first or the last layer gets no gradient at all.", step=snapshot.step)
    if len(snapshot.gradients) < 2:
        return _("There is only one layer, so there is nothing to compare.")
    return _(
        "At step {step}, the first layer's gradient has the size {first}, and the last's {last}.",
        step=snapshot.step,
        first=format_decimal(first, 2),
        last=format_decimal(last, 2),
    )


def describe_module_gradients(snapshot: Snapshot) -> str:
    """Compare the gradients of a user's module, which has one for each layer with trained weights."""
    if len(snapshot.gradients) < 2:
        return _("No two layers with weights to train were found, so there is nothing to compare.")
    return join_sentences(describe_gradients(snapshot), _("Only layers with weights to train are counted."))


def describe_prediction(node: NodePrediction, name: str, graph: Graph) -> str:
    """Say what the model predicts for the node of this name, and whether that is right."""
    holes = {
        "name": name,
        "taken": _class_name(graph, node.predicted),
        "share": format_percent(node.confidence),
    }
    if node.label == NO_LABEL:
        return _("Node {name} has no label. The model takes it for {taken}, at {share}.", **holes)
    if node.label == node.predicted:
        outcome = _("Node {name} is {taken}, and the model is right, at {share}.", **holes)
    else:
        true = _class_name(graph, node.label)
        outcome = _("Node {name} is {true}, but was taken for {taken}, at {share}.", true=true, **holes)
    return join_sentences(outcome, _("Training saw its label.") if node.is_training_node else "")


def describe_neighbours(node: NodePrediction, graph: Graph) -> str:
    """Say which classes are commonest among the nodes that a node receives from."""
    if not node.neighbours:
        return _("It hears from no other node.")
    counts = [f"{_class_name(graph, label)} ({count})" for label, count in node.neighbours.items()]
    return _(
        "The nodes that it hears from, by class: {tally}.", tally=_join_first(counts, _MAX_NAMED_CLASSES)
    )


def _join_first(items: Sequence[str], most: int) -> str:
    """Join the first few items with commas. An ellipsis stands for any others."""
    if len(items) > most:
        items = [*items[:most], "…"]
    return join_with_commas(items)


def _feature_names(graph: Graph, columns: Sequence[int]) -> str:
    """Return the first few of these columns by name, in quotes. Columns without names go by number."""
    names = []
    # One more than can be named is enough to show that there are others.
    for column in columns[: _MAX_NAMED + 1]:
        name = graph.feature_names[column] if graph.feature_names else f"#{column + 1}"
        names.append(_("“{name}”", name=shorten(name, 24)))
    return _join_first(names, _MAX_NAMED)


def _class_name(graph: Graph, label: int) -> str:
    if label == NO_LABEL:
        return _("unlabelled")
    return _("“{name}”", name=shorten_all(graph.class_titles, 40)[label])
