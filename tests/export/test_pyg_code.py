"""The exported script is each model in PyG: from the same weights, it must take the same steps as ours."""

import re
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
import pytest
import torch
from nbclient import NotebookClient
from numpy.testing import assert_allclose

from gcn_core import ExplorerError, load_graph, train
from gcn_core.export.pyg_code import notebook_files, script_files
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.models import MLP, MODELS
from gcn_core.learning.setup import RECIPES, STOPPING_RULES, make_setup
from tests.learning.test_training import BLOCKS, NOISY
from tests.support.files import written
from tests.support.graphs import labelled
from tests.support.server import PATIENCE


def run_script(graph, setup, name="homework"):
    """Export the script, execute it as a module of this name, and return its globals."""
    with TemporaryDirectory() as folder:
        path = written(script_files(graph, setup, 0), Path(folder)) / "homework.py"
        namespace = {"__name__": name, "__file__": str(path)}
        exec(path.read_text(encoding="utf-8"), namespace)
    return namespace


def model_with_our_weights(trainer, namespace):
    """Return the script's model, holding the weights that the trainer has now."""
    model = namespace["Model"]()
    network = trainer.network
    pairs = list(zip(model.layers, network.layers, strict=True))
    if hasattr(model, "stem"):
        pairs.append((model.stem, network.stem))
    if hasattr(model, "head"):
        pairs.append((model.head, network.head))
    for layer, ours in pairs:
        if "inner.weight" in ours:
            load_gin_weights(layer, ours)
        else:
            load_weights(layer, ours)
    return model


def load_gin_weights(layer, ours):
    our_names = {"0.weight": "weight", "0.bias": "inner.bias", "2.weight": "inner.weight", "2.bias": "bias"}
    theirs = dict(layer.nn.named_parameters())
    values = {
        key: ours[name][0].T.reshape(theirs[key].shape) for key, name in our_names.items() if name in ours
    }
    layer.nn.load_state_dict(values)


def load_weights(layer, ours):
    theirs = dict(layer.named_parameters())
    # Our one matrix holds all of theirs side by side. GraphConv has the neighbours' first, and we the node's.
    matrix_keys = sorted((key for key in theirs if "weight" in key), key=lambda key: "rel" in key)
    matrices = ours["weight"][0].chunk(len(matrix_keys), dim=-1)
    values = {}
    for key, matrix in zip(matrix_keys, matrices, strict=True):
        values[key] = matrix if key == "weight1" else matrix.T
    our_names = {
        "bias": "bias",
        "lin_rel.bias": "bias",
        "att_src": "attend_sender",
        "att_dst": "attend_receiver",
    }
    vector_keys = theirs.keys() - values
    for key in vector_keys:
        values[key] = ours[our_names[key]].view(theirs[key].shape)
    assert len(vector_keys) == len(ours) - 1
    layer.load_state_dict(values)


#: Only a model with an equivalent in PyG has a script.
EXPORTED_MODELS = {name: model for name, model in MODELS.items() if model.pyg_equivalent}
CASES = [
    {"model": model, "remedy": remedy, "layers": 3}
    for model, kind in EXPORTED_MODELS.items()
    for remedy in kind.remedies
    if remedy != "dropedge"
] + [{"norm": norm, "self_loops": loops} for norm, loops in product(("row", "col", "both"), (True, False))]


@pytest.mark.parametrize("changes", [*CASES, *({"recipe": name, "dropout": 0} for name in RECIPES)], ids=str)
def test_the_script_takes_our_steps_from_our_weights(changes):
    trainer = Trainer(BLOCKS, make_setup(steps=12, **changes), [0], "cpu")
    namespace = run_script(BLOCKS, trainer.setup)
    model = model_with_our_weights(trainer, namespace)
    while not trainer.done:
        trainer.step()
    [run] = trainer.finish()
    assert_allclose(namespace["fit"](model), run.history["validation_loss"], rtol=2e-3)
    assert_allclose(model.eval()(namespace["x"]).softmax(dim=1).detach(), run.probabilities, atol=0.01)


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
    namespace = run_script(BLOCKS, make_setup(steps=20, **changes))
    ours = [run.history["validation_loss"][-1] for run in train(BLOCKS, seeds=seeds, steps=20, **changes)]
    theirs = []
    for seed in seeds:
        torch.manual_seed(seed)
        losses = namespace["fit"](namespace["Model"]())
        theirs.append(losses[-1])
    error = np.sqrt((np.var(ours) + np.var(theirs)) / len(seeds))
    assert np.mean(theirs) == pytest.approx(np.mean(ours), abs=3 * error)


@pytest.mark.slow
def test_run_as_a_program_it_reaches_our_accuracy_on_cora(capsys):
    cora = load_graph("cora")
    ours = [run.test_accuracy for run in train(cora, seeds=range(10))]
    run_script(cora, make_setup(), "__main__")
    printed = float(capsys.readouterr().out.split()[-1])
    assert printed == pytest.approx(np.mean(ours), abs=3 * np.std(ours))


@pytest.mark.parametrize("rule", STOPPING_RULES)
def test_it_stops_where_we_do(rule):
    trainer = Trainer(NOISY, make_setup(steps=130, stopping=rule), [0], "cpu")
    namespace = run_script(NOISY, trainer.setup)
    model = model_with_our_weights(trainer, namespace)
    [run] = train(NOISY, steps=130, stopping=rule, device="cpu")
    assert len(namespace["fit"](model)) == run.steps + 1
    assert_allclose(model.eval()(namespace["x"]).softmax(dim=1).detach(), run.probabilities, atol=0.02)


@pytest.mark.parametrize("recipe", RECIPES)
def test_with_one_label_a_class_it_says_that_nothing_can_be_tested(recipe, capsys):
    run_script(labelled([(0, 1), (1, 2)], ["a", "", "b"]), make_setup(recipe, steps=15), "__main__")
    printed = capsys.readouterr().out
    assert "Training accuracy on 2 nodes" in printed and "Test accuracy cannot" in printed
    assert "nan" not in printed


def code_cells(notebook):
    return [cell.source for cell in nbformat.reads(notebook.decode(), 4).cells if cell.cell_type == "code"]


@pytest.mark.slow
def test_the_complete_notebook_runs_in_jupyter_and_learns_cora(tmp_path):
    files = notebook_files(load_graph("cora"), make_setup(), 0)
    notebook = nbformat.read(written(files, tmp_path) / "complete.ipynb", 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=PATIENCE, resources={"metadata": {"path": tmp_path}}).execute()
    assert 0.77 < float(notebook.cells[-1].outputs[0].text.split()[-1]) < 0.84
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


def test_each_gap_stops_the_notebook_and_a_usual_mistake_fails_its_check(tmp_path, monkeypatch):
    files = notebook_files(BLOCKS, make_setup(steps=2, norm="row"), 0)
    monkeypatch.chdir(written(files, tmp_path))
    mistakes = [
        ["left[senders] * weights * right[receivers]"],
        ["torch.zeros_like(h).index_add(0, senders, messages)"],
        ["layer(h, edges)", "layer(h, edge_index, edge_weight)", "activate(layer(h, edges, weights))"],
        ["F.cross_entropy(scores, y)"],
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


def test_a_model_without_an_equivalent_in_pyg_has_no_script(monkeypatch):
    monkeypatch.setitem(MODELS, "new", MLP("New", "H W"))
    with pytest.raises(ExplorerError, match="New has no equivalent in PyG"):
        script_files(load_graph("karate"), make_setup("tutorial", model="new"), seed=0)
