"""Pairs of small graphs, as text that the user can edit: `1-2-3-1, 4` is a triangle and a lone node."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.maths.isomorphism import rewire
from gcn_core.text.notation import shorten
from gcn_core.text.translation import N_, _

MAX_NODES = 40
#: As the setting ``pair``: the sidebar's graph, against one with the same degrees.
SIDEBAR = "sidebar"
OWN = "own"


@dataclass(frozen=True)
class Pair:
    title: str
    left: str = ""
    right: str = ""


_HEXAGON, _TWO_PATHS = "1-2-3-4-5-6-1", "a1-c1-b1, a2-c2-b2"
PAIRS = {
    "triangles": Pair(N_("A hexagon and two triangles"), _HEXAGON, "1-2-3-1, 4-5-6-4"),
    "decalin": Pair(
        N_("Decalin and bicyclopentyl"), "1-2-3-4-5-6-1, 1-7-8-9-10-6", "1-2-3-4-5-1, 1-6-7-8-9-10-6"
    ),
    "mean": Pair(N_("{a, b} and {a, a, b, b}"), _TWO_PATHS, "a1-c1-b1-c2-a1, a2-c1-b2-c2-a2"),
    "max": Pair(N_("{a, b} and {a, b, b}"), _TWO_PATHS, "a1-c1-b1-c2-a2, c1-b2-c2"),
    "regular": Pair(N_("Degree 2 and degree 3"), _HEXAGON, f"{_HEXAGON}, 1-4, 2-5, 3-6"),
    "trees": Pair(N_("Two trees with the same degrees"), "1-2-3-4-5-6-7, 2-8", "1-2-3-4-5-6-7, 4-8"),
    SIDEBAR: Pair(N_("The chosen graph, and rewired")),
    OWN: Pair(N_("My own pair"), "1-2-3-4", "1-2, 1-3, 1-4"),
}


def parse_graph(text: str) -> Graph:
    """Dashes join names. Between commas or line ends that have no dash, spaces do.

    >>> [read(each).n_edges for each in ("1-2 3 - 4", "1 2\\n3 4", "1, 2, 3, 4")]
    [2, 2, 0]
    """
    chains = [
        list(filter(None, chain))
        for piece in re.split(r"[,;\n，；]", re.sub(r"[ \t]*[-–—]+[ \t]*", "-", text))
        for chain in ([each.split("-") for each in piece.split()] if "-" in piece else [_ends(piece)])
    ]
    lone = [chain[0] for chain in chains if len(chain) == 1]
    for name in (name for chain in chains for name in chain if not name.isalnum() or lone.count(name) > 1):
        raise _misread(name)
    nodes = sorted({name for chain in chains for name in chain}, key=lambda name: (len(name), name))
    if not 0 < len(nodes) <= MAX_NODES:
        raise ExplorerError(_("Each of the two graphs needs from 1 to {most} nodes.", most=MAX_NODES))
    return Graph.from_edges([ends for chain in chains for ends in pairwise(chain)], nodes=nodes)


def _ends(piece: str) -> list[str]:
    if len(names := piece.split()) > 2:
        raise _misread(piece.strip())
    return names


def _misread(text: str) -> ExplorerError:
    return ExplorerError(
        _(
            "“{text}” cannot be read. Write edges as 1-2, 2-3, with names of letters and digits, and without "
            "arrows, weights or brackets. A graph from the Graph page comes here as “{pair}”.",
            text=shorten(text, 24),
            pair=_(PAIRS[SIDEBAR].title),
        )
    )


def node_kind(name: str) -> str:
    """Nodes of one kind start with the same features."""
    return name.rstrip("0123456789")


def format_graph(graph: Graph) -> str:
    edges = [
        f"{graph.ids[one]}-{graph.ids[other]}" for one, other, _w in zip(*graph.edge_list(), strict=True)
    ]
    return ", ".join([*edges, *(graph.ids[node] for node in np.flatnonzero(graph.degrees == 0))])


def toggle_edge(text: str, one: str, other: str) -> str:
    """With the edge between two nodes added, or taken away."""
    graph = parse_graph(text)
    if {one, other} - set(graph.ids):
        return text
    ends, adjacency = [graph.ids.index(one), graph.ids.index(other)], graph.adjacency.toarray()
    adjacency[ends, ends[::-1]] = 1 - adjacency[ends[0], ends[1]]
    return format_graph(Graph(graph.ids, adjacency))


def rewired_pair(graph: Graph, seed: int) -> Pair:
    """Its nodes are numbered, and weights and arrows ignored. Two edges then swap their ends."""
    if not 0 < graph.n_nodes <= MAX_NODES:
        raise ExplorerError(_("Choose a graph of 1 to {most} nodes, or another pair.", most=MAX_NODES))
    names = graph.ids if all(map(str.isdecimal, graph.ids)) else [str(i + 1) for i in range(graph.n_nodes)]
    edges = [(names[i], names[j]) for i, j, _weight in zip(*graph.edge_list(), strict=True)]
    left = format_graph(Graph.from_edges(edges, nodes=names))
    return Pair("", left, _rewired_text(left, seed))


@lru_cache(64)
def _rewired_text(text: str, seed: int) -> str:
    """The same text if the graph is the only one with its degrees, as a star or a complete graph is."""
    graph = parse_graph(text)
    adjacency = graph.adjacency.toarray()
    other = rewire(adjacency, seed)
    return text if other is adjacency else format_graph(Graph(graph.ids, other))
