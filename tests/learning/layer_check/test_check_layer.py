"""`check_layer` passes right layers, names the mistakes of wrong ones, and shows numbers that hold."""

import doctest
import random
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch_geometric.nn import GCNConv

import gcn_core as gcn
from gcn_core.api import layer_sentences
from gcn_core.learning.layer_check.findings import KINDS, Cause, Remark
from tests.learning.layer_check import zoo
from tests.learning.layer_check.zoo import RIGHT, SWITCHES, WRONG, Base, EdgeList
from tests.support.server import PATIENCE, ROOT

#: These layers take PyG a while to build, or have a mistake for which the check must try every rule.
SLOW = re.compile(
    r"SAGE|GAT|SGConv|Sequential|GCNConv,|softmax over|two hops|KeepsTheFirst|SendsThe|AlwaysDrops|UsesOnly"
)


def zoo_cases(names):
    return [pytest.param(name, marks=[pytest.mark.slow] if SLOW.search(name) else []) for name in names]


def kinds(report):
    return sorted(finding.kind for finding in report.findings)


def only_finding(layer, **options):
    [finding] = gcn.check_layer(layer, **options).findings
    return finding


@pytest.mark.parametrize("name", zoo_cases(RIGHT))
def test_a_right_layer_passes(name):
    report = gcn.check_layer(RIGHT[name])
    assert report.findings == [], str(report)
    assert str(report).startswith("No mistake found")


@pytest.mark.parametrize("name", zoo_cases(WRONG))
def test_a_wrong_layer_gets_exactly_its_findings(name):
    layer, expected = WRONG[name]
    report = gcn.check_layer(layer)
    assert kinds(report) == sorted(expected), str(report)


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "gelu", "log_softmax"])
@pytest.mark.parametrize("name", [name for name in SWITCHES if "unguarded" not in name])
def test_an_activation_hides_no_mistake(name, activation):
    options, expected = SWITCHES[name]
    report = gcn.check_layer(partial(EdgeList, activation=zoo.ACTIVATIONS[activation], **options))
    assert kinds(report) == sorted(expected), str(report)
    assert all(finding.example for finding in report.findings)


@pytest.mark.parametrize(
    ("name", "edges", "expected", "actual"),
    [
        ("no loops", [], [1], [0]),
        ("sum", [(0, 1), (1, 0)], [5.5, 5.5], [11, 11]),
        ("overwritten", [(0, 1), (1, 0)], [5.5, 5.5], [0.5, 5]),
        ("reversed", [(0, 1)], [1, 5 + 0.5**0.5], [0.5 + 10 * 0.5**0.5, 10]),
        (
            "row",  # On two nodes, the mean is the same as the symmetric normalisation.
            [(0, 1), (1, 0), (1, 2), (2, 1)],
            [1 / 2 + 10 / 6**0.5, 101 / 6**0.5 + 10 / 3, 10 / 6**0.5 + 50],
            [5.5, 37, 55],
        ),
    ],
)
def test_the_example_is_the_smallest_and_has_the_numbers_worked_by_hand(name, edges, expected, actual):
    example = only_finding(WRONG[name][0]).example
    assert list(example.graph.edges) == edges
    assert_allclose(example.expected, expected, rtol=1e-5)
    assert_allclose(example.actual, actual, rtol=1e-5)


@pytest.mark.parametrize("activation", ["none", pytest.param("tanh", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["col", "degrees first", "sum, no loops", "reversed, row"])
def test_a_student_gets_the_examples_numbers_from_their_layer_and_from_pyg(name, activation):
    activate = zoo.ACTIVATIONS[activation] or nn.Identity()
    build = partial(EdgeList, activation=activate, bias=False, **SWITCHES[name][0])
    findings = gcn.check_layer(build).findings
    assert findings
    for finding in findings:
        example = finding.example
        theirs, right = build(1, 1), GCNConv(1, 1)
        nn.init.ones_(theirs.lin.weight)
        nn.init.ones_(right.lin.weight)
        x = torch.tensor(example.features).float()[:, None]
        edge_index = torch.tensor(example.graph.edges).long().reshape(-1, 2).T
        with torch.no_grad():
            assert_allclose(example.actual, theirs(x, edge_index)[:, 0], rtol=1e-4)
            assert_allclose(example.expected, activate(right(x, edge_index))[:, 0], rtol=1e-4)


@pytest.mark.parametrize("norm", ["row", "col", "both"])
def test_another_normalisation_is_named(norm):
    assert re.findall("“(.*?)”", only_finding(WRONG[norm][0]).text) == [norm]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Detaches", "get no gradient, so they would never be trained: lin.weight."),
        ("PlainTensor", "would never change them: w."),
        ("PlainList", "layers[0].weight, layers[0].bias"),
        ("NewLinearEachCall", "new weights in every call"),
        ("DetachesItsInput", "back to x"),
        ("ForgetsItsWeights", "shape (7, 3), but it returned (7, 5)"),
        ("ReturnsNothing", "NoneType"),
        ("WrongWidth", "of zoo.py: return torch.zeros_like(x).index_add("),
        ("SkipsSuperInit", "of zoo.py: self.lin = nn.Linear(n_in, n_out)"),
        ("MatrixTooSmall", "one is isolated"),
        ("Doubles", "the constant 2."),
        ("relu before W", "before it multiplies by W"),
        ("ActivatesItsInput", "before it combines the neighbours"),
    ],
)
def test_the_text_gives_the_evidence(name, words):
    assert words in only_finding(WRONG[name][0]).text


