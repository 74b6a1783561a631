"""One step of a course, prepared ring by ring as packs of data for the page.

A step has up to two stages: ``open``, before its answer, and ``answered``. Each is a view with neighbours.
A task is asked anew for each position of the normalisation and the self-loops, as it is in the app.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.export.course.questions import question_data
from gcn_core.export.course.views import answered_view, open_view, with_clickable_nodes
from gcn_core.export.neighbours import (
    WORK_PER_FORMULA,
    Changes,
    NeighbourKey,
    Neighbours,
    PiecePool,
    Ring,
    Switch,
    layer_switches,
    operator_switches,
    other_positions,
    selecting_clicks,
    work_to_build,
)
from gcn_core.export.prose_html import prose_html
from gcn_core.export.slides.plan import report_text_problems
from gcn_core.export.staging import build_scene_view, needs_training
from gcn_core.export.tasks import ExportProgress
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings, view_spec
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.specs import Body
from gcn_core.lessons.common.view import View
from gcn_core.lessons.questions.prepared_keys import Json
from gcn_core.lessons.questions.question import Question
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.course import with_solution_shown
from gcn_core.state.open_question import answer_is_training, task_replaces_captions
from gcn_core.state.scenes import MARKDOWN_FIELDS, TEXT_PAGE, Scene
from gcn_core.text.markdown import parse_markdown
from gcn_core.text.translation import _

#: A task is asked of these switches. The others change only the picture.
_ASKED_SETTINGS = ("norm", "loops")
#: Returns the part of a view that a stage shows.
_Presenter = Callable[[View, Settings], View]


@dataclass(frozen=True)
class _Stage:
    """A step before or after its answer."""

    neighbours: Neighbours
    present: _Presenter
    #: The estimated work for each of its views.
    work: int


class Step:
    """A scene whose views are being prepared. `prepare_centre` comes first, and then each ring in turn.

    Each gives a pack with its new ``pieces``, the ``views`` of each stage and any ``questions``. The last two
    list keys, each with the number of its piece. A pack refers to the pieces of those before it.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._pool = PiecePool()
        self._stages: dict[str, _Stage] = {}
        self._operator_switches: list[Switch] = []
        #: The estimated work for asking the task once more, most of which goes into its worked solution.
        self._question_work = 0
        #: The scene as it looks with its answer, for each position of the switches that it is asked of.
        self._answered_scenes: dict[str, Scene] = {}

    def prepare_centre(self, progress: ExportProgress) -> Generator[ExportProgress, None, Json]:
        """Return the first pack, with the step's words and its own views. Any training is run for it."""
        scene = self.scene
        question = None
        yield from report_text_problems(scene, progress)
        if scene.task:
            yield progress
            try:
                question = scene.task_question()
                self._question_work = 2 * WORK_PER_FORMULA * len(question.solve().steps)
            except ExplorerError as error:
                question = None
                yield replace(progress, notice=_("“{title}”: {note}", title=scene.title, note=error))
        if question is not None or not scene.task:
            self._operator_switches = self._find_operator_switches()

        views = {}
        earlier_runs: list[Run] = []
        if scene.has_answer:
            view, context = yield from _build_view(scene, progress, untrained=answer_is_training(scene))
            views["open"] = self._add_open_stage(view, context, question)
            earlier_runs = [run for run in context.runs if run.steps]
        view, context = yield from _build_view(self._answered_scene({}), progress, earlier_runs)
        views["answered"] = self._add_answered_stage(view, context)

        centre = NeighbourKey({}, {})
        pack = self._pack({name: [(centre, piece)] for name, piece in views.items()}, asked=[{}])
        return pack | {"content": self._content(question, context)}

    def work_for(self, ring: Ring) -> int:
        """Estimate the work of preparing a ring. It is 0 if the step has no such neighbours."""
        view_work = sum(stage.work * len(stage.neighbours.keys_in(ring)) for stage in self._stages.values())
        return view_work + self._question_work * len(self._asked_in(ring))

    def prepare_ring(self, ring: Ring) -> Generator[int, None, Json]:
        """Return the pack of a ring, and yield the work of each part as it is done."""
        views: dict[str, list[tuple[NeighbourKey, int]]] = {}
        for name, stage in self._stages.items():
            views[name] = []
            for key in stage.neighbours.keys_in(ring):
                view, settings = stage.neighbours.build(key)
                views[name].append((key, self._pool.add_view(stage.present(view, settings), settings)))
                yield stage.work
        yield self._question_work * len(self._asked_in(ring))
        return self._pack(views, self._asked_in(ring))

    def _asked_in(self, ring: Ring) -> list[Changes]:
        return other_positions(self._operator_switches) if ring is Ring.SWITCHES else []

    def _find_operator_switches(self) -> list[Switch]:
        """Return the switches with the values that the answer has. A question's picture may hide those."""
        scene = self.scene
        answered = scene.with_reveal_applied()
        if needs_training(scene):
            return []
        return operator_switches(scene.page, answered.settings)

    def _add_open_stage(self, view: View, context: ViewContext[Settings], question: Question | None) -> int:
        """Add the stage before the answer, and return the piece of its own view. It takes no selection."""
        scene = self.scene
        switches = list(self._operator_switches) if question else []
        if question and TASKS[scene.task].needs_layers:
            switches += layer_switches(scene.page, context)

        def context_for(moved: Changes) -> ViewContext[Settings]:
            settings = self._asked_scene(moved).settings
            return replace(context, settings=settings).with_settings(**_without(moved, _ASKED_SETTINGS))

        def present(built: View, settings: Settings) -> View:
            shown = open_view(built, settings, scene)
            return with_clickable_nodes(shown) if question and question.kind == "edit" else shown

        self._add_stage("open", Neighbours(scene.page, context_for, switches), present, view, context)
        return self._pool.add_view(present(view, context.settings), context.settings)

    def _add_answered_stage(self, view: View, context: ViewContext[Settings]) -> int:
        """Add the stage with the answer, and return the piece of its own view."""
        page = self.scene.page
        shown = answered_view(view, context.settings)
        switches: list[Switch] = []
        clicks: list[Changes] = []
        if shown.rows:
            switches = self._operator_switches + layer_switches(page, context)
            clicks = selecting_clicks(page, context.settings, shown)

        def context_for(moved: Changes) -> ViewContext[Settings]:
            settings = self._answered_scene(moved).settings
            return replace(context, settings=settings).with_settings(**_without(moved, _ASKED_SETTINGS))

        self._add_stage(
            "answered", Neighbours(page, context_for, switches, clicks), answered_view, view, context
        )
        return self._pool.add_view(shown, context.settings)

    def _add_stage(
        self,
        name: str,
        neighbours: Neighbours,
        present: _Presenter,
        view: View,
        context: ViewContext[Settings],
    ) -> None:
        # Without any neighbours the context, which may hold training runs, need not be kept.
        if neighbours.switches or neighbours.clicks:
            self._stages[name] = _Stage(neighbours, present, work_to_build(view, context))

    def _asked_scene(self, moved: Changes) -> Scene:
        """Return the scene with the switches moved. What its reveal holds back stays held back."""
        scene = self.scene
        changes = {name: moved[name] for name in _ASKED_SETTINGS if name in moved}
        revealed = {name: value for name, value in changes.items() if name in scene.reveal}
        settings = scene.settings.with_changes(_without(changes, list(revealed)))
        return replace(scene, settings=settings, reveal={**scene.reveal, **revealed})

    def _answered_scene(self, moved: Changes) -> Scene:
        """Return the scene as it shows the answer to the question that these switches ask."""
        position = repr([moved.get(name) for name in _ASKED_SETTINGS])
        if position not in self._answered_scenes:
            asked = self._asked_scene(moved)
            answered = asked.with_reveal_applied()
            with suppress(ExplorerError):  # The page says why the question cannot be asked.
                if asked.task:
                    answered = with_solution_shown(answered, asked.task_question())
            self._answered_scenes[position] = answered
        return self._answered_scenes[position]

    def _add_question(self, moved: Changes) -> int:
        asked = self._asked_scene(moved)
        try:
            return self._pool.add(question_data(asked, asked.task_question(), self._pool))
        except ExplorerError as error:
            return self._pool.add({"problem": str(error)})

    def _pack(self, views: dict[str, list[tuple[NeighbourKey, int]]], asked: Sequence[Changes]) -> Json:
        keys = [NeighbourKey(moved, {}) for moved in asked if self.scene.task]
        questions = [(*key, self._add_question(key.switches)) for key in keys]
        return {
            "views": {name: [(*key, piece) for key, piece in entries] for name, entries in views.items()},
            "questions": questions,
            "pieces": self._pool.take_new_pieces(),
        }

    def _content(self, question: Question | None, context: ViewContext[Settings]) -> Json:
        """Return what the step shows whatever its switches say."""
        scene = self.scene
        texts = {name: getattr(scene, name) for name in MARKDOWN_FIELDS}
        content: Json = {name: str(prose_html(parse_markdown(text))) for name, text in texts.items() if text}
        if scene.picture:
            content["picture"] = {"url": scene.picture.data_url, "description": scene.picture.description}
        stages = self._stages.items()
        return content | {
            "hasAnswer": scene.has_answer,
            "switches": {
                name: [asdict(switch) for switch in stage.neighbours.switches] for name, stage in stages
            },
            "askedSwitches": [asdict(switch) for switch in self._operator_switches],
            "holdsBackCaptions": task_replaces_captions(scene),
            "substitute": _describe_substitute(scene, question, context),
        }


