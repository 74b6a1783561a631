"""The deck that the user is working on, among their others."""

from collections import deque
from dataclasses import dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.lessons.questions.asking import Case
from gcn_core.lessons.questions.tasks import ask
from gcn_core.state.scenes import MAX_SCENES, Deck, Scene
from gcn_core.state.shelves import Shelf
from gcn_core.text.translation import _, ngettext

_UNDO_STEPS = 100


@dataclass(frozen=True, eq=False)
class _Step:
    entry: str
    before: Deck
    after: Deck
    #: The text field that was typed in. All that is typed there at one go is one step.
    field: str


class Decks:
    def __init__(self, shelf: Shelf[Deck]) -> None:
        self.shelf = shelf
        self._entry, self._blank = "", Deck()
        self._past: deque[_Step] = deque(maxlen=_UNDO_STEPS)

    @property
    def entry(self) -> str:
        """The chosen deck's id, or else the latest's. It is empty while the user has none."""
        if self.shelf.get(self._entry) is None:
            latest = self.shelf.latest()
            self._entry = latest.id if latest and self.shelf.get(latest.id) else ""
        return self._entry

    @property
    def deck(self) -> Deck:
        return self.shelf.get(self.entry) or self._blank

    def choose(self, entry: str) -> None:
        self._entry = entry

    def follow(self, moved: dict[str, str]) -> None:
        self._entry = moved.get(self._entry, self._entry)

    def add(self, deck: Deck) -> None:
        self._entry = self.shelf.add(deck, self.shelf.free_name(deck.title or self._blank.title))

    def new(self) -> None:
        self.add(self._blank)

    def duplicate(self) -> None:
        self.add(replace(self.deck, title=_("{name}, copy", name=self.deck.title)))

    def delete(self) -> None:
        if self.entry:
            self.shelf.delete(self.entry)

    def add_scene(self, scene: Scene) -> None:
        if len(self.deck.scenes) >= MAX_SCENES:
            raise ExplorerError(
                ngettext("A deck holds up to {n} scene.", "A deck holds up to {n} scenes.", MAX_SCENES)
            )
        self._set((*self.deck.scenes, scene))

    def arrange(self, order: list[int]) -> None:
        self._set(tuple(self.deck.scenes[i] for i in order))

    def write(self, index: int, field: str, text: str) -> None:
        scenes = list(self.deck.scenes)
        scenes[index] = replace(scenes[index], **{field: text})  # type: ignore[arg-type]
        self._set(tuple(scenes), f"{field} {index}")

    def set_task(self, index: int, task: str) -> None:
        """If it cannot be asked of the scene's graph, that is raised once it has been set."""
        scenes = list(self.deck.scenes)
        scenes[index] = scene = scenes[index].with_task(task)
        self._set(tuple(scenes))
        if task:
            subject = scene.subject()
            ask(task, Case(subject, subject.using(**scene.reveal), subject.graph))

    @property
    def can_undo(self) -> bool:
        return self._last() is not None

    def undo(self) -> None:
        if (step := self._last()) is not None:
            self.shelf.save(self.entry, step.before)
            self._past.remove(step)

    def _last(self) -> _Step | None:
        """The step that led to the deck as it stands. What another tab has done cannot be undone here."""
        step = next((step for step in reversed(self._past) if step.entry == self.entry), None)
        return step if step and step.after.scenes is self.deck.scenes else None

    def _set(self, scenes: tuple[Scene, ...], field: str = "") -> None:
        if not self.entry:
            self.new()
        before, last = self.deck, self._last()
        self.shelf.save(self.entry, replace(before, scenes=scenes))
        if field and last and last.field == field:
            self._past.remove(last)
            before = last.before
        self._past.append(_Step(self.entry, before, self.deck, field))
