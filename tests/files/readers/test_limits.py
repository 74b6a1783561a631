"""A small file cannot ask for much memory or time, by deep nesting or by sizes that it only declares."""

import io
import json
import struct
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError, Graph
from gcn_core.files import nesting
from gcn_core.files.graph_files import write_graphml, write_json
from gcn_core.files.nesting import MAX_DEPTH, check_json_nesting
from gcn_core.graphs.graph import MAX_FEATURES
from tests.files.readers.reading import read, summarise
from tests.files.readers.samples import saved, workbook

TOO_DEEP = f"nested too deeply.* {MAX_DEPTH} levels"
GRAPHML = (
    '<graphml>{keys}<graph><node id="a"/><node id="b"/><edge source="a" target="b"/>{more}</graph></graphml>'
)
GEXF = (
    '<gexf><graph><nodes><node id="a"/><node id="b"/></nodes>'
    '<edges><edge source="a" target="b"/></edges>{more}</graph></gexf>'
)


def nested(opening, closing, levels, inside=""):
    return opening * levels + inside + closing * levels


def npz(**arrays):
    return saved(np.savez_compressed, **arrays)


def mat(**variables):
    return saved(scipy.io.savemat, variables)


def nested_mat(depth):
    """Return an adjacency matrix and an empty matrix inside cells. SciPy's own writer would recurse."""
    cell = struct.pack("<10I", 6, 8, 1, 0, 5, 8, 1, 1, 1 | 1 << 16, ord("c"))
    tags = (struct.pack("<II", 14, 48 * inside) for inside in reversed(range(depth)))
    return mat(A=np.array([[0, 1], [1, 0]])) + cell.join(tags)


def nested_workbook(depth):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Edges=[["source", "target"], ["a", "b"]]))) as plain,
        zipfile.ZipFile(buffer, "w") as deep,
    ):
        ending = nested("<x>", "</x>", depth - 1).encode() + b"</worksheet>"
        for name in plain.namelist():
            deep.writestr(name, plain.read(name).replace(b"</worksheet>", ending))
    return buffer.getvalue()


#: Each makes a file of one edge that is nested exactly so deep.
NESTED = {
    "DOT": lambda depth: "graph {" + nested("subgraph {", "}", depth - 1, "a -- b") + "}",
    "DOT, in an edge": lambda depth: "graph { a -- " + nested("{", "}", depth - 1, "b") + "}",
    "GML": lambda depth: (
        'graph [ name "]]" # [[\n node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] '
        + nested("x [ ", "] ", depth - 1, "y 1 ")
        + "]"
    ),
    "GraphML": lambda depth: GRAPHML.format(keys="", more=nested("<x>", "</x>", depth - 2)),
    "GEXF": lambda depth: GEXF.format(more=nested("<x>", "</x>", depth - 2)),
    "JSON": lambda depth: '{"edges": [["a", "b"]], "x": ' + nested("[", "]", depth - 1) + "}",
    "Python": lambda depth: "edges = [(0, 1)]\nx = " + nested("[", "]", depth),
    "Python calls": lambda depth: "edges = " + nested("list(", ")", depth - 2, "[(0, 1)]"),
    "Python names": lambda depth: "edges = [(0, 1)]\nx = [1]\n" + "x = {1: x}\n" * (depth - 1),
    "printed": lambda depth: "A = [[0 1]\n [1 0]]\nx = " + nested("[", "]", depth, "1 2"),
    "xlsx": nested_workbook,
    "mat": nested_mat,
}


@pytest.mark.parametrize("kind", NESTED)
def test_every_reader_takes_the_stated_depth_and_no_more(kind):
    assert read(NESTED[kind](MAX_DEPTH)).graph.n_edges == 1
    for depth in (MAX_DEPTH + 1, 5000):
        with pytest.raises(ExplorerError, match=TOO_DEEP):
            read(NESTED[kind](depth))


@pytest.mark.parametrize(
    "text", ["[" * 5000, "edges = [(0, 1)]" + ".T" * 5000, "x = [" + "-" * 50_000 + "1]"]
)
def test_nesting_that_is_unclosed_or_has_no_brackets_is_named_too(text):
    with pytest.raises(ExplorerError, match=TOO_DEEP):
        read(text)


def test_a_node_table_has_the_same_limit():
    with pytest.raises(ExplorerError, match=TOO_DEEP):
        read("0 1", nested("[", "]", 5000))


def depth_of(value):
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth_of, value), default=0) if isinstance(value, list) else 0


TRICKY = st.text('[]{}"\\a丛', max_size=6)
VALUES = st.recursive(TRICKY, lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner), max_leaves=8)


@given(VALUES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32-be"]))
def test_the_depth_of_json_is_that_of_its_value_whatever_its_strings_hold(value, encoding):
    text = nested("[", "]", MAX_DEPTH - depth_of(value), json.dumps(value, ensure_ascii=False))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nesting, "_CHUNK_BYTES", 7)
        check_json_nesting(text.encode(encoding))
        with pytest.raises(ExplorerError, match=TOO_DEEP):
            check_json_nesting(f"[{text}]".encode(encoding))


def json_with_declared_width(width):
    nodes = [{"id": name, f"features:{width}": "0:1"} for name in "ab"]
    return json.dumps({"nodes": nodes, "edges": [["a", "b"]]})


def with_sparse_features(width):
    parts = {"x_data": [1.0], "x_row": [0], "x_col": [0], "x_shape": [2, width]}
    return npz(adjacency=[[0, 1], [1, 0]], **parts)


