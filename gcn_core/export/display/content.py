"""What a notebook shows and saves: a view, with the words above it."""

from collections.abc import Mapping
from dataclasses import dataclass

from gcn_core.lessons.common.view import Chart, View


@dataclass(frozen=True)
class TitledView:
    """A view under a title and some paragraphs of plain text."""

    view: View
    title: str
    lead: tuple[str, ...]
    #: The frame at which an animation opens, by its chart's name.
    frames: Mapping[str, int]

    def frame_of(self, chart: Chart) -> int:
        """Return the frame at which the chart opens, and which a still of it shows."""
        return self.frames.get(chart.name, 0)
