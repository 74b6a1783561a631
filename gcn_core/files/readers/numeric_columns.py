"""Tell which columns of a node table hold numbers, and parse those. The work is linear in the cells."""

import re
from typing import Any, NamedTuple

import numpy as np

from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.numbers import are_numbers
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.packed_features import read_packed_column
from gcn_core.files.readers.parsed import MAX_SEPARATE_COLUMNS, Columns, ReadLog
from gcn_core.files.readers.vocabulary import LABEL_WORDS, MISSING_VALUES, find_names
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _, join_sentences, ngettext

_MAX_NAMED_FAULTS = 3
#: The columns of a saved graph that are never features, whatever they hold.
_RESERVED_NAME = re.compile(r"class\Z|attribute:|features:|class:")
_INTEGER = re.compile(r"-?\d+")


class _Fault(NamedTuple):
    """The first cell that keeps a column of numbers from being a feature."""

    column: int
    row: int


class _ColumnKinds(NamedTuple):
    #: The features of each column that packs several into a cell, by the column's position.
    packed: dict[int, Any]
    #: The columns that hold a number in every row.
    numeric: list[int]
    #: The faults of the columns that hold a number in most rows.
    faults: list[_Fault]
    #: Whether more than ``MAX_SEPARATE_COLUMNS`` hold nothing but numbers and gaps.
    is_wide: bool


def read_node_columns(
    grid: Grid, names: list[str], n_nodes: int, options: Options, log: ReadLog, *, has_column_names: bool
) -> tuple[Columns, dict[str, Any]]:
    """Read the columns of a node table as text and as numbers.

    Parameters
    ----------
    grid
        The table without its header and its ids.
    names
        The name of each column.
    n_nodes
        The number of rows of the results. The nodes that the table lacks come last.

    Returns
    -------
    columns
        The columns as text. Packed features and those of a wide table are left out.
    feature_blocks
        The columns that can be features, each as a dense or sparse matrix.
    """
    check_table_size(n_nodes, len(names))
    n_absent = n_nodes - grid.n_rows
    kinds = _classify_columns(grid, names, options, has_column_names)
    values = _parse_columns(grid, kinds.numeric, options, log)
    label_columns = set(find_names(names, LABEL_WORDS)) if has_column_names else {len(names) - 1}

    faults = [fault for fault in kinds.faults if fault.column not in label_columns]
    faults += _non_finite_cells(kinds.numeric, values)
    _notice_faults(grid, names, sorted(faults), log)

    # Zeros are a fair filling in a bag of words, but not in a few measurements such as ages.
    fills_with_zeros = kinds.is_wide or bool(kinds.packed)
    if n_absent:
        _notice_absent_nodes(fills_with_zeros, bool(set(kinds.numeric) - label_columns), log)
    blocks = {}
    if fills_with_zeros or not n_absent:
        blocks = _feature_blocks(kinds, values, n_nodes)

    values_of_column = dict(zip(kinds.numeric, values.T, strict=True))
    columns = {}
    for c, name in enumerate(names):
        may_have_other_use = c in label_columns or name == options.label or name.startswith("position:")
        is_only_a_feature = c in kinds.packed or (c in blocks and kinds.is_wide and not may_have_other_use)
        if not is_only_a_feature:
            columns[name] = _column_texts(grid, c, values_of_column.get(c)) + [""] * n_absent
    return columns, {names[c]: blocks[c] for c in sorted(blocks)}


def _classify_columns(grid: Grid, names: list[str], options: Options, has_column_names: bool) -> _ColumnKinds:
    code_is_number, code_is_missing = _classify_words(grid.words)
    n_numbers = code_is_number[grid.codes].sum(axis=0)
    n_filled = grid.n_rows - code_is_missing[grid.codes].sum(axis=0)
    unreserved = [c for c, name in enumerate(names) if not _RESERVED_NAME.match(name)]
    holds_only_numbers = (n_numbers > 0) & (n_numbers == n_filled)
    is_wide = bool(holds_only_numbers[unreserved].sum() > MAX_SEPARATE_COLUMNS)
    # Otherwise a cell such as "1,0" may be a number, or may be two features.
    numbers_are_single = is_wide or grid.separator == "semicolon" or options.decimal == "comma"

    kinds = _ColumnKinds(packed={}, numeric=[], faults=[], is_wide=is_wide)
    for c in unreserved:
        block = None
        if not (holds_only_numbers[c] and numbers_are_single):
            cells = grid.words[grid.codes[:, c]]
            block = read_packed_column(names[c], cells, grid.lines, has_column_names=has_column_names)
        if block is not None:
            kinds.packed[c] = block
        elif holds_only_numbers[c] and n_numbers[c] == grid.n_rows:
            kinds.numeric.append(c)
        elif 2 * n_numbers[c] > n_filled[c]:
            kinds.faults.append(_Fault(c, row=int(code_is_number[grid.codes[:, c]].argmin())))
    return kinds


