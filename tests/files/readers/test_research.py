"""What research code saves: arrays, compressed files, and node tables without names."""

import gzip
import io
import json
import lzma
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import torch

from gcn_core import ExplorerError, load_graph
from gcn_core.files.readers.dispatch import read_path
from gcn_core.graphs.node_data import class_names
from tests.conftest import SHARED
from tests.files.readers.reading import brief, has_notice, read

SMALL = Path(__file__).with_name("small")
A = np.array([[0, 1, 0, 0], [1, 0, 2, 0], [0, 2, 0, 0], [0, 0, 0, 0]])
X = np.arange(12.0).reshape(4, 3) / 2
Y = np.array([1, 0, 1, 2])
INDEX = np.array(A.nonzero())
MEANT = "0~1 | 1~2=2 | 3"


def saved(save, *values, **named):
    save(buffer := io.BytesIO(), *values, **named)
    return buffer.getvalue()


def counts(graph):
    width = 0 if graph.features is None else graph.features.shape[1]
    found = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "self_loops": graph.n_self_loops,
        "ids": list(graph.ids),
    }
    return found | {
        "directed": graph.directed,
        "weighted": graph.weighted,
        "features": width,
        "classes": len(graph.classes),
    }


@pytest.mark.parametrize(
    "entry", json.loads((SMALL / "manifest.json").read_bytes()), ids=lambda e: e["files"][0]
)
def test_small_files_match_their_manifest(entry):
    paths = [SMALL / name for name in entry["files"]]
    if "refuse" in entry["rule"] and "totals" not in paths[0].name:
        with pytest.raises(ExplorerError, match=r"fewer numbers|two-mode|Mermaid|UCINET"):
            read_path(*paths)
        return
    found = counts(read_path(*paths).graph)
    for key, wanted in entry["want"].items():
        assert (
            found[key] in wanted if key == "nodes" and isinstance(wanted, list) else found[key] == wanted
        ), key


def test_research_files_match_their_manifest(shared):
    for entry in json.loads((shared / "research-files" / "manifest.json").read_bytes()):
        found = counts(read_path(*(shared / "research-files" / name for name in entry["files"])).graph)
        assert {key: found[key] for key in found if key in entry} == {
            key: entry[key] or False for key in found if key in entry
        }


def test_cora_from_its_own_files_is_the_bundled_cora(shared):
    folder, bundled = SHARED / "datasets" / "may-bundle" / "cora", load_graph("cora")
    graph = read_path(folder / "cora.cites", folder / "cora.content.gz").graph
    graph = graph.subgraph(np.array([graph.ids.index(name) for name in bundled.ids]))
    assert not (graph.adjacency != bundled.adjacency).nnz and not (graph.features != bundled.features).nnz
    assert len(set(zip(graph.labels, bundled.labels, strict=True))) == 7


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "bsr"])
def test_sparse_matrices_keep_their_direction(layout):
    for kind in (sp.csr_array, sp.csr_matrix):
        assert brief(read(saved(sp.save_npz, kind(np.triu(A)).asformat(layout))).graph) == "0>1 | 1>2=2 | 3"


@pytest.mark.parametrize(
    ("array", "meant"),
    [
        (A, MEANT),
        (A > 0, "0~1 | 1~2 | 3"),
        (INDEX, "0~1 | 1~2"),
        (INDEX.T.astype(float), "0~1 | 1~2"),
        (np.array([[0, 1, 0.5], [1, 2, 2]]), "0~1=0.5 | 1~2=2"),
        (np.array([["a", "b"], ["b", "c"], ["c", "d"]]), "a~b | b~c | c~d"),
    ],
)
def test_one_array(array, meant):
    for data in (
        saved(np.save, array),
        saved(np.savez_compressed, array),
        gzip.compress(saved(np.save, array)),
    ):
        assert brief(read(data).graph) == meant


def parts(prefix, matrix):
    return {
        f"{prefix}{part}": getattr(sp.csr_array(matrix), part)
        for part in ("data", "indices", "indptr", "shape")
    }


@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(np.savez, **parts("adj_", A), **parts("attr_", X), labels=Y, idx_to_node=np.array({})),
        lambda: saved(np.savez, **parts("adj_matrix.", A), attr_matrix=X, labels=Y.astype(float)),
        lambda: saved(np.savez, x=X, y=Y, edge_index=INDEX, edge_weight=A[A > 0]),
        lambda: saved(np.savez, node_features=X, node_labels=Y, edges=INDEX.T, weights=A[A > 0]),
        lambda: saved(np.savez, src=INDEX[0], dst=INDEX[1], weight=A[A > 0], feat=X, label=np.eye(3)[Y]),
        lambda: saved(scipy.io.savemat, {"Network": sp.csc_array(A), "Attributes": X, "Label": Y[:, None]}),
        lambda: saved(
            scipy.io.savemat, {"Problem": {"A": A, "X": sp.csc_array(X), "y": Y}}, do_compression=True
        ),
    ],
)
def test_features_and_labels_among_the_arrays(make):
    graph = read(make()).graph
    assert brief(graph) == MEANT and graph.labels.tolist() == Y.tolist()
    assert graph.features.toarray().tolist() == X.tolist()


