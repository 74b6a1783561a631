"""The Train page's settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets.mutag import N_MOLECULES
from gcn_core.learning.models import ALL_MODELS, MODELS
from gcn_core.learning.pyg_equivalents import GAT_HEADS
from gcn_core.learning.sampling_rules import (
    DEFAULT_BATCH_SIZE,
    fan_out_problem,
    fit_fan_out,
    format_fan_out,
    parse_fan_out,
)
from gcn_core.learning.setup import (
    BASELINE_RECIPES,
    DEFAULT_RECIPE,
    MAX_LAYERS,
    MAX_WALK_BIAS,
    MIN_WALK_BIAS,
    POOLINGS,
    RECIPES,
    TASK_RECIPES,
    Setup,
    architecture_of,
    is_user_model,
    make_setup,
    remedy_problem,
    sampling_problem,
)
from gcn_core.learning.tasks.links import DEFAULT_HIDDEN_SHARE
from gcn_core.learning.tasks.molecules import FOLDS
from gcn_core.learning.user_models.model_files import code_of
from gcn_core.learning.user_setup import FACTORY_SETTINGS, TRAINING_SETTINGS, make_user_setup
from gcn_core.lessons.common.settings import (
    FRAME,
    CommonSettings,
    ResetBy,
    check_choice,
    describe_validation_error,
    one_of,
)
from gcn_core.lessons.train.plotted_runs import PlottedRuns, RunSetting
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import _

_RESET_BY_RECIPE = ResetBy("recipe")
MAX_BATCH_SIZE = 10**6
#: The models that are offered for links and molecules, with those of the tasks' own recipes first.
TASK_MODELS = tuple(dict.fromkeys(["gcn", "gin", *(name for name in MODELS if not MODELS[name].nodes_only)]))
#: At most this many edges, and as many features, are taken away at once. A new node has as many edges.
MAX_TAKEN_AWAY = 50
MAX_TYPED_LENGTH = 2000
_Positions = Annotated[tuple[Annotated[int, Field(ge=0, le=10**9)], ...], Field(max_length=MAX_TAKEN_AWAY)]


def _check_model(model: str | None) -> str | None:
    """Accept a user's model even if this server lacks it, so that a link or a deck with it stays whole."""
    if not is_user_model(model):
        check_choice(model, ALL_MODELS)
    return model


def _fan_out_text(given: Any) -> str:
    try:
        return format_fan_out(parse_fan_out(given))
    except ExplorerError as error:
        raise ValueError(str(error)) from None


def _normalise_plotted_runs(text: str) -> str:
    """Hold the settings of each run to the limits that they have anywhere else."""
    if not text:
        return text
    try:
        plotted = PlottedRuns.from_text(text)
        for run in plotted.earlier:
            TrainSettings.model_validate(run.settings)
    except ValidationError as error:
        raise ValueError(describe_validation_error(error)) from None
    return plotted.text


