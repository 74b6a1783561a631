"""What the Train page says of a split and its predictions, and how it keeps its table of runs."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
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
from gcn_core.lessons.train import answers, sentences
from gcn_core.lessons.train.findings import ConfusionMatrix, DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.run_log import RunLog, run_name
from gcn_core.lessons.train.run_tables import history_table, runs_table
from gcn_core.maths.remedies import REMEDIES
from tests.support.dense import checks, number
from tests.support.graphs import graphs
from tests.support.sizes import examples
from tests.support.views import view, words

KARATE = load_graph("karate")
ROLE_WORDS = {1: "training", 2: "validation", 3: "test"}


@st.composite
def predictions(draw):
    """Draw a partly labelled graph, perhaps with marked roles, and probabilities that a model might give."""
    graph = draw(graphs())

    def column(values):
        return draw(st.lists(st.sampled_from(values), min_size=graph.n_nodes, max_size=graph.n_nodes))

    graph = with_labels(graph, ["a", *column(["a", "a", "b", "c", ""])[1:]])
    roles = draw(st.sampled_from([[0, 1], [1, 2], [0, 3], [2, 3], [0, 1, 2, 3]]))
    graph = replace(graph, split=draw(st.none() | st.just(column(roles))))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    return graph, rng.dirichlet([1] * len(graph.classes), graph.n_nodes)


def check_split(graph, rule):
    roles = with_split(graph, rule).split
    labels = graph.labels
    text = sentences.describe_split(Split.of(graph, rule), graph)
    marks = np.zeros(len(labels)) if graph.split is None else graph.split * (labels >= 0)
    assert ("no accuracy" in text) == (not marks.any())  # These graphs have fewer than ten nodes.
    patterns = ("# (?:for training|in all)", "# for validation", "# for testing")
    for role, pattern in enumerate(patterns, 1):
        stated = number(text, pattern) if role == 1 or marks.any() else 0
        assert (roles == role).sum() == stated
    if "as the graph gives" in text:
        assert list(roles) == list(marks)
    assert ("instead" in text) == (rule == FIFTH and (marks[labels >= 0] > 1).all())
    assert ("not used" in text) == (0 in roles[labels >= 0])
    assert "instead" in text or list(roles[marks > 0]) == list(marks[marks > 0])
    assert 1 not in marks or list(roles == 1) == list(marks == 1)
    for label, name in enumerate(graph.classes):
        assert (f"“{name}”" in text) == (label not in labels[roles == 1])


def check_mistakes(graph, rule, role, nodes, predicted):
    labels = graph.labels
    is_right = predicted == labels
    confusion = ConfusionMatrix.of(labels[nodes], predicted[nodes], len(graph.classes))
    text = answers.describe_mistakes(confusion, role, "GCN", graph)
    caveat = sentences.describe_accuracy_caveat(Split.of(graph, rule))
    assert ("no mistakes" in text) == is_right[nodes].all()
    assert f"right on {is_right[nodes].sum()} of {len(nodes)} {ROLE_WORDS[role]} node" in text
    assert ("one class" in caveat) == (role > 1 and len(nodes) > 1 and len(set(labels[nodes])) == 1)
    mistakes = [(graph.classes[labels[i]], graph.classes[predicted[i]]) for i in nodes if not is_right[i]]
    named = re.search("predict “(.)” for a node of class “(.)”, which happens (.)", text)
    counts = [0, 1, *sorted(map(mistakes.count, set(mistakes)))]
    assert bool(named) == (len(counts) > 2 and counts[-1] > max(counts[:-1]))
    if named:
        assert mistakes.count((named[2], named[1])) == counts[-1] == int(named[3])


def neighbour_mask(graph):
    return graph.adjacency.toarray() * (1 - np.eye(graph.n_nodes)) > 0


def check_degree_bands(graph, nodes, is_right):
    bands = DegreeBand.all_of(graph, nodes, is_right)
    degrees = neighbour_mask(graph).sum(axis=1)[nodes]
    shares = [is_right[(band.fewest <= degrees) & (degrees <= band.most)].mean() for band in bands]
    text = sentences.describe_degree_bands(bands)
    assert sum(band.n_nodes for band in bands) == len(nodes)
    assert ("is lowest" in text) == (len(set(shares)) > 1)
    if "is lowest" in text:
        assert [number(text, "lowest .#"), number(text, "highest .#")] == approx(
            [min(shares), max(shares)], abs=0.006
        )


def check_node_predictions(graph, probabilities):
    is_right = probabilities.argmax(axis=1) == graph.labels
    is_neighbour = neighbour_mask(graph)
    for node, label in enumerate(graph.labels):
        found = NodePrediction.of(graph, probabilities, node)
        text = sentences.describe_prediction(found, "x", graph)
        assert ("correctly" in text) == is_right[node]
        assert ("but the model predicts" in text) == (label >= 0 and not is_right[node])
        assert ("training node" in text) == (graph.split[node] == 1)
        assert found.neighbours == dict(Counter(graph.labels[is_neighbour[node]]))


@checks(Split, ConfusionMatrix, DegreeBand, NodePrediction)
@examples(300)
@given(predictions(), st.sampled_from([AUTOMATIC, FIFTH]))
def test_an_accuracy_names_what_it_was_measured_on(case, rule):
    graph, probabilities = case
    predicted = probabilities.argmax(axis=1)
    roles = with_split(graph, rule).split
    evaluated_role = max(role for role in ROLE_WORDS if role in roles)
    nodes = np.flatnonzero(roles == evaluated_role)
    check_split(graph, rule)
    check_mistakes(graph, rule, evaluated_role, nodes, predicted)
    check_degree_bands(graph, nodes, (predicted == graph.labels)[nodes])
    check_node_predictions(with_split(graph, rule), probabilities)


def run_stopped_at(step, setup):
    runs = []
    for (run,) in live_training(KARATE, [setup], 0, "cpu", lambda: step):
        runs.append(run)
    return runs[-1]


def test_a_stopped_run_says_so_everywhere():
    run = run_stopped_at(4, Setup())
    run_log = RunLog()
    context = replace(ViewContext.of(Settings()), runs=(run,))
    assert "accuracy of “GCN, stopped at 4” is" in build_view("train", context).answer
    assert "stopped “GCN” at step 4 of 101" in words(
        build_view("train", context.with_settings(view="results"))
    )
    run_log.record([run])
    assert "stopped,4," in runs_table(run_log.entries(KARATE.fingerprint), ViewContext.of(Settings())).csv()
    [finished] = train(KARATE)
    run_log.record([finished, run_stopped_at(2, Setup())])
    names = [run_name(entry.run) for entry in run_log.entries(KARATE.fingerprint)]
    assert names == ["GCN, stopped at 4", "GCN", "GCN, stopped at 2"]
    assert not run_stopped_at(9, Setup(steps=5)).stopped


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
    run_log = RunLog()
    known = {}
    for changes, steps, delete in actions:
        chosen = Settings().with_changes(changes)
        run = Run("graph", chosen.setups()[0], chosen.seed, {"train_loss": np.zeros(steps + 1)})
        run_log.record([run])
        if steps:
            known.setdefault((run.setup, run.seed), (run_name(run), run_log.runs_to_plot([run])[1][0]))
        if delete and steps == 2:
            run_log.delete(run)
            del known[run.setup, run.seed]
        rows = [(run_name(entry.run), entry.colour) for entry in run_log.entries("graph")]
        assert rows == list(known.values())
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


def test_the_nodes_view_says_that_nodes_can_be_clicked_and_how_they_are_split():
    [footnote] = view("train", view="nodes").footnotes
    assert "Click a node" in footnote and "for training" in footnote


def test_a_learning_rate_is_blamed_only_after_a_step():
    at_once = words(view("train", norm="sum", layers=64))
    later = words(view("train", learning_rate=1e30))
    assert "before the first step" in at_once and "learning rate" not in at_once and "test acc" not in at_once
    assert "at step 1 its loss" in later


def test_a_finished_run_stays_on_the_chart_while_it_stands_ready_again():
    run_log = RunLog()
    [finished] = train(KARATE, steps=3)
    ready = next(live_training(KARATE, [finished.setup], 0, "cpu"))
    run_log.record([finished, *ready])
    runs, colours = run_log.runs_to_plot(ready)
    assert ([run.steps for run in runs], colours) == ([0, 3], (None, 0))
