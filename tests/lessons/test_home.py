"""The Home page: its mixing against powers of a dense matrix, and its GCN against PyG."""

import subprocess
import sys
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch
from pytest import approx
from torch_geometric.nn import GCNConv

import gcn_core as gcn
from gcn_core.lessons.catalogue import build_view
from gcn_core.lessons.home.findings import HIDDEN_WIDTH, LEARNING_RATE, N_STEPS, Learning, Mixing
from gcn_core.lessons.home.learning_view import toggle_label
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.maths.trace import glorot
from gcn_core.state.links import link_query, read_link
from tests.support.dense import a_hat, checks, number, on_awkward_graphs, subject_of
from tests.support.server import ROOT
from tests.support.views import view


@checks(Mixing)
@on_awkward_graphs
def test_each_round_is_the_mean_and_its_caption_says_how_neighbours_differ(graph, choice):
    built = build_view("home", subject_of(graph, choice))
    (chart,) = built.charts
    captions = [frame["caption"] for frame in chart.figure["layout"]["meta"]["frames"]]
    are_neighbours = graph.adjacency.toarray() * (1 - np.eye(graph.n_nodes)) > 0
    mean = a_hat(graph, "row", loops=True)
    for rounds, frame, caption in zip(ROUNDS, chart.figure["frames"], captions, strict=True):
        values = np.linalg.matrix_power(mean, rounds) @ np.arange(1, graph.n_nodes + 1)
        assert frame["data"][0]["marker"]["color"] == approx(values, rel=1e-3)
        assert ("nothing to mix" in caption) == (not are_neighbours.any())
        if are_neighbours.any():
            gap = abs(values - values[:, None])[are_neighbours].mean()
            stated_gap = 0 if "no longer" in caption else number(caption, "differ by #")
            assert gap == approx(stated_gap, rel=0.05, abs=1e-7)
            if "look alike" in caption:
                assert np.ptp(values) <= 0.05 * graph.n_nodes

    if are_neighbours.any():
        start = np.arange(graph.n_nodes)
        first_gap = abs(start - start[:, None])[are_neighbours].mean()
        assert ("nearly the same" in built.answer) == (np.ptp(values) <= 0.05 * np.ptp(start))
        assert "outlast" not in built.answer or gap <= first_gap + 1e-9
        assert "no less" not in built.answer or gap >= first_gap - 1e-9


def test_on_the_two_circles_one_round_brings_each_odd_node_over_to_its_circle():
    example = read_link("home", {"graph": "circles"})[0]
    (chart,) = build_view("home", example.context()).charts
    rows = chart.tables[0].rows
    is_high_before = np.array([row[1] for row in rows]) > 5
    is_high_after = np.array([row[2] for row in rows]) > 5
    in_first_circle = np.arange(8) < 4
    assert (is_high_before != in_first_circle).sum() == 2
    assert (is_high_after == in_first_circle).all()


def predictions_of_pyg(labelled):
    """Train the same GCN with GCNConv, autograd and SGD. Return its scores and the true classes."""
    data = gcn.to_pyg(gcn.load_graph("karate"))
    rng = np.random.default_rng(0)
    layers = [GCNConv(34, HIDDEN_WIDTH, bias=False).double(), GCNConv(HIDDEN_WIDTH, 4, bias=False).double()]
    for layer in layers:
        layer.lin.weight.data = torch.tensor(glorot(rng, layer.in_channels, layer.out_channels).T)
    optimiser = torch.optim.SGD([layer.lin.weight for layer in layers], lr=LEARNING_RATE)

    def scores():
        return layers[1](layers[0](torch.eye(34).double(), data.edge_index).relu(), data.edge_index)

    for _step in range(N_STEPS):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores()[labelled], data.y[labelled]).backward()
        optimiser.step()
    return scores().detach().numpy(), data.y.numpy()


@checks(Learning)
@pytest.mark.parametrize("labelled", [[0, 5, 31, 33], [0, 33], [16], list(range(0, 34, 3)), list(range(33))])
def test_the_club_is_learnt_as_pyg_learns_it_and_the_answer_counts_the_other_members(labelled):
    scores, classes = predictions_of_pyg(labelled)
    assert Learning.of(gcn.load_graph("karate"), labelled).scores[-1] == approx(scores, abs=1e-6)

    answer = view("home", view="learn", labelled=labelled).answer
    is_right = np.delete(scores.argmax(axis=1) == classes, labelled)
    assert f"puts {is_right.sum()} of the {len(is_right)} other" in answer
    for group in range(4):
        is_missing = group not in classes[labelled]
        assert (f"Group {group + 1}" in answer) == is_missing
        assert not (is_missing and group in scores.argmax(axis=1))


def test_without_any_label_and_with_all_the_answer_says_so():
    assert "nothing to learn from" in view("home", view="learn", labelled=[]).answer
    scores, classes = predictions_of_pyg(list(range(34)))
    n_fitted = (scores.argmax(axis=1) == classes).sum()
    assert f"fits {n_fitted} of the 34" in view("home", view="learn", labelled=list(range(34))).answer


def test_the_groups_draw_apart_in_the_picture():
    (chart,) = view("home", view="learn").charts
    classes = gcn.load_graph("karate").labels

    def distances_between_groups(frame):
        points = np.column_stack([frame["data"][-1]["x"], frame["data"][-1]["y"]])
        centres = np.array([points[classes == group].mean(axis=0) for group in range(4)])
        return np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(4, 1)]

    first, *_others, last = chart.figure["frames"]
    assert (distances_between_groups(last) > 5 * distances_between_groups(first)).all()


def test_a_click_gives_or_takes_a_label_and_a_link_keeps_the_choice():
    scene = read_link("home", {})[0]
    for node, expected in [("2", (0, 2, 5, 31, 33)), ("0", (2, 5, 31, 33)), ("2", (5, 31, 33))]:
        settings = scene.settings.with_changes(toggle_label(scene.settings, {"node": node}))
        scene = replace(scene, settings=settings)
        assert settings.labelled == expected
        assert read_link("home", dict(parse_qsl(link_query(scene))))[0].settings == settings
    assert read_link("home", {"view": "learn", "labelled": ""})[0].settings.labelled == ()


def test_the_opening_view_does_not_wait_for_torch():
    code = (
        "import sys; from gcn_core.lessons.catalogue import build_view;"
        "from gcn_core.state.links import read_link;"
        "print(build_view('home', read_link('home', {})[0].context()).charts, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert printed.strip() == "[Chart('learning')] False"
