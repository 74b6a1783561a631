"""All that one user has in one browser tab. It needs no page, and outlives a reload."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import view_name, view_spec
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
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.state.scene_revision import Revision
from gcn_core.state.scenes import MAX_SCENES
from gcn_core.state.sharing import describe_shared
from gcn_core.state.talk import Talk
from gcn_core.state.training import Training
from gcn_core.text.translation import _


class TabState:
    def __init__(self, library: Library | None = None) -> None:
        self.library = library or Library()
        self.editor = SceneEditor(Repository(self.library, codecs.GRAPH))
        self.tables = GraphTables(self.editor)
        self.decks = DeckEditor(Repository(self.library, codecs.DECK))
        self.experiments = ExperimentQueue(Repository(self.library, codecs.RESULT))
        self.own_runs = PersistentTrainingManager(Repository(self.library, codecs.RUN))
        self._progress = Repository(self.library, codecs.PROGRESS)
        self.talk: Talk | None = None
        self.revision: Revision | None = None
        #: The export that is under way, or whose file has yet to be handed over.
        self.export_job: Job[Any] | None = None

    @property
    def runs(self) -> TrainingManager:
        return self.talk.runs if self.talk else self.own_runs

    def busy_jobs(self) -> list[Job[Any] | Training]:
        """The jobs that have yet to bring something for the browser."""
        trainings = [*self.own_runs.trainings.values(), *self.runs.trainings.values()]
        others = [*self.experiments.jobs.values(), *filter(None, [self.export_job])]
        jobs: list[Job[Any] | Training] = [*trainings, *others]
        return [job for job in jobs if job.busy]

    def save_results(self) -> None:
        self.own_runs.save_results()
        self.experiments.save_results()
        talk = self.talk
        # Another tab may have solved steps meanwhile. Only a change made here moves the kept place.
        if isinstance(talk, Course) and talk.progress != talk.kept:
            talk.progress = talk.kept = talk.progress.merged(self.progress(talk.name))
            self._save_progress(talk)

    def progress(self, course: str) -> CourseProgress:
        """With that of any other version, such as one from a backup, or from the time as a guest."""
        entry = f"progress-{course}"
        progress = self._progress.get(entry) or CourseProgress()
        for version in self.library.other_versions(entry):
            progress = progress.merged(self._progress.get(version) or CourseProgress())
        return progress

    def _save_progress(self, course: Course) -> None:
        entry = f"progress-{course.name}"
        merged = self.library.other_versions(entry)
        self._progress.save(entry, course.progress, course.deck.title)
        for version in merged if not self.library.failure else ():
            self.library.remove(version)

    def pause(self) -> None:
        for work in (self.runs, self.own_runs, self.experiments):
            work.pause()

    # Other tabs

    def refresh(self) -> None:
        """Take in their changes. Where one has changed the same entry, this tab keeps its own version."""
        place, deck = self.editor.location(), self.decks.entry_id
        moved = self.library.refresh()
        self.editor.follow(place, moved.get(place.entry_id, place.entry_id))
        self.decks.follow(moved)
        for entry in moved.keys() & {place.entry_id, deck}:
            self.library.problems.append(
                _(
                    "Another tab has changed “{name}” too. Both versions are kept, and this is “{other}”.",
                    name=self.library.records[entry].name if entry in self.library.records else "",
                    other=self.library.records[moved[entry]].name,
                )
            )

    # Addresses

    def query(self) -> str:
        if self.talk is None:
            return "" if self.editor.is_on_example else self.editor.location().query()
        deck = self.talk.name if is_built_in_deck(self.talk.name) else f"deck&entry={self.talk.name}"
        return f"present={deck}&scene={self.talk.index + 1}"

    def open_address(self, page: str, query: Mapping[str, str]) -> None:
        scene, problems = read_link(page, query)
        self.library.problems += problems
        entry = query.get("entry", "")
        if name := query.get("present"):
            numbers = {str(i + 1): i for i in range(MAX_SCENES)}
            name = name if is_built_in_deck(name) else entry or self.decks.entry_id
            try:
                if self.present(name, numbers.get(query.get("scene", ""))):
                    return
                self.library.problems.append(_("The deck of this address is not in your library."))
            except ExplorerError as error:
                self.library.problems.append(str(error))
        elif needs_library_graph(query) and not entry and (latest := self.editor.graphs.latest()):
            entry = latest.id
            choices = {
                name: value for name, value in self.editor.choices.of(entry).items() if name not in query
            }
            scene = replace(scene, settings=scene.settings.with_changes(choices))
            self.editor.notices.append(_("This is your latest graph, “{name}”.", name=latest.name))
        self.show(Location(scene, entry, is_bare_query(query)))

    def describe_sharing(self, as_file: bool) -> str:
        """One line on what the link to this view holds, or the file that stands in for a link."""
        scene = self.editor.scene().for_sharing()
        if scene.page == "experiments":
            name = view_name(scene.page, scene.settings)
            if self.experiments.choice(name, in_talk=False) != STORED:
                return _(
                    "This link holds only settings, so it opens the stored result and not yours. To hand "
                    "out yours, use Export."
                )
        return describe_shared(scene.page, scene.settings, scene.own, as_file)

    def recognise_link(self) -> None:
        """A link that holds one of the user's graphs, just as that stands, opens the graph itself."""
        editor, graphs = self.editor, self.editor.graphs
        if self.talk is not None or editor.linked_drawing is None or editor.settings.graph != OWN:
            return
        linked = editor.scene()
        for entry, name in graphs.names().items():
            if name == editor.linked_drawing.graph.name and (mine := graphs.get(entry)):
                my_link = link_query(replace(linked, own=mine.graph, positions=mine.positions))
                if my_link == link_query(linked):
                    editor.go_to(Location(editor.scene(), entry))
                else:
                    editor.notices.append(
                        _(
                            "This is the link's graph. Your own “{name}” differs, and is in the list.",
                            name=name,
                        )
                    )
                return

    def show(self, place: Location) -> None:
        """Outside any talk."""
        if self.talk is not None:
            self.talk.runs.pause()
        self.talk = None
        self.editor.go_to(place)

    def snapshot(self) -> dict[str, Any]:
        """What the tab keeps, to find its place again on a server that has forgotten it."""
        memory: dict[str, Any] = {"place": self.editor.location().noted(), "deck": self.decks.entry_id}
        if talk := self.talk:
            left = [[index, place.noted()] for index, place in talk.left.items()]
            memory["talk"] = [talk.name, talk.index, sorted(talk.revealed), left, talk.before.noted()]
        return memory

    def restore_snapshot(self, memory: Mapping[str, Any]) -> None:
        place = Location.recalled(memory["place"])
        self.decks.choose(memory["deck"])
        self.show(place)
        if "talk" in memory:
            name, index, revealed, left, before = memory["talk"]
            if talk := self._new_talk(name, index):
                talk.before, talk.revealed = Location.recalled(before), set(revealed)
                talk.left = {number: Location.recalled(note) for number, note in left} | {talk.index: place}
                talk.enter()

    # Talks

    def present(self, name: str, index: int | None = None) -> Talk | None:
        """A lecture or worksheet by its name, or a deck by its id. None if there is none, or it is empty.

        Without an index a course goes on where it was left, and any other deck starts.
        """
        talk = self._new_talk(name, index)
        if talk is not None:
            talk.enter()
        return talk

    def _new_talk(self, name: str, index: int | None) -> Talk | None:
        deck = load_built_in_deck(name) if is_built_in_deck(name) else self.decks.repository.get(name)
        if deck is None or not deck.scenes:
            return None
        before = self.talk.before if self.talk else self.editor.location()
        self.show(before)
        progress = self.progress(name)
        self.revision = None
        index = progress.index(deck) if index is None else index if index < len(deck.scenes) else 0
        if any(scene.task for scene in deck.scenes):
            self.talk = Course(name, deck, self.editor, before, index, progress=progress)
        else:
            self.talk = Talk(name, deck, self.editor, before, index)
        return self.talk

    def retranslate(self) -> None:
        """After a change of language. A talk stays where it is."""
        if self.talk is not None and is_built_in_deck(self.talk.name):
            self.talk.deck = load_built_in_deck(self.talk.name)

    def advance(self, by: int) -> None:
        if self.talk is not None:
            self.talk.move(by)

    def end_talk(self) -> None:
        if self.talk is not None:
            self.show(self.talk.before)

    def handle_click(self, changes: Mapping[str, Any]) -> None:
        """A click on a figure. On the Matrices page, a second click on the same thing lets go of it."""
        editor = self.editor
        made = view_spec(editor.page, editor.settings).on_click(editor.settings, changes)
        again = editor.page == "matrices" and editor.settings.with_changes(made) == editor.settings
        editor.change({"node": "", "sender": "", "column": None} if again else made)
        if isinstance(self.talk, Course) and "node" in changes:
            self.talk.handle_click(changes["node"])

    def add_to_deck(self, title: str) -> None:
        self.decks.add_scene(replace(self.editor.scene(), title=title))
        deck = self.decks.deck
        self.editor.notices.append(
            _("Added to “{deck}” as scene {number}.", deck=deck.title, number=len(deck.scenes))
        )

    # Changing a scene of a deck in place

    def start_revision(self, answer: bool = False) -> None:
        """Go to the selected scene, or to its answer."""
        self.revision = Revision.of(self.decks, self.editor.location(), answer)
        self.show(Location(self.revision.scene.with_reveal_applied() if answer else self.revision.scene))

    def end_revision(self, keep: bool) -> None:
        if (revision := self.revision) is not None:
            if keep:
                self.editor.notices.append(revision.save(self.decks, self.editor.scene()))
            self.revision = None
            self.show(revision.before)

    def replace_scene(self) -> None:
        """What is on view takes the place of the selected scene's picture."""
        revision = Revision.of(self.decks, self.editor.location(), False)
        self.editor.notices.append(revision.save(self.decks, self.editor.scene()))


def needs_library_graph(query: Mapping[str, str]) -> bool:
    """Whether an address asks for a graph of the user's, and does not bring one."""
    return query.get("graph") == OWN and "drawing" not in query
