"""Questions about a step of learning, and about trained models."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Role
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import as_task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model.findings import GradientReach
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.lessons.questions.common import best_node_key, node_options
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question, QuestionContext
from gcn_core.lessons.train.findings import Split
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime.cache import cached
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

#: Accuracies that differ by less than this count as the same.
_ACCURACY_TOLERANCE = 0.03


def ask_surest_node(context: QuestionContext) -> Question:
    """Ask for the node whose likeliest class has the highest probability."""
    context.require_small_graph()
    graph = context.graph
    model = WorkedModel(context.after)
    if context.after.settings.taken not in model.steps:
        raise ExplorerError(_("The numbers overflow, so this question cannot be asked."))
    confidence = model.current_step.p.max(axis=1)
    # Nodes tie if they look the same with two decimals.
    best = np.flatnonzero(confidence.round(2) == confidence.max().round(2))

    def describe(node: int) -> str:
        return _(
            "The most likely class of node {name} has probability {p:.2f}.",
            name=context.node_name(node),
            p=confidence[node],
        )

    key = best_node_key(
        graph,
        best,
        describe,
        if_right=_("No prediction is more confident."),
        if_wrong=_("Another prediction is more confident."),
        max_described=2,
    )
    prompt = _("Find the most confident prediction in P, and click that node in the graph.")
    focus = {"node": graph.ids[best[0]], "block": ""}
    return Question("node", prompt, lambda: key, node_options(graph), focus=focus)


def ask_largest_loss(context: QuestionContext) -> Question:
    """Ask for the training node with the largest loss."""
    model = _labelled_model(context)
    graph = context.graph
    training_nodes = np.flatnonzero(model.targets != NO_LABEL)
    p_of_label = model.current_step.p[np.arange(graph.n_nodes), model.targets]
    lowest = p_of_label[training_nodes].min()
    worst = training_nodes[np.isclose(p_of_label[training_nodes], lowest, rtol=1e-9, atol=0)]

    def describe(node: int) -> str:
        name = context.node_name(node)
        if node not in training_nodes:
            return _(
                "Node {name} has no label to train on, so it does not contribute to the loss.", name=name
            )
        return _(
            "The label of node {name} gets probability {p}, so its loss is −ln {p} = {loss}.",
            name=name,
            p=format_decimal(p_of_label[node]),
            loss=format_decimal(model.current_step.losses[node, 0]),
        )

    key = best_node_key(
        graph,
        worst,
        describe,
        if_right=_("No node has a larger loss."),
        if_wrong=_("Try another node."),
        max_described=2,
    )
    prompt = _("In the graph, click the training node with the largest loss.")
    focus = {"node": graph.ids[worst[0]], "block": ""}
    return Question("node", prompt, lambda: key, node_options(graph), focus=focus)


def ask_gradient_reach(context: QuestionContext) -> Question:
    """Ask how many nodes receive some gradient."""
    model = _labelled_model(context)
    reach = GradientReach.of(model.current_step, model.a_hat, model.targets)
    n_training_nodes = int((model.targets != NO_LABEL).sum())
    explanation = ngettext(
        "The gradient reaches {n} node, including {unlabelled} without a label.",
        "The gradient reaches {n} nodes, including {unlabelled} without a label.",
        reach.nodes,
        unlabelled=reach.unlabelled,
    )
    if reach.unlabelled:
        explanation = join_sentences(explanation, _("So unlabelled nodes take part in training too."))
    only_labelled_hint = _(
        "That counts only the training nodes. The gradient also flows back along their edges."
    )
    key = AnswerKey(
        answers=[reach.nodes],
        explanation=explanation,
        hint=_("Count the nodes that send a message to a training node, including through a self-loop."),
        mistakes=[Mistake(n_training_nodes, only_labelled_hint)],
    )
    prompt = _("How many nodes, labelled or not, receive a gradient?")
    return Question("number", prompt, lambda: key)


def ask_best_model(context: QuestionContext) -> Question:
    """Ask which of the model and its baselines will have the best test accuracy."""
    _require_test_nodes(context)
    titles = {str(number): setup.title for number, setup in enumerate(context.after.settings.setups())}
    if len(titles) < 2:
        raise ExplorerError(_("This question needs the MLP and the sum-GNN beside the model."))

    def solve() -> AnswerKey:
        accuracies = dict(zip(titles, _test_scores(context.after), strict=True))
        highest = max(accuracies.values())
        best = [number for number, accuracy in accuracies.items() if accuracy == highest]
        results = join_with_and(f"{titles[number]} {accuracy:.1%}" for number, accuracy in accuracies.items())
        return AnswerKey(best, _("The test accuracies are {results}.", results=results))

    return Question("prediction", _("Which model will have the highest test accuracy?"), solve, titles)


def ask_accuracy_change(context: QuestionContext) -> Question:
    """Ask what the step's reveal, which changes the model, will do to the test accuracy."""
    _require_test_nodes(context)
    if context.after.settings.setups() == context.before.settings.setups():
        raise ExplorerError(
            _("This question needs a reveal that changes the model. That is set in the deck's file.")
        )

    def solve() -> AnswerKey:
        old = _test_scores(context.before)[0]
        new = _test_scores(context.after)[0]
        answer = _compare_scores(new, old, if_higher="rises", if_lower="falls")
        return AnswerKey([answer], _("Test accuracy goes from {old:.1%} to {new:.1%}.", old=old, new=new))

    options = {
        "rises": _("It rises"),
        "same": _("It changes by less than {points:.0f} percentage points", points=100 * _ACCURACY_TOLERANCE),
        "falls": _("It falls"),
    }
    return Question("prediction", _("What will happen to the test accuracy?"), solve, options)


