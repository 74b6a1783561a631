"""The user's decks, and undoable edits to the one that is open."""

from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.files.pictures import Picture
from gcn_core.state.repository import Repository
from gcn_core.state.scenes import MAX_SCENES, Deck, Scene
from gcn_core.storage.records import new_id
from gcn_core.text.characters import escape_surrogates
from gcn_core.text.translation import _, ngettext

_MAX_UNDO_STEPS = 100


class _TextField(NamedTuple):
    scene_index: int
    name: str


@dataclass(frozen=True, eq=False)
class _UndoStep:
    entry_id: str
    before: Deck
    after: Deck
    #: The text field that was typed in, if any. Consecutive typing in one field is undone as one step.
    typed_in: _TextField | None


class DeckEditor:
    """Edits the open deck. Every change is saved to the library at once."""

    def __init__(self, repository: Repository[Deck]) -> None:
        self.repository = repository
        self._entry_id = ""
        self._undo_steps: deque[_UndoStep] = deque(maxlen=_MAX_UNDO_STEPS)
        #: Maps each deck's id to the position of the scene that is selected in it.
        self._selections: dict[str, int] = {}

    @property
    def entry_id(self) -> str:
        """The id of the chosen deck, or else of the latest one. It is empty while the user has no deck."""
        if not self.repository.has(self._entry_id):
            latest = self.repository.latest()
            self._entry_id = latest.id if latest else ""
        return self._entry_id

    @property
    def deck(self) -> Deck:
        """The open deck, or an empty one if there is none or it cannot be read."""
        return self.repository.get(self.entry_id) or Deck()

    @property
    def selected(self) -> int:
        """The position of the selected scene, which is −1 in an empty deck."""
        return min(self._selections.get(self.entry_id, 0), len(self.deck.scenes) - 1)

    def select(self, index: int) -> None:
        """Select the scene at this position."""
        self._selections[self.entry_id] = max(index, 0)

    def choose(self, entry_id: str) -> None:
        """Open the deck with this id."""
        self._entry_id = entry_id

    def follow_id_changes(self, new_ids: dict[str, str]) -> None:
        """Stay with the open deck if a conflict with another tab has given it a new id."""
        self._entry_id = new_ids.get(self._entry_id, self._entry_id)

    def add(self, deck: Deck) -> None:
        """Add a deck to the library and open it. Its text is now the user's, and is no longer translated."""
        name = self.repository.unique_name(deck.title or Deck().title)
        self._entry_id = self.repository.add(Deck(deck.title, deck.scenes), name)

    def new(self) -> None:
        """Add an empty deck and open it."""
        self.add(Deck())

    def duplicate(self) -> None:
        """Add a copy of the open deck and open it."""
        self.add(replace(self.deck, title=_("{name}, copy", name=self.deck.title)))

    def delete(self) -> None:
        """Move the open deck to the trash."""
        if self.entry_id:
            self.repository.delete(self.entry_id)

    def add_scene(self, scene: Scene, at: int = MAX_SCENES) -> None:
        """Insert a scene and select it. By default it goes at the end."""
        scenes = list(self.deck.scenes)
        if len(scenes) >= MAX_SCENES:
            raise ExplorerError(
                ngettext("A deck holds up to {n} scene.", "A deck holds up to {n} scenes.", MAX_SCENES)
            )
        # A copy of a course's step is another step, so it needs an id of its own.
        scenes.insert(at, replace(scene, id=new_id()))
        self._save_scenes(tuple(scenes))
        self.select(min(at, len(self.deck.scenes) - 1))

    def reorder(self, order: list[int]) -> None:
        """Keep the scenes at these positions, in this order."""
        self._save_scenes(tuple(self.deck.scenes[i] for i in order))

    def move(self, index: int, to: int) -> None:
        """Move a scene to another position and select it."""
        order = [i for i in range(len(self.deck.scenes)) if i != index]
        order.insert(to, index)
        self.reorder(order)
        self.select(to)

    def replace_scene(self, index: int, scene: Scene) -> None:
        """Put a scene in place of the one at this position."""
        self._save_scenes(self._scenes_with(index, scene))

    def set_text(self, index: int, field: str, text: str) -> None:
        """Set one of a scene's text fields, such as ``title``."""
        scene = replace(self.deck.scenes[index], **{field: text})  # type: ignore[arg-type]
        self._save_scenes(self._scenes_with(index, scene), typed_in=_TextField(index, field))

    def set_picture(self, index: int, picture: Picture | None) -> None:
        """Give a scene an image, or take its image away."""
        self.replace_scene(index, replace(self.deck.scenes[index], picture=picture))

    def describe_picture(self, index: int, description: str) -> None:
        """Set the words that stand for a scene's image, if it has one."""
        scene = self.deck.scenes[index]
        if scene.picture is None:
            return
        described = replace(scene, picture=replace(scene.picture, description=escape_surrogates(description)))
        self._save_scenes(self._scenes_with(index, described), typed_in=_TextField(index, "picture"))

    def set_task(self, index: int, task: str) -> None:
        """Set a scene's task, and then raise `ExplorerError` if it cannot be asked of the scene's graph."""
        scene = self.deck.scenes[index].with_task(task)
        self.replace_scene(index, scene)
        if task:
            scene.task_question()

    @property
    def can_undo(self) -> bool:
        """Whether `undo` would do anything."""
        return self._last_step() is not None

    def undo(self) -> None:
        """Take back the last change to the open deck's scenes."""
        step = self._last_step()
        if step is not None:
            self.repository.save(self.entry_id, step.before)
            self._undo_steps.remove(step)

    def _last_step(self) -> _UndoStep | None:
        """Return the step that led to the deck as it stands. Another tab's change cannot be undone here."""
        for step in reversed(self._undo_steps):
            if step.entry_id == self.entry_id:
                return step if step.after.scenes is self.deck.scenes else None
        return None

    def _scenes_with(self, index: int, scene: Scene) -> tuple[Scene, ...]:
        scenes = self.deck.scenes
        return (*scenes[:index], scene, *scenes[index + 1 :])

    def _save_scenes(self, scenes: tuple[Scene, ...], typed_in: _TextField | None = None) -> None:
        if self.repository.get(self.entry_id) is None:  # A deck that cannot be read is never overwritten.
            self.new()
        before = self.deck
        last_step = self._last_step()
        self.repository.save(self.entry_id, replace(before, scenes=scenes))
        if typed_in is not None and last_step is not None and last_step.typed_in == typed_in:
            self._undo_steps.remove(last_step)
            before = last_step.before
        self._undo_steps.append(_UndoStep(self.entry_id, before, self.deck, typed_in))
