"""The Limits page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, Seed, one_of
from gcn_core.lessons.limits.pairs import OWN, PAIRS

_GraphText = Annotated[str, Field(max_length=10_000)]


class LimitsSettings(CommonSettings):
    """The order of the shuffled nodes, and the pair of graphs to tell apart."""

    #: The seed of the shuffle, and of the rewiring.
    shuffles: Seed = 1
    pair: Annotated[str, one_of(PAIRS)] = "triangles"
    #: The user's own pair. An edit of any other pair takes its place; see `PairHistory`.
    left: _GraphText = PAIRS[OWN].left
    right: _GraphText = PAIRS[OWN].right
    #: Whether the letters in the names of the user's own pair are features. With None the names decide.
    letter_features: bool | None = None
    #: The first end of an edge that is being clicked, as "side:name".
    held: Annotated[str, ResetBy("pair")] = ""
    #: The round on show. None is the last, which has the verdict, and on which each new pair opens.
    round: Annotated[
        int | None,
        FRAME,
        ResetBy("pair"),
        ResetBy("left"),
        ResetBy("right"),
        ResetBy("letter_features"),
        ResetBy("graph"),
        ResetBy("shuffles"),
    ] = Field(None, ge=0)
