"""Tell which columns of a node table hold numbers, and parse those. The work is linear in the cells."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.packed_features import read_packed_column
from gcn_core.files.readers.parsed import MAX_SEPARATE_COLUMNS, ParsedGraph, ReadLog
from gcn_core.files.readers.vocabulary import LABEL_WORDS, MISSING_VALUES, find_names
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import N_, _

_MAX_NAMED_FAULTS = 3
#: The columns of a saved graph that are never features, whatever they hold.
_RESERVED_NAME = re.compile(r"class\Z|attribute:|features:|class:")
_INTEGER = re.compile(r"-?\d+")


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
        log.notices.append(_("The features of the nodes that the table lacks are 0."))
    elif n_absent:
        blocks = {}
        if set(numeric) - label_columns:
            log.notices.append(_("As the table lacks nodes, its numbers have gaps and are no features."))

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
            block = read_packed_column(
                names[c], grid.column(c), grid.lines, has_column_names=has_column_names
            )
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
        log.notices.append(_(notice, name=names[c], line=grid.lines[row], text=text))
