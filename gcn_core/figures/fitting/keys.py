"""Lays out what explains a figure's marks: Plotly's legend, and the keys that are drawn as traces."""

import math
from collections import defaultdict

from gcn_core.figures.builder import PlotlyDict, TextRole
from gcn_core.figures.fitting.draft import Area, Draft, share_of_axis
from gcn_core.figures.fitting.measure import LINE_SPACING, label_width, shorten_label

#: These are Plotly's measures of a legend, in pixels: an entry's symbol with its gaps, and the gap after it.
_SYMBOL_WIDTH = 40
_ENTRY_GAP = 5
_ROW_PADDING = 3
_MIN_ROW_HEIGHT = 16
_LEGEND_PADDING = 10
#: A name counts as this much wider than measured, since a row that wraps by surprise would cover something.
_SLACK = 1.02
#: A legend's names are shortened if it would take more than this share of the figure's height.
_MAX_LEGEND_SHARE = 0.3
#: Shortened names are at least this many ems wide.
_MIN_ENTRY_EMS = 5.5
#: The gap between two entries of a key, and the distance between its lines, in ems.
_KEY_GAP = 0.8
_KEY_LINE_SPACING = 1.2
#: A key that starts further than this along its panel is centred.
_MAX_INDENT = 0.04


def fit_legend(draft: Draft) -> float:
    """Shorten the legend's names if it would be too wide or too high, and return its height."""
    entries = [trace for trace in draft.traces if trace.get("showlegend") and trace.get("visible", True)]
    if not draft.layout["showlegend"] or not entries:
        return 0
    legend = draft.layout["legend"]
    legend["maxheight"] = draft.height  # Plotly would otherwise make it scroll.
    size = legend["font"]["size"]
    width = draft.width
    if "title" in legend:
        legend["title"].setdefault("font", {"size": size})
        width -= legend["title"]["font"]["size"] * label_width(legend["title"]["text"]) + 2 * _ENTRY_GAP

    names = [entry["name"] for entry in entries]
    for n_columns in range(1, len(entries) + 1):
        max_ems = (width / n_columns - _SYMBOL_WIDTH - _ENTRY_GAP - 2) / size / _SLACK
        if n_columns > 1 and max_ems < _MIN_ENTRY_EMS:
            break
        for entry, name in zip(entries, names, strict=True):
            entry["name"] = shorten_label(name, max_ems, names)
        height = _legend_height([entry["name"] for entry in entries], size, width)
        if height <= _MAX_LEGEND_SHARE * draft.height:
            break
    return height


def _legend_height(names: list[str], size: float, width: float) -> float:
    # Where one row is too few, Plotly gives every entry the width of the widest.
    widths = [_SLACK * size * label_width(name) + _SYMBOL_WIDTH + _ENTRY_GAP + 1 for name in names]
    n_columns = len(names) if sum(widths) < width else max(1, int(width // max(widths)))
    row_height = max(LINE_SPACING * size, _MIN_ROW_HEIGHT) + _ROW_PADDING
    return math.ceil(len(names) / n_columns) * row_height + _LEGEND_PADDING


class Key:
    """The traces of a key, which has a panel to itself. Each trace is a group of entries."""

    def __init__(self, draft: Draft, area: Area, numbers: list[int]) -> None:
        self._area = area
        self._traces = [draft.traces[number] for number in numbers]
        self._texts = [trace["text"] for trace in self._traces]
        self._size = self._traces[0]["textfont"]["size"]
        self._is_centred = share_of_axis(area.xaxis, self._traces[0]["x"][0]) > _MAX_INDENT

    def flow(self) -> None:
        """Set the entries in as many lines as they need, and ask for the height of those."""
        width = self._area.slot.width
        for trace, texts in zip(self._traces, self._texts, strict=True):
            trace["text"] = [shorten_label(text, width / self._size - 2, texts) for text in texts]
        widths = [[self._entry_width(trace, text) for text in trace["text"]] for trace in self._traces]
        total = sum(map(sum, widths))
        is_one_line = total <= width + _KEY_GAP * self._size
        x = max(0, width - total) / 2 if is_one_line and self._is_centred else 0
        line = 0
        for trace, entry_widths in zip(self._traces, widths, strict=True):
            fits_only_on_new_line = x + sum(entry_widths) > width >= sum(entry_widths)
            if not is_one_line and fits_only_on_new_line:
                x, line = 0, line + 1
            trace.update(x=[], y=[])
            for entry_width in entry_widths:
                if x and x + entry_width > width + _KEY_GAP * self._size:
                    x, line = 0, line + 1
                trace["x"].append(round(x + trace["marker"]["size"] / 2 + 2, 1))
                trace["y"].append(line)
                x += entry_width
        self._area.xaxis["range"] = [0, width]
        self._area.yaxis["range"] = [line + 0.5, -0.5]
        self._area.min_height = (line + 1) * _KEY_LINE_SPACING * self._size

    def _entry_width(self, trace: PlotlyDict, text: str) -> float:
        """Return the room for an entry and the gap after it. A mark without a text belongs to the next."""
        mark_width = 1.125 * trace["marker"]["size"] + 3
        gap = _KEY_GAP if text.strip() else 0
        return mark_width + self._size * (label_width(text) + gap)


def find_keys(draft: Draft) -> list[Key]:
    """Return the key of each panel that holds one."""
    numbers_by_area = defaultdict(list)
    for number in draft.traces_with(TextRole.KEY):
        if None not in draft.traces[number]["x"]:  # Otherwise a question hides it.
            numbers_by_area[draft.area_of(number)].append(number)
    return [Key(draft, area, numbers) for area, numbers in numbers_by_area.items()]
