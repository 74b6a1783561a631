import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from gcn_core import Graph, load_graph
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import exactly
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.state import kinds
from gcn_core.state.library import TRASH
from gcn_core.state.places import Place
from gcn_core.state.scenes import Deck, Scene
from tests.state.test_scenes import GRAPH, SCENE, assert_same
from tests.support.graphs import AWKWARD
from tests.support.server import PATIENCE
from tests.support.tabs import Tab

SAVED = Path(__file__).parents[1] / "saved"
TABS = st.integers(0, 2)


def draw(tab, name):
    tab.bench.stroke({"do": "add-node", "node": name, "x": 0, "y": 0})


def graphs(tab):
    return {name: tab.bench.graphs.get(entry).graph.ids for entry, name in tab.bench.graphs.names().items()}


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
        others = {key: each for key, each in tab.desk.library.records.items() if key != tab.bench.entry}
        draw(tab, self.name())
        self.made.add(nodes(tab.bench.drawing()))
        assert {each.version for each in others.values()} <= {
            each.version for each in tab.desk.library.records.values()
        }

    @rule(i=TABS)
    def load(self, i):
        drawing = Drawing(Graph.from_edges([(self.name(), self.name())]))
        self.tabs[i].bench.add(drawing, "file")
        self.made.add(nodes(drawing))

    @rule(i=TABS, action=st.sampled_from(["clear", "duplicate", "rename", "built-in", "latest"]))
    def tidy_up(self, i, action):
        bench = self.tabs[i].bench
        if action == "clear":
            bench.stroke({"do": "clear"})
        elif action == "duplicate":
            bench.duplicate()
        elif action == "built-in":
            bench.choose("six-node")
        elif action == "rename" and bench.entry:
            bench.graphs.rename(bench.entry, "same")
        elif latest := bench.graphs.latest():
            bench.choose(latest.id)

    @rule(i=TABS, j=TABS)
    def open_link(self, i, j):
        self.tabs[i].write()
        self.tabs[i] = Tab(self.store, self.tabs[j].desk.query())

    @rule(i=TABS)
    def add_scene(self, i):
        self.tabs[i].desk.add_to_deck(self.name())
        self.made.add(titles(self.tabs[i].desk.decks.deck))

    @rule(i=TABS)
    def open_deck(self, i):
        self.tabs[i].desk.decks.add(deck := Deck("Opened", (Scene(title=self.name()),)))
        self.made.add(titles(deck))

    @rule(i=TABS, step=st.sampled_from(["lecture-1", "deck", "scene", 1, -1, "reset", "end"]))
    def present(self, i, step):
        desk = self.tabs[i].desk
        if step in ("lecture-1", "deck"):
            desk.present(desk.decks.entry if step == "deck" else step)
        elif step == "scene" and desk.decks.deck.scenes:
            desk.show(Place(desk.decks.deck.scenes[0]))
        elif step == "end":
            desk.end_talk()
        elif step == "reset" and desk.talk:
            desk.talk.reset()
        elif step in (1, -1):
            desk.advance(step)

    @rule(i=TABS, is_deck=st.booleans(), undone=st.booleans())
    def delete(self, i, is_deck, undone):
        desk = self.tabs[i].desk
        holder, shelf = (desk.decks, desk.decks.shelf) if is_deck else (desk.bench, desk.bench.graphs)
        if entry := holder.entry:
            names = (titles if is_deck else nodes)(shelf.get(entry))
            holder.delete()
            if undone:
                assert shelf.undelete() == entry
            else:
                self.made = {each for each in self.made if not each <= names}

    @rule(i=TABS, what=st.sampled_from(["write", "hear", "sync", "reload", "restart"]))
    def talk_to_the_browser(self, i, what):
        getattr(self.tabs[i], what)()

    def teardown(self):
        for tab in self.tabs:
            tab.write()
        for tab in [*self.tabs, Tab(self.store)]:
            drawings, decks = tab.sync().bench.graphs, tab.desk.decks.shelf
            kept = [nodes(drawings.get(each)) for each in drawings.names()]
            kept += [titles(decks.get(each)) for each in decks.names()]
            assert all(any(each <= other for other in kept) for each in self.made)
            assert not tab.desk.library.changes()


TestNothingThatWasMadeIsLost = Lecturer.TestCase
TestNothingThatWasMadeIsLost.settings = settings(max_examples=100, stateful_step_count=40)


def test_two_tabs_merge_and_each_stays_with_its_version_of_what_both_changed():
    first = Tab(store := {}, "graph=four-node")
    draw(first, "a")
    first.sync()
    second = Tab(store, "graph=own")
    draw(second, "b")
    second.sync()
    assert first.sync().bench.drawing().graph.ids[4:] == ("a", "b")
    draw(first, "c")
    draw(second, "d")
    for tab in (first, second, first):
        tab.sync()
    assert [tab.bench.drawing().graph.ids[-1] for tab in (first, second)] == ["c", "d"]
    assert set(graphs(second)) == {"Four nodes, edited", "Four nodes, edited (other version)"}
    assert "Both versions are kept" in first.desk.library.problems[0]


