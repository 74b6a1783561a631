r"""The models, and the contract that a layer is written against.

A model is an instance of a `Model` subclass, listed in `MODELS`. The subclass defines one layer. The network
stacks the layers, and adds the dropout before each and the bias, the remedy and the activation after it.

A layer uses only the methods of the tensors that it is given. So this module loads without torch, and menus
can list the models before torch has been imported.

What a layer is given
---------------------
Several seeds train at once, so **every tensor has a leading axis of seeds**, and the nodes are on axis 1. The
mean over all nodes, for example, is ``h.mean(dim=1, keepdim=True)``. Do not change ``h`` or ``w`` in place.

``h``
    A dense tensor (seeds, nodes, size_in) with all nodes in the graph's order. The molecules of a data set
    form one graph.
``w["weight"]``
    The weight matrix (seeds, size_in, size_out). `Model.extra_weight_shapes` adds further parameters.
``context.a_hat``
    The whole square Â, stored sparsely. ``a_hat @ x`` takes and returns (seeds, nodes, any width).
``a_hat.senders``, ``a_hat.receivers``
    The two ends of the edge list, which has one edge for each entry of Â, self-loops included.
    ``senders.gather(x)`` takes (seeds, nodes, ...) to (seeds, edges, ...). ``receivers.sum``, ``.mean`` and
    ``.max`` go the other way, and ``receivers.softmax`` normalises over each node's edges. These four leave
    out the edges that DropEdge has removed. ``a_hat.values`` (seeds, edges) has the entries of Â.
``a_hat.add_ends``, ``a_hat.weighted_sum``
    Faster forms of a gather with a sum, for attention. `GAT` shows their use.

The layer returns (seeds, nodes, size_out).

A complete example
------------------
This layer takes the maximum over each node's neighbours, and has a second matrix for the node itself::

    class MaxLayer(Model):
        def extra_weight_shapes(self, size_in, size_out, is_last):
            return {"own": (size_in, size_out)}

        def layer(self, h, w, context):
            messages = context.a_hat.senders.gather(h)  # (seeds, edges, size_in)
            largest = context.a_hat.receivers.max(messages)  # (seeds, nodes, size_in)
            return largest @ w["weight"] + h @ w["own"]

    MODELS["max"] = MaxLayer("Max", r"\sigma(\max_j h_j W + h_i W_0)", norm="sum")

That is all it needs to train on nodes, links and molecules. It never reads the values of Â, so it fixes its
``norm``, and the app then says that the choice of normalisation plays no part.

Everything else is opt-in, by an argument of the constructor, so that no subclass inherits it: the `Shortcuts`
that make a model faster, neighbour sampling, its equivalent in PyG, and the claim that it propagates as a
GCN does.
"""

import math
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh

from gcn_core.learning import pyg_equivalents
from gcn_core.learning.pyg_equivalents import GAT_HEADS, GCNII_LAMBDA, PygCase, PygLayer
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import N_

#: A layer's parameters by name. Each is a tensor of shape (seeds, rows, columns).
Weights = dict[str, Any]

#: The initial residual acts between Â and W, so it needs a layer that calls `LayerContext.propagate`.
_REMEDIES_FOR_ANY_LAYER = tuple(name for name in REMEDIES if name != "initial")
_GAT_NEGATIVE_SLOPE = 0.2
#: These fields of a `Setup` belong to label propagation and Node2Vec.
BASELINE_SETTINGS = ("alpha", "p", "q")


@dataclass(frozen=True)
class LayerContext:
    """What a layer is given besides its input and its parameters.

    Attributes
    ----------
    k
        The number of the layer, counted from 1.
    n_rows
        How many rows the layer must return. It is the number of nodes, unless `Shortcuts.prune_nodes` is on.
    a_hat
        The matrix Â, as a ``sparse_ops.SparseMatrix``.
    propagate
        ``propagate(h, weight)`` returns Â H W. If the remedy is the initial residual, it is mixed into Â H.
    dropout
        Applies the setup's dropout to a tensor. During evaluation it returns the tensor as it is.
    """

    k: int
    n_rows: int
    a_hat: Any
    propagate: Callable[[Any, Any], Any]
    dropout: Callable[[Any], Any]


