"""The ways to combine neighbours that a layer is compared with: the right one, and the usual wrong ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check.findings import Cause, Mistake
from gcn_core.learning.layer_check.graphs import PAIR, SmallGraph
from gcn_core.maths.operators import NORMALISATIONS, inverse_power

#: The powers a and b in D⁻ᵃ A D⁻ᵇ.
Powers = tuple[float, float]

_NORM_BY_POWERS = {(norm.receiver_power, norm.sender_power): name for name, norm in NORMALISATIONS.items()}
#: A factor that is missing on one side, a mean of normalised messages, or a sign that is missing in a power.
_SLIPPED_POWERS = [(0.5, 0), (0, 0.5), (1.5, 0.5), (-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (-1, 0), (-1, -1)]


class Loops(NamedTuple):
    """How often a self-loop counts among the messages and in the degree, and whether it is normalised."""

    in_messages: float = 1
    in_degrees: float = 1
    normalised: bool = True
    #: How often each other edge counts beside it.
    other_edges: float = 1


_RIGHT_LOOPS = Loops()
_WRONG_LOOPS = {
    Loops(0, 0): Cause.NO_LOOPS,
    Loops(0, 1): Cause.NO_LOOPS,
    Loops(1, 0): Cause.DEGREES_WITHOUT_LOOPS,
    Loops(1, 0, normalised=False): Cause.LOOPS_AFTER_NORMALISING,
    Loops(1, 1, normalised=False): Cause.LOOPS_NOT_NORMALISED,
    Loops(2, 2): Cause.LOOPS_TWICE,
    Loops(2, 1): Cause.LOOPS_TWICE,
    Loops(1, 2): Cause.LOOPS_TWICE_IN_DEGREES,
    Loops(other_edges=2): Cause.EDGES_TWICE,
}


class Kept(Enum):
    """Which messages a node keeps. Where they overwrite each other, the last in the edge list wins."""

    ALL = auto()
    #: The self-loops stand at the end of the edge list.
    OWN = auto()
    #: They stand at its start.
    LAST = auto()
    #: They are added in a step of their own.
    OWN_AND_LAST = auto()


@dataclass(frozen=True)
class Rule:
    """A way to combine neighbours on an undirected graph. The defaults are those of a GCN."""

    powers: Powers = (0.5, 0.5)
    loops: Loops = _RIGHT_LOOPS
    kept: Kept = Kept.ALL
    #: Whether the activation is applied to the messages, and not to their sum.
    activation_first: bool = False

    def matrix(self, graph: SmallGraph) -> Array:
        """Return the dense matrix that this rule has in place of Â.

        >>> Rule(powers=(0, 0), loops=Loops(2, 2)).matrix(PAIR)
        array([[2., 1.],
               [1., 2.]])
        """
        adjacency = self.loops.other_edges * graph.adjacency
        degrees = adjacency.sum(axis=1) + self.loops.in_degrees
        left, right = (np.ones(graph.n_nodes) * inverse_power(degrees, power) for power in self.powers)
        from_neighbours = left[:, None] * self.loops.other_edges * self._kept_edges(graph) * right
        from_itself = np.full(graph.n_nodes, float(self.loops.in_messages))
        if self.loops.normalised:
            from_itself *= left * right
        if self.kept is Kept.LAST:
            from_itself[adjacency.any(axis=1)] = 0
        return from_neighbours + np.diag(from_itself)

    @property
    def gain(self) -> float:
        """The factor by which it scales the features of two joined nodes, if both have the same."""
        return float(self.matrix(PAIR)[0].sum())

    def mistakes(self) -> Iterator[tuple[Mistake, "Rule"]]:
        """Yield each way in which it differs from a GCN, with the rule that repairs only that."""
        if self.powers != GCN_RULE.powers:
            yield _normalisation_mistake(self.powers), replace(self, powers=GCN_RULE.powers)
        if self.loops != GCN_RULE.loops:
            yield Mistake(_WRONG_LOOPS[self.loops]), replace(self, loops=GCN_RULE.loops)
        if self.kept is not Kept.ALL:
            cause = Cause.KEEPS_OWN_MESSAGE if self.kept is Kept.OWN else Cause.KEEPS_ONE_MESSAGE
            yield Mistake(cause), replace(self, kept=Kept.ALL)
        if self.activation_first:
            yield Mistake(Cause.ACTIVATION_FIRST), replace(self, activation_first=False)

    def _kept_edges(self, graph: SmallGraph) -> Array:
        """Return A without the edges whose messages are overwritten."""
        adjacency = graph.adjacency
        if self.kept is Kept.ALL:
            return adjacency
        kept = np.zeros_like(adjacency)
        if self.kept is not Kept.OWN:
            last_sender = {receiver: sender for sender, receiver in graph.edges}
            for receiver, sender in last_sender.items():
                kept[receiver, sender] = adjacency[receiver, sender]
        return kept


GCN_RULE = Rule()


@cache
def candidate_rules() -> list[Rule]:
    """Return all rules, those with the fewest mistakes first, so that the simplest explanation is found."""
    all_powers = dict.fromkeys([GCN_RULE.powers, *_NORM_BY_POWERS, *_SLIPPED_POWERS])
    rules = []
    for powers, loops, kept in product(all_powers, [GCN_RULE.loops, *_WRONG_LOOPS], Kept):
        rule = Rule(powers, loops, kept)
        if kept is Kept.ALL:
            rules += [rule, replace(rule, activation_first=True)]
        elif _can_overwrite(rule):
            rules.append(rule)
    return sorted(rules, key=lambda rule: len(list(rule.mistakes())))


def _can_overwrite(rule: Rule) -> bool:
    """Return whether a rule that loses messages is a likely one, and not another rule in disguise."""
    if rule.powers not in _NORM_BY_POWERS or rule.loops.in_messages not in (0, 1):
        return False
    if rule.loops.other_edges != 1:
        return False
    if rule.kept is Kept.OWN:
        return rule.loops.in_messages == 1 and rule.loops.normalised
    if rule.kept is Kept.LAST:
        return rule.loops == GCN_RULE.loops
    return True


def _normalisation_mistake(powers: Powers) -> Mistake:
    norm = _NORM_BY_POWERS.get(powers)
    if norm == "sum":
        return Mistake(Cause.SUMS)
    if norm:
        return Mistake(Cause.OTHER_NORMALISATION, {"norm": norm})
    receiver_power, sender_power = powers
    return Mistake(Cause.OTHER_POWERS, {"receiver": -receiver_power, "sender": -sender_power})
