"""The Matrices page's settings."""

from pydantic import Field

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.settings import Common


class MatricesSettings(Common):
    exact: bool = True
    power: int = Field(2, ge=1, le=MAX_LAYERS)
