"""Decide what kind of table a grid is, and hand it to its reader."""

from collections.abc import Callable

from gcn_core.errors import ExplorerError
from gcn_core.files.readers import lists, matrix
from gcn_core.files.readers.edge_list import read_edge_list, starts_with_header
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.notices import notice_close_call, notice_comments
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.sanity_checks import check_names
from gcn_core.files.readers.table_margins import without_title, without_totals
from gcn_core.files.readers.vocabulary import column_names, names_edge_ends
from gcn_core.text.translation import _

#: The reader of each kind of table, by its value of ``input_format``.
TABLE_READERS: dict[str, Callable[[Grid, Options, ReadLog], ParsedGraph]] = {
    "edges": read_edge_list,
    "matrix": matrix.read_matrix,
    "adjlist": lists.read_adjacency_list,
    "sif": lists.read_sif,
    "edge-index": lists.read_edge_index,
}
_EDGE_COLUMN_OPTIONS = ("source", "target", "weight")
_MAX_OFFERED_COLUMNS = 100


def read_table(grid: Grid, options: Options, log: ReadLog, format_hint: str | None = None) -> ParsedGraph:
    """Read a table of any kind, without its title and its totals.

    ``format_hint`` is the format that the file's extension or notation suggests. The options overrule it.
    """
    if not grid.codes.size:
        raise ExplorerError(
            _("There are no edges here: the file is empty, but for comments or skipped lines.")
        )
    log.preview_rows = grid.preview_rows()
    offered_columns = column_names([""] * min(grid.n_columns, _MAX_OFFERED_COLUMNS))
    log.choices |= dict.fromkeys(_EDGE_COLUMN_OPTIONS, offered_columns)
    notice_comments(grid.comments, log)

    # Lists are recognised first, because the short first line of one would be taken for a title.
    chosen_format = options.input_format or ("edges" if options.source or options.target else None)
    table_format = chosen_format or format_hint or _detect_list_format(grid, options)
    if table_format not in ("adjlist", "sif"):
        if options.skip_rows is None:
            grid = without_title(grid, names_edge_ends, log)
        grid = without_totals(grid, log)
    table_format = table_format or detect_table_format(grid, log)
    parsed = read_table_as(grid, table_format, options, log)

    has_choice = options.input_format or options.separator or options.source
    is_guesswork = not has_choice and not log.resolved_options.get("header")
    if grid.separator and table_format != "matrix" and is_guesswork:
        check_names(parsed, log)
    return parsed


def _detect_list_format(grid: Grid, options: Options) -> str | None:
    if options.header or starts_with_header(grid):
        return None
    if lists.is_sif(grid):
        return "sif"
    if lists.is_adjacency_list(grid):
        return "adjlist"
    return None


def detect_table_format(grid: Grid, log: ReadLog) -> str:
    """Tell an edge list, an edge_index and a matrix apart, with a notice where that is a close call."""
    matrix.refuse_two_mode(grid)
    if starts_with_header(grid) and not matrix.has_matching_names(grid):
        return "edges"
    if lists.could_be_edge_index(grid):
        # Two rows of three cells could also be two weighted edges, but hardly with a weight of 0.
        if grid.n_columns > 3 or matrix.has_written_zero(grid, grid.codes[:, 2]):
            return "edge-index"
        if grid.codes.all():
            notice_close_call("edges", "edge-index", log)
    return "matrix" if matrix.looks_like_matrix(grid, log) else "edges"


def read_table_as(grid: Grid, table_format: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a table whose format is settled, and refuse a format that is not one of a table."""
    if table_format not in TABLE_READERS:
        control = option_hint("input_format")
        raise ExplorerError(_("This is a table, and not in the chosen format ({control}).", control=control))
    log.resolved_options["input_format"] = table_format
    parsed = TABLE_READERS[table_format](grid, options, log)
    if table_format != "edges":
        for option in _EDGE_COLUMN_OPTIONS:
            log.choices.pop(option, None)
    return parsed
