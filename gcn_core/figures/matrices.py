"""Matrices side by side, as on a blackboard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Panel, PlotlyDict, escape_label, to_json_list
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import order_by_class
from gcn_core.text.notation import display_width, format_decimal, format_exact, shorten_all
from gcn_core.text.translation import _

#: Numbers are written in cells from this many pixels wide; smaller cells have them on hover.
_LABELLED_CELL = 23
#: Single digits need less.
_DIGIT_CELL = 20
_ROOMY_CELL, _LARGEST_CELL = 46, 78
_BINS = 120
_SELECTION = {"node": "", "sender": "", "column": None}


@dataclass(frozen=True, eq=False)
class Block:
    """One matrix on the board.

    Attributes:
        before: The sign to its left, such as · or =.
        rows: The nodes of its rows, if they are nodes.
        square: Whether its columns are the same nodes.
        sums: Row and column sums for the margins.
        clicks: What a click selects: ``cell`` of Â, ``entry`` of ÂH, or nothing.
        marked: A row and a column to outline; either may be None.
        largest: The value of the fullest colour, where it is shared with other blocks.
        also: Settings that a click changes besides.
        edit: If its cells can be typed over: what they are, and its rows' places in that.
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


def matrices_figure(blocks: Sequence[Block], share: float = 1.0, height: int = 400) -> PlotlyDict:
    """The figure is only as high as it needs to be."""
    names = list(blocks[0].row_names)
    numbered = any(len(name.encode()) > 3 for name in names)
    left = 14 + 7 * max((display_width(name) + 4 * numbered for name in shorten_all(names, 12)), default=0)
    tallest = max(max(len(block.values) for block in blocks), 1)
    # In cells: narrow matrices beside tall ones get wider columns, so that they can be seen.
    widths = [max(block.values.shape[1], tallest / 5) for block in blocks]
    margin = max(0.95, tallest / 9)
    extras = [margin * (block.sums is not None) for block in blocks]
    below = margin * 0.75 * any(block.sums is not None and block.sums[1] is not None for block in blocks)
    gap, top = 34 + 8 * any(len(block.sign) > 1 for block in blocks), 52
    across = share * 960 - left - 8 - gap * (len(blocks) - 1)
    cell = min(across / (sum(widths) + sum(extras)), (height - top - 6) / (tallest + below), _LARGEST_CELL)
    # Where the height sets the cells' size, columns that are not nodes take some of the width that is left.
    if free := sum(width for block, width in zip(blocks, widths, strict=True) if not block.square):
        spare = across / cell - sum(widths) - sum(extras)
        stretch = max(1, min(1.5, _ROOMY_CELL / cell, 1 + spare / free))
        widths = [each * (1 if block.square else stretch) for block, each in zip(blocks, widths, strict=True)]

    builder = FigureBuilder(share, round(top + 6 + cell * (tallest + below)), (0, 0, 0, 0))
    panel = builder.add_panel(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS, square=True)
    panel.set_ranges((0, builder.width), (builder.height, 0))
    blank = across - cell * (sum(widths) + sum(extras))
    panel.declare_blank_width(blank - 40)
    x = left + blank / 2
    for number, (block, width, extra) in enumerate(zip(blocks, widths, extras, strict=True)):
        rows, columns = block.values.shape
        place = _Place(x, top + cell * (tallest - rows) / 2, cell * width / max(columns, 1), cell)
        _draw_block(panel, block, place)
        _draw_names(panel, block, place, numbered, with_rows=number == 0)
        if block.sums is not None:
            _draw_sums(panel, block, place, cell * margin)
        if block.sign:
            panel.add_text(
                [x - gap / 2],
                [top + cell * tallest / 2],
                [block.sign],
                24 if len(block.sign) == 1 else 14,
            )
        x += cell * (width + extra) + gap
    panel.merge_text_traces()
    return builder.figure()


@dataclass(frozen=True)
class _Place:
    """A block's top left corner and its cells' size, in pixels."""

    x: float
    y: float
    across: float
    down: float

    def xs(self, count: int) -> Array:
        return self.x + self.across * (np.arange(count) + 0.5)

    def ys(self, count: int) -> Array:
        return self.y + self.down * (np.arange(count) + 0.5)


