"""The Train page's findings, in words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gcn_core.graphs.graph import NO_LABEL, Graph, Role
from gcn_core.graphs.splits import FEW_LABELS
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.feature_checks import FeatureProblem
from gcn_core.lessons.train.findings import ConfusionMatrix, DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.run_log import diverged_at, run_name
from gcn_core.text.notation import format_decimal, format_percent, shorten, shorten_all
from gcn_core.text.translation import N_, _, join_sentences, join_with_commas, join_with_semicolons, ngettext

NO_LABELS = N_(
    "This graph has no labels to learn. On the Graph page, give nodes a class on the canvas or in the "
    "tables, take the classes from a node column, or detect communities."
)
KEY = N_(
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
_FEW = 30
_NAMED = 4


def describe_split(found: Split, graph: Graph) -> str:
    sizes = {role.name.lower(): len(nodes) for role, nodes in found.nodes.items()}
    names = [_class(graph, label) for label in found.untrained]
    untrained = ngettext(
        "The class {names} has no training node, so the model cannot learn it.",
        "{n} classes ({names}) have no training node, so the model cannot learn them.",
        len(names),
        names=join_with_commas(names[:3] + ["…"] * (len(names) > 3)),
    )
    unused = ngettext(
        "{n:,} label has no mark and is not used.",
        "{n:,} labels have no mark and are not used.",
        found.unused,
    )
    origin = _(_ORIGINS[found.origin], few=FEW_LABELS, **sizes)
    return join_sentences(origin, unused if found.unused else "", untrained if names else "")


def describe_inputs(graph: Graph, base: Graph) -> str:
    """What the model is given. ``base`` is the graph before the settings gave it other features."""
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
        names=_features(graph, range(width)),
    )


def describe_feature_problem(found: FeatureProblem, graph: Graph) -> str:
    n, names = len(found.columns), _features(graph, found.columns)
    if found.kind == "label":
        return ngettext(
            "The feature {names} has one value in each class, so it gives the labels away, and an accuracy "
            "would say little.",
            "The features {names} have one value in each class, so they give the labels away, and an "
            "accuracy would say little.",
            n,
            names=names,
        )
    if found.kind == "id":
        return ngettext(
            "The feature {names} only numbers the nodes. The model would take that for a measurement.",
            "The features {names} only number the nodes. The model would take that for a measurement.",
            n,
            names=names,
        )
    if found.kind == "scale":
        return ngettext(
            "The feature {names} reaches a size of {large}, and {other} only {small}, so it can drown "
            "the rest.",
            "The features {names} reach sizes of up to {large}, and {other} only {small}, so they can drown "
            "the rest.",
            n,
            names=names,
            large=format_decimal(found.value),
            other=_features(graph, [found.beside[0]]),
            small=format_decimal(found.beside[1]),
        )
    return _(
        "This recipe divides each node's features by their total, which suits counts of words. Here it "
        "would divide values such as {value}, and make [1, 2] the same as [10, 20].",
        value=format_decimal(found.value),
    )


def describe_accuracy_caveat(found: Split) -> str:
    """Why an accuracy on the judged nodes says less than it seems to."""
    n = len(found.nodes[found.evaluated_role])
    if found.evaluated_role == Role.TRAIN:
        return _("Those are the labels that it was shown, so this says nothing about other nodes.")
    if found.one_class and n > 1:
        return _(
            "The nodes that it is judged on all have one class, so always answering that would score 100%."
        )
    return (
        _("With so few nodes to judge on, a single one is worth {share}.", share=format_percent(1 / n))
        if n < _FEW
        else ""
    )


def describe_progress(run: Run) -> str:
    training, validation = (run.history[f"{part}_accuracy"][-1] for part in ("train", "validation"))
    holes = {"step": run.steps, "steps": run.setup.steps, "training": format_percent(training)}
    if math.isnan(validation):
        return _("Step {step} of {steps}: right on {training} of the training nodes.", **holes)
    return _(
        "Step {step} of {steps}: right on {training} of the training nodes, and {validation} of the "
        "validation nodes.",
        validation=format_percent(validation),
        **holes,
    )


def describe_test_accuracy(runs: Sequence[Run], found: Split) -> str:
    """Of the runs that are over. The table has those that are not named here."""
    n, sound = len(found.nodes[Role.TEST]), [run for run in runs if not run.diverged]
    if not n:
        return _("No node is left for testing, so there is no test accuracy.")
    if not sound:
        return ""
    results = join_with_semicolons(f"{run.test_accuracy:.1%} ({run_name(run)})" for run in sound[:_NAMED])
    basis = ngettext(
        "That is on {n:,} node whose label training never saw.",
        "That is on {n:,} nodes whose labels training never saw.",
        n,
    )
    return join_sentences(
        _("Test accuracy: {results}.", results=results), basis, describe_accuracy_caveat(found)
    )


def describe_ending(run: Run) -> str:
    """How a run that is over came to end."""
    holes = {"name": run_name(replace(run, stopped=False)), "step": run.steps, "steps": run.setup.steps}
    cost = _("It took {seconds:.2f} s of computing on {device}.", seconds=run.seconds, device=run.device)
    if run.diverged:
        if step := diverged_at(run):
            return _(
                "“{name}” diverged: at step {step} its loss stopped being finite. A lower learning rate may "
                "help.",
                name=holes["name"],
                step=step,
            )
        return _(
            "“{name}” diverged before the first step: its values overflow. Use fewer layers, or a "
            "normalisation that keeps their size.",
            name=holes["name"],
        )
    if run.stopped:
        ended = _("You stopped “{name}” at step {step} of {steps}.", **holes)
    elif run.steps < run.setup.steps:
        ended = _("Early stopping ended “{name}” at step {step} of {steps}.", **holes)
    else:
        ended = _("“{name}” ran to step {step}.", **holes)
    kept = _("It keeps the weights of step {step}, which the validation nodes chose.", step=run.kept_step)
    return join_sentences(ended, kept if run.kept_step != run.steps else "", cost)


def describe_mistakes(found: ConfusionMatrix, basis: Split, name: str, graph: Graph) -> str:
    n, right = int(found.counts.sum()), int(found.counts.trace())
    holes = {"name": name, "right": right, "share": right / n}
    score = {
        Role.TEST: ngettext(
            "{name} is right on {right:,} of {n:,} test node ({share:.1%}).",
            "{name} is right on {right:,} of {n:,} test nodes ({share:.1%}).",
            n,
            **holes,
        ),
        Role.VALIDATION: ngettext(
            "No node is left for testing. {name} is right on {right:,} of {n:,} validation node.",
            "No node is left for testing. {name} is right on {right:,} of {n:,} validation nodes.",
            n,
            **holes,
        ),
        Role.TRAIN: ngettext(
            "No node is left for testing. {name} is right on {right:,} of {n:,} training node.",
            "No node is left for testing. {name} is right on {right:,} of {n:,} training nodes.",
            n,
            **holes,
        ),
    }[basis.evaluated_role]
    worst = ""
    if pair := found.commonest:
        true, taken = (_class(graph, label) for label in pair)
        worst = _(
            "Its commonest mistake is to take {true} for {taken}, in {n:,} cases.",
            true=true,
            taken=taken,
            n=found.counts[pair],
        )
    return join_sentences(score, describe_accuracy_caveat(basis), worst)


def describe_degree_bands(bands: Sequence[DegreeBand]) -> str:
    low, high = (pick(bands, key=lambda band: band.accuracy) for pick in (min, max))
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


def describe_gradients(look: Snapshot) -> str:
    first, last = look.gradients[[0, -1]]
    if not (first and last):
        return _("At step {step}, the first or the last layer gets no gradient at all.", step=look.step)
    if len(look.gradients) < 2:
        return _("There is only one layer, so there is nothing to compare.")
    return _(
        "At step {step}, the first layer's gradient has the size {first}, and the last's {last}.",
        step=look.step,
        first=format_decimal(first, 2),
        last=format_decimal(last, 2),
    )


def describe_prediction(found: NodePrediction, name: str, graph: Graph) -> str:
    holes = {"name": name, "taken": _class(graph, found.predicted), "share": format_percent(found.confidence)}
    if found.label == NO_LABEL:
        return _("Node {name} has no label. The model takes it for {taken}, at {share}.", **holes)
    if found.label == found.predicted:
        said = _("Node {name} is {taken}, and the model is right, at {share}.", **holes)
    else:
        said = _(
            "Node {name} is {true}, but was taken for {taken}, at {share}.",
            true=_class(graph, found.label),
            **holes,
        )
    return join_sentences(said, _("Training saw its label.") if found.trains else "")


def describe_neighbours(found: NodePrediction, graph: Graph) -> str:
    if not found.neighbours:
        return _("It hears from no other node.")
    parts = [f"{_class(graph, label)} ({number})" for label, number in found.neighbours.items()]
    return _(
        "The nodes that it hears from, by class: {tally}.",
        tally=join_with_commas(parts[:3] + ["…"] * (len(parts) > 3)),
    )


def _features(graph: Graph, columns: Sequence[int]) -> str:
    names = (graph.feature_names[c] if graph.feature_names else f"#{c + 1}" for c in columns[:_NAMED])
    return join_with_commas(
        [*(_("“{name}”", name=shorten(name, 24)) for name in names), *["…"] * (len(columns) > _NAMED)]
    )


def _class(graph: Graph, label: int) -> str:
    return (
        _("unlabelled")
        if label == NO_LABEL
        else _("“{name}”", name=shorten_all(graph.class_titles, 40)[label])
    )
