"""Molecules: all of them as points while a model trains, and one on its way to a class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FRAMED_AXIS, HIDDEN_AXIS, FigureBuilder, PlotlyDict, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.datasets.mutag import ELEMENTS, mutag
from gcn_core.graphs.graph import Array, Role
from gcn_core.graphs.layout import place_molecule
from gcn_core.learning.run import Snapshot
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.train.findings import MoleculeTrace
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _

#: As chemists colour them, in the order of `ELEMENTS`.
_ATOMS = ("#c9ced6", "#5b8def", "#f0655a", "#a5dd6b", "#b06bc9", "#4fc46a", "#b5623c")
_MOST_COLUMNS = 64


def add_molecule_cloud(builder: FigureBuilder, task: Molecules) -> SnapshotPainter:
    panel = builder.add_panel(
        (0.315, 1), (0.08, 1), _("Each molecule's pooled row, in 2-D"), FRAMED_AXIS, FRAMED_AXIS
    )
    numbers, names = range(1, len(task.labels) + 1), list(map(_, mutag().classes))
    tested = task.split == Role.TEST
    cloud = panel.add(
        name="molecules",
        mode="markers",
        marker={
            "size": np.where(tested, 16, 10).tolist(),
            "color": list(map(theme.colour, task.labels)),
            "line": {"color": theme.INK, "width": np.where(tested, 2.5, 0.3).tolist()},
            "opacity": 0.85,
        },
        hoverinfo="text",
        hovertext=[f"{number}: {names[label]}" for number, label in zip(numbers, task.labels, strict=True)],
        meta={"row": "molecule", "rows": list(numbers), "also": {"followed": 0}},
    )
    cross = {"symbol": "x-thin", "size": 7, "line": {"color": theme.INK, "width": 1.6}}
    crosses = panel.add(mode="markers", marker=cross)
    panel.set_ranges((-1.06, 1.06), (-1.1, 1.1))

    key = builder.add_panel((0.315, 1), (0, 0.07), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    key.set_ranges((0, 4), (-1, 1))
    ring = {"size": 14, "color": theme.PAPER, "line": {"color": theme.INK, "width": 2.5}}
    looks = [*({"size": 11, "color": theme.colour(label)} for label in (0, 1)), ring, cross]
    for at, (look, label) in enumerate(zip(looks, [*names, _("test fold"), _("mistake")], strict=True)):
        key.add(x=[at + 0.2], y=[0], mode="markers", marker=look)
        key.add_text([at + 0.27], [0], [label], 14, "middle right")

    def at_step(look: Snapshot) -> dict[int, PlotlyDict]:
        points = look.points - np.median(look.points, axis=0)
        points = np.arcsinh(points / (2 * np.median(abs(points), axis=0)).clip(1e-9))
        points -= (points.max(axis=0) + points.min(axis=0)) / 2
        x, y = (to_json_list(column, 3) for column in (points / abs(points).max(axis=0).clip(1e-9)).T)
        wrong = (look.predicted != task.labels).astype(int).tolist()
        return {cloud: {"x": x, "y": y}, crosses: {"x": x, "y": y, "marker": {"opacity": wrong}}}

    return at_step


def molecule_trace_figure(found: MoleculeTrace, captions: Sequence[str]) -> PlotlyDict:
    """A frame for the atoms, one for each layer, and then pooling and the class."""
    elements, n = found.layers[0].argmax(axis=1), len(found.votes)
    builder, symbols = FigureBuilder(1, 390, (4, 4, 28, 4)), [ELEMENTS[each] for each in elements]
    graph = replace(found.graph, ids=tuple(map(str, range(1, n + 1))))
    network = NetworkPanel.create(builder, graph, place_molecule(graph), (0, 0.42), title=_("The molecule"))
    network.draw_edges()
    atoms = network.draw_nodes()
    builder.update_traces({atoms: {"mode": "markers+text", "text": symbols}})

    width = min(max(h.shape[1] for h in found.layers), _MOST_COLUMNS)
    ticks: PlotlyDict = {
        "tickvals": list(range(n)),
        "ticktext": symbols,
        "tickfont": {"size": 13},
        "showgrid": False,
    }
    ticks |= {"showticklabels": n <= 19, "showline": False, "range": [n - 0.5, -0.5]}
    across = HIDDEN_AXIS | {"range": [-0.5, width - 0.5]}
    cells: PlotlyDict = {
        "zmin": 0,
        "zmax": 1,
        "colorscale": theme.SEQUENTIAL,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    board = builder.add_panel((0.46, 0.78), (0.17, 1), _("H: a row for each atom"), across, ticks)
    rows = board.add("heatmap", name="H", x0=0, dx=1, y0=0, dy=1, **cells)
    pooled = builder.add_panel(
        (0.46, 0.78), (0.02, 0.08), _("Pooled"), across, HIDDEN_AXIS | {"range": [0.5, -0.5]}
    )
    row = pooled.add("heatmap", name=_("Pooled"), x0=0, dx=1, y0=0, dy=1, **cells)

    panel = builder.add_panel((0.8, 1), (0.02, 1), _("Class"), HIDDEN_AXIS, HIDDEN_AXIS)
    panel.set_ranges((-0.6, 1.6), (-0.16, 1.1))
    bars = panel.add("bar", name=_("Class"), x=[0, 1], marker={"color": list(map(theme.colour, (0, 1)))})
    shares = panel.add_text([0, 1], [0, 0], ["", ""], 16, "top center")
    panel.add_text([0, 1], [-0.08] * 2, [_(name).replace(" ", "<br>") for name in mutag().classes], 14)

    def shaded(h: Array) -> list[list[float]]:
        h = h[:, :width] / (h.max() or 1)
        return to_json_list(np.pad(h, ((0, 0), (0, width - h.shape[1])), constant_values=np.nan), 3)

    def state(colours: list[str], hover: list[str], h: Array, stage: int) -> dict[int, PlotlyDict]:
        heights = found.probabilities * (stage > 1)
        return {
            atoms: {
                "marker": {"color": colours},
                "textfont": {"color": theme.text_colours_on(colours)},
                "hovertext": hover,
            },
            rows: {"z": shaded(h)},
            row: {"z": shaded(found.pooled[None] * (stage > 0))},
            bars: {"y": to_json_list(heights, 3)},
            shares: {"y": to_json_list(heights, 3), "text": [f"{p:.1%}" * (stage > 1) for p in heights]},
        }

    states = {_("Atoms"): state([_ATOMS[each] for each in elements], symbols, found.layers[0], 0)}
    for k, (h, kinds) in enumerate(zip(found.layers[1:], found.kinds[1:], strict=True), 1):
        colours = theme.distinct_colours(kinds.tolist())
        states[_("Layer {k}", k=k)] = state(colours, symbols, h, 0)
    states[_("Pooling")] = state(colours, symbols, h, 1)
    strengths = abs(found.votes) / (abs(found.votes).max() or 1)
    tints = [theme.tint(theme.colour(int(v > 0)), s) for v, s in zip(found.votes, strengths, strict=True)]
    votes = [f"{symbol}: {format_decimal(vote)}" for symbol, vote in zip(symbols, found.votes, strict=True)]
    states[_("Class")] = state(tints, votes, h, 2)
    for (name, changes), caption in zip(states.items(), captions, strict=True):
        builder.add_frame(name, changes, 1.2, caption)
    builder.update_traces(states[_("Atoms")])
    return builder.figure()
