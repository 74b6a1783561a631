"""Where a tab is: a scene, together with the library entry that its graph comes from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from gcn_core.lessons.common.settings import OWN
from gcn_core.state.links import full_query, read_link
from gcn_core.state.scenes import Scene


@dataclass(frozen=True, eq=False)
class Location:
    """A scene that a tab shows, or can go back to.

    Attributes
    ----------
    scene
        The page, its settings and its graph.
    entry_id
        The id of the graph in the user's library, or an empty string if it is not from there.
    is_example
        Whether the graph is only the page's example, which the next page may replace with its own.
    """

    scene: Scene
    entry_id: str = ""
    is_example: bool = False

    def query(self) -> str:
        """Return the query for the address bar. People copy that as a link, so it holds no unused data."""
        return self._query_for(self.scene.for_sharing())

    def to_snapshot(self) -> dict[str, str]:
        """Return the location for a tab's snapshot, which need not repeat a graph that the library has."""
        query = _query_without_drawing(self.scene) if self.entry_id else self._query_for(self.scene)
        return {"page": self.scene.page, "query": query, "entry": self.entry_id}

    @classmethod
    def from_snapshot(cls, snapshot: Mapping[str, str]) -> "Location":
        """Return the location that `to_snapshot` describes."""
        query = dict(parse_qsl(snapshot["query"], keep_blank_values=True))
        scene, _problems = read_link(snapshot["page"], query)
        return cls(scene, snapshot["entry"])

    def _query_for(self, scene: Scene) -> str:
        """Return the scene's query. A graph that is too big for it is named, so no other is taken for it."""
        query = full_query(scene)
        if query is not None:
            return query
        query = _query_without_drawing(scene)
        if scene.settings.graph == OWN:
            query += f"&entry={self.entry_id or 'none'}"
        return query


def _query_without_drawing(scene: Scene) -> str:
    return full_query(replace(scene, own=None, positions=None)) or ""
