"""A view's neighbours: the views that a switch or a click leads to, prepared ahead and keyed by settings.

A browser that has them needs no Python to answer those switches and clicks. It looks the view up, with
``assets/js/neighbours.js``. Neighbours are much alike, so they are stored as pieces, each of them once.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import Any, Literal, NamedTuple

import orjson

from gcn_core.errors import ExplorerError
from gcn_core.export.typesetting import typeset
from gcn_core.figures.builder import PlotlyDict
from gcn_core.lessons.catalogue import Settings, build_view, view_needs, view_spec
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Slider
from gcn_core.lessons.common.settings import FRAME
from gcn_core.lessons.common.specs import TrainingMode
from gcn_core.lessons.common.titles import figure_title
from gcn_core.lessons.common.view import Chart, View
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.translation import _

#: Changes to the settings, by name.
Changes = Mapping[str, Any]
#: These settings choose a frame of an animation. A figure holds all its frames, so they are no part of a key.
FRAME_SETTINGS = Settings.fields_marked(FRAME)
#: The sliders that choose a layer in a view which draws one layer at a time. Animations need none.
_LAYER_SETTINGS = ("layer", "power", "squash_layers")
#: A click is prepared if it sets one of these, which select something to look at.
_SELECTING_SETTINGS = ("node", "block_row", "centre")
#: In the view of a finished training, a click on an edge shows the prediction without it.
_TRAINED_SELECTING_SETTINGS = ("clicked_edge",)
#: Work is counted in characters of a figure, of which about five million are built in a second. This is the
#: work for drawing a formula, and what each view and each edge of its graph add.
WORK_PER_FORMULA = 100_000
_WORK_PER_VIEW = 25_000
_WORK_PER_EDGE = 20


class Ring(IntEnum):
    """A group of neighbours. The nearer rings are the more useful, and are prepared first."""

    #: The view itself.
    CENTRE = 0
    #: Every other position of its switches.
    SWITCHES = 1
    #: Every click, with the switches as they are.
    CLICKS = 2
    #: Every click, in each other position of the switches.
    SWITCHED_CLICKS = 3


@dataclass(frozen=True)
class Switch:
    """A setting with a few values, for each of which a view can be prepared."""

    setting: str
    label: str
    kind: Literal["choice", "toggle", "slider"]
    values: Sequence[Any]
    #: The value in the view whose neighbours these are.
    own: Any
    #: What each value means, if its name does not say so.
    descriptions: Sequence[str] = ()


class NeighbourKey(NamedTuple):
    """How a neighbour differs: the switches that are moved, and what a click then sends."""

    switches: Changes
    click: Changes


@dataclass(frozen=True)
class Neighbours:
    """The neighbours of one view.

    Attributes
    ----------
    page
        The view's page.
    context_for
        Returns the view's context with these switches moved.
    switches, clicks
        What leads to the neighbours. See `operator_switches`, `layer_switches` and `selecting_clicks`.
    """

    page: str
    context_for: Callable[[Changes], ViewContext[Settings]]
    switches: Sequence[Switch] = ()
    clicks: Sequence[Changes] = ()

    def keys_in(self, ring: Ring) -> list[NeighbourKey]:
        """Return the keys of a ring's neighbours."""
        moved = other_positions(self.switches) if ring in (Ring.SWITCHES, Ring.SWITCHED_CLICKS) else [{}]
        clicks = self.clicks if ring in (Ring.CLICKS, Ring.SWITCHED_CLICKS) else [{}]
        return [NeighbourKey(*pair) for pair in product(moved, clicks)]

    def build(self, key: NeighbourKey) -> tuple[View, Settings]:
        """Return a neighbour with its settings. If it cannot be built, its answer says why."""
        context = self.context_for(key.switches)
        try:
            if key.click:
                changes = view_spec(self.page, context.settings).on_click(context.settings, key.click)
                context = context.with_settings(**changes)
            return build_view(self.page, context), context.settings
        except ExplorerError as error:
            return View(answer=str(error)), context.settings


def operator_switches(page: str, settings: Settings) -> list[Switch]:
    """Return the normalisation and the self-loops, if the view uses them and needs no training for that."""
    needs = view_needs(page, settings)
    if not needs.operator or not needs.graph or needs.training is not None:
        return []
    ideas = [_(normalisation.idea) for normalisation in NORMALISATIONS.values()]
    return [
        Switch("norm", _("Normalisation"), "choice", list(NORMALISATIONS), settings.norm, ideas),
        Switch("loops", _("Self-loops"), "toggle", [False, True], settings.loops),
    ]


def layer_switches(page: str, context: ViewContext[Settings]) -> list[Switch]:
    """Return the view's slider for the layer, if it has one."""
    switches = []
    for control in view_spec(page, context.settings).sidebar(context):
        if not isinstance(control, Slider) or control.setting not in _LAYER_SETTINGS:
            continue
        own = getattr(context.settings, control.setting) if control.value is None else control.value
        values = sorted({own, *range(int(control.low), int(control.high) + 1)})
        switches.append(Switch(control.setting, control.label, "slider", values, own))
    return switches


