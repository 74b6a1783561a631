"""Read a table with one edge a row.

Throughout, ``body`` is the table without its header. ``titles`` are the columns' titles as the file gives
them, and may be empty. ``names`` are what the user calls the columns: their titles, or else their numbers.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, filled_cells
from gcn_core.files.readers.notices import lacks_end_error, quote_names
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import OWN_EDGE_HEADER, Options, option_hint
from gcn_core.files.readers.parsed import Direction, ParsedGraph, ReadLog
from gcn_core.files.readers.table_margins import starts_with_unused_word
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
from gcn_core.files.readers.weights import choose_weights, notice_blank_weights, notice_unused_columns
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _

#: So many columns are searched for numbers that could be weights.
_MAX_WEIGHT_CANDIDATES = 20
# KONECT describes a graph in the file's first comment.
_KONECT_BIPARTITE = re.compile(r"%\s*bip\b")
_KONECT_UNWEIGHTED = re.compile(r"%.*\bunweighted")
#: The end of a name that only tells it from its like, as in "node1" or "node_a".
_NAME_SUFFIX = re.compile(r"(\d+|(?<=[\W_])\w)$")
_COLUMN_WORDS = f"{SOURCE_WORDS} {TARGET_WORDS} {NODE_ID_WORDS} {CLASS_WORDS} weight"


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
    titles, body = _split_off_titles(grid, options, log)
    names = column_names(titles)
    log.choices |= {"source": names, "target": names, "weight": names}
    first_column = 1 if _has_row_numbers(body, titles, options, log) else 0
    ends = _end_columns(names, titles, first_column, options)
    log.resolved_options |= {"source": names[ends[0]], "target": names[ends[1]]}
    _check_rows(body, titles, ends)

    first_comment = "".join(body.comments[:1])
    candidates = range(min(body.n_columns, _MAX_WEIGHT_CANDIDATES))
    numeric_columns = [c for c in candidates if c not in ends and body.numeric_share(body.codes[:, c]) >= 0.5]
    # The numbers right after the ends are weights, but a header that names the ends would name them too.
    may_guess = not names_edge_ends(titles) and not _KONECT_UNWEIGHTED.match(first_comment)
    guesses = [c for c in numeric_columns if may_guess and c == max(ends) + 1]
    called_weight = [c for c in find_weights(titles) if c not in ends]
    weight_column = choose_weights(names, called_weight, guesses, options, log)
    directed, type_column = _stated_direction(body, titles)
    used = (*ends, weight_column, type_column)
    unused = [c for c in range(first_column, body.n_columns) if c not in used and body.codes[:, c].any()]
    could_be_weight = weight_column is None and not set(unused).isdisjoint(numeric_columns)
    notice_unused_columns([names[c] for c in unused], log, could_be_weight=could_be_weight)

    is_own_format = tuple(titles) == OWN_EDGE_HEADER
    pairs = replace(body, codes=body.codes[:, ends])
    if not is_own_format:
        pairs = _with_float_names_as_integers(pairs, log)
    if _KONECT_BIPARTITE.match(first_comment):  # The two sides are numbered separately.
        words = np.concatenate(["L" + pairs.words, "R" + pairs.words])
        pairs = replace(pairs, codes=pairs.codes + np.array([0, len(pairs.words)]), words=words)
        log.add(_("The two sides of this bipartite graph are named L… and R…."))
    nodes, node_codes = pd.factorize(pairs.codes.ravel())
    check_size(len(node_codes), body.n_rows)
    weights = None
    if weight_column is not None:
        weights = body.to_numbers(body.codes[:, weight_column], options.decimal, log, blank=1.0)
        notice_blank_weights(body.codes[:, weight_column] == 0, log)
    ids = list(pairs.words[node_codes])
    return ParsedGraph(
        ids, nodes[::2], nodes[1::2], weights, directed, lines=body.lines, is_own_format=is_own_format
    )


def _has_row_numbers(body: Grid, titles: list[str], options: Options, log: ReadLog) -> bool:
    """Return whether the first column only numbers the rows."""
    codes = body.codes
    if body.n_columns <= 2:
        return False
    if any(titles) and not titles[0]:
        return True
    if body.n_rows == 0 or not body.counts_up(codes[:, 0]):
        return False
    if any(titles):
        # The 0 is that of "Unnamed: 0", which pandas writes.
        is_titled_so = set(split_words(titles[0])) - {"0"} <= set(ROW_NUMBER_WORDS.split())
        return is_titled_so and len(titles) - len(find_weights(titles)) > 2

    # Without titles, the column may also hold the sources of weighted edges.
    next_columns_share_a_name = bool(np.isin(codes[:, 1], codes[:, 2]).any())
    if not next_columns_share_a_name or not body.has_numbers(codes[:, 1:3]):
        return next_columns_share_a_name
    if body.n_rows < 5 or options.source or not body.are_whole_numbers(codes[:, 1:3]):
        return False
    # As edges, they would start with a loop, or have a weight of 0.
    would_be_odd_edges = codes[0, 0] == codes[0, 1] or "0" in body.column(2)
    log.add(
        _(
            "The first column counts the rows. Column {number} was read as the sources ({control}).",
            number=2 if would_be_odd_edges else 1,
            control=option_hint("source"),
        )
    )
    return would_be_odd_edges


def _end_columns(names: list[str], titles: list[str], first_column: int, options: Options) -> list[int]:
    """Return the columns of the sources and of the targets."""
    source = None if options.source is None else column_index(names, options.source)
    target = None if options.target is None else column_index(names, options.target)
    n_needed = [source, target].count(None)
    weight_columns = [c for c in find_weights(titles) if len(titles[c]) > 1]  # A lone "w" may be an end.
    free = [c for c in range(first_column, len(names)) if c not in (*weight_columns, source, target)]
    guesses = find_edge_ends(titles) or _in_order_of_ends(names, free[:n_needed], n_needed)
    source = guesses[0] if source is None else source
    target = guesses[-1] if target is None else target
    if source == target:
        raise ExplorerError(_("Source and target are the same column, “{column}”.", column=names[source]))
    return [source, target]


def _in_order_of_ends(names: list[str], columns: list[int], n_needed: int) -> list[int]:
    """Return the columns for the ends that were not chosen, with the source first, if they can be ends."""
    if len(columns) < n_needed:
        raise ExplorerError(
            _(
                "The columns are {names}, but an edge needs two ends beside its weight: a source and a "
                "target. If they are there, choose them ({control}).",
                names=quote_names(names),
                control=option_hint("source"),
            )
        )
    if len(columns) < 2:
        return columns
    first, second = (names[c] for c in columns)
    if name_matches(first, NODE_ID_WORDS) and name_matches(second, CLASS_WORDS, partly=False):
        raise ExplorerError(_("This is a node table. It goes beside a file of edges."))
    if name_matches(first, TARGET_WORDS, partly=False) or name_matches(second, SOURCE_WORDS, partly=False):
        return columns[::-1]
    return columns


def _check_rows(body: Grid, titles: list[str], ends: list[int]) -> None:
    """Refuse a row that lacks an end, or that is too long, which means that a value holds a separator."""
    is_complete = body.codes[:, ends].all(axis=1)
    if not is_complete.all():
        r = int(is_complete.argmin())
        raise lacks_end_error(body.lines[r], " ".join(body.row(r)))
    if not body.separator:
        return
    if any(titles):
        width = max(c for c, title in enumerate(titles) if title) + 1
    else:
        mostly_filled_columns = np.flatnonzero((body.codes[:1000] > 0).mean(axis=0) >= 0.75)
        # A third column of numbers holds weights, even if few edges have one.
        min_width = 3 if body.numeric_share(body.codes[:, 2:3]) == 1 else 2
        width = max(int(mostly_filled_columns.max(initial=0)) + 1, min_width)
    long_lines = body.lines[body.codes[:, width:].any(axis=1)]
    if len(long_lines):
        raise ExplorerError(
            _(
                "Line {line} has more cells than the header or the other lines. Put quotation marks round "
                "any name or number that holds the separator. If a line lists a node's neighbours, choose "
                "that format ({control}).",
                line=long_lines[0],
                control=option_hint("input_format", "adjlist"),
            )
        )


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


def _with_float_names_as_integers(pairs: Grid, log: ReadLog) -> Grid:
    """Read 2.0 as 2, because NumPy and pandas write ids as floats, a whole column at a time."""
    rewritten = pairs.with_floats_as_integers(0).with_floats_as_integers(1)
    is_changed = rewritten.codes != pairs.codes
    # A 1.0 that also stands beside 1.5 in the other column is a name.
    if not is_changed.any() or np.isin(pairs.codes[is_changed], pairs.codes[~is_changed]).any():
        return pairs
    log.add(
        _(
            "A whole column of names is written as floats, so “{written}” was read as “{name}”.",
            written=pairs.words[pairs.codes[is_changed][0]],
            name=rewritten.words[rewritten.codes[is_changed][0]],
        )
    )
    return rewritten


def starts_with_header(grid: Grid) -> bool:
    """Return whether the first row names an edge's two ends, and those names are not themselves nodes."""
    first_row = grid.row(0)
    ends = find_edge_ends(first_row)
    if ends is None:
        return False
    pairs = grid.codes[:, ends]
    other_pairs = pairs[(pairs != pairs[0]).any(axis=1)]
    if np.isin(other_pairs, pairs[0]).any():
        # A flow network has a node called Source. Other words, such as start and end, are likelier nodes.
        end_names = [first_row[end].casefold() for end in ends]
        has_usual_names = end_names in (["source", "target"], ["from", "to"])
        names_weight = bool(find_weights(first_row[2:]))
        return (has_usual_names or names_weight) and not grid.has_numbers(grid.codes[0])
    if grid.n_rows == 1:
        return True
    # "node1, node2" above "node3, node4" is an edge like the rest.
    stems = {_NAME_SUFFIX.sub("", word) for word in grid.words[pairs[:2].ravel()]}
    return len(stems) > 1


