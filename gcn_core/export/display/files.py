"""A view, or one of its charts, as a file in the format that the file's name asks for."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path

from gcn_core.errors import ExplorerError
from gcn_core.export import rendering
from gcn_core.export.charts import (
    FORMATS,
    ChartRequest,
    available_formats,
    export_chart,
    export_gif,
    file_suffix,
    printable_figure,
)
from gcn_core.export.decks import IMAGE_FORMATS, SLIDE_WRITERS
from gcn_core.export.display.content import TitledView
from gcn_core.export.display.html import view_page
from gcn_core.export.display.picture import view_picture
from gcn_core.export.print_layout import SIZES
from gcn_core.export.slides.plan import Slide, view_slide
from gcn_core.export.tasks import run_export, zip_files
from gcn_core.files.atomic import write_atomically
from gcn_core.lessons.common.view import Chart, View
from gcn_core.runtime.console_progress import console_progress
from gcn_core.text.prose import Prose
from gcn_core.text.translation import _, join_with_commas, unknown_choice_error

#: The format that each ending of a file's name stands for. The longest ending that fits decides.
_FORMAT_BY_SUFFIX = {file_format.suffix: kind for kind, file_format in FORMATS.items()} | {
    ".npz": "npy",
    ".pptx": "pptx",
    ".zip": "beamer",
}
_SLIDE_FORMATS = ("pptx", "beamer")
#: These hold a whole view. A file in any other format holds one chart.
_WHOLE_VIEW_FORMATS = (*IMAGE_FORMATS, "html", *_SLIDE_FORMATS)


def save_view(content: TitledView, path: Path, chart_name: str | None) -> None:
    """Write the view, or the chart of this name, to a file. See `NotebookView.save`."""
    suffix = _suffix_of(path)
    kind = _FORMAT_BY_SUFFIX[suffix]
    if chart_name is not None:
        chart = _named_chart(content.view, chart_name, suffix)
    elif kind in _WHOLE_VIEW_FORMATS:
        chart = None
    else:
        chart = _default_chart(content.view, suffix)
    # The browser's driver runs an event loop, and a notebook's own thread has one running already.
    # After an interrupt the inner block ends first, which cancels the export that the outer one waits for.
    with ThreadPoolExecutor(max_workers=1) as thread, console_progress(_("Saving {file}", file=path.name)):
        file = thread.submit(copy_context().run, _export, content, chart, kind).result()
    write_atomically(path, file)


def _suffix_of(path: Path) -> str:
    fitting = [suffix for suffix in _FORMAT_BY_SUFFIX if path.name.lower().endswith(suffix)]
    if not fitting:
        raise unknown_choice_error("extension", path.suffix, _FORMAT_BY_SUFFIX)
    return max(fitting, key=len)


def _suffixes_for(chart: Chart) -> list[str]:
    """Return the endings of the files that the chart has the content for."""
    suffixes = [file_suffix(chart, kind) for kind in available_formats(chart)]
    return suffixes + [suffix for suffix, kind in _FORMAT_BY_SUFFIX.items() if kind in _SLIDE_FORMATS]


def _named_chart(view: View, name: str, suffix: str) -> Chart:
    charts = {chart.name: chart for chart in view.charts}
    if name not in charts:
        raise unknown_choice_error("chart", name, charts)
    if suffix not in _suffixes_for(charts[name]):
        message = _(
            "The chart {name!r} has nothing to save as {suffix}. Choose from {all}.",
            name=name,
            suffix=suffix,
            all=join_with_commas(_suffixes_for(charts[name])),
        )
        raise ExplorerError(message)
    return charts[name]


def _default_chart(view: View, suffix: str) -> Chart:
    """Return the first chart that can be saved so, and warn if there are others."""
    charts = [chart for chart in view.charts if suffix in _suffixes_for(chart)]
    if not charts:
        offered = {ending for chart in view.charts for ending in _suffixes_for(chart)}
        endings = [e for e, kind in _FORMAT_BY_SUFFIX.items() if e in offered or kind in _WHOLE_VIEW_FORMATS]
        message = _(
            "This view has nothing to save as {suffix}. Choose from {all}.",
            suffix=suffix,
            all=join_with_commas(endings),
        )
        raise ExplorerError(message)
    if suffix == FORMATS["csv"].suffix:
        # Every chart has some points to list, but a view's numbers are in its tables.
        charts.sort(key=lambda chart: not chart.tables)
    first, *others = charts
    if others:
        message = _(
            "This file holds one chart, so {name!r} is saved. For another, set chart= to one of {all}.",
            name=first.name,
            all=join_with_commas(chart.name for chart in others),
        )
        warnings.warn(message, stacklevel=4)  # The warning points at the caller of `NotebookView.save`.
    return first


def _export(content: TitledView, chart: Chart | None, kind: str) -> bytes:
    if kind in _SLIDE_FORMATS:
        if chart is not None:
            content = replace(content, view=View([[chart]]), lead=())
        return _export_slides(content, kind)
    if chart is not None:
        return _export_chart(chart, ChartRequest(kind, "paper", content.frame_of(chart)))
    if kind == "html":
        return view_page(content).encode()
    return view_picture(content, kind)


def _export_chart(chart: Chart, request: ChartRequest) -> bytes:
    kind = request.format
    if kind == "gif":
        [gif] = run_export(export_gif(chart, request, chart.name)).values()
        return gif
    if kind in IMAGE_FORMATS:
        return rendering.render(printable_figure(chart, request), kind, SIZES[request.size].of(kind))
    return export_chart(chart, request)


def _export_slides(content: TitledView, kind: str) -> bytes:
    files = run_export(SLIDE_WRITERS[kind](content.title, list(_slides(content))))
    if kind == "beamer":
        return zip_files(files)
    [presentation] = files.values()
    return presentation


def _slides(content: TitledView) -> Iterator[Slide]:
    """Yield as many slides as the view's rows need. The first has all the text but the captions."""
    view = content.view
    requests = {chart.name: ChartRequest("png", "paper", content.frame_of(chart)) for chart in view.charts}
    part = replace(view, answer="").for_projector(())  # The lead has the answer already.
    yield replace(view_slide(content.title, part, requests), text=Prose.plain("\n".join(content.lead)))
    remaining_rows = view.rows[len(part.rows) :]
    while remaining_rows:
        part = View(remaining_rows).for_projector(())
        yield view_slide(content.title, part, requests)
        remaining_rows = remaining_rows[len(part.rows) :]
