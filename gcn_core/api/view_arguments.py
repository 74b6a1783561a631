"""Turns the arguments of `view` into a scene, or into an error that says what is wrong with them."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from gcn_core.api.graphs import as_graph, load_graph
from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS, missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.splits import parse_split_rule
from gcn_core.learning.tasks.task import requested_rule
from gcn_core.lessons.catalogue import PAGE_SETTINGS, PAGES, Settings, resolve_moved_view, view_needs
from gcn_core.lessons.common.settings import OWN, matrix_text
from gcn_core.lessons.limits.pairs import SIDEBAR
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.state.scenes import Scene
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, unknown_choice_error

#: These settings hold a node's name.
_NODE_SETTINGS = ("node", "sender", "centre", "partner", "shortcut_from", "shortcut_to")
#: The setting that each of the arguments of `train` stands for, where their names differ.
_ALIASES = {"self_loops": "loops"}
_TRAINING_ALIASES = {"remedy": "train_remedy"}
#: Likewise for a page's views that train nothing.
_PAGE_ALIASES = {
    "depth": {"layers": "depth", "hidden": "width"},
    "limits": {"layers": "squash_layers"},
    "message-passing": {"layers": "hops"},
    "model": {"learning_rate": "rate"},
}
_MAX_LISTED_NODES = 8
_MAX_QUOTED_LENGTH = 60


def read_arguments(page: str, graph: Any, arguments: Mapping[str, Any]) -> tuple[Scene, list[str]]:
    """Return the scene that the arguments of `view` describe, and a notice for each that has no effect."""
    given = {name: value for name, value in arguments.items() if value is not None}
    _check_page_and_view(page, given.get("view"))
    if callable(given.get("model")):
        raise ExplorerError(
            _("A view takes the name of one of our models. To see your own, use inspect or train.")
        )
    given = _implied_settings(page, graph, given) | given
    graph_settings, own = _read_graph(page, graph, given)

    # Which setting an alias stands for depends on whether the view trains, and no alias decides that.
    plain = {name: value for name, value in given.items() if name in Settings.model_fields}
    settings = _with_arguments(graph_settings, plain, aliases={})
    trains = view_needs(page, resolve_moved_view(page, settings)).training is not None
    aliases = _ALIASES | (_TRAINING_ALIASES if trains else _PAGE_ALIASES.get(page, {}))
    effective_names = _effective_names(page, trains, aliases)
    _check_names(given, aliases, effective_names)

    scene = Scene(page, _with_arguments(graph_settings, given, aliases), own)
    if own is not None or "split" in given:
        # The labels are split as `train` splits them.
        rule = requested_rule(scene.context().graph, given.get("split"))
        scene = replace(scene, settings=scene.settings.with_changes({"split": rule}))
    problem = (
        scene.settings.remedy_problem() or scene.settings.model_problem() or scene.settings.sampling_problem()
    )
    if trains and problem:
        raise ExplorerError(problem)
    notices = [_("{name} has no effect on this view.", name=n) for n in given if n not in effective_names]
    if graph is not None and not view_needs(page, scene.settings).graph:
        notices.append(_("This view brings its own graphs, so yours is not used."))
    return _with_nodes(scene, given, by_index=_has_numbered_nodes(graph)), notices


def _check_page_and_view(page: object, view: object) -> None:
    if not isinstance(page, str) or page not in PAGES:
        raise unknown_choice_error("page", page, PAGES)
    if view is not None and view not in [*PAGES[page].views, *PAGES[page].moved_views]:
        raise unknown_choice_error("view", view, PAGES[page].views)


def _implied_settings(page: str, graph: Any, given: Mapping[str, Any]) -> dict[str, str]:
    """Return the settings without which a given graph or model would not be shown."""
    if page == "depth" and "model" in given:
        return {"source": "trained"}
    if page == "limits" and given.get("view") == "apart" and graph is not None:
        return {"pair": SIDEBAR}
    return {}


def _read_graph(page: str, graph: Any, given: Mapping[str, Any]) -> tuple[dict[str, Any], Graph | None]:
    """Return the settings that choose the graph, and the graph itself unless it is a built-in one."""
    if graph is None:
        # The example's selection must not be mixed with the user's.
        dropped = _NODE_SETTINGS if given.keys() & _NODE_SETTINGS else ()
        return {name: value for name, value in PAGES[page].example.items() if name not in dropped}, None
    if isinstance(graph, str) and graph in DATASETS:
        if missing_download(graph):
            load_graph(graph)  # This downloads it.
        return {"graph": graph}, None
    own = load_graph(graph) if isinstance(graph, str | Path) else as_graph(graph)
    return {"graph": OWN}, own


def _effective_names(page: str, trains: bool, aliases: Mapping[str, str]) -> list[str]:
    """Return the names of the arguments that the page reads."""
    if page == "experiments":
        return ["view", "figures"]
    names = {*PAGE_SETTINGS[page].model_fields, *aliases}
    if trains:
        names.update(TrainSettings.model_fields)
    return sorted(names - {"graph"})


def _check_names(given: Mapping[str, Any], aliases: Mapping[str, str], choices: list[str]) -> None:
    for name in given:
        if name not in Settings.model_fields and name not in aliases:
            raise unknown_choice_error("setting", name, choices)
        if aliases.get(name) in given:
            raise ExplorerError(
                _("{name} and {other} are the same setting. Give only one.", name=name, other=aliases[name])
            )


def _with_arguments(
    start: Mapping[str, Any], given: Mapping[str, Any], aliases: Mapping[str, str]
) -> Settings:
    """Return the settings with all arguments but the nodes. An error names an argument as it was given."""
    changes = dict(start)
    for name, value in given.items():
        if name in _NODE_SETTINGS:
            continue
        field = aliases.get(name, name)
        try:
            changes[field] = _as_in_a_link(field, value)
            Settings().with_changes({field: changes[field]})
        except (TypeError, ValueError) as error:
            message = _(
                "{name}={value} cannot be used: {cause}",
                name=name,
                value=shorten(repr(value), _MAX_QUOTED_LENGTH),
                cause=str(error).removeprefix(f"{field}: "),
            )
            raise ExplorerError(message) from None
    return Settings().with_changes(changes)


def _as_in_a_link(field: str, value: Any) -> Any:
    """Convert the Python values that a setting stores in another form."""
    if isinstance(value, str):
        return (value,) if field == "figures" else value
    if field == "split":
        return parse_split_rule(value)
    if field in ("w0", "w1"):
        return matrix_text(np.atleast_2d(np.asarray(value, dtype=float)))
    return value


def _has_numbered_nodes(graph: Any) -> bool:
    """Return whether the argument is a PyG object, whose nodes go by their indices."""
    return not isinstance(graph, Graph | nx.Graph | str | Path | None)


def _with_nodes(scene: Scene, given: Mapping[str, Any], by_index: bool) -> Scene:
    """Return the scene with the nodes that the arguments choose."""
    nodes = {name: given[name] for name in _NODE_SETTINGS if name in given}
    if not nodes:
        return scene
    ids = scene.context().graph.ids
    names = {setting: _node_name(setting, node, ids, by_index) for setting, node in nodes.items()}
    return replace(scene, settings=scene.settings.with_changes(names))


def _node_name(setting: str, node: Any, ids: tuple[str, ...], by_index: bool) -> str:
    if by_index and hasattr(node, "__index__") and 0 <= operator.index(node) < len(ids):
        return ids[operator.index(node)]
    if str(node) in ids:
        return str(node)
    listed = list(ids) if len(ids) <= _MAX_LISTED_NODES else [*ids[: _MAX_LISTED_NODES - 1], "…", ids[-1]]
    raise unknown_choice_error(setting, node, listed)
