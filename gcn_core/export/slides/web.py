"""Slides for a browser: a slide show that needs no network, and single slides to paint as pictures."""

import json
from collections.abc import Sequence

from gcn_core.export.slides.boxes import Box
from gcn_core.export.slides.layout import lay_out
from gcn_core.export.slides.plan import Slide
from gcn_core.export.slides.review import lay_out_slides
from gcn_core.export.tasks import ExportTask, slugify
from gcn_core.export.templates import bundle_scripts, render_template
from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict
from gcn_core.text.metrics import font_face_css


def write(title: str, slides: Sequence[Slide]) -> ExportTask:
    """Export the slides as one web page, in which the animations play."""
    layouts = yield from lay_out_slides(slides)
    pages = []
    for slide, layout in zip(slides, layouts, strict=True):
        pages.append({"notes": slide.notes, "boxes": [_interactive_json(box) for box in layout.boxes]})
    scripts = bundle_scripts("player", "slideshow")
    fonts = font_face_css() + font_face_css(italic=True)
    html = render_template(
        "slides.html", title=title, slides=pages, scripts=scripts, theme=theme, fonts=fonts
    )
    return {f"{slugify(title) or 'slides'}.html": html.encode()}


def slide_json(slide: Slide) -> str:
    """Return the slide's boxes as JSON, for ``render_images.js`` to paint."""
    return json.dumps([box.to_json() for box in lay_out(slide).boxes])


def _interactive_json(box: Box) -> PlotlyDict:
    """Return a box for the slide show, with a figure's frames and a caption's text for each frame."""
    figure = box.figure
    if figure is None:
        return box.to_json()
    if box.role == "caption":
        return box.to_json() | {"captions": figure.captions}

    # Where the captions are hidden, the frames would give the answer away too.
    hides_frames = figure.hides_caption and bool(figure.timing)
    fields = box.to_json(animated=not hides_frames)
    timing = figure.timing if fields["figure"]["frames"] else []
    # A slide's player has no room for code or for the buttons of chapters.
    fields["figure"]["layout"]["meta"] = {"frames": [frame | {"code": "", "chapter": ""} for frame in timing]}
    fields["frame"] = figure.start_frame if figure.plays else figure.request.frame
    fields["plays"] = figure.plays
    return fields
