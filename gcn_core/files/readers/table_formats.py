"""Decide what a table is, and hand it to its reader."""

from gcn_core.errors import ExplorerError
from gcn_core.files.readers import lists, matrix
from gcn_core.files.readers.edge_list import read_edge_list, starts_with_header
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.sanity_checks import check_names
from gcn_core.files.readers.titles import notice_comments, without_title
from gcn_core.files.readers.totals import without_totals
from gcn_core.files.readers.vocabulary import find_edge_ends, numbered
from gcn_core.text.translation import _

SHAPES = {
    "edges": read_edge_list,
    "matrix": matrix.read_matrix,
    "adjlist": lists.read_adjacency_list,
    "sif": lists.read_sif,
    "edge-index": lists.read_edge_index,
}


def read_table(grid: Grid, options: Options, log: ReadLog, kind: str | None = None) -> ParsedGraph:
    """``kind`` is what the file's name or dress says that it is."""
    if not grid.codes.size and options.skip_rows:
        raise ExplorerError(
            _(
                "There are no edges after the lines that were skipped ({control}).",
                control=option_hint("skip_rows"),
            )
        )
    if not grid.codes.size:
        raise ExplorerError(_("There are no edges here: the file is empty, or holds only comments."))
    log.preview_rows, columns = grid.first_rows(), numbered([""] * min(grid.codes.shape[1], 100))
    log.choices |= {"source": columns, "target": columns, "weight": columns}
    notice_comments(grid, log)
    kind = options.input_format or ("edges" if options.source or options.target else kind)
    if not (kind or options.header or starts_with_header(grid)):  # a list's first line is no title
        kind = "sif" if lists.is_sif(grid) else "adjlist" if lists.is_adjacency_list(grid) else None
    if kind not in ("adjlist", "sif"):
        if options.skip_rows is None:
            grid = without_title(grid, lambda row: find_edge_ends(row) is not None, log)
        grid = without_totals(grid, log)
    kind = kind or shape_of(grid, log)
    parsed = read_shaped(grid, kind, options, log)
    told = options.input_format or options.separator or options.source or log.resolved_options.get("header")
    if grid.separator and kind != "matrix" and not told:
        check_names(parsed, log)
    return parsed


def shape_of(grid: Grid, log: ReadLog) -> str:
    matrix.refuse_two_mode(grid)
    if starts_with_header(grid) and not matrix.has_names(grid):
        return "edges"
    if lists.could_be_edge_index(grid):
        if grid.codes.shape[1] > 3 or (matrix.is_zero(grid, grid.codes[:, 2]) & (grid.codes[:, 2] > 0)).any():
            return "edge-index"
        if grid.codes.all():
            log.notices.append(
                _(
                    "These two rows were read as two edges, but could be an edge_index ({control}).",
                    control=option_hint("input_format"),
                )
            )
    return "matrix" if matrix.looks_like_matrix(grid, log) else "edges"


def read_shaped(grid: Grid, kind: str, options: Options, log: ReadLog) -> ParsedGraph:
    if kind not in SHAPES:
        raise ExplorerError(
            _(
                "This is a table, and not in the format that was chosen ({control}).",
                control=option_hint("input_format"),
            )
        )
    log.resolved_options["input_format"] = kind
    parsed = SHAPES[kind](grid, options, log)
    if kind != "edges":
        log.choices = {
            key: each for key, each in log.choices.items() if key not in ("source", "target", "weight")
        }
    return parsed
