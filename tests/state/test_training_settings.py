"""What is trained is what the user asked for, and the table of runs says what that was."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from gcn_core import ExplorerError, Graph, load_graph, train
from gcn_core.cli import main
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Role
from gcn_core.graphs.node_data import with_labels
from gcn_core.learning.models import MODELS
from gcn_core.learning.run import HISTORY_KEYS, Run
from gcn_core.learning.setup import TASK_RECIPES, Setup
from gcn_core.learning.tasks.task import as_task
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.run_log import RunLog
from gcn_core.lessons.train.run_tables import history_table, row_result, runs_table
from gcn_core.lessons.train.tasks import has_task, task_of
from gcn_core.state.codecs import GRAPH
from gcn_core.state.links import read_link
from gcn_core.state.locations import Location
from gcn_core.state.scenes import Scene
from gcn_core.state.tab_state import TabState
from gcn_core.text.languages import use_language
from tests.graphs.test_splits import ring
from tests.support.views import view, words


@pytest.fixture
def editor():
    editor = TabState().editor
    editor.go_to(Location(Scene("train")))
    return editor


def test_each_task_keeps_its_own_settings(editor):
    editor.change({"recipe": "kipf", "model": "mlp", "steps": 20})
    node_setups = editor.settings.setups()
    for task in ("molecules", "links"):
        editor.change({"view": task})
        assert editor.settings.setups() == (TASK_RECIPES[task].resolved(),)
        editor.change({"hidden": len(task)})
    editor.open_page("depth")
    assert editor.settings.setups() == node_setups
    editor.open_page("train")
    assert (editor.settings.view, editor.settings.hidden) == ("links", 5)
    editor.change({"view": "molecules"})
    assert editor.settings.hidden == 9
    editor.change({"view": "results"})
    assert editor.settings.setups() == node_setups


def test_a_link_sets_the_task_that_it_opens_and_no_other(editor):
    editor.go_to(Location(read_link("train", {"view": "molecules", "model": "gcn"})[0]))
    assert editor.settings.setups() == (replace(TASK_RECIPES["molecules"], model="gcn"),)
    editor.change({"steps": 7})
    editor.change({"view": "live"})
    assert editor.settings.setups() == (Setup(),)


def test_a_reveal_changes_just_what_it_names(editor):
    scene = Scene("train", Settings(model="mlp", train_remedy="jumping"))
    for reveal in ({"view": "links"}, {"model": "gcn"}):
        editor.go_to(Location(scene))
        editor.apply_saved(reveal)
        assert editor.settings == replace(scene, reveal=reveal).with_reveal_applied().settings


@pytest.mark.parametrize("change", [{"model": "mlp"}, {"model": "gin"}, {"recipe": "gat"}])
def test_choosing_a_model_switches_off_a_remedy_that_it_cannot_take(editor, change):
    editor.change({"train_remedy": "pairnorm", "baselines": True})
    assert [setup.remedy for setup in editor.settings.setups()] == ["pairnorm", "none", "pairnorm"]
    editor.change(change)
    assert editor.settings.train_remedy == "none"
    assert "switched off" in editor.notices[0]


def test_a_saved_scene_with_an_unused_remedy_trains_as_it_did_and_leaves_none_behind(editor):
    editor.go_to(Location(Scene("train", Settings(model="mlp", train_remedy="jumping"))))
    assert editor.settings.setups() == (Setup(model="mlp").resolved(),)
    editor.change({"model": "gcn"})
    assert editor.settings.setups() == (Setup(),)
    assert not editor.notices


@pytest.mark.parametrize("view", ["links", "molecules"])
@pytest.mark.parametrize("model", MODELS)
def test_a_link_trains_the_model_that_it_names_or_says_that_it_does_not(view, model):
    scene, problems = read_link("train", {"view": view, "model": model})
    [setup] = scene.settings.setups()
    assert (setup.model != model) == bool(problems) == MODELS[model].nodes_only


def test_a_link_with_such_a_remedy_is_told_so():
    scene, problems = read_link("train", {"model": "mlp", "train_remedy": "jumping"})
    assert scene.settings == Settings(model="mlp")
    assert "MLP does not take the remedy" in problems[0]


def test_the_command_refuses_such_a_remedy(capfd):
    assert main(["train", "karate", "--model", "gin", "--remedy", "pairnorm"]) != 0
    out, err = capfd.readouterr()
    assert not out
    assert "Choose from residual, jumping" in err


def finished_run(fingerprint, settings):
    history = dict.fromkeys(HISTORY_KEYS, np.zeros(2))
    return Run(fingerprint, settings.setups()[0], settings.seed, history, 0.75, np.empty(0))


def table_and_plot(runs, context):
    """Return the rows of the table's CSV file, and the runs that are drawn with the last one."""
    run_log = RunLog()
    fingerprint = task_of(context).fingerprint
    run_log.record(runs)
    text = runs_table(run_log.entries(fingerprint), context).csv()
    return list(csv.DictReader(io.StringIO(text))), run_log.runs_to_plot(runs[-1:])


