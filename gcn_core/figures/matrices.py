"""Matrices drawn side by side as heatmaps, with signs between them as in an equation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    PAGE_WIDTH,
    FigureBuilder,
    Panel,
    PlotlyDict,
    escape_label,
    to_json_list,
)
from gcn_core.figures.fitting.cells import CELL_PADDING
from gcn_core.figures.fitting.measure import label_width
from gcn_core.figures.labels import are_short
from gcn_core.graphs.graph import Array
from gcn_core.text.notation import display_width, format_decimal, format_exact, shorten_all

# All lengths in this module are in pixels, unless they are said to be in cells.

#: Numbers are written in cells of at least this width and height. Smaller cells show them on hover.
_MIN_WIDTH_FOR_NUMBER = 23
_MIN_HEIGHT_FOR_NUMBER = 11
#: A single digit needs less width.
_MIN_WIDTH_FOR_DIGIT = 20
#: Narrower cells write 0.5 as .5.
_MIN_WIDTH_FOR_LEADING_ZERO = 32
#: Cells of this height get thick grid lines and outlines.
_LARGE_CELL = 20
#: Columns are widened into spare room until they reach this width.
_ROOMY_CELL = 46
_MAX_CELL = 78
#: Columns are widened by at most this factor, or by the second one in a figure that has a ``wide`` block.
_MAX_STRETCH = 1.5
_MAX_WIDE_STRETCH = 2.2
#: The top margin holds the titles and the columns' names.
_TOP_MARGIN = 52
_BOTTOM_MARGIN = 6
_RIGHT_MARGIN = 8
#: The gap between two matrices holds a sign, which is one character or a longer one such as σ→.
_GAP = 34
_GAP_FOR_LONG_SIGN = 42
#: The names of the columns stand this far above them.
_COLUMN_NAME_OFFSET = 11
#: A row's name is shortened to this many characters.
_MAX_NAME_LENGTH = 12
#: On a slide, the columns of a matrix without numbers may shrink to this share of their width.
_COLOUR_ONLY_WIDTH = 0.6
#: Where there is room, columns are this much wider than their numbers need, so that the type can grow.
_ROOMY_NUMBERS = 1.3
_MAX_NUMBER_SIZE = 20
#: A click on a cell first resets these settings.
_NO_SELECTION = {"node": "", "sender": "", "column": None}


@dataclass(frozen=True, eq=False)
class Block:
    """One matrix of a `matrices_figure`.

    Attributes
    ----------
    values : array of shape (rows, columns)
    row_names
        The nodes of its rows, if its rows are nodes.
    sign
        The sign to its left, such as · or =.
    square
        Whether its columns are the same nodes as its rows.
    exact
        Whether numbers are written as fractions and roots where possible.
    sums
        The row sums and, optionally, the column sums, which are written in its margins.
    clicks
        What a click selects: a ``cell`` of Â, an ``entry`` of a matrix of features, or nothing.
    marked
        A row and a column to outline. With both, only their cell is outlined.
    colour_limit
        The value of the fullest colour, where several blocks share one scale.
    cross
        Whether to outline both the row and the column of the marked row's node.
    also
        Further settings that a click changes.
    edit
        If its cells can be edited: the description of the edited matrix that the browser sends back, and the
        index in that matrix of each row shown.
    wide
        Whether the cells of a square block may be wider than they are high, to give their numbers room.
    """

    title: str
    values: Array
    row_names: Sequence[str] = ()
    sign: str = ""
    square: bool = True
    exact: bool = True
    sums: tuple[Array, Array | None] | None = None
    clicks: str = ""
    marked: tuple[int | None, int | None] = (None, None)
    colour_limit: float | None = None
    cross: bool = False
    also: Mapping[str, str] = field(default_factory=dict)
    edit: tuple[PlotlyDict, Sequence[int]] | None = None
    wide: bool = False


@dataclass(frozen=True)
class CellGrid:
    """The top left corner of a matrix and the size of its cells, in pixels, with y growing downwards."""

    left: float
    top: float
    cell_width: float
    cell_height: float
    #: On a slide no type is smaller than this, and what would need smaller type is left out.
    min_font_size: float = field(default=0, kw_only=True)

    def column_centres(self, n_columns: int) -> Array:
        """Return the x coordinate of the middle of each column."""
        return self.left + self.cell_width * (np.arange(n_columns) + 0.5)

    def row_centres(self, n_rows: int) -> Array:
        """Return the y coordinate of the middle of each row."""
        return self.top + self.cell_height * (np.arange(n_rows) + 0.5)

    def heatmap_position(self) -> PlotlyDict:
        """Return the options that lay a Plotly heatmap on this grid."""
        return {
            "x0": self.left + self.cell_width / 2,
            "dx": self.cell_width,
            "y0": self.top + self.cell_height / 2,
            "dy": self.cell_height,
        }


class _RowLayout(NamedTuple):
    """The positions of a row of blocks, and the measures that they share."""

    grids: list[CellGrid]
    height: int
    #: The y coordinate of the signs.
    middle: float
    gap: int
    #: The room to the right of a block for its row sums.
    sums_width: float
    blank_width: float


@dataclass(frozen=True)
class MatricesDrawing:
    """Matrices that can be drawn again for the room that they get on a slide."""

    blocks: Sequence[Block]

    def __call__(self, width: float, height: float, min_font_size: float) -> PlotlyDict:
        """Draw them within this size, with cells as wide as their numbers need if there is room for that."""
        return matrices_figure(self.blocks, width / PAGE_WIDTH, int(height), min_font_size)


def matrices_figure(
    blocks: Sequence[Block], share: float = 1.0, height: int = 400, min_font_size: float = 0
) -> PlotlyDict:
    """Draw matrices side by side, in a figure that is no taller than it needs to be."""
    numbered = not are_short(blocks[0].row_names)
    names_width = _row_names_width(blocks[0].row_names, numbered, min_font_size)
    layout = _lay_out(blocks, names_width, share * PAGE_WIDTH, height)
    if min_font_size:
        layout = _with_room_for_numbers(layout, blocks, names_width, min_font_size)

    builder = FigureBuilder(share, layout.height, margin=(0, 0, 0, 0))
    panel = builder.add_panel(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS, square=True)
    panel.set_ranges((0, builder.width), (builder.height, 0))
    panel.declare_blank_width(layout.blank_width - 40)
    for number, (block, grid) in enumerate(zip(blocks, layout.grids, strict=True)):
        _draw_title(panel, block, grid)
        if block.values.size:
            _draw_cells(panel, block, grid)
            _draw_marks(panel, block, grid)
        if number == 0:
            _draw_row_names(panel, block, grid, numbered)
        if block.square and block.row_names:
            _draw_column_names(panel, block, grid, numbered)
        if block.sums is not None:
            _draw_sums(panel, block, grid, layout.sums_width)
        if block.sign:
            font_size = 24 if len(block.sign) == 1 else 14
            panel.add_text([grid.left - layout.gap / 2], [layout.middle], [block.sign], font_size)
    panel.merge_text_traces()
    return builder.figure()


def _row_names_width(names: Sequence[str], numbered: bool, min_font_size: float) -> int:
    if min_font_size:
        widest = max(map(label_width, _row_labels(names, numbered)), default=0)
        return round(10 + max(min_font_size, _max_name_size(numbered)) * widest)
    n_characters = max(map(display_width, shorten_all(names, _MAX_NAME_LENGTH)), default=0)
    if numbered:
        n_characters += len(" (1)")
    return 14 + 7 * n_characters


def _lay_out(blocks: Sequence[Block], names_width: int, width: float, max_height: int) -> _RowLayout:
    """Find the largest cells with which all blocks fit, and centre the blocks in the figure."""
    # These measures are in cells. A narrow matrix beside a tall one gets wider columns, so that it shows.
    n_rows = max(1, *(len(block.values) for block in blocks))
    block_widths = [max(block.values.shape[1], n_rows / 5) for block in blocks]
    sums_width = max(0.95, n_rows / 9)
    margin_widths = [0.0 if block.sums is None else sums_width for block in blocks]
    has_column_sums = any(block.sums is not None and block.sums[1] is not None for block in blocks)
    total_height = n_rows + sums_width * 0.75 if has_column_sums else n_rows

    gap = _GAP_FOR_LONG_SIGN if any(len(block.sign) > 1 for block in blocks) else _GAP
    usable_width = width - names_width - _RIGHT_MARGIN - gap * (len(blocks) - 1)
    usable_height = max_height - _TOP_MARGIN - _BOTTOM_MARGIN
    total_width = sum(block_widths) + sum(margin_widths)
    cell = min(usable_width / total_width, usable_height / total_height, _MAX_CELL)

    # Where the height sets the cells' size, columns that are not nodes take some of the width that is left.
    stretchable = [number for number, block in enumerate(blocks) if block.wide or not block.square]
    if stretchable:
        spare = usable_width / cell - sum(block_widths) - sum(margin_widths)
        stretch_to_fill = 1 + spare / sum(block_widths[number] for number in stretchable)
        max_stretch = _MAX_WIDE_STRETCH if any(block.wide for block in blocks) else _MAX_STRETCH
        stretch = max(1, min(max_stretch, _ROOMY_CELL / cell, stretch_to_fill))
        for number in stretchable:
            block_widths[number] *= stretch

    blank_width = usable_width - cell * (sum(block_widths) + sum(margin_widths))
    left = names_width + blank_width / 2
    grids = []
    for block, block_width, margin_width in zip(blocks, block_widths, margin_widths, strict=True):
        rows, columns = block.values.shape
        top = _TOP_MARGIN + cell * (n_rows - rows) / 2
        grids.append(CellGrid(left, top, cell * block_width / max(columns, 1), cell))
        left += cell * (block_width + margin_width) + gap
    return _RowLayout(
        grids,
        height=round(_TOP_MARGIN + _BOTTOM_MARGIN + cell * total_height),
        middle=_TOP_MARGIN + cell * n_rows / 2,
        gap=gap,
        sums_width=cell * sums_width,
        blank_width=blank_width,
    )


def _with_room_for_numbers(
    layout: _RowLayout, blocks: Sequence[Block], names_width: int, font_size: float
) -> _RowLayout:
    """Share the width out anew, so that as many blocks as possible hold their numbers at this size."""
    grids = layout.grids
    n_columns = np.array([block.values.shape[1] for block in blocks])
    has_sums = np.array([block.sums is not None for block in blocks])
    # The last entry stands for the margins that hold sums.
    counts = np.append(n_columns, has_sums.sum())
    widths = np.array([*(grid.cell_width for grid in grids), layout.sums_width])
    room = counts @ widths + layout.blank_width
    if grids[0].cell_height >= font_size:
        widths = _share_width(counts, widths, room, [font_size * ems for ems in _number_widths(blocks)])

    blank_width = room - counts @ widths
    left = names_width + blank_width / 2
    new_grids = []
    for grid, width, count, with_sums in zip(grids, widths.tolist(), n_columns, has_sums, strict=False):
        new_grids.append(replace(grid, left=float(left), cell_width=width, min_font_size=font_size))
        left += count * width + with_sums * widths[-1] + layout.gap
    return layout._replace(grids=new_grids, sums_width=float(widths[-1]), blank_width=float(blank_width))


def _number_widths(blocks: Sequence[Block]) -> list[Array]:
    """Return the ems that a column of each block needs, and last one of sums, from most precise to least."""

    def needed(block: Block, values: Array) -> list[float]:
        spellings = [_spellings(block, value) for value in np.unique(values).tolist()] or [[""] * 3]
        return [max(map(label_width, texts)) + 2 * CELL_PADDING for texts in zip(*spellings, strict=True)]

    by_block = []
    sums = [[0.0] * 3]
    for block in blocks:
        row_sums, column_sums = block.sums or (None, None)
        values = block.values if column_sums is None else np.append(block.values, column_sums)
        by_block.append(needed(block, values))
        if row_sums is not None:
            sums.append(needed(block, row_sums))
    widths = np.array([*by_block, np.max(sums, axis=0)])
    widths[:, -1] -= 0.9 * CELL_PADDING  # At the least precise, the numbers also stand closest.
    return list(widths.T)


def _share_width(counts: Array, widths: Array, room: float, needs: Sequence[Array]) -> Array:
    """Return the width of each group's columns: what the first of the needs that fits asks, or more.

    If none fits, the groups with the most columns give up their numbers first, and become narrow.
    """
    options = list(needs)
    for group in np.argsort(-counts[:-1], kind="stable")[:-1]:
        options.append(options[-1].copy())
        options[-1][group] = _COLOUR_ONLY_WIDTH * widths[group]
    for needed in options:
        if counts @ needed <= room:
            wanted = np.maximum(_ROOMY_NUMBERS * needed, widths)
            extra = counts @ (wanted - needed)
            return needed + (wanted - needed) * min(1, (room - counts @ needed) / (extra or 1))
    return widths


def _spellings(block: Block, value: float) -> list[str]:
    """Return a number in full, rounded to two digits, and that without its leading zero."""
    if block.exact:
        full = format_exact(value)
    else:
        full = format_decimal(round(value, 2) if abs(value) >= 0.01 else value, digits=3)
    full, rounded = (_unlike_exact(text, value) for text in (full, format_decimal(value, digits=2)))
    rounded = min(full, rounded, key=len)
    return [full, rounded, _without_leading_zero(rounded, value)]


def _unlike_exact(text: str, value: float) -> str:
    if text.lstrip("−").isdecimal() and abs(value) < 10 and abs(value - round(value)) > 1e-9:
        return f"{text}.0"  # A bare digit would pass for an exact value.
    return text


def _without_leading_zero(text: str, value: float) -> str:
    return text.replace("0.", ".", 1) if abs(value) < 1 else text


def _format_cell(block: Block, value: float, cell_width: float) -> str:
    """Write a number as precisely as its cell has room for."""
    text, rounded, _shortest = _spellings(block, value)
    # The longest text sets the type size of all, so a long one is rounded further.
    if len(text) > min(cell_width / 5.6, max(5, cell_width / 8)):
        text = rounded
    return _without_leading_zero(text, value) if cell_width < _MIN_WIDTH_FOR_LEADING_ZERO else text


def _measured_numbers(block: Block, values: Array, grid: CellGrid, width: float) -> tuple[list[str], float]:
    """Return the most precise texts that fit this width on a slide, or none, and the size of their type."""
    for texts in zip(*(_spellings(block, value) for value in values.ravel().tolist()), strict=True):
        ems = max(map(label_width, texts))
        if min(width / (ems + CELL_PADDING), grid.cell_height) >= grid.min_font_size:
            roomy_size = min(_MAX_NUMBER_SIZE, 0.7 * grid.cell_height, width / (ems + 2 * CELL_PADDING))
            return list(texts), max(grid.min_font_size, roomy_size)
    return [], 0


def _draw_title(panel: Panel, block: Block, grid: CellGrid) -> None:
    x = grid.left + grid.cell_width * block.values.shape[1] / 2
    y = grid.top - (36 if block.square else 16)  # A square block has its columns' names in between.
    panel.add_text([x], [y], [f"<b>{block.title}</b>"], size=17)


def _draw_cells(panel: Panel, block: Block, grid: CellGrid) -> None:
    limit = block.colour_limit or float(abs(block.values).max()) or 1.0
    is_signed = bool((block.values < 0).any())
    negative_limit = limit if is_signed else 0.0
    line_width = _grid_line_width(grid.cell_height)
    trace = grid.heatmap_position() | {
        "zmin": -negative_limit,
        "zmax": limit,
        "colorscale": theme.DIVERGING if is_signed else theme.SEQUENTIAL,
        "xgap": line_width,
        "ygap": line_width,
        "showscale": False,
        "hovertemplate": "%{z:.4~g}<extra></extra>",
    }
    texts, font_size = _cell_texts(block, grid)
    if texts:
        font = {"size": font_size, "color": theme.INK}
        rows = np.reshape(texts, block.values.shape).tolist()
        trace |= {"text": rows, "texttemplate": "%{text}", "textfont": font}
        trace["colorscale"] = theme.BEHIND_TEXT.signed if is_signed else theme.BEHIND_TEXT.unsigned
    if block.square and block.row_names:
        names = [escape_label(name) for name in shorten_all(block.row_names, 24)]
        trace["customdata"] = [_edges_into(receiver, names) for receiver in names]
        trace["hovertemplate"] = "%{customdata}: %{z:.4~g}<extra></extra>"
    if block.edit or block.clicks:
        trace["meta"] = _click_action(block)
    panel.add("heatmap", name=block.title, z=to_json_list(block.values), **trace)


def _grid_line_width(cell_height: float) -> float:
    if cell_height >= _LARGE_CELL:
        return 2
    return 0.5 if cell_height >= 7 else 0


def _edges_into(receiver: str, senders: Sequence[str]) -> list[str]:
    return [f"{sender} → {receiver}" for sender in senders]


def _cell_texts(block: Block, grid: CellGrid) -> tuple[list[str], float]:
    """Return each cell's number, row by row, and the size of their type. Small cells have none."""
    if grid.cell_height < max(grid.min_font_size, _MIN_HEIGHT_FOR_NUMBER):
        return [], 0
    if grid.min_font_size:
        return _measured_numbers(block, block.values, grid, grid.cell_width)
    holds_only_digits = np.isin(block.values, range(10)).all()
    if grid.cell_width < (_MIN_WIDTH_FOR_DIGIT if holds_only_digits else _MIN_WIDTH_FOR_NUMBER):
        return [], 0
    texts = [_format_cell(block, value, grid.cell_width) for value in block.values.ravel().tolist()]
    by_width = min(0.42 * grid.cell_width + 3, 1.5 * grid.cell_width / max(map(len, texts)))
    return texts, round(min(_MAX_NUMBER_SIZE, 0.8 * grid.cell_height, by_width), 1)


