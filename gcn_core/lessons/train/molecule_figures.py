"""The figures of molecules: all of them as points while a model trains, and one on its way to a class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
    TraceChanges,
    to_json_list,
)
from gcn_core.figures.keys import KeyEntry, add_key
from gcn_core.figures.network import NetworkPanel
from gcn_core.figures.predictions import hide_edges_under_nodes
from gcn_core.graphs.datasets.mutag import ELEMENTS, mutag
from gcn_core.graphs.graph import Array, Role
from gcn_core.graphs.layout import place_molecule
from gcn_core.learning.run import Snapshot
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.train.findings import MoleculeTrace
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _

#: The colours that chemists give the elements, in the order of `ELEMENTS`.
_ELEMENT_COLOURS = ("#c9ced6", "#5b8def", "#f0655a", "#a5dd6b", "#b06bc9", "#4fc46a", "#b5623c")
#: The most columns of H that are drawn.
_MAX_COLUMNS = 64
#: The most rows of H that have room for their element's symbol.
_MAX_LABELLED_ROWS = 19


class _Stage(NamedTuple):
    """What one frame shows of a molecule's way through the model."""

    name: str
    atom_colours: list[theme.FadedColour]
    hover_texts: list[str]
    h: Array
    shows_pooled: bool = False
    shows_class: bool = False


