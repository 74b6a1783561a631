"""One block of the model as a heatmap: its colours, its numbers, and what a click on it does."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import Panel, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.classes import class_palette
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.lessons.common.settings import matrix_text
from gcn_core.lessons.model.layout import BlockGrid
from gcn_core.lessons.model.stages import BLOCKS, STAGE_OF_BLOCK
from gcn_core.lessons.model.worked_model import WorkedModel, to_dense
from gcn_core.text.notation import format_decimal, format_exact, shorten_all

#: No training step changes these blocks.
CONSTANT_BLOCKS = ("a", "x", "ax", "y", "rate")
#: A cell has room for about this many characters.
CELL_LENGTH = 5
_EDITABLE_BLOCKS = ("x", "y", "w0", "w1")


def shown_values(model: WorkedModel, matrices: dict[str, Any], block: str) -> Array:
    """Return the part of a block's matrix that is drawn, as a dense array."""
    rows = model.shown[BLOCKS[block].rows]
    columns = model.shown[BLOCKS[block].columns]
    if model.is_whole:  # Making a small matrix dense first is quicker than indexing it while it is sparse.
        return to_dense(matrices[block])[rows][:, columns]
    return to_dense(matrices[block][rows][:, columns])


def format_cell(value: float) -> str:
    """Write a number in about five characters. What is not 0 is never written as 0.

    >>> [format_cell(value) for value in (2.0, -1 / 3, 0.001, 123.45, 2.4e7)]
    ['2', '−0.33', '1e−3', '123', '2e7']
    """
    size = abs(value)
    if size >= 1e4 or 1e-12 < size < 0.005:
        text = f"{value:.0e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    elif abs(value - round(value, 1)) < 1e-12:
        text = f"{round(value, 1) + 0.0:.4g}"  # Adding 0 turns −0 into 0.
    elif size < 9.995:
        text = f"{value:.2f}"
    elif size < 99.95:
        text = f"{value:.1f}"
    else:
        text = f"{value:.0f}"
    return text.replace("-", "−")


def _format_as_fraction_if_short(value: float) -> str:
    text = format_exact(value)
    if len(text) <= CELL_LENGTH and "." not in text:
        return text
    return format_cell(value)


def cell_texts(model: WorkedModel, block: str, values: Array) -> list[list[str]]:
    """Return the text of each cell of a block's shown values."""
    if block == "y":
        names = [escape_label(name) for name in shorten_all(model.graph.class_titles, CELL_LENGTH)]
        names.append("")  # NO_LABEL is −1, and so picks this.
        return [[names[label]] for label in values.ravel()]
    if block == "losses":
        texts = []
        for loss, target in zip(values.ravel(), model.targets[model.shown["node"]], strict=True):
            texts.append(["" if target == NO_LABEL else format_cell(loss)])
        return texts
    formatters: dict[str, Callable[[float], str]] = {
        "a": _format_as_fraction_if_short,
        "rate": format_decimal,
    }
    formatter = formatters.get(block, format_cell)
    return [list(map(formatter, row)) for row in values.tolist()]


def value_options(model: WorkedModel, block: str, values: Array, grid: BlockGrid) -> PlotlyDict:
    """Return the options of a block's heatmap that change from step to step."""
    colour_limit = float(abs(values).max()) or 1.0
    if block == "p":
        colour_limit = 1.0
    options: PlotlyDict = {"z": to_json_list(values, digits=4), "zmin": -colour_limit, "zmax": colour_limit}
    if grid.font_size:
        options["text"] = cell_texts(model, block, values)
    return options


def add_heatmap(panel: Panel, model: WorkedModel, block: str, values: Array, grid: BlockGrid) -> int:
    """Draw a block's shown values on its grid, and return the trace's number."""
    trace = value_options(model, block, values, grid) | grid.heatmap_position()
    trace.update(xgap=_line_width(grid.cell_width), ygap=_line_width(grid.cell_height), showscale=False)
    if block == "y":
        trace.update(_class_scale(model.graph), hoverinfo="none")
    else:
        trace["colorscale"] = theme.BEHIND_TEXT.signed if grid.font_size else theme.DIVERGING
        trace["hovertemplate"] = "%{z:.4~g}<extra></extra>"
    if grid.font_size:
        text_colour = theme.ON_LIGHT if block == "y" else theme.INK
        trace.update(texttemplate="%{text}", textfont={"size": grid.font_size, "color": text_colour})
    click_action = {
        "row": "block_row",
        "rows": grid.rows.tolist(),
        "column": "block_column",
        "columns": grid.columns.tolist(),
        "also": settings_on_click(block),
        "edit": _edit_action(model, block, values),
    }
    return panel.add("heatmap", name=BLOCKS[block].symbol, meta=click_action, **trace)


def _line_width(cell_size: float) -> float:
    if cell_size >= 14:
        return 1.5
    return 0.5 if cell_size >= 7 else 0.0


def _class_scale(graph: Graph) -> PlotlyDict:
    """Return heatmap options that give each class its colour, and leave a node without a label empty."""
    colours = [theme.EMPTY, *(theme.tint(colour, 0.55) for colour in class_palette(graph))]
    n_classes = len(colours) - 1
    stops = [[number / n_classes, colour] for number, colour in enumerate(colours)]
    return {"colorscale": stops, "zmin": NO_LABEL, "zmax": n_classes - 1}


def settings_on_click(block: str) -> PlotlyDict:
    """Return the settings that select a block. If a stage computes the block, they also go to that stage."""
    stage = STAGE_OF_BLOCK[block]
    if stage == 0:
        return {"block": block}
    return {"block": block, "phase": stage}


def _edit_action(model: WorkedModel, block: str, values: Array) -> PlotlyDict | None:
    """Return what the browser needs to let the user type over a block's cells, if that is possible."""
    if block == "rate":
        return {"what": block}
    if not model.is_whole or block not in _EDITABLE_BLOCKS:
        return None
    if block == "x":
        return {"what": block}
    if block == "y":
        names = np.array([*model.graph.classes, ""], dtype=object)
        return {"what": block, "texts": names[values].tolist(), "choices": list(model.graph.classes)}
    if not model.has_editable_weights:
        return None
    step = model.current_step
    # The user types over the weights on show, which then become the starting weights, with no steps taken.
    return {"what": block, "also": {"w0": matrix_text(step.w0), "w1": matrix_text(step.w1), "taken": 0}}
