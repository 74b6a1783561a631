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

#: What the decoders raise for content that is damaged.
_DAMAGE = (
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
    kind: str
    #: Writes the latest format.
    encode: Callable[[T], bytes]
    #: Each format that has been released → what reads it.
    decoders: Mapping[int, Callable[[bytes], T]]
    #: For a value that carries its entry's name.
    named: Callable[[T, str], T] = lambda value, name: value

    @property
    def format(self) -> int:
        return max(self.decoders)

    def decode(self, content: bytes, content_format: int) -> T:
        """Raises `ExplorerError` if the content is damaged, or is from a later release."""
        if content_format not in self.decoders:
            raise ExplorerError(_("It was written by a newer GCN Explorer. Please upgrade."))
        try:
            return self.decoders[content_format](content)
        except ExplorerError:
            raise
        except _DAMAGE:
            raise ExplorerError(_("It is damaged.")) from None


def _as_json(value: CourseProgress | Result) -> bytes:
    return json.dumps(asdict(value)).encode()


def _read_progress(content: bytes) -> CourseProgress:
    return TypeAdapter(CourseProgress).validate_json(content)


def _read_progress_by_titles(content: bytes) -> CourseProgress:
    return _read_progress(content).with_ids_for_titles()


def _named_drawing(drawing: Drawing, name: str) -> Drawing:
    if drawing.graph.name == name:
        return drawing
    return replace(drawing, graph=replace(drawing.graph, name=name))


def _named_deck(deck: Deck, name: str) -> Deck:
    return deck if deck.title == name else replace(deck, title=name)


GRAPH = Codec[Drawing](
    "graph",
    graph_codec.write_arrays,
    {1: graph_codec.read_packed_json, 2: graph_codec.read_arrays},
    _named_drawing,
)
DECK = Codec[Deck]("deck", lambda deck: write_full_deck(deck).encode(), {1: read_deck}, _named_deck)
RUN = Codec[RunEntry]("run", run_codec.write_run, {1: run_codec.read_run})
PROGRESS = Codec[CourseProgress]("progress", _as_json, {1: _read_progress_by_titles, 2: _read_progress})
CHOICES = Codec[dict[str, Any]](
    "choices", lambda choices: json.dumps(choices).encode(), {1: TypeAdapter(dict[str, Any]).validate_json}
)
RESULT = Codec[Result]("experiment", _as_json, {1: read_result})
