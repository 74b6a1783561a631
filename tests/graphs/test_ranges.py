"""The numbers that a graph may hold, and that every view can show those at the ends of the range."""

from dataclasses import replace

import numpy as np
import pytest

from gcn_core import ExplorerError, Graph
from tests.lessons.test_views import SHOWING, view, words
from tests.support.graphs import RING, features, labelled


@pytest.mark.parametrize("weight", [1e-320, 0.9e-100, 1.1e100, np.inf, np.nan, -1])
def test_a_weight_out_of_range_is_refused(weight):
    with pytest.raises(ExplorerError, match="from 1e-100 to 1e100"):
        Graph.from_edges([("a", "b", weight), ("b", "c")])


def test_features_without_columns_are_no_features():
    assert replace(labelled(RING), features=np.zeros((7, 0))) == labelled(RING)


@pytest.mark.parametrize(("weight", "scale"), [(1e-100, 1e-320), (1e100, 1e150)])
def test_every_view_of_extreme_weights_and_features(weight, scale):
    graph = labelled([(*edge, weight) for edge in RING] + [(0, 3)])
    graph = replace(graph, features=scale * features(graph))
    for page, each in SHOWING:
        if page != "train":
            built = view(page, graph, view=each, depth=4)
            assert built.charts or built.notes, (page, each)
            assert not {"nan", "inf", "undefined"} & set(words(built).replace(".", " ").split()), (page, each)
