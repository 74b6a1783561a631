"""Nodes are merged exactly when no network of that depth can tell them apart."""

import networkx as nx
import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gcn_core import build_operator
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.fast.equivalent_nodes import merge_equivalent_nodes
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.setup import TASK_RECIPES
from gcn_core.learning.tasks.molecules import Molecules
from tests.support.graphs import OPERATORS, graphs


def embed(a_hat, features, layers):
    rng = np.random.default_rng(0)
    h = features.toarray()
    for _layer in range(layers):
        own, neighbours = rng.normal(size=(2, h.shape[1], 4))
        h = np.sin(h @ own + a_hat @ h @ neighbours + 1)
    return h


@given(graphs(), st.sampled_from(OPERATORS), st.integers(0, 3))
def test_the_merged_graph_gives_every_node_its_embedding(graph, choice, layers):
    norm, loops = choice
    a_hat = build_operator(graph, norm, self_loops=loops).matrix
    features = sp.csr_array(
        np.array([[0, 0], [1, 0], [1, 0], [2, 0], [0, 1.0]])[np.arange(graph.n_nodes) % 5]
    )
    merged = merge_equivalent_nodes(a_hat, features, layers)
    got = merged.membership @ embed(merged.matrix, features[merged.representatives], layers)
    assert_allclose(got, embed(a_hat, features, layers), atol=1e-6)


def test_mutags_atoms_have_the_kinds_that_networkx_finds_and_training_uses_them():
    graph = mutag().graph
    network = nx.from_scipy_sparse_array(graph.adjacency)
    nx.set_node_attributes(network, dict(enumerate(graph.inputs.argmax(axis=1))), "element")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(network, node_attr="element", iterations=3)
    merged = merge_equivalent_nodes(graph.adjacency, graph.inputs, hops=3)
    assert len(merged.representatives) == len({rounds[-1] for rounds in hashes.values()}) == 572

    trainer = Trainer(Molecules.from_collection(mutag()), TASK_RECIPES["molecules"], [0])
    assert trainer._evaluation_field.sizes[0] <= 572
