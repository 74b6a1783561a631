"""Every control of every page, in one immutable record. Links and decks store exactly this."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.generators import GENERATORS, Order
from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import ACTIVATIONS, MAX_LAYERS, RECIPES, Setup, make_setup
from gcn_core.maths.measures import MEASURES
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, Rule
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import Stack

#: As the setting ``graph``: the one that the user drew or loaded.
OWN = "own"
PAGES = {
    "home": "Home",
    "graph": "Graph",
    "matrices": "Matrices",
    "message-passing": "Message passing",
    "depth": "Depth",
    "train": "Train",
    "experiments": "Experiments",
}
#: The settings that say which frame of an animation is showing.
FRAMES = ("stage", "hop", "layer", "epoch")


def one_of(table: Collection[str]) -> AfterValidator:
    def check(value: str | None) -> str | None:
        if value is not None and value not in table:
            raise ValueError(f"choose from {', '.join(table)}")
        return value

    return AfterValidator(check)


Seed = Annotated[int, Field(ge=0, le=999_999)]
LayerNumber = Annotated[int, Field(ge=0, le=MAX_LAYERS)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # Every page
    graph: Annotated[str, one_of([*DATASETS, OWN])] = "karate"
    norm: Annotated[str, one_of(NORMALISATIONS)] = "sym"
    loops: bool = True
    view: str = Field("", max_length=40)
    features: Annotated[str, one_of(FEATURES)] = "own"
    communities: bool = False
    graph_seed: Seed = 0
    seed: Seed = 0
    activation: Annotated[str, one_of(ACTIVATIONS)] = "relu"

    # Generated graphs
    size: int | None = Field(None, ge=3, le=2000)
    degree: int = Field(3, ge=1, le=12)
    homophily: float = Field(0.9, ge=0, le=1)
    noise: float = Field(1.0, ge=0, le=3)
    bridge: bool = True

    # What is selected: a node, with a sender for a cell of Â or a column for a cell of ÂH
    node: str = ""
    sender: str = ""
    column: int | None = Field(None, ge=0, le=99)
    centre: str = ""
    hops: int = Field(2, ge=1, le=3)

    # Matrices and Message passing
    exact: bool = True
    power: int = Field(2, ge=1, le=MAX_LAYERS)
    message: Annotated[str, one_of(MESSAGES)] = "copy"
    aggregate: Annotated[str, one_of(AGGREGATORS)] = "operator"
    update: Annotated[str, one_of(UPDATES)] = "linear"
    stage: int = Field(0, ge=0, le=3)
    hop: int = Field(1, ge=0, le=4)
    heat: int = Field(0, ge=0)

    # Depth
    source: Literal["propagation", "untrained", "trained"] = "propagation"
    depth: int = Field(MAX_LAYERS, ge=1, le=MAX_LAYERS)
    layer: LayerNumber = 2
    width: int = Field(16, ge=2, le=64)
    scale: float = Field(1.0, ge=0.05, le=4)
    bottleneck: bool = False
    remedy: Annotated[str, one_of(REMEDIES)] = "none"
    unit_rows: bool = True
    measure: Annotated[str, one_of(MEASURES)] = "energy"
    overlay: Literal["none", "operators", "loops", "remedies"] = "operators"
    strip: tuple[LayerNumber, ...] = Field((0, 2, 8, 24, 64), max_length=6)

    # Train. None leaves a setting as the recipe has it.
    recipe: Annotated[str, one_of(RECIPES)] = "tutorial"
    model: Annotated[str | None, one_of(MODELS)] = None
    layers: int | None = Field(None, ge=1, le=MAX_LAYERS)
    hidden: int | None = Field(None, ge=1, le=4096)
    learning_rate: float | None = Field(None, gt=0, le=1e30)
    weight_decay: float | None = Field(None, ge=0, le=10)
    dropout: float | None = Field(None, ge=0, le=0.95)
    steps: int | None = Field(None, ge=1, le=5000)
    train_remedy: Annotated[str, one_of(REMEDIES)] = "none"
    baselines: bool = False
    device: Literal["auto", "cpu", "cuda"] = "auto"
    pace: Literal["slow", "steady", "full"] = "steady"
    epoch: int | None = Field(None, ge=0)

    # Experiments
    seeds: int | None = Field(None, ge=1, le=100)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """With these values, which may be text as in a link.

        Another graph or recipe drops what went with the old.
        """
        dropped: tuple[str, ...] = ()
        if changes.get("graph", self.graph) != self.graph:
            dropped += ("size", "features", "communities", "node", "sender", "column", "centre")
        if changes.get("recipe", self.recipe) != self.recipe:
            dropped += ("model", "layers", "hidden", "learning_rate", "weight_decay", "dropout", "steps")
        try:
            return Settings.model_validate(self.model_dump(exclude=set(dropped)) | dict(changes))
        except ValidationError as error:
            raise ExplorerError(explain(error)) from None

    def order(self) -> Order:
        size = self.size or GENERATORS[self.graph].size
        return Order(size, self.degree, self.homophily, self.noise, self.bridge, self.graph_seed)

    def rule(self) -> Rule:
        return Rule(self.message, self.aggregate, self.update, self.activation, self.seed)

    def stack(self) -> Stack:
        if self.source != "untrained":
            return Stack(self.depth, self.remedy, seed=self.seed)
        return Stack(
            self.depth, self.remedy, True, self.width, self.activation, self.scale, self.seed, self.bottleneck
        )

    def setups(self) -> tuple[Setup, ...]:
        """The chosen model, and with ``baselines`` also an MLP and a sum-GNN."""
        own = self.model_dump(
            include={"model", "layers", "hidden", "learning_rate", "weight_decay", "dropout", "steps"}
        )
        if (
            self.weight_decay is not None
            and RECIPES[self.recipe].inner_decay == RECIPES[self.recipe].weight_decay
        ):
            own["inner_decay"] = self.weight_decay
        own |= {"norm": self.norm, "self_loops": self.loops, "remedy": self.train_remedy}
        others = [own | {"model": model} for model in ("mlp", "gnn") if self.baselines]
        return tuple(dict.fromkeys(make_setup(self.recipe, **each).resolved() for each in (own, *others)))


def explain(error: ValidationError) -> str:
    """The first fault, with where it is."""
    fault = error.errors()[0]
    where = " → ".join(str(part + 1 if isinstance(part, int) else part)[:40] for part in fault["loc"])
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