@dataclass(frozen=True, kw_only=True)
class Shortcuts:
    """The ways to train a model faster. Each is a promise about its layer, and all are off by default.

    ``tests/learning/test_models.py`` checks that no shortcut of a model in `MODELS` changes its results.

    Attributes
    ----------
    prune_nodes
        Compute only the nodes that can reach the loss. The layer must read nothing beyond `Model.reach` hops,
        and must return only the first ``context.n_rows`` nodes. If its reach is 1, Â is a rectangular block
        of that many rows. Otherwise Â stays square.
    sparse_features
        Keep the features sparse. The first layer's ``h`` is then no tensor, and supports only ``h @ weight``
        and ``context.propagate(h, weight)``.
    precompute_aggregation
        Compute Â X once for all steps, where that is possible. The first layer then gets it as ``h``, with
        None as Â, so the layer must use ``h`` and Â only through ``context.propagate``. For a model that
        `Model.is_linear`, the trainer computes all of Â^K X once.
    manual_backward
        Use ``fast/manual_backward.py`` in place of `Model.layer` and autograd, where the setup allows it.
        The layer must be exactly Â H W. This shortcut needs ``prune_nodes``.
    """

    prune_nodes: bool = False
    sparse_features: bool = False
    precompute_aggregation: bool = False
    manual_backward: bool = False


@dataclass(frozen=True)
class Model:
    """The base class of all models. A subclass defines `layer`, and its options go to the constructor.

    Attributes
    ----------
    title
        The name that menus show.
    formula
        The output of one layer, in LaTeX.
    norm, self_loops
        The normalisation and the self-loops that the model always uses. None leaves the choice to the user.
    remedies
        The remedies that the model takes. List ``initial`` only if the layer calls ``context.propagate``.
    own_remedy
        The remedy that the model has when none is chosen.
    terms
        How many weight matrices stand side by side in ``w["weight"]``, which is so many times as wide.
    bias
        Whether the network adds a bias to the layer's output.
    uses_linear_init
        Whether the weights are initialised as those of ``nn.Linear`` are, and not by Glorot's rule.
    vectors_per_edge
        How many vectors the layer keeps for each edge, for the estimate of its memory. It can be set to 0 if
        the layer does not use the edge list.
    max_edge_width
        The greatest width of those vectors, if they do not grow with the layer's width.
    nodes_only
        Whether the app leaves the model out of the menus for links and molecules.
    shortcuts
        The optimisations that the layer allows.
    reach
        How many hops one layer reaches. Only a model that prunes nodes has to state it.
    propagates_like_gcn
        Whether one product with Â is all that mixes the nodes. Only then does the Depth page predict the
        layers' limit from the model's own Â.
    pyg_equivalent
        A function that returns the same layer as code in PyG. ``pyg_equivalents.py`` has ours, and an
        example. Without it, the model has no script and no notebook.
    unused_settings
        The fields of a `Setup` that have no effect on the model.
    sampling_obstacle
        Why the model cannot be trained on sampled neighbours, marked with ``N_``. It may be set to "" if the
        layer prunes nodes, has a reach of 1, and reads the neighbours only through one product with Â.
    """

    title: str
    formula: str
    _: KW_ONLY
    norm: str | None = None
    self_loops: bool | None = None
    remedies: Collection[str] = _REMEDIES_FOR_ANY_LAYER
    own_remedy: str = "none"
    terms: int = 1
    bias: bool = True
    uses_linear_init: bool = False
    vectors_per_edge: int = 4
    max_edge_width: int | None = None
    nodes_only: bool = False
    shortcuts: Shortcuts = Shortcuts()
    reach: int = 1
    propagates_like_gcn: bool = False
    pyg_equivalent: Callable[[PygCase], PygLayer] | None = None
    unused_settings: Collection[str] = BASELINE_SETTINGS
    sampling_obstacle: str = N_("Its layer is not known to be a weighted sum that a sample could estimate.")

    #: Whether the layer contains a square dense layer, with the parameters ``inner.weight``, ``inner.bias``.
    has_inner_layer = False
    #: Whether all layers share one set of parameters, with no activation or bias between them.
    is_linear = False
    #: Whether the model is a `Network` of layers that reads the features.
    has_network = True

    def __post_init__(self) -> None:
        if self.shortcuts.manual_backward and not self.shortcuts.prune_nodes:
            raise ValueError("manual_backward needs prune_nodes")
        if type(self).propagation_matrix is not Model.propagation_matrix:
            # DropEdge builds a new Â at every step, which would bypass the model's own matrix.
            remedies = tuple(name for name in self.remedies if not REMEDIES[name].drops_edges)
            object.__setattr__(self, "remedies", remedies)

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return the output of one layer, before the bias and the activation.

        Parameters
        ----------
        h
            The input, of shape (seeds, nodes, size_in). Dropout has already been applied to it.
        w
            The layer's parameters.
        context
            The graph, and the layer's place in the network.

        Returns
        -------
        Tensor
            The output, of shape (seeds, nodes, size_out).
        """
        raise NotImplementedError(f"{type(self).__name__}.layer")

    def extra_weight_shapes(self, size_in: int, size_out: int, is_last: bool) -> dict[str, tuple[int, int]]:
        """Return the (rows, columns) of a layer's further parameters, by name. They get Glorot's values."""
        return {}

    def propagation_matrix(self, a_hat: sp.csr_array) -> sp.csr_array:
        """Return the matrix that the layers get as ``context.a_hat``. Overriding this rules out DropEdge."""
        return a_hat


def matmul(h: Any, weight: Any) -> Any:
    """Return ``h @ weight``, without the broadcasting that doubles the time of a small product."""
    if hasattr(h, "bmm") and h.shape[0] == weight.shape[0]:
        return h.bmm(weight)
    return h @ weight


class GCN(Model):
    """The layer Â H W, or for one node, hᵢ′ = Σⱼ Â[i, j] hⱼ W."""

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return Â H W."""
        return context.propagate(h, w["weight"])


