"""Data sets come as folders, or as several files whose rows have no names."""

import gzip
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from torch_geometric.io import read_tu_data

from gcn_core import ExplorerError, Graph, load_graph
from gcn_core.cli import main
from gcn_core.files.readers.dispatch import read_path
from gcn_core.graphs.node_data import class_names
from tests.files.readers.reading import has_notice, read, summarise
from tests.files.readers.samples import saved

CASES = Path(__file__).with_name("conversions")
OGB = CASES / "ogb" / "raw"
FROM_0 = "0,1\n1,2\n2,3\n"
FROM_1 = "1,2\n2,3\n3,4\n"
FEATURES = "0.5,1\n1.5,0\n2.5,1\n3.5,0\n"


def class_by_node(graph):
    return dict(zip(graph.ids, class_names(graph), strict=True))


@pytest.mark.parametrize(
    ("edges", "labels", "first", "classes"),
    [
        (FROM_0, "0\n0\n1\n1\n2\n", 0, "00112"),
        (FROM_0, "0\n1\n1\n2\n2\n2\n", 0, "011222"),
        (FROM_0, "label\n0\n0\n1\n1\n2\n", 0, "00112"),
        (FROM_0, "a\nb\na\nb\nb\n", 0, "ababb"),
        (FROM_1, "0\n0\n1\n1\n", 1, "0011"),
        (FROM_1, "0\n0\n1\n1\n2\n", 1, "00112"),
        (FROM_1, "1\n2\n1\n2\n2\n1\n", 1, "121221"),
        (FROM_0, "0\n\n1\n1\n", 0, ["0", "", "1", "1"]),
        (FROM_0, '""\n0\n1\n1\n', 0, ["", "0", "1", "1"]),
        (FROM_0, "0\n\n1\n1\n0\n", 0, ["0", "", "1", "1", "0"]),
        (FROM_0, "0\n\n1\n\n1\n\n0\n\n0\n", 0, "01100"),
        (FROM_0, "\n\n0\n1\n1\n0\n", 0, "0110"),
        (FROM_0, saved(np.save, np.array([0, 0, 1, 1, 2])), 0, "00112"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_row_i_is_node_i_counted_from_where_the_edges_count(edges, labels, first, classes):
    result = read(edges, labels)
    assert class_by_node(result.graph) == {str(i): name for i, name in enumerate(classes, first)}
    assert has_notice(result, f"is node {first}'s")
    assert has_notice(result, "No edge names") == (len(classes) > 4)


@pytest.mark.parametrize(
    ("edges", "tables", "classes"),
    [
        (FROM_0, {"t": "label\n0\n\n1\n2\n"}, ["0", "", "1", "2"]),
        (FROM_0, {"labels.csv": "3\n2\n1\n0\n"}, "3210"),
        (FROM_0, {"labels.csv": "species\na\na\nb\nb\n"}, "aabb"),
        (FROM_0, {"t": FEATURES, "u": "0\n0\n0\n1\n1\n"}, "0011"),
        (FROM_1, {"t": ",label\n0,a\n1,a\n2,b\n3,b\n"}, "aabb"),
        (FROM_0, {"labels.csv": '"","x"\n"1",5\n"2",5\n"3",6\n"4",6\n'}, "5566"),
        (FROM_0, {"train.csv": "id,label\n0,p\n1,q\n", "test.csv": "id,label\n2,p\n3,q\n"}, "pqpq"),
    ],
)
def test_neither_headers_nor_row_numbers_nor_distinct_values_shift_the_labels(edges, tables, classes):
    graph = read(edges, tables).graph
    assert graph.ids[0] == edges[0] and class_names(graph) == list(classes)


@pytest.mark.parametrize("last", ["0", "5"])
def test_a_second_column_of_features_is_not_the_ids(last):
    graph = read(FROM_0, {"features.csv": f"0.5,3\n1.5,2\n2.5,1\n3.5,{last}\n"}).graph
    assert graph.ids == tuple("0123") and graph.features.toarray()[:, 1].tolist() == [3, 2, 1, int(last)]


@pytest.mark.parametrize(
    "tables",
    [
        {"train_mask.npy": saved(np.save, np.array([1, 0, 1, 0], bool)), "test_mask.csv": "0\n1\n0\n1\n"},
        {"train_idx.csv": "0\n2\n", "test_idx.npy": saved(np.save, np.array([3, 1]))},
        {"train.txt": "node\n2\n0\n", "test.txt": "1\n3\n"},
        {"split.csv": "train\ntest\ntrain\ntest\n"},
        {"t": "id,is_train,is_test\n0,1,0\n1,0,1\n2,1,0\n3,0,1\n"},
        {"t": "id,split_0,split_1\n0,train,dev\n1,test,unused\n2,train,test\n3,test,train\n"},
    ],
    ids=range(6),
)
def test_a_split_in_files_of_its_own_is_used_and_is_no_feature(tables):
    graph = read(FROM_0, {"x.csv": FEATURES, "y.csv": "1\n1\n0\n0\n"} | tables).graph
    assert graph.split.tolist() == [1, 3, 1, 3] and graph.features.shape == (4, 2)


def test_the_indices_of_a_split_count_from_where_the_file_does():
    split = {"y": [0, 0, 1, 1], "train_idx": [1, 3], "test_idx": [2, 4]}
    matlab = saved(scipy.io.savemat, {"A": np.eye(4, k=1)} | split)
    for data in (matlab, saved(np.savez, edges=[[1, 2], [2, 3], [3, 4]], **split)):
        result = read(data)
        assert result.graph.split.tolist() == [1, 3, 1, 3] and has_notice(result, "counting from 1")


def test_an_edge_index_of_two_edges_is_no_matrix():
    assert summarise(read(saved(np.savez, edge_index=[[0, 1], [2, 2]])).graph) == "0>2 | 1>2"


def test_an_ogb_split_is_used_without_the_counts_or_is_named(tmp_path):
    files = {
        "raw/edge.csv": FROM_0,
        "raw/edge_weight.csv": "1\n2\n3\n",
        "split/a/train.csv": "1\n",
        "split/a/test.pt": "",
    }
    write_files(tmp_path, files)
    result = read_path(tmp_path)
    assert result.graph.split.tolist() == [0, 1, 0, 0] and has_notice(result, "test.pt", "left out")
    assert summarise(result.graph) == "0~1 | 1~2=2 | 2~3=3"


def test_too_few_rows_without_names_are_refused():
    with pytest.raises(ExplorerError, match=r"nodes 0 to 2.*node 3"):
        read(FROM_0, "1\n1\n0\n")


def test_whole_features_that_all_differ_are_not_ids():
    x = np.arange(8).reshape(4, 2)
    assert read(FROM_0, {"x.npy": saved(np.save, x)}).graph.features.toarray().tolist() == x.tolist()


def test_arrays_beside_edges_that_count_from_1():
    graph = read(saved(np.savez, edges=[[1, 2], [2, 3], [3, 4]], y=[7, 7, 8, 9])).graph
    assert class_by_node(graph) == {"1": "7", "2": "7", "3": "8", "4": "9"}


def test_the_files_of_ogb_one_by_one():
    labelled = read_path(OGB / "edge.csv.gz", OGB / "node-label.csv.gz").graph
    assert class_by_node(labelled) == dict(zip("0123456", "0001112", strict=True))
    featured = read_path(OGB / "edge.csv.gz", OGB / "node-feat.csv.gz").graph
    assert featured.features.shape == (7, 3) and featured.degrees[6] == 0


@pytest.mark.parametrize(
    "tables",
    [
        {"a": FEATURES, "b": "1\n1\n0\n0\n"},
        {"b": "1\n1\n0\n0\n", "a": FEATURES},
        {"features.csv": FEATURES, "labels.csv": "0,1\n0,1\n1,0\n1,0\n"},
        {"x.csv": "0.5\n1.5\n2.5\n3.5\n", "feat2.csv": "1\n0\n1\n0\n", "y.csv": "1\n1\n0\n0\n"},
        {"a": "id,u,v\n0,0.5,1\n1,1.5,0\n2,2.5,1\n3,3.5,0\n", "b": "node,class\n3,0\n2,0\n1,1\n0,1\n"},
        {
            "a": "id,u,class\n0,0.5,1\n1,1.5,1\n2,2.5,0\n3,3.5,0\n",
            "b": "id,u,class\n0,1,1\n1,0,1\n2,1,0\n3,0,0",
        },
    ],
)
def test_several_node_tables_are_joined(tables):
    graph = read(FROM_0, tables).graph
    assert graph.ids == ("0", "1", "2", "3") and class_names(graph) == list("1100")
    assert graph.features.toarray().tolist() == [[0.5, 1], [1.5, 0], [2.5, 1], [3.5, 0]]


def test_the_command_line_and_python_take_several_node_tables(capfd):
    edges, features, labels = (str(CASES / "two" / f"{name}.csv") for name in ("edges", "features", "labels"))
    assert main(["info", edges, "--nodes", features, "--nodes", labels, "--json"]) == 0
    found = json.loads(capfd.readouterr().out)
    assert (found["nodes"], found["features"], found["classes"]) == (4, 2, 2)
    with pytest.warns(UserWarning):
        graph = load_graph(edges, nodes=[features, labels])
    assert graph.features.shape == (4, 2) and class_names(graph) == list("1100")


def test_the_column_of_ids_may_be_that_of_one_table():
    tables = {"a": "nr,who,age\n9,x,1\n8,y,2\n", "b": "id,class\ny,p\nx,q\n"}
    assert class_by_node(read("x,y\n", tables, node_id="who").graph) == {"x": "q", "y": "p"}
    with pytest.raises(ExplorerError, match="no column “nobody”"):
        read("x,y\n", tables, node_id="nobody")


def zipped(folder, prefix=""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(file, f"{prefix}{file.relative_to(folder)}")
            archive.writestr(f"__MACOSX/{file.relative_to(folder)}", b"\0")
    return buffer.getvalue()


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())


def test_an_ogb_folder_with_its_split(tmp_path):
    shutil.copytree(OGB, tmp_path / "raw")
    splits = {"a/train": "0\n3\n", "a/valid": "1\n", "a/test": "6\n", "b/train": "2\n"}
    write_files(tmp_path, {f"split/{name}.csv.gz": text for name, text in splits.items()})
    for result in (read_path(tmp_path), read_path(tmp_path / "raw"), read(zipped(tmp_path, "set/"))):
        graph = result.graph
        assert summarise(graph) == "0~1 | 0~2 | 1~2 | 3~4 | 4~5 | 6" and graph.features.shape == (7, 3)
        assert class_names(graph) == list("0001112") and graph.split.tolist() == [1, 2, 0, 1, 0, 0, 3]
        assert has_notice(result, "first", "“a”")
    assert read(zipped(OGB)).graph == read_path(OGB).graph


def test_the_graphs_of_an_ogb_folder_each_count_from_0(tmp_path):
    files = {
        "edge": "0,1\n0,2\n",
        "num-node-list": "2\n3\n",
        "num-edge-list": "1\n1\n",
        "graph-label": "0\n1\n",
    }
    write_files(tmp_path, {f"raw/{name}.csv": text for name, text in files.items()})
    write_files(tmp_path, {"split/scaffold/train.csv": "0\n"})
    result = read_path(tmp_path)
    assert summarise(result.graph) == "0~1 | 2~4 | 3" and result.graph.split is None
    assert has_notice(result, "2 graphs") and has_notice(result, "graph-label.csv", "train.csv", "left out")


def test_a_tu_folder(tmp_path):
    files = {
        "A": "1, 2\r\n2, 1\r\n3, 4\r\n4, 3\r\n",
        "graph_indicator": "1\n1\n2\n2\n2\n",
        "node_labels": "0\n1\n0\n1\n2\n\n",
        "node_attributes": "0.5, 1\n" * 5,
        "edge_attributes": "2\n2\n3\n3\n",
    }
    write_files(tmp_path, {f"MY_SET_{name}.txt": text for name, text in files.items()})
    graph = read_path(tmp_path).graph
    assert summarise(graph) == "1~2=2 | 3~4=3 | 5" and class_names(graph) == list("01012")
    assert graph.features.shape == (5, 2) and graph.attributes["graph"] == tuple("11222")


def test_mutag_is_what_pyg_reads(shared):
    folder = shared / "datasets" / "may-bundle" / "mutag"
    ours = read_path(folder).graph
    theirs, slices, _sizes = read_tu_data(str(folder), "MUTAG")
    theirs.edge_index += slices["x"][:-1].repeat_interleave(slices["edge_index"].diff())
    expected = Graph.from_edges(theirs.edge_index.T.tolist(), nodes=range(3371))
    assert (ours.n_nodes, ours.n_edges) == (3371, 3721) and (ours.adjacency != expected.adjacency).nnz == 0
    assert ours.labels.tolist() == theirs.x.argmax(dim=1).tolist()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"edges.csv": "0,1\n"}, "no data set.*--nodes"),
        ({"a/A_A.txt": "1,2\n", "b/B_A.txt": "1,2\n"}, "several data sets"),
        ({"edge.csv": "a,b\n"}, "“edge.csv” is not a table of numbers"),
        ({"edge.csv": "0,1\n", "num-node-list.csv": "1000000000\n"}, "limit"),
        ({"edge.csv": "0,1\n", "num-node-list.csv": "2\n", "node-label.csv": "0\n1\n0\n"}, "2 nodes"),
        ({"edge.csv.gz": " " * 30 * 2**20, "node-feat.csv.gz": " " * 30 * 2**20}, "unpacks to more"),
    ],
    ids=range(6),
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, files, message):
    write_files(tmp_path, files)
    with pytest.raises(ExplorerError, match=message):
        read_path(tmp_path)
    with pytest.raises(ExplorerError, match=message):
        read(zipped(tmp_path))


