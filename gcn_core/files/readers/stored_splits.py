"""Read which nodes are for training, validation and testing."""

import numpy as np

from gcn_core.files.readers.notices import quote_names
from gcn_core.files.readers.parsed import Columns, ReadLog
from gcn_core.files.readers.vocabulary import split_words
from gcn_core.graphs.graph import Array, Role
from gcn_core.text.translation import _, ngettext

_ROLE_BY_WORD = {
    "train": Role.TRAIN,
    "training": Role.TRAIN,
    "val": Role.VALIDATION,
    "valid": Role.VALIDATION,
    "validation": Role.VALIDATION,
    "test": Role.TEST,
    "testing": Role.TEST,
}
#: The words that stand beside a role in a name such as "train_mask" or "idx_test".
_SELECTION_WORDS = {"mask", "idx", "index", "indice", "id", "nid", "node", "split", "set"}
_MASK_CELLS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


def role_named_by(name: str) -> Role | None:
    """Return the role of the nodes that an array or a column selects, or None if it is not called so."""
    words = [word for word in split_words(name) if not word.isdecimal()]
    others = [word for word in words if word.removesuffix("s") not in _SELECTION_WORDS]
    return _ROLE_BY_WORD.get(others[0]) if len(others) == 1 else None


def split_from_masks(masks: dict[str, Array], log: ReadLog) -> Array | None:
    """Return each node's `Role` from masks of shape (n,), by their names, or None if they select no node."""
    mask_of_role: dict[Role | None, str] = {}
    for name in masks:
        mask_of_role.setdefault(role_named_by(name), name)
    used = mask_of_role.values()
    if len(used) < len(masks):
        log.notices.append(
            _("Of several stored splits, the first was used: {names}.", names=quote_names(used))
        )

    n_roles = sum(masks[name].astype(int) for name in used)
    n_overlapping = int(np.count_nonzero(n_roles > 1))
    if n_overlapping:
        log.notices.append(
            ngettext(
                "The stored splits overlap in {n:,} node. "
                "A node keeps one role: testing before validation, and validation before training.",
                "The stored splits overlap in {n:,} nodes. "
                "A node keeps one role: testing before validation, and validation before training.",
                n_overlapping,
            )
        )
    split = np.max([masks[name] * role for role, name in mask_of_role.items()], axis=0)
    return split if split.any() else None


def take_split(columns: Columns, log: ReadLog) -> tuple[Array | None, set[str]]:
    """Take out the column "split", or else masks such as "train_mask". Return the roles and those masks."""
    roles = _ROLE_BY_WORD | {"": Role.UNUSED}
    for name in columns:
        if name.casefold() == "split" and all(cell.casefold() in roles for cell in set(columns[name])):
            return np.array([roles[cell.casefold()] for cell in columns.pop(name)]), set()
    masks = {}
    for name in [name for name in columns if role_named_by(name)]:
        if all(cell.casefold() in _MASK_CELLS for cell in set(columns[name])):
            masks[name] = np.array([_MASK_CELLS[cell.casefold()] for cell in columns.pop(name)])
    return split_from_masks(masks, log) if masks else None, set(masks)
