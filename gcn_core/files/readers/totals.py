"""The row and column of totals or means that a spreadsheet adds to a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.vocabulary import TOTAL
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _


def without_totals(grid: Grid, log: ReadLog) -> Grid:
    """The name alone is not enough, as a node may be called Total: the numbers must add up."""
    row, column = _ends_in_totals(grid, grid.codes), _ends_in_totals(grid, grid.codes.T)
    if row:
        log.notices.append(
            _("Line {line}, “{name}”, holds totals and was left out.", line=grid.lines[-1], name=row)
        )
        grid = grid.take(slice(-1))
    if (
        column
        and grid.codes.shape[1] > 3
        and len(grid.codes) in (grid.codes.shape[1] - 1, grid.codes.shape[1] - 2)
    ):
        log.notices.append(_("The column “{name}” holds totals and was left out.", name=column))
        grid = replace(grid, codes=grid.codes[:, :-1])
    return grid


def _ends_in_totals(grid: Grid, codes: Array) -> str:
    """The name of the last row, if it sums the others up."""
    if len(codes) < 3 or not (names := [word for word in grid.words[codes[-1, :3]] if TOTAL.fullmatch(word)]):
        return ""
    texts = pd.Series(grid.words, dtype=object)
    for plain in (texts.str.replace(",", ""), texts.str.replace(".", "").str.replace(",", ".")):
        values = pd.to_numeric(plain, errors="coerce").to_numpy(float)[codes]
        stated = np.isfinite(values[-1])
        if (codes[-1, ~stated] > 0).sum() > len(names) or names[0] in grid.words[codes[1:-1, :3]]:
            return ""
        above = np.nan_to_num(values[:-1, stated], posinf=0, neginf=0)
        sums = [above.sum(axis=0), above[1:].sum(axis=0)]  # a header may hold numbers too
        sums.append(sums[0] / (len(above) - 1))
        sums += [len(above), len(above) - 1] * int(stated.sum() == 1)  # or it counts the rows
        if (
            stated.any()
            and np.any([np.isclose(values[-1, stated], s, rtol=0.01) for s in sums], axis=0).all()
        ):
            return str(names[0])
    return ""