def _written(block: Block, value: float, pixels: float) -> str:
    text = (
        format_exact(value)
        if block.exact
        else format_decimal(round(value, 2) if abs(value) >= 0.01 else value, 3)
    )
    if len(text) > min(pixels / 5.6, max(5, pixels / 8)):  # the longest sets the type of all
        text = format_decimal(value, 2)
    if text.lstrip("−").isdecimal() and abs(value) < 10 and abs(value - round(value)) > 1e-9:
        text += ".0"  # a bare digit would pass for exact
    return text.replace("0.", ".", 1) if pixels < 32 and abs(value) < 1 else text


def _draw_block(panel: Panel, block: Block, place: _Place) -> None:
    rows, columns = block.values.shape
    title_y = place.y - (36 if block.square else 16)
    panel.add_text([place.x + place.across * columns / 2], [title_y], [f"<b>{block.title}</b>"], 17)
    if not block.values.size:
        return
    largest = block.colour_limit or float(abs(block.values).max()) or 1.0
    signed = bool((block.values < 0).any())
    line = 2 if place.down >= 20 else 0.5 if place.down >= 7 else 0
    trace: PlotlyDict = {"x0": place.xs(1)[0], "dx": place.across, "y0": place.ys(1)[0], "dy": place.down}
    trace |= {
        "zmin": -largest * signed,
        "zmax": largest,
        "colorscale": theme.DIVERGING if signed else theme.SEQUENTIAL,
    }
    trace |= {"xgap": line, "ygap": line, "showscale": False, "hovertemplate": "%{z:.4~g}<extra></extra>"}
    needed = _DIGIT_CELL if np.isin(block.values, range(10)).all() else _LABELLED_CELL
    if place.across >= needed and place.down >= 11:
        texts = [[_written(block, value, place.across) for value in row] for row in block.values.tolist()]
        longest = max(len(text) for row in texts for text in row)
        size = min(20, 0.8 * place.down, 0.42 * place.across + 3, 1.5 * place.across / longest)
        trace |= {
            "text": texts,
            "texttemplate": "%{text}",
            "textfont": {"size": round(size, 1), "color": theme.INK},
        }
        trace["colorscale"] = theme.BEHIND_TEXT[signed]
    if block.square and block.row_names:
        names = list(map(escape_label, shorten_all(block.row_names, 24)))
        trace["customdata"] = [[f"{sender} → {receiver}" for sender in names] for receiver in names]
        trace["hovertemplate"] = "%{customdata}: %{z:.4~g}<extra></extra>"
    if block.clicks:
        setting, values = (
            ("sender", block.row_names) if block.clicks == "cell" else ("column", range(columns))
        )
        trace["meta"] = {
            "row": "node",
            "rows": list(block.row_names),
            "column": setting,
            "columns": list(values),
            "also": {**_SELECTION, **block.also},
        }
    if block.edit:
        trace["meta"] = {"edit": block.edit[0], "rows": list(block.edit[1]), "columns": list(range(columns))}
    panel.add("heatmap", name=block.title, z=to_json_list(block.values), **trace)

    def outline(row: int | None, column: int | None) -> None:
        x = (0, columns) if column is None else (column, column + 1)
        y = (0, rows) if row is None else (row, row + 1)
        panel.add_highlight_box(
            (place.x + place.across * x[0], place.x + place.across * x[1]),
            (place.y + place.down * y[0], place.y + place.down * y[1]),
            3 if place.down >= 20 else 2,
        )

    if block.cross and block.marked[0] is not None:
        outline(block.marked[0], None)
        outline(None, block.marked[0])
    elif block.marked != (None, None):
        outline(*block.marked)


def _draw_names(panel: Panel, block: Block, place: _Place, numbered: bool, with_rows: bool) -> None:
    """Long names stand beside the rows with a number, and the columns carry that number."""
    n, size = len(block.row_names), float(np.clip(0.85 * place.down, 10, 15))
    short = [f"({i + 1})" if numbered else escape_label(name) for i, name in enumerate(block.row_names)]
    if with_rows:
        every = int(np.ceil(10 / place.down))
        texts = (
            [f"{escape_label(name)} ({i})" for i, name in enumerate(shorten_all(block.row_names, 12), 1)]
            if numbered
            else short
        )
        ys = place.ys(n)[::every]
        panel.add_text(
            np.full(len(ys), place.x - 5),
            ys,
            texts[::every],
            min(size, 13 if numbered else 15),
            "middle left",
            theme.MUTED,
        )
    if block.square and n:
        every = int(np.ceil((6 * max(map(display_width, short)) + 4) / place.across))
        size = min(size, 1.5 * every * place.across / max(map(display_width, short)))
        xs = place.xs(n)[::every]
        panel.add_text(xs, np.full(len(xs), place.y - 11), short[::every], size, colour=theme.MUTED)


