"""The idea before any formula: an animation of numbers that mix along the edges."""

from collections.abc import Sequence

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.home import sentences
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.home.settings import ROUNDS, HomeSettings
from gcn_core.text.notation import format_decimal, shorten_all
from gcn_core.text.translation import _, ngettext

#: Up to this many nodes, each has its number written in it.
_MAX_NODES_WITH_NUMBERS = 12
#: In pixels: the diameter of such a node, how far below its centre a name stands, and the padding that leaves
#: room for the name of the lowest node.
_NUMBERED_NODE_SIZE = 56
_NAME_OFFSET = 40
_PADDING_FOR_NAMES = 54
#: A number is written as 0 if it is smaller than this share of the range of the starting values.
_NEGLIGIBLE_SHARE = 5e-3


def mixing_view(context: ViewContext[HomeSettings]) -> View:
    """Show the graph with a number on each node, and a frame for each round of averaging."""
    graph = context.graph
    states = Mixing.after_rounds(ROUNDS, graph, context.operator_for("row", loops=True))
    rows = []
    for node in context.placement.nodes:
        rows.append([graph.ids[node], *(float(state.values[node]) for state in states)])
    table = Table(["node", *(f"k={k}" for k in ROUNDS)], rows)
    figure = _mixing_figure(context, states)
    chart = Chart(
        "mixing", figure, tables=(table,), network=(graph, context.placement), frame_setting="mixed"
    )
    return View([[chart]], answer=sentences.describe_mixing_outcome(states[0], states[-1]))


def _mixing_figure(context: ViewContext[HomeSettings], states: Sequence[Mixing]) -> PlotlyDict:
    shows_numbers = context.graph.n_nodes <= _MAX_NODES_WITH_NUMBERS
    # The names are needed only when a question names a node, which it does by selecting it.
    shows_names = shows_numbers and context.node_index(context.settings.node) is not None
    start = states[0]
    low = float(start.values.min())
    high = float(start.values.max())

    builder = FigureBuilder(height=300)
    network = NetworkPanel.create(builder, context.graph, context.placement)
    if shows_names:
        network.panel.fit_to_points(network.points, _PADDING_FOR_NAMES)
    network.draw_edges()
    shading = {"colorscale": theme.COLD_TO_HOT, "cmin": low, "cmax": high if high != low else high + 1}
    nodes_trace = network.draw_nodes(shading=shading)
    if shows_numbers:
        numbered_nodes = {
            "marker": {"size": _NUMBERED_NODE_SIZE},
            "mode": "markers+text",
            "textposition": "middle center",
            "textfont": {"size": 20, "color": theme.ON_LIGHT},
        }
        builder.update_traces({nodes_trace: numbered_nodes})
    if shows_names:
        x, y = network.points.T
        names = [escape_label(name) for name in shorten_all(network.names, 12)]
        network.panel.add_text(
            x, y - _NAME_OFFSET * network.units_per_pixel, names, size=16, colour=theme.MUTED
        )

    for state, next_state in zip(states, [*states[1:], None], strict=True):
        values = state.values[context.placement.nodes]
        changes = {
            "marker": {"color": to_json_list(values, digits=4)},
            "hovertext": network.value_hover_texts(values),
        }
        if shows_numbers:
            changes["text"] = _format_numbers(values, negligible=_NEGLIGIBLE_SHARE * (high - low))
        builder.add_frame(
            ngettext("{n} round", "{n} rounds", state.rounds),
            {nodes_trace: changes},
            seconds=2,
            caption=sentences.describe_mixing(state, start),
            press=_button_label(state, next_state),
        )
    return builder.figure()


def _format_numbers(values: Array, negligible: float) -> list[str]:
    shown = np.where(abs(values) < negligible, 0, values)
    return [format_decimal(value, digits=2) for value in shown]


def _button_label(state: Mixing, next_state: Mixing | None) -> str:
    if next_state is None:
        return _("Start again")
    more_rounds = next_state.rounds - state.rounds
    if more_rounds == 1:
        return _("Mix")
    return ngettext("Mix {n} more time", "Mix {n} more times", more_rounds)
