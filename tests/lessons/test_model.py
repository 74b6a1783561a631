"""The Model page: its sentences, its arithmetic, its code, and what is typed into it."""

import json
import math
import re
from dataclasses import replace
from itertools import pairwise
from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from gcn_core import ExplorerError, Graph, load_graph
from gcn_core.cli import main
from gcn_core.export.print_layout import at_frame
from gcn_core.graphs.graph import Role
from gcn_core.graphs.node_data import class_names, with_labels
from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model import sentences
from gcn_core.lessons.model.explanations import explain_cell
from gcn_core.lessons.model.findings import (
    Cell,
    CellArithmetic,
    GradientReach,
    ReluCounts,
    Score,
    UpdateEffect,
    contributing_rows,
)
from gcn_core.lessons.model.stages import BLOCKS, RUN_CODE, STAGE_OF_BLOCK, STAGES
from gcn_core.lessons.model.worked_model import WorkedModel, to_dense
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Scene
from gcn_core.state.tab_state import TabState
from tests.support.dense import checks, number, subject_of
from tests.support.graphs import OPERATORS, features, graphs
from tests.support.sizes import examples
from tests.support.views import view

SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def model_of(graph, **changes):
    return WorkedModel(ViewContext.of(Settings(graph="own").with_changes(changes), graph))


@st.composite
def models(draw):
    """Draw a model on a random graph with some labels, with or without a split of its own."""
    graph = draw(graphs())
    norm, loops = draw(st.sampled_from(OPERATORS))
    label = st.sampled_from(["", "", "a", "b", "c"])
    labels = draw(st.lists(label, min_size=graph.n_nodes, max_size=graph.n_nodes))
    graph = with_labels(replace(graph, features=features(graph, 2)), ["a", *labels[1:]])
    own_split = [Role.TRAIN, Role.TEST] + [Role.UNUSED] * (graph.n_nodes - 2)
    graph = replace(graph, split=draw(st.sampled_from([None, own_split])))
    return model_of(graph, norm=norm, loops=loops, rate=draw(st.sampled_from([0.01, 30])))


def run_in_torch(model, *lines):
    """Run the page's PyTorch code on the model's inputs, and return every tensor by its name."""
    inputs = {
        "A_hat": model.a_hat.toarray(),
        "X": model.graph.inputs.toarray(),
        "W0": model.current_step.w0,
        "W1": model.current_step.w1,
        "y": model.graph.labels,
        "train": model.targets >= 0,
    }
    scope = {name: torch.tensor(value) for name, value in inputs.items()}
    scope |= {"torch": torch, "rate": model.context.settings.rate}
    exec("\n".join(lines), scope)
    return {name: value.detach().numpy() for name, value in scope.items() if torch.is_tensor(value)}


def is_clearly_right(probabilities, label):
    """Return whether a node has a label, and that label is likelier than every other class."""
    return label >= 0 and probabilities[label] > np.delete(probabilities, label).max() + 1e-12


def right_predictions(tensors):
    return np.array([is_clearly_right(p, label) for p, label in zip(tensors["P"], tensors["y"], strict=True)])


def training_score(tensors):
    trains = tensors["train"]
    return f"correct for {right_predictions(tensors)[trains].sum()} of {trains.sum()} training"


def check_answer(answer, tensors, loss_after):
    assert "Backpropagation" in answer
    assert number(answer, "loss (?:from|at) #") == approx(tensors["L"], rel=0.006, abs=1e-9)
    if "gradient of 0" in answer:
        assert abs(tensors["dW0"]).max() + abs(tensors["dW1"]).max() < 1e-12
    else:
        assert number(answer, "at the # training") == tensors["train"].sum()
    if not math.isclose(loss_after, tensors["L"], rel_tol=1e-6, abs_tol=1e-12):
        assert ("lowers" if loss_after < tensors["L"] else "raises") in answer
        assert number(answer, " to #") == approx(loss_after, rel=0.006, abs=1e-9)


def check_loss_caption(caption, tensors):
    trains = tensors["train"]
    labels = tensors["y"]
    is_right = right_predictions(tensors)
    assert number(caption, "L = #") == approx(tensors["L"], rel=0.006, abs=1e-9)
    assert training_score(tensors) in caption

    n_stuck = (trains & ~tensors["AH"].any(axis=1)).sum()
    stated_stuck = number(caption, "# training nodes? ha") if "zeros" in caption else 0
    assert stated_stuck == n_stuck

    is_held_out = ~trains & (labels >= 0)
    held_out_score = f"correct for {is_right[is_held_out].sum()} of {is_held_out.sum()} nodes? whose"
    assert bool(re.search(held_out_score, caption)) == is_held_out.any()


