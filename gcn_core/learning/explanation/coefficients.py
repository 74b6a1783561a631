"""The record of a GAT's attention. This module does not import torch."""

from dataclasses import dataclass

from gcn_core.graphs.graph import Array


@dataclass(frozen=True, eq=False)
class Attention:
    """The attention coefficients of a trained GAT on the whole graph.

    Attributes
    ----------
    senders, receivers
        The two ends of each message, self-loops included. They are sorted by receiver.
    coefficients
        For each layer, an array (messages, heads). In each head, those of one receiver sum to 1.
    predicted_with_mean
        Each node's class according to the same weights, with a plain mean in place of the attention.
    """

    senders: Array
    receivers: Array
    coefficients: list[Array]
    predicted_with_mean: Array
