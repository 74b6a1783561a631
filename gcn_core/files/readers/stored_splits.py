"""Read which nodes are for training, validation and testing."""

import re
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import Arrays, holds_integers, holds_reals, name_with_shape
from gcn_core.files.readers.notices import quote_names
from gcn_core.files.readers.parsed import Columns, ReadLog
from gcn_core.files.readers.vocabulary import NO_CLASS_VALUES, split_words
from gcn_core.graphs.graph import Array, Role
from gcn_core.text.translation import _, ngettext

_ROLE_BY_WORD = {
    "train": Role.TRAIN,
    "training": Role.TRAIN,
    "val": Role.VALIDATION,
    "valid": Role.VALIDATION,
    "validation": Role.VALIDATION,
    "dev": Role.VALIDATION,
    "test": Role.TEST,
    "testing": Role.TEST,
}
#: The words that stand beside a role in a name such as "train_mask" or "idx_test".
_SELECTION_WORDS = {"mask", "idx", "index", "indice", "id", "nid", "node", "split", "set"}
_SPLIT_NAME = re.compile(r"splits?[ _]?\d*", re.IGNORECASE)
_MASK_CELLS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


def role_named_by(name: str) -> Role | None:
    """Return the role of the nodes that an array or a column selects, or None if it is not called so."""
    words = [word for word in split_words(name) if not word.isdecimal() and word != "is"]
    others = [word for word in words if word.removesuffix("s") not in _SELECTION_WORDS]
    return _ROLE_BY_WORD.get(others[0]) if len(others) == 1 else None


def _split_from_masks(masks: dict[str, Array], log: ReadLog) -> Array | None:
    """Return each node's `Role` from masks of shape (n,), by their names, or None if they select no node."""
    mask_of_role: dict[Role | None, str] = {}
    for name in masks:
        mask_of_role.setdefault(role_named_by(name), name)
    used = mask_of_role.values()
    if len(used) < len(masks):
        log.add(_("Of several stored splits, the first was used: {names}.", names=quote_names(used)))

    n_overlapping = int(np.count_nonzero(sum(masks[name].astype(int) for name in used) > 1))
    if n_overlapping:
        log.add(
            ngettext(
                "The stored splits overlap in {n:,} node.",
                "The stored splits overlap in {n:,} nodes.",
                n_overlapping,
            ),
            _("A node keeps one role: testing before validation, and validation before training."),
        )
    split = np.max([masks[name] * role for role, name in mask_of_role.items()], axis=0, initial=0)
    return split if split.any() else None


def take_split(columns: Columns, log: ReadLog) -> tuple[Array | None, set[str]]:
    """Take out the column "split", or else masks such as "train_mask". Return the roles and those masks."""
    roles = _ROLE_BY_WORD | dict.fromkeys([*NO_CLASS_VALUES, "unused"], Role.UNUSED)
    for name in filter(_SPLIT_NAME.fullmatch, columns):
        if all(cell.casefold() in roles for cell in set(columns[name])):
            return np.array([roles[cell.casefold()] for cell in columns.pop(name)]), set()
    masks = {}
    for name in [name for name in columns if role_named_by(name)]:
        if all(cell.casefold() in _MASK_CELLS for cell in set(columns[name])):
            masks[name] = np.array([_MASK_CELLS[cell.casefold()] for cell in columns.pop(name)])
    return _split_from_masks(masks, log), set(masks)


def take_split_arrays(arrays: Arrays, n_nodes: int, log: ReadLog, first_index: int) -> Array | None:
    """Take out arrays such as "train_mask" or "idx_test", and return each node's `Role` if they give any.

    Indices count from ``first_index``, unless one of them is 0.
    """
    names = [name for name, array in arrays.items() if array.ndim in (1, 2) and holds_reals(array)]
    stored = {name: arrays.pop(name) for name in names if role_named_by(name)}
    lack_zeros = all(
        not sp.issparse(array) and array.all() and array.dtype != bool for array in stored.values()
    )
    if first_index and stored and lack_zeros:
        log.add(_("The indices of the split were read as counting from 1."))
        stored = {name: array - 1 for name, array in stored.items()}
    return _split_from_masks(
        {name: _to_mask(name, array, n_nodes, log) for name, array in stored.items()}, log
    )


def _to_mask(name: str, stored: Any, n_nodes: int, log: ReadLog) -> Array:
    """Return which nodes an array selects. It is a mask or a list of indices, or several side by side."""
    array = stored.toarray() if sp.issparse(stored) else stored
    is_binary = array.dtype.kind == "b" or bool(np.isin(array, (0, 1)).all())
    is_mask = is_binary and n_nodes in array.shape
    if array.ndim == 2:
        has_split_in_each_column = array.shape[0] == n_nodes if is_mask else array.shape[1] == 1
        splits = array.T if has_split_in_each_column else array
        array = splits[:1].ravel()
        if len(splits) > 1:
            log.add(_("There are {n:,} stored splits; the first was used.", n=len(splits)))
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
