"""Slides as a folder for LaTeX. Lengths are shares of the text's width and height, so another theme fits."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from gcn_core.export.slides.layout import ACROSS, BOTTOM, TITLE_HEIGHT, TOP, Box, lay_out_slides
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.tasks import ExportProgress, ExportTask, render_figures, slugify
from gcn_core.export.tex import latex_document
from gcn_core.files.tables import LATEX_SIGNS, MATRIX_CORNER, Table
from gcn_core.text.latex import latex_for_document, prose_to_latex
from gcn_core.text.notation import format_decimal, shorten_all, width_in_ems

#: A matrix with more rows or columns is a picture, whose colours say more than its numbers would.
_MOST_TYPESET = 8
#: TeX's points in a pixel, on Beamer's page of 160 mm.
_POINTS = 0.3557


def write(title: str, slides: Sequence[Slide]) -> ExportTask:
    layouts = yield from lay_out_slides(slides)
    figures = {
        box: f"figures/{number:02}-{box.figure.chart.name}.pdf"
        for number, each in enumerate(layouts, 1)
        for box in each.boxes
        if box.figure and box.role == "figure"
    }
    pictures = yield from render_figures([(box.drawing(), "pdf", box.width) for box in figures])
    frames: list[list[object]] = []
    for slide, each in zip(slides, layouts, strict=True):
        frames += [] if slide.answers else [[]]
        frames[-1].append((slide, each))
    files, notice = latex_document(
        "slides.tex",
        f"{slugify(title) or 'slides'}.tex",
        title=title,
        frames=frames,
        figures=figures,
        matrices=_matrices,
        across=lambda pixels: rf"{pixels / ACROSS - 0.0005:.3f}\stagewidth",
        down=lambda pixels: rf"{0.97 * pixels / (BOTTOM - TOP - TITLE_HEIGHT):.3f}\stageheight",
        points=_points,
    )
    yield ExportProgress(1, notice=notice)
    return files | dict(zip(figures.values(), pictures, strict=True))


def _points(box: Box) -> str:
    return f"{_POINTS * box.size:.1f}"


def _matrices(figure: SlideFigure) -> str:
    """Nothing, unless the figure is a blackboard with small matrices."""
    tables = figure.chart.tables
    if not tables or not all(
        each.symbol and 0 < max(len(each.rows), len(each.header) - 1) <= _MOST_TYPESET for each in tables
    ):
        return ""
    names = shorten_all([str(row[0]) for row in tables[0].rows], 12)
    parts = [_array([[_name(name)] for name in names], "r")]
    for number, table in enumerate(tables):
        parts += [(LATEX_SIGNS[table.sign] or r"\cdot").replace("qquad", "quad")] * bool(number)
        parts.append(_matrix(table))
    return "\n".join(parts)


def _matrix(table: Table) -> str:
    """Under its name and those of its columns, and with its sums. Columns of one width keep those in line."""
    (row, column), cells = table.marked, table.latex_cells()
    of_rows, of_columns = (
        [] if sums is None else [format_decimal(each, 3, True) for each in sums] for sums in table.sums
    )
    names = [str(name) for name in table.header[1:] if table.header[0] == MATRIX_CORNER]
    names = names if all(width_in_ems(name) < 2 for name in names) else []
    widest = max(
        width_in_ems(re.sub(r"\\frac\{\d+\}|\\sqrt|\\times|[{}^]", "", text))
        for text in [*chain(*cells), *of_columns]
    )
    columns = f"*{{{len(cells[0])}}}{{w{{c}}{{{max(widest + 0.3, 1.3):.1f}em}}}}"
    for i, j in np.ndindex(len(cells), len(cells[0])):
        if table.marked != (None, None) and row in (None, i) and column in (None, j):
            cells[i][j] = rf"\marked{{{cells[i][j]}}}"
    matrix = rf"\left[{_array(cells, columns)}\right]"
    if of_columns:
        matrix = rf"\underset{{{_array([list(map(_total, of_columns))], columns)}}}{{{matrix}}}"
    if names:
        matrix = rf"\overset{{{_array([list(map(_name, names))], columns)}}}{{{matrix}}}"
    beside = _array([[_total(each)] for each in of_rows], "l") if of_rows else ""
    return rf"\named{{{latex_for_document(table.symbol)}}}{{{matrix}}}{beside}"


def _array(rows: list[list[str]], columns: str) -> str:
    lines = " \\\\\n".join(" & ".join(row) for row in rows)
    return f"\\begin{{array}}{{{columns}}}\n{lines}\n\\end{{array}}"


def _name(name: str) -> str:
    return rf"\nodename{{{prose_to_latex(name)}}}"


def _total(text: str) -> str:
    return rf"\total{{{text}}}"
