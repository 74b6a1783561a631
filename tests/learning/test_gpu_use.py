"""What users do on a GPU, against the same on the CPU.

Each test also runs with the CPU in the GPU's place, so that its own code is known to work without one.
"""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch_geometric.nn.models import GAT, GCN

import gcn_core as gcn
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.any_model import train_to_end
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import TASK_RECIPES, Setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from tests.learning.helpers import final_runs, needs_cuda
from tests.learning.test_gpu import BLOCKS, assert_same_runs

pytestmark = pytest.mark.parametrize(
    "device", [pytest.param("cpu", marks=pytest.mark.slow), pytest.param("cuda", marks=needs_cuda)]
)
NODE = 5


def assert_same_losses(run, on_cpu, device):
    assert run.device.startswith(device), run.fallback
    for curve in ("train_loss", "validation_loss"):
        assert_allclose(run.history[curve], on_cpu.history[curve], atol=2e-3, rtol=2e-3)


def assert_same_effects(explanation, on_cpu):
    assert on_cpu.edges and explanation.edges == pytest.approx(on_cpu.edges, abs=1e-3)


def generator_states(device):
    return [torch.get_rng_state(), *([torch.cuda.get_rng_state()] if device == "cuda" else [])]


@pytest.mark.parametrize("kind", TASK_RECIPES)
@pytest.mark.parametrize("model", [name for name in MODELS if not MODELS[name].nodes_only])
def test_every_model_follows_the_cpu_on_links_and_molecules_and_a_seed_repeats(model, kind, device):
    task = Links.from_graph(BLOCKS) if kind == "links" else Molecules.from_collection(mutag())
    setup = replace(TASK_RECIPES[kind], model=model, steps=4)
    on_cpu, runs, again = (train_to_end(task, setup, [0, 1], where) for where in ("cpu", device, device))
    assert_same_losses(runs[1], on_cpu[1], device)
    assert_same_runs(runs, again)


def test_trainings_that_are_stopped_disturb_neither_themselves_nor_those_beside_them(device):
    setups = [
        Setup(steps=30),
        Setup("gat", steps=30, dropout=0.5),
        Setup("sage", steps=30, fan_out=(3, 3), batch_size=8),
    ]
    jobs = [(setup, last_step) for setup in setups for last_step in (7, 30)]

    def train(job):
        setup, last_step = job
        return final_runs(BLOCKS, [setup], seed=3, device=device, last_step=lambda: last_step)[0]

    with ThreadPoolExecutor(len(jobs)) as pool:
        together = list(pool.map(train, jobs))
    assert_same_runs(together, map(train, jobs))
    for stopped, whole in zip(together[::2], together[1::2], strict=True):
        assert stopped.stopped and not whole.stopped and whole.device.startswith(device)
        assert_array_equal(stopped.history["train_loss"], whole.history["train_loss"][:8])


def test_a_users_module_follows_the_cpu(device):
    def build(n_features, n_classes):
        return GCN(n_features, 16, num_layers=2, out_channels=n_classes)

    on_cpu, run = (gcn.train(BLOCKS, model=build, steps=12, device=where)[0] for where in ("cpu", device))
    assert_same_losses(run, on_cpu, device)
    assert_same_effects(gcn.explain(run, BLOCKS, NODE), gcn.explain(on_cpu, BLOCKS, NODE))


@pytest.mark.parametrize("model", ["gcn", "gat"])
def test_a_run_is_explained_as_the_cpus_is(model, device):
    on_cpu, run = (gcn.train(BLOCKS, model=model, steps=12, device=where)[0] for where in ("cpu", device))
    assert_same_losses(run, on_cpu, device)
    assert_same_effects(gcn.explain(run, BLOCKS, NODE), gcn.explain(on_cpu, BLOCKS, NODE))


@pytest.mark.parametrize("moves_data", [False, True])
@pytest.mark.parametrize("kind", [GCN, GAT])
def test_a_module_is_inspected_and_explained_as_on_the_cpu_and_left_as_it_was(kind, moves_data, device):
    torch.manual_seed(0)
    on_cpu = kind(BLOCKS.inputs.shape[1], 16, num_layers=2, out_channels=len(BLOCKS.classes), dropout=0.5)
    model = deepcopy(on_cpu).to(device)
    data = gcn.to_pyg(BLOCKS)
    given = data.clone().to(device) if moves_data else data
    states = generator_states(device)

    report = gcn.inspect(model, given)
    explanation = gcn.explain(model, given, NODE)

    assert all(map(torch.equal, generator_states(device), states))
    assert model.training and all(p.device.type == device and p.grad is None for p in model.parameters())
    assert_same_effects(explanation, gcn.explain(on_cpu, data, NODE))
    expected = gcn.inspect(on_cpu, data)
    assert [finding.kind for finding in report.findings] == [finding.kind for finding in expected.findings]
    assert list(report.outputs) == list(expected.outputs) != []
    for name, output in report.outputs.items():
        assert_allclose(torch.as_tensor(output).cpu(), np.asarray(expected.outputs[name]), atol=1e-4)
