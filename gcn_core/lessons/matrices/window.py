"""The part of a graph whose matrices are shown."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.figures.builder import FigureBuilder
from gcn_core.figures.matrices import Block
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

_WINDOW = 8
CLICKS = N_("Click a node, or a cell of a matrix.")


@dataclass(frozen=True)
class NodeWindow:
    """The nodes whose numbers are shown: all of a small graph, or a neighbourhood in a large one."""

    context: ViewContext[MatricesSettings]

    @cached_property
    def placement(self) -> Placement:
        context = self.context
        return context.placement_around(
            context.node_or_default(context.settings.centre), 3, MAX_WHOLE, _WINDOW
        )

    @property
    def nodes(self) -> Array:
        return self.placement.nodes

    @cached_property
    def names(self) -> list[str]:
        return [self.context.graph.ids[node] for node in self.nodes]

    @cached_property
    def chosen(self) -> tuple[int | None, int | None]:
        """The selected node and sender, as positions in the window."""
        context = self.context
        node, sender = (
            position_in(self.placement, context.node_index(name))
            for name in (context.settings.node, context.settings.sender)
        )
        return node, None if node is None else sender

    @property
    def notes(self) -> list[str]:
        graph, operator, notes = self.context.graph, self.context.operator, []
        if len(self.nodes) < graph.n_nodes:
            notes.append(
                _(
                    "Shown: {n} of {all:,} nodes, those nearest to {name}. Degrees and sums are those of "
                    "the whole graph.",
                    n=len(self.nodes),
                    all=graph.n_nodes,
                    name=short_name(graph, self.nodes[0]),
                )
            )
        return (
            notes
            + sentences.describe_edge_cases(EdgeCases.of(graph, operator), graph)
            + sentences.describe_conventions(graph, operator)
        )

    def block(
        self,
        title: str,
        matrix: sp.csr_array,
        sign: str = "",
        sums: bool = False,
        linked: bool = True,
        colour_limit: float | None = None,
    ) -> Block:
        node, sender = self.chosen if linked else (None, None)
        return Block(
            title,
            matrix[self.nodes][:, self.nodes].toarray(),
            self.names,
            sign,
            exact=self.context.settings.exact,
            sums=(matrix.sum(axis=1)[self.nodes], matrix.sum(axis=0)[self.nodes]) if sums else None,
            clicks="cell" if linked else "",
            marked=(node, sender),
            cross=sender is None,
            colour_limit=colour_limit,
        )

    def diagonal(self, title: str, values: Array, marked: int | None = None, sign: str = "") -> Block:
        return Block(
            title,
            np.diag(values[self.nodes]),
            self.names,
            sign,
            exact=self.context.settings.exact,
            marked=(marked, marked),
        )

    def network(self, share: float, height: int, values: Array | None = None) -> Chart:
        """With the selected edge, or all edges into the selected node, lit up; and the nodes' values."""
        context, (node, sender) = self.context, self.chosen
        builder = (
            FigureBuilder(0.7, 500)
            if context.settings.figures == ("network",)
            else FigureBuilder(share, height)
        )
        network = NetworkPanel.create(
            builder, context.graph, self.placement, values=values is not None, about=node
        )
        network.draw_edges(
            context.operator.adjacency if len(self.nodes) <= 20 else None, faint=node is not None
        )
        if context.graph.weighted and node is None:
            network.draw_weights()
        caption = ""
        if node is not None:
            row = context.operator.matrix[[self.nodes[node]]][:, self.nodes].toarray()[0]
            senders = np.array([j for j in np.flatnonzero(row) if sender in (None, j)], dtype=int)
            write = format_exact if context.settings.exact else format_decimal
            weighs = sender is not None or (row[senders] != 1).any()
            network.highlight_incoming(
                node, senders, row[senders], [write(each) for each in row[senders]] * bool(weighs)
            )
            name = short_name(context.graph, self.nodes[node])
            caption = sentences.describe_senders(
                SenderCount.of(context.operator, self.nodes[node], self.nodes), name
            )
            if sender is not None:
                ends = {"sender": short_name(context.graph, self.nodes[sender]), "receiver": name}
                caption = (
                    _(
                        "The weight from {sender} to {receiver} is {weight}.",
                        weight=write(row[sender]),
                        **ends,
                    )
                    if row[sender]
                    else _("Nothing is sent from {sender} to {receiver}.", **ends)
                )
        network.draw_nodes(node, pick="node")
        if values is not None:
            network.values(values[self.nodes])
        network.panel.declare_blank_width(network.blank_width)
        return Chart("network", builder.figure(), caption, network=(context.graph, self.placement))

    def formula(self) -> str:
        (node, sender), operator = self.chosen, self.context.operator
        if node is None or sender is None:
            return formulas.operator_formula(operator, self.context.graph)
        definition = formulas.operator_product(operator.norm, operator.self_loops, latex=True)
        arithmetic = formulas.cell_arithmetic(
            operator, self.nodes[node], self.nodes[sender], self.context.graph.ids
        )
        return rf"\hat A = {definition} \qquad {arithmetic}"
