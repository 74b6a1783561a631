"""Pack a graph and its positions into a link or a deck file, and read them back safely."""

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

#: Mail programs and proxies cut off longer addresses.
MAX_LINK_LENGTH = 6000
#: The drawing in a link may unpack to at most this many bytes of JSON.
MAX_LINK_JSON_BYTES = 2**20
_MAX_GRAPH_NAME_LENGTH = 80
_DEFAULT_GRAPH_NAME = "graph"
Coordinate = Annotated[float, Field(ge=-1e15, le=1e15)]
_Row = dict[str, str | int | float]


class StrictModel(BaseModel):
    """A model that refuses unknown keys, infinities and NaN."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _PackedDrawing(StrictModel):
    graph: dict[str, Any] | None = None
    positions: list[tuple[Coordinate, Coordinate]] | None = None


class _LinkedGraph(StrictModel):
    """A graph in exactly the form that the app writes into a link, which is cheap to read for its size."""

    directed: bool
    multigraph: Literal[False]
    graph: _Row
    nodes: list[_Row] = Field(max_length=MAX_LINK_LENGTH)
    edges: list[_Row] = Field(max_length=MAX_LINK_LENGTH)

    @field_validator("nodes", "edges")
    @classmethod
    def _check_same_columns(cls, rows: list[_Row]) -> list[_Row]:
        if any(row.keys() != rows[0].keys() for row in rows):
            raise ValueError("ragged")
        return rows


def pack_drawing(graph: Graph | None, positions: Array | None) -> str:
    """Return a graph and its positions, of shape (nodes, 2), as text that can stand in an address.

    Either may be None. Raises `TooLargeError` if their JSON is larger than a link may unpack to.
    """

    def pack() -> str:
        document = {
            "graph": None if graph is None else node_link_document(graph),
            "positions": None if positions is None else positions.round(1).tolist(),
        }
        return deflate(json.dumps(document), MAX_LINK_JSON_BYTES)

    graph_key = None if graph is None else graph_cache_key(graph)
    return cached(("pack", graph_key, array_digest(positions)), pack)


def unpack_drawing(text: str) -> tuple[Graph | None, Array | None]:
    """Return the graph and the positions in a link's drawing.

    What the app could not have written is refused with `ExplorerError` before any graph is built.
    """
    try:
        if len(text) > MAX_LINK_LENGTH:
            raise TooLargeError
        packed = _PackedDrawing.model_validate_json(inflate(text, MAX_LINK_JSON_BYTES))
        if packed.graph is not None:
            _LinkedGraph.model_validate(packed.graph)
        return _read_packed(packed)
    except TooLargeError:
        raise ExplorerError(
            _("The drawing in this link is larger than any that the app puts into one. Ask for its file.")
        ) from None
    except ValueError:
        raise ExplorerError(
            _("The drawing in this link is damaged; perhaps the link was cut short.")
        ) from None


def unpack_legacy_drawing(text: str) -> tuple[Graph | None, Array | None]:
    """Return the drawing that the first release kept in the browser, which may be as large as a file."""
    return _read_packed(_PackedDrawing.model_validate_json(inflate(text)))


def deflate(text: str, limit: int = MAX_BYTES) -> str:
    """Compress text of up to ``limit`` bytes into URL-safe base64 without padding."""
    data = text.encode()
    if len(data) > limit:
        raise TooLargeError
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def inflate(text: str, limit: int = MAX_BYTES) -> bytes:
    """Reverse `deflate`. Raises `TooLargeError` beyond ``limit`` bytes, and `ValueError` for damage."""
    compressed = base64.urlsafe_b64decode(text + "==")
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        data = inflater.decompress(compressed, limit + 1)
        if len(data) > limit:
            raise TooLargeError
        if inflater.eof:
            return data
    raise ValueError("damaged")


def positions_array(points: list[tuple[float, float]] | None, graph: Graph | None) -> Array | None:
    """Return the points as an array of shape (nodes, 2), after checking that there is one for each node."""
    if points is None:
        return None
    if graph is not None and len(points) != graph.n_nodes:
        raise ExplorerError(
            ngettext(
                "There is {n} position, but the number of nodes is {nodes}.",
                "There are {n} positions, but the number of nodes is {nodes}.",
                len(points),
                nodes=graph.n_nodes,
            )
        )
    return np.array(points).reshape(-1, 2)


def read_graph_document(document: dict[str, Any]) -> Graph:
    """Return the graph in a node-link document, after the same checks as for a file."""
    from gcn_core.files.readers.dispatch import read_bytes

    name = _DEFAULT_GRAPH_NAME
    attributes = document.get("graph")
    if isinstance(attributes, dict) and "name" in attributes:
        name = str(attributes["name"])[:_MAX_GRAPH_NAME_LENGTH] or _DEFAULT_GRAPH_NAME
    result = read_bytes(json.dumps(document).encode(), "graph.json")
    result.check_weights()
    return replace(result.graph, name=name)


def _read_packed(packed: _PackedDrawing) -> tuple[Graph | None, Array | None]:
    graph = None if packed.graph is None else read_graph_document(packed.graph)
    return graph, positions_array(packed.positions, graph)
