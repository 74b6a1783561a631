"""Convert a scene to and from the query string of a link."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.lessons.catalogue import PAGES, Settings, migrate_saved_settings
from gcn_core.lessons.common.settings import OWN
from gcn_core.state.packing import MAX_LINK_LENGTH, pack_drawing, unpack_drawing
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _, join_sentences

#: A link writes these settings as lists with commas.
_LIST_SETTINGS = ("strip", "figures", "labelled", "without_edges", "without_features", "new_edges")


def link_query(scene: Scene) -> str | None:
    """Return the part of a link after "?", with only those of the user's data that the scene uses.

    It is None if the graph is too big for a link.
    """
    return full_query(scene.for_sharing())


def full_query(scene: Scene) -> str | None:
    """Return a query like `link_query`, but with all that the scene holds. It is for a tab's snapshot."""
    values = scene.settings.model_dump(exclude_defaults=True)
    if scene.page in PAGES and PAGES[scene.page].example:
        # Without any setting, the address would open the page's example.
        values = {"graph": scene.settings.graph} | values
    if scene.settings.graph == OWN:
        # Without a split, the link would pass for one from before that setting existed.
        values["split"] = scene.settings.split
    query = {name: _format_value(value) for name, value in values.items()}

    if scene.own is not None and scene.own.adjacency.nnz + scene.own.inputs.nnz > MAX_LINK_LENGTH:
        return None
    if scene.own is not None or scene.positions is not None:
        try:
            query["drawing"] = pack_drawing(scene.own, scene.positions)
        except TooLargeError:
            return None
    text = urlencode(query)
    return text if len(text) <= MAX_LINK_LENGTH else None


def is_bare_query(query: Mapping[str, str]) -> bool:
    """Return whether the query has no setting and no drawing.

    Only such an address opens a page's example. In any other, a setting that is left out has its default.
    """
    return query.keys().isdisjoint({*Settings.model_fields, "drawing"})


def read_link(page: str, query: Mapping[str, str]) -> tuple[Scene, list[str]]:
    """Return a link's scene, and a message for each part of the link that had to be ignored.

    Keys that name no setting are ignored silently, since other software may have added them.
    """
    values, problems = _read_settings(query)
    if values.get("graph") == OWN and ("drawing" in query or "entry" in query):
        values = migrate_saved_settings(values)
    if page in PAGES and is_bare_query(query):
        values = PAGES[page].example
    requested = Settings().with_changes(values)
    remedy_problem = requested.remedy_problem()
    if remedy_problem:
        problems.append(_describe_ignored(remedy_problem))
        del values["train_remedy"]
    model_problem = requested.model_problem()
    if model_problem:
        problems.append(_describe_ignored(model_problem))
        del values["model"]
    sampling_problem = requested.sampling_problem()
    if sampling_problem:
        problems.append(_describe_ignored(sampling_problem))
        del values["fan_out"]

    own = None
    positions = None
    if "drawing" in query:
        try:
            own, positions = unpack_drawing(query["drawing"])
        except ExplorerError as error:
            problems.append(str(error))
    return Scene(page, Settings().with_changes(values), own, positions), problems


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value)


def _read_settings(query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """Return the query's valid settings, and a message for each invalid one."""
    values: dict[str, Any] = {}
    problems = []
    for name in Settings.model_fields:
        if name not in query:
            continue
        value: str | list[str] = query[name]
        if name in _LIST_SETTINGS:
            value = [part for part in query[name].split(",") if part]
        try:
            Settings().with_changes({name: value})
        except ExplorerError as error:
            problems.append(_describe_ignored(str(error)))
        else:
            values[name] = value
    return values, problems


def _describe_ignored(reason: str) -> str:
    return join_sentences(_("Part of the link was ignored."), reason)
