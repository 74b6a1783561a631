"""Which sheet of a workbook holds the graph, and which its nodes."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers import matrix
from gcn_core.files.readers.edge_list import starts_with_header
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import ReadLog, quote_names
from gcn_core.files.readers.titles import without_title
from gcn_core.files.readers.vocabulary import GRAPH, NODE_SHEET, find, find_edge_ends
from gcn_core.text.translation import _, join_with_commas, ngettext


def graph_sheet(sheets: dict[str, Grid], options: Options, log: ReadLog) -> Grid:
    names = log.choices["sheet"] = list(sheets)
    if not names:
        raise ExplorerError(_("This workbook is empty."))
    if (name := options.sheet) is None:
        others = [
            name for name in names if name != options.node_sheet and not _is_of_nodes(name, sheets)
        ] or names
        likely = [name for name in others if _is_clearly_a_graph(sheets[name])]
        likely = likely or [others[i] for i in find(others, f"{GRAPH} relations 关系")]
        tables = {name: sheets[name].codes for name in others if sheets[name].codes.shape[1] > 1}
        joined = [
            name for name, codes in tables.items() if np.isin(codes[codes[:, 0] > 0, 0], codes[:, 1]).any()
        ]
        likely = likely or joined or list(tables) or others
        name = likely[0]
        if len(likely) > 1:
            log.notices.append(
                _(
                    "Several sheets could be the graph: {sheets}. "
                    "“{name}” was read; another can be chosen ({control}).",
                    sheets=quote_names(likely),
                    name=name,
                    control=option_hint("sheet"),
                )
            )
    grid = _named(sheets, name)
    log.resolved_options["sheet"] = name
    return grid.take(grid.lines > (options.skip_rows or 0))


def node_sheet(sheets: dict[str, Grid], beside: str | None, options: Options, log: ReadLog) -> Grid | None:
    """``beside`` is the graph's sheet. A workbook without one was given as the node table."""
    names = [name for name in sheets if name != beside]
    named = [name for name in names if _is_of_nodes(name, sheets)]
    name = options.node_sheet or next(iter(named or names * (beside is None)), NONE_CHOICE)
    if len(sheets) > 1:
        log.choices["node_sheet"], log.resolved_options["node_sheet"] = names, name
    if unused := [each for each in names if each != name]:
        log.notices.append(
            ngettext(
                "The sheet {names} was left out. It can be the node table ({control}).",
                "The sheets {names} were left out. One can be the node table ({control}).",
                len(unused),
                names=quote_names(unused),
                control=option_hint("node_sheet"),
            )
        )
    return None if name == NONE_CHOICE else _named(sheets, name)


def _named(sheets: dict[str, Grid], name: str) -> Grid:
    if name not in sheets:
        raise ExplorerError(
            _(
                "There is no sheet “{name}”. The sheets are: {sheets}.",
                name=name,
                sheets=join_with_commas(sheets),
            )
        )
    return sheets[name]


def _is_of_nodes(name: str, sheets: dict[str, Grid]) -> bool:
    return bool(NODE_SHEET.search(name)) and not _is_clearly_a_graph(sheets[name])


def _is_clearly_a_graph(grid: Grid) -> bool:
    grid = without_title(grid, lambda row: find_edge_ends(row) is not None, ReadLog())
    named_ends = starts_with_header(grid) and grid.numeric_share(grid.codes[:1]) == 0
    return named_ends or matrix.has_names(grid)
