"""The settings that hold on every page. Each lesson adds its own to these."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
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
from gcn_core.lessons.common.chart_states import read_chart_states, write_chart_states
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.translation import _, join_with_commas

#: The value of the setting ``graph`` that stands for a graph which the user drew or loaded.
OWN = "own"
#: Marks a setting that says which frame of an animation is showing.
FRAME = object()
MAX_SEED = 999_999
_MAX_WEIGHT_COLUMNS = 200
_MAX_WEIGHT = 1e100
_MAX_QUOTED_KEY_LENGTH = 40


@dataclass(frozen=True)
class ResetBy:
    """Marks a setting that goes back to its default when the setting ``name`` changes."""

    name: str


def one_of(table: Collection[str]) -> AfterValidator:
    """Return a validator that accepts None and the names in ``table``."""

    return AfterValidator(lambda value: check_choice(value, table))


def check_choice(value: str | None, table: Collection[str]) -> str | None:
    """Return a value that is None or one of the names in ``table``. Any other raises `ValueError`."""
    if value is not None and value not in table:
        raise ValueError(_("choose from {all}", all=join_with_commas(table)))
    return value


Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
_RESET_BY_GRAPH = ResetBy("graph")
#: The weights that the graph ``worked`` has with seed 0.
_WORKED_WEIGHTS = {"w0": "1,-1;0,1", "w1": "1,0;-1,1"}


def matrix_text(values: Array) -> str:
    """Write a matrix in the form that the settings ``w0`` and ``w1`` store.

    >>> matrix_text(np.array([[1, -0.5], [0, 1 / 3]]))
    '1,-0.5;0,0.333333'
    """
    return ";".join(_row_text(row) for row in values.tolist())


def _row_text(row: list[float]) -> str:
    # Adding 0.0 turns a negative zero into a plain one.
    return ",".join(f"{value + 0.0:.6g}" for value in row)


def _parse_matrix(text: str) -> Array:
    return np.array([row.split(",") for row in text.split(";")], dtype=float)


def _is_usable_matrix(text: str) -> bool:
    try:
        values = _parse_matrix(text)
    except ValueError:
        return False
    return values.shape[1] <= _MAX_WEIGHT_COLUMNS and bool((abs(values) < _MAX_WEIGHT).all())


def _check_weights(text: str) -> str:
    if text and not _is_usable_matrix(text):
        raise ValueError(_("write a matrix as in 1,0;0,1"))
    return text


_TypedWeights = Annotated[
    str, Field(max_length=20_000), AfterValidator(_check_weights), _RESET_BY_GRAPH, ResetBy("seed")
]


def _normalise_chart_states(text: str) -> str:
    try:
        return write_chart_states(read_chart_states(text))
    except ValidationError as error:
        raise ValueError(describe_validation_error(error)) from None


_ChartStates = Annotated[
    str, Field(max_length=20_000), AfterValidator(_normalise_chart_states), ResetBy("view"), _RESET_BY_GRAPH
]


@cache
def _marked_fields(settings_class: type[BaseModel], mark: object) -> tuple[str, ...]:
    return tuple(name for name, field in settings_class.model_fields.items() if mark in field.metadata)


class CommonSettings(BaseModel):
    """The graph, its operator, the view and the selection. The settings of every lesson extend this."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    graph: Annotated[str, one_of([*DATASETS, OWN])] = "karate"
    norm: Annotated[str, one_of(NORMALISATIONS)] = "sym"
    loops: bool = True
    view: str = Field("", max_length=40)
    #: The names of the figures that a talk shows; see ``View.for_projector``.
    figures: Annotated[tuple[Annotated[str, Field(max_length=40)], ...], ResetBy("view")] = Field(
        (), max_length=12
    )
    #: The curves that are switched off in legends, and any zoom; see ``chart_states.py``.
    chart_states: _ChartStates = ""
    features: Annotated[str, one_of(FEATURES), _RESET_BY_GRAPH] = "own"
    communities: Annotated[bool, _RESET_BY_GRAPH] = False
    #: How the labels are shared among training, validation and testing; see ``graphs/splits.py``.
    split: Annotated[str, Field(max_length=80), AfterValidator(parse_split_rule)] = AUTOMATIC
    graph_seed: Seed = 0
    seed: Seed = 0
    activation: Annotated[str, one_of(ACTIVATIONS)] = "relu"
    #: The weights of the first and second layer, where they have been typed.
    w0: _TypedWeights = ""
    w1: _TypedWeights = ""

    # These are the options of a generated graph.
    size: Annotated[int | None, _RESET_BY_GRAPH] = Field(None, ge=3, le=2000)
    degree: int = Field(3, ge=1, le=12)
    homophily: float = Field(0.9, ge=0, le=1)
    noise: float = Field(1.0, ge=0, le=3)
    bridge: bool = True

    # The selection is a node, with a sender for a cell of Â or a column for a cell of ÂH.
    node: Annotated[str, _RESET_BY_GRAPH] = ""
    sender: Annotated[str, _RESET_BY_GRAPH] = ""
    column: Annotated[int | None, _RESET_BY_GRAPH] = Field(None, ge=0, le=99)
    centre: Annotated[str, _RESET_BY_GRAPH] = ""
    hops: int = Field(2, ge=1, le=3)

    @classmethod
    def fields_marked(cls, mark: object) -> set[str]:
        """Return the names of the settings that are annotated with ``mark``, such as `FRAME`."""
        return set(_marked_fields(cls, mark))

    @classmethod
    def display_fields(cls) -> set[str]:
        """Return the names of the settings that choose what is seen of a result, and change no result."""
        return cls.fields_marked(FRAME) | {"figures", "chart_states"}

    def with_changes(self, changes: Mapping[str, Any]) -> Self:
        """Return a validated copy with these values, which may be text as in a link.

        Settings that are marked `ResetBy` one of the changed ones go back to their defaults. An invalid value
        raises an `ExplorerError`.
        """
        to_reset: set[str] = set()
        for name, value in changes.items():
            if value != getattr(self, name, None):
                to_reset |= self.fields_marked(ResetBy(name))
        try:
            return self.model_validate(self.model_dump(exclude=to_reset) | dict(changes))
        except ValidationError as error:
            raise ExplorerError(describe_validation_error(error)) from None

    @property
    def split_rule(self) -> str:
        """The split rule in use. By default, a built-in graph is split as it is in the stored results."""
        if self.split == AUTOMATIC and self.graph != OWN:
            return FIFTH
        return self.split

    def shows_figure(self, *names: str) -> bool:
        """Return whether any of these figures is shown, and so needs room. A talk may show only some."""
        return not self.figures or any(name in self.figures for name in names)

    def typed_weights(self) -> dict[str, str]:
        """Return ``w0`` and ``w1`` as text. The worked example has defaults; any other graph has none."""
        typed = {"w0": self.w0, "w1": self.w1}
        if self.graph == "worked" and self.seed == 0:
            return {name: text or _WORKED_WEIGHTS[name] for name, text in typed.items()}
        return typed

    def weights(self, name: str) -> Array | None:
        """Return ``w0`` or ``w1`` as a matrix, or None if those weights are to be drawn from the seed."""
        text = self.typed_weights()[name]
        return _parse_matrix(text) if text else None

    def generator_parameters(self) -> GeneratorOptions:
        """Return the options for the chosen graph, which must be a generated one."""
        size = self.size or GENERATORS[self.graph].size
        return GeneratorOptions(size, self.degree, self.homophily, self.noise, self.bridge, self.graph_seed)


def describe_validation_error(error: ValidationError) -> str:
    """Describe the first fault that pydantic has found, after the path that leads to it."""
    fault = error.errors()[0]
    path = " → ".join(_path_step(step) for step in fault["loc"])
    cause = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"]
    return f"{path}: {cause}".removeprefix(": ")


def _path_step(step: int | str) -> str:
    """Write a position in a list, counted from 1, or the start of a key."""
    if isinstance(step, int):
        return str(step + 1)
    return step[:_MAX_QUOTED_KEY_LENGTH]
