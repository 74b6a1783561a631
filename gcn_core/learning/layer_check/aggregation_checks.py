"""Checks of how a layer combines each node's neighbours."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check import graphs
from gcn_core.learning.layer_check.examples import graphs_following, smallest_example
from gcn_core.learning.layer_check.findings import Cause, Example, Mistake, Note, Observation, Remark
from gcn_core.learning.layer_check.graphs import EXAMPLE_GRAPHS, PROBE_GRAPHS, UNEVEN, SmallGraph
from gcn_core.learning.layer_check.probe import Probe, Values, agree, to_array
from gcn_core.learning.layer_check.rules import GCN_RULE, Kept, Rule, candidate_rules
from gcn_core.learning.layer_check.sandbox import LayerFailure
from gcn_core.learning.layer_check.transform_checks import check_transform

#: Keeping only its own message, without normalising, is the same as having no edges.
_IDENTITY_RULE = Rule(powers=(0, 0), kept=Kept.OWN)


def matching_rule(probe: Probe) -> Rule | None:
    """Return the rule with the fewest mistakes that gives the layer's output, if there is one."""
    outputs = {graph: probe.run(graph) for graph in PROBE_GRAPHS}
    for rule in candidate_rules():
        fits = all(agree(probe.predict(rule, graph), output) for graph, output in outputs.items())
        if fits and _is_confirmed(probe, rule):
            return rule
    return None


def _is_confirmed(probe: Probe, rule: Rule) -> bool:
    """Rule out the other causes that give the same output on the probe graphs."""
    if rule.activation_first:
        # The other cause is a bias that cannot be set to 0. Unlike an activation, it is affine.
        x = probe.features(UNEVEN)
        mean_if_affine = (probe.transform(2 * x, 1) + 2 * probe.transform(-x, 1)) / 3
        return not agree(mean_if_affine, probe.transform(0 * x, 1))
    if rule.kept is Kept.LAST:
        # The other cause is that there are no self-loops at all.
        graph = graphs.WITH_ISOLATED_NODE[-1]
        output = probe.try_run(graph)
        return output is not None and agree(output, probe.predict(rule, graph))
    return True


def check_known_rule(probe: Probe, rule: Rule) -> Iterator[Observation]:
    """Name the mistakes of a layer that follows this rule."""
    if rule == _IDENTITY_RULE and not _gradient_reaches_neighbours(probe):
        yield Mistake(Cause.EDGES_IGNORED, example=smallest_example(probe, EXAMPLE_GRAPHS, rule))
        return
    for mistake, repaired in rule.mistakes():
        signed = mistake.cause is Cause.ACTIVATION_FIRST
        repair = partial(probe.predict_instead, rule, repaired)
        example = smallest_example(probe, graphs_following(probe, rule), rule, repair=repair, signed=signed)
        yield replace(mistake, example=example)
    yield from check_transform(probe, rule)
    if rule.kept is Kept.ALL:
        yield from _check_edge_order(probe, rule)
    if rule == GCN_RULE:
        yield from _check_edge_weights(probe)
    if not rule.activation_first:
        yield from _check_bias(probe, rule)


def check_unknown_rule(probe: Probe) -> Iterator[Mistake]:
    """Say what can still be told of a layer that follows no known rule."""
    with_edges = smallest_example(probe, EXAMPLE_GRAPHS[1:], None)
    n_heard = sum(
        0 in _influenced_by(probe, graphs.STAR, leaf) for leaf in (1, 2, 3)
    )  # By the star's centre.
    if agree(probe.run(graphs.STAR), probe.run(graphs.disjoint_pairs(2))):
        yield Mistake(Cause.EDGES_IGNORED, example=with_edges)
    elif _depends_on_node_order(probe):
        yield Mistake(Cause.NODE_ORDER, example=_node_order_example(probe))
    elif n_heard == 0:
        yield Mistake(Cause.NEIGHBOURS_IGNORED, example=with_edges)
    elif not _depends_on_edge_order(probe):
        yield Mistake(Cause.UNKNOWN, example=smallest_example(probe, EXAMPLE_GRAPHS, None))
    elif n_heard == 1:
        yield Mistake(Cause.KEEPS_ONE_MESSAGE, example=with_edges)
    else:
        yield Mistake(Cause.EDGE_ORDER, example=_edge_order_example(probe, None))


