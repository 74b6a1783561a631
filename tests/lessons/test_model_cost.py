"""The Model page's work waits for its turn, and is refused before it can take much memory."""

import tracemalloc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gcn_core import ExplorerError, Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model import worked_model
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.runtime import scheduler


def star(nodes, features, classes=2):
    """Return a star whose hub has every feature, so that ÂX is dense although X is sparse."""
    graph = Graph.from_edges([(0, leaf) for leaf in range(1, nodes)])
    x = sp.csr_array((np.ones(features), (np.zeros(features, int), np.arange(features))), (nodes, features))
    return with_labels(replace(graph, features=x), [str(node % classes) for node in range(nodes)])


@contextmanager
def measure_peak_bytes():
    """Yield a list that holds the peak of allocated memory once the block has ended."""
    peak = []
    tracemalloc.start()
    try:
        yield peak
        peak.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("taken", "waits"), [(0, False), (2000, True)])
def test_many_steps_wait_for_a_turn_and_give_way_at_each(monkeypatch, taken, waits):
    held_a_turn = []

    def checkpoint():
        held_a_turn.append(bool(getattr(scheduler._thread_state, "request", None)))

    monkeypatch.setattr(worked_model, "checkpoint", checkpoint)
    steps = WorkedModel(ViewContext.of(Settings(graph="worked", rate=0.0123, taken=taken))).steps
    assert taken in steps
    assert held_a_turn == [waits] * (taken + 51)


@pytest.mark.parametrize("shape", [(12, 999_999), (3000, 50_000), (6000, 2, 200)])
def test_what_would_take_too_much_memory_is_refused_before_it_takes_any(shape):
    context = ViewContext.of(Settings(graph="own"), star(*shape))
    with measure_peak_bytes() as peak, pytest.raises(ExplorerError, match="the limit is 300 MB"):
        WorkedModel(context).current_step  # noqa: B018
    assert peak[0] < 50 * 2**20


@pytest.mark.parametrize("shape", [(12, 20_000), (1000, 300, 1)])
def test_the_estimate_is_close_to_the_memory_that_is_taken(shape):
    model = WorkedModel(ViewContext.of(Settings(graph="own"), star(*shape)))
    with measure_peak_bytes() as peak:
        steps = model.steps
    assert 0.7 < peak[0] / model.cost(list(steps)).memory < 1.3
