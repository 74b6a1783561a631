"""Slides as one .pptx. Every word is in a placeholder, and takes its font and colour from the theme."""

import copy
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from gcn_core.export import rendering
from gcn_core.export.charts import gif_frames
from gcn_core.export.slides import layout
from gcn_core.export.slides.layout import Box, lay_out_slides
from gcn_core.export.slides.plan import Slide
from gcn_core.export.tasks import ExportTask, render_figures, slugify
from gcn_core.figures.builder import PlotlyDict
from gcn_core.lessons.common.titles import figure_title
from gcn_core.text.translation import _

#: English Metric Units in a pixel; and a picture's pixels in one of the slide, if it is still or plays.
_EMU, _STILL, _PLAYING = 9525, 2, 1.5
#: The placeholders of the layout, by their index from 20.
_PLACES = ("text", "question", "answer", "remarks", *["caption"] * 12)
_FIRST = 20


def write(title: str, slides: Sequence[Slide]) -> ExportTask:
    layouts = yield from lay_out_slides(slides)
    orders = [order for each in layouts for box in each.boxes for order in _orders(box)]
    pictures = iter((yield from render_figures(orders)))
    captions = max(sum(box.role == "caption" for box in each.boxes) for each in layouts)
    show, opening, plain = _blank(captions)
    show.core_properties.title = title[:255]
    for slide, each in zip(slides, layouts, strict=True):
        page = show.slides.add_slide(opening if slide.opens else plain)
        free = {shape.placeholder_format.idx: shape for shape in page.placeholders}
        for box in each.boxes:
            if box.role in ("figure", "formula"):
                _add_picture(page, box, pictures)
            elif box.text:
                index = next(i for i in free if box.role == ("title" if not i else _PLACES[i - _FIRST]))
                _fill(free.pop(index), box, moves=bool(index))
        for unused in free.values():
            unused.element.getparent().remove(unused.element)
        if not slide.opens:
            _add_number(page, plain)
        if notes := _notes(slide):
            page.notes_slide.notes_text_frame.text = notes
    buffer = io.BytesIO()
    show.save(buffer)
    return {f"{slugify(title) or 'slides'}.pptx": buffer.getvalue()}


def _frames(box: Box) -> list[int]:
    """What plays in a ring begins with the frame that a printout or a thumbnail is to show."""
    assert box.figure is not None
    still = box.figure.request.frame
    frames = sorted({still, *gif_frames(box.figure.chart.n_frames)}) if box.figure.plays else [still]
    return sorted(frames, key=lambda frame: frame < still)


def _orders(box: Box) -> list[tuple[PlotlyDict, str, float]]:
    if box.formula:
        image = {"source": box.formula.address, "x": 0, "y": 1, "sizex": 1, "sizey": 1}
        image["name"] = box.formula.latex  # in which the renderer sees what font it needs
        hidden, clear = {"visible": False}, "rgba(0,0,0,0)"
        sheet = {"width": max(10, round(box.width)), "height": max(10, round(box.height)), "images": [image]}
        look = {"xaxis": hidden, "yaxis": hidden, "paper_bgcolor": clear, "plot_bgcolor": clear}
        figure = {"data": [], "layout": sheet | look | {"margin": dict.fromkeys("lrtb", 0)}}
        return [(figure, "png", 2 * _STILL * box.width)]
    if box.role != "figure":
        return []
    sharpness = _PLAYING if len(frames := _frames(box)) > 1 else _STILL
    return [(box.drawing(frame), "png", sharpness * box.width) for frame in frames]


def _add_picture(page: Any, box: Box, pictures: Iterator[bytes]) -> None:
    if box.figure is None:
        content, words = next(pictures), box.formula.latex if box.formula else ""
    else:
        content, *more = islice(pictures, len(frames := _frames(box)))
        if more:
            seconds = [max(0.2, box.figure.timing[frame]["seconds"]) for frame in frames[1:]]
            content = rendering.encode_gif([content, *more], [3, *seconds])
        words = box.figure.caption or figure_title(box.figure.chart.name)
    picture = page.shapes.add_picture(io.BytesIO(content), *_place(box))
    picture.name = box.figure.chart.name if box.figure else box.role
    picture.element.nvPicPr.cNvPr.set("descr", words)


