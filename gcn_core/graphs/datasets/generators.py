"""Graphs that are generated from a size and a few options."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Array, Graph, adjacency_matrix
from gcn_core.graphs.node_data import with_labels
from gcn_core.text.translation import N_, TranslatableLabel

N_BLOCKS = 4
_BLOCK_FEATURES = 8
_BLOCK_MEAN_DEGREE = 8
#: Edge ends that should join two classes, but were paired within one, are shuffled again this many times.
_PAIRING_ROUNDS = 20
#: In the graph with noisy neighbours: the classes, the edges of each kind that a labelled node brings, and
#: the standard deviation of the noise in the features.
_NOISY_CLASSES = 3
_USEFUL_EDGES = 2
_DECOY_EDGES = 6
_FEATURE_NOISE = 0.5


@dataclass(frozen=True)
class GeneratorOptions:
    """What to generate. A generator reads only ``size`` and the fields that its ``option_names`` lists.

    Attributes
    ----------
    size : int
        The number of nodes.
    degree : int
        The degree of a regular graph, or the number of edges that each new node of Barabási–Albert brings.
    homophily : float
        The share of the block model's edges that lie inside a class.
    noise : float
        The standard deviation of the noise in the block model's features.
    bridge : bool
        Whether an edge joins the two halves of the barbell.
    seed : int
    """

    size: int
    degree: int = 3
    homophily: float = 0.9
    noise: float = 1.0
    bridge: bool = True
    seed: int = 0


@dataclass(frozen=True)
class Generator:
    """A family of graphs.

    Attributes
    ----------
    title : str
        Its name on screen.
    make : callable
        It takes the networkx module, which is slow to import, and the options. It returns a `Graph` or a
        NetworkX graph.
    size : int
        The default number of nodes.
    size_range : (int, int)
        The smallest and the largest number of nodes.
    option_names : tuple of str
        The fields of `GeneratorOptions` that it reads besides ``size``.
    """

    title: str
    make: Callable[[Any, GeneratorOptions], Any]
    size: int
    size_range: tuple[int, int] = (3, 300)
    option_names: tuple[str, ...] = ()


def _grid(nx: Any, options: GeneratorOptions) -> Any:
    """Return the first nodes, row by row, of the smallest square grid that has enough."""
    columns = int(np.ceil(np.sqrt(options.size)))
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(columns, columns))
    return grid.subgraph(range(options.size))


def _barbell(nx: Any, options: GeneratorOptions) -> Graph:
    n_left = options.size // 2
    n_right = options.size - n_left
    cliques = nx.disjoint_union(nx.complete_graph(n_left), nx.complete_graph(n_right))
    edges = list(cliques.edges)
    if options.bridge:
        edges.append((n_left - 1, n_left))
    left = TranslatableLabel.from_template(N_("Left"))
    right = TranslatableLabel.from_template(N_("Right"))
    graph = Graph.from_edges(edges, nodes=range(options.size))
    return with_labels(graph, [left] * n_left + [right] * n_right)


def _bipartite(nx: Any, options: GeneratorOptions) -> Any:
    n_left = options.size // 2
    return nx.complete_bipartite_graph(n_left, options.size - n_left)


def _regular(nx: Any, options: GeneratorOptions) -> Any:
    n_nodes = options.size
    degree = min(options.degree, n_nodes - 1)
    if n_nodes * degree % 2 == 1:  # An odd degree needs an even number of nodes.
        n_nodes += 1
    return nx.random_regular_graph(degree, n_nodes, seed=options.seed)


def _barabasi_albert(nx: Any, options: GeneratorOptions) -> Any:
    edges_per_node = min(options.degree, options.size - 1)
    return nx.barabasi_albert_graph(options.size, edges_per_node, seed=options.seed)


def block_model(options: GeneratorOptions, unevenness: float | None = None) -> Graph:
    """Generate a graph of four classes, with a chosen homophily and a mean degree near 8.

    Each node gets a number of edge ends, which are paired at random. A node's features are the one-hot code
    of its class in 8 dimensions, plus Gaussian noise.

    Parameters
    ----------
    options : GeneratorOptions
        Its ``size``, ``homophily``, ``noise`` and ``seed`` are used.
    unevenness : float, optional
        If given, the number of a node's edge ends is log-normal with this σ, so 0 gives a nearly regular
        graph. By default it is Poisson.

    Returns
    -------
    Graph
        It has features of the shape (n, 8) and labels, but no split.

    Examples
    --------
    >>> from gcn_core.graphs.structure import homophily
    >>> graph = block_model(GeneratorOptions(size=40, homophily=1.0))
    >>> np.bincount(graph.labels), homophily(graph)
    (array([10, 10, 10, 10]), 1.0)
    """
    n = options.size
    rng = np.random.default_rng(options.seed)
    labels = np.arange(n) * N_BLOCKS // n
    if unevenness is None:
        degrees = rng.poisson(_BLOCK_MEAN_DEGREE, n)
    else:
        shares = rng.lognormal(0, unevenness, n)
        degrees = np.maximum(1, (_BLOCK_MEAN_DEGREE * shares / shares.mean()).round()).astype(int)
    senders, receivers = _draw_block_edges(labels, degrees, options.homophily, rng)
    is_loop = senders == receivers
    adjacency = adjacency_matrix(n, senders[~is_loop], receivers[~is_loop])

    one_hot = np.eye(_BLOCK_FEATURES)[labels]
    features = one_hot + options.noise * rng.normal(size=(n, _BLOCK_FEATURES))
    graph = Graph(tuple(map(str, range(n))), adjacency, features=features.round(3))
    return with_labels(graph, [_block_name(label) for label in labels.tolist()])


def _block_name(label: int) -> str:
    return TranslatableLabel.from_template(N_("Block {number}"), number=label + 1)


def _draw_block_edges(labels: Array, degrees: Array, homophily: float, rng: np.random.Generator) -> Array:
    """Pair the nodes' edge ends at random, and return the edges in an array of shape (2, edges)."""
    ends = rng.permutation(np.repeat(np.arange(len(labels)), degrees))
    stays_in_class = rng.random(len(ends)) < homophily
    edges = [_pair_up(ends[stays_in_class & (labels[ends] == block)]) for block in range(N_BLOCKS)]
    unpaired = ends[~stays_in_class]
    for _round in range(_PAIRING_ROUNDS):
        pairs = _pair_up(rng.permutation(unpaired))
        joins_classes = labels[pairs[0]] != labels[pairs[1]]
        edges.append(pairs[:, joins_classes])
        unpaired = pairs[:, ~joins_classes].ravel()
    return np.concatenate(edges, axis=1)