def finding_of_kind(name, kind):
    [finding] = [each for each in gcn.check_layer(WRONG[name][0]).findings if each.kind == kind]
    return finding


@pytest.mark.parametrize(
    ("name", "n_nodes", "expected", "actual"),
    [
        ("relu before W", 1, [0], [-6]),
        ("tanh before W", 1, [np.tanh(-6)], [-2 * np.tanh(3)]),
        ("relu before and after W", 1, [6], [0]),
        ("ActivatesASumBeforeW", 2, [0, 0], [0, -6]),
        ("SumsItsTanh", 2, [np.tanh(1)] * 2, [np.tanh(3) - np.tanh(1)] * 2),
    ],
)
def test_an_early_activation_is_shown_with_numbers_worked_by_hand(name, n_nodes, expected, actual):
    example = finding_of_kind(name, zoo.EARLY).example
    assert example.graph.n_nodes == n_nodes
    assert_allclose(example.expected, expected, atol=1e-5)
    assert_allclose(example.actual, actual, atol=1e-5)


def test_an_example_shows_its_own_mistake_and_not_only_the_others():
    example = finding_of_kind("MeanOfActivatedNeighbours", zoo.EARLY).example
    adjacency = example.graph.adjacency
    with_activation_last = np.maximum(adjacency @ example.features / adjacency.sum(axis=1), 0)
    assert not np.allclose(example.actual, with_activation_last)


@pytest.mark.parametrize(("name", "factor"), [("HalvesTheInverseDegree", 0.25), ("HalvesTheMean", 0.5)])
def test_a_factor_is_named_beside_another_rule(name, factor):
    finding = finding_of_kind(name, zoo.FACTOR)
    assert f"the constant {factor}." in finding.text
    assert_allclose(finding.example.actual, factor * finding.example.expected)


@pytest.mark.parametrize("name", ["two matrices", "MLP"])
def test_a_layer_with_several_matrices_is_not_said_to_be_a_gcn(name):
    report = gcn.check_layer(RIGHT[name])
    assert any("several weight matrices" in note for note in report.notes)
    assert "computes σ(ÂXW)" not in str(report)


def test_with_names_that_say_nothing_the_call_is_the_one_that_works_or_the_default():
    assert "layer(x, adj)" in " ".join(str(gcn.check_layer(zoo.NamesSayNothing)).split())
    report = gcn.check_layer(zoo.NamesSayNothingAndFails)
    assert "layer(x, edge_index)" in str(report) and "forward=" in report.notes[0]


@pytest.mark.parametrize("file", ["/tmp/ipykernel_12/3141592653.py", "<ipython-input-3-ab12>"])
def test_a_line_in_a_notebook_is_given_by_its_cell(file):
    namespace = {"Base": Base}
    exec(compile("class Fails(Base):\n    def forward(self, x, adj): 1 / 0", file, "exec"), namespace)
    assert "In line 2 of its cell" in only_finding(namespace["Fails"]).text


def test_an_exception_inside_pyg_shows_the_users_line():
    class Broadcasts(zoo.Tutorial):
        def message(self, x_j, norm):
            return norm * x_j

    class ForgetsAnArgument(zoo.Tutorial):
        def forward(self, x, edge_index):
            return self.propagate(edge_index, x=x)

    assert only_finding(Broadcasts).text.endswith("return norm * x_j")
    assert only_finding(ForgetsAnArgument).text.endswith("return self.propagate(edge_index, x=x)")


