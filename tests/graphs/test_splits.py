"""Which labels train, validate and test: by default, by the user's shares, and around the user's marks."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError, Graph, load_graph, train
from gcn_core.cli import main
from gcn_core.graphs.graph import Role
from gcn_core.graphs.node_data import with_labels, with_split
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, ROLES, parse_split_rule
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.catalogue import Settings, migrate_saved_settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.lessons.train.tasks import node_task

TRAIN, VALIDATION, TEST = ROLES
#: These nodes of ``ring(60, "abc")`` trained in the first release.
RELEASED_TRAINING = [6, 12, 13, 18, 22, 23, 32, 34, 35, 49, 57, 59]


def ring(n, classes="ab", marks=()):
    """Return a ring whose classes take turns, and whose first nodes have these marks."""
    graph = Graph.from_edges([(i, (i + 1) % n) for i in range(n)])
    graph = with_labels(graph, [classes[i % len(classes)] for i in range(n)])
    if not marks:
        return graph
    unmarked = [Role.UNUSED] * (n - len(marks))
    return replace(graph, split=[*marks, *unmarked])


def role_sizes(split):
    return [int((split == role).sum()) for role in ROLES]


@pytest.mark.parametrize(
    ("n", "marks", "rule", "expected"),
    [
        (8, [], AUTOMATIC, [8, 0, 0]),
        (8, [TEST], AUTOMATIC, [7, 0, 1]),
        (8, [VALIDATION], AUTOMATIC, [7, 1, 0]),
        (8, [VALIDATION, TEST], AUTOMATIC, [6, 1, 1]),
        (8, [TRAIN, TRAIN], AUTOMATIC, [2, 3, 3]),
        (8, [TRAIN, TRAIN, TEST], AUTOMATIC, [2, 0, 1]),
        (8, [], "50/0/50", [4, 0, 4]),
        (60, [], AUTOMATIC, [36, 12, 12]),
        (60, [], "80/10/10", [48, 6, 6]),
        (60, [], "100/0/0", [60, 0, 0]),
        (60, [], "1/0/99", [2, 0, 58]),
        (60, [TEST] * 4, AUTOMATIC, [42, 14, 4]),
        (60, [VALIDATION] * 4, AUTOMATIC, [42, 4, 14]),
        (60, [VALIDATION, TEST], AUTOMATIC, [58, 1, 1]),
        (60, [TRAIN] * 4, "80/0/20", [4, 0, 56]),
    ],
)
def test_the_sizes_of_a_split(n, marks, rule, expected):
    assert role_sizes(with_split(ring(n, marks=marks), rule).split) == expected


@given(
    st.integers(2, 70),
    st.sampled_from(["ab", "aab", "abcdefg", "aaaaaaaaab"]),
    st.lists(st.sampled_from(list(Role)), max_size=2),
    st.sampled_from([AUTOMATIC, "60/20/20", "10/10/80", "100/0/0", "50/50/0"]),
)
def test_marks_stay_and_a_completed_split_is_left_alone(n, classes, marks, rule):
    graph = ring(n, classes, marks)
    complete = with_split(graph, rule)
    assert all(complete.split[node] == role for node, role in enumerate(marks) if role)
    for role in {VALIDATION, TEST} & set(marks):
        assert (complete.split == role).sum() == marks.count(role)
    if TRAIN not in marks:
        assert set(graph.labels[len(marks) :]) <= set(graph.labels[complete.split == TRAIN])
    assert with_split(complete) is complete


def test_each_class_has_its_share_of_each_role():
    graph = with_split(ring(100, "aaabc"))
    assert [role_sizes(graph.split[graph.labels == c]) for c in range(3)] == [
        [36, 12, 12],
        [12, 4, 4],
        [12, 4, 4],
    ]


@pytest.mark.parametrize(
    "wrong", ["60/20", "60/30/30", "0/50/50", "110/-5/-5", "nan/1/1", "x", "", 0.6, [None]]
)
def test_shares_that_make_no_split_are_refused(wrong):
    with pytest.raises(ExplorerError, match="add up to 100"):
        parse_split_rule(wrong)


def test_a_saved_scene_trains_on_the_nodes_that_it_did():
    released = Settings(graph="own").model_dump(exclude={"split"})
    context = ViewContext.of(Settings(**migrate_saved_settings(released)), ring(60, "abc"))
    assert node_task(context).items(TRAIN).tolist() == RELEASED_TRAINING
    assert np.flatnonzero(WorkedModel(context).targets >= 0).tolist() == RELEASED_TRAINING
    today = Settings(graph="own").model_dump()
    assert migrate_saved_settings(today) == today
    assert len(node_task(context.with_settings(**today)).items(TRAIN)) == 36


def test_built_in_graphs_and_stored_results_keep_their_splits():
    cora = node_task(ViewContext.of(Settings(graph="cora", split="80/10/10")))
    assert role_sizes(cora.split) == [140, 500, 1000]
    assert role_sizes(node_task(ViewContext.of(Settings(graph="blocks"))).split) == [40, 52, 108]
    [task], _seeds = next(EXPERIMENTS["homophily"].trials[0].folds_and_seeds(1))
    assert role_sizes(task.split) == [400, 532, 1068]
    default, fifth = (train(load_graph("blocks"), steps=1, split=rule)[0] for rule in (None, FIFTH))
    assert np.array_equal(default.probabilities, fifth.probabilities)


def test_python_trains_on_the_chosen_shares():
    graph = ring(60)
    for split, rule in ((None, "60/20/20"), ((0.8, 0.1, 0.1), "80/10/10")):
        [run] = train(graph, steps=2, split=split)
        [marked] = train(with_split(graph, rule), steps=2)
        assert np.array_equal(run.probabilities, marked.probabilities)
        assert run.fingerprint == graph.fingerprint
    with pytest.raises(ExplorerError, match="complete split"):
        train(load_graph("karate"), split=(80, 10, 10))
    with pytest.raises(ExplorerError, match="none is left to train on"):
        train(ring(4, marks=[TEST] * 4))


def test_the_commands_take_the_shares(tmp_path, capfd):
    edges = tmp_path / "e.txt"
    edges.write_text("".join(f"n{i} n{i + 1}\n" for i in range(59)))
    nodes = tmp_path / "n.csv"
    nodes.write_text("id,class\n" + "".join(f"n{i},c{i % 2}\n" for i in range(60)))
    files = [str(edges), "--nodes", str(nodes)]
    predictions = tmp_path / "p.csv"
    for flags, training in (([], 36), (["--split", "80/10/10"], 48)):
        assert main(["train", *files, *flags, "--steps", "1", "--predictions", str(predictions)]) == 0
        assert f"{training} for training" in capfd.readouterr().err
        assert predictions.read_text().count(",train,") == training
        assert main(["step", *files, *flags, "--json"]) == 0
        assert len(json.loads(capfd.readouterr().out)["training"]) == training


@pytest.mark.parametrize(("n_labels", "n_classes", "sizes"), [(60, 8, [36, 12, 12]), (19, 3, [19, 0, 0])])
def test_only_a_tiny_graph_trains_on_all_its_labels(n_labels, n_classes, sizes):
    path = Graph.from_edges([(node, node + 1) for node in range(n_labels - 1)])
    graph = with_labels(path, [str(node % n_classes) for node in range(n_labels)])
    split = with_split(graph).split
    assert [(split == role).sum() for role in (Role.TRAIN, Role.VALIDATION, Role.TEST)] == sizes
