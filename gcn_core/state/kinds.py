"""What the library holds, and how each kind is written as text."""

import json
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from pydantic import TypeAdapter

from gcn_core.errors import TooLargeError
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Graph
from gcn_core.learning.experiments.result import read_result
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.lessons.train.ledger import Entry
from gcn_core.state.progress import Progress
from gcn_core.state.scenes import Deck, deflate, inflate, read_deck, write_deck
from gcn_core.state.shelves import Kind

#: Of A and X together. Cora has 60,000. The whole library goes to the server whenever a tab is opened.
MAX_ENTRIES = 1_000_000


def _plain(value: Any) -> Any:
    if isinstance(value, sp.csr_array):
        return {part: getattr(value, part) for part in ("data", "indices", "indptr", "shape")}
    return vars(value) if isinstance(value, Setup) else value.tolist()


def _matrix(parts: dict[str, Any] | None) -> Any:
    if parts is None:
        return None
    matrix = sp.csr_array((parts["data"], parts["indices"], parts["indptr"]), tuple(parts["shape"]), float)
    matrix.check_format(full_check=True)
    return matrix


def _write_drawing(drawing: Drawing) -> str | None:
    """Field by field, and sparse. A graph file of Cora with named features would take 80 MB."""
    graph = drawing.graph
    if graph.adjacency.nnz + graph.inputs.nnz > MAX_ENTRIES:
        return None
    parts = {each.name: getattr(graph, each.name) for each in fields(Graph) if not each.kw_only}
    try:
        return deflate(json.dumps(parts | {"positions": drawing.positions}, default=_plain))
    except TooLargeError:
        return None


def _read_drawing(text: str) -> Drawing:
    parts = json.loads(inflate(text))
    places = parts.pop("positions")
    parts |= {key: tuple(parts[key]) for key in ("ids", "feature_names", "classes")}
    parts |= {key: _matrix(parts[key]) for key in ("adjacency", "features")}
    parts["attributes"] = {key: tuple(column) for key, column in parts["attributes"].items()}
    return Drawing(Graph(**parts), None if places is None else np.array(places, float).reshape(-1, 2))


def _named_drawing(drawing: Drawing, name: str) -> Drawing:
    return (
        drawing if drawing.graph.name == name else replace(drawing, graph=replace(drawing.graph, name=name))
    )


def _write_run(entry: Entry) -> str:
    return deflate(json.dumps(vars(entry) | {"run": vars(entry.run)}, default=_plain))


def _read_run(text: str) -> Entry:
    parts = json.loads(inflate(text))
    run = parts["run"]
    run |= {
        "setup": Setup(**run["setup"]),
        "history": {key: np.array(values) for key, values in run["history"].items()},
        "probabilities": None if run["probabilities"] is None else np.empty(0),
        "snapshots": (),
    }
    return Entry(**parts | {"run": Run(**run)})


GRAPH = Kind("graph", _write_drawing, _read_drawing, _named_drawing)
DECK: Kind[Deck] = Kind(
    "deck",
    write_deck,
    lambda text: read_deck(text.encode()),
    lambda deck, name: deck if deck.title == name else replace(deck, title=name),
)
RUN = Kind("run", _write_run, _read_run)
PROGRESS = Kind(
    "progress", lambda progress: json.dumps(asdict(progress)), TypeAdapter(Progress).validate_json
)
RESULT = Kind("experiment", lambda result: json.dumps(asdict(result)), read_result)
