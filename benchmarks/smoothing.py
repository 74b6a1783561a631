"""All of the Depth page's measures for 64 layers, with the limit and the rate.

    python -m benchmarks.smoothing

The baseline is the 64 sparse products alone. Each graph is measured in a process of its own.
"""

from collections import deque

import numpy as np

from benchmarks.measuring import alone, best_seconds, print_table
from gcn_core.graphs.datasets import load_built_in, missing_download
from gcn_core.graphs.datasets.generators import GeneratorOptions, block_model
from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.graphs.projection import random_projection
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.maths.operators import build_operator
from gcn_core.maths.smoothing import PROJECTED_WIDTH, Stack, embeddings, measure_layers
from gcn_core.maths.spectrum import find_limit


def measure(source: str | int) -> tuple[int, float, float, float]:
    graph = load_built_in(source) if isinstance(source, str) else block_model(GeneratorOptions(source))
    start = random_projection(graph.inputs, PROJECTED_WIDTH)

    def everything() -> None:
        limit, layers = find_limit(graph, "sym", True), embeddings(build_operator(graph), start, Stack())
        assert (
            measure_layers(graph, limit, layers, np.arange(600)).last_layer == 64 and limit.rate is not None
        )

    def energy() -> None:
        layers = embeddings(build_operator(graph), start, Stack())
        measure_layers(graph, find_limit(graph, "sym", True), layers, np.arange(0), wanted=["energy"])

    def products() -> None:
        deque(embeddings(build_operator(graph), start, Stack()), maxlen=0)

    return graph.n_edges, best_seconds(everything), best_seconds(energy), best_seconds(products)


def page(overlay: str) -> float:
    """The view Measure and cure, from a cold cache, on a random graph without features."""
    n = 20_000
    graph = Graph(
        tuple(map(str, range(n))), adjacency_matrix(n, *np.random.default_rng(0).integers(n, size=(2, 4 * n)))
    )
    context: ViewContext[Settings] = ViewContext.of(
        Settings(graph="own", view="measure", overlay=overlay), graph
    )
    return best_seconds(lambda: build_view("depth", context), repeats=1)


def main() -> None:
    rows = []
    sources: list[str | int] = [name for name in ("cora", "facebook") if not missing_download(name)]
    for source in [*sources, 5000, 15_000, 45_000]:
        (edges, ours, energy, plain), peak = alone(measure, source)
        name = source if isinstance(source, str) else f"block model of {source:,}"
        rows.append(
            [
                name,
                f"{edges:,}",
                f"{ours:.2f} s",
                f"{ours / plain:.1f}×",
                f"{energy / plain:.1f}×",
                peak,
            ]
        )
    print_table(["Graph", "Edges", "Time", "Against the products", "The energy alone", "Peak memory"], rows)
    for overlay in ("operators", "remedies"):
        print(f"Measure and cure on 20,000 nodes, comparing {overlay}: {alone(page, overlay)[0]:.1f} s")


if __name__ == "__main__":
    main()
