"""The built-in decks, which are in no library: the lectures and course that ship, and worksheets."""

from functools import cache

from gcn_core.paths import ASSETS
from gcn_core.state import worksheets
from gcn_core.state.deck_files import read_deck
from gcn_core.state.scenes import Deck
from gcn_core.text.languages import Language, current_language
from gcn_core.text.translation import N_, _

#: Maps each lecture's name to its title.
LECTURES = {
    "lecture-1": N_("What one layer does"),
    "lecture-2": N_("Learning and depth"),
    "lecture-3": N_("Filters and limits"),
    "lecture-4": N_("Using it for real"),
}
COURSE_NAME = "start-here"
SHIPPED_DECKS = LECTURES | {COURSE_NAME: N_("Start here")}


def load_lecture(name: str) -> Deck:
    """Return one of the `SHIPPED_DECKS` in the current language."""
    return _load_translated(name, current_language.get())


@cache
def _load_translated(name: str, _language: Language) -> Deck:
    """Read and translate a deck. The language is a parameter only so that it is part of the cache's key."""
    path = ASSETS / "lectures" / f"{name}.json"
    return read_deck(path.read_bytes()).translated(_(SHIPPED_DECKS[name]))


def is_built_in_deck(name: str) -> bool:
    """Return whether this names a shipped deck or a worksheet, rather than a deck in the library."""
    return name in SHIPPED_DECKS or name.startswith(worksheets.PREFIX)


def load_built_in_deck(name: str) -> Deck:
    """Return the shipped deck or the worksheet with this name."""
    if name in SHIPPED_DECKS:
        return load_lecture(name)
    return worksheets.build_worksheet(name)
