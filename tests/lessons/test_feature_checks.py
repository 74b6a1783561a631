"""What the user is warned of before training on their own features."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler

from gcn_core import load_graph
from gcn_core.cli import main
from gcn_core.graphs.node_data import with_labels, with_split
from gcn_core.graphs.structure import neighbourhood
from gcn_core.lessons.train import sentences
from gcn_core.lessons.train.feature_checks import find_column_problems, find_row_problems, fix_features
from tests.support.graphs import labelled

RING = labelled([(100 + i, 100 + (i + 1) % 24) for i in range(24)], "abc")
PLANTED = {
    "label": [RING.labels * 2.5, RING.labels == 1],
    "id": [np.arange(24), np.arange(24, 0, -1), np.arange(100, 124)],
    "scale": [np.linspace(2e4, 9e4, 24), np.linspace(-3e3, 5, 24)],
}


@given(
    st.sampled_from([(kind, column) for kind in PLANTED for column in PLANTED[kind]]),
    st.integers(0, 3),
    st.integers(0, 99),
)
def test_a_planted_column_is_named_and_fixed_and_an_innocent_one_is_not(planted, place, seed):
    kind, column = planted
    innocent = np.random.default_rng(seed).normal(size=(24, 3))
    assert not find_column_problems(replace(RING, features=innocent))
    values = np.insert(innocent, place, column, axis=1)
    graph = replace(RING, features=values, feature_names=tuple("pqrs"))
    (found,) = find_column_problems(graph)
    text = sentences.describe_feature_problem(found, graph)
    assert found.kind == kind and text.startswith(f"The feature “{'pqrs'[place]}”")
    after = fix_features(graph, found)
    expected = StandardScaler().fit_transform(values) if kind == "scale" else innocent
    assert np.allclose(after.features.toarray(), expected)
    assert not find_column_problems(after)
    if kind == "scale":
        small = "pqrs".index(text.split("“")[2][0])
        assert (
            f"size of {abs(column).max():.0f}," in text and f"only {abs(values[:, small]).max():.3g}," in text
        )


def test_two_labels_are_too_few_to_say_that_a_feature_gives_them_away():
    graph = with_labels(
        replace(RING, features=np.random.default_rng(0).normal(size=(24, 2))), ["a", "b"] + [""] * 22
    )
    assert not find_column_problems(graph)


@pytest.mark.parametrize(
    ("row", "value"),
    [([1, 0, 1], None), ([3, 0, 0], None), ([2, -1, 0], "−1"), ([0.5, 0, 0], "0.5"), ([31, 180, 2], "180")],
)
def test_row_scaling_is_questioned_unless_the_features_are_counts(row, value):
    graph = replace(RING, features=np.tile(row, (24, 1)))
    problems = find_row_problems(graph)
    if value is None:
        assert not problems
    else:
        [problem] = problems
        assert f"such as {value}," in sentences.describe_feature_problem(problem, graph)


def test_no_neighbourhood_of_cora_is_said_to_leak_until_a_leak_is_planted():
    cora = load_graph("cora")
    planted = 0
    for centre in range(0, cora.n_nodes, 30):
        part = cora.subgraph(neighbourhood(cora, centre, 2 + centre % 20 // 10, 300)[0])
        assert not find_column_problems(part)
        if np.sort(np.bincount(part.labels, minlength=2))[-2] >= 10:
            leaking = replace(part, features=sp.hstack([part.features, part.labels[:, None] + 1.0]))
            [problem] = find_column_problems(leaking)
            assert (problem.kind, problem.columns) == ("label", (1433,))
            planted += 1
    assert planted > 10


@pytest.mark.parametrize("sizes", [(23, 1), (22, 2), (20, 2, 1, 1), (21, 3), (2,) * 12])
@pytest.mark.parametrize("width", [30, 400])
def test_sparse_noise_does_not_give_small_classes_away(sizes, width):
    graph = with_labels(RING, [str(label) for label in np.repeat(range(len(sizes)), sizes)])
    for seed in range(10):
        noise = np.random.default_rng(seed).random((24, width)) < 0.08
        assert not find_column_problems(replace(graph, features=noise.astype(float)))


def test_a_leak_is_found_beside_a_class_of_one_and_when_it_is_one_hot():
    graph = with_labels(RING, [*"ab" * 11, "a", "c"])
    one_hot = np.eye(3)[graph.labels]
    [found] = find_column_problems(replace(graph, features=one_hot))
    assert (found.kind, found.columns) == ("label", (0, 1))


def test_cora_has_no_problem():
    assert find_column_problems(load_graph("cora")) + find_row_problems(load_graph("cora")) == []


@pytest.mark.parametrize(("n", "roles"), [(19, {0, 1}), (20, {0, 1, 2, 3})])
def test_below_ten_labels_a_class_all_of_them_train(n, roles):
    alternating = ["a", "b"] * 12
    graph = with_labels(RING, alternating[:n] + [""] * (24 - n))
    assert set(with_split(graph).split) == roles


def test_the_command_says_so_too(tmp_path, capfd):
    edges = tmp_path / "e.txt"
    edges.write_text("a b\nb c\nc d\nd e\ne f\n")
    nodes = tmp_path / "n.csv"
    nodes.write_text("id,code,class\na,0,x\nb,0,x\nc,0,x\nd,1,y\ne,1,y\nf,1,y\n")
    assert main(["train", str(edges), "--nodes", str(nodes), "--steps", "2", "--json"]) == 0
    out, err = capfd.readouterr()
    assert '"test_accuracy": [null]' in out and "“code”" in err and "no accuracy can be measured" in err
