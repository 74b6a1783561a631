"""``explain``, against PyG's ``GNNExplainer``: the time for one node, and how well each finds planted motifs.

    python -m benchmarks.explaining

Both explain the same trained module. ``GNNExplainer`` has its defaults, 100 epochs, and learns a mask on the
edges alone, which is its fastest use. It is timed on the whole graph, as PyG's example calls it, and on the
node's own subgraph.
"""

from functools import partial
from statistics import median

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric import seed_everything
from torch_geometric.data import Data
from torch_geometric.datasets import ExplainerDataset
from torch_geometric.datasets.graph_generator import BAGraph
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.nn import GCN
from torch_geometric.utils import k_hop_subgraph, to_undirected

import gcn_core as gcn
from benchmarks.measuring import best_seconds, print_table

_TIMED_NODES = 12
_HOUSE_EDGES = 6
_HOUSE_NODES = 5
_EXPLAINED_HOUSE_NODES = 100

Scores = dict[tuple[int, int], float]


def fit(model: nn.Module, data: Data, steps: int, learning_rate: float) -> None:
    """Train a module on the graph's training nodes, and leave it in evaluation mode."""
    optimiser = torch.optim.Adam(model.parameters(), learning_rate)
    for _step in range(steps):
        optimiser.zero_grad()
        scores = model(data.x, data.edge_index)
        nn.functional.cross_entropy(scores[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    model.eval()


def learn_mask(model: nn.Module, x: Tensor, edge_index: Tensor, node: int) -> Tensor:
    """Return ``GNNExplainer``'s mask on the edges."""
    config = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(model, GNNExplainer(), "model", config, edge_mask_type="object")
    return explainer(x, edge_index, index=node).edge_mask


def learn_mask_on_subgraph(model: nn.Module, data: Data, node: int) -> Tensor:
    """Do the same on the three hops that a GCN of two layers needs, degrees included."""
    nodes, edge_index, [row], _kept = k_hop_subgraph(node, 3, data.edge_index, relabel_nodes=True)
    return learn_mask(model, data.x[nodes], edge_index, int(row))


def random_graph(n: int) -> Data:
    """Return a graph with a mean degree of 10, and random features and labels."""
    edge_index = to_undirected(torch.randint(n, (2, 5 * n)))
    return Data(torch.randn(n, 64), edge_index, y=torch.randint(7, (n,)), train_mask=torch.rand(n) < 0.1)


def timing_row(name: str, data: Data, nodes: list[int]) -> list[str]:
    """Return the median times for these nodes."""
    model = GCN(data.num_features, 16, 2, out_channels=7)
    fit(model, data, steps=30, learning_rate=0.01)
    graph = gcn.from_pyg(data)
    [run] = gcn.train(graph, steps=30, device="cpu")
    times = [
        [best_seconds(partial(gcn.explain, run, graph, graph.ids[node])) for node in nodes],
        [best_seconds(partial(gcn.explain, model, data, node)) for node in nodes],
        [best_seconds(partial(learn_mask, model, data.x, data.edge_index, node), 1) for node in nodes[:3]],
        [best_seconds(partial(learn_mask_on_subgraph, model, data, node), 1) for node in nodes],
    ]
    of_run, of_module, on_whole, on_subgraph = map(median, times)
    ratios = [f"{peer / of_run:.0f}× and {peer / of_module:.0f}×" for peer in (on_whole, on_subgraph)]
    return [name, f"{1000 * of_run:.0f} ms", f"{1000 * of_module:.0f} ms", *ratios]


def time_both() -> None:
    """Print how long one node takes."""
    seed_everything(0)
    cora = gcn.to_pyg(gcn.load_graph("cora"))
    hub = int(cora.edge_index[0].bincount().argmax())
    rows = [
        timing_row("Cora", cora, torch.randint(cora.num_nodes, (_TIMED_NODES,)).tolist()),
        timing_row("Cora's largest hub", cora, [hub]),
        timing_row("20,000 random nodes", random_graph(20_000), [0, 1, 2]),
    ]
    print_table(["Graph", "A Run", "A module", "Faster than on the whole graph", "And on a subgraph"], rows)


def houses(seed: int) -> tuple[Data, nn.Module]:
    """Return BA-Shapes, a scale-free graph with 80 planted houses, and a GCN that tells their parts."""
    seed_everything(seed)
    generated = ExplainerDataset(BAGraph(num_nodes=300, num_edges=5), "house", num_motifs=80)[0]
    n = generated.num_nodes
    data = Data(torch.ones(n, 1), generated.edge_index, y=generated.y, train_mask=torch.rand(n) < 0.8)
    model = GCN(1, 20, 3, out_channels=4, jk="cat", norm="batch_norm")
    fit(model, data, steps=1000, learning_rate=0.01)
    return data, model


def mask_scores(model: nn.Module, data: Data, node: int) -> Scores:
    """Return each undirected edge's larger value in ``GNNExplainer``'s mask."""
    mask = learn_mask(model, data.x, data.edge_index, node)
    scores: Scores = {}
    for ends, value in zip(data.edge_index.T.tolist(), mask.tolist(), strict=True):
        edge = (min(ends), max(ends))
        scores[edge] = max(value, scores.get(edge, 0))
    return scores


def ranks_of_house(scores: Scores, node: int) -> tuple[bool, float]:
    """Return whether the best edge is one of the node's house, and the share of the best six that are."""
    first_node = node - node % _HOUSE_NODES
    house = range(first_node, first_node + _HOUSE_NODES)
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_HOUSE_EDGES]
    is_in_house = [a in house and b in house for a, b in best]
    return is_in_house[0], sum(is_in_house) / _HOUSE_EDGES


def find_motifs() -> None:
    """Print how often each method ranks the edges of a node's house first, over three generated graphs."""
    results: dict[str, list[tuple[bool, float]]] = {"explain": [], "GNNExplainer": []}
    accuracies = []
    for seed in range(3):
        data, model = houses(seed)
        is_right = model(data.x, data.edge_index).argmax(dim=1) == data.y
        accuracies.append(float(is_right[~data.train_mask].float().mean()))
        held_out = (~data.train_mask & (data.y > 0)).nonzero().ravel()
        for node in held_out[:_EXPLAINED_HOUSE_NODES].tolist():
            sizes = {edge: abs(effect) for edge, effect in gcn.explain(model, data, node).edges.items()}
            results["explain"].append(ranks_of_house(sizes, node))
            results["GNNExplainer"].append(ranks_of_house(mask_scores(model, data, node), node))
    print(f"{len(results['explain'])} held-out nodes of houses; test accuracy {np.mean(accuracies):.0%}\n")
    rows = [[name, *(f"{share:.0%}" for share in np.mean(ranks, axis=0))] for name, ranks in results.items()]
    print_table(["Method", "The first edge is the house's", "Share of the first six that are"], rows)


if __name__ == "__main__":
    time_both()
    find_motifs()