def test_a_layer_that_expects_a_hat_passes_on_that_condition_only():
    report = gcn.check_layer(zoo.Pygcn)
    assert "provided that the layer is given Â" in str(report) and "raw_adjacency=True" in report.notes[0]
    assert kinds(gcn.check_layer(zoo.Pygcn, raw_adjacency=True)) == ["no-self-loops", "not-normalised"]


def test_a_layer_that_expects_a_hat_is_told_only_its_other_mistake():
    class Frozen(zoo.Pygcn):
        def __init__(self, n_in, n_out):
            super().__init__(n_in, n_out)
            self.requires_grad_(False)

    assert only_finding(Frozen).kind == "no-gradient"


def test_a_bias_before_the_aggregation_is_a_note_and_one_after_it_is_nothing():
    [note] = gcn.check_layer(zoo.Tutorial).notes
    assert "lin.bias" in note and "Â(XW + b)" in note
    assert gcn.check_layer(GCNConv).notes == []


def test_forward_calls_a_layer_with_any_other_signature():
    class NeedsDegrees(Base):
        def forward(self, x, edge_index, degrees):
            scale = degrees.rsqrt()[:, None]
            return scale * ((zoo.dense(edge_index, x) + torch.eye(len(x))) @ (scale * self.lin(x)))

    def call(layer, data):
        return layer(data.x, data.edge_index, 1 + zoo.dense(data.edge_index, data.x).sum(dim=1))

    with pytest.raises(gcn.ExplorerError, match="needs “degrees”"):
        gcn.check_layer(NeedsDegrees)
    assert gcn.check_layer(NeedsDegrees, forward=call).findings == []


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        (GCNConv(2, 2), "Give the layer's class"),
        ("GCNConv", "Give the layer's class"),
        (lambda n_in, n_out, dropout: None, "dropout"),
        (lambda n_in, n_out: torch.relu, "must be a torch.nn.Module"),
    ],
)
def test_what_is_no_layer_class_is_refused(layer, words):
    with pytest.raises(gcn.ExplorerError, match=words):
        gcn.check_layer(layer)


@pytest.mark.parametrize("name", ["NewLinearEachCall", "WrongWidth"])
def test_the_callers_state_is_left_as_it_was(name):
    def state():
        generators = (torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate())
        return generators, torch.get_deterministic_debug_mode(), torch.is_grad_enabled()

    with torch.no_grad():
        before = state()
        gcn.check_layer(WRONG[name][0])
        assert state() == before


def test_it_works_in_inference_mode_and_hides_what_the_layer_prints(capsys):
    with torch.inference_mode():
        assert gcn.check_layer(zoo.WithDropout).findings == []
    assert capsys.readouterr().out == ""


def test_a_report_has_a_short_repr_and_a_picture_of_each_example():
    report = gcn.check_layer(WRONG["sum, no loops"][0])
    assert repr(report) == "LayerReport(EdgeList, findings=['not-normalised', 'no-self-loops'], notes=0)"
    charts = report._as_view().charts
    assert list(charts) == ["not-normalised", "no-self-loops"]
    texts = [text for trace in charts["not-normalised"].figure["data"] for text in trace.get("text", [])]
    assert "44.57" in texts and "<b>✗ 101</b>" in texts
    assert "without normalising them" in report._repr_html_()


def test_every_cause_and_remark_has_a_sentence_and_every_kind_is_in_the_zoo_and_the_manual():
    assert set(layer_sentences._MISTAKES) == set(KINDS) == set(Cause)
    assert set(layer_sentences._REMARKS) == set(Remark)
    assert set().union(*(expected for _layer, expected in WRONG.values())) == set(KINDS.values())
    page = (ROOT / "docs" / "check-a-layer.md").read_text(encoding="utf-8")
    table = page.partition("## Kinds of finding")[2]
    assert set(re.findall(r"(?m)^\| `([a-z-]+)` \|", table)) == set(KINDS.values())


def test_the_manuals_session():
    page = (ROOT / "docs" / "check-a-layer.md").read_text(encoding="utf-8")
    source = re.search(r"```pycon\n(.*?)```", page, re.S)[1].replace("\n\n", "\n<BLANKLINE>\n")
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(source, {}, "manual", None, 0))
    assert outcome.attempted and not outcome.failed


@pytest.mark.slow
def test_the_package_still_loads_without_torch():
    program = "import sys, gcn_core.api.layer_report; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True, timeout=PATIENCE)
