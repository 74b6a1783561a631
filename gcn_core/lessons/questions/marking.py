"""Judge a student's reply against a question's answer key.

An exact answer is always right. A rounded one is right if it has two significant digits or more, and no known
mistake gives the same digits. A mistake that leads to the very answer is no mistake in that question, or in
that entry of a matrix.

An exported course marks in the browser, with ``assets/js/marking.js`` and the keys of ``prepared_keys.py``.
A change to these rules, or to how a reply is read, needs a case in ``tests/lessons/marking_cases.json``,
which both must pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.lessons.questions.matrix_replies import read_matrix
from gcn_core.lessons.questions.question import AnswerKey, Question
from gcn_core.lessons.questions.replies import encode_node_set, read_nodes, read_numbers
from gcn_core.text.expressions import TypedNumber, is_same_number
from gcn_core.text.translation import _, join_sentences, ngettext

#: A decimal within this share of the answer is called close.
_CLOSE_SHARE = 0.05
#: The values that round to a number with two decimals, or are cut to it, lie within less than this.
_TWO_DECIMALS_RANGE = 0.02
#: A cell of a matrix is given by its row and its column.
_Cell = tuple[int, int]


@dataclass(frozen=True)
class Verdict:
    """Whether a reply is right, and what the student is told about it."""

    is_right: bool
    feedback: str


class _Grade(Enum):
    """How a typed number compares with the answer."""

    RIGHT = auto()
    #: It could be a rounding of the answer, and also of a mistake.
    AMBIGUOUS = auto()
    #: It is near the answer, with too few correct digits.
    CLOSE = auto()
    WRONG = auto()


def judge_reply(question: Question, reply: str) -> Verdict:
    """Return the verdict on a reply, with the explanation if it is right and otherwise with a hint.

    A prediction gets the explanation either way, since it cannot be tried again.
    """
    key = question.solve()
    match question.kind:
        case "number":
            return _judge_number(question, key, reply)
        case "matrix":
            return _judge_matrix(question, key, reply)
        case "node" | "nodes":
            return _judge_nodes(question, key, reply)
        case "prediction":
            return Verdict(is_right=reply in key.answers, feedback=key.explanation)
    return _judge_choice(key, reply)


def _accept(key: AnswerKey) -> Verdict:
    return Verdict(is_right=True, feedback=key.explanation)


def _reject(feedback: str) -> Verdict:
    return Verdict(is_right=False, feedback=feedback)


def _judge_choice(key: AnswerKey, choice: str) -> Verdict:
    if choice in key.answers:
        return _accept(key)
    for mistake in key.mistakes:
        if mistake.answer == choice:
            return _reject(mistake.hint)
    return _reject(key.hint)


def _judge_nodes(question: Question, key: AnswerKey, reply: str) -> Verdict:
    nodes = read_nodes(reply, question.options)
    if nodes is not None and question.kind == "nodes":
        return _judge_choice(key, encode_node_set(nodes))
    if not nodes:
        return _reject(_("No node has that name."))
    # Where several nodes tie, the student may name more than one, and then each must be right.
    for node in sorted(nodes):
        if node not in key.answers:
            return _judge_choice(key, node)
    return _accept(key)


def _judge_number(question: Question, key: AnswerKey, reply: str) -> Verdict:
    numbers = read_numbers(reply, question.focus.get("node", ""))
    if not numbers:
        return _reject(_("That is not a number. Type one such as 3, 0.25, 1/3 or 1/sqrt(8)."))

    # In a chain such as 23/18 ≈ 1.3, one side must be right, and no side may contradict it.
    mistaken_values = [mistake.answer for mistake in key.mistakes]
    contradicting = [number for number in numbers if not any(map(number.is_consistent_with, key.answers))]
    grades = (_grade(number, key.answers, mistaken_values) for number in numbers)
    if not contradicting and _Grade.RIGHT in grades:
        return _accept(key)

    number = contradicting[-1] if contradicting else numbers[-1]
    grade = _grade(number, key.answers, mistaken_values)
    if grade is _Grade.AMBIGUOUS:
        return _reject(
            _(
                "With so few digits, that could be the answer or a common mistake. Give more digits, or a "
                "fraction."
            )
        )
    hint = _hint_for_number(key, number)
    if hint is not None:
        return _reject(hint)
    if grade is _Grade.CLOSE:
        return _reject(_("Close. Give at least two correct digits, or a fraction."))
    return _reject(key.hint)


def _hint_for_number(key: AnswerKey, number: TypedNumber) -> str | None:
    """Return the hint of the mistake that gives exactly this number, or else of one that rounds to it."""
    for mistake in key.mistakes:
        if number.equals(mistake.answer):
            return mistake.hint
    for mistake in key.mistakes:
        if number.matches(mistake.answer) and differs_from_all(mistake.answer, key.answers):
            return mistake.hint
    return None


def _grade(number: TypedNumber, answers: Sequence[float], mistaken_values: Sequence[float]) -> _Grade:
    if any(map(number.equals, answers)):
        return _Grade.RIGHT
    may_be_right = any(map(number.is_consistent_with, answers))
    may_be_mistaken = any(
        number.is_consistent_with(value) for value in mistaken_values if differs_from_all(value, answers)
    )
    if may_be_right and may_be_mistaken:
        return _Grade.AMBIGUOUS
    if any(map(number.matches, answers)):
        return _Grade.RIGHT
    near = near_range(answers[0])
    if number.digits and near and (may_be_right or near[0] < number.value < near[1]):
        return _Grade.CLOSE
    return _Grade.WRONG


def near_range(answer: float) -> tuple[float, float] | None:
    """Return the ends of the range in which a decimal is called close. A whole number has no such range."""
    if is_same_number(answer, round(answer)):
        return None
    margin = _CLOSE_SHARE * abs(answer)
    return answer - margin, answer + margin


def differs_from_all(value: float, answers: Sequence[float]) -> bool:
    """Return whether a mistake's value is none of the answers, and so can be told from them."""
    return not any(is_same_number(value, answer) for answer in answers)


