"""A scene of a deck, or its answer, while the user changes it on its own page."""

from dataclasses import dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import view_title
from gcn_core.state.deck_editor import DeckEditor
from gcn_core.state.locations import Location
from gcn_core.state.scenes import TEXT_PAGE, Scene
from gcn_core.text.translation import _


@dataclass(frozen=True, eq=False)
class Revision:
    entry_id: str
    index: int
    scene: Scene
    is_answer: bool
    #: Where the user came from.
    before: Location

    @classmethod
    def of(cls, decks: DeckEditor, before: Location, is_answer: bool) -> "Revision":
        if not decks.deck.scenes:
            raise ExplorerError(_("This deck has no scenes."))
        return cls(decks.entry_id, decks.selected, decks.deck.scenes[decks.selected], is_answer, before)

    def save(self, decks: DeckEditor, shown: Scene) -> str:
        """Says what became of it. Another tab may have moved, reworded or deleted the scene meanwhile."""
        if shown.page == TEXT_PAGE:
            raise ExplorerError(_("Go to the page that the scene is to show, and save it there."))
        decks.choose(self.entry_id)
        alike = [i for i, each in enumerate(decks.deck.scenes) if _same_picture(each, self.scene)]
        index = min(alike, key=lambda i: abs(i - self.index), default=None)
        old = self.scene if index is None else decks.deck.scenes[index]
        new = old.with_answer(shown) if self.is_answer else old.with_view(shown)
        if old.page != TEXT_PAGE and old.title == view_title(old.page, old.settings):
            new = replace(new, title=view_title(new.page, new.settings))
        if index is None:
            decks.add_scene(new)
            return _("That scene is no longer in the deck, so this one has been added at the end.")
        decks.replace_scene(index, new)
        decks.select(index)
        if self.is_answer and not new.reveal:
            return _("Nothing differs from the scene, so its answer shows the same picture.")
        if old.page != new.page and (old.reveal or old.task):
            return _(
                "Scene {number} is now on another page, so its answer's picture is gone.", number=index + 1
            )
        return _("Scene {number} is saved. Undo on the Deck page takes that back.", number=index + 1)


def _same_picture(one: Scene, other: Scene) -> bool:
    return (one.page, one.settings, one.own) == (other.page, other.settings, other.own)
