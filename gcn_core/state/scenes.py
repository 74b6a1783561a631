"""A scene is one page as it was seen, and a deck is a list of scenes."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.files.pictures import Picture
from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.catalogue import PAGES, Settings, resolve_moved_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.questions.question import Question, QuestionContext
from gcn_core.lessons.questions.tasks import TASKS, ask_question
from gcn_core.state.sharing import unused_settings, used_part
from gcn_core.text.characters import UNSAVABLE, escape_surrogates, escape_unsavable
from gcn_core.text.markdown import parse_markdown
from gcn_core.text.translation import _

#: These fields of a scene hold Markdown with formulas.
MARKDOWN_FIELDS = ("question", "text", "afterword")
#: These fields hold text for people to read.
TEXT_FIELDS = ("title", "notes", *MARKDOWN_FIELDS)
#: A scene that has only text, and no figure, is on this page.
TEXT_PAGE = "deck"
MAX_SCENES = 200


@dataclass(frozen=True, eq=False)
class Scene:
    """One page as it was seen, with what a presenter says about it.

    Attributes
    ----------
    page, settings
        The page and all its controls.
    own
        The user's graph, which is shown if the setting ``graph`` is ``OWN``.
    positions
        The nodes' positions, of shape (nodes, 2), or None for the automatic layout.
    title, notes
        The heading, and the presenter's notes.
    question
        A question that the figure answers once ``reveal`` has been applied.
    reveal
        The changes to the settings that show the answer.
    text, afterword
        Text that stands beside the figure, and text that follows the answer. Like the question, they are
        Markdown.
    task
        A key of ``TASKS``, whose answer is computed. It makes the scene a step of a course.
    id
        What a student's progress refers to this step by. A deck gives one to each scene that has none.
    picture
        An image of the lecturer's, which stands with the text.
    """

    page: str = "home"
    settings: Settings = field(default_factory=Settings)
    own: Graph | None = None
    positions: Array | None = None
    title: str = ""
    notes: str = ""
    question: str = ""
    reveal: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""
    task: str = ""
    afterword: str = ""
    id: str = ""
    picture: Picture | None = None

    def __post_init__(self) -> None:
        settings = resolve_moved_view(self.page, self.settings)
        if not settings.learns_nodes and self.page in PAGES and settings.view not in PAGES[self.page].views:
            # Another page's view must not decide what is trained here.
            settings = settings.with_changes({"view": "", "figures": settings.figures})
        # A setting must spell a node's name as the graph does, and a graph holds only what can be saved.
        escaped = _escaped_values(vars(settings))
        if escaped:
            settings = settings.model_copy(update=escaped)
        object.__setattr__(self, "settings", settings)
        object.__setattr__(self, "reveal", {**self.reveal, **_escaped_values(self.reveal)})
        for name in TEXT_FIELDS:
            object.__setattr__(self, name, escape_surrogates(getattr(self, name)))

    def context(self) -> ViewContext[Settings]:
        """Return what a view of the scene is built from."""
        return ViewContext.of(self.settings, self.own, self.positions)

    @property
    def has_answer(self) -> bool:
        """Whether the scene has a second state, which is its answer."""
        return bool(self.question or self.task or self.reveal or self.afterword)

    @property
    def text_problems(self) -> list[str]:
        """What is wrong in the scene's Markdown, such as a mistyped formula."""
        texts = [parse_markdown(getattr(self, name)) for name in MARKDOWN_FIELDS]
        return [problem for text in texts for problem in text.problems]

    def task_question(self) -> Question:
        """Return the question of the scene's task, asked of the scene's own graph."""
        before = self.context()
        after = before.with_settings(**self.reveal)
        return ask_question(self.task, QuestionContext(before, after, before.graph))

    def with_reveal_applied(self) -> "Scene":
        """Return the scene as it looks once its answer is shown."""
        return replace(self, settings=self.settings.with_changes(self.reveal))

    def for_sharing(self) -> "Scene":
        """Return the same picture and answer, without any of the user's data that they do not use."""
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
        """Return this scene's text with the other's picture.

        A reveal and a task belong to their page, so they are dropped if the page changes.
        """
        changed = replace(
            self, page=other.page, settings=other.settings, own=other.own, positions=other.positions
        )
        if other.page == self.page:
            return changed
        return replace(changed, reveal={}, task="")

    def with_answer(self, other: "Scene") -> "Scene":
        """Return this scene with the reveal that leads to the other's picture."""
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
        return replace(self, reveal=_changes_between(self.settings, other.settings))

    def with_task(self, name: str) -> "Scene":
        """Return the scene on the task's own view, with the answer held back for the reveal.

        What an earlier task held back is restored first. An empty name removes the task.
        """
        if self.task:
            settings = self.settings.with_changes(self.reveal)
            reveal = {}
        else:
            settings = self.settings
            reveal = dict(self.reveal)
        if not name:
            return replace(self, settings=settings.with_changes({"figures": ()}), reveal={}, task="")

        task = TASKS[name]
        reveal |= settings.model_dump(include=set(task.question_settings))
        reveal.update(task.answer_settings)
        if task.answer_figures:
            reveal["figures"] = list(task.answer_figures)
        changes = {"view": task.view, "figures": task.figures, **task.question_settings}
        return replace(
            self, page=task.page, settings=settings.with_changes(changes), reveal=reveal, task=name
        )


