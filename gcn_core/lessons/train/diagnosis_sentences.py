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
    "one-class": N_("Its accuracy is therefore about that of always predicting this class."),
    "graph-hurts": N_("Try GraphSAGE, which keeps a node's own features apart, or the MLP."),
}
#: What each kind of finding comes to, in a sentence that can lead a view's answer.
_VERDICTS = {
    "over-smoothing": N_("The model suffers from over-smoothing: the embeddings have become almost alike."),
    "vanishing-gradients": N_("The model suffers from vanishing gradients: some layers can hardly learn."),
    "exploding-values": N_("The model's values or gradients are far too large, or not finite."),
    "dead-units": N_("The model has dead units: most of what enters one layer is 0 for every node."),
    "one-class": N_("The model predicts the same class for nearly every node."),
    "edges-ignored": N_("The model's output does not depend on any edge."),
    "graph-hurts": N_("The model does worse than a small MLP that ignores the edges."),
    "softmax-output": N_("The model returns probabilities, but the loss expects raw scores."),
    "random-in-eval": N_("The model's predictions are random even in evaluation mode."),
    "unregistered-parameters": N_("Some of the model's weights are never trained."),
}
_NOT_LEARNT = N_("The model has not learnt its training labels.")


def describe_diagnosis(diagnosis: RunDiagnosis, run: Run) -> list[str]:
    """Return a paragraph for each thing that is wrong with a run."""
    paragraphs = describe_evidence(diagnosis, run)
    # A finding's evidence names its fault, but the evidence for these two does not.
    if diagnosis.deep_failure is not None or diagnosis.is_unexplained:
        paragraphs[0] = join_sentences(describe_main_fault(diagnosis), paragraphs[0])
    return paragraphs


def describe_main_fault(diagnosis: RunDiagnosis) -> str:
    """Say in one sentence what is chiefly wrong with a run. It is empty for a sound one."""
    if diagnosis.deep_failure is not None:
        return _describe_cause(diagnosis.deep_failure)
    if diagnosis.is_unexplained:
        return _(_NOT_LEARNT)
    if diagnosis.findings:
        return _(_VERDICTS[diagnosis.findings[0].kind])
    return ""


def describe_evidence(diagnosis: RunDiagnosis, run: Run) -> list[str]:
    """Return a paragraph for each fault, with what was measured and what to try. The main one comes first."""
    paragraphs = [_describe_finding(finding, run) for finding in diagnosis.findings]
    if diagnosis.deep_failure is not None:
        paragraphs.insert(0, _describe_tests(diagnosis.deep_failure))
    elif diagnosis.is_unexplained:
        advice = _(
            "Try more steps, another learning rate or less weight decay, or features that say more about the "
            "class."
        )
        paragraphs.insert(0, advice)
    return paragraphs


def _describe_finding(finding: Finding, run: Run) -> str:
    if isinstance(run.setup, UserSetup):
        return finding.text
    advice = _ADVICE.get(finding.cause, _ADVICE.get(finding.kind))
    return join_sentences(finding.evidence, _(advice) if advice else "")


def _describe_cause(failure: DeepFailure) -> str:
    if failure.smoothing and failure.gradients:
        return _("This deep model suffers from both over-smoothing and vanishing gradients.")
    if failure.smoothing:
        return _("This deep model fails from over-smoothing, and not from vanishing gradients.")
    if failure.gradients:
        return _(
            "This deep model does not fail from over-smoothing. It is hard to train, and has vanishing "
            "gradients."
        )
    return _("This deep model does badly, but neither over-smoothing nor vanishing gradients explain it.")


def _describe_tests(failure: DeepFailure) -> str:
    """Say how smoothing and the gradients were each tested as the cause, and what to try."""
    evidence = _(
        "Before training, the gradient at the first layer was {share} of the largest at any layer. As a test "
        "for over-smoothing, a small MLP scores {deep} on features smoothed {hops} times by Â, and {shallow} "
        "on those smoothed twice.",
        share=format_percent(failure.gradient_share),
        hops=failure.hops,
        deep=format_percent(failure.deep_accuracy),
        shallow=format_percent(failure.shallow_accuracy),
    )
    has_cause = failure.smoothing or failure.gradients
    advice = _(_FEWER_LAYERS) if has_cause else _("Try more steps, another learning rate, or fewer layers.")
    return join_sentences(evidence, advice)


def describe_run_recall(task: Task, run: Run, only_if_below: float = np.inf) -> str:
    """Give the recall of each class on the test nodes, if there are some and their classes are uneven.

    The result is also empty if no class has a recall below ``only_if_below``.
    """
    if run.probabilities is None or not np.isfinite(run.probabilities).all():
        return ""
    performance = Performance.of(task.graph, run.probabilities.argmax(axis=1), Role.TEST)
    if performance is None or min(performance.recall.values()) >= only_if_below:
        return ""
    recall = describe_recall(performance, task.graph)
    if not recall:
        return ""
    source = _("These recalls are those of “{name}” on the test nodes.", name=run_name(run))
    return join_sentences(recall, source)
