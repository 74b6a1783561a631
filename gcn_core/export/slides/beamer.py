"""Slides as a folder for LaTeX's Beamer.

Lengths are written as shares of the text's width and height, so that another theme fits too.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from gcn_core.export.browser import RenderOrder
from gcn_core.export.prose_latex import prose_latex
from gcn_core.export.slides.boxes import BOTTOM, CONTENT_WIDTH, TITLE_HEIGHT, TOP, Box, Layout
from gcn_core.export.slides.figure_fit import MIN_TYPE_SIZE
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.slides.review import lay_out_slides
from gcn_core.export.tasks import ExportProgress, ExportTask, render_figures, slugify
from gcn_core.export.tex import latex_document
from gcn_core.figures import theme
from gcn_core.files.pictures import Picture
from gcn_core.files.tables import LATEX_SIGNS, MATRIX_CORNER, Table
from gcn_core.graphs.graph import Array
from gcn_core.text.latex import latex_for_document, prose_to_latex
from gcn_core.text.notation import format_decimal, shorten_all, width_in_ems

#: A matrix with more rows or columns than this is a picture, whose colours say more than its numbers would.
_MAX_TYPESET_SIZE = 8
#: TeX's points in a pixel, on Beamer's page of 160 mm.
_POINTS_PER_PIXEL = 0.3557
#: Beamer's font is wider than the app's. At this share of their size, lines break about as measured.
_FONT_SCALE = 0.9
#: The sizes in points of a typeset matrix's smallest type: that of a fraction, and that of a node's name.
_FRACTION_POINTS = 8
_NAME_POINTS = 10
#: The parts of a number in LaTeX that add little to its width. A fraction is as wide as its denominator.
_ZERO_WIDTH_LATEX = re.compile(r"\\frac\{\d+\}|\\sqrt|\\times|[{}^]")


def write(title: str, slides: Sequence[Slide]) -> ExportTask:
    """Export the slides as a LaTeX file, with a PDF for each figure."""
    layouts = yield from lay_out_slides(slides)
    figure_paths = {}
    image_paths: dict[Picture, str] = {}
    for number, layout in enumerate(layouts, 1):
        for box in layout.boxes:
            if box.figure and box.role == "figure":
                figure_paths[box] = f"figures/{number:02}-{box.figure.chart.name}.pdf"
            elif box.picture:
                image_paths.setdefault(box.picture, f"figures/{number:02}-image.{box.picture.kind}")
    orders = [RenderOrder(box.plotly_figure(), "pdf", box.width) for box in figure_paths]
    pictures = yield from render_figures(orders)

    # A question and its answer are two overlays of one frame.
    frames: list[list[tuple[Slide, Layout]]] = []
    for slide, layout in zip(slides, layouts, strict=True):
        if not slide.is_answer:
            frames.append([])
        frames[-1].append((slide, layout))
    files, notice = latex_document(
        "slides.tex",
        f"{slugify(title) or 'slides'}.tex",
        title=title,
        frames=frames,
        figure_paths=figure_paths,
        image_paths=image_paths,
        prose_latex=prose_latex,
        matrices=_typeset_matrices,
        theme=theme,
        least_scale=_least_scale,
        tex_width=_tex_width,
        tex_height=_tex_height,
        font_points=_font_points,
    )
    yield ExportProgress(1, notice=notice)
    images = {path: image.content for image, path in image_paths.items()}
    return files | images | dict(zip(figure_paths.values(), pictures, strict=True))


def _tex_width(pixels: float) -> str:
    # It is rounded down, so that the widths of a row never add up to more than the line.
    return rf"{pixels / CONTENT_WIDTH - 0.0005:.3f}\stagewidth"


def _tex_height(pixels: float) -> str:
    return rf"{0.975 * pixels / (BOTTOM - TOP - TITLE_HEIGHT):.3f}\stageheight"


def _font_points(box: Box) -> str:
    pixels = max(_FONT_SCALE * box.font_size, min(box.font_size, MIN_TYPE_SIZE))
    return f"{_POINTS_PER_PIXEL * pixels:.2f}"


def _least_scale(figure: SlideFigure) -> str:
    """Return how far a figure's typeset matrices may shrink before their smallest type is illegible."""
    points = _FRACTION_POINTS if r"\frac" in _typeset_matrices(figure) else _NAME_POINTS
    return f"{_POINTS_PER_PIXEL * MIN_TYPE_SIZE / points:.2f}"