#: Each makes the files of a graph of two nodes with so many features.
WIDE = {
    "saved graph": lambda width: [json_with_declared_width(width)],
    "saved node table": lambda width: ["a,b", f"id,features:{width}\na,0:1\nb,1:1"],
    "places of 1s": lambda width: ["a,b", f"id,feature\na,0 {width - 1}\nb,1"],
    "two columns of places": lambda width: ["a,b", f"id,feature,features\na,0 9,0 {width - 11}\nb,1,1"],
    "sparse npz": lambda width: [with_sparse_features(width)],
    "dense npz": lambda width: [npz(adjacency=[[0, 1], [1, 0]], x=np.zeros((2, width), bool))],
    "mat": lambda width: [mat(A=np.array([[0, 1], [1, 0]]), features=sp.eye_array(2, width))],
}


@pytest.mark.parametrize("kind", WIDE)
def test_features_are_read_up_to_the_limit(kind):
    assert read(*WIDE[kind](MAX_FEATURES)).graph.features.shape == (2, 100_000)
    with pytest.raises(ExplorerError, match="100,001 columns; the limit is 100,000"):
        read(*WIDE[kind](MAX_FEATURES + 1))


@pytest.mark.parametrize("write", [write_json, write_graphml])
def test_a_saved_graph_that_really_uses_more_features_still_opens(write):
    hashed_words = sp.random_array((2, 2**17), density=0.1, rng=np.random.default_rng(0))
    graph = replace(Graph.from_edges([("a", "b")]), features=hashed_words)
    assert read(write(graph)).graph == graph


def many_names(count, prefix="n"):
    return " ".join(f"{prefix}{i}" for i in range(count))


def empty_npy(shape, dtype):
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": dtype, "fortran_order": False, "shape": shape})
    return buffer.getvalue()


def huge_cell():
    return nested_mat(2).replace(struct.pack("<4I", 5, 8, 1, 1), struct.pack("<4I", 5, 8, 30_000, 30_000))


LONG = "1" * 50_000
EXPANDING = {
    "width": (lambda: [json_with_declared_width(10**12)], "limit is 100,000"),
    "place of a 1": (lambda: ["a,b", f"id,feature\na,0 {10**30}\nb,1"], "limit is 100,000"),
    "sparse shape": (lambda: [with_sparse_features(10**12)], "up to 200,000 columns"),
    "array without columns": (lambda: ["0 1", empty_npy((10**9, 0), "<f8")], "limit is 200,000"),
    "array of empty texts": (lambda: [empty_npy((2, 10**9), "<U0")], "limit is 200,000"),
    "MATLAB cell": (lambda: [huge_cell()], "damaged"),
    "row for many nodes": (lambda: ["*Vertices 3000", "1" + ",0" * 9000], "table is too large"),
    "empty sparse table": (
        lambda: ["*Vertices 1300", npz(data=[1], row=[0], col=[0], shape=[1300, 19_000])],
        "too large and sparse",
    ),
    "an attribute for each node": (
        lambda: [json.dumps({"nodes": [{"id": i, f"key{i}": 1} for i in range(4000)], "edges": []})],
        "4,000 attributes",
    ),
    "DOT product": (lambda: [f"graph {{ {{{many_names(500)}}} -- {{{many_names(500)}}} }}"], "200,000 edges"),
    "DOT defaults": (
        lambda: [f"graph {{ node [{many_names(2000, 'k')}] {many_names(2000)} }}"],
        "default attributes",
    ),
    "DOT long default": (lambda: [f"graph {{ node [a={LONG}] {many_names(2000)} }}"], "default attributes"),
    "DOT labels": (
        lambda: ['graph { node [label="' + "\\N" * 5000 + f'"] {LONG} }}'],
        "default attributes",
    ),
    "GraphML defaults": (
        lambda: [
            GRAPHML.format(
                keys=f'<key id="weight"><default>{LONG}</default></key>',
                more='<edge source="a" target="b"/>' * 2000,
            )
        ],
        "default attributes",
    ),
    "XML entities": (
        lambda: ['<!DOCTYPE graphml [<!ENTITY a "b">]>' + GRAPHML.format(keys="", more="&a;")],
        "entities",
    ),
    "doubled edges": (lambda: ["edges = [(0, 1)]\n" + "G.add_edges_from(edges)\n" * 60], "3,000,000 values"),
    "doubled names": (lambda: [f"x = [{'1,' * 1000}]\n" + "x = {1: x, 2: x}\n" * 60], "3,000,000 values"),
    "one long text in many cells": (lambda: [long_texts()], "unpacks to more"),
}


def long_texts():
    """Return a workbook in which each of many cells shows the same long text, which is stored once."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["a" * 30_000] * 2000)
    return buffer.getvalue()


@pytest.mark.parametrize("case", EXPANDING)
def test_a_small_file_that_would_expand_is_refused_with_the_cause(case):
    make, message = EXPANDING[case]
    with pytest.raises(ExplorerError, match=message):
        read(*make())


def test_a_sparse_node_table_gives_its_own_numbers():
    table = io.BytesIO()
    sp.save_npz(table, sp.csr_array([[0.5, 0, 0], [0, 0, 2.5], [0, 1.5, 0]]))
    graph = read("0 1\n1 2", table.getvalue()).graph
    assert graph.features.toarray().tolist() == [[0.5, 0, 0], [0, 0, 2.5], [0, 1.5, 0]]


def test_a_first_line_that_repeats_a_word_of_gml_is_read_as_edges():
    assert (
        summarise(read("Creator " * 2 + "\n" + "Creator Version\n" * 60).graph)
        == "Creator~Creator | Creator~Version"
    )
