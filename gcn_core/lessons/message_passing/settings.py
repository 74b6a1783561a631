"""The Message passing page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, one_of
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule

#: Wider features are projected down to this many columns, on the page and in the questions about it.
MAX_MESSAGE_FEATURES = 3


class PassingSettings(CommonSettings):
    """The settings that only the Message passing page uses."""

    message: Annotated[str, one_of(MESSAGES)] = "copy"
    aggregate: Annotated[str, one_of(AGGREGATORS)] = "operator"
    update: Annotated[str, one_of(UPDATES)] = "linear"
    #: The frame on show in the three steps, where 0 is the start.
    stage: Annotated[int, FRAME] = Field(0, ge=0, le=3)
    #: The number of layers whose receptive field is on show.
    hop: Annotated[int, FRAME] = Field(1, ge=0, le=4)
    #: How often the race has been repeated. A new number makes it be measured again.
    heat: int = Field(0, ge=0)

    def rule(self) -> LayerRule:
        """Return the layer that these settings describe."""
        return LayerRule(
            self.message, self.aggregate, self.update, self.activation, self.seed, self.weights("w0")
        )