def check_gradient_caption(caption, tensors, dh):
    trains = tensors["train"]
    gets_gradient = dh.any(axis=1)
    is_distant = ~tensors["A_hat"][trains].any(axis=0)
    assert not (gets_gradient & is_distant).any()
    assert number(caption, "reaches #") == gets_gradient.sum()
    stated_unlabelled = number(caption, "includes #") if "includes" in caption else 0
    assert stated_unlabelled == (gets_gradient & ~trains).sum()
    stated_distant = number(caption, "# nodes? gets? no gradient") if "no gradient" in caption else 0
    assert stated_distant == is_distant.sum()


@checks(Score, GradientReach, ReluCounts, UpdateEffect)
@examples(100)
@given(models())
def test_the_code_computes_each_stage_and_the_captions_say_what_it_found(model):
    tensors = run_in_torch(model, *(stage.code for stage in STAGES))
    ours = model.matrices(model.current_step)
    for name in ("AX", "Z0", "H", "AH", "Z1", "P", "dZ1", "dW1", "dH", "dZ0", "dW0"):
        assert tensors[name] == approx(ours[name.lower()], abs=1e-8)
    assert tensors["W0"] == approx(ours["new0"])
    assert tensors["W1"] == approx(ours["new1"])

    captions = sentences.describe_stages(model)
    check_loss_caption(captions["losses"], tensors)
    check_gradient_caption(captions["dh"], tensors, ours["dh"])
    assert f"so {(tensors['H'] == 0).sum()} of the {tensors['H'].size} entries" in captions["h"]
    assert number(captions["dz0"], "in #") == (ours["dh"] != ours["dz0"]).sum()

    loss_after = run_in_torch(
        model,
        STAGES[0].code,
        RUN_CODE.replace("50", "1"),
        "Z = A_hat @ (A_hat @ X @ W0).relu() @ W1",
        "L = torch.nn.functional.cross_entropy(Z[train], y[train])",
    )["L"]
    assert number(captions["new0"], "L = #") == approx(loss_after, rel=0.006, abs=1e-9)
    check_answer(sentences.describe_step(model), tensors, loss_after)
    assert training_score(tensors) in sentences.describe_forward_pass(model)


def test_the_code_of_run_ends_where_run_does():
    model = model_of(load_graph("karate"))
    assert run_in_torch(model, STAGES[0].code, RUN_CODE)["W1"] == approx(model.steps[50].w1)


def evaluate(text):
    """Work out a line of the page's arithmetic as a student would, by turning it into Python."""
    text = re.sub(r"×10([⁻⁰¹²³⁴-⁹]+)", lambda match: "e" + match[1].translate(SUPERSCRIPTS), text)
    text = re.sub(r" from the other \d+", "", text)
    text = text.replace("−", "-").replace("·", "*")
    text = re.sub(r"√(\d+)", r"sqrt(\1)", text)
    text = re.sub(r"ln (\S+)", r"log(\1)", text)
    return eval(text, vars(math).copy())


@checks(CellArithmetic)
@given(models(), st.integers(0, 99), st.integers(0, 99))
def test_a_cells_arithmetic_gives_its_value_from_the_cells_that_are_outlined(model, i, j):
    matrices = {block: to_dense(matrix) for block, matrix in model.matrices(model.current_step).items()}
    computed_blocks = [block for block in BLOCKS if STAGE_OF_BLOCK[block] > 0]
    for block in computed_blocks:
        n_rows, n_columns = matrices[block].shape
        cell = Cell(block, i % n_rows, j % n_columns)
        found = CellArithmetic.of(matrices, cell)
        assert all(STAGE_OF_BLOCK[source.block] < STAGE_OF_BLOCK[block] for source in found.inputs)
        expression, _equals, result = explain_cell(found, model).working.rpartition(" = ")
        if not expression:
            continue
        largest = abs(found.numbers).max()
        if largest < 10:
            assert evaluate(result) == approx(matrices[block][cell.row, cell.column], rel=0.006)
            assert evaluate(expression) == approx(found.value, abs=0.02 * max(1, largest) ** 2)
        is_product = found.numbers.ndim == 2
        if is_product:
            assert found.numbers.prod(axis=1).sum() == approx(found.value, abs=1e-9)
            outlined_values = {matrices[name][row, column] for name, row, column in found.inputs}
            assert set(found.numbers[:, 0]) <= outlined_values


@given(models())
def test_a_node_depends_on_no_features_but_those_that_are_outlined(model):
    x = model.graph.inputs.toarray()
    outlined = contributing_rows(model.a_hat, node=0)["x"]
    x[np.setdiff1d(np.arange(len(x)), outlined)] += 5
    other = WorkedModel(replace(model.context, graph=replace(model.context.graph, features=x)))
    assert other.current_step.p[0] == approx(model.current_step.p[0])


