"""A layer in three steps, each with its choices:

message     mᵢⱼ = M(hᵢ, hⱼ, wᵢⱼ)      for each edge j → i
aggregate   aᵢ = Σⱼ cᵢⱼ ⊙ mᵢⱼ          every aggregator is a choice of the coefficients c
update      hᵢ′ = U(hᵢ, aᵢ)
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import expit

from gcn_core.graphs.graph import Array
from gcn_core.maths.operators import Operator
from gcn_core.maths.trace import ACTIVATION_FUNCTIONS, glorot
from gcn_core.text.translation import N_

Weights = dict[str, Array]
_WIDTH = 2


@dataclass(frozen=True)
class LayerRule:
    """The defaults make σ(ÂHW)."""

    message: str = "copy"
    aggregate: str = "operator"
    update: str = "linear"
    activation: str = "relu"
    seed: int = 0
    #: W, where it has been typed. It is used if it has a row for each column of the aggregate.
    typed_weight: Array | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False)
class Edges:
    """The entries of Ã, with what travels along them. ``self_messages`` is each node's message to itself."""

    operator: Operator
    receivers: Array
    senders: Array
    messages: Array
    self_messages: Array

    def reduce_by_receiver(self, how: np.ufunc, values: Array, start: float) -> Array:
        totals = np.full((len(self.self_messages), *values.shape[1:]), start, dtype=float)
        how.at(totals, self.receivers, values)
        return totals


@dataclass(frozen=True, eq=False)
class LayerResult:
    """One layer, with a row of ``coefficients`` and ``terms`` for each edge."""

    edges: Edges
    coefficients: Array
    terms: Array
    aggregate: Array
    output: Array
    weights: Weights


@dataclass(frozen=True)
class StepChoice:
    title: str
    formula: str
    compute: Callable[..., Any]


def _mlp(receiver: Array, sender: Array, edge: Array, w: Weights) -> Array:
    return ACTIVATION_FUNCTIONS["relu"](np.column_stack([receiver, sender, edge]) @ w["M1"]) @ w["M2"]


def _mean(edges: Edges, w: Weights) -> Array:
    return 1 / np.bincount(edges.receivers)[edges.receivers, None]


def _max(edges: Edges, w: Weights) -> Array:
    """In each column, 1 for the first edge that brings the largest value, and 0 for the others."""
    largest = edges.reduce_by_receiver(np.maximum, edges.messages, -np.inf)[edges.receivers]
    numbers = np.where(edges.messages == largest, np.arange(len(largest))[:, None], len(largest))
    return (numbers == edges.reduce_by_receiver(np.minimum, numbers, np.inf)[edges.receivers]).astype(float)


def attention_scores(edges: Edges, w: Weights) -> Array:
    """As in GAT: LeakyReLU(a·mᵢⱼ + b·mᵢᵢ) for each edge."""
    scores = edges.messages @ w["a"] + (edges.self_messages @ w["b"])[edges.receivers]
    return np.maximum(scores, 0.2 * scores)


def _attention(edges: Edges, w: Weights) -> Array:
    """A softmax of the scores over each node's edges."""
    scores = attention_scores(edges, w)
    powers = np.exp(scores - edges.reduce_by_receiver(np.maximum, scores, -np.inf)[edges.receivers])
    return powers / edges.reduce_by_receiver(np.add, powers, 0)[edges.receivers]


def _operator(edges: Edges, w: Weights) -> Array:
    if not len(edges.senders):
        return np.zeros((0, 1))
    return edges.operator.matrix[edges.receivers, edges.senders][:, None]


def gru_gates(h: Array, aggregate: Array, w: Weights) -> tuple[Array, Array]:
    """How much of h is kept, z, and the candidate n that replaces the rest. As ``torch.nn.GRUCell``."""
    (reset_a, keep_a, new_a), (reset_h, keep_h, new_h) = (
        np.split(product, 3, axis=-1) for product in (aggregate @ w["Ga"], h @ w["Gh"])
    )
    return expit(keep_a + keep_h), np.tanh(new_a + expit(reset_a + reset_h) * new_h)


