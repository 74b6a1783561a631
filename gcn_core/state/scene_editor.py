"""The scene that one user is working on, and the edits that they can undo."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.graphs.editing import Drawing, Row, apply_stroke, blank_drawing
from gcn_core.graphs.graph import Array
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.graphs.node_data import class_names
from gcn_core.lessons.catalogue import PAGES, Settings, resolve_moved_view
from gcn_core.lessons.common import cell_edits
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import FRAME, OWN, ResetBy, matrix_text
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.maths.remedies import REMEDIES
from gcn_core.state.graph_choices import GraphChoices
from gcn_core.state.locations import Location
from gcn_core.state.repository import Repository
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _

_UNDO_STEPS = 100
#: The settings that say which graph is shown.
_OF_THE_GRAPH = {"graph", "size", "degree", "homophily", "noise", "bridge", "graph_seed"}
_OF_THE_GRAPH |= {"communities", "features"}
#: What another graph starts with.
_AFRESH = Settings().model_dump(include=Settings.fields_marked(ResetBy("graph")))
#: Where an edit was made from, and what it led to.
_Step = tuple[Location, Location]


class SceneEditor:
    """An edit of any graph but the user's own makes a new entry of the library, and changes no other."""

    def __init__(self, graphs: Repository[Drawing]) -> None:
        self.page, self.settings, self.graphs = "home", Settings(), graphs
        #: The graph that a link or a scene has brought. It stays at hand while the user looks at others.
        self.linked_drawing: Drawing | None = None
        #: Goes up when the canvas should fit the graph anew.
        self.refit_count = 0
        #: A count of the times that animations were told which frame to show, and the settings that told
        #: them.
        self.frame_request = (0, self.settings)
        #: For the user. They are taken from here and shown.
        self.notices: list[str] = []
        self._entry = ""
        self.choices = GraphChoices(graphs.library)
        #: A built-in graph, with the positions that a link or a scene has for it.
        self._placed: tuple[object, Array | None] = (None, None)
        self._past: deque[_Step] = deque(maxlen=_UNDO_STEPS)
        self._future: list[_Step] = []
        self._views: dict[str, str] = {}
        #: For Training, Links and Molecules: the settings that each had when the user left it.
        self._task_settings: dict[str, dict[str, Any]] = {}
        #: The settings that the page's example has brought; None once the user has a graph of their choice.
        self._example: dict[str, Any] | None = {}

    @property
    def entry_id(self) -> str:
        """The id of the graph on view, if that is the user's own."""
        return self._entry if self.settings.graph == OWN and self.graphs.get(self._entry) else ""

    def scene(self) -> Scene:
        if self.settings.graph == OWN and (own := self.graphs.get(self._entry) or self.linked_drawing):
            return Scene(self.page, self.settings, own.graph, own.positions)
        placed, positions = self._placed
        return Scene(self.page, self.settings, None, positions if placed == self._built_in else None)

    def location(self) -> Location:
        return Location(self.scene(), self.entry_id, self._example is not None)

    def context(self) -> ViewContext[Settings]:
        return self.scene().context()

    def drawing(self) -> Drawing:
        """The graph to edit: with its own features and classes, whatever the settings show in their place."""
        scene = self.scene()
        context = replace(scene, settings=scene.settings.with_changes({"communities": False})).context()
        return Drawing(context.base, context.positions)

    def change(self, changes: Mapping[str, Any], cue: bool = True) -> None:
        """Make the user's changes. Without ``frame_request``, a frame is only noted: the browser shows it already."""
        self._show(self._changed(changes), changes, cue)
        self.choices.remember(self._graph_id, self.settings, changes)

    def apply_saved(self, changes: Mapping[str, Any]) -> None:
        """Make exactly the changes that a scene holds, such as its reveal, as an export of it would."""
        self._show(self.settings.with_changes(changes), changes, cue=True)

    def _show(self, settings: Settings, changes: Mapping[str, Any], cue: bool) -> None:
        before = self._built_in
        self._set(resolve_moved_view(self.page, settings))
        self.refit_count += self._built_in != before
        if cue and changes.keys() & Settings.fields_marked(FRAME):
            self.frame_request = (self.frame_request[0] + 1, self.settings)

    def open_page(self, page: str) -> None:
        """Each page opens on the view that it was left on; and on its example, until a graph is chosen."""
        if page != self.page:
            self._views[self.page], self.page = self.settings.view, page
            self.change({"view": self._views.get(page, "")})
            if self._example is not None and _example_of(page):
                self._show_example(self._example, _example_of(page))

    def pin_graph(self) -> None:
        """The user has taken to the graph on view, so no page puts its example in its place."""
        self._example = None

    @property
    def is_on_example(self) -> bool:
        """Whether a bare address would show just what is on view."""
        return self._example is not None and self.settings == Settings().with_changes(_example_of(self.page))

    def go_to(self, place: Location) -> None:
        self._stand(place)
        self.page, self.refit_count = place.scene.page, self.refit_count + 1
        self.frame_request = (self.frame_request[0] + 1, self.settings)
        self._example = _example_of(self.page) if place.example else None

    def follow(self, place: Location, entry: str) -> None:
        """The library has changed under this place. A graph that has left it stays on view, as a guest."""
        if place.entry_id and self.graphs.get(entry) is None:
            self._stand(place)
            self.notices.append(_("“{name}” has been deleted in another tab.", name=self.title))
        elif place.entry_id:
            self._entry = entry

    def choose(self, choice: str) -> None:
        """A built-in graph's name, an entry's id, or ``OWN`` for the guest."""
        if choice in DATASETS or choice == OWN or self.graphs.get(choice):
            self._entry = "" if choice in DATASETS or choice == OWN else choice
            graph = choice if choice in DATASETS else OWN
            self.change(_AFRESH | {"graph": graph} | self.choices.of(choice))
            self.pin_graph()
            self.refit_count += 1

    def add(self, drawing: Drawing, name: str) -> None:
        """A new entry, which has nothing to do with the graph before it."""
        self.choose(self.graphs.add(drawing, self.graphs.unique_name(name)))

    def new(self) -> None:
        self.add(blank_drawing(), _("My graph"))

    def duplicate(self) -> None:
        self.add(self.drawing(), _("{name}, copy", name=self.title))

    def delete(self) -> None:
        if entry := self.entry_id:
            self.graphs.delete(entry)
            self.choose(latest.id if (latest := self.graphs.latest()) else Settings().graph)

    @property
    def title(self) -> str:
        graph = self.settings.graph
        return self.drawing().graph.name if graph == OWN else _(DATASETS[graph].title)

    def edit(self, drawing: Drawing, settings: Mapping[str, Any] = {}, as_copy: bool = False) -> None:
        """Put this in the place of the graph on view. New classes take the place of the communities."""
        self.pin_graph()
        before, old = self.location(), self.drawing()
        if drawing.graph == old.graph and np.array_equal(drawing.points, old.points):
            return self.change(settings)
        if before.entry_id and not as_copy:
            self.graphs.save(before.entry_id, drawing)
        else:
            name = _("{name}, edited", name=self.title) if old.graph.n_nodes else _("My graph")
            self._entry = self.graphs.add(drawing, name := self.graphs.unique_name(name))
            self.notices.append(_("This is now a graph of your own, “{name}”.", name=name))
        classed = _labels(drawing) - _labels(old)
        kept = self.settings.model_dump(include={*_AFRESH} - {"size"}) | self.settings.typed_weights()
        self.settings = self.settings.with_changes(
            kept | {"graph": OWN} | ({"communities": False} if classed else {}) | dict(settings)
        )
        self.choices.remember(self._entry, self.settings)
        return self._remember(before)

    def edit_cell(self, entry: Row) -> None:
        """Text that was typed over a cell. ``what`` is ``x``, ``y``, ``rate``, ``w0`` or ``w1``."""
        what, row, column, text = (entry[key] for key in ("what", "row", "column", "text"))
        context = self.context()
        self.pin_graph()
        if what == "rate":
            if (rate := cell_edits.parse_number(text)) <= 0:
                raise ExplorerError(_("The learning rate must be above 0."))
            self.change({"rate": rate})
        elif what in ("w0", "w1"):
            self.change(
                entry["also"]
                | cell_edits.with_weight(self.settings.with_changes(entry["also"]), what, row, column, text)
            )
        elif row >= context.graph.n_nodes or column >= context.graph.inputs.shape[1]:
            raise ExplorerError(_("That cell is no longer on screen."))
        elif what == "x":
            # Features or classes that a setting stands in for are not overwritten: the edit goes into a copy.
            edited = cell_edits.with_feature(
                replace(
                    self.drawing().graph,
                    features=context.graph.features,
                    feature_names=context.graph.feature_names,
                ),
                row,
                column,
                text,
            )
            replaces = self.settings.features != "own" and context.base.features is not None
            self.edit(Drawing(edited, context.positions), {"features": "own"}, as_copy=replaces)
        else:
            edited = cell_edits.with_training_label(context.base, row, text, self.settings.split_rule)
            self.edit(
                Drawing(edited, context.positions), {"communities": False}, as_copy=self.settings.communities
            )
            if (old := WorkedModel(context)).graph.classes != (
                new := WorkedModel(self.context())
            ).graph.classes:
                self.change({"w1": matrix_text(new.carry_over_w1(old))})

    def apply_stroke(self, stroke: Row) -> None:
        if stroke["do"] in ("undo", "redo"):
            self._travel(back=stroke["do"] == "undo")
        elif stroke["do"] == "clear":
            self._clear()
        elif self.settings.communities and stroke.get("values", {}).keys() & {"class", "split"}:
            # The user is working on the communities. In a copy they become classes, and overwrite none.
            context = self.context()
            self.edit(apply_stroke(Drawing(context.base, context.positions), stroke), as_copy=True)
        else:
            self.edit(apply_stroke(self.drawing(), stroke))
            self.refit_count += stroke["do"] == "tidy"

    def history_step(self, back: bool) -> _Step | None:
        """What Undo or Redo would take. It is a step of the graph on view, as that stands now."""
        here = self.location()
        for step in reversed(self._past if back else self._future):
            if (end := step[back]).entry_id == here.entry_id:
                return step if _same_graph(end.scene, here.scene) else None
        return None

    @property
    def _built_in(self) -> object:
        return (
            self.settings.graph,
            self.settings.generator_parameters() if self.settings.graph in GENERATORS else None,
        )

    @property
    def _graph_id(self) -> str:
        """The entry's id or the built-in graph's name. A graph from a link or a scene has neither."""
        return self.entry_id if self.settings.graph == OWN else self.settings.graph

    def _changed(self, changes: Mapping[str, Any]) -> Settings:
        """The settings after these changes. Another task comes with its own, and not with the last one's."""
        settings = self.settings.with_changes(changes)
        if settings.task != self.settings.task:
            defaults = Settings().model_dump(include=Settings.task_fields())
            own = self._task_settings.get(settings.task, defaults)
            settings = self.settings.with_changes(own).with_changes(changes)
        if not changes.keys() & {"model", "recipe", "train_remedy"}:
            return settings
        if self.settings.remedy_problem() and "train_remedy" not in changes:
            # A saved scene brought this remedy, and it was neither shown nor used.
            return settings.with_changes({"train_remedy": "none"})
        if settings.remedy_problem():
            self.notices.append(
                _(
                    "{model} does not take the remedy “{remedy}”, so the remedy has been switched off.",
                    model=_(settings.setups()[0].architecture.title),
                    remedy=_(REMEDIES[settings.train_remedy].title),
                )
            )
            settings = settings.with_changes({"train_remedy": "none"})
        return settings

    def _set(self, settings: Settings) -> None:
        """Take these settings. If they are another task's, those of the task that is left are kept for it."""
        if settings.task != self.settings.task:
            self._task_settings[self.settings.task] = self.settings.model_dump(include=Settings.task_fields())
        self.settings = settings

    def _show_example(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        """What the user has set stays. What the last example had set goes."""
        plain = Settings()
        undone = {key: getattr(plain, key) for key, v in old.items() if getattr(self.settings, key) == v}
        undone["graph"] = plain.graph
        own = self.settings.with_changes(undone).model_dump(exclude_defaults=True)
        self._example = {key: value for key, value in new.items() if key not in own}
        self.apply_saved(undone | self._example)

    def _stand(self, place: Location) -> None:
        scene, self._entry = place.scene, place.entry_id
        self._set(scene.settings)
        is_own = scene.settings.graph == OWN
        is_guest = scene.own is not None and not self.entry_id
        self.linked_drawing = (
            Drawing(scene.own, scene.positions if is_own else None) if scene.own and is_guest else None
        )
        self._placed = self._built_in, None if is_own else scene.positions

    def _clear(self) -> None:
        before = self.location()
        if self.drawing().graph.n_nodes:
            if before.entry_id:
                self.notices.append(_("“{name}” is still among your graphs.", name=self.title))
            self.new()
            self._remember(before)

    def _remember(self, before: Location) -> None:
        """Of graphs too large to edit, only the latest step is held on to."""
        if _is_large(before):
            self._past = deque((step for step in self._past if not _is_large(step[0])), _UNDO_STEPS)
        self._past.append((before, self.location()))
        self._future.clear()

    def _travel(self, back: bool) -> None:
        if (step := self.history_step(back)) is None:
            return
        source, other = (self._past, self._future) if back else (self._future, self._past)
        source.remove(step)
        other.append(step)
        here, there, points = step[back], step[not back], self.drawing().points
        if back and here.entry_id != there.entry_id:  # the step made this entry
            self.notices.append(_("Undo has taken back “{name}”. Redo brings it again.", name=self.title))
            self.graphs.delete(here.entry_id)
        elif graph := there.scene.own:
            self.graphs.save(there.entry_id, Drawing(graph, there.scene.positions), graph.name)
        settings = self.settings.with_changes(there.scene.settings.model_dump(include=_OF_THE_GRAPH))
        self._stand(replace(there, scene=replace(there.scene, settings=settings)))
        self.refit_count += len({*map(tuple, points)} ^ {*map(tuple, self.drawing().points)}) > 2


def _example_of(page: str) -> dict[str, Any]:
    return PAGES[page].example if page in PAGES else {}


def _labels(drawing: Drawing) -> set[tuple[str, str]]:
    return {pair for pair in zip(drawing.graph.ids, class_names(drawing.graph), strict=True) if pair[1]}


def _is_large(place: Location) -> bool:
    return place.scene.own is not None and place.scene.own.n_nodes > MAX_EDITABLE_NODES


def _same_graph(one: Scene, other: Scene) -> bool:
    same = (one.settings.graph, one.own) == (other.settings.graph, other.own)
    return same and np.array_equal(np.asarray(one.positions), np.asarray(other.positions))
