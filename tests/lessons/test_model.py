"""The Model page: its sentences, its arithmetic, its code, and what is typed into it."""

import json
import math
import re
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from gcn_core import ExplorerError, load_graph
from gcn_core.cli import main
from gcn_core.export.print_layout import at_frame
from gcn_core.graphs.node_data import class_names, with_labels
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model import sentences
from gcn_core.lessons.model.findings import (
    CellArithmetic,
    GradientReach,
    ReluCounts,
    Score,
    contributing_rows,
)
from gcn_core.lessons.model.stages import BLOCKS, RUN_CODE, STAGE_OF_BLOCK, STAGES
from gcn_core.lessons.model.worked_model import WorkedModel, to_dense
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Scene
from gcn_core.state.tab_state import TabState
from tests.lessons.test_views import view
from tests.support.dense import checks, number, subject_of
from tests.support.graphs import OPERATORS, features, graphs


def study_of(graph, **chosen):
    return WorkedModel(ViewContext.of(Settings(graph="own").with_changes(chosen), graph))


@st.composite
def studies(draw):
    graph, (norm, loops) = draw(graphs()), draw(st.sampled_from(OPERATORS))
    labels = draw(
        st.lists(st.sampled_from(["", "", "a", "b", "c"]), min_size=graph.n_nodes, max_size=graph.n_nodes)
    )
    graph = with_labels(replace(graph, features=features(graph, 2)), ["a", *labels[1:]])
    graph = replace(graph, split=draw(st.sampled_from([None, [1, 3] + [0] * (graph.n_nodes - 2)])))
    return study_of(graph, norm=norm, loops=loops, rate=draw(st.sampled_from([0.01, 30])))


def run_in_torch(study, *lines):
    names = {
        "A_hat": study.a_hat.toarray(),
        "X": study.graph.inputs.toarray(),
        "W0": study.current_step.w0,
        "W1": study.current_step.w1,
    }
    names |= {"y": study.graph.labels, "train": study.targets >= 0}
    scope = {name: torch.tensor(value) for name, value in names.items()}
    exec("\n".join(lines), scope := scope | {"torch": torch, "rate": study.context.settings.rate})
    return {name: value.detach().numpy() for name, value in scope.items() if torch.is_tensor(value)}


@checks(Score, GradientReach, ReluCounts)
@settings(max_examples=100)
@given(studies())
def test_the_code_computes_each_stage_and_the_captions_say_what_it_found(study):
    found, said = run_in_torch(study, *(stage.code for stage in STAGES)), sentences.describe_stages(study)
    ours = study.matrices(study.current_step)
    for name in ("AX", "Z0", "H", "AH", "Z1", "P", "dZ1", "dW1", "dH", "dZ0", "dW0"):
        assert found[name] == approx(ours[name.lower()], abs=1e-8)
    assert (found["W0"], found["W1"]) == (approx(ours["new0"]), approx(ours["new1"]))

    trains, labels, p = found["train"], found["y"], found["P"]
    right = np.array(
        [c >= 0 and row[c] > np.delete(row, c).max() + 1e-12 for row, c in zip(p, labels, strict=True)]
    )
    assert number(said["losses"], "L = #") == approx(found["L"], rel=0.006, abs=1e-9)
    assert f"right on {right[trains].sum()} of {trains.sum()} training" in said["losses"]
    shut = (trains & ~found["AH"].any(axis=1)).sum()
    assert shut == (number(said["losses"], "# training nodes? gather") if "zeros" in said["losses"] else 0)
    others = ~trains & (labels >= 0)
    assert (
        bool(re.search(f"Of {others.sum()} label.*guesses {right[others].sum()}", said["losses"]))
        == others.any()
    )
    assert f"here {(found['H'] == 0).sum()} of {found['H'].size} cells" in said["h"]

    gets, distant = ours["dh"].any(axis=1), ~found["A_hat"][trains].any(axis=0)
    assert not (gets & distant).any() and number(said["dz0"], "in #") == (ours["dh"] != ours["dz0"]).sum()
    assert [number(said["dh"], each) for each in ("reaches #", "nodes?, #")] == [
        gets.sum(),
        (gets & ~trains).sum(),
    ]
    assert distant.sum() == (number(said["dh"], r"\. # nodes? sends? to no") if "to no" in said["dh"] else 0)

    after = run_in_torch(
        study,
        STAGES[0].code,
        RUN_CODE.replace("50", "1"),
        "Z = A_hat @ (A_hat @ X @ W0).relu() @ W1",
        "L = torch.nn.functional.cross_entropy(Z[train], y[train])",
    )["L"]
    if not math.isclose(after, found["L"], rel_tol=1e-6, abs_tol=1e-12):
        assert ("falls" if after < found["L"] else "rises") in said["new0"]


