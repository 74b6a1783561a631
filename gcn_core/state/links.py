"""A scene as the query of an address."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.lessons.catalogue import PAGES, Settings, migrate_saved_settings
from gcn_core.lessons.common.settings import OWN
from gcn_core.state.packing import MAX_LINK_LENGTH, pack_drawing, unpack_drawing
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _, join_sentences


def link_query(scene: Scene) -> str | None:
    """The part of a link after "?", with only what the scene uses. None if the graph is too big for one."""
    return full_query(scene.for_sharing())


def full_query(scene: Scene) -> str | None:
    """As `link_query`, but with all that the scene has. It is for the tab's own memory."""
    values = scene.settings.model_dump(exclude_defaults=True)
    if scene.page in PAGES and PAGES[scene.page].example:  # or a bare address would open that
        values = {"graph": scene.settings.graph} | values
    if scene.settings.graph == OWN:  # or it would pass for a link from before that setting
        values["split"] = scene.settings.split
    query = {key: ",".join(map(str, v)) if isinstance(v, tuple) else str(v) for key, v in values.items()}
    query |= {key: str(value).lower() for key, value in values.items() if isinstance(value, bool)}
    if scene.own is not None or scene.positions is not None:
        if scene.own is not None and scene.own.adjacency.nnz + scene.own.inputs.nnz > MAX_LINK_LENGTH:
            return None
        try:
            query["drawing"] = pack_drawing(scene.own, scene.positions)
        except TooLargeError:
            return None
    text = urlencode(query)
    return text if len(text) <= MAX_LINK_LENGTH else None


def is_bare_query(query: Mapping[str, str]) -> bool:
    """Only such an address opens on a page's example. In any other, what is left out has its default."""
    return not query.keys() & {*Settings.model_fields, "drawing"}


def read_link(page: str, query: Mapping[str, str]) -> tuple[Scene, list[str]]:
    """The scene, and what in the link had to be ignored. Keys that are no setting are not ours to judge."""
    values: dict[str, Any] = {}
    problems = []
    for key in (key for key in Settings.model_fields if key in query):
        value = (
            [part for part in query[key].split(",") if part] if key in ("strip", "figures") else query[key]
        )
        try:
            Settings().with_changes({key: value})
            values[key] = value
        except ExplorerError as error:
            problems.append(join_sentences(_("Part of the link was ignored."), str(error)))
    if values.get("graph") == OWN and query.keys() & {"drawing", "entry"}:
        values = migrate_saved_settings(values)
    if page in PAGES and is_bare_query(query):
        values = PAGES[page].example
    if problem := Settings().with_changes(values).remedy_problem():
        problems.append(join_sentences(_("Part of the link was ignored."), problem))
        del values["train_remedy"]
    own = positions = None
    if "drawing" in query:
        try:
            own, positions = unpack_drawing(query["drawing"])
        except ExplorerError as error:
            problems.append(str(error))
    return Scene(page, Settings().with_changes(values), own, positions), problems
