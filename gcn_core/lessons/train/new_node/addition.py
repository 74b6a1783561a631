"""The node that the settings add, and the graph that has it."""

import re
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.why.selection import explained_node
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _

#: Until the user chooses, the new node is joined to so many neighbours of the node that it copies.
_FIRST_EDGES = 2
_MAX_VALUE = 1e30


@dataclass(frozen=True, eq=False)
class Addition:
    """A new node: the old nodes that it is joined to, and its row of X."""

    neighbours: tuple[int, ...]
    features: Array
    #: The old node whose features it has. It is None if they were all typed.
    copied: int | None
    is_typed: bool

    @classmethod
    def chosen_in(cls, context: ViewContext[TrainSettings]) -> "Addition":
        """Read the settings. Features that cannot be read raise an `ExplorerError`."""
        graph = context.graph
        typed = context.settings.new_features.strip()
        copied = explained_node(context)
        features = graph.inputs[[copied]].toarray()[0]
        if not typed:
            return cls(chosen_neighbours(context), features, copied, is_typed=False)
        features = read_features(typed, graph, features)
        return cls(chosen_neighbours(context), features, copied if "=" in typed else None, is_typed=True)

    def to(self, graph: Graph) -> Graph:
        """Return the graph with this node as its last one, and without labels.

        Its edges have the weight 1, and lead both ways.
        """
        edges = np.zeros((1, graph.n_nodes))
        edges[0, list(self.neighbours)] = 1
        row = sp.csr_array(edges)
        adjacency = sp.block_array([[graph.adjacency, row.T], [row, None]], format="csr")
        features = sp.vstack([graph.inputs, sp.csr_array(self.features[None])], format="csr")
        name = next(name for name in ("+" * length for length in count(1)) if name not in graph.ids)
        return replace(
            graph,
            ids=(*graph.ids, name),
            adjacency=adjacency,
            features=features,
            labels=None,
            split=None,
            attributes={},
        )


def chosen_neighbours(context: ViewContext[TrainSettings]) -> tuple[int, ...]:
    """Return the old nodes that the new one is joined to."""
    graph = context.graph
    chosen = context.settings.new_edges
    if chosen is not None:
        return tuple(sorted({node for node in chosen if node < graph.n_nodes}))
    copied = explained_node(context)
    return tuple(graph.adjacency[[copied]].indices[:_FIRST_EDGES].tolist()) or (copied,)


def read_features(text: str, graph: Graph, copied: Array) -> Array:
    """Read a row of X: either all its numbers, or some as ``name=number`` with the others as in ``copied``.

    >>> graph = Graph(("a",), [[0]], features=[[1, 2, 3]], feature_names=("age", "hours", "pay"))
    >>> [read_features(text, graph, np.ones(3)).tolist() for text in ("4, 5 6", "pay = 7, x[0]=-1")]
    [[4.0, 5.0, 6.0], [-1.0, 1.0, 7.0]]
    """
    width = graph.inputs.shape[1]
    if "=" in text:
        row = copied.copy()
        for item in filter(str.strip, re.split("[,;，、]", text)):
            name, _equals, value = item.rpartition("=")
            row[_read_column(name.strip() or item.strip(), graph)] = _read_number(value)
        return row
    values = [_read_number(item) for item in re.findall(r"[^\s,;，、\[\]]+", text)]
    if len(values) != width:
        raise ExplorerError(
            _(
                "A node has {width:,} features here, and you have typed {n:,}. Type them all, with a point "
                "for decimals, or only some, as in x[0]=1.",
                width=width,
                n=len(values),
            )
        )
    return np.array(values)


def _read_column(name: str, graph: Graph) -> int:
    if name in graph.feature_names:
        return graph.feature_names.index(name)
    last = graph.inputs.shape[1] - 1
    indexed = re.fullmatch(r"x\[([0-9]{1,9})\]", name)
    if indexed and int(indexed[1]) <= last:
        return int(indexed[1])
    raise ExplorerError(
        _(
            "There is no feature “{name}”. Type a feature's name, or x[0] to x[{last}].",
            name=shorten(name, 30),
            last=last,
        )
    )


def _read_number(text: str) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = np.nan
    if not abs(value) < _MAX_VALUE:
        raise ExplorerError(
            _("“{text}” is not a number that a feature can have.", text=shorten(text.strip(), 30))
        )
    return value