def test_the_code_of_run_ends_where_run_does():
    study = study_of(load_graph("karate"))
    assert run_in_torch(study, STAGES[0].code, RUN_CODE)["W1"] == approx(study.steps[50].w1)


def evaluated(text):
    """The arithmetic as a student would do it."""
    text = re.sub(
        r"×10([⁻⁰¹²³⁴-⁹]+)", lambda m: "e" + m[1].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")), text
    )
    text = re.sub(r" from \d+ more", "", text).replace("−", "-").replace("·", "*")
    return eval(re.sub(r"ln (\S+)", r"log(\1)", re.sub(r"√(\d+)", r"sqrt(\1)", text)), vars(math).copy())


@checks(CellArithmetic)
@given(studies(), st.integers(0, 99), st.integers(0, 99))
def test_a_cells_arithmetic_gives_its_value_from_the_cells_that_are_lit(study, i, j):
    matrices = {name: to_dense(each) for name, each in study.matrices(study.current_step).items()}
    for block in (name for name in BLOCKS if STAGE_OF_BLOCK[name]):
        cell = (block, i % matrices[block].shape[0], j % matrices[block].shape[1])
        found = CellArithmetic.of(matrices, cell)
        assert all(STAGE_OF_BLOCK[name] < STAGE_OF_BLOCK[block] for name, *_place in found.inputs)
        working, _equals, result = sentences.describe_cell(found, study)[1].rpartition(" = ")
        if working and abs(found.numbers).max() < 10:
            assert evaluated(result) == approx(matrices[block][cell[1:]], rel=0.006)
            assert evaluated(working) == approx(found.value, abs=0.02 * max(1, abs(found.numbers).max()) ** 2)
        if working and found.numbers.ndim == 2:
            assert found.numbers.prod(axis=1).sum() == approx(found.value, abs=1e-9)
            assert set(found.numbers[:, 0]) <= {matrices[name][r, c] for name, r, c in found.inputs}


@given(studies())
def test_a_node_depends_on_no_features_but_those_that_are_outlined(study):
    x = study.graph.inputs.toarray()
    x[np.setdiff1d(np.arange(len(x)), contributing_rows(study.a_hat, 0)["x"])] += 5
    other = WorkedModel(replace(study.context, graph=replace(study.context.graph, features=x)))
    assert other.current_step.p[0] == approx(study.current_step.p[0])


def cells(chart, frame, name):
    return next(trace for trace in at_frame(chart.figure, frame)["data"] if trace.get("name") == name)


def test_a_bare_address_opens_the_worked_example_and_a_link_keeps_its_graph():
    scene = read_link("model", {})[0]
    chart = build_view("model", scene.context()).charts[0]
    assert cells(chart, 0, "W⁰")["z"] == [[1, -1], [0, 1]] and cells(chart, 0, "Z¹")["text"][1] == [
        "1.5",
        "0",
    ]
    captions = [each["caption"] for each in chart.figure["layout"]["meta"]["frames"]]
    assert "falls from 0.371 to 0.31" in captions[STAGE_OF_BLOCK["new0"]] and "After 50 steps" in captions[-1]
    for each in (scene, Scene("model"), Scene("model", Settings(graph="worked", w0="1,2;3,4", taken=3))):
        assert read_link("model", dict(parse_qsl(link_query(each))))[0].settings == each.settings


def test_the_example_gives_way_to_a_graph_that_was_chosen():
    fresh, chosen = TabState().editor, TabState().editor
    chosen.choose("karate")
    for editor in (fresh, chosen):
        editor.open_page("model")
    assert (fresh.settings.graph, fresh.settings.norm, chosen.settings.graph) == ("worked", "row", "karate")


def type_into(editor, page, chart, name, row, column, text):
    figure = next(each for each in build_view(page, editor.context()).charts if each.name == chart)
    meta = cells(figure, 0, name)["meta"]
    editor.edit_cell({"also": {}} | meta["edit"] | {"row": meta["rows"][row], "column": column, "text": text})


