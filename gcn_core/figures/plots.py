"""Curves, bars, histograms and tables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    TextRole,
    escape_label,
    to_json_list,
)
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.text.notation import display_width, format_decimal
from gcn_core.text.translation import _, pgettext

#: These margins leave room for tick labels, axis titles and a panel's title.
MARGIN = (62, 14, 30, 46)
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
#: The least distances in pixels between two ticks of a logarithmic axis, and between two curves' names.
_TICK_SPACING = 45
_NAME_SPACING = 19
#: A curve with up to this many points has a marker on each.
_MAX_POINTS_WITH_MARKERS = 9
#: A histogram has up to so many bars, for degrees that are whole numbers and for others.
_MAX_INTEGER_BINS = 180
_FRACTIONAL_BINS = 30
#: A histogram with a taller bar than this gets a logarithmic axis.
_MAX_LINEAR_COUNT = 200
_TABLE_ROW_HEIGHT = 31
#: These widths in a table are in characters.
_COLUMN_GAP = 2.5
_GAP_AFTER_MUTED = 2
_CELL_PADDING = 0.3


def axis(title: str, logarithmic: bool = False, **more: Any) -> PlotlyDict:
    """Return the options of a titled axis for `FigureBuilder.add_panel`. ``more`` goes to Plotly as it is."""
    options = {"title": title}
    if logarithmic:
        options["type"] = "log"
    return options | more


def add_curve(
    panel: Panel,
    name: str,
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    dash: str = "solid",
    width: float = 3,
    **more: Any,
) -> int:
    """Add a curve and return its trace's number. A user's text in ``name`` must have been escaped."""
    defaults = {"mode": "lines", "showlegend": True, "legendgroup": name, "hovertemplate": "%{x}: %{y:.4~g}"}
    options: PlotlyDict = defaults | more
    line = {"color": colour, "dash": dash, "width": width}
    return panel.add(name=name, x=to_json_list(x), y=to_json_list(y), line=line, **options)


def set_log_range(panel: Panel, curves: Sequence[Array]) -> None:
    """Fit a logarithmic y axis to the curves.

    The axis spans at least one decade, so that the rounding errors of a level curve are not magnified.
    """
    values = np.concatenate([np.empty(0), *curves])
    exponents = np.log10(values[np.isfinite(values) & (values > 0)])
    low = exponents.min() if len(exponents) else 0.0
    high = exponents.max() if len(exponents) else 0.0
    decades = high - low
    padding = max(0.04 * decades, (1 - decades) / 2)
    panel.yaxis["range"] = [float(low - padding), float(high + padding)]
    if decades < 1.5 and abs(low) < 300:
        # Plotly would write the ticks between the decades in smaller type.
        powers_of_ten = 10.0 ** np.arange(np.floor(low) - 1, high + 1)
        ticks = np.outer(powers_of_ten, (1, 3)).ravel().tolist()
        panel.yaxis.update(tickvals=ticks, ticktext=[format_decimal(tick) for tick in ticks])
    else:
        panel.yaxis["dtick"] = int(np.ceil(decades * _TICK_SPACING / panel.height))


def add_layer_curves(
    panel: Panel, curves: Mapping[str, Array], colours: Sequence[str], logarithmic: bool, named: bool = True
) -> None:
    """Add curves that have one value for each layer, and fit the y axis to them.

    The curves differ in dash as well as colour, so that those that coincide can be seen. With ``named``, each
    name stands to the right of the panel, as near as it can to the height at which its curve ends.
    """
    end_heights = []
    for number, ((name, values), colour) in enumerate(zip(curves.items(), colours, strict=True)):
        if logarithmic:
            values = np.where(values > 0, values, np.nan)
        drawn = values[np.isfinite(values)]
        mode = "lines+markers" if len(drawn) <= _MAX_POINTS_WITH_MARKERS else "lines"
        dash = _DASHES[number % len(_DASHES)]
        add_curve(panel, name, np.arange(len(values)), values, colour, dash, showlegend=False, mode=mode)
        if not len(drawn):
            end_heights.append(-np.inf)
        else:
            end_heights.append(np.log10(drawn[-1]) if logarithmic else drawn[-1])

    if logarithmic:
        set_log_range(panel, list(curves.values()))
    else:
        all_values = np.concatenate([np.zeros(1), *curves.values()])
        highest = float(all_values[np.isfinite(all_values)].max())
        panel.yaxis["range"] = [0, 1.05 * highest or 1]

    if named:
        bottom, top = panel.yaxis["range"]
        wanted_heights = (np.array(end_heights) - bottom) / (top - bottom)
        heights = spread_apart(wanted_heights, gap=_NAME_SPACING / panel.height)
        for name, height, colour in zip(curves, heights, colours, strict=True):
            panel.add_side_label(name, height, colour)


def spread_apart(heights: Array, gap: float) -> Array:
    """Return the nearest heights between 0 and 1 that keep their order and are at least ``gap`` apart.

    >>> spread_apart(np.array([0.5, 0.5, 2]), 0.2).round(2).tolist()
    [0.4, 0.6, 1.0]
    """
    from scipy.optimize import isotonic_regression

    # With the gaps subtracted, the sorted heights need only not decrease, which is isotonic regression.
    order = np.argsort(heights, kind="stable")
    gaps_below = gap * np.arange(len(heights))
    without_gaps = isotonic_regression(heights[order].clip(0, 1) - gaps_below).x
    spread = without_gaps.clip(0, 1 - gaps_below[-1]) + gaps_below
    return spread[np.argsort(order)]


def add_bars(
    panel: Panel,
    name: str,
    labels: Sequence[str],
    values: ArrayLike,
    colour: Any,
    texts: Sequence[str] = (),
    **more: Any,
) -> int:
    """Add a bar for each label, with ``texts`` above the bars, and return the trace's number.

    The labels must have been escaped. They are tick texts, so Plotly never takes them for numbers.
    """
    positions = list(range(len(labels)))
    panel.xaxis.update(tickvals=positions, ticktext=list(labels), showgrid=False, automargin=True)
    trace: PlotlyDict = {"marker": {"color": colour}, "hovertemplate": "%{y:.4~g}<extra></extra>"}
    if texts:
        trace.update(text=list(texts), textposition="outside", cliponaxis=False, textfont={"size": 13})
        trace["text_role"] = TextRole.OPTIONAL.value
    return panel.add("bar", name=name, x=positions, y=to_json_list(values), **trace, **more)


def degree_histogram(degrees: Array, directed: bool, share: float, height: int) -> PlotlyDict:
    """Draw how many nodes have each degree."""
    are_integers = bool((degrees == degrees.round()).all())
    highest = float(degrees.max(initial=0))
    if are_integers:
        bin_width = float(np.ceil((highest + 1) / _MAX_INTEGER_BINS))
        bin_middle = (bin_width - 1) / 2  # A bin of width 1 is centred on its degree.
    else:
        bin_width = highest / _FRACTIONAL_BINS
        bin_middle = bin_width / 2
    bins, counts = np.unique((degrees / bin_width).astype(int), return_counts=True)

    x_title = _("In-degree") if directed else _("Degree")
    xaxis = axis(x_title, showgrid=False, dtick=1 if are_integers and highest < 20 else None)
    tallest = counts.max(initial=0)
    if tallest > _MAX_LINEAR_COUNT:
        yaxis = axis(_("Nodes (log scale)"), logarithmic=True, dtick=1)
    else:
        yaxis = axis(pgettext("how many", "Nodes"))
        if tallest < 7:
            yaxis["dtick"] = 1  # Plotly would otherwise mark fractions of a node.

    builder = FigureBuilder(share, height, MARGIN)
    panel = builder.add_panel(title=_("Degree histogram"), xaxis=xaxis, yaxis=yaxis)
    panel.add(
        "bar",
        name="nodes",
        x=to_json_list(bins * bin_width + bin_middle),
        y=counts.tolist(),
        width=0.85 * bin_width,
        marker={"color": theme.ACCENT, "line": {"width": 0.5, "color": theme.ACCENT}},
        hovertemplate="%{x}: %{y}<extra></extra>",
    )
    return builder.figure()


def spectrum_figure(eigenvalues: Array, share: float, height: int) -> PlotlyDict:
    """Draw real eigenvalues in order, or complex ones in the plane, with a dashed line at magnitude 1."""
    builder = FigureBuilder(share, height, MARGIN)
    title = _("Eigenvalues of Â")
    unit_line = {"color": theme.HIGHLIGHT, "dash": "dash", "width": 1.5}
    n = len(eigenvalues)
    if np.iscomplexobj(eigenvalues):
        xaxis = axis(_("Real part"))
        panel = builder.add_panel(title=title, xaxis=xaxis, yaxis=axis(_("Imaginary part")), square=True)
        circle = np.exp(2j * np.pi * np.linspace(0, 1, 90))
        panel.add(x=to_json_list(circle.real), y=to_json_list(circle.imag), mode="lines", line=unit_line)
        x = eigenvalues.real
        y = eigenvalues.imag
    else:
        xaxis = axis(_("Rank, from largest to smallest"), dtick=1 if n <= 12 else None)
        panel = builder.add_panel(title=title, xaxis=xaxis, yaxis=axis(_("Eigenvalue")))
        ends = [0.5, n + 0.5]
        panel.add(x=[*ends, None, *ends], y=[1, 1, None, -1, -1], mode="lines", line=unit_line)
        x = np.arange(1, n + 1)
        y = eigenvalues

    rounding_error = 1e-12 * abs(eigenvalues).max(initial=0)
    panel.add(
        name="eigenvalues",
        x=to_json_list(np.where(abs(x) > rounding_error, x, 0)),
        y=to_json_list(np.where(abs(y) > rounding_error, y, 0)),
        mode="markers",
        marker={"size": 11 if n <= 60 else 5, "color": theme.ACCENT},
        hoverinfo="x+y",
    )
    return builder.figure()


def table_figure(table: Table, share: float = 1.0, muted: Collection[int] = ()) -> PlotlyDict:
    """Draw a table as a figure, so that it is exported like one.

    The columns whose numbers are in ``muted`` are set in grey italics, as remarks on the column before them.
    """
    rows = [list(map(str, row)) for row in (table.header, *table.rows)]
    columns = list(zip(*rows, strict=True))
    builder = FigureBuilder(share, _TABLE_ROW_HEIGHT * len(rows) + 10, margin=(0, 0, 4, 4))
    panel = builder.add_panel(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)

    # The x axis counts characters, and the y axis rows. A narrow table is centred and not stretched.
    widths = np.array([max(map(display_width, column)) + _COLUMN_GAP for column in columns])
    after_muted = [number + 1 for number in muted if number + 1 < len(columns)]
    widths[after_muted] += _GAP_AFTER_MUTED
    axis_width = max(widths.sum(), builder.width / 13)
    right_edges = widths.cumsum() + (axis_width - widths.sum()) / 2
    left_edge = right_edges[0] - widths[0]
    font_size = min(17, 2.05 * builder.width / axis_width)
    panel.set_ranges((0, axis_width), (len(rows) - 0.5, -0.5))

    for row in range(len(rows) - 1):
        rule = {"color": theme.INK if row == 0 else theme.GRID, "width": 1}
        panel.add(x=to_json_list([left_edge, right_edges[-1]]), y=[row + 0.5] * 2, mode="lines", line=rule)

    for number, column in enumerate(columns):
        texts = [escape_label(cell) for cell in column]
        if number in muted:
            texts = [f"<i>{text}</i>" for text in texts]
        else:
            texts[0] = f"<b>{texts[0]}</b>"
        # The first column is aligned left and the others right.
        x = left_edge + _CELL_PADDING if number == 0 else right_edges[number] - _CELL_PADDING
        position = "middle right" if number == 0 else "middle left"
        colour = theme.MUTED if number in muted else theme.INK
        panel.add_text(np.full(len(rows), x), range(len(rows)), texts, font_size, position, colour)
    return builder.figure()
