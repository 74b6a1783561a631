"""All of the Depth page's measures for 64 layers, with the limit and the rate.

    python -m benchmarks.smoothing

The baseline is the 64 sparse products alone. Each graph is measured in a process of its own.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from benchmarks.measuring import best_seconds, print_table, run_in_fresh_process
from gcn_core.graphs.datasets import load_built_in, missing_download
from gcn_core.graphs.datasets.generators import GeneratorOptions, block_model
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


def time_measures(source: str | int) -> Timing:
    """Time the measures on the built-in graph of this name, or on a block model of this size."""
    graph = load_built_in(source) if isinstance(source, str) else block_model(GeneratorOptions(source))
    start = random_projection(graph.inputs, PROJECTED_WIDTH)

    def all_measures() -> None:
        limit = find_limit(graph, "sym", True)
        layers = embeddings(build_operator(graph), start, Stack())
        profile = measure_layers(graph, limit, layers, np.arange(600))
        assert profile.last_layer == 64 and limit.rate is not None

    def energy_only() -> None:
        layers = embeddings(build_operator(graph), start, Stack())
        measure_layers(graph, find_limit(graph, "sym", True), layers, np.arange(0), wanted=["energy"])

    def products_only() -> None:
        deque(embeddings(build_operator(graph), start, Stack()), maxlen=0)

    return Timing(
        graph.n_edges, best_seconds(all_measures), best_seconds(energy_only), best_seconds(products_only)
    )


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
    rows = []
    sources: list[str | int] = [name for name in ("cora", "facebook") if not missing_download(name)]
    for source in [*sources, 5000, 15_000, 45_000]:
        timing, peak = run_in_fresh_process(time_measures, source)
        name = source if isinstance(source, str) else f"block model of {source:,}"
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
    for overlay in ("operators", "remedies"):
        seconds, _peak = run_in_fresh_process(time_view, overlay)
        print(f"Speed and remedies on 20,000 nodes, comparing {overlay}: {seconds:.1f} s")


if __name__ == "__main__":
    main()
