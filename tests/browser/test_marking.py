"""An exported course marks as the app does."""

import random
from dataclasses import astuple

import pytest

from gcn_core.export.course.page import MARKING_SCRIPTS
from gcn_core.export.templates import bundle_scripts
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.questions.prepared_keys import prepare_key
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.state.worksheets import build_worksheet
from gcn_core.text.languages import use_language
from tests.lessons.test_marking import NEEDS_TRAINING, ROUNDINGS, format_in_full, format_rounded
from tests.support.marking import GROUPS, failures, question_of, replies_of

#: What a slip of the finger may put into a reply.
STRAY = [*"0123456789.,;/^*+√()[]{}-=≈:…% \nabeWx", "sqrt", "节点", "、", "和", "十", "²", "½", "and", "row"]


@pytest.fixture
def judge(browser):
    """Marks replies in a browser, in the current language."""
    page = browser.new_page()

    def judge_in_browser(question, replies):
        script = f"""([key, replies]) => {{
            {bundle_scripts(*MARKING_SCRIPTS)}
            return replies.map((reply) => judgeReply(key, reply));
        }}"""
        verdicts = page.evaluate(script, [prepare_key(question), replies])
        return [(verdict["isRight"], verdict["feedback"]) for verdict in verdicts]

    yield judge_in_browser
    page.close()


def disagreements(judge, question, replies):
    in_python = [astuple(judge_reply(question, reply)) for reply in replies]
    verdicts = zip(replies, judge(question, replies), in_python, strict=True)
    return [(reply, one, other) for reply, one, other in verdicts if one != other]


def test_the_cases_that_python_must_pass_too(judge):
    for group in GROUPS:
        question = question_of(group)
        assert failures(group, judge(question, replies_of(group))) == [], group["about"]
        assert disagreements(judge, question, replies_of(group)) == [], group["about"]


def test_those_cases_with_slips_get_the_same_verdicts(judge):
    rng = random.Random(0)

    def with_slip(reply):
        place = rng.randrange(len(reply) + 1)
        inserted = rng.choice(["", rng.choice(STRAY)])
        return (reply[:place] + inserted + reply[place + rng.randrange(2) :]).strip() or reply

    found = []
    for group in GROUPS:
        question = question_of(group)
        if question.kind == "prediction":  # It is not typed.
            continue
        replies = [with_slip(with_slip(reply)) for reply in replies_of(group) * 15]
        if question.kind != "matrix":  # Its field has one line.
            replies = [reply.replace("\n", " ") for reply in replies]
        found += disagreements(judge, question, replies)
    assert found == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_rounding_of_every_real_answer_and_mistake_gets_the_same_verdict(judge, language):
    with use_language(language):
        scenes = [*load_lecture(COURSE_NAME).scenes, *build_worksheet("worksheet-7").scenes]
        for question in [scene.task_question() for scene in scenes if scene.task not in NEEDS_TRAINING]:
            key = question.solve()
            replies = list(question.options)
            if question.kind in ("number", "matrix"):
                values = [*key.answers, *(mistake.answer for mistake in key.mistakes)]
                replies = [format_rounded(value, *rounding) for value in values for rounding in ROUNDINGS]
                replies += [format_in_full(value) for value in values]
            assert disagreements(judge, question, sorted(set(replies))) == [], question.prompt
