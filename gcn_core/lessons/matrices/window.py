"""The part of a graph whose matrices are shown, and the charts that the page's views make of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder
from gcn_core.figures.matrix_blocks import Block
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array, short_name
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.view import Chart
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import EdgeCases, SenderCount
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.notation import format_decimal, format_exact
from gcn_core.text.translation import N_, _

CLICK_HINT = N_("Click a node to highlight its edges, or a cell of Â to see how it is computed.")
#: Of a large graph, the window holds up to so many nodes within so many hops of its centre.
_WINDOW_NODES = 8
_WINDOW_HOPS = 3
#: Up to this many nodes, the network shows the self-loops that the operator adds.
_MAX_NODES_WITH_ADDED_LOOPS = 20
#: A network of less than this height, in pixels, has room for several edges' weights only among few nodes.
_MIN_HEIGHT_FOR_WEIGHTS = 250
_FEW_NODES = 4


class Selection(NamedTuple):
    """The selected node and sender, as positions in the window. They are a row and a column of Â."""

    node: int | None
    sender: int | None


@dataclass(frozen=True)
class NodeWindow:
    """The nodes whose numbers are shown: all of a small graph, or a neighbourhood in a large one."""

    context: ViewContext[MatricesSettings]
    #: The most nodes that it shows of a large graph.
    size: int = _WINDOW_NODES

    @cached_property
    def placement(self) -> Placement:
        """The window's nodes with their places in the picture."""
        centre = self.context.node_or_default(self.context.settings.centre)
        return self.context.placement_around(centre, _WINDOW_HOPS, MAX_WHOLE, self.size)

    @property
    def nodes(self) -> Array:
        """The indices in the graph of the window's nodes."""
        return self.placement.nodes

    @cached_property
    def names(self) -> list[str]:
        """The ids of the window's nodes."""
        return [self.context.graph.ids[node] for node in self.nodes]

    @cached_property
    def selection(self) -> Selection:
        """What the user has selected in the window. A sender counts only together with a node."""
        context = self.context
        node = position_in(self.placement, context.node_index(context.settings.node))
        if node is None:
            return Selection(node=None, sender=None)
        sender = position_in(self.placement, context.node_index(context.settings.sender))
        return Selection(node, sender)

    @property
    def notes(self) -> list[str]:
        """Notes on what the window leaves out, and on the special rules and conventions that apply."""
        graph = self.context.graph
        operator = self.context.operator
        notes = []
        if len(self.nodes) < graph.n_nodes:
            omission = _(
                "Only the {n} nodes nearest to node {name} are shown, out of {all:,}. Degrees and sums are "
                "those of the whole graph.",
                n=len(self.nodes),
                all=graph.n_nodes,
                name=short_name(graph, self.nodes[0]),
            )
            notes.append(omission)
        notes += sentences.describe_edge_cases(EdgeCases.of(graph, operator), graph)
        notes += sentences.describe_conventions(graph, operator)
        return notes

    def format_weight(self, weight: float, latex: bool = False) -> str:
        """Write an entry of Â exactly or as a decimal, as the user has chosen."""
        if self.context.settings.exact:
            return format_exact(weight, latex=latex)
        return format_decimal(weight, latex=latex)

    def block(
        self,
        title: str,
        matrix: sp.csr_array,
        sign: str = "",
        with_sums: bool = False,
        colour_limit: float | None = None,
    ) -> Block:
        """Cut the window out of an (n, n) matrix, as a clickable block that marks the selection.

        The sums are those of whole rows and columns, including the entries outside the window.
        """
        sums = None
        if with_sums:
            sums = (matrix.sum(axis=1)[self.nodes], matrix.sum(axis=0)[self.nodes])
        return Block(
            title,
            matrix[self.nodes][:, self.nodes].toarray(),
            self.names,
            sign,
            exact=self.context.settings.exact,
            sums=sums,
            clicks="cell",
            marked=(self.selection.node, self.selection.sender),
            cross=self.selection.sender is None,
            colour_limit=colour_limit,
        )

    def diagonal_block(self, title: str, values: Array, marked: int | None = None, sign: str = "") -> Block:
        """Cut the window out of the diagonal matrix of these values, with one node's cell marked."""
        diagonal = np.diag(values[self.nodes])
        exact = self.context.settings.exact
        return Block(title, diagonal, self.names, sign, exact=exact, marked=(marked, marked))

    def network_chart(self, share: float, height: int, values: Array | None = None) -> Chart:
        """Draw the window's nodes, highlighting the selected edge or all edges into the selected node.

        ``values`` has a row for each node of the graph, which is written beside the node.
        """
        context = self.context
        node = self.selection.node
        is_only_figure = context.settings.figures == ("network",)
        builder = FigureBuilder(0.7, 500) if is_only_figure else FigureBuilder(share, height)
        network = NetworkPanel.create(
            builder, context.graph, self.placement, with_values=values is not None, focus=node
        )
        shows_added_loops = len(self.nodes) <= _MAX_NODES_WITH_ADDED_LOOPS
        network.draw_edges(context.operator.adjacency if shows_added_loops else None, faint=node is not None)
        caption = ""
        if node is not None:
            row = context.operator.matrix[[self.nodes[node]]][:, self.nodes].toarray()[0]
            self._highlight_selection(network, node, row)
            caption = self._describe_selection(node, row)
        elif context.graph.weighted:
            network.draw_weights()
        network.draw_nodes(node, pick="node", shading={"color": theme.NODE})
        if values is not None:
            network.draw_values(values[self.nodes])
        network.panel.declare_blank_width(network.blank_width)
        return Chart("network", builder.figure(), caption, network=(context.graph, self.placement))

    def formula(self) -> str:
        """Return the definition of Â in LaTeX, with the arithmetic of the selected cell if there is one."""
        graph = self.context.graph
        operator = self.context.operator
        node, sender = self.selection
        if node is None or sender is None:
            return formulas.operator_formula(operator, graph)
        definition = formulas.operator_product(operator.norm, operator.self_loops, latex=True)
        arithmetic = formulas.cell_arithmetic(operator, self.nodes[node], self.nodes[sender], graph.ids)
        return rf"\hat A = {definition} \qquad {arithmetic}"

    def _highlight_selection(self, network: NetworkPanel, node: int, row: Array) -> None:
        """Highlight the selected edges into the node. ``row`` is the window's part of the node's row of Â."""
        sender = self.selection.sender
        senders = np.flatnonzero(row)
        if sender is not None:
            senders = senders[senders == sender]
        weights = row[senders]
        texts = []
        has_room = len(self.nodes) <= _FEW_NODES or network.panel.height >= _MIN_HEIGHT_FOR_WEIGHTS
        if sender is not None or (has_room and (weights != 1).any()):
            texts = [self.format_weight(weight) for weight in weights]
        network.highlight_incoming(node, senders, weights, texts)

    def _describe_selection(self, node: int, row: Array) -> str:
        graph = self.context.graph
        sender = self.selection.sender
        receiver_name = short_name(graph, self.nodes[node])
        if sender is None:
            count = SenderCount.of(self.context.operator, self.nodes[node], self.nodes)
            return sentences.describe_senders(count, receiver_name)
        sender_name = short_name(graph, self.nodes[sender])
        if not row[sender]:
            return _(
                "Node {sender} sends no message to node {receiver}.",
                sender=sender_name,
                receiver=receiver_name,
            )
        return _(
            "The message from node {sender} to node {receiver} has the weight {weight}.",
            sender=sender_name,
            receiver=receiver_name,
            weight=self.format_weight(row[sender]),
        )
