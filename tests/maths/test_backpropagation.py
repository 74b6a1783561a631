"""The written-out training step matches a calculation by hand, and torch's autograd."""

import numpy as np
import pytest
import torch
from hypothesis import given
from pytest import approx

from gcn_core import build_operator, load_graph
from gcn_core.maths.backpropagation import gradient_descent, step
from tests.support.graphs import OPERATORS, features, graphs
from tests.support.sizes import examples


def test_the_step_that_was_worked_by_hand():
    a_hat = build_operator(load_graph("four-node"), "row").matrix
    x = np.array([[1, 0], [3, 0], [0, 2], [0, 1]])
    y = np.array([[0, 0], [1, 0], [0, 0], [0, 1]])
    w0 = np.array([[1, -1], [0, 1]])
    w1 = np.array([[1, 0], [-1, 1]])
    steps = gradient_descent(a_hat, a_hat @ x, w0, w1, y, rate=0.5)
    first = next(steps)
    assert first.h == approx(np.array([[1, 0], [2, 0], [1 / 3, 2 / 3], [1 / 3, 2 / 3]]))
    assert first.z1 == approx(np.array([[7 / 12, 1 / 3], [3 / 2, 0], [1 / 9, 4 / 9], [1 / 9, 4 / 9]]))
    assert first.dw1.round(4).tolist() == [[-0.0209, 0.0209], [0.0928, -0.0928]]
    assert first.dw0.round(4).tolist() == [[-0.0209, -0.0928], [0.1571, -0.2783]]
    assert (round(first.loss, 6), round(next(steps).loss, 4)) == (0.370859, 0.3098)


@pytest.mark.parametrize(("norm", "loops"), OPERATORS)
@examples(15)
@given(graphs())
def test_every_gradient_is_autograds(norm, loops, graph):
    a_hat = build_operator(graph, norm, self_loops=loops).matrix
    x = features(graph)
    rng = np.random.default_rng(1)
    w0 = rng.normal(size=(3, 4))
    w1 = rng.normal(size=(4, 3))
    labels = rng.integers(3, size=graph.n_nodes)
    is_training = np.arange(graph.n_nodes) % 2 == 0
    ours = step(a_hat, a_hat @ x, w0, w1, np.eye(3)[labels] * is_training[:, None])

    a = torch.tensor(a_hat.toarray())
    weights = [torch.tensor(w, requires_grad=True) for w in (w0, w1)]
    z0 = a @ (torch.tensor(x) @ weights[0])
    h = z0.relu()
    z1 = a @ (h @ weights[1])
    loss = torch.nn.functional.cross_entropy(z1[is_training], torch.tensor(labels[is_training]))
    assert ours.loss == approx(loss.item()) and ours.p == approx(z1.softmax(1).detach().numpy())
    expected = torch.autograd.grad(loss, [*weights, z0, h, z1])
    for found, wanted in zip((ours.dw0, ours.dw1, ours.dz0, ours.dh, ours.dz1), expected, strict=True):
        assert found == approx(wanted.numpy(), abs=1e-9)