class SGC(Model):
    """The simplified GCN of Wu et al., Â^K X W: a GCN without activations, whose weights merge into one."""

    is_linear = True

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return Â X W in the first layer, and Â H in the others."""
        if context.k == 1:
            return context.propagate(h, w["weight"])
        return context.a_hat @ h


class GraphOnlyModel(Model):
    """A baseline that has no layers and ignores the features. Its trainer is in ``fast/graph_only/``."""

    has_network = False


class MLP(Model):
    """A dense layer, which treats each node by itself."""

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return H W."""
        return matmul(h, w["weight"])


class FirstOrder(Model):
    """A layer with one term for the node and one for its neighbours. With a mean as Â, it is GraphSAGE."""

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return H W₀ + Â H W₁, where W = [W₀ W₁]. If there is only one term, W₀ = W₁ = W."""
        matrices = w["weight"].chunk(self.terms, dim=-1)
        own = matmul(h, matrices[0])[:, : context.n_rows]
        return own + context.propagate(h, matrices[-1])


def laplacian_lambda_max(a_hat: sp.csr_array) -> float:
    """Return the largest eigenvalue of the symmetric part of L = I − Â.

    The upper bound 2 takes its place where the graph is too small for the solver, or has only loops.
    """
    n = a_hat.shape[0]
    joins_two_nodes = a_hat.count_nonzero() > np.count_nonzero(a_hat.diagonal())
    if n < 3 or not joins_two_nodes:
        return 2.0
    laplacian = sp.eye_array(n) - a_hat
    symmetric = (laplacian + laplacian.T) / 2
    start = np.random.default_rng(0).normal(size=n)
    eigenvalues, _vectors = eigsh(symmetric, k=1, which="LA", v0=start, tol=1e-3)
    return float(eigenvalues[0])


class Chebyshev(Model):
    """A filter that is a sum of Chebyshev polynomials Tₖ of the scaled Laplacian L̃."""

    def propagation_matrix(self, a_hat: sp.csr_array) -> sp.csr_array:
        """Return L̃ = 2 L / λ_max − I."""
        identity = sp.eye_array(a_hat.shape[0])
        return sp.csr_array(2 / laplacian_lambda_max(a_hat) * (identity - a_hat) - identity)

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return Σₖ Tₖ(L̃) H Wₖ, where W = [W₀ … W_K]. Clenshaw's recurrence needs only K products with L̃."""
        laplacian = context.a_hat
        first, *middle, current = matmul(h, w["weight"]).chunk(self.terms, dim=-1)
        previous = 0
        for term in reversed(middle):
            current, previous = term + 2 * (laplacian @ current) - previous, current
        output = first + laplacian @ current - previous
        return output[:, : context.n_rows]


