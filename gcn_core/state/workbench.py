"""The scene that one user is working on, and the edits that they can undo."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from cachetools import LRUCache

from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.graphs.editing import Drawing, Row, apply_stroke, blank
from gcn_core.graphs.graph import Array
from gcn_core.graphs.layout import MAX_EDITED
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.settings import FRAME, OWN
from gcn_core.lessons.common.subject import Subject
from gcn_core.state.scenes import Scene

_UNDO_STEPS = 100
#: The settings that say which graph is shown.
_OF_THE_GRAPH = {
    "graph",
    "size",
    "degree",
    "homophily",
    "noise",
    "bridge",
    "graph_seed",
    "communities",
    "features",
}
_State = tuple[dict[str, Any], Drawing | None, Array | None]


class Workbench:
    """Editing a built-in graph makes a copy of it the user's own. Dragging its nodes does not."""

    def __init__(self) -> None:
        self.page, self.settings = "home", Settings()
        #: The graph that the user drew or loaded. It is kept while they look at others.
        self.own: Drawing | None = None
        #: The same as of their last edit. Opening a link or a scene leaves this as it is.
        self.kept: Drawing | None = None
        #: Goes up when the canvas should fit the graph anew.
        self.framing = 0
        #: A count of the times that animations were told which frame to show, and the settings that told
        #: them.
        self.cue = (0, self.settings)
        self.past: deque[_State] = deque(maxlen=_UNDO_STEPS)
        self.future: list[_State] = []
        self._dragged: LRUCache[object, Array | None] = LRUCache(16)
        self._views: dict[str, str] = {}

    def scene(self) -> Scene:
        if self.settings.graph == OWN and self.own is not None:
            return Scene(self.page, self.settings, self.own.graph, self.own.positions)
        return Scene(self.page, self.settings, None, self._dragged.get(self._built_in))

    def subject(self) -> Subject[Settings]:
        return self.scene().subject()

    def drawing(self) -> Drawing:
        subject = self.subject()
        return Drawing(subject.base, subject.positions)

    def change(self, changes: Mapping[str, Any], cue: bool = True) -> None:
        """Without ``cue``, a frame is only noted: the browser is showing it already."""
        before, self.settings = self._built_in, self.settings.changed(changes)
        self.framing += self._built_in != before
        if changes.get("graph") == OWN and self.own is None:
            self.own = self.kept or blank()
        if cue and changes.keys() & Settings.marked(FRAME):
            self.cue = (self.cue[0] + 1, self.settings)

    def turn_to(self, page: str) -> None:
        """Each page opens on the view that it was left on."""
        if page != self.page:
            self._views[self.page], self.page = self.settings.view, page
            self.change({"view": self._views.get(page, "")})

    def adopt(self, scene: Scene) -> None:
        if scene.own is not None:
            self._remember()
            self.own = Drawing(scene.own, scene.positions)
        self.page, self.settings = scene.page, scene.settings
        if scene.settings.graph != OWN:
            self.own, self._dragged[self._built_in] = self.kept or self.own, scene.positions
        self.framing += 1
        self.cue = (self.cue[0] + 1, self.settings)

    def restore(self, stored: Drawing) -> None:
        """Take what the browser had kept. If a link has brought another graph, Undo leads to this one."""
        self.kept = self.kept or stored
        if self.own is None:
            self.own, self.framing = stored, self.framing + 1
        elif self.own.graph != stored.graph:
            self.past.append(({"graph": OWN}, stored, None))

    def take(self, drawing: Drawing, fresh: bool = False) -> None:
        """Make this the user's graph. A ``fresh`` one has nothing to do with the graph before it."""
        self._remember()
        self.own = self.kept = drawing
        features = "own" if fresh else self.settings.features
        self.settings = self.settings.changed({"graph": OWN, "communities": False, "features": features})
        self.framing += fresh

    def stroke(self, stroke: Row) -> None:
        if stroke["do"] in ("undo", "redo"):
            return self._travel(
                *((self.past, self.future) if stroke["do"] == "undo" else (self.future, self.past))
            )
        before = self.drawing()
        after = apply_stroke(before, stroke)
        if after.graph is before.graph and self.settings.graph != OWN:
            self._remember()
            self._dragged[self._built_in] = after.positions
        else:
            self.take(after, fresh=stroke["do"] == "clear")
        self.framing += stroke["do"] == "tidy"
        return None

    @property
    def _built_in(self) -> object:
        return self.settings.graph, self.settings.order() if self.settings.graph in GENERATORS else None

    def _state(self) -> _State:
        return self.settings.model_dump(include=_OF_THE_GRAPH), self.own, self._dragged.get(self._built_in)

    def _remember(self) -> None:
        """Of graphs too large to edit, only the latest is held on to."""
        if self.own is not None and self.own.graph.n_nodes > MAX_EDITED:
            small = [state for state in self.past if not state[1] or state[1].graph.n_nodes <= MAX_EDITED]
            self.past = deque(small, _UNDO_STEPS)
        self.past.append(self._state())
        self.future.clear()

    def _travel(self, source: Any, other: Any) -> None:
        if source:
            other.append(self._state())
            before = self.drawing().points
            settings, self.own, dragged = source.pop()
            self.settings = self.settings.changed(settings)
            self.kept, self._dragged[self._built_in] = self.own or self.kept, dragged
            after = self.drawing().points
            self.framing += len({*map(tuple, before)} ^ {*map(tuple, after)}) > 2
