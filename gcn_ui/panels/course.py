"""A step of a course, beside its figure: the text, the question, the answer form and the verdict."""

from functools import partial

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.lessons.questions.marking import Verdict
from gcn_core.lessons.questions.question import Question
from gcn_core.lessons.questions.replies import encode_node_set
from gcn_core.state.course import Course
from gcn_core.text.translation import _, join_sentences, ngettext
from gcn_ui import controls, frame, scene_text
from gcn_ui.panels import library
from gcn_ui.session import Session

#: The built-in graphs on which a student can repeat a step.
_OFFERED_GRAPHS = ("four-node", "six-node", "circles", "star", "ring")
#: The CSS class of a step in the progress bar: solved by the student, revealed, or still open.
_MARK_CLASSES = {True: "found", False: "shown", None: ""}
#: The heights in pixels of the field for a matrix: its padding, each row, and Streamlit's minimum.
_MATRIX_PADDING = 26
_MATRIX_ROW_HEIGHT = 23
_MIN_TEXT_AREA_HEIGHT = 68


def show_step(session: Session, course: Course) -> None:
    """Draw the current step. Each part has its own container, so that it keeps its place between steps."""
    scene = course.scene
    progress_bar = st.container(gap="xsmall")
    with st.container():
        scene_text.show_markdown(scene.text)
        scene_text.show_picture(scene.picture)
    with st.container(gap="xsmall"):
        if scene.task:
            try:
                _show_task(course)
            except ExplorerError as error:
                frame.show_problem(error, key="verdict-none")
    with st.container():
        if scene.afterword and not course.is_question_open:
            scene_text.show_markdown(scene.afterword)
    # The bar is filled in only now, since marking the task may have changed the progress.
    with progress_bar:
        st.html(_progress_html(course))
        if course.cleared_progress is not None and course.index == 0:
            _show_undo_start_over(course)
    with st.container():
        if scene.task and not course.is_question_open:
            _show_next_or_score(course)
    if course.accepts_other_graph:
        _show_graph_menu(session, course)


def _progress_html(course: Course) -> str:
    segments = []
    for index, mark in enumerate(course.progress.marks(course.deck)):
        current = "here" if index == course.index else ""
        segments.append(f'<i class="{_MARK_CLASSES[mark]} {current}"></i>')
    return f'<div class="gcn-progress">{"".join(segments)}</div>'


def _show_undo_start_over(course: Course) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(_("Your progress has been cleared."))
        controls.button(_("Undo"), course.undo_start_over, once="undo-start-over")


def _show_next_or_score(course: Course) -> None:
    scenes = course.deck.scenes
    if course.index < len(scenes) - 1:
        go_on = partial(course.jump, course.index + 1)
        controls.button(_("Next step"), go_on, once=f"on-{course.index}", type="primary")
        return
    score = ngettext(
        "That was the last step. You solved {n} question out of {all} yourself.",
        "That was the last step. You solved {n} questions out of {all} yourself.",
        course.progress.marks(course.deck).count(True),
        all=sum(bool(scene.task) for scene in scenes),
    )
    st.text(score)


def _show_task(course: Course) -> None:
    question = course.question()
    verdict = course.verdict()
    with st.container(key="task", gap="xsmall"):
        st.text(question.prompt)
        if question.given:
            frame.show_equations(question.given)
        if course.is_question_open:
            _show_answer_form(course, question)
    if verdict is None:
        return
    _show_verdict(course, verdict)
    if not course.is_question_open:
        _show_worked_solution(question)


def _show_worked_solution(question: Question) -> None:
    steps = question.solve().steps
    if not steps:
        return
    with st.expander(_("Worked solution")):
        for explanation, formula in steps:
            st.text(explanation)
            if formula:
                frame.show_equations(formula, tall_rows=True)


def _show_answer_form(course: Course, question: Question) -> None:
    """Draw the widgets for this kind of question. An edit is answered on the canvas, and has no field."""
    index = course.index
    key = f"reply-{index}"
    answer = partial(_answer, course, index)
    if question.kind == "prediction":
        for reply, label in question.options.items():
            controls.button(label, partial(answer, reply), once=f"option-{index}-{reply}", width="stretch")
        return
    if question.kind == "matrix":
        with st.form(f"form-{index}", border=False):
            _show_matrix_field(question, key)
            controls.submit_button(_("Check"), lambda: answer(st.session_state[key]))
    elif question.kind == "nodes":
        with st.form(f"form-{index}", border=False):
            _show_nodes_field(question, key)
            controls.submit_button(_("Check"), lambda: answer(encode_node_set(st.session_state[key])))
    elif question.kind != "edit":
        with st.form(f"form-{index}", border=False), st.container(horizontal=True, gap="xsmall"):
            _show_text_field(question, key)
            controls.submit_button(_("Check"), lambda: answer(st.session_state[key]))
    controls.button(
        _("Show the answer"), partial(_reveal, course, index), once=f"show-{index}", type="tertiary"
    )


def _answer(course: Course, index: int, reply: str) -> None:
    """Submit a reply to the step ``index``. A late click, after that step or its answer, does nothing."""
    if course.index == index and course.is_question_open:
        course.answer(reply)


def _reveal(course: Course, index: int) -> None:
    """Show the answer of the step ``index``, if that is still the open question."""
    if course.index == index and course.is_question_open:
        course.reveal()


def _show_matrix_field(question: Question, key: str) -> None:
    height = _MATRIX_PADDING + _MATRIX_ROW_HEIGHT * len(question.options)
    st.text_area(
        _("Your answer"),
        key=key,
        placeholder=_("One row on each line, such as:  1/3  0  1/sqrt(8)"),
        label_visibility="collapsed",
        height=max(height, _MIN_TEXT_AREA_HEIGHT),
    )


def _show_nodes_field(question: Question, key: str) -> None:
    st.multiselect(
        _("Your answer"),
        list(question.options),
        key=key,
        label_visibility="collapsed",
        placeholder=_("Choose the nodes"),
    )


def _show_text_field(question: Question, key: str) -> None:
    hint = _("or type its name") if question.kind == "node" else _("such as 2, 1/3 or 1/sqrt(8)")
    st.text_input(
        _("Your answer"), key=key, placeholder=hint, label_visibility="collapsed", autocomplete="off"
    )


def _show_verdict(course: Course, verdict: Verdict) -> None:
    if verdict.is_right:
        style = "right"
        opening = _("Right.")
    elif course.is_question_open:
        style = "wrong"
        opening = _("Not yet.")
    else:
        style = "shown"
        opening = _("The result is different.") if course.has_replied else ""
    with st.container(key=f"verdict-{style}"):
        st.text(join_sentences(opening, verdict.feedback))


def _show_graph_menu(session: Session, course: Course) -> None:
    labels = library.graph_labels(session, _("The step's own graph"), _OFFERED_GRAPHS)
    chosen = course.graph if course.graph in labels else ""
    version = session.field_version("course-graph", (course.index, chosen, labels))
    st.selectbox(
        _("Try it on another graph"),
        list(labels),
        index=list(labels).index(chosen),
        format_func=labels.__getitem__,
        key=controls.watch_field(f"course-graph-{version}", chosen, course.use_graph),
    )
