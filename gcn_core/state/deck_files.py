"""Read and write a deck as a JSON file."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, Field, ValidationError, field_validator

from gcn_core.errors import ExplorerError
from gcn_core.files.graph_files import node_link_document
from gcn_core.files.nesting import check_json_nesting
from gcn_core.files.pictures import Picture, read_stored_picture
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.graphs.graph import Graph, graph_cache_key
from gcn_core.lessons.catalogue import PAGES, Settings, migrate_saved_settings
from gcn_core.lessons.common.settings import OWN, describe_validation_error, one_of
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.packing import Coordinate, StrictModel, positions_array, read_graph_document
from gcn_core.state.scenes import MARKDOWN_FIELDS, MAX_SCENES, TEXT_PAGE, Deck, Scene
from gcn_core.text.characters import escape_surrogates
from gcn_core.text.markdown import escape_markdown
from gcn_core.text.translation import _, join_sentences

DECK_FORMAT = "gcn-explorer-deck"
#: Decks are always written in this version. The earlier ones are still read.
DECK_VERSION = 3
#: Before this version, all text was plain.
_FIRST_MARKDOWN_VERSION = 3
_MAX_MEGABYTES = MAX_BYTES // 2**20


class _PictureRecord(StrictModel):
    data: Base64Bytes
    description: str = ""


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
    picture: _PictureRecord | None = None

    @field_validator("settings", mode="before")
    @classmethod
    def _migrate_settings(cls, values: Any) -> Any:
        return migrate_saved_settings(values) if isinstance(values, dict) else values


class _DeckRecord(StrictModel):
    format: Literal["gcn-explorer-deck"]
    version: Literal[1, 2, 3]
    title: str
    scenes: list[_SceneRecord] = Field(max_length=MAX_SCENES)
    graphs: dict[str, dict[str, Any]] = Field(default_factory=dict)


def write_deck(deck: Deck) -> str:
    """Return the file to hand out, which holds only those of the user's data that its scenes use."""
    shared_scenes = tuple(scene.for_sharing() for scene in deck.scenes)
    return write_full_deck(replace(deck, scenes=shared_scenes))


def write_full_deck(deck: Deck) -> str:
    """Return the deck as JSON, with all that its scenes hold.

    Every setting is written, so that a later change of defaults cannot change a saved scene. A graph that
    several scenes share is written once.
    """
    graphs = {graph_cache_key(scene.own): scene.own for scene in deck.scenes if scene.own is not None}
    graph_numbers = {cache_key: str(number) for number, cache_key in enumerate(graphs, start=1)}
    is_course = any(scene.task for scene in deck.scenes)
    scenes = [_scene_document(scene, graph_numbers, with_id=is_course) for scene in deck.scenes]
    document = {
        "format": DECK_FORMAT,
        "version": DECK_VERSION,
        "title": deck.title,
        "scenes": scenes,
        "graphs": {graph_numbers[key]: node_link_document(graph) for key, graph in graphs.items()},
    }
    text = json.dumps(document, ensure_ascii=False)
    if len(text.encode()) > MAX_BYTES:
        raise ExplorerError(
            _("With its graphs this deck would pass the limit of {limit} MB.", limit=_MAX_MEGABYTES)
        )
    return text


def read_deck(data: bytes) -> Deck:
    """Return the deck in a file of any released version, or raise `ExplorerError` with what is wrong."""
    document = _parse_document(data)
    try:
        record = _DeckRecord.model_validate(document)
        graphs = {key: read_graph_document(graph) for key, graph in record.graphs.items()}
        scenes = [_read_scene(scene, graphs) for scene in record.scenes]
        if record.version < _FIRST_MARKDOWN_VERSION:
            scenes = [_with_text_escaped(scene) for scene in scenes]
        return Deck(record.title, tuple(scenes))
    except ValidationError as error:
        cause = describe_validation_error(error)
    except ExplorerError as error:
        cause = str(error)
    raise ExplorerError(join_sentences(_("This deck is damaged."), cause))


def _parse_document(data: bytes) -> dict[str, Any]:
    """Parse the JSON, and check that it is a deck of a version that this release can read."""
    if len(data) > MAX_BYTES:
        raise ExplorerError(_("This file is larger than the limit of {limit} MB.", limit=_MAX_MEGABYTES))
    check_json_nesting(data)
    try:
        document = json.loads(data)
    except ValueError as error:
        raise ExplorerError(_("This is not a deck: it is not valid JSON ({detail}).", detail=error)) from None
    if not isinstance(document, dict) or document.get("format") != DECK_FORMAT:
        raise ExplorerError(
            _("This is not a GCN Explorer deck. A graph file is opened on the page “Your graph”.")
        )
    version = document.get("version")
    if isinstance(version, int) and version > DECK_VERSION:
        raise ExplorerError(
            _("This deck is in format {version}, from a newer GCN Explorer. Please upgrade.", version=version)
        )
    return document


def _scene_document(scene: Scene, graph_numbers: Mapping[Any, str], with_id: bool) -> dict[str, Any]:
    plain_fields = ("title", "notes", "page", "question", "text", "task", "afterword")
    document = {name: getattr(scene, name) for name in plain_fields}
    if with_id:
        document["id"] = scene.id
    if scene.picture:
        document["picture"] = {"data": scene.picture.base64, "description": scene.picture.description}
    settings = scene.settings.model_dump()
    if scene.own is None and settings["graph"] == OWN:
        # The scene came from a link whose graph was missing, so it shows the default graph.
        settings["graph"] = Settings().graph
    return document | {
        "reveal": dict(scene.reveal),
        "settings": settings,
        "own": None if scene.own is None else graph_numbers[graph_cache_key(scene.own)],
        "positions": None if scene.positions is None else scene.positions.tolist(),
    }


def _read_scene(record: _SceneRecord, graphs: dict[str, Graph]) -> Scene:
    own = graphs.get(record.own or "")
    answer_settings = record.settings.with_changes(record.reveal)
    if own is None and OWN in (record.settings.graph, answer_settings.graph):
        raise ExplorerError(_("The graph of the scene “{title}” is missing.", title=record.title))
    other_fields = record.model_dump(exclude={"page", "settings", "own", "positions", "picture"})
    positions = positions_array(record.positions, own)
    picture = _read_picture(record.picture)
    return Scene(record.page, record.settings, own, positions, picture=picture, **other_fields)


def _read_picture(record: _PictureRecord | None) -> Picture | None:
    if record is None:
        return None
    return read_stored_picture(record.data, escape_surrogates(record.description))


def _with_text_escaped(scene: Scene) -> Scene:
    """Return a scene of plain text as one whose Markdown reads the same."""
    texts: dict[str, Any] = {name: escape_markdown(getattr(scene, name)) for name in MARKDOWN_FIELDS}
    return replace(scene, **texts)
