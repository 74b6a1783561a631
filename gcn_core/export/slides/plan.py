"""What is on each slide."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.staging import build_scene_view, trains_live
from gcn_core.export.tasks import ExportProgress
from gcn_core.figures.builder import PlotlyDict
from gcn_core.graphs.editing import Drawing, apply_stroke
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.questions.question import Question
from gcn_core.runtime.lazy import cached_property
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.characters import to_printable
from gcn_core.text.translation import _, join_sentences

Planning = Generator[ExportProgress, None, list["Slide"]]


@dataclass(frozen=True, eq=False)
class SlideFigure:
    """A chart as it stands on a slide. One that ``plays`` has in ``request`` the frame that is printed."""

    chart: Chart
    request: ChartRequest
    plays: bool = False
    #: Whether it has no caption, since that would give an answer away.
    is_mute: bool = False
    #: The scene's own frame, from which one that plays is stepped on.
    start: int = 0

    @cached_property
    def still(self) -> PlotlyDict:
        return printable_figure(self.chart, self.request)

    @cached_property
    def timing(self) -> list[PlotlyDict]:
        frames = self.chart.figure["layout"]["meta"]["frames"]
        return [each | {"caption": ""} for each in frames] if self.is_mute else frames

    @property
    def size(self) -> tuple[float, float]:
        return self.still["layout"]["width"], self.still["layout"]["height"]

    @property
    def captions(self) -> list[str]:
        """One for each frame."""
        own = "" if self.is_mute else self.chart.caption
        return [join_sentences(each["caption"], own) for each in self.timing] or [own]

    @property
    def caption(self) -> str:
        return self.captions[self.request.frame]


@dataclass(frozen=True)
class Slide:
    """All text is plain. ``remarks`` stand under the figures, and ``notes`` are the speaker's."""

    title: str = ""
    text: str = ""
    question: str = ""
    answer: str = ""
    formula: str = ""
    rows: Sequence[Sequence[SlideFigure]] = field(default_factory=list)
    remarks: str = ""
    notes: str = ""
    #: Whether it answers the slide before.
    answers: bool = False
    #: Whether it is the deck's first, which has only its title.
    opens: bool = False

    def __post_init__(self) -> None:
        for part in ("title", "text", "question", "answer", "remarks", "notes"):
            object.__setattr__(self, part, to_printable(getattr(self, part)))

    @property
    def figures(self) -> list[SlideFigure]:
        return [figure for row in self.rows for figure in row]


def view_slide(title: str, view: View, requests: Mapping[str, ChartRequest]) -> Slide:
    """The view as it stands on screen, where ``requests`` describe its charts by name."""
    rows = [[SlideFigure(chart, requests[chart.name]) for chart in row] for row in view.rows]
    return Slide(title, formula=view.formula, rows=rows, remarks=join_sentences(*view.notes))


def deck_slides(deck: Deck) -> Planning:
    slides = [Slide(deck.title, opens=True)] if deck.title else []
    for number, scene in enumerate(deck.scenes, 1):
        slides += yield from _scene_slides(scene, ExportProgress.at_scene(number, deck))
    return slides


def answer_is_training(scene: Scene) -> bool:
    """Whether a training is itself the scene's answer."""
    return scene.has_answer and trains_live(scene) and not scene.reveal


def opening_slide(
    scene: Scene, progress: ExportProgress
) -> Generator[ExportProgress, None, tuple[Slide, ViewContext[Settings]]]:
    """The scene as it opens."""
    view, context = yield from build_scene_view(scene, progress, untrained=answer_is_training(scene))
    is_mute = _is_told(scene) or bool(scene.question and not scene.reveal)
    return _slide(scene, view, context, not scene.has_answer, is_mute), context


def _scene_slides(scene: Scene, progress: ExportProgress) -> Planning:
    first, context = yield from opening_slide(scene, progress)
    if not scene.has_answer:
        return [first]
    answered, working = scene.with_reveal_applied(), ""
    if scene.task:
        try:
            question = scene.task_question()
            options = [f"• {each}" for each in question.options.values() if question.kind == "prediction"]
            first = replace(
                first, question="\n".join([join_sentences(scene.question, question.prompt), *options])
            )
            first = replace(first, formula=question.given or first.formula)
            answered, working = _answered(answered, question), question.solve().explanation
        except ExplorerError as error:
            yield replace(progress, notice=_("“{title}”: {note}", title=scene.title, note=error))
    earlier = [run for run in context.runs if run.steps]
    view, context = yield from build_scene_view(answered, progress, earlier)
    second = _slide(scene, view, context, not scene.task, _is_told(scene))
    second = replace(second, question=first.question.partition("\n")[0] if scene.task else first.question)
    text = "" if scene.task else scene.text  # its room goes to the working
    return [first, replace(second, text=text, answer=join_sentences(working, scene.afterword), answers=True)]


def _is_told(scene: Scene) -> bool:
    """A task's words stand in place of captions, but no text can say how a training has gone."""
    return bool(scene.task) and scene.page != "train"


def _answered(scene: Scene, question: Question) -> Scene:
    if question.stroke:
        context = scene.context()
        drawing = apply_stroke(Drawing(context.base, context.positions), dict(question.stroke))
        settings = scene.settings.model_copy(update={"graph": OWN})
        scene = replace(scene, settings=settings, own=drawing.graph, positions=drawing.positions)
    return replace(scene, settings=scene.settings.with_changes(question.focus))


def _slide(scene: Scene, view: View, context: ViewContext[Settings], may_play: bool, is_mute: bool) -> Slide:
    def figure(chart: Chart) -> SlideFigure:
        frame = chart.frame_index(context.settings)
        plays = may_play and chart.n_frames > 1 and frame in (0, chart.frame_index(Settings()))
        still = chart.n_frames - 1 if plays and not frame else frame
        return SlideFigure(chart, ChartRequest("png", "paper", still), plays, is_mute, frame)

    shown = view.for_projector(context.settings.figures)
    rows = [list(map(figure, row)) for row in shown.rows] if context.graph.n_nodes else []
    if not context.graph.n_nodes:
        shown = replace(shown, notes=[_("This scene starts with an empty graph, which is drawn in the app.")])
    remarks = join_sentences(context.note, *(() if is_mute and rows else shown.notes))
    return Slide(scene.title, scene.text, scene.question, "", shown.formula, rows, remarks, scene.notes)