def test_runs_of_links_share_a_table_and_call_an_auc_an_auc():
    changes = [{"view": "live"}, {"hidden_edges": 0.5}, {"seed": 1}, {}]
    contexts = [ViewContext.of(Settings(view="links").with_changes(change)) for change in changes]
    runs = [finished_run(task_of(context).fingerprint, context.settings) for context in contexts]
    rows, (drawn, colours) = table_and_plot(runs, contexts[-1])
    assert [row["run"] for row in rows] == ["GCN, 39 edges hidden", "GCN, seed 1", "GCN"]
    assert [int(row["test_pairs"]) for row in rows] == [
        len(task_of(context).items(Role.TEST)) for context in contexts[1:]
    ]
    assert rows[0]["test_auc"] == "0.75"
    assert row_result(runs[1]) == "AUC 75.0%"
    assert "accuracy" not in "".join(rows[0]) + history_table(drawn).csv()
    assert [run.seed for run in drawn] == [0, 1]
    assert len(set(colours)) == 2


def test_runs_of_molecules_share_a_table_across_folds():
    contexts = [ViewContext.of(Settings(view="molecules", fold=fold)) for fold in (10, 1)]
    rows, _drawn = table_and_plot(
        [finished_run(task_of(context).fingerprint, context.settings) for context in contexts], contexts[-1]
    )
    assert [(row["run"], row["test_molecules"], row["test_accuracy"]) for row in rows] == [
        ("GIN, 3 layers, sum pooling, fold 10", "18", "0.75"),
        ("GIN, 3 layers, sum pooling", "19", "0.75"),
    ]


def test_a_kept_run_under_the_old_split_is_listed_apart_from_one_under_the_new():
    context = ViewContext.of(Settings(graph="own"), ring(60, "abc"))
    old = finished_run(context.graph.fingerprint, context.settings)  # The first release kept it so.
    new = finished_run(task_of(context).fingerprint, context.settings)
    rows, (drawn, _colours) = table_and_plot([old, new], context)
    assert [(row["run"], row["train_nodes"], row["test_nodes"]) for row in rows] == [
        ("GCN, other split: 12/15/33 nodes", "12", "33"),
        ("GCN", "36", "12"),
    ]
    assert drawn == (new,)
    assert task_of(context.with_settings(split="fifth")).fingerprint == old.fingerprint
    for unchanged in (ring(8), load_graph("karate")):
        assert as_task(unchanged).fingerprint == unchanged.fingerprint


@pytest.mark.parametrize(
    ("settings", "typed", "name"),
    [
        ({"graph": "karate"}, "组 2", "Group 2"),
        ({"graph": "karate"}, "组２", "Group 2"),
        ({"graph": "karate", "communities": True}, None, "Community 2"),
        ({"graph": "barbell"}, None, "Right"),
    ],
)
@pytest.mark.parametrize("way", ["canvas", "model"])
def test_a_class_can_be_typed_as_the_legend_shows_it(editor, settings, typed, name, way):
    editor.change(settings)
    before = editor.context().graph
    with use_language("zh"):
        text = typed or before.class_titles[before.classes.index(name)]
        for node in (0, 1):  # The second edit is made in the user's own copy.
            if way == "canvas":
                editor.apply_stroke({"do": "set", "node": str(node), "values": {"class": text}})
            else:
                editor.edit_cell({"what": "y", "row": node, "column": 0, "text": text})
        after = editor.context().graph
        assert text != name
        assert after.classes == before.classes
        assert [after.classes[label] for label in after.labels[:2]] == [name, name]
        assert after.class_titles == before.class_titles


def test_a_class_can_be_typed_so_in_the_tables_and_any_other_text_is_a_new_class():
    tab_state = TabState()
    before = load_graph("citeseer").subgraph(np.arange(30))
    tab_state.editor.add(GRAPH.decode(GRAPH.encode(Drawing(before)), GRAPH.format), "as the library keeps it")
    with use_language("zh"):
        tab_state.tables.edit(
            "nodes",
            {
                "edited_rows": {0: {"class": before.class_titles[2]}, 1: {"class": "组 2"}},
                "added_rows": [],
                "deleted_rows": [],
            },
        )
    after = tab_state.editor.context().graph
    assert [after.classes[label] for label in after.labels[:2]] == ["Topic 2", "组 2"]


@pytest.mark.parametrize("n", [6, 60])
def test_one_class_is_never_passed_off_as_a_prediction(n):
    graph = ring(n, "a")
    context = ViewContext.of(Settings(graph="own"), graph)
    assert not has_task(context)
    assert "at least two classes" in words(build_view("train", context))
    model = build_view("model", context).charts[0]
    assert "needs two classes" in model.caption
    assert "”, at " not in model.json
    with pytest.raises(ExplorerError, match="at least two classes"):
        train(replace(graph, classes=("a", "unused")))


def test_the_commands_say_that_two_classes_are_needed(tmp_path, capfd):
    edges = tmp_path / "e.txt"
    edges.write_text("a b\nb c\n")
    nodes = tmp_path / "n.csv"
    nodes.write_text("id,class\na,x\nb,x\n")
    for command, is_refused in (("train", True), ("step", False)):
        assert bool(main([command, str(edges), "--nodes", str(nodes)])) == is_refused
        assert "two classes" in capfd.readouterr().err


def test_under_one_hot_a_graph_with_features_is_not_said_to_have_none():
    plain = with_labels(Graph.from_edges([(i, i + 1) for i in range(7)]), list("aaaabbbb"))
    for graph, has_features in ((plain, False), (replace(plain, features=np.ones((8, 2))), True)):
        for name in ("live", "links"):
            text = words(view("train", graph, view=name, features="one-hot"))
            assert ("has no features" in text, "take the place" in text) == (not has_features, has_features)
