"""The steps by which a figure is fitted, and what is reported of the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, TextRole, plain_text
from gcn_core.figures.fitting import thinning
from gcn_core.figures.fitting.cells import fit_cell_texts
from gcn_core.figures.fitting.draft import Draft
from gcn_core.figures.fitting.keys import find_keys, fit_legend
from gcn_core.figures.fitting.names import NodeNames
from gcn_core.figures.fitting.ranges import find_networks, fix_ranges, place_axes
from gcn_core.figures.fitting.spacing import make_room
from gcn_core.figures.fitting.text_boxes import TextBox, all_text_boxes, collisions, is_cut, trace_boxes
from gcn_core.figures.fitting.ticks import TickChooser, has_tick_labels
from gcn_core.figures.fitting.titles import extract_titles, spread_side_labels

#: The panels are moved at most this often, since each move changes their ticks and titles.
_MAX_MOVES = 5
#: Two texts run together if they meet once each is padded by this many ems.
_TOUCHING = 0.04
#: These texts give way, so the panels leave no room for them.
_YIELDING_ROLES = (TextRole.NODE_NAMES, TextRole.OPTIONAL)


class Content(NamedTuple):
    """How much a figure shows of the texts that fitting may leave out."""

    #: Matrices with numbers in their cells.
    matrices: float
    #: Names of nodes, and of the rows and columns that stand for them or for classes.
    names: float
    #: Values beside nodes and bars, and the labels of edges.
    values: float


@dataclass(frozen=True)
class FittedFigure:
    """A figure in which no type is too small, and the problems that remain."""

    figure: PlotlyDict
    #: The texts that are cut or lie over another, as plain text.
    faults: tuple[str, ...]
    #: The least share of its designed width or height that the text has left to a panel.
    squeeze: float


def fit_figure(
    figure: PlotlyDict, width: float, height: float, type_size: float, max_type_size: float = np.inf
) -> FittedFigure:
    """Lay a figure out anew for a size, with all its type between two sizes. All are in pixels.

    The figure has the width and the height that it was designed for in its layout. It is not changed.
    """
    designed = Draft(figure, figure["layout"]["width"], figure["layout"]["height"], type_size)
    draft = Draft(figure, width, height, type_size)
    _set_fonts(draft, max_type_size)
    fix_ranges(draft)
    _arrange_panels(draft, designed)
    _fit_contents(draft)
    boxes = all_text_boxes(draft)
    faulty = [box for box in boxes if is_cut(draft, box.rect)]
    faulty += [box for pair in collisions(boxes, _TOUCHING) for box in pair]
    faults = tuple(dict.fromkeys(plain_text(box.text).strip() for box in faulty))
    return FittedFigure(draft.figure(), faults, _squeeze(draft, designed))


def content_of(figure: PlotlyDict) -> Content:
    """Count what a figure shows, before or after it is fitted."""
    counts = dict.fromkeys(TextRole, 0)
    texts = {number: trace.get("text", []) for number, trace in enumerate(figure["data"])}
    for frame in figure["frames"][-1:]:
        changes = zip(frame["traces"], frame["data"], strict=True)
        texts |= {number: change["text"] for number, change in changes if "text" in change}
    for number, trace in enumerate(figure["data"]):
        if "text_role" in trace:
            counts[trace["text_role"]] += sum(bool(text.strip()) for text in texts[number])
    n_labels = sum(note.get("text_role") == TextRole.OPTIONAL for note in figure["layout"]["annotations"])
    return Content(
        matrices=sum("texttemplate" in trace for trace in figure["data"]),
        names=counts[TextRole.NODE_NAMES] + counts[TextRole.SERIES],
        values=counts[TextRole.OPTIONAL] + n_labels,
    )


def _set_fonts(draft: Draft, max_size: float) -> None:
    def limited(font: PlotlyDict) -> PlotlyDict:
        if "size" not in font:
            return font
        return font | {"size": np.clip(font["size"], draft.type_size, max_size).tolist()}

    for part in _parts_with_fonts(draft.layout):
        part.update({key: limited(font) for key, font in part.items() if key.endswith("font")})
    draft.layout["font"]["family"] = theme.FONT
    for number, trace in enumerate(draft.traces):
        if "text" in trace.get("mode", "") or "text" in trace:
            trace["textfont"] = {"size": draft.layout["font"]["size"]} | trace.get("textfont", {})
            draft.edit(number, "textfont", limited)
        if trace["type"] == "bar" and "text" in trace:
            trace.update(constraintext="none", cliponaxis=False)  # Plotly would shrink the text to its bar.


def _parts_with_fonts(part: Any) -> Iterator[PlotlyDict]:
    """Yield a layout and every dictionary within it."""
    if isinstance(part, dict):
        yield part
        for key, value in part.items():
            if key == "annotations":
                yield from value
            elif key != "meta":
                yield from _parts_with_fonts(value)


def _arrange_panels(draft: Draft, designed: Draft) -> None:
    """Choose the panels' places together with their ticks, titles and keys, which depend on each other."""
    networks = find_networks(draft, designed)
    keys = find_keys(draft)
    titles = extract_titles(draft)
    legend_height = fit_legend(draft)
    areas = draft.areas.values()
    x_ticks = {area: TickChooser(area.xaxis, "x") for area in areas if has_tick_labels(area.xaxis)}
    y_ticks = {area: TickChooser(area.yaxis, "y") for area in areas if has_tick_labels(area.yaxis)}
    for moves in range(_MAX_MOVES + 1):
        for network in networks:
            network.fill_slot()
        for key in keys:
            key.flow()
        place_axes(draft)
        for area, ticks in x_ticks.items():
            ticks.choose(area.rect.width, draft.height)
        for area, ticks in y_ticks.items():
            ticks.choose(area.rect.height, draft.width)
        for title in titles:
            title.place(draft)
        if moves == _MAX_MOVES or not make_room(draft, _firm_boxes(draft), legend_height):
            break
    spread_side_labels(draft)


def _firm_boxes(draft: Draft) -> list[TextBox]:
    """Return the texts that do not give way to others."""
    return all_text_boxes(draft, without=_YIELDING_ROLES)


def _fit_contents(draft: Draft) -> None:
    """Fit the texts inside the panels. Those that matter more choose first."""
    fit_cell_texts(draft)
    for number in draft.traces_with(TextRole.SERIES):
        thinning.thin_series(draft, number)
    for number in draft.traces_with(TextRole.NAMES):
        thinning.shorten_names(draft, number, [box for box in _firm_boxes(draft) if box.trace != number])
    taken = _firm_boxes(draft)
    for number in draft.traces_with(TextRole.NODE_NAMES):
        if "text" in draft.traces[number]["mode"]:
            NodeNames(draft, number).place(taken)
            taken += trace_boxes(draft, number)
    for number in draft.traces_with(TextRole.OPTIONAL):
        thinning.drop_if_crowded(draft, number, taken)
        taken += trace_boxes(draft, number)
    thinning.drop_crowded_annotations(draft, taken)


def _squeeze(draft: Draft, designed: Draft) -> float:
    pairs = zip(draft.areas.values(), designed.areas.values(), strict=True)
    shares = [min(new.slot.width / old.slot.width, new.slot.height / old.slot.height) for new, old in pairs]
    return min(shares, default=1)
