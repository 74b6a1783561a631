"""Changing a small graph, by strokes on the canvas or through its tables."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, is_usable_weight
from gcn_core.graphs.layout import MAX_EDITABLE_NODES, place_nodes
from gcn_core.graphs.node_data import ROLE_NAMES, class_names, with_typed_labels
from gcn_core.text.translation import _, ngettext

Row = Mapping[str, Any]
#: Features up to this many columns can be typed in.
MAX_TYPED_FEATURES = 8


@dataclass(frozen=True, eq=False)
class Drawing:
    """A graph and, if it has them, its own positions. They live apart, so dragging resets nothing."""

    graph: Graph
    positions: Array | None = None

    @property
    def points(self) -> Array:
        return place_nodes(self.graph, self.positions).points


def blank_drawing() -> Drawing:
    return Drawing(replace(Graph.from_edges([]), name="drawing"), np.zeros((0, 2)))


def node_rows(drawing: Drawing) -> list[dict[str, Any]]:
    """``was`` is the node's position in the matrix, by which its features follow it through an edit."""
    graph = drawing.graph
    roles = np.zeros(graph.n_nodes, int) if graph.split is None else graph.split
    columns = zip(graph.ids, class_names(graph), roles, drawing.points.tolist(), strict=True)
    return [
        {"name": name, "class": label, "split": ROLE_NAMES[role], "x": x, "y": y, "was": i}
        for i, (name, label, role, (x, y)) in enumerate(columns)
    ]


def edge_rows(graph: Graph) -> list[dict[str, Any]]:
    return [
        {"source": graph.ids[sender], "target": graph.ids[receiver], "weight": float(weight)}
        for sender, receiver, weight in zip(*graph.edge_list(), strict=True)
    ]


def feature_texts(graph: Graph) -> list[str] | None:
    """Each node's features as they would be typed, or None if there are too many for that."""
    if graph.features is None:
        return [""] * graph.n_nodes
    if graph.features.shape[1] > MAX_TYPED_FEATURES:
        return None
    return [" ".join(f"{value:.15g}" for value in row) for row in graph.features.toarray()]


def apply_stroke(drawing: Drawing, stroke: Row) -> Drawing:
    """One gesture. ``do`` names it; ``node`` or ``source`` and ``target`` say what it is done to."""
    graph, action = drawing.graph, stroke["do"]
    if action == "tidy":
        return Drawing(graph)
    nodes, edges = node_rows(drawing), edge_rows(graph)
    ends = (stroke.get("source"), stroke.get("target"))
    chosen = [row for row in nodes if row["name"] == stroke.get("node")]
    joined = [
        e for e in edges if (e["source"], e["target"]) in (ends, ends if graph.directed else ends[::-1])
    ]
    if action == "add-node":
        nodes.append({"name": stroke["node"], "x": stroke["x"], "y": stroke["y"]})
    elif action == "add-edge":
        edges += [] if joined else [{"source": ends[0], "target": ends[1]}]
    elif action == "set":
        for row in chosen + joined:
            row |= stroke["values"]
        if stroke["values"].keys() == {"x", "y"}:
            return Drawing(graph, np.array([(row["x"], row["y"]) for row in nodes], dtype=float))
    elif action == "delete":
        nodes = [row for row in nodes if row not in chosen]
        edges = [row for row in edges if row not in joined]
    return drawing_from_rows(drawing, nodes, edges, graph.directed)


def drawing_from_rows(old: Drawing, nodes: Iterable[Row], edges: Iterable[Row], directed: bool) -> Drawing:
    """The drawing that edited tables describe.

    Edges follow a renamed node and go with a deleted one. An edge to a new name adds that node.
    """
    rows = [
        {**row, "name": _clean(row.get("name"))} for row in nodes if _clean(row.get("name")) or _was(row) >= 0
    ]
    names = [row["name"] for row in rows]
    if "" in names or len(set(names)) < len(names):
        raise ExplorerError(_("Every node needs a name of its own."))
    now: dict[str, str | None] = dict.fromkeys(old.graph.ids)
    now |= {name: name for name in names} | {old.graph.ids[_was(r)]: r["name"] for r in rows if _was(r) >= 0}
    triples = []
    for edge in edges:
        source, target = (
            now.get(name, name) for name in (_clean(edge.get(end)) for end in ("source", "target"))
        )
        if source == "" or target == "":
            if source != target:
                raise ExplorerError(_("An edge needs both a source and a target."))
        elif source is not None and target is not None:
            triples.append((source, target, _weight(edge.get("weight"))))
    graph = replace(Graph.from_edges(triples, nodes=names, directed=directed), name=old.graph.name)
    if graph.n_nodes > MAX_EDITABLE_NODES:
        raise ExplorerError(
            ngettext(
                "A graph can be edited up to {n} node.",
                "A graph can be edited up to {n} nodes.",
                MAX_EDITABLE_NODES,
            )
        )
    rows += [{"name": name} for name in graph.ids[len(rows) :]]

    was = np.array([_was(row) for row in rows], dtype=int)
    roles = [ROLE_NAMES.index(_clean(row.get("split"))) for row in rows]
    features = _features(old.graph, rows, was)
    same_width = features is not None and features.shape[1] == len(old.graph.feature_names)
    graph = replace(
        with_typed_labels(graph, [_clean(row.get("class")) for row in rows], old.graph),
        split=np.array(roles) if any(roles) else None,
        features=features,
        feature_names=old.graph.feature_names if same_width else (),
        attributes={
            key: tuple((*column, "")[i] for i in was) for key, column in old.graph.attributes.items()
        },
    )
    return Drawing(graph, _positions(rows))


def _features(old: Graph, rows: list[dict[str, Any]], was: Array) -> Any:
    """As typed, if the rows have that column; otherwise as before, with zeros for a new node."""
    if not any("features" in row for row in rows):
        return (
            None if old.features is None else old.features[np.maximum(was, 0)].multiply((was >= 0)[:, None])
        )
    typed = []
    for row in rows:
        try:
            typed.append([float(part) for part in _clean(row.get("features")).replace(", ", " ").split()])
        except ValueError:
            raise ExplorerError(
                _(
                    "The features of “{name}” must be numbers with spaces between, such as 1 0.5.",
                    name=row["name"],
                )
            ) from None
    widths = {len(values) for values in typed} - {0}
    if len(widths) > 1:
        raise ExplorerError(_("Every node needs the same number of features. An empty cell means zeros."))
    return np.array([values or [0.0] * max(widths) for values in typed]) if widths else None


def _positions(rows: list[dict[str, Any]]) -> Array | None:
    """Nodes without a place go on a ring round the others."""
    points = np.array([(row.get("x"), row.get("y")) for row in rows], dtype=float).reshape(-1, 2)
    new = ~np.isfinite(points).all(axis=1)
    if new.any() and 2 * new.sum() > len(rows):
        return None
    if new.any():
        centre, angles = points[~new].mean(axis=0), 2.4 * np.flatnonzero(new)
        radius = np.linalg.norm(points[~new] - centre, axis=1).max() + 70
        points[new] = (centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])).round()
    return points


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _clean(value: Any) -> str:
    return "" if _is_empty(value) else str(value).strip()


def _was(row: Row) -> int:
    return -1 if _is_empty(row.get("was")) else int(row["was"])


def _weight(value: Any) -> float:
    if not _is_empty(value) and not (isinstance(value, int | float) and is_usable_weight(value)):
        raise ExplorerError(
            _("A weight must be a positive number, from 1e-100 to 1e100. To remove an edge, delete it.")
        )
    return 1.0 if _is_empty(value) else float(value)
