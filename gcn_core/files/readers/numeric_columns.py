"""Which columns of a node table hold numbers, and those numbers. The work is linear in the cells."""

import re
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_cells
from gcn_core.files.readers.numbers import are_numbers, is_number, parse_numbers
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.vocabulary import LABEL, MISSING, find
from gcn_core.graphs.graph import Array, check_feature_count
from gcn_core.text.translation import _, join_sentences, ngettext

#: More columns of numbers than this are a block, such as a bag of words, and not kept as text besides.
MANY = 100
_PACKED = re.compile(r"[\[(]?\s*(?:[-+.\deE]+|nan|-?inf)(?:[\s,;|]+(?:[-+.\deE]+|nan|-?inf))*+\s*[\])]?|\[\]")


def split_columns(
    grid: Grid, names: list[str], n: int, headed: bool, options: Options, log: ReadLog
) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """The columns as text, and as numbers, each with ``n`` rows: the nodes that the table lacks come last."""
    codes, absent = grid.codes, n - len(grid.codes)
    check_cells(n, len(names))
    number = are_numbers(grid.words)
    missing = np.zeros(len(number), bool)
    rest = np.flatnonzero(~number | np.isin(grid.words, ["nan", "NaN", "NAN"]))
    missing[rest] = [word.casefold() in MISSING for word in grid.words[rest]]
    number &= ~missing
    numbers, gaps = number[codes].sum(axis=0), missing[codes].sum(axis=0)
    plain = np.array(
        [name != "class" and not re.match("attribute:|features:|class:", name) for name in names], bool
    )

    texts, measured = {}, {}
    faults: list[tuple[int, int]] = []
    candidates = plain & (numbers > 0) & (numbers + gaps == len(codes))
    wide = candidates.sum() > MANY
    commas_are_decimal = grid.separator == "semicolon" or options.decimal == "comma"
    for c in np.flatnonzero(plain).tolist():
        if (
            block := _packed(grid, c, names[c], candidates[c] and (wide or commas_are_decimal), headed)
        ) is not None:
            measured[names[c]], candidates[c] = _padded(block, n), False
        elif 2 * numbers[c] > len(codes) - gaps[c] and numbers[c] < len(codes):
            faults.append((c, int((~number[codes[:, c]]).argmax())))
    complete = np.flatnonzero(candidates & (gaps == 0)).tolist()
    values = _values(grid, complete, options, log)
    finite = np.asarray(np.isfinite(values).all(axis=0))
    faults += [(complete[i], int(np.isfinite(values[:, i]).argmin())) for i in np.flatnonzero(~finite)]
    labelling = set(find(names, LABEL) if headed else [len(names) - 1])
    _notice_faults(
        grid,
        names,
        [fault for fault in sorted(faults) if fault[0] not in labelling or fault[0] in complete],
        log,
    )
    if absent and (wide or measured):
        log.notices.append(_("The features of the nodes that the table lacks are 0."))
    elif absent and len(set(complete) - labelling):
        log.notices.append(
            _("As the table lacks nodes, its columns of numbers have gaps and are no features.")
        )
    if wide or measured or not absent:
        values = _padded(values, n)
        measured |= {names[c]: values[:, i : i + 1] for i, c in enumerate(complete) if finite[i]}
        measured = {name: measured[name] for name in names if name in measured}

    place = {c: i for i, c in enumerate(complete)}
    for c, name in enumerate(names):
        special = c in labelling or name == options.label or name.startswith("position:")
        if name in measured and (c not in place or (wide and not special)):
            continue
        cells = grid.words[codes[:, c]]
        if c in place and not all(re.fullmatch(r"-?\d+", word) for word in set(cells)):
            cells = values[: len(codes), place[c]].astype(str)
        texts[name] = [*map(str, cells), *[""] * absent]
    return texts, measured


def _values(grid: Grid, columns: list[int], options: Options, log: ReadLog) -> Array:
    """Few columns may each have a decimal mark of their own; many are read at once."""
    groups = [columns] if len(columns) > MANY else [columns[i : i + 1] for i in range(len(columns))]
    parts = [grid.numbers(grid.codes[:, group], grid.lines, options.decimal, 0.0, log) for group in groups]
    return np.hstack(parts) if parts else np.zeros((len(grid.codes), 0))


def _packed(grid: Grid, c: int, name: str, is_numeric: bool, headed: bool) -> Any:
    """All of a node's features in one cell: as many in each, or else the numbers of those that are 1."""
    named = bool(re.search("feat|特征", name, re.I))
    if is_numeric:
        return None
    cells = grid.words[grid.codes[:, c]]
    if (
        not named
        and all(map(is_number, cells))
        and not all(re.fullmatch("[01],[01]", cell) for cell in cells)
    ):
        return None
    if not all(_PACKED.fullmatch(cell) or (named and not cell) for cell in cells):
        return None
    rows = [re.findall(r"[^\s,;|\[\]()]+", cell) for cell in cells]
    lengths = np.array(list(map(len, rows)))
    even = len(set(lengths)) == 1
    if lengths.max(initial=0) < 2 or not (even or named or not headed):
        return None
    owners = np.repeat(np.arange(len(rows)), lengths)

    def locate(position: int, problem: str) -> str:
        return _(
            "Line {line} of the node table: {problem}", line=grid.lines[owners[position]], problem=problem
        )

    flat = np.array([cell for row in rows for cell in row], dtype=object)
    values = parse_numbers(flat, "point", locate)[0]
    if not (finite := np.isfinite(values)).all():
        bad = int(finite.argmin())
        raise ExplorerError(locate(bad, _("a feature is “{text}”, and not a finite number.", text=flat[bad])))
    if even:
        return sp.csr_array(values.reshape(len(rows), -1))
    if all(cell.isdecimal() for cell in flat) and values.max() > 1:
        check_feature_count(int(flat[values.argmax()]) + 1)
        return sp.csr_array(
            sp.csr_array((np.ones(len(values)), (owners, values.astype(int)))) > 0, dtype=float
        )
    odd = int((lengths != np.median(lengths).round()).argmax())
    raise ExplorerError(
        _(
            "Line {line} of the node table has another number of features than the rest: {n:,}.",
            line=grid.lines[odd],
            n=lengths[odd],
        )
    )


def _padded(block: Any, n: int) -> Any:
    if not sp.issparse(block):
        return np.pad(block, ((0, n - len(block)), (0, 0)))
    block.resize((n, block.shape[1]))
    return block


def _notice_faults(grid: Grid, names: list[str], faults: list[tuple[int, int]], log: ReadLog) -> None:
    """Each fault is a column of numbers, and its first row that holds none."""
    for c, r in faults[:3]:
        if cell := grid.words[grid.codes[r, c]]:
            found = _(
                "The node column “{name}” is no feature, as line {line} holds “{text}”.",
                name=names[c],
                line=grid.lines[r],
                text=cell[:30],
            )
        else:
            found = _(
                "The node column “{name}” is no feature, as it has a gap on line {line}.",
                name=names[c],
                line=grid.lines[r],
            )
        log.notices.append(found)
    if more := len(faults[3:]):
        log.notices[-1] = join_sentences(
            log.notices[-1], ngettext("Nor is {n:,} more column.", "Nor are {n:,} more columns.", more)
        )
