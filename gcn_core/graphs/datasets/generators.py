"""Graphs made to order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Array, Graph, adjacency_matrix
from gcn_core.graphs.node_data import with_labels
from gcn_core.text.translation import N_, TranslatableLabel

N_BLOCKS = 4
_BLOCK_FEATURES = 8
_BLOCK_DEGREE = 8


@dataclass(frozen=True)
class GeneratorOptions:
    """What to generate. A generator reads only the fields that its entry lists, and ``size``."""

    size: int
    degree: int = 3
    homophily: float = 0.9
    noise: float = 1.0
    bridge: bool = True
    seed: int = 0


@dataclass(frozen=True)
class Generator:
    title: str
    #: Takes the networkx module, which is slow to import, and the order.
    make: Callable[[Any, GeneratorOptions], Any]
    size: int
    size_range: tuple[int, int] = (3, 300)
    option_names: tuple[str, ...] = ()


def _grid(nx: Any, order: GeneratorOptions) -> Any:
    columns = int(np.ceil(np.sqrt(order.size)))
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(columns, columns))
    return grid.subgraph(range(order.size))


def _barbell(nx: Any, order: GeneratorOptions) -> Graph:
    left = order.size // 2
    bells = nx.disjoint_union(nx.complete_graph(left), nx.complete_graph(order.size - left))
    edges = [*bells.edges, *[(left - 1, left)] * order.bridge]
    sides = [TranslatableLabel.from_template(N_("Left"))] * left + [
        TranslatableLabel.from_template(N_("Right"))
    ] * (order.size - left)
    return with_labels(Graph.from_edges(edges, nodes=range(order.size)), sides)


def _regular(nx: Any, order: GeneratorOptions) -> Any:
    """An odd degree needs an even number of nodes, so one is added where it is missing."""
    degree = min(order.degree, order.size - 1)
    return nx.random_regular_graph(degree, order.size + order.size * degree % 2, seed=order.seed)


def block_model(order: GeneratorOptions, unevenness: float | None = None) -> Graph:
    """Four classes, with a share ``homophily`` of the edges inside a class and a mean degree near 8.

    Each node gets edge ends, which are paired at random. With ``unevenness`` their number is log-normal
    with that σ, so 0 gives a nearly regular graph; without it, Poisson. Features are the class's
    one-hot code in 8 dimensions plus Gaussian noise.
    """
    n, rng = order.size, np.random.default_rng(order.seed)
    labels = np.arange(n) * N_BLOCKS // n
    if unevenness is None:
        ends = rng.poisson(_BLOCK_DEGREE, n)
    else:
        share = rng.lognormal(0, unevenness, n)
        ends = np.maximum(1, (_BLOCK_DEGREE * share / share.mean()).round()).astype(int)
    stubs = rng.permutation(np.repeat(np.arange(n), ends))
    inside = rng.random(len(stubs)) < order.homophily
    pairs = [_pair_up(stubs[inside & (labels[stubs] == block)]) for block in range(N_BLOCKS)]
    across = stubs[~inside]
    for _ in range(20):  # pairs that fell inside one class are shuffled again
        tried = _pair_up(rng.permutation(across))
        differ = labels[tried[0]] != labels[tried[1]]
        pairs.append(tried[:, differ])
        across = tried[:, ~differ].ravel()
    senders, receivers = np.concatenate(pairs, axis=1)
    proper = senders != receivers
    features = np.eye(_BLOCK_FEATURES)[labels] + order.noise * rng.normal(size=(n, _BLOCK_FEATURES))
    adjacency = adjacency_matrix(n, senders[proper], receivers[proper])
    graph = Graph(tuple(map(str, range(n))), adjacency, features=features.round(3))
    return with_labels(
        graph, [TranslatableLabel.from_template(N_("Block {number}"), number=label + 1) for label in labels]
    )


def _pair_up(stubs: Array) -> Array:
    return stubs[: len(stubs) // 2 * 2].reshape(2, -1)


GENERATORS = {
    "star": Generator(N_("Star"), lambda nx, o: nx.star_graph(o.size - 1), 6),
    "path": Generator(N_("Path"), lambda nx, o: nx.path_graph(o.size), 6),
    "ring": Generator(N_("Ring"), lambda nx, o: nx.cycle_graph(o.size), 6),
    "grid": Generator(N_("Grid"), _grid, 16),
    "complete": Generator(N_("Complete"), lambda nx, o: nx.complete_graph(o.size), 5, (3, 60)),
    "barbell": Generator(N_("Barbell"), _barbell, 12, (4, 80), ("bridge",)),
    "bipartite": Generator(
        N_("Bipartite"),
        lambda nx, o: nx.complete_bipartite_graph(o.size // 2, o.size - o.size // 2),
        5,
        (3, 80),
    ),
    "tree": Generator(N_("Tree"), lambda nx, o: nx.full_rary_tree(2, o.size), 15),
    "regular": Generator(N_("Random regular"), _regular, 16, (4, 2000), ("degree", "seed")),
    "barabasi-albert": Generator(
        N_("Barabási–Albert"),
        lambda nx, o: nx.barabasi_albert_graph(o.size, min(o.degree, o.size - 1), seed=o.seed),
        50,
        (4, 2000),
        ("degree", "seed"),
    ),
    "blocks": Generator(
        N_("Block model"), lambda nx, o: block_model(o), 200, (12, 2000), ("homophily", "noise", "seed")
    ),
}


def generate(name: str, order: GeneratorOptions | None = None) -> Graph:
    import networkx as nx

    generator = GENERATORS[name]
    order = order or GeneratorOptions(generator.size)
    made = generator.make(nx, replace(order, size=int(np.clip(order.size, *generator.size_range))))
    graph = made if isinstance(made, Graph) else Graph.from_edges(made.edges, nodes=sorted(made.nodes))
    return replace(graph, name=name)
