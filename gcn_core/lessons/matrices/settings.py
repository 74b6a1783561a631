"""The Matrices page's settings."""

from pydantic import Field

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.settings import Common


class MatricesSettings(Common):
    exact: bool = True
    #: Whether the derivation shows all five normalisations side by side.
    five: bool = False
    power: int = Field(2, ge=1, le=MAX_LAYERS)
