"""Run a user's model once, and record what each of its layers takes and gives.

A model is a tree of modules, and a layer is one call of one of them. A module that aggregates over the graph
is one layer with all that it calls, such as its dense layer or its normalisation. It is taken apart only if
several of its parts aggregate, as in an encoder. A product with the adjacency matrix that belongs to no
module counts as a layer too.
"""

import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, jit, nn
from torch.overrides import TorchFunctionMode
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing

from gcn_core.learning.user_models.calling import Forward, class_scores

#: The name of a layer that is a bare sum over neighbours, outside any module.
AGGREGATION = "aggregation"
#: One hop of attention aggregates so many times: twice for its softmax, and then its messages.
_SUMS_IN_ATTENTION = 3
_PRODUCTS = {"mm", "matmul", "__matmul__", "spmm", "_sparse_mm", "addmm", "bmm", "einsum"}
_SCATTERS = {"scatter_add", "scatter_reduce", "index_add", "index_reduce", "index_put"}
_MODULE_OR_TENSOR = (nn.Module, Tensor)
_CONTAINER = (list, tuple, dict)


@dataclass
class Layer:
    """One call of a module that gave a row for each node.

    Attributes
    ----------
    name
        The module's name within the model. A second call of ``conv`` is ``conv#2``.
    module
        The module, or None for a bare aggregation.
    input
        Its first argument that has a row for each node, if there is one. It has the shape (nodes, width).
    output
        A detached copy of its result, of shape (nodes, width).
    hops
        How many times it summed over edges, or multiplied by an n×n matrix.
    shape
        The shape of its result, which may have more than two axes.
    gradient
        The norm of the gradient at its output. It is None until a backward pass has reached it.
    """

    name: str
    module: nn.Module | None
    input: Tensor | None
    output: Tensor
    hops: int
    shape: tuple[int, ...]
    gradient: float | None = None

    @property
    def aggregates(self) -> bool:
        """Whether it mixes the rows of different nodes at all."""
        return self.hops > 0

    @property
    def is_main(self) -> bool:
        """Whether it aggregates or has a matrix of weights, which activations and normalisations do not."""
        weights = () if self.module is None else self.module.parameters()
        return self.aggregates or any(nn.parameter.is_lazy(w) or w.ndim > 1 for w in weights)


@dataclass(frozen=True)
class Recording:
    """The layers of one forward pass in the order of their calls, and its scores (nodes, classes)."""

    layers: list[Layer]
    scores: Tensor

    @property
    def main_layers(self) -> list[Layer]:
        """The layers that count as the model's depth."""
        return [layer for layer in self.layers if layer.is_main]


def record_layers(model: nn.Module, forward: Forward, data: Data, skip_dropout: bool = False) -> Recording:
    """Call ``forward(model, data)`` in the model's present mode, and record its layers.

    No hook stays on the model. Whatever else a forward pass changes, such as running statistics, changes.
    With ``skip_dropout``, every kind of dropout returns its input.
    """
    recorder = _Recorder(data.num_nodes, skip_dropout)
    with ExitStack() as hooks:
        for name, module in reachable_modules(model).items():
            if module is model or isinstance(module, jit.ScriptModule):
                continue
            hooks.enter_context(module.register_forward_pre_hook(recorder.enter_module))
            on_exit = partial(recorder.leave_module, name)
            hooks.enter_context(module.register_forward_hook(on_exit, with_kwargs=True))
        with recorder:
            scores = class_scores(forward(model, data), data.num_nodes)

    root = recorder.calls[0]
    layers = root.layers
    if isinstance(model, MessagePassing) or not layers:
        layers = [_new_layer(type(model).__name__, model, data.x, scores, root.count_hops(model))]
    _number_repeated_names(layers)
    return Recording(layers, scores)


def reachable_modules(model: nn.Module) -> dict[str, nn.Module]:
    """Return a model's modules by name, also those in plain lists and dictionaries, which torch overlooks."""
    names: dict[nn.Module, str] = {}

    def visit(name: str, module: nn.Module) -> None:
        if module in names:
            return
        names[module] = name
        for key, value in [*module.named_children(), *plain_attributes(module)]:
            if isinstance(value, nn.Module):
                visit(f"{name}.{key}".lstrip("."), value)

    visit("", model)
    return {name: module for module, name in names.items()}


def plain_attributes(module: nn.Module) -> Iterator[tuple[str, Any]]:
    """Yield the modules and tensors that a module holds without having registered them, with their names."""
    for name, value in vars(module).items():
        is_empty = isinstance(value, dict) and not value  # Most are tables of hooks.
        if not is_empty and name not in ("_modules", "_parameters", "_buffers"):
            yield from _modules_and_tensors(name, value, levels=2)


def _modules_and_tensors(name: str, value: Any, levels: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, _MODULE_OR_TENSOR):
        yield name, value
    elif levels and isinstance(value, _CONTAINER):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in items:
            yield from _modules_and_tensors(f"{name}.{key}", item, levels - 1)


