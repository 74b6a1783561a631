"""The Message passing page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, one_of
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule
from gcn_core.text.translation import N_

#: Wider features are projected down to this many columns, on the page and in the questions about it.
MAX_MESSAGE_FEATURES = 3
#: What the view of the receptive field can show.
REACH_MODES = {"field": N_("One node"), "growth": N_("Growth"), "sample": N_("Sampled")}
#: GraphSAGE's authors sample 25 and 10 neighbours. A larger tree could not be drawn.
MAX_FIRST_FAN_OUT = 25
MAX_LATER_FAN_OUT = 10


class PassingSettings(CommonSettings):
    """The settings that only the Message passing page uses."""

    message: Annotated[str, one_of(MESSAGES)] = "copy"
    aggregate: Annotated[str, one_of(AGGREGATORS)] = "operator"
    update: Annotated[str, one_of(UPDATES)] = "linear"
    #: The frame on show in the three steps, where 0 is the start.
    stage: Annotated[int, FRAME] = Field(0, ge=0, le=3)
    #: The number of layers whose receptive field is on show.
    hop: Annotated[int, FRAME] = Field(1, ge=0, le=4)
    reach_mode: Annotated[str, one_of(REACH_MODES)] = "field"
    #: The most neighbours that the root of a sampled tree draws, and that any other node does.
    first_fan_out: int = Field(3, ge=1, le=MAX_FIRST_FAN_OUT)
    later_fan_out: int = Field(3, ge=1, le=MAX_LATER_FAN_OUT)
    #: How often the tree has been drawn again. It is the seed of the sample.
    draw: int = Field(0, ge=0)
    #: How often the race has been repeated. A new number makes it be measured again.
    heat: int = Field(0, ge=0)

    def rule(self) -> LayerRule:
        """Return the layer that these settings describe."""
        return LayerRule(
            self.message, self.aggregate, self.update, self.activation, self.seed, self.weights("w0")
        )

    def tree_fan_outs(self, hops: int) -> list[int]:
        """Return the fan-out at each hop of a sampled tree, starting at the root."""
        return [self.first_fan_out] + [self.later_fan_out] * (hops - 1)
