"""Nodes filled by what a model takes them for."""

from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, escape_label, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import NO_LABEL, Array, colour_numbers
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import N_, _


@dataclass(frozen=True)
class PredictedNodes:
    """The stronger the colour, the surer the model. Rings mark training nodes, and crosses mistakes."""

    network: NetworkPanel
    nodes: int
    crosses: int

    @classmethod
    def create(cls, network: NetworkPanel, chosen: int | None = None, pick: str = "") -> "PredictedNodes":
        if chosen is not None:  # in a box, since a ring here means that a node trains
            box = {
                "symbol": "square-open",
                "size": network.node_size + 9,
                "color": theme.HIGHLIGHT,
                "line": {"width": 2},
            }
            x, y = network.points[[chosen]].T
            network.panel.add(
                x=to_json_list(x, 5), y=to_json_list(y, 5), mode="markers", marker=box, cliponaxis=False
            )
        nodes = network.draw_nodes(pick=pick)
        cross = {"symbol": "x", "size": max(6, 0.4 * network.node_size), "color": theme.HIGHLIGHT, "angle": 0}
        cross |= {"line": {"color": theme.PAPER, "width": 1}}
        corner = 0.42 * network.node_size * network.per_pixel * (network.node_size >= 9)
        x, y = (network.points + corner).T
        crosses = network.panel.add(
            x=to_json_list(x, 5), y=to_json_list(y, 5), mode="markers", marker=cross, cliponaxis=False
        )
        return cls(network, nodes, crosses)

    def trace_changes(self, predicted: Array, confidence: Array) -> dict[int, PlotlyDict]:
        """The changes to its traces, for the drawn nodes' classes. −1 is no prediction."""
        graph, chance = self.network.graph, 1 / max(len(self.network.graph.classes), 2)
        palette = [*map(theme.colour, colour_numbers(graph)), theme.NODE]
        sureness = np.clip((confidence.astype(float) - chance) / (1 - chance), 0, 1)
        strength = (np.where(predicted == NO_LABEL, 0.4, 0.2 + 0.8 * sureness) * 512).round() / 512
        colours = [
            theme.tint(palette[c], share)
            for c, share in zip(predicted.tolist(), strength.tolist(), strict=True)
        ]
        labels = np.asarray(graph.labels)[self.network.placement.nodes]
        wrong = (labels != NO_LABEL) & (predicted != NO_LABEL) & (labels != predicted)
        titles, template = graph.class_titles, N_("{name}: {label}, at {share}")
        hover = [
            escape_label(
                name if c == NO_LABEL else _(template, name=name, label=titles[c], share=format_percent(p))
            )
            for name, c, p in zip(self.network.names, predicted.tolist(), confidence.tolist(), strict=True)
        ]
        look: PlotlyDict = {"marker": {"color": colours}, "hovertext": hover}
        if self.network.names_fit:
            look["textfont"] = {"color": theme.text_colours_on(colours)}
        return {self.nodes: look, self.crosses: {"marker": {"opacity": wrong.astype(int).tolist()}}}
