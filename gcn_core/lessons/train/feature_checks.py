"""Checks for features that would mislead a training, and their fixes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import lgamma, log

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array, Graph

#: A column that reaches this many times the size of a small one is on another scale.
_SCALE_RATIO = 50
#: More columns than this, mostly 0 and none negative, are a bag of words, counted or weighted.
_BAG_OF_WORDS_WIDTH = 100
#: With fewer nodes than this, a column may count them by coincidence.
_MIN_NUMBERED_NODES = 5
#: A node's name is compared with a column only up to this many digits, which a float holds exactly.
_MAX_NAME_DIGITS = 15
#: A match with the labels counts as a leak if fewer columns than these would be expected to match by chance.
#: The first holds where few columns could match, the second where more could, and the third in a bag of
#: words, whose rare words may well mark a topic.
_CHANCE_AMONG_FEW = 0.11
_CHANCE_AMONG_MANY = 1e-2
_CHANCE_AMONG_WORDS = 1e-4
#: Up to this many columns that could match are few.
_FEW_CANDIDATES = 5


@dataclass(frozen=True)
class FeatureProblem:
    """One way in which a graph's features would mislead a training."""

    #: Some columns give the "label" away, only hold the node's "id", or are on another "scale". Or the
    #: "rows" are no word counts, although the recipe scales them as such.
    kind: str
    columns: tuple[int, ...] = ()
    #: For "scale", the largest size in those columns. For "rows", a value that is no word count.
    value: float = 0.0
    #: For "scale", a small column to compare them with, and the largest size in it.
    small_column: int = 0
    small_value: float = 0.0


