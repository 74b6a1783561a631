"""Finds room for the names of nodes: inside them, which may grow for that, or else beside them."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, plain_text
from gcn_core.figures.fitting.draft import Draft, Rect, per_point
from gcn_core.figures.fitting.measure import label_width, shorten_label
from gcn_core.figures.fitting.text_boxes import TextBox, is_cut, overlaps, padded_rects, point_text_rect
from gcn_core.figures.labels import SIDES
from gcn_core.graphs.graph import Array

_INSIDE = "middle center"
#: A node needs a diameter of so many ems for a name, and this much more than the name's width.
_MIN_DIAMETER = 1.1
_RIM = 0.1
_MAX_GROWTH = 1.8
#: Nodes grow until this percentage of them touch another.
_TOUCHING_PERCENTAGE = 25
#: A name beside its node that has no room is tried at these widths, in ems.
_SHORTER_WIDTHS = (5.5, 3.5)
#: Each name keeps this many ems free on either side.
_MARGIN = 0.2
#: A name may stick out of its panel by this many pixels.
_MAX_OVERHANG = 6
#: If a smaller share of the names that belong inside nodes has room beside them, only the focus is named.
_MIN_NAMED_SHARE = 0.7


class _Label(NamedTuple):
    """What is written for a node, and Plotly's ``textposition`` for it."""

    text: str
    position: str