def _pair_up(ends: Array) -> Array:
    """Pair the first half of the ends with the second half. An odd one at the end is dropped."""
    n_pairs = len(ends) // 2
    return ends[: 2 * n_pairs].reshape(2, -1)


def _noisy_neighbours(nx: Any, options: GeneratorOptions) -> Graph:
    """Generate a graph in which a node must tell useful neighbours from misleading ones.

    The first half of the nodes have one of three classes, which their features show through some noise. The
    others are decoys: they have no label, but their features show a class all the same, and one more feature
    marks them. A labelled node is joined to some of its own class, and to decoys that show one random class.
    """
    rng = np.random.default_rng(options.seed)
    is_decoy = np.arange(options.size) >= options.size // 2
    shown_class = np.arange(options.size) % _NOISY_CLASSES

    edges = []
    for node in np.flatnonzero(~is_decoy):
        classmates = np.flatnonzero(~is_decoy & (shown_class == shown_class[node]))
        decoys = np.flatnonzero(is_decoy & (shown_class == rng.integers(_NOISY_CLASSES)))
        useful = rng.choice(classmates[classmates != node], _USEFUL_EDGES, replace=False)
        misleading = rng.choice(decoys, _DECOY_EDGES, replace=False)
        edges += [(node, neighbour) for neighbour in (*useful, *misleading)]

    noise = _FEATURE_NOISE * rng.normal(size=(options.size, _NOISY_CLASSES))
    features = np.column_stack([np.eye(_NOISY_CLASSES)[shown_class] + noise, is_decoy])
    graph = replace(Graph.from_edges(edges, nodes=range(options.size)), features=features.round(3))
    names = [_block_name(label) for label in shown_class[~is_decoy].tolist()]
    return with_labels(graph, [*names, *[""] * is_decoy.sum()])


GENERATORS = {
    "star": Generator(N_("Star"), lambda nx, options: nx.star_graph(options.size - 1), size=6),
    "path": Generator(N_("Path"), lambda nx, options: nx.path_graph(options.size), size=6),
    "ring": Generator(N_("Ring"), lambda nx, options: nx.cycle_graph(options.size), size=6),
    "grid": Generator(N_("Grid"), _grid, size=16),
    "complete": Generator(
        N_("Complete"), lambda nx, options: nx.complete_graph(options.size), size=5, size_range=(3, 60)
    ),
    "barbell": Generator(N_("Barbell"), _barbell, size=12, size_range=(4, 80), option_names=("bridge",)),
    "bipartite": Generator(N_("Bipartite"), _bipartite, size=5, size_range=(3, 80)),
    "tree": Generator(N_("Tree"), lambda nx, options: nx.full_rary_tree(2, options.size), size=15),
    "regular": Generator(
        N_("Random regular"), _regular, size=16, size_range=(4, 2000), option_names=("degree", "seed")
    ),
    "barabasi-albert": Generator(
        N_("Barabási–Albert"),
        _barabasi_albert,
        size=50,
        size_range=(4, 2000),
        option_names=("degree", "seed"),
    ),
    "blocks": Generator(
        N_("Block model"),
        lambda nx, options: block_model(options),
        size=200,
        size_range=(12, 2000),
        option_names=("homophily", "noise", "seed"),
    ),
    "noisy-neighbours": Generator(
        N_("Noisy neighbours"), _noisy_neighbours, size=600, size_range=(36, 2000), option_names=("seed",)
    ),
}


def generate(name: str, options: GeneratorOptions | None = None) -> Graph:
    """Generate a graph.

    Parameters
    ----------
    name : str
        A key of `GENERATORS`.
    options : GeneratorOptions, optional
        Its size is clipped to the generator's range. By default the generator's own size is used.

    Returns
    -------
    Graph

    Examples
    --------
    >>> generate("ring", GeneratorOptions(size=5))
    Graph('ring', 5 nodes, 5 edges)
    """
    import networkx as nx

    generator = GENERATORS[name]
    if options is None:
        options = GeneratorOptions(generator.size)
    size = int(np.clip(options.size, *generator.size_range))
    graph = generator.make(nx, replace(options, size=size))
    if not isinstance(graph, Graph):
        graph = Graph.from_edges(graph.edges, nodes=sorted(graph.nodes))
    return replace(graph, name=name)
