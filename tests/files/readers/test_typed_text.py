"""The readers understand what people type, or paste from a Python or MATLAB session or from slides."""

import io
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from hypothesis import assume, given

from gcn_core import ExplorerError, Graph, build_operator, load_graph
from gcn_core.files.tables import Table
from tests.files.readers.reading import has_notice, read, summarise
from tests.files.readers.samples import saved
from tests.support.graphs import graphs

#: Each graph's summary, and the texts that mean that graph.
TEXTS = {
    "A~B | A~C | B~C | D": ["A-B, B-C, C-A, D", "A-B, B-C, C-A\nD"],
    "1~2 | 1~3 | 2~3 | 4": ["1-2, 2-3, 3-1, 4"],
    "A~B | B~C | C~D": [
        "A-B\nB-C\nC-D",
        "A - B\nB - C\nC - D\n",
        "A -- B;\nB -- C;\nC -- D;",
        "A–B\nB—C\nC－D",
        "A-B-C-D",
        "A-B, B-C, and C-D.",
        "A-B and B-C and C-D",
        "边：A-B；B-C；C-D。",
        "Nodes: A, B, C, D\nEdges: A-B, B-C, C-D",
        "```\nA B\nB C\nC D\n```",
        "A -> B -> NULL\nB -> A -> C -> NULL\nC -> B -> D -> NULL\nD -> C -> NULL",
        "0,1\nA,B\nB,C\nC,D",
        "A-B, B-C, C-D",
        "A-B B-C C-D",
        "A - B, B - C\nC - D",
        "A-B; B-C; C-D",
        "A-B，B-C，C-D",
        "A <-> B\nB ↔ C\nC <--> D",
        "Edges:\nA-B\nB-C\nC-D",
        "My first graph\nA-B\nB-C\nC-D",
        "E = {A-B, B-C, C-D}",
        "- A-B\n- B-C\n- C-D",
        "1. A-B\n2. B-C\n3. C-D",
        "# a path\nA-B  # old friends\nB-C\nC-D",
        "A: B\nB: A, C\nC: B, D\nD: C",
        "A:B\nB:A,C\nC:B,D\nD:C",
        "A: B\nB: A C\nC: B D\nD: C",
        "A：B\nB：A、C\nC：B、D",
        "A: [B]\nB: [A, C]\nC: [B, D]\nD: [C]",
        "A: B\nB: C\nC: D\nD:",
        "A B\nB A C\nC B D\nD C",
        "A,B\nB,A,C\nC,B,D\nD,C",
        "A B\nB C\nC D\nD",
        "A，B\nB, C\nC， D",
        "A\u3000B\nB\u3000C\nC\u3000D",
        "A B; B C; C D",
        "A B, B C, C D",
        "A, B  # old friends\nB, C\nC, D // new",
        "(A, B)\n(B, C)\n(C, D)",
        "(A,B), (B,C),\n(C,D)",
        "(A,B) (B,C) (C,D)",
        "（A，B），（B，C），（C，D）",
        "V = {A, B, C, D}\nE = {{A, B}, {B, C}, {C, D}}",
        "edges = [('A', 'B'), ('B', 'C'),\n         ('C', 'D')]  # a path",
        '[["A", "B"], ["B", "C"], ["C", "D"]]',
        '{"A": ["B"], "B": ["A", "C"], "C": ["B", "D"], "D": ["C"]}',
        "graph = {\n    'A': {'B'},\n    'B': {'C'},\n    'C': {'D'},\n    'D': set(),\n}",
        "defaultdict(<class 'list'>, {'A': ['B'], 'B': ['C'], 'C': ['D']})",
        "import networkx as nx\nG = nx.Graph()\n"
        "G.add_edges_from([('A', 'B'), ('B', 'C')])\nG.add_edge('C', 'D')",
        ">>> G.edges\nEdgeView([('A', 'B'), ('B', 'C'), ('C', 'D')])",
        "{'source': ['A', 'B', 'C'], 'target': ['B', 'C', 'D']}",
        "[['A' 'B']\n ['B' 'C']\n ['C' 'D']]",
        "| from | to |\n|---|:-:|\n| A | B |\n| B | C |\n| C | D |",
        "  source target\n0      A      B\n1      B      C\n2      C      D",
        "No.,Person,Friend\n1,A,B\n2,B,C\n3,C,D",
        "1,A,B\n2,B,C\n3,C,D",
        "A knows B\nB likes C\nC knows D",
    ],
    "1~2 | 2~3": [
        "1, 2\n2, 3",
        "1 , 2\n2 , 3",
        "1-2\n2-3",
        "1-2, 2-3",
        "1: 2\n2: 1, 3\n3: 2",
        "1.0 2.0\n2.0 3.0",
    ],
    "0~1 | 1~2": [
        "[[0, 1, 0], [1, 0, 1], [0, 1, 0]]",
        "A = np.array([[0., 1., 0.],\n              [1., 0., 1.],\n              [0., 1., 0.]], dtype=float)",
        "[[0. 1. 0.]\n [1. 0. 1.]\n [0. 1. 0.]]",
        "[[False  True False]\n [ True False  True]\n [False  True False]]",
        "[0, 1, 0]\n[1, 0, 1]\n[0, 1, 0]",
        "[0 1 0]\n[1 0 1]\n[0 1 0]",
        "{{0,1,0},{1,0,1},{0,1,0}}",
        "A = [0 1 0; 1 0 1; 0 1 0];  % a path",
        "A = [0, 1, 0;\n     1, 0, 1;\n     0, 1, 0]",
        "A = [\n0 1 0\n1 0 1\n0 1 0\n];",
        "A =\n\n     0     1     0\n     1     0     1\n     0     1     0\n",
        "0 1 0; 1 0 1; 0 1 0",
        "【0，1，0；1，0，1；0，1，0】",
        "3\n0 1 0\n1 0 1\n0 1 0",
        r"$$A = \begin{pmatrix} 0 & 1 & 0 \\ 1 & 0 & 1 \\ 0 & 1 & 0 \\ \end{pmatrix}$$",
        r"\left[\begin{array}{ccc}0&1&0\\1&0&1\\0&1&0\end{array}\right]",
        "tensor([[0, 1, 1, 2],\n        [1, 0, 2, 1]], device='cuda:0')",
        "edge_index = torch.tensor([[0, 1], [1, 0], [1, 2], [2, 1]], dtype=torch.long).t().contiguous()",
        "edge_index = torch.tensor([[0, 1, 1, 2],\n [1, 0, 2, 1]])\nx = torch.tensor([[-1], [0], [1]])\n"
        "data = Data(x=x, edge_index=edge_index)",
        "[[0 1 1 2]\n [1 0 2 1]]",
        "0 1 1 2\n1 0 2 1",
        ",0,1,2,3\n0,0,1,1,2\n1,1,0,2,1",
        "0,1,2,3\n0,1,1,2\n1,0,2,1",
        "[[1], [0, 2], [1]]",
        "[(np.int64(0), np.int64(1)), (np.int64(1), np.int64(2))]",
        "src = [0, 1]\ndst = [1, 2]",
        "s = [0 1];\nt = [1 2];\nG = graph(s, t)",
    ],
    "A>B | B>C": [
        "A -> B\nB -> C",
        "A->B->C",
        "A→B, B→C",
        "B <- A\nC <- B",
        "A => B\nB => C",
        "A --> B --> C",
    ],
    "0>1 | 1>2 | 2>3": ["tensor([[0, 1, 2], [1, 2, 3]])", "nx.DiGraph([(0, 1), (1, 2), (2, 3)])"],
    "0>1 | 0>2 | 1>2": ["0 -> 1, 2\n1 -> 2", "0 -> 1 2\n1 -> 2", "[[0 1 1]\n [0 0 1]\n [0 0 0]]"],
    "A~B=2 | B~C=0.5": [
        "A-B 2\nB-C 0.5",
        "A-B: 2\nB-C: 0.5",
        "A-B=2, B-C=0.5",
        "A-B w=2\nB-C w=0.5",
        "A - B weight 2\nB - C weight 0.5",
        "A -2- B\nB -0.5- C",
        ",A,B,C\nA,-,2,0\nB,2,-,0.5\nC,0,0.5,-",
        ",A,B,C,Degree\nA,0,2,0,2\nB,2,0,0.5,2.5\nC,0,0.5,0,0.5",
        "A-B,2\nB-C,0.5",
        "A - B (2)\nB - C (0.5)",
        "A -- B [weight=2]\nB -- C [weight=0.5]",
        "A: B(2)\nB: A(2), C(0.5)\nC: B(0.5)",
        "A: B 2\nB: C 0.5",
        "A: [('B', 2)]\nB: [('C', 0.5)]",
        "[('A', 'B', 2), ('B', 'C', 1/2)]",
        "[('A', 'B', {'weight': 2}), ('B', 'C', {'weight': 0.5})]",
        "{'A': {'B': 2}, 'B': {'C': 0.5}}",
        "{'A': [('B', 2)], 'B': [('A', 2), ('C', 0.5)], 'C': [('B', 0.5)]}",
        "{('A', 'B'): 2, ('B', 'C'): 0.5}",
        "G.add_edge('A', 'B', weight=2)\nG.add_edge('B', 'C', weight=0.5)",
        "G.add_weighted_edges_from([('A', 'B', 2), ('B', 'C', 0.5)])",
    ],
    "1~2=5 | 2~3=4": ["1-2 5\n2-3 4", "1, 2, 5\n2, 3, 4", "[(1, 2, 5), (2, 3, 4)]"],
    "A~B | C": [
        "A-B\nC",
        "Nodes: A, B, C\nEdges: A-B",
        "V = {A, B, C}\nE = {(A, B)}",
        "{'A': ['B'], 'C': []}",
    ],
    "0~1 | 1~3 | 2": ["tensor([[0, 1, 1, 3], [1, 0, 3, 1]])"],
    "Los Angeles>New York | New York>Winston-Salem": ["Los Angeles -> New York\nNew York -> Winston-Salem"],
    "Boston>New York": ["Boston -> New York"],
    "Node 1~Node 2 | Node 2~Node 3": ["Node 1 - Node 2\nNode 2 - Node 3"],
    "Ann~Bob | Ann~Cy Young": ["Ann: Bob, Cy Young\nBob: Ann"],
    "Ann~Bob | Bob~Cy": ["Ann-Bob\nBob-Cy", "Ann-Bob, Bob-Cy", "Ann-Bob Bob-Cy"],
    "(0, 0)~(0, 1) | (0, 0)~(1, 0)": ["[((0, 0), (0, 1)), ((0, 0), (1, 0))]"],
    # These are tables whose names hold dashes, colons, brackets and wide commas.
    "Anne-Marie~Jean-Paul | Anne-Marie~Marie-Claire": [
        "Jean-Paul,Anne-Marie\nAnne-Marie,Marie-Claire",
        "Jean-Paul Anne-Marie\nAnne-Marie Marie-Claire",
        "Jean-Paul - Anne-Marie\nAnne-Marie - Marie-Claire",
    ],
    "n-1~n-2 | n-3~n-4": ["n-1,n-2\nn-3,n-4", "n-1 n-2\nn-3 n-4"],
    "London - LHR~Paris - CDG | London - LHR~Rome": ["Paris - CDG,London - LHR\nLondon - LHR,Rome"],
    "GO:1~GO:2 | GO:2~GO:3": ["GO:1\tGO:2\nGO:2\tGO:3", "GO:1 GO:2\nGO:2 GO:3"],
    "Alien: Covenant~Ann | Ann~Tron: Legacy": ["Alien: Covenant,Ann\nTron: Legacy,Ann"],
    "Alien: B~Star Wars: A | Alien: B~Up": ["Star Wars: A,Alien: B\nAlien: B,Up"],
    "[Cu]~[Fe] | [Cu]~[Zn]": ["[Fe],[Cu]\n[Cu],[Zn]"],
    "1>2 | 2>3": ["<1,2>,<2,3>", "E = {<1, 2>, <2, 3>}"],
    "0~1 | 0~3 | 1~2 | 2~3": ["[[1, 3], [0, 2], [1, 3], [0, 2]]"],
    "a~b=2.5": ["from,to,weight\na,b,２．５"],
    "a -> b~c": ["source,target\na -> b,c"],
    "-1~-2 | -2~3": ["-1 -2\n-2 3", "-1,-2\n-2,3"],
    "a~b=1e-05 | b~c=2": ["a b 1e-5\nb c 2"],
    "(a)~b | b~c (d)": ["(a),b\nb,c (d)"],
    "Hall~Room # 5 | Hall~Yard": ["Hall,Room # 5\nHall,Yard"],
    "丙~甲，乙": ["起点,终点\n甲，乙,丙"],
    "01~1 | 1~1.0": ["01,1\n1,1.0", "source,target\n01,1\n1.0,1"],
    "1.0~1.5 | 1.0~2.0": ["source,target\n1.0,1.5\n2.0,1.0"],
}


