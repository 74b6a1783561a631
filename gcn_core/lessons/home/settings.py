"""The Home page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy

#: The animation has a frame after each of these numbers of rounds.
ROUNDS = (0, 1, 2, 3, 64)


class HomeSettings(CommonSettings):
    """The settings that only the Home page uses."""

    #: The frame on show, as an index into `ROUNDS`.
    mixed: Annotated[int, FRAME, ResetBy("graph")] = Field(0, ge=0, lt=len(ROUNDS))
