"""The answers of the views of node classification, against the predictions and embeddings themselves."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from gcn_core import load_graph, train
from gcn_core.graphs.splits import AUTOMATIC
from gcn_core.learning.diagnosis.findings import _WORDINGS, Finding
from gcn_core.learning.diagnosis.runs import RunDiagnosis
from gcn_core.learning.live import live_training
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train import answers
from gcn_core.lessons.train.diagnosis_sentences import describe_main_fault
from gcn_core.lessons.train.findings import ClassSeparation, FinalAccuracy, Split
from gcn_core.lessons.train.tasks import task_of
from tests.support.dense import checks, number
from tests.support.graphs import AWKWARD
from tests.support.sizes import examples
from tests.support.views import view, words

KARATE = load_graph("karate")
ROLE_WORDS = {1: "training", 2: "validation", 3: "test"}


@checks(FinalAccuracy)
@pytest.mark.parametrize("highest_role", ROLE_WORDS)
@pytest.mark.parametrize(("recipe", "steps"), [("tutorial", 1), ("tutorial", 4), ("kipf", 60)])
@pytest.mark.parametrize("seed", range(3))
def test_the_result_stands_beside_the_largest_class(highest_role, recipe, steps, seed):
    roles = np.random.default_rng(seed).integers(1, highest_role + 1, KARATE.n_nodes)
    graph = replace(KARATE, split=roles)
    [run] = train(graph, recipe=recipe, steps=steps, device="cpu")
    labels = graph.labels[roles == highest_role]
    right = int((run.probabilities.argmax(axis=1)[roles == highest_role] == labels).sum())
    largest = max(Counter(labels).values())

    split = Split.of(graph, AUTOMATIC)
    text = answers.describe_result(FinalAccuracy.of(run, split), "GCN")
    assert number(text, f"The {ROLE_WORDS[highest_role]} accuracy of “GCN” is #") == approx(
        right / len(labels), abs=1e-3
    )
    assert number(text, "against #") == approx(largest / len(labels), abs=1e-3)
    is_tested = highest_role == 3
    assert ("no test accuracy" in text) == (not is_tested)
    assert ("no better" in text) == (is_tested and right <= largest)
    assert ("learnt to classify" in text) == (is_tested and 4 * (right - largest) >= len(labels) - largest)

    task = answers.describe_task(split)
    assert number(task, "labels? of #") == (roles == 1).sum()
    assert number(task, "tested on #") == len(labels) if is_tested else "No node is left" in task


@checks(ClassSeparation)
@examples(200)
@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=12))
def test_the_classes_are_separated_if_nearest_embeddings_share_them(nodes):
    """The points lie on a small grid, so that many distances tie."""
    table = np.array(nodes)
    text = answers.describe_separation(ClassSeparation.of(table[:, 1:], table[:, 0]))
    labelled = [node for node in nodes if node[0] >= 0]
    agreements = [one[0] == other[0] for one, other in permutations(labelled, 2)]
    assert ("Too few" in text) == (len(set(agreements)) < 2)
    if "Too few" in text:
        return

    share = Fraction(0)
    for i, (label, x, y) in enumerate(labelled):
        others = [((x - u) ** 2 + (y - v) ** 2, c) for c, u, v in labelled[:i] + labelled[i + 1 :]]
        nearest = [c for distance, c in others if distance == min(others)[0]]
        share += Fraction(nearest.count(label), len(nearest) * len(labelled))
    chance = Fraction(sum(agreements), len(agreements))
    assert [number(text, "For #"), number(text, "would be #")] == approx([share, chance], abs=0.006)
    assert number(text, "of the # labelled") == len(labelled)
    progress = (share - chance) / (1 - chance)
    if progress not in (Fraction(1, 5), Fraction(3, 5)):  # Rounding decides on a threshold.
        assert ("mostly have similar" in text) == (progress > 0.6)
        assert ("do not separate" in text) == (progress < 0.2)


@pytest.mark.parametrize("name", ["live", "links", "molecules"])
def test_an_answer_is_the_same_at_every_step_until_the_run_is_over(name):
    """The browser is sent steps before it shows them."""
    context = ViewContext.of(Settings(view=name, steps=4))
    reports = list(live_training(task_of(context), context.settings.setups(), 0, "cpu", report_interval=0))
    *running, final = (build_view("train", replace(context, runs=runs)).answer for runs in reports)
    assert len(running) > 2 and len(set(running)) == 1 and "%" not in running[0]
    assert "against" in final


def test_a_failed_run_leads_with_its_cause_and_gives_the_evidence_below():
    built = view("train", layers=32, steps=101)
    assert built.answer.startswith("This deep model suffers from both") and "largest class" in built.answer
    assert "Try fewer layers" in built.notes[0] and words(built).count("suffers from both") == 1


def test_every_kind_of_fault_has_its_own_verdict():
    faults = [Finding.of(cause, "layer") for cause in _WORDINGS]
    verdicts = {describe_main_fault(RunDiagnosis((fault,))) for fault in faults}
    assert len(verdicts) == len({fault.kind for fault in faults})


def test_several_runs_are_compared_in_the_caption_and_one_is_not_repeated_there():
    assert "%" not in view("train", graph="blocks", size=300).charts[0].caption
    caption = view("train", baselines=True).charts[0].caption
    assert all(f"% ({name}, steps 3)" in caption for name in ("GCN", "MLP", "Sum-GNN"))


@pytest.mark.parametrize("name", ["live", "results", "nodes"])
def test_a_graph_that_cannot_be_learnt_is_answered_with_the_reason(name):
    assert "no labels" in view("train", AWKWARD["no labels"], view=name).answer
    assert "at least two classes" in view("train", AWKWARD["one class"], view=name).answer
