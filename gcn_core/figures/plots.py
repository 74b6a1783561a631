"""Curves, bars, histograms and tables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Panel, PlotlyDict, escape_label, to_json_list
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.text.notation import display_width, format_decimal
from gcn_core.text.translation import _, pgettext

#: Room for tick labels, axis titles and a panel's title.
MARGIN = (62, 14, 30, 46)
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def axis(title: str, logarithmic: bool = False, **more: Any) -> PlotlyDict:
    return {"title": title} | ({"type": "log"} if logarithmic else {}) | more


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
    """``name`` must be ``escape_label``."""
    trace: PlotlyDict = {
        "mode": "lines",
        "showlegend": True,
        "legendgroup": name,
        "hovertemplate": "%{x}: %{y:.4~g}",
    } | more
    return panel.add(
        name=name,
        x=to_json_list(x),
        y=to_json_list(y),
        line={"color": colour, "dash": dash, "width": width},
        **trace,
    )


def set_log_range(panel: Panel, curves: Sequence[Array]) -> None:
    """Give a logarithmic y axis at least a decade, so that a level curve's rounding is not magnified."""
    values = np.concatenate([np.empty(0), *curves])
    logs = np.log10(values[np.isfinite(values) & (values > 0)])
    low, high = (logs.min(), logs.max()) if len(logs) else (0.0, 0.0)
    spare = max(0.04 * (high - low), (1 - (high - low)) / 2)
    ticks: PlotlyDict = {"dtick": int(np.ceil((high - low) * 45 / panel.pixels[1]))}
    if high - low < 1.5 and abs(low) < 300:  # Plotly would write the ticks between the decades smaller
        marks = np.outer(10.0 ** np.arange(np.floor(low) - 1, high + 1), (1, 3)).ravel().tolist()
        ticks = {"tickvals": marks, "ticktext": [format_decimal(mark) for mark in marks]}
    panel.builder.layout[f"yaxis{panel.number}"] |= {
        "range": [float(low - spare), float(high + spare)]
    } | ticks


def add_layer_curves(
    panel: Panel, curves: Mapping[str, Array], colours: Sequence[str], logarithmic: bool, named: bool = True
) -> None:
    """One value a layer. Curves differ in dash as well as colour, so those that coincide can be seen.

    Their names stand to the right of the panel, each as near as it can to the height at which its curve ends.
    """
    ends = []
    for number, ((name, values), colour) in enumerate(zip(curves.items(), colours, strict=True)):
        values = np.where(values > 0, values, np.nan) if logarithmic else values
        drawn = values[np.isfinite(values)]
        mode = "lines+markers" if len(drawn) < 10 else "lines"
        layers = np.arange(len(values))
        add_curve(panel, name, layers, values, colour, _DASHES[number % 5], showlegend=False, mode=mode)
        ends.append(-np.inf if not len(drawn) else np.log10(drawn[-1]) if logarithmic else drawn[-1])
    yaxis = panel.builder.layout[f"yaxis{panel.number}"]
    if logarithmic:
        set_log_range(panel, list(curves.values()))
    else:
        values = np.concatenate([np.zeros(1), *curves.values()])
        yaxis["range"] = [0, 1.05 * float(values[np.isfinite(values)].max()) or 1]
    if named:
        heights = (np.array(ends) - yaxis["range"][0]) / np.ptp(yaxis["range"])
        for name, height, colour in zip(curves, _apart(heights, 19 / panel.pixels[1]), colours, strict=True):
            panel.add_side_label(name, height, colour)


def _apart(heights: Array, gap: float) -> Array:
    """The nearest heights between 0 and 1 that keep their order and are this far apart.

    >>> _apart(np.array([0.5, 0.5, 2]), 0.2).round(2).tolist()
    [0.4, 0.6, 1.0]
    """
    from scipy.optimize import isotonic_regression

    order, stairs = np.argsort(heights, kind="stable"), gap * np.arange(len(heights))
    level = isotonic_regression(heights[order].clip(0, 1) - stairs).x.clip(0, 1 - stairs[-1])
    return (level + stairs)[np.argsort(order)]


def add_bars(
    panel: Panel,
    name: str,
    labels: Sequence[str],
    values: ArrayLike,
    colour: Any,
    texts: Sequence[str] = (),
    **more: Any,
) -> int:
    """Labels are ``escape_label`` text, and are never taken for numbers."""
    places = list(range(len(labels)))
    panel.builder.layout[f"xaxis{panel.number}"] |= {
        "tickvals": places,
        "ticktext": list(labels),
        "showgrid": False,
        "automargin": True,
    }
    trace = (
        {"text": list(texts), "textposition": "outside", "cliponaxis": False, "textfont": {"size": 13}}
        if texts
        else {}
    )
    return panel.add(
        "bar",
        name=name,
        x=places,
        y=to_json_list(values),
        marker={"color": colour},
        hovertemplate="%{y:.4~g}<extra></extra>",
        **trace,
        **more,
    )


