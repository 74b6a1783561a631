"""The Home page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy

#: The rounds of mixing that are shown.
ROUNDS = (0, 1, 2, 3, 64)


class HomeSettings(CommonSettings):
    mixed: Annotated[int, FRAME, ResetBy("graph")] = Field(0, ge=0, lt=len(ROUNDS))
