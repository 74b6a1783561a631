"""The graph as two tables. An edit applies or is refused at once; only what is half typed waits."""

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
    """An editor reports how it differs from the rows that it started with. New rows need a new editor."""

    def __init__(self, rows: Rows) -> None:
        self.initial_rows, self.rows, self.key = rows, rows, secrets.token_hex(4)

    def take(self, edits: Mapping[str, Any]) -> None:
        edited = [row | edits["edited_rows"].get(i, {}) for i, row in enumerate(self.initial_rows)]
        kept = [row for i, row in enumerate(edited) if i not in edits["deleted_rows"]]
        self.rows = kept + edits["added_rows"]


@dataclass
class _Waiting:
    """New rows that lack a name or an end, and features that do not yet make a matrix."""

    nodes: Rows = field(default_factory=list)
    edges: Rows = field(default_factory=list)
    features: dict[str, str] = field(default_factory=dict)
    reason: str = ""


class GraphTables:
    def __init__(self, editor: SceneEditor) -> None:
        self._editor = editor
        self._tables: dict[str, EditableTable] = {}
        #: The state of the graph that the tables show.
        self._of: object = None
        self._waiting: dict[str, _Waiting] = {}

    @property
    def tables(self) -> dict[str, EditableTable]:
        """Of the graph on view."""
        if self._of != self._state():
            drawing, waiting = self._editor.drawing(), self._waiting.get(self._which(), _Waiting())
            nodes = node_rows(drawing)
            for row, text in zip(nodes, feature_texts(drawing.graph) or (), strict=False):
                row["features"] = waiting.features.get(row["name"], text)
            edges = edge_rows(drawing.graph)
            self._tables = {
                "nodes": EditableTable(nodes + waiting.nodes),
                "edges": EditableTable(edges + waiting.edges),
            }
            self._of = self._state()
        return self._tables

    @property
    def pending_reason(self) -> str:
        """Why part of the tables is not yet in the graph."""
        return self._waiting.get(self._which(), _Waiting()).reason

    def edit(self, name: str, edits: Mapping[str, Any]) -> None:
        table, old = self.tables[name], self._editor.drawing().graph
        before = table.rows
        table.take(edits)
        typed = {row.get("features") for row in table.rows} - {None, *(row.get("features") for row in before)}
        try:
            self._apply(old.directed, {"features": "own"} if typed else {})
        except ExplorerError:
            self._tables[name] = EditableTable(before)
            raise
        # The editor that the user is in keeps its cursor, unless its own rows have to follow the edit.
        if self._editor.drawing().graph.ids == old.ids:
            self._of = self._state()
        elif name == "edges":
            self.tables[name] = table

    def set_directed(self, directed: bool) -> None:
        self._apply(directed, {})

    def undo(self) -> None:
        if self.pending_reason:
            self._waiting[self._which()], self._of = _Waiting(), None
        else:
            self._editor.apply_stroke({"do": "undo"})

    def _apply(self, directed: bool, settings: Mapping[str, Any]) -> None:
        nodes, edges, waiting = self.tables["nodes"].rows, self.tables["edges"].rows, _Waiting()
        waiting.nodes = [row for row in nodes if "was" not in row and _lacks(row, "name")]
        waiting.edges = [row for row in edges if _lacks(row, "source", "target")]
        edges = [row for row in edges if row not in waiting.edges]

        def drawn(rows: Rows) -> Drawing:
            return drawing_from_rows(self._editor.drawing(), rows, edges, directed)

        try:
            drawing = drawn(nodes)
        except ExplorerError as error:
            # A fault that is not in the features is raised again here, and refuses the edit.
            drawing = drawn([{key: row[key] for key in row.keys() - {"features"}} for row in nodes])
            waiting.features = {(row.get("name") or "").strip(): row.get("features") or "" for row in nodes}
            waiting.reason = join_sentences(_("The features are not yet in the graph."), str(error))
        if any(any(row.values()) for row in waiting.nodes + waiting.edges):
            lack = _("A new node is waiting for its name, or an edge for one of its ends.")
            waiting.reason = join_sentences(waiting.reason, lack)
        self._waiting.pop(self._which(), None)
        self._editor.edit(drawing, settings)
        if waiting.reason:
            self._waiting[self._which()] = waiting

    def _which(self) -> str:
        return self._editor.entry_id or self._editor.drawing().graph.fingerprint

    def _state(self) -> object:
        drawing = self._editor.drawing()
        return self._editor.entry_id, drawing.graph, drawing.points.tobytes()


def _lacks(row: Mapping[str, Any], *columns: str) -> bool:
    return not all((row.get(column) or "").strip() for column in columns)