def _judge_matrix(question: Question, key: AnswerKey, reply: str) -> Verdict:
    """Judge each entry by itself, since a mistake may have been made in some entries only."""
    answer = key.answers[0]
    row_names = list(question.options.values())
    try:
        typed = read_matrix(reply, row_names, answer.shape[1], label_rows(question))
    except ExplorerError as error:
        return _reject(str(error))

    grades = {}
    for i, j in np.ndindex(answer.shape):
        mistaken_values = [float(mistake.answer[i, j]) for mistake in key.mistakes]
        grades[i, j] = _grade_entry(typed[i][j], float(answer[i, j]), mistaken_values)
    if any(grade in (_Grade.CLOSE, _Grade.WRONG) for grade in grades.values()):
        return _reject(_describe_wrong_entries(key, typed, grades, row_names))

    for (row, column), grade in grades.items():
        if grade is _Grade.AMBIGUOUS:
            feedback = _(
                "In row {row}, column {place}, so few digits could be the answer or a common mistake. Give "
                "more digits, or fractions.",
                row=row_names[row],
                place=column + 1,
            )
            return _reject(feedback)
    return _accept(key)


def _grade_entry(number: TypedNumber, answer: float, mistaken_values: Sequence[float]) -> _Grade:
    """Grade an entry of a matrix. Students round them all alike, so two decimals are enough for 0.09 too."""
    grade = _grade(number, [answer], mistaken_values)
    has_two_decimals = not number.is_expression and number.high - number.low < _TWO_DECIMALS_RANGE
    if grade is _Grade.CLOSE and has_two_decimals and number.is_consistent_with(answer):
        return _Grade.RIGHT
    return grade


def _describe_wrong_entries(
    key: AnswerKey, typed: list[list[TypedNumber]], grades: dict[_Cell, _Grade], row_names: list[str]
) -> str:
    """Return the feedback on a matrix with at least one entry that is wrong or only close."""
    wrong_cells = [cell for cell, grade in grades.items() if grade in (_Grade.CLOSE, _Grade.WRONG)]
    row, column = wrong_cells[0]
    where = describe_wrong_count(len(wrong_cells), len(grades), row_names[row], str(column + 1))
    if _Grade.WRONG not in grades.values():
        return join_sentences(where, _("Close. Give at least two correct digits, or a fraction."))

    hint = _hint_for_cells(key, typed, list(grades))
    if hint is not None:
        return hint
    if len(wrong_cells) > 1:  # One entry alone could match a mistake by chance.
        hint = _hint_for_cells(key, typed, wrong_cells)
    return join_sentences(where, key.hint if hint is None else hint)


def describe_wrong_count(n_wrong: int, n_entries: int, row: str, place: str) -> str:
    """Say how many entries of a matrix are wrong, and in which row and column the first of them is."""
    return ngettext(
        "{n} of the {all} entries is wrong, in row {row}, column {place}.",
        "{n} of the {all} entries are wrong. The first is in row {row}, column {place}.",
        n_wrong,
        all=n_entries,
        row=row,
        place=place,
    )


def _hint_for_cells(key: AnswerKey, typed: list[list[TypedNumber]], cells: list[_Cell]) -> str | None:
    """Return the hint of the first mistake that leads to what was typed in all these cells."""
    for mistake in key.mistakes:
        if all(typed[i][j].matches(float(mistake.answer[i, j])) for i, j in cells):
            return mistake.hint
    return None


def label_rows(question: Question) -> dict[str, int]:
    """Return the row that each label in a reply stands for: a row's number or name, or a block's name."""
    by_number = {str(row + 1): row for row in range(len(question.options))}
    by_name = {name: row for row, name in enumerate(question.options)}
    return {**by_number, **by_name, **question.block_starts}