def test_names_masks_and_the_rest_among_the_arrays():
    masks = {"train_mask": Y == 1, "val_mask": Y == 0, "test_mask": Y == 2}
    reading = read(saved(np.savez, adj=A, y=Y, node_names=list("abcd"), year=np.arange(4), **masks))
    assert brief(reading.graph) == "a~b | b~c=2 | d" and reading.graph.split.tolist() == [1, 2, 1, 3]
    assert has_notice(reading, "“year”", "left out")


def test_one_of_several_matrices_can_be_chosen():
    data = saved(np.savez, spring=A, autumn=A * 3)
    assert (
        has_notice(read(data), "“spring”, “autumn”") and read(data, sheet="autumn").graph.adjacency.max() == 6
    )


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was opened",)


def swollen_archive():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.npy", bytes(51 * 2**20))
    return buffer.getvalue()


REFUSED = {
    "objects": (lambda: saved(np.save, np.array([Trap()])), "pickle"),
    "objects in an archive": (lambda: saved(np.savez, a=np.array([Trap()])), "pickle"),
    "packed pickle": (lambda: gzip.compress(pickle.dumps(Trap())), "pickle"),
    "torch": (lambda: saved(lambda buffer: torch.save(torch.ones(2), buffer)), "PyTorch"),
    "xz": (lambda: lzma.compress(b"a b\n"), "archive"),
    "swollen gz": (lambda: gzip.compress(b"a b\n" * 13_200_000, 1), "unpacks to more than"),
    "swollen npz": (swollen_archive, "unpacks to more than"),
    "swollen mat": (
        lambda: saved(scipy.io.savemat, {"A": np.zeros((2600, 2600))}, do_compression=True),
        "unpacks",
    ),
    "cut gz": (lambda: gzip.compress(b"a b\nb c\n")[:-6], "ended before"),
    "cut mat": (lambda: saved(scipy.io.savemat, {"A": A})[:-20], "damaged"),
    "mat 7.3": (lambda: b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
    "features alone": (lambda: saved(np.save, np.ones((4, 5))), r"array \(4×5\)"),
    "indices outside": (lambda: saved(np.savez, **parts("", A) | {"indices": np.full(4, 99)}), "indices"),
    "declared nodes": (lambda: saved(np.savez, **parts("", A) | {"shape": [10**9] * 2}), "limit"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_its_cause(case):
    make, message = REFUSED[case]
    with pytest.raises(ExplorerError, match=message):
        read(make())


EDGES = "0 1\n1 2\n2 3\n"
BITS = [[1, 0, 1], [0, 0, 1], [1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("table", "features", "classes"),
    [
        ("0 7\n1 7\n2 3\n3 7", None, "7737"),
        ("3,b\n2,a\n1,b\n0,b", None, "bbab"),
        ("0.0 7.0\n1.0 7.0\n2.0 3.0\n3.0 7.0", None, "7737"),
        *(
            (text, None, "7737")
            for text in (
                "7\n7\n3\n7",
                "0\n7\n7\n3\n7",
                "7 7 3 7",
                "y = [7, 7, 3, 7]",
                ",0\n0,7\n1,7\n2,3\n3,7",
            )
        ),
        *((text, None, "aaba") for text in ("0: a\n1: a\n2: b\n3: a", "{0: 'a', 1: 'a', 2: 'b', 3: 'a'}")),
        ("id,class\n0,1\n1,nan\n2,0\n3,?", None, ["1", "", "0", ""]),
        ("id,label,train_mask\n0,a,1\n1,b,0\n2,a,0\n3,b,1", None, "abab"),
        (str(X), X.tolist(), None),
        ("0,1\n0.5,1.5\n0.1,1\n0.2,3\n0.7,2", [[0.5, 1.5], [0.1, 1], [0.2, 3], [0.7, 2]], None),
        ("id,age\n0,10\n1,20\n2,30\n3,40\nMean,25", [[10], [20], [30], [40]], None),
        ("label\n0\n1\n2\n0", None, "0120"),
        (saved(np.save, np.array([1, 0, 1, 1])), None, "1011"),
        (gzip.compress(b"node label\n0 1\n1 0\n2 1\n3 1", mtime=0), None, "1011"),
        ("id,label\n0,3\n1,1\n2,2\n3,0", None, "3120"),
        ("Id,Label\n0,0\n1,1\n2,2\n3,3", None, None),
        ("0\t1,0\n1\t0,1\n2\t1,1\n3\t0,1", [[1, 0], [0, 1], [1, 1], [0, 1]], None),
        ("id,label\n0,1.0\n1,\n2,0.0\n3,-1.0", None, ["1", "", "0", ""]),
        ("id,label\n0,1\n1,-1\n2,1\n3,-1", None, ["1", "-1", "1", "-1"]),
        ("0 0.5\n1 0.5\n2 1.5\n3 2", [[0.5], [0.5], [1.5], [2]], None),
        (saved(np.save, X), X.tolist(), None),
        (saved(np.savetxt, X), X.tolist(), None),
        (saved(sp.save_npz, sp.csr_array(BITS)), BITS, None),
        ("0 1 0 1 a\n1 0 0 1 b\n2 1 1 0 a\n3 0 1 0 b", BITS, "abab"),
        ("0 1 0 1 5\n1 0 0 1 0\n2 1 1 0 5\n3 0 1 0 2", BITS, "5052"),
        ("0 1 0 1\n1 0 0 1\n2 1 1 0\n3 0 1 0", BITS, None),
        ("id\tx\tlabel\n0\t1,0,1\t1\n1\t0,0,1\t0\n2\t1,1,0\t1\n3\t0,1,0\t1", BITS, "1011"),
        ("0\t1,0,1\t1\n1\t0,0,1\t0\n2\t1,1,0\t1\n3\t0,1,0\t1", BITS, "1011"),
        ('id,words\n0,"[1, 0, 1]"\n1,"[0, 0, 1]"\n2,"[1, 1, 0]"\n3,"[0, 1, 0]"', BITS, None),
        ("id,words\n0,[1. 0. 1.]\n1,[0. 0. 1.]\n2,[1. 1. 0.]\n3,[0. 1. 0.]", BITS, None),
        ("id\tfeature\n0\t0,2\n1\t2\n2\t0,1\n3\t1", BITS, None),
        ("id;size\n0;1,5\n1;2,5\n2;0,5\n3;4,0", [[1.5], [2.5], [0.5], [4]], None),
        ("id,born\n0,1990-01-02\n1,1991-02-03\n2,1990-01-02\n3,1990-04-05", None, None),
        ("id,age\n0,10\n1,20\n2,30\n3,40\nTotal,100", [[10], [20], [30], [40]], None),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_node_tables_as_code_saves_them(table, features, classes):
    graph = read(EDGES, table).graph
    graph = graph.subgraph(np.argsort(graph.ids))
    assert brief(graph) == "0~1 | 1~2 | 2~3"
    assert (None if graph.features is None else graph.features.toarray().tolist()) == features
    assert class_names(graph) == list(classes or [""] * 4)


def test_a_first_node_without_edges_is_no_header():
    graph = read("b c\n", "a 1 0 x\nb 1 1 y\nc 0 0 x\n").graph
    assert graph.ids == ("a", "b", "c") and class_names(graph) == list("xyx")


def test_a_wide_table_that_lacks_a_node_gives_it_zeros():
    bits = np.random.default_rng(0).integers(2, size=(3, 150))
    reading = read(
        "p0 p1\np2 p9\np1 p2",
        "".join(f"p{i} {' '.join(map(str, row))} c{i % 2}\n" for i, row in enumerate(bits)),
    )
    assert reading.graph.features.toarray().tolist() == [*bits.tolist(), [0] * 150] and has_notice(
        reading, "are 0"
    )


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("id,class\n0,RED\n1,red\n2,blue\n3,red", ["“RED” and “red” are two classes"]),
        ("id,age,size\n0,1,5\n1,inf,6\n2,3,7\n3,4,8", ["“age”", "line 3", "inf"]),
        ("id,age\n0,1\n1,2\n2,\n3,4", ["“age”", "gap on line 4"]),
        ("id,age\n0,1\n1,2\n2,old\n3,4", ["“age”", "line 4", "old"]),
        ("id,label\n0,0\n1,-1\n2,1\n3,-1", ["2 nodes", "-1"]),
        ("id,town\n0,Rome\n1,Oslo\n2,Rome\n3,Oslo", ["“town”", "--label"]),
        ("0 7\n1 7\n2 3\n3 7", ["no header", "labels"]),
        ("age,rank,class\n30,2,a\n31,0,a\n32,1,b\n33,3,b", ["“rank”", "names"]),
        ("id,x,y\n0,1.5,0\n1,2.5,1\n2,3.5,0\n3,0.5,1", ["“x”, “y”", "positions"]),
        *(
            (f"id,{name}\n" + "".join(f"{i},{kind}{i % 201}\n" for i in range(rows)), ["201 classes"])
            for name, kind, rows in (("class", "c", 201), ("label", "", 402), ("group", "g", 402))
        ),
    ],
)
def test_nothing_in_a_node_table_is_dropped_in_silence(table, words):
    reading = read(EDGES, table)
    assert has_notice(reading, *words) and "label" not in reading.graph.feature_names


def test_a_fault_in_packed_features_names_its_line():
    for cell, message in (("1,inf,0", "Line 3.*inf"), ("1,0", "Line 3.*another number")):
        with pytest.raises(ExplorerError, match=message):
            read("0 1\n1 2", f"id\tfeature\n0\t1,0,1\n1\t{cell}\n2\t0,0,1")
