"""Places the titles of panels and of axes, and the names at the ends of curves."""

from dataclasses import dataclass

import numpy as np

from gcn_core.figures.builder import PlotlyDict, TextRole
from gcn_core.figures.fitting.draft import HORIZONTAL, VERTICAL, Area, Draft
from gcn_core.figures.fitting.measure import LINE_SPACING, break_label, count_lines, label_width
from gcn_core.figures.fitting.text_boxes import tick_boxes
from gcn_core.figures.plots import spread_apart

#: The room in pixels between a title and what it stands beside.
_GAP = 4
#: A title keeps this many ems free at either end.
_MARGIN = 0.35
#: An upright title keeps this many more ems from the ticks, since the tails of its letters point at them.
_UPRIGHT_MARGIN = 0.15
#: The least distance between two curves' names, in ems.
_NAME_SPACING = 1.05


@dataclass(frozen=True)
class Title:
    """An annotation that stands on one side of a panel: at its "top", its "bottom" or its "left"."""

    area: Area
    side: str
    text: str
    annotation: PlotlyDict

    def place(self, draft: Draft) -> None:
        """Break the text into lines if it must be, and move it to its side, clear of the ticks."""
        size = self.annotation["font"]["size"]
        rect = self.area.rect
        start, end = self._room(draft, size)
        text = break_label(self.text, round((end - start) / size, 1))
        half_length = min(size * label_width(text), end - start) / 2
        half_depth = size * (1 + LINE_SPACING * (count_lines(text) - 1)) / 2
        if self.side == "left":
            edge = min([rect.left, *(box.rect.left for box in tick_boxes(self.area, "y"))])
            x = edge - _GAP - half_depth - _UPRIGHT_MARGIN * size
            y = np.clip((rect.top + rect.bottom) / 2, start + half_length, end - half_length)
        else:
            x = np.clip((rect.left + rect.right) / 2, start + half_length, end - half_length)
            if self.side == "top":
                y = self.area.slot.top - _GAP - half_depth
            else:
                edge = max([rect.bottom, *(box.rect.bottom for box in tick_boxes(self.area, "x"))])
                y = edge + _GAP + half_depth
        self.annotation.update(text=text, x=float(x / draft.width), y=float(1 - y / draft.height))

    def _room(self, draft: Draft, size: float) -> tuple[float, float]:
        """Return between which two places the title may lie: up to halfway to the next panel either way."""
        along, across = (VERTICAL, HORIZONTAL) if self.side == "left" else (HORIZONTAL, VERTICAL)
        slot = self.area.slot
        start, end = 0.0, (draft.width, draft.height)[along]
        for other in (area.slot for area in draft.areas.values()):
            if other.start(across) < slot.end(across) and slot.start(across) < other.end(across):
                if other.end(along) <= slot.start(along) + 0.5:
                    start = max(start, (other.end(along) + slot.start(along)) / 2)
                elif other.start(along) >= slot.end(along) - 0.5:
                    end = min(end, (other.start(along) + slot.end(along)) / 2)
        return start + _MARGIN * size, max(end - _MARGIN * size, start + 2 * size)


def extract_titles(draft: Draft) -> list[Title]:
    """Turn the titles of the panels and of their axes into centred annotations, and return them."""
    annotations = draft.layout["annotations"]
    titles = []
    for annotation in annotations:
        if annotation["xref"] == "paper":
            annotation.setdefault("font", {"size": draft.layout["font"]["size"]})
            titles.append(Title(draft.areas[annotation["name"]], "top", annotation["text"], annotation))
    for area in draft.areas.values():
        for side, axis in (("bottom", area.xaxis), ("left", area.yaxis)):
            title = axis.pop("title", None)
            if title and title["text"] and axis.get("visible", True):
                angle = -90 if side == "left" else 0
                annotation = {"font": title["font"], "textangle": angle, "name": area.name}
                annotations.append(annotation)
                titles.append(Title(area, side, title["text"], annotation))
    for title in titles:
        title.annotation.update(xref="paper", yref="paper", xanchor="center", yanchor="middle")
        title.annotation.update(showarrow=False, text_role=TextRole.TITLE)
    return titles


def spread_side_labels(draft: Draft) -> None:
    """Move the names to the right of each panel apart, until they have room at their size."""
    for area in draft.areas.values():
        labels = [
            annotation
            for annotation in draft.layout["annotations"]
            if annotation["xref"] == f"{area.name} domain" and annotation["yref"].endswith("domain")
        ]
        if len(labels) > 1:
            gap = min(_NAME_SPACING * labels[0]["font"]["size"] / area.rect.height, 1 / (len(labels) - 1))
            heights = spread_apart(np.array([label["y"] for label in labels]), gap)
            for label, height in zip(labels, heights.tolist(), strict=True):
                label["y"] = height
