"""Tell whether the first row of an edge list names the columns, and what the columns are called."""

import re
from dataclasses import replace

import numpy as np

from gcn_core.files.readers.grid import Grid, filled_cells
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.titles import starts_with_unused_word
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    NODE_ID_WORDS,
    SOURCE_WORDS,
    TARGET_WORDS,
    find_edge_ends,
    find_names,
    find_weights,
    names_edge_ends,
)
from gcn_core.text.translation import _

#: The end of a name that only tells it from its like, as in "node1" or "node_a".
_NAME_SUFFIX = re.compile(r"(\d+|(?<=[\W_])\w)$")
_COLUMN_WORDS = f"{SOURCE_WORDS} {TARGET_WORDS} {NODE_ID_WORDS} {CLASS_WORDS} weight"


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


def split_off_titles(grid: Grid, options: Options, log: ReadLog) -> tuple[list[str], Grid]:
    """Return the columns' titles, from a header or from the last comment as in SNAP, and the edges' rows."""
    has_header = _has_header(grid, options, log)
    log.resolved_options["header"] = has_header
    titles, body = grid.split_header(has_header)
    if not has_header:
        words = re.split(r"[\s,;]+", "".join(grid.comments[-1:]).strip("#%/ \t"))
        return words if len(words) == grid.n_columns and names_edge_ends(words) else titles, body
    is_header = (body.codes == grid.codes[0]).all(axis=1)  # Files that were joined repeat it.
    if is_header.any():
        log.notices.append(
            _("The header is repeated on line {line}, and was skipped.", line=body.lines[is_header][0])
        )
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
    if grid.n_rows == 1:
        return False
    names_recur = np.isin(grid.codes[1:, :2], filled_cells(grid.codes[0, :2])).any()
    if names_recur:
        return False
    if _looks_like_column_names(grid):
        return True
    if starts_with_unused_word(grid, 0):
        log.notices.append(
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


def _looks_like_column_names(grid: Grid) -> bool:
    first_row = grid.row(0)
    if any(map(is_number, first_row)):
        return False
    titled_columns = [c for c, cell in enumerate(first_row[:10]) if cell]
    stands_above_numbers = any(grid.numeric_share(grid.codes[1:, c]) == 1 for c in titled_columns)
    names_weight = bool(find_weights(first_row[2:]))
    are_all_column_words = len(find_names(first_row, _COLUMN_WORDS, partly=False)) == len(first_row)
    return stands_above_numbers or names_weight or are_all_column_words
