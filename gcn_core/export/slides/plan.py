"""What is on each slide of a deck, before any of it has a place."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.slides.figure_fit import FigureFitter
from gcn_core.export.staging import build_scene_view
from gcn_core.export.tasks import ExportProgress
from gcn_core.figures.builder import PlotlyDict
from gcn_core.files.pictures import Picture
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.questions.question import Question
from gcn_core.runtime.lazy import cached_property
from gcn_core.state.course import with_solution_shown
from gcn_core.state.open_question import answer_is_training, before_answer, task_replaces_captions
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.characters import to_printable
from gcn_core.text.markdown import parse_markdown
from gcn_core.text.prose import BULLET, Line, Prose, Span
from gcn_core.text.translation import _, join_sentences

#: The part of an export that computes scenes, and returns their slides.
_Planning = Generator[ExportProgress, None, list["Slide"]]


@dataclass(frozen=True, eq=False)
class SlideFigure:
    """A chart as it stands on a slide."""

    chart: Chart
    #: How it is printed. For one that plays, this has the frame that a still shows.
    request: ChartRequest
    plays: bool = False
    #: Whether it has no caption, since that would give an answer away.
    hides_caption: bool = False
    #: The scene's own frame, from which one that plays is stepped on.
    start_frame: int = 0

    @cached_property
    def still(self) -> PlotlyDict:
        """The figure at its printed frame."""
        return printable_figure(self.chart, self.request)

    @cached_property
    def fitter(self) -> FigureFitter:
        """Draws the figure for the room that it gets."""
        return FigureFitter(self.chart, self.request)

    @cached_property
    def timing(self) -> list[PlotlyDict]:
        """The duration and the caption of each frame."""
        frames = self.chart.figure["layout"]["meta"]["frames"]
        if self.hides_caption:
            return [frame | {"caption": ""} for frame in frames]
        return frames

    @property
    def width(self) -> float:
        """The width in pixels, before the slide zooms the figure."""
        return self.still["layout"]["width"]

    @property
    def height(self) -> float:
        """The height in pixels, before the slide zooms the figure."""
        return self.still["layout"]["height"]

    @cached_property
    def captions(self) -> list[str]:
        """The caption at each frame. A chart without frames has a single one."""
        chart_caption = "" if self.hides_caption else self.chart.caption
        if not self.timing:
            return [chart_caption]
        return [join_sentences(frame["caption"], chart_caption) for frame in self.timing]

    @property
    def caption(self) -> str:
        """The caption at the printed frame."""
        return self.captions[self.request.frame]


@dataclass(frozen=True)
class Slide:
    """The content of one slide. The formula is LaTeX, and the other strings are plain text."""

    title: str = ""
    text: Prose = field(default_factory=Prose)
    question: Prose = field(default_factory=Prose)
    answer: Prose = field(default_factory=Prose)
    #: An image of the lecturer's.
    picture: Picture | None = None
    formula: str = ""
    rows: Sequence[Sequence[SlideFigure]] = field(default_factory=list)
    #: The figures that it may leave out where it has no room, by name, the least important first.
    spare: Sequence[str] = ()
    #: What stands under the figures.
    remarks: str = ""
    #: What only the speaker sees.
    notes: str = ""
    #: Whether it answers the slide before.
    is_answer: bool = False
    #: Whether it is the deck's first, which has only its title.
    is_title_page: bool = False
    #: The number of its scene in the deck, or 0 if it is not part of one.
    scene_number: int = 0

    def __post_init__(self) -> None:
        for part in ("title", "remarks", "notes"):
            object.__setattr__(self, part, to_printable(getattr(self, part)))

    @property
    def name(self) -> str:
        """What a notice calls it."""
        return self.title or _("Scene {number}", number=self.scene_number or 1)

    @property
    def figures(self) -> list[SlideFigure]:
        """The figures of all the rows."""
        return [figure for row in self.rows for figure in row]


def view_slide(title: str, view: View, requests: Mapping[str, ChartRequest]) -> Slide:
    """Return a slide of the view as it stands on screen. ``requests`` describe its charts, by name."""
    rows = []
    for charts in view.rows:
        rows.append([SlideFigure(chart, requests[chart.name]) for chart in charts])
    return Slide(
        title, formula=view.formula, rows=rows, spare=view.spare, remarks=join_sentences(*view.remarks)
    )


def iter_deck_slides(deck: Deck) -> Iterator[Slide | ExportProgress]:
    """Yield a deck's slides as they are computed, with the progress in between.

    The slides are its title page, one for each scene, and one for each answer.
    """
    if deck.title:
        yield Slide(deck.title, is_title_page=True)
    for number, scene in enumerate(deck.scenes, 1):
        of_scene = yield from scene_slides(scene, ExportProgress.at_scene(number, deck))
        for slide in of_scene:
            yield replace(slide, scene_number=number)


def deck_slides(deck: Deck) -> _Planning:
    """Compute all the slides of a deck."""
    slides = []
    for step in iter_deck_slides(deck):
        if isinstance(step, Slide):
            slides.append(step)
        else:
            yield step
    return slides


def report_text_problems(scene: Scene, progress: ExportProgress) -> Iterator[ExportProgress]:
    """Yield a notice for each fault in the scene's Markdown, such as a mistyped formula."""
    for problem in scene.text_problems:
        yield replace(progress, notice=_("“{title}”: {note}", title=scene.title or scene.page, note=problem))


