"""The scene that one tab is working on: its page, its settings, its graph and the edits of that graph."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.graphs.editing import Drawing, Row, apply_stroke, blank_drawing
from gcn_core.graphs.graph import Array
from gcn_core.graphs.node_data import class_names
from gcn_core.lessons.catalogue import PAGES, Settings, resolve_moved_view
from gcn_core.lessons.common import cell_edits
from gcn_core.lessons.common.chart_states import ChartState, read_chart_states, write_chart_states
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import FRAME, OWN, ResetBy, matrix_text
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.maths.remedies import REMEDIES
from gcn_core.state.edit_history import Edit, EditHistory
from gcn_core.state.graph_choices import REMEMBERED_DEFAULTS, GraphChoices
from gcn_core.state.locations import Location
from gcn_core.state.repository import Repository
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _, join_sentences

_GENERATOR_SETTINGS = {"size", "degree", "homophily", "noise", "bridge", "graph_seed"}
#: These settings say which graph is shown, so Undo and Redo restore them.
_GRAPH_SETTINGS = {"graph", "communities", "features"} | _GENERATOR_SETTINGS
_FRAME_SETTINGS = Settings.fields_marked(FRAME)
#: Choosing another graph resets these settings to these values.
_NEW_GRAPH_DEFAULTS = Settings().model_dump(include=Settings.fields_marked(ResetBy("graph")))


class FrameRequest(NamedTuple):
    """Tells animations to show the frame that ``settings`` name. Each request has a higher ``number``."""

    number: int
    settings: Settings


class SceneEditor:
    """The scene on view, and all the ways in which the user changes it.

    Editing a graph that is not in the user's library makes a new entry there, and changes no other.

    Attributes
    ----------
    graphs
        The graphs in the user's library.
    linked_drawing
        The graph that a link or a deck's scene has brought. It stays at hand while the user looks at others.
    refit_count
        Goes up whenever the canvas should zoom to fit the graph again.
    frame_request
        The latest request to animations.
    notices
        Messages for the user. The interface takes them from this list and shows them.
    """

    def __init__(self, graphs: Repository[Drawing]) -> None:
        self.page = "home"
        self.settings = Settings()
        self.graphs = graphs
        self.choices = GraphChoices(graphs.library)
        self.linked_drawing: Drawing | None = None
        self.refit_count = 0
        self.frame_request = FrameRequest(0, self.settings)
        self.notices: list[str] = []
        self._entry_id = ""
        self._history = EditHistory()
        #: A link or a scene may bring positions for a built-in graph. They apply only to that graph.
        self._linked_positions: Array | None = None
        self._linked_positions_key: object = None
        self._last_view_by_page: dict[str, str] = {}
        #: Holds the settings that each task (nodes, links or molecules) had when the user left it.
        self._settings_by_task: dict[str, dict[str, Any]] = {}
        #: The page's example has brought these settings. They are None once the user has chosen a graph.
        self._example_settings: dict[str, Any] | None = {}

    # What is on view

    @property
    def entry_id(self) -> str:
        """The id of the graph on view if it is in the user's library, and otherwise an empty string."""
        if self.settings.graph == OWN and self.graphs.get(self._entry_id):
            return self._entry_id
        return ""

    @property
    def title(self) -> str:
        """The name of the graph on view."""
        if self.settings.graph == OWN:
            return self.drawing().graph.name
        return _(DATASETS[self.settings.graph].title)

    @property
    def is_on_example(self) -> bool:
        """Whether an address without settings would show just what is on view."""
        if self._example_settings is None:
            return False
        return self.settings == Settings().with_changes(_page_example(self.page))

    def scene(self) -> Scene:
        """Return what is on view as a scene."""
        if self.settings.graph == OWN:
            own = self.graphs.get(self._entry_id) or self.linked_drawing
            if own is not None:
                return Scene(self.page, self.settings, own.graph, own.positions)
        if self._linked_positions_key == self._built_in_key():
            return Scene(self.page, self.settings, positions=self._linked_positions)
        return Scene(self.page, self.settings)

    def location(self) -> Location:
        """Return a location to which `go_to` can come back."""
        return Location(self.scene(), self.entry_id, is_example=self._example_settings is not None)

    def context(self) -> ViewContext[Settings]:
        """Return what a view of the scene is built from."""
        return self.scene().context()

    def drawing(self) -> Drawing:
        """Return the graph to edit, with its own features and classes, whatever the settings show instead."""
        scene = self.scene()
        settings = scene.settings.with_changes({"communities": False})
        context = replace(scene, settings=settings).context()
        return Drawing(context.base, context.positions)

    # Settings and navigation

    def change(self, changes: Mapping[str, Any], cue: bool = True) -> None:
        """Apply the user's changes to the settings.

        With ``cue=False`` animations are not sent to a new frame, because the browser shows it already.
        """
        if changes.keys() - Settings.display_fields():
            # The runs that a scene has brought are in the table of runs by now, like the user's own.
            changes = {"plotted_runs": "", **changes}
        self._show_settings(self._settings_after(changes), changes, cue)
        self.choices.remember(self._graph_id(), self.settings, changes)

    def apply_saved(self, changes: Mapping[str, Any]) -> None:
        """Apply exactly the changes that a scene holds, such as its reveal, as an export of it would."""
        self._show_settings(self.settings.with_changes(changes), changes, cue=True)

    def request_frame(self) -> None:
        """Send the animations to the frames that the current settings name."""
        self.frame_request = FrameRequest(self.frame_request.number + 1, self.settings)

    def set_chart_state(self, name: str, changes: Mapping[str, Any]) -> None:
        """Change some fields of the `ChartState` of the chart with this name."""
        states = read_chart_states(self.settings.chart_states)
        states[name] = states.get(name, ChartState()).model_copy(update=changes)
        self.change({"chart_states": write_chart_states(states)})

    def open_page(self, page: str) -> None:
        """Open a page on the view that it was left on, and on its example until a graph has been chosen."""
        if page == self.page:
            return
        self._last_view_by_page[self.page] = self.settings.view
        self.page = page
        view = _page_example(page).get("view") or self._last_view_by_page.get(page, "")
        # The first views of two pages may both go by an empty id, so that alone would reset nothing.
        self.change({"view": view, "figures": (), "chart_states": ""})
        if self._example_settings is not None and _page_example(page):
            self._swap_example(self._example_settings, _page_example(page))

    def pin_graph(self) -> None:
        """Treat the graph on view as the user's choice, so that no page puts its example in its place."""
        self._example_settings = None

    def go_to(self, location: Location) -> None:
        """Show a location's page, settings and graph."""
        self._load_location(location)
        self.page = location.scene.page
        self.refit_count += 1
        self.request_frame()
        self._example_settings = _page_example(self.page) if location.is_example else None

    def follow_library_change(self, before: Location, entry_id: str) -> None:
        """Stay with the graph that was on view ``before`` a refresh of the library, and now has this id.

        If another tab has deleted the graph, it stays on view as the `linked_drawing`.
        """
        if not before.entry_id:
            return
        if self.graphs.get(entry_id) is None:
            self._load_location(before)
            self.notices.append(_("“{name}” has been deleted in another tab.", name=self.title))
        else:
            self._entry_id = entry_id

    # The user's graphs

    def choose(self, choice: str) -> None:
        """Show a graph, given a built-in graph's name, an entry's id, or ``OWN`` for the `linked_drawing`."""
        if choice in DATASETS or choice == OWN:
            self._entry_id = ""
            graph = choice
        elif self.graphs.get(choice):
            self._entry_id = choice
            graph = OWN
        else:
            return
        self.change(_NEW_GRAPH_DEFAULTS | {"graph": graph} | self.choices.get(choice))
        self.pin_graph()
        self.refit_count += 1

    def add(self, drawing: Drawing, name: str) -> None:
        """Add a graph to the library and show it. It takes over nothing from the graph before it."""
        self.choose(self.graphs.add(drawing, self.graphs.unique_name(name)))

    def new(self) -> None:
        """Add an empty graph and show it."""
        self.add(blank_drawing(), _("My graph"))

    def duplicate(self) -> None:
        """Add a copy of the graph on view, with its choice of features, labels and split, and show it."""
        choices = self.settings.model_dump(include=set(REMEMBERED_DEFAULTS))
        self.add(self.drawing(), _("{name}, copy", name=self.title))
        self.change(choices)

    def delete(self) -> None:
        """Move the graph on view to the trash, and show the user's latest graph or else the default one."""
        entry_id = self.entry_id
        if not entry_id:
            return
        self.graphs.delete(entry_id)
        latest = self.graphs.latest()
        self.choose(latest.id if latest else Settings().graph)

    # Edits

    def edit(self, drawing: Drawing, settings: Mapping[str, Any] = {}, as_copy: bool = False) -> None:
        """Put an edited drawing in place of the graph on view, as one step that can be undone.

        Parameters
        ----------
        drawing
            The edited graph. If it gives a node a new class, its classes replace the communities on view.
        settings
            Changes to the settings that go with the edit.
        as_copy
            Whether to make a new entry even if the graph on view is in the library.
        """
        self.pin_graph()
        before = self.location()
        old = self.drawing()
        if drawing.graph == old.graph and np.array_equal(drawing.points, old.points):
            self.change(settings)
            return
        if before.entry_id and not as_copy:
            self.graphs.save(before.entry_id, drawing)
        else:
            name = _("{name}, edited", name=self.title) if old.graph.n_nodes else _("My graph")
            name = self.graphs.unique_name(name)
            self._entry_id = self.graphs.add(drawing, name)
            self.notices.append(_("Your edit has been saved as a graph of your own, “{name}”.", name=name))

        # A change of the setting "graph" would reset these, so they are named with their current values.
        changes = self.settings.model_dump(include=set(_NEW_GRAPH_DEFAULTS) - {"size"})
        changes |= self.settings.typed_weights()
        changes["graph"] = OWN
        if _node_classes(drawing) - _node_classes(old):
            changes["communities"] = False
        changes.update(settings)
        self.settings = self.settings.with_changes(changes)
        self.choices.remember(self._entry_id, self.settings)
        self._history.record(Edit(before, self.location()))

    def edit_cell(self, cell: Row) -> None:
        """Apply the ``text`` that was typed over the cell at ``row`` and ``column`` of a matrix.

        The key ``what`` names the matrix: ``x``, ``y``, ``w0``, ``w1``, or ``rate`` for the learning rate.
        For weights, ``also`` holds changes to the settings that go with the edit.
        """
        what = cell["what"]
        row = cell["row"]
        column = cell["column"]
        text = cell["text"]
        context = self.context()
        self.pin_graph()
        if what == "rate":
            self._edit_learning_rate(text)
        elif what in ("w0", "w1"):
            settings = self.settings.with_changes(cell["also"])
            self.change(cell["also"] | cell_edits.with_weight(settings, what, row, column, text))
        elif row >= context.graph.n_nodes or column >= context.graph.inputs.shape[1]:
            raise ExplorerError(_("That cell is no longer on screen."))
        elif what == "x":
            self._edit_feature(context, row, column, text)
        else:
            self._edit_label(context, row, text)

    def apply_stroke(self, stroke: Row) -> None:
        """Apply an action from the canvas: an edit of the graph, or ``undo``, ``redo`` or ``clear``."""
        action = stroke["do"]
        if action in ("undo", "redo"):
            self._move_in_history(back=action == "undo")
        elif action == "clear":
            self._clear()
        elif self.settings.communities and stroke.get("values", {}).keys() & {"class", "split"}:
            # The user is working on the communities. In a copy they become classes, and overwrite none.
            context = self.context()
            self.edit(apply_stroke(Drawing(context.base, context.positions), stroke), as_copy=True)
        else:
            self.edit(apply_stroke(self.drawing(), stroke))
            if action == "tidy":
                self.refit_count += 1

    def history_step(self, back: bool) -> Edit | None:
        """Return the edit of the graph on view that Undo (with ``back``) or Redo would take, if any."""
        return self._history.peek(self.location(), back)

    def _edit_learning_rate(self, text: str) -> None:
        rate = cell_edits.parse_number(text)
        if rate <= 0:
            raise ExplorerError(_("The learning rate must be above 0."))
        self.change({"rate": rate})

    def _edit_feature(self, context: ViewContext[Settings], row: int, column: int, text: str) -> None:
        """Edit the features on view. If they stand in for the graph's own, the edit goes into a copy."""
        shown = context.graph
        graph = replace(self.drawing().graph, features=shown.features, feature_names=shown.feature_names)
        edited = cell_edits.with_feature(graph, row, column, text)
        would_overwrite = self.settings.features != "own" and context.base.features is not None
        self.edit(Drawing(edited, context.positions), {"features": "own"}, as_copy=would_overwrite)

    def _edit_label(self, context: ViewContext[Settings], row: int, text: str) -> None:
        """Edit the labels on view. If communities stand in for the classes, the edit goes into a copy."""
        edited = cell_edits.with_training_label(context.base, row, text, self.settings.split_rule)
        drawing = Drawing(edited, context.positions)
        self.edit(drawing, {"communities": False}, as_copy=self.settings.communities)
        old_model = WorkedModel(context)
        new_model = WorkedModel(self.context())
        if old_model.graph.classes != new_model.graph.classes:
            self.change({"w1": matrix_text(new_model.carry_over_w1(old_model))})

    def _clear(self) -> None:
        """Start an empty graph, and leave the old one in the library."""
        before = self.location()
        if not self.drawing().graph.n_nodes:
            return
        if before.entry_id:
            self.notices.append(
                _("This is a new, empty graph. “{name}” is still in the Graph menu.", name=self.title)
            )
        self.new()
        self._history.record(Edit(before, self.location()))

    def _move_in_history(self, back: bool) -> None:
        edit = self._history.take(self.location(), back)
        if edit is None:
            return
        old_points = self.drawing().points
        target = edit.before if back else edit.after
        graph = target.scene.own
        if back and edit.after.entry_id != edit.before.entry_id:  # The edit made the entry that is on view.
            self.notices.append(
                _("Undo has removed the graph “{name}”. Redo brings it back.", name=self.title)
            )
            self.graphs.delete(edit.after.entry_id)
        elif graph is not None:
            self.graphs.save(target.entry_id, Drawing(graph, target.scene.positions), graph.name)
        settings = self.settings.with_changes(target.scene.settings.model_dump(include=_GRAPH_SETTINGS))
        self._load_location(replace(target, scene=replace(target.scene, settings=settings)))
        if _layout_differs(old_points, self.drawing().points):
            self.refit_count += 1

    def _built_in_key(self) -> object:
        """Return a value that tells built-in graphs apart, including those of one generator."""
        if self.settings.graph in GENERATORS:
            return self.settings.graph, self.settings.generator_parameters()
        return self.settings.graph, None

    def _graph_id(self) -> str:
        """Return the entry's id or the built-in graph's name. A graph from a link or a scene has neither."""
        return self.entry_id if self.settings.graph == OWN else self.settings.graph

    def _settings_after(self, changes: Mapping[str, Any]) -> Settings:
        """Return the settings after the user's changes. Another task brings its own training settings."""
        settings = self.settings.with_changes(changes)
        if settings.task != self.settings.task:
            defaults = Settings().model_dump(include=Settings.task_fields())
            task_settings = self._settings_by_task.get(settings.task, defaults)
            settings = self.settings.with_changes(task_settings).with_changes(changes)
        return self._with_usable_fan_out(self._with_usable_remedy(settings, changes), changes)

    def _with_usable_fan_out(self, settings: Settings, changes: Mapping[str, Any]) -> Settings:
        """Refuse a fan-out that does not suit the model. If the model has changed, the fan-out follows it."""
        problem = settings.sampling_problem()
        if not problem:
            return settings
        if "fan_out" in changes:
            raise ExplorerError(problem)
        if settings.sampling_obstacle():
            self.notices.append(join_sentences(problem, _("Sampling has been switched off.")))
            return settings.with_changes({"fan_out": ""})
        return settings.with_changes({"fan_out": settings.fitted_fan_out(settings.fan_out)})

    def _with_usable_remedy(self, settings: Settings, changes: Mapping[str, Any]) -> Settings:
        """Switch off a remedy that the model does not take."""
        if changes.keys().isdisjoint({"model", "recipe", "train_remedy"}):
            return settings
        if self.settings.remedy_problem() and "train_remedy" not in changes:
            # A saved scene brought this remedy, and it was neither shown nor used.
            return settings.with_changes({"train_remedy": "none"})
        if settings.remedy_problem():
            self.notices.append(
                _(
                    "{model} cannot be combined with “{remedy}”, so that remedy has been switched off.",
                    model=_(settings.setups()[0].architecture.title),
                    remedy=_(REMEDIES[settings.train_remedy].title),
                )
            )
            return settings.with_changes({"train_remedy": "none"})
        return settings

    def _show_settings(self, settings: Settings, changes: Mapping[str, Any], cue: bool) -> None:
        """Take the settings, and tell the canvas and the animations if the changes concern them."""
        graph_before = self._built_in_key()
        frames_before = self.settings.model_dump(include=_FRAME_SETTINGS)
        self._set_settings(resolve_moved_view(self.page, settings))
        if self._built_in_key() != graph_before:
            self.refit_count += 1
        # A frame also changes when another setting resets it.
        has_new_frame = self.settings.model_dump(include=_FRAME_SETTINGS) != frames_before
        if cue and (has_new_frame or changes.keys() & _FRAME_SETTINGS):
            self.request_frame()

    def _set_settings(self, settings: Settings) -> None:
        """Take the settings. If they are another task's, remember those of the task that is left."""
        old = self.settings
        if settings.task != old.task:
            self._settings_by_task[old.task] = old.model_dump(include=Settings.task_fields())
        self.settings = settings

    def _swap_example(self, old_example: Mapping[str, Any], new_example: Mapping[str, Any]) -> None:
        """Replace what the last page's example has set by the new example. What the user has set stays."""
        defaults = Settings()
        reverted = {}
        for name, value in old_example.items():
            if getattr(self.settings, name) == value:
                reverted[name] = getattr(defaults, name)
        reverted["graph"] = defaults.graph
        set_by_user = self.settings.with_changes(reverted).model_dump(exclude_defaults=True)
        self._example_settings = {
            name: value for name, value in new_example.items() if name not in set_by_user
        }
        self.apply_saved(reverted | self._example_settings)

    def _load_location(self, location: Location) -> None:
        """Take a location's settings and graph, but not its page."""
        scene = location.scene
        self._entry_id = location.entry_id
        self._set_settings(scene.settings)
        # The scene's positions belong to whichever graph it shows.
        shows_own = scene.settings.graph == OWN
        if scene.own is not None and not self.entry_id:
            self.linked_drawing = Drawing(scene.own, scene.positions if shows_own else None)
        else:
            self.linked_drawing = None
        self._linked_positions = None if shows_own else scene.positions
        self._linked_positions_key = self._built_in_key()


def _page_example(page: str) -> dict[str, Any]:
    return PAGES[page].example if page in PAGES else {}


def _node_classes(drawing: Drawing) -> set[tuple[str, str]]:
    """Return the name of each node that has a class, paired with the name of that class."""
    pairs = zip(drawing.graph.ids, class_names(drawing.graph), strict=True)
    return {(node, class_name) for node, class_name in pairs if class_name}


def _layout_differs(old_points: Array, new_points: Array) -> bool:
    """Return whether the layouts differ by more than one moved node, which would change two points."""
    changed_points = set(map(tuple, old_points)) ^ set(map(tuple, new_points))
    return len(changed_points) > 2
