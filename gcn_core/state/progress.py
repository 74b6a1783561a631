"""How far a student has come in a course."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gcn_core.state.scenes import Deck, id_from_title


@dataclass(frozen=True)
class CourseProgress:
    """Steps go by their ids, so it survives their being reworded, translated or moved."""

    at: str = ""
    #: The steps that are done → whether the student gave the right answer, and was not just shown it.
    found: Mapping[str, bool] = field(default_factory=dict)

    def index(self, deck: Deck) -> int:
        ids = [scene.id for scene in deck.scenes]
        return ids.index(self.at) if self.at in ids else 0

    def marks(self, deck: Deck) -> list[bool | None]:
        return [self.found.get(scene.id) for scene in deck.scenes]

    def moved(self, deck: Deck, index: int) -> "CourseProgress":
        return replace(self, at=deck.scenes[index].id)

    def marked(self, deck: Deck, index: int, found: bool) -> "CourseProgress":
        return self.merged(CourseProgress(found={deck.scenes[index].id: found}))

    def merged(self, other: "CourseProgress") -> "CourseProgress":
        """This place, with the steps that either has done. A step that was solved once stays solved."""
        steps = {**self.found, **other.found}
        found = {step: self.found.get(step, False) or other.found.get(step, False) for step in steps}
        return CourseProgress(self.at or other.at, found)

    def with_ids_for_titles(self) -> "CourseProgress":
        """Today's progress, for one of format 1, whose steps went by their titles."""
        found = {id_from_title(key): solved for key, solved in self.found.items()}
        return CourseProgress(id_from_title(self.at), found)
