"""The pages' Python, without a browser."""

import json
import re
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from gcn_core import Graph
from gcn_core.figures import theme
from gcn_core.graphs.graph import MAX_NODES, adjacency_matrix
from gcn_core.lessons.catalogue import PAGES, Settings, view_needs
from gcn_core.state.links import read_link
from gcn_core.state.locations import Location
from gcn_core.state.scenes import Scene
from gcn_ui.session import Session
from tests.support.graphs import AWKWARD, DENSE, OPERATORS
from tests.support.server import PATIENCE
from tests.support.sizes import slow_except

EVERY_VIEW = [(page, view) for page in PAGES for view in PAGES[page].views if view != "race"]
VIEWS_WITHOUT_EXPERIMENTS = [(page, view) for page, view in EVERY_VIEW if page != "experiments"]


def opened(page, own=None, app=None, **settings):
    if app is None:
        app = AppTest.from_string("from gcn_ui.shell import run\nrun()", default_timeout=PATIENCE)
        app.session_state["session"] = Session()
    chosen = Settings(graph="karate" if own is None else "own", steps=3, depth=4).with_changes(settings)
    app.session_state["session"].tab_state.show(Location(Scene(page, chosen, own)))
    app.session_state["session"].destination = page
    app.run()
    assert not app.exception, (page, settings)
    return app


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def shown(app):
    session = app.session_state["session"]
    for job in [*session.runs.trainings.values(), *session.tab_state.experiments.jobs.values()]:
        job.wait(PATIENCE)
    app.run()
    assert not app.exception
    return " ".join(session.view.sentences)


def open_every_view(graph, variants=({},)):
    """Yield the session as each view opens. The operators and the variants of the settings take turns."""
    app = None
    for turn, (page, view) in enumerate(VIEWS_WITHOUT_EXPERIMENTS):
        norm, loops = OPERATORS[(turn + graph.n_edges) % len(OPERATORS)]
        variant = variants[turn % len(variants)]
        app = opened(page, graph, app, view=view, norm=norm, loops=loops, **variant)
        yield page, app.session_state["session"]


@pytest.mark.parametrize("name", slow_except(AWKWARD | DENSE, ["empty", "odd labels"]))
def test_every_page_takes_every_awkward_graph(name):
    for page, session in open_every_view((AWKWARD | DENSE)[name]):
        assert session.editor.page == page


def test_nothing_of_one_user_reaches_another_who_has_the_same_graph():
    """Ann fills every cache that the pages use, and then Bob opens the same views."""
    variants = [{"remedy": "dropedge"} | more for more in ({}, {"features": "degree"}, {"communities": True})]
    for name, colour in (("ann-private", 11), ("bob", 7)):
        graph = replace(AWKWARD["disconnected"], name=name, colours={"a": colour})
        for page, session in open_every_view(graph, variants):
            settings = session.editor.settings
            assert session.context().graph.name == name
            link, _problems = read_link(page, dict(parse_qsl(session.tab_state.query())))
            if view_needs(page, settings).graph:
                assert link.own.name == name
            else:
                assert link.own is None
            if name == "bob":
                figures = " ".join(chart.json for chart in session.view.charts)
                assert "ann-private" not in figures, settings.view
                assert theme.colour(11) not in figures, settings.view


@pytest.mark.slow
def test_at_the_size_limit_every_page_answers_or_names_its_limit():
    rng = np.random.default_rng(0)
    adjacency = adjacency_matrix(MAX_NODES, *rng.integers(MAX_NODES, size=(2, 2 * MAX_NODES)))
    ids = tuple(map(str, range(MAX_NODES)))
    graph = Graph(ids, adjacency, labels=np.arange(MAX_NODES) % 2, classes=("a", "b"))
    app = None
    for page, view in VIEWS_WITHOUT_EXPERIMENTS:
        if view == "load":
            continue
        app = opened(page, graph, app, view=view, steps=1)
        if "only when you press Train" in shown(app):
            labelled(app.button, "Train").click().run()
        text = shown(app)
        assert "limit" in text or app.session_state["session"].view.charts, (page, view, text)


