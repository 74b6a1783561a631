"""One small graph in every format: Ann–Bob 2.5, Bob–Cy 1, Cy–007 3."""

import io
import json

import openpyxl

EDGES = {("Ann", "Bob"): 2.5, ("Bob", "Cy"): 1, ("Cy", "007"): 3}
NAMES = ["Ann", "Bob", "Cy", "007"]
TRIPLES = [(NAMES.index(a), NAMES.index(b), weight) for (a, b), weight in EDGES.items()]
ROWS = [["Source", "Target", "Weight"], *([*ends, weight] for ends, weight in EDGES.items())]
MATRIX = [[EDGES.get((a, b), EDGES.get((b, a), 0)) for b in NAMES] for a in NAMES]


def table(rows, separator=","):
    """Return the rows as delimited text."""
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(**sheets):
    """Return an .xlsx file with the given rows in each sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def saved(save, *values, **named):
    """Return the bytes that a function such as `numpy.save` writes to the file that is its first argument."""
    buffer = io.BytesIO()
    save(buffer, *values, **named)
    return buffer.getvalue()


def _format_all(pattern, items):
    return "".join(pattern.format(*item) for item in items)


def _gexf(version, namespace):
    nodes = _format_all('<node id="{}" label="{}"/>', enumerate(NAMES))
    edges = _format_all('<edge source="{}" target="{}" weight="{}"/>', TRIPLES)
    graph = f'<graph defaultedgetype="undirected"><nodes>{nodes}</nodes><edges>{edges}</edges></graph>'
    return f'<gexf xmlns="{namespace}" version="{version}">{graph}</gexf>'


_LINKS = [{"source": a, "target": b, "weight": weight} for (a, b), weight in EDGES.items()]
_NAMED_MATRIX = [[name, *row] for name, row in zip(NAMES, MATRIX, strict=True)]
TEXTS = {
    "plain.csv": table(ROWS),
    "tabs.tsv": table(ROWS, "\t"),
    "spaces.txt": table(ROWS[1:], "  "),
    "european.csv": table(ROWS, ";").replace(".", ","),
    "titled.csv": "Friends in 2026,,\n,,\n" + table(ROWS).replace("\n", "\n,,\n"),
    "capitals.csv": table([["FROM", "TO", "WEIGHT"], *ROWS[1:]]),
    "gephi.csv": "Id,Target,Source,Type,Weight\n" + _format_all("9,{1},{0},Undirected,{2}\n", ROWS[1:]),
    "snap.txt": "# Undirected graph\n# FromNodeId\tToNodeId\tWeight\n" + table(ROWS[1:], "\t"),
    "konect.txt": "% sym posweighted\n% 3 4 4\n" + table(ROWS[1:], " "),
    "matrix.csv": table([["", *NAMES], *_NAMED_MATRIX]),
    "r-matrix.csv": table([NAMES, *_NAMED_MATRIX]),
    "a.graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<key id="w" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="undirected">'
    + _format_all('<node id="{}"/>', zip(NAMES))
    + _format_all('<edge source="{}" target="{}"><data key="w">{}</data></edge>', ROWS[1:])
    + "</graph></graphml>",
    "1.1.gexf": _gexf("1.1", "http://www.gexf.net/1.1draft"),
    "1.2.gexf": _gexf("1.2", "http://www.gexf.net/1.2draft"),
    "1.3.gexf": _gexf("1.3", "http://www.gexf.net/1.3"),
    "a.gml": "graph [\n"
    + _format_all('node [ id {} label "{}" ]\n', enumerate(NAMES))
    + _format_all("edge [ source {} target {} value {} ]\n", [*TRIPLES, TRIPLES[0]])
    + "]",
    "a.net": "*Vertices 4\n"
    + _format_all('{} "{}"\n', enumerate(NAMES, 1))
    + "*Edges\n"
    + table([(a + 1, b + 1, weight) for a, b, weight in TRIPLES], " "),
    "links.json": json.dumps({"nodes": [{"id": name} for name in NAMES], "links": _LINKS}),
    "by-position.json": json.dumps(
        {
            "nodes": [{"name": name} for name in NAMES],
            "edges": [{"source": a, "target": b, "value": weight} for a, b, weight in TRIPLES],
        }
    ),
    "a.cyjs": json.dumps(
        {"elements": {"nodes": [{"data": {"id": n}} for n in NAMES], "edges": [{"data": e} for e in _LINKS]}}
    ),
    "a.dot": "graph {\n" + _format_all('"{}" -- "{}" [weight={}];\n', ROWS[1:]) + "}",
}
FILES = {name: text.encode() for name, text in TEXTS.items()} | {
    "a.xlsx": workbook(Notes=[["Made in class"]], Edges=[["Friends"], [], *ROWS])
}
MATRIX_MARKET = b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 2.5\n3 2 1\n"
