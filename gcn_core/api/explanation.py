"""What `gcn_core.explain` returns."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gcn_core.graphs.graph import Array, Graph
from gcn_core.learning.explanation.effects import Change, Effects
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import _

if TYPE_CHECKING:
    from gcn_core.export.display.notebook_view import NotebookView


class _UndirectedEdges(dict[tuple[Any, Any], float]):
    """Lists each edge once, and finds it with its ends in either order."""

    def __missing__(self, pair: tuple[Any, Any]) -> float:
        if pair[::-1] not in self:
            raise KeyError(pair)
        return self[pair[::-1]]


class Explanation:
    """Why a model predicts what it does for one node.

    As the last value of a notebook's cell it draws itself, and ``print`` gives its text.

    Attributes
    ----------
    node
        The node, by its index in a ``Data`` object and otherwise by its name. So are the ends of the edges.
    predicted : int
        The most probable class, as an index into ``probabilities``.
    probabilities : ndarray, shape (classes,)
    classes : tuple of str
        The names of those classes.
    edges : dict of (node, node) to float
        The effect of each tried edge, largest first: the probability that the predicted class loses without
        it. An undirected edge is listed once, and ``edges[a, b]`` finds it from either end. The effect
        is NaN if the output is not finite without the edge.
    edges_in_reach : int
        How many edges can matter. If that is more than ``len(edges)``, only the nearest were tried.
    features : dict of int to float
        Gradient × input for each column of the model's input where it is not 0, largest first.
    what_if : ndarray of shape (classes,), or None
        The probabilities without the edges and features that were named, if any were.
    """

    def __init__(
        self, graph: Graph, keys: Sequence[Any], effects: Effects, change: Change, what_if: Array | None
    ) -> None:
        self.node = keys[effects.node]
        self.predicted = effects.predicted
        self.probabilities = effects.probabilities
        self.classes = graph.classes[: len(effects.probabilities)]
        self.edges: dict[tuple[Any, Any], float] = {} if graph.directed else _UndirectedEdges()
        ends = zip(effects.senders.tolist(), effects.receivers.tolist(), strict=True)
        for (sender, receiver), effect in zip(ends, effects.edge_effects.tolist(), strict=True):
            self.edges[keys[sender], keys[receiver]] = effect
        for sender, receiver in effects.fatal_edges:
            self.edges[keys[sender], keys[receiver]] = math.nan
        self.edges_in_reach = effects.n_edges_in_reach
        self.features = {column: float(effects.contributions[column]) for column in effects.features.tolist()}
        self.what_if = what_if
        self._graph = graph
        self._effects = effects
        self._change = change

    def save(self, path: str | Path, *, chart: str | None = None) -> None:
        """Write the explanation, or one of its charts, in the format that the file's extension names.

        Parameters
        ----------
        path : str or Path
            Such as ``why.pdf``, ``why.html`` or ``effects.csv``.
        chart : {"neighbourhood", "effects", "prediction"}, optional
        """
        self._shown.save(path, chart=chart)

    def __repr__(self) -> str:
        return f"Explanation(node={self.node!r}, predicted={self.predicted}, {len(self.edges)} edges)"

    def __str__(self) -> str:
        from gcn_core.lessons.train.why.report import text_report

        return text_report(*self._findings)

    def _repr_html_(self) -> str:
        return self._shown._repr_html_()

    @cached_property
    def _findings(self) -> tuple[Graph, Effects, Any]:
        from gcn_core.lessons.train.why.findings import WhatIf

        what_if = None if self.what_if is None else WhatIf.of(self._effects, self._change, self.what_if)
        return self._graph, self._effects, what_if

    @cached_property
    def _shown(self) -> "NotebookView":
        from gcn_core.export.display.notebook_view import NotebookView
        from gcn_core.lessons.train.why.effects_view import effects_view

        return NotebookView(
            effects_view(*self._findings), _("Why does the model predict this class for this node?")
        )
