"""Read a table with one edge a row.

Throughout, ``body`` is the table without its header. ``titles`` are the columns' titles as the file gives
them, and are an empty list if it gives none. ``names`` are what the user calls the columns: their titles, or
else their numbers.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.edge_header import has_header, titles_in_comment
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.options import NONE_CHOICE, OWN_EDGE_HEADER, Options, option_hint
from gcn_core.files.readers.parsed import Direction, ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.records import notice_unused_columns
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    NODE_ID_WORDS,
    ROW_NUMBER_WORDS,
    SOURCE_WORDS,
    TARGET_WORDS,
    column_index,
    column_names,
    find_edge_ends,
    find_names,
    find_weights,
    name_matches,
    names_edge_ends,
    split_words,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _, join_sentences, ngettext

_QUOTING_ADVICE = {
    "tab": N_("Put quotation marks round any name or number that holds a tab."),
    "semicolon": N_("Put quotation marks round any name or number that holds a semicolon."),
    "comma": N_("Put quotation marks round any name or number that holds a comma."),
    "bar": N_("Put quotation marks round any name or number that holds a bar."),
    "space": N_("Put quotation marks round any name or number that holds a space."),
}
#: So many columns are searched for numbers that could be weights.
_MAX_WEIGHT_CANDIDATES = 20
# KONECT describes a graph in the file's first comment.
_KONECT_BIPARTITE = re.compile(r"%\s*bip\b")
_KONECT_UNWEIGHTED = re.compile(r"%.*\bunweighted")


def read_edge_list(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """Read each row as an edge, from the chosen or the likeliest columns."""
    if grid.n_columns < 2:
        raise ExplorerError(
            _(
                "Line {line} has one cell, “{cell}”, but an edge needs two: its ends. "
                "Separate them with commas, semicolons, tabs or spaces.",
                line=grid.lines[0],
                cell=grid.row(0)[0][:40],
            )
        )
    header = has_header(grid, options, log)
    if header:
        body = _rows_below_header(grid, log)
        titles = grid.row(0)
        if body.n_rows > 0 and body.lacks_title_of_row_numbers(titles):
            titles = ["", *titles[:-1]]
    else:
        body = grid
        titles = titles_in_comment(grid)
    names = column_names(titles or [""] * grid.n_columns)
    log.choices |= {"source": names, "target": names, "weight": names}
    log.resolved_options["header"] = header

    first_column = 1 if _has_row_numbers(body, titles, options, log) else 0
    ends = _end_columns(names, titles, first_column, options)
    log.resolved_options |= {"source": names[ends[0]], "target": names[ends[1]]}
    _check_both_ends_are_there(body, ends)
    _check_row_lengths(body, titles)
    weight_column = _weight_column(body, names, titles, ends, options, log)
    log.resolved_options["weight"] = NONE_CHOICE if weight_column is None else names[weight_column]
    directed, type_column = _stated_direction(body, titles)

    used = (*ends, weight_column, type_column)
    unused = [c for c in range(first_column, grid.n_columns) if c not in used and body.codes[:, c].any()]
    could_be_weight = weight_column is None and bool(_numeric_columns(body, unused[:_MAX_WEIGHT_CANDIDATES]))
    notice_unused_columns([names[c] for c in unused], log, could_be_weight=could_be_weight)

    is_own_format = tuple(titles) == OWN_EDGE_HEADER
    parsed = _read_ends(body, ends, log, verbatim=is_own_format)
    weights = None if weight_column is None else _read_weights(body, weight_column, options, log)
    return replace(parsed, weights=weights, directed=directed, is_own_format=is_own_format)


def _rows_below_header(grid: Grid, log: ReadLog) -> Grid:
    """Return the rows below the header, without its repetitions, which joined files have."""
    body = grid.below_header()
    is_repetition = (body.codes == grid.codes[0]).all(axis=1)
    if not is_repetition.any():
        return body
    log.notices.append(
        _("The header is repeated on line {line}, and was skipped.", line=body.lines[is_repetition][0])
    )
    return replace(body, codes=body.codes[~is_repetition], lines=body.lines[~is_repetition])


def _has_row_numbers(body: Grid, titles: list[str], options: Options, log: ReadLog) -> bool:
    """Return whether the first column only numbers the rows."""
    if body.n_columns <= 2:
        return False
    if titles and not titles[0]:
        return True
    if body.n_rows == 0 or not body.counts_up(body.codes[:, 0]):
        return False
    if not titles:
        return _untitled_count_is_row_numbers(body, options, log)
    # The 0 is that of "Unnamed: 0", which pandas writes.
    is_titled_so = set(split_words(titles[0])) - {"0"} <= set(ROW_NUMBER_WORDS.split())
    n_columns_beside_weights = len(titles) - len(find_weights(titles))
    return is_titled_so and n_columns_beside_weights > 2


def _untitled_count_is_row_numbers(body: Grid, options: Options, log: ReadLog) -> bool:
    """Tell whether a first column that counts up holds row numbers, or the sources of weighted edges."""
    codes = body.codes
    next_columns_share_a_name = np.isin(codes[:, 1], codes[:, 2]).any()
    if not next_columns_share_a_name:
        return False
    if not body.has_numbers(codes[:, 1:3]):
        return True
    if body.n_rows < 5 or options.source or not body.are_whole_numbers(codes[:, 1:3]):
        return False
    would_start_with_loop = codes[0, 0] == codes[0, 1]
    would_have_weight_0 = "0" in body.words[codes[:, 2]]
    if would_start_with_loop or would_have_weight_0:
        log.notices.append(
            _(
                "The first column counts the rows, and was left out ({control}).",
                control=option_hint("source"),
            )
        )
        return True
    log.notices.append(
        _(
            "The first column counts the rows, but was read as the sources ({control}).",
            control=option_hint("source"),
        )
    )
    return False


def _end_columns(names: list[str], titles: list[str], first_column: int, options: Options) -> list[int]:
    """Return the columns of the sources and of the targets."""
    source = None if options.source is None else column_index(names, options.source)
    target = None if options.target is None else column_index(names, options.target)
    titled_ends = find_edge_ends(titles)
    if titled_ends:
        source = titled_ends[0] if source is None else source
        target = titled_ends[1] if target is None else target
    else:
        free = _first_free_columns(names, titles, first_column, chosen=[source, target])
        source = free[0] if source is None else source
        target = free[-1] if target is None else target
    if source == target:
        raise ExplorerError(_("Source and target are the same column, “{column}”.", column=names[source]))
    return [source, target]


def _first_free_columns(
    names: list[str], titles: list[str], first_column: int, chosen: list[int | None]
) -> list[int]:
    """Return a column for each end that was not chosen, in the order of source and target."""
    n_needed = chosen.count(None)
    weight_columns = [c for c in find_weights(titles) if len(titles[c]) > 1]  # A lone "w" may be an end.
    taken = (*weight_columns, *chosen)
    free = [c for c in range(first_column, len(names)) if c not in taken][:n_needed]
    if len(free) < n_needed:
        raise ExplorerError(
            _(
                "The columns are {names}, but an edge needs two ends beside its weight: a source and a "
                "target. If they are there, choose them ({control}).",
                names=quote_names(names),
                control=option_hint("source"),
            )
        )
    if len(free) < 2:
        return free
    first, second = (names[c] for c in free)
    if name_matches(first, NODE_ID_WORDS) and name_matches(second, CLASS_WORDS, partly=False):
        raise ExplorerError(
            _(
                "This is a node table, with the columns {names}. It goes beside a file of edges.",
                names=quote_names(names),
            )
        )
    if name_matches(first, TARGET_WORDS, partly=False) or name_matches(second, SOURCE_WORDS, partly=False):
        free.reverse()
    return free


def _check_both_ends_are_there(body: Grid, ends: list[int]) -> None:
    incomplete_rows = np.flatnonzero(~body.codes[:, ends].all(axis=1))
    if len(incomplete_rows):
        r = incomplete_rows[0]
        text = " ".join(body.row(r)).strip()
        raise ExplorerError(
            _("Line {line}, “{text}”, lacks one end of its edge.", line=body.lines[r], text=text[:40])
        )


def _check_row_lengths(body: Grid, titles: list[str]) -> None:
    """Refuse cells past the header or past the other rows' end, which mean that a value holds a separator."""
    width = _usual_width(body, titles)
    if not body.separator:
        return
    long_rows = np.flatnonzero(body.codes[:, width:].any(axis=1))
    if len(long_rows) == 0:
        return
    line = body.lines[long_rows[0]]
    quoting_advice = _(_QUOTING_ADVICE[body.separator])
    if titles:
        fault = ngettext(
            "Line {line} has more than the {n} cell of the header.",
            "Line {line} has more than the {n} cells of the header.",
            width,
            line=line,
        )
        raise ExplorerError(join_sentences(fault, quoting_advice))
    fault = ngettext(
        "Line {line} has more than the {n} cell of other lines.",
        "Line {line} has more than the {n} cells of other lines.",
        width,
        line=line,
    )
    format_advice = _(
        "If a line lists a node's neighbours, choose that format ({control}).",
        control=option_hint("input_format", "adjlist"),
    )
    raise ExplorerError(join_sentences(fault, quoting_advice, format_advice))


