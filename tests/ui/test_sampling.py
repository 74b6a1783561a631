"""Neighbour sampling in the app: its controls, links, runs and downloads."""

import csv
import json
from urllib.parse import parse_qsl

import numpy as np
import pytest

import gcn_core as gcn
from gcn_core.export.pyg_code import script_files
from gcn_core.learning.setup import Setup
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.train.run_log import RunEntry
from gcn_core.lessons.train.run_tables import runs_table
from gcn_core.state.links import link_query, read_link
from gcn_core.state.packing import deflate, inflate
from gcn_core.state.run_codec import read_run, write_run
from gcn_core.state.scenes import Scene
from gcn_ui import training_downloads
from tests.support.tabs import Tab
from tests.ui.test_pages import labelled, opened, shown


def test_drawing_again_changes_the_sample():
    app = opened("message-passing", view="reach", reach_mode="sample")
    session = app.session_state["session"]
    first = session.view.charts[0].json
    labelled(app.button, "Draw again").click().run()
    assert session.view.charts[0].json != first


def test_a_sampled_run_is_trained_and_listed_beside_a_full_one_and_has_no_script():
    app = opened("train", model="sage", pace="full")
    session = app.session_state["session"]
    labelled(app.button, "Train").click().run()
    shown(app)
    labelled(app.selectbox, "Fan-out").set_value("2,2").run()
    labelled(app.number_input, "Batch size").set_value(3).run()
    labelled(app.button, "Train").click().run()
    assert "an epoch is 2 steps" in shown(app)
    assert "“GraphSAGE, fan-out 2,2, steps 3, batch size 3”" in session.view.answer

    context = session.context()
    table = runs_table(session.runs.entries(context), context)
    rows = csv.DictReader(table.csv_file().decode("utf-8-sig").splitlines())
    assert [(row["fan_out"], row["batch_size"]) for row in rows] == [("", ""), ("2,2", "3")]
    script = next(e for e in training_downloads.menu_entries(session, context) if e["label"] == "PyG script")
    assert not script["ready"] and "not offered for a sampled run" in script["hint"]
    with pytest.raises(gcn.ExplorerError, match="not offered for a sampled run"):
        script_files(context.graph, context.settings.setups()[0], seed=0)


def test_the_fan_out_follows_the_layers_and_is_switched_off_with_a_reason():
    editor = Tab({}, "graph=karate&fan_out=25,10", "train").editor
    editor.change({"layers": 3})
    assert editor.settings.fan_out == "25,10,10"
    with pytest.raises(gcn.ExplorerError, match="does not match the model's 3 layers"):
        editor.change({"fan_out": "5 5"})
    with pytest.raises(gcn.ExplorerError, match="whole number"):
        editor.change({"fan_out": "many"})
    editor.change({"view": "links"})
    editor.change({"view": "live"})
    assert editor.settings.setups()[0].fan_out == (25, 10, 10) and not editor.notices
    editor.change({"model": "gat"})
    assert not editor.settings.fan_out and "softmax" in editor.notices[-1]


def test_only_the_chosen_model_is_sampled():
    assert [setup.fan_out for setup in Settings(fan_out="5,5", baselines=True).setups()] == [(5, 5), (), ()]


def test_a_link_carries_the_sampling_and_drops_one_that_cannot_be_used():
    scene = Scene("train", Settings(model="sage", fan_out="25,10", batch_size=8))
    read, problems = read_link("train", dict(parse_qsl(link_query(scene))))
    assert (read.settings, problems) == (scene.settings, [])
    read, [problem] = read_link("train", {"model": "mlp", "fan_out": "5,5"})
    assert not read.settings.fan_out and "ignores the edges" in problem


def test_a_view_from_python_refuses_a_fan_out_that_does_not_match():
    karate = gcn.load_graph("karate")
    with pytest.raises(gcn.ExplorerError, match="does not match"):
        gcn.view("train", karate, fan_out=(5, 5, 5))


def test_a_stored_run_keeps_its_sampling_and_one_without_those_fields_opens():
    run = gcn.Run("graph", Setup(fan_out=(3, 2), batch_size=8), seed=0, history={"train_loss": np.ones(2)})
    content = write_run(RunEntry(run, colour=0))
    assert {read_run(content).run.setup} == {run.setup}
    fields = json.loads(inflate(content.decode()))
    for name in ("fan_out", "batch_size", "min_epochs"):
        del fields["run"]["setup"][name]
    assert read_run(deflate(json.dumps(fields)).encode()).run.setup == Setup()
