"""Read the tables whose rows hold several edges each: adjacency lists, SIF, and PyG's edge_index."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.edge_list import read_edge_list
from gcn_core.files.readers.grid import Grid, filled_cells
from gcn_core.files.readers.notices import lacks_end_error, notice_left_out
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import (
    ParsedGraph,
    ReadLog,
    node_numbers,
    numbers_as_names,
    undirected_if_symmetric,
    with_nodes_first,
)
from gcn_core.files.readers.vocabulary import SIF_RELATIONS, names_edge_ends
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _


def is_adjacency_list(grid: Grid) -> bool:
    """Return whether each row is a node and its neighbours, and not an edge with further columns."""
    codes = grid.codes
    if min(codes.shape) < 2 or len(np.unique(codes[:, 0])) < grid.n_rows:
        return False
    follows_gap = (codes[:, 1:] > 0) & (codes[:, :-1] == 0)
    neighbours = np.sort(codes[:, 1:], axis=1)
    is_repeated = (np.diff(neighbours) == 0) & (neighbours[:, 1:] > 0)
    if follows_gap.any() or is_repeated.any():
        return False
    row_lengths = set((codes > 0).sum(axis=1))
    is_ragged = len(row_lengths) > 1
    is_wider_than_edges = grid.n_columns > 3
    has_own_row = np.isin(filled_cells(neighbours), codes[:, 0])
    if not has_own_row.all():
        # Some lists give the leaves no row. That is believed only if all cells are names of one simple kind.
        are_letters = max(map(len, grid.words)) <= 2 and not grid.has_numbers(codes)
        are_integers = is_wider_than_edges and grid.are_whole_numbers(filled_cells(codes))
        return (are_letters or are_integers) and is_ragged and bool(has_own_row.any())
    if is_ragged and (is_wider_than_edges or 1 in row_lengths):
        return True
    if grid.n_columns == 2:
        return False
    could_hold_weights = grid.has_numbers(codes)
    return not could_hold_weights or undirected_if_symmetric(_edges_from_rows(grid, 1)).directed is False


def read_adjacency_list(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """Read each row as a node and its neighbours."""
    if options.input_format is None:
        control = option_hint("input_format")
        log.add(_("Each line was read as a node and its neighbours ({control}).", control=control))
    return undirected_if_symmetric(_edges_from_rows(grid, first_target=1, has_header=options.header))


def is_sif(grid: Grid) -> bool:
    """Return whether the second column holds relations between the first column and the later ones."""
    codes = grid.codes
    if grid.n_columns < 3 or ((codes[:, 1] > 0) != (codes[:, 2] > 0)).any() or grid.has_numbers(codes[:, 1]):
        return False
    sources = codes[:, 0]
    relations = np.unique(filled_cells(codes[:, 1]))
    targets = filled_cells(codes[:, 2:])
    if np.isin(relations, sources).any() or np.isin(relations, targets).any():
        return False
    if set(grid.words[relations]) <= SIF_RELATIONS:
        return True
    could_be_weighted_edges = len(relations) != 1 and grid.has_numbers(targets)
    return not could_be_weighted_edges and bool(np.isin(targets, sources).any())


def read_sif(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """Read Cytoscape's SIF, in which a row is a source, a relation and targets, or else one node."""
    relations = grid.words[pd.unique(filled_cells(grid.codes[int(bool(options.header)) :, 1:2]))]
    notice_left_out(list(relations), log, _("Each line was read as a source, a relation and targets."))
    return _edges_from_rows(grid, first_target=2, has_header=options.header)


def could_be_edge_index(grid: Grid) -> bool:
    """Return whether the table is two rows of whole numbers, or rows that are named as an edge's ends."""
    grid = _without_pandas_numbers(grid)
    if grid.n_rows in (2, 3) and grid.n_columns > 3 and names_edge_ends(list(grid.column(0))):
        return True
    return grid.n_rows == 2 and grid.n_columns > 2 and grid.are_whole_numbers(filled_cells(grid.codes))


def read_edge_index(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a row of sources, a row of targets, and optionally a row of weights.

    As in PyG, the graph is undirected only if every edge is there both ways, and nodes count from 0.
    """
    grid = _without_pandas_numbers(grid)
    if grid.n_rows not in (2, 3) or not grid.codes.all():
        raise ExplorerError(_("An edge_index is two rows of the same length: sources above, targets below."))
    transposed = replace(grid, codes=grid.codes.T, lines=np.arange(1, grid.n_columns + 1))
    has_header = names_edge_ends(transposed.row(0))
    edge_list_options = Options(header=has_header, weight="3" if grid.n_rows == 3 else None)
    # Only the notices are kept, because the columns of the transposed table are not the user's to choose.
    parsed = read_edge_list(transposed, edge_list_options, ReadLog(notices=log.notices))
    parsed = undirected_if_symmetric(replace(parsed, directed=None if has_header else True, lines=None))
    if parsed.directed:
        log.add(
            _(
                "The two rows were read as an edge_index: arrows from the first to the second ({control}).",
                control=option_hint("input_format"),
            )
        )
    # Gaps in a numbering from 0 are nodes without edges. Numbers that are far apart are only names.
    numbers = node_numbers(parsed.ids)
    if numbers is None or "0" not in parsed.ids or numbers.max() >= 2 * len(numbers):
        return parsed
    return with_nodes_first(parsed, parsed.ids + numbers_as_names(numbers.max()))


def _without_pandas_numbers(grid: Grid) -> Grid:
    """Drop the numbers that pandas writes above and beside two rows."""
    if grid.n_rows != 3 or grid.n_columns < 4 or not grid.counts_up(filled_cells(grid.codes[0])):
        return grid
    has_empty_corner = not grid.codes[0].all()
    if has_empty_corner and grid.counts_up(grid.codes[1:, 0]):
        return replace(grid, codes=grid.codes[1:, 1:], lines=grid.lines[1:])
    if grid.row(0)[0] == "0":
        return grid.take_rows(slice(1, None))
    return grid


def _edges_from_rows(grid: Grid, first_target: int, has_header: bool | None = None) -> ParsedGraph:
    """Make an edge from each row's first cell to each of its cells from the column ``first_target`` on."""
    if has_header:
        grid = grid.take_rows(slice(1, None))
    sources = grid.codes[:, 0]
    targets = grid.codes[:, first_target:]
    n_cells = (grid.codes > 0).sum(axis=1)
    lacks_end = (sources == 0) | ((n_cells > 1) & (n_cells <= first_target))
    if lacks_end.any():
        r = int(lacks_end.argmax())
        raise lacks_end_error(grid.lines[r], " ".join(grid.row(r)))
    rows, columns = np.nonzero(targets)
    nodes, node_codes = pd.factorize(np.concatenate([sources, targets[rows, columns]]))
    check_size(len(node_codes), len(rows) // 2)
    return ParsedGraph(
        list(grid.words[node_codes]), nodes[rows], nodes[grid.n_rows :], lines=grid.lines[rows]
    )