def check_direction(probe: Probe, rule: Rule | None) -> Iterator[Observation]:
    """Find out which way messages go. The formula does not say which degrees a directed graph has."""
    try:
        influenced = _influenced_by(probe, graphs.DIRECTED_CYCLE, 1)
    except LayerFailure:
        yield Note(Remark.UNDIRECTED_ONLY)
        return
    if influenced >= {0, 2}:
        if rule:
            yield Note(Remark.IGNORES_DIRECTION)
    elif 0 in influenced and probe.convention.takes_matrix:
        yield Note(Remark.TRANSPOSES_MATRIX)
    elif 0 in influenced:
        example = smallest_example(probe, [graphs.ARROW, graphs.DIRECTED_CYCLE], rule)
        yield Mistake(Cause.REVERSED_EDGES, example=example)


def check_isolated_node(probe: Probe, rule: Rule | None) -> Iterator[Mistake]:
    """Find out whether the layer copes with a node that has no edges."""
    for graph in graphs.WITH_ISOLATED_NODE:
        try:
            output = probe.run(graph)
        except LayerFailure as failure:
            yield _on_isolated_node(failure.mistake)
            return
        shown_on = [graphs.SINGLE_NODE, graph]
        if not np.isfinite(output).all():
            example = smallest_example(probe, _where_not_finite(probe, shown_on), rule, finite=False)
            yield Mistake(Cause.ISOLATED_NOT_FINITE, example=example)
            return
        # With another mistake, the output is wrong here anyway, and that has been said.
        if rule == GCN_RULE and not agree(probe.predict(rule, graph), output):
            yield Mistake(Cause.ISOLATED_WRONG, example=smallest_example(probe, shown_on, rule))
            return


def _on_isolated_node(mistake: Mistake) -> Mistake:
    if mistake.cause is Cause.RAISES:
        return replace(mistake, cause=Cause.RAISES_ON_ISOLATED)
    return Mistake(Cause.ISOLATED_WRONG)


def _where_not_finite(probe: Probe, candidates: list[SmallGraph]) -> Iterator[SmallGraph]:
    for graph in candidates:
        output = probe.try_run(graph)
        if output is not None and not np.isfinite(output).all():
            yield graph


def _check_edge_order(probe: Probe, rule: Rule) -> Iterator[Mistake]:
    if _depends_on_edge_order(probe):
        yield Mistake(Cause.EDGE_ORDER, example=_edge_order_example(probe, rule))
    elif _depends_on_node_order(probe):
        yield Mistake(Cause.NODE_ORDER)


def _edge_order_example(probe: Probe, rule: Rule | None) -> Example | None:
    """Return the smallest example whose output is another once its edges are sorted."""
    as_sorted = {_shuffled(graph): graph for graph in EXAMPLE_GRAPHS}

    def with_sorted_edges(graph: SmallGraph, x: Array, values: Values) -> Array:
        return probe.run(as_sorted[graph], x, values)

    return smallest_example(probe, as_sorted, rule, repair=with_sorted_edges)


def _node_order_example(probe: Probe) -> Example | None:
    """Return the smallest example whose output is another once its nodes are numbered backwards."""

    def numbered_backwards(graph: SmallGraph, x: Array, values: Values) -> Array:
        return probe.run(graph.renumbered(range(graph.n_nodes)[::-1]), x[::-1].copy(), values)[::-1]

    return smallest_example(probe, EXAMPLE_GRAPHS, None, repair=numbered_backwards)


