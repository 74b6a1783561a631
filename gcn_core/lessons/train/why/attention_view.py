"""The picture of a trained GAT's attention: at one node, and on average over the graph."""

from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder, Panel, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.keys import KeyEntry
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.learning.explanation.coefficients import Attention
from gcn_core.lessons.common.view import Chart
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.effects_view import HEIGHT, network_with_key
from gcn_core.lessons.train.why.findings import AttentionShares
from gcn_core.lessons.train.why.names import node_name
from gcn_core.maths.operators import Operator
from gcn_core.text.translation import N_, _, join_sentences

#: At most so many senders are drawn, with the most attended first.
_MAX_SENDERS = 12
_MAX_EDGE_WIDTH = 9
#: No class has this colour.
_COLOUR = str(theme.SHADES[-1][1])
_SENDER_KINDS = {
    "itself": N_("Itself"),
    "same": N_("Same class"),
    "other": N_("Other class"),
    "unlabelled": N_("No label"),
}


@dataclass(frozen=True, eq=False)
class ChosenHead:
    """One layer of a GAT's attention, and one of its heads, counted from 1. Head 0 is the mean of all."""

    attention: Attention
    layer: int
    head: int

    @property
    def all_heads(self) -> Array:
        """The layer's coefficients, of shape (messages, heads)."""
        return self.attention.coefficients[self.layer - 1]

    @property
    def coefficients(self) -> Array:
        """The chosen head's coefficient for each message."""
        return self.all_heads[:, self.head - 1] if self.head else self.all_heads.mean(axis=1)

    @property
    def title(self) -> str:
        """Which layer and head this is."""
        if self.all_heads.shape[1] == 1:
            return _("Layer {layer}", layer=self.layer)
        if self.head:
            return _("Layer {layer}, head {head}", layer=self.layer, head=self.head)
        return _("Layer {layer}, mean of {n} heads", layer=self.layer, n=self.all_heads.shape[1])


def attention_charts(graph: Graph, chosen: ChosenHead, node: int, gcn: Operator) -> list[Chart]:
    """Show a node's coefficients on the graph and beside a GCN's weights, and where attention goes."""
    attention = chosen.attention
    messages = np.flatnonzero(attention.receivers == node)
    messages = messages[np.argsort(-chosen.coefficients[messages], kind="stable")]
    senders = attention.senders[messages]
    gcn_weights = gcn.matrix[[node]].toarray()[0, senders]

    shown = messages[:_MAX_SENDERS]
    drawn = np.array(list(dict.fromkeys([node, *np.sort(attention.senders[shown]).tolist()])))
    placement = Placement(drawn, layout_of(graph, drawn))
    caption = _("A thicker edge gets more attention from node {node}.", node=node_name(graph, node))
    if not len(messages):
        caption = _("Node {node} receives no messages.", node=node_name(graph, node))
    if len(shown) < len(messages):
        part = _("These are the {n} most attended of its {all:,} messages.", n=len(shown), all=len(messages))
        caption = join_sentences(caption, part)
    network = Chart(
        "neighbourhood", _network_figure(graph, placement, chosen, shown), caption, network=(graph, placement)
    )

    heads = [_("Head {head}", head=head + 1) for head in range(chosen.all_heads.shape[1])]
    columns = zip(senders, gcn_weights.tolist(), chosen.all_heads[messages].tolist(), strict=True)
    rows = [[graph.ids[sender], weight, *coefficients] for sender, weight, coefficients in columns]
    coefficients = Chart(
        "attention",
        _coefficients_figure(graph, chosen, shown, gcn_weights[:_MAX_SENDERS]),
        _("Attention is learnt and sums to 1. A GCN's weights are fixed by the graph."),
        (Table([_("Sender"), "GCN", *heads], rows),),
    )
    shares = AttentionShares.of(attention, chosen.coefficients, np.asarray(graph.labels))
    average = Chart("attention-shares", _shares_figure(shares), sentences.describe_shares(shares))
    return [network, coefficients, average]


def _network_figure(graph: Graph, placement: Placement, chosen: ChosenHead, messages: Array) -> PlotlyDict:
    marks = [KeyEntry(_("attention"), _COLOUR, symbol="square")]
    network = network_with_key(graph, placement, placement.nodes[0], marks, share=0.4)
    network.draw_edges(faint=True)
    position_of = {node: position for position, node in enumerate(placement.nodes.tolist())}
    coefficients = chosen.coefficients[messages]
    for sender, coefficient in zip(chosen.attention.senders[messages].tolist(), coefficients, strict=True):
        width = round(0.5 + (_MAX_EDGE_WIDTH - 0.5) * float(coefficient / coefficients.max()), 1)
        network.draw_edge(position_of[sender], 0, width, _COLOUR)
    network.draw_nodes(0, pick="node")
    return network.panel.builder.figure()


def _coefficients_figure(graph: Graph, chosen: ChosenHead, messages: Array, gcn_weights: Array) -> PlotlyDict:
    attention = chosen.attention
    labels = []
    for sender, receiver in zip(attention.senders[messages], attention.receivers[messages], strict=True):
        labels.append(_("Itself") if sender == receiver else escape_label(node_name(graph, sender)))
    panel = _paired_bars_panel(0.33, chosen.title, labels)
    _add_paired_bars(panel, chosen.coefficients[messages], gcn_weights, _("GCN weight"))
    n_heads = chosen.all_heads.shape[1]
    if n_heads > 1 and not chosen.head:
        panel.add(
            name=_("One head"),
            x=to_json_list(chosen.all_heads[messages].ravel(), 4),
            y=to_json_list(np.arange(len(messages)).repeat(n_heads) - 0.19),
            mode="markers",
            marker={"size": 4, "color": theme.INK},
            showlegend=True,
        )
    return panel.builder.figure()


def _shares_figure(shares: AttentionShares) -> PlotlyDict:
    labels = [_(_SENDER_KINDS[kind]) for kind in shares.attention]
    panel = _paired_bars_panel(0.27, _("All labelled nodes"), labels)
    panel.xaxis["tickformat"] = ".0%"
    attention, mean = (np.array(list(values.values())) for values in (shares.attention, shares.mean))
    _add_paired_bars(panel, attention, mean, _("Plain mean"))
    return panel.builder.figure()


def _paired_bars_panel(share: float, title: str, labels: list[str]) -> Panel:
    builder = FigureBuilder(share, HEIGHT, (8, 18, 26, 72))
    builder.show_legend()
    rows = list(range(len(labels)))
    yaxis = {"tickvals": rows, "ticktext": labels, "showgrid": False, "automargin": True, "fixedrange": True}
    panel = builder.add_panel(
        title=title, xaxis={"rangemode": "tozero", "nticks": 4, "tickangle": 0}, yaxis=yaxis
    )
    panel.yaxis["range"] = [max(len(labels), 4) - 0.5, -0.5]
    return panel


def _add_paired_bars(panel: Panel, attention: Array, others: Array, others_name: str) -> None:
    pairs = [(_("Attention"), attention, _COLOUR, -0.38), (others_name, others, theme.EDGE, 0)]
    for name, values, colour, offset in pairs:
        panel.add(
            "bar",
            name=name,
            orientation="h",
            x=to_json_list(values),
            y=list(range(len(values))),
            width=0.38,
            offset=offset,
            marker={"color": colour},
            showlegend=True,
            hovertemplate="%{x:.3f}<extra></extra>",
        )
