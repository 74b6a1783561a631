"""All that one user has in one browser tab. It is independent of any page, and outlives a reload."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import Drawing
from gcn_core.lessons.catalogue import view_name, view_needs, view_spec
from gcn_core.lessons.common.settings import OWN
from gcn_core.runtime.jobs import Job
from gcn_core.state import codecs
from gcn_core.state.course import Course
from gcn_core.state.deck_editor import DeckEditor
from gcn_core.state.experiments import STORED, ExperimentQueue
from gcn_core.state.graph_tables import GraphTables
from gcn_core.state.lectures import is_built_in_deck, load_built_in_deck
from gcn_core.state.library import Library
from gcn_core.state.links import is_bare_query, link_query, read_link
from gcn_core.state.locations import Location
from gcn_core.state.persistent_runs import PersistentTrainingManager
from gcn_core.state.progress import CourseProgress
from gcn_core.state.repository import Repository
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scene_capture import capture_scene
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.state.scene_revision import Revision
from gcn_core.state.scenes import MAX_SCENES, Scene
from gcn_core.state.sharing import describe_shared
from gcn_core.state.talk import Talk
from gcn_core.state.training import Training
from gcn_core.text.translation import _

#: Maps each scene number that an address may give, counted from 1, to its position in the deck.
_SCENE_INDICES = {str(index + 1): index for index in range(MAX_SCENES)}


class TabState:
    """The root of one tab's state, and the actions that involve several of its parts.

    Attributes
    ----------
    own_runs
        The user's trainings outside any talk, whose runs are saved to the library.
    talk
        The deck that is being presented, if any.
    revision
        The scene of a deck that is being changed on its own page, if any.
    export_job
        The export that is under way, or whose file has yet to be handed over.
    errors
        What was wrong with the address that was opened. The interface takes these and shows them.
    """

    def __init__(self, library: Library | None = None) -> None:
        self.library = library or Library()
        self.editor = SceneEditor(Repository(self.library, codecs.GRAPH))
        self.tables = GraphTables(self.editor)
        self.decks = DeckEditor(Repository(self.library, codecs.DECK))
        self.experiments = ExperimentQueue(Repository(self.library, codecs.RESULT))
        self.own_runs = PersistentTrainingManager(Repository(self.library, codecs.RUN))
        self._progress_repository = Repository(self.library, codecs.PROGRESS)
        self.talk: Talk | None = None
        self.revision: Revision | None = None
        self.export_job: Job[Any] | None = None
        self.errors: list[str] = []

    # Jobs and their results

    @property
    def runs(self) -> TrainingManager:
        """The trainings on view: those of a scene that is presented or changed, or else the user's own."""
        if self.talk is not None:
            return self.talk.runs
        if self.revision is not None and self.revision.runs is not None:
            return self.revision.runs
        return self.own_runs

    def busy_jobs(self) -> list[Job[Any] | Training]:
        """Return the jobs that have yet to bring something for the browser."""
        jobs: list[Job[Any] | Training] = [
            *self.own_runs.trainings.values(),
            *self.runs.trainings.values(),
            *self.experiments.jobs.values(),
        ]
        if self.runs.replay is not None:
            jobs.append(self.runs.replay.job)
        if self.export_job is not None:
            jobs.append(self.export_job)
        return [job for job in jobs if job.busy]

    def pause(self) -> None:
        """Pause all trainings and experiments."""
        self.runs.pause()
        self.own_runs.pause()
        self.experiments.pause()

    def save_results(self) -> None:
        """Write new runs, experiment results and course progress to the library."""
        self.own_runs.save_results()
        self.experiments.save_results()
        # Only a change made in this tab moves the student's saved position.
        if isinstance(self.talk, Course) and self.talk.progress != self.talk.saved_progress:
            self._save_progress(self.talk)

    def progress(self, course: str) -> CourseProgress:
        """Return the saved progress in the course with this name.

        It is merged with any other version, such as one from a backup or from the user's time as a guest.
        """
        entry_id = _progress_entry_id(course)
        progress = self._progress_repository.get(entry_id) or CourseProgress()
        for version in self.library.other_versions(entry_id):
            progress = progress.merged_with(self._progress_repository.get(version) or CourseProgress())
        return progress

    def restart_course(self) -> None:
        """Clear the progress in the course on view, including the steps that were done in other tabs."""
        if isinstance(self.talk, Course):
            self._save_progress(self.talk)
            self.talk.start_over()

    def _save_progress(self, course: Course) -> None:
        # Another tab may have solved steps or started over meanwhile, so only this tab's changes are applied.
        stored = self.progress(course.name)
        course.progress = stored.with_changes(course.saved_progress or CourseProgress(), course.progress)
        course.saved_progress = course.progress
        entry_id = _progress_entry_id(course.name)
        merged_versions = self.library.other_versions(entry_id)
        self._progress_repository.save(entry_id, course.progress, course.deck.title)
        if not self.library.failure:
            for version in merged_versions:
                self.library.remove(version)

    # Other tabs

    def refresh(self) -> None:
        """Take in other tabs' changes. If one has changed the same entry, this tab keeps its own version."""
        location = self.editor.location()
        open_ids = {location.entry_id, self.decks.entry_id}
        new_ids = self.library.refresh()
        self.library.report_damage()
        self.editor.follow_library_change(location, new_ids.get(location.entry_id, location.entry_id))
        self.decks.follow_id_changes(new_ids)
        records = self.library.records
        for old_id in new_ids.keys() & open_ids:
            self.library.problems.append(
                _(
                    "Another tab has changed “{name}” too. Both versions are kept, and this is “{other}”.",
                    name=records[old_id].name if old_id in records else "",
                    other=records[new_ids[old_id]].name,
                )
            )

    # Addresses

    def query(self) -> str:
        """Return the query string for the address bar."""
        if self.talk is None:
            return "" if self.editor.is_on_example else self.editor.location().query()
        scene_number = self.talk.index + 1
        if is_built_in_deck(self.talk.name):
            return f"present={self.talk.name}&scene={scene_number}"
        return f"present=deck&entry={self.talk.name}&scene={scene_number}"

    def open_address(self, page: str, query: Mapping[str, str]) -> None:
        """Show what an address asks for. Parts that cannot be used are named in ``errors``."""
        scene, problems = read_link(page, query)
        self.errors += problems
        location = Location(scene, query.get("entry", ""), is_example=is_bare_query(query))
        if query.get("present"):
            if self._present_from_address(query):
                return
        elif needs_library_graph(query) and not location.entry_id:
            location = self._with_latest_graph(location, query)
        self.show(location)

    def revisit_address(self, page: str, query: Mapping[str, str]) -> None:
        """Go to an address from the browser's history that is in a talk, or that leads out of one.

        Within the talk, each scene is as it was left. Outside it, the user has the graph and settings that
        they had before it.
        """
        index = _SCENE_INDICES.get(query.get("scene", ""))
        if not query.get("present"):
            self.end_talk()
            self.editor.open_page(page)
        elif self.talk is not None and self.talk.name == self._deck_named_by(query) and index is not None:
            self.talk.jump(index)
        else:
            self.open_address(page, query)

    def _deck_named_by(self, query: Mapping[str, str]) -> str:
        """Return the name of the built-in deck that an address presents, or the id of the user's deck."""
        if is_built_in_deck(query["present"]):
            return query["present"]
        return query.get("entry") or self.decks.entry_id

    def _present_from_address(self, query: Mapping[str, str]) -> bool:
        """Start the talk that an address names, and return whether that worked."""
        try:
            talk = self.present(self._deck_named_by(query), _SCENE_INDICES.get(query.get("scene", "")))
        except ExplorerError as error:
            self.errors.append(str(error))
            return False
        if talk is None:
            self.errors.append(_("The deck of this address is not in your library."))
        return talk is not None

    def _with_latest_graph(self, location: Location, query: Mapping[str, str]) -> Location:
        """Return the location on the user's latest graph, with the choices that the query leaves open."""
        latest = self.editor.graphs.latest()
        if latest is None:
            return location
        remembered = self.editor.choices.get(latest.id)
        choices = {name: value for name, value in remembered.items() if name not in query}
        scene = replace(location.scene, settings=location.scene.settings.with_changes(choices))
        self.editor.notices.append(_("This is your latest graph, “{name}”.", name=latest.name))
        return replace(location, scene=scene, entry_id=latest.id)

    def describe_sharing(self, as_file: bool) -> str:
        """Return one line on what the link to this view holds, or the file that stands in for a link."""
        if self._shows_own_experiment():
            return _(
                "This link holds only settings, so it opens the stored result and not yours. To hand "
                "out yours, use Export."
            )
        scene = self.editor.scene().for_sharing()
        return describe_shared(scene.page, scene.settings, scene.own, as_file)

    def _shows_own_experiment(self) -> bool:
        page, settings = self.editor.page, self.editor.settings
        if not view_needs(page, settings).experiment:
            return False
        return self.experiments.choice(view_name(page, settings), in_talk=False) != STORED

    def recognise_link(self) -> None:
        """If a link has brought one of the user's graphs just as it stands, open that entry instead."""
        editor = self.editor
        if self.talk is not None or editor.linked_drawing is None or editor.settings.graph != OWN:
            return
        for entry_id, name in editor.graphs.names().items():
            if name != editor.linked_drawing.graph.name:
                continue
            drawing = editor.graphs.get(entry_id)
            if drawing is None:
                continue
            if self._gives_same_link(drawing):
                editor.go_to(Location(editor.scene(), entry_id))
            else:
                editor.notices.append(
                    _("This is the link's graph. Your own “{name}” differs, and is in the list.", name=name)
                )
            return

    def _gives_same_link(self, drawing: Drawing) -> bool:
        """Return whether the scene on view would have the same link with this graph in it."""
        scene = self.editor.scene()
        with_drawing = replace(scene, own=drawing.graph, positions=drawing.positions)
        return link_query(with_drawing) == link_query(scene)

    def show(self, location: Location) -> None:
        """Leave any talk, and show this location."""
        if self.talk is not None:
            self.talk.runs.pause()
        self.talk = None
        self.editor.go_to(location)

    def snapshot(self) -> dict[str, Any]:
        """Return JSON data that the browser keeps, to restore the tab on a server that has forgotten it."""
        snapshot: dict[str, Any] = {
            "place": self.editor.location().to_snapshot(),
            "deck": self.decks.entry_id,
        }
        talk = self.talk
        if talk is not None:
            visited = [[index, location.to_snapshot()] for index, location in talk.visited.items()]
            return_location = talk.return_location.to_snapshot()
            snapshot["talk"] = [talk.name, talk.index, sorted(talk.revealed), visited, return_location]
        return snapshot

    def restore_snapshot(self, snapshot: Mapping[str, Any]) -> None:
        """Go back to the scene, the deck and the talk that `snapshot` describes."""
        location = Location.from_snapshot(snapshot["place"])
        self.decks.choose(snapshot["deck"])
        self.show(location)
        if "talk" not in snapshot:
            return
        name, index, revealed, visited, return_location = snapshot["talk"]
        talk = self._create_talk(name, index)
        if talk is None:
            return
        talk.return_location = Location.from_snapshot(return_location)
        talk.revealed = set(revealed)
        talk.visited = {position: Location.from_snapshot(saved) for position, saved in visited}
        talk.visited[talk.index] = location
        talk.enter()

    # Talks

    def present(self, name: str, index: int | None = None) -> Talk | None:
        """Present a built-in deck by its name, or one of the user's decks by its id.

        Without an index a course resumes where it was left, and any other deck starts at its first scene.
        Returns None if the deck is missing or empty.
        """
        talk = self._create_talk(name, index)
        if talk is not None:
            talk.enter()
        return talk

    def _create_talk(self, name: str, index: int | None) -> Talk | None:
        """Replace any current talk by a new one, without showing its scene yet."""
        deck = load_built_in_deck(name) if is_built_in_deck(name) else self.decks.repository.get(name)
        if deck is None or not deck.scenes:
            return None
        return_location = self.talk.return_location if self.talk else self.editor.location()
        self.show(return_location)
        progress = self.progress(name)
        self.revision = None
        if index is None:
            index = progress.index(deck)
        elif index >= len(deck.scenes):
            index = 0
        if any(scene.task for scene in deck.scenes):
            self.talk = Course(name, deck, self.editor, return_location, index, progress=progress)
        else:
            self.talk = Talk(name, deck, self.editor, return_location, index)
        return self.talk

    def retranslate(self) -> None:
        """Reload a built-in deck after a change of language. The talk stays where it is."""
        if self.talk is not None and is_built_in_deck(self.talk.name):
            self.talk.deck = load_built_in_deck(self.talk.name)

    def advance(self, by: int) -> None:
        """Move the talk forward (1) or back (-1), if there is one."""
        if self.talk is not None:
            self.talk.move(by)

    def end_talk(self) -> None:
        """End any talk, and return to where the user was before it."""
        if self.talk is not None:
            self.show(self.talk.return_location)

    def handle_click(self, changes: Mapping[str, Any]) -> None:
        """Apply a click on a figure. The view decides which settings it changes."""
        editor = self.editor
        spec = view_spec(editor.page, editor.settings)
        editor.change(spec.on_click(editor.settings, changes))
        if isinstance(self.talk, Course) and "node" in changes:
            self.talk.handle_click(changes["node"])

    # Editing a deck from the other pages

    def scene_on_screen(self) -> Scene:
        """Return the scene on view together with the runs on its chart, as a link or a deck holds it."""
        return capture_scene(self.editor.scene(), self.runs).scene

    def _capture_for_deck(self, spell_out: bool = False) -> Scene:
        """Return the scene on screen, and tell the user of anything on screen that it cannot hold."""
        scene, notice = capture_scene(self.editor.scene(), self.runs, spell_out)
        if self._shows_own_experiment():
            notice = _("A scene holds only settings, so it shows the stored result and not yours.")
        if notice:
            self.editor.notices.append(notice)
        return scene

    def add_to_deck(self, title: str) -> None:
        """Append the scene on view to the open deck."""
        self.decks.add_scene(replace(self._capture_for_deck(), title=title))
        deck = self.decks.deck
        self.editor.notices.append(
            _("Added to “{deck}” as scene {number}.", deck=deck.title, number=len(deck.scenes))
        )

    def start_revision(self, answer: bool = False) -> None:
        """Go to the selected scene, or to its answer, in order to change it."""
        self.revision = Revision.of_selected_scene(self.decks, self.editor.location(), is_answer=answer)
        scene = self.revision.scene
        self.show(Location(scene.with_reveal_applied() if answer else scene))

    def end_revision(self, keep: bool) -> None:
        """Return to where the revision started, after saving what is on view if ``keep`` is set."""
        revision = self.revision
        if revision is None:
            return
        if keep:
            # An answer that named no runs would keep those of its question.
            spell_out = revision.is_answer and bool(revision.scene.settings.plotted_runs)
            self.editor.notices.append(revision.save(self.decks, self._capture_for_deck(spell_out)))
        if revision.runs is not None:
            revision.runs.pause()
        self.revision = None
        self.show(revision.return_location)

    def replace_scene(self) -> None:
        """Put what is on view in place of the selected scene's picture."""
        revision = Revision.of_selected_scene(self.decks, self.editor.location(), is_answer=False)
        self.editor.notices.append(revision.save(self.decks, self._capture_for_deck()))


def needs_library_graph(query: Mapping[str, str]) -> bool:
    """Return whether an address asks for one of the user's graphs without bringing one."""
    return query.get("graph") == OWN and "drawing" not in query


def _progress_entry_id(course: str) -> str:
    return f"progress-{course}"
