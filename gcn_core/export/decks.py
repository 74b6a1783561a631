"""A deck as files: slides, a course, or every figure by itself."""

from collections.abc import Callable, Sequence

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.course.page import export_course, is_course
from gcn_core.export.print_layout import SIZES
from gcn_core.export.rendering import RenderOrder
from gcn_core.export.slides import beamer, powerpoint, web
from gcn_core.export.slides.plan import Slide, deck_slides, iter_deck_slides
from gcn_core.export.staging import build_scene_view
from gcn_core.export.tasks import ExportProgress, ExportTask, render_figures, slugify
from gcn_core.figures.builder import PlotlyDict
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.state.open_question import answer_is_training, before_answer
from gcn_core.state.scenes import Deck
from gcn_core.text.characters import to_printable
from gcn_core.text.translation import _

#: The function that writes slides in each format.
SLIDE_WRITERS: dict[str, Callable[[str, Sequence[Slide]], ExportTask]] = {
    "pptx": powerpoint.write,
    "beamer": beamer.write,
    "html": web.write,
}
#: The formats in which one view can be exported as a slide, with their names in the menu.
SLIDE_FORMATS = {"png": "PNG", "pptx": "PowerPoint", "beamer": "Beamer", "html": "HTML"}
#: The formats in which a deck's figures can be exported one by one.
IMAGE_FORMATS = ("pdf", "svg", "png")


def export_deck(deck: Deck, kind: str, size: str = "slide", name: str = "") -> ExportTask:
    """Export a deck as slides, as a course, or as one file for each figure.

    ``kind`` is one of `SLIDE_WRITERS` or `IMAGE_FORMATS`. ``size``, a key of `SIZES`, applies only to images.
    A deck that sets tasks becomes a course in "html". ``name`` is that of a built-in deck, if this is one.
    """
    if not deck.scenes:
        raise ExplorerError(_("This deck has no scenes."))
    if kind in IMAGE_FORMATS:
        return (yield from _export_images(deck, kind, size))
    if kind == "html" and is_course(deck):
        return (yield from export_course(deck, name))
    title = to_printable(deck.title)
    if kind == "pptx":
        # Its animations take long to draw, so that begins while the later scenes are still being computed.
        return (yield from powerpoint.write(title, iter_deck_slides(deck)))
    slides = yield from deck_slides(deck)
    return (yield from SLIDE_WRITERS[kind](title, slides))


def _export_images(deck: Deck, kind: str, size: str) -> ExportTask:
    """Export each figure by itself. A scene with a question comes twice: before and after the answer."""
    figures: dict[str, PlotlyDict] = {}
    for number, scene in enumerate(deck.scenes, 1):
        stem = f"{number:02}-{slugify(scene.title) or scene.page}"
        progress = ExportProgress.at_scene(number, deck)
        view, context = yield from build_scene_view(scene, progress, untrained=answer_is_training(scene))
        view = before_answer(view, scene)
        figures |= _stills(stem, view, context, ChartRequest(kind, size), may_play=not scene.has_answer)
        if scene.has_answer:
            earlier_runs = [run for run in context.runs if run.steps]
            view, context = yield from build_scene_view(scene.with_reveal_applied(), progress, earlier_runs)
            figures |= _stills(f"{stem}-answer", view, context, ChartRequest(kind, size), may_play=True)
    if not figures:
        raise ExplorerError(_("This deck has no figures."))
    orders = [RenderOrder(figure, kind, SIZES[size].of(kind)) for figure in figures.values()]
    images = yield from render_figures(orders)
    return dict(zip(figures, images, strict=True))


def _stills(
    stem: str, view: View, context: ViewContext[Settings], request: ChartRequest, *, may_play: bool
) -> dict[str, PlotlyDict]:
    """Return a scene's figures, by the names of their files."""
    if not context.graph.n_nodes:
        return {}
    if context.settings.figures:
        view = view.for_projector(context.settings.figures)
    stills = {}
    for chart in view.charts:
        frame = chart.frame_index(context.settings)
        if may_play and frame == 0:
            # A scene that waits at its first frame to be played is shown as it ends.
            frame = max(chart.n_frames - 1, 0)
        stills[f"{stem}-{chart.name}.{request.format}"] = printable_figure(chart, request, frame)
    return stills
