"""A graph and its positions inside a link or a deck file."""

import base64
import json
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.graph_files import node_link_document
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.graphs.graph import Array, Graph, graph_cache_key
from gcn_core.runtime.cache import array_digest, cached
from gcn_core.text.translation import _, ngettext

MAX_NAME = 80
#: Longer addresses are cut off by mail programs and proxies.
MAX_LINK_LENGTH = 6000
#: The most bytes of JSON that the drawing in a link may unpack to.
MAX_LINK_JSON_BYTES = 2**20
Coordinate = Annotated[float, Field(ge=-1e15, le=1e15)]
_Row = dict[str, str | int | float]


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Packed(StrictModel):
    graph: dict[str, Any] | None = None
    positions: list[tuple[Coordinate, Coordinate]] | None = None


class _LinkedGraph(StrictModel):
    """A graph just as we write it into a link. Reading it then costs no more than its own size."""

    directed: bool
    multigraph: Literal[False]
    graph: _Row
    nodes: list[_Row] = Field(max_length=MAX_LINK_LENGTH)
    edges: list[_Row] = Field(max_length=MAX_LINK_LENGTH)

    @field_validator("nodes", "edges")
    @classmethod
    def _has_no_gaps(cls, rows: list[_Row]) -> list[_Row]:
        if any(row.keys() != rows[0].keys() for row in rows):
            raise ValueError("ragged")
        return rows


def pack_drawing(graph: Graph | None, positions: Array | None) -> str:
    """A graph and its positions as text that can stand in an address."""

    def make() -> str:
        places = None if positions is None else positions.round(1).tolist()
        record = {"graph": graph and node_link_document(graph), "positions": places}
        return deflate(json.dumps(record), MAX_LINK_JSON_BYTES)

    return cached(("pack", graph and graph_cache_key(graph), array_digest(positions)), make)


def unpack_drawing(text: str) -> tuple[Graph | None, Array | None]:
    """The drawing of a link. What we could not have written is refused before any graph is built."""
    try:
        if len(text) > MAX_LINK_LENGTH:
            raise TooLargeError
        record = _Packed.model_validate_json(inflate(text, MAX_LINK_JSON_BYTES))
        if record.graph is not None:
            _LinkedGraph.model_validate(record.graph)
        return _drawing(record)
    except TooLargeError:
        raise ExplorerError(
            _("The drawing in this link is larger than any that the app puts into one. Ask for its file.")
        ) from None
    except ValueError:
        raise ExplorerError(
            _("The drawing in this link is damaged; perhaps the link was cut short.")
        ) from None


def unpack_legacy_drawing(text: str) -> tuple[Graph | None, Array | None]:
    """The drawing that the first release kept in the browser, which may be as large as a file."""
    return _drawing(_Packed.model_validate_json(inflate(text)))


def deflate(text: str, limit: int = MAX_BYTES) -> str:
    data = text.encode()
    if len(data) > limit:
        raise TooLargeError
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def inflate(text: str, limit: int = MAX_BYTES) -> bytes:
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        data = inflater.decompress(base64.urlsafe_b64decode(text + "=="), limit + 1)
        if len(data) > limit:
            raise TooLargeError
        if inflater.eof:
            return data
    raise ValueError("damaged")


def checked_positions(places: list[tuple[float, float]] | None, graph: Graph | None) -> Array | None:
    if places is not None and graph is not None and len(places) != graph.n_nodes:
        raise ExplorerError(
            ngettext(
                "There is {n} position, but the number of nodes is {nodes}.",
                "There are {n} positions, but the number of nodes is {nodes}.",
                len(places),
                nodes=graph.n_nodes,
            )
        )
    return None if places is None else np.array(places).reshape(-1, 2)


def read_graph_document(document: dict[str, Any]) -> Graph:
    from gcn_core.files.readers.dispatch import read_bytes

    about = document.get("graph")
    name = about.get("name", "graph") if isinstance(about, dict) else "graph"
    reading = read_bytes(json.dumps(document).encode(), "graph.json")
    reading.check_weights()
    return replace(reading.graph, name=str(name)[:MAX_NAME] or "graph")


def _drawing(record: _Packed) -> tuple[Graph | None, Array | None]:
    graph = None if record.graph is None else read_graph_document(record.graph)
    return graph, checked_positions(record.positions, graph)
