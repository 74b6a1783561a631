"""Change a deck's scene, or its answer, on the scene's own page."""

from dataclasses import dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import view_name, view_needs, view_title
from gcn_core.state.deck_editor import DeckEditor
from gcn_core.state.locations import Location
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from gcn_core.text.translation import _


@dataclass(frozen=True, eq=False)
class Revision:
    """A scene that the user has opened in order to change it.

    Attributes
    ----------
    entry_id
        The id of the scene's deck.
    index
        The scene's position when it was opened.
    scene
        The scene as it was when it was opened.
    is_answer
        Whether the user is changing the scene's reveal rather than its first picture.
    return_location
        Where the user came from.
    runs
        If the scene shows a training, its own runs. They start by themselves, as in a talk.
    """

    entry_id: str
    index: int
    scene: Scene
    is_answer: bool
    return_location: Location
    runs: TrainingManager | None = None

    @classmethod
    def of_selected_scene(cls, decks: DeckEditor, return_location: Location, is_answer: bool) -> "Revision":
        """Start a revision of the scene that is selected in the open deck."""
        if not decks.deck.scenes:
            raise ExplorerError(_("This deck has no scenes."))
        index = decks.selected
        scene = decks.deck.scenes[index]
        runs = None
        if view_needs(scene.page, scene.settings).training is not None:
            runs = TrainingManager(of_one_scene=True)
            runs.autoplay = True
        return cls(decks.entry_id, index, scene, is_answer, return_location, runs)

    def save(self, decks: DeckEditor, shown: Scene) -> str:
        """Save what is shown into the deck, and return a notice that says what happened.

        Another tab may have moved, reworded or deleted the scene meanwhile.
        """
        if shown.page == TEXT_PAGE:
            raise ExplorerError(_("Go to the page that the scene is to show, and save it there."))
        decks.choose(self.entry_id)
        index = self._find_scene(decks.deck)
        if index is None:
            decks.add_scene(self._revise(self.scene, shown))
            return _("That scene is no longer in the deck, so this one has been added at the end.")

        old = decks.deck.scenes[index]
        new = self._revise(old, shown)
        decks.replace_scene(index, new)
        decks.select(index)
        if self.is_answer and not new.reveal:
            return _("Nothing differs from the scene, so its answer shows the same picture.")
        if old.page != new.page and (old.reveal or old.task):
            return _(
                "Scene {number} is now on another page, so its answer's picture is gone.", number=index + 1
            )
        return _("Scene {number} is saved. Undo on the Teach page takes that back.", number=index + 1)

    def _find_scene(self, deck: Deck) -> int | None:
        """Return the position of the scene with the same picture that is nearest to the old position."""
        matches = [i for i, scene in enumerate(deck.scenes) if _has_same_picture(scene, self.scene)]
        return min(matches, key=lambda i: abs(i - self.index), default=None)

    def _revise(self, old: Scene, shown: Scene) -> Scene:
        """Return the scene with its new picture or answer. A title that only names the view follows it."""
        shown = _with_figures_of(old.with_reveal_applied() if self.is_answer else old, shown)
        new = old.with_answer(shown) if self.is_answer else old.with_view(shown)
        if old.page != TEXT_PAGE and old.title == view_title(old.page, old.settings):
            return replace(new, title=view_title(new.page, new.settings))
        return new


def _with_figures_of(old: Scene, shown: Scene) -> Scene:
    """Return what is shown with the figures that were chosen for the old scene, if it is the same view."""
    if old.page != shown.page or view_name(old.page, old.settings) != view_name(shown.page, shown.settings):
        return shown
    return replace(shown, settings=shown.settings.with_changes({"figures": old.settings.figures}))


def _has_same_picture(first: Scene, second: Scene) -> bool:
    return first.page == second.page and first.settings == second.settings and first.own == second.own
