"""Nothing that a user makes is lost, whatever their other tabs do and whenever the server restarts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from gcn_core import Graph, load_graph
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import adjacency_matrix, graph_cache_key
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.train.run_tables import runs_table
from gcn_core.state import codecs
from gcn_core.state.library import Library
from gcn_core.state.locations import Location
from gcn_core.state.scenes import Deck, Scene
from gcn_core.storage.records import TRASH_CAPACITY
from gcn_core.text.characters import escape_unsavable
from tests.state.helpers import GRAPH, SCENE
from tests.support.graphs import AWKWARD
from tests.support.server import PATIENCE
from tests.support.sizes import examples
from tests.support.tabs import Tab, draw, graphs, owner_cookies

TAB_INDICES = st.integers(0, 2)


def node_names(drawing):
    return frozenset(drawing.graph.ids)


def scene_titles(deck):
    return frozenset(scene.title for scene in deck.scenes)


class ThreeTabs(RuleBasedStateMachine):
    """One user who works in three tabs at random.

    Every node and scene has a name of its own, and is only ever added. A graph or a deck is therefore still
    there if one entry holds all its names.
    """

    def __init__(self):
        super().__init__()
        self.cookies = {}
        self.made = set()
        self.count = 0
        self.tabs = [Tab(self.cookies, "graph=four-node") for _ in range(3)]

    def unique_name(self):
        self.count += 1
        return f"n{self.count}"

    @rule(i=TAB_INDICES)
    def draw(self, i):
        tab = self.tabs[i]
        others = {
            record.version for record in tab.library.records.values() if record.id != tab.editor.entry_id
        }
        draw(tab, self.unique_name())
        self.made.add(node_names(tab.editor.drawing()))
        assert others <= {record.version for record in tab.library.records.values()}

    @rule(i=TAB_INDICES)
    def load(self, i):
        drawing = Drawing(Graph.from_edges([(self.unique_name(), self.unique_name())]))
        self.tabs[i].editor.add(drawing, "file")
        self.made.add(node_names(drawing))

    @rule(i=TAB_INDICES, action=st.sampled_from(["clear", "duplicate", "rename", "built-in", "latest"]))
    def tidy_up(self, i, action):
        editor = self.tabs[i].editor
        if action == "clear":
            editor.apply_stroke({"do": "clear"})
        elif action == "duplicate":
            editor.duplicate()
        elif action == "built-in":
            editor.choose("six-node")
        elif action == "rename" and editor.entry_id:
            editor.graphs.rename(editor.entry_id, "same")
        elif editor.graphs.latest():
            editor.choose(editor.graphs.latest().id)

    @rule(i=TAB_INDICES, j=TAB_INDICES)
    def open_link(self, i, j):
        self.tabs[i] = Tab(self.cookies, self.tabs[j].tab_state.query())

    @rule(i=TAB_INDICES)
    def add_scene(self, i):
        self.tabs[i].tab_state.add_to_deck(self.unique_name())
        self.made.add(scene_titles(self.tabs[i].tab_state.decks.deck))

    @rule(i=TAB_INDICES)
    def open_deck(self, i):
        deck = Deck("Opened", (Scene(title=self.unique_name()),))
        self.tabs[i].tab_state.decks.add(deck)
        self.made.add(scene_titles(deck))

    @rule(i=TAB_INDICES, step=st.sampled_from(["lecture-1", "deck", "scene", 1, -1, "reset", "end"]))
    def present(self, i, step):
        tab_state = self.tabs[i].tab_state
        if step in ("lecture-1", "deck"):
            tab_state.present(tab_state.decks.entry_id if step == "deck" else step)
        elif step == "scene" and tab_state.decks.deck.scenes:
            tab_state.show(Location(tab_state.decks.deck.scenes[0]))
        elif step == "end":
            tab_state.end_talk()
        elif step == "reset" and tab_state.talk:
            tab_state.talk.reset()
        elif step in (1, -1):
            tab_state.advance(step)

    @rule(i=TAB_INDICES, is_deck=st.booleans(), undone=st.booleans())
    def delete(self, i, is_deck, undone):
        tab_state = self.tabs[i].tab_state
        editor = tab_state.decks if is_deck else tab_state.editor
        repository = editor.repository if is_deck else editor.graphs
        entry_id = editor.entry_id
        if not entry_id:
            return
        value = repository.get(entry_id)
        deleted_names = scene_titles(value) if is_deck else node_names(value)
        editor.delete()
        if undone:
            assert repository.undelete() == entry_id
        else:
            self.made = {names for names in self.made if not names <= deleted_names}

    @rule(i=TAB_INDICES, what=st.sampled_from(["sync", "restart"]))
    def take_in_other_tabs(self, i, what):
        getattr(self.tabs[i], what)()

    def teardown(self):
        for tab in [*self.tabs, Tab(self.cookies)]:
            drawings = tab.sync().editor.graphs
            decks = tab.tab_state.decks.repository
            kept = [node_names(drawings.get(entry_id)) for entry_id in drawings.names()]
            kept += [scene_titles(decks.get(entry_id)) for entry_id in decks.names()]
            for names in self.made:
                assert any(names <= kept_names for kept_names in kept)
            assert not tab.library.failure


TestNothingThatWasMadeIsLost = ThreeTabs.TestCase
TestNothingThatWasMadeIsLost.settings = examples(100, stateful_step_count=40)


def test_two_tabs_merge_and_each_stays_with_its_version_of_what_both_changed():
    cookies = {}
    first = Tab(cookies, "graph=four-node")
    draw(first, "a")
    first.sync()
    second = Tab(cookies, "graph=own")
    draw(second, "b")
    second.sync()
    assert first.sync().editor.drawing().graph.ids[4:] == ("a", "b")
    draw(first, "c")
    draw(second, "d")
    for tab in (first, second, first):
        tab.sync()
    assert [tab.editor.drawing().graph.ids[-1] for tab in (first, second)] == ["c", "d"]
    assert set(graphs(second)) == {"Four nodes, edited", "Four nodes, edited (other version)"}
    assert "Both versions are kept" in first.tab_state.library.problems[0]


def test_a_graph_that_another_tab_deletes_stays_on_view():
    cookies = {}
    first = Tab(cookies, "graph=four-node")
    draw(first, "a")
    first.sync()
    second = Tab(cookies, "graph=own")
    second.editor.delete()
    second.sync()
    assert not graphs(first.sync())
    assert first.editor.drawing().graph.ids[-1] == "a"


def test_ones_own_link_opens_the_graph_itself_until_that_has_changed():
    cookies = {}
    tab = Tab(cookies, "graph=four-node")
    draw(tab, "a")
    link = tab.sync().tab_state.query()
    assert Tab(cookies, link).editor.entry_id == tab.editor.entry_id
    draw(tab, "b")
    old = Tab(cookies, link).editor
    assert not old.entry_id
    assert old.drawing().graph.ids[-1] == "a"
    assert "differs" in old.notices[0]


def test_the_latest_deletions_can_be_undone():
    tab = Tab({})
    for _ in range(TRASH_CAPACITY + 2):
        tab.editor.new()
        tab.editor.delete()
    tab.restart()
    while tab.editor.graphs.undelete():
        pass
    assert len(graphs(tab)) == len(tab.library.current_records()) == TRASH_CAPACITY


def test_a_graph_past_a_million_entries_is_kept():
    rng = np.random.default_rng(0)
    n = 100_000
    adjacency = adjacency_matrix(n, *rng.integers(n, size=(2, 500_000)))
    large = Graph(tuple(map(str, range(n))), adjacency, features=rng.normal(size=(n, 4)))
    tab = Tab({})
    tab.editor.add(Drawing(large), "Large")
    tab.restart()
    assert tab.editor.context().graph == large
    assert not tab.library.problems
    assert not tab.library.failure


def test_a_page_reads_only_the_entry_that_it_shows(monkeypatch):
    cookies = {}
    tab = Tab(cookies, "graph=four-node")
    for name in "abc":
        tab.editor.add(Drawing(Graph.from_edges([(name, "z")])), name)
        tab.tab_state.decks.add(Deck(name, (SCENE,)))
    train(tab, graph="karate")
    tab.sync()
    kinds_read = []
    content = Library.content

    def recording_content(library, record):
        kinds_read.append(record.kind)
        return content(library, record)

    monkeypatch.setattr(Library, "content", recording_content)
    other = Tab(cookies, "graph=star").sync()
    other.tab_state.snapshot()
    assert list(other.editor.graphs.names().values()) == ["a", "b", "c"]
    assert kinds_read == []
    assert Tab(cookies, "graph=own").sync().editor.context().graph.ids == ("c", "z")
    assert kinds_read == ["graph"]


def test_a_tab_that_is_behind_neither_deletes_anothers_edit_nor_loses_its_new_name():
    cookies = {}
    first = Tab(cookies, "graph=four-node")
    draw(first, "a")
    renaming = Tab(cookies, "graph=own")
    deleting = Tab(cookies, "graph=own")
    assert graphs(renaming) == graphs(deleting) == graphs(first)
    draw(first, "b")
    renaming.editor.graphs.rename(renaming.editor.entry_id, "New name")
    deleting.editor.delete()
    assert graphs(Tab(cookies)) == {"New name": ("1", "2", "3", "4", "a", "b")}


def test_an_entrys_id_opens_nothing_for_another_user(home):
    owner = Tab(owner_cookies(), "graph=four-node")
    guest = Tab({}, "graph=six-node")
    for tab in (owner, guest):
        draw(tab, "secret")
        tab.tab_state.add_to_deck("Secret")
    for author, cookies in ((owner, {}), (guest, {}), (owner, guest.cookies), (guest, owner.cookies)):
        stranger = Tab(cookies, f"graph=own&entry={author.editor.entry_id}")
        assert "secret" not in stranger.editor.context().graph.ids
        assert Tab(cookies, f"present=deck&entry={author.tab_state.decks.entry_id}").tab_state.talk is None
        assert stranger.library.content(author.library.records[author.editor.entry_id]) is None


def test_a_guest_who_shows_the_key_loses_nothing_even_in_a_tab_that_stays_open(home):
    draw(Tab(owner_cookies(), "graph=star"), "owner's")
    cookies = {}
    open_tab = Tab(cookies, "graph=four-node")
    draw(open_tab, "a")
    only_guest = dict(cookies)
    cookies |= owner_cookies()
    assert len(graphs(Tab(cookies))) == 2
    draw(open_tab.sync(), "b")
    assert not open_tab.editor.notices[1:]
    assert not open_tab.library.problems
    assert graphs(Tab(owner_cookies()))["Four nodes, edited"][4:] == ("a", "b")
    assert graphs(Tab(only_guest)) == {}, "a guest's cookie never becomes a key"


def test_the_address_of_a_big_graph_opens_it_here_and_no_other_graph_elsewhere():
    mine = Tab({})
    theirs = Tab({}, "graph=four-node")
    mine.editor.add(Drawing(load_graph("cora")), "Papers")
    draw(theirs, "a")
    guest = Tab({})
    guest.tab_state.show(Location(mine.editor.scene()))
    assert Tab(mine.cookies, mine.tab_state.query()).editor.context().graph == load_graph("cora")
    for sender in (mine, guest):
        assert "Ask for its file" in Tab(theirs.cookies, sender.tab_state.query()).editor.context().note


@given(st.sampled_from(list(AWKWARD.values())), st.text(min_size=1).map(escape_unsavable), st.booleans())
def test_a_graph_comes_back_exactly(graph, name, placed):
    graph = replace(graph, name=name, attributes={name: (name,) * graph.n_nodes}, colours={"a": 4})
    positions = np.random.default_rng(0).normal(size=(graph.n_nodes, 2)) if placed else None
    back = codecs.GRAPH.decode(codecs.GRAPH.encode(Drawing(graph, positions)), codecs.GRAPH.format)
    assert graph_cache_key(back.graph) == graph_cache_key(graph)
    assert np.array_equal(back.positions, positions)


def test_a_deck_undoes_step_by_step_and_typing_is_one_step():
    decks = Tab({}).tab_state.decks
    for title in "abc":
        decks.add_scene(Scene(title=title))
    for text in ("x", "xy"):
        decks.set_text(0, "title", text)
    decks.reorder([0, 1])
    decks.reorder([1])
    seen = []
    while decks.can_undo:
        decks.undo()
        seen.append(" ".join(scene.title for scene in decks.deck.scenes))
    assert seen == ["xy b", "xy b c", "a b c", "a b", "a", ""]


def train(tab, **changes):
    tab.editor.change({"steps": 3} | changes)
    job = tab.tab_state.runs.training(tab.editor.context())
    job.play()
    job.wait(PATIENCE)
    return job.latest[0]


def run_rows(tab):
    entries = tab.tab_state.runs.entries(tab.editor.context())
    return [(entry.run.setup.hidden, entry.run.test_accuracy, entry.colour, entry.shown) for entry in entries]


@pytest.mark.parametrize("graph", ["karate", "drawn"])
def test_the_runs_outlive_a_talk_and_a_restart_and_follow_another_tab(graph):
    cookies = {}
    tab = Tab(cookies)
    if graph == "drawn":
        draw(tab, "a")
    runs = [train(tab, hidden=width) for width in (4, 5, 6)]
    tab.tab_state.runs.entries(tab.editor.context())[1].shown = False
    table = run_rows(tab)
    tab.tab_state.present("lecture-1", 1)
    tab.editor.choose("karate")
    train(tab, hidden=7)
    assert [row[0] for row in run_rows(tab)] == [7]
    tab.tab_state.end_talk()
    assert run_rows(tab) == table
    tab.restart()
    assert run_rows(tab) == table
    assert len(table) == 3
    kept = tab.tab_state.runs.entries(tab.editor.context())[0].run
    assert np.array_equal(kept.history["train_loss"], runs[0].history["train_loss"])
    context = tab.editor.context()
    job = tab.tab_state.runs.training(context)
    job.wait(PATIENCE)
    with_runs = tab.tab_state.runs.context_with_runs(context, job, with_earlier=True)
    assert "an earlier training" in build_view("train", with_runs).charts[0].caption
    other = Tab(cookies, "graph=own" if graph == "drawn" else "")
    assert run_rows(other.sync()) == table
    other.tab_state.runs.delete(runs[0])
    other.sync()
    assert run_rows(tab.sync()) == table[1:]


def test_each_graph_keeps_its_features_and_labels_and_lists_their_runs_by_name():
    cookies = {}
    tab = Tab(cookies)
    draw(tab, "a")
    mine = tab.editor.entry_id
    for changes in ({}, {"features": "degree"}, {"features": "random", "communities": True}):
        train(tab, **changes)
    tab.editor.choose("star")
    assert (tab.editor.settings.features, tab.editor.settings.communities) == ("own", False)
    tab.editor.change({"features": "constant"})
    tab.restart()
    tab.editor.choose(mine)
    for any_tab in (tab, Tab(cookies, "graph=own")):
        context = any_tab.editor.context()
        assert (context.settings.features, context.settings.communities) == ("random", True)
        table = runs_table(any_tab.tab_state.runs.entries(context), context)
        assert [row[0].partition(", other split")[0] for row in table.rows] == [
            "GCN, steps 3",
            "GCN, steps 3, features: Degree",
            "GCN, steps 3, features: Random, communities as labels",
        ]
        assert [sum(row[-3:]) for row in table.rows] == [34, 34, 35], "the new node has only a community"
    tab.editor.choose("star")
    assert tab.editor.settings.features == "constant"
    assert Tab(cookies, "graph=star").editor.settings.features == "own", "a link says all that it shows"


def test_a_pages_example_is_no_choice_of_the_users():
    tab = Tab({}, page="home")
    tab.editor.open_page("limits")
    assert tab.editor.settings.features == "number"
    assert not tab.library.records


def test_deleting_a_run_can_be_undone():
    cookies = {}
    tab = Tab(cookies)
    runs = [train(tab, hidden=width) for width in (4, 5)]
    table = run_rows(tab.sync())
    run_log = tab.tab_state.runs.run_log
    for run in runs:
        tab.tab_state.runs.delete(run)
    assert run_rows(tab.sync()) == run_rows(Tab(cookies)) == []
    assert run_log.last_deleted("another graph") is None
    while run_log.last_deleted(runs[0].fingerprint):
        run_log.undelete(runs[0].fingerprint)
    assert sorted(run_rows(tab.sync())) == sorted(run_rows(Tab(cookies))) == table


@pytest.mark.slow
def test_a_finished_experiment_outlives_a_restart():
    tab = Tab({})
    tab.tab_state.experiments.start("homophily", 1, "cpu")
    job = tab.tab_state.experiments.jobs["homophily"]
    job.wait(PATIENCE)
    tab.restart()
    experiments = tab.tab_state.experiments
    result = experiments.result_to_show("homophily", experiments.choice("homophily", in_talk=False)).result
    assert [list(cell.test) for cell in result.cells] == [list(cell.test) for cell in job.latest.cells]
    assert experiments.result_to_show("homophily", experiments.choice("homophily", in_talk=True)) == (
        None,
        False,
    )


@pytest.fixture
def presenting_tab():
    tab = Tab({}, "graph=star&norm=col", page="depth")
    asked = Scene("graph", Settings(graph="four-node", loops=False), question="?", reveal={"loops": True})
    tab.tab_state.decks.add(Deck("Mine", (asked, SCENE)))
    tab.tab_state.present(tab.tab_state.decks.entry_id)
    return tab


def test_a_question_takes_two_steps_and_back_takes_a_fresh_answer_away(presenting_tab):
    talk = presenting_tab.tab_state.talk
    seen = []
    for by in (-1, 1, -1, 1, 1, 1, -1, -1):
        presenting_tab.tab_state.advance(by)
        seen.append((talk.index, talk.is_question_open, presenting_tab.editor.settings.loops))
    asking = (0, True, False)
    answered = (0, False, True)
    second = (1, False, False)
    assert seen == [asking, answered, asking, answered, second, second, answered, answered]


@pytest.mark.parametrize("interruption", ["sync", "restart"])
def test_a_talk_keeps_what_happened_in_each_scene_until_it_is_reset(presenting_tab, interruption):
    draw(presenting_tab, "a")
    presenting_tab.tab_state.advance(1)
    presenting_tab.tab_state.advance(1)
    presenting_tab.editor.change({"seed": 99})
    getattr(presenting_tab, interruption)()
    tab_state = presenting_tab.tab_state
    editor = presenting_tab.editor
    assert (tab_state.talk.index, editor.settings.seed, editor.context().graph) == (1, 99, GRAPH)
    tab_state.advance(-1)
    assert editor.context().graph.ids[-1] == "a"
    assert editor.settings.loops
    assert not tab_state.talk.is_question_open
    tab_state.talk.reset()
    assert editor.settings == tab_state.talk.scene.settings
    assert tab_state.talk.is_question_open
    assert len(graphs(presenting_tab)) == 1
    tab_state.present("lecture-2")
    tab_state.end_talk()
    assert (editor.page, editor.settings) == ("depth", Settings(graph="star", norm="col"))