def test_the_first_of_several_stored_splits_is_used():
    result = read_path(CASES / "splits.npz")
    assert np.flatnonzero(result.graph.split == 1).tolist() == [5, 7, 10, 11]
    assert has_notice(result, "3 stored splits", "first")
    table = "id,class,train_mask_0,train_mask_1,idx_test\n0,a,1,0,0\n1,b,1,1,0\n2,a,0,1,1\n3,b,0,0,1\n"
    result = read(FROM_0, table)
    assert result.graph.split.tolist() == [1, 1, 3, 3] and result.graph.features is None
    assert has_notice(result, "first", "train_mask_0")


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("1-01,1-02\n1-03,2-01\n", "rooms.csv", "1-01~1-02 | 1-03~2-01"),
        ("1-01;1-02\n", "rooms.CSV", "1-01~1-02"),
        ("A-B\tB-C\n", "pairs.tsv", "A-B~B-C"),
        ("9:00,9:30\n10:00,11:15\n", "times.csv", "10:00~11:15 | 9:00~9:30"),
        ("A-B\nB-C\n", "typed.csv", "A~B | B~C"),
        ("1-2,2-3\n", "pasted", "1~2 | 2~3"),
    ],
)
def test_the_extension_of_a_table_beats_the_guess_that_hyphens_are_edges(text, name, expected):
    assert summarise(read(text, name=name).graph) == expected


@pytest.mark.parametrize("word", ["unknown", "Unlabeled", "UNLABELLED"])
def test_a_class_that_says_it_is_not_known_is_no_class(word):
    result = read(FROM_0, f"id,class\n0,{word}\n1,1\n2,2\n3,{word}\n")
    assert class_names(result.graph) == ["", "1", "2", ""] and has_notice(result, word, "no label")


@pytest.mark.parametrize("kept", [0.1, 0.5, 0.99])
def test_a_truncated_workbook_is_called_damaged(kept):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    data = saved(book.save)
    with pytest.raises(ExplorerError, match=r"workbook.*damaged"):
        read(data[: int(kept * len(data))], name="edges.xlsx")
