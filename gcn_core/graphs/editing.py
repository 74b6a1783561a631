"""Edit a small graph, by strokes on the canvas or through its tables.

Both ways go through the same two tables. `node_rows` and `edge_rows` list a drawing, the edit changes some
rows, and `drawing_from_rows` builds the new drawing.
"""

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

#: A row of a table maps column names to cells. An empty cell is missing, None or NaN.
Row = Mapping[str, Any]
#: Features up to this many columns can be typed in.
MAX_TYPED_FEATURES = 8
#: This stands for the old index of a node that an edit has added.
_NEW_NODE = -1
#: New nodes go this many pixels further out than the outermost of the others.
_RING_MARGIN = 70
#: Turning by this angle, in radians, for each new node spreads any number of them evenly.
_GOLDEN_ANGLE = 2.4


@dataclass(frozen=True, eq=False)
class Drawing:
    """A graph and, if it has them, its own positions.

    The positions are not a part of the graph, so that dragging a node resets nothing that was computed.

    Attributes
    ----------
    graph : Graph
    positions : ndarray of shape (n, 2), or None
        Canvas coordinates. With None the graph is laid out automatically.
    """

    graph: Graph
    positions: Array | None = None

    @property
    def points(self) -> Array:
        """The coordinates at which the nodes are drawn: the drawing's own, or else the automatic layout."""
        return place_nodes(self.graph, self.positions).points


def blank_drawing() -> Drawing:
    """Return a drawing that has no nodes.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> blank_drawing().graph
    Graph('drawing', 0 nodes, 0 edges)
    """
    graph = replace(Graph.from_edges([]), name="drawing")
    return Drawing(graph, positions=np.zeros((0, 2)))


def node_rows(drawing: Drawing) -> list[dict[str, Any]]:
    """Return the table of a drawing's nodes.

    Parameters
    ----------
    drawing : Drawing

    Returns
    -------
    list of dict
        One row for each node. ``was`` is the node's index, by which its features follow it through an edit.

    Examples
    --------
    >>> node_rows(Drawing(Graph.from_edges([], nodes=["a"]), np.array([[10, 20]])))
    [{'name': 'a', 'class': '', 'split': '', 'x': 10, 'y': 20, 'was': 0}]
    """
    graph = drawing.graph
    roles = np.zeros(graph.n_nodes, dtype=int) if graph.split is None else graph.split
    columns = zip(graph.ids, class_names(graph), roles, drawing.points.tolist(), strict=True)
    return [
        {"name": name, "class": label, "split": ROLE_NAMES[role], "x": x, "y": y, "was": index}
        for index, (name, label, role, (x, y)) in enumerate(columns)
    ]


def edge_rows(graph: Graph) -> list[dict[str, Any]]:
    """Return the table of a graph's edges.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    list of dict
        One row for each edge, which names its ends.

    Examples
    --------
    >>> edge_rows(Graph.from_edges([("a", "b")]))
    [{'source': 'a', 'target': 'b', 'weight': 1.0}]
    """
    return [
        {"source": graph.ids[sender], "target": graph.ids[receiver], "weight": float(weight)}
        for sender, receiver, weight in zip(*graph.edge_list(), strict=True)
    ]


def feature_texts(graph: Graph) -> list[str] | None:
    """Return each node's features as they would be typed.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    list of str, or None
        None if there are more than `MAX_TYPED_FEATURES` columns.

    Examples
    --------
    >>> feature_texts(replace(Graph.from_edges([("a", "b")]), features=[[1, 0.5], [0, 2]]))
    ['1 0.5', '0 2']
    """
    if graph.features is None:
        return [""] * graph.n_nodes
    if graph.features.shape[1] > MAX_TYPED_FEATURES:
        return None
    return [_format_numbers(row) for row in graph.features.toarray()]