def _click_action(block: Block) -> PlotlyDict:
    """Return the trace's ``meta``, which tells the browser what a click on a cell edits or selects."""
    column_numbers = list(range(block.values.shape[1]))
    if block.edit:
        description, row_indices = block.edit
        return {"edit": description, "rows": list(row_indices), "columns": column_numbers}
    selects_sender = block.clicks == "cell"
    return {
        "row": "node",
        "rows": list(block.row_names),
        "column": "sender" if selects_sender else "column",
        "columns": list(block.row_names) if selects_sender else column_numbers,
        "also": {**_NO_SELECTION, **block.also},
    }


def _draw_marks(panel: Panel, block: Block, grid: CellGrid) -> None:
    """Outline the block's marked cell, row or column."""
    n_rows, n_columns = block.values.shape

    def outline(row: int | None, column: int | None) -> None:
        first_column, end_column = (0, n_columns) if column is None else (column, column + 1)
        first_row, end_row = (0, n_rows) if row is None else (row, row + 1)
        x = (grid.left + grid.cell_width * first_column, grid.left + grid.cell_width * end_column)
        y = (grid.top + grid.cell_height * first_row, grid.top + grid.cell_height * end_row)
        panel.add_highlight_box(x, y, width=3 if grid.cell_height >= _LARGE_CELL else 2)

    row, column = block.marked
    if block.cross and row is not None:
        outline(row=row, column=None)
        outline(row=None, column=row)
    elif row is not None or column is not None:
        outline(row, column)


