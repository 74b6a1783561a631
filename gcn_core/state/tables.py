"""The graph as two tables. An edit applies at once; one that describes no graph stays, to be mended."""

import secrets
from collections.abc import Mapping
from typing import Any

from cachetools import LRUCache

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import edge_rows, feature_texts, from_rows, node_rows
from gcn_core.state.workbench import Workbench


class Table:
    """An editor reports how it differs from the rows that it started with. New rows need a new editor."""

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        self.start, self.rows, self.key = rows, rows, secrets.token_hex(4)

    def take(self, edits: Mapping[str, Any]) -> None:
        edited = [row | edits["edited_rows"].get(i, {}) for i, row in enumerate(self.start)]
        self.rows = [row for i, row in enumerate(edited) if i not in edits["deleted_rows"]] + edits[
            "added_rows"
        ]


class Draft:
    def __init__(self, bench: Workbench) -> None:
        drawing = bench.drawing()
        nodes, texts = node_rows(drawing), feature_texts(drawing.graph)
        if texts is not None:
            nodes = [row | {"features": text} for row, text in zip(nodes, texts, strict=True)]
        self.tables = {"nodes": Table(nodes), "edges": Table(edge_rows(drawing.graph))}
        self.has_features, self.directed = texts is not None, drawing.graph.directed
        #: Why the rows are not yet the graph.
        self.problem = ""


class Tables:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._drafts: LRUCache[object, Draft] = LRUCache(8)

    @property
    def draft(self) -> Draft:
        """Of the graph on view."""
        if (key := self._key()) not in self._drafts:
            self._drafts[key] = Draft(self._bench)
        return self._drafts[key]

    def edit(self, name: str, edits: Mapping[str, Any]) -> None:
        draft, old = self.draft, self._bench.drawing().graph
        before = [row.get("features") for row in draft.tables[name].rows]
        draft.tables[name].take(edits)
        typed = any(row.get("features") not in (None, *before) for row in draft.tables[name].rows)
        if not self._apply(draft, draft.directed, {"features": "own"} if typed else {}):
            return
        # The editor that the user is in keeps its cursor, unless the rows of the other follow from it.
        if self._bench.drawing().graph.ids == old.ids:
            self._drafts[self._key()] = draft
        elif name == "edges":
            self.draft.tables[name] = draft.tables[name]

    def direct(self, directed: bool) -> None:
        self._apply(self.draft, directed, {})

    def undo(self) -> None:
        if not self._drafts.pop(self._key(), self.draft).problem:
            self._bench.stroke({"do": "undo"})

    def _apply(self, draft: Draft, directed: bool, settings: Mapping[str, Any]) -> bool:
        nodes, edges = (table.rows for table in draft.tables.values())
        try:
            drawing = from_rows(self._bench.drawing(), nodes, edges, directed)
        except ExplorerError as error:
            draft.problem, draft.directed = str(error), directed
            return False
        draft.problem = ""
        del self._drafts[self._key()]
        self._bench.edit(drawing, settings)
        self._drafts.pop(self._key(), None)
        return True

    def _key(self) -> object:
        drawing = self._bench.drawing()
        return self._bench.entry, drawing.graph, drawing.points.tobytes()
