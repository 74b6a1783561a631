"""A step of a course, beside its figure: the text, the question and what became of the answer."""

from functools import partial

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS
from gcn_core.lessons.questions.marking import Verdict
from gcn_core.lessons.questions.question import Question
from gcn_core.lessons.questions.replies import encode_node_set
from gcn_core.state.course import Course
from gcn_core.text.translation import _, join_sentences, ngettext
from gcn_ui import controls, frame
from gcn_ui.panels import library
from gcn_ui.session import Session

_OFFERED = ("four-node", "six-node", "circles", "star", "ring")
_MARKS = {True: "found", False: "shown", None: ""}


def show_step(session: Session, course: Course) -> None:
    top = st.container()
    with st.container():
        if course.scene.text:
            st.text(course.scene.text)
    with st.container(gap="xsmall"):
        if course.scene.task:
            try:
                _task(course)
            except ExplorerError as error:
                frame.show_problem(error, "verdict-none")
    with st.container():
        if course.scene.afterword and not course.is_question_open:
            st.text(course.scene.afterword)
    marks = course.progress.marks(course.deck)
    bars = (f'<i class="{_MARKS[mark]} {"here" * (i == course.index)}"></i>' for i, mark in enumerate(marks))
    top.html(f'<div class="gcn-progress">{"".join(bars)}</div>')
    with st.container():
        if course.scene.task and not course.is_question_open and course.index < len(marks) - 1:
            go_on = partial(course.jump, course.index + 1)
            controls.button(_("Next step"), go_on, f"on-{course.index}", type="primary")
        elif course.scene.task and not course.is_question_open:
            tasks = sum(bool(scene.task) for scene in course.deck.scenes)
            score = ngettext(
                "That was the last step. You answered {n} question of {all} yourself.",
                "That was the last step. You answered {n} questions of {all} yourself.",
                marks.count(True),
                all=tasks,
            )
            st.text(score)
    if course.accepts_other_graph:
        _graph(session, course)


def _task(course: Course) -> None:
    question, verdict = course.question(), course.verdict()
    with st.container(key="task", gap="xsmall"):
        st.text(question.prompt)
        if question.given:
            frame.equations(question.given)
        if course.is_question_open:
            _reply(course, question)
    if verdict is not None:
        _verdict(course, verdict)
    if not course.is_question_open and verdict is not None and (steps := question.solve().steps):
        with st.expander(_("Worked solution")):
            for words, formula in steps:
                st.text(words)
                if formula:
                    frame.equations(formula, roomy=True)


def _reply(course: Course, question: Question) -> None:
    index = course.index

    def answer(reply: str | None) -> None:
        if course.index == index and course.is_question_open:
            course.reveal() if reply is None else course.answer(reply)

    if question.kind == "prediction":
        for reply, label in question.options.items():
            controls.button(label, partial(answer, reply), f"option-{index}-{reply}", width="stretch")
        return
    key, is_node = f"reply-{index}", question.kind == "node"
    if question.kind == "matrix":
        with st.form(f"form-{index}", border=False):
            hint = _("One row a line, such as:  1/3  0  1/sqrt(8)")
            height = 26 + 23 * len(question.options)
            st.text_area(
                _("Your answer"),
                key=key,
                placeholder=hint,
                label_visibility="collapsed",
                height=max(height, 68),
            )
            controls.submit(_("Check"), lambda: answer(st.session_state[key]))
    elif question.kind == "nodes":
        with st.form(f"form-{index}", border=False):
            st.multiselect(
                _("Your answer"),
                list(question.options),
                key=key,
                label_visibility="collapsed",
                placeholder=_("Choose the nodes"),
            )
            controls.submit(_("Check"), lambda: answer(encode_node_set(st.session_state[key])))
    elif question.kind != "edit":
        with st.form(f"form-{index}", border=False), st.container(horizontal=True, gap="xsmall"):
            hint = _("or type its name") if is_node else _("such as 2, 1/3 or 1/sqrt(8)")
            st.text_input(
                _("Your answer"), key=key, placeholder=hint, label_visibility="collapsed", autocomplete="off"
            )
            controls.submit(_("Check"), lambda: answer(st.session_state[key]))
    controls.button(_("Show the answer"), partial(answer, None), f"show-{index}", type="tertiary")


def _verdict(course: Course, verdict: Verdict) -> None:
    if verdict.is_right:
        lead, look = _("Right."), "right"
    elif course.is_question_open:
        lead, look = _("Not yet."), "wrong"
    else:
        lead, look = _("It turns out otherwise.") if course.has_replied else "", "shown"
    with st.container(key=f"verdict-{look}"):
        st.text(join_sentences(lead, verdict.feedback))


def _graph(session: Session, course: Course) -> None:
    mine = {entry: f"★ {name}" for entry, name in session.editor.graphs.names().items()}
    names = library.distinct(
        {"": _("The step's own graph")} | mine | {name: _(DATASETS[name].title) for name in _OFFERED}
    )
    chosen = course.graph if course.graph in names else ""
    key = f"course-graph-{session.field_version('course-graph', (course.index, chosen, names))}"
    st.selectbox(
        _("Try it on another graph"),
        list(names),
        list(names).index(chosen),
        names.__getitem__,
        controls.watch_field(key, chosen, course.use_graph),
    )
