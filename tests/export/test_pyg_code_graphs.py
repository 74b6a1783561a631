"""On every kind of graph, the exported code with a run's weights gives that run's outputs."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch_geometric.nn import ChebConv

from gcn_core.export.pyg_code import notebook_files
from gcn_core.graphs.graph import Role
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.setup import make_setup
from gcn_core.maths.operators import NORMALISATIONS, build_operator
from gcn_core.maths.remedies import DROPPED_SHARE
from tests.export.pyg_scripts import EXPORTED_MODELS, Script, code_cells, load_our_weights, scores
from tests.support.files import written
from tests.support.graphs import features, labelled


def nine_node_graph(edges, **more):
    graph = labelled(edges, nodes=range(9), **more)
    return replace(graph, features=features(graph), split=np.resize([*[Role.TRAIN] * 3, Role.TEST], 9))


#: These edges make weights, loops, several components and an isolated node. With arrows, node 0 only sends
#: and node 4 only receives.
EDGES = [
    (0, 1, 2),
    (1, 2, 0.5),
    (2, 3, 1),
    (3, 1, 3),
    (2, 1, 1),
    (3, 4, 1),
    (2, 2, 2.5),
    (5, 6, 1),
    (7, 7, 2),
]
SIMPLE_EDGES = [edge for edge in EDGES if edge[0] != edge[1]]
GRAPHS = {
    "undirected": nine_node_graph(EDGES),
    "directed": nine_node_graph(EDGES, directed=True),
    # PyG's plain layers serve on more of these.
    "no loops": nine_node_graph(SIMPLE_EDGES),
    "no loops, directed": nine_node_graph(SIMPLE_EDGES, directed=True),
    "no weights": nine_node_graph([edge[:2] for edge in EDGES]),
    "no weights, directed": nine_node_graph([edge[:2] for edge in EDGES], directed=True),
    "simple": nine_node_graph([edge[:2] for edge in SIMPLE_EDGES]),
    "no edges": nine_node_graph([]),
    "only loops": nine_node_graph([(i, i, 2) for i in range(9)]),
    "one arrow": nine_node_graph([(0, 1)], directed=True),
    "tiny weights": nine_node_graph([(i, j, 1e-50 * weight) for i, j, weight in EDGES if j != 1 or i != 2]),
}


def all_choices():
    """Yield each model with each remedy, normalisation and setting of loops that it takes."""
    for model, kind in EXPORTED_MODELS.items():
        norms = [kind.norm] if kind.norm else NORMALISATIONS
        loops = (True, False) if kind.self_loops is None else [kind.self_loops]
        for remedy, norm, self_loops in product(kind.remedies, norms, loops):
            yield {"model": model, "remedy": remedy, "norm": norm, "self_loops": self_loops}


def finished_trainer(graph, **choice):
    trainer = Trainer(graph, make_setup(steps=2, hidden=4, **{"layers": 3} | choice), [0], "cpu")
    while not trainer.done:
        trainer.step()
    return trainer


def assert_same_scores(trainer, namespace):
    ours = trainer.current_outputs()[1]
    load_our_weights(trainer, namespace)
    theirs = scores(namespace)
    assert np.isfinite(ours).all()
    assert_allclose(theirs, ours, atol=1e-4 * abs(ours).max(), err_msg=str(trainer.setup))


@pytest.mark.slow
@pytest.mark.parametrize(("model", "kind"), list(product(EXPORTED_MODELS, GRAPHS)))
def test_the_script_is_our_model_under_every_choice(model, kind):
    for choice in all_choices():
        overflows = kind == "tiny weights" and choice["norm"] == "both"  # Â then has entries of 10⁵⁰.
        if choice["model"] == model and not overflows:
            trainer = finished_trainer(GRAPHS[kind], **choice)
            assert_same_scores(trainer, Script(GRAPHS[kind], trainer.setup).names)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "kind"), list(product(EXPORTED_MODELS, GRAPHS)))
def test_the_notebook_passes_its_checks_and_is_our_model(model, kind, tmp_path, monkeypatch):
    trainer = finished_trainer(GRAPHS[kind], model=model)
    namespace = {"__name__": "__main__"}
    files = notebook_files(GRAPHS[kind], trainer.setup, 0)
    monkeypatch.chdir(written(files, tmp_path))
    exec("\n".join(code_cells(files["complete.ipynb"])), namespace)
    assert_same_scores(trainer, namespace)


@pytest.mark.parametrize("model", EXPORTED_MODELS)
def test_the_script_is_our_model_with_one_layer_and_no_bias(model):
    trainer = finished_trainer(
        GRAPHS["directed"], model=model, layers=1, plain_glorot=True, normalise_features=True
    )
    assert_same_scores(trainer, Script(GRAPHS["directed"], trainer.setup).names)


@pytest.mark.parametrize("model", ["chebyshev2", "chebyshev3"])
def test_on_a_graph_without_loops_our_chebyshev_layer_is_that_of_pyg(model):
    trainer = finished_trainer(GRAPHS["no loops"], model=model)
    script = Script(GRAPHS["no loops"], trainer.setup)
    assert isinstance(script.names["model"].conv1, ChebConv)
    assert_same_scores(trainer, script.names)
    laplacian = np.eye(9) - build_operator(GRAPHS["no loops"], self_loops=False).matrix.toarray()
    assert script.names["LAMBDA_MAX"] == pytest.approx(np.linalg.eigvalsh(laplacian)[-1])


@pytest.mark.parametrize(
    "kind", ["undirected", "directed", "no loops", "no loops, directed", "no weights", "simple"]
)
def test_dropedge_keeps_self_loops_and_drops_an_undirected_edge_whole(kind):
    graph = GRAPHS[kind]
    names = Script(graph, make_setup(remedy="dropedge", norm="sum", self_loops=False)).names
    calls = []
    names["model"].conv1.register_forward_pre_hook(lambda _layer, arguments: calls.append(arguments))
    whole = graph.adjacency.toarray()
    shares = []
    for _draw in range(200):
        scores(names, training=True)
        _x, (senders, receivers), *weights = calls.pop()
        values = weights[0] if weights else torch.ones(len(senders))
        thinned = torch.zeros(9, 9).index_put((receivers, senders), values, accumulate=True).numpy()
        assert ((thinned == whole) | (thinned == 0)).all()
        assert (thinned.diagonal() == whole.diagonal()).all()
        assert graph.directed or (thinned == thinned.T).all()
        shares.append((thinned != whole).sum() / (graph.adjacency.nnz - graph.n_self_loops))
    assert np.mean(shares) == pytest.approx(DROPPED_SHARE, abs=0.05)
