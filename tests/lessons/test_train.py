import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from gcn_core import load_graph, train
from gcn_core.graphs.node_data import with_labels, with_split
from gcn_core.graphs.splits import AUTOMATIC, FIFTH
from gcn_core.learning.live import live_training
from gcn_core.learning.run import Run
from gcn_core.learning.setup import RECIPES, Setup
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train import sentences
from gcn_core.lessons.train.findings import ConfusionMatrix, DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.run_log import RunLog, run_name
from gcn_core.lessons.train.run_tables import history_table, runs_table
from gcn_core.maths.remedies import REMEDIES
from tests.lessons.test_views import view, words
from tests.support.dense import checks, number
from tests.support.graphs import graphs

KARATE = load_graph("karate")


@st.composite
def predictions(draw):
    """A partly labelled graph, perhaps with marks, and what a model might make of it."""
    graph = draw(graphs())

    def column(values):
        return draw(st.lists(st.sampled_from(values), min_size=graph.n_nodes, max_size=graph.n_nodes))

    graph = with_labels(graph, ["a", *column(["a", "a", "b", "c", ""])[1:]])
    graph = replace(
        graph,
        split=draw(
            st.none() | st.just(column(draw(st.sampled_from([[0, 1], [1, 2], [0, 3], [2, 3], [0, 1, 2, 3]]))))
        ),
    )
    return graph, np.random.default_rng(draw(st.integers(0, 99))).dirichlet(
        [1] * len(graph.classes), graph.n_nodes
    )


@checks(Split, ConfusionMatrix, DegreeBand, NodePrediction)
@settings(max_examples=300)
@given(predictions(), st.sampled_from([AUTOMATIC, FIFTH]))
def test_an_accuracy_names_what_it_was_measured_on(case, rule):
    (graph, probabilities), split = case, Split.of(case[0], rule)
    roles, labels, predicted = with_split(graph, rule).split, graph.labels, probabilities.argmax(axis=1)
    said = sentences.describe_split(split, graph)
    marks = np.zeros(len(labels)) if graph.split is None else graph.split * (labels >= 0)
    assert ("no accuracy" in said) == (not marks.any())  # these graphs have fewer than ten nodes
    patterns = ("# (?:for training|in all)", "# for validation", "# for testing")
    for role, pattern in enumerate(patterns, 1):
        assert (roles == role).sum() == (number(said, pattern) if role == 1 or marks.any() else 0)
    if "as the graph gives" in said:
        assert list(roles) == list(marks)
    assert ("instead" in said) == (rule == FIFTH and (marks[labels >= 0] > 1).all())
    assert ("not used" in said) == (0 in roles[labels >= 0])
    assert "instead" in said or list(roles[marks > 0]) == list(marks[marks > 0])
    assert 1 not in marks or list(roles == 1) == list(marks == 1)
    for label, name in enumerate(graph.classes):
        assert (f"“{name}”" in said) == (label not in labels[roles == 1])

    kind, role = next(
        (kind, role) for kind, role in (("test", 3), ("validation", 2), ("training", 1)) if role in roles
    )
    judged, right = np.flatnonzero(roles == role), predicted == labels
    found = ConfusionMatrix.of(labels[judged], predicted[judged], len(graph.classes))
    said = sentences.describe_mistakes(found, split, "GCN", graph)
    assert f"right on {right[judged].sum()} of {len(judged)} {kind} node" in said
    assert ("one class" in said) == (role > 1 and len(judged) > 1 and len(set(labels[judged])) == 1)
    wrong = [(graph.classes[labels[i]], graph.classes[predicted[i]]) for i in judged if not right[i]]
    named = re.search("take “(.)” for “(.)”, in (.)", said)
    counts = [0, 1, *sorted(map(wrong.count, set(wrong)))]
    assert bool(named) == (len(counts) > 2 and counts[-1] > max(counts[:-1]))
    assert not named or wrong.count(named.groups()[:2]) == counts[-1] == int(named[3])

    others = graph.adjacency.toarray() * (1 - np.eye(len(labels))) > 0
    bands, degrees = DegreeBand.all_of(graph, judged, right[judged]), others.sum(axis=1)[judged]
    shares = [right[judged][(band.fewest <= degrees) & (degrees <= band.most)].mean() for band in bands]
    said = sentences.describe_degree_bands(bands)
    assert sum(band.nodes for band in bands) == len(judged) and ("runs from" in said) == (
        len(set(shares)) > 1
    )
    if "runs from" in said:
        assert [number(said, "from #"), number(said, "to #")] == approx([min(shares), max(shares)], abs=0.006)

    for node, label in enumerate(labels):
        found = NodePrediction.of(with_split(graph, rule), probabilities, node)
        said = sentences.describe_prediction(found, "x", graph)
        assert ("is right" in said, "was taken for" in said, "Training saw" in said) == (
            right[node],
            label >= 0 and not right[node],
            roles[node] == 1,
        )
        assert found.neighbours == {c: list(labels[others[node]]).count(c) for c in labels[others[node]]}


