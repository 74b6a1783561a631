"""A scene is one page as it was seen, and a deck is a list of scenes."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.catalogue import PAGES, Settings, resolve_moved_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.questions.question import Question, QuestionContext
from gcn_core.lessons.questions.tasks import TASKS, ask_question
from gcn_core.state.sharing import unused_settings, used_part
from gcn_core.text.characters import UNSAVABLE, escape_surrogates, escape_unsavable
from gcn_core.text.translation import _

#: The fields of a scene that hold words.
TEXT_FIELDS = ("title", "notes", "question", "text", "afterword")
#: The page of a scene of text alone.
TEXT_PAGE = "deck"
MAX_SCENES = 200


def _respelled(values: Mapping[str, Any]) -> dict[str, str]:
    """Those of the values that are text with a character that cannot be saved, with its code in its place."""
    texts = {key: value for key, value in values.items() if isinstance(value, str)}
    return {key: escape_unsavable(text) for key, text in texts.items() if UNSAVABLE.search(text)}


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
        settings = resolve_moved_view(self.page, self.settings)
        if not settings.learns_nodes and self.page in PAGES and settings.view not in PAGES[self.page].views:
            # Another page's view must not decide what is trained here.
            settings = settings.with_changes({"view": "", "figures": settings.figures})
        # A node that a setting names is spelled as in the graph, which holds only what can be saved.
        if respelled := _respelled(vars(settings)):
            settings = settings.model_copy(update=respelled)
        object.__setattr__(self, "settings", settings)
        object.__setattr__(self, "reveal", {**self.reveal, **_respelled(self.reveal)})
        for key in TEXT_FIELDS:
            object.__setattr__(self, key, escape_surrogates(getattr(self, key)))

    def context(self) -> ViewContext[Settings]:
        return ViewContext.of(self.settings, self.own, self.positions)

    @property
    def has_answer(self) -> bool:
        """Whether it has a second state, which is its answer."""
        return bool(self.question or self.task or self.reveal or self.afterword)

    def task_question(self) -> Question:
        """Its task, asked of its own graph."""
        context = self.context()
        return ask_question(
            self.task, QuestionContext(context, context.with_settings(**self.reveal), context.graph)
        )

    def with_reveal_applied(self) -> "Scene":
        return replace(self, settings=self.settings.with_changes(self.reveal))

    def for_sharing(self) -> "Scene":
        """The same picture and answer, without any data of the user's that they do not use."""
        states = [self.settings, self.settings.with_changes(self.reveal)]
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
            key: v for key, v in wanted.items() if v != getattr(self.settings.with_changes(reveal), key)
        }:
            reveal |= missing
        return replace(self, reveal=reveal)

    def with_task(self, name: str) -> "Scene":
        """On the task's own view, with the answer held back for the reveal. An earlier task's is undone."""
        settings = self.settings.with_changes(self.reveal) if self.task else self.settings
        if not name:
            return replace(self, settings=settings.with_changes({"figures": ()}), reveal={}, task="")
        task = TASKS[name]
        (page, view), (shown, _arrow, later) = task.where.split("/"), task.figures.partition("→")
        reveal = {} if self.task else dict(self.reveal)
        reveal |= settings.model_dump(include=set(task.before)) | dict(task.after)
        reveal |= {"figures": later.split()} if later else {}
        settings = settings.with_changes({"view": view, "figures": shown.split(), **task.before})
        return replace(self, page=page, settings=settings, reveal=reveal, task=name)


@dataclass(frozen=True)
class Deck:
    title: str = field(default_factory=lambda: _("My lecture"))
    scenes: tuple[Scene, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", escape_surrogates(self.title))
        object.__setattr__(self, "scenes", _with_ids(self.scenes))

    def translated(self, title: str) -> "Deck":
        """A deck that we wrote, in the user's language."""
        words: Iterator[dict[str, Any]] = (
            {key: _(getattr(each, key)) for key in TEXT_FIELDS} for each in self.scenes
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