def _usual_width(body: Grid, titles: list[str]) -> int:
    if titles:
        return max(c for c, title in enumerate(titles) if title) + 1
    filled_share = (body.codes[:1000] > 0).mean(axis=0)
    mostly_filled_columns = np.flatnonzero(filled_share >= 0.75)
    # A third column of numbers holds weights, even if few edges have one.
    min_width = 3 if body.numeric_share(body.codes[:, 2:3]) == 1 else 2
    return max(int(mostly_filled_columns.max(initial=0)) + 1, min_width)


def _numeric_columns(body: Grid, columns: list[int]) -> list[int]:
    """Return those of the columns in which at least half of the first filled cells are numbers."""
    return [c for c in columns if body.numeric_share(body.codes[:, c]) >= 0.5]


def _weight_column(
    body: Grid, names: list[str], titles: list[str], ends: list[int], options: Options, log: ReadLog
) -> int | None:
    """Return the chosen column, or one with a weight's title, or else the numbers right after the ends."""
    if options.weight == NONE_CHOICE:
        return None
    if options.weight is not None:
        return column_index(names, options.weight)
    for c in find_weights(titles):
        if c not in ends:
            return c
    # A header that names the ends would name the weights too.
    if names_edge_ends(titles) or _KONECT_UNWEIGHTED.match(_first_comment(body)):
        return None
    c = max(ends) + 1
    if c >= min(len(names), _MAX_WEIGHT_CANDIDATES) or not _numeric_columns(body, [c]):
        return None
    log.notices.append(_("The numbers in “{column}” were read as weights.", column=names[c]))
    return c