def _name_font_size(grid: CellGrid) -> float:
    return float(np.clip(0.85 * grid.cell_height, 10, 15))


def _max_name_size(numbered: bool) -> float:
    return 13 if numbered else 15


def _row_labels(names: Sequence[str], numbered: bool) -> list[str]:
    """Return the rows' names. With ``numbered``, each is followed by the number that its column carries."""
    if not numbered:
        return [escape_label(name) for name in names]
    short_names = shorten_all(names, _MAX_NAME_LENGTH)
    return [f"{escape_label(name)} ({number})" for number, name in enumerate(short_names, start=1)]


def _draw_row_names(panel: Panel, block: Block, grid: CellGrid, numbered: bool) -> None:
    """Write the rows' names, or only some of them where the rows are too low."""
    texts = _row_labels(block.row_names, numbered)
    stride = int(np.ceil(max(10, 0.95 * grid.min_font_size) / grid.cell_height))
    y = grid.row_centres(len(texts))[::stride]
    x = np.full(len(y), grid.left - 5)
    font_size = max(grid.min_font_size, min(_name_font_size(grid), _max_name_size(numbered)))
    panel.add_text(x, y, texts[::stride], font_size, at="middle left", colour=theme.MUTED)


def _draw_column_names(panel: Panel, block: Block, grid: CellGrid, numbered: bool) -> None:
    """Write the columns' names, or with ``numbered`` the numbers that stand for them."""
    if numbered:
        texts = [f"({number + 1})" for number in range(len(block.row_names))]
    else:
        texts = [escape_label(name) for name in block.row_names]
    longest = max(map(display_width, texts))
    ems = max(map(label_width, texts)) + CELL_PADDING
    stride = int(np.ceil(max(6 * longest + 4, grid.min_font_size * ems) / grid.cell_width))
    x = grid.column_centres(len(texts))[::stride]
    y = np.full(len(x), grid.top - _COLUMN_NAME_OFFSET)
    by_width = stride * grid.cell_width * min(1.5 / longest, 1 / ems)
    font_size = max(grid.min_font_size, min(_name_font_size(grid), by_width))
    panel.add_text(x, y, texts[::stride], font_size, colour=theme.MUTED)