def test_controls_hold_across_pages_and_another_graph_shows_no_stale_run():
    app = opened("train")
    labelled(app.button, "Train").click().run()
    assert "test accuracy of “GCN, steps 3”" in shown(app)
    labelled(app.toggle, "Self-loops").set_value(False).run()
    labelled(app.button, "Train").click().run()
    assert "GCN, no loops" in shown(app) and "% (GCN, steps 3)" in shown(app)
    labelled(app.selectbox, "Graph").set_value("blocks").run()
    assert "Step 0 of" in shown(app)
    traces = json.loads(app.session_state["session"].view.charts[0].json)["data"]
    curves = [(trace["name"], trace["x"]) for trace in traces if "legendgroup" in trace]
    assert curves == [("GCN, no loops, steps 3, training", [0]), ("GCN, no loops, steps 3", [0])] * 2


def test_a_step_is_one_step_and_stop_tests():
    app = opened("train", steps=50)
    for _ in range(2):
        shown(app)
        labelled(app.button, "Step").click().run()
    assert "Step 2 of 50" in shown(app)
    labelled(app.button, "Stop").click().run()
    assert "You stopped “GCN, steps 50” at step 2 of 50" in shown(app)


def test_results_leave_a_paused_run_where_it_is():
    app = opened("train", steps=50)
    shown(app)
    labelled(app.button, "Step").click().run()
    shown(app)
    assert "paused at step 1" in shown(opened("train", app=app, steps=50, view="results"))
    labelled(app.button, "Train to the end").click().run()
    assert "is right on" in shown(app)


def test_the_table_keeps_every_run_and_can_hide_and_delete_them():
    def curves():
        traces = app.session_state["session"].view.charts[0].figure["data"]
        return {trace["name"]: trace["line"]["color"] for trace in traces if trace["showlegend"]}

    app = None
    for width in range(2, 10):
        app = opened("train", app=app, hidden=width)
        labelled(app.button, "Train").click().run()
        shown(app)
    names, before = [f"GCN, width {width}, steps 3" for width in range(2, 10)], curves()
    assert [box.label for box in app.checkbox] == names and len(set(before.values())) == 8
    shown(opened("train", app=app, hidden=6))
    assert curves() == before
    labelled(app.checkbox, names[1]).uncheck().run()
    labelled(app.button, "Delete").click().run()
    assert [box.label for box in app.checkbox] == names[1:] and curves() == {
        name: before[name] for name in names[2:]
    }


def test_a_model_that_cannot_train_leaves_the_page_usable():
    app = opened("train", graph="cora", layers=64, hidden=4096)
    assert "would need about" in shown(app)
    labelled(app.number_input, "Hidden width").set_value(4).run()
    assert "Step 0 of" in shown(app)


def test_an_experiment_runs_and_can_be_cancelled():
    app = opened("experiments", view="depth")
    labelled(app.button, "Run it here").click().run()
    labelled(app.button, "Cancel").click().run()
    shown(app)
    assert re.search("no conclusion|No run has", app.session_state["session"].view.answer)
    assert any("was cancelled" in text.value for text in app.text)
    app = opened("experiments", app=app, view="homophily", seeds=1)
    labelled(app.button, "Run it here").click().run()
    assert "Computed here" in shown(app) and "of a single seed" in shown(app)


def test_pasted_text_is_taken_only_when_asked():
    app = opened("graph", view="load")
    editor = app.session_state["session"].editor
    app.text_area[0].set_value("source,target,weight\na,b,1\nb,c,heavy").run()
    assert any("heavy" in text.value for text in app.text) and editor.settings.graph == "karate"
    labelled(app.text_area, "Or paste it").set_value("a b -2\nb c 1").run()
    assert labelled(app.button, "Use this graph").disabled
    labelled(app.selectbox, "Negative weights").set_value("abs").run()
    labelled(app.selectbox, "Direction").set_value(True).run()
    labelled(app.button, "Use this graph").click().run()
    assert editor.context().graph.adjacency.toarray().tolist() == [[0, 0, 0], [2, 0, 0], [0, 1, 0]]


