"""The question, the controls and the clicks of the view that explains a prediction."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Graph
from gcn_core.graphs.structure import hops_to, undirected_adjacency
from gcn_core.learning.explanation.effects import nearest_first
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, MultiSelect, Select, Toggle
from gcn_core.lessons.common.specs import Controls, Topic
from gcn_core.lessons.train.settings import MAX_TAKEN_AWAY, TrainSettings
from gcn_core.lessons.train.why.effects_view import CLICKED_EDGE, CLICKED_FEATURE
from gcn_core.lessons.train.why.names import edge_name, feature_name
from gcn_core.lessons.train.why.selection import (
    chosen_change,
    chosen_layer_and_head,
    explained_node,
    heads_by_layer,
)
from gcn_core.text.translation import N_, _

#: A menu lists at most so many of the nearest edges, and so many features.
_MAX_LISTED = 150
_NOISY_GRAPH = "noisy-neighbours"
_TOPICS = {
    "effects": Topic(N_("Why does the model predict this class for this node?"), ("explanation",)),
    "attention": Topic(N_("Which neighbours does a trained GAT attend to?"), ("attention",)),
    "new": Topic(N_("Can a trained model classify a node that it has never seen?"), ("inductive",)),
}


def topic(settings: TrainSettings) -> Topic:
    """Return the question that the view answers."""
    return _TOPICS[settings.node_lens]


def sidebar(context: ViewContext[TrainSettings]) -> Controls:
    """Yield the choice of layer and head, if attention is shown."""
    if context.settings.node_lens == "attention":
        yield from _attention_controls(context)


def more(context: ViewContext[TrainSettings]) -> Controls:
    """Yield the menus that do from the keyboard what a click on an edge or a bar does."""
    settings = context.settings
    if settings.node_lens == "effects" and not settings.setups()[0].reuse_problem:
        yield from _what_if_controls(context)


def handle_click(settings: TrainSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Take the clicked edge or feature away, or put it back. A click on a node chooses that node."""
    for clicked, setting in ((CLICKED_EDGE, "without_edges"), (CLICKED_FEATURE, "without_features")):
        if clicked in changes:
            return {setting: tuple(sorted(set(getattr(settings, setting)) ^ {int(changes[clicked])}))}
    return changes


def _what_if_controls(context: ViewContext[TrainSettings]) -> Controls:
    graph = context.graph
    node = explained_node(context)
    change = chosen_change(context)
    yield Toggle("show_effects", _("Show the effects"), help=_("Switch this off to guess them first."))
    hint = _("What if they were not there? You can also click an edge, or a bar.")
    edges = _edge_choices(graph, node, change.edges)
    yield MultiSelect(
        "without_edges", _("Remove edges"), edges, MAX_TAKEN_AWAY, value=list(change.edges), help=hint
    )
    hint = _("A feature that is switched off is 0 at every node. You can also click its bar.")
    features = _feature_choices(graph, node, change.features)
    yield MultiSelect(
        "without_features",
        _("Switch off features"),
        features,
        MAX_TAKEN_AWAY,
        value=list(change.features),
        help=hint,
    )


def _edge_choices(graph: Graph, node: int, chosen: tuple[int, ...]) -> dict[int, str]:
    senders, receivers, _weights = graph.edge_list()
    hops = hops_to(undirected_adjacency(graph), np.array([node]), limit=2)
    is_near = np.isfinite(np.minimum(hops[senders], hops[receivers])) & (senders != receivers)
    edges = np.flatnonzero(is_near)
    nearest = nearest_first(edges, hops[senders[edges]], hops[receivers[edges]])[:_MAX_LISTED]
    return {edge: edge_name(graph, senders[edge], receivers[edge]) for edge in [*nearest.tolist(), *chosen]}


def _feature_choices(graph: Graph, node: int, chosen: tuple[int, ...]) -> dict[int, str]:
    """List all features or, if there are many, those that the node and its neighbours have."""
    columns = list(range(graph.inputs.shape[1]))
    if len(columns) > _MAX_LISTED:
        nodes = [node, *graph.adjacency[[node]].indices]
        columns = list(dict.fromkeys(graph.inputs[nodes].indices.tolist()))[:_MAX_LISTED]
    return {column: feature_name(graph, column) for column in sorted({*columns, *chosen})}


def _attention_controls(context: ViewContext[TrainSettings]) -> Controls:
    settings = context.settings
    heads = heads_by_layer(settings.setups()[0], context.graph)
    if heads:
        layer, head = chosen_layer_and_head(settings, heads)
        layers = {k: str(k) for k in range(1, len(heads) + 1)}
        yield Select("attention_layer", _("Layer"), layers, value=layer, translate=False)
        if heads[layer - 1] > 1:
            choices = {0: _("Mean of all heads")} | {k: str(k) for k in range(1, heads[layer - 1] + 1)}
            hint = _("A layer computes several sets of coefficients side by side. Each is called a head.")
            yield Select("attention_head", _("Head"), choices, value=head, translate=False, help=hint)


def toolbar(context: ViewContext[TrainSettings]) -> Controls:
    """Yield the buttons that lead on from what is shown."""
    settings = context.settings
    if settings.node_lens == "effects" and chosen_change(context):
        yield Button(_("Put everything back"), {"without_edges": (), "without_features": ()})
    if settings.node_lens != "attention":
        return
    has_attention = bool(heads_by_layer(settings.setups()[0], context.graph))
    if not has_attention or (settings.recipe != "gat" and settings.graph != _NOISY_GRAPH):
        hint = _("Trains a GAT with the settings of its paper.")
        yield Button(_("Train the paper's GAT"), {"recipe": "gat", "model": None}, help=hint)
    elif settings.graph != _NOISY_GRAPH:
        hint = _("Opens a generated graph on which attention matters.")
        changes = {"graph": _NOISY_GRAPH, "recipe": "tutorial", "model": "gat"}
        yield Button(_("Try noisy neighbours"), changes, help=hint)
