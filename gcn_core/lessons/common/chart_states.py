"""What the user has done to a view's charts in the browser: curves switched off in a legend, and a zoom.

The setting ``chart_states`` holds that as JSON, so links, decks and exports keep it.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from gcn_core.figures.builder import PlotlyDict

_MAX_CHARTS = 12
_MAX_LEGEND_ENTRIES = 64
_MAX_AXES = 64
#: Plotly gives a trace this ``legendrank`` unless it has its own.
_DEFAULT_RANK = 1000

_EntryId = Annotated[str, Field(pattern=r"^[0-9]{1,4}\.[0-9]{1,3}$")]
_AxisName = Annotated[str, Field(pattern=r"^[xy]axis[0-9]{0,3}$")]
_AxisEnd = Annotated[float, Field(ge=-1e300, le=1e300)]


class ChartState(BaseModel):
    """How one chart differs from the way in which its builder drew it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    #: The legend's entries that are switched off, as `legend_entries` calls them. None leaves them as built.
    hidden: tuple[_EntryId, ...] | None = Field(None, max_length=_MAX_LEGEND_ENTRIES)
    #: The ends of each axis that has been zoomed.
    zoom: dict[_AxisName, tuple[_AxisEnd, _AxisEnd]] = Field(default_factory=dict, max_length=_MAX_AXES)


_ChartName = Annotated[str, Field(max_length=40)]
_STATES: TypeAdapter[dict[str, ChartState]] = TypeAdapter(
    Annotated[dict[_ChartName, ChartState], Field(max_length=_MAX_CHARTS)]
)


def read_chart_states(text: str) -> dict[str, ChartState]:
    """Return the states in the setting's text, by the charts' names. Other text raises `ValueError`."""
    return _STATES.validate_json(text or "{}")


def write_chart_states(states: Mapping[str, ChartState]) -> str:
    """Return the setting's text, which is empty if no chart has been changed.

    >>> write_chart_states({"training": ChartState(hidden=("1.0",)), "network": ChartState()})
    '{"training":{"hidden":["1.0"]}}'
    """
    changed = {name: state for name, state in sorted(states.items()) if state != ChartState()}
    return _STATES.dump_json(changed, exclude_defaults=True).decode() if changed else ""


def legend_entries(figure: PlotlyDict) -> dict[str, list[int]]:
    """Return the traces that each entry of the legend switches, by an id for the entry.

    The id is the entry's rank, and its position among the entries of that rank. Unlike its name, that is the
    same in every language and holds none of the user's data. A run keeps its rank when others come and go.
    """
    traces = figure["data"]
    n_of_rank: Counter[int] = Counter()
    entries = {}
    for number, trace in enumerate(traces):
        if not trace.get("showlegend") or trace.get("visible") is False:
            continue
        rank = trace.get("legendrank", _DEFAULT_RANK)
        group = trace.get("legendgroup")
        members = [i for i, other in enumerate(traces) if group and other.get("legendgroup") == group]
        entries[f"{rank}.{n_of_rank[rank]}"] = members or [number]
        n_of_rank[rank] += 1
    return entries


def hidden_entries(figure: PlotlyDict, hidden_traces: Collection[int]) -> tuple[str, ...]:
    """Return the ids of the legend's entries that these traces belong to."""
    entries = legend_entries(figure)
    return tuple(entry for entry, traces in entries.items() if traces[0] in hidden_traces)


def apply_chart_state(figure: PlotlyDict, state: ChartState) -> None:
    """Change a figure in place. Entries and axes that it does not have are ignored.

    ``layout.meta.unzoomed`` then has the range that each zoomed axis had before.
    """
    if state.hidden is not None:
        for entry, traces in legend_entries(figure).items():
            for number in traces:
                figure["data"][number]["visible"] = "legendonly" if entry in state.hidden else True
    layout = figure["layout"]
    for name, (start, end) in state.zoom.items():
        if name in layout and start != end:
            layout["meta"].setdefault("unzoomed", {})[name] = layout[name].get("range")
            layout[name] |= {"range": [start, end], "autorange": False}


def zoomed_ranges(figure: PlotlyDict) -> dict[str, list[float]]:
    """Return the ends of each axis that `apply_chart_state` has zoomed."""
    layout = figure["layout"]
    return {name: layout[name]["range"] for name in layout["meta"].get("unzoomed", ())}
