"""Our own runs get the diagnosis that a user's model gets, on the command line and on the Train page."""

import json
import re

import numpy as np
import pytest
import torch
from pytest import approx

import gcn_core as gcn
from gcn_core.cli import main
from gcn_core.learning.run_diagnosis import diagnose_run
from gcn_core.learning.tasks.task import as_task
from gcn_core.lessons.train.diagnosis_sentences import describe_diagnosis
from tests.support import zoo
from tests.support.server import ROOT

RARE = ROOT / "tests" / "files" / "readers" / "conversions" / "rare"


def diagnosed(graph, **settings):
    """Return the diagnosis of a run, its words and the run."""
    [run] = gcn.train(graph, device="cpu", **settings)
    diagnosis = diagnose_run(as_task(graph), run)
    return diagnosis, " ".join(describe_diagnosis(diagnosis, run)), run


def graph_of(name):
    return gcn.from_pyg(zoo.graph(name))


def test_the_command_says_that_every_node_gets_the_largest_class(capfd):
    files = [str(RARE / "edges.csv"), "--nodes", str(RARE / "nodes.csv")]
    assert main(["train", *files]) == 0
    printed = capfd.readouterr()
    assert "test accuracy 90.00%" in printed.out and "the largest class scores 90.00%" in printed.out
    assert "100% of them are given the class “ok”" in printed.err
    assert "0% of “fraud”, 100% of “ok”" in printed.err
    assert main(["train", *files, "--json"]) == 0
    data = json.loads(capfd.readouterr().out)
    assert data["findings"] == ["one-class"] and data["largest_class_accuracy"] == approx(0.9)


@pytest.mark.parametrize("view", ["live", "results"])
def test_the_train_page_says_so_too(view):
    graph = gcn.load_graph(RARE / "edges.csv", nodes=RARE / "nodes.csv", directed=False)
    said = " ".join(gcn.view("train", graph, view=view).sentences)
    assert re.search(r"largest class scores 90\.0%|against 90\.0% for always predicting the largest", said)
    assert "given the class “ok”" in said and "0% of “fraud”" in said


def test_a_run_knows_what_the_largest_class_scores():
    cora = gcn.load_graph("cora")
    [run] = gcn.train(cora, steps=1, device="cpu")
    assert run.largest_class_accuracy == np.bincount(cora.labels[run.test_mask]).max() / 1000 == 0.319


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": "mlp"},
        {"model": "gat"},
        {"model": "sage"},
        {"model": "gcnii", "layers": 16},
        {"steps": 2},
    ],
    ids=str,
)
def test_a_sound_run_has_no_finding(settings):
    assert diagnosed(graph_of("blocks"), **settings)[1] == ""


def test_a_run_that_has_not_learnt_for_no_fault_of_its_model_is_told_so():
    diagnosis, said, _run = diagnosed(graph_of("blocks"), learning_rate=1e-6)
    assert diagnosis.kinds == [] and "has not learnt its training labels" in said


def test_a_module_that_wants_a_matrix_is_told_what_it_was_given():
    class Dense(torch.nn.Linear):
        def forward(self, x, adj):
            return adj @ super().forward(x)

    with pytest.raises(gcn.ExplorerError, match="“adj” was given edge_index"):
        gcn.train(graph_of("blocks"), model=lambda n_features, n_classes: Dense(n_features, n_classes))


def test_the_edges_hurt_a_gcn_and_not_graphsage():
    diagnosis, said, _run = diagnosed(graph_of("mixed"))
    assert diagnosis.kinds == ["graph-hurts"] and "Try GraphSAGE" in said
    assert diagnosed(graph_of("mixed"), model="sage")[1] == ""


def test_a_deep_model_on_such_edges_is_told_of_them_too():
    assert "graph-hurts" in diagnosed(graph_of("mixed"), layers=16)[0].kinds


def test_a_deep_sum_fails_because_its_values_explode():
    diagnosis, said, _run = diagnosed(graph_of("blocks"), model="gnn", layers=16)
    assert diagnosis.kinds[0] == "exploding-values" and "symmetric normalisation" in said


def test_on_a_small_graph_smoothing_is_a_cause():
    diagnosis, said, _run = diagnosed(gcn.load_graph("karate"), layers=32)
    assert diagnosis.kinds[:2] == ["over-smoothing", "vanishing-gradients"] and "suffers from both" in said


def test_products_with_a_hat_alone_fail_from_smoothing_and_not_from_the_gradients():
    diagnosis, said, _run = diagnosed(
        graph_of("blocks"), model=zoo.with_options(zoo.BareLoop, hops=40), steps=30
    )
    assert diagnosis.kinds[0] == "over-smoothing" and "and not from vanishing gradients" in said


def test_a_users_module_is_told_of_its_softmax():
    diagnosis, said, _run = diagnosed(graph_of("blocks"), model=zoo.FAULTY["softmax"][1], steps=30)
    assert diagnosis.kinds == ["softmax-output"] and "log_softmax" in said


@pytest.mark.slow
def test_on_cora_the_gradients_are_the_cause_and_mending_only_them_lets_the_model_learn():
    cora = gcn.load_graph("cora")
    diagnosis, said, failed = diagnosed(cora, layers=16)
    assert "not fail from over-smoothing" in said and "has vanishing gradients" in said
    assert diagnosis.deep_failure.deep_accuracy > 0.7 and failed.test_accuracy < 0.35
    # Larger first weights keep the size of the gradient, and leave all 16 rounds of smoothing as they are.

    def validation_accuracy(factor):
        model = zoo.stack(layers=16, hidden=64, prepare=zoo.scale_weights(factor))
        return gcn.train(cora, model=model, device="cpu")[0].history["validation_accuracy"][-1]

    assert validation_accuracy(1.6) > validation_accuracy(1) + 0.15