def test_a_graph_that_another_tab_deletes_stays_on_view():
    first = Tab(store := {}, "graph=four-node")
    draw(first, "a")
    first.sync()
    second = Tab(store, "graph=own")
    second.bench.delete()
    second.sync()
    assert not graphs(first.sync()) and first.bench.drawing().graph.ids[-1] == "a"


def test_ones_own_link_opens_the_graph_itself_until_that_has_changed():
    tab = Tab(store := {}, "graph=four-node")
    draw(tab, "a")
    link = tab.sync().desk.query()
    assert Tab(store, link).bench.entry == tab.bench.entry
    draw(tab, "b")
    old = Tab(tab.sync().store, link).bench
    assert not old.entry and old.drawing().graph.ids[-1] == "a" and "differs" in old.notices[0]


def test_the_latest_deletions_can_be_undone():
    tab = Tab(store := {})
    for _ in range(TRASH + 2):
        tab.bench.new()
        tab.bench.delete()
    tab.restart()
    while tab.bench.graphs.undelete():
        pass
    assert len(graphs(tab)) == len(store) == TRASH


def test_a_full_store_is_reported_and_keeps_the_version_before():
    tab = Tab(store := {}, "graph=four-node")
    draw(tab, "a")
    tab.sync().full = True
    draw(tab, "b")
    assert "could not keep" in tab.sync().desk.library.problems[0]
    assert tab.bench.drawing().graph.ids[-1] == "b" and graphs(Tab(store))["Four nodes, edited"][-1] == "a"
    tab.full = False
    draw(tab, "c")
    tab.sync()
    assert [ids[4:] for ids in graphs(Tab(store)).values()] == [("a", "b", "c")]


def test_cora_is_kept_and_a_graph_that_is_too_big_says_so(monkeypatch):
    cora = replace(load_graph("cora"), feature_names=tuple(f"word {i}" for i in range(1433)))
    tab = Tab({})
    tab.bench.add(Drawing(cora), "Papers")
    tab.restart()
    assert tab.bench.subject().graph == cora and not tab.desk.library.problems
    monkeypatch.setattr(kinds, "MAX_ENTRIES", 1000)
    tab.bench.duplicate()
    assert "too big" in tab.sync().desk.library.problems[0] and tab.bench.subject().graph == cora


def test_the_address_of_a_big_graph_opens_it_here_and_no_other_graph_elsewhere():
    mine, theirs = Tab({}), Tab({}, "graph=four-node")
    mine.bench.add(Drawing(load_graph("cora")), "Papers")
    draw(theirs, "a")
    guest = Tab({})
    guest.desk.show(Place(mine.bench.scene()))
    assert Tab(mine.sync().store, mine.desk.query()).bench.subject().graph == load_graph("cora")
    for sender in (mine, guest):
        assert "not in this browser" in Tab(theirs.sync().store, sender.desk.query()).bench.subject().note


@given(st.sampled_from(list(AWKWARD.values())), st.text(min_size=1), st.booleans())
def test_a_graph_comes_back_exactly(graph, name, placed):
    graph = replace(graph, name=name, attributes={name: (name,) * graph.n_nodes}, colours={"a": 4})
    positions = np.random.default_rng(0).normal(size=(graph.n_nodes, 2)) if placed else None
    back = kinds.GRAPH.read(kinds.GRAPH.write(Drawing(graph, positions)))
    assert exactly(back.graph) == exactly(graph) and np.array_equal(back.positions, positions)


def test_what_the_first_release_kept_becomes_the_first_entries_once():
    slots, store = json.loads((SAVED / "storage-1.json").read_bytes()), {}
    first, second = (Tab(store, "graph=own", slots=slots) for _ in range(2))
    assert first.bench.subject().graph == GRAPH and np.array_equal(
        first.bench.scene().positions, SCENE.positions
    )
    assert_same(first.desk.decks.deck.scenes[0], SCENE)
    first.sync()
    second.sync().bench.delete()
    for _ in range(TRASH + 1):
        second.bench.new()
        second.bench.delete()
    second.sync()
    third = Tab(store, slots=slots)
    assert not graphs(third) and list(third.desk.decks.shelf.names().values()) == ["Title"]


def test_a_library_of_format_1_opens_and_a_later_or_damaged_record_is_left_alone():
    store = {each["version"]: each for each in json.loads((SAVED / "library-1.json").read_bytes())}
    desk = Tab(store, "graph=own").desk
    assert desk.bench.subject().graph == GRAPH
    assert_same(desk.decks.deck.scenes[0], SCENE)
    assert [entry.run.steps for entry in desk.runs.entries(desk.bench.subject())] == [3]
    assert [result.seeds for result in desk.experiments.results("homophily").values()] == [1]
    graph = desk.library.records[desk.bench.entry]
    store["later"] = store[graph.version] | {"version": "later", "format": 2}
    store[graph.version] = store[graph.version] | {"content": graph.content[:-9]}
    before, tab = dict(store), Tab(store, "graph=own").sync()
    assert "cannot be read" in tab.desk.library.problems[0] and store == before


