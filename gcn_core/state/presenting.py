"""Where a talk has got to in its deck."""

from dataclasses import dataclass, replace

from gcn_core.state.scenes import Deck, Scene


@dataclass(frozen=True)
class Talk:
    #: A lecture's name, or "deck" for the user's own.
    name: str
    deck: Deck
    index: int = 0
    revealed: bool = False

    @property
    def scene(self) -> Scene:
        scene = self.deck.scenes[self.index]
        return replace(scene, settings=scene.settings.changed(scene.reveal)) if self.revealed else scene

    @property
    def asks(self) -> bool:
        """Whether a question is open, so that the next step is its answer."""
        return bool(self.deck.scenes[self.index].question) and not self.revealed

    def moved(self, by: int) -> "Talk":
        """One step on or back. At either end it stays."""
        if self.asks if by > 0 else self.revealed:
            return replace(self, revealed=by > 0)
        index = self.index + by
        return replace(self, index=index, revealed=False) if 0 <= index < len(self.deck.scenes) else self
