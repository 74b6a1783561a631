"""Edit the graph as a table of nodes and a table of edges.

An edit is applied or refused at once. Only what is half typed stays pending.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import Drawing, drawing_from_rows, edge_rows, feature_texts, node_rows
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.text.translation import _, join_sentences

Rows = list[dict[str, Any]]


class EditableTable:
    """The rows behind one table widget.

    The widget reports how it differs from the rows that it started with. Other initial rows therefore need a
    new widget, which is why each table has a random ``key``.
    """

    def __init__(self, rows: Rows) -> None:
        self.initial_rows = rows
        self.rows = rows
        self.key = secrets.token_hex(4)

    def apply_edits(self, edits: Mapping[str, Any]) -> None:
        """Compute ``rows`` from the widget's ``edited_rows``, ``deleted_rows`` and ``added_rows``."""
        rows = []
        for index, row in enumerate(self.initial_rows):
            if index not in edits["deleted_rows"]:
                rows.append(row | edits["edited_rows"].get(index, {}))
        self.rows = rows + edits["added_rows"]


@dataclass
class _PendingEdits:
    """New rows that lack a name or an end, and features that do not yet make a matrix."""

    nodes: Rows = field(default_factory=list)
    edges: Rows = field(default_factory=list)
    #: Maps each node's name to the text of its features.
    features: dict[str, str] = field(default_factory=dict)
    reason: str = ""


class GraphTables:
    """Keeps the two tables and the editor's graph in step."""

    def __init__(self, editor: SceneEditor) -> None:
        self._editor = editor
        self._tables: dict[str, EditableTable] = {}
        #: The tables were built for this value of `_graph_state`.
        self._shown_state: object = None
        self._pending_by_graph: dict[str, _PendingEdits] = {}

    @property
    def tables(self) -> dict[str, EditableTable]:
        """The tables ``nodes`` and ``edges`` of the graph on view."""
        if self._shown_state != self._graph_state():
            self._tables = self._build_tables()
            self._shown_state = self._graph_state()
        return self._tables

    @property
    def pending_reason(self) -> str:
        """Why part of the tables is not yet in the graph, or an empty string if all of it is."""
        return self._pending().reason

    def edit(self, name: str, edits: Mapping[str, Any]) -> None:
        """Apply what a table's widget reports. If that raises `ExplorerError`, the table is rolled back."""
        table = self.tables[name]
        old_graph = self._editor.drawing().graph
        old_rows = table.rows
        table.apply_edits(edits)
        has_new_features = bool(_feature_cells(table.rows) - _feature_cells(old_rows))
        try:
            self._apply_to_graph(old_graph.directed, {"features": "own"} if has_new_features else {})
        except ExplorerError:
            self._tables[name] = EditableTable(old_rows)
            raise
        # The widget that the user is in keeps its cursor, unless its own rows have to follow the edit.
        if self._editor.drawing().graph.ids == old_graph.ids:
            self._shown_state = self._graph_state()
        elif name == "edges":
            self.tables[name] = table

    def set_directed(self, directed: bool) -> None:
        """Rebuild the graph from the tables as a directed or an undirected one."""
        self._apply_to_graph(directed, {})

    def undo(self) -> None:
        """Discard the pending edits, or undo the last edit of the graph if there are none."""
        if self.pending_reason:
            self._pending_by_graph[self._graph_key()] = _PendingEdits()
            self._shown_state = None
        else:
            self._editor.apply_stroke({"do": "undo"})

    def _build_tables(self) -> dict[str, EditableTable]:
        drawing = self._editor.drawing()
        pending = self._pending()
        nodes = node_rows(drawing)
        for row, text in zip(nodes, feature_texts(drawing.graph) or (), strict=False):
            row["features"] = pending.features.get(row["name"], text)
        return {
            "nodes": EditableTable(nodes + pending.nodes),
            "edges": EditableTable(edge_rows(drawing.graph) + pending.edges),
        }

    def _apply_to_graph(self, directed: bool, settings: Mapping[str, Any]) -> None:
        """Rebuild the graph from the complete rows, and keep the rest pending."""
        nodes = self.tables["nodes"].rows
        edges = self.tables["edges"].rows
        pending = _PendingEdits(
            # The row of a node that the graph has already keeps its old name under "was".
            nodes=[row for row in nodes if "was" not in row and _has_blank(row, "name")],
            edges=[row for row in edges if _has_blank(row, "source", "target")],
        )
        complete_edges = [row for row in edges if row not in pending.edges]

        def build_drawing(rows: Rows) -> Drawing:
            return drawing_from_rows(self._editor.drawing(), rows, complete_edges, directed)

        try:
            drawing = build_drawing(nodes)
        except ExplorerError as error:
            # A fault that is not in the features is raised again here, and refuses the edit.
            drawing = build_drawing([_without_features(row) for row in nodes])
            pending.features = {_cell(row, "name").strip(): _cell(row, "features") for row in nodes}
            pending.reason = join_sentences(
                _("The features that you typed have not been applied yet."), str(error)
            )
        if any(any(row.values()) for row in pending.nodes + pending.edges):
            incomplete = _("A new row is incomplete: a node needs a name, and an edge needs both its ends.")
            pending.reason = join_sentences(pending.reason, incomplete)

        # The edit may change the graph's key, so the pending edits move from the old key to the new one.
        self._pending_by_graph.pop(self._graph_key(), None)
        self._editor.edit(drawing, settings)
        if pending.reason:
            self._pending_by_graph[self._graph_key()] = pending

    def _pending(self) -> _PendingEdits:
        return self._pending_by_graph.get(self._graph_key(), _PendingEdits())

    def _graph_key(self) -> str:
        return self._editor.entry_id or self._editor.drawing().graph.fingerprint

    def _graph_state(self) -> object:
        drawing = self._editor.drawing()
        return self._editor.entry_id, drawing.graph, drawing.points.tobytes()


def _cell(row: Mapping[str, Any], column: str) -> str:
    return row.get(column) or ""


def _has_blank(row: Mapping[str, Any], *columns: str) -> bool:
    return any(not _cell(row, column).strip() for column in columns)


def _feature_cells(rows: Rows) -> set[str]:
    return {row["features"] for row in rows if row.get("features") is not None}


def _without_features(row: Mapping[str, Any]) -> dict[str, Any]:
    return {column: value for column, value in row.items() if column != "features"}
