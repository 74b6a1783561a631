"""The settings that hold on every page. Each lesson adds its own to these."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.generators import GENERATORS, GeneratorOptions
from gcn_core.graphs.graph import Array
from gcn_core.graphs.node_data import FEATURES
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, parse_split_rule
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.translation import _, join_with_commas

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
            raise ValueError(_("choose from {all}", all=join_with_commas(table)))
        return value

    return AfterValidator(check)


Seed = Annotated[int, Field(ge=0, le=999_999)]
_OF_GRAPH = ResetBy("graph")
#: The weights that the graph ``worked`` has with seed 0.
_WORKED = {"w0": "1,-1;0,1", "w1": "1,0;-1,1"}


def matrix_text(values: Array) -> str:
    """
    >>> matrix_text(np.array([[1, -0.5], [0, 1 / 3]]))
    '1,-0.5;0,0.333333'
    """
    return ";".join(",".join(f"{value + 0.0:.6g}" for value in row) for row in values.tolist())


def _matrix(text: str) -> Array:
    return np.array([row.split(",") for row in text.split(";")], dtype=float)


def _is_matrix(text: str) -> str:
    with suppress(ValueError):
        if not text or ((values := _matrix(text)).shape[1] <= 200 and (abs(values) < 1e100).all()):
            return text
    raise ValueError(_("write a matrix as in 1,0;0,1"))


_Typed = Annotated[str, Field(max_length=20_000), AfterValidator(_is_matrix), _OF_GRAPH, ResetBy("seed")]


class CommonSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    graph: Annotated[str, one_of([*DATASETS, OWN])] = "karate"
    norm: Annotated[str, one_of(NORMALISATIONS)] = "sym"
    loops: bool = True
    view: str = Field("", max_length=40)
    #: The figures of the view that a talk shows, by name; see ``View.for_projector``.
    figures: Annotated[tuple[Annotated[str, Field(max_length=40)], ...], ResetBy("view")] = Field(
        (), max_length=12
    )
    features: Annotated[str, one_of(FEATURES), _OF_GRAPH] = "own"
    communities: Annotated[bool, _OF_GRAPH] = False
    #: How the labels are shared among training, validation and testing; see ``graphs/splits.py``.
    split: Annotated[str, Field(max_length=80), AfterValidator(parse_split_rule)] = AUTOMATIC
    graph_seed: Seed = 0
    seed: Seed = 0
    activation: Annotated[str, one_of(ACTIVATIONS)] = "relu"
    #: The weights of the first and second layer, where they have been typed.
    w0: _Typed = ""
    w1: _Typed = ""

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
    def fields_marked(cls, mark: object) -> set[str]:
        return {name for name, field in cls.model_fields.items() if mark in field.metadata}

    def with_changes(self, changes: Mapping[str, Any]) -> Self:
        """With these values, which may be text as in a link."""
        new = [ResetBy(name) for name, value in changes.items() if value != getattr(self, name, None)]
        try:
            kept = self.model_dump(exclude=set().union(*map(self.fields_marked, new)))
            return self.model_validate(kept | dict(changes))
        except ValidationError as error:
            raise ExplorerError(describe_validation_error(error)) from None

    @property
    def split_rule(self) -> str:
        """The rule in use. By default a built-in graph is split as it is in the stored results."""
        return FIFTH if self.split == AUTOMATIC and self.graph != OWN else self.split

    def shows_figure(self, *names: str) -> bool:
        """Whether one of these figures needs room."""
        return not self.figures or not set(names).isdisjoint(self.figures)

    def typed_weights(self) -> dict[str, str]:
        is_worked = self.graph == "worked" and not self.seed
        return {name: getattr(self, name) or worked * is_worked for name, worked in _WORKED.items()}

    def weights(self, name: str) -> Array | None:
        """``w0`` or ``w1``. None leaves them to the seed."""
        return _matrix(text) if (text := self.typed_weights()[name]) else None

    def generator_parameters(self) -> GeneratorOptions:
        size = self.size or GENERATORS[self.graph].size
        return GeneratorOptions(size, self.degree, self.homophily, self.noise, self.bridge, self.graph_seed)


def describe_validation_error(error: ValidationError) -> str:
    """The first fault, with where it is."""
    fault = error.errors()[0]
    where = " → ".join(str(part + 1 if isinstance(part, int) else part)[:40] for part in fault["loc"])
    cause = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"]
    return f"{where}: {cause}".removeprefix(": ")