@pytest.mark.parametrize(
    ("expected", "text"), [(expected, text) for expected, texts in TEXTS.items() for text in texts]
)
def test_a_text_gives_the_graph_that_was_meant(expected, text):
    assert summarise(read(text).graph) == expected
    assert summarise(read(f"\ufeff{text}\n".replace("\n", "\r\n")).graph) == expected


REFUSED = {
    "0 1 1 0\n1 0 1\n1 1 0 1\n0 0 1 0": "Line 2 has fewer",
    "0,1,1,0\n1,0,1\n1,1,0,1\n0,0,1,0": "Line 2 has fewer",
    "[[0, 1, 1], [1, 0], [1, 0, 0]]": "Rows 1 and 2 differ",
    "[0 1 1; 1 0; 1 0 0]": "Rows 1 and 2 differ",
    "tensor([[0, 1, 1, 2], [1, 0, 2]])": "Rows 1 and 2 differ",
    "tensor([[   0,    0,  ..., 2707],\n        [ 633, 1862,  ..., 2706]])": "Dots stand for",
    "[[0 1 ... 0]\n [1 0 ... 0]\n ...\n [0 0 ... 0]]": "Dots stand for",
    r"\begin{bmatrix} 0 & \cdots & 1 \\ 1 & \cdots & 0 \end{bmatrix}": "Dots stand for",
    "[(0, 1), (1, 2), (2, 3)": "not understood",
    "[(i, i + 1) for i in range(5)]": "not understood",
    "edges = [(0, 1), (1, 2)]\nedges.append((2, 3))": "not understood",
    "Data(x=[34, 34], edge_index=[2, 156])": "not understood",
    r"A = \frac{1}{2}\begin{pmatrix}0&1\\1&0\end{pmatrix}": "A factor",
    r"\begin{bmatrix}0&1\\0&0\end{bmatrix}^T": "A factor",
    "A =\n\n 1.0e+03 *\n\n 0 1.2000\n 1.2000 0": "A factor",
    "[0, 1, 2, 3]": "holds no graph",
    "A = [[None, None], [None, None]]": "holds no graph",
    '{"name": "app", "version": "1.0"}': "holds no graph",
    "A -> B\nB ->": "Line 2.*lacks one end",
    "target,weight\nb,1\nc,2": "two ends",
    "id,class\na,x\nb,y": "node table",
    ",E1,E2\nAda,1,0\nBo,1,1\nCy,0,1": "two-mode",
    ",Talk,Dinner,Walk\nAda,2,0,1\nBo,1,3,0": "two-mode",
    "flowchart LR\n  A --> B": "Mermaid",
    "dl n=3 format=edgelist1\ndata:\n1 2": "UCINET",
    "c a graph\np edge 3 2\ne 1 2\ne 2 3": "DIMACS",
}


