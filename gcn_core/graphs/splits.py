"""Decide which labelled nodes train, which validate and which are tested.

A *rule* is text, so that a setting, a link and a flag can all hold it. It is `AUTOMATIC`, `FIFTH`, or three
percentages such as ``70/15/15``.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.text.translation import _

#: 60/20/20, unless the labels are too few to hold any out.
AUTOMATIC = "auto"
#: A fifth of each class trains. Built-in graphs, stored results and older saved scenes are split this way.
FIFTH = "fifth"
#: With fewer labels a class than this, on average, none are held out unless the user asks for it.
FEW_LABELS = 10
ROLES = (Role.TRAIN, Role.VALIDATION, Role.TEST)
_DEFAULT_SHARES = "60/20/20"


def parse_split_rule(given: str | Sequence[float]) -> str:
    """Check a rule, and return it in its standard spelling.

    >>> split_rule("70, 15, 15"), split_rule((0.8, 0, 0.2))
    ('70/15/15', '80/0/20')
    """
    if isinstance(given, str) and given in (AUTOMATIC, FIFTH):
        return given
    try:
        parts = re.split(r"[\s/,:%，]+", given.strip(" %")) if isinstance(given, str) else given
        shares = [float(part) for part in parts]
    except (TypeError, ValueError):
        shares = []
    if math.isclose(sum(shares), 1):
        shares = [100 * share for share in shares]
    if len(shares) != len(ROLES) or not math.isclose(sum(shares), 100) or min(shares) < 0 or shares[0] == 0:
        raise ExplorerError(
            _(
                "A split is three shares for training, validation and testing that add up to 100, such as "
                "60/20/20. The first must be above 0."
            )
        )
    return "/".join(f"{share:.12g}" for share in shares)


def marked_roles(graph: Graph) -> Array:
    """Each node's `Role` as the graph gives it. A mark on a node without a label does not count."""
    if graph.split is None or graph.labels is None:
        return np.zeros(graph.n_nodes, np.int8)
    return np.where(graph.labels == NO_LABEL, Role.UNUSED, graph.split)


def has_few_labels(graph: Graph) -> bool:
    labels = np.asarray(graph.labels)
    known = labels[labels != NO_LABEL]
    return len(known) < FEW_LABELS * len(np.unique(known))


def has_complete_split(graph: Graph) -> bool:
    """Whether the marks leave nothing to share out, as with a public split, so that no rule matters."""
    marks = marked_roles(graph)
    if not (marks == Role.TRAIN).any():
        return False
    holds_some_out = (marks > Role.TRAIN).any()
    return bool(holds_some_out or marks[graph.labels != NO_LABEL].all())


def completed_split(graph: Graph, rule: str) -> Array:
    """Each node's `Role` in a labelled graph. It is drawn within each class, the same way every time.

    A role for which some nodes are marked gets exactly those nodes. The unmarked labels are shared among the
    other roles. A complete split is left alone.
    """
    if has_complete_split(graph):
        return marked_roles(graph)
    return _split_by_fifths(graph) if rule == FIFTH else _split_by_shares(graph, rule)


def _split_by_shares(graph: Graph, rule: str) -> Array:
    labels, split = np.asarray(graph.labels), marked_roles(graph)
    unmarked = np.flatnonzero((labels != NO_LABEL) & (split == Role.UNUSED))
    percentages = (_DEFAULT_SHARES if rule == AUTOMATIC else rule).split("/")
    shares = np.array(percentages, dtype=float)
    shares[np.isin(ROLES, split)] = 0
    needs_training_nodes = Role.TRAIN not in split
    too_few = rule == AUTOMATIC and needs_training_nodes and has_few_labels(graph)
    if too_few or not shares.any():
        split[unmarked] = Role.TRAIN
        return split

    # Where a count falls halfway between two whole numbers, the odd node goes to the later role.
    ends = np.ceil(len(unmarked) * shares.cumsum() / shares.sum() - 0.5 - 1e-9).astype(int)
    if needs_training_nodes:
        ends = np.maximum(ends, len(np.unique(labels[unmarked])))
    order = unmarked[_stratified_order(labels[unmarked], each_class_first=needs_training_nodes)]
    for role, nodes in zip(ROLES, np.split(order, ends[:-1]), strict=True):
        split[nodes] = role
    return split


def _stratified_order(labels: Array, each_class_first: bool) -> Array:
    """A seeded order in which every stretch holds the classes in about their overall proportions."""
    rng = np.random.default_rng(0)
    positions = np.zeros(len(labels))
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == label))
        positions[members] = (np.arange(len(members)) + 0.5) / len(members)
        if each_class_first:
            positions[members[0]] = 0
    return np.argsort(positions, kind="stable")


def _split_by_fifths(graph: Graph) -> Array:
    """Saved scenes and stored results depend on exactly the nodes that this chooses.

    Unless some nodes are marked for training, a fifth of each class's unmarked nodes train, and at least one.
    Of the others a third validate, and the rest test. Marks that leave no node to train on are dropped.
    """
    labels, split = np.asarray(graph.labels), marked_roles(graph)
    if not split.any() and has_few_labels(graph):
        return np.where(labels == NO_LABEL, Role.UNUSED, Role.TRAIN)
    if (split[labels != NO_LABEL] > Role.TRAIN).all():
        split[:] = Role.UNUSED
    has_training_nodes = Role.TRAIN in split
    rng = np.random.default_rng(0)
    for label in range(len(graph.classes)):
        members = rng.permutation(np.flatnonzero((labels == label) & (split == Role.UNUSED)))
        train_end = 0 if has_training_nodes else max(1, round(0.2 * len(members)))
        validation_end = train_end + round((len(members) - train_end) / 3)
        split[members] = Role.TEST
        split[members[:validation_end]] = Role.VALIDATION
        split[members[:train_end]] = Role.TRAIN
    return split
