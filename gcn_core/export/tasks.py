"""Exports that take a while. Each is a generator, which yields its progress and returns its files."""

import io
import re
import zipfile
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from gcn_core.export import rendering
from gcn_core.export.browser import RenderOrder
from gcn_core.runtime.console_progress import report_overall_share
from gcn_core.runtime.jobs import Job
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.state.scenes import Deck
from gcn_core.text.translation import _

#: The share of a deck's export that is done before any figure is drawn.
COMPUTING_SHARE = 0.4
_MAX_SLUG_LENGTH = 48


@dataclass(frozen=True)
class ExportProgress:
    """How far an export has come."""

    #: The share of the work that is done, from 0 to 1.
    share: float
    #: What is being done, in words.
    status: str = ""
    #: Something that the user should know about the result.
    notice: str = ""
    #: The files by name, which only the last progress has. A name may have one folder before it.
    files: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def at_scene(cls, number: int, deck: Deck) -> "ExportProgress":
        """Return the progress while the scene of this number, counted from 1, is computed."""
        status = _("Computing scene {number} of {all}", number=number, all=len(deck.scenes))
        return cls(COMPUTING_SHARE * (number - 1) / len(deck.scenes), status)

    @classmethod
    def at_figure(cls, number: int, count: int, share_before: float = COMPUTING_SHARE) -> "ExportProgress":
        """Return the progress once so many of the figures have been drawn."""
        status = _("Drawing figure {number} of {all}", number=number, all=count)
        return cls(share_before + (1 - share_before) * number / count, status)


#: An export, which returns the contents of its files by name.
ExportTask = Generator[ExportProgress, None, dict[str, bytes]]


def render_figures(
    orders: Sequence[RenderOrder], share_before: float = COMPUTING_SHARE
) -> Generator[ExportProgress, None, list[bytes]]:
    """Render figures as the last part of an export, of which ``share_before`` is done already."""
    files: list[bytes] = []
    for file in rendering.render_all(orders):
        files.append(file)
        yield ExportProgress.at_figure(len(files), len(orders), share_before)
    return files


def iter_progress(task: ExportTask) -> Iterator[ExportProgress]:
    """Run an export and yield its progress. The last progress has the files."""
    files = yield from task
    yield ExportProgress(1, files=files)


def run_export(task: ExportTask, on_notice: Callable[[str], None] | None = None) -> Mapping[str, bytes]:
    """Run an export to its end while reporting its progress, and return its files by name."""
    with closing(task):  # An export that is cancelled closes its browser at once.
        for progress in iter_progress(task):
            report_overall_share(progress.share)
            checkpoint(progress.share, progress.status)
            if progress.notice and on_notice is not None:
                on_notice(progress.notice)
    return progress.files


def start_export_job(task: ExportTask, name: str) -> Job[ExportProgress]:
    """Start an export in the background. Its last progress has all the notices, and a single file.

    Several files are bundled into a ZIP of this name.
    """

    def work() -> Iterator[ExportProgress]:
        notices = []
        for progress in iter_progress(task):
            if progress.notice and progress.notice not in notices:
                notices.append(progress.notice)
            yield replace(progress, files={})
        filename, content = bundle_files(progress.files, name)
        yield ExportProgress(1, notice="\n".join(notices), files={filename: content})

    job = Job(work())
    job.play()
    return job


def bundle_files(files: Mapping[str, bytes], name: str) -> tuple[str, bytes]:
    """Return the name and content of one file: a lone file as it is, and several as a ZIP of this name."""
    if len(files) == 1:
        return next(iter(files.items()))
    return f"{name}.zip", zip_files(files)


def zip_files(files: Mapping[str, bytes]) -> bytes:
    """Return a ZIP of these files."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for filename, content in files.items():
            archive.writestr(filename, content)
    return buffer.getvalue()


def slugify(text: str) -> str:
    """Return the text in lower case with dashes between its words, fit for a file's name on every system."""
    slug = re.sub(r"[\W_]+", "-", text.casefold()).strip("-")
    return slug[:_MAX_SLUG_LENGTH].strip("-")
