import numpy as np
import pytest

from gcn_core import load_graph, train
from gcn_core.export.homework import homework_script
from gcn_core.learning.setup import make_setup
from tests.learning.test_training import BLOCKS, VARIANTS


def homework_accuracy(graph, setup, capsys):
    exec(homework_script(graph, setup, 0), {})
    return float(capsys.readouterr().out.split()[-1])


def test_the_homework_script_reaches_our_accuracy_on_cora(capsys):
    cora = load_graph("cora")
    ours = [run.test_accuracy for run in train(cora, seeds=range(10))]
    assert homework_accuracy(cora, make_setup(), capsys) == pytest.approx(np.mean(ours), abs=3 * np.std(ours))


@pytest.mark.parametrize("changes", [*VARIANTS, {"stopping": "patience", "bottleneck": True}], ids=str)
def test_the_homework_script_trains_every_model(changes, capsys):
    setup = make_setup(steps=40, learning_rate=0.03, **changes)
    ours = train(BLOCKS, steps=40, learning_rate=0.03, **changes)[0].test_accuracy
    assert homework_accuracy(BLOCKS, setup, capsys) == pytest.approx(ours, abs=0.25)