def _gru(h: Array, aggregate: Array, w: Weights, activation: str) -> Array:
    keep, candidate = gru_gates(h, aggregate, w)
    return keep * h + (1 - keep) * candidate


MESSAGES = {
    "copy": StepChoice(N_("The neighbour's features"), "h_j", lambda receiver, sender, edge, w: sender),
    "linear": StepChoice(N_("A linear map"), "h_j M", lambda receiver, sender, edge, w: sender @ w["M"]),
    "mlp": StepChoice(N_("An MLP of both ends"), r"\mathrm{MLP}(h_i, h_j, w_{ij})", _mlp),
}
AGGREGATORS = {
    "operator": StepChoice(N_("The operator Â"), r"\sum_j \hat A_{ij}\, m_{ij}", _operator),
    "sum": StepChoice(N_("Sum"), r"\sum_j m_{ij}", lambda edges, w: np.ones((len(edges.senders), 1))),
    "mean": StepChoice(N_("Mean"), r"\tfrac{1}{|N(i)|} \sum_j m_{ij}", _mean),
    "max": StepChoice(N_("Max"), r"\max_j\, m_{ij}", _max),
    "attention": StepChoice(N_("Attention"), r"\sum_j \alpha_{ij}\, m_{ij}", _attention),
}
UPDATES = {
    "linear": StepChoice(
        N_("Linear, then σ"), r"\sigma(a_i W)", lambda h, a, w, name: ACTIVATION_FUNCTIONS[name](a @ w["W"])
    ),
    "gru": StepChoice(N_("GRU"), r"\mathrm{GRU}(a_i, h_i)", _gru),
}


def small_weights(rule: LayerRule, n_features: int) -> Weights:
    """Seeded weights with one decimal, so that the room can check the arithmetic."""
    width = n_features if rule.message == "copy" else _WIDTH
    shapes = {
        "W": (width, _WIDTH),
        "M": (n_features, _WIDTH),
        "M1": (2 * n_features + 1, 4),
        "M2": (4, _WIDTH),
        "a": (width, 1),
        "b": (width, 1),
        "Ga": (width, 3 * n_features),
        "Gh": (n_features, 3 * n_features),
    }
    rng = np.random.default_rng(rule.seed)
    weights = {name: glorot(rng, *shape).round(1) for name, shape in shapes.items()}
    return weights | (
        {"W": rule.typed_weight} if rule.typed_weight is not None and len(rule.typed_weight) == width else {}
    )


def pass_messages(operator: Operator, h: Array, rule: LayerRule, only: Array | None = None) -> LayerResult:
    """With ``only``, the results are right for those nodes alone."""
    weights, entries = small_weights(rule, h.shape[1]), operator.adjacency.tocoo()
    if only is not None:
        wanted = np.isin(entries.row, only)
        entries = sp.coo_array(
            (entries.data[wanted], (entries.row[wanted], entries.col[wanted])), entries.shape
        )
    message = MESSAGES[rule.message].compute
    messages = message(h[entries.row], h[entries.col], entries.data, weights)
    edges = Edges(operator, entries.row, entries.col, messages, message(h, h, np.ones(len(h)), weights))
    coefficients = AGGREGATORS[rule.aggregate].compute(edges, weights)
    terms = coefficients * messages
    aggregate = edges.reduce_by_receiver(np.add, terms, 0)
    output = UPDATES[rule.update].compute(h, aggregate, weights, rule.activation)
    return LayerResult(edges, coefficients, terms, aggregate, output, weights)


def influence(operator: Operator, node: int, hops: int) -> list[Array]:
    """Row ``node`` of Â⁰, Â¹, …: how much of each node's input is in this node after so many layers."""
    rows = [np.eye(1, len(operator.degrees), node)[0]]
    for _ in range(hops):
        rows.append(rows[-1] @ operator.matrix)
    return rows
