"""A worksheet is a deck of problems whose name holds all that is needed to build it again.

Sheets are handed out with links, so a seed must keep giving the same sheet. The numbers therefore come from
NumPy's ``RandomState``, whose stream is frozen, and are chosen in integer arithmetic. The order of the random
draws must never change.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.graphs.structure import components
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.settings import OWN, matrix_text
from gcn_core.lessons.questions.question import MAX_NODES_BY_HAND
from gcn_core.maths.operators import with_self_loops
from gcn_core.state.packing import pack_drawing, unpack_drawing
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.translation import N_, _

PREFIX = "worksheet-"
_NAME_PATTERN = re.compile(rf"{PREFIX}(?P<seed>[0-9]{{1,7}})(?:-(?P<drawing>.+))?")
_RANDOM_GRAPH_NODES = "abcdef"
_MAX_EDGE_WEIGHT = 5
_MAX_NODE_NAME_LENGTH = 8
#: The matrices are the best of this many random candidates.
_CANDIDATES = 300
#: The entries of X are whole numbers from 0 up to this.
_MAX_FEATURE = 3
#: The entries of W⁰ are drawn from these values.
_W0_VALUES = np.array([-1, 0, 1, 1, 2])
#: Entries of W¹ up to the first size are all equally easy to work with. Those above the second are too hard.
_EASY_W1_ENTRY = 3
_MAX_W1_ENTRY = 20
#: Maps each problem's task to the id by which students' progress refers to it.
_STEP_IDS = {
    "a-hat": "6919b734",
    "layer": "6a5ac8c5",
    "field": "570fdc5e",
    "limit-value": "0bc6fd70",
    "descent": "393eb218",
}


class _Matrices(NamedTuple):
    """A sheet's numbers: X of shape (nodes, 2), and W⁰ and W¹ of shape (2, 2)."""

    x: Array
    w0: Array
    w1: Array


class _Flaws(NamedTuple):
    """What speaks against a candidate. Candidates are compared field by field, and less is better."""

    gathers_a_zero: bool
    #: ReLU has no slope where Z⁰ is 0.
    has_zero_in_z0: bool
    has_large_w1: bool
    relu_changes_nothing: bool
    limit_is_plain_mean: bool
    w0_is_symmetric_or_singular: bool
    w1_size: int
    fractions_in_ax: int


class _Candidate(NamedTuple):
    matrices: _Matrices
    flaws: _Flaws


def worksheet_name(seed: int, drawing: Drawing | None = None) -> str:
    """Return the name of the sheet for this seed, on a random graph or on the given one.

    Only the drawing's nodes, edges and positions play a part.
    """
    if drawing is None:
        return f"{PREFIX}{seed}"
    return f"{PREFIX}{seed}-{pack_drawing(_simplify(drawing.graph), drawing.positions)}"


def graph_notices(graph: Graph) -> Iterator[str]:
    """Yield a notice for each thing that a sheet on this graph leaves out or replaces."""
    if graph.weighted and not _simplify(graph).weighted:
        yield _(
            "The edge weights are left out, because a worksheet uses only whole-number weights up to {n}.",
            n=_MAX_EDGE_WEIGHT,
        )
    if graph.directed:
        yield _("The problem about the limit is left out, since its method needs an undirected graph.")
    if graph.features is not None or graph.classes:
        yield _("The worksheet uses its own features and label, which are chosen to give exact answers.")


def build_worksheet(name: str) -> Deck:
    """Build the sheet that `worksheet_name` has named, in the current language."""
    match = _NAME_PATTERN.fullmatch(name)
    if match is None:
        raise ExplorerError(_("This is not the address of a worksheet; perhaps the link was cut short."))
    seed = int(match["seed"])
    own = None
    positions = None
    if match["drawing"]:
        own, positions = unpack_drawing(match["drawing"])

    rng = np.random.RandomState(seed)
    graph = _random_graph(rng) if own is None else _simplify(own)
    a_tilde = with_self_loops(graph.adjacency).toarray().astype(int)
    shuffled_nodes = rng.permutation(graph.n_nodes).tolist()
    centre = graph.ids[_choose_centre(a_tilde, shuffled_nodes)]
    labelled_node = _choose_labelled_node(a_tilde, shuffled_nodes)
    candidates = (_draw_candidate(rng, a_tilde, labelled_node) for _attempt in range(_CANDIDATES))
    x, w0, w1 = min(candidates, key=lambda candidate: candidate.flaws).matrices

    sheet_title = _("Worksheet {seed}", seed=seed)
    graph = replace(graph, features=sp.csr_array(x), name=sheet_title)
    labels = [""] * graph.n_nodes
    labels[labelled_node] = "0"
    labelled_graph = with_labels(graph, labels)

    def problem(title: str, task: str, on_graph: Graph = graph, **changes: object) -> Scene:
        settings = Settings().with_changes({"graph": OWN, "norm": "row", "w0": matrix_text(w0)} | changes)
        return Scene("home", settings, on_graph, positions, title, id=_STEP_IDS[task]).with_task(task)

    scenes = [
        problem(N_("Normalise the adjacency matrix"), "a-hat", norm="sym"),
        problem(N_("Apply a GCN layer"), "layer"),
        problem(N_("Find a receptive field"), "field", node=centre),
    ]
    if not graph.directed:
        scenes.append(problem(N_("Find the over-smoothing limit"), "limit-value", node=centre))
    scenes.append(
        problem(N_("Take a gradient step"), "descent", labelled_graph, w1=matrix_text(w1), rate=0.5)
    )
    return Deck(sheet_title, tuple(scenes)).translated(sheet_title)


