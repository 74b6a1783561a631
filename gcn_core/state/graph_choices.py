"""The settings that are remembered for each graph: its features, communities as its labels, and its split."""

from collections.abc import Collection
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import Settings
from gcn_core.state import codecs
from gcn_core.state.library import Library
from gcn_core.state.repository import Repository

#: These settings are remembered, and these are their defaults.
REMEMBERED_DEFAULTS = Settings().model_dump(include={"features", "communities", "split"})


class GraphChoices:
    """The user's choices for each graph, stored in the library.

    A ``graph_id`` is the id of the graph's library entry, or its name if the graph is built in.
    """

    def __init__(self, library: Library) -> None:
        self._repository = Repository(library, codecs.CHOICES)

    def get(self, graph_id: str) -> dict[str, Any]:
        """Return the graph's remembered settings, with the default for any that is not stored."""
        stored = self._repository.get(_entry_id(graph_id)) or {}
        choices = {name: stored.get(name, default) for name, default in REMEMBERED_DEFAULTS.items()}
        try:
            Settings().with_changes(choices)
        except ExplorerError:  # A later release has stored a value that this one does not offer.
            return dict(REMEMBERED_DEFAULTS)
        return choices

    def remember(
        self, graph_id: str, settings: Settings, changed: Collection[str] = REMEMBERED_DEFAULTS
    ) -> None:
        """Store those of the ``changed`` settings that belong to a graph."""
        names = REMEMBERED_DEFAULTS.keys() & changed
        if not graph_id or not names:
            return
        before = self.get(graph_id)
        after = before | settings.model_dump(include=names)
        if after != before:
            self._repository.save(_entry_id(graph_id), after)


def _entry_id(graph_id: str) -> str:
    return f"choices-{graph_id}"
