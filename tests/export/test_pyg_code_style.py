"""The exported script reads like PyG's examples: it has plain layers where it can, and nothing unused."""

import ast
from dataclasses import replace

import pytest

from gcn_core.export.pyg_code import notebook_files
from gcn_core.learning.models import MODELS
from gcn_core.learning.pyg_equivalents import Edges, PygLayer
from gcn_core.learning.setup import RECIPES, STOPPING_RULES, make_setup
from tests.export.pyg_scripts import Script, code_cells, graph_layers, scores, script_source
from tests.export.test_pyg_code_graphs import GRAPHS, all_choices
from tests.learning.test_training import BLOCKS


def unused_names(source):
    """Return the imports, functions, classes, variables and attributes that are defined and never read."""
    defined, used = set(), {"_", "self", "__init__", "forward", "data"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name | ast.Attribute):
            name = node.id if isinstance(node, ast.Name) else node.attr
            (used if isinstance(node.ctx, ast.Load) else defined).add(name)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.alias):
            defined.add(node.asname or node.name)
    return defined - used


def definitions(source):
    return [node.name for node in ast.parse(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]


def test_the_search_for_unused_names_finds_each_kind():
    source = "import a, b\nC = 1\ndef d(): return a\nclass E:\n    def __init__(self): self.f = 1"
    assert unused_names(source) == {"b", "C", "d", "E", "f"}


@pytest.mark.parametrize(
    "graph", [BLOCKS, *(pytest.param(graph, marks=pytest.mark.slow) for graph in GRAPHS.values())]
)
def test_no_script_defines_anything_that_it_does_not_use(graph):
    setups = [*RECIPES.values(), *(make_setup(stopping=rule) for rule in STOPPING_RULES)]
    for number, choice in enumerate(all_choices()):
        setups.append(make_setup(layers=(1, 2, 5)[number % 3], dropout=(0, 0.5)[number % 2], **choice))
    for setup in setups:
        source = script_source(graph, setup)
        assert unused_names(source) == set(), setup
        assert max(map(len, source.splitlines())) <= 130, setup


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_no_notebook_defines_anything_that_it_does_not_use(recipe):
    notebook = notebook_files(BLOCKS, make_setup(recipe), 0)["complete.ipynb"]
    assert unused_names("\n".join(code_cells(notebook))) == set()


def test_the_default_script_is_two_gcnconvs_with_train_and_test():
    source = script_source(BLOCKS, make_setup())
    assert definitions(source) == ["GCN", "train", "test"]
    assert "self.conv1 = GCNConv(in_channels, hidden_channels)\n" in source
    assert "x = self.conv1(x, edge_index).relu()\n        return self.conv2(x, edge_index)\n" in source


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"model": "mlp"}, "Linear"),
        ({"model": "gnn"}, "GCNConv"),
        ({"model": "sage"}, "SAGEConv"),
        ({"model": "gat"}, "GATConv"),
        ({"model": "gin"}, "GINConv"),
        ({"model": "gcnii"}, "GCN2Conv"),
        ({"model": "chebyshev2"}, "ChebConv"),
        ({"model": "first-order"}, "GraphConv"),
        ({"norm": "row"}, "GCNConv"),
        ({"remedy": "pairnorm"}, "PairNorm"),
        ({"remedy": "jumping"}, "JumpingKnowledge"),
        ({"remedy": "dropedge"}, "dropout_edge"),
    ],
    ids=str,
)
def test_on_a_simple_graph_a_model_needs_only_what_pyg_has(changes, name):
    source = script_source(BLOCKS, make_setup(**changes))
    assert f"{name}(" in source
    assert definitions(source)[1:] == ["train", "test"]


def test_a_new_model_declares_its_layer_with_one_function(monkeypatch):
    def max_layer(case):
        return PygLayer(case.construct("GraphConv", 'aggr="max"'), edges=Edges.WITH_LOOPS)

    monkeypatch.setitem(MODELS, "max", replace(MODELS["gcn"], title="Max", pyg_equivalent=max_layer))
    script = Script(BLOCKS, make_setup(model="max"))
    assert [layer.aggr for layer in graph_layers(script.names["model"])] == ["max", "max"]
    assert scores(script.names).shape == (BLOCKS.n_nodes, len(BLOCKS.classes))