def _simplify(graph: Graph) -> Graph:
    """Return only the graph's structure, with short names and with weights that can be worked by hand."""
    if not graph.n_edges or graph.n_nodes > MAX_NODES_BY_HAND:
        raise ExplorerError(
            _(
                "A worksheet needs a graph with some edges and at most {most} nodes. This graph's node "
                "count is {nodes:,} and its edge count is {edges:,}.",
                most=MAX_NODES_BY_HAND,
                nodes=graph.n_nodes,
                edges=graph.n_edges,
            )
        )
    has_easy_weights = np.isin(graph.adjacency.data, range(_MAX_EDGE_WEIGHT + 1)).all()
    adjacency = graph.adjacency if has_easy_weights else graph.adjacency.sign()
    return Graph(_short_names(graph), adjacency, graph.directed)


def _short_names(graph: Graph) -> tuple[str, ...]:
    """Return the nodes' names if each can stand whole in a formula and in a list, and otherwise letters."""
    for name in graph.ids:
        if len(name) > _MAX_NODE_NAME_LENGTH or "," in name or ";" in name:
            return tuple(ascii_lowercase[: graph.n_nodes])
    return graph.ids


def _random_graph(rng: np.random.RandomState) -> Graph:
    """Draw a connected graph with one cycle, a leaf, and a largest degree of three."""
    pairs = list(combinations(_RANDOM_GRAPH_NODES, 2))
    # A connected graph with as many edges as nodes has exactly one cycle.
    n_edges = len(_RANDOM_GRAPH_NODES)
    while True:
        chosen = rng.permutation(len(pairs))[:n_edges]
        graph = Graph.from_edges([pairs[k] for k in chosen], nodes=_RANDOM_GRAPH_NODES)
        is_connected = np.ptp(components(graph.adjacency)) == 0
        if is_connected and graph.degrees.min() == 1 and graph.degrees.max() == 3:
            return graph


def _choose_centre(a_tilde: Array, nodes: list[int]) -> int:
    """Return the first of the nodes whose receptive field is most worth finding.

    At best, the second layer adds to the field and still leaves some nodes out.
    """
    after_one = (a_tilde > 0).sum(axis=1)
    after_two = (a_tilde @ a_tilde > 0).sum(axis=1)

    def interest(node: int) -> tuple[bool, bool, int]:
        grows = after_two[node] > after_one[node]
        leaves_some_out = after_two[node] < len(a_tilde)
        return grows, leaves_some_out, after_two[node]

    return max(nodes, key=interest)


def _choose_labelled_node(a_tilde: Array, nodes: list[int]) -> int:
    """Return the first of the nodes with the fewest neighbours, but at least one, and the lightest edges."""
    sender_counts = (a_tilde > 0).sum(axis=1)
    with_neighbours = [node for node in nodes if sender_counts[node] > 1]
    return min(with_neighbours, key=lambda node: (sender_counts[node], a_tilde[node].sum()))


def _draw_candidate(rng: np.random.RandomState, a_tilde: Array, labelled_node: int) -> _Candidate:
    """Draw X and W⁰, and choose a W¹ that makes the gradient step exact.

    If the labelled node gathers (p, q) in the second layer, then W¹ = diag(q, p) gives it two equal logits.
    The softmax is then exactly one half, and every gradient is a fraction.
    """
    n = len(a_tilde)
    x = rng.randint(_MAX_FEATURE + 1, size=(n, 2), dtype=np.int64)
    w0 = _W0_VALUES[rng.randint(len(_W0_VALUES), size=(2, 2), dtype=np.int64)]

    degrees = a_tilde.sum(axis=1)
    senders = np.flatnonzero(a_tilde[labelled_node])
    sums = a_tilde @ x
    # These rows of Z⁰ are scaled by a common multiple of the degrees, which keeps them whole numbers.
    scale = math.lcm(*degrees[senders].tolist())
    z0 = (sums @ w0)[senders] * (scale // degrees[senders])[:, None]
    p, q = (a_tilde[labelled_node, senders] @ np.maximum(z0, 0)).tolist()
    w1 = np.diag([q, p]) // (math.gcd(p, q) or 1)

    is_symmetric = w0[0, 1] == w0[1, 0]
    is_singular = w0[0, 0] * w0[1, 1] == w0[0, 1] * w0[1, 0]
    flaws = _Flaws(
        gathers_a_zero=p == 0 or q == 0,
        has_zero_in_z0=not z0.all(),
        has_large_w1=w1.max() > _MAX_W1_ENTRY,
        relu_changes_nothing=bool((z0 > 0).all()),
        limit_is_plain_mean=n * (degrees @ x[:, 0]) == degrees.sum() * x[:, 0].sum(),
        w0_is_symmetric_or_singular=is_symmetric or is_singular,
        w1_size=max(w1.max(), _EASY_W1_ENTRY),
        fractions_in_ax=int((sums % degrees[:, None] > 0).sum()),
    )
    return _Candidate(_Matrices(x, w0, w1), flaws)
