"""Parts of prompts and answer keys that several questions share."""

from collections.abc import Callable
from typing import NamedTuple

from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.questions.question import AnswerKey, Mistake, QuestionContext
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.text.translation import N_, _, join_sentences

#: Says what each normalisation does, for a student who has applied it by mistake.
_WRONG_NORMALISATION_HINTS = {
    "sum": N_("You have not divided by any degree."),
    "row": N_("You have divided only by the degree of the receiver, which is the row's node."),
    "col": N_("You have divided only by the degree of the sender, which is the column's node."),
    "both": N_("You have divided by both degrees, without a square root."),
    "sym": N_("You have divided by the square roots of both degrees."),
}


class Divisor(NamedTuple):
    """A node's degree by which an entry of Â is divided, either whole or under a square root."""

    node: int
    degree: float
    is_root: bool


def entry_divisors(operator: Operator, i: int, j: int) -> list[Divisor]:
    """Return the degrees by which entry (i, j) of Â is divided. The receiver's comes before the sender's."""
    normalisation = NORMALISATIONS[operator.norm]
    divisors = []
    if normalisation.receiver_power:
        divisors.append(Divisor(i, operator.degrees[i], is_root=normalisation.receiver_power < 1))
    if normalisation.sender_power:
        divisors.append(Divisor(j, operator.sender_degrees[j], is_root=normalisation.sender_power < 1))
    return divisors


def mistaken_operators(context: QuestionContext) -> list[Mistake]:
    """Return the dense matrices, of shape (nodes, nodes), that common mistakes give in place of Â."""
    view = context.after
    norm = view.settings.norm
    loops = view.settings.loops
    if not loops:
        loops_hint = _("You have counted the node itself. Here only its neighbours send it a message.")
    elif norm == "sum":
        loops_hint = _("You have left out the self-loop: a node also sends a message to itself.")
    else:
        loops_hint = _(
            "You have left out the self-loops, which add 1 to every node's degree and a message from itself."
        )
    transposed_hint = _(
        "You have swapped row and column. The row is the receiving node, and the column is the sender."
    )
    mistakes = [
        Mistake(view.operator_for(norm, not loops).matrix.toarray(), loops_hint),
        Mistake(view.operator.matrix.T.toarray(), transposed_hint),
    ]
    if norm == "sum":  # A student who is asked for a plain sum does not divide by mistake.
        return mistakes

    wanted = _("The rule here is different: {rule}", rule=_(NORMALISATIONS[norm].idea))
    for other_norm, hint in _WRONG_NORMALISATION_HINTS.items():
        if other_norm != norm:
            matrix = view.operator_for(other_norm, loops).matrix.toarray()
            mistakes.append(Mistake(matrix, join_sentences(_(hint), wanted)))
    return mistakes


def describe_conventions(context: QuestionContext) -> str:
    """Return what a course's text leaves unsaid about this graph's arrows and weights."""
    weights = _("A holds each edge's weight instead of 1.") if context.graph.weighted else ""
    return join_sentences(weights, *sentences.describe_conventions(context.graph, context.after.operator))


def node_options(graph: Graph) -> dict[str, str]:
    """Return the options of a question that is answered with nodes."""
    return {name: name for name in graph.ids}


def best_node_key(
    graph: Graph,
    best: Array,
    describe: Callable[[int], str],
    *,
    if_right: str,
    if_wrong: str,
    max_described: int = 3,
) -> AnswerKey:
    """Return the key of a question that asks for the node with the most of something.

    Parameters
    ----------
    graph
        The graph whose nodes can be chosen.
    best
        The indices of the nodes that tie for first place.
    describe
        Gives a sentence on how much a node has.
    if_right, if_wrong
        The sentence that follows the description of the best nodes, and that of any other node.
    max_described
        The explanation describes at most this many of the best nodes.
    """
    descriptions = [describe(node) for node in best[:max_described]]
    return AnswerKey(
        answers=[graph.ids[node] for node in best],
        explanation=join_sentences(*descriptions, if_right),
        mistakes=[
            Mistake(name, join_sentences(describe(node), if_wrong)) for node, name in enumerate(graph.ids)
        ],
    )
