"""Each backward pass that is written by hand, against autograd on dense tensors."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.testing import assert_close

from gcn_core.learning import sparse_ops
from gcn_core.learning.sparse_ops import SparseMatrix, pair_products

SEEDS = 2
ROWS = 6
COLUMNS = 9
CPU = torch.device("cpu")


def random_block(density=0.4):
    """Return a rectangular block whose first row is empty."""
    matrix = sp.random_array((ROWS, COLUMNS), density=density, rng=0).toarray()
    matrix[0] = 0
    return sp.csr_array(matrix)


def random_input(*shape):
    return torch.randn(SEEDS, *shape, generator=torch.Generator().manual_seed(sum(shape))).requires_grad_()


def assert_same_function(got, expected, inputs, gradient_rows=slice(None)):
    assert_close(got, expected)
    direction = torch.zeros_like(got)
    direction[:, gradient_rows] = random_input(*got.shape[1:]).detach()[:, gradient_rows]
    assert_close(*(torch.autograd.grad(output, inputs, direction) for output in (got, expected)))


@pytest.mark.parametrize("by_columns", [False, True])
@pytest.mark.parametrize("density", [0, 0.4])
@pytest.mark.parametrize("gradient_rows", [np.ones(ROWS, bool), np.arange(ROWS) % 2 == 1])
@pytest.mark.parametrize(("heads", "width"), [(1, 3), (4, 1), (3, 2)])
def test_the_weighted_sum_of_each_head(heads, width, gradient_rows, density, by_columns, monkeypatch):
    if by_columns:
        monkeypatch.setattr(sparse_ops, "_MAX_SHORT_SUMS", -1)
    matrix = random_block(density)
    weights = random_input(matrix.nnz, heads)
    messages = random_input(COLUMNS, heads, width)
    dense = torch.zeros(SEEDS, ROWS, COLUMNS, heads)
    dense[:, *matrix.tocoo().coords] = weights
    got = SparseMatrix(matrix, gradient_rows, SEEDS, CPU).weighted_sum(weights, messages)
    expected = torch.einsum("sijh,sjhw->sihw", dense, messages)
    assert_same_function(got, expected, [weights, messages], gradient_rows)


def test_adding_the_terms_of_both_ends():
    matrix = random_block()
    receivers, senders = matrix.tocoo().coords
    terms = random_input(COLUMNS, 6)
    got = SparseMatrix(matrix, np.ones(ROWS, bool), SEEDS, CPU).add_ends(terms)
    assert_same_function(got, terms[:, senders, :3] + terms[:, receivers, 3:], [terms])


@pytest.mark.parametrize("offset", [0, 55, -55, 200, -200])
def test_the_softmax_over_edges_neither_overflows_nor_underflows(offset):
    matrix = random_block()
    scores = (random_input(matrix.nnz, 3) + offset).detach().requires_grad_()
    got = SparseMatrix(matrix, np.ones(ROWS, bool), SEEDS, CPU).receivers.softmax(scores)
    by_row = scores.split(np.diff(matrix.indptr).tolist(), dim=1)
    assert_same_function(got, torch.cat([row.softmax(dim=1) for row in by_row], dim=1), [scores])


def test_the_products_of_pairs_that_repeat_or_join_a_node_to_itself():
    pairs = np.array([[0, 1], [0, 1], [1, 0], [2, 2], [5, 3], [0, 5]])
    z = random_input(7, 4)
    assert_same_function(pair_products(z, pairs), (z[:, pairs[:, 0]] * z[:, pairs[:, 1]]).sum(dim=-1), [z])
