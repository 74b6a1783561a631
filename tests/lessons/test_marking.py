"""No known mistake is marked right, however it is rounded; and right answers are, however they are typed."""

import re
from contextlib import suppress
from dataclasses import astuple, replace
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.worksheets import build_worksheet
from tests.lessons.test_questions import ask
from tests.support.graphs import OPERATORS, labelled
from tests.support.marking import GROUPS, failures, question_of, replies_of
from tests.support.server import ROOT

#: Each rounding gives the number of digits, whether they are significant ones, and how the rest is dropped.
ROUNDINGS = list(product((1, 2, 3), (True, False), (ROUND_HALF_UP, ROUND_HALF_EVEN, ROUND_DOWN)))
NEEDS_TRAINING = {"strongest-edge", "attention", "new-node", "winner", "accuracy", "links", "molecules"}


def format_rounded(values, digits, significant, mode):
    def entry(value):
        number = Decimal(f"{value:.13f}")
        last_place = number.adjusted() + 1 - digits if significant and number else -digits
        return f"{number.quantize(Decimal(10) ** last_place, mode):f}"

    return "\n".join(" ".join(map(entry, row)) for row in np.atleast_2d(values).tolist())


def format_in_full(values):
    return "\n".join(" ".join(map(repr, row)) for row in np.atleast_2d(values).tolist())


def check_mistakes(question):
    """Check that a mistake, however it is rounded, is accepted only where that is exactly the answer."""
    key = question.solve()
    if question.kind not in ("number", "matrix"):
        replies = {*key.answers, *(mistake for mistake, _hint in key.mistakes)}
        assert {reply for reply in replies if judge_reply(question, reply).is_right} == set(key.answers)
        return

    def is_answer(values):
        return any(np.allclose(values, right, rtol=1e-9, atol=1e-12) for right in key.answers)

    assert all(judge_reply(question, format_in_full(right)).is_right for right in key.answers)
    mistakes = [mistake for mistake, _hint in key.mistakes if not is_answer(mistake)]
    for reply in {format_rounded(mistake, *rounding) for mistake in mistakes for rounding in ROUNDINGS}:
        typed = np.array([line.split() for line in reply.split("\n")], dtype=float)
        assert judge_reply(question, reply).is_right == is_answer(typed), (question.prompt, reply)


@pytest.mark.parametrize("seed", range(20))
def test_no_mistake_on_a_worksheet_is_right(seed):
    for scene in build_worksheet(f"worksheet-{seed}").scenes:
        check_mistakes(scene.task_question())


@pytest.mark.parametrize("task", [task for task in TASKS if task not in {*NEEDS_TRAINING, "descent"}])
def test_no_mistake_in_any_task_is_right(task):
    checked = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        edges = [(i, rng.integers(i), rng.choice([1, 1, 2, 3.25])) for i in range(1, 5)] + [(0, 4, 1)]
        graph = labelled(edges, nodes=range(5), directed=seed % 3 == 0)
        with suppress(ExplorerError):
            check_mistakes(ask(task, graph, OPERATORS[seed % 10], depth=8, hop=2, seed=seed))
            checked += 1
    assert checked


@pytest.mark.parametrize(
    ("reply", "is_right"),
    [("23/18", True), ("1.28", True), ("1.27", True), ("23/18 ≈ 1.3", True), ("1.2", False), ("1.3", False)],
)
def test_the_limit_of_worksheet_7_needs_three_digits(reply, is_right):
    verdict = judge_reply(build_worksheet("worksheet-7").scenes[3].task_question(), reply)
    assert verdict.is_right == is_right
    assert is_right or "Give more digits" in verdict.feedback


def make_question(kind, right, mistakes=(), names="", **more):
    key = AnswerKey(right, "explanation", "hint", [Mistake(mistake, "mistake") for mistake in mistakes])
    return Question(kind, "", lambda: key, {name: name for name in names}, **more)


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group["about"])
def test_the_cases_that_a_browser_must_pass_too(group):
    question = question_of(group)
    verdicts = [astuple(judge_reply(question, reply)) for reply in replies_of(group)]
    assert failures(group, verdicts) == []


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group["about"])
def test_what_is_right_in_those_cases_is_wrong_for_another_answer(group):
    question = question_of(group)
    answer = question.solve().answers[0]
    if question.kind == "number":
        others = [1.2 * answer or 1]
    elif question.kind == "matrix":
        others = [answer[:, ::-1], np.roll(answer, answer.size // 2 + 1)]
    else:
        others = ['["C"]']
    for other in others:
        changed = replace(question, solve=partial(AnswerKey, [other], "explanation"))
        assert [reply for reply in group["right"] if judge_reply(changed, reply).is_right] == []


def test_those_cases_have_every_example_of_the_manual():
    section = (
        (ROOT / "docs" / "decks.md").read_text("utf-8").split("### Typing an answer")[1].split("\n## ")[0]
    )
    last_cells = " ".join(re.findall(r"(?m)\| ([^|]+) \|$", section))
    examples = set(re.findall("`(.+?)`", last_cells)) - {"W0 = … W1 = …"}
    right_replies = {reply for group in GROUPS for reply in group["right"]}
    assert len(examples) >= 10 and examples - right_replies == set()


def test_a_name_that_is_typed_exactly_comes_before_any_other_reading():
    names = ["a", "A", "1", "12", "node 1", "and", "Mr Hi", "和尚", "a, A"]
    for name, reply in product(names, names):
        assert judge_reply(make_question("node", [name], names=names), reply).is_right == (name == reply)
    assert judge_reply(make_question("node", ["12"], names=names), "Node 12").is_right
    assert judge_reply(
        make_question("nodes", ['["Mr Hi", "\\u548c\\u5c1a"]'], names=names), "mr hi和和尚"
    ).is_right


def test_a_label_in_the_wrong_place_is_pointed_out():
    verdict = judge_reply(
        build_worksheet("worksheet-7").scenes[4].task_question(), "W1 = 1 2; 3 4; V = 5 6; 7 8"
    )
    assert verdict.feedback == "“W1” should start at row 3 of the answer, but starts at row 1."


@given(st.text("0123456789.,;/^√()[]{}-=:…% \nabW节点、", max_size=40) | st.text(max_size=20))
def test_any_text_gets_a_verdict(text):
    assert judge_reply(make_question("matrix", [np.eye(2, 3)], names="ab"), text).feedback
    assert judge_reply(make_question("number", [np.pi]), text).feedback
    assert judge_reply(make_question("node", ["a"], names="ab"), text).feedback