@pytest.mark.parametrize("text", REFUSED)
def test_what_would_be_misread_is_refused_with_its_cause(text):
    with pytest.raises(ExplorerError, match=REFUSED[text]):
        read(text)


def test_code_is_never_run(tmp_path):
    trace = tmp_path / "trace"
    result = read(f"edges = [(0, 1)]\nopen({str(trace)!r}, 'w')")
    assert summarise(result.graph) == "0~1" and has_notice(result, "left out", "open(") and not trace.exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a b\nc d\ne f", ["No name occurs twice"]),
        ("4 3\n1 2\n2 3\n3 4", ["numbers of nodes and edges"]),
        ("source,target,kind,year\na,b,x,1999", ["“kind”, “year”", "left out", "--weight"]),
        ("a b  # old friends\nb c", ["# old friends"]),
        ("1 2 3\n2 3 4", ["edge_index"]),
        ("a pp b\nb pd c d", ["“pp”, “pd”"]),
    ],
)
def test_what_was_guessed_or_left_out_is_named_in_a_notice(text, words):
    assert has_notice(read(text), *words)


def test_a_choice_overrules_the_guess():
    assert summarise(read("a-b,b-c", separator="comma").graph) == "a-b~b-c"
    assert summarise(read("1 2 3\n2 3 4", input_format="adjlist").graph) == "1~2 | 1~3 | 2~3 | 2~4"
    assert summarise(read("1 2 3\n2 3 4", name="a.adjlist").graph) == "1~2 | 1~3 | 2~3 | 2~4"
    assert summarise(read("1 2 3\n2 3 4", input_format="edge-index").graph) == "1>2 | 2>3 | 3>4"
    assert summarise(read("[[0, 1, 2], [1, 2, 3]]", input_format="edges").graph) == "0~1=2 | 1~2=3"


