"""The deck that the user is working on, among their others."""

from collections import deque
from dataclasses import dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.state.repository import Repository
from gcn_core.state.scenes import MAX_SCENES, Deck, Scene
from gcn_core.storage.records import new_id
from gcn_core.text.translation import _, ngettext

_UNDO_STEPS = 100


@dataclass(frozen=True, eq=False)
class _Step:
    entry_id: str
    before: Deck
    after: Deck
    #: The text field that was typed in. All that is typed there at one go is one step.
    field: str


class DeckEditor:
    def __init__(self, repository: Repository[Deck]) -> None:
        self.repository = repository
        self._entry = ""
        self._past: deque[_Step] = deque(maxlen=_UNDO_STEPS)
        #: Deck → the number of the scene that is selected in it.
        self._selected: dict[str, int] = {}

    @property
    def entry_id(self) -> str:
        """The chosen deck's id, or else the latest's. It is empty while the user has none."""
        if not self.repository.has(self._entry):
            latest = self.repository.latest()
            self._entry = latest.id if latest else ""
        return self._entry

    @property
    def deck(self) -> Deck:
        return self.repository.get(self.entry_id) or Deck()

    @property
    def selected(self) -> int:
        """−1 in an empty deck."""
        return min(self._selected.get(self.entry_id, 0), len(self.deck.scenes) - 1)

    def select(self, index: int) -> None:
        self._selected[self.entry_id] = max(index, 0)

    def choose(self, entry: str) -> None:
        self._entry = entry

    def follow(self, moved: dict[str, str]) -> None:
        self._entry = moved.get(self._entry, self._entry)

    def add(self, deck: Deck) -> None:
        """From here on its words are the user's, in whichever language they are."""
        name = self.repository.unique_name(deck.title or Deck().title)
        self._entry = self.repository.add(Deck(deck.title, deck.scenes), name)

    def new(self) -> None:
        self.add(Deck())

    def duplicate(self) -> None:
        self.add(replace(self.deck, title=_("{name}, copy", name=self.deck.title)))

    def delete(self) -> None:
        if self.entry_id:
            self.repository.delete(self.entry_id)

    def add_scene(self, scene: Scene, at: int = MAX_SCENES) -> None:
        if len(self.deck.scenes) >= MAX_SCENES:
            raise ExplorerError(
                ngettext("A deck holds up to {n} scene.", "A deck holds up to {n} scenes.", MAX_SCENES)
            )
        scene = replace(scene, id=new_id())  # a copy of a step is another step
        self._set((*self.deck.scenes[:at], scene, *self.deck.scenes[at:]))
        self.select(min(at, len(self.deck.scenes) - 1))

    def reorder(self, order: list[int]) -> None:
        self._set(tuple(self.deck.scenes[i] for i in order))

    def move(self, index: int, to: int) -> None:
        others = [i for i in range(len(self.deck.scenes)) if i != index]
        self.reorder([*others[:to], index, *others[to:]])
        self.select(to)

    def replace_scene(self, index: int, scene: Scene, field: str = "") -> None:
        self._set((*self.deck.scenes[:index], scene, *self.deck.scenes[index + 1 :]), field)

    def set_text(self, index: int, field: str, text: str) -> None:
        scene = replace(self.deck.scenes[index], **{field: text})  # type: ignore[arg-type]
        self.replace_scene(index, scene, f"{field} {index}")

    def set_task(self, index: int, task: str) -> None:
        """If it cannot be asked of the scene's graph, that is raised once it has been set."""
        self.replace_scene(index, scene := self.deck.scenes[index].with_task(task))
        if task:
            scene.task_question()

    @property
    def can_undo(self) -> bool:
        return self._last() is not None

    def undo(self) -> None:
        if (step := self._last()) is not None:
            self.repository.save(self.entry_id, step.before)
            self._past.remove(step)

    def _last(self) -> _Step | None:
        """The step that led to the deck as it stands. What another tab has done cannot be undone here."""
        step = next((step for step in reversed(self._past) if step.entry_id == self.entry_id), None)
        return step if step and step.after.scenes is self.deck.scenes else None

    def _set(self, scenes: tuple[Scene, ...], field: str = "") -> None:
        if self.repository.get(self.entry_id) is None:  # a deck that cannot be read is never overwritten
            self.new()
        before, last = self.deck, self._last()
        self.repository.save(self.entry_id, replace(before, scenes=scenes))
        if field and last and last.field == field:
            self._past.remove(last)
            before = last.before
        self._past.append(_Step(self.entry_id, before, self.deck, field))