def ask_link_prediction(context: QuestionContext) -> Question:
    """Ask whether a graph auto-encoder finds hidden edges better than counting common neighbours does."""
    prompt = _("Will the auto-encoder find the hidden edges better than simply counting common neighbours?")
    explanation = N_(
        "The auto-encoder's test AUC is {model:.1%}, and counting common neighbours gives {rule:.1%}."
    )
    return _ask_against_baseline(context.after.with_settings(view="links"), prompt, explanation)


def ask_molecule_classification(context: QuestionContext) -> Question:
    """Ask whether the model classifies molecules better than always naming the larger class does."""
    prompt = _("On unseen molecules, will the model do better than always predicting the more common class?")
    explanation = N_(
        "The model's test accuracy is {model:.1%}, and always predicting the more common class gives "
        "{rule:.1%}."
    )
    return _ask_against_baseline(context.after.with_settings(view="molecules"), prompt, explanation)


def _ask_against_baseline(view: ViewContext[Any], prompt: str, explanation_template: str) -> Question:
    """Ask whether the model beats its task's baseline. The template has the holes ``model`` and ``rule``."""
    task = as_task(task_of(view))

    def solve() -> AnswerKey:
        model_score = _test_scores(view)[0]
        baseline_score = task.baseline(Role.TEST)
        answer = _compare_scores(model_score, baseline_score, if_higher="better", if_lower="worse")
        return AnswerKey([answer], _(explanation_template, model=model_score, rule=baseline_score))

    options = {
        "better": _("Better"),
        "same": _("The same, within {points:.0f} percentage points", points=100 * _ACCURACY_TOLERANCE),
        "worse": _("Worse"),
    }
    return Question("prediction", prompt, solve, options)


def _compare_scores(score: float, reference: float, if_higher: str, if_lower: str) -> str:
    """Return the option that fits the two scores, which is ``same`` if they are close."""
    if abs(score - reference) < _ACCURACY_TOLERANCE:
        return "same"
    return if_higher if score > reference else if_lower


def _labelled_model(context: QuestionContext) -> WorkedModel:
    """Return the Model page's model, or raise `ExplorerError` if it has no loss to ask about."""
    context.require_small_graph()
    model = WorkedModel(context.after)
    if (model.targets == NO_LABEL).all() or context.after.settings.taken not in model.steps:
        raise ExplorerError(
            _("This question needs a graph with labels. Click a cell of Y, and type a class.")
        )
    return model


def _require_test_nodes(context: QuestionContext) -> None:
    graph = context.graph
    if not graph.classes or not len(Split.of(graph, context.after.settings.split_rule).nodes[Role.TEST]):
        raise ExplorerError(_("This question needs a graph with enough labels to keep some for testing."))


def _test_scores(view: ViewContext[Any]) -> list[float]:
    return [run.test_accuracy or 0.0 for run in final_runs(view)]


def final_runs(view: ViewContext[Any]) -> tuple[Run, ...]:
    """Train the very runs that the Train page would, and return them once they are tested."""
    task = task_of(view)
    settings = view.settings
    setups = settings.setups()

    def train() -> tuple[Run, ...]:
        from gcn_core.learning.live import live_training

        [runs] = deque(live_training(task, setups, settings.seed, settings.device), maxlen=1)
        return tuple(replace(run, snapshots=()) for run in runs)

    return cached(("final runs", task.fingerprint, setups, settings.seed, settings.device), train, heavy=True)
