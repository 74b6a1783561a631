"""Questions about one node of a trained model: its prediction, its attention, and a node that is new."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.learning.tasks.task import training_problem
from gcn_core.lessons.questions.learning import final_runs
from gcn_core.lessons.questions.question import AnswerKey, Question, QuestionContext
from gcn_core.lessons.train.new_node.addition import Addition
from gcn_core.lessons.train.new_node.view import arrival_of
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.names import class_name, edge_name
from gcn_core.lessons.train.why.selection import explained_node, heads_by_layer
from gcn_core.lessons.train.why.views import attention_worth, effects_of
from gcn_core.text.translation import _, join_with_and

_MAX_OPTIONS = 6
#: Edges whose effects differ by less than this are equally good answers.
_TIE = 1e-4


def ask_strongest_edge(context: QuestionContext) -> Question:
    """Ask which of a node's own edges pushes its prediction most."""
    _require_network(context)
    graph = context.graph
    node = explained_node(context.after)
    senders, receivers, _weights = graph.edge_list()
    own_edges = np.flatnonzero((senders == node) != (receivers == node)).tolist()
    if not 2 <= len(own_edges) <= _MAX_OPTIONS:
        raise ExplorerError(_("This question needs a node with 2 to {most} edges.", most=_MAX_OPTIONS))
    options = {str(edge): edge_name(graph, senders[edge], receivers[edge]) for edge in own_edges}

    def solve() -> AnswerKey:
        effects = effects_of(context.after, final_runs(context.after)[0])
        effect_of = dict(zip(effects.edges.tolist(), effects.edge_effects.tolist(), strict=True))
        own_effects = {str(edge): effect_of.get(edge, 0.0) for edge in own_edges}
        best = max(own_effects, key=own_effects.__getitem__)
        probability = effects.probabilities[effects.predicted]
        explanation = _(
            "Without the edge {edge}, the probability goes from {before} to {after}. No other edge of this "
            "node pushes harder.",
            edge=options[best],
            before=sentences.format_probability(probability),
            after=sentences.format_probability(probability - own_effects[best]),
        )
        return AnswerKey(
            [edge for edge in options if own_effects[edge] > own_effects[best] - _TIE], explanation
        )

    prompt = _("Which edge of node {name} pushes its prediction most?", name=context.node_name(node))
    return Question("prediction", prompt, solve, options)


def ask_attention_worth(context: QuestionContext) -> Question:
    """Ask what a trained GAT loses if a plain mean takes the place of its attention."""
    _require_network(context)
    if not heads_by_layer(context.after.settings.setups()[0], context.graph):
        raise ExplorerError(_("This question needs GAT as the model."))

    def solve() -> AnswerKey:
        worth = attention_worth(context.after, final_runs(context.after)[0])
        explanation = _(
            "The accuracy is {own:.1%} with attention, and {mean:.1%} with the mean.",
            own=worth.accuracy,
            mean=worth.accuracy_with_mean,
        )
        return AnswerKey([{1: "falls", 0: "same", -1: "rises"}[worth.sign]], explanation)

    options = {"rises": _("It rises"), "same": _("It does not clearly change"), "falls": _("It falls")}
    prompt = _("What happens to the accuracy if a plain mean takes the place of the attention?")
    return Question("prediction", prompt, solve, options)


def ask_new_node_class(context: QuestionContext) -> Question:
    """Ask whether a new node's prediction changes once it has its edges."""
    _require_network(context)
    graph = context.graph
    if graph.features is None:
        raise ExplorerError(_("This question needs a graph with features."))
    neighbours = Addition.chosen_in(context.after).neighbours
    if not neighbours:
        raise ExplorerError(_("This question needs a new node with some edges."))

    def solve() -> AnswerKey:
        run = final_runs(context.after)[0]
        alone, joined = (
            int(arrival_of(state, run).probabilities.argmax()) for state in (context.before, context.after)
        )
        explanation = _(
            "Alone it is predicted to be “{alone}”, and with its edges “{joined}”.",
            alone=class_name(graph, alone),
            joined=class_name(graph, joined),
        )
        return AnswerKey(["same" if alone == joined else "other"], explanation)

    names = join_with_and(map(context.node_name, neighbours))
    prompt = _("Which class will the new node get once it is joined to {names}?", names=names)
    return Question("prediction", prompt, solve, {"same": _("The same as now"), "other": _("Another class")})


def _require_network(context: QuestionContext) -> None:
    settings = context.after.settings
    problem = training_problem(context.graph, settings.split_rule) or settings.setups()[0].reuse_problem
    if problem:
        raise ExplorerError(problem)
