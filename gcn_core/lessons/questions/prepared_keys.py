"""An answer key as plain data, with which ``assets/js/marking.js`` marks a reply by comparing alone.

A question that is answered by choosing has ``choices``: the verdict on each reply that it knows. A number,
and each entry of a matrix, has the ranges in which a typed value counts as the answer or as a known mistake.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from gcn_core.lessons.questions.marking import (
    describe_wrong_count,
    differs_from_all,
    judge_reply,
    label_rows,
    near_range,
)
from gcn_core.lessons.questions.question import AnswerKey, Question
from gcn_core.lessons.questions.replies import read_nodes

#: Data in the form that the browser's scripts take.
Json = dict[str, Any]
#: Values are the same if they differ by at most this share, or if both are within the second number of 0.
_SAME_SHARE = 1e-9
_ZERO = 1e-12
#: Rounded numbers may cause this relative error in the result of an expression such as 1/2.83.
_EXPRESSION_SHARE = 0.005


def prepare_key(question: Question) -> Json:
    """Return all that is needed to mark any reply to the question."""
    key = question.solve()
    common = {"kind": question.kind, "explanation": key.explanation, "hint": key.hint}
    match question.kind:
        case "number":
            return common | _number_key(question, key)
        case "matrix":
            return common | _matrix_key(question, key)
        case "node" | "prediction":
            return common | _choice_key(question, question.options)
    return common | _choice_key(question, [*key.answers, *(mistake.answer for mistake in key.mistakes)])


def _choice_key(question: Question, replies: Iterable[str]) -> Json:
    choices = []
    for reply in replies:
        names = {reply}
        if question.kind == "nodes":
            names = read_nodes(reply, question.options) or set()
        verdict = judge_reply(question, reply)
        choices.append({"names": sorted(names), "isRight": verdict.is_right, "feedback": verdict.feedback})
    return {"names": list(question.options), "choices": choices}


def _number_key(question: Question, key: AnswerKey) -> Json:
    return {
        "node": question.focus.get("node", ""),
        "entry": _entry(key.answers, [mistake.answer for mistake in key.mistakes]),
        "mistakeHints": [mistake.hint for mistake in key.mistakes],
    }


def _matrix_key(question: Question, key: AnswerKey) -> Json:
    answer = key.answers[0]
    entries = []
    for i, row in enumerate(answer.tolist()):
        mistaken_rows = [mistake.answer[i] for mistake in key.mistakes]
        entries.append(
            [_entry([value], [other[j] for other in mistaken_rows]) for j, value in enumerate(row)]
        )
    counts = range(1, answer.size + 1)
    return {
        "rowNames": list(question.options.values()),
        "labelRows": list(label_rows(question).items()),
        "entries": entries,
        "mistakeHints": [mistake.hint for mistake in key.mistakes],
        "wrongCounts": [describe_wrong_count(count, answer.size, "{row}", "{place}") for count in counts],
    }


def _entry(answers: Sequence[float], mistaken_values: Sequence[float]) -> Json:
    """Return the ranges for one number. ``near`` holds the decimals that are close, if any are."""
    mistakes = [
        _target(value) | {"isDistinct": differs_from_all(value, answers)} for value in mistaken_values
    ]
    return {
        "answers": [_target(value) for value in answers],
        "mistakes": mistakes,
        "near": near_range(float(answers[0])),
    }


def _target(number: float) -> Json:
    """Return a value with the range of what is exactly it, and that of an expression with rounded parts."""
    value = float(number)
    if not math.isfinite(value):  # JSON cannot hold it, and nothing that is typed equals it.
        return {"value": 1e308, "exact": [1, 0], "expression": [1, 0]}
    exact = [-_ZERO, _ZERO] if abs(value) < _ZERO else _range_around(value, _SAME_SHARE)
    return {"value": value, "exact": exact, "expression": _range_around(value, _EXPRESSION_SHARE)}


def _range_around(value: float, share: float) -> list[float]:
    """Return the ends of the range of numbers for which ``math.isclose`` holds with this tolerance."""
    return sorted([value * (1 - share), value / (1 - share)])
