"""A network whose nodes are coloured by a model's predictions."""

from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, TraceChanges, escape_label
from gcn_core.figures.classes import class_palette
from gcn_core.figures.keys import KeyEntry
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import _

#: On a smaller node, the cross stands in the middle and not at the top right.
_MIN_DIAMETER_FOR_CORNER = 9
#: The strength of the colour of a node without a prediction, and of one whose prediction is a mere guess.
_NEUTRAL_STRENGTH = 0.4
_WEAKEST_STRENGTH = 0.2
#: A node whose outline is wider than this has a ring.
_PLAIN_OUTLINE_WIDTH = 1


def prediction_key_entries(with_rings: bool = True) -> list[KeyEntry]:
    """Return what the marks of `PredictedNodes` mean, for `add_key`."""
    faint = theme.fade(theme.colour(0), _WEAKEST_STRENGTH).fill
    entries = [
        KeyEntry(_("fainter: less certain"), faint, outline_width=0.8),
        KeyEntry(_("wrong prediction"), theme.HIGHLIGHT, symbol="x"),
    ]
    if with_rings:
        entries.append(KeyEntry(_("training node"), theme.PAPER, outline_width=3))
    return entries


def hide_edges_under_nodes(network: NetworkPanel) -> None:
    """Cover the edges where the nodes will be drawn, so that they do not show through a faded colour."""
    network.draw_markers(network.points, {"size": network.node_size, "color": theme.PAPER})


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
        hide_edges_under_nodes(network)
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

    @property
    def has_rings(self) -> bool:
        """Whether a training node is drawn, and large enough to have a ring."""
        outlines = self.network.panel.builder.data[self.nodes_trace]["marker"]["line"]["width"]
        return bool(max(outlines, default=0) > _PLAIN_OUTLINE_WIDTH)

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
        fills = [colour.fill for colour in colours]
        nodes: PlotlyDict = {"marker": {"color": fills}, "hovertext": hover_texts}
        if self.network.names_fit:
            nodes["textfont"] = {"color": [colour.text for colour in colours]}

        labels = np.asarray(self.network.graph.labels)[self.network.placement.nodes]
        is_wrong = (labels != NO_LABEL) & (predicted != NO_LABEL) & (labels != predicted)
        crosses = {"marker": {"opacity": is_wrong.astype(int).tolist()}}
        return {self.nodes_trace: nodes, self.crosses_trace: crosses}

    def _colours(self, predicted: Array, confidence: Array) -> list[theme.FadedColour]:
        graph = self.network.graph
        palette = [*class_palette(graph), theme.NODE]  # NO_LABEL is −1, and so picks the last colour.
        chance = 1 / max(len(graph.classes), 2)
        certainty = np.clip((confidence.astype(float) - chance) / (1 - chance), 0, 1)
        strengths = _WEAKEST_STRENGTH + (1 - _WEAKEST_STRENGTH) * certainty
        # Once they are rounded, `theme.fade` finds most of them in its cache.
        strengths = np.where(predicted == NO_LABEL, _NEUTRAL_STRENGTH, strengths).round(2)
        return [
            theme.fade(palette[label], strength)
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
                    "{name}: predicted {label}, with probability {share}",
                    name=name,
                    label=titles[label],
                    share=format_percent(share),
                )
            texts.append(escape_label(text))
        return texts