def find_column_problems(graph: Graph) -> list[FeatureProblem]:
    """Return the columns that give the labels away, that number the nodes, or that drown the others."""
    features = graph.features
    if features is None or not features.nnz:
        return []
    label_columns = _label_columns(graph, features)
    id_columns = np.setdiff1d(_id_columns(graph, features), label_columns)
    problems = []
    if len(label_columns):
        problems.append(FeatureProblem("label", tuple(label_columns.tolist())))
    if len(id_columns):
        problems.append(FeatureProblem("id", tuple(id_columns.tolist())))

    sizes = abs(features).max(axis=0).toarray()
    others = np.setdiff1d(np.flatnonzero(sizes), [*label_columns, *id_columns])
    if len(others) > 1 and not _is_bag_of_words(features):
        by_size = others[np.argsort(sizes[others], kind="stable")]
        small = int(by_size[len(others) // 4])  # the lower quartile
        large = others[sizes[others] >= _SCALE_RATIO * sizes[small]]
        if len(large):
            columns = tuple(large.tolist())
            problems.append(FeatureProblem("scale", columns, sizes[large].max(), small, sizes[small]))
    return problems


def find_row_problems(graph: Graph) -> list[FeatureProblem]:
    """Return a problem if the features are no word counts, for a recipe that scales rows to sum to 1."""
    features = graph.features
    if features is None or _is_bag_of_words(features) or (features.data == 1).all():
        return []
    values = features.data
    non_counts = values[(values < 0) | (values != values.round())]
    if len(non_counts):
        return [FeatureProblem("rows", value=non_counts[0])]
    if _is_sparse(features):
        return []
    return [FeatureProblem("rows", value=values.max())]


def fix_features(graph: Graph, problem: FeatureProblem) -> Graph:
    """Return the graph without the problem's columns or, for "scale", with its columns standardised."""
    if problem.kind == "scale":
        return replace(graph, features=_standardised_features(graph))
    kept = np.setdiff1d(np.arange(graph.inputs.shape[1]), problem.columns)
    features = graph.inputs[:, kept] if len(kept) else None
    names = tuple(graph.feature_names[column] for column in kept) if graph.feature_names else ()
    return replace(graph, features=features, feature_names=names)


def _standardised_features(graph: Graph) -> sp.csr_array:
    """Return the features with each column at mean 0 and variance 1.

    The columns that have another problem are not scaled, so that they are still recognised.
    """
    features = graph.inputs
    used = np.unique(features.indices)  # The other columns are 0, and there may be very many of them.
    raw = features[:, used].toarray()
    varies = np.ptp(raw, axis=0) > 0
    # Dividing by the largest size first keeps the variance from overflowing.
    values = raw / np.maximum(abs(raw).max(axis=0), 1e-300)
    values = (values - values.mean(axis=0)) * varies / np.where(varies, values.std(axis=0), 1)
    exempt: list[int] = []
    for problem in find_column_problems(graph):
        if problem.kind != "scale":
            exempt.extend(problem.columns)
    scaled = sp.coo_array(np.where(np.isin(used, exempt), raw, values))
    return sp.csr_array((scaled.data, (scaled.row, used[scaled.col])), shape=features.shape)


def _label_columns(graph: Graph, features: sp.csr_array) -> Array:
    """Return the columns that differ between classes and within none, where chance hardly explains that.

    A class with a single member is left out, since every column is constant within it.
    """
    labels = np.full(graph.n_nodes, NO_LABEL) if graph.labels is None else graph.labels
    classes, class_sizes = np.unique(labels[labels != NO_LABEL], return_counts=True)
    nodes = np.flatnonzero(np.isin(labels, classes[class_sizes > 1]))
    classes, first_members, class_of_node, class_sizes = np.unique(
        labels[nodes], return_index=True, return_inverse=True, return_counts=True
    )
    if len(classes) < 2:
        return np.array([], dtype=int)
    labelled = features[nodes]
    examples = labelled[first_members]
    differences_within = (labelled != examples[class_of_node]).sum(axis=0)
    differences_between = (examples != examples[np.zeros(len(classes), int)]).sum(axis=0)
    matching = np.flatnonzero((differences_within == 0) & (differences_between > 0))
    if not len(matching):
        return matching

    # Only a column with no more values than there are classes had a chance of matching.
    n_values = _count_values(labelled)
    n_candidates = 1 + np.count_nonzero((n_values > 1) & (n_values <= len(classes))) - len(matching)
    if _is_bag_of_words(features):
        allowed = _CHANCE_AMONG_WORDS
    elif n_candidates <= _FEW_CANDIDATES:
        allowed = _CHANCE_AMONG_FEW
    else:
        allowed = _CHANCE_AMONG_MANY
    values_by_class = examples[:, matching].toarray().T
    log_chances = np.array([_log_chance_of_match(values, class_sizes) for values in values_by_class])
    return matching[log_chances + log(n_candidates) < log(allowed)]


def _log_chance_of_match(values: Array, sizes: Array) -> float:
    """Return the logarithm of the chance that a column, once shuffled, is still constant within each class.

    The column has `values` on classes of `sizes`. Classes of one size could also exchange their values.
    """
    nodes_by_value = [int(sizes[values == value].sum()) for value in np.unique(values)]
    exchanges = sum(_log_arrangements(Counter(values[sizes == size]).values()) for size in np.unique(sizes))
    return exchanges - _log_arrangements(nodes_by_value)


def _log_arrangements(counts: Iterable[int]) -> float:
    """Return the logarithm of the number of ways to order items that come in groups of these sizes."""
    counts = list(counts)
    return lgamma(sum(counts) + 1) - sum(lgamma(count + 1) for count in counts)


def _count_values(features: sp.csr_array) -> Array:
    """Return how many different values each column has, 0 among them."""
    n_rows, n_columns = features.shape
    entries = features.tocoo()
    order = np.lexsort((entries.data, entries.col))
    columns, values = entries.col[order], entries.data[order]
    is_new = (np.diff(columns, prepend=-1) != 0) | (np.diff(values, prepend=0) != 0)
    has_zero = np.bincount(columns, minlength=n_columns) < n_rows
    return np.bincount(columns[is_new], minlength=n_columns) + has_zero


def _id_columns(graph: Graph, features: sp.csr_array) -> Array:
    """Return the columns that hold the nodes' names, or that count the nodes."""
    n = graph.n_nodes
    # Such a column has at most one 0.
    candidates = np.flatnonzero(np.bincount(features.indices, minlength=features.shape[1]) >= n - 1)
    values = features[:, candidates].toarray().T

    is_consecutive = (np.diff(np.sort(values), axis=1) == 1).all(axis=1)
    starts_at_0_or_1 = np.isin(values.min(axis=1), (0, 1))
    is_in_order = (np.diff(values, axis=1) == 1).all(axis=1)
    counts_nodes = is_consecutive & (starts_at_0_or_1 | is_in_order) & (n >= _MIN_NUMBERED_NODES)

    names = np.array([_name_as_number(name) for name in graph.ids])
    holds_names = (values == names).all(axis=1) & (n > 2)
    return candidates[counts_nodes | holds_names]


def _name_as_number(name: str) -> float:
    return float(name) if name.isdecimal() and len(name) <= _MAX_NAME_DIGITS else np.nan


def _is_sparse(features: sp.csr_array) -> bool:
    return 2 * features.nnz < features.shape[0] * features.shape[1]


def _is_bag_of_words(features: sp.csr_array) -> bool:
    is_wide = features.shape[1] > _BAG_OF_WORDS_WIDTH
    return is_wide and _is_sparse(features) and bool((features.data > 0).all())
