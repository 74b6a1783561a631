"""What the Train and Experiments pages show and say of label propagation, Node2Vec and SGC."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gcn_core import load_graph
from gcn_core.graphs.graph import NO_LABEL
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.learning.experiments.runner import run_experiment
from gcn_core.learning.setup import BASELINE_RECIPES, Setup, make_setup
from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.experiments.answers import describe_conclusion, describe_further_findings
from gcn_core.lessons.train import baseline_sentences
from gcn_core.lessons.train.baseline_findings import ExampleWalk, SmoothedFeatures
from gcn_core.lessons.train.run_log import RunEntry, RunLog, run_name
from gcn_core.lessons.train.run_tables import runs_table
from gcn_core.state.packing import deflate, inflate
from gcn_core.state.run_codec import read_run, write_run
from gcn_core.text.notation import format_percent
from tests.learning.helpers import final_runs, last
from tests.learning.test_baselines import paper_probabilities, tasks
from tests.lessons.test_every_view import OWN_GRAPHS, check_view
from tests.lessons.test_experiments import N_SEEDS, SEEDS, beats, random_result, scores
from tests.support.graphs import graphs
from tests.support.sizes import slow_except
from tests.support.views import view, words

KARATE = load_graph("karate")
COLUMNS = ("Cora", "CiteSeer", "PubMed")


@given(tasks(), st.integers(1, 3), st.booleans())
def test_the_nodes_said_to_be_unreached_are_those_that_got_no_label(task, rounds, self_loops):
    [run] = final_runs(task, [make_setup(model="label-propagation", steps=rounds, self_loops=self_loops)])
    is_unreached = run.snapshots[-1].predicted == NO_LABEL
    text = baseline_sentences.describe_unreached(task, run)
    assert ("every node" in text) == (not is_unreached.any())
    for predicted in run.probabilities[is_unreached].argmax(axis=1):
        assert text.startswith(f"{is_unreached.sum()} node") and f"“{'ab'[predicted]}”" in text


@given(graphs(), st.sampled_from([0.25, 1, 4]), st.sampled_from([0.25, 1, 4]))
def test_the_chances_of_the_next_step_are_those_of_the_paper(graph, p, q):
    walk = ExampleWalk.of(graph, np.array([0]), p, q, seed=0)
    w = graph.adjacency.toarray().T
    assert walk.nodes[0] == 0 and w[walk.nodes[:-1], walk.nodes[1:]].all()
    text = baseline_sentences.describe_walk(walk, graph)
    assert ("No edge leaves" in text) == (not w[walk.nodes[-1]].any())
    if "No edge leaves" in text:
        return
    previous, current = walk.nodes[-2:]
    is_back = np.arange(graph.n_nodes) == previous
    kinds = [is_back, ~is_back & (w[previous] > 0), ~is_back & (w[previous] == 0)]
    for steps, biases in ((walk.steps, (p, q)), (walk.unbiased_steps, (1, 1))):
        chances = paper_probabilities(graph, previous, current, *biases)
        assert_allclose(baseline_sentences.shares_by_kind(steps), [chances[kind].sum() for kind in kinds])
    back, near, away = map(format_percent, baseline_sentences.shares_by_kind(walk.steps))
    assert f"probability {back}, to another neighbour of {previous} with {near}," in text
    assert f"away with {away}." in text


@given(tasks(), st.integers(1, 3))
def test_the_matrices_are_a_block_of_x_and_of_its_smoothing(task, hops):
    block = SmoothedFeatures.of(task, make_setup("sgc", layers=hops, norm="row"))
    a = task.graph.adjacency.toarray()
    a += np.diag(a.diagonal() == 0)
    x = task.graph.inputs.toarray()
    x /= abs(x).sum(axis=1, keepdims=True)
    smoothed = np.linalg.matrix_power(a / a.sum(axis=1, keepdims=True), hops) @ x
    assert sorted(block.columns) == [0, 1, 2] and (np.diff(task.labels[block.nodes]) >= 0).all()
    assert_allclose(block.before, x[np.ix_(block.nodes, block.columns)])
    assert_allclose(block.after, smoothed[np.ix_(block.nodes, block.columns)], atol=1e-12)


@pytest.mark.parametrize("name", slow_except(OWN_GRAPHS, ["no edges", "directed"]))
@pytest.mark.parametrize("model", BASELINE_RECIPES)
def test_every_view_of_a_trained_model_takes_a_baseline(model, name):
    for view_id in ("live", "results", "nodes"):
        check_view(view("train", OWN_GRAPHS[name], view=view_id, model=model), view_id)
    check_view(view("depth", OWN_GRAPHS[name], source="trained", model=model), "depth")


def test_each_baseline_shows_how_it_works():
    spreading = view("train", model="label-propagation").charts[0]
    assert [frame["name"] for frame in spreading.figure["frames"]] == [f"Round {k}" for k in range(4)]
    assert "Nodes reached" in spreading.json and "Loss" not in spreading.json
    assert "A random walk" in view("train", model="node2vec").charts[0].json
    assert r"\hat A^{3} X" in view("train", recipe="sgc", layers=3).formula


def test_the_walk_follows_p_and_the_chosen_node():
    def chance_of_going_back(**settings):
        traces = view("train", model="node2vec", steps=1, **settings).charts[0].figure["data"]
        return next(trace["y"][0] for trace in traces if trace.get("name") == "next step")

    assert chance_of_going_back(p=0.01) > 0.8 and chance_of_going_back(p=100) < 0.02
    sink = view("train", OWN_GRAPHS["directed"], model="node2vec", node="3")
    assert "No edge leaves node 3" in words(sink)


def test_a_view_that_needs_layers_says_that_there_are_none():
    assert "learns no embeddings" in view("train", view="nodes", model="label-propagation").answer
    assert "Node2Vec has no layers" in words(view("depth", source="trained", model="node2vec"))
    assert "layers of “SGC”" in words(view("depth", source="trained", model="sgc"))
    charts = view("train", view="results", model="node2vec").charts
    assert [chart.name for chart in charts] == ["confusion", "by-degree"]


def test_a_live_update_of_label_propagation_extends_the_reach_round_by_round():
    settings = Settings(model="label-propagation", steps=3)
    [run] = final_runs(KARATE, settings.setups())
    unfinished = replace(run, probabilities=None).up_to(2)
    figure = (
        build_view("train", replace(ViewContext.of(settings), runs=(unfinished,), since=0)).charts[0].figure
    )
    first_round, second_round = (frame["data"][-1]["y"] for frame in figure["frames"])
    assert first_round == second_round[:2] and second_round[0] == pytest.approx(4 / 34, abs=1e-3)
    assert figure["layout"]["meta"]["live"]["captions"][-1].startswith("Round 2 of 3")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"model": "label-propagation"}, "alpha steps"),
        ({"model": "node2vec"}, "p q node hidden steps learning_rate seed"),
        ({"model": "sgc"}, "layers steps learning_rate weight_decay normalise_features seed device"),
        ({"recipe": "sgc"}, "layers recipe steps learning_rate weight_decay normalise_features seed device"),
    ],
    ids=str,
)
def test_only_the_controls_that_act_on_a_baseline_are_shown(settings, expected):
    context = ViewContext.of(Settings(graph="cora", **settings))
    spec = PAGES["train"].views["live"]
    shown = [control.setting for control in (*spec.sidebar(context), *spec.more(context))]
    assert [name for name in shown if name not in ("model", "baselines", "pace")] == expected.split()


def test_settings_that_are_left_over_from_another_model_change_nothing():
    leftovers = {"recipe": "kipf", "dropout": 0.3, "hidden": 4, "p": 3}
    for model in ("label-propagation", "sgc"):
        assert Settings(model=model, **leftovers).setups() == (BASELINE_RECIPES[model],)
    assert Settings(p=3, alpha=0.5).setups() == (Setup(),)
    for model in BASELINE_RECIPES:
        assert "only for node classification" in Settings(view="links", model=model).model_problem()


def test_runs_are_named_tabulated_and_stored_with_their_own_settings():
    setups = [Setup(), make_setup(model="node2vec", q=2.0), make_setup("sgc", layers=3)]
    run_log = RunLog()
    run_log.record(final_runs(KARATE, setups, last_step=lambda: 1))
    entries = run_log.entries(KARATE.fingerprint)
    assert [run_name(replace(entry.run, stopped=False)) for entry in entries] == [
        "GCN",
        "Node2Vec, q = 2",
        "SGC, K = 3",
    ]
    assert entries[1].settings_text == "width 64 · learning rate 0.03 · p = 1 · q = 2"
    table = runs_table(entries, ViewContext.of(Settings()))
    columns = dict(zip(table.header, zip(*table.rows, strict=True), strict=True))
    assert columns["q"] == ("", 2, "") and columns["hidden"] == (16, 64, "") and "alpha" not in columns
    assert [read_run(write_run(entry)).run.setup for entry in entries] == [e.run.setup for e in entries]


def test_a_run_that_was_stored_without_the_baselines_settings_opens():
    [run] = final_runs(KARATE, [Setup(steps=1)])
    fields = json.loads(inflate(write_run(RunEntry(replace(run, snapshots=()), colour=0)).decode()))
    for name in ("alpha", "p", "q"):
        del fields["run"]["setup"][name]
    assert read_run(deflate(json.dumps(fields)).encode()).run.setup == run.setup


@given(N_SEEDS, SEEDS, st.booleans())
def test_the_gcn_is_said_to_lead_only_where_it_does(n_seeds, seed, is_strong):
    result = random_result("baselines", n_seeds, seed)
    if is_strong:
        cells = [replace(c, test=np.add(c.test, 0.06)) if c.row == "GCN" else c for c in result.cells]
        result = replace(result, cells=tuple(cells))

    def leads(row, column):
        return beats(scores(result, "GCN", column), scores(result, row, column))

    verdict, _separator, numbers = describe_conclusion(result).partition("only the edges.")
    for column in COLUMNS:
        leads_all = all(leads(row, column) for row in ("MLP", "Label propagation", "Node2Vec"))
        assert (column in verdict) == (not leads_all)
        assert (column in describe_further_findings(result)) == leads("SGC", column)
    best = max(scores(result, row, "Cora").mean() for row in ("Label propagation", "Node2Vec"))
    assert f"at best {best:.1f}% from the edges" in numbers


def test_the_stored_result_has_the_largest_class_and_the_times():
    cells = {(cell.row, cell.column): cell for cell in stored_result("baselines").cells}
    assert [cells["Largest class", column].test[0] for column in COLUMNS[:2]] == [0.319, 0.231]
    built = view("experiments", view="baselines")
    assert built.answer.startswith("The GCN beats every method")
    sgc, gcn = (np.median(cells[row, "Cora"].seconds) for row in ("SGC", "GCN"))
    assert f"SGC trains in {sgc / gcn:.0%} of" in words(built)
    [times] = built.charts[1].tables
    assert len(times.rows) == 5 and float(times.rows[-1][1]) == pytest.approx(gcn, rel=0.05)


@pytest.mark.slow
def test_the_stored_result_can_be_made_again_on_cora(monkeypatch):
    whole = EXPERIMENTS["baselines"]
    monkeypatch.setitem(EXPERIMENTS, "baselines", replace(whole, trials=whole.trials[:6]))
    result = last(run_experiment("baselines", seeds=2, device="cpu"))
    for cell, stored in zip(result.cells, stored_result("baselines").cells[:6], strict=True):
        assert cell.test == pytest.approx(stored.test[:2], abs=0.02)
        assert len(cell.seconds) == 2 and all(cell.seconds) == (cell.row != "Largest class")
