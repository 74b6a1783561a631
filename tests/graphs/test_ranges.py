"""The numbers that a graph may hold."""

from dataclasses import replace

import numpy as np
import pytest

from gcn_core import ExplorerError, Graph
from tests.support.graphs import RING, labelled


@pytest.mark.parametrize("weight", [1e-320, 0.9e-100, 1.1e100, np.inf, np.nan, -1])
def test_a_weight_out_of_range_is_refused(weight):
    with pytest.raises(ExplorerError, match="from 1e-100 to 1e100"):
        Graph.from_edges([("a", "b", weight), ("b", "c")])


def test_features_without_columns_are_no_features():
    assert replace(labelled(RING), features=np.zeros((7, 0))) == labelled(RING)
