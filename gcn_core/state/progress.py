"""How far a student has come in a course."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gcn_core.state.scenes import Deck, id_from_title


@dataclass(frozen=True)
class CourseProgress:
    """A student's progress, which refers to steps by id and so survives rewording, translating or moving.

    Attributes
    ----------
    at
        The id of the step that the student is on.
    found
        For the id of each step that is done, whether the student solved it rather than being shown.
    """

    at: str = ""
    found: Mapping[str, bool] = field(default_factory=dict)

    def index(self, deck: Deck) -> int:
        """Return the position of the student's step in the deck, or 0 if the deck lacks it."""
        ids = [scene.id for scene in deck.scenes]
        return ids.index(self.at) if self.at in ids else 0

    def marks(self, deck: Deck) -> list[bool | None]:
        """Return a mark for each step: True if solved, False if only shown, and None if not done."""
        return [self.found.get(scene.id) for scene in deck.scenes]

    def moved_to(self, deck: Deck, index: int) -> "CourseProgress":
        """Return the progress with the student on this step."""
        return replace(self, at=deck.scenes[index].id)

    def with_step_done(self, deck: Deck, index: int, is_solved: bool) -> "CourseProgress":
        """Return the progress with this step done."""
        return self.merged_with(CourseProgress(found={deck.scenes[index].id: is_solved}))

    def merged_with(self, other: "CourseProgress") -> "CourseProgress":
        """Return this position, with the steps that either has done. A solved step stays solved."""
        found = dict(self.found)
        for step_id, is_solved in other.found.items():
            found[step_id] = found.get(step_id, False) or is_solved
        return CourseProgress(self.at or other.at, found)

    def with_changes(self, before: "CourseProgress", after: "CourseProgress") -> "CourseProgress":
        """Return this progress with the move, and the steps done or cleared, between two others."""
        cleared = before.found.keys() - after.found.keys()
        kept = {step_id: is_solved for step_id, is_solved in self.found.items() if step_id not in cleared}
        newly_done = dict(after.found.items() - before.found.items())
        return CourseProgress(after.at, newly_done).merged_with(CourseProgress(self.at, kept))

    def with_ids_for_titles(self) -> "CourseProgress":
        """Convert progress of format 1, which referred to steps by their titles."""
        found = {id_from_title(numbered_title): is_solved for numbered_title, is_solved in self.found.items()}
        return CourseProgress(id_from_title(self.at), found)