def stopped_at(step, setup):
    runs = []
    for (run,) in live_training(KARATE, [setup], 0, "cpu", lambda: step):
        runs.append(run)
    return runs[-1]


def test_a_stopped_run_says_so_everywhere():
    run, run_log = stopped_at(4, Setup()), RunLog()
    context = replace(ViewContext.of(Settings()), runs=(run,))
    assert "% (GCN, stopped at 4)" in words(build_view("train", context))
    assert "stopped “GCN” at step 4 of 101" in words(
        build_view("train", context.with_settings(view="results"))
    )
    run_log.record([run])
    assert "stopped,4," in runs_table(run_log.entries(KARATE.fingerprint), ViewContext.of(Settings())).csv()
    [finished] = train(KARATE)
    run_log.record([finished, stopped_at(2, Setup())])
    names = [run_name(each.run) for each in run_log.entries(KARATE.fingerprint)]
    assert names == ["GCN, stopped at 4", "GCN", "GCN, stopped at 2"]
    assert not stopped_at(9, Setup(steps=5)).stopped


CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "recipe": st.sampled_from(list(RECIPES)),
        "model": st.sampled_from(["gcn", "gat", "mlp"]),
        "norm": st.just("row"),
        "hidden": st.sampled_from([16, 32, 64]),
        "layers": st.sampled_from([2, 16]),
        "seed": st.integers(0, 1),
        "weight_decay": st.sampled_from([0, 5e-4]),
        "dropout": st.sampled_from([0, 0.5]),
        "loops": st.booleans(),
        "train_remedy": st.just("residual"),
        "steps": st.just(200),
        "learning_rate": st.just(0.005),
    },
)


@given(st.lists(st.tuples(CHANGES, st.integers(0, 2), st.booleans()), min_size=8, max_size=30))
def test_a_run_keeps_its_name_and_colour_until_it_is_deleted(actions):
    run_log, known = RunLog(), {}
    for changes, steps, delete in actions:
        chosen = Settings().with_changes(changes)
        run = Run("graph", chosen.setups()[0], chosen.seed, {"train_loss": np.zeros(steps + 1)})
        run_log.record([run])
        if steps:
            known.setdefault((run.setup, run.seed), (run_name(run), run_log.runs_to_plot([run])[1][0]))
        if delete and steps == 2:
            run_log.delete(run)
            del known[run.setup, run.seed]
        assert [(run_name(each.run), each.colour) for each in run_log.entries("graph")] == list(
            known.values()
        )
        assert len({name for name, _ in known.values()}) == len(known)


def test_the_history_holds_every_model():
    runs = [train(KARATE, steps=2, model=model)[0] for model in ("gcn", "mlp")]
    assert [(row[0], row[-1]) for row in history_table(runs).rows] == [
        (step, f"{name}, steps 2") for name in ("GCN", "MLP") for step in range(3)
    ]


@pytest.mark.filterwarnings("ignore:The remedy")
@pytest.mark.parametrize("remedy", REMEDIES)
def test_a_remedy_is_said_to_change_nothing_exactly_if_it_does_not(remedy):
    for layers in (1, 2, 3):
        plain, cured = (train(KARATE, layers=layers, steps=2, remedy=name)[0] for name in ("none", remedy))
        idle = remedy != "none" and np.allclose(plain.probabilities, cured.probabilities, rtol=0, atol=1e-6)
        assert bool(cured.setup.notices) == idle


def test_a_learning_rate_is_blamed_only_after_a_step():
    at_once, later = words(view("train", norm="sum", layers=64)), words(view("train", learning_rate=1e30))
    assert "before the first step" in at_once and "learning rate" not in at_once and "Test" not in at_once
    assert "at step 1 its loss" in later


def test_a_finished_run_stays_on_the_chart_while_it_stands_ready_again():
    run_log, [finished] = RunLog(), train(KARATE, steps=3)
    ready = next(live_training(KARATE, [finished.setup], 0, "cpu"))
    run_log.record([finished, *ready])
    runs, colours = run_log.runs_to_plot(ready)
    assert ([run.steps for run in runs], colours) == ([0, 3], (None, 0))
