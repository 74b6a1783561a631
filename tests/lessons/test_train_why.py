"""The view that explains a prediction: its findings, its sentences and its clicks."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import gcn_core as gcn
from gcn_core.graphs.graph import Role
from gcn_core.learning.explanation.coefficients import Attention
from gcn_core.learning.explanation.effects import Change, Effects
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.train.why import sentences
from gcn_core.lessons.train.why.controls import handle_click
from gcn_core.lessons.train.why.effects_view import CLICKED_EDGE, CLICKED_FEATURE
from gcn_core.lessons.train.why.findings import AttentionShares, AttentionWorth, Strongest, WhatIf
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Scene
from tests.lessons.test_every_view import check_exports, check_view
from tests.support.dense import checks, number
from tests.support.graphs import AWKWARD, labelled
from tests.support.sizes import slow_except
from tests.support.views import view, words

STAR = labelled([("hub", leaf) for leaf in "abcde"], ["cat", "dog", "eel"])
seeds = st.integers(0, 10_000)


def random_effects(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet([5, 5, 5])
    scale = rng.choice([1e-5, 0.01, 0.3])
    without_edge = (1 - scale) * probabilities + scale * rng.dirichlet([1, 1, 1], size=3)
    senders, receivers, _weights = STAR.edge_list()
    return Effects(
        0,
        probabilities,
        np.arange(3),
        senders[:3],
        receivers[:3],
        without_edge,
        5,
        scale * rng.normal(size=6),
    )


@checks(Strongest)
@given(seeds)
def test_the_answer_names_the_edges_and_features_with_the_largest_effects(seed):
    effects = random_effects(seed)
    text = sentences.describe_explanation(effects, STAR)
    label = effects.probabilities.argmax()
    assert f"“{STAR.classes[label]}”" in text
    assert number(text, "probability #") == pytest.approx(effects.probabilities[label], abs=6e-4)

    without = dict(zip("abc", effects.without_edge[:, label], strict=True))
    for pick, verb, sign in ((min, "pushes it", 1), (max, "holds it back", -1)):
        leaf = pick(without, key=without.get)
        matters = sign * (effects.probabilities[label] - without[leaf]) >= 0.001
        assert (verb in text) == matters
        if matters:
            assert number(text, rf"hub–{leaf} {verb} most \(#") == pytest.approx(without[leaf], abs=6e-4)
    for pick, verb, sign in ((np.argmax, "pushes most", 1), (np.argmin, "holds back most", -1)):
        column = pick(effects.contributions)
        assert (f"“is {STAR.ids[column]}” {verb}" in text) == (sign * effects.contributions[column] >= 0.001)
    assert "nearest 3 of the 5" in sentences.describe_tried_edges(effects)


@checks(WhatIf)
@given(seeds)
def test_what_if_says_whether_the_class_changes_and_that_effects_do_not_add_up(seed):
    effects = random_effects(seed)
    after = np.random.default_rng(seed + 1).dirichlet([1, 1, 1])
    what_if = WhatIf.of(effects, Change(edges=(0, 2)), after)
    label = effects.probabilities.argmax()
    text = sentences.describe_what_if(what_if, STAR, 0)
    assert text.startswith("Without the edge hub–a and the edge hub–c,")
    assert ("changes from" in text) == (after.argmax() != label)
    assert f"“{STAR.classes[after.argmax()]}”" in text and f"{after.max():.1%}" in text

    apart = sum(effects.probabilities[label] - effects.without_edge[edge, label] for edge in (0, 2))
    together = effects.probabilities[label] - after[label]
    expected = f"worth {100 * apart:.1f} percentage points, and together {100 * together:.1f}."
    assert sentences.describe_sum_of_effects(what_if).endswith(expected) == (abs(apart - together) >= 0.001)
    assert WhatIf.of(effects, Change(edges=(0, 4)), after).sum_of_effects is None, "edge 4 was not tried"


@checks(AttentionWorth, AttentionShares)
@given(seeds, st.sampled_from([0.05, 2]), st.floats(0, 0.6))
def test_what_is_said_of_attention_is_measured(seed, spread, error_rate):
    rng = np.random.default_rng(seed)
    n = 40
    is_edge = (rng.random((n, n)) < 0.1) | np.eye(n, dtype=bool)
    powers = is_edge * np.exp(spread * rng.normal(size=(n, n)))
    alpha = powers / powers.sum(axis=1, keepdims=True)
    mean = is_edge / is_edge.sum(axis=1, keepdims=True)
    labels = rng.integers(-1, 2, n)
    nodes = np.flatnonzero(labels >= 0)
    predicted, with_mean = (np.where(rng.random(n) < rate, 1 - labels, labels) for rate in (0.1, error_rate))
    receivers, senders = is_edge.nonzero()
    attention = Attention(senders, receivers, [alpha[is_edge][:, None]], with_mean)

    text = sentences.describe_attention(AttentionWorth.of(attention, predicted, labels, nodes), Role.TEST)
    has_choice = is_edge & (mean < 1)
    close = (abs(alpha - mean) < mean / 4)[has_choice].mean()
    assert number(text, "# of its coefficients") == pytest.approx(close, abs=0.006)
    assert ("nearly uniform" in text) == (close >= 0.9)
    own, plain = (predicted == labels)[nodes], (with_mean == labels)[nodes]
    assert re.search(f"{own.mean():.1%}.*{plain.mean():.1%}", text)
    n_differing = int((own != plain).sum())
    is_clear = n_differing and binomtest(int((own > plain).sum()), n_differing).pvalue < 0.05
    assert ("It helps" in text) == bool(is_clear and own.sum() > plain.sum())

    shares = AttentionShares.of(attention, alpha[is_edge], labels)
    is_same = (labels[:, None] == labels) & ~np.eye(n, dtype=bool)
    assert shares.attention["same"] == pytest.approx((alpha * is_same)[nodes].sum(axis=1).mean())
    assert shares.mean["unlabelled"] == pytest.approx(mean[nodes][:, labels < 0].sum(axis=1).mean())
    assert sum(shares.attention.values()) == pytest.approx(1)
    gain = max(shares.attention[kind] - shares.mean[kind] for kind in shares.mean)
    text = sentences.describe_shares(shares)
    if "moves most" in text:
        assert number(text, "# of the weight") - number(text, "not #") == pytest.approx(gain, abs=0.011)
    else:
        assert gain < 0.03


def test_attention_helps_among_noisy_neighbours_by_turning_from_the_decoys():
    graph = gcn.load_graph("noisy-neighbours")
    gat, plain = (gcn.train(graph, model=model, seeds=range(3), device="cpu") for model in ("gat", "gcn"))
    assert min(run.test_accuracy for run in gat) > max(run.test_accuracy for run in plain) + 0.03
    shown = gcn.view("train", "noisy-neighbours", view="why", node_lens="attention", model="gat")
    assert "uneven" in shown.view.answer and "It helps" in shown.view.answer
    attention, mean = shown.charts["attention-shares"].figure["data"]
    assert attention["x"][-1] < mean["x"][-1] - 0.05, "the last bar is that of the nodes without a label"


@pytest.mark.slow
def test_the_papers_gat_attends_nearly_uniformly_on_cora():
    shown = gcn.view("train", "cora", view="why", node_lens="attention", recipe="gat")
    assert "nearly uniform" in shown.view.answer and "no clear difference" in shown.view.answer


@pytest.mark.parametrize("name", slow_except(AWKWARD, ["no edges", "directed", "odd labels", "no labels"]))
@pytest.mark.parametrize("loops", [True, False])
def test_attention_and_what_if_on_an_awkward_graph(name, loops):
    attention = {"node_lens": "attention", "model": "gat", "attention_layer": 9, "attention_head": 3}
    what_if = {"without_edges": (0, 2, 999), "without_features": (1, 999)}
    for settings in (attention, what_if):
        built = view("train", AWKWARD[name], view="why", loops=loops, **settings)
        check_view(built, settings)
        check_exports(built, settings)


def test_a_model_without_attention_says_what_to_choose():
    assert "Choose GAT" in words(view("train", view="why", node_lens="attention"))


def test_a_click_takes_an_edge_or_a_feature_away_and_puts_it_back():
    settings = Settings(view="why", node="8", without_edges=(3,))
    assert handle_click(settings, {CLICKED_EDGE: 1}) == {"without_edges": (1, 3)}
    assert handle_click(settings, {CLICKED_EDGE: 3}) == {"without_edges": ()}
    assert handle_click(settings, {CLICKED_FEATURE: 0}) == {"without_features": (0,)}
    assert not settings.with_changes(handle_click(settings, {"node": "9"})).without_edges


def test_a_link_keeps_what_was_taken_away():
    settings = Settings(view="why", node="8", without_edges=(3, 5), without_features=(2,))
    query = dict(
        pair.replace("%2C", ",").split("=") for pair in link_query(Scene("train", settings)).split("&")
    )
    scene, problems = read_link("train", query)
    assert (scene.settings, problems) == (settings, [])
