"""Decide from the evidence what is wrong with a model.

An untrained model is judged by what would keep it from learning, and not by its predictions. A model that has
learnt its training labels is not blamed for its activations or its gradients. The limits were chosen on the
models of ``tests/support/zoo.py``.
"""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import bdtrc, entr, log_softmax, softmax

from gcn_core.graphs.graph import Array, Role
from gcn_core.graphs.projection import random_projection
from gcn_core.learning.diagnosis.evidence import Evidence, LayerMeasures, root_mean_square
from gcn_core.learning.diagnosis.findings import Finding
from gcn_core.learning.diagnosis.references import judged_nodes, reference_performance
from gcn_core.learning.tasks.task import training_problem
from gcn_core.maths.operators import build_operator

#: A model has learnt its training labels once its `Performance.progress` on them is this high.
LEARNT = 0.6
#: Values or gradients that change by this factor across the layers have exploded or vanished.
ORDERS_OF_MAGNITUDE = 1e3
#: Values explode only if they grow by this factor a layer, as residual sums do not, and reach this size.
_EXPLOSIVE_RATE = 2.5
_EXPLODED_SIZE = 100
#: Beyond this growth, the rate no longer matters.
_RUNAWAY_GROWTH = 1e8
#: With so many aggregations, a model is deep.
DEEP = 8
_FEW_LAYERS = 4
#: Below these angular spreads, rows have collapsed after so many layers that aggregate. On a dense graph, a
#: few layers leave a small spread, which training soon widens.
_COLLAPSED_SPREAD = {_FEW_LAYERS: 1e-5, DEEP: 0.02, 16: 0.05}
#: The same for a few layers that make many hops, which often keep a share of their input on purpose.
_COLLAPSED_AFTER_MANY_HOPS = 1e-3
#: Above this spread, no bias can be hiding a collapse.
_WIDE_SPREAD = 0.4
#: A prediction that so large a share of the nodes get is nearly everyone's.
_NEARLY_ALL = 0.97
#: A reference is clearly better if it leads by this much accuracy, and by two standard errors.
_CLEAR_LEAD = 0.05
#: Wider features are projected to this width before their angles are measured.
_MAX_FEATURE_WIDTH = 64


def diagnose(evidence: Evidence) -> list[Finding]:
    """Return what is wrong. Causes come before their effects."""
    findings = [*_unregistered(evidence), *_random_in_eval(evidence), *_softmax_output(evidence)]
    not_finite = _not_finite(evidence)
    if not_finite:
        return findings + not_finite
    no_gradient = _no_gradient(evidence.layers)
    findings += no_gradient
    if not has_learnt(evidence):
        findings += _signal_faults(evidence)
    if not no_gradient:  # What is computed outside torch cannot be followed.
        findings += _edges_ignored(evidence)
    if not findings:  # Any other fault would explain a low accuracy just as well.
        findings += graph_hurts(evidence)
    return findings + _one_class(evidence)


def has_learnt(evidence: Evidence) -> bool:
    """Return whether the model has been trained, and is right on most of its training nodes."""
    training = evidence.performance(Role.TRAIN)
    if training is None or not is_trained(evidence):
        return False
    return max(training.progress, training.progress_in_recall) >= LEARNT


def is_trained(evidence: Evidence) -> bool:
    """Return whether an optimiser has stepped the weights, or else the loss shows that one must have."""
    if evidence.has_taken_steps or evidence.class_scores is None:
        return evidence.has_taken_steps
    trains = evidence.graph.split == Role.TRAIN
    scores = evidence.class_scores[trains]
    labels = np.asarray(evidence.graph.labels)[trains]
    if len(np.unique(labels)) < 2 or not np.isfinite(scores).all():
        return False
    loss = -log_softmax(scores.astype(float), axis=1)[np.arange(len(labels)), labels].mean()
    class_shares = np.bincount(labels) / len(labels)
    guessing_loss = entr(class_shares).sum()  # That of always predicting the classes' shares.
    has_learnt_uneven_shares = (
        guessing_loss < 0.9 * math.log(len(class_shares)) and abs(loss / guessing_loss - 1) < 0.03
    )
    return bool(loss < 0.8 * guessing_loss or has_learnt_uneven_shares)


