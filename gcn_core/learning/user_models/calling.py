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
#: These are passed even to a parameter that has a default. Others, such as ``y``, could give the labels away.
_OPTIONAL_INPUTS = ("x", "edge_index", "edge_weight", "edge_attr", "adj", "adj_t")


def check_is_module(model: Any) -> None:
    """Refuse anything but a model that has been built."""
    if not isinstance(model, nn.Module):
        raise ExplorerError(
            _("Pass a model that has been built, such as MyModel(…). It must be an nn.Module.")
        )


def forward_by_signature(model: nn.Module) -> Forward:
    """Return how to call a model, judged by the parameters of its ``forward``.

    That is ``model(data)``, ``model(x)`` or ``model(x, edge_index)``. A parameter that is named like one of
    the graph's attributes, such as ``edge_weight`` or ``adj_t``, gets that attribute.
    """
    parameters = inspect.signature(model.forward).parameters.values()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    first = positional[0] if positional else None
    is_called_data = first is not None and (first.name in _DATA_NAMES or first.annotation in (Data, "Data"))
    needs_one = all(p.default is not p.empty for p in positional[1:])
    if is_called_data and needs_one:
        return _call_with_data
    if not positional and not any(p.kind is p.VAR_POSITIONAL for p in parameters):
        return lambda model, data: model()

    def call(model: nn.Module, data: Data) -> Any:
        if not positional:  # It takes *args.
            return model(data.x, data.edge_index)
        arguments = _arguments(positional, data)
        try:
            return model(*arguments)
        except Exception as error:
            if len(positional) == 1 and isinstance(error, AttributeError):
                error.add_note(
                    _(
                        "“{name}” was given x. If it is meant to be the whole graph, call it data.",
                        name=positional[0].name,
                    )
                )
            name = positional[1].name if len(positional) > 1 else "edge_index"
            if name not in data and arguments[1:2] and arguments[1] is data.edge_index:
                error.add_note(
                    _(
                        "“{name}” was given edge_index. If it needs a matrix, build that from edge_index, "
                        "or in Python pass forward=lambda model, data: model(data.x, matrix).",
                        name=name,
                    )
                )
            raise

    return call


def _arguments(parameters: list[inspect.Parameter], data: Data) -> list[Any]:
    """Return a value for each parameter. Where names say nothing, x comes first and the edges second."""
    keys = data.keys()
    by_position = [data.x, data.edge_index if "edge_index" in keys else getattr(data, "adj_t", None)]
    arguments = []
    for position, parameter in enumerate(parameters):
        name = "edge_weight" if parameter.name == "edge_weights" else parameter.name
        is_optional = parameter.default is not parameter.empty
        if name in keys and (name in _OPTIONAL_INPUTS or not is_optional):
            arguments.append(data[name])
        elif is_optional:
            arguments.append(parameter.default)
        elif name == "edge_weight":
            arguments.append(None)
        elif position < len(by_position):
            arguments.append(by_position[position])
        else:
            raise ExplorerError(
                _(
                    "The model's forward needs “{name}”. Say how to call it, as in "
                    "forward=lambda model, data: model(data.x, data.edge_index, …).",
                    name=name,
                )
            )
    return arguments


def _call_with_data(model: nn.Module, data: Data) -> Any:
    return model(copy(data))  # Some models assign to data.x.


def class_scores(output: Any, n_nodes: int, n_classes: int | None = None) -> Tensor:
    """Return the tensor (nodes, classes) that a model gave.

    Of several results, it is the first with a column for each class, or else the first with a row a node.

    Raises
    ------
    ExplorerError
        If no result has a row for each node.
    """
    results = list(output.values()) if isinstance(output, dict) else output
    if not isinstance(results, list | tuple):
        results = [results]
    tensors = [r for r in results if isinstance(r, Tensor) and r.ndim in (1, 2) and len(r) == n_nodes]
    if tensors:
        scores = next((tensor for tensor in tensors if tensor.shape[1:] == (n_classes,)), tensors[0])
        return scores if scores.ndim == 2 else scores[:, None]
    first = results[0] if results else None
    found = f"Tensor {tuple(first.shape)}" if isinstance(first, Tensor) else type(first).__name__
    raise ExplorerError(
        _(
            "The model must return a tensor with a row for each of the {n:,} nodes, but returned {found}.",
            n=n_nodes,
            found=found,
        )
    )
