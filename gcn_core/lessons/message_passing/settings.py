"""The Message passing page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, one_of
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule


class PassingSettings(CommonSettings):
    message: Annotated[str, one_of(MESSAGES)] = "copy"
    aggregate: Annotated[str, one_of(AGGREGATORS)] = "operator"
    update: Annotated[str, one_of(UPDATES)] = "linear"
    stage: Annotated[int, FRAME] = Field(0, ge=0, le=3)
    hop: Annotated[int, FRAME] = Field(1, ge=0, le=4)
    heat: int = Field(0, ge=0)

    def rule(self) -> LayerRule:
        return LayerRule(
            self.message, self.aggregate, self.update, self.activation, self.seed, self.weights("w0")
        )
