"""A talk whose scenes set tasks: their questions, the student's answers, and the progress that is kept."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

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
    #: The step's graph, before the student edited it.
    start: Drawing
    #: The last answer, which is empty if the student asked to be shown; and what it was an answer to.
    reply: str | None = None
    asked: object = None
    #: Whether the step was solved on an earlier visit, so that its answer is shown without a reply.
    solved_earlier: bool = False


@dataclass(eq=False)
class Course(Talk):
    progress: CourseProgress = field(default_factory=CourseProgress)
    #: The progress as it was last given to the library.
    kept: CourseProgress | None = None
    #: The graph that the student has chosen in place of the steps' own.
    graph: str = ""
    _attempts: dict[int, Attempt] = field(default_factory=dict)
    #: The steps that the student wants to try again, although they may be solved.
    _asked_anew: set[int] = field(default_factory=set)

    @property
    def has_replied(self) -> bool:
        return bool(self._attempts[self.index].reply)

    @property
    def accepts_other_graph(self) -> bool:
        return _takes_a_graph(self.scene)

    def question(self) -> Question:
        """Of the graph on view. It is about the step's own nodes, whichever the student has clicked since."""
        scene, context = self.scene, self.editor.context()
        own = scene.settings.model_dump(include={"node", "sender", *scene.reveal})
        before = context.with_settings(**own)
        return ask_question(
            scene.task,
            QuestionContext(
                before, before.with_settings(**scene.reveal), self._attempts[self.index].start.graph
            ),
        )

    def verdict(self) -> Verdict | None:
        """On the last answer, or on the edits so far. None without any, or if the question has changed."""
        question, attempt = self.question(), self._attempts[self.index]
        if question.done and self.is_question_open:
            self.answer(question.done)
        if attempt.reply is None or attempt.asked != self._asked(question):
            return None
        if attempt.reply:
            return judge_reply(question, attempt.reply)
        return Verdict(attempt.solved_earlier, question.solve().explanation)

    def answer(self, reply: str) -> None:
        """A right answer brings the reveal and ticks the step. A wrong prediction brings only the reveal."""
        question, attempt = self.question(), self._attempts[self.index]
        if reply.strip() and self.is_question_open:
            attempt.reply, attempt.asked = reply.strip(), self._asked(question)
            is_right = judge_reply(question, attempt.reply).is_right
            if is_right or question.kind == "prediction":
                self._close(question, found=is_right)

    def handle_click(self, node: str) -> None:
        """A click on a node is an answer, where one is wanted."""
        with suppress(ExplorerError):
            if self.scene.task and self.question().kind == "node":
                self.answer(node)

    def use_graph(self, choice: str) -> None:
        """For every step that takes one, which is then asked anew. With none, each step has its own."""
        self.graph = choice
        for index in (index for index, scene in enumerate(self.deck.scenes) if _takes_a_graph(scene)):
            self._attempts.pop(index, None)
            self._asked_anew.add(index)
            self.left.pop(index, None)
            self.revealed.discard(index)
        self.reset()

    def reveal(self) -> None:
        with suppress(ExplorerError):
            if self.scene.task:
                question, attempt = self.question(), self._attempts[self.index]
                attempt.reply, attempt.asked = "", self._asked(question)
                if question.stroke:  # in a copy, since the student did not make this edit
                    self.editor.edit(apply_stroke(attempt.start, question.stroke), as_copy=True)
                return self._close(question, False)
        return super().reveal()

    def enter(self) -> None:
        super().enter()
        self.progress = self.progress.moved(self.deck, self.index)
        if self.graph and self.index not in self.left and self.accepts_other_graph:
            self._take_graph()
        if self.index in self._attempts:
            return
        self._attempts[self.index] = Attempt(self.editor.drawing())
        is_solved = self.progress.found.get(self.scene.id, False) and self.index not in self._asked_anew
        if self.scene.task and (is_solved or self.index in self.revealed):
            with suppress(ExplorerError):
                self._show_earlier_answer(is_solved)

    def reset(self) -> None:
        self._asked_anew.add(self.index)
        self._attempts.pop(self.index, None)
        super().reset()

    def take_back(self) -> None:
        super().take_back()
        self._attempts[self.index].reply = None
        self._attempts[self.index].solved_earlier = False

    def _take_graph(self) -> None:
        self.editor.choose(self.graph)
        self.editor.apply_saved(self.scene.settings.model_dump(include={"features", "communities"}))
        self._attempts[self.index] = Attempt(self.editor.drawing())
        with suppress(ExplorerError):
            if self.scene.settings.node and "node" in (focus := self.question().focus):
                self.editor.change({"node": focus["node"]})

    def _show_earlier_answer(self, is_solved: bool) -> None:
        """For a step that was done before a restart, or in another tab."""
        if self.question().kind == "edit":
            self._show_edit()
        question, attempt = self.question(), self._attempts[self.index]
        attempt.reply, attempt.asked, attempt.solved_earlier = "", self._asked(question), is_solved
        self._close(question, is_solved)
        self._hiding = None  # Back leads to the step before

    def _show_edit(self) -> None:
        """The step's own graph with the edit that it asks for. The library gets no further copy."""
        self.editor.go_to(Location(self.scene))
        start = self.editor.drawing()
        self._attempts[self.index] = Attempt(start)
        edited = apply_stroke(start, dict(self.question().stroke))
        settings = self.scene.settings.model_copy(update={"graph": OWN})
        self.editor.go_to(
            Location(replace(self.scene, settings=settings, own=edited.graph, positions=edited.positions))
        )

    def _close(self, question: Question, found: bool) -> None:
        super().reveal()
        self.editor.change(question.focus)
        self.progress = self.progress.marked(self.deck, self.index, found)

    def _asked(self, question: Question) -> object:
        """The same in every language."""
        if current_language.get() is not ENGLISH:
            with use_language(ENGLISH.code):
                question = self.question()
        return question.prompt, None if question.kind == "edit" else self.editor.context().graph.fingerprint


def _takes_a_graph(scene: Scene) -> bool:
    return bool(scene.task) and TASKS[scene.task].accepts_other_graph
