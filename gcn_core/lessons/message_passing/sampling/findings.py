"""How fast a graph's neighbourhoods grow, what one sample holds, and how far its estimates spread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.message_passing.tree import NO_PARENT, Branch
from gcn_core.maths.sampling import NeighbourSampler, Sample, mean_neighbourhood_sizes

GROWTH_HOPS = 4
N_DRAWS = 2000
#: The neighbourhoods of all nodes are counted if the nodes times the entries of A are at most this many.
_MAX_EXACT_WORK = 3 * 10**8
#: Otherwise those of this many nodes are.
_N_COUNTED = 1024
#: Estimates that differ by less than this share of their terms' size differ only by rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Growth:
    """The mean number of nodes within 1, 2, … hops of a node, which counts as one of them."""

    means: tuple[float, ...]
    #: How many nodes the means are taken over, and how many the graph has.
    n_counted: int
    n_nodes: int

    @classmethod
    def of(cls, graph: Graph) -> "Growth":
        """Count the nodes whose messages reach each node. On a large graph, the means are estimates."""
        nodes = np.arange(graph.n_nodes)
        if graph.n_nodes > _N_COUNTED and graph.n_nodes * graph.adjacency.nnz > _MAX_EXACT_WORK:
            nodes = _representative_nodes(graph.adjacency)
        means = mean_neighbourhood_sizes(graph.adjacency, nodes, GROWTH_HOPS)
        return cls(tuple(means.tolist()), len(nodes), graph.n_nodes)

    @property
    def is_exact(self) -> bool:
        """Whether every node has been counted."""
        return self.n_counted == self.n_nodes


def _representative_nodes(adjacency: sp.csr_array) -> Array:
    """Rank the nodes by the walks of two hops that end at them, and take some at even intervals.

    A random choice would catch too many hubs or too few, and be several times less accurate.
    """
    pattern = adjacency.sign()
    n_walks = pattern @ pattern.sum(axis=1)
    ranks = (np.arange(_N_COUNTED) + 0.5) * len(n_walks) / _N_COUNTED
    return np.argsort(n_walks, kind="stable")[ranks.astype(int)]


@dataclass(frozen=True)
class SampledTree:
    """The sample of one node as a tree, beside the whole neighbourhood that it stands for."""

    #: The root and every sampled edge, level by level. Self-loops are left out.
    branches: tuple[Branch, ...]
    #: The numbers of the branches whose node has an earlier branch. They have no children.
    repeats: frozenset[int]
    #: For each branch that has left neighbours out, how many.
    left_out: dict[int, int]
    hops: int
    #: How many nodes lie within that many hops of the root in the whole graph.
    n_full: int

    @classmethod
    def of(cls, sampler: NeighbourSampler, sample: Sample, matrix: sp.csr_array) -> "SampledTree":
        """Unfold a sample of one node, which the sampler has drawn from this Â."""
        hops = len(sample.sizes) - 1
        branches = [Branch(int(sample.nodes[0]), level=0, parent=NO_PARENT)]
        position_of = {node: position for position, node in enumerate(sample.nodes.tolist())}
        met = set()
        repeats = set()
        left_out = {}
        # The list grows while it is walked, which makes this a breadth-first search.
        for number, (node, level, _parent) in enumerate(branches):
            if node in met:
                repeats.add(number)
            elif level < hops:
                children = _sampled_neighbours(sample, position_of[node])
                branches += [Branch(child, level + 1, parent=number) for child in children]
                if len(children) < sampler.n_neighbours[node]:
                    left_out[number] = int(sampler.n_neighbours[node]) - len(children)
            met.add(node)
        n_full = mean_neighbourhood_sizes(matrix, sample.nodes[:1], hops)[-1]
        return cls(tuple(branches), frozenset(repeats), left_out, hops, int(n_full))

    @property
    def n_sampled(self) -> int:
        """How many different nodes the tree has."""
        return len(self.branches) - len(self.repeats)


def _sampled_neighbours(sample: Sample, position: int) -> list[int]:
    start, end = sample.matrix.indptr[position : position + 2]
    columns = sample.matrix.indices[start:end]
    return sorted(sample.nodes[columns[columns != position]].tolist())


@dataclass(frozen=True, eq=False)
class Estimates:
    """One node's aggregate Σⱼ Â[i, j] xⱼ: its exact value, and what many samples give for it."""

    exact: float
    #: The estimates of `N_DRAWS` draws, and that of the sample on view.
    values: Array
    on_view: float
    n_neighbours: int
    n_sampled: int
    #: Whether the estimates differ by more than rounding.
    vary: bool

    @classmethod
    def of(
        cls,
        sampler: NeighbourSampler,
        sample: Sample,
        matrix: sp.csr_array,
        x: Array,
        fan_outs: Sequence[int],
    ) -> "Estimates":
        """Estimate the aggregate of a sample's only root. ``x`` has one number for each node."""
        node = sample.nodes[0]
        edges = sampler.draw(np.full(N_DRAWS, node), fan_outs[0], np.random.default_rng(0))
        terms = edges.weights * x[edges.senders]
        values = sampler.loop_weights[node] * x[node] + np.bincount(edges.rows, terms, minlength=N_DRAWS)
        n_neighbours = int(sampler.n_neighbours[node])
        return cls(
            exact=float((matrix[[node]] @ x)[0]),
            values=values,
            on_view=float((sample.matrix @ x[sample.nodes])[0]),
            n_neighbours=n_neighbours,
            n_sampled=min(n_neighbours, fan_outs[0]),
            vary=bool(np.ptp(values) > _ROUNDING * max(abs(terms).max(initial=0), abs(values).max())),
        )

    @property
    def mean(self) -> float:
        """The mean of the estimates."""
        return float(self.values.mean())

    @property
    def deviation(self) -> float:
        """The standard deviation of the estimates."""
        # The squares of the values themselves could overflow.
        scale = float(abs(self.values).max()) or 1.0
        return scale * float((self.values / scale).std())