def _draw_sums(panel: Panel, block: Block, place: _Place, room: float) -> None:
    """As numbers, or as bars where cells are too small for them."""
    assert block.sums is not None
    n, (of_rows, of_columns) = len(block.values), block.sums
    right, bottom = place.x + place.across * n, place.y + place.down * n
    panel.add_text([right + room / 2], [place.y - 11], ["Σ"], 15, colour=theme.MUTED)
    longest = max(of_rows.max(initial=0), 0 if of_columns is None else of_columns.max(initial=0)) or 1.0
    for sums, beside in ((of_rows, True), (of_columns, False)):
        if sums is None:
            continue
        along, edge = (place.ys(n), right) if beside else (place.xs(n), bottom)
        if place.across >= _LABELLED_CELL:
            texts = [_written(block, value, place.across) for value in sums.tolist()]
            out = np.full(n, edge + room * (0.5 if beside else 0.35))
            # No line parts these numbers, so a gap must be left when a slide enlarges them.
            size = min(16, 0.36 * place.across + 3, 1.33 * place.across / max(map(len, texts)))
            x, y = (out, along) if beside else (along, out)
            panel.add_text(x, y, texts, size, colour=theme.ACCENT)
        else:
            bars: PlotlyDict = {
                "y" if beside else "x": to_json_list(along),
                "x" if beside else "y": to_json_list(0.65 * room * sums / longest),
            }
            hover = [f"Σ = {format_decimal(value)}" for value in sums]
            bars |= {"base": edge + 3, "width": 0.75 * place.down, "orientation": "h" if beside else "v"}
            panel.add("bar", marker={"color": theme.EDGE}, hoverinfo="text", hovertext=hover, **bars)
            panel.builder.layout["barmode"] = "overlay"


def sparsity_figure(
    graph: Graph, matrix: sp.csr_array, share: float, height: int, name: str
) -> tuple[PlotlyDict, float]:
    """Where a large matrix's entries lie, ordered by class and counted in bins; and the nodes in one bin."""
    n, bins = graph.n_nodes, min(_BINS, graph.n_nodes)
    rank = np.argsort(order_by_class(graph, np.arange(n)))
    entries, place = matrix.tocoo(), rank * bins // n
    counts = np.bincount(place[entries.row] * bins + place[entries.col], minlength=bins**2).reshape(
        bins, bins
    )
    axis: PlotlyDict = {"showgrid": False, "showline": False, "fixedrange": True}
    named = graph.labels is not None and 0 < len(graph.classes) <= len(theme.PALETTE)
    builder = FigureBuilder(share, height, (8, 8, 30, 8))
    ticks: PlotlyDict = {"automargin": True}
    if named:
        sizes = np.bincount(np.asarray(graph.labels) + 1, minlength=len(graph.classes) + 1)
        ticks |= {
            "tickvals": to_json_list((sizes.cumsum() - sizes / 2)[1:]),
            "ticktext": list(map(escape_label, shorten_all(graph.class_titles))),
        }
    xaxis = axis | {"showticklabels": False}
    panel = builder.add_panel(
        title=_("Entries of {name}", name=name),
        xaxis=xaxis,
        yaxis=axis | ticks | {"autorange": "reversed"},
        square=True,
    )
    off_diagonal = counts[~np.eye(bins, dtype=bool) & (counts > 0)]
    fullest = float(np.percentile(off_diagonal, 95)) if len(off_diagonal) else 1.0
    step = n / bins
    panel.add(
        "heatmap",
        name="entries",
        z=counts.tolist(),
        x0=step / 2,
        dx=step,
        y0=step / 2,
        dy=step,
        zmin=0,
        zmax=fullest,
        colorscale=theme.SEQUENTIAL,
        showscale=False,
        hovertemplate="%{z}<extra></extra>",
    )
    return builder.figure(), step
