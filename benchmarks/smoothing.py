"""All of the Depth page's measures for 64 layers, with the limit and the rate.

    python -m benchmarks.smoothing [GRAPH ...]

The baseline is the 64 sparse products alone. Each graph is measured in a process of its own, where the three
kinds of work take turns, and the best of seven rounds counts. A graph is a built-in one, or a number for a
block model of so many nodes. If none is named, the whole view is timed too.
"""

import argparse
from collections import deque
from typing import NamedTuple

import numpy as np

from benchmarks.graphs import named_graph
from benchmarks.measuring import Clock, add_clock_option, best_seconds, print_table, run_in_fresh_process
from gcn_core.graphs.datasets import missing_download
from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.graphs.projection import random_projection
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.maths.operators import build_operator
from gcn_core.maths.smoothing import PROJECTED_WIDTH, Stack, embeddings, measure_layers
from gcn_core.maths.spectrum import find_limit


class Timing(NamedTuple):
    """The seconds that 64 layers take on one graph."""

    n_edges: int
    all_measures: float
    energy_only: float
    products_only: float


def time_measures(source: str, clock: Clock) -> Timing:
    """Time the measures on the built-in graph of this name, or on a block model of this size."""
    graph = named_graph(source)
    start = random_projection(graph.inputs, PROJECTED_WIDTH)

    def all_measures() -> None:
        limit = find_limit(graph, "sym", True)
        layers = embeddings(build_operator(graph), start, Stack())
        profile = measure_layers(graph, limit, layers, np.arange(600), are_powers=True)
        assert profile.last_layer == 64 and limit.rate is not None

    def energy_only() -> None:
        layers = embeddings(build_operator(graph), start, Stack())
        limit = find_limit(graph, "sym", True)
        measure_layers(graph, limit, layers, np.arange(0), wanted=["energy"], are_powers=True)

    def products_only() -> None:
        deque(embeddings(build_operator(graph), start, Stack()), maxlen=0)

    works = (all_measures, energy_only, products_only)
    rounds = [[best_seconds(work, repeats=1, clock=clock) for work in works] for _round in range(7)]
    return Timing(graph.n_edges, *np.min(rounds, axis=0))


def time_view(overlay: str) -> float:
    """Time the view Speed and remedies, from a cold cache, on a random graph without features."""
    n = 20_000
    senders, receivers = np.random.default_rng(0).integers(n, size=(2, 4 * n))
    ids = tuple(map(str, range(n)))
    graph = Graph(ids, adjacency_matrix(n, senders, receivers))
    settings = Settings(graph="own", view="measure", overlay=overlay)
    context: ViewContext[Settings] = ViewContext.of(settings, graph)
    return best_seconds(lambda: build_view("depth", context), repeats=1)


def main() -> None:
    """Print the time of the measures on each graph, and then that of the whole view."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graphs", nargs="*")
    add_clock_option(parser)
    arguments = parser.parse_args()
    rows = []
    for source in arguments.graphs or ["cora", "facebook", "5000", "15000", "45000"]:
        if missing_download(source):
            continue
        timing, peak = run_in_fresh_process(time_measures, source, arguments.clock)
        name = f"block model of {int(source):,}" if source.isdigit() else source
        rows.append(
            [
                name,
                f"{timing.n_edges:,}",
                f"{timing.all_measures:.2f} s",
                f"{timing.all_measures / timing.products_only:.1f}×",
                f"{timing.energy_only / timing.products_only:.1f}×",
                peak,
            ]
        )
    print_table(["Graph", "Edges", "Time", "Against the products", "The energy alone", "Peak memory"], rows)
    if arguments.graphs:
        return
    for overlay in ("operators", "remedies"):
        seconds, _peak = run_in_fresh_process(time_view, overlay)
        print(f"Speed and remedies on 20,000 nodes, comparing {overlay}: {seconds:.1f} s")


if __name__ == "__main__":
    main()
