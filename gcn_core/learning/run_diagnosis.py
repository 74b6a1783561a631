"""Diagnose a finished run that classifies nodes, by the rules that judge any model."""

from dataclasses import replace

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.learning.any_model import run_evidence
from gcn_core.learning.diagnosis import rules
from gcn_core.learning.diagnosis.evidence import (
    Embedding,
    Evidence,
    LayerMeasures,
    NodeSample,
    embedding_name,
)
from gcn_core.learning.diagnosis.performance import Performance
from gcn_core.learning.diagnosis.references import judged_nodes, reference_performance
from gcn_core.learning.diagnosis.runs import DeepFailure, RunDiagnosis
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup
from gcn_core.maths.operators import build_operator

#: A run of fewer steps has not had the time to learn, and is not judged.
_MIN_STEPS = 20
#: A deep run has failed if two rounds of smoothing and a small MLP lead it by this much accuracy.
_FAILING_GAP = 0.15
_EFFECTS = ("over-smoothing", "vanishing-gradients", "exploding-values", "dead-units", "graph-hurts")


def diagnose_run(task: Task, run: Run) -> RunDiagnosis:
    """Diagnose a run. One that was stopped, has diverged, is very short or has no layers is not judged."""
    if not run.setup.has_network:
        return RunDiagnosis()
    probabilities = run.probabilities
    if run.stopped or run.steps < _MIN_STEPS or probabilities is None or not np.isfinite(probabilities).all():
        return RunDiagnosis()
    evidence = _evidence_from_predictions(task, run, probabilities)
    may_hide_faults = isinstance(run.setup, UserSetup) or run.setup.layers >= rules.DEEP
    if may_hide_faults or not rules.has_learnt(evidence):
        evidence = replace(run_evidence(task, run), has_taken_steps=True)
    findings = rules.diagnose(evidence)
    if not _has_failed_by_depth(task, run, evidence):
        has_cause = any(finding.kind != "one-class" for finding in findings)
        return RunDiagnosis(tuple(findings), is_unexplained=not has_cause and not rules.has_learnt(evidence))

    # After training, rows collapse and units die whatever came first. So the cause is sought at the start.
    others = [
        finding for finding in findings if finding.kind not in _EFFECTS or finding.cause == "no_gradient"
    ]
    others += [finding for finding in rules.graph_hurts(evidence) if finding.cause == "graph_hurts"]
    at_start = run_evidence(task, replace(run, weights={}))
    for finding in [*rules.diagnose(at_start), *findings]:
        if finding.kind == "exploding-values":
            return RunDiagnosis((finding, *others))
    return RunDiagnosis(tuple(others), _deep_failure(at_start, evidence))


def _evidence_from_predictions(task: Task, run: Run, probabilities: Array) -> Evidence:
    """Return enough to judge a shallow model of ours that has learnt, without running it again."""
    scores = np.log(probabilities.clip(min=np.finfo(np.float32).tiny))
    sample = NodeSample(task.graph)
    hops = run.setup.architecture.reach
    ends = [embedding_name(k) for k in sorted({1, run.setup.layers})]
    layers = [LayerMeasures(name, scores, sample, hops, is_trainable=False) for name in ends]
    embedding = Embedding(scores[sample.nodes], lambda: None)
    return Evidence(task.graph, task.graph.inputs, layers, embedding, scores, scores, has_taken_steps=True)


def _count_hops(evidence: Evidence) -> int:
    return sum(layer.hops for layer in evidence.layers)


def _smoothed_reference(graph: Graph, hops: int) -> Performance:
    return reference_performance(graph, graph.inputs, build_operator(graph).matrix, hops)


def _has_failed_by_depth(task: Task, run: Run, evidence: Evidence) -> bool:
    """Return whether a deep run does badly where a shallow model does clearly better."""
    if _count_hops(evidence) < rules.DEEP:
        return False
    nodes = judged_nodes(task.graph)
    labels = task.labels[nodes]
    own = Performance(labels, is_right=np.asarray(run.probabilities)[nodes].argmax(axis=1) == labels)
    if own.progress >= rules.LEARNT:
        return False
    shallow = _smoothed_reference(task.graph, hops=2)
    return shallow.progress > 0 and shallow.accuracy - own.accuracy >= _FAILING_GAP


def _deep_failure(at_start: Evidence, at_end: Evidence) -> DeepFailure:
    """Test the two usual causes apart: smoothing without a deep network, and gradients before training."""
    hops = _count_hops(at_start)
    shallow = _smoothed_reference(at_start.graph, hops=2)
    deep = _smoothed_reference(at_start.graph, hops)
    gradients = [layer.gradient or 0.0 for layer in at_start.layers if layer.is_trainable]
    # A model that passes early embeddings on is not smoothed by its depth, so its own rows must show it too.
    has_collapsed = rules.has_collapsed(at_start) or rules.has_collapsed(at_end)
    return DeepFailure(
        hops,
        shallow.accuracy,
        deep.accuracy,
        smoothing=has_collapsed and deep.progress < shallow.progress / 2,
        gradient_share=gradients[0] / max(gradients) if any(gradients) else 0.0,
    )
