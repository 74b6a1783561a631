"""The undo and redo stacks for edits of graphs."""

from collections import deque
from typing import NamedTuple

import numpy as np

from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.state.locations import Location
from gcn_core.state.scenes import Scene

_MAX_UNDO_STEPS = 100


class Edit(NamedTuple):
    """Where an edit was made from, and what it led to."""

    before: Location
    after: Location


class EditHistory:
    """One tab's edits of all its graphs. Undo and Redo apply only to the graph on view."""

    def __init__(self) -> None:
        self._done: deque[Edit] = deque(maxlen=_MAX_UNDO_STEPS)
        self._undone: list[Edit] = []

    def record(self, edit: Edit) -> None:
        """Add an edit, and forget those that were undone.

        Of the edits of graphs that are too large for the canvas, only the latest is kept, to save memory.
        """
        if _is_large(edit.before):
            small_edits = (earlier for earlier in self._done if not _is_large(earlier.before))
            self._done = deque(small_edits, maxlen=_MAX_UNDO_STEPS)
        self._done.append(edit)
        self._undone.clear()

    def peek(self, current: Location, back: bool) -> Edit | None:
        """Return the edit that Undo (with ``back``) or Redo would take at this location.

        It is None if there is no such edit, or if the graph has changed in another way since.
        """
        edits = self._done if back else self._undone
        for edit in reversed(edits):
            expected = edit.after if back else edit.before
            if expected.entry_id == current.entry_id:
                return edit if _has_same_drawing(expected.scene, current.scene) else None
        return None

    def take(self, current: Location, back: bool) -> Edit | None:
        """Return the same edit as `peek`, and move it to the other stack."""
        edit = self.peek(current, back)
        if edit is None:
            return None
        if back:
            self._done.remove(edit)
            self._undone.append(edit)
        else:
            self._undone.remove(edit)
            self._done.append(edit)
        return edit


def _is_large(location: Location) -> bool:
    graph = location.scene.own
    return graph is not None and graph.n_nodes > MAX_EDITABLE_NODES


def _has_same_drawing(first: Scene, second: Scene) -> bool:
    if first.settings.graph != second.settings.graph or first.own != second.own:
        return False
    return np.array_equal(np.asarray(first.positions), np.asarray(second.positions))
