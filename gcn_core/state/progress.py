"""How far a student has come in a course."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gcn_core.state.scenes import Deck


@dataclass(frozen=True)
class Progress:
    """Steps go by their English titles, so that it survives a new step, and a change of language."""

    at: str = ""
    #: The steps that are done → whether the student gave the right answer, and was not just shown it.
    found: Mapping[str, bool] = field(default_factory=dict)

    def index(self, deck: Deck) -> int:
        keys = step_keys(deck)
        return keys.index(self.at) if self.at in keys else 0

    def marks(self, deck: Deck) -> list[bool | None]:
        return [self.found.get(key) for key in step_keys(deck)]

    def moved(self, deck: Deck, index: int) -> "Progress":
        return replace(self, at=step_keys(deck)[index])

    def marked(self, deck: Deck, index: int, found: bool) -> "Progress":
        key = step_keys(deck)[index]
        return replace(self, found={**self.found, key: found or self.found.get(key, False)})


def step_keys(deck: Deck) -> list[str]:
    titles = deck.english or [scene.title for scene in deck.scenes]
    return [f"{titles[:index].count(title)} {title}" for index, title in enumerate(titles)]
