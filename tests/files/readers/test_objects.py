"""PyG and NetworkX objects get the checks and the notices that files get."""

import re
import subprocess
import sys
import warnings

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch_geometric.transforms as T
from torch import tensor
from torch_geometric import EdgeIndex
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.datasets import KarateClub
from torch_geometric.io import read_planetoid_data
from torch_geometric.utils import to_networkx

import gcn_core as gcn
from gcn_core.graphs.node_data import class_names
from tests.files.readers.reading import summarise

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")

PATH = tensor([[0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2]])
X = torch.arange(8.0).view(4, 2)
Y = tensor([0, 0, 1, 1])
WEIGHTS = tensor([5.0, 5, 1, 1, 2, 2])
PLAIN = "0~1 | 1~2 | 2~3"
WEIGHTED = "0~1=5 | 1~2 | 2~3=2"
ARROWS = tensor([[0, 0, 2], [1, 2, 3]])
NAN = float("nan")


def path_with(**attributes):
    return Data(**{"x": X, "edge_index": PATH} | attributes)


def convert(given, **options):
    """Return the graph, and its warnings as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        graph = (gcn.from_networkx if isinstance(given, nx.Graph) else gcn.from_pyg)(given, **options)
    return graph, " ".join(str(warning.message) for warning in caught)


def assert_notice(said, expected):
    assert re.search(expected, said) if expected else not said, said


def sparse_arrows(layout):
    return T.ToSparseTensor(layout=layout)(path_with(edge_index=ARROWS, edge_weight=tensor([2.0, 3, 4])))


@pytest.mark.parametrize(
    ("make", "edges", "notice"),
    [
        (lambda: path_with(edge_weight=WEIGHTS), WEIGHTED, ""),
        (lambda: path_with(edge_weight=WEIGHTS[:, None].bfloat16().requires_grad_()), WEIGHTED, ""),
        (
            lambda: path_with(edge_attr=WEIGHTS),
            WEIGHTED,
            'came from “edge_attr”.*ignored instead .weight="none"',
        ),
        (lambda: path_with(edge_attr=WEIGHTS[:, None].long()), WEIGHTED, "came from “edge_attr”"),
        (lambda: path_with(weight=WEIGHTS), WEIGHTED, "came from “weight”"),
        (lambda: path_with(edge_weight=WEIGHTS, edge_attr=WEIGHTS + 1), WEIGHTED, "“edge_attr” was left"),
        (lambda: path_with(edge_attr=torch.ones(6, 3)), PLAIN, "“edge_attr” was left out"),
        (lambda: path_with(edge_attr=WEIGHTS - 1), PLAIN, "“edge_attr” was left out"),
        (lambda: path_with(edge_weight=WEIGHTS - 1), "0~1=4 | 2~3", "2 edges of weight 0"),
        (lambda: path_with(edge_index=torch.cat([PATH, PATH[:, :2]], 1)), PLAIN, "Merged 2 repeated"),
        (lambda: path_with(edge_index=PATH.int()), PLAIN, ""),
        (lambda: path_with(edge_index=PATH.numpy(), x=X.tolist()), PLAIN, ""),
        (lambda: path_with(edge_index=EdgeIndex(PATH)), PLAIN, ""),
        (lambda: path_with(edge_index=torch.empty(0)), "0 | 1 | 2 | 3", ""),
        (lambda: Data(edge_index=PATH, num_nodes=5), f"{PLAIN} | 4", ""),
        (lambda: Data(edge_index=PATH, y=tensor([0, 1, 0, 1, 1])), f"{PLAIN} | 4", ""),
        (lambda: T.ToSparseTensor()(path_with()), PLAIN, ""),
        (lambda: sparse_arrows(torch.sparse_csr), "0>1=2 | 0>2=3 | 2>3=4", ""),
        (lambda: sparse_arrows(torch.sparse_coo), "0>1=2 | 0>2=3 | 2>3=4", ""),
        (lambda: Data(edge_index=sparse_arrows(torch.sparse_coo).adj_t), "0>1=2 | 0>2=3 | 2>3=4", ""),
        (lambda: Data(adj=tensor([[0, 2], [0, 0]])), "0>1=2", ""),
        (lambda: Data(adj=sp.csr_array([[0, 2], [0, 0]])), "0>1=2", ""),
        (lambda: Batch.from_data_list([path_with()]), PLAIN, ""),
        (lambda: path_with(pos=X, note="x", extra=object()), PLAIN, "“pos”, “note”, “extra” were left out"),
    ],
)
def test_the_edges_of_a_data_object(make, edges, notice):
    graph, said = convert(make())
    assert summarise(graph) == edges
    assert_notice(said, notice)


@pytest.mark.parametrize("x", [X.half(), X.bfloat16(), X.double(), X.long(), X.to_sparse(), X.view(4, 2, 1)])
def test_features_of_any_type(x):
    assert gcn.from_pyg(path_with(x=x)).features.toarray().tolist() == X.tolist()


@pytest.mark.parametrize(
    ("y", "classes", "notice"),
    [
        ([-1, -1, 1, 1], ["-1", "-1", "1", "1"], ""),
        ([[0], [NAN], [1], [1]], ["0", "", "1", "1"], "“nan”, which was read as no label"),
        ([0, -1, 1, 1], ["0", "", "1", "1"], "label “-1”"),
        ([0, -100, 1, -100], ["0", "", "1", ""], "2 nodes have the label “-100”"),
        ([[1, 0], [0, 1], [0, 0], [1, 0]], ["0", "1", "", "0"], ""),
        ([[1, 0], [NAN, NAN], [0, 1], [1, 0]], ["0", "", "1", "0"], ""),
        ([[0, 0, 1, 1]], ["0", "0", "1", "1"], ""),
        ([True, False, True, True], ["1", "0", "1", "1"], ""),
        ([1999, 2001, 2001, 10**9], ["1999", "2001", "2001", "1000000000"], ""),
        ([0.5, 1.5, 1, 2], [""] * 4, "one class for each node"),
        ([[1, 1], [0, 1], [0, 0], [1, 0]], [""] * 4, "one class for each node"),
        ([1], [""] * 4, "one class for each node"),
    ],
)
def test_the_labels_of_a_data_object(y, classes, notice):
    graph, said = convert(path_with(y=tensor(y)))
    assert class_names(graph) == classes
    assert_notice(said, notice)


def test_class_numbers_stay_as_they_are_when_one_is_unused():
    graph = gcn.from_pyg(path_with(y=tensor([1, 3, 3, 1])))
    assert graph.labels.tolist() == [1, 3, 3, 1] and graph.classes == ("0", "1", "2", "3")


def test_weights_that_differ_by_rounding_alone_are_undirected():
    assert not gcn.from_pyg(path_with(edge_weight=WEIGHTS + tensor([0, 0, 2e-7, 0, 0, 0]))).directed
    assert gcn.from_pyg(path_with(edge_weight=WEIGHTS + tensor([0, 0, 1e-3, 0, 0, 0]))).directed


def test_minus_one_comes_back_as_the_lower_class():
    assert gcn.to_pyg(gcn.from_pyg(path_with(y=tensor([-1, -1, 1, 1])))).y.tolist() == [0, 0, 1, 1]


def test_x_and_y_come_first_unless_others_are_chosen():
    data = path_with(y=Y, label=1 - Y, feat=X + 1)
    graph, said = convert(data)
    assert graph.labels.tolist() == Y.tolist() and graph.features.sum() == 28 and "“label”, “feat”" in said
    graph, said = convert(data, label="label", features="feat")
    assert graph.labels.tolist() == (1 - Y).tolist() and graph.features.sum() == 36 and "“x”, “y”" in said


def mask(*rows):
    return tensor(rows).bool()


@pytest.mark.parametrize(
    ("split", "roles", "notice"),
    [
        ({"train_idx": tensor([0, 2]), "test_idx": tensor([1, 3])}, [1, 3, 1, 3], ""),
        ({"idx_train": [0, 1], "valid_idx": np.array([[2], [3]])}, [1, 1, 2, 2], ""),
        ({"split_idx": {"train": tensor([3]), "valid": tensor([0])}}, [2, 0, 0, 1], ""),
        ({"split": ["train", "val", "test", "test"]}, [1, 2, 3, 3], ""),
        ({"train_mask": tensor([0, 2])}, [1, 0, 1, 0], ""),
        ({"train_mask": tensor([1, 0, 1, 0], dtype=torch.uint8)}, [1, 0, 1, 0], ""),
        ({"train_mask": mask([1], [0], [1], [0])}, [1, 0, 1, 0], ""),
        (
            {"train_mask": mask([1, 0], [0, 1], [1, 0], [0, 0]), "test_mask": mask(0, 0, 0, 1)},
            [1, 0, 1, 3],
            "2 stored splits; the first",
        ),
        ({"train_mask": mask(1, 1, 1, 0), "test_mask": mask(0, 0, 1, 1)}, [1, 1, 3, 3], "overlap in 1 node"),
    ],
)
def test_the_split_of_a_data_object(split, roles, notice):
    graph, said = convert(path_with(y=Y, **split))
    assert graph.split.tolist() == roles
    assert_notice(said, notice)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: path_with(edge_index=PATH.t()), r"shape \(6, 2\).*edge_index\.t\(\)"),
        (lambda: path_with(edge_index=PATH + 1), "names node 4, but x has 4 rows"),
        (lambda: path_with(edge_index=PATH - 1), "from 0 up"),
        (lambda: path_with(edge_index=PATH / 2), "whole numbers"),
        (lambda: Data(edge_index=PATH * 10**9), "limit"),
        (lambda: Data(x=X), "no edge_index"),
        (lambda: Data(adj_t=torch.ones(2, 3)), "square"),
        (lambda: path_with(num_nodes=5), r"x \(4×2\).*5 nodes"),
        (lambda: path_with(y=tensor([0, 1, 0])), r"y \(3\).*4 nodes"),
        (lambda: path_with(x=X.log()), "node 0 is not a finite"),
        (lambda: path_with(x=X.to("meta")), "meta"),
        (lambda: path_with(edge_weight=WEIGHTS[:3]), "each of the 6 edges"),
        (lambda: path_with(edge_weight=-WEIGHTS), 'negative="abs"'),
        (lambda: path_with(train_mask=mask(1, 0, 1)), "neither a mask of 4 nodes"),
        (lambda: path_with(train_idx=tensor([4])), "neither a mask of 4 nodes"),
        (KarateClub, r"dataset\[0\]"),
        (lambda: Batch.from_data_list([path_with()] * 2), r"batch\[0\]"),
        (HeteroData, "to_homogeneous"),
        (lambda: PATH, "not Tensor"),
    ],
)
def test_a_refusal_says_what_to_pass(make, message):
    with pytest.raises(gcn.ExplorerError, match=message):
        gcn.from_pyg(make())


def test_options_replace_the_guesses():
    assert summarise(convert(path_with(edge_weight=-WEIGHTS), negative="abs")[0]) == WEIGHTED
    assert summarise(convert(path_with(edge_attr=WEIGHTS), weight="none")[0]) == PLAIN
    assert summarise(convert(path_with(km=WEIGHTS), weight="km")[0]) == WEIGHTED
    assert summarise(convert(path_with(edge_index=ARROWS), directed=False)[0]) == "0~1 | 0~2 | 2~3"
    with pytest.raises(gcn.ExplorerError, match="source_column"):
        gcn.from_pyg(path_with(), colour="red")


def test_the_source_column_can_be_chosen_from_python(tmp_path):
    (tmp_path / "e.csv").write_text("a,b,c\nx,y,z\n")
    with pytest.warns(UserWarning, match="left out"):
        graph = gcn.load_graph(tmp_path / "e.csv", source_column="c", target="a", directed=True)
    assert summarise(graph) == "z>x"


@pytest.mark.parametrize("x", [X, X[:, :1], X[:, 0], X[:, 0].long()])
def test_networkx_keeps_what_pyg_gave_it(x):
    data = path_with(x=x, y=Y, train_mask=mask([1, 0], [0, 1], [1, 0], [0, 1]), edge_attr=WEIGHTS[:, None])
    network = to_networkx(data, ["x", "y", "train_mask"], ["edge_attr"], to_undirected=True)
    graph, said = convert(network)
    assert summarise(graph) == WEIGHTED and graph.features.toarray().tolist() == x.view(4, -1).tolist()
    assert graph.labels.tolist() == Y.tolist() and graph.split.tolist() == [1, 0, 1, 0]
    assert "stored splits" in said and "edge_attr" in said


def test_networkx_attributes_may_be_arrays_and_tensors():
    network = nx.path_graph("abc")
    for i, node in enumerate("abc"):
        network.nodes[node].update(
            embedding=np.array([i, 1.0]), y=torch.eye(2)[i % 2], test_mask=np.bool_(i == 1), label=f"n{i}"
        )
    network.edges["a", "b"]["weight"] = tensor(2.0)
    network.edges["b", "c"]["weight"] = np.array([3])
    graph, said = convert(network)
    assert summarise(graph) == "a~b=2 | b~c=3" and graph.features.toarray().tolist() == [
        [0, 1],
        [1, 1],
        [2, 1],
    ]
    assert class_names(graph) == ["0", "1", "0"] and graph.split.tolist() == [0, 3, 0]
    assert "“label” is kept" in said


def test_networkx_drops_nothing_in_silence():
    network = nx.MultiGraph([(0, 1, {"tags": {"a"}}), (0, 1, {"vector": [1, 2]})], year=2020)
    network.nodes[0].update(ragged=[1, 2], pos=(0, 1), record={"a": 1})
    network.nodes[1].update(ragged=[1], pos=(1, 1))
    graph, said = convert(network)
    assert graph.features is None
    for word in ("tags", "vector", "year", "ragged", "pos", "record", "Merged 1"):
        assert word in said
    with pytest.raises(gcn.ExplorerError, match="not Data"):
        gcn.from_networkx(path_with())


@pytest.mark.parametrize("split", [None, (50, 0, 50)])
def test_a_result_can_be_checked_with_the_split_that_comes_back(split):
    network = nx.planted_partition_graph(2, 30, 0.2, 0.1, seed=0)
    graph, _said = convert(network, label="block")
    [run] = gcn.train(graph, split=split, steps=3, device="cpu")
    data = gcn.to_pyg(graph, split=split)
    for name in ("train_mask", "val_mask", "test_mask"):
        assert data[name].tolist() == getattr(run, name).tolist()
    is_right = run.probabilities.argmax(axis=1) == data.y.numpy()
    assert is_right[data.test_mask].mean() == pytest.approx(run.test_accuracy)
    assert int(data.train_mask.sum()) == (30 if split else 36)


def test_a_shuffled_copy_is_matched_and_another_graph_is_not():
    graph = gcn.load_graph("karate")
    copy = graph.subgraph(np.random.default_rng(0).permutation(34))
    matched = copy.subgraph(gcn.match_nodes(graph, copy))
    assert (
        matched.adjacency != graph.adjacency
    ).nnz == 0 and matched.labels.tolist() == graph.labels.tolist()
    with pytest.raises(gcn.ExplorerError, match="not two copies"):
        gcn.match_nodes(graph, gcn.load_graph("star"))


@pytest.mark.parametrize("transform", [lambda data: data, T.NormalizeFeatures()])
def test_a_cora_paper_leads_to_its_planetoid_index_and_back(shared, transform):
    data = transform(read_planetoid_data(str(shared / "datasets/test-only/Cora/raw"), "cora"))
    cora = gcn.load_graph("cora")
    index = gcn.match_nodes(cora, data)
    ours = gcn.to_pyg(cora)
    assert torch.equal(data.x[index] > 0, ours.x > 0) and torch.equal(data.test_mask[index], ours.test_mask)
    assert set(map(tuple, index[ours.edge_index].T.tolist())) == set(map(tuple, data.edge_index.T.tolist()))
    assert sorted(index.argsort()[:140]) == np.flatnonzero(ours.train_mask).tolist()


@pytest.mark.slow
def test_objects_are_converted_without_pandas():
    code = (
        "import sys; sys.modules['pandas'] = None; import gcn_core as gcn;"
        "print(gcn.from_pyg(gcn.to_pyg(gcn.load_graph('karate'))))"
    )
    assert "34 nodes" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
