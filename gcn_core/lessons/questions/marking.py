"""How a reply is judged.

An exact answer is always right. A rounded one is right if it has two significant digits or more, and no known
mistake gives the same digits. A mistake that leads to the very answer is no mistake in that question, or in
that entry of a matrix.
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
_CLOSE = 0.05


@dataclass(frozen=True)
class Verdict:
    is_right: bool
    feedback: str


class _Fit(Enum):
    """How a typed number stands to the answer."""

    RIGHT = auto()
    #: It could be a rounding of the answer, and also of a mistake.
    AMBIGUOUS = auto()
    #: It is near the answer, with too few correct digits.
    CLOSE = auto()
    WRONG = auto()


def judge_reply(question: Question, reply: str) -> Verdict:
    """Whether the reply is right, with the working if it is, and otherwise with a hint."""
    key = question.solve()
    match question.kind:
        case "number":
            return _judge_number(question, key, reply)
        case "matrix":
            return _judge_matrix(question, key, reply)
        case "node" | "nodes":
            return _judge_nodes(question, key, reply)
        case "prediction":
            return Verdict(reply in key.answers, key.explanation)
    return _judge_choice(key, reply)


def _judge_choice(key: AnswerKey, choice: str) -> Verdict:
    if choice in key.answers:
        return Verdict(True, key.explanation)
    hints = (hint for mistake, hint in key.mistakes if mistake == choice)
    return Verdict(False, next(hints, key.hint))


def _judge_nodes(question: Question, key: AnswerKey, reply: str) -> Verdict:
    nodes = read_nodes(reply, question.options)
    if nodes is not None and question.kind == "nodes":
        return _judge_choice(key, encode_node_set(nodes))
    if not nodes:
        return Verdict(False, _("No node has that name."))
    # Where several nodes tie, the student may name more than one, and then each must be right.
    verdicts = [_judge_choice(key, node) for node in sorted(nodes)]
    return min(verdicts, key=lambda verdict: verdict.is_right)


def _judge_number(question: Question, key: AnswerKey, reply: str) -> Verdict:
    numbers = read_numbers(reply, question.focus.get("node", ""))
    if not numbers:
        return Verdict(False, _("That is not a number. Type one such as 3, 0.25, 1/3 or 1/sqrt(8)."))

    # In a chain such as 23/18 ≈ 1.3, one side must be right, and no side may contradict it.
    mistakes = [value for value, _hint in key.mistakes]
    contradicting = [number for number in numbers if not any(map(number.is_consistent_with, key.answers))]
    if not contradicting and any(_fit(number, key.answers, mistakes) is _Fit.RIGHT for number in numbers):
        return Verdict(True, key.explanation)

    number = (contradicting or numbers)[-1]
    fit = _fit(number, key.answers, mistakes)
    if fit is _Fit.AMBIGUOUS:
        return Verdict(
            False, _("That could be the answer or a usual mistake, rounded. Give more digits, or a fraction.")
        )
    hints = [hint for value, hint in key.mistakes if number.equals(value)]
    hints += [hint for value, hint in key.mistakes if number.matches(value) and _differs(value, key.answers)]
    if hints:
        return Verdict(False, hints[0])
    if fit is _Fit.CLOSE:
        return Verdict(False, _("Close. Give two correct digits or more, or a fraction."))
    return Verdict(False, key.hint)


def _fit(number: TypedNumber, right: Sequence[float], mistakes: Sequence[float]) -> _Fit:
    if any(map(number.equals, right)):
        return _Fit.RIGHT
    may_be_right = any(map(number.is_consistent_with, right))
    may_be_mistaken = any(number.is_consistent_with(value) for value in mistakes if _differs(value, right))
    if may_be_right and may_be_mistaken:
        return _Fit.AMBIGUOUS
    if any(map(number.matches, right)):
        return _Fit.RIGHT
    is_near = may_be_right or abs(number.value - right[0]) < _CLOSE * abs(right[0])
    is_whole = is_same_number(right[0], round(right[0]))
    if number.digits and is_near and not is_whole:
        return _Fit.CLOSE
    return _Fit.WRONG


def _differs(value: float, right: Sequence[float]) -> bool:
    return not any(is_same_number(value, each) for each in right)


def _judge_matrix(question: Question, key: AnswerKey, reply: str) -> Verdict:
    """Each entry is judged by itself, since a mistake may have been made in some entries only."""
    answer, rows = key.answers[0], list(question.options.values())
    try:
        typed = read_matrix(reply, rows, answer.shape[1], _starts(question))
    except ExplorerError as error:
        return Verdict(False, str(error))

    fits = {}
    for i, j in np.ndindex(answer.shape):
        mistakes = [float(matrix[i, j]) for matrix, _hint in key.mistakes]
        fits[i, j] = _fit(typed[i][j], [float(answer[i, j])], mistakes)
    ambiguous = [place for place, fit in fits.items() if fit is _Fit.AMBIGUOUS]
    wrong = [place for place, fit in fits.items() if fit in (_Fit.CLOSE, _Fit.WRONG)]
    if not wrong and not ambiguous:
        return Verdict(True, key.explanation)
    if not wrong:
        row, column = ambiguous[0]
        said = _(
            "In row {row}, place {place}, that could be the answer or a usual mistake, rounded. "
            "Give more digits, or fractions.",
            row=rows[row],
            place=column + 1,
        )
        return Verdict(False, said)

    where = ngettext(
        "{n} entry of {all} is wrong, in row {row}, place {place}.",
        "{n} entries of {all} are wrong. The first is in row {row}, place {place}.",
        len(wrong),
        all=answer.size,
        row=rows[wrong[0][0]],
        place=wrong[0][1] + 1,
    )
    if all(fits[place] is _Fit.CLOSE for place in wrong):
        return Verdict(
            False, join_sentences(where, _("Close. Give two correct digits or more, or a fraction."))
        )

    def explaining(places: Sequence[tuple[int, int]]) -> list[str]:
        """The hints of the mistakes that lead to what was typed in all these places."""
        return [
            hint
            for matrix, hint in key.mistakes
            if all(typed[i][j].matches(float(matrix[i, j])) for i, j in places)
        ]

    if hints := explaining(list(fits)):
        return Verdict(False, hints[0])
    # One entry alone could match a mistake by chance.
    hints = explaining(wrong) if len(wrong) > 1 else []
    return Verdict(False, join_sentences(where, hints[0] if hints else key.hint))


def _starts(question: Question) -> dict[str, int]:
    """A part of the reply may be labelled with its row's number or name, or with the name of its block."""
    by_number = {str(row + 1): row for row in range(len(question.options))}
    by_name = {name: row for row, name in enumerate(question.options)}
    return {**by_number, **by_name, **question.blocks}
