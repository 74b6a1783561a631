"""Scenes, and the two ways to keep them: a deck file and a link."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.graph_files import graph_document
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.graphs.graph import Array, Graph, exactly
from gcn_core.lessons.catalogue import PAGES, Settings, migrate_saved_settings, up_to_date
from gcn_core.lessons.common.settings import OWN, explain, one_of
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.questions.asking import Case, Question
from gcn_core.lessons.questions.tasks import TASKS, ask
from gcn_core.runtime.memo import digest, remember
from gcn_core.state.sharing import unused_settings, used_part
from gcn_core.text.characters import UNSAVABLE, encodable, savable
from gcn_core.text.translation import _, ngettext, paragraph

DECK_FORMAT = "gcn-explorer-deck"
DECK_VERSION = 2
#: What version 2 has added to a scene. A deck without them is written as version 1.
_ADDED = ("text", "task", "afterword")
#: The fields of a scene that hold words.
WORDS = ("title", "notes", "question", "text", "afterword")
#: The page of a scene of text alone.
TEXT_PAGE = "deck"
MAX_SCENES = 200
MAX_NAME = 80
#: Longer addresses are cut off by mail programs and proxies.
MAX_LINK = 6000
#: The most bytes of JSON that the drawing in a link may unpack to.
MAX_LINK_JSON = 2**20
_Place = Annotated[float, Field(ge=-1e15, le=1e15)]


def _respelled(values: Mapping[str, Any]) -> dict[str, str]:
    """Those of the values that are text with a character that cannot be saved, with its code in its place."""
    texts = {key: value for key, value in values.items() if isinstance(value, str)}
    return {key: savable(text) for key, text in texts.items() if UNSAVABLE.search(text)}


@dataclass(frozen=True, eq=False)
class Scene:
    """One page as it was seen. A ``question`` is answered by the figure once ``reveal`` has been applied.

    ``text`` stands beside the figure, and ``afterword`` follows the answer. A ``task``, whose answer is
    computed, makes it a step of a course.
    """

    page: str = "home"
    settings: Settings = field(default_factory=Settings)
    #: The user's graph, if the setting ``graph`` says so.
    own: Graph | None = None
    positions: Array | None = None
    title: str = ""
    notes: str = ""
    question: str = ""
    reveal: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""
    task: str = ""
    afterword: str = ""
    #: What a student's progress knows this step by. A deck gives one to each scene that has none.
    id: str = ""

    def __post_init__(self) -> None:
        settings = up_to_date(self.page, self.settings)
        if not settings.learns_nodes and self.page in PAGES and settings.view not in PAGES[self.page].views:
            # Another page's view must not decide what is trained here.
            settings = settings.changed({"view": "", "figures": settings.figures})
        # A node that a setting names is spelled as in the graph, which holds only what can be saved.
        if respelled := _respelled(vars(settings)):
            settings = settings.model_copy(update=respelled)
        object.__setattr__(self, "settings", settings)
        object.__setattr__(self, "reveal", {**self.reveal, **_respelled(self.reveal)})
        for key in WORDS:
            object.__setattr__(self, key, encodable(getattr(self, key)))

    def subject(self) -> Subject[Settings]:
        return Subject.of(self.settings, self.own, self.positions)

    @property
    def asks(self) -> bool:
        """Whether it has a second state, which is its answer."""
        return bool(self.question or self.task or self.reveal or self.afterword)

    def posed(self) -> Question:
        """Its task, asked of its own graph."""
        subject = self.subject()
        return ask(self.task, Case(subject, subject.using(**self.reveal), subject.graph))

    def revealed(self) -> "Scene":
        return replace(self, settings=self.settings.changed(self.reveal))

    def for_sharing(self) -> "Scene":
        """The same picture and answer, without any data of the user's that they do not use."""
        states = [self.settings, self.settings.changed(self.reveal)]
        unused = unused_settings(self.page, states)
        own = None if self.own is None else used_part(self.own, self.page, states)
        return replace(
            self,
            settings=self.settings.model_copy(update=unused),
            reveal={name: value for name, value in self.reveal.items() if name not in unused},
            own=own,
            positions=None if "graph" in unused else self.positions,
        )

    def with_view(self, other: "Scene") -> "Scene":
        """Its words with another picture. A reveal and a task belong to their page, and go with that."""
        changed = replace(
            self, page=other.page, settings=other.settings, own=other.own, positions=other.positions
        )
        return changed if other.page == self.page else replace(changed, reveal={}, task="")

    def with_answer(self, other: "Scene") -> "Scene":
        """With the reveal that leads to that picture."""
        if other.page != self.page:
            raise ExplorerError(
                _("An answer is on its scene's page, which is {page}.", page=_(PAGES[self.page].title))
            )
        if other.own is not None and other.own != self.own:
            raise ExplorerError(
                _(
                    "An answer can change any setting, but cannot bring a drawn or edited graph. For that, "
                    "choose Share → Add to my deck, and make it a scene of its own."
                )
            )
        wanted, reveal = other.settings.model_dump(), dict[str, Any]()
        # One setting can reset another, which must then be named too.
        while missing := {
            key: v for key, v in wanted.items() if v != getattr(self.settings.changed(reveal), key)
        }:
            reveal |= missing
        return replace(self, reveal=reveal)

    def with_task(self, name: str) -> "Scene":
        """On the task's own view, with the answer held back for the reveal. An earlier task's is undone."""
        settings = self.settings.changed(self.reveal) if self.task else self.settings
        if not name:
            return replace(self, settings=settings.changed({"figures": ()}), reveal={}, task="")
        task = TASKS[name]
        (page, view), (shown, _arrow, later) = task.where.split("/"), task.figures.partition("→")
        reveal = {} if self.task else dict(self.reveal)
        reveal |= settings.model_dump(include=set(task.before)) | dict(task.after)
        reveal |= {"figures": later.split()} if later else {}
        settings = settings.changed({"view": view, "figures": shown.split(), **task.before})
        return replace(self, page=page, settings=settings, reveal=reveal, task=name)