def _build_view(
    scene: Scene, progress: ExportProgress, earlier: Sequence[Run] = (), untrained: bool = False
) -> Generator[ExportProgress, None, tuple[View, ViewContext[Settings]]]:
    """Build the view as `build_scene_view` does. An empty graph, on which nobody can draw here, has none."""
    view, context = yield from build_scene_view(scene, progress, earlier, untrained)
    if not context.graph.n_nodes:
        return View(answer=_("This scene starts with an empty graph, which is drawn in the app.")), context
    return view, context


def _without(changes: Changes, names: Sequence[str]) -> Changes:
    return {name: value for name, value in changes.items() if name not in names}


def _describe_substitute(scene: Scene, question: Question | None, context: ViewContext[Settings]) -> str:
    """Say what stands in for something that only the app can do."""
    if scene.page == TEXT_PAGE or not context.graph.n_nodes:
        return ""
    if needs_training(scene) or needs_training(scene.with_reveal_applied()):
        return _("This training was run when the file was made. A new training needs the app.")
    if question is not None and question.kind == "edit":
        return _("Drawing freely needs the app. Here you choose a prepared edit by its two nodes.")
    body = view_spec(scene.page, context.settings).body
    if body in (Body.GRAPH_EDITOR, Body.LOAD) and not scene.task:
        return _("This graph was prepared for the file. Drawing or loading a graph needs the app.")
    if body is Body.EXPERIMENT:
        return _("This is the stored result. Running the experiment needs the app.")
    return context.note
