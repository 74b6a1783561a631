"""What an explanation of one prediction finds, and what a GAT's attention is like."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.learning.explanation.coefficients import Attention
from gcn_core.learning.explanation.effects import Change, Effects

#: A change of a probability by less than this, a tenth of a percentage point, is called none.
NEGLIGIBLE = 1e-3
#: A coefficient is close to that of a plain mean if it differs from it by less than this share of it.
CLOSE_TO_MEAN = 0.25
#: Attention is nearly uniform if at least this share of its coefficients are that close.
_NEARLY_UNIFORM = 0.9
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Strongest:
    """The positions of the largest positive and the largest negative value, unless they are negligible."""

    supporting: int | None
    opposing: int | None

    @classmethod
    def of(cls, values: Array) -> "Strongest":
        """Look at the effects of some edges, or at the contributions of some features."""
        supporting = int(values.argmax()) if (values >= NEGLIGIBLE).any() else None
        opposing = int(values.argmin()) if (values <= -NEGLIGIBLE).any() else None
        return cls(supporting, opposing)


@dataclass(frozen=True, eq=False)
class WhatIf:
    """A node's probabilities before and after some edges and features are taken away."""

    change: Change
    before: Array
    after: Array
    #: The sum of the edges' own effects. It is None unless several edges, all tried, are the whole change.
    sum_of_effects: float | None

    @classmethod
    def of(cls, effects: Effects, change: Change, after: Array) -> "WhatIf":
        """Hold the probabilities after a change against the explanation of those before it."""
        is_removed = np.isin(effects.edges, change.edges)
        can_be_summed = not change.features and is_removed.sum() == len(change.edges) > 1
        total = float(effects.edge_effects[is_removed].sum()) if can_be_summed else None
        return cls(change, effects.probabilities, after, total)

    @property
    def effect(self) -> float:
        """How much probability the class that was predicted has lost."""
        predicted = self.before.argmax()
        return float(self.before[predicted] - self.after[predicted])


@dataclass(frozen=True)
class AttentionWorth:
    """How far a GAT's attention is from a plain mean, and what that does for its accuracy."""

    #: The share of all coefficients that are close to a mean's. It is None if no node has two to choose from.
    close_share: float | None
    accuracy: float
    accuracy_with_mean: float
    #: 1 if attention is clearly better than the mean, −1 if it is clearly worse, and otherwise 0.
    sign: int

    @classmethod
    def of(cls, attention: Attention, predicted: Array, labels: Array, nodes: Array) -> "AttentionWorth":
        """Measure all layers and heads, and compare the predictions on these nodes by McNemar's test."""
        n_messages = np.bincount(attention.receivers)[attention.receivers]
        ratios = (np.hstack(attention.coefficients) * n_messages[:, None])[n_messages > 1]
        close_share = float((abs(ratios - 1) < CLOSE_TO_MEAN).mean()) if ratios.size else None

        is_right = predicted[nodes] == labels[nodes]
        is_right_with_mean = attention.predicted_with_mean[nodes] == labels[nodes]
        gained = int((is_right & ~is_right_with_mean).sum())
        lost = int((~is_right & is_right_with_mean).sum())
        is_clear = gained != lost and 2 * bdtr(min(gained, lost), gained + lost, 0.5) < _SIGNIFICANCE
        sign = int(np.sign(gained - lost)) if is_clear else 0
        return cls(close_share, float(is_right.mean()), float(is_right_with_mean.mean()), sign)

    @property
    def is_nearly_uniform(self) -> bool:
        """Whether nearly all coefficients are close to those of a plain mean."""
        return self.close_share is not None and self.close_share >= _NEARLY_UNIFORM


@dataclass(frozen=True)
class AttentionShares:
    """Where the labelled nodes' attention goes on average, beside where a plain mean's weights go.

    Both map the kinds of sender that occur to their shares: ``itself``, ``same``, ``other``, ``unlabelled``.
    """

    attention: dict[str, float]
    mean: dict[str, float]

    @classmethod
    def of(cls, attention: Attention, coefficients: Array, labels: Array) -> "AttentionShares":
        """Add up these coefficients, one for each message, by the sender's class."""
        senders, receivers = attention.senders, attention.receivers
        kinds = np.select(
            [senders == receivers, labels[senders] == NO_LABEL, labels[senders] == labels[receivers]],
            ["itself", "unlabelled", "same"],
            default="other",
        )
        is_counted = labels[receivers] != NO_LABEL
        n_receivers = len(np.unique(receivers[is_counted]))
        equal_weights = 1 / np.bincount(receivers)[receivers]
        shares = cls({}, {})
        for kind in ("itself", "same", "other", "unlabelled"):
            messages = is_counted & (kinds == kind)
            if messages.any():
                shares.attention[kind] = float(coefficients[messages].sum() / n_receivers)
                shares.mean[kind] = float(equal_weights[messages].sum() / n_receivers)
        return shares
