"""A table with one edge a row."""

import re

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import NONE, Options
from gcn_core.files.readers.parsed import Log, Parsed
from gcn_core.files.readers.titles import is_foreign
from gcn_core.files.readers.vocabulary import choose, find, find_ends, find_weight
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _, ngettext, paragraph

_QUOTING = {
    "tab": N_("Put quotation marks round any name or number that holds a tab."),
    "semicolon": N_("Put quotation marks round any name or number that holds a semicolon."),
    "comma": N_("Put quotation marks round any name or number that holds a comma."),
    "bar": N_("Put quotation marks round any name or number that holds a bar."),
    "space": N_("Put quotation marks round any name or number that holds a space."),
}


def starts_with_header(grid: Grid) -> bool:
    """Whether the first row names an edge's two ends, and those names are not themselves nodes."""
    ends = find_ends(grid.row(0))
    if ends is None:
        return False
    codes = grid.codes[:, ends]
    others = codes[(codes != codes[0]).any(axis=1)]
    if np.isin(others, codes[0]).any():
        return False
    # "node1, node2" above "node3, node4" is an edge like the rest.
    stems = [re.sub(r"(\d+|(?<=[\W_])\w)$", "", word) for word in grid.words[codes[:2].ravel()]]
    return len(stems) == 2 or len(set(stems)) > 1


def read_edge_list(grid: Grid, options: Options, log: Log) -> Parsed:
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
    header = _has_header(grid, log) if options.header is None else options.header
    titles = grid.row(0) if header else _names_in_comment(grid)
    codes, lines = grid.codes[int(header) :], grid.lines[int(header) :]
    if header and (again := (codes == grid.codes[0]).all(axis=1)).any():
        log.notices.append(_("The header is repeated on line {line}, and was skipped.", line=lines[again][0]))
        codes, lines = codes[~again], lines[~again]
    if header and not titles[-1] and len(codes) and codes[:, -1].all() and _counts_rows(grid, codes[:, 0]):
        titles = ["", *titles[:-1]]  # R writes no name above its row numbers
    names = [title or f"column {i + 1}" for i, title in enumerate(titles or [""] * width)]
    log.choices |= {"source": names, "target": names, "weight": names}

    first = int(bool(titles) and not titles[0] and width > 2)
    guess = find_ends(titles) or (first, first + 1)
    ends = [
        guess[i] if own is None else choose(names, own)
        for i, own in enumerate((options.source, options.target))
    ]
    if ends[0] == ends[1]:
        raise ExplorerError(_("Source and target are the same column, “{column}”.", column=names[ends[0]]))
    _check_rows(grid, codes, lines, ends, titles)
    weight = _weight_column(grid, codes, names, titles, ends, options, log)
    log.understood |= {"header": header, "source": names[ends[0]], "target": names[ends[1]]}
    log.understood["weight"] = NONE if weight is None else names[weight]

    pairs, words = codes[:, ends], grid.words
    if re.match(r"%\s*bip\b", "".join(grid.comments[:1])):  # KONECT numbers the two sides separately
        pairs, words = pairs + np.array([0, len(words)]), np.concatenate(["L" + words, "R" + words])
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
    return Parsed(
        list(words[used]), nodes[::2], nodes[1::2], weights, _direction(grid, codes, titles), lines=lines
    )


def _has_header(grid: Grid, log: Log) -> bool:
    if starts_with_header(grid):
        return True
    row = grid.row(0)
    if len(grid.codes) == 1 or np.isin(grid.codes[1:, :2], grid.codes[0, :2][grid.codes[0, :2] > 0]).any():
        return False
    worded = [c for c, cell in enumerate(row[:10]) if cell and not is_number(cell)]
    above_numbers = [c for c in worded if grid.numeric_share(grid.codes[1:, c]) == 1]
    if not any(map(is_number, row)) and (above_numbers or find_weight(row[2:])):
        return True
    if is_foreign(grid, 0):
        log.notices.append(
            _(
                "Line {line}, “{source}” and “{target}”, was read as an edge. "
                "If it names the columns, say so (--header).",
                line=grid.lines[0],
                source=row[0][:30],
                target=row[1][:30],
            )
        )
    return False


def _names_in_comment(grid: Grid) -> list[str]:
    """SNAP and others name the columns in their last comment."""
    names = re.split(r"[\s,;]+", "".join(grid.comments[-1:]).strip("#%/ \t"))
    return names if len(names) == grid.codes.shape[1] and find_ends(names) else []


def _counts_rows(grid: Grid, column: Array) -> bool:
    return list(grid.words[column[:50]]) == [str(i + 1) for i in range(len(column[:50]))]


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
        raise ExplorerError(paragraph(fault, _(_QUOTING[grid.separator])))


def _weight_column(
    grid: Grid, codes: Array, names: list[str], titles: list[str], ends: list[int], options: Options, log: Log
) -> int | None:
    if options.weight is not None:
        return None if options.weight == NONE else choose(names, options.weight)
    if named := [c for c in find_weight(titles) if c not in ends]:
        return named[0]
    numeric = [c for c in range(max(ends) + 1, min(len(names), 20)) if grid.numeric_share(codes[:, c]) >= 0.5]
    unweighted = re.match(r"%.*\bunweighted", "".join(grid.comments[:1]))
    if numeric and numeric[0] == max(ends) + 1 and not find_ends(titles) and not unweighted:
        log.notices.append(_("The numbers in “{column}” were read as weights.", column=names[numeric[0]]))
        return numeric[0]
    if numeric:
        unused = ", ".join(f"“{names[c]}”" for c in numeric)
        log.notices.append(
            _("No column is named as a weight. {columns} could be chosen (--weight).", columns=unused)
        )
    return None


def _direction(grid: Grid, codes: Array, titles: list[str]) -> bool | Array | None:
    """From Gephi's Type column, or from what SNAP and KONECT say in their comments."""
    for c in find(titles, "type", partly=False):
        used = np.unique(codes[:, c])
        kinds = [word.casefold() for word in grid.words[used]]
        if set(kinds) <= {"directed", "undirected", ""} and any(kinds):
            return np.isin(codes[:, c], used[[kind == "directed" for kind in kinds]])
    said = set(re.findall(r"\w+", " ".join(grid.comments[:10]).casefold()))
    return False if said & {"undirected", "sym", "bip"} else True if said & {"directed", "asym"} else None
