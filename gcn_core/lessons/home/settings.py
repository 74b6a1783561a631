"""The Home page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy

#: The animation has a frame after each of these numbers of rounds.
ROUNDS = (0, 1, 2, 3, 64)
#: The karate club has this many members, and at first these have labels: the best-connected of each group.
_N_MEMBERS = 34
FIRST_LABELS = (0, 5, 31, 33)


class HomeSettings(CommonSettings):
    """The settings that only the Home page uses."""

    #: The frame on show, as an index into `ROUNDS`.
    mixed: Annotated[int, FRAME, ResetBy("graph")] = Field(0, ge=0, lt=len(ROUNDS))
    #: The members of the karate club whose labels the GCN is given.
    labelled: tuple[Annotated[int, Field(ge=0, lt=_N_MEMBERS)], ...] = Field(
        FIRST_LABELS, max_length=_N_MEMBERS
    )
    #: The frame of its training that is on show. None stands for the last.
    learnt: Annotated[int | None, FRAME, ResetBy("labelled")] = Field(None, ge=0)
