"""Every format gives the same graph, by the same rules, and each guess can be replaced."""

import subprocess
import sys
from itertools import permutations

import pytest

from gcn_core.files.readers.dispatch import read_bytes
from tests.files.readers.reading import read, summarise
from tests.files.readers.samples import EDGES, FILES, MATRIX, MATRIX_MARKET, ROWS, TEXTS, table, workbook

EXPECTED = {frozenset(ends): weight for ends, weight in EDGES.items()}


def edges_of(graph):
    return {frozenset((graph.ids[a], graph.ids[b])): w for a, b, w in zip(*graph.edge_list(), strict=True)}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_graph_whatever_the_file_is_called(name):
    for graph in (read_bytes(FILES[name], name).graph, read(FILES[name]).graph):
        assert (edges_of(graph), graph.directed) == (EXPECTED, False)


@pytest.mark.parametrize("name", TEXTS)
def test_encodings_and_line_ends_change_nothing(name):
    for encoding, end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")):
        assert edges_of(read(TEXTS[name].replace("\n", end).encode(encoding)).graph) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gb18030", ["贾宝玉", "林黛玉", "薛宝钗"]),
        ("cp1252", ["José", "Müller", "Zoë"]),
        ("utf-8", ["NA", "null", "007"]),
        ("utf-8", ["Nuë Bénä-Moçbäbä", "Zoë", "a"]),
        ("utf-8", ["é", "µ", "x²"]),
    ],
)
def test_names_stay_as_typed(encoding, names):
    assert list(read(table([ROWS[0][:2], names[:2], names[1:]]).encode(encoding)).graph.ids) == names


def test_utf_8_is_never_taken_for_another_encoding():
    names = ["Nuë Bénä-Moçbäbä", "Café", "Ångström", "Éloïse", "α", "β→γ", "№ 8", "29 ℃", "é", "北京", "a"]
    for pair in permutations(names, 2):
        assert read(f"source,target\n{','.join(pair)}\n").graph.ids == pair


def test_a_guessed_encoding_is_mentioned():
    data = "source,target\nJosé,Müller\n".encode("cp1252")
    assert any("guessed as cp1252" in notice for notice in read(data).notices)
    assert not any("cp1252" in notice for notice in read(data, encoding="cp1252").notices)


@pytest.mark.parametrize(
    "lookalike", ["zoë o'neil", "Zoe\u0308 O'Neil", "Zoë\xa0O'Neil", "Zoë O’Neil", "Zoë O'Neil."]
)
def test_names_that_look_the_same_stay_apart_with_a_notice(lookalike):
    result = read(f"source,target\nZoë O'Neil,Bob\nBob,{lookalike}\n")
    assert result.graph.ids == ("Zoë O'Neil", "Bob", lookalike)
    assert [notice for notice in result.notices if "two nodes" in notice and lookalike in notice]


def test_numeric_names_sort_as_numbers_and_repeats_keep_the_largest_weight():
    result = read("10 2 1\n2 10 4\n1 2 1\n1 2 1\n")
    assert result.graph.ids == ("1", "2", "10") and result.graph.adjacency[1, 2] == 4
    assert any("Merged 2" in notice for notice in result.notices)


def test_matrices_without_names():
    assert read(table(MATRIX)).graph.adjacency.toarray().tolist() == MATRIX
    assert read(MATRIX_MARKET).graph.adjacency.toarray().tolist() == [[0, 2.5, 0], [2.5, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target,Type\n1,2,Directed\n",
        "digraph { 1 -> 2 }",
        "*Vertices 2\n*Arcslist\n1 2\n",
        ",1,2\n1,0,1\n2,0,0\n",
    ],
)
def test_a_stated_direction_is_kept(text):
    assert read(text).graph.adjacency.toarray().tolist() == [[0, 0], [1, 0]]
    assert read(text, reverse=True).graph.adjacency.toarray().tolist() == [[0, 1], [0, 0]]
    assert not read(text, directed=False).graph.directed


def test_a_node_table_gives_order_features_and_labels():
    nodes = "id,age,class\nCy,30,b\nAnn,20,a\n007,1.5,\nBob,40,a\nEve,5,b\n"
    graph = read(TEXTS["plain.csv"], nodes).graph
    assert graph.ids == ("Cy", "Ann", "007", "Bob", "Eve") and edges_of(graph) == EXPECTED
    assert graph.features.toarray().ravel().tolist() == [30, 20, 1.5, 40, 5]
    assert graph.labels.tolist() == [1, 0, -1, 0, 1]
    plain = read(TEXTS["plain.csv"], nodes, label="none", features=()).graph
    assert plain.labels is None and plain.features is None


