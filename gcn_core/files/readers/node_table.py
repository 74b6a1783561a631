"""Join a table with one node a row to the graph that the edges gave."""

from dataclasses import replace

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, is_counting
from gcn_core.files.readers.node_labels import contents_by_name, with_label_guess
from gcn_core.files.readers.node_layout import find_layout
from gcn_core.files.readers.notices import notice_comments, quote_names
from gcn_core.files.readers.numeric_columns import with_node_columns
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, with_nodes_first, with_renamed_columns
from gcn_core.files.readers.split_files import (
    lists_nodes_of_a_role,
    stack_parts,
    with_role,
    with_title_of_split,
)
from gcn_core.files.readers.table_margins import without_title, without_totals
from gcn_core.files.readers.vocabulary import column_index, column_names, find_names
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import N_, _, ngettext


def join_node_tables(
    parsed: ParsedGraph, tables: list[tuple[Grid, str]], options: Options, log: ReadLog
) -> ParsedGraph:
    """Add the nodes and the columns of some node tables, each with the name of its file, to a graph.

    The first table gives the order of the nodes. Those that it lacks come last.
    """
    log.choices["node_id"] = []
    lists_of_nodes = [table for table in tables if lists_nodes_of_a_role(*table)]
    others = [table for table in tables if not lists_nodes_of_a_role(*table)]
    for number, (grid, filename) in enumerate(stack_parts(others), 1):
        parsed = _join_node_table(parsed, with_title_of_split(grid, filename), filename, number, options, log)
    for grid, filename in lists_of_nodes:
        parsed = with_role(parsed, grid, filename)
    if options.node_id is not None:
        column_index(log.choices["node_id"], options.node_id)  # This refuses a column that no table has.
    return parsed


def _is_header(row: list[str]) -> bool:
    """Return whether a row titles the ids, or leaves the corner above row numbers empty."""
    return bool(find_names(row, "id", partly=False)) or (len(row) == 2 and not row[0])


def _join_node_table(
    parsed: ParsedGraph, grid: Grid, filename: str, number: int, options: Options, log: ReadLog
) -> ParsedGraph:
    if not grid.codes.size:
        raise ExplorerError(_("The node table is empty."))
    log.node_preview_rows = log.node_preview_rows or grid.preview_rows()
    notice_comments(grid.comments, log)
    is_own_format = parsed.is_own_format and grid.row(0)[0] == "Id"
    if not is_own_format:
        grid = without_title(grid, _is_header, log)
        grid = without_totals(grid, log)
    titles, body, id_column = find_layout(
        grid, replace(parsed, is_own_format=is_own_format), contents_by_name(filename), options, log
    )
    names = column_names(titles)
    if len(set(names)) < len(names):
        raise ExplorerError(_("Two columns of the node table have the same name."))
    earlier_ids = parsed.ids
    _check_ids(body, id_column, earlier_ids, log)
    parsed = with_nodes_first(parsed, body.column(id_column))
    check_size(len(parsed.ids))

    has_row_numbers = any(titles) and not titles[0] and body.counts_up(body.codes[:, 0])
    data_columns = [c for c in range(int(has_row_numbers), len(names)) if c != id_column]
    data_names = [names[c] for c in data_columns]
    # The numbers that pandas gives to columns are no names.
    has_column_names = any(titles) and not is_counting(data_names, starts=(0,))
    table = replace(parsed, has_column_names=has_column_names)
    table = with_node_columns(
        table, replace(body, codes=body.codes[:, data_columns]), data_names, options, log
    )
    parsed = _merge_node_data(parsed, with_label_guess(table, filename), number, log)
    parsed = replace(parsed, keep_order=True, is_own_format=is_own_format)
    if number > 1 and len(parsed.ids) > len(earlier_ids):
        notice = N_("Node table {number} adds nodes that the earlier ones lack. Their other features are 0.")
        log.add(_(notice, number=number))
    return parsed if number == 1 else with_nodes_first(parsed, earlier_ids)


def _check_ids(body: Grid, id_column: int, graph_ids: list[str], log: ReadLog) -> None:
    """Refuse ids that are missing, repeated or all unknown, and add a notice if the table lacks nodes."""
    table_ids = body.column(id_column)
    if graph_ids and set(table_ids).isdisjoint(graph_ids):
        raise ExplorerError(
            _(
                "The node table names none of the graph's nodes, such as “{name}”. If a column does, "
                "choose it ({control}). Rows without names need nodes numbered without gaps.",
                name=graph_ids[0],
                control=option_hint("node_id"),
            )
        )
    seen = set()
    for line, node in zip(body.lines, table_ids, strict=True):
        if not node:
            raise ExplorerError(_("Line {line} of the node table has no id.", line=line))
        if node in seen:
            raise ExplorerError(_("Line {line} of the node table repeats “{name}”.", line=line, name=node))
        seen.add(node)
    absent = [node for node in graph_ids if node not in seen]
    if absent:
        log.add(
            ngettext(
                "The node table lacks {n:,} node: “{name}”.",
                "The node table lacks {n:,} nodes, such as “{name}”.",
                len(absent),
                name=absent[0],
            )
        )


def _merge_node_data(parsed: ParsedGraph, table: ParsedGraph, number: int, log: ReadLog) -> ParsedGraph:
    """Add the columns of a table with the same nodes. ``number`` counts the tables from 1.

    The first table replaces columns of the graph's own file. After that, a name that is taken gets a number.
    """
    taken = set(parsed.columns | parsed.feature_blocks) if number > 1 else set()
    if table.has_column_names:
        taken -= {name for name, cells in table.columns.items() if cells == parsed.columns.get(name)}
    names = table.columns | table.feature_blocks
    new_names = {name: f"{name} ({number})" for name in names if name in taken}
    if new_names and table.has_column_names:
        quoted = quote_names(new_names.values())
        log.add(
            _("Several node tables have a column of one name. The later is called {names}.", names=quoted)
        )
    table = with_renamed_columns(table, new_names)
    # A table of one column is likelier to hold the labels than the last of several columns is.
    first, second = (table, parsed) if len(names) == 1 else (parsed, table)
    return replace(
        parsed,
        columns=parsed.columns | table.columns,
        feature_blocks=parsed.feature_blocks | table.feature_blocks,
        has_column_names=table.has_column_names and parsed.has_column_names,
        label_guesses=first.label_guesses + second.label_guesses,
    )
