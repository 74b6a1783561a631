"""Matrices drawn side by side as heatmaps, with signs between them as in an equation."""

from collections.abc import Sequence
from dataclasses import dataclass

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
from gcn_core.figures.matrix_blocks import Block, CellGrid
from gcn_core.figures.matrix_layout import lay_out_blocks, with_room_for_numbers
from gcn_core.figures.matrix_numbers import cell_texts, sum_texts
from gcn_core.graphs.graph import Array
from gcn_core.text.notation import display_width, format_decimal, shorten_all

# All lengths in this module are in pixels.

#: Cells of this height get thick grid lines and outlines.
_LARGE_CELL = 20
#: The names of the columns stand this far above them.
_COLUMN_NAME_OFFSET = 11
#: A row's name is shortened to this many characters.
_MAX_NAME_LENGTH = 12
#: A click on a cell first resets these settings.
_NO_SELECTION = {"node": "", "sender": "", "column": None}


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
    layout = lay_out_blocks(blocks, names_width, share * PAGE_WIDTH, height)
    if min_font_size:
        layout = with_room_for_numbers(layout, blocks, names_width, min_font_size)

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
    texts, font_size = cell_texts(block, grid)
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


def _draw_sums(panel: Panel, block: Block, grid: CellGrid, room: float) -> None:
    """Show the row and column sums in the margins: as numbers, or as bars where cells are too small."""
    assert block.sums is not None
    row_sums, column_sums = block.sums
    n = len(block.values)
    right = grid.left + grid.cell_width * n
    bottom = grid.top + grid.cell_height * n
    panel.add_text([right + room / 2], [grid.top - _COLUMN_NAME_OFFSET], ["Σ"], size=15, colour=theme.MUTED)

    depth = max(0.95, n / 9) * grid.cell_height
    written = [(np.full(n, right + room / 2), grid.row_centres(n), *sum_texts(block, row_sums, grid, room))]
    if column_sums is not None:
        places = grid.column_centres(n), np.full(n, bottom + 0.4 * depth)
        written.append((*places, *sum_texts(block, column_sums, grid, grid.cell_width)))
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
