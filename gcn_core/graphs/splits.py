"""Decide which labelled nodes are for training, which for validation and which for testing.

A *rule* is text, so that a setting, a link and a flag can all hold it. It is `AUTOMATIC`, `FIFTH`, or three
percentages such as ``70/15/15``. A node is *marked* if the graph's own split already gives it a role.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.text.translation import _

#: This rule splits 60/20/20, unless the labels are too few to hold any out.
AUTOMATIC = "auto"
#: This rule trains on a fifth of each class. Built-in graphs, stored results and older saved scenes use it.
FIFTH = "fifth"
#: With fewer labels a class than this, on average, a small graph holds none out unless asked to.
FEW_LABELS = 10
#: From this many labels in all, the default shares hold however many classes there are.
_ENOUGH_LABELS = 20
ROLES = (Role.TRAIN, Role.VALIDATION, Role.TEST)
_DEFAULT_SHARES = "60/20/20"


def parse_split_rule(given: str | Sequence[float]) -> str:
    """Check a rule, and return it in its standard spelling.

    Parameters
    ----------
    given : str or sequence of float
        `AUTOMATIC`, `FIFTH`, or the shares for training, validation and testing, which add up to 100 or to 1.

    Returns
    -------
    str

    Raises
    ------
    ExplorerError
        If there are not three such shares, if one is negative, or if the first is 0.

    Examples
    --------
    >>> parse_split_rule("70, 15, 15"), parse_split_rule((0.8, 0, 0.2))
    ('70/15/15', '80/0/20')
    """
    if isinstance(given, str) and given in (AUTOMATIC, FIFTH):
        return given
    shares = _parse_numbers(given)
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


def _parse_numbers(given: str | Sequence[float]) -> list[float]:
    """Return the numbers in a text or a sequence, or an empty list if it holds anything else."""
    parts = re.split(r"[\s/,:%，]+", given.strip(" %")) if isinstance(given, str) else given
    try:
        return [float(part) for part in parts]
    except (TypeError, ValueError):
        return []


def marked_roles(graph: Graph) -> Array:
    """Return each node's `Role` as the graph itself gives it. A node without a label has none.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    ndarray of int, shape (n,)
        A new array, which the caller may change.

    Examples
    --------
    >>> graph = Graph(("a", "b"), np.eye(2), labels=[0, NO_LABEL], classes=("cat",), split=[3, 3])
    >>> marked_roles(graph).tolist()
    [3, 0]
    """
    if graph.split is None or graph.labels is None:
        return np.zeros(graph.n_nodes, dtype=np.int8)
    return np.where(graph.labels == NO_LABEL, Role.UNUSED, graph.split)


def has_few_labels(graph: Graph) -> bool:
    """Return whether the classes that occur have fewer than `FEW_LABELS` nodes each, on average.

    Parameters
    ----------
    graph : Graph
        A graph with labels.

    Returns
    -------
    bool

    Examples
    --------
    >>> has_few_labels(Graph(("a", "b"), np.eye(2), labels=[0, 1], classes=("cat", "dog")))
    True
    """
    labels = np.asarray(graph.labels)
    known = labels[labels != NO_LABEL]
    return len(known) < FEW_LABELS * len(np.unique(known))


def has_complete_split(graph: Graph) -> bool:
    """Return whether the marks leave nothing to share out, as with a public split, so that no rule matters.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    bool
        True if some nodes are marked for training, and either some are held out or every label is marked.

    Examples
    --------
    >>> has_complete_split(Graph(("a", "b"), np.eye(2), labels=[0, 0], classes=("cat",), split=[1, 3]))
    True
    >>> has_complete_split(Graph(("a", "b"), np.eye(2), labels=[0, 0], classes=("cat",), split=[1, 0]))
    False
    """
    marks = marked_roles(graph)
    if not (marks == Role.TRAIN).any():
        return False
    holds_some_out = (marks > Role.TRAIN).any()
    marks_every_label = marks[graph.labels != NO_LABEL].all()
    return bool(holds_some_out or marks_every_label)


def completed_split(graph: Graph, rule: str) -> Array:
    """Give every labelled node a `Role`. The roles are drawn within each class, the same way every time.

    A role for which some nodes are marked gets exactly those nodes. The unmarked labels are shared among the
    other roles. A complete split is left alone.

    Parameters
    ----------
    graph : Graph
        A graph with labels.
    rule : str
        A rule as `parse_split_rule` returns it.

    Returns
    -------
    ndarray of int, shape (n,)

    Examples
    --------
    The second node is marked for testing, so the first is left for training.

    >>> graph = Graph(("a", "b"), np.eye(2), labels=[0, 0], classes=("cat",), split=[0, 3])
    >>> completed_split(graph, "60/20/20").tolist()
    [1, 3]
    """
    if has_complete_split(graph):
        return marked_roles(graph)
    if rule == FIFTH:
        return _split_by_fifths(graph)
    return _split_by_shares(graph, rule)


def _split_by_shares(graph: Graph, rule: str) -> Array:
    labels = np.asarray(graph.labels)
    split = marked_roles(graph)
    unmarked = np.flatnonzero((labels != NO_LABEL) & (split == Role.UNUSED))
    percentages = _DEFAULT_SHARES if rule == AUTOMATIC else rule
    shares = np.array(percentages.split("/"), dtype=float)
    role_has_marks = np.isin(ROLES, split)
    shares[role_has_marks] = 0
    needs_training_nodes = Role.TRAIN not in split
    is_tiny = has_few_labels(graph) and (labels != NO_LABEL).sum() < _ENOUGH_LABELS
    too_few_to_hold_out = rule == AUTOMATIC and needs_training_nodes and is_tiny
    if too_few_to_hold_out or not shares.any():
        split[unmarked] = Role.TRAIN
        return split

    exact_ends = len(unmarked) * shares.cumsum() / shares.sum()
    # Where a count falls halfway between two whole numbers, the odd node goes to the later role.
    ends = np.ceil(exact_ends - 0.5 - 1e-9).astype(int)
    if needs_training_nodes:
        n_classes = len(np.unique(labels[unmarked]))
        ends = np.maximum(ends, n_classes)
    order = unmarked[_stratified_order(labels[unmarked], each_class_first=needs_training_nodes)]
    for role, nodes in zip(ROLES, np.split(order, ends[:-1]), strict=True):
        split[nodes] = role
    return split


def _stratified_order(labels: Array, each_class_first: bool) -> Array:
    """Return a seeded order in which every stretch holds the classes in about their overall proportions.

    With ``each_class_first``, the order starts with one node of every class.
    """
    rng = np.random.default_rng(0)
    positions = np.zeros(len(labels))
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == label))
        positions[members] = (np.arange(len(members)) + 0.5) / len(members)
        if each_class_first:
            positions[members[0]] = 0
    return np.argsort(positions, kind="stable")


def _split_by_fifths(graph: Graph) -> Array:
    """Split by the rule `FIFTH`. Saved scenes and stored results depend on exactly the nodes that it chooses.

    Unless some nodes are marked for training, a fifth of each class's unmarked nodes train, and at least one.
    Of the others a third validate, and the rest test. Marks that leave no node to train on are dropped.
    """
    labels = np.asarray(graph.labels)
    split = marked_roles(graph)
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
