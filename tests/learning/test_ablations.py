"""The measurements of why a deep GCN fails."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.graph import Role
from gcn_core.learning.experiments.ablations import run_ablation
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, VARIANTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.learning.experiments.runner import run_experiment
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.setup import make_setup
from gcn_core.maths.operators import build_operator


def stored_ablation(variant, layers):
    [found] = [
        one for one in stored_result("depth").ablations if (one.variant, one.layers) == (variant, layers)
    ]
    return found


def test_the_stored_result_has_every_ablation_for_every_seed():
    result = stored_result("depth")
    for layers in EXPERIMENTS["depth"].ablation_depths:
        for name, variant in VARIANTS.items():
            ablation = stored_ablation(name, layers)
            assert len(ablation.test) == (0 if variant.row else result.seeds)
            assert len(ablation.gradient) == (0 if variant.smooths_features else result.seeds)


def test_the_stored_gradient_is_that_of_a_gcn_written_out():
    graph = load_built_in("cora")
    layers = Trainer(graph, make_setup("deep", layers=32), seeds=[0]).network.layers
    weights = [layer["weight"][0].detach().double().requires_grad_() for layer in layers]
    a_hat = torch.tensor(build_operator(graph).matrix.toarray()).to_sparse()
    h = torch.tensor(graph.inputs.toarray()).double()
    for weight in weights:
        scores = a_hat @ (h @ weight)
        h = scores.relu()
    is_train = graph.split == Role.TRAIN
    torch.nn.functional.cross_entropy(
        scores[is_train], torch.tensor(graph.labels[is_train]).long()
    ).backward()
    assert weights[0].grad.norm().item() == pytest.approx(
        stored_ablation("no-dropout", 32).gradient[0], rel=0.01
    )


def test_with_identity_weights_the_hidden_layers_only_smooth():
    graph = load_built_in("karate")
    trainer = Trainer(graph, make_setup("deep", layers=5), [0], reinitialise=lambda weight: torch.eye(32))
    outputs, _scores = trainer.current_outputs()
    a_cubed = np.linalg.matrix_power(build_operator(graph).matrix.toarray(), 3)
    assert_allclose(outputs[3], a_cubed @ outputs[0], atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "layers"), [("smoothing", 32), ("identity", 4), ("he", 4)])
def test_a_stored_ablation_can_be_made_again(variant, layers):
    *_steps, again = run_ablation(variant, layers, 3, DeviceChoice("cpu"))
    stored = stored_ablation(variant, layers)
    assert np.mean(again.test) == pytest.approx(np.mean(stored.test), abs=0.015)
    assert again.gradient == pytest.approx(stored.gradient, rel=0.01)


def test_an_experiment_is_not_done_before_its_last_ablation(monkeypatch):
    depth = EXPERIMENTS["depth"]
    monkeypatch.setitem(EXPERIMENTS, "depth", replace(depth, trials=depth.trials[:1], ablation_depths=(2,)))
    for name, variant in VARIANTS.items():
        monkeypatch.setitem(VARIANTS, name, replace(variant, setup=replace(variant.setup, steps=2)))
    results = list(run_experiment("depth", 1, "cpu"))
    progress = [result.progress for result in results]
    assert progress == sorted(progress) and progress.index(1) == len(results) - 1
    assert [ablation.variant for ablation in results[-1].ablations] == list(VARIANTS)
