"""Slides for a browser: one page that needs no network, and one slide for it to paint as a picture."""

import json
from collections.abc import Sequence

from gcn_core.export.slides.layout import Box, lay_out, lay_out_slides
from gcn_core.export.slides.plan import Slide
from gcn_core.export.tasks import ExportTask, slugify
from gcn_core.export.templates import bundle_scripts, render_template
from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict


def write(title: str, slides: Sequence[Slide]) -> ExportTask:
    layouts = yield from lay_out_slides(slides, any_frame=True)
    pages = [
        {"notes": slide.notes, "boxes": list(map(_live, each.boxes))}
        for slide, each in zip(slides, layouts, strict=True)
    ]
    page = render_template(
        "slides.html",
        title=title,
        slides=pages,
        scripts=bundle_scripts("player", "slideshow"),
        theme=theme,
    )
    return {f"{slugify(title) or 'slides'}.html": page.encode()}


def slide_json(slide: Slide) -> str:
    """For ``render_images.js``."""
    return json.dumps([box.described() for box in lay_out(slide).boxes])


def _live(box: Box) -> PlotlyDict:
    """Frames go with a figure, unless they hold the answer to an open question."""
    if (figure := box.figure) is None:
        return box.described()
    if box.role == "caption":
        return box.described() | {"captions": figure.captions}
    parts = box.described(animated=not figure.is_mute or not figure.timing)
    timing = figure.timing if parts["figure"]["frames"] else []
    parts["figure"]["layout"]["meta"] = {"frames": [each | {"code": "", "chapter": ""} for each in timing]}
    return parts | {"frame": figure.start if figure.plays else figure.request.frame, "plays": figure.plays}
