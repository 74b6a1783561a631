"""Find the nodes, edges and features that a user names, or say what is wrong with the name."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.explanation.effects import Change, EdgeNumbers
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_with_commas

_MAX_EXAMPLES = 3
_MAX_QUOTED_LENGTH = 100


@dataclass(frozen=True)
class Lookup:
    """Looks things up in one graph, whose nodes go by their names or, as in PyG, by their indices."""

    graph: Graph
    by_index: bool = False

    def node(self, node: Any) -> int:
        """Return a node's index."""
        graph = self.graph
        if self.by_index:
            if _is_index(node, graph.n_nodes):
                return operator.index(node)
            raise ExplorerError(
                _(
                    "There is no node {node}. Give an index from 0 to {last}.",
                    node=_quote(node),
                    last=graph.n_nodes - 1,
                )
            )
        name = str(operator.index(node) if _is_integer(node) else node)
        if name in graph.ids:
            return graph.ids.index(name)
        examples = map(_quote, graph.ids[:_MAX_EXAMPLES])
        raise ExplorerError(
            _(
                "No node has the name {node}. Give one of this graph's names, such as {examples}.",
                node=_quote(name),
                examples=join_with_commas(examples),
            )
        )

    def change(self, edges: Iterable[Any], features: Iterable[Any]) -> Change:
        """Return the change that takes these pairs of nodes and these features away."""
        if hasattr(edges, "dim") and hasattr(edges, "T"):  # A tensor has an edge in each column, as in PyG.
            edges = edges.T.tolist()
        if isinstance(features, str) or _is_integer(features):
            features = [features]
        return Change(
            edges=tuple(sorted({self._edge(pair) for pair in edges})),
            features=tuple(sorted({self._feature(feature) for feature in features})),
        )

    @cached_property
    def _edge_numbers(self) -> EdgeNumbers:
        return EdgeNumbers(self.graph)

    def _edge(self, pair: Any) -> int:
        if isinstance(pair, str) or _is_integer(pair) or len(pair) != 2:
            raise ExplorerError(_("Give the edges as a list of pairs of nodes, such as [(0, 1)]."))
        sender, receiver = map(self.node, pair)
        [number] = self._edge_numbers.of(np.array([sender]), np.array([receiver]))
        if number < 0:
            names = {"sender": _quote(pair[0]), "receiver": _quote(pair[1])}
            raise ExplorerError(_("No edge leads from {sender} to {receiver}. Name one that does.", **names))
        return int(number)

    def _feature(self, feature: Any) -> int:
        """Return a feature's column, given its name, or its index as a number or as text."""
        if isinstance(feature, str) and feature in self.graph.feature_names:
            return self.graph.feature_names.index(feature)
        index = int(feature) if isinstance(feature, str) and feature.isdecimal() else feature
        width = self.graph.inputs.shape[1]
        if _is_index(index, width):
            return operator.index(index)
        raise ExplorerError(
            _(
                "There is no feature {feature}. Give a column's name, or an index from 0 to {last}.",
                feature=_quote(feature),
                last=width - 1,
            )
        )


def _is_integer(value: Any) -> bool:
    """Return whether this is a whole number of Python, NumPy or torch."""
    try:
        operator.index(value)
    except TypeError:
        return False
    return not isinstance(value, bool)


def _is_index(value: Any, length: int) -> bool:
    return _is_integer(value) and 0 <= operator.index(value) < length


def _quote(value: Any) -> str:
    return f"“{shorten(str(value), _MAX_QUOTED_LENGTH)}”"