def test_a_failed_guess_offers_the_columns_that_fix_it():
    app = opened("graph", view="load")
    app.text_area[0].set_value("when,who,whom\n,Ann,Bob\n3 May,Bob,Cy").run()
    assert any("lacks one end" in text.value for text in app.text)
    labelled(app.selectbox, "First row").set_value(True).run()
    labelled(app.selectbox, "Source column").set_value("who").run()
    labelled(app.selectbox, "Target column").set_value("whom").run()
    app.text_area[0].set_value(app.text_area[0].value + "\n,Cy,Di").run()
    assert not any("--" in text.value for text in app.text)
    labelled(app.button, "Use this graph").click().run()
    assert app.session_state["session"].editor.context().graph.ids == ("Ann", "Bob", "Cy", "Di")


@pytest.mark.slow
def test_one_click_fixes_each_thing_that_would_mislead_a_training():
    columns = {
        "side": [0, 1] * 3 + [0],
        "row": range(7),
        "pay": [9e4, 2e4] * 3 + [5e4],
        "age": [3, 1, 4, 1, 5, 9, 2],
    }
    graph = replace(
        AWKWARD["a class of one"],
        labels=columns["side"],
        feature_names=tuple(columns),
        features=np.array([*map(list, columns.values())]).T,
    )
    app = opened("train", graph, recipe="kipf")
    editor = app.session_state["session"].editor
    for label in ("Standardise the features", "Leave it out", "Leave it out", "Do not row-normalise"):
        labelled(app.button, label).click().run()
    assert not [button for button in app.button if "fix" in (button.key or "")]
    assert editor.context().graph.feature_names == ("pay", "age") and len(editor.graphs.names()) == 1
    assert np.allclose(editor.context().graph.features.toarray().std(axis=0), 1)
    labelled(app.button, "Train").click().run()
    assert "not row-normalised" in shown(app) and "no accuracy can be measured" in shown(app)


def test_labels_and_features_from_columns_and_a_neighbourhood_as_the_graph():
    graph = replace(AWKWARD["no labels"], attributes={"age": tuple("1234567"), "side": tuple("aaabbbb")})
    app = opened("graph", graph, view="data")
    editor = app.session_state["session"].editor
    labelled(app.selectbox, "Labels from a node column").set_value("side").run()
    app.multiselect[0].set_value(["age"]).run()
    assert editor.scene().own.classes == ("a", "b") and editor.scene().own.features.sum() == 28
    labelled(
        opened("graph", app=app, graph="cora", view="near", centre="35", hops=1).button, "Copy to my graphs"
    ).click().run()
    assert editor.context().graph.n_nodes == 169


def test_the_menu_of_label_columns_shows_the_one_in_use():
    def menu():
        return labelled(app.selectbox, "Labels from a node column")

    graph = DENSE["hubs"]
    sides = tuple("xy"[node < 100] for node in range(graph.n_nodes))
    app = opened("graph", replace(graph, attributes={"id": graph.ids, "side": sides}), view="data")
    session = app.session_state["session"]
    assert menu().value is None
    menu().set_value("side").run()
    assert menu().value == "side"
    menu().set_value("id").run()
    assert menu().value == "side" and "301 classes" in str(session.outgoing)
    labelled(app.toggle, "Use communities as labels").set_value(True).run()
    assert menu().value is None
    menu().set_value("side").run()
    assert menu().value == "side" and session.editor.context().graph.classes == ("x", "y")
    labelled(app.button, "Undo").click().run()
    assert menu().value is None


def test_only_an_action_that_succeeds_takes_the_errors_down():
    app = opened("matrices")
    session = app.session_state["session"]
    session.change_settings({"norm": "no such norm"})
    app.run()
    [error] = session.outgoing.values()
    assert error["is_error"] and session.successful_actions == 0
    labelled(app.toggle, "Self-loops").set_value(False).run()
    assert session.successful_actions == 1