def _typeset_matrices(figure: SlideFigure) -> str:
    """Return a figure of small matrices as LaTeX, and an empty string for any other figure."""
    tables = figure.chart.tables
    if not tables or not all(map(_is_small_matrix, tables)):
        return ""
    first, *others = tables
    row_names = shorten_all([str(row[0]) for row in first.rows], 12)
    parts = [_array([[_node_name(name)] for name in row_names], "r"), _matrix(first)]
    for table in others:
        sign = LATEX_SIGNS[table.sign] or r"\cdot"
        parts += [sign.replace("qquad", "quad"), _matrix(table)]
    return "\n".join(parts)


def _is_small_matrix(table: Table) -> bool:
    n_columns = len(table.header) - 1
    return bool(table.symbol) and 0 < max(len(table.rows), n_columns) <= _MAX_TYPESET_SIZE


def _matrix(table: Table) -> str:
    """Return a matrix under its own name and those of its columns, with its sums beside and below it."""
    cells = table.latex_cells()
    row_sums, column_sums = map(_format_sums, table.sums)
    # Columns of one fixed width keep the names and the sums in line with the cells.
    widest = max(width_in_ems(_ZERO_WIDTH_LATEX.sub("", text)) for text in chain(*cells, column_sums))
    column_spec = f"*{{{len(cells[0])}}}{{w{{c}}{{{max(widest + 0.3, 1.3):.1f}em}}}}"
    _mark_cells(cells, *table.marked)
    _shade_cells(cells, np.asarray(table.values))

    matrix = rf"\left[{_array(cells, column_spec)}\right]"
    if column_sums:
        below = _array([list(map(_total, column_sums))], column_spec)
        matrix = rf"\underset{{{below}}}{{{matrix}}}"
    column_names = _column_names(table)
    if column_names:
        above = _array([list(map(_node_name, column_names))], column_spec)
        matrix = rf"\overset{{{above}}}{{{matrix}}}"
    beside = _array([[_total(text)] for text in row_sums], "l") if row_sums else ""
    return rf"\named{{{latex_for_document(table.symbol)}}}{{{matrix}}}{beside}"


def _format_sums(sums: Iterable[float] | None) -> list[str]:
    if sums is None:
        return []
    return [format_decimal(value, 3, latex=True) for value in sums]


def _column_names(table: Table) -> list[str]:
    """Return the names of the columns, if those stand for nodes and all the names fit above a cell."""
    corner, *names = map(str, table.header)
    if corner == MATRIX_CORNER and all(width_in_ems(name) < 2 for name in names):
        return names
    return []


def _mark_cells(cells: list[list[str]], row: int | None, column: int | None) -> None:
    """Highlight one cell in place. Where only a row or only a column is given, highlight all of it."""
    if row is None and column is None:
        return
    for i, texts in enumerate(cells):
        for j, text in enumerate(texts):
            if row in (None, i) and column in (None, j):
                texts[j] = rf"\marked{{{text}}}"


def _shade_cells(cells: list[list[str]], values: Array) -> None:
    """Colour the cells in place as the picture does, since a caption may speak of those colours."""
    largest = np.abs(values).max()
    for i, j in np.argwhere(values):
        colour = "positive" if values[i, j] > 0 else "negative"
        percent = 100 * abs(values[i, j]) / largest
        if np.isfinite(percent):
            cells[i][j] = rf"\cellcolor{{{colour}!{percent:.0f}}}{cells[i][j]}"


def _array(rows: list[list[str]], column_spec: str) -> str:
    lines = " \\\\\n".join(" & ".join(row) for row in rows)
    return f"\\begin{{array}}{{{column_spec}}}\n{lines}\n\\end{{array}}"


def _node_name(name: str) -> str:
    return rf"\nodename{{{prose_to_latex(name)}}}"


def _total(text: str) -> str:
    return rf"\total{{{text}}}"
