"""The models. Each is one object: its layer, its formula, the remedies that it takes, and its PyG twin.

Layers use only the methods of the tensors that they are handed, so this module loads without torch and menus
are quick. Every tensor has a leading axis of seeds: H is (seeds, nodes, width), and W is (seeds, in, out).
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh

from gcn_core.maths.remedies import INITIAL_SHARE, REMEDIES
from gcn_core.text.translation import N_

Weights = dict[str, Any]


@dataclass(frozen=True)
class LayerContext:
    """What layer ``k`` is handed. It computes only the first ``rows`` nodes: those that the next needs."""

    k: int
    rows: int
    a_hat: Any
    #: Takes H and W to Â H W, with whatever a remedy mixes in between.
    spread: Callable[[Any, Any], Any]
    drop: Callable[[Any], Any]


@dataclass(frozen=True)
class Model:
    """Â H W, or for one node:  hᵢ′ = Σⱼ Â[i, j] hⱼ W.  The network adds the bias and the activation."""

    title: str
    formula: str
    #: PyG's layer k from width a to width b, and its call, in the names of ``templates/parts.py.jinja``.
    pyg_equivalent: str = "gnn.GCNConv(a, b, normalize=False, bias=BIAS)"
    pyg_call: str = "layer(h, edges, weights)"
    #: The normalisation and self-loops that it always uses; None where the user's choice counts.
    norm: str | None = None
    self_loops: bool | None = None
    remedies: Collection[str] = tuple(REMEDIES)
    #: The remedy that it has when none is chosen.
    own_remedy: str = "none"
    #: How many hops a layer reaches, and how many weight matrices stand side by side in its W.
    reach: int = 1
    terms: int = 1
    #: Whether W starts as ``nn.Linear``'s does, and not as Glorot's.
    uses_linear_init: bool = False
    bias: bool = True

    #: Whether one product with Â is all that mixes the nodes.
    propagates_like_gcn = True
    #: Code that the twin needs.
    pyg_helper = ""
    #: Vectors kept for each edge, to judge the memory needed.
    per_edge = 0
    #: Whether a layer has a dense layer inside it, whose parameters' names start with ``inner.``.
    has_inner = False

    def matrix(self, a_hat: sp.csr_array) -> sp.csr_array:
        """What the layers multiply by."""
        return a_hat

    def more_weights(self, width: int, is_last: bool) -> dict[str, tuple[int, int]]:
        """The shapes of a layer's parameters other than W and the bias."""
        return {}

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        return at.spread(h, w["weight"])


class MLP(Model):
    """H W: each node by itself."""

    propagates_like_gcn = False

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        return h @ w["weight"]


class FirstOrder(Model):
    """H W₀ + Â H W₁, with W = [W₀ W₁]; or with one term, W₀ = W₁. With a mean as Â, this is GraphSAGE."""

    propagates_like_gcn = False

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        parts = w["weight"].chunk(self.terms, dim=-1)
        return (h @ parts[0])[:, : at.rows] + at.spread(h, parts[-1])


class Chebyshev(Model):
    """Σₖ Tₖ(L̃) H Wₖ, with W = [W₀ … W_K] and L̃ = 2 L / λ_max − I. Clenshaw's recurrence takes K products."""

    propagates_like_gcn = False

    def matrix(self, a_hat: sp.csr_array) -> sp.csr_array:
        """λ_max's upper bound, 2, serves where the graph is too small for the solver, or has only loops."""
        n, largest = a_hat.shape[0], 2.0
        laplacian = sp.eye_array(n) - a_hat
        joins_two_nodes = a_hat.count_nonzero() > np.count_nonzero(a_hat.diagonal())
        if n >= 3 and joins_two_nodes:
            start = np.random.default_rng(0).normal(size=n)
            largest = eigsh((laplacian + laplacian.T) / 2, 1, which="LA", v0=start, tol=1e-3)[0][0]
        return sp.csr_array(2 / largest * laplacian - sp.eye_array(n))

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        first, *middle, current = (h @ w["weight"]).chunk(self.terms, dim=-1)
        previous = 0
        for term in reversed(middle):
            current, previous = term + 2 * (at.a_hat @ current) - previous, current
        return (first + at.a_hat @ current - previous)[:, : at.rows]


class GCNII(Model):
    """An initial residual, times (1 − β) I + β W with β = log(0.5/k + 1): weights near the identity."""

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        identity = w["weight"].new_ones(h.shape[-1]).diag()
        return at.spread(h, identity.lerp(w["weight"], math.log(0.5 / at.k + 1)))


