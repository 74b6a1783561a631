"""A talk: where it has got to in its deck, and what has happened in each scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cachetools import LRUCache

from gcn_core.state.locations import Location
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.state.scenes import Deck, Scene

#: So many scenes keep their training runs. An earlier one trains again.
_WITH_RUNS = 8


@dataclass(eq=False)
class Talk:
    #: A lecture's name, or the id of one of the user's decks.
    name: str
    deck: Deck
    editor: SceneEditor
    #: Where End leads.
    before: Location
    index: int = 0
    revealed: set[int] = field(default_factory=set)
    #: The scenes that have been shown, as they were left.
    left: dict[int, Location] = field(default_factory=dict)
    #: The settings that take back a reveal, while that is the last step.
    _hiding: Mapping[str, Any] | None = None
    _runs: LRUCache[int, TrainingManager] = field(default_factory=lambda: LRUCache(_WITH_RUNS))

    @property
    def scene(self) -> Scene:
        """As the deck has it."""
        return self.deck.scenes[self.index]

    @property
    def runs(self) -> TrainingManager:
        """A scene has its own, so that its chart holds neither another's curves nor the user's."""
        return self._runs.setdefault(self.index, TrainingManager())

    @property
    def is_question_open(self) -> bool:
        """Whether a question is open, so that the next step is its answer."""
        return self.scene.has_answer and self.index not in self.revealed

    def can_move(self, by: int) -> bool:
        return (self.is_question_open if by > 0 else self._hiding is not None) or 0 <= self.index + by < len(
            self.deck.scenes
        )

    def move(self, by: int) -> None:
        """One step on or back. At either end it stays."""
        if by > 0 and self.is_question_open:
            self.reveal()
        elif by < 0 and self._hiding is not None:
            self.take_back()
        else:
            self.jump(self.index + by)

    def reveal(self) -> None:
        before = self.editor.settings.model_dump()
        self.editor.apply_saved(self.scene.reveal)
        self._hiding = {key: v for key, v in before.items() if v != getattr(self.editor.settings, key)}
        self.revealed.add(self.index)
        self.runs.autoplay = True

    def take_back(self) -> None:
        self.editor.apply_saved(self._hiding or {})
        self.revealed.remove(self.index)
        self._hiding = None

    def jump(self, index: int) -> None:
        if 0 <= index < len(self.deck.scenes):
            self.runs.pause()
            self.left[self.index] = self.editor.location()
            self.index = index
            self.enter()

    def enter(self) -> None:
        place, self._hiding = self.left.get(self.index, Location(self.scene)), None
        self.editor.go_to(replace(place, scene=replace(place.scene, own=place.scene.own or self.scene.own)))
        # Where the training itself is the answer to a question, it waits.
        self.runs.autoplay = bool(self.scene.reveal) or not self.is_question_open

    def reset(self) -> None:
        """The scene as the deck has it. What was drawn in it stays among the user's graphs."""
        self.runs.pause()
        self._runs.pop(self.index, None)
        self.left.pop(self.index, None)
        self.revealed.discard(self.index)
        self.enter()
