"""How a page and its views are declared: titles, builders, controls, and what each view needs.

Each lesson has one `PageSpec`, in its ``page.py``. The page in the browser, links, decks and exports all read
it, so none of them knows a view by name. A new view with a slider of its own takes a builder, a field in the
lesson's settings, and one entry in the page's ``views``::

    "walk": ViewSpec(
        N_("Random walk"),
        walk_view,
        topic=Topic(N_("Where does a random walk lead?"), ("neighbourhood",)),
        sidebar=lambda context: [Slider("walk_length", _("Length"), 1, 10)],
    )
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import Any

from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Control, Panel
from gcn_core.lessons.common.settings import CommonSettings
from gcn_core.lessons.common.view import View

#: What a view shows in one place of the page, in order.
Controls = Iterable[Control | Panel]
#: Takes the settings and what a click on a figure has sent, and returns the changes to make.
ClickHandler = Callable[[Any, Mapping[str, Any]], Mapping[str, Any]]


class TrainingMode(Enum):
    """How a view uses the training that the settings describe."""

    #: The user starts the training and watches it step by step.
    LIVE = auto()
    #: The view needs a run that is over, so the training starts by itself at full speed.
    FINISHED = auto()


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a view needs. The defaults suit a view that computes from the chosen graph and its operator."""

    #: The chosen graph. The sidebar offers its menu, and only then may a link or a deck file carry the graph.
    graph: bool = True
    #: At least one node. For an empty graph, a note takes the place of the view.
    nodes: bool = True
    #: The sidebar's controls for the normalisation and the self-loops.
    operator: bool = True
    #: The sidebar's panels for managing the user's graphs and for adjusting a generated one.
    graph_library: bool = False
    #: Training runs, which the page or the exporter puts into ``context.runs``.
    training: TrainingMode | None = None
    #: An experiment's result: the stored one, or the user's own in ``context.result``.
    experiment: bool = False
    #: A pair of graphs. Only then may a link carry the name of the node that is being clicked.
    pair: bool = False
    #: The pair that the user has typed. Only then may a link or a deck file carry its text.
    own_pair: bool = False
    #: Its captions and notes even beside a course's task, whose text cannot say how a run has gone.
    captions: bool = False


class Body(Enum):
    """What fills a page below the row of views. ``gcn_ui/view_page.py`` maps each to its function."""

    #: The formula, figures and notes that the builder returns.
    FIGURES = auto()
    #: The figures, under a line of facts about the graph.
    FACTS = auto()
    #: As ``FACTS``, with a canvas in place of the network, or editable tables above the figures.
    GRAPH_EDITOR = auto()
    #: The form that loads a graph.
    LOAD = auto()
    #: The figures of a training, with warnings about its features above and the tables of runs below.
    TRAINING = auto()
    #: The figures of an experiment, with the controls that run it.
    EXPERIMENT = auto()


def _no_controls(context: ViewContext[Any]) -> Controls:
    return ()


@dataclass(frozen=True)
class Topic:
    """What a view is about. Its heading shows this, and its builder computes the answer."""

    #: The question that the view answers, marked with ``N_``.
    question: str
    #: The textbook's terms for it, as ids in ``GLOSSARY``.
    terms: tuple[str, ...]


@dataclass(frozen=True)
class ViewSpec:
    """One view of a page."""

    #: The title of its tab, marked with ``N_``.
    title: str
    #: Makes its formula, figures and notes, for the page and for exports alike.
    build: Callable[[ViewContext[Any]], View] = lambda context: View()
    _: KW_ONLY
    #: Its question and terms, or a function of the settings if they depend on them.
    topic: Topic | Callable[[Any], Topic]
    #: What it needs, or a function of the settings if that depends on them.
    needs: Needs | Callable[[Any], Needs] = Needs()
    #: Lists the controls that are always visible in the sidebar.
    sidebar: Callable[[ViewContext[Any]], Controls] = _no_controls
    #: Lists the rarer controls, for the sidebar's folded "Settings" section. Without any, that is left out.
    more: Callable[[ViewContext[Any]], Controls] = _no_controls
    #: Lists the controls beside the row of views.
    toolbar: Callable[[ViewContext[Any]], Controls] = _no_controls
    toolbar_in_talk: bool = True
    body: Body = Body.FIGURES
    #: Whether the page offers Share.
    can_share: bool = True
    #: True if it is built in a few milliseconds on a large graph too, so that its neighbours are sent ahead.
    is_quick: bool = False
    #: By default, what a click has sent is applied to the settings as it is.
    on_click: ClickHandler = lambda settings, changes: changes
    #: Returns the ``FRAME`` settings for which the view draws only the chosen frame, and not an animation.
    static_frames: Callable[[Any], set[str]] = lambda settings: set()
    #: For a view that always trains, returns the names of the figures that it has afterwards, with "formula"
    #: if it has one. The deck editor can then offer them without training.
    trained_figures: Callable[[Any], tuple[str, ...]] | None = None

    def topic_for(self, settings: CommonSettings) -> Topic:
        """Return what the view is about with these settings."""
        if isinstance(self.topic, Topic):
            return self.topic
        return self.topic(settings)

    def needs_for(self, settings: CommonSettings) -> Needs:
        """Return what the view needs with these settings."""
        if isinstance(self.needs, Needs):
            return self.needs
        return self.needs(settings)


@dataclass(frozen=True)
class PageSpec:
    """A page with its views."""

    #: Its title in the navigation, marked with ``N_``.
    title: str
    #: The views by the ids that links store. The page opens on the first.
    views: dict[str, ViewSpec]
    _: KW_ONLY
    #: The settings that it opens with, for a user who has chosen none. A view among them always holds.
    example: dict[str, Any] = field(default_factory=dict)
    #: Maps the id of a view that has become part of another to the settings that show the same there.
    moved_views: dict[str, dict[str, Any]] = field(default_factory=dict)