def apply_stroke(drawing: Drawing, stroke: Row) -> Drawing:
    """Apply one gesture on the canvas.

    Parameters
    ----------
    drawing : Drawing
    stroke : mapping
        Its ``do`` names the gesture. A node is given by ``node``, and an edge by ``source`` and ``target``.

        - ``add-node`` adds the node at ``x`` and ``y``.
        - ``add-edge`` adds the edge, unless it is there already.
        - ``set`` writes the cells in ``values`` into the row of the node or the edge.
        - ``delete`` removes the node or the edge.
        - ``tidy`` goes back to the automatic layout.

    Returns
    -------
    Drawing

    Raises
    ------
    ExplorerError
        If the result would not be a valid graph. See `drawing_from_rows`.

    Examples
    --------
    >>> drawing = Drawing(Graph.from_edges([("a", "b")]))
    >>> apply_stroke(drawing, {"do": "add-node", "node": "c", "x": 0, "y": 90}).graph.ids
    ('a', 'b', 'c')
    """
    graph = drawing.graph
    action = stroke["do"]
    if action == "tidy":
        return Drawing(graph)

    nodes = node_rows(drawing)
    edges = edge_rows(graph)
    source = stroke.get("source")
    target = stroke.get("target")
    matching_ends = [(source, target)]
    if not graph.directed:
        matching_ends.append((target, source))
    chosen_nodes = [row for row in nodes if row["name"] == stroke.get("node")]
    chosen_edges = [row for row in edges if (row["source"], row["target"]) in matching_ends]

    if action == "add-node":
        nodes.append({"name": stroke["node"], "x": stroke["x"], "y": stroke["y"]})
    elif action == "add-edge" and not chosen_edges:
        edges.append({"source": source, "target": target})
    elif action == "set":
        for row in chosen_nodes + chosen_edges:
            row.update(stroke["values"])
        is_drag = stroke["values"].keys() == {"x", "y"}
        if is_drag:
            return Drawing(graph, np.array([(row["x"], row["y"]) for row in nodes], dtype=float))
    elif action == "delete":
        nodes = [row for row in nodes if row not in chosen_nodes]
        edges = [row for row in edges if row not in chosen_edges]
    return drawing_from_rows(drawing, nodes, edges, graph.directed)


def drawing_from_rows(old: Drawing, nodes: Iterable[Row], edges: Iterable[Row], directed: bool) -> Drawing:
    """Build the drawing that edited tables describe.

    Edges follow a renamed node and are removed with a deleted one. An edge to a new name adds that node.

    Parameters
    ----------
    old : Drawing
        The drawing before the edit. What the tables do not hold is taken from it.
    nodes : iterable of mapping
        Rows like those of `node_rows`. They may also have ``features``, as `feature_texts` writes them.
    edges : iterable of mapping
        Rows like those of `edge_rows`.
    directed : bool

    Returns
    -------
    Drawing

    Raises
    ------
    ExplorerError
        If a name is missing or repeated, a weight or a feature is not a usable number, or there are more than
        `MAX_EDITABLE_NODES` nodes.

    Examples
    --------
    >>> old = Drawing(Graph.from_edges([("a", "b")]))
    >>> nodes = node_rows(old)
    >>> nodes[0]["name"] = "z"
    >>> edge_rows(drawing_from_rows(old, nodes, edge_rows(old.graph), directed=False).graph)
    [{'source': 'z', 'target': 'b', 'weight': 1.0}]
    """
    rows = _parse_node_rows(nodes)
    weighted_edges = _parse_edge_rows(edges, _new_names(old.graph, rows))
    graph = Graph.from_edges(weighted_edges, nodes=[row["name"] for row in rows], directed=directed)
    if graph.n_nodes > MAX_EDITABLE_NODES:
        raise ExplorerError(
            ngettext(
                "A graph can be edited up to {n} node.",
                "A graph can be edited up to {n} nodes.",
                MAX_EDITABLE_NODES,
            )
        )
    names_only_in_edges = graph.ids[len(rows) :]
    rows += [{"name": name} for name in names_only_in_edges]
    return Drawing(_with_node_data(graph, rows, old.graph), _positions(rows))


def _parse_node_rows(nodes: Iterable[Row]) -> list[dict[str, Any]]:
    """Return copies of the rows with their names trimmed and checked. New rows with no name are dropped."""
    rows = []
    for row in nodes:
        name = _cell_text(row.get("name"))
        if name or _old_index(row) >= 0:
            rows.append({**row, "name": name})
    names = {row["name"] for row in rows}
    if "" in names or len(names) < len(rows):
        raise ExplorerError(_("Every node needs a name of its own."))
    return rows


def _new_names(old: Graph, rows: list[dict[str, Any]]) -> dict[str, str | None]:
    """Map each name that an edge may use to that node's name after the edit, or to None if it is deleted."""
    new_names: dict[str, str | None] = dict.fromkeys(old.ids)
    for row in rows:
        new_names[row["name"]] = row["name"]
    # The old names come last: if two nodes have swapped names, the edges still use the old ones.
    for row in rows:
        index = _old_index(row)
        if index >= 0:
            new_names[old.ids[index]] = row["name"]
    return new_names


