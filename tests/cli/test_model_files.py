"""``--model FILE.py:NAME``: importing the file, following its edits, and showing its errors."""

import json
import sys

import pytest

import gcn_core as gcn
from gcn_core.cli import main
from gcn_core.learning.user_models.model_files import code_of, refresh_model_files, split_model_argument
from gcn_ui.launch import take_model_options
from tests.support.user_models import BROKEN_LINE, BROKEN_NET, NET, offer_model, write_model

pytestmark = pytest.mark.usefixtures("model_files")

LAYER = """\
from torch_geometric.nn import MessagePassing


class Layer(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)

    def message(self, x_j):
        return x_j
"""
IN_PLACE = NET.replace("        return self.out(h)", "        h += 1\n        return self.out(h)")


def train(argument, *flags):
    return main(["train", "karate", "--model", argument, "--steps", "4", "--device", "cpu", *flags])


def test_the_command_trains_as_python_does_and_prints_only_its_result(tmp_path, capfd):
    script = "import argparse\nprint(argparse.ArgumentParser().parse_args())\nfrom parts.nets import Net\n"
    write_model(tmp_path, NET.replace("return self.out(h)", "print(1); return self.out(h)"), "parts/nets.py")
    path = write_model(tmp_path, script)
    assert train(f"{path}:Net", "--seeds", "2", "--hidden", "5", "--json") == 0
    result = json.loads(capfd.readouterr().out)
    net = sys.modules["parts.nets"].Net
    runs = gcn.train(gcn.load_graph("karate"), model=net, seeds=[0, 1], hidden=5, steps=4, device="cpu")
    assert result["test_accuracy"] == [run.test_accuracy for run in runs]


@pytest.mark.parametrize(
    ("source", "line", "code", "detail"),
    [
        ("import torch\nimport no_such_thing\n", 2, "import no_such_thing", "ModuleNotFoundError"),
        ("class Net(\n", 1, "class Net(", "SyntaxError"),
        ("import sys\nsys.exit(3)\n", 2, "sys.exit(3)", "SystemExit: 3"),
        ("def Net():\n    raise SystemExit\n", 2, "raise SystemExit", "SystemExit"),
        (NET.replace("(hidden, hidden)", "(hidden)"), 9, "self.conv2 = GCNConv(hidden)", "TypeError"),
        (BROKEN_NET, 14, BROKEN_LINE, "RuntimeError: mat1"),
        (IN_PLACE, 14, "h = self.conv2(h, edge_index).relu()", "RuntimeError: one of the variables"),
    ],
    ids=["import", "syntax", "exit", "exit in the factory", "factory", "forward", "backward"],
)
def test_an_error_shows_the_users_line(source, line, code, detail, tmp_path, capfd):
    assert train(f"{write_model(tmp_path, source)}:Net") == 1
    message = capfd.readouterr().err
    assert f"The model Net failed in net.py, line {line}:\n    {code}\n{detail}" in message
    assert str(tmp_path) not in message


@pytest.mark.parametrize(
    ("argument", "flags", "message"),
    [
        ("net.py:Other", [], "net.py defines nothing called Other."),
        ("net.py:torch", [], "class or a function"),
        ("net.py", [], "FILE.py:NAME"),
        ("none.py:Net", [], "There is no file"),
        ("net.py:Net", ["--norm", "sym"], "“norm” does not apply"),
        ("net.py:Net", ["--no-self-loops"], "“self_loops” does not apply"),
        ("net.py:Net", ["--layers", "3"], "“layers” cannot be applied"),
    ],
)
def test_bad_input_gives_one_message(argument, flags, message, tmp_path, capfd):
    write_model(tmp_path)
    assert train(str(tmp_path / argument), *flags) == 1
    assert message in capfd.readouterr().err


def test_a_windows_path_keeps_its_drive():
    path, name = split_model_argument(r"C:\my models\net.py:Net")
    assert (str(path), name) == (r"C:\my models\net.py", "Net")


def test_the_app_takes_several_models_and_runs_none_before_it_is_used(tmp_path, model_files, capfd):
    first = write_model(tmp_path, "print('imported')")
    second = write_model(tmp_path, name="other.py")
    options = ["--model", f"{first}:Net", "--classroom", f"--model={second}:Net", "--model", f"{first}:Net"]
    assert take_model_options([*options, "--server.port", "1"]) == ["--classroom", "--server.port", "1"]
    assert list(model_files) == ["custom:Net", "custom:Net_2"] and not capfd.readouterr().out
    with pytest.raises(SystemExit):
        take_model_options(["--model", "gcn"])
    assert "FILE.py:NAME" in capfd.readouterr().err


def test_an_edit_to_a_sibling_is_a_new_version_and_takes_effect(tmp_path):
    def output():
        refresh_model_files()
        data = gcn.to_pyg(gcn.Graph.from_edges([(1, 2)], directed=True))
        code = code_of("custom:Layer")
        return code.version, code.factory()(data.edge_index.new_tensor([[1], [5]]), data.edge_index).tolist()

    write_model(tmp_path, LAYER, "own_layers.py")
    offer_model(tmp_path, "from own_layers import Layer\n", "Layer")
    version, before = output()
    write_model(tmp_path, "unrelated = True", "notes.py")
    assert output() == (version, before) and before == [[0], [1]]
    write_model(tmp_path, LAYER.replace("x_j", "x_i"), "own_layers.py")
    new_version, after = output()
    assert new_version != version and after == [[0], [5]]


def test_two_folders_may_have_siblings_of_one_name(tmp_path):
    for name in ("A", "B"):
        write_model(tmp_path / name, f"def build():\n    return {name!r}\n", "own_helpers.py")
        offer_model(tmp_path / name, f"from own_helpers import build as {name}\n", name)
    assert [code_of(f"custom:{name}").factory() for name in ("A", "B")] == ["A", "B"]
