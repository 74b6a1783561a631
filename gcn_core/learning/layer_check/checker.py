"""Runs the checks on a layer, in each way that it may want to be called."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gcn_core.learning.layer_check import aggregation_checks, training_checks
from gcn_core.learning.layer_check.conventions import Convention, conventions_for
from gcn_core.learning.layer_check.examples import smallest_example
from gcn_core.learning.layer_check.findings import Cause, Mistake, Note, Observation, Remark, Verdict
from gcn_core.learning.layer_check.graphs import EXAMPLE_GRAPHS, UNEVEN
from gcn_core.learning.layer_check.probe import LayerFactory, Probe, agree, build_layer
from gcn_core.learning.layer_check.sandbox import LayerFailure, sandbox
from gcn_core.learning.user_models.calling import Forward

#: The layer's numbers of input and output features. Some layers take another path when they widen.
_SIZES = ((5, 3), (3, 6))
#: A layer that runs although it is given the wrong kind of graph shows one of these.
_SIGNS_OF_A_WRONG_CALL = {
    Cause.UNKNOWN,
    Cause.NODE_ORDER,
    Cause.EDGES_IGNORED,
    Cause.NOT_FINITE,
    Cause.RAISES,
}


def judge_layer(factory: LayerFactory, forward: Forward | None, *, allow_a_hat: bool) -> Verdict:
    """Check the layer that ``factory(in_features, out_features)`` builds.

    Parameters
    ----------
    factory
        Builds the layer.
    forward
        Calls it, as ``forward(layer, data)``. Without it, the layer's signature decides.
    allow_a_hat
        Whether a layer that takes a matrix may leave the self-loops and the normalisation to its caller.
    """
    with sandbox():
        try:
            layer = build_layer(factory, *_SIZES[0])
        except LayerFailure as failure:
            return Verdict((failure.mistake,), (), call="", name=getattr(factory, "__name__", ""))
        conventions = conventions_for(layer, forward, allow_a_hat=allow_a_hat)
        return replace(_best_verdict(factory, conventions), name=type(layer).__name__)


def _best_verdict(factory: LayerFactory, conventions: list[Convention]) -> Verdict:
    """Judge the layer by the first convention in which it runs, unless a later one clears it of a mistake."""
    best = None
    failures: dict[Convention, Verdict] = {}
    for convention in conventions:
        if best and not _could_clear(convention, best):
            continue
        try:
            Probe(factory, convention, *_SIZES[0]).instance(UNEVEN)
        except LayerFailure as failure:
            failures[convention] = Verdict((failure.mistake,), (), convention.code)
            continue
        verdict = _judge(factory, convention)
        if best is None or _causes(verdict) < _causes(best):
            best = verdict
    return best or _likeliest_failure(failures)


def _likeliest_failure(failures: dict[Convention, Verdict]) -> Verdict:
    """Choose the failure to report. If the names give no hint and every call raises, it is PyG's call."""
    furthest = max(failures.values(), key=_progress)
    if Cause.WRONG_SHAPE in _causes(furthest):
        return furthest
    for convention, failure in failures.items():
        if convention.is_guess and convention.roles[:2] == ("x", "edge_index"):
            return replace(failure, notes=(Note(Remark.CALL_GUESSED),))
    return furthest


def _could_clear(convention: Convention, verdict: Verdict) -> bool:
    """Return whether the mistakes could come from calling the layer in another way than this one."""
    if convention.takes_a_hat:
        return {Cause.SUMS, Cause.NO_LOOPS} <= _causes(verdict)
    return bool(_causes(verdict) & _SIGNS_OF_A_WRONG_CALL)


def _causes(verdict: Verdict) -> set[Cause]:
    return {mistake.cause for mistake in verdict.mistakes}


def _progress(failure: Verdict) -> float:
    """Return how far the layer came. The call that took it furthest is most likely the intended one."""
    [mistake] = failure.mistakes
    if mistake.cause is Cause.WRONG_SHAPE:
        return np.inf
    return mistake.line.number if mistake.line else 0


def _judge(factory: LayerFactory, convention: Convention) -> Verdict:
    for n_in, n_out in _SIZES:
        observations: list[Observation] = []
        try:
            for observation in _observe(Probe(factory, convention, n_in, n_out)):
                observations.append(observation)
        except LayerFailure as failure:
            observations.append(failure.mistake)
        mistakes = tuple(each for each in observations if isinstance(each, Mistake))
        if mistakes:
            break
    notes = [each for each in observations if isinstance(each, Note)]
    if convention.takes_a_hat:
        notes.insert(0, Note(Remark.NEEDS_NORMALISED_MATRIX))
    return Verdict(mistakes, tuple(notes), convention.code)


def _observe(probe: Probe) -> Iterator[Observation]:
    """Yield all that is found about one size of the layer."""
    unusable = _unusable_output(probe)
    if unusable:
        yield replace(unusable, example=smallest_example(probe, EXAMPLE_GRAPHS[1:], None, finite=False))
        return

    unrepeatable = list(training_checks.check_repeatability(probe))
    causes = {mistake.cause for mistake in unrepeatable}
    yield from unrepeatable
    rule = aggregation_checks.matching_rule(probe)
    if rule:
        yield from aggregation_checks.check_known_rule(probe, rule)
    elif not unrepeatable:  # Dropout, or a bias that cannot be set to 0, is reason enough to match no rule.
        yield from aggregation_checks.check_unknown_rule(probe)
    if rule or not unrepeatable:
        yield from aggregation_checks.check_direction(probe, rule)
        yield from aggregation_checks.check_isolated_node(probe, rule)

    yield from training_checks.check_first_weights(probe)
    if Cause.WEIGHTS_MADE_ANEW not in causes:
        yield from training_checks.check_gradients(probe)
    training_checks.check_training_mode(probe)


def _unusable_output(probe: Probe) -> Mistake | None:
    """Return the mistake of an output from which nothing more can be learnt."""
    x = probe.features(UNEVEN)
    output = probe.run(UNEVEN, x, probe.nonzero_values)
    if not np.isfinite(output).all():
        return Mistake(Cause.NOT_FINITE)
    if all(agree(probe.run(UNEVEN, other, probe.nonzero_values), output) for other in (10 * x, -10 * x)):
        return Mistake(Cause.FEATURES_IGNORED)
    return None
