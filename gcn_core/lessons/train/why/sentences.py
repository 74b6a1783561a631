"""An explanation's findings, put into words."""

import numpy as np

from gcn_core.graphs.graph import NO_LABEL, Graph, Role
from gcn_core.learning.explanation.effects import Change, Effects
from gcn_core.lessons.train.why.findings import (
    CLOSE_TO_MEAN,
    NEGLIGIBLE,
    AttentionShares,
    AttentionWorth,
    Strongest,
    WhatIf,
)
from gcn_core.lessons.train.why.names import class_name, edge_name, feature_name, node_name
from gcn_core.text.notation import format_distinct_from, format_percent
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

#: A change of more edges and features than this is counted, and not listed.
_MAX_LISTED = 3
#: A kind of sender is singled out if its share of the attention differs from a mean's by this much.
_NOTABLE_SHARE = 0.03
_ACCURACY_NAMES = {
    Role.TEST: N_("test accuracy"),
    Role.VALIDATION: N_("validation accuracy"),
    Role.TRAIN: N_("training accuracy"),
}
_WORTH = {
    1: N_("It helps: with a plain mean in its place, the {accuracy} falls from {own:.1%} to {mean:.1%}."),
    0: N_(
        "It makes no clear difference: the {accuracy} is {own:.1%} with it, and {mean:.1%} with a plain "
        "mean in its place."
    ),
    -1: N_("It hurts: with a plain mean in its place, the {accuracy} rises from {own:.1%} to {mean:.1%}."),
}
_MOST_GAINED = {
    "itself": N_("It moves most towards the node itself: {own:.0%} of the weight, not {mean:.0%}."),
    "same": N_("It moves most towards the node's own class: {own:.0%} of the weight, not {mean:.0%}."),
    "other": N_("It moves most towards other classes: {own:.0%} of the weight, not {mean:.0%}."),
    "unlabelled": N_("It moves most towards unlabelled nodes: {own:.0%} of the weight, not {mean:.0%}."),
}


def format_probability(probability: float) -> str:
    """Format a probability to a tenth of a per cent, and more finely if it would look like 100%.

    >>> format_probability(0.8712), format_probability(0.99996), format_probability(1e-9)
    ('87.1%', '99.996%', '0.0%')
    """
    if probability > 0.99999:
        return ">99.999%"
    if probability >= 0.9995:
        return f"{format_distinct_from(100, 100 * probability)}%"
    return f"{probability:.1%}"


def describe_explanation(effects: Effects, graph: Graph) -> str:
    """Give a node's prediction, and the edges and features that push it and hold it back the most."""
    return join_sentences(
        describe_prediction(effects, graph),
        _describe_edges(effects, graph),
        _describe_features(effects, graph),
    )


def describe_prediction(effects: Effects, graph: Graph) -> str:
    """Give a node's predicted class with its probability."""
    return _(
        "Node {node} is predicted to be “{label}”, with probability {probability}.",
        node=node_name(graph, effects.node),
        label=class_name(graph, effects.predicted),
        probability=format_probability(effects.probabilities[effects.predicted]),
    )


def _describe_edges(effects: Effects, graph: Graph) -> str:
    if not effects.n_edges_in_reach:
        return _("No edge has a bearing on that.")
    if effects.fatal_edges:
        return _(
            "Without the edge {edge} the output is not finite, so its effect is unknown. The model may "
            "divide "
            "by a degree of 0.",
            edge=edge_name(graph, *effects.fatal_edges[0]),
        )
    strongest = Strongest.of(effects.edge_effects)
    values = {}
    for role, position in (("supporting", strongest.supporting), ("opposing", strongest.opposing)):
        if position is not None:
            values[role] = edge_name(graph, effects.senders[position], effects.receivers[position])
            values[f"without_{role}"] = format_probability(effects.without_edge[position, effects.predicted])
    if strongest.supporting is None and strongest.opposing is None:
        return _("Removing any one of the tried edges changes that by less than 0.1 percentage points.")
    if strongest.opposing is None:
        return _("The edge {supporting} pushes it most ({without_supporting} without it).", **values)
    if strongest.supporting is None:
        return _("The edge {opposing} holds it back most ({without_opposing} without it).", **values)
    return _(
        "The edge {supporting} pushes it most ({without_supporting} without it), and {opposing} holds it "
        "back most ({without_opposing}).",
        **values,
    )


def _describe_features(effects: Effects, graph: Graph) -> str:
    strongest = Strongest.of(effects.contributions)
    columns = {"supporting": strongest.supporting, "opposing": strongest.opposing}
    values = {role: feature_name(graph, column) for role, column in columns.items() if column is not None}
    if not values:
        return ""
    if strongest.opposing is None:
        return _("Of the features, {supporting} pushes most.", **values)
    if strongest.supporting is None:
        return _("Of the features, {opposing} holds back most.", **values)
    return _("Of the features, {supporting} pushes most and {opposing} holds back most.", **values)


