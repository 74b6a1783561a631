"""Remedies for over-smoothing, written once for NumPy (the Depth page) and torch (training).

Embeddings have the shape (..., n, width). ``xp`` is the module, numpy or torch, that they belong to.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.text.translation import N_

#: The share α of H⁽⁰⁾ that an initial residual mixes back in, as in GCNII.
INITIAL_SHARE = 0.1
#: The share of edges that DropEdge removes.
DROPPED_SHARE = 0.3


@dataclass(frozen=True)
class Remedy:
    """The plain GCN, which changes nothing. Each subclass overrides one step of the layer.

    A layer computes ``add_skip(σ(rescale(mix(ÂH, H⁽⁰⁾) W)), H)``, and a classifier sees its `readout`.

    Attributes
    ----------
    title, formula, idea : str
        Its name on screen, its layer in LaTeX, and one sentence that explains it.
    drops_edges : bool
        Whether it runs on a graph from which edges have been removed at random. See `drop_edges`.
    is_global : bool
        Whether a node's result depends on all other nodes, and not only on those within reach.
    min_layers : int
        In a model of fewer layers, the classifier included, it finds no hidden layer to act on.

    Examples
    --------
    >>> output, previous = np.array([[1, 2]]), np.array([[10, 20]])
    >>> REMEDIES["none"].add_skip(output, previous), REMEDIES["residual"].add_skip(output, previous)
    (array([[1, 2]]), array([[11, 22]]))
    """

    title: str
    formula: str
    idea: str
    drops_edges: bool = False
    is_global: bool = False
    min_layers: int = 1

    def inner_gain(self, layers: int) -> float:
        """Return the factor by which training scales the initial weights of hidden-to-hidden layers."""
        return 1.0

    def mix(self, aggregate: Any, first: Any) -> Any:
        """Return what is multiplied by W, given the aggregate ÂH and the first embedding H⁽⁰⁾."""
        return aggregate

    def rescale(self, transformed: Any) -> Any:
        """Return what enters the activation, given ÂHW."""
        return transformed

    def add_skip(self, output: Any, previous: Any) -> Any:
        """Return the layer's result, given the output of its activation and the layer's input."""
        return output

    def readout(self, xp: Any, output: Any, read_so_far: Any) -> Any:
        """Return what a classifier on this layer would see, given the previous layer's readout or None."""
        return output


class Residual(Remedy):
    """A residual connection: each layer adds its input to its output."""

    def inner_gain(self, layers: int) -> float:
        """Return 1 / layers.

        With Glorot's weights H would grow at every layer, and a deep stack would not learn.
        """
        return 1 / layers

    def add_skip(self, output: Any, previous: Any) -> Any:
        """Add the layer's input, unless the layer has changed the width."""
        if output.shape != previous.shape:
            return output
        return output + previous


class JumpingKnowledge(Remedy):
    """Jumping knowledge: the classifier reads all layers, and not only the last."""

    def readout(self, xp: Any, output: Any, read_so_far: Any) -> Any:
        """Return the element-wise maximum over all layers so far."""
        if read_so_far is None:
            return output
        return xp.maximum(output, read_so_far)


class InitialResidual(Remedy):
    """An initial residual, as in GCNII: each layer mixes H⁽⁰⁾ back in."""

    def mix(self, aggregate: Any, first: Any) -> Any:
        """Return (1 − α) ÂH + α H⁽⁰⁾."""
        return (1 - INITIAL_SHARE) * aggregate + INITIAL_SHARE * first


class PairNorm(Remedy):
    """PairNorm: the total distance between the rows is held constant from layer to layer."""

    def rescale(self, transformed: Any) -> Any:
        """Centre the rows, and scale them to a mean squared length of 1."""
        centred = transformed - transformed.mean(axis=-2, keepdims=True)
        squared_lengths = (centred**2).sum(axis=-1, keepdims=True)
        mean_square = squared_lengths.mean(axis=-2, keepdims=True)
        return centred / (mean_square + 1e-12) ** 0.5


REMEDIES = {
    "none": Remedy(
        N_("Plain GCN"), r"H^{(k+1)} = \sigma(\hat A H^{(k)} W^{(k)})", N_("A plain GCN has no remedy.")
    ),
    "residual": Residual(
        N_("Residual"),
        r"H^{(k+1)} = \sigma(\hat A H^{(k)} W^{(k)}) + H^{(k)}",
        N_("A residual connection adds each layer's input to its output."),
        min_layers=3,
    ),
    "jumping": JumpingKnowledge(
        N_("Jumping knowledge"),
        r"Z^{(k)} = \max(H^{(1)}, \dots, H^{(k)})",
        N_("Jumping knowledge gives the classifier the embeddings of all layers, including the early ones."),
    ),
    "initial": InitialResidual(
        N_("Initial residual"),
        rf"H^{{(k+1)}} = \sigma\big(({1 - INITIAL_SHARE:g}\,\hat A H^{{(k)}}"
        rf" + {INITIAL_SHARE:g}\,H^{{(0)}})\,W^{{(k)}}\big)",
        N_("An initial residual mixes the initial embeddings back in at every layer, as GCNII does."),
    ),
    "pairnorm": PairNorm(
        N_("PairNorm"),
        r"Z = \hat A H W \qquad h_i' = \sigma\big((z_i - \bar z) \big/ "
        r"\sqrt{\tfrac1n \textstyle\sum_j \lVert z_j - \bar z \rVert^2}\big)",
        N_("PairNorm centres the embeddings before each activation, and rescales them to a fixed spread."),
        min_layers=2,
        is_global=True,
    ),
    "dropedge": Remedy(
        N_("DropEdge"),
        r"H^{(k+1)} = \sigma(\hat A_{\mathrm{DropEdge}}\, H^{(k)} W^{(k)})",
        N_("DropEdge removes a random {share:.0%} of the edges. Here all layers lose the same edges."),
        drops_edges=True,
        is_global=True,
    ),
}


def drop_edges(graph: Graph, seed: int) -> Graph:
    """Apply one draw of DropEdge, which removes each edge with the probability `DROPPED_SHARE`.

    Parameters
    ----------
    graph : Graph
    seed : int

    Returns
    -------
    Graph
        The same nodes with fewer edges. Self-loops always stay.

    Examples
    --------
    >>> path = Graph.from_edges([(i, i + 1) for i in range(1000)])
    >>> round(drop_edges(path, seed=0).n_edges / path.n_edges, 1)
    0.7
    """
    senders, receivers, weights = graph.edge_list()
    survives = np.random.default_rng(seed).random(len(weights)) >= DROPPED_SHARE
    kept = survives | (senders == receivers)
    adjacency = adjacency_matrix(graph.n_nodes, senders[kept], receivers[kept], weights[kept], graph.directed)
    return replace(graph, adjacency=adjacency)
