"""The readers accept what the formats' specifications allow, and what spreadsheets add to a table."""

import json

import pytest

from gcn_core import ExplorerError
from gcn_core.files.readers.dispatch import read_bytes
from gcn_core.files.readers.options import Options, in_app
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.graphs.node_data import class_names
from tests.files.readers.reading import has_notice, read, summarise
from tests.files.readers.samples import ROWS, workbook


def graphml(body, keys="", default="undirected"):
    namespaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
    return f'<graphml {namespaces}>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


def gexf(nodes, edges, attributes=""):
    namespaces = 'xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3"'
    return (
        f"<gexf {namespaces}><graph>{attributes}<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


NODES = '<node id="a"/><node id="b"/>'
EDGE = '<edge source="a" target="b"/>'
GRAPHOLOGY = {
    "options": {"type": "mixed"},
    "nodes": [{"key": key} for key in "abc"],
    "edges": [
        {"key": "e", "source": "a", "target": "b", "attributes": {"weight": 2}},
        {"source": "b", "target": "c", "undirected": True},
    ],
}
CASES = [
    (graphml(f'<node id="g"><graph><node id="h"><graph>{NODES}{EDGE}</graph></node></graph></node>'), "a~b"),
    (graphml(f'<node id="g"><graph edgedefault="directed">{NODES}{EDGE}</graph></node>'), "a>b"),
    (graphml(f'<node id="g"><graph>{NODES}</graph></node><edge source="a" target="g"/>'), "a~g | b"),
    (graphml(NODES + EDGE, '<key id="w" attr.name="weight"><default>2.5</default></key>'), "a~b=2.5"),
    (graphml(f'{NODES}<edge source="a" target="b" directed="0"/>', default="directed"), "a~b"),
    (
        gexf(
            f'<node id="g"><nodes>{NODES}</nodes></node>', '<edge source="a" target="b" kind="x" weight="2"/>'
        ),
        "a~b=2",
    ),
    (gexf(NODES, '<edge source="b" target="a" type="directed"/>'), "b>a"),
    ("graph { a -- b [dir=forward]; b -- c [dir=back] }", "a>b | c>b"),
    ("digraph { edge [dir=none]; a -> b }", "a~b"),
    ("digraph { a -> b [dir=both]; b -> c }", "a>b | b>a | b>c"),
    ('graph { node [label="\\N"]; { edge [weight=2]; a -- b } b -- {c d} }', "a~b=2 | b~c | b~d"),
    (json.dumps(GRAPHOLOGY), "a>b=2 | b>c | c>b"),
    ("*Vertices 3\n*Matrix\n0 1 0\n1 0 0\n0 0 0\n*Arcs\n2 3", "1>2 | 2>1 | 2>3"),
    (",a,b,All\na,0,2,2\nb,2,1,3\nAll,2,3,5", "a~b=2 | b~b"),
    (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\nTotal,2,1,1", "a~b | a~c"),
    (",a,b,c,合计\na,0,1,1,2\nb,1,0,0,1\nc,1,0,0,1", "a~b | a~c"),
    ("from,to,weight\na,b,2\nb,c,3\nGrand Total,,5", "a~b=2 | b~c=3"),
    ("from,to,weight\na,b,2\nb,c,3\nTotal,Shell,5", "Shell~Total=5 | a~b=2 | b~c=3"),
    (",BP,Eni,Total\nBP,0,1,1\nEni,1,0,1\nTotal,1,1,0", "BP~Eni | BP~Total | Eni~Total"),
    ("target,weight,who\nb,2,a", "a~b=2"),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_a_file_means_what_its_specification_says(text, expected):
    assert summarise(read(text).graph) == expected


def test_defaults_reach_the_nodes_that_state_no_value():
    key = '<key id="k" for="node" attr.name="class"><default>x</default></key>'
    declared = '<attributes class="node"><attribute id="0" title="class">{}</attribute></attributes>'
    stated = '<node id="a"/><node id="b"><attvalues><attvalue for="0" value="y"/></attvalues></node>'
    for text in (
        graphml('<node id="a"/><node id="b"><data key="k">y</data></node>', key),
        gexf(stated, "", declared.format("<default>x</default>")),
        "graph { node [class=x]; a; node [class=y]; a -- b }",
    ):
        assert class_names(read(text).graph) == ["x", "y"]


@pytest.mark.parametrize(
    ("encoding", "name"), [("ISO-8859-2", "Łódź"), ("Big5", "臺北"), ("KOI8-R", "Москва")]
)
def test_xml_is_read_in_the_encoding_that_it_declares(encoding, name):
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n' + graphml(f'<node id="{name}"/>')
    result = read(text.encode(encoding))
    assert result.graph.ids == (name,) and not result.notices


def test_yed_gives_names_and_places_but_its_shapes_are_no_classes():
    drawn = (
        '<node id="n{0}"><data key="d"><y:ShapeNode><y:Geometry x="{0}00" y="0" width="30" height="10"/>'
        '<y:NodeLabel>{1}</y:NodeLabel><y:Shape type="{2}"/></y:ShapeNode></data></node>'
    )
    nodes = "".join(map(drawn.format, range(3), "ABC", ["ellipse", "ellipse", "diamond"]))
    result = read(graphml(nodes, '<key id="d" for="node" yfiles.type="nodegraphics"/>'))
    assert (result.graph.ids, result.graph.classes) == (("A", "B", "C"), ())
    assert result.positions.tolist() == [[15, 5], [115, 5], [215, 5]]


def test_hyperedges_are_refused():
    with pytest.raises(ExplorerError, match="hyperedges"):
        read(graphml(NODES + '<hyperedge><endpoint node="a"/></hyperedge>'))


PEOPLE = [["id", "class"], ["Ann", "x"], ["Bob", "y"], ["Cy", "x"], ["007", "y"]]


def test_any_sheet_can_be_the_node_table():
    book = workbook(Edges=ROWS, People=PEOPLE)
    assert has_notice(read(book), "“People”", "--node-sheet")
    assert read(book, node_sheet="People").graph.classes == ("x", "y")
    assert read(workbook(Edges=ROWS), book, node_sheet="People").graph.classes == ("x", "y")
    named = workbook(**{"Node list": PEOPLE, "Edges": ROWS})
    assert read(named).graph.classes == ("x", "y") and read(named, node_sheet="none").graph.classes == ()


def test_a_refusal_leaves_the_choices_and_rows_that_would_fix_it():
    book = workbook(About=[["Made by", "us", "today"], ["See next"]], Data=[["Ann", "Bob"]])
    log = ReadLog()
    with pytest.raises(ExplorerError):
        read_bytes(book, "a.xlsx", None, Options(), log)
    assert log.choices["sheet"] == ["About", "Data"] and len(log.choices["source"]) == 3
    assert (
        log.preview_rows[1] == ["Made by", "us", "today"]
        and summarise(read(book, sheet="Data").graph) == "Ann~Bob"
    )


def test_in_the_app_a_message_names_a_control_and_not_a_flag():
    token = in_app.set(True)
    notices = " ".join(read("a,b,-1,x\nb,c,2,y").notices)
    in_app.reset(token)
    assert "“Negative weights”" in notices and "--" not in notices
