"""A deck as a JSON file."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, field_validator

from gcn_core.errors import ExplorerError
from gcn_core.files.graph_files import node_link_document
from gcn_core.files.nesting import check_json_nesting
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.graphs.graph import Graph, graph_cache_key
from gcn_core.lessons.catalogue import PAGES, Settings, migrate_saved_settings
from gcn_core.lessons.common.settings import OWN, describe_validation_error, one_of
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.packing import Coordinate, StrictModel, checked_positions, read_graph_document
from gcn_core.state.scenes import MAX_SCENES, TEXT_PAGE, Deck, Scene
from gcn_core.text.translation import _, join_sentences

DECK_FORMAT = "gcn-explorer-deck"
DECK_VERSION = 2
#: What version 2 has added to a scene. A deck without them is written as version 1.
_ADDED = ("text", "task", "afterword")


class _SceneRecord(StrictModel):
    title: str = ""
    notes: str = ""
    page: Annotated[str, one_of([*PAGES, TEXT_PAGE])]
    settings: Settings
    own: str | None = None
    positions: list[tuple[Coordinate, Coordinate]] | None = None
    question: str = ""
    reveal: dict[str, Any] = Field(default_factory=dict)
    text: str = ""
    task: Annotated[str, one_of(["", *TASKS])] = ""
    afterword: str = ""
    id: str = Field("", max_length=80)

    @field_validator("settings", mode="before")
    @classmethod
    def _migrated(cls, values: Any) -> Any:
        return migrate_saved_settings(values) if isinstance(values, dict) else values


class _DeckRecord(StrictModel):
    format: Literal["gcn-explorer-deck"]
    version: Literal[1, 2]
    title: str
    scenes: list[_SceneRecord] = Field(max_length=MAX_SCENES)
    graphs: dict[str, dict[str, Any]] = Field(default_factory=dict)


def write_deck(deck: Deck) -> str:
    """The file to hand out. It holds only what its scenes use."""
    return write_full_deck(replace(deck, scenes=tuple(scene.for_sharing() for scene in deck.scenes)))


def write_full_deck(deck: Deck) -> str:
    """Every setting is written, so that a later change of defaults cannot change a saved scene."""
    owns = {graph_cache_key(scene.own): scene.own for scene in deck.scenes if scene.own is not None}
    keys = {key: str(number) for number, key in enumerate(owns, 1)}
    is_course = any(scene.task for scene in deck.scenes)
    scenes = [_scene_document(scene, keys, is_course) for scene in deck.scenes]
    graphs = {keys[key]: node_link_document(graph) for key, graph in owns.items()}
    is_first = all(each["page"] in PAGES and not each.keys() & _ADDED for each in scenes)
    version = 1 if is_first else DECK_VERSION
    record = {"format": DECK_FORMAT, "version": version, "title": deck.title, "scenes": scenes}
    text = json.dumps(record | {"graphs": graphs}, ensure_ascii=False)
    if len(text.encode()) > MAX_BYTES:
        raise ExplorerError(
            _("With its graphs this deck would pass the limit of {limit} MB.", limit=MAX_BYTES // 2**20)
        )
    return text


def read_deck(data: bytes) -> Deck:
    if len(data) > MAX_BYTES:
        raise ExplorerError(_("This file is larger than the limit of {limit} MB.", limit=MAX_BYTES // 2**20))
    check_json_nesting(data)
    try:
        document = json.loads(data)
    except ValueError as error:
        raise ExplorerError(_("This is not a deck: it is not valid JSON ({detail}).", detail=error)) from None
    if not isinstance(document, dict) or document.get("format") != DECK_FORMAT:
        raise ExplorerError(_("This is not a GCN Explorer deck. A graph file is opened on the Graph page."))
    if isinstance(version := document.get("version"), int) and version > DECK_VERSION:
        raise ExplorerError(
            _("This deck is in format {version}, from a newer GCN Explorer. Please upgrade.", version=version)
        )
    try:
        record = _DeckRecord.model_validate(document)
        graphs = {key: read_graph_document(graph) for key, graph in record.graphs.items()}
        return Deck(record.title, tuple(_scene(each, graphs) for each in record.scenes))
    except (ValidationError, ExplorerError) as error:
        cause = describe_validation_error(error) if isinstance(error, ValidationError) else str(error)
        raise ExplorerError(join_sentences(_("This deck is damaged."), cause)) from None


def _scene_document(scene: Scene, graph_keys: Mapping[Any, str], with_id: bool) -> dict[str, Any]:
    document = {key: getattr(scene, key) for key in ("title", "notes", "page", "question")}
    document |= {key: getattr(scene, key) for key in _ADDED if getattr(scene, key)}
    if with_id:
        document["id"] = scene.id
    settings = scene.settings.model_dump()
    if scene.own is None and settings["graph"] == OWN:
        # The graph of a link was missing, and the default one stood in for it.
        settings["graph"] = Settings().graph
    return document | {
        "reveal": dict(scene.reveal),
        "settings": settings,
        "own": None if scene.own is None else graph_keys[graph_cache_key(scene.own)],
        "positions": None if scene.positions is None else scene.positions.tolist(),
    }


def _scene(record: _SceneRecord, graphs: dict[str, Graph]) -> Scene:
    own = graphs.get(record.own or "")
    if OWN in (record.settings.graph, record.settings.with_changes(record.reveal).graph) and own is None:
        raise ExplorerError(_("The graph of the scene “{title}” is missing.", title=record.title))
    words = record.model_dump(exclude={"page", "settings", "own", "positions"})
    return Scene(record.page, record.settings, own, checked_positions(record.positions, own), **words)
