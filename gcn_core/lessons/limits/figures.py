"""Two graphs in the colours of each round of refinement, above their embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    TraceChanges,
    escape_label,
    to_json_list,
)
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import place_molecule
from gcn_core.graphs.projection import aligned_pca
from gcn_core.lessons.limits.findings import RefinementRound
from gcn_core.lessons.limits.sentences import VERDICTS, describe_round
from gcn_core.maths.refinement import AGGREGATORS
from gcn_core.text.translation import _

_FIXED_FRAME = FRAMED_AXIS | {"fixedrange": True}
#: The most colours whose counts are written under a graph.
MAX_COUNTED_COLOURS = 14
_HEIGHT = 385
_KEY_HEIGHT = 28


@dataclass(frozen=True)
class _Side:
    """The left or the right graph of the pair."""

    name: str
    #: 0 for the left graph, and 1 for the right.
    number: int
    graph: Graph
    #: Where its nodes stand in an array over both graphs.
    nodes: slice


def refinement_figure(
    graphs: Mapping[str, Graph], rounds: Sequence[RefinementRound], held: str, texts: Mapping[str, str]
) -> PlotlyDict:
    """Return both graphs above each aggregator's embeddings, with a frame for each round.

    Parameters
    ----------
    graphs
        The two graphs, under the keys "left" and "right".
    rounds
        The rounds of colour refinement on both together.
    held
        The node that has been clicked, as "side:name", or an empty string.
    texts
        Each graph as text, by side. A click sends them back, so that it can edit the pair that was drawn.
    """
    builder = FigureBuilder(1, _HEIGHT, (4, 4, 2, _KEY_HEIGHT))
    n_left = graphs["left"].n_nodes
    sides = [
        _Side("left", 0, graphs["left"], slice(n_left)),
        _Side("right", 1, graphs["right"], slice(n_left, None)),
    ]
    parts = [_add_graph(builder, side, rounds, held, texts) for side in sides]
    verdict_panel = builder.add_panel(y=(0, 0.06), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    verdict_panel.set_ranges((0, len(AGGREGATORS)), (-1, 1))
    _add_key(verdict_panel)
    for column, aggregator in enumerate(AGGREGATORS):
        parts.append(_add_embeddings(builder, sides, rounds, aggregator, column))
        verdict_trace = verdict_panel.add_text([column + 0.5], [0], [""], size=16)
        parts.append([{verdict_trace: _verdict_text(rounds, k, aggregator)} for k in range(len(rounds))])

    for k in range(len(rounds)):
        changes: TraceChanges = {}
        for part in parts:
            changes |= part[k]
        builder.add_frame(_("Round {k}", k=k), changes, seconds=1.2, caption=describe_round(rounds, k))
    # The figure opens on the last round.
    builder.update_traces(changes)
    return builder.figure()


def _add_key(panel: Panel) -> None:
    """Explain the squares under the graphs, and the dots, rings and diamonds among the embeddings."""
    markers: dict[str, PlotlyDict] = {
        _("Number of nodes of that colour"): {"symbol": "square"},
        _("Embedding in the left graph"): {"symbol": "circle", "size": 9},
        _("Embedding in the right graph"): {"symbol": "circle-open", "line": {"width": 2}},
        _("Not found in the other graph"): {"symbol": "diamond"},
    }
    panel.builder.show_legend()
    for name, marker in markers.items():
        style = {"size": 14, "color": theme.MUTED} | marker
        panel.add(name=name, x=[None], y=[None], mode="markers", marker=style, showlegend=True)


def _add_graph(
    builder: FigureBuilder,
    side: _Side,
    rounds: Sequence[RefinementRound],
    held: str,
    texts: Mapping[str, str],
) -> list[TraceChanges]:
    """Add one graph above the counts of its colours, and return the changes for each round."""
    x = (0.5 * side.number + 0.03, 0.5 * side.number + 0.47)
    network = NetworkPanel.create(builder, side.graph, place_molecule(side.graph), x, (0.5, 1))
    network.draw_edges()
    click_values = [f"{side.name}:{name}" for name in side.graph.ids]
    held_node = click_values.index(held) if held in click_values else None
    node_trace = network.draw_nodes(held_node, pick="held")
    builder.data[node_trace]["meta"] |= {"rows": click_values, "also": dict(texts)}

    count_panel = builder.add_panel(x, (0.415, 0.5), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    count_panel.set_ranges((-MAX_COUNTED_COLOURS / 2, MAX_COUNTED_COLOURS / 2), (-1, 1))
    square = {"size": 26, "symbol": "square"}
    count_trace = count_panel.add(mode="markers+text", marker=square, cliponaxis=False)

    frames = []
    for current in rounds:
        colours = theme.distinct_colours(current.colours[side.nodes].tolist())
        nodes: PlotlyDict = {"marker": {"color": colours}}
        if network.names_fit:
            nodes["textfont"] = {"color": theme.text_colours_on(colours)}
        frames.append({node_trace: nodes, count_trace: _count_squares(current, side)})
    return frames


def _count_squares(current: RefinementRound, side: _Side) -> PlotlyDict:
    """Return a square with its count for each colour. Colours whose counts differ are chosen first."""
    left_counts, right_counts = current.colour_counts
    differing_first = np.argsort(left_counts == right_counts, kind="stable")
    shown = np.sort(differing_first[:MAX_COUNTED_COLOURS])
    colours = theme.distinct_colours(shown.tolist())
    return {
        "x": to_json_list(np.arange(len(shown)) - (len(shown) - 1) / 2),
        "y": [0] * len(shown),
        "text": [str(count) for count in current.colour_counts[side.number][shown]],
        "marker": {"color": colours},
        "textfont": {"size": 16, "color": theme.text_colours_on(colours)},
    }


def _add_embeddings(
    builder: FigureBuilder,
    sides: Sequence[_Side],
    rounds: Sequence[RefinementRound],
    aggregator: str,
    column: int,
) -> list[TraceChanges]:
    """Add one aggregator's embeddings of both graphs, and return the changes for each round."""
    x = (column / 4 + 0.015, column / 4 + 0.235)
    panel = builder.add_panel(x, (0.065, 0.32), _(AGGREGATORS[aggregator]), _FIXED_FRAME, _FIXED_FRAME)
    panel.set_ranges((-1.25, 1.25), (-1.55, 1.55))
    # The right graph's markers are large and open, so that the left graph's show inside them.
    markers = {"left": {"size": 11}, "right": {"size": 21, "line": {"width": 2.5}}}
    symbol_suffixes = {"left": "", "right": "-open"}
    traces = []
    for side in sides:
        trace = panel.add(
            name=f"{aggregator} {side.name}",
            mode="markers",
            marker=markers[side.name],
            hoverinfo="text",
            hovertext=[escape_label(name) for name in side.graph.ids],
        )
        traces.append(trace)

    frames = []
    for current in rounds:
        comparison = current.comparisons[aggregator]
        points = _project_to_square(comparison.h)
        shapes = np.where(comparison.is_unmatched, "diamond", "circle").tolist()
        changes = {}
        for trace, side in zip(traces, sides, strict=True):
            colours = theme.distinct_colours(current.colours[side.nodes].tolist())
            symbols = [shape + symbol_suffixes[side.name] for shape in shapes[side.nodes]]
            changes[trace] = {
                "x": to_json_list(points[side.nodes, 0], 4),
                "y": to_json_list(points[side.nodes, 1], 4),
                "marker": {"color": colours, "symbol": symbols},
            }
        frames.append(changes)
    return frames


def _verdict_text(rounds: Sequence[RefinementRound], k: int, aggregator: str) -> PlotlyDict:
    """Return the label under an aggregator's panel. Round 0 has none, since no layer has run yet."""
    verdict = rounds[k].comparisons[aggregator].verdict
    text = _(VERDICTS[verdict]) if k else ""
    colour = theme.HIGHLIGHT if verdict == "apart" else theme.MUTED
    return {"text": [text], "textfont": {"color": colour}}


def _project_to_square(h: Array) -> Array:
    """Return two principal components, each scaled to fill [−1, 1] unless it is only rounding error."""
    points = aligned_pca(h, None)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    extents = abs(points).max(axis=0)
    is_signal = extents > 1e-6 * extents.max() + 1e-13
    return np.where(is_signal, points / np.maximum(extents, 1e-300), 0)