def _unregistered(evidence: Evidence) -> list[Finding]:
    if not evidence.unregistered:
        return []
    name = next(iter(evidence.unregistered))
    return [Finding.of("unregistered", name, n=sum(evidence.unregistered.values()))]


def _random_in_eval(evidence: Evidence) -> list[Finding]:
    randomness = evidence.randomness
    if randomness is None:
        return []
    cause = "random_after" if randomness.is_after_layer else "random"
    return [Finding.of(cause, randomness.layer, difference=randomness.difference)]


def _softmax_output(evidence: Evidence) -> list[Finding]:
    scores = evidence.scores
    n_classes = scores.shape[1]
    if n_classes < 2 or not (scores >= 0).all() or not np.allclose(scores.sum(axis=1), 1, atol=1e-2):
        return []
    lowest_loss = math.log(math.e + n_classes - 1) - 1  # That of a one-hot row, passed through softmax again.
    return [Finding.of("softmax", evidence.layers[-1].name, loss=lowest_loss)]


def _not_finite(evidence: Evidence) -> list[Finding]:
    layers = evidence.layers
    if not math.isfinite(evidence.feature_size):
        return [Finding.of("features_not_finite", layers[0].name)]
    outputs = [(layer.name, layer.output) for layer in layers if not math.isfinite(layer.size)]
    for name, output in [*outputs, (layers[-1].name, evidence.scores)]:
        is_bad = ~np.isfinite(output)
        if is_bad.any():
            return [Finding.of("values_not_finite", name, n=int(is_bad.any(axis=1).sum()))]
    for layer in reversed(layers):
        if not math.isfinite((layer.gradient or 0) + (layer.weight_gradient or 0)):
            return [Finding.of("gradient_not_finite", layer.name)]
    return []


def _signal_faults(evidence: Evidence) -> list[Finding]:
    """Find what keeps the features from reaching the output, or the gradient from coming back."""
    dead = _dead_units(evidence)
    exploding = _exploding_values(evidence)
    if not exploding and dead and dead[0].numbers["dead"] == dead[0].numbers["n"]:
        return dead  # Nothing passes, which explains all the rest.
    if exploding:
        return exploding + dead
    return _vanishing_gradients(evidence.layers) + _over_smoothing(evidence) + dead


def _dead_units(evidence: Evidence) -> list[Finding]:
    """Find the layer with the largest share of dead inputs, if chance would hardly kill so many.

    Where the rows are alike, as before training, ReLU leaves each unit dead with a probability of a half.
    """
    if evidence.feature_size == 0:
        width = evidence.features.shape[1]
        return [Finding.of("features_all_0", evidence.layers[0].name, dead=width, n=width)]
    later_layers = [layer for layer in evidence.layers[1:] if len(layer.dead_inputs)]
    if not later_layers:
        return []
    worst = max(later_layers, key=lambda layer: layer.dead_inputs.mean())
    n_units = len(worst.dead_inputs)
    n_dead = int(worst.dead_inputs.sum())
    is_beyond_chance = n_dead >= 0.7 * n_units and bdtrc(n_dead - 1, n_units, 0.5) < 1e-4
    if n_dead >= 0.9 * n_units or is_beyond_chance:
        return [Finding.of("dead", worst.name, dead=n_dead, n=n_units)]
    return []


def _exploding_values(evidence: Evidence) -> list[Finding]:
    sizes = np.array([layer.size for layer in evidence.layers])
    largest = evidence.layers[sizes.argmax()]
    feature_size = evidence.feature_size
    # A model may normalise large features. But if it has failed, it may have shrunk its weights to nothing.
    if feature_size >= ORDERS_OF_MAGNITUDE and (sizes[-1] >= _EXPLODED_SIZE or is_trained(evidence)):
        return [Finding.of("features_large", largest.name, features=feature_size, size=largest.size)]
    growth = largest.size / min(feature_size or 1, 1)
    is_fast = growth ** (1 / (sizes.argmax() + 1)) >= _EXPLOSIVE_RATE or growth >= _RUNAWAY_GROWTH
    if growth >= ORDERS_OF_MAGNITUDE and is_fast and sizes[-1] >= _EXPLODED_SIZE:
        return [Finding.of("growth", largest.name, features=feature_size, size=largest.size)]
    return []


