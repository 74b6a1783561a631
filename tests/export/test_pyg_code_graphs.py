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
from tests.export.test_pyg_code import EXPORTED_MODELS, code_cells, model_with_our_weights, run_script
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
GRAPHS = {
    "undirected": nine_node_graph(EDGES),
    "directed": nine_node_graph(EDGES, directed=True),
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
    theirs = model_with_our_weights(trainer, namespace).eval()(namespace["x"]).detach()
    assert np.isfinite(ours).all()
    assert_allclose(theirs, ours, atol=1e-4 * abs(ours).max(), err_msg=str(trainer.setup))


@pytest.mark.slow
@pytest.mark.parametrize(("model", "kind"), list(product(EXPORTED_MODELS, ["undirected", "directed"])))
def test_the_script_is_our_model_under_every_choice(model, kind):
    for choice in all_choices():
        if choice["model"] == model:
            trainer = finished_trainer(GRAPHS[kind], **choice)
            assert_same_scores(trainer, run_script(GRAPHS[kind], trainer.setup))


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
    assert_same_scores(trainer, run_script(GRAPHS["directed"], trainer.setup))


@pytest.mark.parametrize("order", [2, 3])
def test_on_a_simple_graph_the_chebyshev_layer_is_that_of_pyg(order):
    graph = nine_node_graph([edge for edge in EDGES if edge[0] != edge[1]])
    namespace = run_script(graph, make_setup(model=f"chebyshev{order}"))
    layer = namespace["graph_layer"](1, 3, 4)
    reference = ChebConv(3, 4, K=order + 1)
    reference.load_state_dict(layer.state_dict())
    laplacian = np.eye(9) - build_operator(graph, self_loops=False).matrix.toarray()
    x = namespace["x"]
    edges = namespace["edge_index"]
    weights = namespace["edge_weight"]
    expected = reference(x, edges, weights.float(), lambda_max=np.linalg.eigvalsh(laplacian)[-1])
    assert torch.allclose(layer(x, *namespace["normalised"](edges, weights, False)), expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_dropedge_keeps_self_loops_and_drops_an_undirected_edge_whole(kind):
    graph = GRAPHS[kind]
    namespace = run_script(graph, make_setup(remedy="dropedge", norm="sum", self_loops=False))
    whole = graph.adjacency.toarray()
    shares = []
    torch.manual_seed(0)
    for _draw in range(200):
        (senders, receivers), weights = namespace["normalised"](
            namespace["edge_index"], namespace["edge_weight"], True
        )
        thinned = torch.zeros(9, 9).index_put((receivers, senders), weights, accumulate=True).numpy()
        assert ((thinned == whole) | (thinned == 0)).all()
        assert (thinned.diagonal() == whole.diagonal()).all()
        assert graph.directed or (thinned == thinned.T).all()
        shares.append((thinned != whole).sum() / (graph.adjacency.nnz - graph.n_self_loops))
    assert np.mean(shares) == pytest.approx(DROPPED_SHARE, abs=0.05)