def test_a_deck_undoes_step_by_step_and_typing_is_one_step():
    decks = Tab({}).desk.decks
    for title in "abc":
        decks.add_scene(Scene(title=title))
    for text in ("x", "xy"):
        decks.write(0, "title", text)
    decks.arrange([0, 1])
    decks.arrange([1])
    seen = []
    while decks.can_undo:
        decks.undo()
        seen.append(" ".join(scene.title for scene in decks.deck.scenes))
    assert seen == ["xy b", "xy b c", "a b c", "a b", "a", ""]


def train(tab, **changes):
    tab.bench.change({"steps": 3} | changes)
    job = tab.desk.runs.training(tab.bench.subject())
    job.play()
    job.wait(PATIENCE)
    return job.latest[0]


def rows(tab):
    entries = tab.desk.runs.entries(tab.bench.subject())
    return [(each.run.setup.hidden, each.run.test_accuracy, each.colour, each.shown) for each in entries]


@pytest.mark.parametrize("graph", ["karate", "drawn"])
def test_the_runs_outlive_a_talk_and_a_restart_and_follow_another_tab(graph):
    tab = Tab(store := {})
    if graph == "drawn":
        draw(tab, "a")
    runs = [train(tab, hidden=width) for width in (4, 5, 6)]
    tab.desk.runs.entries(tab.bench.subject())[1].shown = False
    table = rows(tab)
    tab.desk.present("lecture-1", 1)
    tab.bench.choose("karate")
    train(tab, hidden=7)
    assert [row[0] for row in rows(tab)] == [7]
    tab.desk.end_talk()
    assert rows(tab) == table
    tab.restart()
    assert rows(tab) == table and len(table) == 3
    kept = tab.desk.runs.entries(tab.bench.subject())[0].run
    assert np.array_equal(kept.history["train_loss"], runs[0].history["train_loss"])
    subject = tab.bench.subject()
    (job := tab.desk.runs.training(subject)).wait(PATIENCE)
    assert (
        "an earlier training"
        in build_view("train", tab.desk.runs.attach(subject, job, True)).charts[0].caption
    )
    other = Tab(store, "graph=own" if graph == "drawn" else "")
    other.desk.runs.delete(runs[0])
    other.sync()
    assert rows(tab.sync()) == table[1:] and not tab.desk.library.changes()


def test_a_finished_experiment_outlives_a_restart():
    tab = Tab({})
    tab.desk.experiments.start("homophily", 1, "cpu")
    (job := tab.desk.experiments.jobs["homophily"]).wait(PATIENCE)
    tab.restart()
    lab = tab.desk.experiments
    result = lab.shown("homophily", lab.choice("homophily", in_talk=False))[0]
    assert [list(cell.test) for cell in result.cells] == [list(cell.test) for cell in job.latest.cells]
    assert lab.shown("homophily", lab.choice("homophily", in_talk=True)) == (None, False)


@pytest.fixture
def talking():
    tab = Tab({}, "graph=star&norm=col", page="depth")
    asked = Scene("graph", Settings(graph="four-node", loops=False), question="?", reveal={"loops": True})
    tab.desk.decks.add(Deck("Mine", (asked, SCENE)))
    tab.desk.present(tab.desk.decks.entry)
    return tab


def test_a_question_takes_two_steps_and_back_takes_a_fresh_answer_away(talking):
    seen = []
    for by in (-1, 1, -1, 1, 1, 1, -1, -1):
        talking.desk.advance(by)
        seen.append((talking.desk.talk.index, talking.desk.talk.asks, talking.bench.settings.loops))
    asking, answered, second = (0, True, False), (0, False, True), (1, False, False)
    assert seen == [asking, answered, asking, answered, second, second, answered, answered]


@pytest.mark.parametrize("accident", ["sync", "reload", "restart"])
def test_a_talk_keeps_what_happened_in_each_scene_until_it_is_reset(talking, accident):
    draw(talking, "a")
    talking.desk.advance(1)
    talking.desk.advance(1)
    talking.bench.change({"seed": 99})
    getattr(talking, accident)()
    desk, bench = talking.desk, talking.bench
    assert (desk.talk.index, bench.settings.seed, bench.subject().graph) == (1, 99, GRAPH)
    desk.advance(-1)
    assert bench.subject().graph.ids[-1] == "a" and bench.settings.loops and not desk.talk.asks
    desk.talk.reset()
    assert bench.settings == desk.talk.scene.settings and desk.talk.asks and len(graphs(talking)) == 1
    desk.present("lecture-2")
    desk.end_talk()
    assert (bench.page, bench.settings) == ("depth", Settings(graph="star", norm="col"))
