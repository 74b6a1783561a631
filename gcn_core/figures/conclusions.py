"""Marks the parts of a figure that state how things turn out, so that a question can hold them back.

They are what looks beyond the frame on show or judges it, such as a curve over all the layers to come, or a
predicted limit.
"""

from collections.abc import Iterable

from gcn_core.figures.builder import PlotlyDict


def mark_conclusion(
    layout: PlotlyDict, traces: Iterable[int] = (), annotations: Iterable[int] = (), axes: Iterable[str] = ()
) -> None:
    """Mark parts of the figure that has this layout.

    Parameters
    ----------
    traces, annotations
        Their positions in the finished figure.
    axes
        The names, such as ``yaxis2``, of the axes whose range is fitted to a marked trace.
    """
    marked = layout["meta"].setdefault("conclusion", {"traces": [], "annotations": [], "axes": []})
    marked["traces"].extend(traces)
    marked["annotations"].extend(annotations)
    marked["axes"].extend(axes)


def hide_conclusion(figure: PlotlyDict) -> None:
    """Make the marked parts of a figure invisible, in place. Everything else keeps its position."""
    layout = figure["layout"]
    marked = layout["meta"].get("conclusion")
    if marked is None:
        return
    for number in marked["traces"]:
        # Plotly does not draw the axes of a panel that has no trace, so this one only loses its points.
        figure["data"][number] |= {"x": [None], "y": [None]}
    for frame in figure["frames"]:
        for position, number in enumerate(frame["traces"]):
            if number in marked["traces"]:
                frame["data"][position] = {}
    for number in marked["annotations"]:
        layout["annotations"][number]["text"] = ""
    for name in marked["axes"]:
        layout[name] |= {"showticklabels": False, "showgrid": False}
