"""Finds the tensors that a layer holds as its weights, whether or not it has registered them."""

from collections.abc import Iterator

from torch import Tensor, nn


def is_matrix(tensor: Tensor) -> bool:
    """Return whether it has at least two axes that are longer than 1."""
    return sum(length > 1 for length in tensor.shape) >= 2


def unregistered_weights(layer: nn.Module, n_in: int, n_out: int) -> dict[str, Tensor]:
    """Return the weights that ``parameters()`` lacks, by name.

    They are the tensors with the shape of W or of a bias, in attributes, plain lists and plain dictionaries.
    Call this before the first pass, in which a layer may cache other tensors.
    """
    matrix_shapes = {(n_in, n_out), (n_out, n_in)}
    registered = {id(parameter) for parameter in layer.parameters()}
    weights = {}
    for prefix, module in layer.named_modules():
        for name, tensor in _held_tensors(module):
            if nn.parameter.is_lazy(tensor) or not tensor.is_floating_point() or id(tensor) in registered:
                continue
            could_be_bias = tensor.requires_grad and tensor.numel() == n_out
            if tuple(tensor.shape) in matrix_shapes or could_be_bias:
                weights[f"{prefix}.{name}".lstrip(".")] = tensor
    return weights


def _held_tensors(module: nn.Module) -> Iterator[tuple[str, Tensor]]:
    yield from module.named_buffers(recurse=False)
    for name, value in vars(module).items():
        if name not in ("_parameters", "_buffers", "_modules"):
            yield from _tensors_in(name, value)


def _tensors_in(name: str, value: object) -> Iterator[tuple[str, Tensor]]:
    if isinstance(value, Tensor):
        yield name, value
    elif isinstance(value, nn.Module):
        yield from value.named_parameters(prefix=name)
    elif isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in items:
            if isinstance(item, Tensor | nn.Module):
                yield from _tensors_in(f"{name}[{key!r}]", item)
