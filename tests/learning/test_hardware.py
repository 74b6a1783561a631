"""What happens when a GPU is unusable or fails. Mocks stand in for it: no test here has a real one."""

import json
import subprocess
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import pytest
import torch
from numpy.testing import assert_array_equal
from torch_geometric.nn.models import GCN

from gcn_core import ExplorerError, load_graph, train
from gcn_core.cli import doctor, main
from gcn_core.learning import gpu_check, gpu_problems, hardware
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, Trial
from gcn_core.learning.experiments.runner import run_experiment
from gcn_core.learning.fast.randomness import SplitMix64
from gcn_core.learning.fast.trainer import Trainer, layer_outputs, train_seeds
from gcn_core.learning.live import live_training
from gcn_core.learning.setup import Setup
from tests.learning.helpers import final_runs, last, needs_cuda

KARATE = load_graph("karate")
SETUP = Setup(steps=6, dropout=0.5)
#: This device computes as the CPU does, but does not compare equal to it.
FAKE_GPU = torch.device("cpu", 0)
ILLEGAL_ACCESS = "CUDA error: an illegal memory access was encountered"


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    monkeypatch.setattr(hardware, "_fatal_problem", None)
    monkeypatch.setattr(hardware, "_probe_gpu", cache(hardware._probe_gpu.__wrapped__))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.fixture
def gpu(monkeypatch):
    """Fake a GPU that counts the calls into its trainers, and raises ``error`` at call ``fails_at``."""
    state = SimpleNamespace(calls=0, fails_at=0, error=RuntimeError(f"{ILLEGAL_ACCESS}\nCompile with…"))
    monkeypatch.setattr(hardware, "GPU", FAKE_GPU)
    answers = {
        "is_available": True,
        "get_device_name": "Mock",
        "mem_get_info": (2**33, 2**33),
        "memory_reserved": 0,
        "memory_allocated": 0,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)

    def failing(method):
        def call(trainer, *arguments):
            result = method(trainer, *arguments)
            if trainer.device == FAKE_GPU:
                state.calls += 1
                if state.calls == state.fails_at:
                    raise state.error
            return result

        return call

    for name in ("__init__", "step", "progress", "current_outputs", "finish"):
        monkeypatch.setattr(Trainer, name, failing(getattr(Trainer, name)))
    return state


def train_live(device):
    return final_runs(KARATE, [SETUP, Setup("mlp", steps=2)], seed=3, device=device)


def train_many_seeds(device):
    return [run for ended in train_seeds(KARATE, SETUP, range(3), device) for run in ended]


def snapshot_steps(run):
    return [snapshot.step for snapshot in run.snapshots]


@pytest.mark.parametrize("work", [train_live, train_many_seeds])
def test_a_failure_at_any_point_ends_in_the_cpus_run_and_the_gpu_is_left_alone(work, gpu):
    expected = work("cpu")
    assert gpu.calls == 0 and {run.device for run in work("cuda")} == {"cuda (Mock)"}
    for call in range(1, gpu.calls + 1):
        hardware._fatal_problem = None
        gpu.calls = 0
        gpu.fails_at = call
        for run, on_cpu in zip(work("cuda"), expected, strict=True):
            assert run.device == "cpu" and ILLEGAL_ACCESS in run.fallback and "Compile" not in run.fallback
            assert_array_equal(run.history["train_loss"], on_cpu.history["train_loss"])
            assert_array_equal(run.probabilities, on_cpu.probabilities)
            assert snapshot_steps(run) == snapshot_steps(on_cpu)
        assert gpu.calls == call
    assert ILLEGAL_ACCESS in work("auto")[0].fallback and gpu.calls == call
    with pytest.raises(ExplorerError, match="illegal memory access"):
        work("cuda")


