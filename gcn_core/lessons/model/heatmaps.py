"""One matrix of the model as a heatmap: its look, its numbers, and what a click on it does."""

from typing import Any

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import Panel, PlotlyDict, escape_label, to_json_list
from gcn_core.graphs.graph import NO_LABEL, Array, colour_numbers
from gcn_core.lessons.common.settings import matrix_text
from gcn_core.lessons.model.layout import Place, written
from gcn_core.lessons.model.stages import BLOCKS, STAGE_OF_BLOCK
from gcn_core.lessons.model.worked_model import WorkedModel, to_dense
from gcn_core.text.notation import format_decimal, format_exact, shorten_all

#: No step changes these.
FIXED = ("a", "x", "ax", "y", "rate")


def drawn(study: WorkedModel, matrices: dict[str, Any], block: str) -> Array:
    kind = BLOCKS[block]
    rows, columns = study.shown[kind.rows], study.shown[kind.columns]
    return (
        to_dense(matrices[block])[rows][:, columns]
        if study.is_whole
        else to_dense(matrices[block][rows][:, columns])
    )


def texts(study: WorkedModel, block: str, values: Array) -> list[list[str]]:
    if block == "y":
        names = [*map(escape_label, shorten_all(study.graph.class_titles, 5)), ""]
        return [[names[label]] for label in values.ravel()]
    if block == "losses":
        trains = study.targets[study.shown["node"]] != NO_LABEL
        return [[written(value) if used else ""] for value, used in zip(values.ravel(), trains, strict=True)]

    def fraction(value: float) -> str:
        return text if len(text := format_exact(value)) <= 5 and "." not in text else written(value)

    write = fraction if block == "a" else format_decimal if block == "rate" else written
    return [list(map(write, row)) for row in values.tolist()]


def numbers(study: WorkedModel, block: str, values: Array, place: Place) -> PlotlyDict:
    """The part of its trace that changes from step to step."""
    largest = 1.0 if block == "p" else float(abs(values).max()) or 1.0
    look: PlotlyDict = {"z": to_json_list(values, 4), "zmin": -largest, "zmax": largest}
    return look | ({"text": texts(study, block, values)} if place.type_size else {})


def add(panel: Panel, study: WorkedModel, block: str, values: Array, place: Place) -> int:
    trace = numbers(study, block, values, place) | {
        "x0": place.x + place.across / 2,
        "dx": place.across,
        "y0": place.y + place.down / 2,
        "dy": place.down,
        "colorscale": theme.BEHIND_TEXT[1] if place.type_size else theme.DIVERGING,
        "showscale": False,
        "hovertemplate": "%{z:.4~g}<extra></extra>",
    }
    trace["xgap"], trace["ygap"] = (
        1.5 if size >= 14 else 0.5 * (size >= 7) for size in (place.across, place.down)
    )
    if place.type_size:
        trace |= {"texttemplate": "%{text}", "textfont": {"size": place.type_size, "color": theme.INK}}
    if block == "y":
        colours = [
            theme.EMPTY,
            *(theme.tint(theme.colour(each), 0.55) for each in colour_numbers(study.graph)),
        ]
        scale = [[k / (len(colours) - 1), colour] for k, colour in enumerate(colours)]
        trace |= {"colorscale": scale, "zmin": -1, "zmax": len(colours) - 2, "hoverinfo": "none"}
        trace |= {"textfont": {"size": place.type_size, "color": theme.ON_LIGHT}} if place.type_size else {}
        del trace["hovertemplate"]
    meta: PlotlyDict = {"row": "block_row", "rows": place.rows.tolist(), "column": "block_column"}
    meta |= {
        "columns": place.columns.tolist(),
        "also": selecting(block),
        "edit": _editing(study, block, values),
    }
    return panel.add("heatmap", name=BLOCKS[block].symbol, meta=meta, **trace)


def selecting(block: str) -> PlotlyDict:
    """A click on what a stage makes goes to that stage."""
    return {"block": block} | ({"phase": STAGE_OF_BLOCK[block]} if STAGE_OF_BLOCK[block] else {})


def _editing(study: WorkedModel, block: str, values: Array) -> PlotlyDict | None:
    """A weight is typed over the weights on show, which then stand in place of the steps that led to them."""
    if block == "rate":
        return {"what": block}
    if not study.is_whole or block not in ("x", "y", "w0", "w1"):
        return None
    if block == "y":
        names = np.array([*study.graph.classes, ""], dtype=object)
        return {"what": block, "texts": names[values].tolist(), "choices": list(study.graph.classes)}
    if block == "x":
        return {"what": block}
    if study.current_step.w0.size > 500:
        return None
    return {
        "what": block,
        "also": {
            "w0": matrix_text(study.current_step.w0),
            "w1": matrix_text(study.current_step.w1),
            "taken": 0,
        },
    }
