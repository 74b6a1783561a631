"""The pictures of a new node: where it stands, and how the old predictions move."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
    TextRole,
    escape_label,
    to_json_list,
)
from gcn_core.figures.classes import class_palette
from gcn_core.figures.keys import KeyEntry
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.graphs.structure import neighbourhood
from gcn_core.lessons.train.new_node.findings import Arrival
from gcn_core.lessons.train.why.effects_view import HEIGHT, network_with_key
from gcn_core.lessons.train.why.findings import NEGLIGIBLE
from gcn_core.lessons.train.why.names import node_name
from gcn_core.lessons.train.why.sentences import format_probability
from gcn_core.text.translation import _

_PART_NODES = 18
_PART_HOPS = 3
#: So many of the old nodes are listed.
_LISTED = 6
_N_DIRECTIONS = 24


def place_new_node(old: Placement, new: int, neighbours: tuple[int, ...]) -> Placement:
    """Add the new node to a picture of old ones, in a free place near its neighbours."""
    points = old.points
    centre = points[np.isin(old.nodes, neighbours)].mean(axis=0) if neighbours else points.min(axis=0)
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    np.fill_diagonal(distances, np.inf)
    spacing = float(np.median(distances.min(axis=1))) if len(points) > 1 else 1.0
    angles = np.linspace(0, 2 * np.pi, _N_DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    candidates = centre + spacing * np.vstack([radius * directions for radius in (0.6, 1.2, 1.8)])
    room = np.linalg.norm(candidates[:, None] - points, axis=-1).min(axis=1)
    # The first candidate with enough room is the nearest such. If none has enough, the roomiest is taken.
    place = candidates[np.minimum(room, spacing).argmax()]
    return Placement(np.append(old.nodes, new), np.vstack([points, place]))


def place_part(graph: Graph, centre: int, needed: Iterable[int]) -> Placement:
    """Place the old nodes nearest to one, and any others that are needed.

    The new node has no say in the layout, so the picture stays in place as its edges change.
    """
    near = neighbourhood(graph, centre, _PART_HOPS, _PART_NODES).nodes
    nodes = np.array(list(dict.fromkeys([*near.tolist(), *needed])))
    return Placement(nodes, layout_of(graph, nodes))


def network_figure(grown: Graph, placement: Placement, arrival: Arrival) -> PlotlyDict:
    """Draw the nodes in the colours of their new predictions, with a frame round those that have changed."""
    predicted = replace(grown, labels=arrival.after.argmax(axis=1))
    new = grown.n_nodes - 1
    marks = [KeyEntry(_("changed class"), theme.INK, outline_width=2, symbol="square-open")]
    network = network_with_key(
        predicted, placement, new, marks, share=0.46, title=_("Predicted classes"), selected=_("new node")
    )
    network.draw_edges()
    assert network.focus is not None
    neighbours = grown.adjacency[[new]].indices.tolist()
    for position in np.flatnonzero(np.isin(placement.nodes, neighbours)).tolist():
        network.draw_edge(position, network.focus, 3, theme.HIGHLIGHT)
    frame = {"symbol": "square-open", "size": network.node_size + 9, "color": theme.INK, "line": {"width": 2}}
    network.draw_markers(network.points[np.isin(placement.nodes, arrival.switched)], frame)
    nodes_trace = network.draw_nodes(network.focus)
    # A click on a node sends the new node's neighbours, with that one added or taken out.
    toggled = [sorted(({node} ^ {*neighbours}) - {new}) for node in placement.nodes.tolist()]
    network.panel.builder.update_traces({nodes_trace: {"meta": {"row": "new_edges", "rows": toggled}}})
    return network.panel.builder.figure()


def shifts_figure(graph: Graph, arrival: Arrival) -> PlotlyDict:
    """List the old nodes that are affected most, with their class probabilities before and after."""
    builder = FigureBuilder(0.31, HEIGHT, (8, 8, 26, 4))
    panel = builder.add_panel(title=_("Old nodes, before and after"), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    panel.set_ranges((0, 1.001), (_LISTED - 0.55, -0.55))
    nodes = arrival.most_affected[:_LISTED]
    nodes = nodes[(abs(arrival.shifts[nodes]) >= NEGLIGIBLE) | np.isin(nodes, arrival.switched)]
    rows = np.arange(len(nodes))
    if not len(nodes):
        panel.add_text([0.5], [1], [_("None moves.")], colour=theme.MUTED)
        return builder.figure()

    classes = arrival.before[nodes].argmax(axis=1)
    pairs = zip(arrival.before[nodes, classes], arrival.after[nodes, classes], strict=True)
    changes = [escape_label(f"{format_probability(old)} → {format_probability(new)}") for old, new in pairs]
    names = [escape_label(node_name(graph, node)) for node in nodes]
    panel.add_text(np.zeros(len(rows)), rows - 0.3, names, at="middle right", role=TextRole.NAMES)
    panel.add_text(np.ones(len(rows)), rows - 0.3, changes, at="middle left")
    palette = np.array(class_palette(graph))
    for name, probabilities, shift in (("before", arrival.before, 0), ("after", arrival.after, 0.22)):
        panel.add(
            "bar", name=name, orientation="h", **_stacked_bars(probabilities[nodes], rows + shift, palette)
        )
    return builder.figure()


def _stacked_bars(probabilities: Array, rows: Array, palette: Array) -> PlotlyDict:
    """Return the options of one trace in which each row's visible probabilities lie end to end."""
    starts = probabilities.cumsum(axis=1) - probabilities
    row, label = (probabilities >= NEGLIGIBLE).nonzero()
    return {
        "x": to_json_list(probabilities[row, label], 4),
        "base": to_json_list(starts[row, label], 4),
        "y": to_json_list(rows[row]),
        "width": 0.18,
        "offset": -0.09,
        "marker": {"color": palette[label].tolist()},
    }
