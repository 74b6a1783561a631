"""The Model page's settings."""

from typing import Annotated

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, one_of
from gcn_core.lessons.model.stages import BLOCKS, LAST_FORWARD_STAGE

MAX_STEPS_TAKEN = 2000
_RESET_BY_GRAPH = ResetBy("graph")


class ModelSettings(CommonSettings):
    """The settings that only the Model page uses."""

    #: The learning rate η.
    rate: float = Field(0.5, gt=0, le=1e6)
    #: The number of steps of gradient descent that come before the one on show.
    taken: Annotated[int, _RESET_BY_GRAPH, ResetBy("seed")] = Field(0, ge=0, le=MAX_STEPS_TAKEN)
    #: The frame on show: a stage of the step or, past the last stage, a step of Run.
    phase: Annotated[int, FRAME] = Field(LAST_FORWARD_STAGE, ge=0, le=99)
    #: These three give the selected cell. Without a block, the selection is the setting ``node``.
    block: Annotated[str, one_of(["", *BLOCKS]), _RESET_BY_GRAPH] = ""
    block_row: Annotated[int, _RESET_BY_GRAPH] = Field(0, ge=0)
    block_column: Annotated[int, _RESET_BY_GRAPH] = Field(0, ge=0)

    @property
    def shows_only_forward_pass(self) -> bool:
        """Whether the figure named "forward" is asked for, which has no gradients."""
        return "forward" in self.figures