@given(graphs(connected=True))
def test_what_the_libraries_print_reads_back(graph):
    assume(graph.n_nodes > 4 and graph.directed == bool((graph.adjacency != graph.adjacency.T).nnz))
    matrix = graph.adjacency.toarray().T
    network = nx.from_numpy_array(matrix, create_using=nx.DiGraph if graph.directed else nx.Graph)
    weighted = [
        matrix,
        repr(matrix),
        matrix.tolist(),
        torch.tensor(matrix),
        sp.csr_array(matrix),
        pd.DataFrame(matrix),
        network.edges(data=True),
        nx.to_dict_of_dicts(network),
        Table.from_matrix(matrix, graph.ids).latex(),
    ]
    for printed in [*map(str, weighted), saved(np.savetxt, matrix)]:
        assert summarise(read(printed, directed=graph.directed).graph) == summarise(graph), printed
    index = np.array(matrix.nonzero())
    plain = Graph(graph.ids, graph.adjacency > 0, graph.directed)
    unweighted = [index, torch.tensor(index), index.T, network.edges, nx.to_dict_of_lists(network)]
    for printed in [*map(str, unweighted), saved(np.savetxt, index), saved(np.savetxt, index.T)]:
        assert summarise(read(printed, directed=graph.directed).graph) == summarise(plain), printed


