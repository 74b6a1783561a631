"""The Depth page's settings."""

from typing import Annotated, Literal

from pydantic import Field

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.settings import FRAME, CommonSettings, one_of
from gcn_core.maths.measures import MEASURES
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import Stack

LayerNumber = Annotated[int, Field(ge=0, le=MAX_LAYERS)]


class DepthSettings(CommonSettings):
    source: Literal["propagation", "untrained", "trained"] = "propagation"
    shown_as: Literal["animation", "strip", "numbers"] = "animation"
    depth: int = Field(MAX_LAYERS, ge=1, le=MAX_LAYERS)
    layer: Annotated[LayerNumber, FRAME] = 2
    width: int = Field(16, ge=2, le=64)
    scale: float = Field(1.0, ge=0.05, le=4)
    bottleneck: bool = False
    remedy: Annotated[str, one_of(REMEDIES)] = "none"
    unit_rows: bool = True
    measure: Annotated[str, one_of(MEASURES)] = "energy"
    overlay: Literal["none", "operators", "loops", "remedies"] = "operators"
    strip: tuple[LayerNumber, ...] = Field((0, 2, 8, 24, 64), max_length=6)

    @property
    def measured(self) -> tuple[str, ...]:
        """What the view Measure and cure shows. Here ``energy`` stands for the view's headline measure."""
        if self.overlay == "remedies":
            return (self.measure,)
        return "energy", "plain" if self.measure == "energy" else self.measure

    @property
    def shows_trained(self) -> bool:
        """Remedies are compared on an untrained model."""
        return self.source == "trained" and (self.view, self.overlay) != ("measure", "remedies")

    def stack(self) -> Stack:
        if self.source != "untrained":
            return Stack(self.depth, self.remedy, seed=self.seed)
        return Stack(
            self.depth, self.remedy, True, self.width, self.activation, self.scale, self.seed, self.bottleneck
        )
