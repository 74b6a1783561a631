"""Checks of what a layer does to each node by itself: its weights, its activation, and any factor."""

from collections.abc import Iterator

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check.examples import graphs_following, slope, smallest_example
from gcn_core.learning.layer_check.findings import Cause, Mistake, Note, Observation, Remark
from gcn_core.learning.layer_check.graphs import UNEVEN, SmallGraph
from gcn_core.learning.layer_check.probe import Probe, Values, agree
from gcn_core.learning.layer_check.rules import Rule
from gcn_core.text.translation import join_with_commas

#: ReLU lets any positive factor through, and tanh the factor −1. No activation lets this one through.
_TELLING_WEIGHT = -2


def check_transform(probe: Probe, rule: Rule) -> Iterator[Observation]:
    """Find out whether a layer that follows this rule has one W, and its activation after it."""
    matrices = [name for name in probe.matrix_names if name in probe.used_names]
    if len(matrices) > 1:
        yield Note(Remark.SEVERAL_MATRICES, {"names": join_with_commas(matrices)})
    elif matrices:
        if not rule.activation_first:
            yield from _check_activation(probe, rule, matrices[0])
        yield from _check_constant_factor(probe, rule)


def _check_activation(probe: Probe, rule: Rule, name: str) -> Iterator[Mistake]:
    """Find a step before W that is not linear. Either of two signs clears the layer."""
    if not _is_a_factor(probe, name) or _can_move_factor(probe, _TELLING_WEIGHT):
        return
    if _adds_features_up(probe, name):
        return

    def with_activation_last(graph: SmallGraph, x: Array, _values: Values) -> Array:
        return probe.activate(rule, _TELLING_WEIGHT * rule.matrix(graph) @ x, probe.identity_values)

    shown_on = graphs_following(probe, rule)
    example = smallest_example(
        probe, shown_on, rule, repair=with_activation_last, signed=True, weight=_TELLING_WEIGHT
    )
    yield Mistake(Cause.ACTIVATION_BEFORE_WEIGHTS, example=example)


def _is_a_factor(probe: Probe, name: str) -> bool:
    """Return whether this matrix has an axis for the features, and erases them when it is 0."""
    if probe.n_in not in probe.random_values[name].shape:
        return False
    x = probe.features(UNEVEN)
    with_zero = probe.scaled(probe.random_values, 0)
    return agree(probe.transform(x, 1, with_zero), probe.transform(0 * x, 1, with_zero))


def _can_move_factor(probe: Probe, factor: float) -> bool:
    """Return whether a factor has the same effect on X as on W, as it has in σ(XW)."""
    x = probe.features(UNEVEN)
    on_weights = probe.transform(x, 1, probe.scaled(probe.random_values, factor))
    return agree(probe.transform(factor * x, 1), on_weights)


def _adds_features_up(probe: Probe, name: str) -> bool:
    """Return whether only the sum of two features counts if they have the same weights, as in σ(XW).

    Unlike `_can_move_factor`, that holds too if W is a function of what is stored, such as its tanh.
    """
    matrix = probe.random_values[name].copy()
    by_feature = np.moveaxis(matrix, matrix.shape.index(probe.n_in), 0)
    by_feature[1] = by_feature[0]
    values = {**probe.random_values, name: matrix}
    x = probe.features(UNEVEN)
    shifted = x.copy()
    shifted[:, :2] += [3, -3]
    return agree(probe.transform(shifted, 1, values), probe.transform(x, 1, values))


def _check_constant_factor(probe: Probe, rule: Rule) -> Iterator[Mistake]:
    """Find a factor that is no weight, no part of the rule and, unlike SELU's, none of the activation."""
    has_only_w = len({*probe.used_names} - {*probe.bias_names}) == 1
    on_pairs = slope(probe)
    if not has_only_w or not on_pairs or slope(probe, sign=-1) is None:
        return
    factor = on_pairs / rule.gain
    # If W is a function of what is stored, such as its tanh, the factor is a part of W.
    if abs(factor - 1) <= 0.01 or not _can_move_factor(probe, 2):
        return

    def without_factor(graph: SmallGraph, x: Array, values: Values) -> Array:
        return probe.run(graph, x, values) / factor

    example = smallest_example(probe, graphs_following(probe, rule), rule, repair=without_factor)
    yield Mistake(Cause.CONSTANT_FACTOR, {"factor": factor}, example)