class NodeNames:
    """The names of one trace of nodes."""

    def __init__(self, draft: Draft, number: int) -> None:
        self._draft = draft
        self._number = number
        self._trace = draft.traces[number]
        self._area = draft.area_of(number)
        self._points = np.column_stack(self._area.to_pixels(self._trace["x"], self._trace["y"]))
        n_points = len(self._points)
        shown = [state.get("text", []) for state, _frames in draft.text_states(number)]
        padded = [texts + [""] * (n_points - len(texts)) for texts in shown]
        #: For each node, the widest text that any frame gives it.
        self._texts = [max(texts, key=label_width) for texts in zip(*padded, strict=False)]
        self._sizes = per_point(self._trace["textfont"]["size"], n_points)
        self._positions = per_point(self._trace.get("textposition", _INSIDE), n_points)
        self._focus = self._trace.get("focus")

    @property
    def _has_one_size(self) -> bool:
        """Whether all nodes share a size, as in a network. In a tree each has its own."""
        return not isinstance(self._trace["marker"]["size"], list)

    @property
    def _diameters(self) -> Array:
        return np.array(per_point(self._trace["marker"]["size"], len(self._points)), dtype=float)

    def place(self, others: Sequence[TextBox]) -> None:
        """Place as many names as stay clear of each other and of the other texts."""
        if not any(text.strip() for text in self._texts):
            return
        taken = padded_rects(others, _MARGIN)
        if set(self._positions) != {_INSIDE}:
            self._apply(self._places_beside(taken))
            return
        needed = np.array([max(_MIN_DIAMETER, label_width(text) + _RIM) for text in self._texts])
        diameters = self._grown_diameters(self._draft.type_size * needed)
        is_network = self._has_one_size
        fits = diameters >= self._draft.type_size * needed - 0.01
        if is_network and not fits.all():
            self._move_beside(taken)
            return
        self._resize(np.where(fits, diameters, self._diameters), is_network)
        self._sizes = np.minimum(self._sizes, np.maximum(diameters / needed, self._draft.type_size)).tolist()
        if is_network:
            self._sizes = [min(self._sizes)] * len(self._sizes)
        self._trace["textfont"] = self._trace["textfont"] | {"size": self._sizes}
        self._apply(self._places_inside(fits, taken))

    def _grown_diameters(self, needed: Array) -> Array:
        """Return the diameters with which the nodes come closest to holding their names."""
        diameters = self._diameters
        is_drawn = np.isfinite(self._points).all(axis=1)
        distances = np.full(len(diameters), np.inf)
        if is_drawn.sum() > 1:
            distances[is_drawn] = KDTree(self._points[is_drawn]).query(self._points[is_drawn], k=[2])[0][:, 0]
        if self._has_one_size:
            needed = np.full(len(needed), needed.max())
            distances[:] = np.percentile(distances, _TOUCHING_PERCENTAGE, method="higher")
        return np.maximum(diameters, np.minimum(needed, np.minimum(distances, _MAX_GROWTH * diameters)))

    def _resize(self, diameters: Array, with_decorations: bool) -> None:
        """Give the nodes these diameters. In a network, halos, loops and arrowheads grow with them."""
        factors = diameters / self._diameters
        if factors.max() <= 1:
            return
        if not with_decorations:
            self._trace["marker"] = self._trace["marker"] | {"size": diameters.round(1).tolist()}
            return
        for number in self._draft.traces_in(self._area):
            self._draft.edit(number, "marker", partial(_scaled_marker, factor=float(factors.max())))

    def _move_beside(self, taken: Array) -> None:
        """Write beside the nodes the names that no longer fit inside them."""
        self._sizes = [self._draft.type_size] * len(self._sizes)
        self._positions = [next(iter(SIDES))] * len(self._positions)
        places = self._places_beside(taken)
        if len(places) < _MIN_NAMED_SHARE * len(self._texts):
            places = {node: place for node, place in places.items() if node == self._focus}
        font = {"size": self._draft.type_size, "color": theme.INK, "shadow": "auto"}
        self._draft.edit(self._number, "textfont", lambda _old: font)
        self._apply(places)

    def _order(self) -> list[int]:
        """Return the nodes that are drawn and have a name, with the focus first."""
        named = [node for node, text in enumerate(self._texts) if text.strip()]
        drawn = [node for node in named if np.isfinite(self._points[node]).all()]
        return sorted(drawn, key=lambda node: node != self._focus)

    def _rect(self, node: int, text: str, position: str, diameter: float) -> Rect:
        x, y = self._points[node].tolist()
        return point_text_rect(text, self._sizes[node], x, y, position, diameter)

    def _places_inside(self, fits: Array, taken: Array) -> dict[int, _Label]:
        places = {}
        for node in self._order():
            rect = np.array([self._rect(node, self._texts[node], _INSIDE, 0)])
            padded = rect + np.multiply((-1, 0, 1, 0), _MARGIN / 2 * self._sizes[node])
            if fits[node] and not is_cut(self._draft, Rect(*rect[0])) and not overlaps(padded, taken).any():
                places[node] = _Label(self._texts[node], _INSIDE)
                taken = np.vstack([taken, padded])
        return places

    def _places_beside(self, taken: Array) -> dict[int, _Label]:
        """Return a text and a side for each node that has room. A name keeps its side if it can."""
        diameters = self._diameters
        radii = 0.4 * diameters[:, None]
        nodes = np.hstack([self._points - radii, self._points + radii])
        places = {}
        for node in self._order():
            sides = (self._positions[node], *SIDES)
            options = [_Label(text, side) for text in self._spellings(node) for side in sides]
            rects = np.array([self._rect(node, text, side, diameters[node]) for text, side in options])
            padded = rects + np.multiply((-1, -0.3, 1, 0.3), _MARGIN * self._sizes[node])
            is_free = np.array([self._is_in_bounds(Rect(*rect)) for rect in rects])
            is_free &= ~overlaps(padded, taken).any(axis=1)
            covers_node = overlaps(rects, np.delete(nodes, node, axis=0)).any(axis=1)
            if (is_free & ~covers_node).any() or node != self._focus:
                is_free &= ~covers_node
            if is_free.any():
                places[node] = options[is_free.argmax()]
                taken = np.vstack([taken, padded[is_free.argmax()]])
        return places

    def _spellings(self, node: int) -> list[str]:
        """Return a node's name and its shorter forms. A text that changes with the frames has none."""
        text = self._texts[node]
        if len(self._draft.values(self._number, "text")) > 1:
            return [text]
        shorter = (shorten_label(text, ems, self._texts) for ems in _SHORTER_WIDTHS)
        others = [plain_text(other) for other in self._texts if other != text]
        # A form that would fit another node as well names neither.
        distinct = (form for form in shorter if not any(_may_stand_for(form, other) for other in others))
        return list(dict.fromkeys([text, *distinct]))

    def _is_in_bounds(self, rect: Rect) -> bool:
        slot = self._area.slot
        overhang = max(
            slot.left - rect.left, slot.top - rect.top, rect.right - slot.right, rect.bottom - slot.bottom
        )
        return overhang <= _MAX_OVERHANG and not is_cut(self._draft, rect)

    def _apply(self, places: dict[int, _Label]) -> None:
        """Write these labels into the trace, and take the names of all other nodes away."""
        labels = [places.get(node, _Label("", position)) for node, position in enumerate(self._positions)]
        changed = {node: label.text for node, label in enumerate(labels) if label.text != self._texts[node]}
        self._draft.replace_texts(self._number, changed)
        self._trace["textposition"] = [label.position for label in labels]


def _may_stand_for(form: str, name: str) -> bool:
    pattern = ".*".join(map(re.escape, plain_text(form).split("…")))
    return re.fullmatch(pattern, name, re.DOTALL) is not None


def _scaled_marker(marker: PlotlyDict, factor: float) -> PlotlyDict:
    sizes: dict[str, Any] = {key: marker[key] for key in ("size", "standoff") if key in marker}
    return marker | {key: np.multiply(size, factor).round(1).tolist() for key, size in sizes.items()}