class GAT(Model):
    """Σⱼ α[i, j] hⱼ W for each head, side by side. α is a softmax of LeakyReLU(a·hⱼW + b·hᵢW) over j."""

    propagates_like_gcn = False
    per_edge = 3
    #: GAT's authors drop out H W too, and GATConv only the attention.
    pyg_helper = """def dropping_messages(layer):
    def drop(layer, inputs):
        inputs[-1]["x"] = tuple(F.dropout(side, DROPOUT, layer.training) for side in inputs[-1]["x"])
        return inputs

    layer.register_propagate_forward_pre_hook(drop)
    return layer"""

    def more_weights(self, width: int, is_last: bool) -> dict[str, tuple[int, int]]:
        heads = 1 if is_last else math.gcd(8, width)
        return dict.fromkeys(("attend_sender", "attend_receiver"), (heads, width // heads))

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        receivers, senders = at.a_hat.ends
        messages = (h @ w["weight"]).unflatten(-1, w["attend_sender"].shape[1:])
        of_sender, of_receiver = (
            (messages * w[name][:, None]).sum(dim=-1) for name in ("attend_sender", "attend_receiver")
        )
        scores = senders.gather(of_sender) + receivers.gather(of_receiver[:, : at.rows])
        alpha = receivers.softmax(scores.maximum(0.2 * scores))
        return receivers.add(at.drop(alpha)[..., None] * senders.gather(at.drop(messages))).flatten(2)


class GIN(Model):
    """MLP(hᵢ + Σⱼ hⱼ), with two dense layers: Xu et al.'s GIN with ε = 0. Edge weights play no part."""

    propagates_like_gcn = False
    has_inner = True

    def matrix(self, a_hat: sp.csr_array) -> sp.csr_array:
        return a_hat.sign()

    def layer(self, h: Any, w: Weights, at: LayerContext) -> Any:
        messages = h @ w["weight"]
        gathered = messages[:, : at.rows] + at.a_hat @ messages
        return (gathered + w.get("inner.bias", 0)).relu() @ w["inner.weight"]


def _chebyshev(title: str, order: int) -> Model:
    return Chebyshev(
        title, rf"\sigma(\sum_{{k=0}}^{{{order}}} T_k(\tilde L) H W_k)",
        f"ChebyshevConv(a, b, order={order}, bias=BIAS)", "layer(h, edges, weights)",
        "sym", False, ("none",), reach=order, terms=order + 1,
    )  # fmt: skip


_TWO_TERMS = "gnn.GraphConv(a, b, bias=BIAS)"
MODELS: dict[str, Model] = {
    "mlp": MLP(
        "MLP", r"\sigma(H W)", "nn.Linear(a, b, bias=BIAS)", "layer(h)", "sum", True, ("none",),
        reach=0, uses_linear_init=True,
    ),
    "gnn": Model(N_("Sum-GNN"), r"\sigma(\tilde A H W)", norm="sum", uses_linear_init=True, bias=False),
    "gcn": Model("GCN", r"\sigma(\hat A H W)"),
    "gat": GAT(
        "GAT", r"\sigma(\alpha(H)\, H W)",
        "dropping_messages(gnn.GATConv(a, b // (heads := math.gcd(8, b) if k < LAYERS else 1), heads, "
        "dropout=DROPOUT, add_self_loops=False, bias=BIAS))",
        "layer(h, edges)", "sum", remedies=("none",),
    ),
    "sage": FirstOrder(
        "GraphSAGE", r"\sigma(H W_0 + D^{-1} A H W_1)", _TWO_TERMS, norm="row", self_loops=False, terms=2
    ),
    "gin": GIN(
        "GIN", r"\sigma(\mathrm{MLP}(H + A H))",
        "gnn.GINConv(nn.Sequential(nn.Linear(a, b, bias=BIAS), nn.ReLU(), nn.Linear(b, b, bias=BIAS)))",
        "layer(h, edges)", "sum", False, ("none", "residual", "jumping"), uses_linear_init=True,
    ),
    "gcnii": GCNII(
        "GCNII", r"\sigma\big((0.9\,\hat A H + 0.1\,H^{(0)})((1-\beta_k) I + \beta_k W)\big)",
        f"gnn.GCN2Conv(a, {INITIAL_SHARE}, 0.5, k, normalize=False)", "layer(h, first, edges, weights)",
        remedies=("none",), own_remedy="initial", uses_linear_init=True, bias=False,
    ),
    # The other propagation rules of Kipf and Welling's Table 3, with S = D^-½ A D^-½.
    "chebyshev3": _chebyshev(N_("Chebyshev, K = 3"), 3),
    "chebyshev2": _chebyshev(N_("Chebyshev, K = 2"), 2),
    "first-order": FirstOrder(
        N_("First order"), r"\sigma(H W_0 + S H W_1)", _TWO_TERMS, norm="sym", self_loops=False, terms=2
    ),
    "single": FirstOrder(
        N_("Single parameter"), r"\sigma((I + S) H W)", pyg_call="layer(h, edges, weights) + layer.lin(h)",
        norm="sym", self_loops=False,
    ),
}  # fmt: skip
