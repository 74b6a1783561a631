"""Decide what a table is, and which sheet of a workbook holds the graph."""

from gcn_core.errors import ExplorerError
from gcn_core.files.readers import matrix
from gcn_core.files.readers.edge_list import read_edge_list, starts_with_header
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import Log, Parsed
from gcn_core.files.readers.titles import without_title
from gcn_core.files.readers.vocabulary import find, find_ends
from gcn_core.text.translation import _, ngettext


def read_table(grid: Grid, options: Options, log: Log) -> Parsed:
    if not grid.codes.size and options.skip_rows:
        raise ExplorerError(_("There are no edges after the lines that were skipped (--skip-rows)."))
    if not grid.codes.size:
        raise ExplorerError(_("There are no edges here: the file is empty, or holds only comments."))
    if grid.comments:
        log.notices.append(
            ngettext(
                "Skipped {n:,} comment line: “{text}”.",
                "Skipped {n:,} comment lines: “{text}”.",
                len(grid.comments),
                text=grid.comments[0][:60],
            )
        )
    if options.skip_rows is None:
        grid = without_title(grid, lambda row: find_ends(row) is not None, log)
    kind = options.input_format
    if kind is None:
        listed = (starts_with_header(grid) and not matrix.has_names(grid)) or options.source
        kind = "matrix" if not listed and matrix.looks_like_matrix(grid, log) else "edges"
    log.understood["input_format"] = kind
    return (matrix.read_matrix if kind == "matrix" else read_edge_list)(grid, options, log)


def choose_sheets(sheets: dict[str, Grid], options: Options, log: Log) -> tuple[Grid, Grid | None]:
    """The sheet of edges, and the sheet of nodes if one is called so."""
    names = log.choices["sheet"] = list(sheets)
    if not names:
        raise ExplorerError(_("This workbook is empty."))
    of_nodes = [names[i] for i in find(names, "nodes vertices", partly=False) if len(names) > 1]
    if options.sheet is None:
        others = [name for name in names if name not in of_nodes] or names
        likely = [name for name in others if _is_clearly_a_graph(sheets[name])]
        likely = likely or [name for name in others if sheets[name].codes.shape[1] > 1] or others
        name = likely[0]
        if len(likely) > 1:
            log.notices.append(
                _(
                    "Several sheets could be the graph: {sheets}. "
                    "“{name}” was read; another can be chosen (--sheet).",
                    sheets=", ".join(f"“{each}”" for each in likely),
                    name=name,
                )
            )
    elif (name := options.sheet) not in sheets:
        raise ExplorerError(
            _("There is no sheet “{name}”. The sheets are: {sheets}.", name=name, sheets=", ".join(names))
        )
    log.understood["sheet"] = name
    grid = sheets[name].take(sheets[name].lines > (options.skip_rows or 0))
    return grid, sheets[of_nodes[0]] if of_nodes and of_nodes[0] != name else None


def _is_clearly_a_graph(grid: Grid) -> bool:
    grid = without_title(grid, lambda row: find_ends(row) is not None, Log())
    named_ends = starts_with_header(grid) and grid.numeric_share(grid.codes[:1]) == 0
    return named_ends or matrix.has_names(grid)
