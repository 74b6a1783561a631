"""Lays out a talk's figures in the app as a slide's are, where the page's own would be too small to read.

They are fitted to a window of 1280×720, and the browser zooms them to any other.
"""

from dataclasses import replace

import numpy as np

from gcn_core.export.charts import ChartRequest
from gcn_core.export.slides.boxes import CONTENT_WIDTH, FONT_SIZES, GAP, Box
from gcn_core.export.slides.layout import lay_out_figures, width_of_lines
from gcn_core.export.slides.plan import view_slide
from gcn_core.export.slides.text_rows import text_height
from gcn_core.lessons.common.chart_copies import with_figure
from gcn_core.lessons.common.view import Chart, View
from gcn_core.runtime.cache import cached
from gcn_core.state.open_question import trains_live
from gcn_core.state.scenes import Scene
from gcn_core.text.markdown import parse_markdown

#: The least and the greatest share of the window's width that a scene's text gets beside its figures.
_TEXT_SHARES = (0.15, 0.32)
#: A live training cannot be fitted, so its text leaves it the width for which it was designed.
_SHARE_BESIDE_TRAINING = 0.2
#: In pixels: the page's width, where it starts under the talk's bar, and the frame round a question.
_PAGE_WIDTH = 1200
_PAGE_TOP = 84
_FRAME_HEIGHT = 2 * GAP
#: As in font_sizes.js, the browser enlarges a figure's type only if it has at least this size.
_MIN_GROWING_SIZE = 12


def text_share(scene: Scene) -> float:
    """Return the share of the window's width that the scene's text gets. Short lines need less."""
    least, greatest = _TEXT_SHARES
    if trains_live(scene) and not scene.task:
        greatest = _SHARE_BESIDE_TRAINING
    if scene.task or scene.picture:
        return greatest
    widest = max(width_of_lines(parse_markdown(text), "text") for text in (scene.text, scene.afterword))
    return float(np.clip(widest / _PAGE_WIDTH, least, greatest))


def fit_to_talk(view: View, scene: Scene) -> View:
    """Return a projected view with its figures fitted to the room that the scene's words leave them.

    A view is returned as it is if it has the whole page and its type is large enough, if it changes while it
    trains, or if it belongs to an exercise, which is done at a desk.
    """
    if not view.rows or scene.task or trains_live(scene):
        return view
    has_column = bool(scene.text or scene.picture)
    width = _PAGE_WIDTH * (1 - text_share(scene)) if has_column else _PAGE_WIDTH
    words = {"question": scene.question, "answer": "" if has_column else scene.afterword}
    top = _PAGE_TOP + sum(_height_above(text, role) for role, text in words.items() if text)
    contents = tuple((chart.name, chart.caption, hash(chart.json)) for chart in view.charts)
    key = ("talk", contents, view.formula, tuple(view.remarks), tuple(view.spare), width, top)

    def fitted_rows() -> list[list[Chart]]:
        needs_fitting = has_column or any(map(_has_tiny_type, view.charts))
        return _fitted_rows(view, width, top) if needs_fitting else []

    return replace(view, rows=cached(key, fitted_rows) or view.rows)


def _height_above(text: str, role: str) -> float:
    size = FONT_SIZES[role]
    return _FRAME_HEIGHT + size * text_height(parse_markdown(text), CONTENT_WIDTH / size)


def _has_tiny_type(chart: Chart) -> bool:
    traces = [trace for trace in chart.figure["data"] if "size" in trace.get("textfont", {})]
    return any(np.less(trace["textfont"]["size"], _MIN_GROWING_SIZE).any() for trace in traces)


def _fitted_rows(view: View, width: float, top: float) -> list[list[Chart]]:
    """Return the charts laid out for a column, or none if the words leave them no room."""
    slide = view_slide("", view, {chart.name: ChartRequest("html") for chart in view.charts})
    layout = lay_out_figures(slide, width, top)
    if layout is None:
        return []
    rows = [[cell[0] for cell in row] for row in layout.rows]
    # The browser gives all figures one zoom.
    zoom = min(box.placed.zoom for row in rows for box in row if box.placed)
    return [[_fitted_chart(box, max(other.height for other in row), zoom) for box in row] for row in rows]


def _fitted_chart(box: Box, height: float, zoom: float) -> Chart:
    """Return a box's chart at this zoom, with margins that make it as wide as its column."""
    assert box.figure is not None
    original = box.figure.chart
    figure = box.figure.fitter.place_in_talk(box.column_width, height, zoom).figure
    layout = figure["layout"]
    size = {"width": int(box.column_width / zoom), "height": layout.pop("height")}
    margin = max(0, size["width"] - layout.pop("width")) / 2
    layout["margin"].update(l=margin, r=margin)
    layout["meta"] = original.figure["layout"]["meta"] | size | {"fitted": True}
    chart = with_figure(original, figure)
    chart.width, chart.height = size["width"], size["height"]
    return chart
