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
from gcn_core.text.notation import format_decimal, shorten_all, width_in_ems
from gcn_core.text.translation import _, ngettext

#: Up to this many nodes, each has its number written in it.
_MAX_NODES_WITH_NUMBERS = 12
#: In pixels: the diameter of such a node, and the size of the type in one that holds its name as well.
_NUMBERED_NODE_SIZE = 56
_NAME_FONT_SIZE = 16
_MAX_NAME_LENGTH = 8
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

    builder = FigureBuilder(height=460 if shows_names else 300)
    network = NetworkPanel.create(builder, context.graph, context.placement)
    names = shorten_all(network.names, _MAX_NAME_LENGTH)
    node_size = _NUMBERED_NODE_SIZE
    if shows_names:
        widest_name = _NAME_FONT_SIZE * max(map(width_in_ems, names))
        node_size = max(node_size, round(widest_name) + _NAME_FONT_SIZE)
        network.panel.fit_to_points(network.points, padding=0.6 * node_size)
    network.draw_edges()
    shading = {"colorscale": theme.SHADES, "cmin": low, "cmax": high if high != low else high + 1}
    nodes_trace = network.draw_nodes(shading=shading)
    if shows_numbers:
        numbered_nodes = {
            "marker": {"size": node_size},
            "mode": "markers+text",
            "textposition": "middle center",
            "textfont": {"size": _NAME_FONT_SIZE if shows_names else 20, "color": theme.ON_LIGHT},
        }
        builder.update_traces({nodes_trace: numbered_nodes})

    for state, next_state in zip(states, [*states[1:], None], strict=True):
        values = state.values[context.placement.nodes]
        changes = {
            "marker": {"color": to_json_list(values, digits=4)},
            "hovertext": network.value_hover_texts(values),
        }
        if shows_numbers:
            texts = _format_numbers(values, negligible=_NEGLIGIBLE_SHARE * (high - low))
            if shows_names:  # Inside its node, a name cannot be cut off, covered, or crossed by an edge.
                texts = [
                    f"{escape_label(name)}<br><b>{text}</b>" for name, text in zip(names, texts, strict=True)
                ]
            changes["text"] = texts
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
