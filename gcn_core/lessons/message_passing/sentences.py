"""The Message passing page's findings, put into words."""

from gcn_core.graphs.graph import Array
from gcn_core.lessons.message_passing.findings import GcnComparison, RaceResult, Reach, Senders
from gcn_core.lessons.message_passing.race import WIDTH
from gcn_core.maths.message_passing import LayerRule
from gcn_core.text.notation import format_decimal, format_vector
from gcn_core.text.translation import N_, _, join_sentences, ngettext

_GCN_COMPARISONS = {
    "gcn": N_("On this graph, these choices make a GCN layer."),
    "matrix": N_(
        "This has the form of a GCN layer, but not its weights: a GCN aggregates with sym and self-loops."
    ),
    "message": N_("Unlike a GCN, this makes each message from both ends of its edge."),
    "aggregate": N_("Unlike a GCN, this lets the messages themselves decide how much each one counts."),
    "update": N_("Unlike a GCN, this updates through gates, which decide how much of the old value stays."),
}
_MESSAGE_CAPTIONS = {
    "copy": N_("Each of them makes a message: a copy of its own features."),
    "linear": N_("Each of them makes a message: its features times a matrix M."),
    "mlp": N_("Each of them makes a message: a small network reads both ends of the edge, and its weight."),
}


def describe_gcn_comparison(comparison: GcnComparison) -> str:
    """Say whether the chosen layer is a GCN layer, and if not, how it differs."""
    return _(_GCN_COMPARISONS[comparison.kind])


def describe_stages(
    senders: Senders, rule: LayerRule, name: str, aggregate: Array, output: Array
) -> list[str]:
    """Return the captions of the start, the messages, the aggregate and the update, for the named node."""
    result = _("Node {name} now holds {output}.", name=name, output=format_vector(output))
    if not senders.count:
        return [
            _("Node {name} hears from no node, and has no self-loop.", name=name),
            _("So no message is made for it."),
            _("With no messages, the aggregate is 0."),
            result,
        ]
    ends_with_relu = rule.update == "linear" and rule.activation == "relu"
    if ends_with_relu and aggregate.any() and not output.any():
        remark = _("Nothing in it was above 0, which is all that ReLU lets through.")
    else:
        remark = _("Every node does the same at once, with the same weights.")
    return [
        _describe_senders(senders, name),
        _(_MESSAGE_CAPTIONS[rule.message]),
        _("The messages become one vector, {total}, whatever their order.", total=format_vector(aggregate)),
        join_sentences(result, remark),
    ]


def _describe_senders(senders: Senders, name: str) -> str:
    if senders.includes_itself:
        return ngettext(
            "Node {name} hears only from itself.",
            "Node {name} hears from {n:,} nodes, itself among them.",
            senders.count,
            name=name,
        )
    return ngettext(
        "Node {name} hears from {n:,} node.", "Node {name} hears from {n:,} nodes.", senders.count, name=name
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
            "The picture holds only {drawn} of the {all:,} senders.", drawn=senders.drawn, all=senders.count
        )
        sentences.append(in_picture)
    return join_sentences(*sentences)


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
        sentences.append(_("Darker nodes count more."))
    if reach.drawn < reach.nodes:
        sentences.append(_("The picture holds only {drawn} of them.", drawn=reach.drawn))
    return join_sentences(*sentences)


def describe_race(result: RaceResult) -> str:
    """Say how much slower than the sparse product the other two implementations are."""
    return _(
        "Measured on this machine, on random graphs of mean degree 8 with {width} features. At {nodes:,} "
        "nodes, the largest size that all three run, the loop takes {loop} times as long as the sparse "
        "product, and the dense product {dense} times. The results differ by at most {difference}.",
        width=WIDTH,
        nodes=result.nodes,
        loop=format_decimal(result.loop_ratio, digits=2),
        dense=format_decimal(result.dense_ratio, digits=2),
        difference=format_decimal(result.difference, digits=1),
    )