@dataclass(frozen=True)
class Deck:
    """A title and a sequence of scenes, each of which has an id of its own."""

    title: str = field(default_factory=lambda: _("My lecture"))
    scenes: tuple[Scene, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", escape_surrogates(self.title))
        object.__setattr__(self, "scenes", _with_unique_ids(self.scenes))

    def translated(self, title: str) -> "Deck":
        """Return a built-in deck in the user's language, under a title that is translated already."""
        scenes = []
        for scene in self.scenes:
            texts: dict[str, Any] = {name: _(getattr(scene, name)) for name in TEXT_FIELDS}
            scenes.append(replace(scene, **texts))
        return Deck(title, tuple(scenes))


def id_from_title(numbered_title: str) -> str:
    """Return the id of a scene that was saved without one.

    ``numbered_title`` is how progress of format 1 referred to the scene: the number of earlier scenes with
    the same title, a space, and the title.
    """
    return hashlib.sha256(numbered_title.encode(errors="replace")).hexdigest()[:8]


def _escaped_values(values: Mapping[str, Any]) -> dict[str, str]:
    """Return those of the values that hold a character that cannot be saved, with its code in its place."""
    texts = {name: value for name, value in values.items() if isinstance(value, str)}
    return {name: escape_unsavable(text) for name, text in texts.items() if UNSAVABLE.search(text)}


def _changes_between(start: Settings, target: Settings) -> dict[str, Any]:
    """Return the changes that turn one set of settings into the other."""
    wanted = target.model_dump()
    changes: dict[str, Any] = {}
    # Changing one setting can reset another, which must then be named too.
    while True:
        reached = start.with_changes(changes)
        missing = {name: value for name, value in wanted.items() if value != getattr(reached, name)}
        if not missing:
            return changes
        changes |= missing


def _with_unique_ids(scenes: tuple[Scene, ...]) -> tuple[Scene, ...]:
    """Give an id to each scene that lacks one of its own. If none does, return the very same tuple."""
    if len({scene.id for scene in scenes if scene.id}) == len(scenes):
        return scenes
    title_counts: Counter[str] = Counter()
    used_ids = set()
    identified = []
    for scene in scenes:
        if not scene.id or scene.id in used_ids:
            scene = replace(scene, id=id_from_title(f"{title_counts[scene.title]} {scene.title}"))
        title_counts[scene.title] += 1
        used_ids.add(scene.id)
        identified.append(scene)
    return tuple(identified)