class GCNII(Model):
    """A GCN layer with an initial residual, and with weights that stay near the identity."""

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return the initial residual times (1 − β) I + β W, where β = log(λ / k + 1)."""
        identity = w["weight"].new_ones(h.shape[-1]).diag()
        beta = math.log(GCNII_LAMBDA / context.k + 1)
        return context.propagate(h, identity.lerp(w["weight"], beta))


class GAT(Model):
    """Graph attention, in which α[i, j] is the softmax over j of LeakyReLU(a·hⱼW + b·hᵢW)."""

    def extra_weight_shapes(self, size_in: int, size_out: int, is_last: bool) -> dict[str, tuple[int, int]]:
        """Return the shapes of the attention vectors a and b, which have one row for each head."""
        heads = 1 if is_last else math.gcd(GAT_HEADS, size_out)
        shape = (heads, size_out // heads)
        return {"attend_sender": shape, "attend_receiver": shape}

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return Σⱼ α[i, j] hⱼ W for each head, with the heads side by side."""
        messages = self.messages(h, w)
        alpha = context.dropout(self.attention(messages, w, context.a_hat))
        return context.a_hat.weighted_sum(alpha, context.dropout(messages)).flatten(2)

    def messages(self, h: Any, w: Weights) -> Any:
        """Return H W, split among the heads. Its shape is (seeds, nodes, heads, width of a head)."""
        _seeds, heads, head_width = w["attend_sender"].shape
        return matmul(h, w["weight"]).unflatten(-1, (heads, head_width))

    def attention(self, messages: Any, w: Weights, a_hat: Any) -> Any:
        """Return α for each entry of Â. Its shape is (seeds, edges, heads)."""
        import torch

        # One product gives every node's a·hW and b·hW, for all heads.
        vectors = torch.stack([w["attend_sender"], w["attend_receiver"]], dim=-1)
        blocks = vectors.movedim(1, -1).diag_embed(dim1=1, dim2=-1)  # (seeds, heads, width, 2, heads)
        block_diagonal = blocks.reshape(len(blocks), -1, 2 * blocks.shape[-1])
        terms = matmul(messages.flatten(2), block_diagonal)  # (seeds, nodes, 2 × heads)
        scores = torch.nn.functional.leaky_relu(a_hat.add_ends(terms), _GAT_NEGATIVE_SLOPE)
        return a_hat.receivers.softmax(scores)


class GIN(Model):
    """The graph isomorphism network of Xu et al., with ε = 0."""

    has_inner_layer = True

    def propagation_matrix(self, a_hat: sp.csr_array) -> sp.csr_array:
        """Return a matrix with a 1 for every edge, because edge weights play no part in GIN."""
        return a_hat.sign()

    def layer(self, h: Any, w: Weights, context: LayerContext) -> Any:
        """Return MLP(hᵢ + Σⱼ hⱼ), where the MLP has two dense layers."""
        messages = matmul(h, w["weight"])
        summed = messages[:, : context.n_rows] + context.a_hat @ messages
        hidden = (summed + w.get("inner.bias", 0)).relu()
        return matmul(hidden, w["inner.weight"])


_PRUNED_AND_SPARSE = Shortcuts(prune_nodes=True, sparse_features=True)
_ALL_SHORTCUTS = Shortcuts(
    prune_nodes=True, sparse_features=True, precompute_aggregation=True, manual_backward=True
)
_ALL_REMEDIES = tuple(REMEDIES)
_NO_REMEDIES = ("none",)
_HAS_NO_LAYERS = N_("It has no layers that aggregate the neighbours' features.")
#: A model without hidden layers has no use for these settings, and one without a network for these.
_HIDDEN_LAYER_SETTINGS = ("activation", "dropout", "inner_decay", "bottleneck")
_NETWORK_SETTINGS = (
    *_HIDDEN_LAYER_SETTINGS,
    "layers",
    "weight_decay",
    "stopping",
    "normalise_features",
    "plain_glorot",
)


def _chebyshev_model(title: str, order: int) -> Model:
    return Chebyshev(
        title,
        rf"\sigma(\sum_{{k=0}}^{{{order}}} T_k(\tilde L) H W_k)",
        norm="sym",
        self_loops=False,
        remedies=_NO_REMEDIES,
        terms=order + 1,
        nodes_only=True,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        reach=order,
        pyg_equivalent=partial(pyg_equivalents.chebyshev, order=order),
        sampling_obstacle=N_("Each of its layers reaches several hops, and a fan-out covers only one."),
    )


