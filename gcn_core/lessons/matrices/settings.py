"""The Matrices page's settings."""

import json
from typing import Annotated

from pydantic import AfterValidator, Field, TypeAdapter

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, one_of
from gcn_core.maths.filters import TARGET_FILTERS
from gcn_core.text.translation import N_

#: The four ways of looking at Â on the Filters view.
LENSES = {"signal": N_("Signal"), "waves": N_("Waves"), "fit": N_("Fit"), "powers": N_("Powers")}
SIGNALS = {
    "halves": N_("Two halves"),
    "spike": N_("One node"),
    "feature": N_("A feature"),
    "blank": N_("Nothing: paint it"),
}
#: The signal's animation has a frame after each of these numbers of layers.
PASSES = (0, 1, 2, 3, 4, 6, 8, 16, 32)
_PAINT = TypeAdapter(dict[str, Annotated[float, Field(ge=-1, le=1)]])


def _check_paint(text: str) -> str:
    _PAINT.validate_json(text or "{}")
    return text


#: Wider features are projected down to this many columns, on the page and in the questions about it.
MAX_LAYER_FEATURES = 6


class MatricesSettings(CommonSettings):
    """The settings that only the Matrices page uses."""

    #: Whether entries are written as fractions and roots where possible.
    exact: bool = True
    #: Whether the derivation shows all five normalisations side by side.
    five: bool = False
    #: The k of the power Âᵏ that is shown.
    power: int = Field(2, ge=1, le=MAX_LAYERS)

    # The rest belong to the Filters view.
    lens: Annotated[str, one_of(LENSES)] = "signal"
    signal: Annotated[str, one_of(SIGNALS)] = "halves"
    #: The feature that serves as the signal, counted from 1.
    signal_feature: Annotated[int, ResetBy("graph")] = Field(1, ge=1, le=1_000_000)
    signal_noise: float = Field(0.0, ge=0, le=2)
    #: A JSON object from node ids to the values that have been painted over the signal.
    paint: Annotated[str, AfterValidator(_check_paint), ResetBy("graph"), ResetBy("signal")] = ""
    #: The signal's frame on show, as an index into `PASSES`.
    passes: Annotated[int, FRAME] = Field(2, ge=0, lt=len(PASSES))
    target: Annotated[str, one_of(TARGET_FILTERS)] = "heat"
    #: The step on show, on the way from the target filter to Â.
    simplified: Annotated[int, FRAME] = Field(0, ge=0, le=5)

    def painted_values(self) -> dict[str, float]:
        """Return the painted value of each node that has one."""
        return _PAINT.validate_json(self.paint or "{}")

    def paint_change(self, node: str) -> dict[str, str]:
        """Return the change of settings for a click on a node, which cycles through 1, −1 and no paint."""
        paint = self.painted_values()
        previous = paint.pop(node, 0)
        if previous == 0:
            paint[node] = 1
        elif previous > 0:
            paint[node] = -1
        if not paint:
            return {"paint": ""}
        return {"paint": json.dumps(paint, separators=(",", ":"), ensure_ascii=False)}
