"""Questions about a step of learning, and about trained models."""

from collections import deque
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Role
from gcn_core.learning.tasks.task import as_task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model.findings import GradientReach
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.lessons.questions.question import AnswerKey, Question, QuestionContext
from gcn_core.lessons.train.findings import Split
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime.cache import cached
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

#: Accuracies that differ by less than this count as the same.
_SAME = 0.03


def surest(case: QuestionContext) -> Question:
    case.by_hand()
    study, ids = WorkedModel(case.after), case.graph.ids
    if case.after.settings.taken not in study.steps:
        raise ExplorerError(_("The numbers overflow, so this question cannot be asked."))
    top = study.current_step.p.max(axis=1)
    best = np.flatnonzero(top.round(2) == top.max().round(2))

    def gives(node: int) -> str:
        return _(
            "Node {name} gives its likeliest class the probability {p:.2f}.",
            name=case.name(node),
            p=top[node],
        )

    key = AnswerKey(
        [ids[node] for node in best],
        join_sentences(*map(gives, best[:2]), _("No node is surer.")),
        mistakes=[
            (name, join_sentences(gives(node), _("Another is surer."))) for node, name in enumerate(ids)
        ],
    )
    prompt = _("Look at P. In the graph, click the node whose guess is the surest.")
    focus = {"node": ids[best[0]], "block": ""}
    return Question("node", prompt, lambda: key, dict(zip(ids, ids, strict=True)), focus=focus)


def loss(case: QuestionContext) -> Question:
    study, ids = _step(case), case.graph.ids
    trains = np.flatnonzero(study.targets != NO_LABEL)
    given = study.current_step.p[np.arange(len(ids)), study.targets]
    worst = trains[np.isclose(given[trains], given[trains].min(), rtol=1e-9, atol=0)]

    def scores(node: int) -> str:
        if node not in trains:
            return _(
                "Node {name} has no label to train with, so it has no part in the loss.", name=case.name(node)
            )
        return _(
            "Node {name} gives its own label the probability {p}, so its loss is −ln {p} = {loss}.",
            name=case.name(node),
            p=format_decimal(given[node]),
            loss=format_decimal(study.current_step.losses[node, 0]),
        )

    key = AnswerKey(
        [ids[node] for node in worst],
        join_sentences(*map(scores, worst[:2]), _("No node's is larger.")),
        mistakes=[(name, join_sentences(scores(node), _("Try another."))) for node, name in enumerate(ids)],
    )
    prompt = _("In the graph, click the training node with the largest loss.")
    return Question(
        "node",
        prompt,
        lambda: key,
        dict(zip(ids, ids, strict=True)),
        focus={"node": ids[worst[0]], "block": ""},
    )


def gradient(case: QuestionContext) -> Question:
    study = _step(case)
    found, ringed = (
        GradientReach.of(study.current_step, study.a_hat, study.targets),
        int((study.targets != NO_LABEL).sum()),
    )
    working = ngettext(
        "It reaches {n} node, {unlabelled} without a ring.",
        "It reaches {n} nodes, {unlabelled} of them without a ring.",
        found.nodes,
        unlabelled=found.unlabelled,
    )
    key = AnswerKey(
        [found.nodes],
        join_sentences(
            working, _("So nodes without a label take part in learning.") if found.unlabelled else ""
        ),
        _("Count the nodes that send a message to a training node, self-loops included."),
        [(ringed, _("Those are only the training nodes. The gradient goes back along their edges too."))],
    )
    return Question(
        "number", _("How many nodes, with a label or without, receive some gradient?"), lambda: key
    )


def winner(case: QuestionContext) -> Question:
    titles = {str(number): setup.title for number, setup in enumerate(_testable(case).settings.setups())}
    if len(titles) < 2:
        raise ExplorerError(_("This question needs the MLP and the sum-GNN beside the model."))

    def solve() -> AnswerKey:
        reached = dict(zip(titles, _accuracies(case.after), strict=True))
        results = join_with_and(f"{titles[number]} {value:.1%}" for number, value in reached.items())
        best = [number for number, value in reached.items() if value == max(reached.values())]
        return AnswerKey(best, _("On the test nodes they reach: {results}.", results=results))

    return Question("prediction", _("Which will be right on the most test nodes?"), solve, titles)


def accuracy(case: QuestionContext) -> Question:
    if _testable(case).settings.setups() == case.before.settings.setups():
        raise ExplorerError(
            _("This question needs a reveal that changes the model. That is set in the deck's file.")
        )

    def solve() -> AnswerKey:
        old, new = (_accuracies(each)[0] for each in (case.before, case.after))
        way = "same" if abs(new - old) < _SAME else "rises" if new > old else "falls"
        return AnswerKey([way], _("Test accuracy goes from {old:.1%} to {new:.1%}.", old=old, new=new))

    same = _("It moves by less than {points:.0f} in 100", points=100 * _SAME)
    options = {"rises": _("It rises"), "same": same, "falls": _("It falls")}
    return Question("prediction", _("What will that do to the accuracy on the test nodes?"), solve, options)


def links(case: QuestionContext) -> Question:
    prompt = _("Will the auto-encoder rank the hidden edges better than a count of common neighbours does?")
    said = N_("The test AUC is {model:.1%}, against {rule:.1%} by common neighbours.")
    return _against_baseline(case.after.with_settings(view="links"), prompt, said)


def molecules(case: QuestionContext) -> Question:
    prompt = _("On molecules that it has not seen, will it do better than always naming the larger class?")
    said = N_("It is right on {model:.1%} of this test fold, and the larger class on {rule:.1%}.")
    return _against_baseline(case.after.with_settings(view="molecules"), prompt, said)


def _against_baseline(context: ViewContext[Any], prompt: str, said: str) -> Question:
    task = as_task(task_of(context))

    def solve() -> AnswerKey:
        model, rule = _accuracies(context)[0], task.baseline(Role.TEST)
        way = "same" if abs(model - rule) < _SAME else "better" if model > rule else "worse"
        return AnswerKey([way], _(said, model=model, rule=rule))

    same = _("The same, to within {points:.0f} in 100", points=100 * _SAME)
    return Question("prediction", prompt, solve, {"better": _("Better"), "same": same, "worse": _("Worse")})


def _step(case: QuestionContext) -> WorkedModel:
    case.by_hand()
    study = WorkedModel(case.after)
    if (study.targets == NO_LABEL).all() or case.after.settings.taken not in study.steps:
        raise ExplorerError(
            _("This question needs a graph with labels. Click a cell of Y, and type a class.")
        )
    return study


def _testable(case: QuestionContext) -> ViewContext[Any]:
    rule = case.after.settings.split_rule
    if not case.graph.classes or not len(Split.of(case.graph, rule).nodes[Role.TEST]):
        raise ExplorerError(_("This question needs a graph with enough labels to keep some for testing."))
    return case.after


def _accuracies(context: ViewContext[Any]) -> list[float]:
    """Of the very runs that the Train page makes."""
    task, settings = task_of(context), context.settings
    arguments = settings.setups(), settings.seed, settings.device

    def train() -> list[float]:
        from gcn_core.learning.live import live_training

        return [run.test_accuracy or 0.0 for run in deque(live_training(task, *arguments), maxlen=1)[0]]

    return cached(("accuracies", task.fingerprint, *arguments), train, heavy=True)
