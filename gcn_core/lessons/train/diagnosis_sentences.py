"""The diagnosis of a finished run, in words."""

import numpy as np

from gcn_core.graphs.graph import Role
from gcn_core.learning.diagnosis.findings import Finding
from gcn_core.learning.diagnosis.performance import Performance, describe_recall
from gcn_core.learning.diagnosis.runs import DeepFailure, RunDiagnosis
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup
from gcn_core.lessons.train.run_log import run_name
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import N_, _, join_sentences

_FEWER_LAYERS = N_("Try fewer layers, or a model with residual connections.")
#: A finding's own advice is about code. These are for our models, which are changed through their settings.
#: They go by the finding's cause, or else by its kind.
_ADVICE = {
    "over-smoothing": _FEWER_LAYERS,
    "vanishing-gradients": _FEWER_LAYERS,
    "exploding-values": N_("Try the symmetric normalisation, or fewer layers."),
    "features_large": N_("Standardise each feature to a mean of 0 and a standard deviation of 1."),
    "vanishing_in_few": N_("Try a lower weight decay, or a lower learning rate."),
    "dead-units": N_("Try a lower learning rate, or another activation."),
    "one-class": N_("So its accuracy is what always guessing that class scores."),
    "graph-hurts": N_("Try GraphSAGE, which keeps a node's own features apart, or the MLP."),
}


def describe_diagnosis(diagnosis: RunDiagnosis, run: Run) -> list[str]:
    """Return a paragraph for each thing that is wrong with a run."""
    paragraphs = [_describe_finding(finding, run) for finding in diagnosis.findings]
    if diagnosis.is_unexplained:
        paragraphs.append(
            _(
                "The model has not learnt its training labels. Try more steps, another learning rate or "
                "less weight decay, or features that say more about the class."
            )
        )
    if diagnosis.deep_failure is None:
        return paragraphs
    return [describe_deep_failure(diagnosis.deep_failure), *paragraphs]


def _describe_finding(finding: Finding, run: Run) -> str:
    if isinstance(run.setup, UserSetup):
        return finding.text
    advice = _ADVICE.get(finding.cause, _ADVICE.get(finding.kind))
    return join_sentences(finding.evidence, _(advice) if advice else "")


def describe_deep_failure(failure: DeepFailure) -> str:
    """Say whether smoothing or the gradients have made a deep run fail, and how that was told."""
    if failure.smoothing and failure.gradients:
        verdict = _("This deep model fails from both over-smoothing and vanishing gradients.")
    elif failure.smoothing:
        verdict = _("This deep model fails from over-smoothing, and not from vanishing gradients.")
    elif failure.gradients:
        verdict = _("This deep model fails from vanishing gradients, and not from over-smoothing.")
    else:
        verdict = _(
            "This deep model does badly, but neither over-smoothing nor vanishing gradients explain it."
        )
    evidence = _(
        "At the start, the gradient at its first layer was {share} of the largest at any layer. A small MLP "
        "scores {deep} on features that Â has smoothed {hops} times, and {shallow} after 2 times.",
        share=format_percent(failure.gradient_share),
        hops=failure.hops,
        deep=format_percent(failure.deep_accuracy),
        shallow=format_percent(failure.shallow_accuracy),
    )
    has_cause = failure.smoothing or failure.gradients
    advice = _(_FEWER_LAYERS) if has_cause else _("Try more steps, another learning rate, or fewer layers.")
    return join_sentences(verdict, evidence, advice)


def describe_run_recall(task: Task, run: Run) -> str:
    """Give the recall of each class on the test nodes, if there are some and their classes are uneven."""
    if run.probabilities is None or not np.isfinite(run.probabilities).all():
        return ""
    performance = Performance.of(task.graph, run.probabilities.argmax(axis=1), Role.TEST)
    recall = "" if performance is None else describe_recall(performance, task.graph)
    return (
        join_sentences(recall, _("That is for “{name}”, on the test nodes.", name=run_name(run)))
        if recall
        else ""
    )
