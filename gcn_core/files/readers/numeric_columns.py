"""Tell which columns of a node table hold numbers, and parse those. The work is linear in the cells."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.numbers import is_number, parse_numbers
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import MAX_SEPARATE_COLUMNS, ParsedGraph, ReadLog
from gcn_core.files.readers.vocabulary import LABEL_WORDS, MISSING_VALUES, find_names
from gcn_core.graphs.graph import Array, check_feature_count
from gcn_core.text.translation import N_, _

_MAX_NAMED_FAULTS = 3
#: The columns of a saved graph that are never features, whatever they hold.
_RESERVED_NAME = re.compile(r"class\Z|attribute:|features:|class:")
_INTEGER = re.compile(r"-?\d+")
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


def with_node_columns(
    table: ParsedGraph, grid: Grid, names: list[str], options: Options, log: ReadLog
) -> ParsedGraph:
    """Give a graph the columns of a node table as text, and those that can be features as numbers too.

    ``grid`` is the table without its header and its ids. The graph's nodes that it lacks come last.
    """
    n_nodes = len(table.ids)
    n_absent = n_nodes - grid.n_rows
    check_table_size(n_nodes, len(names))
    label_columns = set(find_names(names, LABEL_WORDS)) if table.has_column_names else {len(names) - 1}
    packed, numeric, faults, is_wide = _classify_columns(grid, names, options, table.has_column_names)
    faults = {c: row for c, row in faults.items() if c not in label_columns}

    values = _parse_columns(grid, numeric, options, log)
    blocks: dict[int, Any] = {}
    for c, column in values.items():
        if np.isfinite(column).all():
            blocks[c] = np.append(column, np.zeros(n_absent))[:, None]
        else:
            faults[c] = int(np.isfinite(column).argmin())
    for c, block in packed.items():
        block.resize((n_nodes, block.shape[1]))
        blocks[c] = block
    _notice_faults(grid, names, faults, log)

    # Zeros are a fair filling in a bag of words, but not in a few measurements such as ages.
    if n_absent and (is_wide or packed):
        log.add(_("The features of the nodes that the table lacks are 0."))
    elif n_absent:
        blocks = {}
        if set(numeric) - label_columns:
            log.add(_("As the table lacks nodes, its numbers have gaps and are no features."))

    columns = {}
    for c, name in enumerate(names):
        may_have_other_use = c in label_columns or name == options.label or name.startswith("position:")
        is_only_a_feature = c in packed or (c in blocks and is_wide and not may_have_other_use)
        if not is_only_a_feature:
            columns[name] = _column_texts(grid.column(c), values.get(c)) + [""] * n_absent
    return replace(table, columns=columns, feature_blocks={names[c]: blocks[c] for c in sorted(blocks)})


class _ColumnKinds(NamedTuple):
    #: The features of each column that packs several into a cell, by the column's position.
    packed: dict[int, sp.csr_array]
    #: The columns that hold a number in every row.
    numeric: list[int]
    #: The first row without a number, for each column that holds one in most rows.
    faults: dict[int, int]
    #: Whether more than ``MAX_SEPARATE_COLUMNS`` hold nothing but numbers and gaps.
    is_wide: bool


def _classify_columns(grid: Grid, names: list[str], options: Options, has_column_names: bool) -> _ColumnKinds:
    code_is_number, code_is_missing = _classify_words(grid.words)
    n_numbers = code_is_number[grid.codes].sum(axis=0)
    n_filled = grid.n_rows - code_is_missing[grid.codes].sum(axis=0)
    unreserved = [c for c, name in enumerate(names) if not _RESERVED_NAME.match(name)]
    holds_only_numbers = (n_numbers > 0) & (n_numbers == n_filled)
    is_wide = bool(holds_only_numbers[unreserved].sum() > MAX_SEPARATE_COLUMNS)
    # Otherwise a cell such as "1,0" may be a number, or may be two features.
    numbers_are_single = is_wide or grid.separator == "semicolon" or options.decimal == "comma"

    kinds = _ColumnKinds(packed={}, numeric=[], faults={}, is_wide=is_wide)
    for c in unreserved:
        block = None
        if not (holds_only_numbers[c] and numbers_are_single):
            block = _read_packed_column(names[c], grid.column(c), grid.lines, has_column_names)
        if block is not None:
            kinds.packed[c] = block
        elif holds_only_numbers[c] and n_numbers[c] == grid.n_rows:
            kinds.numeric.append(c)
        elif 2 * n_numbers[c] > n_filled[c]:
            kinds.faults[c] = int(code_is_number[grid.codes[:, c]].argmin())
    return kinds


def _classify_words(words: Array) -> tuple[Array, Array]:
    """Return for each word whether it is a number, and whether it marks a missing value, as "nan" does."""
    # pandas settles the plain numbers first, which is faster.
    is_numeric = ~np.isnan(pd.to_numeric(words, errors="coerce").astype(float))
    is_missing = np.zeros(len(words), bool)
    for code in np.flatnonzero(~is_numeric):
        is_missing[code] = words[code].casefold() in MISSING_VALUES
        is_numeric[code] = not is_missing[code] and is_number(words[code])
    return is_numeric, is_missing


def _parse_columns(grid: Grid, columns: list[int], options: Options, log: ReadLog) -> dict[int, Array]:
    """Return each column's numbers. A few may each have their own decimal mark, but many are read at once."""
    values: dict[int, Array] = {}
    for group in [columns] if len(columns) > MAX_SEPARATE_COLUMNS else [[c] for c in columns]:
        numbers = grid.to_numbers(grid.codes[:, group], options.decimal, log, blank=0.0)
        values |= zip(group, numbers.T, strict=True)
    return values


