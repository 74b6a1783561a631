"""Each sheet is solved here from its printed numbers alone, by PyG, NetworkX and autograd."""

import json
import re
from fractions import Fraction
from urllib.parse import urlsplit

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from gcn_core import ExplorerError, Graph, load_graph, to_networkx
from gcn_core.cli import main
from gcn_core.export.tasks import iter_progress, run_export
from gcn_core.export.worksheets import export_worksheets
from gcn_core.graphs.editing import Drawing
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.questions.replies import encode_node_set
from gcn_core.state.worksheets import build_worksheet, worksheet_name
from gcn_core.text.expressions import evaluate
from tests.support.files import compiled, words, written
from tests.support.graphs import AWKWARD, graphs
from tests.support.server import ROOT
from tests.support.sizes import examples
from tests.support.tabs import Tab

ADDRESS = "http://127.0.0.1:8501"


def parse_number(latex):
    """Return the value of a number in LaTeX, which must be exact."""
    assert "." not in latex
    with_roots = re.sub(r"\\sqrt\{(\d+)\}", r"√\1", latex)
    return evaluate(re.sub(r"\\t?frac\{(.*?)\}\{(.*)\}", r"(\1)/(\2)", with_roots))


def parse_matrices(latex):
    matrices = []
    for body in re.findall(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", latex):
        rows = [list(map(parse_number, row.split("&"))) for row in body.split(r"\\")]
        matrices.append(np.array(rows))
    return matrices


def typed(matrix):
    """Return a matrix as a student would type it."""
    return "\n".join(" ".join(f"{value:.12f}" for value in row) for row in matrix)


def solution_of(question):
    """Return the formula of the solution's last step."""
    _sentence, formula = question.solve().steps[-1]
    return formula


def assert_is_answer(question, expected, printed):
    assert np.allclose(printed, expected) and judge_reply(question, typed(expected)).is_right, question.prompt
    assert not judge_reply(question, typed(expected + np.eye(*expected.shape))).is_right


def check_worksheet(deck):
    """Solve each problem of a sheet, and return the weights of the last one, with their gradients."""
    graph = deck.scenes[0].own
    questions = {scene.task: scene.task_question() for scene in deck.scenes}
    n = graph.n_nodes
    n_rows = n if n <= 6 else 4

    entries = graph.adjacency.tocoo()
    edge_index = torch.tensor(np.array([entries.col, entries.row])).long()
    edges, weights = gcn_norm(edge_index, torch.tensor(entries.data), n)
    sym = torch.zeros(n, n).double().index_put((edges[1], edges[0]), weights).numpy()
    question = questions["a-hat"]
    assert_is_answer(question, sym[:n_rows], parse_matrices(solution_of(question))[0])

    a = graph.adjacency.toarray()
    a[np.diag_indices(n)] += a.diagonal() == 0
    mean = a / a.sum(axis=1, keepdims=True)
    question = questions["layer"]
    x, w = parse_matrices(question.given)
    assert_is_answer(
        question, np.maximum(mean @ x @ w, 0)[:n_rows], parse_matrices(solution_of(question))[-1]
    )

    question = questions["field"]
    node = question.focus["node"]
    network = to_networkx(graph)
    field = nx.ego_graph(network.reverse() if graph.directed else network, node, 2)
    assert judge_reply(question, encode_node_set(field)).is_right
    assert not judge_reply(question, encode_node_set({*field} - {node})).is_right

    if not graph.directed:
        question = questions["limit-value"]
        values = np.array(re.search(r"\((.*?)\)", question.given)[1].split(","), dtype=float)
        limit = (np.linalg.matrix_power(mean, 2**20) @ values)[graph.ids.index(node)]
        assert parse_number(solution_of(question).split("=")[-1]) == pytest.approx(limit)
        assert judge_reply(question, str(Fraction(limit).limit_denominator(2000))).is_right

    labelled_node = int(deck.scenes[-1].own.labels.argmax())
    return check_descent(questions["descent"], torch.tensor(mean), labelled_node)


def check_descent(question, mean, labelled_node):
    x, *weights = (torch.tensor(matrix, requires_grad=True) for matrix in parse_matrices(question.given))
    first = mean @ x @ weights[0]
    assert (first[mean[labelled_node] > 0].abs() > 1e-9).all(), "ReLU has no slope at 0"
    scores = mean @ first.relu() @ weights[1]
    loss = torch.nn.functional.cross_entropy(scores[labelled_node], torch.tensor(0))
    loss.backward()
    torch.optim.SGD(weights, 0.5).step()
    printed = np.vstack(parse_matrices(solution_of(question)))
    assert_is_answer(question, torch.cat(weights).detach().numpy(), printed)
    assert loss.item() == pytest.approx(np.log(2))
    return weights


@pytest.mark.parametrize("seed", range(0, 40, 5))
def test_generated_sheets_are_right_and_can_be_done_by_hand(seed):
    for offset in range(5):
        deck = build_worksheet(worksheet_name(seed + offset))
        assert all(weight.grad.abs().sum() > 0 for weight in check_worksheet(deck)), "both layers learn"
        solutions = " ".join(
            latex for scene in deck.scenes for _, latex in scene.task_question().solve().steps
        )
        assert max(map(int, re.findall(r"frac\{\d+\}\{(\d+)\}", solutions))) <= 144


@examples(30)
@given(graphs().filter(lambda graph: graph.n_edges), st.integers(0, 999))
def test_a_sheet_on_any_small_graph_is_right(graph, seed):
    check_worksheet(build_worksheet(worksheet_name(seed, Drawing(graph, None))))


def test_the_links_that_were_handed_out_keep_their_problems():
    for name, problems in json.loads((ROOT / "tests" / "saved" / "worksheets.json").read_bytes()).items():
        deck = build_worksheet(name)
        assert deck.scenes[0].own.adjacency.toarray().tolist() == problems["adjacency"]
        given = parse_matrices(deck.scenes[-1].task_question().given)
        assert [matrix.tolist() for matrix in given] == problems["numbers"]
        assert [deck.scenes[2].settings.node, deck.scenes[-1].own.labels.tolist()] == problems["nodes"]


@pytest.mark.parametrize(
    ("task", "reply", "text"),
    [
        ("layer", "1 2\n3 4", "rows should be 3, but you typed 2."),
        ("layer", "1 2\n3 / 4 5 6\n6 7", "in row b should be 2, but you typed 3."),
        ("layer", "1 2; 3 x; 5 6", "“x” in row b is not a number"),
        (
            "a-hat",
            "[[1/2, 1/√6, 0], [1/√6, 1/3, 1/√6], [0, 1/√6, 1/3]]",
            "1 of the 9 entries is wrong, in row c, column 3",
        ),
        ("a-hat", "0 1/√2 0\n1/√2 0 1/√2\n0 1/√2 0", "left out the self-loops"),
        ("a-hat", "1/2 1/6 0\n1/6 1/3 1/6\n0 1/6 1/2", "without a square root"),
        ("a-hat", "0.5 0.4 0\n0.4 0.3 0.4\n0 0.4 0.5", "two correct digits"),
        ("descent", "9 9\n9 9\n9 9\n9", "in row 2 of W¹"),
        ("a-hat", "1/2,1/2,0\n1/3,1/3,1/3\n0,1/2,1/2", "degree of the receiver"),
        (
            "a-hat",
            "0,5 0,41 0\r\n0,41 0,33 0,41\r\n\r\n0\t0,41\t0,5\n",
            "Each edge is divided by the square roots",
        ),
    ],
)
def test_a_matrix_as_students_type_it(task, reply, text):
    scenes = build_worksheet(worksheet_name(0, Drawing(Graph.from_edges(["ab", "bc"]), None))).scenes
    verdict = judge_reply(next(scene for scene in scenes if scene.task == task).task_question(), reply)
    assert text in verdict.feedback and verdict.is_right == reply.startswith("0,5")


@pytest.mark.parametrize("drawing", [None, Drawing(AWKWARD["odd labels"], None)])
def test_each_link_opens_its_problem_which_outlives_a_restart(drawing):
    page = run_export(export_worksheets([3], "html", ADDRESS, drawing, print_only=True))[
        "worksheet-3.html"
    ].decode()
    links = [link.replace("&amp;", "&") for link in re.findall('href="(.*?)"', page)]
    assert len(links) == 5 and "</script" not in page
    for link, scene in zip(links, build_worksheet(worksheet_name(3, drawing)).scenes, strict=True):
        tab = Tab({}, urlsplit(link).query, "home")
        tab.restart()
        assert tab.tab_state.query() == urlsplit(link).query
        assert (tab.tab_state.talk.question().prompt, tab.tab_state.talk.question().given) == (
            scene.task_question().prompt,
            scene.task_question().given,
        )


@pytest.mark.parametrize("name", ["worksheet-", "worksheet-1-eJw", "worksheet-x"])
def test_a_damaged_link_says_so(name):
    tab_state = Tab({}, f"present={name}", "home").tab_state
    assert tab_state.talk is None and "cut short" in tab_state.errors[0]


@pytest.mark.slow
def test_the_command_writes_the_same_sheets_again_and_they_compile(tmp_path, capfd):
    def sheets(*flags):
        assert main(["worksheet", "--out", str(tmp_path), "--format", "latex", *flags]) == 0
        return {name: (tmp_path / name).read_bytes() for name in capfd.readouterr().out.split()}

    several = sheets("--seed", "6", "--variants", "3")
    alone = sheets("--seed", "7")
    assert len(set(several.values())) == 6 and alone.items() <= several.items()
    sheet, solutions = (" ".join(map(words, compiled(tmp_path / name))) for name in alone)
    assert "Solution." not in sheet and solutions.count("Solution.") == 5 and "worksheet-7&scene=5" in sheet


@pytest.mark.slow
def test_a_sheet_with_odd_names_compiles(tmp_path):
    files = run_export(export_worksheets([0], "latex", ADDRESS, Drawing(AWKWARD["odd labels"], None)))
    text = words(compiled(written(files, tmp_path) / "worksheet-0-solutions.tex")[0])
    assert all(name in text for name in ("贾宝玉", "50%", "$x_1$"))


def test_names_that_would_be_cut_alike_become_letters_with_a_key():
    graph = Graph.from_edges([("Department of Physics", "Department of Poetry")])
    page = run_export(export_worksheets([0], "html", ADDRESS, Drawing(graph, None), print_only=True))[
        "worksheet-0.html"
    ].decode()
    assert "a = Department of Physics; b = Department of Poetry" in page.replace("\xa0", " ")
    assert "in the order a, b." in page and "…" not in page


def test_an_edge_goes_round_a_node_in_its_way():
    drawing = Drawing(Graph.from_edges(["ab", "bc", "ac"]), np.array([[0, 0], [100, 0], [200, 0]]))
    page = run_export(export_worksheets([0], "html", ADDRESS, drawing, print_only=True))[
        "worksheet-0.html"
    ].decode()
    bulges = []
    for path in re.findall('"M([^"L]*)"', page):
        y = np.array(path.replace("C", " ").split(), float)[1::2]
        middle_of_curve = (y @ [1, 3, 3, 1]) / 8
        bulges.append(abs(middle_of_curve - y[[0, 3]].mean()))
    bulges.sort()
    assert bulges[:2] == [0, 0] and bulges[2] > 3


def test_what_a_sheet_cannot_use_is_named():
    heavy = Graph.from_edges([("a", "b", 0.3), ("b", "c", 2)], directed=True)
    export = export_worksheets([0], "html", ADDRESS, Drawing(heavy, None), print_only=True)
    text = " ".join(progress.notice for progress in iter_progress(export))
    assert "weights are left out" in text and "limit is left out" in text
    with pytest.raises(ExplorerError, match=r"at most 15 nodes\. This graph's node count is 34"):
        run_export(export_worksheets([0], "html", ADDRESS, Drawing(load_graph("karate"), None)))
    with pytest.raises(ExplorerError, match="address must be like"):
        run_export(export_worksheets([0], "html", "localhost:8501"))