def test_a_new_class_leaves_the_other_classes_their_weights():
    editor = TabState().editor
    editor.open_page("model")
    type_into(editor, "model", "model", "Y", 0, 0, "0.5")
    study = WorkedModel(editor.context())
    assert study.graph.classes == ("0", "0.5", "1") and study.current_step.w1[:, [0, 2]].tolist() == [
        [1, 0],
        [-1, 1],
    ]


@pytest.mark.parametrize("seed", range(8))
def test_positive_features_do_not_start_with_every_unit_shut(seed):
    graph = replace(load_graph("worked"), features=np.array([[2, 3], [1, 1], [3, 3], [2, 1]]))
    assert WorkedModel(subject_of(graph, ("sym", True), seed=seed)).current_step.h.any()


def test_a_stage_gives_away_no_later_one():
    chart = build_view("model", Scene("model", Settings(graph="worked")).context()).charts[0]
    for frame, is_made in ((STAGE_OF_BLOCK["dh"] - 1, False), (STAGE_OF_BLOCK["dh"], True)):
        assert (len({colour for _stop, colour in cells(chart, frame, "∂H")["colorscale"]}) > 1) == is_made


def test_what_is_typed_on_one_page_holds_on_the_others():
    editor = TabState().editor
    editor.open_page("model")
    type_into(editor, "model", "model", "X", 1, 0, "−1/2")
    type_into(editor, "model", "model", "Y", 0, 0, "new")
    type_into(editor, "message-passing", "inputs", "W", 0, 1, "4")
    editor.change({"view": "layer"})
    type_into(editor, "matrices", "aggregate", "H", 3, 1, "7")
    x, w = [[1, 0], [-0.5, 0], [0, 2], [0, 7]], [[1, 4], [0, 1]]
    model, layer = (build_view(page, editor.context()).charts for page in ("model", "matrices"))
    assert [cells(model[0], 0, name)["z"] for name in ("X", "W⁰")] == [x, w]
    assert [cells(layer[1], 0, "H")["z"], cells(layer[2], 0, "W")["z"]] == [x, w]
    assert class_names(editor.context().graph) == ["new", "0", "", "1"] and len(editor.graphs.names()) == 1
    assert "[−0.5, 0]" in layer[0].json
    for text in ("two", "inf", "1/0", ""):
        with pytest.raises(ExplorerError, match="not a number"):
            type_into(editor, "model", "model", "X", 0, 0, text)


def test_a_weight_is_typed_over_the_weights_on_show():
    editor = TabState().editor
    editor.open_page("model")
    editor.change({"taken": 5})
    before = WorkedModel(editor.context()).current_step
    type_into(editor, "model", "model", "W¹", 1, 1, "2")
    after = WorkedModel(editor.context()).current_step
    assert after.w0 == approx(before.w0, rel=1e-5) and after.w1[1] == approx([before.w1[1, 0], 2], rel=1e-5)


def test_on_cora_it_follows_one_paper_with_a_trained_model():
    study = WorkedModel(ViewContext.of(Settings(graph="cora")))
    graph, a = study.graph, study.graph.adjacency
    assert (study.current_step.p.argmax(axis=1) == graph.labels)[graph.split == 3].mean() > 0.78
    assert set(study.shown["node"]) == set((a[[study.centre]] + a[[study.centre]] @ a).indices)
    assert "trained here" in view("model", graph="cora", centre="35").charts[0].caption


def test_a_rate_that_overflows_is_said_to():
    built = view("model", graph="karate", norm="sum", rate=1e6, taken=2000)
    assert built.charts or "overflow" in built.notes[0]
    assert "overflow" in sentences.describe_update(1.0, None)


def test_the_command_prints_a_step_that_autograd_confirms(capfd):
    assert main(["step", "karate", "--seed", "3", "--norm", "col", "--no-self-loops", "--json"]) == 0
    printed, graph = json.loads(capfd.readouterr().out), load_graph("karate")
    a = torch.tensor((graph.adjacency / graph.degrees).toarray())
    weights = [torch.tensor(w, dtype=torch.double, requires_grad=True) for w in printed["weights"]]
    z, trains = a @ (a @ weights[0]).relu() @ weights[1], torch.tensor(graph.split == 1)
    loss = torch.nn.functional.cross_entropy(z[trains], torch.tensor(graph.labels)[trains])
    assert printed["loss"] == approx(loss.item()) and printed["nodes"] == list(graph.ids)
    for found, wanted in zip(printed["gradients"], torch.autograd.grad(loss, weights), strict=True):
        assert np.array(found) == approx(wanted.numpy())
    assert main(["step", "four-node"]) == 1 and "no labels" in capfd.readouterr().err