def _parse_edge_rows(
    edges: Iterable[Row], new_names: Mapping[str, str | None]
) -> list[tuple[str, str, float]]:
    """Return each edge's source, target and weight. Empty rows and the edges of deleted nodes are dropped."""
    weighted_edges = []
    for edge in edges:
        typed_source = _cell_text(edge.get("source"))
        typed_target = _cell_text(edge.get("target"))
        source = new_names.get(typed_source, typed_source)
        target = new_names.get(typed_target, typed_target)
        if source == "" and target == "":
            continue
        if source == "" or target == "":
            raise ExplorerError(_("An edge needs both a source and a target."))
        if source is not None and target is not None:
            weighted_edges.append((source, target, _parse_weight(edge.get("weight"))))
    return weighted_edges


def _with_node_data(graph: Graph, rows: list[dict[str, Any]], old: Graph) -> Graph:
    """Add the labels, split and features from the rows, and what the rows lack from the old graph."""
    old_indices = np.array([_old_index(row) for row in rows], dtype=int)
    roles = [ROLE_NAMES.index(_cell_text(row.get("split"))) for row in rows]
    if any("features" in row for row in rows):
        features = _parse_features(rows)
    else:
        features = _carry_over_features(old, old_indices)
    has_same_width = features is not None and features.shape[1] == len(old.feature_names)

    attributes = {}
    for key, column in old.attributes.items():
        old_values = dict(enumerate(column))
        attributes[key] = tuple(old_values.get(i, "") for i in old_indices)

    typed_classes = [_cell_text(row.get("class")) for row in rows]
    return replace(
        with_typed_labels(graph, typed_classes, old),
        split=np.array(roles) if any(roles) else None,
        features=features,
        feature_names=old.feature_names if has_same_width else (),
        attributes=attributes,
        name=old.name,
    )


def _carry_over_features(old: Graph, old_indices: Array) -> Any:
    """Return the features that the nodes had before the edit, with zeros for each new node."""
    if old.features is None:
        return None
    # A new node takes the first node's row, which is then multiplied by 0.
    old_rows = old.features[np.maximum(old_indices, 0)]
    is_old = old_indices >= 0
    return old_rows.multiply(is_old[:, None])


def _parse_features(rows: list[dict[str, Any]]) -> Any:
    """Return the typed features as an array of shape (n, f), or None if every cell is empty."""
    typed = []
    for row in rows:
        words = _cell_text(row.get("features")).replace(", ", " ").split()
        try:
            typed.append([float(word) for word in words])
        except ValueError:
            raise ExplorerError(
                _(
                    "The features of “{name}” must be numbers with spaces between, such as 1 0.5.",
                    name=row["name"],
                )
            ) from None
    widths = {len(values) for values in typed if values}
    if not widths:
        return None
    if len(widths) > 1:
        raise ExplorerError(_("Every node needs the same number of features. An empty cell means zeros."))
    features = np.zeros((len(rows), max(widths)))
    for node, values in enumerate(typed):
        if values:
            features[node] = values
    return features


def _positions(rows: list[dict[str, Any]]) -> Array | None:
    """Return the rows' positions. Nodes that have none are put on a ring around the others.

    If most nodes have none, the result is None, so that the whole graph is laid out afresh.
    """
    points = np.array([(row.get("x"), row.get("y")) for row in rows], dtype=float).reshape(-1, 2)
    is_missing = ~np.isfinite(points).all(axis=1)
    if not is_missing.any():
        return points
    if 2 * is_missing.sum() > len(rows):
        return None
    known = points[~is_missing]
    centre = known.mean(axis=0)
    radius = np.linalg.norm(known - centre, axis=1).max() + _RING_MARGIN
    angles = _GOLDEN_ANGLE * np.flatnonzero(is_missing)
    unit_offsets = np.column_stack([np.cos(angles), np.sin(angles)])
    points[is_missing] = (centre + radius * unit_offsets).round()
    return points


def _format_numbers(values: Array) -> str:
    return " ".join(f"{value:.15g}" for value in values)


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _cell_text(cell: Any) -> str:
    return "" if _is_empty(cell) else str(cell).strip()


def _old_index(row: Row) -> int:
    return _NEW_NODE if _is_empty(row.get("was")) else int(row["was"])


def _parse_weight(cell: Any) -> float:
    if _is_empty(cell):
        return 1.0
    if not (isinstance(cell, int | float) and is_usable_weight(cell)):
        raise ExplorerError(
            _("A weight must be a positive number, from 1e-100 to 1e100. To remove an edge, delete it.")
        )
    return float(cell)
