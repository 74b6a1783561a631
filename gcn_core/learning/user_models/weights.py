"""Find the weights that a model's output depends on, whether torch knows of them or not."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.learning.user_models.recording import plain_attributes, reachable_modules

#: Initialising or loading a tensor writes to it fewer times than this. Each step of an optimiser writes once.
_WRITES_BEFORE_TRAINING = 10
#: The name of weights that no attribute holds, such as those of a layer that is built anew in each pass.
_UNNAMED = "forward"


def has_taken_steps(model: nn.Module) -> bool:
    """Return whether the weights have been written to as often as only training does. torch counts that."""
    weights = (weight for weight in model.parameters() if not nn.parameter.is_lazy(weight))
    return any(weight._version >= _WRITES_BEFORE_TRAINING for weight in weights)


def leaves_of(result: Tensor) -> list[Tensor]:
    """Return the tensors that take a gradient and that a result was computed from."""
    leaves = []
    pending = [result.grad_fn] if result.grad_fn else []
    seen = set(pending)
    while pending:
        step = pending.pop()
        if hasattr(step, "variable"):
            leaves.append(step.variable)
        earlier = {function for function, _index in step.next_functions if function is not None} - seen
        seen |= earlier
        pending += earlier
    return leaves


def unregistered_weights(model: nn.Module, leaves: list[Tensor]) -> dict[str, int]:
    """Return the size of each of these tensors that ``model.parameters()`` lacks, by its name."""
    missing = set(leaves) - set(model.parameters())
    sizes: dict[str, int] = {}
    for name, tensor in _named_tensors(model):
        # nn.Parameter(…) * 0.1 is a plain tensor, with a parameter behind it that nothing else holds.
        behind = leaves_of(tensor) if tensor.grad_fn else [tensor]
        found = missing.intersection(behind)
        missing -= found
        if found:
            sizes[name] = sizes.get(name, 0) + sum(weight.numel() for weight in found)
    # What is left may be an input that the model has marked itself, so only real parameters count.
    n_unnamed = sum(tensor.numel() for tensor in missing if isinstance(tensor, nn.Parameter))
    return sizes | ({_UNNAMED: n_unnamed} if n_unnamed else {})


@contextmanager
def watching_plain_weights(model: nn.Module, data: Data) -> Iterator[None]:
    """Let the attributes that look like weights, but are plain tensors, take a gradient for a while."""
    watched = [
        tensor
        for _name, tensor in _named_tensors(model)
        if not isinstance(tensor, nn.Parameter)
        and not tensor.requires_grad
        and _looks_like_weights(tensor, data)
    ]
    try:
        for tensor in watched:
            tensor.requires_grad_(True)
        yield
    finally:
        for tensor in watched:
            tensor.requires_grad_(False)


def stores_node_rows(model: nn.Module, n_nodes: int) -> bool:
    """Return whether a model keeps a constant matrix with a row for each node."""
    tensors = [*model.buffers(), *(tensor for _name, tensor in _named_tensors(model))]
    constants = (t for t in tensors if not nn.parameter.is_lazy(t) and not t.requires_grad)
    return any(tensor.ndim > 1 and len(tensor) == n_nodes for tensor in constants)


def _named_tensors(model: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """Yield each parameter under the name of its layer, and then each plain tensor under its own."""
    modules = reachable_modules(model)
    for name, module in modules.items():
        if name:
            yield from ((name, weight) for weight in module.parameters())
    for module_name, module in modules.items():
        for name, value in plain_attributes(module):
            if isinstance(value, Tensor):
                yield f"{module_name}.{name}".lstrip("."), value


def _looks_like_weights(tensor: Tensor, data: Data) -> bool:
    """Tell a matrix of random numbers from a stored Â, a stored result, or a constant such as I."""
    if (
        tensor.layout != torch.strided
        or tensor.ndim != 2
        or min(tensor.shape) < 2
        or not tensor.is_floating_point()
    ):
        return False
    sizes_of_graph = {data.num_nodes, data.num_edges, data.num_edges + data.num_nodes}
    return sizes_of_graph.isdisjoint(tensor.shape) and 2 * len(tensor.unique()) > tensor.numel()
