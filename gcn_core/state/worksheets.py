"""A problem sheet, as a deck of tasks. Its name holds all that is needed to make it again.

Sheets are handed out with links, so a seed must keep giving the same sheet: the numbers come from NumPy's
``RandomState``, whose stream is frozen, and are chosen in whole-number arithmetic.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from string import ascii_lowercase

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
_NODES = "abcdef"
_HEAVIEST = 5
_LONGEST_NAME = 8
_TRIES = 300
#: Each problem's task → the id by which students' progress knows it.
_STEP_IDS = {
    "a-hat": "6919b734",
    "layer": "6a5ac8c5",
    "field": "570fdc5e",
    "limit-value": "0bc6fd70",
    "descent": "393eb218",
}


def worksheet_name(seed: int, drawing: Drawing | None = None) -> str:
    """Of a graph, only the nodes, the edges and the positions play a part."""
    if drawing is None:
        return f"{PREFIX}{seed}"
    return f"{PREFIX}{seed}-{pack_drawing(_bare(drawing.graph), drawing.positions)}"


def graph_notices(graph: Graph) -> Iterator[str]:
    if graph.weighted and not _bare(graph).weighted:
        yield _(
            "The edges' weights are left out, since only whole numbers up to {n} are done by hand.",
            n=_HEAVIEST,
        )
    if graph.directed:
        yield _("The problem about the limit is left out, since its method needs an undirected graph.")
    if graph.features is not None or graph.classes:
        yield _("The sheet has features and a label of its own, which are chosen to give exact answers.")


def build_worksheet(name: str) -> Deck:
    if not (parts := re.fullmatch(rf"{PREFIX}([0-9]{{1,7}})(?:-(.+))?", name)):
        raise ExplorerError(_("This is not the address of a worksheet; perhaps the link was cut short."))
    seed = int(parts[1])
    rng = np.random.RandomState(seed)
    own, positions = unpack_drawing(parts[2]) if parts[2] else (None, None)
    graph = _generated(rng) if own is None else _bare(own)
    loops = with_self_loops(graph.adjacency).toarray().astype(int)
    counts = (loops > 0).sum(axis=1)
    reached = (loops @ loops > 0).sum(axis=1)
    order = rng.permutation(graph.n_nodes).tolist()
    # A field is worth finding if the second layer adds to it, and still leaves some nodes out.
    centre = max(order, key=lambda i: (reached[i] > counts[i], reached[i] < len(loops), reached[i]))
    labelled = min((i for i in order if counts[i] > 1), key=lambda i: (counts[i], loops[i].sum()))
    x, w0, w1 = _numbers(rng, loops, labelled)
    title = _("Worksheet {seed}", seed=seed)
    graph = replace(graph, features=sp.csr_array(x), name=title)
    taught = with_labels(graph, ["0" * (i == labelled) for i in range(graph.n_nodes)])

    def problem(title: str, task: str, of: Graph = graph, **settings: object) -> Scene:
        chosen = Settings().with_changes({"graph": OWN, "norm": "row", "w0": matrix_text(w0)} | settings)
        return Scene("home", chosen, of, positions, title, id=_STEP_IDS[task]).with_task(task)

    scenes = [
        problem(N_("Build Â"), "a-hat", norm="sym"),
        problem(N_("Apply a layer"), "layer"),
        problem(N_("Find a receptive field"), "field", node=graph.ids[centre]),
        *(
            []
            if graph.directed
            else [problem(N_("Predict the limit"), "limit-value", node=graph.ids[centre])]
        ),
        problem(N_("Take a gradient step"), "descent", taught, w1=matrix_text(w1), rate=0.5),
    ]
    return Deck(title, tuple(scenes)).translated(title)


def _short_names(graph: Graph) -> tuple[str, ...]:
    """Letters, unless every name can stand whole in a formula and in a list."""
    are_fit = all(len(name) <= _LONGEST_NAME and not {",", ";"} & {*name} for name in graph.ids)
    return graph.ids if are_fit else tuple(ascii_lowercase[: graph.n_nodes])


def _bare(graph: Graph) -> Graph:
    if not graph.n_edges or graph.n_nodes > MAX_NODES_BY_HAND:
        raise ExplorerError(
            _(
                "A worksheet needs a graph with some edges and at most {most} nodes. Nodes here: {nodes:,}. "
                "Edges: {edges:,}.",
                most=MAX_NODES_BY_HAND,
                nodes=graph.n_nodes,
                edges=graph.n_edges,
            )
        )
    is_light = np.isin(graph.adjacency.data, range(_HEAVIEST + 1)).all()
    return Graph(_short_names(graph), graph.adjacency if is_light else graph.adjacency.sign(), graph.directed)


def _generated(rng: np.random.RandomState) -> Graph:
    """Connected, with one cycle, a leaf, and no more than three neighbours a node."""
    pairs = list(combinations(_NODES, 2))
    while True:
        graph = Graph.from_edges([pairs[k] for k in rng.permutation(len(pairs))[: len(_NODES)]], nodes=_NODES)
        if np.ptp(components(graph.adjacency)) == 0 and (graph.degrees.min(), graph.degrees.max()) == (1, 3):
            return graph


def _numbers(rng: np.random.RandomState, loops: Array, labelled: int) -> tuple[Array, Array, Array]:
    """X, W⁰ and W¹. If the labelled node gathers (p, q), then W¹ = diag(q, p) gives it two equal logits.

    So the softmax is exactly one half, and every gradient is a fraction. Of many tries, the best has no Z⁰ of
    0, where ReLU has no slope; a ReLU that is shut; a limit unlike the plain mean; and small numbers.
    """
    degrees, near = loops.sum(axis=1), np.flatnonzero(loops[labelled])
    scale = math.lcm(*degrees[near].tolist())

    def attempt() -> tuple[tuple[object, ...], tuple[Array, Array, Array]]:
        x = rng.randint(4, size=(len(loops), 2), dtype=np.int64)
        w0 = np.array([-1, 0, 1, 1, 2])[rng.randint(5, size=(2, 2), dtype=np.int64)]
        z = (loops @ x @ w0)[near] * (scale // degrees[near])[:, None]
        p, q = (loops[labelled, near] @ np.maximum(z, 0)).tolist()
        w1 = np.diag([q, p]) // (math.gcd(p, q) or 1)
        is_plain = len(x) * (degrees @ x[:, 0]) == degrees.sum() * x[:, 0].sum()
        is_dull = w0[0, 1] == w0[1, 0] or w0[0, 0] * w0[1, 1] == w0[0, 1] * w0[1, 0]
        fractions = int(((loops @ x) % degrees[:, None] > 0).sum())
        faults = not (p and q), not z.all(), w1.max() > 20, (z > 0).all(), is_plain, is_dull, max(w1.max(), 3)
        return (*faults, fractions), (x, w0, w1)

    return min((attempt() for _try in range(_TRIES)), key=lambda each: each[0])[1]