def test_a_users_module_leaves_a_failed_gpu_but_its_own_mistake_does_not_condemn_one(gpu):
    def train_module(errors, device):
        def forward(model, data):
            if model.training and errors:
                raise errors.pop()
            return model(data.x, data.edge_index)

        return train(KARATE, model=GCN, forward=forward, dropout=0.5, steps=3, device=device)[0]

    with pytest.raises(ExplorerError, match=r"raise errors\.pop"):
        train_module([RuntimeError("mat1 and mat2 shapes cannot be multiplied")], "cuda")
    assert train_module([], "cuda").device == "cuda (Mock)"
    with pytest.warns(UserWarning, match=ILLEGAL_ACCESS):
        run = train_module([gpu.error], "cuda")
    assert run.device == "cpu"
    assert_array_equal(run.probabilities, train_module([], "cpu").probabilities)


def test_another_users_run_leaves_a_gpu_that_has_failed(gpu):
    other = live_training(KARATE, [SETUP], 0, "auto")
    assert next(other)[0].device == "cuda (Mock)"
    gpu.fails_at = gpu.calls + 1
    train_many_seeds("auto")
    [run] = last(other)
    assert run.steps == 6 and ILLEGAL_ACCESS in run.fallback and gpu.calls == gpu.fails_at


def test_a_full_gpu_leaves_one_run_to_the_cpu_and_takes_the_next(gpu):
    gpu.fails_at = 3
    gpu.error = torch.OutOfMemoryError("CUDA out of memory")
    with pytest.warns(UserWarning, match="The GPU ran out of memory"):
        assert train(KARATE, steps=6)[0].device == "cpu"
    assert train(KARATE, steps=6)[0].device == "cuda (Mock)"


def test_an_experiment_goes_on_without_its_gpu_and_says_so(gpu, monkeypatch):
    trials = [Trial(row, "GCN", SETUP, "karate") for row in ("first", "second")]
    monkeypatch.setitem(
        EXPERIMENTS, "small", replace(EXPERIMENTS["depth"], trials=trials, ablation_depths=())
    )
    expected = last(run_experiment("small", 2, "cpu"))
    gpu.fails_at = 10
    first, *_between, final = run_experiment("small", 2, "cuda")
    assert first.hardware.startswith("Mock") and not first.gpu_note
    assert (final.cells, final.hardware) == (
        expected.cells,
        expected.hardware,
    ) and ILLEGAL_ACCESS in final.gpu_note


def test_running_out_of_main_memory_is_a_message(monkeypatch):
    def full(*_arguments, **_options):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    [run] = train(KARATE, steps=1, device="cpu")
    monkeypatch.setattr(torch, "embedding_bag", full)
    for work in (
        lambda: train_live("cpu"),
        lambda: train_many_seeds("cpu"),
        lambda: layer_outputs(KARATE, run),
    ):
        with pytest.raises(ExplorerError, match="ran out of memory"):
            work()


def fake_installation(monkeypatch, build, smi_line):
    """Fake a torch of this build that finds no GPU, and an nvidia-smi that answers with this line."""

    def nvidia_smi(command, **_options):
        if smi_line is None:
            raise FileNotFoundError
        if "compute_cap" in command[1] and smi_line.count(",") < 2:
            raise subprocess.CalledProcessError(2, command)
        return SimpleNamespace(stdout=f"{smi_line}\n")

    fake = SimpleNamespace(**vars(subprocess) | {"run": nvidia_smi})
    monkeypatch.setattr(gpu_problems, "subprocess", fake)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch, "__version__", f"2.13.0+{build}")
    monkeypatch.setattr(hardware, "CUDA_VERSION", {"cpu": None, "cu126": "12.6", "cu130": "13.0"}[build])


