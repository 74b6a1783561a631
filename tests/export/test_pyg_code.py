"""The exported script is each model in PyG: from the same weights, it must take the same steps as ours."""

import re
import sys
from itertools import product

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from numpy.testing import assert_allclose

from gcn_core import ExplorerError, load_graph, train
from gcn_core.export.pyg_code import notebook_files, script_files
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.models import MLP, MODELS
from gcn_core.learning.setup import RECIPES, STOPPING_RULES, make_setup
from tests.export.pyg_scripts import (
    EXPORTED_MODELS,
    Script,
    code_cells,
    layer_pairs,
    load_our_weights,
    our_state_dict,
    scores,
)
from tests.learning.test_training import BLOCKS, NOISY
from tests.support.files import written
from tests.support.graphs import labelled
from tests.support.server import PATIENCE

CASES = [
    {"model": model, "remedy": remedy, "layers": 3}
    for model, kind in EXPORTED_MODELS.items()
    for remedy in kind.remedies
    if remedy != "dropedge"
] + [{"norm": norm, "self_loops": loops} for norm, loops in product(("row", "col", "both"), (True, False))]


@pytest.mark.parametrize("changes", [*CASES, *({"recipe": name, "dropout": 0} for name in RECIPES)], ids=str)
def test_the_script_takes_our_steps_from_our_weights(changes):
    trainer = Trainer(BLOCKS, make_setup(steps=12, **changes), [0], "cpu")
    script = Script(BLOCKS, trainer.setup)
    load_our_weights(trainer, script.names)
    while not trainer.done:
        trainer.step()
    [run] = trainer.finish()
    assert_allclose(script.finish(), run.history["validation_loss"], rtol=2e-3)
    assert_allclose(scores(script.names).softmax(dim=1), run.probabilities, atol=0.01)


@pytest.mark.parametrize(
    "changes",
    [
        *({"model": model} for model in EXPORTED_MODELS),
        *({"model": model, "plain_glorot": True, "bottleneck": True} for model in ("gcn", "gat", "gin")),
        {"model": "sage", "bottleneck": True},
        {"remedy": "initial"},
        {"remedy": "residual", "layers": 4},
        {"model": "gin", "remedy": "residual", "layers": 4},
    ],
    ids=str,
)
def test_its_first_weights_are_as_large_as_ours(changes):
    trainer = Trainer(BLOCKS, make_setup(hidden=64, **changes), [0], "cpu")
    for layer, ours in layer_pairs(trainer, Script(BLOCKS, trainer.setup).names["model"]):
        for key, value in our_state_dict(layer, ours).items():
            if "weight" in key and value.numel() >= 100:
                # Weights are uniform, so the largest of many is near their bound.
                assert layer.get_parameter(key).abs().max().item() == pytest.approx(
                    value.abs().max().item(), rel=0.1
                ), key


@pytest.mark.parametrize(
    "changes",
    [
        {"remedy": "dropedge"},
        {"dropout": 0.5},
        {"model": "gnn"},
        {"model": "gat", "dropout": 0.6},
        {"remedy": "residual", "layers": 12},
    ],
    ids=str,
)
@pytest.mark.slow
def test_with_its_own_random_numbers_it_learns_as_fast(changes):
    seeds = range(8)
    ours = [run.history["validation_loss"][-1] for run in train(BLOCKS, seeds=seeds, steps=20, **changes)]
    theirs = [Script(BLOCKS, make_setup(steps=20, **changes), seed).finish()[-1] for seed in seeds]
    error = np.sqrt((np.var(ours) + np.var(theirs)) / len(seeds))
    assert np.mean(theirs) == pytest.approx(np.mean(ours), abs=3 * error)


@pytest.mark.slow
def test_run_as_a_program_it_reaches_our_accuracy_on_cora(capsys):
    cora = load_graph("cora")
    ours = [run.test_accuracy for run in train(cora, seeds=range(10))]
    Script(cora, make_setup()).finish()
    printed = float(capsys.readouterr().out.split()[-1])
    assert printed == pytest.approx(np.mean(ours), abs=3 * np.std(ours))


@pytest.mark.parametrize("rule", STOPPING_RULES)
def test_it_stops_where_we_do(rule):
    trainer = Trainer(NOISY, make_setup(steps=130, stopping=rule), [0], "cpu")
    script = Script(NOISY, trainer.setup)
    load_our_weights(trainer, script.names)
    [run] = train(NOISY, steps=130, stopping=rule, device="cpu")
    assert len(script.finish()) == run.steps + 1
    assert_allclose(scores(script.names).softmax(dim=1), run.probabilities, atol=0.02)


