"""The mathematics once more, densely and from the definitions, for findings to be checked against."""

import re

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from gcn_core import Graph, load_graph
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from tests.support.graphs import AWKWARD, OPERATORS, RING, graphs
from tests.support.sizes import examples

POWERS = {"sum": (0, 0), "row": (1, 0), "col": (0, 1), "both": (1, 1), "sym": (0.5, 0.5)}
#: Graphs on which what is usually said of an operator is false.
BREAKERS = {
    "light": Graph.from_edges([("a", "b", 0.2), ("a", "c", 0.1), ("b", "c", 0.3), ("c", "d", 0.25)]),
    "acyclic": Graph.from_edges(["ab", "ac", "bc", "cd"], directed=True),
    "directed ring": Graph.from_edges(RING, directed=True),
    "ring": load_graph("ring"),
    "complete": load_graph("complete"),
    "star": load_graph("star"),
    "two cliques": Graph.from_edges(["ab", "ac", "bc", "de", "df", "dg", "ef", "eg", "fg"]),
    **{name: AWKWARD[name] for name in ("one node", "no edges", "only loops", "disconnected", "bipartite")},
}
#: The kinds of finding that some test checks.
CHECKED = set()


def checks(*kinds):
    CHECKED.update(kinds)
    return lambda test: test


def on_awkward_graphs(test):
    """Each breaker with each operator, and then random graphs."""
    for graph in BREAKERS.values():
        for choice in OPERATORS:
            test = example(graph, choice)(test)
    return examples(100)(given(graphs(), st.sampled_from(OPERATORS))(test))


def subject_of(graph, choice, **more):
    return ViewContext.of(Settings(graph="own", norm=choice[0], loops=choice[1], **more), graph)


def a_tilde(graph, loops):
    a = graph.adjacency.toarray()
    return a + np.diag(a.diagonal() == 0) * loops


def a_hat(graph, norm, loops):
    a = a_tilde(graph, loops)
    left_power, right_power = POWERS[norm]
    in_degrees = a.sum(axis=1)
    sender_degrees = a.sum(axis=0) if norm == "col" else in_degrees
    return _inverse_power(in_degrees, left_power) @ a @ _inverse_power(sender_degrees, right_power)


def _inverse_power(degrees, power):
    """Return D⁻ᵖ as a dense matrix, with 0 for a degree of 0."""
    if power == 0:
        return np.eye(len(degrees))
    return np.diag([degree**-power if degree else 0 for degree in degrees])


def reached(matrix, steps):
    """Which entries of the matrix's power are not 0."""
    return np.linalg.matrix_power((matrix > 0).astype(float), steps) > 0


def joined(graph):
    """Whether a path joins two nodes, arrows ignored."""
    a = graph.adjacency.toarray()
    return reached(a + a.T + np.eye(len(a)), len(a))


def number(text, pattern):
    """The number that stands for # in the pattern. Per cent is made a fraction."""
    found = re.search(pattern.replace("#", r"(−?[\d,]*\.?\d+)(?:×10([⁻⁰¹²³⁴-⁹]+))?(%)?"), text)
    assert found, (pattern, text)
    exponent = int((found[2] or "0").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))
    return float(found[1].replace("−", "-").replace(",", "")) * 10.0**exponent / (100 if found[3] else 1)
