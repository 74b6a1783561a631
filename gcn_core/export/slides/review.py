"""Says in words what is wrong with a slide and why, and what it leaves out. The editor and exports agree."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gcn_core.export.slides.boxes import Layout
from gcn_core.export.slides.figure_fit import MIN_TYPE_SIZE
from gcn_core.export.slides.layout import lay_out
from gcn_core.export.slides.plan import Slide, scene_slides
from gcn_core.export.slides.problems import Fault, Problem, find_problems
from gcn_core.export.tasks import COMPUTING_SHARE, ExportProgress
from gcn_core.lessons.common.titles import figure_title
from gcn_core.state.scenes import Scene
from gcn_core.text.notation import shorten
from gcn_core.text.prose import Prose
from gcn_core.text.translation import _, join_sentences

#: A figure is said to leave out names or values if it has lost more than this share of them.
_NOTABLE_LOSS = 0.1


class Review(NamedTuple):
    """What a lecturer should know of a scene's slides before exporting them."""

    #: What cannot be read, and what to do about it. An export gives the same words as notices.
    warnings: tuple[str, ...] = ()
    #: What is left out so that the rest can be read.
    omissions: tuple[str, ...] = ()


def review_scene(scene: Scene) -> Generator[ExportProgress, None, Review]:
    """Lay out the scene's slide, and that of its answer, as an export would."""
    warnings = []
    omissions: list[str] = []
    for slide in (yield from scene_slides(scene, ExportProgress(0))):
        layout = lay_out(slide)
        warnings.append(describe_problem(slide, layout))
        omissions += describe_omissions(slide, layout)
        yield ExportProgress(0)
    return Review(tuple(filter(None, warnings)), tuple(dict.fromkeys(omissions)))


def lay_out_slides(slides: Sequence[Slide]) -> Generator[ExportProgress, None, list[Layout]]:
    """Lay out each slide as part of an export, with a notice for each that cannot be read."""
    layouts = []
    for slide in slides:
        layouts.append(lay_out(slide))
        yield ExportProgress(COMPUTING_SHARE, _("Laying out the slides"), export_notice(slide, layouts[-1]))
    return layouts


def export_notice(slide: Slide, layout: Layout) -> str:
    """Return what an export says of a slide that cannot be read. A legible slide gets no words."""
    warning = describe_problem(slide, layout)
    return _("“{title}”: {note}", title=slide.name, note=warning) if warning else ""


def describe_problem(slide: Slide, layout: Layout) -> str:
    """Say what cannot be read on a slide, why, and what to do about it. A legible slide gets no words."""
    problems = find_problems(layout)
    if not problems:
        return ""
    where = _("This is on the slide with the answer.") if slide.is_answer else ""
    return join_sentences(_describe_fault(problems[0]), where, _describe_remedy(slide, problems[0]))


def _describe_fault(problem: Problem) -> str:
    fault, box = problem
    if fault == Fault.SMALL_TYPE:
        size = int(box.font_size)
        return _("The type is {size} px high, and needs {least}.", size=size, least=MIN_TYPE_SIZE)
    if fault == Fault.SMALL_FORMULA:
        size = int(box.font_size if box.formula else box.smallest_font_size)
        return _("A formula is {size} px high, and needs {least}.", size=size, least=MIN_TYPE_SIZE)
    assert box.figure is not None and box.placed is not None
    figure = figure_title(box.figure.chart.name)
    if fault == Fault.COLLIDING_LABELS:
        label = shorten(max(box.placed.faults, key=len), 24)
        return _("In “{figure}”, labels such as “{label}” overlap or are cut.", figure=figure, label=label)
    if fault == Fault.TINY_FIGURE:
        return _("“{figure}” is too small to read.", figure=figure)
    return _("“{figure}” has no room for its numbers, and shows only colours.", figure=figure)


def _describe_remedy(slide: Slide, problem: Problem) -> str:
    """Find the cause by laying the slide out without each suspect, and say what to do about it."""
    fault, box = problem
    if box.role == "title":
        return _("Shorten the title.")
    if fault == Fault.SMALL_FORMULA and box.prose:
        return _("The formula is too wide for its column. Break it into shorter ones.")
    if not slide.rows:
        return _("There is too much text for one slide. Split the scene in two.")
    if slide.picture and _is_legible(replace(slide, picture=None)):
        return _("The image takes the room. Move it to a scene of its own.")
    bare = replace(slide, text=Prose(), question=Prose(), answer=Prose(), picture=None)
    has_words = bool(slide.text or slide.question or slide.answer)
    if has_words and (box.role in ("text", "question", "answer") or _is_mended(bare, problem)):
        return _("The scene's words take the room. Shorten them, or move them to a scene of their own.")
    if len(slide.figures) > 1 and _is_mended(replace(bare, rows=[[box.figure or slide.figures[0]]]), problem):
        return _("There are too many figures for one slide. Choose fewer under Figures.")
    if box.formula:
        return _("It is too long for a slide. Leave the formula out under Figures.")
    return _(
        "The figure holds too much for a slide. Use shorter names or a smaller graph, or show less in it."
    )


def _is_legible(slide: Slide) -> bool:
    return not find_problems(lay_out(slide))


def _is_mended(slide: Slide, problem: Problem) -> bool:
    """Return whether this changed slide has no problem in the part where the slide had one."""
    remaining = find_problems(lay_out(slide))
    return not any(
        (box.role, box.figure) == (problem.box.role, problem.box.figure) for _fault, box in remaining
    )


def describe_omissions(slide: Slide, layout: Layout) -> Iterator[str]:
    """Yield a sentence for each thing that the page shows and the slide has no room for."""
    boxes = {box.figure: box.placed for box in layout.boxes if box.placed}
    for figure in slide.figures:
        title = figure_title(figure.chart.name)
        if figure not in boxes:
            yield _("The slide has no room for “{figure}”.", figure=title)
            continue
        lost = boxes[figure].lost
        if 0 < lost.matrices < 1:
            yield _("In “{figure}”, some matrices show only colours.", figure=title)
        if max(lost.names, lost.values) > _NOTABLE_LOSS:
            yield _("In “{figure}”, some labels are left out.", figure=title)
