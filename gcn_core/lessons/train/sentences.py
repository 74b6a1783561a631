"""The Train page's findings, in words."""

import math
from collections.abc import Sequence

from gcn_core.graphs.graph import NO_LABEL, Graph, Role
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.findings import Band, Mistakes, Split, Verdict
from gcn_core.lessons.train.ledger import run_name
from gcn_core.text.notation import decimal, percent, shortened
from gcn_core.text.translation import N_, _, ngettext, paragraph

NO_LABELS = N_(
    "This graph has no labels to learn. On the Graph page, give nodes a class on the canvas or in the "
    "tables, take the classes from a node column, or detect communities."
)
DIVERGED = N_(
    "Training diverged: the loss stopped being finite. A lower learning rate or fewer layers may help."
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
    "random": N_(
        "The labels are split at random within each class: {train:,} for training, {validation:,} for "
        "validation and {test:,} for testing."
    ),
}
#: Below this many nodes, an accuracy is called coarse.
_FEW = 30


def split(found: Split, graph: Graph) -> str:
    sizes = {role.name.lower(): len(nodes) for role, nodes in found.nodes.items()}
    names = [_class(graph, label) for label in found.untrained]
    untrained = ngettext(
        "The class {names} has no training node, so the model cannot learn it.",
        "{n} classes ({names}) have no training node, so the model cannot learn them.",
        len(names),
        names=", ".join(names[:3] + ["…"] * (len(names) > 3)),
    )
    return paragraph(_(_ORIGINS[found.origin], **sizes), untrained if names else "")


def caution(found: Split) -> str:
    """Why an accuracy on the judged nodes says less than it seems to."""
    n = len(found.nodes[found.judged])
    if found.judged == Role.TRAIN:
        return _("Those are the labels that it was shown, so this says nothing about other nodes.")
    if found.one_class and n > 1:
        return _(
            "The nodes that it is judged on all have one class, so always answering that would score 100%."
        )
    return (
        _("With so few nodes to judge on, a single one is worth {share}.", share=percent(1 / n))
        if n < _FEW
        else ""
    )


def progress(run: Run) -> str:
    training, validation = (run.history[f"{part}_accuracy"][-1] for part in ("train", "validation"))
    holes = {"step": run.steps, "steps": run.setup.steps, "training": percent(training)}
    if math.isnan(validation):
        return _("Step {step} of {steps}: right on {training} of the training nodes.", **holes)
    return _(
        "Step {step} of {steps}: right on {training} of the training nodes, and {validation} of the "
        "validation nodes.",
        validation=percent(validation),
        **holes,
    )


def tested(runs: Sequence[Run], found: Split) -> str:
    """Of the runs that are over."""
    n = len(found.nodes[Role.TEST])
    if not n:
        return _("No node is left for testing, so there is no test accuracy.")

    def result(run: Run) -> str:
        if run.diverged:
            return _("{name} diverged", name=run_name(run))
        return _("{name} {accuracy:.1%}", name=run_name(run), accuracy=run.test_accuracy)

    basis = ngettext(
        "That is on {n:,} node whose label training never saw.",
        "That is on {n:,} nodes whose labels training never saw.",
        n,
    )
    return (
        paragraph(_("Test accuracy: {results}.", results="; ".join(map(result, runs))), basis, caution(found))
        if runs
        else ""
    )


def course(run: Run) -> str:
    """How a run that is over came to end."""
    holes = {"step": run.steps, "steps": run.setup.steps, "seconds": run.seconds, "device": run.device}
    if run.stopped:
        ended = _(
            "You stopped this run at step {step} of {steps}, after {seconds:.2f} s of computing on {device}.",
            **holes,
        )
    elif run.steps < run.setup.steps and not run.diverged:
        ended = _(
            "Early stopping ended this run at step {step} of {steps}, after {seconds:.2f} s of computing on "
            "{device}.",
            **holes,
        )
    else:
        ended = _(
            "This run ended at step {step}, after {seconds:.2f} s of computing on {device}.",
            step=run.steps,
            seconds=run.seconds,
            device=run.device,
        )
    kept = _("It keeps the weights of step {step}, which the validation nodes chose.", step=run.kept_step)
    return paragraph(ended, kept if run.kept_step != run.steps else "")


def mistakes(found: Mistakes, basis: Split, name: str, graph: Graph) -> str:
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
    }[basis.judged]
    worst = ""
    if pair := found.commonest:
        true, taken = (_class(graph, label) for label in pair)
        worst = _(
            "No mistake is more common than taking {true} for {taken} ({n:,}×).",
            true=true,
            taken=taken,
            n=found.counts[pair],
        )
    return paragraph(score, caution(basis), worst)


def by_degree(bands: Sequence[Band]) -> str:
    low, high = (pick(bands, key=lambda band: band.accuracy) for pick in (min, max))
    if len(bands) == 1:
        return _("These nodes all fall into one group, so there is nothing to compare.")
    if low.accuracy == high.accuracy:
        return _(
            "Accuracy is {share} in every group, so the number of neighbours makes no difference here.",
            share=percent(low.accuracy),
        )
    return _(
        "Accuracy runs from {low} (neighbours: {at_low}) to {high} (neighbours: {at_high}).",
        low=percent(low.accuracy),
        at_low=low.label,
        high=percent(high.accuracy),
        at_high=high.label,
    )


def gradients(look: Snapshot) -> str:
    first, last = look.gradients[[0, -1]]
    if len(look.gradients) < 2 or not last:
        return ""
    return _(
        "At step {step}, the first layer's gradient is {times} times the last's.",
        step=look.step,
        times=decimal(first / last, 2),
    )


def verdict(found: Verdict, name: str, graph: Graph) -> str:
    holes = {"name": name, "taken": _class(graph, found.predicted), "share": percent(found.confidence)}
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
    return paragraph(said, _("Training saw its label.") if found.trains else "")


def neighbours(found: Verdict, graph: Graph) -> str:
    if not found.neighbours:
        return _("It hears from no other node.")
    parts = [f"{number} × {_class(graph, label)}" for label, number in found.neighbours.items()]
    return _("It hears from {tally}.", tally=", ".join(parts[:3] + ["…"] * (len(parts) > 3)))


def _class(graph: Graph, label: int) -> str:
    return _("unlabelled") if label == NO_LABEL else _("“{name}”", name=shortened(graph.classes[label], 24))