@pytest.mark.parametrize("recipe", RECIPES)
def test_with_one_label_a_class_it_says_that_nothing_can_be_tested(recipe, capsys):
    Script(labelled([(0, 1), (1, 2)], ["a", "", "b"]), make_setup(recipe, steps=15)).finish()
    printed = capsys.readouterr().out
    assert "Training accuracy on 2 nodes" in printed and "Test accuracy cannot" in printed
    assert "nan" not in printed


@pytest.mark.slow
def test_the_complete_notebook_runs_in_jupyter_and_learns_cora(tmp_path):
    files = notebook_files(load_graph("cora"), make_setup(), 0)
    notebook = nbformat.read(written(files, tmp_path) / "complete.ipynb", 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=PATIENCE, resources={"metadata": {"path": tmp_path}}).execute()
    printed = "".join(output.text for output in notebook.cells[-1].outputs)  # It may come in several parts.
    assert 0.77 < float(printed.split()[-1]) < 0.84
    assert [cell.cell_type for cell in notebook.cells] == ["markdown", "code"] * (len(notebook.cells) // 2)
    texts = [
        files["complete.ipynb"],
        files["gaps.ipynb"],
        script_files(load_graph("cora"), make_setup(), 0)["homework.py"],
    ]
    assert max(len(line) for text in texts for line in text.splitlines()) < 250


@pytest.mark.parametrize(
    "changes",
    [*({"model": model} for model in EXPORTED_MODELS), {"remedy": "initial"}, {"remedy": "dropedge"}],
    ids=str,
)
def test_the_notebook_of_every_model_passes_its_own_checks(changes, tmp_path, monkeypatch, capsys):
    files = notebook_files(BLOCKS, make_setup(steps=2, **changes), 0)
    monkeypatch.chdir(written(files, tmp_path))
    exec("\n".join(code_cells(files["complete.ipynb"])), {})
    assert "Test accuracy on" in capsys.readouterr().out


SUMS_WITHOUT_LOOPS = "self.lin(torch.zeros_like(x).index_add(0, edge_index[1], x[edge_index[0]]))"


def test_each_gap_stops_the_notebook_and_a_usual_mistake_fails_its_check(tmp_path, monkeypatch):
    files = notebook_files(BLOCKS, make_setup(steps=2, norm="col"), 0)
    monkeypatch.chdir(written(files, tmp_path))
    mistakes = [
        ["left[senders] * edge_weight * right[receivers]"],
        ["torch.zeros_like(h).index_add(0, senders, messages)"],
        [SUMS_WITHOUT_LOOPS],
        ["self.conv2(x, edge_index)", "self.conv2(x, edge_index, edge_weight).relu()"],
        ["F.cross_entropy(scores, data.y)"],
        ["(scores.argmax(dim=1) == labels).sum().item()", "labels.float().mean().item()"],
    ]
    namespace = {}
    for blank, complete in zip(
        code_cells(files["gaps.ipynb"]), code_cells(files["complete.ipynb"]), strict=True
    ):
        if 'todo("' not in blank:
            exec(blank, namespace)
            continue
        with pytest.raises(NotImplementedError, match="Write this"):
            exec(blank, namespace)
        for mistake in mistakes.pop(0):
            with pytest.raises(AssertionError):
                exec(re.sub(r'todo\(".*?"\)', mistake, blank), namespace)
        exec(complete, namespace)
    assert not mistakes


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_notebook_names_a_layers_mistakes_if_it_can_and_notices_them_anyway(
    is_installed, monkeypatch, capsys
):
    files = notebook_files(BLOCKS, make_setup(), 0)
    imports, *cells = code_cells(files["gaps.ipynb"])
    [blank] = [cell for cell in cells if "check_layer" in cell]
    [complete] = [cell for cell in code_cells(files["complete.ipynb"]) if "check_layer" in cell]
    if not is_installed:
        monkeypatch.setitem(sys.modules, "gcn_core", None)

    with pytest.raises(AssertionError, match="report above" if is_installed else "GCNConv"):
        exec(imports + "\n" + re.sub(r'todo\(".*?"\)', SUMS_WITHOUT_LOOPS, blank), {})
    printed = capsys.readouterr().out
    assert ("[not-normalised]" in printed and "[no-self-loops]" in printed) == is_installed
    exec(imports + "\n" + complete, {})
    assert ("No mistake found" if is_installed else "not installed") in capsys.readouterr().out


def test_a_model_without_an_equivalent_in_pyg_has_no_script(monkeypatch):
    monkeypatch.setitem(MODELS, "new", MLP("New", "H W"))
    with pytest.raises(ExplorerError, match="New has no equivalent in PyG"):
        script_files(load_graph("karate"), make_setup("tutorial", model="new"), seed=0)
