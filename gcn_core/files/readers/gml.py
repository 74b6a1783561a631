"""Read GML through NetworkX, after repairing what it refuses in real files."""

import re

from gcn_core.files.nesting import check_gml_nesting
from gcn_core.files.readers.networkx_graphs import read_networkx_graph
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.graphs.graph import check_size

_MULTIGRAPH_FLAG = re.compile(r"\bmultigraph\s+[01]")
_GRAPH_OPENING = re.compile(r'^([^"#]*?\bgraph\s*\[)', re.MULTILINE)
_STRING_OR_EXPONENT = re.compile(
    r"""
      (?P<string> "[^"]*" )      # Strings are matched only so that they are passed over.
    | (?<=\s) (?P<integer> [-+]?\d+ ) (?P<exponent> [eE][-+]?\d+ )
    """,
    re.VERBOSE,
)


def read_gml(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read GML.

    Every file is read as a multigraph, because files repeat edges without saying so. Nodes go by their ids,
    because many files have no labels.
    """
    import networkx as nx

    n_nodes = len(re.findall(r"\bnode\s*\[", text))
    n_edges = len(re.findall(r"\bedge\s*\[", text))
    check_size(n_nodes, n_edges)
    check_gml_nesting(text)
    text = _MULTIGRAPH_FLAG.sub("", text)
    text = _GRAPH_OPENING.sub(r"\1 multigraph 1 ", text, count=1)
    text = _STRING_OR_EXPONENT.sub(_with_decimal_point, text)
    return read_networkx_graph(nx.parse_gml(text, label=None), options, log, is_from_file=True)


def _with_decimal_point(match: re.Match[str]) -> str:
    """Rewrite 1e-05 as 1.0e-05. NetworkX would read it as 1, followed by a key "e"."""
    if match["string"]:
        return match["string"]
    return f"{match['integer']}.0{match['exponent']}"