def _check_edge_weights(probe: Probe) -> Iterator[Observation]:
    if not probe.convention.takes_weights:
        return
    output = probe.run(graphs.UNEVEN_WEIGHTED)
    if agree(output, probe.predict(GCN_RULE, graphs.UNEVEN_WEIGHTED)):
        return
    if not agree(output, probe.run(UNEVEN)):
        shown_on = [graphs.WEIGHTED_PAIR, graphs.WEIGHTED_PATH, graphs.UNEVEN_WEIGHTED]
        yield Mistake(Cause.WRONG_EDGE_WEIGHTS, example=smallest_example(probe, shown_on, GCN_RULE))
    elif "data" not in probe.convention.roles:
        yield Note(Remark.IGNORES_EDGE_WEIGHTS)


def _check_bias(probe: Probe, rule: Rule) -> Iterator[Observation]:
    """With X = 0, a bias must reach every node alike, or else as often as its row of Â sums to."""
    graph = graphs.TRIANGLE_WITH_TAIL
    zeros = np.zeros((graph.n_nodes, probe.n_in))
    for name in probe.bias_names:
        bias = np.resize([0.4, 0.7, 0.2], probe.random_values[name].shape)
        output = probe.run(graph, zeros, {**probe.random_values, name: bias})
        if agree(output, np.broadcast_to(output[0], output.shape)):
            continue
        if_aggregated = [
            probe.transform(zeros[:1], 1, {**probe.random_values, name: bias * row_sum / rule.gain})[0]
            for row_sum in rule.matrix(graph).sum(axis=1)
        ]
        if agree(output, np.array(if_aggregated)):
            yield Note(Remark.BIAS_BEFORE_AGGREGATION, {"name": name})
        else:
            example = smallest_example(probe, EXAMPLE_GRAPHS, rule, bias=1)
            yield Mistake(Cause.WRONG_BIAS, {"name": name}, example)


def _influenced_by(probe: Probe, graph: SmallGraph, node: int) -> set[int]:
    """Return the nodes whose output changes with this node's features."""
    x = probe.features(graph)
    output = probe.run(graph, x)
    influenced: set[int] = set()
    # ReLU can hide a change in one direction, but not in both.
    for change in (5, -5):
        changed = x.copy()
        changed[node] += change
        differences = abs(probe.run(graph, changed) - output).max(axis=1)
        influenced.update(np.flatnonzero(differences > 1e-4).tolist())
    return influenced


def _gradient_reaches_neighbours(probe: Probe) -> bool:
    """Return whether a node's output has a gradient by other nodes' features.

    After ``out[receivers] = messages``, autograd counts the messages that were overwritten too. That tells a
    layer that loses its messages from one that sends none.
    """
    instance = probe.instance(graphs.STAR)
    instance.load(probe.identity_values)
    x = instance.to_tensor(abs(probe.features(graphs.STAR))).requires_grad_()
    try:
        probe.bind(instance, graphs.STAR, x.clone())()[0, 0].backward(inputs=[x])
    except (LayerFailure, RuntimeError):
        return False
    return x.grad is not None and bool(to_array(x.grad)[1:].any())


def _shuffled(graph: SmallGraph) -> SmallGraph:
    """Return the graph with its edge list turned round and shifted, so that it is sorted by neither end."""
    backwards = np.arange(len(graph.edges))[::-1]
    return graph.with_edge_order(np.roll(backwards, len(backwards) // 3))


def _depends_on_edge_order(probe: Probe) -> bool:
    return not agree(probe.run(_shuffled(UNEVEN)), probe.run(UNEVEN))


def _depends_on_node_order(probe: Probe) -> bool:
    new_numbers = [4, 0, 6, 1, 5, 3, 2]
    x = np.empty((UNEVEN.n_nodes, probe.n_in))
    x[new_numbers] = probe.features(UNEVEN)
    return not agree(probe.run(UNEVEN.renumbered(new_numbers), x)[new_numbers], probe.run(UNEVEN))
