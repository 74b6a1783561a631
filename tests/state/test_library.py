from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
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
from tests.state.test_scenes import GRAPH, SCENE
from tests.support.graphs import AWKWARD
from tests.support.server import PATIENCE
from tests.support.tabs import Tab, draw, graphs, owner_cookies

TABS = st.integers(0, 2)


def nodes(drawing):
    return frozenset(drawing.graph.ids)


def titles(deck):
    return frozenset(scene.title for scene in deck.scenes)


class Lecturer(RuleBasedStateMachine):
    """Every node and scene has a name of its own, and is only ever added. So a graph or a deck is still
    there if one entry holds all its names."""

    def __init__(self):
        super().__init__()
        self.store, self.made, self.count = {}, set(), 0
        self.tabs = [Tab(self.store, "graph=four-node") for _ in range(3)]

    def name(self):
        self.count += 1
        return f"n{self.count}"

    @rule(i=TABS)
    def draw(self, i):
        tab = self.tabs[i]
        others = {
            key: each for key, each in tab.tab_state.library.records.items() if key != tab.editor.entry_id
        }
        draw(tab, self.name())
        self.made.add(nodes(tab.editor.drawing()))
        assert {each.version for each in others.values()} <= {
            each.version for each in tab.tab_state.library.records.values()
        }

    @rule(i=TABS)
    def load(self, i):
        drawing = Drawing(Graph.from_edges([(self.name(), self.name())]))
        self.tabs[i].editor.add(drawing, "file")
        self.made.add(nodes(drawing))

    @rule(i=TABS, action=st.sampled_from(["clear", "duplicate", "rename", "built-in", "latest"]))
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
        elif latest := editor.graphs.latest():
            editor.choose(latest.id)

    @rule(i=TABS, j=TABS)
    def open_link(self, i, j):
        self.tabs[i] = Tab(self.store, self.tabs[j].tab_state.query())

    @rule(i=TABS)
    def add_scene(self, i):
        self.tabs[i].tab_state.add_to_deck(self.name())
        self.made.add(titles(self.tabs[i].tab_state.decks.deck))

    @rule(i=TABS)
    def open_deck(self, i):
        self.tabs[i].tab_state.decks.add(deck := Deck("Opened", (Scene(title=self.name()),)))
        self.made.add(titles(deck))

    @rule(i=TABS, step=st.sampled_from(["lecture-1", "deck", "scene", 1, -1, "reset", "end"]))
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

    @rule(i=TABS, is_deck=st.booleans(), undone=st.booleans())
    def delete(self, i, is_deck, undone):
        tab_state = self.tabs[i].tab_state
        holder, repository = (
            (tab_state.decks, tab_state.decks.repository)
            if is_deck
            else (tab_state.editor, tab_state.editor.graphs)
        )
        if entry := holder.entry_id:
            names = (titles if is_deck else nodes)(repository.get(entry))
            holder.delete()
            if undone:
                assert repository.undelete() == entry
            else:
                self.made = {each for each in self.made if not each <= names}

    @rule(i=TABS, what=st.sampled_from(["sync", "restart"]))
    def hear_of_the_others(self, i, what):
        getattr(self.tabs[i], what)()

    def teardown(self):
        for tab in [*self.tabs, Tab(self.store)]:
            drawings, decks = tab.sync().editor.graphs, tab.tab_state.decks.repository
            kept = [nodes(drawings.get(each)) for each in drawings.names()]
            kept += [titles(decks.get(each)) for each in decks.names()]
            assert all(any(each <= other for other in kept) for each in self.made)
            assert not tab.library.failure


TestNothingThatWasMadeIsLost = Lecturer.TestCase
TestNothingThatWasMadeIsLost.settings = settings(max_examples=100, stateful_step_count=40)


def test_two_tabs_merge_and_each_stays_with_its_version_of_what_both_changed():
    first = Tab(store := {}, "graph=four-node")
    draw(first, "a")
    first.sync()
    second = Tab(store, "graph=own")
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
    first = Tab(store := {}, "graph=four-node")
    draw(first, "a")
    first.sync()
    second = Tab(store, "graph=own")
    second.editor.delete()
    second.sync()
    assert not graphs(first.sync()) and first.editor.drawing().graph.ids[-1] == "a"


def test_ones_own_link_opens_the_graph_itself_until_that_has_changed():
    tab = Tab(store := {}, "graph=four-node")
    draw(tab, "a")
    link = tab.sync().tab_state.query()
    assert Tab(store, link).editor.entry_id == tab.editor.entry_id
    draw(tab, "b")
    old = Tab(store, link).editor
    assert not old.entry_id and old.drawing().graph.ids[-1] == "a" and "differs" in old.notices[0]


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
    assert tab.editor.context().graph == large and not tab.library.problems and not tab.library.failure


