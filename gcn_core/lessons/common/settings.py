"""The settings that hold on every page. Each lesson adds its own to these."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.generators import GENERATORS, Order
from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.translation import _

#: As the setting ``graph``: the one that the user drew or loaded.
OWN = "own"
#: Marks a setting that says which frame of an animation is showing.
FRAME = object()


@dataclass(frozen=True)
class ResetBy:
    """Marks a setting that goes back to its default when another changes."""

    name: str


def one_of(table: Collection[str]) -> AfterValidator:
    def check(value: str | None) -> str | None:
        if value is not None and value not in table:
            raise ValueError(_("choose from {all}", all=", ".join(table)))
        return value

    return AfterValidator(check)


Seed = Annotated[int, Field(ge=0, le=999_999)]
_OF_GRAPH = ResetBy("graph")


class Common(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    graph: Annotated[str, one_of([*DATASETS, OWN])] = "karate"
    norm: Annotated[str, one_of(NORMALISATIONS)] = "sym"
    loops: bool = True
    view: str = Field("", max_length=40)
    features: Annotated[str, one_of(FEATURES), _OF_GRAPH] = "own"
    communities: Annotated[bool, _OF_GRAPH] = False
    graph_seed: Seed = 0
    seed: Seed = 0
    activation: Annotated[str, one_of(ACTIVATIONS)] = "relu"

    # Generated graphs
    size: Annotated[int | None, _OF_GRAPH] = Field(None, ge=3, le=2000)
    degree: int = Field(3, ge=1, le=12)
    homophily: float = Field(0.9, ge=0, le=1)
    noise: float = Field(1.0, ge=0, le=3)
    bridge: bool = True

    # What is selected: a node, with a sender for a cell of Â or a column for a cell of ÂH
    node: Annotated[str, _OF_GRAPH] = ""
    sender: Annotated[str, _OF_GRAPH] = ""
    column: Annotated[int | None, _OF_GRAPH] = Field(None, ge=0, le=99)
    centre: Annotated[str, _OF_GRAPH] = ""
    hops: int = Field(2, ge=1, le=3)

    @classmethod
    def marked(cls, mark: object) -> set[str]:
        return {name for name, field in cls.model_fields.items() if mark in field.metadata}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """With these values, which may be text as in a link."""
        new = [ResetBy(name) for name, value in changes.items() if value != getattr(self, name, None)]
        try:
            kept = self.model_dump(exclude=set().union(*map(self.marked, new)))
            return self.model_validate(kept | dict(changes))
        except ValidationError as error:
            raise ExplorerError(explain(error)) from None

    def order(self) -> Order:
        size = self.size or GENERATORS[self.graph].size
        return Order(size, self.degree, self.homophily, self.noise, self.bridge, self.graph_seed)


def explain(error: ValidationError) -> str:
    """The first fault, with where it is."""
    fault = error.errors()[0]
    where = " → ".join(str(part + 1 if isinstance(part, int) else part)[:40] for part in fault["loc"])
    cause = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"]
    return f"{where}: {cause}".removeprefix(": ")
