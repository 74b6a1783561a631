"""The decks that ship with the product."""

from functools import cache

from gcn_core.paths import ASSETS
from gcn_core.state.scenes import Deck, read_deck
from gcn_core.text.translation import N_

LECTURES = {"lecture-1": N_("What one layer does"), "lecture-2": N_("Learning and depth")}
COURSE = "start-here"
SHIPPED = LECTURES | {COURSE: N_("Start here")}


@cache
def lecture(name: str) -> Deck:
    return read_deck((ASSETS / "lectures" / f"{name}.json").read_bytes())