def test_a_bad_link_is_an_error_and_trouble_with_the_library_is_a_warning():
    app = opened("matrices")
    session = app.session_state["session"]
    session.tab_state.open_address("matrices", {"norm": "no such norm"})
    session.tab_state.library.problems.append("Both versions are kept.")
    app.run()
    kinds = {item["notice"][:4]: item.get("is_error", False) for item in session.outgoing.values()}
    assert kinds == {"Part": True, "Both": False}


def test_the_deck_page_leads_to_the_lectures_and_worksheets_with_or_without_a_deck():
    app = opened("deck")
    session = app.session_state["session"]
    for _turn in range(2):
        assert labelled(app.button, "Try it here")
        labelled(app.button, "Lecture 2: Learning and depth").click().run()
        assert session.talk.name == "lecture-2"
        session.tab_state.decks.add_scene(Scene("deck", text="Mine"))
        opened("deck", app=app)


def test_other_columns_are_shown_and_can_be_dropped_and_brought_back():
    columns = {"phone": tuple(f"555-010{i}" for i in range(7)), "town": tuple("abcdefg")}
    app = opened("graph", replace(AWKWARD["no labels"], attributes=columns), view="data")
    editor = app.session_state["session"].editor
    assert tuple(app.dataframe[0].value["phone"]) == columns["phone"]
    app.multiselect[0].set_value(["phone"]).run()
    labelled(app.button, "Drop").click().run()
    assert list(editor.drawing().graph.attributes) == ["town"] == list(app.dataframe[0].value)[1:]
    labelled(app.button, "Undo").click().run()
    assert editor.drawing().graph.attributes == columns


def test_deleting_a_baseline_leaves_the_model_beside_it():
    app = opened("train", baselines=True)
    labelled(app.button, "Train").click().run()
    assert "MLP" in shown(app)
    [button for button in app.button if button.label == "Delete"][1].click().run()
    assert "MLP" not in shown(app) and "(GCN, steps 3)" in shown(app) and len(app.checkbox) == 2


@pytest.mark.slow
def test_a_second_experiment_waits_for_the_first_and_a_result_outlives_a_cancelled_start():
    app = opened("experiments", view="depth")
    lab = app.session_state["session"].tab_state.experiments
    labelled(app.button, "Run it here").click().run()
    assert labelled(app.button, "Run it here").disabled
    labelled(opened("experiments", app=app, view="homophily", seeds=1).button, "Run it here").click().run()
    assert any("waits for its turn" in text.value for text in app.text)
    assert lab.jobs["depth"].busy and not lab.jobs["homophily"].busy
    labelled(opened("experiments", app=app, view="depth").button, "Cancel").click().run()
    assert "Computed here" in shown(opened("experiments", app=app, view="homophily", seeds=100))
    labelled(app.button, "Run it here").click().run()
    labelled(app.button, "Cancel").click().run()
    assert [result.seeds for result in lab.results("homophily").values()] == [1]


def test_a_training_that_is_stopped_before_its_model_is_built():
    app = opened("matrices")
    session = app.session_state["session"]
    session.editor.change({"steps": 7})
    session.runs.training(session.editor.context()).stop()
    assert "at step 0 of 7" in shown(opened("train", app=app, steps=7))


def test_choosing_other_columns_loses_neither_labels_nor_marks_nor_features():
    graph = replace(
        AWKWARD["a class of one"],
        attributes={"age": tuple("1234567")},
        split=[1, 0, 0, 0, 0, 3, 1],
        features=[[0.5]] * 7,
    )
    app = opened("graph", graph, view="data")
    editor = app.session_state["session"].editor
    labelled(app.selectbox, "Labels from a node column").set_value("age").run()
    labelled(app.selectbox, "Labels from a node column").set_value("class").run()
    restored = editor.scene().own
    assert replace(restored, attributes=graph.attributes) == graph

    entry = editor.location().entry_id
    app.multiselect[0].set_value(["age"]).run()
    assert editor.scene().own.feature_names == ("age",) and editor.location().entry_id != entry
