"""The runs on a scene's chart, as what it takes to make them again. A seed decides a run, so that is little.

The setting ``plotted_runs`` holds this as JSON. While it is empty, a chart has only the runs that the other
settings describe, trained to their end.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from gcn_core.figures.theme import RUN_COLOURS

#: A scene holds at most this many runs beside those that its settings describe.
MAX_EARLIER_RUNS = 20
#: The chosen model and its two baselines train together.
_MAX_OWN_RUNS = 3

#: The settings in which the runs of one chart can differ.
RunSetting = Literal[
    "recipe", "model", "layers", "hidden", "learning_rate", "weight_decay", "dropout", "steps",
    "normalise_features", "alpha", "p", "q", "train_remedy", "fan_out", "batch_size", "norm", "loops",
    "pooling", "fold", "seed",
]  # fmt: skip
_Colour = Annotated[int, Field(ge=0, lt=len(RUN_COLOURS))]
_Step = Annotated[int, Field(ge=0, le=10**6)]


class EarlierRun(BaseModel):
    """A run that was made with other settings, on the same graph and task."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    #: Those of the `RunSetting` that differ from their defaults.
    settings: dict[RunSetting, bool | int | float | str] = Field(default_factory=dict)
    #: An index into `RUN_COLOURS`.
    colour: _Colour
    #: The step at which the user stopped it, if they did.
    stopped_at: _Step | None = None
    #: The step at which it was left unfinished, and so untested, if it was.
    paused_at: _Step | None = None


class PlottedRuns(BaseModel):
    """All the runs of a chart."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    #: The colours of the runs that the scene's settings describe. None hides a run's curves.
    colours: tuple[_Colour | None, ...] = Field((), max_length=_MAX_OWN_RUNS)
    #: The step at which the user stopped those runs, if they did.
    stopped_at: _Step | None = None
    #: The other runs that are drawn, oldest first.
    earlier: tuple[EarlierRun, ...] = Field((), max_length=MAX_EARLIER_RUNS)

    @classmethod
    def from_text(cls, text: str) -> "PlottedRuns":
        """Read the setting's text. Any other raises `ValueError`."""
        return cls.model_validate_json(text or "{}")

    @property
    def text(self) -> str:
        """The text for the setting."""
        return "" if self == PlottedRuns() else self.model_dump_json(exclude_defaults=True)

    @property
    def is_plain(self) -> bool:
        """Whether the chart is the one that the other settings give by themselves."""
        has_first_colours = self.colours == tuple(range(len(self.colours)))
        return has_first_colours and self.stopped_at is None and not self.earlier

    def own_colours(self, count: int) -> list[int | None]:
        """Return the colours of the ``count`` runs that the scene's settings describe."""
        taken = {*self.colours, *(run.colour for run in self.earlier)}
        spare = sorted(range(len(RUN_COLOURS)), key=lambda colour: colour in taken)
        return [*self.colours, *spare][:count]
