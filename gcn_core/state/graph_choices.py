"""What the user has chosen for each graph: its features, communities as its labels, and its split."""

from collections.abc import Collection
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import Settings
from gcn_core.state import codecs
from gcn_core.state.library import Library
from gcn_core.state.repository import Repository

#: The settings that are remembered, with their defaults.
DEFAULTS = Settings().model_dump(include={"features", "communities", "split"})


class GraphChoices:
    """A graph goes by its entry's id, or by its name if it is built in."""

    def __init__(self, library: Library) -> None:
        self._repository = Repository(library, codecs.CHOICES)

    def of(self, graph: str) -> dict[str, Any]:
        stored = self._repository.get(f"choices-{graph}") or {}
        choices = {name: stored.get(name, default) for name, default in DEFAULTS.items()}
        try:
            Settings().with_changes(choices)
        except ExplorerError:  # a later release has offered more
            return dict(DEFAULTS)
        return choices

    def remember(self, graph: str, settings: Settings, changed: Collection[str] = DEFAULTS) -> None:
        """Keep those of the ``with_changes`` settings that belong to a graph."""
        names = DEFAULTS.keys() & changed
        if not graph or not names:
            return
        before = self.of(graph)
        after = before | settings.model_dump(include=names)
        if after != before:
            self._repository.save(f"choices-{graph}", after)