def _column_texts(cells: Array, values: Array | None) -> list[str]:
    """Return a column as text. Numbers other than plain integers are rewritten as Python writes floats."""
    if values is not None and not all(map(_INTEGER.fullmatch, set(cells))):
        cells = values.astype(str)
    return list(map(str, cells))


def _notice_faults(grid: Grid, names: list[str], faults: dict[int, int], log: ReadLog) -> None:
    """Name the first cell that is no number, in the first few columns. Any others are named as unused."""
    for c, row in sorted(faults.items())[:_MAX_NAMED_FAULTS]:
        text = grid.row(row)[c][:30]
        if text:
            notice = N_("The node column “{name}” is no feature, as line {line} holds “{text}”.")
        else:
            notice = N_("The node column “{name}” is no feature, as it has a gap on line {line}.")
        log.add(_(notice, name=names[c], line=grid.lines[row], text=text))


def _read_packed_column(name: str, cells: Array, lines: Array, has_column_names: bool) -> sp.csr_array | None:
    """Return the features in a column of cells such as "[1, 0, 1]", or None if the cells hold no lists.

    Either each cell lists the same number of values, or each lists the indices of the features that are 1.
    """
    is_called_features = bool(_FEATURE_COLUMN_NAME.search(name))
    # "1,5" is a number with a decimal comma, unless the whole column looks like pairs of bits.
    if not is_called_features and all(map(is_number, cells)) and not all(map(_TWO_BITS.fullmatch, cells)):
        return None
    if not all(_LIST_OF_NUMBERS.fullmatch(cell) or (is_called_features and not cell) for cell in cells):
        return None
    rows = [_LIST_ITEM.findall(cell) for cell in cells]
    lengths = np.array(list(map(len, rows)))
    is_ragged = len(set(lengths)) > 1
    if lengths.max(initial=0) < 2 or (is_ragged and has_column_names and not is_called_features):
        return None

    items = np.array([item for row in rows for item in row], dtype=object)
    row_of_item = np.repeat(np.arange(len(rows)), lengths)

    def locate(position: int, problem: str) -> str:
        return _(
            "Line {line} of the node table: {problem}", line=lines[row_of_item[position]], problem=problem
        )

    values, _mark = parse_numbers(items, "point", locate)
    if not np.isfinite(values).all():
        first = int(np.isfinite(values).argmin())
        raise ExplorerError(
            locate(first, _("a feature is “{text}”, and not a finite number.", text=items[first]))
        )
    if not is_ragged:
        return sp.csr_array(values.reshape(len(rows), -1))
    if not all(map(str.isdecimal, items)) or values.max() <= 1:
        line = lines[(lengths != np.median(lengths).round()).argmax()]
        raise ExplorerError(_("Line {line} of the node table has another number of features.", line=line))
    check_feature_count(int(items[values.argmax()]) + 1)
    return sp.csr_array((np.ones(len(values)), (row_of_item, values.astype(int)))).sign()
