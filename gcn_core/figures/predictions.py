"""A network whose nodes are coloured by a model's predictions."""

from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, TraceChanges, escape_label
from gcn_core.figures.classes import class_palette
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import _

#: On a smaller node, the cross stands in the middle and not at the top right.
_MIN_DIAMETER_FOR_CORNER = 9
#: The tint of a node without a prediction.
_NEUTRAL_STRENGTH = 0.4
#: Tints are rounded to this many levels, so that `theme.tint` finds most of them in its cache.
_TINT_LEVELS = 512


@dataclass(frozen=True)
class PredictedNodes:
    """The traces that show predictions on a network.

    The stronger a node's colour, the surer the model. Rings mark training nodes, and crosses mark mistakes.
    """

    network: NetworkPanel
    nodes_trace: int
    crosses_trace: int

    @classmethod
    def create(cls, network: NetworkPanel, chosen: int | None = None, pick: str = "") -> "PredictedNodes":
        """Draw the nodes and their crosses. The parameters are those of `NetworkPanel.draw_nodes`."""
        if chosen is not None:
            # The chosen node gets a box, since a ring here means that a node trains.
            box = {
                "symbol": "square-open",
                "size": network.node_size + 9,
                "color": theme.HIGHLIGHT,
                "line": {"width": 2},
            }
            network.draw_markers(network.points[[chosen]], box)
        nodes_trace = network.draw_nodes(pick=pick, rings=True)

        cross = {
            "symbol": "x",
            "size": max(6, 0.4 * network.node_size),
            "color": theme.HIGHLIGHT,
            "angle": 0,
            "line": {"color": theme.PAPER, "width": 1},
        }
        offset = 0.0
        if network.node_size >= _MIN_DIAMETER_FOR_CORNER:
            offset = 0.42 * network.node_size * network.units_per_pixel
        crosses_trace = network.draw_markers(network.points + offset, cross)
        return cls(network, nodes_trace, crosses_trace)

    def trace_changes(self, predicted: Array, confidence: Array) -> TraceChanges:
        """Return the changes to the traces that show these predictions.

        Parameters
        ----------
        predicted : array of shape (n,)
            The class of each drawn node, or `NO_LABEL` for no prediction.
        confidence : array of shape (n,)
            The probability of that class.
        """
        colours = self._colours(predicted, confidence)
        hover_texts = self._hover_texts(predicted, confidence)
        nodes: PlotlyDict = {"marker": {"color": colours}, "hovertext": hover_texts}
        if self.network.names_fit:
            nodes["textfont"] = {"color": theme.text_colours_on(colours)}

        labels = np.asarray(self.network.graph.labels)[self.network.placement.nodes]
        is_wrong = (labels != NO_LABEL) & (predicted != NO_LABEL) & (labels != predicted)
        crosses = {"marker": {"opacity": is_wrong.astype(int).tolist()}}
        return {self.nodes_trace: nodes, self.crosses_trace: crosses}

    def _colours(self, predicted: Array, confidence: Array) -> list[str]:
        graph = self.network.graph
        palette = [*class_palette(graph), theme.NODE]  # NO_LABEL is −1, and so picks the last colour.
        chance = 1 / max(len(graph.classes), 2)
        certainty = np.clip((confidence.astype(float) - chance) / (1 - chance), 0, 1)
        strengths = np.where(predicted == NO_LABEL, _NEUTRAL_STRENGTH, 0.2 + 0.8 * certainty)
        strengths = (strengths * _TINT_LEVELS).round() / _TINT_LEVELS
        return [
            theme.tint(palette[label], strength)
            for label, strength in zip(predicted.tolist(), strengths.tolist(), strict=True)
        ]

    def _hover_texts(self, predicted: Array, confidence: Array) -> list[str]:
        titles = self.network.graph.class_titles
        texts = []
        for name, label, share in zip(
            self.network.names, predicted.tolist(), confidence.tolist(), strict=True
        ):
            if label == NO_LABEL:
                text = name
            else:
                text = _(
                    "{name}: {label}, at {share}", name=name, label=titles[label], share=format_percent(share)
                )
            texts.append(escape_label(text))
        return texts