@dataclass(frozen=True)
class Deck:
    title: str = field(default_factory=lambda: _("My lecture"))
    scenes: tuple[Scene, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", encodable(self.title))
        object.__setattr__(self, "scenes", _with_ids(self.scenes))

    def translated(self, title: str) -> "Deck":
        """A deck that we wrote, in the user's language."""
        words: Iterator[dict[str, Any]] = (
            {key: _(getattr(each, key)) for key in WORDS} for each in self.scenes
        )
        scenes = (replace(scene, **own) for scene, own in zip(self.scenes, words, strict=True))
        return Deck(title, tuple(scenes))


def id_from_title(key: str) -> str:
    """The id of a scene that was saved without one. Progress used to know it by ``key``.

    That is the number of earlier scenes with the same title, a space, and the title.
    """
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8]


def _with_ids(scenes: tuple[Scene, ...]) -> tuple[Scene, ...]:
    """The same tuple if each scene has an id of its own."""
    if len({scene.id for scene in scenes} - {""}) == len(scenes):
        return scenes
    titles = [scene.title for scene in scenes]
    identified: list[Scene] = []
    for index, scene in enumerate(scenes):
        if not scene.id or any(scene.id == earlier.id for earlier in identified):
            scene = replace(scene, id=id_from_title(f"{titles[:index].count(scene.title)} {scene.title}"))
        identified.append(scene)
    return tuple(identified)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _SceneRecord(_Strict):
    title: str = ""
    notes: str = ""
    page: Annotated[str, one_of([*PAGES, TEXT_PAGE])]
    settings: Settings
    own: str | None = None
    positions: list[tuple[_Place, _Place]] | None = None
    question: str = ""
    reveal: dict[str, Any] = {}
    text: str = ""
    task: Annotated[str, one_of(["", *TASKS])] = ""
    afterword: str = ""
    id: str = Field("", max_length=80)

    @field_validator("settings", mode="before")
    @classmethod
    def _migrated(cls, values: Any) -> Any:
        return migrate_saved_settings(values) if isinstance(values, dict) else values