def other_positions(switches: Sequence[Switch]) -> list[Changes]:
    """Return each other position of the switches, as the values of those that are moved."""
    positions: list[Changes] = []
    for values in product(*(switch.values for switch in switches)):
        pairs = zip(switches, values, strict=True)
        moved = {switch.setting: value for switch, value in pairs if value != switch.own}
        if moved:
            positions.append(moved)
    return positions


def selecting_clicks(page: str, settings: Settings, view: View) -> list[Changes]:
    """Return what each click that selects a node or a cell sends, as ``assets/js/clicks.js`` forms it."""
    training = view_needs(page, settings).training
    if training is TrainingMode.LIVE:
        return []
    selecting = _SELECTING_SETTINGS if training is None else _TRAINED_SELECTING_SETTINGS
    on_click = view_spec(page, settings).on_click
    clicks = {}
    for chart in view.charts:
        for meta in _click_actions(chart.figure):
            if meta["row"] not in selecting:
                continue
            for click in _clicks_on_trace(meta):
                # A view may turn a click on a node into the first half of an edit.
                if training is not None or meta["row"] in on_click(settings, click):
                    clicks[orjson.dumps(click, option=orjson.OPT_SORT_KEYS)] = click
    return list(clicks.values())


def _click_actions(figure: PlotlyDict) -> Iterator[PlotlyDict]:
    """Yield the ``meta`` of each trace that takes clicks, and that some frame shows."""
    frames = [dict(zip(frame["traces"], frame["data"], strict=True)) for frame in figure["frames"]]
    for number, trace in enumerate(figure["data"]):
        states = [trace | frame.get(number, {}) for frame in frames] or [trace]
        is_shown = any(state.get("visible", True) for state in states)
        if is_shown and "row" in (trace.get("meta") or {}):
            yield trace["meta"]


def _clicks_on_trace(meta: PlotlyDict) -> Iterator[Changes]:
    also = {name: value for name, value in meta.get("also", {}).items() if name not in FRAME_SETTINGS}
    for row in meta["rows"]:
        if "column" not in meta:
            yield also | {meta["row"]: row}
            continue
        for column in meta["columns"]:
            yield also | {meta["row"]: row, meta["column"]: column}


def work_to_build(view: View, context: ViewContext[Settings]) -> int:
    """Estimate the work for one neighbour of this view. About half of those have a formula of their own."""
    characters = sum(len(chart.json) for chart in view.charts)
    formula = WORK_PER_FORMULA // 2 if view.formula else 0
    return characters + formula + _WORK_PER_VIEW + _WORK_PER_EDGE * context.graph.n_edges


class PiecePool:
    """Values as JSON, each of which is stored once and is referred to by its number."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._new_pieces: list[bytes] = []

    def add(self, value: object) -> int:
        """Return the value's number, after storing it if it is new."""
        text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
        digest = hashlib.sha1(text, usedforsecurity=False).digest()
        if digest not in self._numbers:
            self._numbers[digest] = len(self._numbers)
            self._new_pieces.append(text)
        return self._numbers[digest]

    def take_new_pieces(self) -> list[orjson.Fragment]:
        """Return the pieces that were added since the last call, in the order of their numbers."""
        pieces, self._new_pieces = self._new_pieces, []
        return [orjson.Fragment(piece) for piece in pieces]

    def add_view(self, view: View, settings: Settings) -> int:
        """Store a view, whose animations open at the frames that the settings name."""
        stored = {
            "rows": [[self._add_chart(chart, settings) for chart in row] for row in view.rows],
            "equations": self.add_equations(view.formula),
            "remarks": view.remarks,
        }
        return self.add(stored)

    def add_equations(self, latex: str) -> list[int]:
        """Store the drawing of each equation of a formula, so that a line can break between them."""
        return [self.add(_drawing(part.strip())) for part in latex.split(r"\qquad") if part.strip()]

    def _add_chart(self, chart: Chart, settings: Settings) -> int:
        figure = chart.figure
        stored = {
            "name": chart.name,
            "title": figure_title(chart.name),
            "caption": chart.caption,
            "width": chart.width,
            "height": chart.height,
            "setting": chart.frame_setting,
            "frame": chart.frame_index(settings),
            "layout": self.add(figure["layout"]),
            "data": [self.add(trace) for trace in figure["data"]],
            "frames": [self.add(frame) for frame in figure["frames"]],
        }
        return self.add(stored)


@lru_cache(maxsize=1024)
def _drawing(latex: str) -> dict[str, object]:
    formula = typeset(latex)
    return {"latex": latex, "svg": formula.svg, "width": formula.width}
