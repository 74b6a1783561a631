"""A deck as files: slides, or every figure by itself."""

from collections.abc import Sequence

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.print_layout import SIZES
from gcn_core.export.slides import beamer, powerpoint, web
from gcn_core.export.slides.plan import deck_slides
from gcn_core.export.staging import build_scene_view
from gcn_core.export.tasks import ExportProgress, ExportTask, render_figures, slugify
from gcn_core.learning.run import Run
from gcn_core.state.scenes import Deck
from gcn_core.text.characters import to_printable
from gcn_core.text.translation import _

#: Format → what writes slides in it.
SLIDE_WRITERS = {"pptx": powerpoint.write, "beamer": beamer.write, "html": web.write}
#: What one view can be had as, with its name in the menu.
SLIDE_FORMATS = {"png": "PNG", "pptx": "PowerPoint", "beamer": "Beamer", "html": "HTML"}
IMAGE_FORMATS = ("pdf", "svg", "png")


def export_deck(deck: Deck, kind: str, size: str = "slide") -> ExportTask:
    """``size`` is that of `IMAGE_FORMATS`."""
    if not deck.scenes:
        raise ExplorerError(_("This deck has no scenes."))
    if kind in IMAGE_FORMATS:
        return (yield from _figures(deck, kind, size))
    return (yield from SLIDE_WRITERS[kind](to_printable(deck.title), (yield from deck_slides(deck))))


def _figures(deck: Deck, kind: str, size: str) -> ExportTask:
    """A scene with a reveal comes twice: before and after the answer."""
    names, orders = [], []
    for number, scene in enumerate(deck.scenes, 1):
        states = {"": scene, "-answer": scene.with_reveal_applied()} if scene.reveal else {"": scene}
        earlier: Sequence[Run] = ()
        for suffix, state in states.items():
            view, context = yield from build_scene_view(state, ExportProgress.at_scene(number, deck), earlier)
            earlier = context.runs
            shown = view.for_projector(context.settings.figures) if context.settings.figures else view
            for chart in shown.charts if context.graph.n_nodes else ():
                names.append(f"{number:02}-{slugify(scene.title) or scene.page}{suffix}-{chart.name}.{kind}")
                # A scene that waits at its first frame to be played is shown as it ends.
                frame = chart.frame_index(context.settings) or max(chart.n_frames - 1, 0)
                orders.append(
                    (
                        printable_figure(chart, ChartRequest(kind, size, frame)),
                        kind,
                        SIZES[size][kind != "png"],
                    )
                )
    if not orders:
        raise ExplorerError(_("This deck has no figures."))
    return dict(zip(names, (yield from render_figures(orders)), strict=True))
