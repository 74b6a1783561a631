"""The Train page's findings, in words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gcn_core.graphs.graph import NO_LABEL, Graph, Role
from gcn_core.graphs.splits import FEW_LABELS
from gcn_core.learning.diagnosis.performance import describe_largest_class
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.feature_checks import FeatureProblem
from gcn_core.lessons.train.findings import DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.run_log import counts_rounds, diverged_at, run_name
from gcn_core.text.notation import format_decimal, format_percent, shorten, shorten_all
from gcn_core.text.translation import N_, _, join_sentences, join_with_commas, join_with_semicolons, ngettext

_ORIGINS = {
    "given": N_(
        "The labels are split as the graph gives them: {train:,} for training, {validation:,} for "
        "validation and {test:,} for testing."
    ),
    "marked": N_(
        "The marked nodes are used for training, {train:,} in all. The other labels are split at random "
        "within each class: {validation:,} for validation and {test:,} for testing."
    ),
    "held": N_(
        "The nodes marked for validation or testing keep those roles, and the other labels are split at "
        "random within each class. That makes {train:,} for training, {validation:,} for validation and "
        "{test:,} for testing."
    ),
    "rest": N_(
        "The marked nodes keep their roles, and all other labels are used for training. That makes {train:,} "
        "for training, {validation:,} for validation and {test:,} for testing."
    ),
    "overruled": N_(
        "The graph's marks leave no node to train on, so the labels are split at random instead: {train:,} "
        "for training, {validation:,} for validation and {test:,} for testing."
    ),
    "few": N_(
        "With fewer than {few} labels a class on average, all of them are used for training, {train:,} in "
        "all, so no accuracy can be measured on unseen nodes. To hold some out anyway, mark them for testing "
        "on the page “Your graph”."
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
        names = [class_name(graph, label) for label in split.untrained_classes]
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
            "The feature {names} only numbers the nodes. The model would treat the numbers as measurements.",
            "The features {names} only number the nodes. The model would treat the numbers as measurements.",
            n,
            names=names,
        )
    if problem.kind == "scale":
        return ngettext(
            "The feature {names} reaches a size of {large}, and {other} only {small}, so it can outweigh "
            "the other features.",
            "The features {names} reach sizes of up to {large}, and {other} only {small}, so they can "
            "outweigh the other features.",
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
    return join_sentences(describe_largest_class(split.largest_class_share), describe_weak_evidence(split))


def describe_weak_evidence(split: Split) -> str:
    """Say why an accuracy on the evaluated nodes may mean less than it seems to, if there is a reason."""
    n = len(split.evaluated_nodes)
    if split.evaluated_role == Role.TRAIN:
        return _("The model was trained on these labels, so its accuracy says nothing about other nodes.")
    if split.largest_class_share == 1 and n > 1:
        return _("The nodes that the model is evaluated on all have one class, so its accuracy says little.")
    if n < _FEW_NODES:
        return _(
            "The model is evaluated on so few nodes that each one is worth {share} of the accuracy.",
            share=format_percent(1 / n),
        )
    return ""


def describe_progress(run: Run) -> str:
    """Say which step a run has reached, and its accuracies there."""
    training = run.history["train_accuracy"][-1]
    validation = run.history["validation_accuracy"][-1]
    holes = {"step": run.steps, "steps": run.setup.steps, "training": format_percent(training)}
    if math.isnan(validation):
        return _("Step {step} of {steps}: the accuracy is {training} on the training nodes.", **holes)
    return _(
        "Step {step} of {steps}: the accuracy is {training} on the training nodes, and {validation} on the "
        "validation nodes, which the model does not learn from.",
        validation=format_percent(validation),
        **holes,
    )


def compare_test_accuracies(runs: Sequence[Run]) -> str:
    """Give the test accuracy of the first few of these runs that have one. The table has the others."""
    tested = [run for run in runs if run.test_accuracy is not None and not run.diverged]
    if not tested:
        return ""
    results = [f"{run.test_accuracy:.1%} ({run_name(run)})" for run in tested[:_MAX_NAMED]]
    return _("Test accuracy by run: {results}.", results=join_with_semicolons(results))


def describe_ending(run: Run) -> str:
    """Say how a run that is over came to end, which weights it keeps, and what it cost."""
    if run.diverged:
        return describe_last_step(run)
    return join_sentences(describe_last_step(run), describe_weights_and_cost(run))


def describe_last_step(run: Run) -> str:
    """Say at which step a run ended, and why."""
    name = run_name(replace(run, stopped=False))
    if run.diverged:
        return _describe_divergence(name, diverged_at(run))
    holes = {"name": name, "step": run.steps, "steps": run.setup.steps}
    if counts_rounds(run):
        return ngettext(
            "“{name}” spread the labels for {n:,} round.",
            "“{name}” spread the labels for {n:,} rounds.",
            run.steps,
            name=name,
        )
    if run.stopped:
        return _("You stopped “{name}” at step {step} of {steps}.", **holes)
    if run.steps < run.setup.steps:
        return _("Early stopping ended “{name}” at step {step} of {steps}.", **holes)
    return ngettext(
        "“{name}” was trained for {n:,} step.", "“{name}” was trained for {n:,} steps.", run.steps, name=name
    )


def describe_weights_and_cost(run: Run) -> str:
    """Say how long a run took, and which step's weights it keeps if they are not the last."""
    kept = ""
    if run.kept_step != run.steps:
        kept = _(
            "The weights of step {step} are kept, since they did best in validation.", step=run.kept_step
        )
    cost = _("Training took {seconds:.2f} s on {device}.", seconds=run.seconds, device=run.device)
    return join_sentences(kept, cost)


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