def test_a_page_reads_only_the_entry_that_it_shows(monkeypatch):
    tab = Tab(cookies := {}, "graph=four-node")
    for name in "abc":
        tab.editor.add(Drawing(Graph.from_edges([(name, "z")])), name)
        tab.tab_state.decks.add(Deck(name, (SCENE,)))
    train(tab, graph="karate")
    tab.sync()
    kinds_read = []
    content = Library.content
    monkeypatch.setattr(
        Library, "content", lambda *given: kinds_read.append(given[1].kind) or content(*given)
    )
    other = Tab(cookies, "graph=star").sync()
    other.tab_state.snapshot()
    assert list(other.editor.graphs.names().values()) == ["a", "b", "c"] and kinds_read == []
    assert Tab(cookies, "graph=own").sync().editor.context().graph.ids == ("c", "z")
    assert kinds_read == ["graph"]


def test_a_tab_that_is_behind_neither_deletes_anothers_edit_nor_loses_its_new_name():
    first = Tab(cookies := {}, "graph=four-node")
    draw(first, "a")
    renaming, deleting = Tab(cookies, "graph=own"), Tab(cookies, "graph=own")
    assert graphs(renaming) == graphs(deleting) == graphs(first)
    draw(first, "b")
    renaming.editor.graphs.rename(renaming.editor.entry_id, "New name")
    deleting.editor.delete()
    assert graphs(Tab(cookies)) == {"New name": ("1", "2", "3", "4", "a", "b")}


def test_an_entrys_id_opens_nothing_for_another_user(home):
    owner, guest = Tab(owner_cookies(), "graph=four-node"), Tab({}, "graph=six-node")
    for tab in (owner, guest):
        draw(tab, "secret")
        tab.tab_state.add_to_deck("Secret")
    for holder, cookies in ((owner, {}), (guest, {}), (owner, guest.cookies), (guest, owner.cookies)):
        stranger = Tab(cookies, f"graph=own&entry={holder.editor.entry_id}")
        assert "secret" not in stranger.editor.context().graph.ids
        assert Tab(cookies, f"present=deck&entry={holder.tab_state.decks.entry_id}").tab_state.talk is None
        assert stranger.library.content(holder.library.records[holder.editor.entry_id]) is None


def test_a_guest_who_shows_the_key_loses_nothing_even_in_a_tab_that_stays_open(home):
    draw(Tab(owner_cookies(), "graph=star"), "owner's")
    open_tab = Tab(cookies := {}, "graph=four-node")
    draw(open_tab, "a")
    only_guest = dict(cookies)
    cookies |= owner_cookies()
    assert len(graphs(Tab(cookies))) == 2
    draw(open_tab.sync(), "b")
    assert not open_tab.editor.notices[1:] and not open_tab.library.problems
    assert graphs(Tab(owner_cookies()))["Four nodes, edited"][4:] == ("a", "b")
    assert graphs(Tab(only_guest)) == {}, "a guest's cookie never becomes a key"


def test_the_address_of_a_big_graph_opens_it_here_and_no_other_graph_elsewhere():
    mine, theirs = Tab({}), Tab({}, "graph=four-node")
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
    assert graph_cache_key(back.graph) == graph_cache_key(graph) and np.array_equal(back.positions, positions)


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


def rows(tab):
    entries = tab.tab_state.runs.entries(tab.editor.context())
    return [(each.run.setup.hidden, each.run.test_accuracy, each.colour, each.shown) for each in entries]


@pytest.mark.parametrize("graph", ["karate", "drawn"])
def test_the_runs_outlive_a_talk_and_a_restart_and_follow_another_tab(graph):
    tab = Tab(store := {})
    if graph == "drawn":
        draw(tab, "a")
    runs = [train(tab, hidden=width) for width in (4, 5, 6)]
    tab.tab_state.runs.entries(tab.editor.context())[1].shown = False
    table = rows(tab)
    tab.tab_state.present("lecture-1", 1)
    tab.editor.choose("karate")
    train(tab, hidden=7)
    assert [row[0] for row in rows(tab)] == [7]
    tab.tab_state.end_talk()
    assert rows(tab) == table
    tab.restart()
    assert rows(tab) == table and len(table) == 3
    kept = tab.tab_state.runs.entries(tab.editor.context())[0].run
    assert np.array_equal(kept.history["train_loss"], runs[0].history["train_loss"])
    context = tab.editor.context()
    (job := tab.tab_state.runs.training(context)).wait(PATIENCE)
    assert (
        "an earlier training"
        in build_view("train", tab.tab_state.runs.context_with_runs(context, job, True)).charts[0].caption
    )
    other = Tab(store, "graph=own" if graph == "drawn" else "")
    assert rows(other.sync()) == table
    other.tab_state.runs.delete(runs[0])
    other.sync()
    assert rows(tab.sync()) == table[1:]


