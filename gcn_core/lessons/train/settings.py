"""The Train page's settings."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from gcn_core.graphs.datasets.mutag import N_MOLECULES
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import (
    MAX_LAYERS,
    POOLINGS,
    RECIPES,
    TASK_RECIPES,
    Setup,
    make_setup,
    remedy_problem,
)
from gcn_core.learning.tasks.links import DEFAULT_HIDDEN_SHARE
from gcn_core.learning.tasks.molecules import FOLDS
from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, one_of
from gcn_core.maths.remedies import REMEDIES

_OF_RECIPE = ResetBy("recipe")
#: The models that are offered for links and molecules.
TASK_MODELS = ("gcn", "gin", "gnn", "mlp", "sage", "gat")


class TrainSettings(CommonSettings):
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

    # Links
    hidden_edges: float = Field(DEFAULT_HIDDEN_SHARE, ge=0.05, le=0.5)
    #: With ``node``, the pair whose score is shown.
    partner: Annotated[str, ResetBy("graph"), ResetBy("node")] = ""

    # Molecules
    pooling: Annotated[str, one_of(POOLINGS)] = "sum"
    fold: int = Field(1, ge=1, le=FOLDS)
    #: The one that is open, from 1.
    molecule: int = Field(0, ge=0, le=N_MOLECULES)
    followed: Annotated[int, FRAME] = Field(0, ge=0)

    @property
    def learns_nodes(self) -> bool:
        return self.view not in TASK_RECIPES

    @property
    def task(self) -> str:
        """What the view trains on: ``nodes``, ``links`` or ``molecules``."""
        return "nodes" if self.learns_nodes else self.view

    @classmethod
    def task_fields(cls) -> set[str]:
        """The settings that describe the training of the task on view. A workbench keeps a set for each."""
        return cls.fields_marked(_OF_RECIPE) | {"recipe", "train_remedy", "baselines"}

    def remedy_problem(self) -> str:
        """Why the chosen model cannot take the chosen remedy, or nothing if it can."""
        if not self.learns_nodes:
            return ""
        return remedy_problem(self.model or RECIPES[self.recipe].model, self.train_remedy)

    def setups(self) -> tuple[Setup, ...]:
        """The chosen model, and with ``baselines`` also an MLP and a sum-GNN.

        The views of the other tasks have their own recipes, and neither remedies nor baselines. A saved scene
        may hold a remedy that its model cannot take. It was trained without it, and so it still is.
        """
        own = self.model_dump(include=self.fields_marked(_OF_RECIPE), exclude_none=True)
        recipe = TASK_RECIPES.get(self.view, RECIPES[self.recipe])
        if recipe.inner_decay == recipe.weight_decay and self.weight_decay is not None:
            own["inner_decay"] = self.weight_decay
        own |= {"norm": self.norm, "self_loops": self.loops}
        if not self.learns_nodes:
            own["model"] = self.model if self.model in TASK_MODELS else recipe.model
            return (replace(recipe, pooling=recipe.pooling and self.pooling, **own).resolved(),)
        chosen = own | {"remedy": "none" if self.remedy_problem() else self.train_remedy}
        variants = [chosen]
        for model in ("mlp", "gnn") if self.baselines else ():
            remedy = "none" if remedy_problem(model, self.train_remedy) else self.train_remedy
            variants.append(own | {"model": model, "remedy": remedy})
        return tuple(dict.fromkeys(make_setup(self.recipe, **each).resolved() for each in variants))
