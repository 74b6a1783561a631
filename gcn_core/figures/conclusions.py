"""Marks the parts of a figure that state how things turn out, so that a question can hold them back.

They are what looks beyond the frame on show or judges it, such as a curve over all the layers to come, or a
predicted limit. An outcome is such a part too, but it is all that its figure shows. So it is held back only
from a question that has no reveal, since nothing else could be that question's answer.
"""

from collections.abc import Iterable
from typing import Literal

from gcn_core.figures.builder import PlotlyDict

Kind = Literal["conclusion", "outcome"]


def mark_conclusion(
    layout: PlotlyDict,
    traces: Iterable[int] = (),
    annotations: Iterable[int] = (),
    axes: Iterable[str] = (),
    kind: Kind = "conclusion",
) -> None:
    """Mark parts of the figure that has this layout.

    Parameters
    ----------
    traces, annotations
        Their positions in the finished figure.
    axes
        The names, such as ``yaxis2``, of the axes whose range is fitted to a marked trace.
    kind
        What the parts are, which decides when they are held back.
    """
    marked = layout["meta"].setdefault(kind, {"traces": [], "annotations": [], "axes": []})
    marked["traces"].extend(traces)
    marked["annotations"].extend(annotations)
    marked["axes"].extend(axes)


def hide_conclusion(figure: PlotlyDict, kind: Kind = "conclusion") -> None:
    """Make the marked parts of this kind invisible, in place. Everything else keeps its position."""
    layout = figure["layout"]
    marked = layout["meta"].get(kind)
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
