"""An export that takes a while. It is a generator, which yields its progress and returns its files."""

import io
import re
import zipfile
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gcn_core.export import offline
from gcn_core.figures.builder import PlotlyDict
from gcn_core.runtime.jobs import Job
from gcn_core.state.scenes import Deck
from gcn_core.text.translation import _

#: The share of a deck's export that goes before any figure is drawn.
COMPUTING = 0.4


@dataclass(frozen=True)
class Progress:
    share: float
    doing: str = ""
    #: Something that the user should know about the result.
    notice: str = ""
    #: Only the last has them. A name may have one folder before it.
    files: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def at_scene(cls, number: int, deck: Deck) -> "Progress":
        doing = _("Computing scene {number} of {all}", number=number, all=len(deck.scenes))
        return cls(COMPUTING * (number - 1) / len(deck.scenes), doing)


Making = Generator[Progress, None, dict[str, bytes]]


def rendered(
    orders: Sequence[tuple[PlotlyDict, str, float]], share_before: float = COMPUTING
) -> Generator[Progress, None, list[bytes]]:
    files: list[bytes] = []
    for file in offline.rendering(orders):
        files.append(file)
        doing = _("Drawing figure {number} of {all}", number=len(files), all=len(orders))
        yield Progress(share_before + (1 - share_before) * len(files) / len(orders), doing)
    return files


def reported(making: Making) -> Iterator[Progress]:
    files = yield from making
    yield Progress(1, files=files)


def finished(making: Making) -> Mapping[str, bytes]:
    return deque(reported(making), maxlen=1)[0].files


def as_job(making: Making, name: str) -> Job[Progress]:
    """Its last progress has one file, and all the notices."""

    def work() -> Iterator[Progress]:
        notices: dict[str, None] = {}
        for progress in reported(making):
            notices[progress.notice] = None
            yield replace(progress, files={})
        yield Progress(1, "", "\n".join(filter(None, notices)), dict([as_one(progress.files, name)]))

    (job := Job(work())).play()
    return job


def as_one(files: Mapping[str, bytes], name: str) -> tuple[str, bytes]:
    """A lone file as it is, and several as a ZIP of this name."""
    if len(files) == 1:
        return next(iter(files.items()))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for filename, content in files.items():
            archive.writestr(filename, content)
    return f"{name}.zip", buffer.getvalue()


def slug(text: str) -> str:
    """Fit for a file's name on every system."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")[:48].strip("-")