def describe_tried_edges(effects: Effects) -> str:
    """Say how many edges were removed in turn, and of how many that can matter."""
    n_tried = len(effects.edges) + len(effects.fatal_edges)
    if not effects.n_edges_in_reach:
        return ""
    if n_tried < effects.n_edges_in_reach:
        return _(
            "Only the nearest {n:,} of the {all:,} edges that can matter were tried.",
            n=n_tried,
            all=effects.n_edges_in_reach,
        )
    return ngettext(
        "The {n:,} edge that can matter was tried.", "All {n:,} edges that can matter were tried.", n_tried
    )


def describe_unused_edges(effects: Effects) -> str:
    """Point out a model that seems not to read the edges that it is given."""
    if effects.model_keeps_edges:
        return _(
            "The model seems to keep its own copy of the edges, from which none was removed. The effects "
            "cover only the edges that it reads from its input."
        )
    if not len(effects.edges) or (effects.without_edge != effects.probabilities).any():
        return ""
    return _(
        "No removal changes the output at all. A model of your own must read the edges from its input, and "
        "not keep its own copy of them."
    )


def describe_truth(effects: Effects, graph: Graph) -> str:
    """Say whether the prediction is right, if the node has a label."""
    if graph.labels is None:
        return ""
    if graph.labels[effects.node] == NO_LABEL:
        return _("This node has no label.")
    label = int(graph.labels[effects.node])
    if label == effects.predicted:
        return _("The prediction is correct.")
    return _("The prediction is wrong: the true class is “{label}”.", label=class_name(graph, label))


def describe_what_if(what_if: WhatIf, graph: Graph, node: int) -> str:
    """Say what the prediction becomes once some edges and features are taken away."""
    removed = _list_change(what_if.change, graph)
    name = node_name(graph, node)
    if not np.isfinite(what_if.after).all():
        return _("Without {removed}, the output for node {node} is not finite.", removed=removed, node=name)
    before, after = int(what_if.before.argmax()), int(what_if.after.argmax())
    values = {
        "removed": removed,
        "node": name,
        "label": class_name(graph, before),
        "before": format_probability(what_if.before[before]),
        "after": format_probability(what_if.after[after]),
    }
    if before != after:
        return _(
            "Without {removed}, the prediction for node {node} changes from “{label}” ({before}) to "
            "“{other}” ({after}).",
            other=class_name(graph, after),
            **values,
        )
    if values["before"] == values["after"]:
        return _("Without {removed}, node {node} is still predicted to be “{label}” ({after}).", **values)
    return _(
        "Without {removed}, node {node} is still predicted to be “{label}”, and the probability goes from "
        "{before} to {after}.",
        **values,
    )


def _list_change(change: Change, graph: Graph) -> str:
    if len(change.edges) + len(change.features) > _MAX_LISTED:
        counts = [
            ngettext("{n:,} edge", "{n:,} edges", len(change.edges)) if change.edges else "",
            ngettext("{n:,} feature", "{n:,} features", len(change.features)) if change.features else "",
        ]
        return join_with_and(filter(None, counts))
    senders, receivers, _weights = graph.edge_list()
    edges = [_("the edge {name}", name=edge_name(graph, senders[i], receivers[i])) for i in change.edges]
    features = [_("the feature {name}", name=feature_name(graph, column)) for column in change.features]
    return join_with_and([*edges, *features])


def describe_sum_of_effects(what_if: WhatIf) -> str:
    """Show that effects do not add up, where the removed edges are an example of that."""
    if what_if.sum_of_effects is None or not abs(what_if.sum_of_effects - what_if.effect) >= NEGLIGIBLE:
        return ""
    return _(
        "Effects do not add up: one by one these edges are worth {apart:.1f} percentage points, and "
        "together {together:.1f}.",
        apart=100 * what_if.sum_of_effects,
        together=100 * what_if.effect,
    )


def describe_attention(worth: AttentionWorth, role: Role) -> str:
    """Say whether a GAT's attention differs from a plain mean, and whether that helps on these nodes."""
    if worth.close_share is None:
        return _("No node receives two messages, so attention has nothing to choose between.")
    values = {"share": format_percent(worth.close_share), "margin": CLOSE_TO_MEAN}
    if worth.is_nearly_uniform:
        spread = _(
            "Attention is nearly uniform here: {share} of its coefficients are within {margin:.0%} of the "
            "equal weights of a plain mean.",
            **values,
        )
    else:
        spread = _(
            "Attention is uneven here: only {share} of its coefficients are within {margin:.0%} of the equal "
            "weights of a plain mean.",
            **values,
        )
    accuracy = _(_ACCURACY_NAMES[role])
    verdict = _(_WORTH[worth.sign], accuracy=accuracy, own=worth.accuracy, mean=worth.accuracy_with_mean)
    return join_sentences(spread, verdict)


def describe_shares(shares: AttentionShares) -> str:
    """Say to which kind of sender attention moves the most weight, compared with a plain mean."""
    gains = {kind: share - shares.mean[kind] for kind, share in shares.attention.items()}
    if max(map(abs, gains.values()), default=0) < _NOTABLE_SHARE:
        return _("On average, it goes where a plain mean's weight goes.")
    kind = max(gains, key=gains.__getitem__)
    return _(_MOST_GAINED[kind], own=shares.attention[kind], mean=shares.mean[kind])