def heatmap(chart, name, frame=0):
    """Return the trace of the matrix with this symbol, as it is in one frame."""
    return next(trace for trace in at_frame(chart.figure, frame)["data"] if trace.get("name") == name)


def test_a_bare_address_opens_the_worked_example_and_a_link_keeps_its_graph():
    example = read_link("model", {})[0]
    built = build_view("model", example.context())
    chart = built.charts[0]
    assert heatmap(chart, "W⁰")["z"] == [[1, -1], [0, 1]]
    assert heatmap(chart, "Z¹")["text"][1] == ["1.5", "0"]
    captions = [frame["caption"] for frame in chart.figure["layout"]["meta"]["frames"]]
    assert "Step 1 of gradient descent lowers the loss from 0.371 to 0.31." in built.answer
    assert "After 50 steps" in captions[-1]
    for scene in (example, Scene("model"), Scene("model", Settings(graph="worked", w0="1,2;3,4", taken=3))):
        query = dict(parse_qsl(link_query(scene)))
        assert read_link("model", query)[0].settings == scene.settings


def test_the_update_shows_the_loss_with_the_new_weights():
    figure = view("model", graph="worked", norm="row").charts[0].figure
    for block, shown in (("dw0", ["loss L", "<b>0.371</b>"]), ("new0", ["new loss", "<b>0.31</b>"])):
        traces = at_frame(figure, STAGE_OF_BLOCK[block])["data"]
        headings = next(trace["text"] for trace in traces if "softmax" in trace.get("text", []))
        assert set(shown) <= set(headings)


def test_the_example_gives_way_to_a_graph_that_was_chosen():
    fresh = TabState().editor
    chosen = TabState().editor
    chosen.choose("karate")
    for editor in (fresh, chosen):
        editor.open_page("model")
    assert (fresh.settings.graph, fresh.settings.norm, chosen.settings.graph) == ("worked", "row", "karate")


def type_into(editor, page, chart_name, symbol, cell, text):
    """Send what the browser sends when a user types over the (row, column) cell of a matrix."""
    row, column = cell
    chart = next(chart for chart in build_view(page, editor.context()).charts if chart.name == chart_name)
    meta = heatmap(chart, symbol)["meta"]
    editor.edit_cell({"also": {}} | meta["edit"] | {"row": meta["rows"][row], "column": column, "text": text})


def test_a_new_class_leaves_the_other_classes_their_weights():
    editor = TabState().editor
    editor.open_page("model")
    type_into(editor, "model", "model", "Y", cell=(0, 0), text="0.5")
    model = WorkedModel(editor.context())
    assert model.graph.classes == ("0", "0.5", "1")
    assert model.current_step.w1[:, [0, 2]].tolist() == [[1, 0], [-1, 1]]


@pytest.mark.parametrize("seed", range(8))
def test_positive_features_do_not_start_with_every_unit_shut(seed):
    graph = replace(load_graph("worked"), features=np.array([[2, 3], [1, 1], [3, 3], [2, 1]]))
    assert WorkedModel(subject_of(graph, ("sym", True), seed=seed)).current_step.h.any()


def test_a_stage_gives_away_no_later_one():
    chart = build_view("model", Scene("model", Settings(graph="worked")).context()).charts[0]
    for frame, is_made in ((STAGE_OF_BLOCK["dh"] - 1, False), (STAGE_OF_BLOCK["dh"], True)):
        colours = {colour for _stop, colour in heatmap(chart, "∂H", frame)["colorscale"]}
        assert (len(colours) > 1) == is_made


def test_what_is_typed_on_one_page_holds_on_the_others():
    editor = TabState().editor
    editor.open_page("model")
    type_into(editor, "model", "model", "X", cell=(1, 0), text="−1/2")
    type_into(editor, "model", "model", "Y", cell=(0, 0), text="new")
    type_into(editor, "message-passing", "inputs", "W", cell=(0, 1), text="4")
    editor.change({"view": "layer"})
    type_into(editor, "matrices", "aggregate", "H", cell=(3, 1), text="7")

    x = [[1, 0], [-0.5, 0], [0, 2], [0, 7]]
    w = [[1, 4], [0, 1]]
    model_chart = build_view("model", editor.context()).charts[0]
    network, aggregate, transform = build_view("matrices", editor.context()).charts
    assert heatmap(model_chart, "X")["z"] == heatmap(aggregate, "H")["z"] == x
    assert heatmap(model_chart, "W⁰")["z"] == heatmap(transform, "W")["z"] == w
    assert class_names(editor.context().graph) == ["new", "0", "", "1"]
    assert len(editor.graphs.names()) == 1
    assert "[−0.5, 0]" in network.json
    for text in ("two", "inf", "1/0", ""):
        with pytest.raises(ExplorerError, match="not a number"):
            type_into(editor, "model", "model", "X", cell=(0, 0), text=text)