def describe_degree_bands(bands: Sequence[DegreeBand]) -> str:
    """Say which bands of degrees have the lowest and the highest accuracy."""
    low = min(bands, key=lambda band: band.accuracy)
    high = max(bands, key=lambda band: band.accuracy)
    if len(bands) == 1:
        return _("These nodes all have a similar number of neighbours, so there is nothing to compare.")
    if low.accuracy == high.accuracy:
        return _(
            "Accuracy is {share} in every group, so the number of neighbours makes no difference here.",
            share=format_percent(low.accuracy),
        )
    return _(
        "Accuracy is lowest ({low}) where the number of neighbours is {at_low}, and highest ({high}) where "
        "it is {at_high}.",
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
        "At step {step}, the gradient's norm is {first} in the first layer and {last} in the last.",
        step=snapshot.step,
        first=format_decimal(first, 2),
        last=format_decimal(last, 2),
    )


def describe_module_gradients(snapshot: Snapshot) -> str:
    """Compare the gradients of a user's module, which has one for each layer with trained weights."""
    if len(snapshot.gradients) < 2:
        return _(
            "The model has fewer than two layers with trainable weights, so there is nothing to compare."
        )
    return join_sentences(describe_gradients(snapshot), _("Only layers with trainable weights are counted."))


def describe_prediction(node: NodePrediction, name: str, graph: Graph) -> str:
    """Say what the model predicts for the node of this name, and whether that is right."""
    holes = {
        "name": name,
        "taken": class_name(graph, node.predicted),
        "share": format_percent(node.confidence),
    }
    if node.label == NO_LABEL:
        return _("Node {name} has no label. The model predicts {taken}, with probability {share}.", **holes)
    if node.label == node.predicted:
        outcome = _("Node {name} is correctly predicted as {taken}, with probability {share}.", **holes)
    else:
        true = class_name(graph, node.label)
        outcome = _(
            "Node {name} is {true}, but the model predicts {taken}, with probability {share}.",
            true=true,
            **holes,
        )
    return join_sentences(outcome, _("It is a training node.") if node.is_training_node else "")


def describe_neighbours(node: NodePrediction, graph: Graph) -> str:
    """Say which classes are commonest among the nodes that a node receives from."""
    if not node.neighbours:
        return _("The selected node receives messages from no other node.")
    counts = [f"{class_name(graph, label)} ({count})" for label, count in node.neighbours.items()]
    return _(
        "The selected node receives messages from neighbours of these classes: {tally}.",
        tally=_join_first(counts, _MAX_NAMED_CLASSES),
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


def class_name(graph: Graph, label: int) -> str:
    """Return the name of a class in quotes, as a sentence has it."""
    if label == NO_LABEL:
        return _("unlabelled")
    return _("“{name}”", name=shorten_all(graph.class_titles, 40)[label])
