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
    text = task_sentences.describe_recovery(LinkRecovery.of(task, run))
    assert f"Of 23 hidden edges, {back} came back" in text and "only 15 of the edges" in text
    assert number(text, "non-edge #") == pytest.approx(roc_auc_score(labels, scores), abs=1e-3)

    whole = to_networkx(KARATE)
    visible = to_networkx(task.graph)
    for pair in combinations(range(14), 2):
        names = [KARATE.ids[end] for end in pair]
        found = PairScore.of(KARATE, task, z, list(pair))
        text = task_sentences.describe_pair(found, names)
        assert ("saw that" in text) == visible.has_edge(*names)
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
        assert ("rightly" in text[-1]) == ((odds > 0) == task.labels[molecule])


def test_the_views_answer_for_a_pair_and_for_a_molecule():
    assert "Their score is" in words(view("train", view="links", node="0", partner="33"))
    assert [chart.name for chart in view("train", view="molecules", molecule=188).charts] == ["molecule"]


@pytest.mark.parametrize("name", ["links", "molecules"])
def test_another_pages_view_does_not_change_the_model_that_depth_shows(name):
    assert words(view("depth", source="trained", view=name)) == words(view("depth", source="trained"))
