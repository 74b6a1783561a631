"""What is said of links and molecules, against the embeddings themselves."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from gcn_core import to_networkx
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Role
from gcn_core.learning.fast.trainer import layer_outputs
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.train import task_sentences
from gcn_core.lessons.train.findings import LinkRecovery, MoleculeTrace, PairScore
from gcn_core.lessons.train.molecules import trace_molecule
from tests.learning.test_tasks import KARATE, train_task
from tests.support.dense import checks, number
from tests.support.views import view, words


@checks(LinkRecovery, PairScore)
@pytest.mark.parametrize("seed", range(3))
def test_which_edges_came_back_and_what_a_pair_scores(seed):
    task = Links.from_graph(KARATE, 0.3, seed)
    run = train_task(task, "links", steps=30)
    z = layer_outputs(task, run)[-1].astype(float)
    back = 0
    for role in (Role.VALIDATION, Role.TEST):
        pairs = task.pairs[task.items(role)]
        labels = task.labels[task.items(role)]
        scores = (z @ z.T)[tuple(pairs.T)]
        back += labels[np.argsort(-scores)[: len(scores) // 2]].sum()
    recovery = LinkRecovery.of(task, run)
    text = task_sentences.describe_recovery(recovery)
    assert f"Of the 23 hidden edges, the model finds {back}," in text and "only 15 of the edges" in text
    assert "23 of the 78 edges are hidden" in task_sentences.describe_link_task(task)

    whole = to_networkx(KARATE)
    visible = to_networkx(task.graph)
    common = [len(nx.common_neighbors(visible, KARATE.ids[i], KARATE.ids[j])) for i, j in pairs]
    auc = roc_auc_score(labels, scores)
    baseline = roc_auc_score(labels, common)
    answer = task_sentences.describe_link_result(recovery)
    assert [number(answer, "is #"), number(answer, "against #")] == pytest.approx([auc, baseline], abs=1e-3)
    assert ("does so better" in answer) == (auc >= 0.6 and auc > baseline + 1e-6)
    assert ("not reliably" in answer) == (auc < 0.6)

    for pair in combinations(range(14), 2):
        names = [KARATE.ids[end] for end in pair]
        found = PairScore.of(KARATE, task, z, list(pair))
        text = task_sentences.describe_pair(found, names)
        assert ("the model saw" in text) == visible.has_edge(*names)
        assert ("not joined" in text) == (not whole.has_edge(*names))
        assert number(text, "have #") == len(nx.common_neighbors(visible, *names))
        assert number(text, "p = #") == pytest.approx(expit(z[pair[0]] @ z[pair[1]]), abs=0.01)


@checks(MoleculeTrace)
@pytest.mark.filterwarnings("ignore:The hashes produced")
@pytest.mark.parametrize("pooling", ["sum", "mean"])
def test_a_molecule_on_its_way(pooling):
    task = Molecules.from_collection(mutag())
    run = train_task(task, "molecules", pooling=pooling)
    for molecule in (0, 1, 100, 187):
        found = trace_molecule(task, run, molecule)
        graph = mutag().member(molecule)
        assert_allclose(found.pooled, getattr(np, pooling)(found.layers[-1], axis=0))
        odds = found.votes.sum() + np.diff(run.weights["head.bias"].ravel())[0]
        assert found.probabilities[1] == pytest.approx(expit(odds), abs=1e-3)
        network = to_networkx(graph)
        text = task_sentences.describe_trace(found, pooling)
        elements = graph.inputs.toarray().argmax(axis=1)
        nx.set_node_attributes(network, dict(zip(graph.ids, elements, strict=True)), "element")
        hashes = nx.weisfeiler_lehman_subgraph_hashes(network, node_attr="element", iterations=3).values()
        colours = [len(set(round_hashes)) for round_hashes in zip(*hashes, strict=True)]
        rows = [number(caption, "have #") for caption in text[1:4]]
        x = graph.inputs.toarray()
        assert rows[0] == len(np.unique(x + graph.adjacency @ x, axis=0)) and rows == sorted(rows)
        assert (np.array(rows) <= colours).all(), "no layer is finer than refinement"
        assert f"{(elements == 0).sum()} C" in text[0]
        answer = task_sentences.describe_molecule_prediction(found, molecule + 1)
        assert ("correctly" in answer) == ((odds > 0) == task.labels[molecule])
        assert number(answer, "probability #") == pytest.approx(expit(abs(odds)), abs=0.006)
        assert number(answer, "its # atoms") == graph.n_nodes


@pytest.mark.parametrize(("fold", "steps"), [(0, 1), (3, 1), (0, 60), (5, 60)])
def test_the_molecules_are_said_to_be_recognised_only_if_the_larger_class_is_beaten(fold, steps):
    task = Molecules.from_collection(mutag(), fold)
    run = train_task(task, "molecules", steps=steps)
    is_tested = task.split == Role.TEST
    labels = task.labels[is_tested]
    right = (run.probabilities.argmax(axis=1)[is_tested] == labels).sum()
    larger = np.bincount(labels).max()
    answer = task_sentences.describe_test_result(task, run)
    assert f"right on {right} of {len(labels)} test molecules, against {larger} for" in answer
    assert ("no better" in answer) == (right <= larger)


def test_the_views_answer_for_a_pair_and_for_a_molecule():
    assert "Their score is" in words(view("train", view="links", node="0", partner="33"))
    assert [chart.name for chart in view("train", view="molecules", molecule=188).charts] == ["molecule"]


@pytest.mark.parametrize("name", ["links", "molecules"])
def test_another_pages_view_does_not_change_the_model_that_depth_shows(name):
    assert words(view("depth", source="trained", view=name)) == words(view("depth", source="trained"))