def _sum_texts(block: Block, sums: Array, grid: CellGrid, width: float) -> tuple[list[str], float]:
    """Return the sums as texts of at most this width, or none, and the size of their type."""
    if grid.min_font_size:
        texts, font_size = _measured_numbers(block, sums, grid, width)
        return texts, max(grid.min_font_size, min(16, font_size))
    if grid.cell_width < _MIN_WIDTH_FOR_NUMBER:
        return [], 0
    texts = [_format_cell(block, value, grid.cell_width) for value in sums.tolist()]
    # No line separates these numbers, so a gap must be left for when a talk enlarges them.
    return texts, min(
        16, 0.36 * grid.cell_width + 3, 1.33 * grid.cell_width / max(map(len, texts), default=1)
    )


def _draw_sums(panel: Panel, block: Block, grid: CellGrid, room: float) -> None:
    """Show the row and column sums in the margins: as numbers, or as bars where cells are too small."""
    assert block.sums is not None
    row_sums, column_sums = block.sums
    n = len(block.values)
    right = grid.left + grid.cell_width * n
    bottom = grid.top + grid.cell_height * n
    panel.add_text([right + room / 2], [grid.top - _COLUMN_NAME_OFFSET], ["Σ"], size=15, colour=theme.MUTED)

    depth = max(0.95, n / 9) * grid.cell_height
    written = [(np.full(n, right + room / 2), grid.row_centres(n), *_sum_texts(block, row_sums, grid, room))]
    if column_sums is not None:
        places = grid.column_centres(n), np.full(n, bottom + 0.4 * depth)
        written.append((*places, *_sum_texts(block, column_sums, grid, grid.cell_width)))
    if all(texts for _x, _y, texts, _size in written):
        for x, y, texts, font_size in written:
            panel.add_text(x, y, texts, font_size, colour=theme.ACCENT)
        return

    largest_column_sum = 0 if column_sums is None else column_sums.max(initial=0)
    largest_sum = max(row_sums.max(initial=0), largest_column_sum) or 1.0

    def draw_bars(sums: Array, centres: Array, edge: float, horizontal: bool) -> None:
        lengths = 0.65 * min(room, depth) * sums / largest_sum
        panel.add(
            "bar",
            x=to_json_list(lengths if horizontal else centres),
            y=to_json_list(centres if horizontal else lengths),
            base=edge + 3,
            width=0.75 * grid.cell_height,
            orientation="h" if horizontal else "v",
            marker={"color": theme.EDGE},
            hoverinfo="text",
            hovertext=[f"Σ = {format_decimal(value)}" for value in sums],
        )

    panel.builder.layout["barmode"] = "overlay"
    draw_bars(row_sums, grid.row_centres(n), right, horizontal=True)
    if column_sums is not None:
        draw_bars(column_sums, grid.column_centres(n), bottom, horizontal=False)