@dataclass
class _Call:
    """What has happened so far inside a call of a module."""

    layers: list[Layer] = field(default_factory=list)
    aggregates: bool = False
    #: Whether this call or one round it is known to be a single layer, whose parts need only be counted.
    is_in_layer: bool = False

    def count_hops(self, module: nn.Module) -> int:
        """Return how many hops the call of this module has made. PyG's layers may have cached theirs."""
        in_modules = sum(layer.hops for layer in self.layers if layer.module is not None)
        n_bare = sum(layer.module is None for layer in self.layers)
        if in_modules or n_bare > _SUMS_IN_ATTENTION:
            return in_modules or n_bare
        return int(self.aggregates or isinstance(module, MessagePassing))


class _Recorder(TorchFunctionMode):
    """Follows the calls of modules through hooks, and sees every torch function that is called in them."""

    def __init__(self, n_nodes: int, skip_dropout: bool) -> None:
        super().__init__()
        self._n_nodes = n_nodes
        self._skip_dropout = skip_dropout
        #: The calls that have not yet returned. The first is that of the whole model.
        self.calls = [_Call()]

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        name = getattr(function, "__name__", "")
        if self._skip_dropout and args and "dropout" in name:
            return args[0]
        result = function(*args, **(kwargs or {}))
        is_scatter = name.removesuffix("_") in _SCATTERS
        is_aggregation = is_scatter or (name in _PRODUCTS and self._multiplies_by_adjacency(args))
        if is_aggregation and self._has_node_rows(result) and result[:1].numel() > 1:
            call = self.calls[-1]
            call.aggregates = True
            given = None if is_scatter else self._first_with_node_rows(args[::-1])
            call.layers.append(_new_layer(AGGREGATION, None, given, result, 1, call.is_in_layer))
        return result

    def enter_module(self, module: nn.Module, args: tuple[Any, ...]) -> None:
        """Start a call. This is a forward pre-hook."""
        self.calls.append(_Call(is_in_layer=self.calls[-1].is_in_layer or isinstance(module, MessagePassing)))

    def leave_module(
        self, name: str, module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any
    ) -> None:
        """End a call, and hand its layers to the call round it. This is a forward hook."""
        with torch._C.DisableTorchFunction():  # Or the recorder would watch its own use of tensors.
            self._end_call(name, module, [*args, *kwargs.values()], result)

    def _end_call(self, name: str, module: nn.Module, arguments: list[Any], result: Any) -> None:
        call = self.calls.pop()
        caller = self.calls[-1]
        caller.aggregates |= call.count_hops(module) > 0
        given = self._first_with_node_rows(arguments)
        output = self._first_with_node_rows(result if isinstance(result, list | tuple) else [result])
        does_nothing = output is given and not call.layers and not getattr(module, "inplace", False)
        if output is None or does_nothing or _is_container(module, call):
            caller.layers += call.layers
        else:
            hops = call.count_hops(module)
            caller.layers.append(_new_layer(name, module, given, output, hops, caller.is_in_layer))

    def _multiplies_by_adjacency(self, operands: tuple[Any, ...]) -> bool:
        """Tell Â H from X W, where X is n×n too if the features are the identity."""
        tensors = [operand for operand in operands if isinstance(operand, Tensor)]
        has_weights = any(isinstance(part, nn.Parameter) for t in tensors for part in (t, t._base))
        return not has_weights and any(t.shape == (self._n_nodes, self._n_nodes) for t in tensors)

    def _first_with_node_rows(self, values: Any) -> Tensor | None:
        tensors = (value.x if isinstance(value, Data) else value for value in values)
        return next(filter(self._has_node_rows, tensors), None)

    def _has_node_rows(self, value: Any) -> bool:
        if not isinstance(value, Tensor) or value.layout != torch.strided:
            return False
        return value.is_floating_point() and value.ndim >= 2 and len(value) == self._n_nodes


def _is_container(module: nn.Module, call: _Call) -> bool:
    """Return whether a call is better seen as the layers inside it."""
    if isinstance(module, MessagePassing):
        return False
    inner_modules = [layer for layer in call.layers if layer.module is not None]
    if not call.aggregates or isinstance(module, nn.Sequential):
        return bool(inner_modules)
    n_aggregating = sum(layer.aggregates for layer in inner_modules)
    n_bare = len(call.layers) - len(inner_modules)
    return n_aggregating > 1 or min(n_bare, len(inner_modules)) > _SUMS_IN_ATTENTION


def _new_layer(
    name: str,
    module: nn.Module | None,
    given: Tensor | None,
    output: Tensor,
    hops: int,
    is_part: bool = False,
) -> Layer:
    rows = output.detach().flatten(1)
    if not is_part:
        rows = rows.clone()  # An activation may go on to change the output in place.
    given_rows = None if given is None else given.detach().flatten(1)
    layer = Layer(name, module, given_rows, rows, hops, output.shape)
    if output.requires_grad:
        output.register_hook(partial(_note_gradient, weakref.ref(layer)))
    return layer


def _note_gradient(layer_reference: "weakref.ref[Layer]", gradient: Tensor | None) -> None:
    layer = layer_reference()  # It is gone if it has become part of a larger layer.
    if layer is not None and gradient is not None:
        layer.gradient = float(torch.linalg.vector_norm(gradient, dtype=torch.float64))


def _number_repeated_names(layers: list[Layer]) -> None:
    n_calls: Counter[str] = Counter()
    for layer in layers:
        n_calls[layer.name] += 1
        if n_calls[layer.name] > 1:
            layer.name += f"#{n_calls[layer.name]}"
