"""An export that takes a while. It is a generator, which yields its progress and returns its files."""

import io
import re
import zipfile
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gcn_core.export import rendering
from gcn_core.figures.builder import PlotlyDict
from gcn_core.runtime.jobs import Job
from gcn_core.state.scenes import Deck
from gcn_core.text.translation import _

#: The share of a deck's export that goes before any figure is drawn.
COMPUTING_SHARE = 0.4


@dataclass(frozen=True)
class ExportProgress:
    share: float
    status: str = ""
    #: Something that the user should know about the result.
    notice: str = ""
    #: Only the last has them. A name may have one folder before it.
    files: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def at_scene(cls, number: int, deck: Deck) -> "ExportProgress":
        doing = _("Computing scene {number} of {all}", number=number, all=len(deck.scenes))
        return cls(COMPUTING_SHARE * (number - 1) / len(deck.scenes), doing)


ExportTask = Generator[ExportProgress, None, dict[str, bytes]]


def render_figures(
    orders: Sequence[tuple[PlotlyDict, str, float]], share_before: float = COMPUTING_SHARE
) -> Generator[ExportProgress, None, list[bytes]]:
    files: list[bytes] = []
    for file in rendering.render_all(orders):
        files.append(file)
        doing = _("Drawing figure {number} of {all}", number=len(files), all=len(orders))
        yield ExportProgress(share_before + (1 - share_before) * len(files) / len(orders), doing)
    return files


def iter_progress(making: ExportTask) -> Iterator[ExportProgress]:
    files = yield from making
    yield ExportProgress(1, files=files)


def run_export(making: ExportTask) -> Mapping[str, bytes]:
    return deque(iter_progress(making), maxlen=1)[0].files


def start_export_job(making: ExportTask, name: str) -> Job[ExportProgress]:
    """Its last progress has one file, and all the notices."""

    def work() -> Iterator[ExportProgress]:
        notices: dict[str, None] = {}
        for progress in iter_progress(making):
            notices[progress.notice] = None
            yield replace(progress, files={})
        yield ExportProgress(
            1, "", "\n".join(filter(None, notices)), dict([bundle_files(progress.files, name)])
        )

    (job := Job(work())).play()
    return job


def bundle_files(files: Mapping[str, bytes], name: str) -> tuple[str, bytes]:
    """A lone file as it is, and several as a ZIP of this name."""
    if len(files) == 1:
        return next(iter(files.items()))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for filename, content in files.items():
            archive.writestr(filename, content)
    return f"{name}.zip", buffer.getvalue()


def slugify(text: str) -> str:
    """Fit for a file's name on every system."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")[:48].strip("-")
