"""Recognise the text formats that are made for graphs, such as GraphML and DOT, by how they begin."""

import re
from collections.abc import Callable
from typing import NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.dot import read_dot
from gcn_core.files.readers.matrix import read_matrix_market
from gcn_core.files.readers.networkx_graphs import read_gml
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.pajek import read_pajek
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.xml_graphs import read_gexf, read_graphml
from gcn_core.text.translation import _

#: How many characters at the start of a file are looked at.
HEAD_CHARACTERS = 20_000


class GraphFormat(NamedTuple):
    """A format's reader, a regular expression for how it begins after any comments, and its extensions."""

    read: Callable[[str, Options, ReadLog], ParsedGraph]
    opening: str
    extensions: tuple[str, ...]


#: The formats by their value of ``input_format``, in the order in which they are tried.
GRAPH_FORMATS = {
    "graphml": GraphFormat(read_graphml, r"<[^\0]*<graphml\b|<graphml\b", (".graphml",)),
    "gexf": GraphFormat(read_gexf, r"<[^\0]*<gexf\b|<gexf\b", (".gexf",)),
    "gml": GraphFormat(
        read_gml, r"((Creator|Version)\b.*\n\s*+)*((Creator|Version)\b.*)?graph\s*\[", (".gml",)
    ),
    "pajek": GraphFormat(read_pajek, r"\*(network|vertices)\b", (".paj",)),
    "mtx": GraphFormat(read_matrix_market, r"%+MatrixMarket", ()),
    "dot": GraphFormat(read_dot, r'(strict\s+)?(di)?graph\s*("[^"]*"|[\w.]*)\s*\{', (".dot", ".gv")),
}
#: The formats that are refused by name, each with how it begins after any comments.
_UNSUPPORTED_FORMATS = {
    "Mermaid": r"(```mermaid\s+)?(graph|flowchart) +(TD|TB|BT|LR|RL)\b *[;\n]",
    "UCINET DL": r"(?i:dl[\s,]+(n|nr|nm)\s*=)",
    "DIMACS": r"(c\b.*\n|\n)*p +(edge|col|sp|max|min|tw) +\d+ +\d+",
    "LEDA": r"LEDA\.GRAPH",
    "TikZ": r"[^\0]*\\begin\{tikzpicture\}",
    "PlantUML": r"@startuml",
    "GDF": r"nodedef>",
    "Tulip": r"\(tlp ",
    "VNA": r"(?i:\*(node|tie) data)",
    "RDF": r"@prefix |<http\S+> +<http\S+> .* \.\n",
    "Cypher": r"(CREATE|MERGE) *\(",
    "graph6": r">>(graph|sparse|digraph)6<<",
    "multiline_adjlist": r"\S+ \d+\n\S+ \{.*\}\n",
    "TGF": r"(\d+( .*)?\n)+#\n\d+ \d+",
}
_LEADING_COMMENTS = re.compile(
    r"""
    ( \s+
    | \#.*
    | //.*
    | %(?!%?MatrixMarket).*   # Matrix Market's header only looks like a comment.
    | /\*[^\0]*?\*/
    )*+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_XML_OR_HTML = re.compile(r"<(\?xml|!doctype|html)", re.IGNORECASE)


def detect_graph_format(text: str, extension: str) -> str | None:
    """Return the key in ``GRAPH_FORMATS`` of a text's format, or None if it has none of them.

    The content decides, and the extension only where the content says nothing. A format that is known but
    is not read raises an ``ExplorerError`` that names it.
    """
    head = _LEADING_COMMENTS.sub("", text[:HEAD_CHARACTERS], count=1)
    for name, graph_format in GRAPH_FORMATS.items():
        if re.match(graph_format.opening, head, re.IGNORECASE):
            return name
    for name, opening in _UNSUPPORTED_FORMATS.items():
        if re.match(opening, head):
            raise ExplorerError(
                _("{format} is not read here. Save it as an edge list or GraphML.", format=name)
            )
    if _XML_OR_HTML.match(head) and extension not in (".graphml", ".gexf"):
        raise ExplorerError(_("This is a web page or XML of another kind, not GraphML or GEXF."))
    for name, graph_format in GRAPH_FORMATS.items():
        if extension in graph_format.extensions:
            return name
    return None
