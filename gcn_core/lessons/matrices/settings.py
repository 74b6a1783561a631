"""The Matrices page's settings."""

import json
from typing import Annotated

from pydantic import AfterValidator, Field, TypeAdapter

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, one_of
from gcn_core.maths.filters import TARGET_FILTERS
from gcn_core.text.translation import N_

LENSES = {"signal": N_("Signal"), "waves": N_("Waves"), "fit": N_("Fit"), "powers": N_("Powers")}
SIGNALS = {
    "halves": N_("Two halves"),
    "spike": N_("One node"),
    "feature": N_("A feature"),
    "blank": N_("Nothing: paint it"),
}
#: The numbers of layers through which a signal is shown.
PASSES = (0, 1, 2, 3, 4, 6, 8, 16, 32)
_PAINT = TypeAdapter(dict[str, Annotated[float, Field(ge=-1, le=1)]])


def _is_paint(text: str) -> str:
    _PAINT.validate_json(text or "{}")
    return text


class MatricesSettings(CommonSettings):
    exact: bool = True
    #: Whether the derivation shows all five normalisations side by side.
    five: bool = False
    power: int = Field(2, ge=1, le=MAX_LAYERS)

    # Filters
    lens: Annotated[str, one_of(LENSES)] = "signal"
    signal: Annotated[str, one_of(SIGNALS)] = "halves"
    signal_feature: Annotated[int, ResetBy("graph")] = Field(1, ge=1, le=1_000_000)
    signal_noise: float = Field(0.0, ge=0, le=2)
    #: A JSON object: the values that have been painted over the signal, by node.
    paint: Annotated[str, AfterValidator(_is_paint), ResetBy("graph"), ResetBy("signal")] = ""
    passes: Annotated[int, FRAME] = Field(2, ge=0, lt=len(PASSES))
    target: Annotated[str, one_of(TARGET_FILTERS)] = "heat"
    simplified: Annotated[int, FRAME] = Field(0, ge=0, le=5)

    def painted_values(self) -> dict[str, float]:
        return _PAINT.validate_json(self.paint or "{}")

    def paint_change(self, node: str) -> dict[str, str]:
        """The change that paints a node. It goes from 1 to −1, and then back to the signal."""
        paint = self.painted_values()
        if (old := paint.pop(node, 0)) >= 0:
            paint[node] = -1 if old else 1
        return {"paint": json.dumps(paint, separators=(",", ":"), ensure_ascii=False) if paint else ""}
