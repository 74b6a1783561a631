"""The graph in the corner of the Model page's figure, which follows the stages of the step."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    PAGE_WIDTH,
    FigureBuilder,
    Interval,
    TraceChanges,
    to_json_list,
)
from gcn_core.figures.network import MAX_NODES_WITH_VALUES, NetworkPanel
from gcn_core.figures.predictions import PredictedNodes
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import position_in
from gcn_core.lessons.model.findings import predictions
from gcn_core.lessons.model.layout import GRAPH_WIDTH
from gcn_core.lessons.model.stages import (
    BLOCKS,
    LAST_FORWARD_STAGE,
    STAGE_OF_BLOCK,
    STAGES,
    UPDATE_STAGE,
)
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.translation import _

#: Where the nodes have numbers beside them, a title of this many pixels says what those are.
_TITLE_HEIGHT = 16
_MAX_TOKENS = 200
#: At their own stage, tokens stop this far along their edges, where they can still be seen.
_TOKEN_PROGRESS = 0.7


class _Tokens(NamedTuple):
    """The small squares that travel over the edges in one stage."""

    trace: int
    starts: Array
    ends: Array


class GraphInset:
    """The graph with predictions as colours, a row of values at each node, and halos for gradients.

    Parameters
    ----------
    shown_values
        The drawn part of each block at the step on show.
    selected_node
        The index in the graph of a node to mark.
    y
        The heights of the graph's lower and upper edges, as fractions of the figure's.
    """

    def __init__(
        self,
        builder: FigureBuilder,
        model: WorkedModel,
        shown_values: Mapping[str, Array],
        selected_node: int | None,
        y: Interval,
    ) -> None:
        self._model = model
        self._shown_values = shown_values
        selected = position_in(model.placement, selected_node)
        x = (0, GRAPH_WIDTH / PAGE_WIDTH)
        bottom, top = y
        title_bottom = top - _TITLE_HEIGHT / builder.height
        title_panel = builder.add_panel(x, (title_bottom, top), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
        title_panel.set_ranges((-1, 1), (-1, 1))
        self._values_title_trace = title_panel.add_text([0], [0], [""], size=13, colour=theme.MUTED)
        if len(model.placement.nodes) <= MAX_NODES_WITH_VALUES:
            top = title_bottom
        self._network = NetworkPanel.create(
            builder, model.graph, model.placement, x, (bottom, top), with_values=True, focus=selected
        )
        self._network.draw_edges()
        halo = {"color": theme.HIGHLIGHT, "opacity": 0.4, "line": {"width": 0}}
        self._halos_trace = self._network.draw_markers(self._network.points, halo)
        self._tokens_by_stage = self._add_tokens()
        self._predicted = PredictedNodes.create(self._network, selected, pick="node")
        # A click on a node deselects the cell.
        builder.data[self.nodes_trace]["meta"]["also"] = {"block": ""}
        self._values_trace = self._network.draw_values(None)
        builder.update_traces({self._values_title_trace: {"follows": self._values_trace}})

    @property
    def nodes_trace(self) -> int:
        """The number of the nodes' trace."""
        return self._predicted.nodes_trace

    @property
    def token_traces(self) -> list[int]:
        """The numbers of the traces that move between frames."""
        return [tokens.trace for tokens in self._tokens_by_stage.values()]

    def trace_changes(self, stage: int | None, step: int) -> TraceChanges:
        """Return the graph's traces at one stage of a step or, with None, for that step's frame of Run."""
        nodes = self._model.placement.nodes
        probabilities = self._model.steps[step].p[nodes]
        if stage is not None and stage < STAGE_OF_BLOCK["p"]:
            # Until there are predictions, the nodes show their training labels.
            changes = self._predicted.trace_changes(self._model.targets[nodes], np.ones(len(nodes)))
        else:
            changes = self._predicted.trace_changes(*predictions(probabilities))
        changes |= self._token_changes(stage)

        block = _block_on_nodes(stage)
        values = probabilities if block == "p" else self._shown_values[block]
        is_gradient = block.startswith("d")
        halo_sizes = self._halo_sizes(values) if is_gradient else np.zeros(len(nodes))
        changes[self._halos_trace] = {"marker": {"size": to_json_list(halo_sizes, digits=3)}}
        texts = self._network.value_texts(values)
        title = _("Each node's row of {matrix}", matrix=BLOCKS[block].symbol)
        changes[self._values_trace] = {"text": texts}
        changes[self._values_title_trace] = {"text": [title if any(texts) else ""]}
        return changes

    def _add_tokens(self) -> dict[int, _Tokens]:
        """Add a trace for each stage in which something travels, and return them by the stage's number."""
        network = self._network
        nodes = self._model.placement.nodes
        edges = self._model.a_hat[nodes][:, nodes].tocoo()
        joins_two_nodes = edges.row != edges.col
        senders = edges.col[joins_two_nodes]
        receivers = edges.row[joins_two_nodes]

        def add(from_nodes: Array, to_nodes: Array, colour: str) -> _Tokens:
            marker = {"symbol": "square", "size": max(4, 0.3 * network.node_size), "color": colour}
            trace = network.panel.add(x=[], y=[], mode="markers", marker=marker)
            return _Tokens(
                trace, network.points[from_nodes[:_MAX_TOKENS]], network.points[to_nodes[:_MAX_TOKENS]]
            )

        tokens = {}
        for number, stage in enumerate(STAGES):
            if stage.sends == "messages":
                tokens[number] = add(senders, receivers, theme.ACCENT)
            elif stage.sends == "gradients":
                has_gradient = self._model.current_step.dz1[nodes[receivers]].any(axis=1)
                tokens[number] = add(receivers[has_gradient], senders[has_gradient], theme.HIGHLIGHT)
        return tokens

    def _token_changes(self, stage: int | None) -> TraceChanges:
        """Move the tokens: they wait at their starts before their stage, and have arrived after it."""
        changes = {}
        for own_stage, tokens in self._tokens_by_stage.items():
            if stage is None or stage > own_stage:
                progress = 1.0
            else:
                progress = _TOKEN_PROGRESS if stage == own_stage else 0.0
            x, y = (tokens.starts + progress * (tokens.ends - tokens.starts)).round(2).T
            changes[tokens.trace] = {"x": x.tolist(), "y": y.tolist(), "opacity": int(stage == own_stage)}
        return changes

    def _halo_sizes(self, gradients: Array) -> Array:
        """Return a diameter for each node that grows with its gradient, and is 0 where it has none."""
        norms = np.linalg.norm(gradients, axis=1)
        diameters = self._network.node_size * (1.15 + 0.6 * norms / (norms.max() or 1))
        return np.where(norms > 0, diameters, 0)


def _block_on_nodes(stage: int | None) -> str:
    """Return the latest block that has a row of values for each node. The update and Run show P again."""
    if stage is None or stage == UPDATE_STAGE:
        stage = LAST_FORWARD_STAGE
    latest_first = [earlier.makes[0] for earlier in reversed(STAGES[: stage + 1])]
    return next(block for block in latest_first if BLOCKS[block].rows == "node" and block != "losses")
