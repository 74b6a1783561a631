"""What in a graph's features would mislead a training, and the graph with that mended."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import lgamma, log

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array, Graph

#: A column that reaches so many times the size of a small one is on another scale.
FAR_LARGER = 50
#: More columns than this, mostly 0 and none negative, are a bag of words, counted or weighted.
_WIDE = 100
_FEWEST_NUMBERED = 5
#: How many columns may be expected to match the labels by chance, for a match to count as a leak: in a table
#: with few columns that could, in one with more, and in a bag of words, whose rare words may mark a topic.
_FEW_RIVALS = 5
_CHANCE_AMONG_FEW, _CHANCE_AMONG_MANY, _CHANCE_AMONG_WORDS = 0.11, 1e-2, 1e-4


@dataclass(frozen=True)
class FeatureProblem:
    """Columns that are the ``label``, the ``id``, or on another ``scale``; or ``rows`` that are no counts."""

    kind: str
    columns: tuple[int, ...] = ()
    #: The largest size in those columns; or a value that is no word count.
    value: float = 0.0
    #: A small column, and its largest size.
    beside: tuple[int, float] = (0, 0.0)


def find_column_problems(graph: Graph) -> list[FeatureProblem]:
    if graph.features is None or not graph.features.nnz:
        return []
    label = _of_the_label(graph, graph.features)
    numbering = np.setdiff1d(_numbering(graph, graph.features), label)
    found = [
        FeatureProblem(kind, tuple(each.tolist()))
        for kind, each in (("label", label), ("id", numbering))
        if len(each)
    ]
    sizes = abs(graph.features).max(axis=0).toarray()
    rest = np.setdiff1d(np.flatnonzero(sizes), [*label, *numbering])
    if len(rest) > 1 and not _is_bag_of_words(graph.features):
        small = int(rest[np.argsort(sizes[rest], kind="stable")[len(rest) // 4]])
        if len(large := rest[sizes[rest] >= FAR_LARGER * sizes[small]]):
            found.append(
                FeatureProblem("scale", tuple(large.tolist()), sizes[large].max(), (small, sizes[small]))
            )
    return found


def find_row_problems(graph: Graph) -> list[FeatureProblem]:
    """For a recipe that scales each row to sum to 1."""
    if graph.features is None or _is_bag_of_words(graph.features) or (graph.features.data == 1).all():
        return []
    values = graph.features.data
    if len(odd := values[(values < 0) | (values != values.round())]):
        return [FeatureProblem("rows", value=odd[0])]
    return [] if _is_sparse(graph.features) else [FeatureProblem("rows", value=values.max())]


def fix_features(graph: Graph, concern: FeatureProblem) -> Graph:
    """Without the concern's columns; or, for ``scale``, with each column at mean 0 and variance 1.

    The columns of other concerns are not scaled, so that they are still recognised.
    """
    features = graph.inputs
    if concern.kind == "scale":
        used = np.unique(features.indices)  # The other columns are 0, and there may be very many of them.
        raw = features[:, used].toarray()
        values, varies = raw / np.maximum(abs(raw).max(axis=0), 1e-300), np.ptp(raw, axis=0) > 0
        values = (values - values.mean(axis=0)) * varies / np.where(varies, values.std(axis=0), 1)
        others = [c for each in find_column_problems(graph) if each.kind != "scale" for c in each.columns]
        scaled = sp.coo_array(np.where(np.isin(used, others), raw, values))
        spread = sp.csr_array((scaled.data, (scaled.row, used[scaled.col])), shape=features.shape)
        return replace(graph, features=spread)
    kept = np.setdiff1d(np.arange(features.shape[1]), concern.columns)
    names = tuple(graph.feature_names[c] for c in kept) if graph.feature_names else ()
    return replace(graph, features=features[:, kept] if len(kept) else None, feature_names=names)


def _of_the_label(graph: Graph, features: sp.csr_array) -> Array:
    """The columns that differ between classes and within none, where chance would hardly make them so.

    A class with a single member is left out, since every column is constant within it.
    """
    labels = np.full(graph.n_nodes, NO_LABEL) if graph.labels is None else graph.labels
    classes, sizes = np.unique(labels[labels != NO_LABEL], return_counts=True)
    nodes = np.flatnonzero(np.isin(labels, classes[sizes > 1]))
    _classes, first, place, sizes = np.unique(
        labels[nodes], return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        return np.array([], dtype=int)
    labelled = features[nodes]
    examples = labelled[first]
    within = (labelled != examples[place]).sum(axis=0)
    between = (examples != examples[np.zeros(len(first), int)]).sum(axis=0)
    matching = np.flatnonzero((within == 0) & (between > 0))
    if not len(matching):
        return matching

    # Only a column with no more values than there are classes had a chance of matching.
    n_values = _count_values(labelled)
    rivals = 1 + np.count_nonzero((n_values > 1) & (n_values <= len(sizes))) - len(matching)
    allowed = _CHANCE_AMONG_FEW if rivals <= _FEW_RIVALS else _CHANCE_AMONG_MANY
    if _is_bag_of_words(features):
        allowed = _CHANCE_AMONG_WORDS
    by_class = examples[:, matching].toarray().T
    log_chances = np.array([_log_chance_of_match(values, sizes) for values in by_class])
    return matching[log_chances + log(rivals) < log(allowed)]


def _log_chance_of_match(values: Array, sizes: Array) -> float:
    """The logarithm of the chance that a column, once shuffled, is still constant within each class.

    The column has `values` on classes of `sizes`. Classes of one size could also exchange their values.
    """
    nodes_by_value = [int(sizes[values == value].sum()) for value in np.unique(values)]
    exchanges = sum(_log_arrangements(Counter(values[sizes == size]).values()) for size in np.unique(sizes))
    return exchanges - _log_arrangements(nodes_by_value)


def _log_arrangements(counts: Iterable[int]) -> float:
    """The logarithm of the number of ways to order items that come in groups of these sizes."""
    counts = list(counts)
    return lgamma(sum(counts) + 1) - sum(lgamma(count + 1) for count in counts)


def _count_values(features: sp.csr_array) -> Array:
    """How many different values each column has, 0 among them."""
    n_rows, n_columns = features.shape
    entries = features.tocoo()
    order = np.lexsort((entries.data, entries.col))
    columns, values = entries.col[order], entries.data[order]
    is_new = (np.diff(columns, prepend=-1) != 0) | (np.diff(values, prepend=0) != 0)
    has_zero = np.bincount(columns, minlength=n_columns) < n_rows
    return np.bincount(columns[is_new], minlength=n_columns) + has_zero


def _numbering(graph: Graph, features: sp.csr_array) -> Array:
    """The columns that hold the nodes' names, or count the nodes."""
    n = graph.n_nodes
    full = np.flatnonzero(np.bincount(features.indices, minlength=features.shape[1]) >= n - 1)
    values = features[:, full].toarray().T
    names = np.array([float(name) if name.isdecimal() and len(name) < 16 else np.nan for name in graph.ids])
    counts = (np.diff(np.sort(values), axis=1) == 1).all(axis=1) & (n >= _FEWEST_NUMBERED)
    counts &= np.isin(values.min(axis=1), (0, 1)) | (np.diff(values, axis=1) == 1).all(axis=1)
    return full[counts | ((values == names).all(axis=1) & (n > 2))]


def _is_sparse(features: sp.csr_array) -> bool:
    return 2 * features.nnz < features.shape[0] * features.shape[1]


def _is_bag_of_words(features: sp.csr_array) -> bool:
    return features.shape[1] > _WIDE and _is_sparse(features) and bool((features.data > 0).all())
