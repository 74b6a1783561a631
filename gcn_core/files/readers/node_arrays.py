"""Read the arrays that have a row for each node: features, labels, names and splits.

They come from an .npz or .mat file, a data set's folder, a PyG object or the attributes of a graph's nodes.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import (
    Arrays,
    holds_integers,
    holds_reals,
    holds_text,
    name_with_shape,
    to_texts,
)
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.stored_splits import role_named_by, split_from_masks
from gcn_core.files.readers.vocabulary import (
    FEATURE_WORDS,
    LABEL_ARRAY_WORDS,
    NODE_LIST_WORDS,
    matching_names,
    split_words,
)
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

#: An array with one of these words in its name is not about all the nodes.
_OTHER_SUBJECTS = {"edge", "graph", "train", "val", "valid", "test"}


def node_array_names(arrays: Arrays, vocabulary: str) -> list[str]:
    """Return the arrays that a vocabulary matches and that could be about the nodes, with the best first."""
    names = [name for name in arrays if arrays[name].ndim and _OTHER_SUBJECTS.isdisjoint(split_words(name))]
    return matching_names(names, vocabulary)


def with_node_arrays(parsed: ParsedGraph, arrays: Arrays, log: ReadLog) -> ParsedGraph:
    """Add the arrays in which row i belongs to node i, and take them out of ``arrays``."""
    n_nodes = len(parsed.ids)

    def candidates(vocabulary: str) -> list[str]:
        return [name for name in node_array_names(arrays, vocabulary) if arrays[name].shape[0] == n_nodes]

    ids = parsed.ids
    columns = dict(parsed.columns)
    blocks = dict(parsed.feature_blocks)
    for name in candidates(FEATURE_WORDS):
        if holds_reals(arrays[name]):
            blocks["features"] = to_feature_block(arrays.pop(name), ids)
            break
    for name in candidates(LABEL_ARRAY_WORDS):
        classes = to_classes(arrays[name])
        if classes is not None:
            columns["class"] = classes
            del arrays[name]
            break
    for name in candidates(NODE_LIST_WORDS):
        if arrays[name].ndim == 1 and holds_text(arrays[name]) and len(set(arrays[name])) == n_nodes:
            ids = to_texts(arrays.pop(name)).tolist()
            break
    masks = {
        name: _to_mask(name, arrays.pop(name), n_nodes, log)
        for name in list(arrays)
        if role_named_by(name) and arrays[name].ndim in (1, 2) and holds_reals(arrays[name])
    }
    split = split_from_masks(masks, log) if masks else parsed.split
    return replace(parsed, ids=ids, columns=columns, feature_blocks=blocks, split=split)


def to_feature_block(features: Any, ids: list[str]) -> sp.csr_array:
    """Return the features as a sparse matrix (nodes, columns), and refuse any that is not finite."""
    block = sp.csr_array(features.reshape(len(ids), math.prod(features.shape[1:])), dtype=float)
    is_finite = np.isfinite(block.data)
    if not is_finite.all():
        node = block.tocoo().row[is_finite.argmin()]
        raise ExplorerError(_("A feature of node {name} is not a finite number.", name=ids[node]))
    return block


def to_classes(array: Any) -> list[str] | None:
    """Return each node's class as text, from a vector or from one-hot rows, or None if it is neither."""
    if array.ndim == 2 and array.shape[1] > 1:
        return _one_hot_to_classes(array) if holds_reals(array) else None
    vector = (array.toarray() if sp.issparse(array) else array).ravel()
    if len(vector) != array.shape[0]:
        return None
    distinct, positions = np.unique(vector, return_inverse=True)
    texts = np.full(len(distinct), "nan", dtype=object)
    is_known = distinct == distinct  # Only NaN differs from itself.
    if not (holds_text(distinct) or holds_integers(distinct[is_known])):
        return None
    texts[is_known] = to_texts(distinct[is_known])
    return texts[positions].tolist()


def _one_hot_to_classes(array: Any) -> list[str] | None:
    matrix = sp.csr_array(array, dtype=float)
    matrix.eliminate_zeros()
    n_hot = np.diff(matrix.indptr)
    if (n_hot > 1).any() or (matrix.data != 1).any():
        return None
    classes = np.full(len(n_hot), "", dtype=object)
    classes[n_hot == 1] = to_texts(matrix.indices)
    return classes.tolist()


def _to_mask(name: str, stored: Any, n_nodes: int, log: ReadLog) -> Array:
    """Return which nodes an array selects. It is a mask or a list of indices, or several side by side."""
    array = stored.toarray() if sp.issparse(stored) else stored
    is_binary = array.dtype.kind == "b" or bool(np.isin(array, (0, 1)).all())
    is_mask = is_binary and n_nodes in array.shape
    if array.ndim == 2:
        has_split_in_each_column = array.shape[0] == n_nodes if is_mask else array.shape[1] == 1
        splits = array.T if has_split_in_each_column else array
        array = splits[:1].ravel()
        notice = _("There are {n:,} stored splits; the first was used.", n=len(splits))
        if len(splits) > 1 and notice not in log.notices:
            log.notices.append(notice)
    if is_mask:
        return array.astype(bool)
    repeats_nodes = len(np.unique(array)) < len(array)
    are_indices = holds_integers(array) and bool(((array >= 0) & (array < n_nodes)).all())
    if array.dtype.kind == "b" or (is_binary and repeats_nodes) or not are_indices:
        raise ExplorerError(
            _(
                "“{name}” is neither a mask of {n:,} nodes nor a list of their indices, which count from 0.",
                name=name_with_shape(name, stored),
                n=n_nodes,
            )
        )
    return np.isin(np.arange(n_nodes), array)
