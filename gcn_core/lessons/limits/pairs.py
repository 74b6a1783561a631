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
#: The pair that sets the sidebar's graph against another with the same degrees.
SIDEBAR = "sidebar"
#: The pair that the user types or clicks together.
OWN = "own"


@dataclass(frozen=True)
class Pair:
    """Two graphs as text, with their title in the menu."""

    title: str
    left: str = ""
    right: str = ""


_HEXAGON = "1-2-3-4-5-6-1"
_TWO_PATHS = "a1-c1-b1, a2-c2-b2"
PAIRS = {
    "triangles": Pair(N_("A hexagon and two triangles"), _HEXAGON, "1-2-3-1, 4-5-6-4"),
    "decalin": Pair(
        N_("Decalin and bicyclopentyl"), "1-2-3-4-5-6-1, 1-7-8-9-10-6", "1-2-3-4-5-1, 1-6-7-8-9-10-6"
    ),
    "mean": Pair(N_("Neighbours {a, b} and {a, a, b, b}"), _TWO_PATHS, "a1-c1-b1-c2-a1, a2-c1-b2-c2-a2"),
    "max": Pair(N_("Neighbours {a, b} and {a, b, b}"), _TWO_PATHS, "a1-c1-b1-c2-a2, c1-b2-c2"),
    "regular": Pair(N_("Regular graphs of degree 2 and 3"), _HEXAGON, f"{_HEXAGON}, 1-4, 2-5, 3-6"),
    "trees": Pair(N_("Two trees with the same degrees"), "1-2-3-4-5-6-7, 2-8", "1-2-3-4-5-6-7, 4-8"),
    SIDEBAR: Pair(N_("A graph and a rewired copy")),
    OWN: Pair(N_("My own pair"), "1-2-3-4", "1-2, 1-3, 1-4"),
}


def parse_graph(text: str) -> Graph:
    """Return the graph that a text describes, or raise an `ExplorerError` that says how to write one.

    Dashes join names into paths. Between commas or line ends that have no dash, a space joins two names.

    >>> [parse_graph(text).n_edges for text in ("1-2 3 - 4", "1 2\\n3 4", "1, 2, 3, 4")]
    [2, 2, 0]
    """
    with_plain_dashes = re.sub(r"[ \t]*[-–—]+[ \t]*", "-", text)
    paths = []
    for piece in re.split(r"[,;\n，；]", with_plain_dashes):
        paths += _parse_paths(piece)
    names = [name for path in paths for name in path]
    lone_names = [path[0] for path in paths if len(path) == 1]
    for name in names:
        # A name that stands alone twice comes from another notation, such as "1,2" and "2,3" on two lines.
        if not name.isalnum() or lone_names.count(name) > 1:
            raise _syntax_error(name)
    nodes = sorted(set(names), key=lambda name: (len(name), name))
    if not 0 < len(nodes) <= MAX_NODES:
        raise ExplorerError(_("Each of the two graphs must have between 1 and {most} nodes.", most=MAX_NODES))
    edges = [edge for path in paths for edge in pairwise(path)]
    return Graph.from_edges(edges, nodes=nodes)


def _parse_paths(piece: str) -> list[list[str]]:
    """Return the paths in the text between two separators, each as its nodes' names."""
    words = piece.split()
    if "-" in piece:
        return [word.replace("-", " ").split() for word in words]
    if len(words) > 2:
        raise _syntax_error(piece.strip())
    return [words]


def _syntax_error(text: str) -> ExplorerError:
    return ExplorerError(
        _(
            "“{text}” cannot be read. Write edges as 1-2, 2-3, with names of letters and digits, and without "
            "arrows, weights or brackets. To use a graph that you have drawn or loaded, choose the pair "
            "“{pair}”.",
            text=shorten(text, 24),
            pair=_(PAIRS[SIDEBAR].title),
        )
    )


def name_stem(name: str) -> str:
    """Return a node's name without its last digits. Where letters are features, this is the feature."""
    return name.rstrip("0123456789")


def names_suggest_features(left: Graph, right: Graph) -> bool:
    """Return whether the names read as features with serial numbers, as a1, a2 and b1 do.

    They do if some name is a stem with a number, and the two graphs have a stem in common. Otherwise they
    only tell the nodes apart.

    >>> def suggest(left, right):
    ...     return names_suggest_features(parse_graph(left), parse_graph(right))
    >>> suggest("a1-a2-b", "a1-b-a2"), suggest("A-B-C", "B-A-C"), suggest("u1-u2", "v1-v2")
    (True, False, False)
    """
    has_numbered_stem = any(name_stem(name) not in ("", name) for name in (*left.ids, *right.ids))
    common_stems = set(map(name_stem, left.ids)) & set(map(name_stem, right.ids))
    return has_numbered_stem and bool(common_stems)


def format_graph(graph: Graph) -> str:
    """Return the graph as text that `parse_graph` reads: its edges, and then its isolated nodes."""
    senders, receivers, _weights = graph.edge_list()
    edges = [f"{graph.ids[i]}-{graph.ids[j]}" for i, j in zip(senders, receivers, strict=True)]
    isolated = [graph.ids[node] for node in np.flatnonzero(graph.degrees == 0)]
    return ", ".join(edges + isolated)


def toggle_edge(text: str, one: str, other: str) -> str:
    """Return the text with the edge between two nodes added or taken away. Unknown nodes change nothing."""
    graph = parse_graph(text)
    if one not in graph.ids or other not in graph.ids:
        return text
    i = graph.ids.index(one)
    j = graph.ids.index(other)
    adjacency = graph.adjacency.toarray()
    adjacency[i, j] = adjacency[j, i] = 1 - adjacency[i, j]
    return format_graph(Graph(graph.ids, adjacency))


def rewired_pair(graph: Graph, seed: int) -> Pair:
    """Return a graph beside a copy in which edges have swapped their ends, so that the degrees stay.

    The nodes are numbered, and weights and arrows are ignored.
    """
    if not 0 < graph.n_nodes <= MAX_NODES:
        raise ExplorerError(
            _(
                "This view compares graphs that have between 1 and {most} nodes. Choose a graph of that "
                "size, or another pair.",
                most=MAX_NODES,
            )
        )
    names = graph.ids if all(map(str.isdecimal, graph.ids)) else [str(i + 1) for i in range(graph.n_nodes)]
    edges = [(names[i], names[j]) for i, j, _weight in zip(*graph.edge_list(), strict=True)]
    left = format_graph(Graph.from_edges(edges, nodes=names))
    return Pair("", left, _rewired_text(left, seed))


@lru_cache(64)
def _rewired_text(text: str, seed: int) -> str:
    """Return the graph rewired, or unchanged if no other has its degrees, as with a star."""
    graph = parse_graph(text)
    adjacency = graph.adjacency.toarray()
    other = rewire(adjacency, seed)
    return text if other is adjacency else format_graph(Graph(graph.ids, other))
