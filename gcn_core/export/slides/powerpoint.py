"""Slides as one .pptx. All text is in placeholders, and so takes its font and colour from the theme."""

import copy
import io
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from gcn_core.export.browser import RenderOrder
from gcn_core.export.charts import MIN_GIF_SECONDS, gif_frames
from gcn_core.export.render_queue import RenderQueue
from gcn_core.export.rendering import encode_gif, image_figure
from gcn_core.export.slides.boxes import BOTTOM, CONTENT_WIDTH, FONT_SIZES, HEIGHT, LEFT, WIDTH, Box, Layout
from gcn_core.export.slides.layout import lay_out
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.slides.review import export_notice
from gcn_core.export.slides.text_powerpoint import EMU_PER_PIXEL, formula_boxes, write_prose
from gcn_core.export.tasks import ExportProgress, ExportTask, slugify
from gcn_core.export.typesetting import Formula
from gcn_core.lessons.common.titles import figure_title
from gcn_core.text.characters import to_printable
from gcn_core.text.translation import _

#: How many pixels of a picture go into one pixel of the slide.
_STILL_RESOLUTION = 2
_GIF_RESOLUTION = 1.5
_FORMULA_RESOLUTION = 4
#: How long a GIF shows the frame that it begins with.
_FIRST_FRAME_SECONDS = 3
#: The roles of the placeholders that are added to the layout, whose indices start at `_FIRST_INDEX`.
_PLACEHOLDER_ROLES = ("text", "question", "answer", "remarks", *["caption"] * 12)
_FIRST_INDEX = 20
_TITLE_INDEX = 0
#: The layouts of python-pptx's template that are used: the title slide, and a picture with a caption.
_TITLE_LAYOUT = 0
_CONTENT_LAYOUT = 8
#: The most characters that a property of the document holds.
_MAX_PROPERTY_LENGTH = 255


class _Page(NamedTuple):
    """A slide that has been laid out, and how many pictures it has ordered."""

    slide: Slide
    layout: Layout
    n_pictures: int


def write(title: str, slides: Iterable[Slide | ExportProgress]) -> ExportTask:
    """Export the slides as a PowerPoint file. A figure that plays becomes a GIF.

    ``slides`` may be `iter_deck_slides`. Each slide's figures are then drawn while the next one is computed.
    """
    with RenderQueue() as queue:
        pages = yield from _lay_out_and_order(slides, queue)
        n_captions = max((_count_captions(page.layout) for page in pages), default=0)
        presentation = _blank_presentation(n_captions)
        for slide, layout, n_pictures in pages:
            pictures = []
            for _number in range(n_pictures):
                pictures.append(queue.take())
                yield ExportProgress.at_figure(queue.n_taken, queue.n_ordered)
            _add_slide(presentation, slide, layout, iter(pictures))
    presentation.core_properties.title = title[:_MAX_PROPERTY_LENGTH]
    _list_notes_master(presentation)
    buffer = io.BytesIO()
    presentation.save(buffer)
    return {f"{slugify(title) or 'slides'}.pptx": buffer.getvalue()}


def _lay_out_and_order(
    slides: Iterable[Slide | ExportProgress], queue: RenderQueue
) -> Generator[ExportProgress, None, list[_Page]]:
    """Lay out each slide as it comes, and order its pictures. The progress in between is passed on."""
    pages = []
    progress = ExportProgress(0, _("Laying out the slides"))
    for step in slides:
        if isinstance(step, Slide):
            layout = lay_out(step)
            orders = [order for box in _with_formulas(layout) for order in _render_orders(box)]
            queue.add(orders)
            pages.append(_Page(step, layout, len(orders)))
            progress = replace(progress, notice=export_notice(step, layout))
        else:
            progress = step
        yield progress
    return pages


def _count_captions(layout: Layout) -> int:
    return sum(box.role == "caption" for box in layout.boxes)


def _with_formulas(layout: Layout) -> Iterator[Box]:
    """Yield the layout's boxes, each followed by those of the formulas in its text."""
    for box in layout.boxes:
        yield box
        yield from formula_boxes(box)


