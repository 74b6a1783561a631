"""A layer as three steps, each of which can be chosen.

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

#: A layer's weight matrices by name, as `small_weights` describes them.
Weights = dict[str, Array]
#: The number of columns of a transformed message, and of the output of a linear update.
_OUTPUT_WIDTH = 2
_MLP_HIDDEN_WIDTH = 4
_LEAKY_RELU_SLOPE = 0.2


@dataclass(frozen=True)
class LayerRule:
    """The choices that make up a layer. The defaults give the GCN's layer, σ(ÂHW).

    Attributes
    ----------
    message, aggregate, update : str
        Keys of `MESSAGES`, `AGGREGATORS` and `UPDATES`.
    activation : str
        The σ of the linear update, as a key of `ACTIVATION_FUNCTIONS`.
    seed : int
        The seed of the random weights.
    typed_weight : ndarray or None
        A W that the user has typed. It is used if it has a row for each column of the aggregate.
    """

    message: str = "copy"
    aggregate: str = "operator"
    update: str = "linear"
    activation: str = "relu"
    seed: int = 0
    typed_weight: Array | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False)
class Edges:
    """The entries of Ã, with the messages that travel along them.

    Attributes
    ----------
    operator : Operator
    receivers, senders : ndarray of int, shape (edges,)
        The two ends of each edge. An undirected edge is listed once in each direction.
    messages : ndarray, shape (edges, width)
    self_messages : ndarray, shape (n, width)
        The message that each node would send to itself.
    """

    operator: Operator
    receivers: Array
    senders: Array
    messages: Array
    self_messages: Array

    def reduce_by_receiver(self, reduction: np.ufunc, values: Array, initial: float) -> Array:
        """Combine the rows of ``values``, one for each edge, into one row for each receiving node.

        ``reduction`` is a function such as ``np.add``. A node that receives nothing keeps ``initial``.
        """
        n_nodes = len(self.self_messages)
        totals = np.full((n_nodes, *values.shape[1:]), initial, dtype=float)
        reduction.at(totals, self.receivers, values)
        return totals


@dataclass(frozen=True, eq=False)
class LayerResult:
    """All that one message-passing layer has computed.

    Attributes
    ----------
    edges : Edges
    coefficients : ndarray, shape (edges, 1), or (edges, width) for the maximum
        The aggregator's coefficients cᵢⱼ.
    terms : ndarray, shape (edges, width)
        Each message times its coefficient.
    aggregate : ndarray, shape (n, width)
        The sum of the terms that each node receives.
    output : ndarray, with one row for each node
    weights : dict of str to ndarray
    """

    edges: Edges
    coefficients: Array
    terms: Array
    aggregate: Array
    output: Array
    weights: Weights


@dataclass(frozen=True)
class StepChoice:
    """One way to do one of the three steps, with its name on screen and its formula in LaTeX."""

    title: str
    formula: str
    compute: Callable[..., Any]


# Messages. Each argument but the weights has one row or entry for each edge.


def _copy_message(receiver: Array, sender: Array, edge_weight: Array, w: Weights) -> Array:
    return sender


def _linear_message(receiver: Array, sender: Array, edge_weight: Array, w: Weights) -> Array:
    return sender @ w["M"]


def _mlp_message(receiver: Array, sender: Array, edge_weight: Array, w: Weights) -> Array:
    inputs = np.column_stack([receiver, sender, edge_weight])
    hidden = ACTIVATION_FUNCTIONS["relu"](inputs @ w["M1"])
    return hidden @ w["M2"]


# Aggregators. Each returns one row of coefficients for each edge.


def _operator_coefficients(edges: Edges, w: Weights) -> Array:
    if not len(edges.senders):
        return np.zeros((0, 1))
    return edges.operator.matrix[edges.receivers, edges.senders][:, None]


def _sum_coefficients(edges: Edges, w: Weights) -> Array:
    return np.ones((len(edges.senders), 1))


def _mean_coefficients(edges: Edges, w: Weights) -> Array:
    n_received = np.bincount(edges.receivers)
    return 1 / n_received[edges.receivers, None]


def _max_coefficients(edges: Edges, w: Weights) -> Array:
    """Return, in each column, 1 for the first edge that brings a node its largest value, and otherwise 0."""
    n_edges = len(edges.receivers)
    largest = edges.reduce_by_receiver(np.maximum, edges.messages, initial=-np.inf)
    is_largest = edges.messages == largest[edges.receivers]
    candidates = np.where(is_largest, np.arange(n_edges)[:, None], n_edges)
    first_candidate = edges.reduce_by_receiver(np.minimum, candidates, initial=np.inf)
    return (candidates == first_candidate[edges.receivers]).astype(float)


def attention_scores(edges: Edges, w: Weights) -> Array:
    """Return GAT's score for each edge j → i, which is LeakyReLU(a·mᵢⱼ + b·mᵢᵢ).

    Parameters
    ----------
    edges : Edges
    w : dict of str to ndarray
        The weights, of which ``a`` and ``b``, of shape (width, 1), are used.

    Returns
    -------
    ndarray, shape (edges, 1)
        The scores before the softmax.

    Examples
    --------
    >>> from gcn_core import Graph, build_operator
    >>> operator = build_operator(Graph.from_edges([(1, 2)]), self_loops=False)
    >>> edges = pass_messages(operator, np.array([[1], [3]]), LayerRule()).edges
    >>> attention_scores(edges, {"a": np.array([[1]]), "b": np.array([[-1]])}).ravel()
    array([ 2. , -0.4])
    """
    sender_scores = edges.messages @ w["a"]
    receiver_scores = edges.self_messages @ w["b"]
    scores = sender_scores + receiver_scores[edges.receivers]
    return np.maximum(scores, _LEAKY_RELU_SLOPE * scores)


def _attention_coefficients(edges: Edges, w: Weights) -> Array:
    """Return the softmax of the attention scores over the edges into each node."""
    scores = attention_scores(edges, w)
    largest = edges.reduce_by_receiver(np.maximum, scores, initial=-np.inf)
    exponentials = np.exp(scores - largest[edges.receivers])
    totals = edges.reduce_by_receiver(np.add, exponentials, initial=0)
    return exponentials / totals[edges.receivers]


# Updates. Each returns one row for each node.


def _linear_update(h: Array, aggregate: Array, w: Weights, activation: str) -> Array:
    return ACTIVATION_FUNCTIONS[activation](aggregate @ w["W"])


def gru_gates(h: Array, aggregate: Array, w: Weights) -> tuple[Array, Array]:
    """Return the update gate z and the candidate state n of a GRU, as ``torch.nn.GRUCell`` computes them.

    The new state is z ⊙ h + (1 − z) ⊙ n.

    Parameters
    ----------
    h : ndarray, shape (..., f)
        The previous state.
    aggregate : ndarray, shape (..., width)
        The GRU's input.
    w : dict of str to ndarray
        The weights, of which ``Ga``, of shape (width, 3f), and ``Gh``, of shape (f, 3f), are used.

    Returns
    -------
    keep : ndarray, shape (..., f)
        z, the share of h that is kept.
    candidate : ndarray, shape (..., f)
        n, which replaces the rest.

    Examples
    --------
    >>> gru_gates(np.ones(1), np.ones(1), {"Ga": np.zeros((1, 3)), "Gh": np.zeros((1, 3))})
    (array([0.5]), array([0.]))
    """
    reset_a, keep_a, candidate_a = np.split(aggregate @ w["Ga"], 3, axis=-1)
    reset_h, keep_h, candidate_h = np.split(h @ w["Gh"], 3, axis=-1)
    reset = expit(reset_a + reset_h)
    keep = expit(keep_a + keep_h)
    candidate = np.tanh(candidate_a + reset * candidate_h)
    return keep, candidate


def _gru_update(h: Array, aggregate: Array, w: Weights, activation: str) -> Array:
    keep, candidate = gru_gates(h, aggregate, w)
    return keep * h + (1 - keep) * candidate


MESSAGES = {
    "copy": StepChoice(N_("The neighbour's features"), "h_j", _copy_message),
    "linear": StepChoice(N_("A linear map"), "h_j M", _linear_message),
    "mlp": StepChoice(N_("An MLP of both nodes"), r"\mathrm{MLP}(h_i, h_j, w_{ij})", _mlp_message),
}
AGGREGATORS = {
    "operator": StepChoice(N_("Sum weighted by Â"), r"\sum_j \hat A_{ij}\, m_{ij}", _operator_coefficients),
    "sum": StepChoice(N_("Sum"), r"\sum_j m_{ij}", _sum_coefficients),
    "mean": StepChoice(N_("Mean"), r"\tfrac{1}{|N(i)|} \sum_j m_{ij}", _mean_coefficients),
    "max": StepChoice(N_("Max"), r"\max_j\, m_{ij}", _max_coefficients),
    "attention": StepChoice(N_("Attention"), r"\sum_j \alpha_{ij}\, m_{ij}", _attention_coefficients),
}
UPDATES = {
    "linear": StepChoice(N_("Linear layer, then σ"), r"\sigma(a_i W)", _linear_update),
    "gru": StepChoice(N_("GRU"), r"\mathrm{GRU}(a_i, h_i)", _gru_update),
}


def small_weights(rule: LayerRule, n_features: int) -> Weights:
    """Return seeded weights with one decimal, so that a class can check the arithmetic by hand.

    Parameters
    ----------
    rule : LayerRule
    n_features : int
        The number of columns of H.

    Returns
    -------
    dict of str to ndarray
        ``W`` is for the linear update, ``M`` for the linear message, ``M1`` and ``M2`` for the MLP, ``a`` and
        ``b`` for attention, and ``Ga`` and ``Gh`` for the GRU. All are there, whichever the rule uses.

    Examples
    --------
    >>> small_weights(LayerRule(), n_features=3)["W"].shape
    (3, 2)
    """
    message_width = n_features if rule.message == "copy" else _OUTPUT_WIDTH
    shapes = {
        "W": (message_width, _OUTPUT_WIDTH),
        "M": (n_features, _OUTPUT_WIDTH),
        "M1": (2 * n_features + 1, _MLP_HIDDEN_WIDTH),
        "M2": (_MLP_HIDDEN_WIDTH, _OUTPUT_WIDTH),
        "a": (message_width, 1),
        "b": (message_width, 1),
        "Ga": (message_width, 3 * n_features),
        "Gh": (n_features, 3 * n_features),
    }
    rng = np.random.default_rng(rule.seed)
    weights = {name: glorot(rng, *shape).round(1) for name, shape in shapes.items()}
    if rule.typed_weight is not None and len(rule.typed_weight) == message_width:
        weights["W"] = rule.typed_weight
    return weights


def pass_messages(operator: Operator, h: Array, rule: LayerRule, only: Array | None = None) -> LayerResult:
    """Apply one layer: compute the messages, aggregate them, and update each node.

    Parameters
    ----------
    operator : Operator
        Messages travel along the entries of its Ã.
    h : ndarray, shape (n, f)
    rule : LayerRule
    only : ndarray of int, optional
        If given, only the edges into these nodes are used, so the results are right for these nodes alone.

    Returns
    -------
    LayerResult

    Examples
    --------
    >>> from gcn_core import Graph, build_operator
    >>> path = build_operator(Graph.from_edges([(1, 2), (2, 3)]))
    >>> pass_messages(path, np.array([[5], [1], [2]]), LayerRule(aggregate="max")).aggregate.ravel()
    array([5., 5., 2.])
    """
    weights = small_weights(rule, h.shape[1])
    entries = operator.adjacency.tocoo()
    if only is not None:
        is_wanted = np.isin(entries.row, only)
        ends = (entries.row[is_wanted], entries.col[is_wanted])
        entries = sp.coo_array((entries.data[is_wanted], ends), shape=entries.shape)
    receivers, senders = entries.row, entries.col

    compute_messages = MESSAGES[rule.message].compute
    messages = compute_messages(h[receivers], h[senders], entries.data, weights)
    self_messages = compute_messages(h, h, np.ones(len(h)), weights)
    edges = Edges(operator, receivers, senders, messages, self_messages)

    coefficients = AGGREGATORS[rule.aggregate].compute(edges, weights)
    terms = coefficients * messages
    aggregate = edges.reduce_by_receiver(np.add, terms, initial=0)

    output = UPDATES[rule.update].compute(h, aggregate, weights, rule.activation)
    return LayerResult(edges, coefficients, terms, aggregate, output, weights)


def influence(operator: Operator, node: int, hops: int) -> list[Array]:
    """Return how much of each node's input has reached one node after 0, 1, 2, … layers.

    Parameters
    ----------
    operator : Operator
    node : int
        The index of the receiving node.
    hops : int
        The largest number of layers.

    Returns
    -------
    list of ndarray, each of shape (n,)
        Row ``node`` of Âᵏ, for k from 0 to ``hops``.

    Examples
    --------
    >>> from gcn_core import Graph, build_operator
    >>> mean = build_operator(Graph.from_edges([(1, 2), (2, 3)]), "row", self_loops=False)
    >>> influence(mean, node=0, hops=2)
    [array([1., 0., 0.]), array([0., 1., 0.]), array([0.5, 0. , 0.5])]
    """
    one_hot = np.eye(1, len(operator.degrees), k=node)[0]
    rows = [one_hot]
    for _ in range(hops):
        rows.append(rows[-1] @ operator.matrix)
    return rows
