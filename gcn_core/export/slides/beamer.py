"""Slides as a folder for LaTeX. Lengths are shares of the text's width and height, so another theme fits."""

from collections.abc import Sequence

from gcn_core.export.making import Making, Progress, rendered, slug
from gcn_core.export.slides.layout import ACROSS, BOTTOM, TITLE_HEIGHT, TOP, Box, laid_out
from gcn_core.export.slides.plan import Figure, Slide
from gcn_core.export.tex import document
from gcn_core.files.tables import SIGNS, Table
from gcn_core.text.latex import in_document, prose
from gcn_core.text.notation import shortened

#: A matrix with more rows or columns is a picture, whose colours say more than its numbers would.
_MOST_TYPESET = 8
#: TeX's points in a pixel, on Beamer's page of 160 mm.
_POINTS = 0.3557


def write(title: str, slides: Sequence[Slide]) -> Making:
    layouts = yield from laid_out(slides)
    figures = {
        box: f"figures/{number:02}-{box.figure.chart.name}.pdf"
        for number, each in enumerate(layouts, 1)
        for box in each.boxes
        if box.figure and box.role == "figure"
    }
    pictures = yield from rendered([(box.drawing(), "pdf", box.width) for box in figures])
    frames: list[list[object]] = []
    for slide, each in zip(slides, layouts, strict=True):
        frames += [] if slide.answers else [[]]
        frames[-1].append((slide, each))
    files, notice = document(
        "slides.tex",
        f"{slug(title) or 'slides'}.tex",
        title=title,
        frames=frames,
        figures=figures,
        matrices=_matrices,
        across=lambda pixels: rf"{pixels / ACROSS - 0.0005:.3f}\textwidth",
        down=lambda pixels: rf"{pixels / (BOTTOM - TOP - TITLE_HEIGHT):.3f}\stageheight",
        points=_points,
    )
    yield Progress(1, notice=notice)
    return files | dict(zip(figures.values(), pictures, strict=True))


def _points(box: Box) -> str:
    return f"{_POINTS * box.size:.1f}"


def _matrices(figure: Figure) -> str:
    """Nothing, unless the figure is a blackboard with small matrices."""
    tables = figure.chart.tables
    if not tables or not all(
        each.symbol and 0 < max(len(each.rows), len(each.header) - 1) <= _MOST_TYPESET for each in tables
    ):
        return ""
    names = "".join(rf"\rowname{{{prose(shortened(str(row[0]), 12))}}}\\" for row in tables[0].rows)
    parts = [rf"\begin{{matrix}}{names}\end{{matrix}}"]
    for number, table in enumerate(tables):
        parts += [(SIGNS[table.sign] or r"\cdot").replace("qquad", "quad")] * bool(number)
        parts.append(rf"\named{{{in_document(table.symbol)}}}{{{_matrix(table)}}}")
    return "\n".join(parts)


def _matrix(table: Table) -> str:
    def cell(i: int, j: int, text: str) -> str:
        is_marked = (
            table.marked != (None, None) and table.marked[0] in (None, i) and table.marked[1] in (None, j)
        )
        return rf"\marked{{{text}}}" if is_marked else text

    rows = (
        " & ".join(cell(i, j, text) for j, text in enumerate(row))
        for i, row in enumerate(table.latex_cells())
    )
    return "\n".join([r"\begin{bmatrix}", " \\\\\n".join(rows), r"\end{bmatrix}"])
