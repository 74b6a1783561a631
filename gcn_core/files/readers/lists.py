"""Tables whose rows hold several edges each: adjacency lists, SIF, and PyG's edge_index."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.edge_list import read_edge_list
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names, undirected_if_symmetric
from gcn_core.files.readers.vocabulary import RELATIONS, find_edge_ends
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _


def is_adjacency_list(grid: Grid) -> bool:
    """Each node starts one row at most, and the rows show that they are no edges with further columns."""
    codes = grid.codes
    rows, width = codes.shape
    filled, heads = codes > 0, codes[:, 0]
    if rows < 2 or width < 2 or len(np.unique(heads)) < rows or (filled[:, 1:] > filled[:, :-1]).any():
        return False
    ordered = np.sort(codes[:, 1:], axis=1)
    if ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] > 0)).any():
        return False
    lengths, neighbours = set(filled.sum(axis=1)), codes[:, 1:][filled[:, 1:]]
    has_row = np.isin(neighbours, heads)
    if not has_row.all():  # as where leaves get no row
        numbers = grid.numeric_share(codes)
        short = max(map(len, grid.words)) <= 2 and not numbers
        alike = short or (numbers == 1 and grid.are_whole(codes[filled]))
        return alike and bool(has_row.any()) and len(lengths) > 1 and (width > 3 or short)
    if len(lengths) > 1 and (width > 3 or 1 in lengths or not grid.numeric_share(codes)):
        return True
    return width > 2 and (
        undirected_if_symmetric(_pairs(grid, 1)).directed is False or not grid.numeric_share(codes)
    )


def read_adjacency_list(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    if options.input_format is None:
        log.notices.append(
            _(
                "Each line was read as a node and its neighbours ({control}).",
                control=option_hint("input_format"),
            )
        )
    return undirected_if_symmetric(_pairs(grid.take(slice(1, None)) if options.header else grid, 1))


def is_sif(grid: Grid) -> bool:
    """The second column holds relations, which are no nodes; the first shares names with later ones."""
    codes = grid.codes
    if (
        codes.shape[1] < 3
        or ((codes[:, 1] > 0) != (codes[:, 2] > 0)).any()
        or grid.numeric_share(codes[:, 1])
    ):
        return False
    relations, later = np.unique(codes[codes[:, 1] > 0, 1]), codes[:, 2:][codes[:, 2:] > 0]
    if np.isin(relations, codes[:, 0]).any() or np.isin(relations, later).any():
        return False
    alike = len(relations) == 1 or not grid.numeric_share(later)
    return set(grid.words[relations]) <= RELATIONS or (alike and bool(np.isin(later, codes[:, 0]).any()))


def read_sif(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    grid = grid.take(slice(1, None)) if options.header else grid
    if len(short := np.flatnonzero((grid.codes > 0).sum(axis=1) == 2)):
        raise ExplorerError(_("Line {line} lacks one end of its edge.", line=grid.lines[short[0]]))
    if relations := [word for word in grid.words[pd.unique(grid.codes[:, 1:2].ravel())] if word]:
        log.notices.append(
            _(
                "Each line was read as a source, a relation and targets. "
                "The relations were left out: {names}.",
                names=quote_names(relations),
            )
        )
    return _pairs(grid, 2)


def could_be_edge_index(grid: Grid) -> bool:
    codes = _index_rows(grid).codes
    named = len(codes) in (2, 3) and find_edge_ends(list(grid.words[codes[:, 0]])) and codes.shape[1] > 3
    return bool(named) or (len(codes) == 2 and codes.shape[1] > 2 and grid.are_whole(codes[codes > 0]))


def read_edge_index(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """As in PyG, it is undirected only if every edge is there both ways, and nodes count from 0."""
    grid = _index_rows(grid)
    if len(grid.codes) not in (2, 3) or not grid.codes.all():
        raise ExplorerError(_("An edge_index is two rows of the same length: sources above, targets below."))
    turned = replace(grid, codes=grid.codes.T, lines=np.arange(1, grid.codes.shape[1] + 1))
    header, inner = bool(find_edge_ends(turned.row(0))), ReadLog(log.notices)
    parsed = read_edge_list(
        turned, Options(header=header, weight="3" if len(grid.codes) == 3 else None), inner
    )
    parsed = undirected_if_symmetric(replace(parsed, directed=None if header else True, lines=None))
    if parsed.directed:
        log.notices.append(
            _(
                "The two rows were read as an edge_index: arrows from the first to the second ({control}).",
                control=option_hint("input_format"),
            )
        )
    if "0" in parsed.ids and all(name.isdecimal() for name in parsed.ids):
        last, known = max(map(int, parsed.ids)), set(parsed.ids)
        if last < 2 * len(known):  # further apart they are names, not positions
            parsed.ids += [name for name in map(str, range(last)) if name not in known]
    return parsed


def _index_rows(grid: Grid) -> Grid:
    """Without the numbers that pandas writes above and beside them."""
    if len(grid.codes) != 3 or grid.codes.shape[1] < 4 or not grid.counts(grid.codes[0][grid.codes[0] > 0]):
        return grid
    if not grid.codes[0].all() and grid.counts(grid.codes[1:, 0]):
        return replace(grid, codes=grid.codes[1:, 1:], lines=grid.lines[1:])
    return grid.take(slice(1, None)) if grid.row(0)[0] == "0" else grid


def _pairs(grid: Grid, first: int) -> ParsedGraph:
    """An edge from each row's first cell to each of its cells from ``first`` on."""
    if not grid.codes[:, 0].all():
        raise ExplorerError(
            _("Line {line} lacks one end of its edge.", line=grid.lines[grid.codes[:, 0].argmin()])
        )
    rows, columns = np.nonzero(grid.codes[:, first:])
    nodes, used = pd.factorize(np.concatenate([grid.codes[:, 0], grid.codes[rows, columns + first]]))
    check_size(len(used), len(rows) // 2)
    return ParsedGraph(list(grid.words[used]), nodes[rows], nodes[len(grid.codes) :], lines=grid.lines[rows])