def _stated_direction(body: Grid, titles: list[str]) -> tuple[Direction, int | None]:
    """Return the direction from Gephi's column Type, or from what SNAP and KONECT say in their comments.

    The second value is the position of that column, if it gave the direction.
    """
    for c in find_names(titles, "type", partly=False):
        used_codes = np.unique(body.codes[:, c])
        types = [word.casefold() for word in body.words[used_codes]]
        if set(types) <= {"directed", "undirected", ""} and any(types):
            directed_codes = used_codes[[edge_type == "directed" for edge_type in types]]
            return np.isin(body.codes[:, c], directed_codes), c
    comment_words = set(re.findall(r"\w+", " ".join(body.comments[:10]).casefold()))
    if comment_words & {"undirected", "sym", "bip"}:
        return False, None
    if comment_words & {"directed", "asym"}:
        return True, None
    return None, None


def _first_comment(grid: Grid) -> str:
    return grid.comments[0] if grid.comments else ""


def _read_ends(body: Grid, ends: list[int], log: ReadLog, *, verbatim: bool) -> ParsedGraph:
    """Return the nodes, in the order in which the rows first name them, and the bare edges."""
    pairs = body.codes[:, ends]
    words = body.words
    if not verbatim:
        words, pairs = _with_float_names_as_integers(body, pairs, log)
    if _KONECT_BIPARTITE.match(_first_comment(body)):  # The two sides are numbered separately.
        pairs = pairs + np.array([0, len(words)])
        words = np.concatenate(["L" + words, "R" + words])
        log.notices.append(_("The two sides of this bipartite graph are named L… and R…."))
    nodes, node_codes = pd.factorize(pairs.ravel())
    check_size(len(node_codes), len(pairs))
    return ParsedGraph(list(words[node_codes]), senders=nodes[::2], receivers=nodes[1::2], lines=body.lines)


def _with_float_names_as_integers(body: Grid, pairs: Array, log: ReadLog) -> tuple[Array, Array]:
    """Read 2.0 as 2, because NumPy and pandas write ids as floats, a whole column at a time.

    Return the words, and the codes of the edges' ends in those words, of shape (m, 2).
    """
    rewritten, sources = body.with_floats_as_integers(pairs[:, 0])
    rewritten, targets = rewritten.with_floats_as_integers(pairs[:, 1])
    new_pairs = np.column_stack([sources, targets])
    is_changed = new_pairs != pairs
    # A 1.0 that also stands beside 1.5 in the other column is a name.
    if not is_changed.any() or np.isin(pairs[is_changed], pairs[~is_changed]).any():
        return body.words, pairs
    log.notices.append(
        _(
            "A whole column of names is written as floats, so “{written}” was read as “{name}”.",
            written=body.words[pairs[is_changed][0]],
            name=rewritten.words[new_pairs[is_changed][0]],
        )
    )
    return rewritten.words, new_pairs


def _read_weights(body: Grid, column: int, options: Options, log: ReadLog) -> Array:
    cells = body.codes[:, column]
    weights = body.to_numbers(cells, body.lines, options.decimal, log, blank=1.0)
    n_blank = int((cells == 0).sum())
    if n_blank:
        log.notices.append(
            ngettext(
                "{n:,} row without a weight got the weight 1.",
                "{n:,} rows without a weight got the weight 1.",
                n_blank,
            )
        )
    return weights
