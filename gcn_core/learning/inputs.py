"""Which features a model was trained on, and whether another graph has the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_sentences, join_with_commas

_MAX_QUOTED = 4


@dataclass(frozen=True)
class Inputs:
    """The columns of the X that a model was trained on.

    Attributes
    ----------
    width
        How many there are.
    names
        The features' names, if they have any. For one-hot features these are the names of the nodes.
    is_one_hot
        Whether X = I.
    """

    width: int
    names: tuple[str, ...]
    is_one_hot: bool

    @classmethod
    def of(cls, graph: Graph) -> "Inputs":
        """Describe a graph's features."""
        if graph.features is None:
            return cls(graph.n_nodes, graph.ids, is_one_hot=True)
        return cls(graph.features.shape[1], graph.feature_names, is_one_hot=False)

    def features_of(self, graph: Graph) -> sp.csr_array:
        """Return another graph's X, with these columns in their order.

        Columns are matched by name if both sides have names, and otherwise by position.

        Raises
        ------
        ExplorerError
            If the graph has other features. The message names them.
        """
        given = Inputs.of(graph)
        if self.is_one_hot:
            return self._one_hot_rows(given)
        if given.is_one_hot:
            message = _("The run was trained on {n:,} features, but this graph has none.", n=self.width)
            raise ExplorerError(join_sentences(message, _describe_missing(self.names)))
        if self.names and given.names and self.names != given.names:
            return graph.inputs[:, self._columns_by_name(given.names)]
        if given.width != self.width:
            raise ExplorerError(
                _(
                    "The run was trained on {trained:,} features, but this graph has {given:,}. Pass a graph "
                    "with the same features.",
                    trained=self.width,
                    given=given.width,
                )
            )
        return graph.inputs

    def _one_hot_rows(self, given: "Inputs") -> sp.csr_array:
        """Give each node the one-hot row that the node of its name had in training."""
        if not given.is_one_hot:
            raise ExplorerError(
                _("The run was trained without features (X = I), but this graph has {n:,}.", n=given.width)
            )
        column_of = {name: column for column, name in enumerate(self.names)}
        unknown = [name for name in given.names if name not in column_of]
        if unknown:
            raise ExplorerError(
                _(
                    "The run was trained on one-hot features (X = I), so it has weights only for its own "
                    "nodes, and none for {names}. Train on features that new nodes have too.",
                    names=_quote(unknown),
                )
            )
        return sp.eye_array(self.width, format="csr")[[column_of[name] for name in given.names]]

    def _columns_by_name(self, names: tuple[str, ...]) -> list[int]:
        column_of = {name: column for column, name in enumerate(names)}
        missing = [name for name in self.names if name not in column_of]
        known = set(self.names)
        unknown = [name for name in names if name not in known]
        if missing or unknown:
            raise ExplorerError(
                join_sentences(
                    _("This graph has other features than the run was trained on."),
                    _describe_missing(missing),
                    _("The run does not know {names}.", names=_quote(unknown)) if unknown else "",
                )
            )
        return [column_of[name] for name in self.names]


def _describe_missing(names: Sequence[str]) -> str:
    return _("It lacks {names}.", names=_quote(names)) if names else ""


def _quote(names: Sequence[str]) -> str:
    quoted = [f"“{shorten(name, 30)}”" for name in names[:_MAX_QUOTED]]
    return join_with_commas([*quoted, "…"] if len(names) > _MAX_QUOTED else quoted)
