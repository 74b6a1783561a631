"""Where a tab is: a scene, with the entry of the library that its graph is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from gcn_core.lessons.common.settings import OWN
from gcn_core.state.scenes import Scene, link_query, read_link


@dataclass(frozen=True, eq=False)
class Place:
    scene: Scene
    #: Empty unless the graph is the user's own.
    entry: str = ""
    #: Whether the graph is only the page's example, which the next page may replace with its own.
    example: bool = False

    def query(self) -> str:
        """For the address bar. A graph that is too big for it is named, so that none is taken for it."""
        if (query := link_query(self.scene)) is not None:
            return query
        missing = f"&entry={self.entry or 'none'}" if self.scene.settings.graph == OWN else ""
        return self._settings() + missing

    def noted(self) -> dict[str, str]:
        """For the tab's memory, which need not repeat what the library has."""
        query = self._settings() if self.entry else self.query()
        return {"page": self.scene.page, "query": query, "entry": self.entry}

    @classmethod
    def recalled(cls, note: Mapping[str, str]) -> "Place":
        return cls(read_link(note["page"], dict(parse_qsl(note["query"])))[0], note["entry"])

    def _settings(self) -> str:
        return link_query(replace(self.scene, own=None, positions=None)) or ""