def _split_off_titles(grid: Grid, options: Options, log: ReadLog) -> tuple[list[str], Grid]:
    """Return the columns' titles, from a header or from the last comment as in SNAP, and the edges' rows."""
    has_header = _has_header(grid, options, log)
    log.resolved_options["header"] = has_header
    titles, body = grid.split_header(has_header)
    if not has_header:
        words = re.split(r"[\s,;]+", "".join(grid.comments[-1:]).strip("#%/ \t"))
        return words if len(words) == grid.n_columns and names_edge_ends(words) else titles, body
    is_header = (body.codes == grid.codes[0]).all(axis=1)  # Files that were joined repeat it.
    if is_header.any():
        log.add(_("The header is repeated on line {line}, and was skipped.", line=body.lines[is_header][0]))
        body = replace(body, codes=body.codes[~is_header], lines=body.lines[~is_header])
    return titles, body


def _has_header(grid: Grid, options: Options, log: ReadLog) -> bool:
    """Return whether the first row is a header, by the user's choice or by any weaker sign.

    A row that is taken for an edge but might be a header gets a notice.
    """
    if options.header is not None:
        return options.header
    first_row = grid.row(0)
    chosen_columns = (options.source, options.target, options.weight)
    if any(cell in chosen_columns and not is_number(cell) for cell in first_row):
        return True
    if starts_with_header(grid) or _has_pandas_column_numbers(grid):
        return True
    names_recur = np.isin(grid.codes[1:, :2], filled_cells(grid.codes[0, :2])).any()
    if names_recur or grid.n_rows == 1:
        return False
    titled_columns = [c for c, cell in enumerate(first_row[:10]) if cell]
    stands_above_numbers = any(grid.numeric_share(grid.codes[1:, c]) == 1 for c in titled_columns)
    are_all_column_words = len(find_names(first_row, _COLUMN_WORDS, partly=False)) == len(first_row)
    looks_like_titles = stands_above_numbers or find_weights(first_row[2:]) or are_all_column_words
    if looks_like_titles and not any(map(is_number, first_row)):
        return True
    if starts_with_unused_word(grid, 0):
        log.add(
            _(
                "Line {line}, “{source}” and “{target}”, was read as an edge. "
                "If it names the columns, say so ({control}).",
                control=option_hint("header"),
                line=grid.lines[0],
                source=first_row[0][:30],
                target=first_row[1][:30],
            )
        )
    return False


def _has_pandas_column_numbers(grid: Grid) -> bool:
    """Return whether the first row is 0, 1, …, which is what pandas calls columns that have no names."""
    has_empty_corner = not grid.codes[0, 0]
    numbers = grid.codes[0, 1:] if has_empty_corner else grid.codes[0]
    if len(numbers) < 2 or grid.n_rows < 2 or grid.words[numbers[0]] != "0" or not grid.counts_up(numbers):
        return False
    # Above nodes that are numbers, "0, 1" is just as well an edge.
    return has_empty_corner or not grid.has_numbers(grid.codes[1:, :2])
