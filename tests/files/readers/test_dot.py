"""The DOT reader is held to graphs worked out from Graphviz's grammar, and to what pydot writes."""

import pydot
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError
from tests.files.readers.reading import has_notice, read, summarise


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("STRICT DiGraph G { a->b->c [weight=2]; rankdir=LR; graph [size=3] }", "a>b=2 | b>c=2"),
        ("graph { -1 -- .5; 1--2 }", "-1~.5 | 1~2"),
        ("graph { a -- b [weight=1e-3] [color=red; style=bold] }", "a~b=0.001"),
        ('graph { a:n -- "b:c":port:sw }', "a~b:c"),
        ('graph { "a" + "b" -- "say \\"c\\"" -- "d\\\ne" }', 'ab~say "c" | de~say "c"'),
        ('graph { "node" -- nodes -- 甲 }', "nodes~甲 | node~nodes"),
        ('graph { /* a -- b */ c -- "//d" // e\n# f -- g\n }', "//d~c"),
        ("digraph { a, b -> c }", "a>c | b>c"),
        ("digraph { {a -> b} -> subgraph s {c} -> d }", "a>b | a>c | b>c | c>d"),
        ("graph { edge [weight=2]; { edge [weight=3]; a -- b }; c -- d }", "a~b=3 | c~d=2"),
        ("graph { a [tip=<<b>}</b>>]; a -- b }", "a~b"),
        ('graph { node [label="\\N\\N"]; a -- b }', "aa~bb"),
    ],
)
def test_the_grammar(text, expected):
    assert summarise(read(text).graph) == expected


def test_the_first_of_several_graphs_is_read_with_a_notice():
    result = read("graph { a -- b } digraph { c -> d }")
    assert summarise(result.graph) == "a~b" and has_notice(result, "2 graphs")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph {\n a -- b\n", "cut short"),
        ("graph {\n a -- ;\n}", "Line 2 .*“;”"),
        ('graph {\n\n a -- "b }', 'Line 3 .*“"b }”'),
        ("graph { a [label=<b] }", "Line 1 .*“<b"),
        ("graph { a-b -- c }", "Line 1 .*“-b"),
        ("graph { a } b", "Line 1 .*“b”"),
    ],
)
def test_a_fault_is_located(text, message):
    with pytest.raises(ExplorerError, match=message):
        read(text)


NAMES = st.text("ab1 ->{};=/#甲", min_size=1, max_size=4).map(lambda name: f"x{name}x")


@given(st.dictionaries(st.tuples(NAMES, NAMES), st.sampled_from([1, 0.5, 2e-7]), min_size=1, max_size=5))
def test_what_pydot_writes_is_read_back(weights):
    written = pydot.Dot(graph_type="digraph")
    for number, ((source, target), weight) in enumerate(weights.items()):
        cluster = pydot.Cluster(str(number))
        cluster.add_edge(pydot.Edge(source, target, weight=weight))
        written.add_subgraph(cluster)
    graph = read(written.to_string()).graph
    found = {(graph.ids[a], graph.ids[b]): weight for a, b, weight in zip(*graph.edge_list(), strict=True)}
    assert found == weights
