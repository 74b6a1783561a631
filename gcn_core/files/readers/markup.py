"""GraphML, GEXF and GML, by NetworkX, after mending what it refuses in real files."""

import copy
import io
import re
import warnings
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import networkx as nx

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import OWN_MARK, Options
from gcn_core.files.readers.parsed import Log, Parsed, from_records
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext

_GEXF = "http://www.gexf.net/1.2draft"
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"


def from_networkx_graph(graph: Any, options: Options, log: Log) -> Parsed:
    node_default, edge_default = (graph.graph.get(key, {}) for key in ("node_default", "edge_default"))
    nodes = [(node, node_default | _with_position(data)) for node, data in graph.nodes(data=True)]
    edges = [(source, target, edge_default | data) for source, target, data in graph.edges(data=True)]
    return from_records(nodes, edges, graph.is_directed(), options, log, graph.graph.get(OWN_MARK))


def read_graphml(text: str, options: Options, log: Log) -> Parsed:
    def arrow(edge: ElementTree.Element) -> bool | None:
        return {"true": True, "false": False}.get(edge.attrib.pop("directed", ""))

    with warnings.catch_warnings(action="ignore"):  # about ports and untyped keys, which do no harm
        graph = nx.read_graphml(_mended(text, _GRAPHML, "edgedefault", arrow, log), force_multigraph=True)
    return from_networkx_graph(graph, options, log)


def read_gexf(text: str, options: Options, log: Log) -> Parsed:
    def arrow(edge: ElementTree.Element) -> bool | None:
        return {"directed": True, "undirected": False, "mutual": False}.get(edge.attrib.pop("type", ""))

    graph = nx.read_gexf(_mended(text, _GEXF, "defaultedgetype", arrow, log))
    return from_networkx_graph(graph, options, log)


def read_gml(text: str, options: Options, log: Log) -> Parsed:
    """As a multigraph, since files repeat edges without saying so, and by id, since many have no labels."""
    check_size(len(re.findall(r"\bnode\s*\[", text)), len(re.findall(r"\bedge\s*\[", text)))
    text = re.sub(r"\bmultigraph\s+[01]", "", text)
    text = re.sub(r"(?m)^([^\"#]*?\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    # NetworkX would read the weight 1e-05 as 1, followed by a key "e".
    text = re.sub(r'("[^"]*")|(?<=\s)([-+]?\d+)([eE][-+]?\d+)', lambda m: m[1] or f"{m[2]}.0{m[3]}", text)
    return from_networkx_graph(nx.parse_gml(text, label=None), options, log)


def _mended(
    text: str, namespace: str, default_key: str, arrow: Callable[[ElementTree.Element], bool | None], log: Log
) -> io.BytesIO:
    """The XML in the one namespace that NetworkX knows, with one direction for all edges."""
    check_size(text.count("<node "), text.count("<edge "))
    root = ElementTree.fromstring(text.lstrip())
    own = root.tag.rpartition("}")[0]
    for element in root.iter():
        space, _brace, name = element.tag.rpartition("}")
        if space == own or space.endswith("/viz"):
            element.tag = f"{{{namespace}{'/viz' * (space != own)}}}{name}"
    graphs = root.findall("{*}graph")
    if not graphs:
        raise ExplorerError(_("This file holds no <graph> element."))
    if len(graphs) > 1:
        log.notices.append(
            ngettext(
                "The file holds {n} graph; the first was read.",
                "The file holds {n} graphs; the first was read.",
                len(graphs),
            )
        )

    nodes = [node.get("id") for node in graphs[0].iterfind(".//{*}node")]
    listed, default = set(nodes), graphs[0].get(default_key) == "directed"
    if len(listed) < len(nodes) or None in listed:
        raise ExplorerError(_("Every node needs an id, and no two the same."))
    edges = [(parent, edge, arrow(edge)) for parent in graphs[0].iter() for edge in parent.findall("{*}edge")]
    arrows = [default if stated is None else stated for *_elements, stated in edges]
    directed = any(arrows) if edges else default
    for graph in root.iterfind(".//{*}graph"):
        graph.set(default_key, "directed" if directed else "undirected")
    for number, ((parent, edge, _stated), is_arrow) in enumerate(zip(edges, arrows, strict=True)):
        source, target = edge.get("source", ""), edge.get("target", "")
        if not {source, target} <= listed:
            raise ExplorerError(
                _(
                    "The edge from “{source}” to “{target}” names a node that is not listed.",
                    source=source,
                    target=target,
                )
            )
        edge.set("id", f"e{number}")
        if directed and not is_arrow:
            back = copy.deepcopy(edge)
            back.attrib |= {"source": target, "target": source, "id": f"b{number}"}
            parent.append(back)
    return io.BytesIO(ElementTree.tostring(root))


def _with_position(data: dict[str, Any]) -> dict[str, Any]:
    """GEXF and GML keep a node's place in a nested record."""
    viz = data.get("viz")
    if isinstance(viz, dict) and "position" in viz:
        return data | {"position:x": viz["position"]["x"], "position:y": -viz["position"]["y"]}
    if isinstance(graphics := data.get("graphics"), dict) and {"x", "y"} <= graphics.keys():
        return data | {"position:x": graphics["x"], "position:y": graphics["y"]}
    return data
