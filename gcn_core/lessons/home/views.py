"""The Home page."""

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.files.tables import Table
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.home import sentences
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.home.settings import ROUNDS, HomeSettings
from gcn_core.text.notation import format_decimal, shorten_all
from gcn_core.text.translation import _, ngettext

#: Up to this many nodes, each has its number written in it.
_WRITTEN = 12
#: The margin, in pixels, that leaves room for a name under the lowest node.
_ROOM_FOR_NAMES = 54


def _press(times: int) -> str:
    return _("Mix") if times == 1 else ngettext("Mix {n} more time", "Mix {n} more times", times)


def mixing_view(context: ViewContext[HomeSettings]) -> View:
    graph, placement = context.graph, context.placement
    found = Mixing.after_rounds(ROUNDS, graph, context.operator_for("row", True))
    builder, written = FigureBuilder(1, 300), graph.n_nodes <= _WRITTEN
    network = NetworkPanel.create(builder, graph, placement)
    named = written and context.node_index(context.settings.node) is not None  # a question names a node
    if named:
        network.panel.fit_to_points(network.points, _ROOM_FOR_NAMES)
    network.draw_edges()
    low, high = float(found[0].values.min()), float(found[0].values.max())
    shading: PlotlyDict = {"colorscale": theme.COLD_TO_HOT, "cmin": low, "cmax": high + (high == low)}
    nodes = network.draw_nodes(shading=shading | ({"size": 56} if written else {}))
    if written:
        font = {"size": 20, "color": theme.ON_LIGHT}
        builder.update_traces(
            {nodes: {"mode": "markers+text", "textposition": "middle center", "textfont": font}}
        )
        if named:
            below = network.points - (0, 40 * network.per_pixel)
            names = list(map(escape_label, shorten_all(network.names, 12)))
            network.panel.add_text(below[:, 0], below[:, 1], names, 16, colour=theme.MUTED)
    for now, then in zip(found, [*ROUNDS[1:], 0], strict=True):
        values = now.values[placement.nodes]
        hover = [
            escape_label(f"{name}: {format_decimal(value)}")
            for name, value in zip(network.names, values, strict=True)
        ]
        look: PlotlyDict = {"marker": {"color": to_json_list(values, 4)}, "hovertext": hover}
        if written:
            look["text"] = [
                format_decimal(value, 2) for value in np.where(abs(values) < 5e-3 * (high - low), 0, values)
            ]
        more = then - now.rounds
        builder.add_frame(
            ngettext("{n} round", "{n} rounds", now.rounds),
            {nodes: look},
            2,
            sentences.describe_mixing(now, found[0]),
            press=_press(more) if then else _("Start again"),
        )
    rows = [[graph.ids[node], *(float(each.values[node]) for each in found)] for node in placement.nodes]
    table = Table(["node", *(f"k={k}" for k in ROUNDS)], rows)
    return View([[Chart("mixing", builder.figure(), "", (table,), (graph, placement), "mixed")]])
