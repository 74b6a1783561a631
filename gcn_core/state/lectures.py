"""The decks that are not in a library: those that ship with the product, and worksheets."""

from functools import cache

from gcn_core.paths import ASSETS
from gcn_core.state import worksheets
from gcn_core.state.deck_files import read_deck
from gcn_core.state.scenes import Deck
from gcn_core.text.languages import Language, current_language
from gcn_core.text.translation import N_, _

LECTURES = {
    "lecture-1": N_("What one layer does"),
    "lecture-2": N_("Learning and depth"),
    "lecture-3": N_("Filters and limits"),
}
COURSE_NAME = "start-here"
SHIPPED_DECKS = LECTURES | {COURSE_NAME: N_("Start here")}


def load_lecture(name: str) -> Deck:
    return _in_language(name, current_language.get())


@cache
def _in_language(name: str, _language: Language) -> Deck:
    return read_deck((ASSETS / "lectures" / f"{name}.json").read_bytes()).translated(_(SHIPPED_DECKS[name]))


def is_built_in_deck(name: str) -> bool:
    return name in SHIPPED_DECKS or name.startswith(worksheets.PREFIX)


def load_built_in_deck(name: str) -> Deck:
    return load_lecture(name) if name in SHIPPED_DECKS else worksheets.build_worksheet(name)
