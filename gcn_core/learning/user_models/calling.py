"""Call a user's model with the arguments that its ``forward`` asks for."""

import inspect
from collections.abc import Callable
from copy import copy
from typing import Any

from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _

#: A function that runs a model on a graph, as ``forward(model, data)``.
Forward = Callable[[nn.Module, Data], Any]

_DATA_NAMES = ("data", "graph", "batch", "g")
_WEIGHT_NAMES = ("edge_weight", "edge_weights")


def forward_by_signature(model: nn.Module) -> Forward:
    """Return how to call a model, judged by the parameters of its ``forward``.

    That is ``model(data)``, ``model(x)`` or ``model(x, edge_index)``. A parameter called ``edge_weight`` gets
    the weights of a weighted graph.

    Raises
    ------
    ExplorerError
        If ``forward`` needs anything else.
    """
    parameters = list(inspect.signature(model.forward).parameters.values())
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    weight_name = next((p.name for p in parameters if p.name in _WEIGHT_NAMES), None)
    needed = [p.name for p in positional if p.default is p.empty and p.name != weight_name]
    takes_one = len(positional) == 1 or (len(needed) == 1 and positional[1].name != "edge_index")
    if takes_one and (positional[0].name in _DATA_NAMES or positional[0].annotation in (Data, "Data")):
        return _call_with_data
    if takes_one:
        return _call_with_features
    if len(needed) > 2:
        raise ExplorerError(
            _(
                "The model's forward needs “{name}”. Say how to call it, as in "
                "forward=lambda model, data: model(data.x, data.edge_index, …).",
                name=needed[2],
            )
        )

    def call_with_edges(model: nn.Module, data: Data) -> Any:
        weights = {weight_name: data.edge_weight} if weight_name else {}
        return model(data.x, data.edge_index, **weights)

    return call_with_edges


def _call_with_data(model: nn.Module, data: Data) -> Any:
    return model(copy(data))  # Some models assign to data.x.


def _call_with_features(model: nn.Module, data: Data) -> Any:
    return model(data.x)


def class_scores(output: Any, n_nodes: int) -> Tensor:
    """Return the tensor (nodes, classes) that a model gave. Of several results, it is the first such one.

    Raises
    ------
    ExplorerError
        If no result has a row for each node.
    """
    results = list(output.values()) if isinstance(output, dict) else output
    if not isinstance(results, list | tuple):
        results = [results]
    for result in results:
        if isinstance(result, Tensor) and result.ndim in (1, 2) and len(result) == n_nodes:
            return result if result.ndim == 2 else result[:, None]
    first = results[0] if results else None
    found = f"Tensor {tuple(first.shape)}" if isinstance(first, Tensor) else type(first).__name__
    raise ExplorerError(
        _(
            "The model must return a tensor with a row for each of the {n:,} nodes, but returned {found}.",
            n=n_nodes,
            found=found,
        )
    )
