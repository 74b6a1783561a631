"""The Train page's settings."""

from typing import Annotated, Literal

from pydantic import Field

from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import MAX_LAYERS, RECIPES, Setup, make_setup
from gcn_core.lessons.common.settings import FRAME, Common, ResetBy, one_of
from gcn_core.maths.remedies import REMEDIES

_OF_RECIPE = ResetBy("recipe")


class TrainSettings(Common):
    """None leaves a setting as the recipe has it."""

    recipe: Annotated[str, one_of(RECIPES)] = "tutorial"
    model: Annotated[str | None, one_of(MODELS), _OF_RECIPE] = None
    layers: Annotated[int | None, _OF_RECIPE] = Field(None, ge=1, le=MAX_LAYERS)
    hidden: Annotated[int | None, _OF_RECIPE] = Field(None, ge=1, le=4096)
    learning_rate: Annotated[float | None, _OF_RECIPE] = Field(None, gt=0, le=1e30)
    weight_decay: Annotated[float | None, _OF_RECIPE] = Field(None, ge=0, le=10)
    dropout: Annotated[float | None, _OF_RECIPE] = Field(None, ge=0, le=0.95)
    steps: Annotated[int | None, _OF_RECIPE] = Field(None, ge=1, le=5000)
    normalise_features: Annotated[bool | None, _OF_RECIPE] = None
    train_remedy: Annotated[str, one_of(REMEDIES)] = "none"
    baselines: bool = False
    device: Literal["auto", "cpu", "cuda"] = "auto"
    pace: Literal["slow", "steady", "full"] = "steady"
    epoch: Annotated[int | None, FRAME] = Field(None, ge=0)

    def setups(self) -> tuple[Setup, ...]:
        """The chosen model, and with ``baselines`` also an MLP and a sum-GNN."""
        own, recipe = self.model_dump(include=self.marked(_OF_RECIPE)), RECIPES[self.recipe]
        if recipe.inner_decay == recipe.weight_decay:
            own["inner_decay"] = self.weight_decay
        own |= {"norm": self.norm, "self_loops": self.loops, "remedy": self.train_remedy}
        others = [own | {"model": model} for model in ("mlp", "gnn") if self.baselines]
        return tuple(dict.fromkeys(make_setup(self.recipe, **each).resolved() for each in (own, *others)))
