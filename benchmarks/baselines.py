"""The time of label propagation, SGC and Node2Vec against their peers, side by side in one run.

    python -m benchmarks.baselines [--graphs cora pubmed]

Times include normalising the graph, building the model and the final test, and exclude loading the graph.
Both sides have the same settings, and evaluate only at the end. They alternate, and the best round counts.
PyG gets the graph both as an edge list and as a sparse matrix, and the faster of the two counts.

PyG's ``Node2Vec`` needs a compiled extra for its walks, so its peer here is that class's loss and optimiser
in plain PyTorch, with scikit-learn's classifier. It has as many steps and walks as ours, and p = q = 1.
"""

import argparse
import math
import warnings
from collections.abc import Callable
from functools import partial

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.nn import LabelPropagation, SGConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor

from benchmarks.measuring import add_clock_option, print_header, print_row, race
from gcn_core.graphs.datasets import load_built_in, missing_download
from gcn_core.graphs.pyg import to_data
from gcn_core.learning.any_model import train_to_end
from gcn_core.learning.fast.graph_only.node2vec import STEPS_PER_EPOCH, WALK_LENGTH
from gcn_core.learning.fast.graph_only.skip_gram import WINDOW
from gcn_core.learning.setup import BASELINE_RECIPES, Setup
from gcn_core.learning.tasks.task import Task, as_task

TARGET = 2


def accuracy_on_test(scores: Tensor, data: Data) -> float:
    """Return the share of the test nodes whose highest score is that of their class."""
    return float((scores.argmax(dim=1) == data.y)[data.test_mask].float().mean())


def ours(task: Task, setup: Setup, seed: int) -> float:
    """Train as the command line does, and return the test accuracy."""
    [run] = train_to_end(task, setup, [seed], "cpu", curves=False)
    return run.test_accuracy or 0.0


def pyg_label_propagation(data: Data, setup: Setup, sparse: bool) -> float:
    """Run PyG's ``LabelPropagation`` with our Â."""
    edges, weights = gcn_norm(data.edge_index, num_nodes=data.num_nodes)
    model = LabelPropagation(setup.steps, setup.alpha)
    if sparse:
        edges = to_torch_csr_tensor(edges, weights, size=data.num_nodes)
    # Unless it is given weights, it normalises the graph again.
    return accuracy_on_test(model(data.y, edges, data.train_mask, edge_weight=weights), data)


def pyg_sgc(data: Data, setup: Setup, sparse: bool) -> float:
    """Train ``SGConv(cached=True)`` as PyG's example does."""
    x = functional.normalize(data.x, p=1, dim=1)
    edges = to_torch_csr_tensor(data.edge_index, size=data.num_nodes) if sparse else data.edge_index
    model = SGConv(data.num_features, int(data.y.max()) + 1, K=setup.layers, cached=True)
    optimiser = torch.optim.Adam(model.parameters(), lr=setup.learning_rate, weight_decay=setup.weight_decay)
    for _step in range(setup.steps):
        optimiser.zero_grad()
        functional.cross_entropy(model(x, edges)[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    with torch.no_grad():
        return accuracy_on_test(model(x, edges), data)


def plain_node2vec(data: Data, setup: Setup) -> float:
    """Train DeepWalk with the windows, negative samples and loss of PyG's ``Node2Vec``."""
    adjacency = to_torch_csr_tensor(data.edge_index, size=data.num_nodes)
    offsets, neighbours = adjacency.crow_indices(), adjacency.col_indices()
    degrees = offsets.diff()
    starts = degrees.nonzero()[:, 0]
    embedding = torch.nn.Embedding(data.num_nodes, setup.hidden, sparse=True)
    optimiser = torch.optim.SparseAdam(embedding.parameters(), lr=setup.learning_rate)

    def dot_products(walks: Tensor) -> Tensor:
        z = embedding(walks.unfold(1, WINDOW + 1, 1).flatten(0, 1))
        return (z[:, :1] * z[:, 1:]).sum(dim=-1)

    for _step in range(setup.steps):
        walk = [starts[torch.randint(len(starts), (math.ceil(len(starts) / STEPS_PER_EPOCH),))]]
        while len(walk) < WALK_LENGTH:
            choices = (torch.rand(len(walk[0])) * degrees[walk[-1]]).long()
            walk.append(neighbours[offsets[walk[-1]] + choices])
        positive = torch.stack(walk, dim=1)
        negative = torch.randint_like(positive, data.num_nodes)
        optimiser.zero_grad()
        likelihoods = functional.logsigmoid(dot_products(positive)) + functional.logsigmoid(
            -dot_products(negative)
        )
        (-likelihoods.mean()).backward()
        optimiser.step()
    z = embedding.weight.detach()
    classifier = LogisticRegression(max_iter=150).fit(z[data.train_mask], data.y[data.train_mask])
    return float(classifier.score(z[data.test_mask], data.y[data.test_mask]))


#: Each baseline's peers, and the number of rounds.
PEERS: dict[str, tuple[list[Callable[[Data, Setup], float]], int]] = {
    "label-propagation": ([partial(pyg_label_propagation, sparse=sparse) for sparse in (False, True)], 9),
    "sgc": ([partial(pyg_sgc, sparse=sparse) for sparse in (False, True)], 3),
    "node2vec": ([plain_node2vec], 1),
}


def run_peer(peer: Callable[[Data, Setup], float], data: Data, setup: Setup, seed: int) -> float:
    """Run a peer from this seed, and return its test accuracy."""
    torch.manual_seed(seed)
    return peer(data, setup)


def main() -> None:
    """Print a row for each baseline on each graph."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", default=["cora", "pubmed"])
    parser.add_argument("--only", nargs="+", choices=PEERS, default=list(PEERS))
    add_clock_option(parser)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", message="Sparse")
    header = ["Work", "Ours", "Peer", f"Ratio (target {TARGET}×)", "Accuracy: ours, peer"]
    print_header(header)
    for name in arguments.graphs:
        if missing_download(name):
            print(f"Left out {name}: run `gcn-explorer download {missing_download(name)}`.")
            continue
        task = as_task(load_built_in(name))
        data = to_data(task.graph)
        for model in arguments.only:
            setup = BASELINE_RECIPES[model]
            peers, rounds = PEERS[model]
            contenders = [partial(run_peer, peer, data, setup) for peer in peers]
            results = race([partial(ours, task, setup), *contenders], rounds, arguments.clock)
            (seconds, accuracy), *others = results
            peer_seconds, peer_accuracy = min(others)
            times = [f"{seconds:.3g} s", f"{peer_seconds:.3g} s", f"{peer_seconds / seconds:.1f}×"]
            print_row([f"{name}, {model}", *times, f"{100 * accuracy:.1f}, {100 * peer_accuracy:.1f}"])


if __name__ == "__main__":
    main()
