"""The cases that the marking must pass, both in Python and in a browser.

Each group of ``marking_cases.json`` has a question, replies that are ``right`` and ``wrong``, and under
``feedback`` further wrong replies, each with words that the student must be told.
"""

import json
from pathlib import Path

import numpy as np

from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question
from gcn_core.lessons.questions.replies import encode_node_set
from gcn_core.state.scenes import Scene

GROUPS = json.loads((Path(__file__).parents[1] / "lessons" / "marking_cases.json").read_text("utf-8"))


def question_of(group):
    """Return a task's real question, or one with the answers and mistakes that the group lists."""
    given = group["question"]
    if "task" in given:
        scene = Scene(settings=Settings().with_changes(given["settings"]))
        return scene.with_task(given["task"]).task_question()
    convert = {"matrix": np.array, "nodes": encode_node_set}.get(given["kind"], lambda value: value)
    mistakes = [Mistake(convert(value), hint) for value, hint in given.get("mistakes", [])]
    key = AnswerKey([convert(value) for value in given["answers"]], "An explanation.", "A hint.", mistakes)
    return Question(
        given["kind"],
        "",
        lambda: key,
        options={name: name for name in given.get("names", [])},
        focus={"node": given.get("node", "")},
        block_starts=given.get("block_starts", {}),
    )


def replies_of(group):
    return [*group.get("right", []), *group.get("wrong", []), *group.get("feedback", {})]


def failures(group, verdicts):
    """Return the replies with an unexpected verdict, which is whether it is right and its feedback."""
    failed = []
    for reply, (is_right, feedback) in zip(replies_of(group), verdicts, strict=True):
        words = group.get("feedback", {}).get(reply, "")
        if is_right != (reply in group.get("right", [])) or not feedback or words not in feedback:
            failed.append((reply, is_right, feedback))
    return failed