def add_molecule_cloud(builder: FigureBuilder, task: Molecules) -> SnapshotPainter:
    """Add a point for each molecule, with a key, and return what places the points at a step."""
    title = _("Each molecule's pooled embedding in 2-D, by true class")
    panel = builder.add_panel((0.315, 1), (0.08, 1), title, FRAMED_AXIS, FRAMED_AXIS)
    class_names = [_(name) for name in mutag().classes]
    is_tested = task.split == Role.TEST
    cloud_trace = panel.add(
        name="molecules",
        mode="markers",
        marker={
            "size": np.where(is_tested, 16, 10).tolist(),
            "color": [theme.colour(label) for label in task.labels],
            "line": {"color": theme.INK, "width": np.where(is_tested, 2.5, 0.3).tolist()},
            "opacity": 0.85,
        },
        hoverinfo="text",
        hovertext=[f"{number}: {class_names[label]}" for number, label in enumerate(task.labels, 1)],
        # A click on a point opens that molecule at its first frame.
        meta={"row": "molecule", "rows": list(range(1, len(task.labels) + 1)), "also": {"followed": 0}},
    )
    cross = {"symbol": "x-thin", "size": 7, "line": {"color": theme.INK, "width": 1.6}}
    cross_trace = panel.add(mode="markers", marker=cross)
    panel.set_ranges((-1.06, 1.06), (-1.1, 1.1))

    key = builder.add_panel((0.315, 1), (0, 0.07), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    key.set_ranges((0, 4), (-1, 1))
    key_entries = [
        (class_names[0], {"size": 11, "color": theme.colour(0)}),
        (class_names[1], {"size": 11, "color": theme.colour(1)}),
        (_("test molecule"), {"size": 14, "color": theme.PAPER, "line": {"color": theme.INK, "width": 2.5}}),
        (_("wrong prediction"), cross),
    ]
    for left, (label, marker) in enumerate(key_entries):
        key.add(x=[left + 0.2], y=[0], mode="markers", marker=marker)
        key.add_text([left + 0.27], [0], [label], size=14, at="middle right")

    def paint(snapshot: Snapshot) -> TraceChanges:
        x, y = (to_json_list(column, 3) for column in _compress_outliers(snapshot.points).T)
        cross_opacities = (snapshot.predicted != task.labels).astype(int).tolist()
        return {
            cloud_trace: {"x": x, "y": y},
            cross_trace: {"x": x, "y": y, "marker": {"opacity": cross_opacities}},
        }

    return paint


def _compress_outliers(points: Array) -> Array:
    """Return the points scaled to fill [−1, 1] on both axes, with those far from the median drawn in."""
    centred = points - np.median(points, axis=0)
    typical_distance = (2 * np.median(abs(centred), axis=0)).clip(1e-9)
    compressed = np.arcsinh(centred / typical_distance)
    compressed -= (compressed.max(axis=0) + compressed.min(axis=0)) / 2
    return compressed / abs(compressed).max(axis=0).clip(1e-9)


def molecule_trace_figure(molecule: MoleculeTrace, captions: Sequence[str]) -> PlotlyDict:
    """Return one molecule beside its H and its class, with a frame for each caption.

    The frames show the atoms, each layer, the pooling and the class.
    """
    builder = FigureBuilder(1, 390, (4, 4, 28, 4))
    symbols = [ELEMENTS[element] for element in molecule.elements]
    graph = replace(molecule.graph, ids=tuple(str(i + 1) for i in range(len(symbols))))
    network = NetworkPanel.create(builder, graph, place_molecule(graph), (0, 0.42), title=_("The molecule"))
    network.draw_edges()
    hide_edges_under_nodes(network)
    atom_trace = network.draw_nodes()
    builder.update_traces({atom_trace: {"mode": "markers+text", "text": symbols}})

    n_columns = min(max(h.shape[1] for h in molecule.layers), _MAX_COLUMNS)
    h_trace, pooled_trace = _add_heatmaps(builder, symbols, n_columns)
    bar_trace, percentage_trace = _add_class_bars(builder)

    def changes_at(stage: _Stage) -> TraceChanges:
        pooled = molecule.pooled if stage.shows_pooled else np.zeros_like(molecule.pooled)
        heights = np.zeros_like(molecule.probabilities)
        percentages = ["", ""]
        if stage.shows_class:
            heights = molecule.probabilities
            percentages = [f"{p:.1%}" for p in heights]
        return {
            atom_trace: {
                "marker": {"color": [colour.fill for colour in stage.atom_colours]},
                "textfont": {"color": [colour.text for colour in stage.atom_colours]},
                "hovertext": stage.hover_texts,
            },
            h_trace: {"z": _heatmap_cells(stage.h, n_columns)},
            pooled_trace: {"z": _heatmap_cells(pooled[None], n_columns)},
            bar_trace: {"y": to_json_list(heights, 3)},
            percentage_trace: {"y": to_json_list(heights, 3), "text": percentages},
        }

    stages = _stages(molecule, symbols)
    for stage, caption in zip(stages, captions, strict=True):
        builder.add_frame(stage.name, changes_at(stage), seconds=1.2, caption=caption)
    builder.update_traces(changes_at(stages[0]))
    return builder.figure()


def _stages(molecule: MoleculeTrace, symbols: list[str]) -> list[_Stage]:
    """Return the frames. Atoms are coloured by element, then by equal rows, and at last by their votes."""
    element_colours = [theme.fade(_ELEMENT_COLOURS[element], 1) for element in molecule.elements]
    stages = [_Stage(_("Atoms"), element_colours, symbols, molecule.layers[0])]
    for k in range(1, len(molecule.layers)):
        codes = theme.distinct_colours(molecule.row_groups[k].tolist())
        colours = [theme.fade(code, 1) for code in codes]
        stages.append(_Stage(_("Layer {k}", k=k), colours, symbols, molecule.layers[k]))
    last_layer = stages[-1]
    stages.append(last_layer._replace(name=_("Pooling"), shows_pooled=True))

    strongest = abs(molecule.votes).max() or 1
    vote_colours = []
    vote_texts = []
    for symbol, vote in zip(symbols, molecule.votes, strict=True):
        favoured_class = int(vote > 0)
        vote_colours.append(theme.fade(theme.colour(favoured_class), float(abs(vote) / strongest)))
        vote_texts.append(f"{symbol}: {format_decimal(vote)}")
    stages.append(
        _Stage(_("Prediction"), vote_colours, vote_texts, last_layer.h, shows_pooled=True, shows_class=True)
    )
    return stages


def _add_heatmaps(builder: FigureBuilder, symbols: list[str], n_columns: int) -> tuple[int, int]:
    """Add empty heatmaps for H and for its pooled row, and return the numbers of both traces."""
    n_atoms = len(symbols)
    atom_axis: PlotlyDict = {
        "tickvals": list(range(n_atoms)),
        "ticktext": symbols,
        "tickfont": {"size": 13},
        "showgrid": False,
        "showticklabels": n_atoms <= _MAX_LABELLED_ROWS,
        "showline": False,
        "range": [n_atoms - 0.5, -0.5],
    }
    column_axis = HIDDEN_AXIS | {"range": [-0.5, n_columns - 0.5]}
    cells: PlotlyDict = {
        "x0": 0,
        "dx": 1,
        "y0": 0,
        "dy": 1,
        "zmin": 0,
        "zmax": 1,
        "colorscale": theme.SEQUENTIAL,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    h_panel = builder.add_panel(
        (0.46, 0.78), (0.22, 1), _("Embeddings H, one row per atom"), column_axis, atom_axis
    )
    h_trace = h_panel.add("heatmap", name="H", **cells)
    one_row_axis = HIDDEN_AXIS | {"range": [0.5, -0.5]}
    pooled_panel = builder.add_panel(
        (0.46, 0.78), (0.08, 0.13), _("Pooled embedding g"), column_axis, one_row_axis
    )
    key = builder.add_panel((0.46, 0.78), (0, 0.055), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    zero = KeyEntry("0", theme.EMPTY, outline_width=0.5, symbol="square")
    largest = KeyEntry(_("largest value"), theme.DEEP, symbol="square")
    add_key(key, [[zero, largest]])
    return h_trace, pooled_panel.add("heatmap", name=_("Pooled"), **cells)


def _add_class_bars(builder: FigureBuilder) -> tuple[int, int]:
    """Add an empty bar for each class, and return the numbers of the traces of the bars and their labels."""
    panel = builder.add_panel((0.8, 1), (0.02, 1), _("Class probabilities"), HIDDEN_AXIS, HIDDEN_AXIS)
    panel.set_ranges((-0.6, 1.6), (-0.16, 1.1))
    colours = [theme.colour(0), theme.colour(1)]
    bar_trace = panel.add("bar", name=_("Class"), x=[0, 1], marker={"color": colours})
    percentage_trace = panel.add_text([0, 1], [0, 0], ["", ""], size=16, at="top center")
    class_names = [_(name).replace(" ", "<br>") for name in mutag().classes]
    panel.add_text([0, 1], [-0.08, -0.08], class_names, size=14)
    return bar_trace, percentage_trace


def _heatmap_cells(h: Array, n_columns: int) -> list[list[float]]:
    """Return ``h`` as shares of its largest entry, cut or padded with blanks to this many columns."""
    shares = h[:, :n_columns] / (h.max() or 1)
    padded = np.pad(shares, ((0, 0), (0, n_columns - shares.shape[1])), constant_values=np.nan)
    return to_json_list(padded, 3)
