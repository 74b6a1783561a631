"""A deck as files: slides, a course, or every figure by itself."""

from collections.abc import Sequence

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.course.page import export_course, is_course
from gcn_core.export.print_layout import SIZES
from gcn_core.export.rendering import RenderOrder
from gcn_core.export.slides import beamer, powerpoint, web
from gcn_core.export.slides.plan import deck_slides
from gcn_core.export.staging import build_scene_view
from gcn_core.export.tasks import ExportProgress, ExportTask, render_figures, slugify
from gcn_core.learning.run import Run
from gcn_core.state.open_question import before_answer
from gcn_core.state.scenes import Deck
from gcn_core.text.characters import to_printable
from gcn_core.text.translation import _

#: The function that writes slides in each format.
SLIDE_WRITERS = {"pptx": powerpoint.write, "beamer": beamer.write, "html": web.write}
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
    write_slides = SLIDE_WRITERS[kind]
    slides = yield from deck_slides(deck)
    return (yield from write_slides(to_printable(deck.title), slides))


def _export_images(deck: Deck, kind: str, size: str) -> ExportTask:
    """Export each figure by itself. A scene with a reveal comes twice: before and after the answer."""
    width = SIZES[size].of(kind)
    names = []
    orders = []
    for number, scene in enumerate(deck.scenes, 1):
        stem = f"{number:02}-{slugify(scene.title) or scene.page}"
        states = {stem: scene}
        if scene.reveal:
            states[f"{stem}-answer"] = scene.with_reveal_applied()
        earlier_runs: Sequence[Run] = ()
        for name, state in states.items():
            view, context = yield from build_scene_view(
                state, ExportProgress.at_scene(number, deck), earlier_runs
            )
            earlier_runs = context.runs
            if scene.reveal and state is scene:
                view = before_answer(view, scene)
            if not context.graph.n_nodes:
                continue
            if context.settings.figures:
                view = view.for_projector(context.settings.figures)
            for chart in view.charts:
                # A scene that waits at its first frame to be played is shown as it ends.
                frame = chart.frame_index(context.settings) or max(chart.n_frames - 1, 0)
                figure = printable_figure(chart, ChartRequest(kind, size, frame))
                names.append(f"{name}-{chart.name}.{kind}")
                orders.append(RenderOrder(figure, kind, width))
    if not orders:
        raise ExplorerError(_("This deck has no figures."))
    images = yield from render_figures(orders)
    return dict(zip(names, images, strict=True))