def test_a_weight_is_typed_over_the_weights_on_show():
    editor = TabState().editor
    editor.open_page("model")
    editor.change({"taken": 5})
    before = WorkedModel(editor.context()).current_step
    type_into(editor, "model", "model", "W¹", cell=(1, 1), text="2")
    after = WorkedModel(editor.context()).current_step
    assert after.w0 == approx(before.w0, rel=1e-5)
    assert after.w1[1] == approx([before.w1[1, 0], 2], rel=1e-5)


def test_on_cora_it_follows_one_paper_with_a_trained_model():
    model = WorkedModel(ViewContext.of(Settings(graph="cora")))
    graph = model.graph
    is_right = model.current_step.p.argmax(axis=1) == graph.labels
    assert is_right[graph.split == Role.TEST].mean() > 0.78
    one_hop = graph.adjacency[[model.centre]]
    assert set(model.shown["node"]) == set((one_hop + one_hop @ graph.adjacency).indices)
    assert "pretrained" in view("model", graph="cora", centre="35").charts[0].caption


def test_an_overflow_is_put_down_to_its_cause():
    graph = load_graph("worked")
    huge = replace(graph, features=5e307 * graph.inputs)
    assert "very first step" in view("model", huge, norm="sum").answer
    large = replace(graph, features=1e60 * graph.inputs)
    assert "makes the numbers overflow" in view("model", large).answer
    assert "overflow before this step" in view("model", large, taken=5).answer


def test_the_answer_says_why_nothing_is_learned():
    assert "no labels to train on" in view("model", graph="star").answer
    assert "gradient of 0" in view("model", graph="worked", w0="-1,-1;-1,-1").answer


def hint(context):
    return list(PAGES["model"].views["step"].toolbar(context))[-1].text


@pytest.mark.parametrize(
    ("n_nodes", "n_features", "editable", "promise"),
    [
        (4, 2, {"X", "Y", "W⁰", "W¹", "η"}, "You can edit X, Y, W and η"),
        (4, 300, {"X", "Y", "η"}, "You can edit X, Y and η, but W is too large"),
        (51, 2, {"η"}, "X, Y and W cannot be edited"),
    ],
)
def test_the_hint_names_what_can_be_edited(n_nodes, n_features, editable, promise):
    path = Graph.from_edges(pairwise(range(n_nodes)))
    context = model_of(replace(path, features=np.ones((n_nodes, n_features)))).context
    traces = build_view("model", context).charts[0].figure["data"]
    assert {trace["name"] for trace in traces if trace.get("meta", {}).get("edit")} == editable
    assert promise in hint(context)


def text_width(text):
    """Return a number's width in ems, in the page's font."""
    return sum({".": 0.25, "/": 0.35, "√": 0.56}.get(character, 0.5) for character in text)


@pytest.mark.parametrize(
    "name", ["worked", "four-node", "six-node", "circles", "star", "path", "ring", "complete", "bipartite"]
)
def test_numbers_are_legible_and_stand_clear_of_their_neighbours(name):
    traces = view("model", graph=name).charts[0].figure["data"]
    with_numbers = [trace for trace in traces if trace["type"] == "heatmap" and "text" in trace]
    assert {"H", "P", "W⁰", "∂W¹"} <= {trace["name"] for trace in with_numbers}
    for trace in with_numbers:
        size = trace["textfont"]["size"]
        ems = max(text_width(text) for row in trace["text"] for text in row)
        assert size >= 12 and trace["dx"] - size * ems >= 5, trace["name"]


def test_the_command_prints_a_step_that_autograd_confirms(capfd):
    assert main(["step", "karate", "--seed", "3", "--norm", "col", "--no-self-loops", "--json"]) == 0
    printed = json.loads(capfd.readouterr().out)
    graph = load_graph("karate")
    a = torch.tensor((graph.adjacency / graph.degrees).toarray())
    weights = [torch.tensor(w, dtype=torch.double, requires_grad=True) for w in printed["weights"]]
    z = a @ (a @ weights[0]).relu() @ weights[1]
    trains = torch.tensor(graph.split == Role.TRAIN)
    loss = torch.nn.functional.cross_entropy(z[trains], torch.tensor(graph.labels)[trains])
    assert printed["loss"] == approx(loss.item())
    assert printed["nodes"] == list(graph.ids)
    for found, wanted in zip(printed["gradients"], torch.autograd.grad(loss, weights), strict=True):
        assert np.array(found) == approx(wanted.numpy())
    assert main(["step", "four-node"]) == 1
    assert "no labels" in capfd.readouterr().err
