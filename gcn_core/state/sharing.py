"""What a scene uses of the user's data. Links and deck files carry that and no more.

It follows from the `Needs` that the scene's view declares.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gcn_core.graphs.graph import Graph, graph_cache_key
from gcn_core.lessons.catalogue import Settings, view_needs
from gcn_core.lessons.common.settings import OWN, ResetBy
from gcn_core.runtime.cache import cached
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_with_and, join_with_commas, ngettext

#: The chosen graph, and the settings that may hold the names of its nodes. A frame or a zoom holds none.
_GRAPH_SETTINGS = {"graph"} | (Settings.fields_marked(ResetBy("graph")) - Settings.display_fields())
#: The two graphs that the user has typed on the Limits page.
_OWN_PAIR_SETTINGS = {"left", "right"}
#: The name of the node of a pair that has just been clicked.
_PAIR_SETTINGS = {"held"}
#: The runs on a chart, which may have the names of the user's models.
_TRAINING_SETTINGS = {"plotted_runs"}
#: The line under Share names the features if there are no more than this.
_MAX_NAMED_FEATURES = 6
_MAX_FEATURE_NAME_LENGTH = 20


def unused_settings(page: str, states: Sequence[Settings]) -> dict[str, Any]:
    """Return the settings that can hold the user's data but play no part in a scene, with their defaults.

    ``states`` are the scene's settings, and those of its answer if it has one.
    """
    needs_of_states = [view_needs(page, state) for state in states]
    unused = set()
    if not any(needs.graph for needs in needs_of_states):
        unused |= _GRAPH_SETTINGS
    if not any(needs.own_pair for needs in needs_of_states):
        unused |= _OWN_PAIR_SETTINGS
    if not any(needs.pair for needs in needs_of_states):
        unused |= _PAIR_SETTINGS
    if not any(needs.training for needs in needs_of_states):
        unused |= _TRAINING_SETTINGS
    return {name: Settings.model_fields[name].default for name in unused}


def used_part(graph: Graph, page: str, states: Sequence[Settings]) -> Graph | None:
    """Return the part of the user's graph that a scene uses, or None if no state of the scene shows it.

    The other node columns are removed, and so are features or classes that a setting replaces.
    """
    showing = [state for state in states if state.graph == OWN and view_needs(page, state).graph]
    if not showing:
        return None
    removed: dict[str, Any] = {}
    if graph.attributes:
        removed["attributes"] = {}
    if graph.features is not None and all(state.features != "own" for state in showing):
        removed |= {"features": None, "feature_names": ()}
    if all(state.communities for state in showing):
        removed |= {"labels": None, "classes": (), "split": None, "colours": {}}
    if not removed:
        return graph
    return cached(("used part", graph_cache_key(graph), *removed), lambda: replace(graph, **removed))


def describe_shared(page: str, settings: Settings, graph: Graph | None, as_file: bool) -> str:
    """Describe in one line what a link holds, or with ``as_file`` the file that is offered in its place."""
    if graph is not None and as_file:
        return _(
            "This graph is too big for a link. Hand out this file, which opens on the Teach page. It holds "
            "the settings and your graph: {contents}.",
            contents=_describe_graph(graph),
        )
    if graph is not None:
        return _("This link holds the settings and your graph: {contents}.", contents=_describe_graph(graph))
    if as_file:
        return _("This is too much for a link. Hand out this file, which opens on the Teach page.")
    if view_needs(page, settings).own_pair:
        return _("This link holds the settings and your two graphs.")
    return _("This link holds only settings, and no graph of yours.")


def _describe_graph(graph: Graph) -> str:
    parts = [
        ngettext("{n:,} node's name", "{n:,} nodes' names", graph.n_nodes),
        ngettext("{n:,} edge", "{n:,} edges", graph.n_edges),
    ]
    if graph.features is not None:
        parts.append(_describe_features(graph))
    if graph.classes:
        parts.append(_("the classes"))
    if graph.split is not None and graph.split.any():
        parts.append(_("the training marks"))
    return join_with_and(parts)


def _describe_features(graph: Graph) -> str:
    width = graph.inputs.shape[1]
    if not graph.feature_names or width > _MAX_NAMED_FEATURES:
        return ngettext("{n:,} feature", "{n:,} features", width)
    names = join_with_commas(shorten(name, _MAX_FEATURE_NAME_LENGTH) for name in graph.feature_names)
    return ngettext("{n:,} feature ({names})", "{n:,} features ({names})", width, names=names)
