"""The Message passing page's findings, in words."""

from gcn_core.graphs.graph import Array
from gcn_core.lessons.message_passing.findings import GcnComparison, RaceResult, Reach, Senders
from gcn_core.lessons.message_passing.race import WIDTH
from gcn_core.maths.message_passing import LayerRule
from gcn_core.text.notation import format_decimal, format_vector
from gcn_core.text.translation import N_, _, join_sentences, ngettext

_KINSHIP = {
    "gcn": N_("On this graph, these choices make a GCN layer."),
    "matrix": N_(
        "This has the form of a GCN layer, but not its weights: a GCN aggregates with sym and self-loops."
    ),
    "message": N_("Unlike a GCN, this makes each message from both ends of its edge."),
    "aggregate": N_("Unlike a GCN, this lets the messages themselves decide how much each one counts."),
    "update": N_("Unlike a GCN, this updates through gates, which decide how much of the old value stays."),
}
_MESSAGES = {
    "copy": N_("Each of them makes a message: a copy of its own features."),
    "linear": N_("Each of them makes a message: its features times a matrix M."),
    "mlp": N_("Each of them makes a message: a small network reads both ends of the edge, and its weight."),
}


def describe_gcn_comparison(found: GcnComparison) -> str:
    return _(_KINSHIP[found.kind])


def describe_stages(found: Senders, rule: LayerRule, name: str, total: Array, output: Array) -> list[str]:
    """A caption for each of the four stages."""
    result = _("Node {name} now holds {output}.", name=name, output=format_vector(output))
    clipped = rule.update == "linear" and rule.activation == "relu" and not output.any() and total.any()
    last = (
        _("Nothing in it was above 0, which is all that ReLU lets through.")
        if clipped
        else _("Every node does the same at once, with the same weights.")
    )
    if not found.senders:
        start = _("Node {name} hears from no node, and has no self-loop.", name=name)
        return [start, _("So no message is made for it."), _("With no messages, the aggregate is 0."), result]
    if found.itself:
        start = ngettext(
            "Node {name} hears only from itself.",
            "Node {name} hears from {n:,} nodes, itself among them.",
            found.senders,
            name=name,
        )
    else:
        start = ngettext(
            "Node {name} hears from {n:,} node.",
            "Node {name} hears from {n:,} nodes.",
            found.senders,
            name=name,
        )
    return [
        start,
        _(_MESSAGES[rule.message]),
        _("The messages become one vector, {total}, whatever their order.", total=format_vector(total)),
        join_sentences(result, last),
    ]


def describe_omitted_senders(found: Senders, listed: int) -> str:
    return join_sentences(
        _(
            "The table lists {listed} of the {all:,} senders, and its last line adds up the others.",
            listed=listed,
            all=found.senders,
        )
        if listed < found.senders
        else "",
        _("The picture holds only {drawn} of the {all:,} senders.", drawn=found.drawn, all=found.senders)
        if found.drawn < found.senders
        else "",
    )


def describe_reach(found: Reach, name: str, nodes: int) -> str:
    depends = ngettext(
        "After {n} layer, node {name} depends on {some:,} of the graph's {all:,} nodes.",
        "After {n} layers, node {name} depends on {some:,} of the graph's {all:,} nodes.",
        found.layers,
        name=name,
        some=found.nodes,
        all=nodes,
    )
    return join_sentences(
        depends,
        _("Darker nodes count more.") if found.nodes > 1 else "",
        _("The picture holds only {drawn} of them.", drawn=found.drawn) if found.drawn < found.nodes else "",
    )


def describe_race(found: RaceResult) -> str:
    return _(
        "Measured on this machine, on random graphs of mean degree 8 with {width} features. At {nodes:,} "
        "nodes, the largest size that all three run, the loop takes {loop} times as long as the sparse "
        "product, and the dense product {dense} times. The results differ by at most {difference}.",
        width=WIDTH,
        nodes=found.nodes,
        loop=format_decimal(found.loop, 2),
        dense=format_decimal(found.dense, 2),
        difference=format_decimal(found.difference, 1),
    )
