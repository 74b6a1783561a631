"""Read a column of a node table that holds all of a node's features in one cell, such as "[1, 0, 1]"."""

import re

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import is_number, parse_numbers
from gcn_core.graphs.graph import Array, check_feature_count
from gcn_core.text.translation import _

_NUMBER = r"(?:[-+.\deE]+|nan|-?inf)"
_LIST_OF_NUMBERS = re.compile(
    rf"""
      [\[(]? \s* {_NUMBER} (?: [\s,;|]+ {_NUMBER} )*+ \s* [\])]?      # Brackets and commas are optional.
    | \[\]
    """,
    re.VERBOSE,
)
_LIST_ITEM = re.compile(r"[^\s,;|\[\]()]+")
_FEATURE_COLUMN_NAME = re.compile("feat|特征", re.IGNORECASE)
_TWO_BITS = re.compile("[01],[01]")


def read_packed_column(
    name: str, cells: Array, lines: Array, *, has_column_names: bool
) -> sp.csr_array | None:
    """Return the features in a column, with a row for each cell, or None if the cells hold no lists.

    Either each cell lists the same number of values, or each lists the indices of the features that are 1.
    """
    is_called_features = bool(_FEATURE_COLUMN_NAME.search(name))
    if not _are_lists(cells, is_called_features):
        return None
    rows = [_LIST_ITEM.findall(cell) for cell in cells]
    lengths = np.array(list(map(len, rows)))
    if lengths.max(initial=0) < 2:
        return None
    are_equally_long = len(set(lengths)) == 1
    if not are_equally_long and has_column_names and not is_called_features:
        return None

    items = np.array([item for row in rows for item in row], dtype=object)
    row_of_item = np.repeat(np.arange(len(rows)), lengths)
    values = _parse_items(items, lines[row_of_item])
    if are_equally_long:
        return sp.csr_array(values.reshape(len(rows), -1))
    are_indices = all(item.isdecimal() for item in items) and values.max() > 1
    if are_indices:
        check_feature_count(int(items[values.argmax()]) + 1)
        counts = sp.csr_array((np.ones(len(values)), (row_of_item, values.astype(int))))
        return sp.csr_array(counts > 0, dtype=float)
    odd_row = int((lengths != np.median(lengths).round()).argmax())
    raise ExplorerError(
        _(
            "Line {line} of the node table has another number of features than the rest: {n:,}.",
            line=lines[odd_row],
            n=lengths[odd_row],
        )
    )


def _are_lists(cells: Array, is_called_features: bool) -> bool:
    if is_called_features:
        return all(not cell or _LIST_OF_NUMBERS.fullmatch(cell) for cell in cells)
    # "1,5" is a number with a decimal comma, unless the whole column looks like pairs of bits.
    if all(map(is_number, cells)) and not all(map(_TWO_BITS.fullmatch, cells)):
        return False
    return all(map(_LIST_OF_NUMBERS.fullmatch, cells))


def _parse_items(items: Array, lines: Array) -> Array:
    """Parse the items of all the lists as finite numbers. ``lines`` has the line of each item."""

    def locate(position: int, problem: str) -> str:
        return _("Line {line} of the node table: {problem}", line=lines[position], problem=problem)

    values = parse_numbers(items, "point", locate).values
    is_finite = np.isfinite(values)
    if not is_finite.all():
        first_bad = int(is_finite.argmin())
        problem = _("a feature is “{text}”, and not a finite number.", text=items[first_bad])
        raise ExplorerError(locate(first_bad, problem))
    return values
