"""The Message passing page's findings, put into words."""

from collections.abc import Sequence

from gcn_core.graphs.graph import Array
from gcn_core.lessons.message_passing.findings import GcnComparison, RaceResult, Reach, Senders
from gcn_core.lessons.message_passing.race import WIDTH
from gcn_core.maths.message_passing import LayerRule
from gcn_core.text.notation import format_decimal, format_vector
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

_GCN_COMPARISONS = {
    "gcn": N_("On this graph, that is exactly a GCN layer."),
    "matrix": N_("A GCN layer has the same form, but weights the messages by Â with sym and self-loops."),
    "message": N_("Unlike a GCN, this layer computes each message from both ends of its edge."),
    "aggregate": N_("Unlike a GCN, this layer lets the messages themselves decide how much each one counts."),
    "update": N_(
        "Unlike a GCN, this layer updates through gates, which decide how much of the old value stays."
    ),
}
_MESSAGE_CAPTIONS = {
    "copy": N_("Each sender's message, a yellow square, is a copy of its own features."),
    "linear": N_("Each sender's message, a yellow square, is its features times a matrix M."),
    "mlp": N_(
        "Each sender's message, a yellow square, is computed by an MLP from both nodes' features and the "
        "edge's weight."
    ),
}


def describe_layer(
    senders: Senders, comparison: GcnComparison, name: str, aggregate: Array, output: Array
) -> str:
    """Say what the layer does for the named node, and whether it is a GCN layer."""
    if senders.count:
        steps = ngettext(
            "Node {name} receives {n:,} message, which gives the aggregate {aggregate}, and updates its "
            "embedding to {output}.",
            "Node {name} receives {n:,} messages, aggregates them into the single vector {aggregate}, and "
            "updates its embedding to {output}.",
            senders.count,
            name=name,
            aggregate=format_vector(aggregate),
            output=format_vector(output),
        )
    else:
        steps = _(
            "Node {name} receives no messages, so its aggregate is 0 and its new embedding is {output}.",
            name=name,
            output=format_vector(output),
        )
    return join_sentences(steps, _(_GCN_COMPARISONS[comparison.kind]))


def describe_stages(
    senders: Senders, rule: LayerRule, name: str, aggregate: Array, output: Array
) -> list[str]:
    """Return the captions of the start, the messages, the aggregate and the update, for the named node."""
    if not senders.count:
        return [
            _("No edge leads to node {name}, not even a self-loop.", name=name),
            _("So no message is sent to it."),
            _("With no messages, the aggregate is 0."),
            _("The update is applied to that aggregate all the same."),
        ]
    ends_with_relu = rule.update == "linear" and rule.activation == "relu"
    if ends_with_relu and aggregate.any() and not output.any():
        update = _("The update gives 0 here, because no entry is positive and ReLU sets all others to 0.")
    else:
        update = _("The update turns the aggregate into the new embedding. All nodes use the same weights.")
    return [
        _describe_senders(senders, name),
        _(_MESSAGE_CAPTIONS[rule.message]),
        _("Aggregation combines the messages into one vector, which does not depend on their order."),
        update,
    ]


def _describe_senders(senders: Senders, name: str) -> str:
    if senders.includes_itself:
        return ngettext(
            "The only orange edge into node {name} is its own self-loop.",
            "The orange edges lead to node {name} from {n:,} senders, including itself.",
            senders.count,
            name=name,
        )
    return ngettext(
        "The orange edge leads to node {name} from its only sender.",
        "The orange edges lead to node {name} from {n:,} senders.",
        senders.count,
        name=name,
    )


def describe_omitted_senders(senders: Senders, n_listed: int) -> str:
    """Say so if the table or the picture leaves out some senders."""
    sentences = []
    if n_listed < senders.count:
        in_table = _(
            "The table lists {listed} of the {all:,} senders, and its last line adds up the others.",
            listed=n_listed,
            all=senders.count,
        )
        sentences.append(in_table)
    if senders.drawn < senders.count:
        in_picture = _(
            "Only {drawn} of the {all:,} senders are drawn.", drawn=senders.drawn, all=senders.count
        )
        sentences.append(in_picture)
    return join_sentences(*sentences)


def describe_receptive_field(reaches: Sequence[Reach], name: str, n_nodes: int) -> str:
    """Say how far the named node's receptive field extends. ``reaches`` are those of 0, 1, 2, … layers."""
    reaches = reaches[1:]
    if not reaches[-1].nodes:
        return _(
            "After {n} layers, no node's features reach node {name} any more.",
            n=reaches[-1].layers,
            name=name,
        )
    whole = next((reach for reach in reaches if reach.nodes == n_nodes), None)
    if whole is not None:
        conclusion = ngettext(
            "After {n} layer, every node of the graph can affect node {name}.",
            "After {n} layers, every node of the graph can affect node {name}.",
            whole.layers,
            name=name,
        )
    else:
        conclusion = _(
            "Even after {n} layers, only {some:,} of the graph's {all:,} nodes can affect node {name}.",
            n=reaches[-1].layers,
            some=reaches[-1].nodes,
            all=n_nodes,
            name=name,
        )
    if whole is reaches[0]:
        return join_sentences(conclusion, _("The nodes that it depends on are called its receptive field."))
    if whole is not None:
        reaches = reaches[: whole.layers]
    sizes = _(
        "Its receptive field, the set of nodes that it depends on, has {sizes} nodes after {layers} layers.",
        sizes=join_with_and([f"{reach.nodes:,}" for reach in reaches]),
        layers=join_with_and([str(reach.layers) for reach in reaches]),
    )
    return join_sentences(conclusion, sizes)


def describe_reach(reach: Reach, name: str, n_nodes: int) -> str:
    """Say on how many of the graph's nodes the named node depends."""
    dependence = ngettext(
        "After {n} layer, node {name} depends on {some:,} of the graph's {all:,} nodes.",
        "After {n} layers, node {name} depends on {some:,} of the graph's {all:,} nodes.",
        reach.layers,
        name=name,
        some=reach.nodes,
        all=n_nodes,
    )
    sentences = [dependence]
    if reach.nodes > 1:
        sentences.append(_("A stronger blue means more influence."))
    if reach.drawn < reach.nodes:
        sentences.append(_("Only {drawn} of those nodes are drawn.", drawn=reach.drawn))
    return join_sentences(*sentences)


def describe_race(result: RaceResult) -> str:
    """Say whether the sparse product is the fastest, and how long the other two take in comparison."""
    if min(result.loop_ratio, result.dense_ratio) > 1:
        conclusion = _("On large graphs a sparse matrix product, which skips the zeros of Â, is fastest.")
    else:
        conclusion = _(
            "In this measurement the sparse matrix product, which skips the zeros of Â, was not the fastest."
        )
    ratios = _(
        "At {nodes:,} nodes, a Python loop takes {loop} times as long, and a dense product {dense} times as "
        "long.",
        nodes=result.nodes,
        loop=format_decimal(result.loop_ratio, digits=2),
        dense=format_decimal(result.dense_ratio, digits=2),
    )
    return join_sentences(conclusion, ratios)


def describe_race_method(result: RaceResult) -> str:
    """Say how the race was measured, and how well the three results agree."""
    return _(
        "Measured on this machine, on random graphs of mean degree 8 with {width} features. Only the sparse "
        "product is run beyond {nodes:,} nodes. The three results differ by at most {difference}.",
        width=WIDTH,
        nodes=result.nodes,
        difference=format_decimal(result.difference, digits=1),
    )
