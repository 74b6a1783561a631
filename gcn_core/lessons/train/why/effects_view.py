"""The picture of an explanation: the node's neighbourhood, the effects as bars, and the probabilities."""

import numpy as np
from scipy.sparse import csgraph

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    TextRole,
    escape_label,
    to_json_list,
)
from gcn_core.figures.classes import class_key_entries, class_palette
from gcn_core.figures.keys import KeyEntry, add_key, key_height
from gcn_core.figures.network import NetworkPanel
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.graphs.structure import undirected_adjacency
from gcn_core.learning.explanation.effects import Change, EdgeNumbers, Effects
from gcn_core.lessons.common.context import position_in
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.findings import WhatIf
from gcn_core.lessons.train.why.names import class_name, edge_name, feature_name
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _, join_sentences

HEIGHT = 410
#: A graph of up to this many nodes is drawn whole, and of a larger one about so many are drawn.
MAX_WHOLE_NODES = 40
_PART_NODES = 16
#: So many edges, and as many features, get a bar. So many classes do.
_BARS = 5
_CLASS_BARS = 4
_MAX_EDGE_WIDTH = 8
#: A click on an edge or a feature sends its number under one of these names. ``controls.py`` reads them.
CLICKED_EDGE = "clicked_edge"
CLICKED_FEATURE = "clicked_feature"


def effects_view(
    graph: Graph, effects: Effects, what_if: WhatIf | None, whole: Placement | None = None
) -> View:
    """Show why a node gets its prediction. With ``whole``, all nodes are drawn, in those places."""
    change = Change() if what_if is None else what_if.change
    placement = whole or _strongest_part(graph, effects, change)
    network = Chart(
        "neighbourhood",
        _network_figure(graph, placement, effects, change),
        join_sentences(_("A thicker edge has a larger effect."), sentences.describe_tried_edges(effects)),
        network=(graph, placement),
    )
    bars = Chart(
        "effects",
        _bars_figure(graph, effects, change),
        _("Both are in percentage points of the predicted class's probability."),
        _tables(graph, effects),
    )
    after = None if what_if is None else np.nan_to_num(what_if.after)
    title = _("Predicted probabilities")
    prediction = Chart("prediction", probability_figure(graph, effects.probabilities, after, title))
    method = _(
        "An edge's effect is exact: the edge is removed and the model is run again, degrees included. A "
        "feature's is an estimate, its gradient times its value over all nodes."
    )
    if graph.features is None and len(effects.features):
        example = feature_name(graph, effects.features[0])
        method = join_sentences(
            method, _("With X = I, {name} is the feature that only that node has.", name=example)
        )
    answer = sentences.describe_explanation(effects, graph)
    notes = [sentences.describe_truth(effects, graph), sentences.describe_unused_edges(effects)]
    if what_if is not None:
        unchanged = _("The model is not retrained, and the graph is not edited.")
        answer = join_sentences(sentences.describe_what_if(what_if, graph, effects.node), unchanged)
        notes = [sentences.describe_sum_of_effects(what_if)]
    spare = ("prediction",) if what_if is None else ()
    return View([[network, bars, prediction]], notes=notes, footnotes=[method], answer=answer, spare=spare)


def view_without_effects(graph: Graph, effects: Effects, whole: Placement | None) -> View:
    """Show the same neighbourhood and the prediction, and leave the effects to be guessed."""
    placement = whole or _strongest_part(graph, effects, Change())
    network = network_with_key(graph, placement, effects.node, marks=[], share=0.46)
    network.draw_edges()
    network.draw_nodes(network.focus, pick="node")
    prediction = sentences.describe_prediction(effects, graph)
    probabilities = probability_figure(graph, effects.probabilities, None, _("Predicted probabilities"))
    charts = [
        Chart("neighbourhood", network.panel.builder.figure(), prediction),
        Chart("prediction", probabilities),
    ]
    return View([charts], answer=join_sentences(prediction, sentences.describe_truth(effects, graph)))


def _strongest_part(graph: Graph, effects: Effects, change: Change) -> Placement:
    """Place the ends of the edges that matter most, with the nodes on their way to the explained one."""
    _order, parents = csgraph.breadth_first_order(undirected_adjacency(graph), effects.node)
    is_own = (effects.senders == effects.node) | (effects.receivers == effects.node)
    has_bar = np.arange(len(effects.edges)) < _BARS
    is_removed = np.isin(effects.edges, change.edges)
    nodes = {effects.node: None}
    for edge in np.lexsort((~is_own, ~is_removed, ~has_bar)):
        if len(nodes) >= _PART_NODES and not has_bar[edge]:
            break
        for end in (int(effects.senders[edge]), int(effects.receivers[edge])):
            node = end
            while node >= 0 and node not in nodes:  # A node without a parent has a negative one.
                nodes[node] = None
                node = int(parents[node])
    if len(nodes) == 1:  # No edge matters, but a click on a neighbour should still lead on.
        nodes |= dict.fromkeys(np.flatnonzero(parents == effects.node)[:_PART_NODES].tolist())
    drawn = np.array(list(nodes))
    return Placement(drawn, layout_of(graph, drawn))