KARATE = nx.karate_club_graph()
FRAME = nx.to_pandas_edgelist(KARATE)
PAIRS = pd.DataFrame(list(KARATE.edges))


def karate_saved_by(write, **options):
    buffer = io.BytesIO()
    write(KARATE, buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "weighted"),
    [
        (lambda: karate_saved_by(nx.write_edgelist), True),
        (lambda: karate_saved_by(nx.write_edgelist, delimiter=","), True),
        (lambda: karate_saved_by(nx.write_adjlist), False),
        (lambda: json.dumps(nx.adjacency_data(KARATE)), True),
        (FRAME.to_json, True),
        (lambda: FRAME.to_json(orient="split"), True),
        (lambda: FRAME.to_csv(header=False), True),
        (PAIRS.to_csv, False),
        (lambda: PAIRS.to_csv(header=False), False),
        (lambda: nx.to_pandas_adjacency(KARATE).to_csv(header=False), True),
    ],
)
def test_what_networkx_and_pandas_save_by_default_reads_back(make, weighted):
    edges = KARATE.edges(data="weight") if weighted else KARATE.edges
    assert summarise(read(make()).graph) == summarise(Graph.from_edges(edges))


def test_the_latex_that_the_app_exports_reads_back():
    for graph in (load_graph("karate"), load_graph("karate").subgraph(np.arange(6))):
        matrix = build_operator(graph).matrix.toarray()
        found = read(Table.from_matrix(matrix, graph.ids).latex()).graph
        assert np.allclose(found.adjacency.toarray(), matrix, rtol=1e-12)
