"""Runs the exported script in two halves, so that a test can put our weights into its model in between."""

import ast
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import torch
import torch.nn.functional as F

from gcn_core.export.pyg_code import script_files
from gcn_core.learning.models import MODELS
from tests.support.files import written

#: Only a model with an equivalent in PyG has a script.
EXPORTED_MODELS = {name: model for name, model in MODELS.items() if model.pyg_equivalent}


def script_source(graph, setup):
    return script_files(graph, setup, 0)["homework.py"].decode()


def code_cells(notebook):
    return [cell.source for cell in nbformat.reads(notebook.decode(), 4).cells if cell.cell_type == "code"]


class Script:
    """The exported script, executed up to its last function. `finish` executes the rest."""

    def __init__(self, graph, setup, seed=0):
        with TemporaryDirectory() as folder:
            path = written(script_files(graph, setup, seed), Path(folder)) / "homework.py"
            statements = ast.parse(path.read_text(encoding="utf-8")).body
            end = max(i for i, each in enumerate(statements, 1) if isinstance(each, ast.FunctionDef))
            self.names = {"__name__": "__main__", "__file__": str(path)}
            self._execute(statements[:end])
        self._rest = statements[end:]

    def finish(self):
        """Train and test. Return the validation loss before the first step and after each."""
        train = self.names["train"]
        losses = [self._validation_loss()]

        def train_and_record():
            loss = train()
            losses.append(self._validation_loss())
            return loss

        self.names["train"] = train_and_record
        self._execute(self._rest)
        return losses

    def _validation_loss(self):
        data = self.names["data"]
        if "val_mask" not in data:
            return None
        return F.cross_entropy(scores(self.names)[data.val_mask], data.y[data.val_mask]).item()

    def _execute(self, statements):
        exec(compile(ast.Module(statements, []), "homework.py", "exec"), self.names)


@torch.no_grad()
def scores(names, training=False):
    """Return the output of the model of a script or a notebook, given its global names."""
    model = names["model"].train(training)
    code = model.forward.__code__
    return model(*(names["data"][name] for name in code.co_varnames[1 : code.co_argcount]))


def graph_layers(model):
    layers = []
    for name, child in model.named_children():
        if name in ("convs", "lins"):
            layers += child
        elif name[-1].isdigit():
            layers.append(child)
    return layers


def layer_pairs(trainer, model):
    """Return each layer of the script's model, with the weights of the same layer in the trainer."""
    network = trainer.network
    pairs = list(zip(graph_layers(model), network.layers, strict=True))
    if network.stem:
        pairs.append((model.lin_in, network.stem))
    if network.head:
        pairs.append((model.classifier, network.head))
    return pairs


def our_state_dict(layer, ours):
    """Return our weights of one layer, under the names and in the shapes that the layer has in PyG."""
    theirs = dict(layer.named_parameters())
    if "inner.weight" in ours:
        names = {"0.weight": "weight", "0.bias": "inner.bias", "2.weight": "inner.weight", "2.bias": "bias"}
        return {
            f"nn.{key}": ours[name][0].T.reshape(theirs[f"nn.{key}"].shape)
            for key, name in names.items()
            if name in ours
        }
    # Our one matrix holds all of theirs side by side, with that of the node itself first.
    matrix_keys = [key for key in theirs if "weight" in key]
    matrix_keys.sort(key=lambda key: not key.startswith(("lin_root.", "lin_r.")))
    matrices = ours["weight"][0].chunk(len(matrix_keys), dim=-1)
    values = {}
    for key, matrix in zip(matrix_keys, matrices, strict=True):
        values[key] = matrix if key == "weight1" else matrix.T
    names = {"bias": "bias", "att_src": "attend_sender", "att_dst": "attend_receiver"}
    vector_keys = theirs.keys() - values
    for key in vector_keys:
        values[key] = ours[names[key.rpartition(".")[2]]].view(theirs[key].shape)
    assert len(vector_keys) == len(ours) - 1
    return values


@torch.no_grad()
def load_our_weights(trainer, names):
    """Put the weights that the trainer has now into the model of a script or a notebook."""
    n_loaded = 0
    for layer, ours in layer_pairs(trainer, names["model"]):
        for key, value in our_state_dict(layer, ours).items():
            layer.get_parameter(key).copy_(value)
            n_loaded += 1
    assert n_loaded == len(list(names["model"].parameters()))
