"""Fits the numbers of a matrix into its cells."""

import re

from gcn_core.figures.fitting.draft import Draft
from gcn_core.figures.fitting.measure import label_width
from gcn_core.figures.fitting.text_boxes import cell_size

#: So many ems stay free between the numbers of two cells.
CELL_PADDING = 0.25
_LEADING_ZERO = re.compile(r"^(−?)0\.")


def fit_cell_texts(draft: Draft) -> None:
    """Give each matrix's numbers a type that fits, without leading zeros if need be, or leave them out."""
    for number, trace in enumerate(draft.traces):
        if trace["type"] != "heatmap" or "texttemplate" not in trace:
            continue
        if _largest_size(draft, number) < draft.type_size:
            draft.edit(number, "text", _without_leading_zeros)
        size = _largest_size(draft, number)
        if size >= draft.type_size:
            trace["textfont"] = trace["textfont"] | {"size": min(size, trace["textfont"]["size"])}
            continue
        for version in draft.versions(number):
            version.pop("text", None)
            version.pop("texttemplate", None)


def _largest_size(draft: Draft, number: int) -> float:
    width, height = cell_size(draft.area_of(number), draft.traces[number])
    texts = {text for rows in draft.values(number, "text") for row in rows for text in row}
    return min(height, width / (max(map(label_width, texts), default=0) + CELL_PADDING))


def _without_leading_zeros(rows: list[list[str]]) -> list[list[str]]:
    return [[_LEADING_ZERO.sub(r"\1.", text) for text in row] for row in rows]