def _classify_words(words: Array) -> tuple[Array, Array]:
    """Return for each word whether it is a number, and whether it marks a missing value, as "nan" does."""
    is_number = are_numbers(words)
    could_be_missing = np.flatnonzero(~is_number | np.isin(words, ["nan", "NaN", "NAN"]))
    is_missing = np.zeros(len(words), bool)
    is_missing[could_be_missing] = [word.casefold() in MISSING_VALUES for word in words[could_be_missing]]
    return is_number & ~is_missing, is_missing


def _parse_columns(grid: Grid, columns: list[int], options: Options, log: ReadLog) -> Array:
    """Return the columns' numbers. A few may each have their own decimal mark, but many are read at once."""
    if not columns:
        return np.zeros((grid.n_rows, 0))
    groups = [columns] if len(columns) > MAX_SEPARATE_COLUMNS else [[c] for c in columns]
    return np.hstack(
        [
            grid.to_numbers(grid.codes[:, group], grid.lines, options.decimal, log, blank=0.0)
            for group in groups
        ]
    )


def _non_finite_cells(columns: list[int], values: Array) -> list[_Fault]:
    """Return the first infinity or NaN of each of the columns, whose numbers are those of ``values``."""
    is_finite = np.isfinite(values)
    faulty = np.flatnonzero(~is_finite.all(axis=0))
    return [_Fault(columns[i], row=int(is_finite[:, i].argmin())) for i in faulty]


def _feature_blocks(kinds: _ColumnKinds, values: Array, n_nodes: int) -> dict[int, Any]:
    """Return the features of each packed or finite column, filled up with zeros to ``n_nodes`` rows."""
    is_finite = np.asarray(np.isfinite(values).all(axis=0))
    padded = np.pad(values, ((0, n_nodes - len(values)), (0, 0)))
    blocks: dict[int, Any] = {c: padded[:, i : i + 1] for i, c in enumerate(kinds.numeric) if is_finite[i]}
    for c, block in kinds.packed.items():
        block.resize((n_nodes, block.shape[1]))
        blocks[c] = block
    return blocks


def _column_texts(grid: Grid, c: int, values: Array | None) -> list[str]:
    """Return a column as text. Numbers other than plain integers are rewritten as Python writes floats."""
    cells = grid.words[grid.codes[:, c]]
    if values is not None and not all(map(_INTEGER.fullmatch, set(cells))):
        cells = values.astype(str)
    return list(map(str, cells))


def _notice_absent_nodes(fills_with_zeros: bool, has_numeric_features: bool, log: ReadLog) -> None:
    if fills_with_zeros:
        log.notices.append(_("The features of the nodes that the table lacks are 0."))
    elif has_numeric_features:
        log.notices.append(
            _("As the table lacks nodes, its columns of numbers have gaps and are no features.")
        )


def _notice_faults(grid: Grid, names: list[str], faults: list[_Fault], log: ReadLog) -> None:
    for column, row in faults[:_MAX_NAMED_FAULTS]:
        cell = grid.words[grid.codes[row, column]]
        if cell:
            notice = _(
                "The node column “{name}” is no feature, as line {line} holds “{text}”.",
                name=names[column],
                line=grid.lines[row],
                text=cell[:30],
            )
        else:
            notice = _(
                "The node column “{name}” is no feature, as it has a gap on line {line}.",
                name=names[column],
                line=grid.lines[row],
            )
        log.notices.append(notice)
    n_more = len(faults) - _MAX_NAMED_FAULTS
    if n_more > 0:
        more = ngettext("Nor is {n:,} more column.", "Nor are {n:,} more columns.", n_more)
        log.notices[-1] = join_sentences(log.notices[-1], more)
