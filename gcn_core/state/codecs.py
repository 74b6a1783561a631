"""The kinds of entry in the library, and how each is written as bytes."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import Drawing
from gcn_core.learning.experiments.result import Result, read_result
from gcn_core.lessons.train.run_log import RunEntry
from gcn_core.state import graph_codec, run_codec
from gcn_core.state.deck_files import read_deck, write_full_deck
from gcn_core.state.progress import CourseProgress
from gcn_core.state.scenes import Deck
from gcn_core.text.translation import _

T = TypeVar("T")

#: The decoders raise these errors for damaged content.
_DECODE_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    EOFError,
    MemoryError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class Codec(Generic[T]):
    """How one kind of library entry is converted to and from bytes.

    Attributes
    ----------
    kind
        The kind that the entries' records carry.
    encode
        Writes a value in the latest format.
    decoders
        The reader of each format that has been released, by format number.
    with_name
        Gives a value the name of its entry, for values that carry a name.
    """

    kind: str
    encode: Callable[[T], bytes]
    decoders: Mapping[int, Callable[[bytes], T]]
    with_name: Callable[[T, str], T] = lambda value, name: value

    @property
    def format(self) -> int:
        """The number of the format that `encode` writes."""
        return max(self.decoders)

    def decode(self, content: bytes, content_format: int) -> T:
        """Return the stored value, or raise `ExplorerError` if it is damaged or from a later release."""
        if content_format not in self.decoders:
            raise ExplorerError(_("It was written by a newer GCN Explorer. Please upgrade."))
        try:
            return self.decoders[content_format](content)
        except ExplorerError:
            raise
        except _DECODE_ERRORS:
            raise ExplorerError(_("It is damaged.")) from None


def _write_dataclass(value: CourseProgress | Result) -> bytes:
    return json.dumps(asdict(value)).encode()


def _read_progress(content: bytes) -> CourseProgress:
    return TypeAdapter(CourseProgress).validate_json(content)


def _read_progress_by_titles(content: bytes) -> CourseProgress:
    return _read_progress(content).with_ids_for_titles()


def _drawing_with_name(drawing: Drawing, name: str) -> Drawing:
    if drawing.graph.name == name:
        return drawing
    return replace(drawing, graph=replace(drawing.graph, name=name))


def _deck_with_title(deck: Deck, title: str) -> Deck:
    if deck.title == title:
        return deck
    return replace(deck, title=title)


GRAPH = Codec[Drawing](
    kind="graph",
    encode=graph_codec.write_arrays,
    decoders={1: graph_codec.read_packed_json, 2: graph_codec.read_arrays},
    with_name=_drawing_with_name,
)
DECK = Codec[Deck](
    kind="deck",
    encode=lambda deck: write_full_deck(deck).encode(),
    decoders={1: read_deck},
    with_name=_deck_with_title,
)
RUN = Codec[RunEntry](kind="run", encode=run_codec.write_run, decoders={1: run_codec.read_run})
PROGRESS = Codec[CourseProgress](
    kind="progress",
    encode=_write_dataclass,
    decoders={1: _read_progress_by_titles, 2: _read_progress},
)
CHOICES = Codec[dict[str, Any]](
    kind="choices",
    encode=lambda choices: json.dumps(choices).encode(),
    decoders={1: TypeAdapter(dict[str, Any]).validate_json},
)
RESULT = Codec[Result](kind="experiment", encode=_write_dataclass, decoders={1: read_result, 2: read_result})
