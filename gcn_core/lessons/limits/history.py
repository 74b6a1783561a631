"""Undo and redo for edits of the pair of graphs."""

from collections import deque

from gcn_core.lessons.limits.settings import LimitsSettings

_UNDO_STEPS = 1000


class PairHistory:
    """The pairs that the user's own has been. It learns of edits, typed or clicked, from the settings.

    A step holds the user's own pair as well as the choice in the menu. So undoing the edit of a classic pair
    also brings back the pair which that edit replaced.
    """

    def __init__(self, settings: LimitsSettings) -> None:
        self._now = _pair_of(settings)
        self._past: deque[dict[str, str]] = deque(maxlen=_UNDO_STEPS)
        self._future: list[dict[str, str]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def observe(self, settings: LimitsSettings) -> None:
        """Merely choosing another pair from the menu changes no text, and is not a step."""
        if (settings.left, settings.right) != (self._now["left"], self._now["right"]):
            self._past.append(self._now)
            self._future.clear()
        self._now = _pair_of(settings)

    def undo(self, settings: LimitsSettings) -> dict[str, str]:
        """The changes to the settings that take back the last edit."""
        self.observe(settings)
        if self._past:
            self._future.append(self._now)
            self._now = self._past.pop()
        return self._now | {"held": ""}

    def redo(self, settings: LimitsSettings) -> dict[str, str]:
        """The changes to the settings that make the last undone edit again."""
        self.observe(settings)
        if self._future:
            self._past.append(self._now)
            self._now = self._future.pop()
        return self._now | {"held": ""}


def _pair_of(settings: LimitsSettings) -> dict[str, str]:
    return {"pair": settings.pair, "left": settings.left, "right": settings.right}