MODELS: dict[str, Model] = {
    "mlp": MLP(
        "MLP",
        r"\sigma(H W)",
        norm="sum",
        self_loops=True,
        remedies=_NO_REMEDIES,
        uses_linear_init=True,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        reach=0,
        pyg_equivalent=pyg_equivalents.mlp,
        sampling_obstacle=N_("It ignores the edges, so it has no neighbours to sample."),
    ),
    "gnn": GCN(
        N_("Sum-GNN"),
        r"\sigma(\tilde A H W)",
        norm="sum",
        remedies=_ALL_REMEDIES,
        bias=False,
        uses_linear_init=True,
        vectors_per_edge=0,
        shortcuts=_ALL_SHORTCUTS,
        propagates_like_gcn=True,
        pyg_equivalent=pyg_equivalents.gcn,
        sampling_obstacle="",
    ),
    "gcn": GCN(
        "GCN",
        r"\sigma(\hat A H W)",
        remedies=_ALL_REMEDIES,
        vectors_per_edge=0,
        shortcuts=_ALL_SHORTCUTS,
        propagates_like_gcn=True,
        pyg_equivalent=pyg_equivalents.gcn,
        sampling_obstacle="",
    ),
    "gat": GAT(
        "GAT",
        r"\sigma(\alpha(H)\, H W)",
        norm="sum",
        remedies=_NO_REMEDIES,
        vectors_per_edge=8,
        max_edge_width=GAT_HEADS,
        shortcuts=_PRUNED_AND_SPARSE,
        pyg_equivalent=pyg_equivalents.gat,
        sampling_obstacle=N_(
            "Its attention is a softmax over all of a node's neighbours, which a sample cannot estimate "
            "without bias."
        ),
    ),
    "sage": FirstOrder(
        "GraphSAGE",
        r"\sigma(H W_0 + D^{-1} A H W_1)",
        norm="row",
        self_loops=False,
        remedies=_ALL_REMEDIES,
        terms=2,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        pyg_equivalent=pyg_equivalents.sage,
        sampling_obstacle="",
    ),
    "gin": GIN(
        "GIN",
        r"\sigma(\mathrm{MLP}(H + A H))",
        norm="sum",
        self_loops=False,
        remedies=("none", "residual", "jumping"),
        uses_linear_init=True,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        pyg_equivalent=pyg_equivalents.gin,
        sampling_obstacle="",
    ),
    "gcnii": GCNII(
        "GCNII",
        r"\sigma\big((0.9\,\hat A H + 0.1\,H^{(0)})((1-\beta_k) I + \beta_k W)\big)",
        remedies=_NO_REMEDIES,
        own_remedy="initial",
        nodes_only=True,
        bias=False,
        uses_linear_init=True,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        propagates_like_gcn=True,
        pyg_equivalent=pyg_equivalents.gcnii,
        sampling_obstacle="",
    ),
    # These are the other propagation rules of Kipf and Welling's Table 3, with S = D^-½ A D^-½.
    "chebyshev3": _chebyshev_model(N_("Chebyshev, K = 3"), order=3),
    "chebyshev2": _chebyshev_model(N_("Chebyshev, K = 2"), order=2),
    "first-order": FirstOrder(
        N_("First order"),
        r"\sigma(H W_0 + S H W_1)",
        nodes_only=True,
        norm="sym",
        self_loops=False,
        remedies=_ALL_REMEDIES,
        terms=2,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        pyg_equivalent=pyg_equivalents.first_order,
        sampling_obstacle="",
    ),
    "single": FirstOrder(
        N_("Single parameter"),
        r"\sigma((I + S) H W)",
        nodes_only=True,
        norm="sym",
        self_loops=False,
        remedies=_ALL_REMEDIES,
        vectors_per_edge=0,
        shortcuts=_PRUNED_AND_SPARSE,
        pyg_equivalent=pyg_equivalents.single_parameter,
        sampling_obstacle="",
    ),
    "sgc": SGC(
        "SGC",
        r"\hat A^K X W",
        remedies=_NO_REMEDIES,
        nodes_only=True,
        uses_linear_init=True,
        vectors_per_edge=0,
        shortcuts=Shortcuts(prune_nodes=True, sparse_features=True, precompute_aggregation=True),
        propagates_like_gcn=True,
        pyg_equivalent=pyg_equivalents.sgc,
        unused_settings=(*_HIDDEN_LAYER_SETTINGS, "hidden", *BASELINE_SETTINGS),
        sampling_obstacle=N_(
            "It multiplies the features by Â before training, which makes sampling unnecessary."
        ),
    ),
}

#: The baselines that use the graph alone.
GRAPH_ONLY_MODELS: dict[str, Model] = {
    "label-propagation": GraphOnlyModel(
        N_("Label propagation"),
        r"\alpha \hat A Y + (1 - \alpha) Y^{(0)}",
        remedies=_NO_REMEDIES,
        nodes_only=True,
        unused_settings=(*_NETWORK_SETTINGS, "hidden", "learning_rate", "p", "q"),
        sampling_obstacle=_HAS_NO_LAYERS,
    ),
    "node2vec": GraphOnlyModel(
        "Node2Vec",
        formula="",
        norm="sum",
        self_loops=False,
        remedies=_NO_REMEDIES,
        nodes_only=True,
        unused_settings=(*_NETWORK_SETTINGS, "alpha"),
        sampling_obstacle=_HAS_NO_LAYERS,
    ),
}
#: All that can be trained on nodes: the `MODELS`, and then the `GRAPH_ONLY_MODELS`.
ALL_MODELS: Mapping[str, Model] = ChainMap(GRAPH_ONLY_MODELS, MODELS)