def network_with_key(
    graph: Graph,
    placement: Placement,
    node: int,
    marks: list[KeyEntry],
    share: float,
    title: str = "",
    selected: str = "",
) -> NetworkPanel:
    """Start the figure of a node's neighbourhood, above a key to the classes and to these marks.

    ``title`` and ``selected``, which is what the key calls the node, replace the usual ones.
    """
    builder = FigureBuilder(share, HEIGHT, (8, 8, 26, 2))
    key = builder.add_panel(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    labels = np.full(1, NO_LABEL) if graph.labels is None else graph.labels[placement.nodes]
    classes = [entry for label, entry in enumerate(class_key_entries(graph)) if label in labels]
    if NO_LABEL in labels:
        classes.append(KeyEntry(_("no label"), theme.NODE))
    halo = KeyEntry(selected or _("selected node"), theme.HIGHLIGHT, outline_width=3, symbol="circle-open")
    groups = [classes, [halo, *marks]]
    key_share = key_height(groups, key.width) / key.height
    key.yaxis["domain"] = [0, key_share]
    add_key(key, groups)
    title = title or _("Neighbourhood, by true class")
    focus = position_in(placement, node)
    return NetworkPanel.create(builder, graph, placement, y=(key_share + 0.01, 1), title=title, focus=focus)


def _network_figure(graph: Graph, placement: Placement, effects: Effects, change: Change) -> PlotlyDict:
    marks = [
        KeyEntry(_("pushes"), _colour_of(1), symbol="square"),
        KeyEntry(_("holds back"), _colour_of(-1), symbol="square"),
    ]
    if change.edges:
        marks.append(KeyEntry(_("removed"), theme.INK, symbol="x"))
    network = network_with_key(graph, placement, effects.node, marks, share=0.46)
    network.draw_edges(faint=True)

    senders, receivers, _weights = graph.subgraph(placement.nodes).edge_list()
    is_loop = senders == receivers
    senders, receivers = senders[~is_loop], receivers[~is_loop]
    edges = EdgeNumbers(graph).of(placement.nodes[senders], placement.nodes[receivers]).tolist()
    effect_of = dict(zip(effects.edges.tolist(), effects.edge_effects.tolist(), strict=True))
    largest = abs(effects.edge_effects).max(initial=0) or 1
    hover_texts = []
    for edge, sender, receiver in zip(edges, senders, receivers, strict=True):
        effect = effect_of.get(edge, 0.0)
        if abs(effect) >= largest / 50:
            width = round(1 + (_MAX_EDGE_WIDTH - 1) * abs(effect) / largest, 1)
            dash = "dot" if edge in change.edges else "solid"
            network.draw_edge(sender, receiver, width, _colour_of(effect), dash)
        name = edge_name(graph, placement.nodes[sender], placement.nodes[receiver])
        hover_texts.append(escape_label(f"{name}: {_format_points(effect)}" if edge in effect_of else name))

    # A mark on each edge takes the clicks. It is off the middle of an arrow, which may have an opposite.
    along = 0.4 if graph.directed else 0.5
    x, y = ((1 - along) * network.points[senders] + along * network.points[receivers]).T
    colours = [theme.INK if edge in change.edges else theme.TRANSPARENT for edge in edges]
    network.panel.add(
        x=to_json_list(x),
        y=to_json_list(y),
        mode="markers",
        marker={"symbol": "x", "size": 13, "color": colours},
        hoverinfo="text",
        hovertext=hover_texts,
        meta={"row": CLICKED_EDGE, "rows": edges},
    )
    network.draw_nodes(network.focus, pick="node")
    return network.panel.builder.figure()


def _bars_figure(graph: Graph, effects: Effects, change: Change) -> PlotlyDict:
    builder = FigureBuilder(0.31, HEIGHT, (8, 8, 26, 4))
    shown = slice(_BARS)
    edge_ends = zip(effects.senders[shown], effects.receivers[shown], strict=True)
    edge_names = [edge_name(graph, sender, receiver) for sender, receiver in edge_ends]
    edge_values = effects.edge_effects[shown]
    features = effects.features[shown]
    feature_names = [feature_name(graph, column) for column in features]
    feature_values = effects.contributions[features]
    limit = abs(np.concatenate([edge_values, feature_values])).max(initial=0) or 1

    panel = _bars_panel(builder, (0.55, 1), _("Effect of an edge"), limit)
    _add_bars(panel, CLICKED_EDGE, effects.edges[shown], edge_names, edge_values, change.edges)
    panel = _bars_panel(builder, (0, 0.45), _("Feature: gradient × input"), limit)
    _add_bars(panel, CLICKED_FEATURE, features, feature_names, feature_values, change.features)
    return builder.figure()


def _bars_panel(builder: FigureBuilder, y: tuple[float, float], title: str, limit: float) -> Panel:
    panel = builder.add_panel(y=y, title=title, xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    panel.set_ranges((0, limit), (_BARS - 0.65, -0.75))
    return panel


def _add_bars(
    panel: Panel, click_name: str, items: Array, names: list[str], values: Array, removed: tuple[int, ...]
) -> None:
    """Add a line for each item: its name and its value, above a bar of the value's size."""
    right = panel.xaxis["range"][1]
    if not len(items):
        panel.add_text([right / 2], [1], [_("None has any effect.")], colour=theme.MUTED)
        return
    rows = np.arange(len(items))
    is_removed = np.isin(items, removed)
    labels = [escape_label(name) for name in names]
    texts = [f"✕ {label}" if is_gone else label for label, is_gone in zip(labels, is_removed, strict=True)]
    panel.add_text(np.zeros(len(rows)), rows - 0.33, texts, at="middle right", role=TextRole.NAMES)
    panel.add_text(
        np.full(len(rows), 0.999 * right), rows - 0.33, list(map(_format_points, values)), at="middle left"
    )
    bar: PlotlyDict = {"orientation": "h", "y": rows.tolist()}
    marker = {"color": list(map(_colour_of, values)), "opacity": np.where(is_removed, 0.3, 1).tolist()}
    panel.add("bar", name="size", x=to_json_list(abs(values)), width=0.26, offset=-0.04, marker=marker, **bar)
    # An unseen bar over the whole line takes the clicks.
    panel.add(
        "bar",
        x=[right] * len(rows),
        width=0.95,
        offset=-0.65,
        marker={"color": theme.TRANSPARENT},
        hoverinfo="none",
        meta={"row": click_name, "rows": items.tolist()},
        **bar,
    )


def probability_figure(graph: Graph, before: Array, after: Array | None, title: str) -> PlotlyDict:
    """Draw the likeliest classes, each with its probability and with what that would be after a change."""
    highest = before if after is None else np.maximum(before, after)
    likely = np.argsort(-highest, kind="stable")[:_CLASS_BARS]
    likely = likely[np.argsort(-before[likely], kind="stable")]
    rows = np.arange(len(likely))
    colours = [class_palette(graph)[label] for label in likely]

    builder = FigureBuilder(0.23, HEIGHT, (8, 8, 26, 4))
    panel = builder.add_panel(title=title, xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    panel.set_ranges((0, 1), (_CLASS_BARS - 0.4, -0.5))
    names = [f"<b>{escape_label(class_name(graph, label))}</b>" for label in likely]
    panel.add_text(np.zeros(len(rows)), rows - 0.32, names, at="middle right", role=TextRole.NAMES)

    def add_probabilities(name: str, values: Array, shift: float, texts: list[str], pattern: str) -> None:
        panel.add_text(np.zeros(len(rows)), rows + shift - 0.12, texts, at="middle right")
        marker = {"color": colours, "pattern": {"shape": pattern, "solidity": 0.6, "size": 6}}
        y = to_json_list(rows + shift + 0.04)
        panel.add(
            "bar",
            name=name,
            orientation="h",
            x=to_json_list(values),
            y=y,
            width=0.11,
            offset=-0.055,
            marker=marker,
        )

    texts = [sentences.format_probability(probability) for probability in before[likely]]
    add_probabilities("probability", before[likely], 0, texts, pattern="")
    if after is not None:
        texts = [
            _("What if: {probability}", probability=sentences.format_probability(p)) for p in after[likely]
        ]
        add_probabilities("what if", after[likely], 0.33, texts, pattern="/")
    return builder.figure()


def _tables(graph: Graph, effects: Effects) -> tuple[Table, ...]:
    columns = zip(effects.senders, effects.receivers, effects.edge_effects.tolist(), strict=True)
    edge_rows = [[graph.ids[sender], graph.ids[receiver], effect] for sender, receiver, effect in columns]
    feature_rows = [[feature_name(graph, i), float(effects.contributions[i])] for i in effects.features]
    return (
        Table(["source", "target", _("Effect of an edge")], edge_rows, title=_("Edges")),
        Table([_("Feature"), _("Feature: gradient × input")], feature_rows, title=_("Features")),
    )


def _colour_of(effect: float) -> str:
    return theme.ACCENT if effect >= 0 else theme.HIGHLIGHT


def _format_points(effect: float) -> str:
    """Format a change of a probability in percentage points, with its sign."""
    points = 100 * effect
    text = f"{abs(points):.1f}" if abs(points) >= 0.1 else format_decimal(abs(points), digits=1)
    if not points:
        return text
    return f"+{text}" if points > 0 else f"−{text}"
