"""Finds the smallest graph on which a mistake shows, with numbers that can be checked by hand."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check.findings import Example
from gcn_core.learning.layer_check.graphs import EXAMPLE_GRAPHS, SmallGraph
from gcn_core.learning.layer_check.probe import Probe, Values, agree
from gcn_core.learning.layer_check.rules import GCN_RULE, Rule
from gcn_core.learning.layer_check.sandbox import LayerFailure

#: With powers of ten, the digits of a sum tell which nodes are in it.
_FEATURES = np.array([1, 10, 100, 1000, 2, 20, 200.0])
#: These stay in the range where tanh and the sigmoid tell numbers apart.
_SMALL_FEATURES = np.array([0.1, 0.5, 0.9, 0.3, 0.7, 0.2, 0.6])
#: An activation in the wrong place shows only with both signs.
_SIGNED_FEATURES = np.array([3, -1, 2, -2, 1, -3, 4.0])

#: Returns what the layer would give without one of its mistakes, for a graph, X and the weights.
Repair = Callable[[SmallGraph, Array, Values], Array]


def slope(probe: Probe, sign: int = 1) -> float | None:
    """Return the factor by which the layer, with W = I, scales equal features of this sign on a pair.

    It is None if no one factor does that, as with tanh, or if the weights cannot be set.
    """
    if not probe.matrix_names:
        return None
    inputs = sign * np.array([0.1, 1, 10, 1000])
    factors = probe.transform(_first_column(probe, inputs), 1, probe.identity_values)[:, 0] / inputs
    if not np.allclose(factors, factors[0], rtol=1e-3):
        return None
    return float(factors[0])


def graphs_following(probe: Probe, rule: Rule) -> Iterator[SmallGraph]:
    """Yield the example graphs on which the layer follows its rule. On a single node it may not."""
    for graph in EXAMPLE_GRAPHS:
        output = probe.try_run(graph)
        if output is not None and agree(probe.predict(rule, graph), output):
            yield graph


def smallest_example(
    probe: Probe,
    graphs: Iterable[SmallGraph],
    rule: Rule | None,
    *,
    repair: Repair | None = None,
    finite: bool = True,
    signed: bool = False,
    weight: float = 1,
    bias: float = 0,
) -> Example | None:
    """Return the first of these graphs on which the layer's output is not that of a right layer.

    Parameters
    ----------
    probe, graphs
        The layer, and the graphs from the smallest up.
    rule
        How the layer combines neighbours, if that is known.
    repair
        Gives the output without the mistake that is to be shown. A graph counts only if that is another.
    finite
        Whether to pass over a graph on which the output is NaN or infinite.
    signed
        Whether some features must be negative.
    weight
        The value for the diagonal of W. It must be 1 unless the features are signed.
    bias
        The value for the bias. If it is not 0, the features are.
    """
    keeps_positive_numbers = bool(slope(probe))
    if bias and not keeps_positive_numbers:
        return None
    is_plain = keeps_positive_numbers and not signed
    numbers = _FEATURES if is_plain else _SMALL_FEATURES
    if signed:
        numbers = _SIGNED_FEATURES
    values = dict(probe.scaled(probe.identity_values, weight))
    if bias:
        numbers = 0 * numbers
        values |= {name: values[name] + bias / len(probe.bias_names) for name in probe.bias_names}

    for graph, sign in product(graphs, (1, -1) if signed else (1,)):
        features = sign * numbers[: graph.n_nodes]
        x = _first_column(probe, features)
        propagated = graph.a_hat @ features
        expected = propagated + bias
        # A layer need not run on a graph without edges, and other failures are reported by themselves.
        with suppress(LayerFailure):
            if not is_plain:
                weighted = _first_column(probe, weight * propagated)
                expected = probe.activate(rule or GCN_RULE, weighted, probe.identity_values)[:, 0]
            actual = probe.run(graph, x, values)[:, 0]
            can_be_shown = np.isfinite(expected).all() and (np.isfinite(actual).all() or not finite)
            is_wrong = _differs(actual, expected)
            shows_it = is_wrong & _differs(actual, repair(graph, x, values)[:, 0]) if repair else is_wrong
            if can_be_shown and shows_it.any():
                wrong_nodes = np.flatnonzero(is_wrong)
                return Example(
                    graph, features, propagated, expected, actual, wrong_nodes, bias, is_plain, weight
                )
    return None


def _differs(one: Array, other: Array) -> Array:
    return ~np.isclose(one, other, rtol=2e-3, atol=1e-4)


def _first_column(probe: Probe, numbers: Array) -> Array:
    """Return features with these numbers in the first column, and 0 in the others."""
    x = np.zeros((len(numbers), probe.n_in))
    x[:, 0] = numbers
    return x
