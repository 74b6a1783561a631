"""Two graphs in the colours of each round, over their embeddings."""

from collections.abc import Mapping, Sequence

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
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

_FRAMED = FRAMED_AXIS | {"fixedrange": True}
#: The counts of so many colours are written under a graph.
_COUNTED = 14


def refinement_figure(
    graphs: Mapping[str, Graph], rounds: Sequence[RefinementRound], held: str, edits: Mapping[str, str]
) -> PlotlyDict:
    """``graphs`` are by side. ``held`` is the clicked node, and ``edits`` go with each click."""
    builder, n_left = FigureBuilder(1, 430, (4, 4, 2, 4)), graphs["left"].n_nodes
    states: list[dict[int, PlotlyDict]] = [{} for _round in rounds]
    parts = slice(n_left), slice(n_left, None)
    for number, ((side, graph), part) in enumerate(zip(graphs.items(), parts, strict=True)):
        x = (0.5 * number + 0.01, 0.5 * number + 0.49)
        network = NetworkPanel.create(builder, graph, place_molecule(graph), x, (0.5, 1))
        network.draw_edges()
        chosen = [i for i, name in enumerate(graph.ids) if held == f"{side}:{name}"]
        nodes = network.draw_nodes(chosen[0] if chosen else None, "held")
        builder.data[nodes]["meta"] |= {
            "rows": [f"{side}:{name}" for name in graph.ids],
            "also": dict(edits),
        }
        key = builder.add_panel(x, (0.42, 0.5), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
        key.set_ranges((-_COUNTED / 2, _COUNTED / 2), (-1, 1))
        counts = key.add(mode="markers+text", marker={"size": 26, "symbol": "square"}, cliponaxis=False)
        for state, now in zip(states, rounds, strict=True):
            colours = theme.distinct_colours(now.colours[part].tolist())
            state[nodes] = {"marker": {"color": colours}}
            state[nodes] |= (
                {"textfont": {"color": theme.text_colours_on(colours)}} if network.names_fit else {}
            )
            shown = np.argsort(now.tallies[0] == now.tallies[1], kind="stable")[:_COUNTED]
            colours = theme.distinct_colours(sorted(shown.tolist()))
            state[counts] = {
                "x": to_json_list(np.arange(len(shown)) - (len(shown) - 1) / 2),
                "y": [0] * len(shown),
                "text": list(map(str, now.tallies[number][np.sort(shown)])),
                "marker": {"color": colours},
                "textfont": {"size": 16, "color": theme.text_colours_on(colours)},
            }
    under = builder.add_panel(y=(0, 0.06), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    under.set_ranges((0, len(AGGREGATORS)), (-1, 1))
    for number, (name, title) in enumerate(AGGREGATORS.items()):
        panel = builder.add_panel(
            (number / 4 + 0.015, number / 4 + 0.235), (0.065, 0.335), _(title), _FRAMED, _FRAMED
        )
        panel.set_ranges((-1.25, 1.25), (-1.3, 1.3))
        looks = (
            {"size": 11},
            {"size": 21, "line": {"width": 2.5}},
        )
        traces = [
            panel.add(
                name=f"{name} {side}",
                mode="markers",
                marker=look,
                hoverinfo="text",
                hovertext=list(map(escape_label, graph.ids)),
            )
            for (side, graph), look in zip(graphs.items(), looks, strict=True)
        ]
        verdict = under.add_text([number + 0.5], [0], [""], 16)
        for state, now in zip(states, rounds, strict=True):
            told, points = now.comparisons[name], _flat(now.comparisons[name].h)
            for trace, part, fill in zip(traces, parts, ("", "-open"), strict=True):
                colours = theme.distinct_colours(now.colours[part].tolist())
                symbols = [("diamond" if alone else "circle") + fill for alone in told.alone[part]]
                state[trace] = {
                    "x": to_json_list(points[part, 0], 4),
                    "y": to_json_list(points[part, 1], 4),
                    "marker": {"color": colours, "symbol": symbols},
                }
            colour = theme.HIGHLIGHT if told.verdict == "apart" else theme.MUTED
            said = "" if now is rounds[0] else _(VERDICTS[told.verdict])  # no layer has run yet
            state[verdict] = {"text": [said], "textfont": {"color": colour}}
    for k, state in enumerate(states):
        builder.add_frame(_("Round {k}", k=k), state, 1.2, describe_round(rounds, k))
    builder.update_traces(states[-1])
    return builder.figure()


def _flat(h: Array) -> Array:
    """Two principal components, each filling its axis unless it is only rounding error."""
    points = aligned_pca(h, None)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    sizes = abs(points).max(axis=0)
    return np.where(sizes > 1e-6 * sizes.max() + 1e-13, points / np.maximum(sizes, 1e-300), 0)