class _DeckRecord(_Strict):
    format: Literal["gcn-explorer-deck"]
    version: Literal[1, 2]
    title: str
    scenes: list[_SceneRecord] = Field(max_length=MAX_SCENES)
    graphs: dict[str, dict[str, Any]] = {}


class _Packed(_Strict):
    graph: dict[str, Any] | None = None
    positions: list[tuple[_Place, _Place]] | None = None


_Row = dict[str, str | int | float]


class _LinkedGraph(_Strict):
    """A graph just as we write it into a link. Reading it then costs no more than its own size."""

    directed: bool
    multigraph: Literal[False]
    graph: _Row
    nodes: list[_Row] = Field(max_length=MAX_LINK)
    edges: list[_Row] = Field(max_length=MAX_LINK)

    @field_validator("nodes", "edges")
    @classmethod
    def _has_no_gaps(cls, rows: list[_Row]) -> list[_Row]:
        if any(row.keys() != rows[0].keys() for row in rows):
            raise ValueError("ragged")
        return rows


def write_deck(deck: Deck) -> str:
    """The file to hand out. It holds only what its scenes use."""
    return write_whole_deck(replace(deck, scenes=tuple(scene.for_sharing() for scene in deck.scenes)))


def write_whole_deck(deck: Deck) -> str:
    """Every setting is written, so that a later change of defaults cannot change a saved scene."""
    owns = {exactly(scene.own): scene.own for scene in deck.scenes if scene.own is not None}
    keys = {key: str(number) for number, key in enumerate(owns, 1)}
    is_course = any(scene.task for scene in deck.scenes)
    scenes = [
        {
            **{key: getattr(scene, key) for key in ("title", "notes", "page", "question")},
            **{key: getattr(scene, key) for key in _ADDED if getattr(scene, key)},
            **({"id": scene.id} if is_course else {}),
            "reveal": dict(scene.reveal),
            "settings": scene.settings.model_dump(),
            "own": scene.own and keys[exactly(scene.own)],
            "positions": None if scene.positions is None else scene.positions.tolist(),
        }
        for scene in deck.scenes
    ]
    graphs = {keys[key]: graph_document(graph) for key, graph in owns.items()}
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
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ExplorerError(_("This is not a deck: it is not valid JSON ({detail}).", detail=error)) from None
    if not isinstance(document, dict) or document.get("format") != DECK_FORMAT:
        raise ExplorerError(_("This is not a GCN Explorer deck. A graph file is opened on the Graph page."))
    if isinstance(version := document.get("version"), int) and version > DECK_VERSION:
        raise ExplorerError(
            _("This deck is in format {version}, from a newer GCN Explorer. Please upgrade.", version=version)
        )
    try:
        record = _DeckRecord.model_validate(document)
        graphs = {key: _read_graph(graph) for key, graph in record.graphs.items()}
        return Deck(record.title, tuple(_scene(each, graphs) for each in record.scenes))
    except (ValidationError, ExplorerError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else str(error)
        raise ExplorerError(paragraph(_("This deck is damaged."), cause)) from None


def link_query(scene: Scene) -> str | None:
    """The part of a link after "?", with only what the scene uses. None if the graph is too big for one."""
    return whole_query(scene.for_sharing())


def whole_query(scene: Scene) -> str | None:
    """As `link_query`, but with all that the scene has. It is for the tab's own memory."""
    values = scene.settings.model_dump(exclude_defaults=True)
    if scene.page in PAGES and PAGES[scene.page].example:  # or a bare address would open that
        values = {"graph": scene.settings.graph} | values
    if scene.settings.graph == OWN:  # or it would pass for a link from before that setting
        values["split"] = scene.settings.split
    query = {key: ",".join(map(str, v)) if isinstance(v, tuple) else str(v) for key, v in values.items()}
    query |= {key: str(value).lower() for key, value in values.items() if isinstance(value, bool)}
    if scene.own is not None or scene.positions is not None:
        if scene.own is not None and scene.own.adjacency.nnz + scene.own.inputs.nnz > MAX_LINK:
            return None
        try:
            query["drawing"] = pack(scene.own, scene.positions)
        except TooLargeError:
            return None
    text = urlencode(query)
    return text if len(text) <= MAX_LINK else None


def is_bare(query: Mapping[str, str]) -> bool:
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
            Settings().changed({key: value})
            values[key] = value
        except ExplorerError as error:
            problems.append(paragraph(_("Part of the link was ignored."), str(error)))
    if values.get("graph") == OWN and query.keys() & {"drawing", "entry"}:
        values = migrate_saved_settings(values)
    if page in PAGES and is_bare(query):
        values = PAGES[page].example
    if problem := Settings().changed(values).remedy_problem():
        problems.append(paragraph(_("Part of the link was ignored."), problem))
        del values["train_remedy"]
    own = positions = None
    if "drawing" in query:
        try:
            own, positions = unpack(query["drawing"])
        except ExplorerError as error:
            problems.append(str(error))
    return Scene(page, Settings().changed(values), own, positions), problems


def pack(graph: Graph | None, positions: Array | None) -> str:
    """A graph and its positions as text that can stand in an address."""

    def make() -> str:
        places = None if positions is None else positions.round(1).tolist()
        record = {"graph": graph and graph_document(graph), "positions": places}
        return deflate(json.dumps(record), MAX_LINK_JSON)

    return remember(("pack", graph and exactly(graph), digest(positions)), make)


def unpack(text: str) -> tuple[Graph | None, Array | None]:
    """The drawing of a link. What we could not have written is refused before any graph is built."""
    try:
        if len(text) > MAX_LINK:
            raise TooLargeError
        record = _Packed.model_validate_json(inflate(text, MAX_LINK_JSON))
        if record.graph is not None:
            _LinkedGraph.model_validate(record.graph)
        return _drawing(record)
    except TooLargeError:
        raise ExplorerError(
            _("The drawing in this link is larger than any that the app puts into one. Ask for its file.")
        ) from None
    except ValueError:
        raise ExplorerError(
            _("The drawing in this link is damaged; perhaps the link was cut short.")
        ) from None


def unpack_stored(text: str) -> tuple[Graph | None, Array | None]:
    """The drawing that the first release kept in the browser, which may be as large as a file."""
    return _drawing(_Packed.model_validate_json(inflate(text)))


def deflate(text: str, limit: int = MAX_BYTES) -> str:
    data = text.encode()
    if len(data) > limit:
        raise TooLargeError
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def inflate(text: str, limit: int = MAX_BYTES) -> bytes:
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        data = inflater.decompress(base64.urlsafe_b64decode(text + "=="), limit + 1)
        if len(data) > limit:
            raise TooLargeError
        if inflater.eof:
            return data
    raise ValueError("damaged")


def _drawing(record: _Packed) -> tuple[Graph | None, Array | None]:
    graph = None if record.graph is None else _read_graph(record.graph)
    return graph, _positions(record.positions, graph)


def _scene(record: _SceneRecord, graphs: dict[str, Graph]) -> Scene:
    own = graphs.get(record.own or "")
    if OWN in (record.settings.graph, record.settings.changed(record.reveal).graph) and own is None:
        raise ExplorerError(_("The graph of the scene “{title}” is missing.", title=record.title))
    words = record.model_dump(exclude={"page", "settings", "own", "positions"})
    return Scene(record.page, record.settings, own, _positions(record.positions, own), **words)


def _positions(places: list[tuple[float, float]] | None, graph: Graph | None) -> Array | None:
    if places is not None and graph is not None and len(places) != graph.n_nodes:
        raise ExplorerError(
            ngettext(
                "There is {n} position, but the number of nodes is {nodes}.",
                "There are {n} positions, but the number of nodes is {nodes}.",
                len(places),
                nodes=graph.n_nodes,
            )
        )
    return None if places is None else np.array(places).reshape(-1, 2)


def _read_graph(document: dict[str, Any]) -> Graph:
    from gcn_core.files.readers.files import read_bytes

    about = document.get("graph")
    name = about.get("name", "graph") if isinstance(about, dict) else "graph"
    reading = read_bytes(json.dumps(document).encode(), "graph.json")
    reading.check_weights()
    return replace(reading.graph, name=str(name)[:MAX_NAME] or "graph")