def _add_number(page: Any, plain: Any) -> None:
    """The layout's last placeholder, with its field."""
    model = list(plain.placeholders)[-1]
    page.shapes.clone_placeholder(model)
    list(page.shapes)[-1].text_frame.paragraphs[0]._p.append(
        copy.deepcopy(model.element.xpath(".//a:fld")[0])
    )


def _notes(slide: Slide) -> str:
    """An animation's captions are here, since the slide has room only for one."""
    said = [
        f"{frame['name']}: {timing['caption']}"
        for figure in slide.figures
        if figure.plays
        for frame, timing in zip(figure.chart.figure["frames"], figure.timing, strict=True)
        if timing["caption"] and not timing.get("passing")
    ]
    return "\n".join(filter(None, [slide.notes, *said]))


def _fill(shape: Any, box: Box, moves: bool) -> None:
    """Only type that had to shrink or grow has a size of its own."""
    from pptx.util import Pt

    shape.text_frame.text = box.text
    if moves:
        shape.left, shape.top, shape.width, shape.height = _place(box)
    if box.size != layout.SIZES[box.role]:
        for line in shape.text_frame.paragraphs:
            for part in line.runs or [line]:
                part.font.size = Pt(max(1, int(1.5 * box.size) / 2))


def _place(box: Box) -> list[int]:
    return [round(_EMU * each) for each in (box.x, box.y, box.width, box.height)]


def _blank(captions: int) -> tuple[Any, Any, Any]:
    """python-pptx's template, made 16:9, with its layouts for the title and for all other slides."""
    from pptx import Presentation

    show: Any = Presentation()
    stretch = _EMU * layout.WIDTH / show.slide_width
    show.slide_width, show.slide_height = _EMU * layout.WIDTH, _EMU * layout.HEIGHT
    show.element.sldSz.attrib.pop("type", None)
    show.core_properties.author = show.core_properties.last_modified_by = show.core_properties.comments = ""
    for sheet in (show.slide_master, *show.slide_layouts):
        for shape in (shape for shape in sheet.shapes if shape.element.xfrm is not None):
            shape.left, shape.width = round(stretch * shape.left), round(stretch * shape.width)
    opening, plain = show.slide_layouts[0], show.slide_layouts[8]  # of a picture with a caption
    plain.name = _("Figures with captions")
    plain.element.attrib.pop("type")
    title, picture, model, *_footer, counter = plain.placeholders
    _style(counter, Box("number", layout.WIDTH - 120, layout.BOTTOM, 100, 20, size=14), "t")
    _style(opening.placeholders[0], layout.lay_out(Slide("…", opens=True)).boxes[0], "ctr")
    _style(title, layout.lay_out(Slide("…")).boxes[0], "ctr")
    for number, role in enumerate(_PLACES[: _PLACES.index("caption") + captions]):
        model.element.addprevious(added := copy.deepcopy(model.element))
        added.ph.set("idx", str(_FIRST + number))
        added.nvSpPr.cNvPr.attrib.update({"id": str(_FIRST + number), "name": role})
        box = Box(role, layout.LEFT, 100 + 36 * number, layout.ACROSS, 32, size=layout.SIZES[role])
        _style(next(each for each in plain.placeholders if each.element is added), box, "t")
    for shape in (picture, model):
        shape.element.getparent().remove(shape.element)
    return show, opening, plain


def _style(shape: Any, box: Box, anchor: str) -> None:
    from pptx.oxml import parse_xml
    from pptx.oxml.ns import nsdecls

    shape.left, shape.top, shape.width, shape.height = _place(box)
    body = shape.element.txBody
    body.bodyPr.attrib.update({"anchor": anchor} | {f"{edge}Ins": "0" for edge in "lrtb"})
    colour = "tx2" if box.is_heading else "tx1"
    side = {"caption": "ctr", "number": "r"}.get(box.role, "l")
    style = f"""<a:lstStyle {nsdecls("a")}><a:lvl1pPr marL="0" indent="0" algn="{side}">
        <a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>
        <a:defRPr sz="{round(75 * box.size)}" b="{int(box.is_heading)}">
        <a:solidFill><a:schemeClr val="{colour}"/></a:solidFill></a:defRPr></a:lvl1pPr></a:lstStyle>"""
    body.replace(body[1], parse_xml(style))