def _first_trainable(layers: list[LayerMeasures]) -> LayerMeasures | None:
    return next((layer for layer in layers if layer.is_trainable), None)


def _no_gradient(layers: list[LayerMeasures]) -> list[Finding]:
    """Find a first layer that the loss does not lead back to. A later one may well serve another loss."""
    first = _first_trainable(layers)
    return [Finding.of("no_gradient", first.name)] if first and first.gradient is None else []


def _vanishing_gradients(layers: list[LayerMeasures]) -> list[Finding]:
    """Find a first trainable layer that gets far less gradient than a later one."""
    first = _first_trainable(layers)
    if first is None or first.gradient is None:
        return []
    strongest = max(layers, key=lambda layer: layer.gradient or 0)
    if first.gradient == 0 and _last_layer_starts_at_zero(layers):
        return []
    # Large values that are normalised later get a small gradient, which does no harm.
    if first.gradient * max(first.size, 1) * ORDERS_OF_MAGNITUDE >= (strongest.gradient or 0):
        return []
    return [
        Finding.of(
            "vanishing" if len(layers) > _FEW_LAYERS else "vanishing_in_few",
            first.name,
            gradient=first.gradient,
            later=strongest.name,
            later_gradient=strongest.gradient,
        )
    ]


def _last_layer_starts_at_zero(layers: list[LayerMeasures]) -> bool:
    """Return whether only the last layer gives all nodes the same. Its own first step will change that."""
    varies = [bool(np.ptp(layer.output, axis=0).any()) for layer in layers[-2:]]
    return varies == [True, False] and bool(layers[-1].weight_gradient)


def has_collapsed(evidence: Evidence) -> bool:
    """Return whether the rows have collapsed onto one direction, whether or not the model has learnt."""
    return bool(_over_smoothing(evidence))


def _over_smoothing(evidence: Evidence) -> list[Finding]:
    aggregating = [layer for layer in evidence.layers if layer.aggregates]
    if not aggregating:
        return []
    limit = _collapse_limit(aggregating)
    spread = _spread_if_collapsed(evidence, limit, is_deep=len(aggregating) >= DEEP)
    if spread is None:
        return []
    start = _feature_spread(evidence)
    if start <= 10 * spread:
        return []
    collapsed = next((layer for layer in aggregating if layer.spread < limit), aggregating[-1])
    return [Finding.of("smoothing", collapsed.name, spread=spread, start=start)]


def _collapse_limit(aggregating: list[LayerMeasures]) -> float:
    exponents = np.log10(list(_COLLAPSED_SPREAD.values()))
    limit = float(10 ** np.interp(len(aggregating), list(_COLLAPSED_SPREAD), exponents))
    makes_many_hops = sum(layer.hops for layer in aggregating) >= DEEP
    return max(limit, _COLLAPSED_AFTER_MANY_HOPS) if makes_many_hops else limit


def _spread_if_collapsed(evidence: Evidence, limit: float, is_deep: bool) -> float | None:
    """Return the embedding's spread if the differences between the nodes have been lost, and otherwise None.

    A bias can make rows look alike that are not, and the reverse. So the part that the features add is
    judged. A residual sum can outgrow differences that are still there, so their own size counts too.
    """
    first = evidence.layers[0]
    rows = evidence.embedding.rows
    spread = first.sample.spread(rows)
    if not spread < _WIDE_SPREAD:
        return None
    from_biases = evidence.embedding.rows_without_features()
    from_features = rows if from_biases is None else rows - from_biases
    size = root_mean_square(from_features)
    if size * ORDERS_OF_MAGNITUDE < min(root_mean_square(rows), first.size):  # The features have faded.
        return spread if is_deep and spread < limit else None
    spread = first.sample.spread(from_features)
    # The part of the rows that lies across their common direction is what tells them apart.
    kept_share = size * math.sqrt(spread) / (first.size * math.sqrt(first.spread) or 1)
    has_kept_differences = first.spread >= limit and kept_share > 0.25
    return spread if spread < limit and not has_kept_differences else None