def degree_histogram(degrees: Array, directed: bool, share: float, height: int) -> PlotlyDict:
    whole = bool((degrees == degrees.round()).all())
    highest = float(degrees.max(initial=0))
    step = float(np.ceil((highest + 1) / 180)) if whole else highest / 30
    numbers, counts = np.unique((degrees / step).astype(int), return_counts=True)
    logarithmic = counts.max(initial=0) > 200
    builder = FigureBuilder(share, height, MARGIN)
    xaxis = axis(
        _("In-degree") if directed else _("Degree"),
        showgrid=False,
        dtick=1 if whole and highest < 20 else None,
    )
    yaxis = axis(
        _("Nodes (log scale)") if logarithmic else pgettext("how many", "Nodes"),
        logarithmic,
        **({"dtick": 1} if logarithmic or counts.max(initial=0) < 7 else {}),
    )
    panel = builder.add_panel(title=_("Degree histogram"), xaxis=xaxis, yaxis=yaxis)
    centres = numbers * step + (step - whole) / 2
    marker = {"color": theme.ACCENT, "line": {"width": 0.5, "color": theme.ACCENT}}
    hover = "%{x}: %{y}<extra></extra>"
    panel.add(
        "bar",
        name="nodes",
        x=to_json_list(centres),
        y=counts.tolist(),
        width=0.85 * step,
        marker=marker,
        hovertemplate=hover,
    )
    return builder.figure()


def spectrum_figure(values: Array, share: float, height: int) -> PlotlyDict:
    """Real eigenvalues in order, or complex ones in the plane; with the magnitude 1 marked."""
    builder, marker = (
        FigureBuilder(share, height, MARGIN),
        {"size": 11 if len(values) <= 60 else 5, "color": theme.ACCENT},
    )
    one = {"color": theme.HIGHLIGHT, "dash": "dash", "width": 1.5}
    if np.iscomplexobj(values):
        panel = builder.add_panel(
            title=_("Eigenvalues of Â"),
            xaxis=axis(_("Real part")),
            yaxis=axis(_("Imaginary part")),
            square=True,
        )
        circle = np.exp(2j * np.pi * np.linspace(0, 1, 90))
        panel.add(x=to_json_list(circle.real), y=to_json_list(circle.imag), mode="lines", line=one)
        x, y = values.real, values.imag
    else:
        xaxis = axis(_("In order, largest first"), dtick=1 if len(values) <= 12 else None)
        panel = builder.add_panel(title=_("Eigenvalues of Â"), xaxis=xaxis, yaxis=axis(_("Eigenvalue")))
        ends = [0.5, len(values) + 0.5]
        panel.add(x=[*ends, None, *ends], y=[1, 1, None, -1, -1], mode="lines", line=one)
        x, y = np.arange(1, len(values) + 1), values
    x, y = (np.where(abs(part) > 1e-12 * abs(values).max(initial=0), part, 0) for part in (x, y))
    panel.add(
        name="eigenvalues",
        x=to_json_list(x),
        y=to_json_list(y),
        mode="markers",
        marker=marker,
        hoverinfo="x+y",
    )
    return builder.figure()


def table_figure(table: Table, share: float = 1.0, muted: Collection[int] = ()) -> PlotlyDict:
    """A table drawn as a figure, so that it is exported like one. ``muted`` columns are set apart."""
    rows = [[str(cell) for cell in row] for row in (table.header, *table.rows)]
    builder = FigureBuilder(share, 31 * len(rows) + 10, (0, 0, 4, 4))
    panel = builder.add_panel(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    widths = np.array([max(map(display_width, column)) + 2.5 for column in zip(*rows, strict=True)])
    widths[[c + 1 for c in muted if c + 1 < len(widths)]] += (
        2  # what is set apart belongs to the column before
    )
    total = max(widths.sum(), builder.width / 13)
    size, ends = min(17, 2.05 * builder.width / total), widths.cumsum() + (total - widths.sum()) / 2
    panel.set_ranges((0, total), (len(rows) - 0.5, -0.5))
    for y, colour in [(y + 0.5, theme.GRID if y else theme.INK) for y in range(len(rows) - 1)]:
        panel.add(
            x=to_json_list([ends[0] - widths[0], ends[-1]]),
            y=[y, y],
            mode="lines",
            line={"color": colour, "width": 1},
        )
    for c, column in enumerate(zip(*rows, strict=True)):
        theirs = c in muted
        texts = [f"<i>{escape_label(cell)}</i>" if theirs else escape_label(cell) for cell in column]
        texts[0] = texts[0] if theirs else f"<b>{texts[0]}</b>"
        x, at = (ends[0] - widths[0] + 0.3, "middle right") if c == 0 else (ends[c] - 0.3, "middle left")
        panel.add_text(
            np.full(len(rows), x), range(len(rows)), texts, size, at, theme.MUTED if theirs else theme.INK
        )
    return builder.figure()
