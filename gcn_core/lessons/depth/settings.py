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
    """Which stack of layers the Depth page studies, and how it is shown and measured."""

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
    overlay: Literal["none", "operators", "loops", "remedies", "theory"] = "operators"
    strip: tuple[LayerNumber, ...] = Field((0, 2, 8, 24, 64), max_length=6)

    @property
    def plotted_measures(self) -> tuple[str, ...]:
        """The measures that a comparison plots. Here "energy" stands for the headline measure."""
        if self.overlay == "remedies":
            return (self.measure,)
        second = "plain" if self.measure == "energy" else self.measure
        return "energy", second

    @property
    def shows_trained(self) -> bool:
        """Whether the view needs the Train page's model. Remedies are compared on an untrained one."""
        return self.source == "trained" and (self.view, self.overlay) != ("measure", "remedies")

    def stack(self) -> Stack:
        """Return the layers to apply. Only those of an untrained GCN have weights."""
        if self.source != "untrained":
            return Stack(self.depth, self.remedy, seed=self.seed)
        return Stack(
            self.depth,
            self.remedy,
            weights=True,
            width=self.width,
            activation=self.activation,
            scale=self.scale,
            seed=self.seed,
            bottleneck=self.bottleneck,
        )
