"""Undo and redo for edits of the pair of graphs."""

from collections import deque
from typing import Any

from gcn_core.lessons.limits.settings import LimitsSettings

_UNDO_STEPS = 1000


class PairHistory:
    """The undo history of the user's own pair. It learns of edits, typed or clicked, from the settings.

    A step holds the user's own pair as well as the choice in the menu. So undoing the edit of a classic pair
    also brings back the pair which that edit replaced.
    """

    def __init__(self, settings: LimitsSettings) -> None:
        self._current = _pair_of(settings)
        self._past: deque[dict[str, Any]] = deque(maxlen=_UNDO_STEPS)
        self._future: list[dict[str, Any]] = []

    @property
    def can_undo(self) -> bool:
        """Whether there is an edit to take back."""
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone edit to make again."""
        return bool(self._future)

    def observe(self, settings: LimitsSettings) -> None:
        """Record a step if either graph's text has changed. Choosing another pair in the menu is no step."""
        if (settings.left, settings.right) != (self._current["left"], self._current["right"]):
            self._past.append(self._current)
            self._future.clear()
        self._current = _pair_of(settings)

    def undo(self, settings: LimitsSettings) -> dict[str, Any]:
        """Take back the last edit, and return the changes to make to the settings."""
        self.observe(settings)
        if self._past:
            self._future.append(self._current)
            self._current = self._past.pop()
        return self._current | {"held": ""}

    def redo(self, settings: LimitsSettings) -> dict[str, Any]:
        """Make the last undone edit again, and return the changes to make to the settings."""
        self.observe(settings)
        if self._future:
            self._past.append(self._current)
            self._current = self._future.pop()
        return self._current | {"held": ""}


def _pair_of(settings: LimitsSettings) -> dict[str, Any]:
    return settings.model_dump(include={"pair", "left", "right", "letter_features"})
