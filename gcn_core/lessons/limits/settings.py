"""The Limits page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, Common, ResetBy, Seed, one_of
from gcn_core.lessons.limits.pairs import PAIRS

_OF_PAIR = ResetBy("pair")
_Edited = Annotated[str, Field(max_length=10_000), _OF_PAIR, ResetBy("graph")]


class LimitsSettings(Common):
    shuffles: Seed = 1
    pair: Annotated[str, one_of(PAIRS)] = "triangles"
    #: The two graphs, where they have been edited.
    left: _Edited = ""
    right: _Edited = ""
    #: The first end of an edge that is being clicked, after its side and a colon.
    held: Annotated[str, _OF_PAIR] = ""
    round: Annotated[int | None, FRAME] = Field(None, ge=0)
