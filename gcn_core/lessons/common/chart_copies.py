"""Changed copies of charts and views. The originals are shared through the cache, and must stay whole."""

import copy
from collections.abc import Callable
from dataclasses import replace

from gcn_core.figures.builder import PlotlyDict
from gcn_core.lessons.common.view import Chart, View


def with_figure(chart: Chart, figure: PlotlyDict) -> Chart:
    """Return a copy of the chart with another figure of the same size."""
    packed = Chart(chart.name, figure)
    changed = copy.copy(chart)
    changed.json = packed.json
    changed.n_frames = packed.n_frames
    return changed


def with_each_chart(view: View, change: Callable[[Chart], Chart]) -> View:
    """Return a copy of the view in which ``change`` has been applied to each chart."""
    rows = [[change(chart) for chart in row] for row in view.rows]
    return replace(view, rows=rows)
