"""Where a tab is: a scene, with the entry of the library that its graph is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from gcn_core.lessons.common.settings import OWN
from gcn_core.state.links import full_query, read_link
from gcn_core.state.scenes import Scene


@dataclass(frozen=True, eq=False)
class Location:
    scene: Scene
    #: Empty unless the graph is the user's own.
    entry_id: str = ""
    #: Whether the graph is only the page's example, which the next page may replace with its own.
    example: bool = False

    def query(self) -> str:
        """For the address bar, which people copy as a link."""
        return self._query(self.scene.for_sharing())

    def noted(self) -> dict[str, str]:
        """For the tab's memory, which need not repeat what the library has."""
        query = _without_drawing(self.scene) if self.entry_id else self._query(self.scene)
        return {"page": self.scene.page, "query": query, "entry": self.entry_id}

    @classmethod
    def recalled(cls, note: Mapping[str, str]) -> "Location":
        return cls(read_link(note["page"], dict(parse_qsl(note["query"])))[0], note["entry"])

    def _query(self, scene: Scene) -> str:
        """A graph that is too big for an address is named, so that no other is taken for it."""
        if (query := full_query(scene)) is not None:
            return query
        missing = f"&entry={self.entry_id or 'none'}" if scene.settings.graph == OWN else ""
        return _without_drawing(scene) + missing


def _without_drawing(scene: Scene) -> str:
    return full_query(replace(scene, own=None, positions=None)) or ""
