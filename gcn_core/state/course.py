"""A course is a talk whose scenes set tasks. It tracks the student's answers and progress."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import Drawing, apply_stroke
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.questions.marking import Verdict, judge_reply
from gcn_core.lessons.questions.question import Question, QuestionContext
from gcn_core.lessons.questions.tasks import TASKS, ask_question
from gcn_core.state.locations import Location
from gcn_core.state.progress import CourseProgress
from gcn_core.state.scenes import Scene
from gcn_core.state.talk import Talk
from gcn_core.text.languages import ENGLISH, current_language, use_language


@dataclass
class Attempt:
    """The student's work on one step.

    Attributes
    ----------
    initial_drawing
        The step's graph before the student edited it.
    reply
        The last reply. It is None before the first, and empty if the answer was shown without one.
    question_key
        Identifies the question that the reply was given to.
    solved_earlier
        Whether the step was solved on an earlier visit, so that its answer is shown without a reply.
    """

    initial_drawing: Drawing
    reply: str | None = None
    question_key: object = None
    solved_earlier: bool = False


@dataclass(eq=False)
class Course(Talk):
    """A talk that marks the student's replies. Its scenes are called steps.

    Attributes
    ----------
    progress
        Where the student is, and which steps are done.
    saved_progress
        The progress as it was last written to the library.
    cleared_progress
        The progress that `start_over` has cleared, for as long as that can be undone.
    graph
        The graph that the student has chosen in place of the steps' own, or an empty string.
    """

    progress: CourseProgress = field(default_factory=CourseProgress)
    saved_progress: CourseProgress | None = None
    cleared_progress: CourseProgress | None = None
    graph: str = ""
    _attempts: dict[int, Attempt] = field(default_factory=dict)
    #: The student wants to try these steps again, although they may be solved.
    _retried_steps: set[int] = field(default_factory=set)

    @property
    def has_replied(self) -> bool:
        """Whether the student gave a reply to this step, rather than asking to be shown."""
        return bool(self._attempt.reply)

    @property
    def accepts_other_graph(self) -> bool:
        """Whether the student may put a graph of their choice in place of this step's."""
        return _accepts_other_graph(self.scene)

    def question(self) -> Question:
        """Return the step's question, asked of the graph on view.

        It is about the step's own nodes, whichever nodes the student has clicked since.
        """
        scene = self.scene
        step_settings = scene.settings.model_dump(include={"node", "sender", *scene.reveal})
        before = self.editor.context().with_settings(**step_settings)
        after = before.with_settings(**scene.reveal)
        return ask_question(scene.task, QuestionContext(before, after, self._attempt.initial_drawing.graph))

    def verdict(self) -> Verdict | None:
        """Return the verdict on the last reply, or on the edits so far.

        It is None if there are none, or if the question has changed since.
        """
        question = self.question()
        attempt = self._attempt
        if question.edit_outcome and self.is_question_open:
            self.answer(question.edit_outcome)
        if attempt.reply is None or attempt.question_key != self._question_key(question):
            return None
        if attempt.reply:
            return judge_reply(question, attempt.reply)
        return Verdict(attempt.solved_earlier, question.solve().explanation)

    def answer(self, reply: str) -> None:
        """Take the student's reply.

        A right one reveals the answer and ticks the step. A wrong prediction only reveals the answer.
        """
        question = self.question()
        reply = reply.strip()
        if not reply or not self.is_question_open:
            return
        self._record_reply(question, reply)
        is_right = judge_reply(question, reply).is_right
        if is_right or question.kind == "prediction":
            self._finish_step(question, is_solved=is_right)

    def handle_click(self, node: str) -> None:
        """Take a click on a node as the reply, if the question asks for a node."""
        with suppress(ExplorerError):
            if self.scene.task and self.question().kind == "node":
                self.answer(node)

    def use_graph(self, choice: str) -> None:
        """Use this graph in every step that accepts one, and ask those steps again.

        An empty choice gives each step its own graph back.
        """
        self.graph = choice
        for index, scene in enumerate(self.deck.scenes):
            if _accepts_other_graph(scene):
                self._attempts.pop(index, None)
                self._retried_steps.add(index)
                self.visited.pop(index, None)
                self.revealed.discard(index)
        self.reset()

    def reveal(self) -> None:
        """Show the answer without a reply, which marks the step as done but not as solved."""
        # A task that cannot be asked of this graph is revealed like any other scene.
        with suppress(ExplorerError):
            if self.scene.task:
                self._show_answer()
                return
        super().reveal()

    def enter(self) -> None:
        """Show the current step, with its answer if it was done before."""
        super().enter()
        self.progress = self.progress.moved_to(self.deck, self.index)
        if self.graph and self.index not in self.visited and self.accepts_other_graph:
            self._show_chosen_graph()
        if self.index in self._attempts:
            return
        self._attempts[self.index] = Attempt(self.editor.drawing())
        is_solved = self.progress.found.get(self.scene.id, False) and self.index not in self._retried_steps
        if self.scene.task and (is_solved or self.index in self.revealed):
            with suppress(ExplorerError):
                self._show_earlier_answer(is_solved)

    def reset(self) -> None:
        """Show the step as the deck has it, and ask its question again even if it is solved."""
        self._retried_steps.add(self.index)
        self._attempts.pop(self.index, None)
        super().reset()

    def start_over(self) -> None:
        """Clear the progress, and ask every question again from the first step. Drawn graphs are kept."""
        cleared_before = self.cleared_progress or CourseProgress()
        self.cleared_progress = cleared_before.merged_with(self.progress)
        self._begin_with(CourseProgress())

    def undo_start_over(self) -> None:
        """Bring back the cleared progress and its position, and keep the steps that were done since."""
        if self.cleared_progress is not None:
            self._begin_with(self.cleared_progress.merged_with(self.progress))
            self.cleared_progress = None

    def undo_reveal(self) -> None:
        """Hide the answer again, and forget the reply."""
        super().undo_reveal()
        self._attempt.reply = None
        self._attempt.solved_earlier = False

    @property
    def _attempt(self) -> Attempt:
        return self._attempts[self.index]

    def _begin_with(self, progress: CourseProgress) -> None:
        """Show the course as if it had just been opened with this progress."""
        self.runs.pause()
        self._runs.clear()
        self._attempts.clear()
        self._retried_steps.clear()
        self.visited.clear()
        self.revealed.clear()
        self.progress = progress
        self.index = progress.index(self.deck)
        self.enter()

    def _record_reply(self, question: Question, reply: str) -> None:
        self._attempt.question_key = self._question_key(question)
        self._attempt.reply = reply

    def _show_answer(self) -> None:
        question = self.question()
        self._record_reply(question, "")
        if question.stroke:
            # The student did not make this edit, so it goes into a copy of their graph.
            self.editor.edit(apply_stroke(self._attempt.initial_drawing, question.stroke), as_copy=True)
        self._finish_step(question, is_solved=False)

    def _show_chosen_graph(self) -> None:
        """Put the student's graph in place of the step's, and select the node that the question is about."""
        self.editor.choose(self.graph)
        self.editor.apply_saved(self.scene.settings.model_dump(include={"features", "communities"}))
        self._attempts[self.index] = Attempt(self.editor.drawing())
        if not self.scene.settings.node:
            return
        with suppress(ExplorerError):
            focus = self.question().focus
            if "node" in focus:
                self.editor.change({"node": focus["node"]})

    def _show_earlier_answer(self, is_solved: bool) -> None:
        """Show the answer of a step that was done before a restart, or in another tab."""
        if self.question().kind == "edit":
            self._show_solved_edit()
        question = self.question()
        self._record_reply(question, "")
        self._attempt.solved_earlier = is_solved
        self._finish_step(question, is_solved)
        self._undo_reveal_changes = None  # Back then leads to the previous step.

    def _show_solved_edit(self) -> None:
        """Show the step's own graph with the edit that it asks for, without saving another copy."""
        self.editor.go_to(Location(self.scene))
        initial_drawing = self.editor.drawing()
        self._attempts[self.index] = Attempt(initial_drawing)
        edited = apply_stroke(initial_drawing, dict(self.question().stroke))
        settings = self.scene.settings.model_copy(update={"graph": OWN})
        solved_scene = replace(self.scene, settings=settings, own=edited.graph, positions=edited.positions)
        self.editor.go_to(Location(solved_scene))

    def _finish_step(self, question: Question, is_solved: bool) -> None:
        super().reveal()
        self.editor.change(question.focus)
        self.progress = self.progress.with_step_done(self.deck, self.index, is_solved)

    def _question_key(self, question: Question) -> object:
        """Return a value that changes when the question does, and that is the same in every language."""
        if current_language.get() is not ENGLISH:
            with use_language(ENGLISH.code):
                question = self.question()
        if question.kind == "edit":  # Changing the graph is the reply, and does not make another question.
            return question.prompt, None
        return question.prompt, self.editor.context().graph.fingerprint


def with_stroke(scene: Scene, stroke: Mapping[str, Any]) -> Scene:
    """Return the scene with an edit of its graph, as the canvas would send it."""
    context = scene.context()
    drawing = apply_stroke(Drawing(context.base, context.positions), dict(stroke))
    settings = scene.settings.model_copy(update={"graph": OWN})
    return replace(scene, settings=settings, own=drawing.graph, positions=drawing.positions)


def with_solution_shown(scene: Scene, question: Question) -> Scene:
    """Return the scene with the edit that solves its task, and with the settings that show the solution."""
    if question.stroke:
        scene = with_stroke(scene, question.stroke)
    return replace(scene, settings=scene.settings.with_changes(question.focus))


def _accepts_other_graph(scene: Scene) -> bool:
    return bool(scene.task) and TASKS[scene.task].accepts_other_graph