def test_each_graph_keeps_its_features_and_labels_and_lists_their_runs_by_name():
    tab = Tab(cookies := {})
    draw(tab, "a")
    mine = tab.editor.entry_id
    for changes in ({}, {"features": "degree"}, {"features": "random", "communities": True}):
        train(tab, **changes)
    tab.editor.choose("star")
    assert (tab.editor.settings.features, tab.editor.settings.communities) == ("own", False)
    tab.editor.change({"features": "constant"})
    tab.restart()
    tab.editor.choose(mine)
    for each in (tab, Tab(cookies, "graph=own")):
        context = each.editor.context()
        assert (context.settings.features, context.settings.communities) == ("random", True)
        table = runs_table(each.tab_state.runs.entries(context), context)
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
    assert tab.editor.settings.features == "number" and not tab.library.records


def test_deleting_a_run_can_be_undone():
    tab = Tab(cookies := {})
    runs = [train(tab, hidden=width) for width in (4, 5)]
    table, run_log = rows(tab.sync()), tab.tab_state.runs.run_log
    for run in runs:
        tab.tab_state.runs.delete(run)
    assert rows(tab.sync()) == rows(Tab(cookies)) == [] and run_log.last_deleted("another graph") is None
    while run_log.last_deleted(runs[0].fingerprint):
        run_log.undelete(runs[0].fingerprint)
    assert sorted(rows(tab.sync())) == sorted(rows(Tab(cookies))) == table


def test_a_finished_experiment_outlives_a_restart():
    tab = Tab({})
    tab.tab_state.experiments.start("homophily", 1, "cpu")
    (job := tab.tab_state.experiments.jobs["homophily"]).wait(PATIENCE)
    tab.restart()
    lab = tab.tab_state.experiments
    result = lab.result_to_show("homophily", lab.choice("homophily", in_talk=False))[0]
    assert [list(cell.test) for cell in result.cells] == [list(cell.test) for cell in job.latest.cells]
    assert lab.result_to_show("homophily", lab.choice("homophily", in_talk=True)) == (None, False)


@pytest.fixture
def talking():
    tab = Tab({}, "graph=star&norm=col", page="depth")
    asked = Scene("graph", Settings(graph="four-node", loops=False), question="?", reveal={"loops": True})
    tab.tab_state.decks.add(Deck("Mine", (asked, SCENE)))
    tab.tab_state.present(tab.tab_state.decks.entry_id)
    return tab


def test_a_question_takes_two_steps_and_back_takes_a_fresh_answer_away(talking):
    seen = []
    for by in (-1, 1, -1, 1, 1, 1, -1, -1):
        talking.tab_state.advance(by)
        seen.append(
            (
                talking.tab_state.talk.index,
                talking.tab_state.talk.is_question_open,
                talking.editor.settings.loops,
            )
        )
    asking, answered, second = (0, True, False), (0, False, True), (1, False, False)
    assert seen == [asking, answered, asking, answered, second, second, answered, answered]


@pytest.mark.parametrize("accident", ["sync", "restart"])
def test_a_talk_keeps_what_happened_in_each_scene_until_it_is_reset(talking, accident):
    draw(talking, "a")
    talking.tab_state.advance(1)
    talking.tab_state.advance(1)
    talking.editor.change({"seed": 99})
    getattr(talking, accident)()
    tab_state, editor = talking.tab_state, talking.editor
    assert (tab_state.talk.index, editor.settings.seed, editor.context().graph) == (1, 99, GRAPH)
    tab_state.advance(-1)
    assert (
        editor.context().graph.ids[-1] == "a"
        and editor.settings.loops
        and not tab_state.talk.is_question_open
    )
    tab_state.talk.reset()
    assert (
        editor.settings == tab_state.talk.scene.settings
        and tab_state.talk.is_question_open
        and len(graphs(talking)) == 1
    )
    tab_state.present("lecture-2")
    tab_state.end_talk()
    assert (editor.page, editor.settings) == ("depth", Settings(graph="star", norm="col"))
