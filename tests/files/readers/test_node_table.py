"""Node tables are read as code saves them, often without a header or without ids."""

import gzip

import numpy as np
import pytest
import scipy.sparse as sp

from gcn_core import ExplorerError
from gcn_core.graphs.node_data import class_names
from tests.files.readers.reading import has_notice, read, summarise
from tests.files.readers.samples import saved

X = np.arange(12.0).reshape(4, 3) / 2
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
    assert summarise(graph) == "0~1 | 1~2 | 2~3"
    assert (None if graph.features is None else graph.features.toarray().tolist()) == features
    assert class_names(graph) == list(classes or [""] * 4)


def test_a_first_node_without_edges_is_no_header():
    graph = read("b c\n", "a 1 0 x\nb 1 1 y\nc 0 0 x\n").graph
    assert graph.ids == ("a", "b", "c") and class_names(graph) == list("xyx")


def test_a_wide_table_that_lacks_a_node_gives_it_zeros():
    bits = np.random.default_rng(0).integers(2, size=(3, 150))
    table = "".join(f"p{i} {' '.join(map(str, row))} c{i % 2}\n" for i, row in enumerate(bits))
    result = read("p0 p1\np2 p9\np1 p2", table)
    assert result.graph.features.toarray().tolist() == [*bits.tolist(), [0] * 150]
    assert has_notice(result, "are 0")


def table_of_201_classes(column, prefix, n_rows):
    return f"id,{column}\n" + "".join(f"{i},{prefix}{i % 201}\n" for i in range(n_rows))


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
        (table_of_201_classes("class", prefix="c", n_rows=201), ["201 classes"]),
        (table_of_201_classes("label", prefix="", n_rows=402), ["201 classes"]),
        (table_of_201_classes("group", prefix="g", n_rows=402), ["201 classes"]),
    ],
)
def test_nothing_in_a_node_table_is_dropped_in_silence(table, words):
    result = read(EDGES, table)
    assert has_notice(result, *words) and "label" not in result.graph.feature_names


def test_a_fault_in_packed_features_names_its_line():
    for cell, message in (("1,inf,0", "Line 3.*inf"), ("1,0", "Line 3.*another number")):
        with pytest.raises(ExplorerError, match=message):
            read("0 1\n1 2", f"id\tfeature\n0\t1,0,1\n1\t{cell}\n2\t0,0,1")