def opening_slide(
    scene: Scene, progress: ExportProgress
) -> Generator[ExportProgress, None, tuple[Slide, ViewContext[Settings]]]:
    """Compute the scene as it opens, before any answer. Return its slide, and the context of its view."""
    view, context = yield from build_scene_view(scene, progress, untrained=answer_is_training(scene))
    view = before_answer(view, scene)
    hides_captions = task_replaces_captions(scene)
    slide = _build_slide(scene, view, context, may_play=not scene.has_answer, hides_captions=hides_captions)
    return slide, context


def scene_slides(scene: Scene, progress: ExportProgress) -> _Planning:
    """Compute a scene's slide, followed by the slide of its answer if it has one."""
    yield from report_text_problems(scene, progress)
    first, context = yield from opening_slide(scene, progress)
    if not scene.has_answer:
        return [first]
    answered = scene.with_reveal_applied()
    explanation = ""
    prompt = first.question
    if scene.task:
        try:
            question = scene.task_question()
            prompt += Prose.plain(question.prompt)
            first = replace(
                first, question=prompt + _options(question), formula=question.given or first.formula
            )
            # If either step fails, the answer's slide shows the scene as it is.
            solved = with_solution_shown(answered, question)
            explanation = question.solve().explanation
            answered = solved
        except ExplorerError as error:
            yield replace(progress, notice=_("“{title}”: {note}", title=scene.title, note=error))

    earlier_runs = [run for run in context.runs if run.steps]
    view, context = yield from build_scene_view(answered, progress, earlier_runs)
    second = _build_slide(
        scene, view, context, may_play=not scene.task, hides_captions=task_replaces_captions(scene)
    )
    answer = Prose.plain(explanation) + parse_markdown(scene.afterword)
    second = replace(second, answer=answer, is_answer=True)
    if scene.task:
        # The scene's text and the question's options leave their room to the explanation.
        second = replace(second, text=Prose(), question=prompt)
    return [first, second]


def _options(question: Question) -> Prose:
    """Return a list of a prediction's options. Other questions have none."""
    if question.kind != "prediction":
        return Prose()
    lines = [
        Line((Span(to_printable(option)),), depth=1, marker=BULLET) for option in question.options.values()
    ]
    return Prose(tuple(lines))


def _build_slide(
    scene: Scene, view: View, context: ViewContext[Settings], *, may_play: bool, hides_captions: bool
) -> Slide:
    def slide_figure(chart: Chart) -> SlideFigure:
        frame = chart.frame_index(context.settings)
        # An animation that the scene has stopped on a frame of its own does not play.
        is_at_start = frame in (0, chart.frame_index(Settings()))
        plays = may_play and chart.n_frames > 1 and is_at_start
        printed_frame = chart.n_frames - 1 if plays and frame == 0 else frame
        return SlideFigure(chart, ChartRequest("png", "paper", printed_frame), plays, hides_captions, frame)

    view = view.for_projector(context.settings.figures)
    if context.graph.n_nodes:
        rows = [list(map(slide_figure, charts)) for charts in view.rows]
        notes = [] if hides_captions and rows else view.remarks
    else:
        rows = []
        notes = [_("This scene starts with an empty graph, which is drawn in the app.")]
    return Slide(
        title=scene.title,
        text=parse_markdown(scene.text),
        question=parse_markdown(scene.question),
        picture=scene.picture,
        formula=view.formula,
        rows=rows,
        spare=view.spare,
        remarks=join_sentences(context.note, *notes),
        notes=scene.notes,
    )
