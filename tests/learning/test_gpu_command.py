"""The command that runs all checks on a GPU, and the benchmark that it runs."""

import io
from dataclasses import replace

import pytest
import torch

from benchmarks import gpu


def test_without_a_gpu_the_check_fails_and_does_not_pass_by_skipping(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert gpu.main() == 1
    assert "Nothing was checked" in capsys.readouterr().err


def test_a_stage_that_fails_is_named_and_the_later_ones_still_run():
    log = io.StringIO()
    assert not gpu.run_stages({"First": "-c 1/0", "Second": "-c print(6*7)"}, log)
    assert "ZeroDivisionError" in log.getvalue() and "\n42\n" in log.getvalue()
    assert log.getvalue().endswith("First: FAILED\nSecond: completed\n")


@pytest.mark.slow
def test_each_baseline_has_as_many_weights_as_our_model_and_trains():
    from benchmarks.models import DEFAULT_ROWS, task_and_setup
    from benchmarks.plain_pyg import Net, baseline_for
    from gcn_core.learning.fast.trainer import Trainer

    for row in DEFAULT_ROWS:
        task, setup = task_and_setup(row, "100")
        ours = Trainer(task, setup, [0]).network.parameters.values()
        theirs = Net(setup, task.graph.inputs.shape[1], task.n_outputs).parameters()
        assert sum(p.numel() for p in ours) == sum(p.numel() for p in theirs), row
        assert 0 <= baseline_for(task, setup, torch.device("cpu")).train(replace(setup, steps=1), 0) <= 1
