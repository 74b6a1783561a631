"""A table with one edge a row."""

import re

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import NONE_CHOICE, OWN_EDGE_HEADER, Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, notice_unused, quote_names
from gcn_core.files.readers.titles import is_foreign
from gcn_core.files.readers.vocabulary import (
    CLASS,
    NODE_ID,
    SERIAL,
    SOURCE,
    TARGET,
    column_index,
    find,
    find_edge_ends,
    find_weight,
    numbered,
    words,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _, join_sentences, ngettext

_QUOTING = {
    "tab": N_("Put quotation marks round any name or number that holds a tab."),
    "semicolon": N_("Put quotation marks round any name or number that holds a semicolon."),
    "comma": N_("Put quotation marks round any name or number that holds a comma."),
    "bar": N_("Put quotation marks round any name or number that holds a bar."),
    "space": N_("Put quotation marks round any name or number that holds a space."),
}


def starts_with_header(grid: Grid) -> bool:
    """Whether the first row names an edge's two ends, and those names are not themselves nodes."""
    ends = find_edge_ends(grid.row(0))
    if ends is None:
        return False
    codes = grid.codes[:, ends]
    others = codes[(codes != codes[0]).any(axis=1)]
    if np.isin(others, codes[0]).any():
        # A flow network has a node called Source. Other words, such as start and end, are likelier nodes.
        plain = [grid.row(0)[end].casefold() for end in ends] in (["source", "target"], ["from", "to"])
        return (plain or bool(find_weight(grid.row(0)[2:]))) and not grid.numeric_share(grid.codes[0])
    # "node1, node2" above "node3, node4" is an edge like the rest.
    stems = [re.sub(r"(\d+|(?<=[\W_])\w)$", "", word) for word in grid.words[codes[:2].ravel()]]
    return len(stems) == 2 or len(set(stems)) > 1


def read_edge_list(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    width = grid.codes.shape[1]
    if width < 2:
        raise ExplorerError(
            _(
                "Line {line} has one cell, “{cell}”, but an edge needs two: its ends. "
                "Separate them with commas, semicolons, tabs or spaces.",
                line=grid.lines[0],
                cell=grid.row(0)[0][:40],
            )
        )
    header = options.header
    if header is None:
        named = {options.source, options.target, options.weight} & {
            c for c in grid.row(0) if not is_number(c)
        }
        header = bool(named) or _has_header(grid, log)
    titles = grid.row(0) if header else _names_in_comment(grid)
    codes, lines = grid.codes[int(header) :], grid.lines[int(header) :]
    if header and (again := (codes == grid.codes[0]).all(axis=1)).any():
        log.notices.append(_("The header is repeated on line {line}, and was skipped.", line=lines[again][0]))
        codes, lines = codes[~again], lines[~again]
    if header and not titles[-1] and len(codes) and codes[:, -1].all() and grid.counts(codes[:, 0]):
        titles = ["", *titles[:-1]]  # R and pandas print no name above their row numbers
    names = numbered(titles or [""] * width)
    log.choices |= {"source": names, "target": names, "weight": names}
    log.resolved_options["header"] = header

    serial = width > 2 and _is_serial(grid, codes, titles, options, log)
    ends = _ends(names, titles, serial, options)
    if ends[0] == ends[1]:
        raise ExplorerError(_("Source and target are the same column, “{column}”.", column=names[ends[0]]))
    log.resolved_options |= {"source": names[ends[0]], "target": names[ends[1]]}
    _check_rows(grid, codes, lines, ends, titles)
    weight = _weight_column(grid, codes, names, titles, ends, options, log)
    log.resolved_options["weight"] = NONE_CHOICE if weight is None else names[weight]
    directed, stating = _direction(grid, codes, titles)
    unused = [c for c in range(int(serial), width) if c not in (*ends, weight, stating) and codes[:, c].any()]
    could_weigh = weight is None and any(grid.numeric_share(codes[:, c]) >= 0.5 for c in unused[:20])
    notice_unused([names[c] for c in unused], could_weigh, log)

    own = tuple(titles) == OWN_EDGE_HEADER
    pairs = codes[:, ends]
    if not own:
        grid, pairs = _whole_names(grid, pairs, log)
    known = grid.words
    if re.match(r"%\s*bip\b", "".join(grid.comments[:1])):  # KONECT numbers the two sides separately
        pairs, known = pairs + np.array([0, len(known)]), np.concatenate(["L" + known, "R" + known])
        log.notices.append(_("The two sides of this bipartite graph are named L… and R…."))
    nodes, used = pd.factorize(pairs.ravel())
    check_size(len(used), len(pairs))
    weights = None
    if weight is not None:
        weights = grid.numbers(codes[:, weight], lines, options.decimal, 1.0, log)
        if blank := int((codes[:, weight] == 0).sum()):
            log.notices.append(
                ngettext(
                    "{n:,} row without a weight got the weight 1.",
                    "{n:,} rows without a weight got the weight 1.",
                    blank,
                )
            )
    return ParsedGraph(list(known[used]), nodes[::2], nodes[1::2], weights, directed, lines=lines, own=own)


def _is_serial(grid: Grid, codes: Array, titles: list[str], options: Options, log: ReadLog) -> bool:
    """Whether the first column numbers the rows."""
    if titles and not titles[0]:
        return True
    if not (len(codes) and grid.counts(codes[:, 0])):
        return False
    if titles:
        return (
            set(words(titles[0])) - {"0"} <= set(SERIAL.split())
            and len(titles) - len(find_weight(titles)) > 2
        )
    if not np.isin(codes[:, 1], codes[:, 2]).any():
        return False
    if not grid.numeric_share(codes[:, 1:3]):
        return True
    if len(codes) < 5 or options.source or not grid.are_whole(codes[:, 1:3]):
        return False
    # As the source, that column would start with a loop, or the weights would hold a 0.
    is_serial = bool(codes[0, 0] == codes[0, 1] or "0" in grid.words[codes[:, 2]])
    if is_serial:
        said = _(
            "The first column counts the rows, and was left out ({control}).", control=option_hint("source")
        )
    else:
        said = _(
            "The first column counts the rows, but was read as the sources ({control}).",
            control=option_hint("source"),
        )
    log.notices.append(said)
    return is_serial


def _ends(names: list[str], titles: list[str], serial: bool, options: Options) -> list[int]:
    chosen = [None if own is None else column_index(names, own) for own in (options.source, options.target)]
    if guess := find_edge_ends(titles):
        return [guess[i] if own is None else own for i, own in enumerate(chosen)]
    weights = [c for c in find_weight(titles) if len(titles[c]) > 1]
    free = [c for c in range(int(serial), len(names)) if c not in (*weights, *chosen)][: chosen.count(None)]
    if len(free) < chosen.count(None):
        raise ExplorerError(
            _(
                "The columns are {names}, but an edge needs two ends beside its weight: a source and a "
                "target. If they are there, choose them ({control}).",
                names=quote_names(names),
                control=option_hint("source"),
            )
        )
    if len(free) == 2:
        first, second = ([names[c]] for c in free)
        if find(first, NODE_ID) and find(second, CLASS, partly=False):
            raise ExplorerError(
                _(
                    "This is a node table, with the columns {names}. It goes beside a file of edges.",
                    names=quote_names(names),
                )
            )
        if find(first, TARGET, partly=False) or find(second, SOURCE, partly=False):
            free.reverse()
    return [free.pop(0) if own is None else own for own in chosen]


def _whole_names(grid: Grid, pairs: Array, log: ReadLog) -> tuple[Grid, Array]:
    """NumPy and pandas write ids as floats, a whole column at a time."""
    wider, sources = grid.whole(pairs[:, 0])
    wider, targets = wider.whole(pairs[:, 1])
    renamed = np.column_stack([sources, targets])
    changed = renamed != pairs
    if not changed.any() or np.isin(pairs[changed], pairs[~changed]).any():  # 1.0 beside 1.5 is a name
        return grid, pairs
    log.notices.append(
        _(
            "A whole column of names is written as floats, so “{written}” was read as “{name}”.",
            written=grid.words[pairs[changed][0]],
            name=wider.words[renamed[changed][0]],
        )
    )
    return wider, renamed


def _has_header(grid: Grid, log: ReadLog) -> bool:
    if starts_with_header(grid):
        return True
    row = grid.row(0)
    numbers = grid.codes[0, int(not row[0]) :]  # pandas calls its columns 0, 1, …
    counted = len(numbers) > 1 < len(grid.codes) and grid.words[numbers[0]] == "0" and grid.counts(numbers)
    if counted and not (row[0] and grid.numeric_share(grid.codes[1:, :2])):
        return True
    if len(grid.codes) == 1 or np.isin(grid.codes[1:, :2], grid.codes[0, :2][grid.codes[0, :2] > 0]).any():
        return False
    worded = [c for c, cell in enumerate(row[:10]) if cell and not is_number(cell)]
    above_numbers = [c for c in worded if grid.numeric_share(grid.codes[1:, c]) == 1]
    if not any(map(is_number, row)) and (above_numbers or find_weight(row[2:]) or _are_column_words(row)):
        return True
    if is_foreign(grid, 0):
        log.notices.append(
            _(
                "Line {line}, “{source}” and “{target}”, was read as an edge. "
                "If it names the columns, say so ({control}).",
                control=option_hint("header"),
                line=grid.lines[0],
                source=row[0][:30],
                target=row[1][:30],
            )
        )
    return False


def _names_in_comment(grid: Grid) -> list[str]:
    """SNAP and others name the columns in their last comment."""
    names = re.split(r"[\s,;]+", "".join(grid.comments[-1:]).strip("#%/ \t"))
    return names if len(names) == grid.codes.shape[1] and find_edge_ends(names) else []


def _are_column_words(row: list[str]) -> bool:
    known = find(row, f"{SOURCE} {TARGET} {NODE_ID} {CLASS} weight", partly=False)
    return len(known) == len(row)


def _check_rows(grid: Grid, codes: Array, lines: Array, ends: list[int], titles: list[str]) -> None:
    if len(short := np.flatnonzero(~codes[:, ends].all(axis=1))):
        text = " ".join(grid.words[codes[short[0]]]).strip()
        raise ExplorerError(
            _("Line {line}, “{text}”, lacks one end of its edge.", line=lines[short[0]], text=text[:40])
        )
    # Cells past the header, or past the other rows' end, mean that a separator stands inside a value.
    usual = max(i for i, title in enumerate(titles) if title) + 1 if titles else 2
    if not titles:
        filled = np.flatnonzero((codes[:1000] > 0).mean(axis=0) >= 0.75)
        usual = max(int(filled.max(initial=1)) + 1, 3 if grid.numeric_share(codes[:, 2:3]) == 1 else 2)
    if grid.separator and len(long := np.flatnonzero(codes[:, usual:].any(axis=1))):
        if titles:
            fault = ngettext(
                "Line {line} has more than the {n} cell of the header.",
                "Line {line} has more than the {n} cells of the header.",
                usual,
                line=lines[long[0]],
            )
        else:
            fault = ngettext(
                "Line {line} has more than the {n} cell of other lines.",
                "Line {line} has more than the {n} cells of other lines.",
                usual,
                line=lines[long[0]],
            )
        or_list = _(
            "If a line lists a node's neighbours, choose that format ({control}).",
            control=option_hint("input_format", "adjlist"),
        )
        raise ExplorerError(join_sentences(fault, _(_QUOTING[grid.separator]), "" if titles else or_list))


def _weight_column(
    grid: Grid,
    codes: Array,
    names: list[str],
    titles: list[str],
    ends: list[int],
    options: Options,
    log: ReadLog,
) -> int | None:
    if options.weight is not None:
        return None if options.weight == NONE_CHOICE else column_index(names, options.weight)
    if named := [c for c in find_weight(titles) if c not in ends]:
        return named[0]
    numeric = [c for c in range(max(ends) + 1, min(len(names), 20)) if grid.numeric_share(codes[:, c]) >= 0.5]
    unweighted = re.match(r"%.*\bunweighted", "".join(grid.comments[:1]))
    if numeric and numeric[0] == max(ends) + 1 and not find_edge_ends(titles) and not unweighted:
        log.notices.append(_("The numbers in “{column}” were read as weights.", column=names[numeric[0]]))
        return numeric[0]
    return None


def _direction(grid: Grid, codes: Array, titles: list[str]) -> tuple[bool | Array | None, int | None]:
    """From Gephi's Type column, which is given too, or from what SNAP and KONECT say in their comments."""
    for c in find(titles, "type", partly=False):
        used = np.unique(codes[:, c])
        kinds = [word.casefold() for word in grid.words[used]]
        if set(kinds) <= {"directed", "undirected", ""} and any(kinds):
            return np.isin(codes[:, c], used[[kind == "directed" for kind in kinds]]), c
    said = set(re.findall(r"\w+", " ".join(grid.comments[:10]).casefold()))
    if said & {"undirected", "sym", "bip"}:
        return False, None
    return True if said & {"directed", "asym"} else None, None
