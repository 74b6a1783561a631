"""A talk presents a deck. It tracks the current scene, and what has happened in each one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cachetools import LRUCache

from gcn_core.state.locations import Location
from gcn_core.state.open_question import answer_is_training
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.state.scenes import Deck, Scene

#: This many scenes keep their training runs. A scene that was shown before those trains again.
_MAX_SCENES_WITH_RUNS = 8


@dataclass(eq=False)
class Talk:
    """A deck that is being presented.

    Attributes
    ----------
    name
        The name of a built-in deck, or the id of one of the user's decks.
    deck
        The scenes, as they were saved.
    editor
        The tab's editor, which shows the current scene.
    return_location
        Where the tab goes when the talk ends.
    index
        The position of the current scene in the deck.
    revealed
        The positions of the scenes whose answer has been shown.
    visited
        The state in which the presenter left each scene, by its position.
    """

    name: str
    deck: Deck
    editor: SceneEditor
    return_location: Location
    index: int = 0
    revealed: set[int] = field(default_factory=set)
    visited: dict[int, Location] = field(default_factory=dict)
    #: These changes undo a reveal. They are None unless the reveal was the latest move.
    _undo_reveal_changes: Mapping[str, Any] | None = None
    _runs: LRUCache[int, TrainingManager] = field(default_factory=lambda: LRUCache(_MAX_SCENES_WITH_RUNS))

    @property
    def scene(self) -> Scene:
        """The current scene as the deck has it, without the presenter's changes."""
        return self.deck.scenes[self.index]

    @property
    def runs(self) -> TrainingManager:
        """The current scene's own runs, so that its chart shows no other scene's curves, nor the user's."""
        return self._runs.setdefault(self.index, TrainingManager(of_one_scene=True))

    @property
    def is_question_open(self) -> bool:
        """Whether the scene's answer is still hidden, so that the next move reveals it."""
        return self.scene.has_answer and self.index not in self.revealed

    def can_move(self, by: int) -> bool:
        """Return whether `move` would do anything."""
        if by > 0 and self.is_question_open:
            return True
        if by <= 0 and self._undo_reveal_changes is not None:
            return True
        return self._has_scene(self.index + by)

    def move(self, by: int) -> None:
        """Move forward (1) or back (-1), where a reveal counts as a move. At either end nothing happens."""
        if by > 0 and self.is_question_open:
            self.reveal()
        elif by < 0 and self._undo_reveal_changes is not None:
            self.undo_reveal()
        else:
            self.jump(self.index + by)

    def reveal(self) -> None:
        """Show the current scene's answer."""
        before = self.editor.settings.model_dump()
        self.editor.apply_saved(self.scene.reveal)
        after = self.editor.settings
        self._undo_reveal_changes = {
            name: value for name, value in before.items() if value != getattr(after, name)
        }
        self.revealed.add(self.index)
        self.runs.autoplay = True

    def undo_reveal(self) -> None:
        """Hide the current scene's answer again."""
        self.editor.apply_saved(self._undo_reveal_changes or {})
        self.revealed.remove(self.index)
        if answer_is_training(self.scene) or "plotted_runs" in self.scene.reveal:
            self._drop_runs()
            self._set_autoplay()
        self._undo_reveal_changes = None

    def jump(self, index: int) -> None:
        """Go to the scene at this position, if there is one."""
        if not self._has_scene(index):
            return
        self.runs.pause()
        self.visited[self.index] = self.editor.location()
        self.index = index
        self.enter()

    def enter(self) -> None:
        """Show the current scene in the editor, as the presenter left it."""
        self._undo_reveal_changes = None
        location = self.visited.get(self.index, Location(self.scene))
        scene = replace(location.scene, own=location.scene.own or self.scene.own)
        self.editor.go_to(replace(location, scene=scene))
        self._set_autoplay()

    def reset(self) -> None:
        """Show the current scene as the deck has it. What was drawn in it stays among the user's graphs."""
        self._drop_runs()
        self.visited.pop(self.index, None)
        self.revealed.discard(self.index)
        self.enter()

    def _set_autoplay(self) -> None:
        """Have the scene's training start, unless it is the answer to the open question."""
        self.runs.autoplay = not (self.is_question_open and answer_is_training(self.scene))

    def _drop_runs(self) -> None:
        self.runs.pause()
        self._runs.pop(self.index, None)

    def _has_scene(self, index: int) -> bool:
        return 0 <= index < len(self.deck.scenes)