def test_each_guess_can_be_replaced():
    text = "junk\nx|p|q|km\n9|a|b|1,5\n"
    options = {
        "skip_rows": 1,
        "separator": "bar",
        "header": True,
        "source": "p",
        "target": "3",
        "weight": "km",
    }
    assert edges_of(read(text, decimal="comma", **options).graph) == {frozenset("ab"): 1.5}


def test_several_likely_sheets_are_named():
    book = workbook(Spring=ROWS, Autumn=ROWS[:2])
    assert any("“Spring”, “Autumn”" in notice for notice in read(book).notices)
    assert read(book, sheet="Autumn").graph.n_edges == 1


def test_negative_weights_are_a_choice():
    text = "a b -2\nb c 3\n"
    assert "-2 on line 1" in read(text).weight_problem
    assert read(text, negative="abs").graph.adjacency[0, 1] == 2
    assert not read(text, negative="ignore").graph.weighted


@pytest.mark.parametrize(
    ("corner", "options", "phrase", "arrow"),
    [
        ("", {}, "from row to column", True),
        ("", {"reverse": True}, "from column to row", False),
        ("to/from", {}, "from column to row", False),
        ("to/from", {"reverse": True}, "from row to column", True),
        ("", {"directed": False}, "read as undirected", True),
    ],
)
def test_the_notice_on_a_matrix_names_the_direction_that_was_read(corner, options, phrase, arrow):
    result = read(f"{corner},a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\n", **options)
    assert phrase in result.notices[0]
    assert bool(result.graph.adjacency[1, 0]) == arrow


def test_classes_that_are_numbers_are_not_said_to_hold_text():
    result = read("a,b\nb,c\n", "id,class\na,1\nb,2\nc,3\n", directed=False)
    assert (result.graph.classes, result.notices) == (("1", "2", "3"), ())


def test_heavy_parsers_load_only_for_the_files_that_need_them():
    code = (
        "import sys; from gcn_core.files.readers.dispatch import read_bytes; read_bytes(b'a,b', 'file'); "
        "print(*sorted({'networkx', 'openpyxl', 'scipy.io'} & sys.modules.keys()))"
    )
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert process.stdout.split() == []


@pytest.mark.parametrize(
    ("text", "name", "separator"),
    [
        ("Friends, 2026\n\nsource;target\na;b\nb;c\n", "file", "semicolon"),
        ("a,b,2\nb,c\nc,d,3\nd,a\n", "file", "comma"),
        ("source,target,tags\na,b,x;y\nb,c,y;z\n", "file", "comma"),
        ("Lee, Ann\tRay, Bob\nRay, Bob\tYoung, Cy\n", "file", "tab"),
        ('"Lee, Ann" "Ray, Bob"\n"Ray, Bob" "Young, Cy"\n', "file", "space"),
        ("a b 1,5\nb c 2,5\nc a 3\n", "file", "space"),
        ("0 0,5 0\n0,5 0 1,5\n0 1,5 0\n", "file", "space"),
        ("Friends, 2026\nsource\ttarget\nLee, Ann\tRay, Bob\nRay, Bob\tYoung, Cy\n", "a.tsv", "tab"),
    ],
)
def test_the_separator_is_found_despite_titles_and_marks_inside_cells(text, name, separator):
    assert read(text, name=name).resolved_options.separator == separator


@pytest.mark.parametrize(
    "template",
    ["*Vertices 2\n*Matrix\n0 1.0\n{} 0\n", "%%MatrixMarket matrix array real general\n2 2\n0\n{}\n1\n0\n"],
)
def test_a_matrix_in_any_format_is_directed_with_a_notice_unless_it_is_symmetric(template):
    symmetric, asymmetric = read(template.format(1)), read(template.format(0))
    assert (symmetric.graph.directed, symmetric.notices) == (False, ())
    assert asymmetric.graph.directed and "not symmetric" in asymmetric.notices[0]


def test_columns_may_be_lined_up_with_tabs_and_spaces_alike():
    assert (
        summarise(read("a\tb\nb\tc\nc\td\nd\te\ne  f\nf\tg\n").graph) == "a~b | b~c | c~d | d~e | e~f | f~g"
    )
