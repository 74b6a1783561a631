"""What a question is, and how an answer is judged."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, short_name
from gcn_core.lessons.common.subject import Subject
from gcn_core.text.expressions import evaluate, plain
from gcn_core.text.notation import shortened
from gcn_core.text.translation import _, ngettext, paragraph

#: A question that is worked by hand takes graphs of up to so many nodes.
MAX_BY_HAND = 15


@dataclass(frozen=True)
class Case:
    """A step before and after its answer, with the nodes that it is about, and its graph before any edit."""

    before: Subject[Any]
    after: Subject[Any]
    start: Graph

    @property
    def graph(self) -> Graph:
        return self.after.graph

    def name(self, node: int) -> str:
        return short_name(self.graph, node, 12)

    def by_hand(self) -> None:
        if not self.graph.n_edges or self.graph.n_nodes > MAX_BY_HAND:
            raise ExplorerError(
                _("This question needs a graph with some edges and at most {most} nodes.", most=MAX_BY_HAND)
            )


@dataclass(frozen=True)
class Key:
    """Every right answer, with the working; and the answers that usual mistakes lead to, with their hints.

    ``steps`` are a worked solution: each is plain text, and then LaTeX. Either may be empty.
    """

    right: Sequence[Any]
    working: str
    hint: str = ""
    mistakes: Sequence[tuple[Any, str]] = ()
    steps: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Question:
    """It is answered with a number, a matrix, one node or several, a prediction, or an edit of the graph.

    Attributes:
        solve: Called only when there is an answer to judge, since it may have a model to train.
        options: A prediction's choices, the nodes or a matrix's rows, by what stands for them in the key.
        done: For an edit: what has been done so far, as in the key. Empty while that is nothing.
        stroke: For an edit: one that is right, as the canvas would send it.
        focus: The settings that point at the answer.
        given: The numbers that it starts from, as LaTeX.
    """

    kind: Literal["number", "matrix", "node", "nodes", "prediction", "edit"]
    prompt: str
    solve: Callable[[], Key]
    options: Mapping[str, str] = field(default_factory=dict)
    done: str = ""
    stroke: Mapping[str, Any] = field(default_factory=dict)
    focus: Mapping[str, Any] = field(default_factory=dict)
    given: str = ""


@dataclass(frozen=True)
class Verdict:
    right: bool
    said: str


def judge(question: Question, reply: str) -> Verdict:
    key = question.solve()
    if question.kind == "matrix":
        return _judge_matrix(reply, key, list(question.options.values()))
    if question.kind == "number" and evaluate(reply) is None:
        return Verdict(False, _("That is not a number. Type one such as 3, 0.25, 1/3 or 1/sqrt(8)."))
    if question.kind == "node" and reply not in question.options:
        if len(alike := [name for name in question.options if _folded(name) == _folded(reply)]) != 1:
            return Verdict(False, _("No node has that name."))
        reply = alike[0]

    def means(value: Any) -> bool:
        return is_written(reply, value) if question.kind == "number" else reply == value

    if any(map(means, key.right)):
        return Verdict(True, key.working)
    if question.kind == "prediction":
        return Verdict(False, key.working)
    if hints := [hint for value, hint in key.mistakes if means(value)]:
        return Verdict(False, hints[0])
    if question.kind == "number" and _is_rough(reply, key.right[0]):
        return Verdict(False, _("Close. Give two correct digits or more, or a fraction."))
    return Verdict(False, key.hint)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _is_rough(reply: str, value: float) -> bool:
    """Whether it is a decimal near a value that is not whole."""
    is_near = is_written(reply, value, digits=1) or abs((evaluate(reply) or 0.0) - value) < 0.05 * abs(value)
    return bool(value % 1 and "." in plain(reply) and is_near)


def set_of(names: Iterable[str]) -> str:
    """Several nodes as a reply."""
    return json.dumps(sorted(names))


def _judge_matrix(reply: str, key: Key, rows: list[str]) -> Verdict:
    """Rows are lines, or end in semicolons or brackets. Entries are parted by spaces, or else by commas."""
    text = unicodedata.normalize("NFKC", reply).replace("[", "")
    parts = re.split(r"[;\]]" if text.count("]") > 1 else r"[;\]\n]", text)
    lines = list(filter(None, (part.strip(" \t\r\n,") for part in parts)))
    typed = [re.split(r",\s+|\s+", line) if re.search(r"\s", line) else line.split(",") for line in lines]
    height, width = key.right[0].shape
    if len(typed) != height:
        return Verdict(
            False, _("Rows wanted: {rows}. Typed: {n}. Give each row a line.", rows=height, n=len(typed))
        )
    for name, row in zip(rows, typed, strict=True):
        if len(row) != width:
            said = _("Entries wanted in row {row}: {all}. Typed: {n}.", row=name, all=width, n=len(row))
            return Verdict(False, paragraph(said, _("Put spaces between entries, and none inside one.")))
        for text in (text for text in row if evaluate(text) is None):
            return Verdict(False, _("“{text}” in row {row} is not a number.", text=shortened(text), row=name))

    def misses(matrix: Array) -> list[tuple[int, int]]:
        return [
            (i, j) for i, j in np.ndindex(height, width) if not is_written(typed[i][j], float(matrix[i, j]))
        ]

    if not (wrong := misses(key.right[0])):
        return Verdict(True, key.working)
    said = ngettext(
        "{n} entry of {all} is wrong, in row {row}, place {place}.",
        "{n} entries of {all} are wrong. The first is in row {row}, place {place}.",
        len(wrong),
        all=height * width,
        row=rows[wrong[0][0]],
        place=wrong[0][1] + 1,
    )
    if all(_is_rough(typed[i][j], float(key.right[0][i, j])) for i, j in wrong):
        return Verdict(False, paragraph(said, _("Close. Give two correct digits or more, or a fraction.")))
    unexplained = [(misses(matrix), hint) for matrix, hint in key.mistakes]
    whole = (hint for missed, hint in unexplained if not missed)
    # A mistake may have been made in some entries only. One entry alone could match by chance.
    partly = (hint for missed, hint in unexplained if len(wrong) > 1 and not {*missed} & {*wrong})
    return Verdict(False, next(whole, paragraph(said, next(partly, key.hint))))


def is_written(reply: str, value: float, digits: int = 2) -> bool:
    """Whether the reply is the value: exactly, or as a decimal of so many digits or more, rounded or cut off.

    >>> [is_written(each, 2 / 3) for each in ("2/3", "0.67", "0.666", "0.7", "0.68", "67/100")]
    [True, True, True, False, False, False]
    """
    if (typed := evaluate(reply)) is None:
        return False
    if math.isclose(typed, value, rel_tol=1e-9, abs_tol=1e-12):
        return True
    if not (parts := re.fullmatch(r"[-+]?(\d*)\.(\d+)\.?", plain(reply))):
        return False
    unit, short_by = 10.0 ** -len(parts[2]), abs(value) - abs(typed)
    is_near = typed * value > 0 and -0.5 - 1e-6 <= short_by / unit < 1 - 1e-6
    return is_near and len((parts[1] + parts[2]).lstrip("0")) >= digits
