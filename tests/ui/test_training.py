"""The Train page while a run goes on, and the files that it offers."""

import csv
import io
import zipfile

import numpy as np
import pytest

from gcn_core.errors import ExplorerError
from gcn_ui import training_downloads
from tests.ui.test_pages import labelled, opened, shown


def offered(app):
    """Return whether each download is ready, by its label."""
    shown(app)
    session = app.session_state["session"]
    entries = training_downloads.menu_entries(session, session.context())
    return {entry["label"]: entry["ready"] for entry in entries}


def test_the_answer_follows_the_state_of_the_training():
    app = opened("train", steps=2000, pace="slow")
    session = app.session_state["session"]
    assert shown(app).startswith("Press Train to find out. In node classification")
    labelled(app.button, "Train").click().run()
    running = session.view.answer
    assert running.startswith("Training is under way.")
    assert session.poll.feed.next_update()["answer"] == running
    labelled(app.button, "Pause").click().run()
    labelled(app.button, "Step").click().run()
    assert shown(app).startswith("Training is paused.")
    labelled(app.button, "Stop").click().run()
    shown(app)
    assert "The test accuracy of" in session.view.answer and "Training is" not in session.view.answer


def test_the_code_is_offered_at_once_and_the_results_when_the_run_is_over():
    app = opened("train")
    session = app.session_state["session"]
    code = {"PyG script": True, "Notebooks": True}
    assert offered(app) == {"Weights (.npz)": False, "History (CSV)": False} | code
    assert (
        "homework.py"
        in zipfile.ZipFile(io.BytesIO(training_downloads.make_file(session, "homework.zip"))).namelist()
    )
    with pytest.raises(ExplorerError, match="not available"):
        training_downloads.make_file(session, "weights.npz")

    labelled(app.button, "Train").click().run()
    assert all(offered(app).values())
    run = session.runs.training(session.context()).result
    weights = np.load(io.BytesIO(training_downloads.make_file(session, "weights.npz")))
    assert set(weights) == set(run.weights)
    assert all(np.array_equal(weights[name], values) for name, values in run.weights.items())
    history = csv.DictReader(
        training_downloads.make_file(session, "history.csv").decode("utf-8-sig").splitlines()
    )
    assert [float(row["train_loss"]) for row in history] == pytest.approx(run.history["train_loss"])
    assert zipfile.is_zipfile(io.BytesIO(training_downloads.make_file(session, "notebooks.zip")))


def test_other_tasks_have_no_code_and_other_pages_no_downloads():
    assert list(offered(opened("train", view="links"))) == ["Weights (.npz)", "History (CSV)"]
    assert offered(opened("matrices")) == {}


@pytest.mark.parametrize(("model", "has_weights"), [("label-propagation", False), ("node2vec", True)])
def test_a_baseline_can_be_stopped_and_says_which_files_it_lacks(model, has_weights):
    app = opened("train", model=model, steps=2000, pace="slow")
    session = app.session_state["session"]
    shown(app)
    labelled(app.button, "Step").click().run()
    shown(app)
    labelled(app.button, "Stop").click().run()
    assert offered(app) == {"Weights (.npz)": has_weights, "History (CSV)": True, "PyG script": False}
    assert "stopped at 1" in session.view.answer
    hints = [entry["hint"] for entry in training_downloads.menu_entries(session, session.context())]
    assert not any("Available when" in hint for hint in hints)