@pytest.mark.parametrize(
    ("build", "smi_line", "kind", "driver_needed", "new_build"),
    [
        ("cpu", "RTX 4070, 581.29, 8.9", "cpu-build", 0, "cu130"),
        ("cpu", "RTX 4070, 552.12, 8.9", "cpu-build", 0, "cu126"),
        ("cpu", "GTX 1080, 581.29, 6.1", "cpu-build", 0, "cu126"),
        ("cpu", "RTX 5090, 572.16, 12.0", "cpu-build", 580, "cu130"),
        ("cpu", "Tesla K80, 520.61, 3.7", "unsupported-gpu", 0, None),
        ("cu130", "A100, 550.54.15, 8.0", "old-driver", 0, "cu126"),
        ("cu130", "Tesla T4, 470.82.01", "old-driver", 580, None),
        ("cu126", "A100, 550.54.15, 8.0", "unavailable", 0, None),
    ],
)
def test_an_unused_gpu_is_explained_with_its_fix(
    build, smi_line, kind, driver_needed, new_build, monkeypatch, capsys
):
    fake_installation(monkeypatch, build, smi_line)
    with pytest.warns(UserWarning, match="trains on the CPU") as warned:
        problem = train(KARATE, steps=1)[0].gpu_problem
    assert (problem.kind, problem.driver_needed) == (kind, driver_needed)
    command = (
        f"pip install torch==2.13.0+{new_build} --index-url https://download.pytorch.org/whl/{new_build}"
    )
    if new_build:
        assert str(warned[-1].message).endswith(command)
    else:
        assert not problem.command
    assert main(["train", "karate", "--steps", "1"]) == 0 and problem.message in capsys.readouterr().err
    assert main(["train", "karate", "--device", "cuda"]) == 1 and problem.message in capsys.readouterr().err
    assert not train(KARATE, steps=1, device="cpu")[0].fallback


def test_a_gpu_that_the_build_has_dropped_gets_the_older_build(monkeypatch):
    def no_kernel(*_size, **_options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    fake_installation(monkeypatch, "cu130", "GTX 1080, 581.29, 6.1")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    choice = hardware.DeviceChoice()
    assert choice.name == "cpu" and choice.problem.kind == "unsupported-gpu"
    assert choice.problem.command.endswith("/cu126")


def test_a_machine_without_a_gpu_gets_no_notice_and_one_without_a_driver_does(monkeypatch, tmp_path):
    fake_installation(monkeypatch, "cu130", None)
    monkeypatch.setattr(gpu_problems, "_PCI_DEVICES", tmp_path)
    assert not train(KARATE, steps=1)[0].fallback
    (tmp_path / "slot").mkdir()
    (tmp_path / "slot" / "vendor").write_text("0x10de\n")
    (tmp_path / "slot" / "class").write_text("0x030000\n")
    assert gpu_problems.why_unavailable("2.13.0", "13.0").kind == "no-driver"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    hardware._probe_gpu.cache_clear()
    assert hardware.gpu_problem().kind == "hidden" and not train(KARATE, steps=1)[0].fallback


@pytest.mark.parametrize("fault", ["none", "crash", "wrong numbers"])
def test_the_doctor_holds_the_gpu_to_the_cpu(fault, gpu, monkeypatch, capsys):
    real_train = gpu_check._train

    def with_another_rate_on_the_gpu(setup, device):
        return real_train(replace(setup, learning_rate=0.011) if device == "cuda" else setup, device)

    if fault == "wrong numbers":
        monkeypatch.setattr(gpu_check, "_train", with_another_rate_on_the_gpu)
    gpu.fails_at = 5 if fault == "crash" else 0
    no_exports = {"browser": {"path": None, "error": "None."}, "fonts": {"text": None, "chinese": None}}
    monkeypatch.setattr(doctor, "_exports", lambda: no_exports)
    status = main(["doctor", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["device"] == "cuda (Mock)" and report["versions"]["torch"] == torch.__version__
    assert (status, report["ok"]) == ((0, True) if fault == "none" else (1, False))
    assert (ILLEGAL_ACCESS in doctor._as_text(report)) == (fault == "crash")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_the_words_drawn_at_once_are_splitmix64s_whichever_seeds_are_beside(device):
    """The expected words are the generator's usual test vector, from the state 1234567."""
    bits = SplitMix64([7, 1234567], torch.device(device))
    words = [word % 2**64 for count in (2, 3) for word in bits(count)[1].tolist()]
    assert words == [
        6457827717110365317, 3203168211198807973, 9817491932198370423,
        4593380528125082431, 16408922859458223821,
    ]  # fmt: skip
