"""The numbers that a graph may hold."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gcn_core import ExplorerError, Graph
from gcn_core.graphs.graph import adjacency_matrix, is_symmetric
from tests.support.graphs import RING, labelled


@pytest.mark.parametrize("weight", [1e-320, 0.9e-100, 1.1e100, np.inf, np.nan, -1])
def test_a_weight_out_of_range_is_refused(weight):
    with pytest.raises(ExplorerError, match="from 1e-100 to 1e100"):
        Graph.from_edges([("a", "b", weight), ("b", "c")])


def test_features_without_columns_are_no_features():
    assert replace(labelled(RING), features=np.zeros((7, 0))) == labelled(RING)


def test_symmetry_and_repeated_edges_are_as_a_dense_matrix_has_them():
    rng = np.random.default_rng(0)
    values = np.array([1, 2, 0.5, 1e-100, 1e100, np.nextafter(1, 2)])
    for _case in range(300):
        n = int(rng.integers(1, 6))
        senders, receivers = rng.integers(n, size=(2, 12))
        weights = rng.choice(values, size=12)
        dense = np.zeros((n, n))
        np.maximum.at(dense, (receivers, senders), weights)
        assert (
            adjacency_matrix(n, senders, receivers, weights, directed=True).toarray().tolist()
            == dense.tolist()
        )
        dense = np.maximum(dense, dense.T)
        assert adjacency_matrix(n, senders, receivers, weights).toarray().tolist() == dense.tolist()
        dense[rng.integers(n), rng.integers(n)] = rng.choice([0, *values])
        assert is_symmetric(sp.csr_array(dense)) == (dense == dense.T).all()
