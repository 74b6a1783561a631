"""Effective resistance and the best shortcut against NetworkX, and the whole view of over-squashing.

    python -m benchmarks.squashing

NetworkX has no search for the best shortcut. Its baseline is one `effective_graph_resistance`, which scores a
single candidate, where ours covers them all. Each view is built once, in a new process with a cold cache.
"""

import math

import networkx as nx
import numpy as np

from benchmarks.measuring import best_seconds, print_table, run_in_fresh_process
from gcn_core.graphs.structure import components
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.maths.resistance import best_shortcut, unit_current

GRAPHS = {
    "Karate club": Settings(graph="karate"),
    "Cora": Settings(graph="cora"),
    "Block model of 2,000": Settings(graph="blocks", size=2000),
}


def time_view(settings: Settings, with_best_shortcut: bool) -> float:
    """Time the first build of the view, once the graph is loaded."""
    changes = {"view": "squash", "best_shortcut": with_best_shortcut}
    context: ViewContext[Settings] = ViewContext.of(settings.with_changes(changes))
    return best_seconds(lambda: build_view("limits", context), repeats=1)


def compare_with_networkx(settings: Settings) -> list[str]:
    """Time both computations on the graph's largest component, and return the cells of its row."""
    graph = ViewContext.of(settings).graph
    adjacency = graph.subgraph(np.flatnonzero(components(graph.adjacency) == 0)).adjacency
    network = nx.from_scipy_sparse_array(adjacency)
    last = len(network) - 1
    expected = nx.resistance_distance(network, 0, last, weight="weight", invert_weight=False)
    assert math.isclose(unit_current(adjacency, 0, last).resistance, expected, rel_tol=1e-6)

    resistance = best_seconds(lambda: unit_current(adjacency, 0, last))
    their_resistance = best_seconds(lambda: nx.resistance_distance(network, 0, last), repeats=2)
    search = best_seconds(lambda: best_shortcut(adjacency))
    their_total = best_seconds(lambda: nx.effective_graph_resistance(network), repeats=2)
    return [
        f"{1000 * resistance:.1f} ms",
        f"{resistance / their_resistance:.2g}×",
        f"{1000 * search:.0f} ms",
        f"{search / their_total:.2g}×",
    ]


def main() -> None:
    """Print a row for each graph."""
    rows = []
    for name, settings in GRAPHS.items():
        views = [run_in_fresh_process(time_view, settings, best)[0] for best in (False, True)]
        rows.append([name, *compare_with_networkx(settings), *(f"{seconds:.2f} s" for seconds in views)])
    header = [
        "Graph",
        "One resistance",
        "Against NetworkX",
        "Best shortcut",
        "Against NetworkX's one candidate",
        "The view",
        "The view with the best shortcut",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
