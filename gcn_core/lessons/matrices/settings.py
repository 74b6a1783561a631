"""The Matrices page's settings."""

import json
from typing import Annotated

from pydantic import AfterValidator, Field, TypeAdapter

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, one_of
from gcn_core.maths.filters import TARGET_FILTERS
from gcn_core.text.translation import N_

#: The two ways of looking at Â on its own view.
OPERATOR_LENSES = {"entries": N_("Entries"), "derivation": N_("Why normalise")}
#: The four ways of looking at Â on the Filters view.
LENSES = {
    "signal": N_("Low-pass"),
    "waves": N_("Frequencies"),
    "fit": N_("Chebyshev"),
    "powers": N_("Powers of Â"),
}
#: The matrices that one layer computes, which are ÂH, ÂHW and H′.
LAYER_RESULTS = ("aggregate", "transformed", "output")
SIGNALS = {
    "halves": N_("Two halves: +1 and −1"),
    "spike": N_("1 on a single node"),
    "feature": N_("A node feature"),
    "blank": N_("Blank, to paint on"),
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
    operator_lens: Annotated[str, one_of(OPERATOR_LENSES)] = "entries"
    #: Whether the derivation shows all five normalisations side by side.
    five: bool = False
    #: The matrix of the layer that ``node`` and ``column`` select an entry of.
    layer_result: Annotated[str, one_of(LAYER_RESULTS)] = "aggregate"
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

    @property
    def shows_all_five(self) -> bool:
        """Whether the derivation shows all five operators. A scene that asks for Â alone overrules it."""
        return self.five and "a-hat" not in self.figures

    def painted_values(self) -> dict[str, float]:
        """Return the painted value of each node that has one."""
        return _PAINT.validate_json(self.paint or "{}")

    def paint_change(self, node: str, unpainted: float) -> dict[str, str]:
        """Return the change of settings for a click on a node, which always changes its value.

        ``unpainted`` is the node's value without paint, from −1 to 1. A click paints it with the opposite
        sign, the next with its own sign unless it had that very value, and the last removes the paint.
        """
        paint = self.painted_values()
        current = paint.pop(node, unpainted)
        opposite = -1 if unpainted > 0 else 1
        if current == unpainted:
            paint[node] = opposite
        elif current == opposite and unpainted != -opposite:
            paint[node] = -opposite
        if not paint:
            return {"paint": ""}
        return {"paint": json.dumps(paint, separators=(",", ":"), ensure_ascii=False)}