def _list_notes_master(presentation: Any) -> None:
    """List the notes master. python-pptx leaves it unlisted, and Keynote refuses such a file."""
    from pptx.opc.constants import RELATIONSHIP_TYPE
    from pptx.oxml import parse_xml
    from pptx.oxml.ns import nsdecls

    relationship = presentation.part.relate_to(presentation.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listing = f"""<p:notesMasterIdLst {nsdecls("p", "r")}>
        <p:notesMasterId r:id="{relationship}"/></p:notesMasterIdLst>"""
    # The schema wants it straight after the list of slide masters.
    presentation.element.sldMasterIdLst.addnext(parse_xml(listing))


def _render_orders(box: Box) -> list[RenderOrder]:
    """Return the pictures that a box needs: none for text, and several for a figure that plays."""
    if box.formula:
        return [_formula_order(box, box.formula)]
    if box.role != "figure" or box.figure is None:
        return []
    frames = _frames_to_render(box.figure)
    resolution = _GIF_RESOLUTION if len(frames) > 1 else _STILL_RESOLUTION
    return [RenderOrder(box.plotly_figure(frame), "png", resolution * box.width) for frame in frames]


def _formula_order(box: Box, formula: Formula) -> RenderOrder:
    figure = image_figure(formula.data_url, formula.latex, box.width, box.height)
    return RenderOrder(figure, "png", _FORMULA_RESOLUTION * box.width)


def _frames_to_render(figure: SlideFigure) -> list[int]:
    """Return the frames in order. A GIF loops, and begins with the one that a printout is to show."""
    still = figure.request.frame
    if not figure.plays:
        return [still]
    frames = sorted({still, *gif_frames(figure.chart.n_frames)})
    start = frames.index(still)
    return frames[start:] + frames[:start]


def _add_slide(presentation: Any, slide: Slide, layout: Layout, pictures: Iterator[bytes]) -> None:
    """Add one slide. ``pictures`` are those that it ordered."""
    template = presentation.slide_layouts[_TITLE_LAYOUT if slide.is_title_page else _CONTENT_LAYOUT]
    page = presentation.slides.add_slide(template)
    unused = {shape.placeholder_format.idx: shape for shape in page.placeholders}
    for box in _with_formulas(layout):
        if box.picture:
            _add_picture(page, box, box.picture.content, box.role, to_printable(box.picture.description))
        elif box.formula:
            _add_picture(page, box, next(pictures), name=box.role, alt_text=box.formula.latex)
        elif box.role == "figure" and box.figure:
            name = box.figure.chart.name
            alt_text = box.figure.caption or figure_title(name)
            _add_picture(page, box, _take_picture(box.figure, pictures), name, alt_text)
        elif box.prose:
            index = next(index for index in unused if _placeholder_role(index) == box.role)
            _fill_placeholder(unused.pop(index), box)
    for shape in unused.values():
        _remove(shape)
    if not slide.is_title_page:
        _add_slide_number(page, template)
    notes = _speaker_notes(slide)
    if notes:
        page.notes_slide.notes_text_frame.text = notes


def _placeholder_role(index: int) -> str:
    return "title" if index == _TITLE_INDEX else _PLACEHOLDER_ROLES[index - _FIRST_INDEX]


def _take_picture(figure: SlideFigure, pictures: Iterator[bytes]) -> bytes:
    """Take a figure's rendered frames from ``pictures``, and return its PNG, or a GIF if it has several."""
    frames = _frames_to_render(figure)
    images = list(islice(pictures, len(frames)))
    if len(images) == 1:
        return images[0]
    seconds = [max(MIN_GIF_SECONDS, figure.timing[frame]["seconds"]) for frame in frames[1:]]
    return encode_gif(images, [_FIRST_FRAME_SECONDS, *seconds])


def _add_picture(page: Any, box: Box, content: bytes, name: str, alt_text: str) -> None:
    picture = page.shapes.add_picture(io.BytesIO(content), *_rectangle(box))
    picture.name = name
    picture.element.nvPicPr.cNvPr.set("descr", alt_text)


def _add_slide_number(page: Any, template: Any) -> None:
    """Copy the layout's last placeholder to the slide, with the field that holds the number."""
    placeholder = list(template.placeholders)[-1]
    page.shapes.clone_placeholder(placeholder)
    clone = list(page.shapes)[-1]
    field = placeholder.element.xpath(".//a:fld")[0]
    clone.text_frame.paragraphs[0]._p.append(copy.deepcopy(field))


def _speaker_notes(slide: Slide) -> str:
    """Return the notes, followed by an animation's captions, since the slide has room for only one."""
    lines = [slide.notes] if slide.notes else []
    for figure in slide.figures:
        if not figure.plays:
            continue
        for frame, timing in zip(figure.chart.figure["frames"], figure.timing, strict=True):
            if timing["caption"] and not timing.get("passing"):
                lines.append(f"{frame['name']}: {timing['caption']}")
    return "\n".join(lines)


def _fill_placeholder(shape: Any, box: Box) -> None:
    write_prose(shape.text_frame, box)
    if box.role != "title":
        shape.left, shape.top, shape.width, shape.height = _rectangle(box)


def _rectangle(box: Box) -> list[int]:
    """Return a box's left, top, width and height in PowerPoint's units."""
    return [round(EMU_PER_PIXEL * pixels) for pixels in (box.x, box.y, box.width, box.height)]


def _remove(shape: Any) -> None:
    shape.element.getparent().remove(shape.element)


def _blank_presentation(n_captions: int) -> Any:
    """Return python-pptx's template in 16:9, with one layout for the title page and one for all others."""
    from pptx import Presentation

    presentation: Any = Presentation()
    stretch = EMU_PER_PIXEL * WIDTH / presentation.slide_width
    presentation.slide_width = EMU_PER_PIXEL * WIDTH
    presentation.slide_height = EMU_PER_PIXEL * HEIGHT
    presentation.element.sldSz.attrib.pop("type", None)
    properties = presentation.core_properties
    properties.author = properties.last_modified_by = properties.comments = ""
    for template in (presentation.slide_master, *presentation.slide_layouts):
        for shape in template.shapes:
            # A shape without a position of its own follows the master's.
            if shape.element.xfrm is not None:
                shape.left = round(stretch * shape.left)
                shape.width = round(stretch * shape.width)

    [title_box] = lay_out(Slide("…", is_title_page=True)).boxes
    _style_placeholder(presentation.slide_layouts[_TITLE_LAYOUT].placeholders[0], title_box, anchor="ctr")
    _rebuild_content_layout(presentation.slide_layouts[_CONTENT_LAYOUT], n_captions)
    return presentation


def _rebuild_content_layout(template: Any, n_captions: int) -> None:
    """Replace a layout's picture and caption with a placeholder for each kind of text and each caption."""
    template.name = _("Figures with captions")
    template.element.attrib.pop("type")
    title, picture, caption, *_footer, slide_number = template.placeholders
    _style_placeholder(slide_number, Box("number", WIDTH - 120, BOTTOM, 100, 20, font_size=14), anchor="t")
    [title_box] = lay_out(Slide("…")).boxes
    _style_placeholder(title, title_box, anchor="ctr")

    n_placeholders = _PLACEHOLDER_ROLES.index("caption") + n_captions
    for number, role in enumerate(_PLACEHOLDER_ROLES[:n_placeholders]):
        index = str(_FIRST_INDEX + number)
        element = copy.deepcopy(caption.element)
        caption.element.addprevious(element)
        element.ph.set("idx", index)
        element.nvSpPr.cNvPr.attrib.update({"id": index, "name": role})
        shape = next(shape for shape in template.placeholders if shape.element is element)
        box = Box(role, LEFT, 100 + 36 * number, CONTENT_WIDTH, 32, font_size=FONT_SIZES[role])
        _style_placeholder(shape, box, anchor="t")
    _remove(picture)
    _remove(caption)


def _style_placeholder(shape: Any, box: Box, anchor: str) -> None:
    """Give a layout's placeholder a box's place and type. ``anchor`` is "t" for the top, or "ctr"."""
    from pptx.oxml import parse_xml
    from pptx.oxml.ns import nsdecls

    shape.left, shape.top, shape.width, shape.height = _rectangle(box)
    body = shape.element.txBody
    no_insets = {f"{edge}Ins": "0" for edge in "lrtb"}
    body.bodyPr.attrib.update({"anchor": anchor} | no_insets)
    colour = "tx2" if box.is_heading else "tx1"
    alignment = {"caption": "ctr", "number": "r"}.get(box.role, "l")
    centipoints = round(75 * box.font_size)
    style = f"""<a:lstStyle {nsdecls("a")}><a:lvl1pPr marL="0" indent="0" algn="{alignment}">
        <a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>
        <a:defRPr sz="{centipoints}" b="{int(box.is_heading)}">
        <a:solidFill><a:schemeClr val="{colour}"/></a:solidFill></a:defRPr></a:lvl1pPr></a:lstStyle>"""
    body.replace(body[1], parse_xml(style))
