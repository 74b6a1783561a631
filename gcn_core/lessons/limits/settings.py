"""The Limits page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, Seed, one_of
from gcn_core.lessons.limits.pairs import OWN, PAIRS

_Text = Annotated[str, Field(max_length=10_000)]


class LimitsSettings(CommonSettings):
    shuffles: Seed = 1
    pair: Annotated[str, one_of(PAIRS)] = "triangles"
    #: The user's own pair. An edit of any other pair takes its place; see `PairHistory`.
    left: _Text = PAIRS[OWN].left
    right: _Text = PAIRS[OWN].right
    #: The first end of an edge that is being clicked, after its side and a colon.
    held: Annotated[str, ResetBy("pair")] = ""
    round: Annotated[int | None, FRAME] = Field(None, ge=0)