def _edges_ignored(evidence: Evidence) -> list[Finding]:
    if not evidence.ignores_edges:
        return []
    cause = "edges_ignored" if evidence.graph.n_edges else "no_edges"
    return [Finding.of(cause, evidence.layers[-1].name, n=evidence.graph.n_edges)]


def _one_class(evidence: Evidence) -> list[Finding]:
    """Find a model that gives nearly every node one class, other than by the chance of its first weights."""
    scores = evidence.class_scores
    if scores is None:
        return []
    counts = np.bincount(scores.argmax(axis=1))
    label = int(counts.argmax())
    share = counts[label] / len(scores)
    labels = np.asarray(evidence.graph.labels)
    true_share = float((labels[labels >= 0] == label).mean())
    if share < _NEARLY_ALL or 1 - share >= (1 - true_share) / 4:
        return []
    if not (is_trained(evidence) or _is_forced(evidence, label)):
        return []
    titles = evidence.graph.class_titles
    name = titles[label] if label < len(titles) else str(label)
    return [Finding.of("one_class", evidence.layers[-1].name, share=share, name=name, true_share=true_share)]


def _is_forced(evidence: Evidence, label: int) -> bool:
    """Return whether one class wins by far more than the last layer's input could explain."""
    scores = evidence.training_scores
    if scores.shape[1] < 2 or np.median(softmax(scores, axis=1)[:, label]) < 0.9:
        return False
    given_size = max((layer.size for layer in evidence.layers[:-1]), default=evidence.feature_size)
    return root_mean_square(scores) > 10 * given_size


def graph_hurts(evidence: Evidence) -> list[Finding]:
    """Find that a trained model is clearly worse than an MLP, and tell whether the graph is to blame."""
    graph = evidence.graph
    aggregating = [layer for layer in evidence.layers if layer.aggregates]
    validation = evidence.performance(Role.VALIDATION)
    if validation is None or evidence.features is None or not aggregating or not is_trained(evidence):
        return []
    if (
        validation.accuracy > 1 - _CLEAR_LEAD
        or training_problem(graph)
        or Role.TRAIN not in np.asarray(graph.split)
    ):
        return []
    nodes = judged_nodes(graph)
    is_right = np.asarray(evidence.class_scores)[nodes].argmax(axis=1) == np.asarray(graph.labels)[nodes]
    mlp = reference_performance(graph, evidence.features)
    if not _is_clearly_better(mlp.is_right, is_right):
        return []
    smoothed = reference_performance(graph, evidence.features, build_operator(graph).matrix, hops=2)
    numbers = {"mlp": mlp.accuracy, "own": float(is_right.mean()), "smoothed": smoothed.accuracy}
    if smoothed.accuracy < mlp.accuracy:
        return [Finding.of("graph_hurts", aggregating[0].name, **numbers)]
    if has_learnt(evidence):
        return [Finding.of("graph_misused", aggregating[0].name, **numbers)]
    return []


def _is_clearly_better(one: Array, other: Array) -> bool:
    """Compare two models by whether each is right on the same nodes, as McNemar's test does."""
    lead = int(one.sum()) - int(other.sum())
    n_disagreements = int((one != other).sum())
    return lead >= _CLEAR_LEAD * len(one) and lead > 2 * math.sqrt(n_disagreements)


def _feature_spread(evidence: Evidence) -> float:
    """Return the angular spread of the features, or of the first layer if there are none."""
    sample = evidence.layers[0].sample
    if evidence.features is None:
        return evidence.layers[0].spread
    rows: Any = evidence.features[sample.nodes]
    rows = random_projection(rows, _MAX_FEATURE_WIDTH) if rows.shape[1] > _MAX_FEATURE_WIDTH else rows
    return float(np.nan_to_num(sample.spread(rows.toarray() if sp.issparse(rows) else rows)))
