"""Cures for over-smoothing, written once for NumPy (the Depth page) and torch (training).

Embeddings have the shape (..., nodes, width). ``xp`` is the module, numpy or torch, that they belong to.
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
    """The plain GCN, which changes nothing. Each cure overrides one step of the layer."""

    title: str
    formula: str
    idea: str
    drops_edges: bool = False
    #: A node's result depends on all other nodes, not only on those within reach.
    is_global: bool = False
    #: In a model of fewer layers, the classifier included, it finds no hidden layer to act on.
    min_layers: int = 1

    def inner_gain(self, layers: int) -> float:
        """What training scales the first weights by, in the layers from one hidden width to the same."""
        return 1.0

    def mix(self, aggregate: Any, first: Any) -> Any:
        """Between Â and W."""
        return aggregate

    def rescale(self, transformed: Any) -> Any:
        """Between W and the activation."""
        return transformed

    def add_skip(self, output: Any, previous: Any) -> Any:
        """After the activation."""
        return output

    def readout(self, xp: Any, output: Any, read_so_far: Any) -> Any:
        """What a classifier on top of this layer would see."""
        return output


class Residual(Remedy):
    def inner_gain(self, layers: int) -> float:
        """With Glorot's weights H would grow at every layer, and a deep stack would not learn."""
        return 1 / layers

    def add_skip(self, output: Any, previous: Any) -> Any:
        return output + previous if output.shape == previous.shape else output


class JumpingKnowledge(Remedy):
    def readout(self, xp: Any, output: Any, read_so_far: Any) -> Any:
        return output if read_so_far is None else xp.maximum(output, read_so_far)


class InitialResidual(Remedy):
    def mix(self, aggregate: Any, first: Any) -> Any:
        return (1 - INITIAL_SHARE) * aggregate + INITIAL_SHARE * first


class PairNorm(Remedy):
    def rescale(self, transformed: Any) -> Any:
        centred = transformed - transformed.mean(axis=-2, keepdims=True)
        mean_square = (centred**2).sum(axis=-1, keepdims=True).mean(axis=-2, keepdims=True)
        return centred / (mean_square + 1e-12) ** 0.5


REMEDIES = {
    "none": Remedy(N_("Plain GCN"), r"H^{(k+1)} = \sigma(\hat A H^{(k)} W^{(k)})", N_("No remedy.")),
    "residual": Residual(
        N_("Residual"),
        r"H^{(k+1)} = \sigma(\hat A H^{(k)} W^{(k)}) + H^{(k)}",
        N_("Each layer adds to what the node already had."),
        min_layers=3,
    ),
    "jumping": JumpingKnowledge(
        N_("Jumping knowledge"),
        r"Z^{(k)} = \max(H^{(1)}, \dots, H^{(k)})",
        N_("The classifier reads every layer, so the early ones are never lost."),
    ),
    "initial": InitialResidual(
        N_("Initial residual"),
        rf"H^{{(k+1)}} = \sigma\big(({1 - INITIAL_SHARE:g}\,\hat A H^{{(k)}}"
        rf" + {INITIAL_SHARE:g}\,H^{{(0)}})\,W^{{(k)}}\big)",
        N_("Every layer mixes the starting point back in, as GCNII does."),
    ),
    "pairnorm": PairNorm(
        N_("PairNorm"),
        r"Z = \hat A H W \qquad h_i' = \sigma\big((z_i - \bar z) \big/ "
        r"\sqrt{\tfrac1n \textstyle\sum_j \lVert z_j - \bar z \rVert^2}\big)",
        N_("Before each activation the nodes are centred, and pushed back to the same spread."),
        min_layers=2,
        is_global=True,
    ),
    "dropedge": Remedy(
        N_("DropEdge"),
        r"H^{(k+1)} = \sigma(\hat A_{\mathrm{DropEdge}}\, H^{(k)} W^{(k)})",
        N_("A random {share:.0%} of the edges is left out, the same in every layer."),
        drops_edges=True,
        is_global=True,
    ),
}


def drop_edges(graph: Graph, seed: int) -> Graph:
    """The graph after one draw of DropEdge. Loops stay."""
    senders, receivers, weights = graph.edge_list()
    kept = (np.random.default_rng(seed).random(len(weights)) >= DROPPED_SHARE) | (senders == receivers)
    adjacency = adjacency_matrix(graph.n_nodes, senders[kept], receivers[kept], weights[kept], graph.directed)
    return replace(graph, adjacency=adjacency)