class TrainSettings(CommonSettings):
    """What the Train page trains, and how it is watched. None leaves a setting as the recipe has it."""

    recipe: Annotated[str, one_of(RECIPES)] = "tutorial"
    model: Annotated[str | None, AfterValidator(_check_model), _RESET_BY_RECIPE] = None
    layers: Annotated[int | None, _RESET_BY_RECIPE] = Field(None, ge=1, le=MAX_LAYERS)
    hidden: Annotated[int | None, _RESET_BY_RECIPE] = Field(None, ge=1, le=4096)
    learning_rate: Annotated[float | None, _RESET_BY_RECIPE] = Field(None, gt=0, le=1e30)
    weight_decay: Annotated[float | None, _RESET_BY_RECIPE] = Field(None, ge=0, le=10)
    dropout: Annotated[float | None, _RESET_BY_RECIPE] = Field(None, ge=0, le=0.95)
    steps: Annotated[int | None, _RESET_BY_RECIPE] = Field(None, ge=1, le=5000)
    normalise_features: Annotated[bool | None, _RESET_BY_RECIPE] = None
    alpha: Annotated[float | None, _RESET_BY_RECIPE] = Field(None, gt=0, lt=1)
    p: Annotated[float | None, _RESET_BY_RECIPE] = Field(None, ge=MIN_WALK_BIAS, le=MAX_WALK_BIAS)
    q: Annotated[float | None, _RESET_BY_RECIPE] = Field(None, ge=MIN_WALK_BIAS, le=MAX_WALK_BIAS)
    train_remedy: Annotated[str, one_of(REMEDIES)] = "none"
    #: The fan-out of each layer, as in ``10,10``. It is empty for training on the whole graph.
    fan_out: Annotated[str, BeforeValidator(_fan_out_text)] = ""
    batch_size: int = Field(DEFAULT_BATCH_SIZE, ge=1, le=MAX_BATCH_SIZE)
    baselines: bool = False
    device: Literal["auto", "cpu", "cuda"] = "auto"
    pace: Literal["slow", "steady", "full"] = "steady"
    epoch: Annotated[int | None, FRAME] = Field(None, ge=0)
    #: The runs that were on the chart when the scene was made; see ``plotted_runs.py``.
    plotted_runs: Annotated[str, Field(max_length=20_000), AfterValidator(_normalise_plotted_runs)] = ""

    # One node's prediction
    node_lens: Literal["effects", "attention", "new"] = "effects"
    #: A lecturer switches this off in order to ask which edge matters.
    show_effects: bool = True
    #: What is taken away for "what if": positions in the graph's edge list, and columns of its features.
    without_edges: Annotated[_Positions, ResetBy("graph"), ResetBy("node")] = ()
    without_features: Annotated[_Positions, ResetBy("graph"), ResetBy("node"), ResetBy("features")] = ()
    attention_layer: int = Field(1, ge=1, le=MAX_LAYERS)
    #: The head that is shown, counted from 1. With 0, the mean of all is.
    attention_head: int = Field(0, ge=0, le=GAT_HEADS)
    #: The indices of the nodes that a new node is joined to. None stands for an example.
    new_edges: Annotated[_Positions | None, ResetBy("graph")] = None
    #: A new node's features as they were typed. Without any, it has those of ``node``.
    new_features: Annotated[str, ResetBy("graph"), ResetBy("features")] = Field(
        "", max_length=MAX_TYPED_LENGTH
    )

    # Links
    hidden_edges: float = Field(DEFAULT_HIDDEN_SHARE, ge=0.05, le=0.5)
    #: With ``node``, the pair whose score is shown.
    partner: Annotated[str, ResetBy("graph"), ResetBy("node")] = ""

    # Molecules
    pooling: Annotated[str, one_of(POOLINGS)] = "sum"
    fold: int = Field(1, ge=1, le=FOLDS)
    #: The number of the molecule that is open, counted from 1. With 0, none is.
    molecule: int = Field(0, ge=0, le=N_MOLECULES)
    followed: Annotated[int, FRAME] = Field(0, ge=0)

    @property
    def learns_nodes(self) -> bool:
        """Whether the view classifies nodes, rather than predicting links or classifying molecules."""
        return self.view not in TASK_RECIPES

    @property
    def task(self) -> str:
        """What the view trains on: ``nodes``, ``links`` or ``molecules``."""
        return "nodes" if self.learns_nodes else self.view

    @property
    def trains_user_model(self) -> bool:
        """Whether the chosen model is a module of the user's own."""
        return self.learns_nodes and is_user_model(self.model)

    @classmethod
    def task_fields(cls) -> set[str]:
        """Return the settings that describe a task's training. The scene editor keeps a set for each task."""
        return cls.fields_marked(_RESET_BY_RECIPE) | {
            "recipe",
            "train_remedy",
            "baselines",
            "fan_out",
            "batch_size",
        }

    @property
    def plotted(self) -> PlottedRuns:
        """The runs that the setting ``plotted_runs`` describes."""
        return PlottedRuns.from_text(self.plotted_runs)

    def for_earlier_run(self, changes: Mapping[Any, Any]) -> Self:
        """Return the settings of one run on the same task, given those that differ from their defaults."""
        names = (*get_args(RunSetting), "baselines", "plotted_runs")
        defaults = {name: type(self).model_fields[name].default for name in names}
        return self.with_changes(defaults | dict(changes))

    def remedy_problem(self) -> str:
        """Return why the chosen model cannot take the chosen remedy, or an empty string if it can."""
        if not self.learns_nodes:
            return ""
        return remedy_problem(self.model or RECIPES[self.recipe].model, self.train_remedy)

    def model_problem(self) -> str:
        """Return why the view's task does not take the chosen model, or an empty string if it does."""
        if self.learns_nodes or self.model is None or self.model in TASK_MODELS:
            return ""
        return _(
            "{model} is offered only for node classification.", model=_(architecture_of(self.model).title)
        )

    def sampling_obstacle(self) -> str:
        """Return why no fan-out at all suits the chosen task and model, or an empty string if some do."""
        if not self.learns_nodes:
            return _("Neighbour sampling is offered only for node classification.")
        remedy = "none" if self.remedy_problem() else self.train_remedy
        return sampling_problem(self.model or RECIPES[self.recipe].model, remedy)

    def sampling_problem(self) -> str:
        """Return why the chosen fan-out cannot be used, or an empty string if it can or there is none."""
        if not self.fan_out:
            return ""
        return self.sampling_obstacle() or fan_out_problem(parse_fan_out(self.fan_out), self._n_layers)

    def fitted_fan_out(self, fan_out: str) -> str:
        """Return this fan-out, shortened or lengthened to the layers of the chosen model."""
        return format_fan_out(fit_fan_out(parse_fan_out(fan_out), self._n_layers))

    @property
    def _n_layers(self) -> int:
        return self.layers or RECIPES[self.recipe].layers

    def setups(self) -> tuple[Setup, ...]:
        """Return what is to be trained: the chosen model, and with ``baselines`` also an MLP and a sum-GNN.

        The views of the other tasks have their own recipes, and neither remedies nor baselines. A saved scene
        may hold a remedy that its model cannot take. It was trained without it, and so it still is. Only
        the chosen model is sampled.
        """
        recipe = TASK_RECIPES.get(self.view, RECIPES[self.recipe])
        changes = self.model_dump(include=self.fields_marked(_RESET_BY_RECIPE), exclude_none=True)
        changes |= {"norm": self.norm, "self_loops": self.loops}
        # Where a recipe decays all its layers alike, they all follow the user's weight decay.
        if recipe.inner_decay == recipe.weight_decay and self.weight_decay is not None:
            changes["inner_decay"] = self.weight_decay

        if not self.learns_nodes:
            changes["model"] = self.model if self.model in TASK_MODELS else recipe.model
            if recipe.pooling:
                changes["pooling"] = self.pooling
            return (replace(recipe, **changes).resolved(),)

        if self.trains_user_model:
            return self._user_model_setups(changes)

        models = [self.model or recipe.model]
        if self.baselines:
            models += ["mlp", "gnn"]
        setups: list[Setup] = []
        for model in models:
            remedy = "none" if remedy_problem(model, self.train_remedy) else self.train_remedy
            recipe_name = DEFAULT_RECIPE if model in BASELINE_RECIPES else self.recipe
            own_changes = changes | {"model": model, "remedy": remedy}
            if self.fan_out and not setups and not self.sampling_problem():
                own_changes |= {"fan_out": self.fan_out, "batch_size": self.batch_size}
            setup = make_setup(recipe_name, **own_changes)
            setups.append(setup.resolved())
        # The chosen model may itself be one of the baselines.
        return tuple(dict.fromkeys(setups))

    def _user_model_setups(self, changes: dict[str, Any]) -> tuple[Setup, ...]:
        """Return the setup of the user's module, and with ``baselines`` also those of our GCN and an MLP.

        Settings that the module does not take have no control on the page, and so apply to none of them.
        """
        code = code_of(changes["model"])
        usable = {*TRAINING_SETTINGS, *make_user_setup(code).known}
        own_changes = {name: value for name, value in changes.items() if name in usable}
        setups: list[Setup] = [make_user_setup(code, self.recipe, **own_changes)]
        if self.baselines:
            unused = set(FACTORY_SETTINGS) - usable
            shared = {name: value for name, value in changes.items() if name not in unused}
            setups += [
                make_setup(self.recipe, **shared | {"model": ours}).resolved() for ours in ("gcn", "mlp")
            ]
        return tuple(setups)
