"""The ways to hand a graph to a layer, judged by the parameters of its ``forward``."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.errors import ExplorerError
from gcn_core.learning.layer_check.graphs import SmallGraph
from gcn_core.learning.user_models.calling import Forward
from gcn_core.text.translation import _

#: What a parameter asks for, by its name in lower case.
_ROLE_PATTERNS = {
    "x": re.compile(r"[xh](_?in)?|inputs?|.*feat.*|.*embed.*"),
    "edge_index": re.compile(r"edge_?(index|idx|list)|edges"),
    "edge_weight": re.compile(r"edge_?weights?"),
    "senders": re.compile(r"src|sources?|senders|row"),
    "receivers": re.compile(r"dst|targets?|receivers|col"),
    "num_nodes": re.compile(r"n|(n|num)_?nodes"),
    "adj": re.compile(r"a|a_.*|.*adj.*|g|graph"),
    "data": re.compile(r"data|batch"),
}


@dataclass(frozen=True)
class Convention:
    """One way to call a layer.

    Attributes
    ----------
    roles
        What each positional argument is, as a key of `_ARGUMENTS`.
    weight_keyword
        The name of an optional parameter that takes the edge weights.
    forward
        The user's own function, which is called as ``forward(layer, data)``.
    is_guess
        Whether the parameters' names leave open which has the features and which the graph.
    """

    roles: tuple[str, ...]
    weight_keyword: str = ""
    forward: Forward | None = field(default=None, hash=False)
    is_guess: bool = False

    @property
    def takes_matrix(self) -> bool:
        """Whether the layer gets the graph as a matrix."""
        return any(role.endswith(("adj", "a_hat")) for role in self.roles)

    @property
    def takes_a_hat(self) -> bool:
        """Whether that matrix is Â, and not A."""
        return any(role.endswith("a_hat") for role in self.roles)

    @property
    def takes_weights(self) -> bool:
        """Whether the layer can be told the weights of the edges."""
        return self.takes_matrix or bool(self.weight_keyword) or bool({"edge_weight", "data"} & {*self.roles})

    @property
    def code(self) -> str:
        """The call as Python."""
        if self.forward:
            return "forward(layer, data)"
        return f"layer({', '.join(self.roles)})"

    def bind(self, layer: nn.Module, graph: SmallGraph, x: Tensor) -> Callable[[], Any]:
        """Return a function that calls the layer, each time with the very same tensors."""
        arguments = [_ARGUMENTS[role](graph, x) for role in self.roles]
        keywords = {}
        if self.weight_keyword and graph.weights:
            keywords[self.weight_keyword] = _edge_weight(graph, x)

        def call() -> Any:
            # A layer may assign to data.x, so each call gets its own Data around the same tensors.
            given = [Data(**each.to_dict()) if isinstance(each, Data) else each for each in arguments]
            if self.forward:
                return self.forward(layer, *given)
            return layer(*given, **keywords)

        return call


def conventions_for(layer: nn.Module, forward: Forward | None, *, allow_a_hat: bool) -> list[Convention]:
    """Return the ways in which the layer may want to be called, the likeliest first.

    Raises
    ------
    ExplorerError
        If ``forward`` has a parameter whose meaning cannot be told.
    """
    if forward:
        return [Convention(("data",), forward=forward)]
    try:
        parameters = list(inspect.signature(layer.forward).parameters.values())
    except ValueError:  # TorchScript hides the signature.
        parameters = []
    names = _names_to_fill(parameters)
    optional = [parameter.name for parameter in parameters if parameter.name not in names]
    weight_keyword = next((name for name in optional if _role_of(name) == "edge_weight"), "")
    roles = [_role_of(name) for name in names]
    if len(roles) == 1:
        return [Convention(("x",))] if roles == ["x"] else [Convention(("data",)), Convention(("x",))]

    is_guess = _say_nothing(names, roles)
    conventions = []
    for order in _complete_roles(names, roles):
        for variant in _graph_formats(order, allow_a_hat):
            conventions.append(Convention(variant, weight_keyword, is_guess=is_guess))
    return conventions


def _role_of(name: str) -> str:
    """Return what a parameter asks for, or "" if its name does not tell."""
    return next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.fullmatch(name.lower())), "")


def _say_nothing(names: list[str], roles: list[str]) -> bool:
    """Return whether the names tell neither the features nor the graph. The a of (a, b) need not be A."""
    first_two = zip(names[:2], roles[:2], strict=True)
    return "x" not in roles and all(role in ("", "data") or len(name) == 1 for name, role in first_two)


def _names_to_fill(parameters: list[inspect.Parameter]) -> list[str]:
    """Return the parameters that need a value, and those for the features and the graph that have one."""
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if not positional:
        return ["x", "edge_index"]
    n_required = sum(parameter.default is parameter.empty for parameter in positional)
    names = [parameter.name for parameter in positional]
    takes_data = _role_of(names[0]) == "data"
    return names[: max(n_required, 1 if takes_data else 2)]


def _complete_roles(names: list[str], roles: list[str]) -> list[tuple[str, ...]]:
    """Fill in the roles of the first two parameters, of which one has the features and one the graph."""
    first, second, *others = (role if role != "data" else "" for role in roles)
    if "" in others:
        raise ExplorerError(
            _(
                "The layer's forward needs “{name}”. Say how to call it, as in "
                "forward=lambda layer, data: layer(data.x, data.edge_index, …).",
                name=names[2 + others.index("")],
            )
        )
    if "x" in others:
        return [(first or "adj", second or "adj", *others)]
    if _say_nothing(names, roles):
        orders = [("x", "adj", *others), ("adj", "x", *others)]
        return orders[::-1] if first == "adj" else orders
    features_first = ("x", second if second not in ("", "x") else "adj", *others)
    graph_first = (first or "adj", "x", *others)
    is_graph_first = first != "x" and (bool(first) or second == "x")
    return [graph_first if is_graph_first else features_first]


def _graph_formats(roles: tuple[str, ...], allow_a_hat: bool) -> list[tuple[str, ...]]:
    """Return a variant for each thing that a parameter with a name like ``adj`` can be."""
    if "adj" not in roles:
        return [roles]
    formats = ["adj", "sparse_adj", "edge_index", "batched_adj"]
    if allow_a_hat:
        formats += ["a_hat", "sparse_a_hat"]
    variants = []
    for graph_format in formats:
        features = "batched_x" if graph_format == "batched_adj" else "x"
        replacements = {"adj": graph_format, "x": features}
        variants.append(tuple(replacements.get(role, role) for role in roles))
    return variants


def _edge_index(graph: SmallGraph, x: Tensor) -> Tensor:
    return torch.tensor(graph.edges, dtype=torch.long, device=x.device).reshape(-1, 2).T.contiguous()


def _edge_weight(graph: SmallGraph, x: Tensor) -> Tensor:
    return x.new_tensor(graph.weights or [1] * len(graph.edges))


def _data(graph: SmallGraph, x: Tensor) -> Data:
    edge_weight = _edge_weight(graph, x) if graph.weights else None
    return Data(x=x, edge_index=_edge_index(graph, x), edge_weight=edge_weight)


_ARGUMENTS: dict[str, Callable[[SmallGraph, Tensor], Any]] = {
    "x": lambda graph, x: x,
    "batched_x": lambda graph, x: x[None],
    "data": _data,
    "edge_index": _edge_index,
    "edge_weight": _edge_weight,
    "senders": lambda graph, x: _edge_index(graph, x)[0],
    "receivers": lambda graph, x: _edge_index(graph, x)[1],
    "num_nodes": lambda graph, x: graph.n_nodes,
    "adj": lambda graph, x: x.new_tensor(graph.adjacency),
    "sparse_adj": lambda graph, x: x.new_tensor(graph.adjacency).to_sparse(),
    "batched_adj": lambda graph, x: x.new_tensor(graph.adjacency)[None],
    "a_hat": lambda graph, x: x.new_tensor(graph.a_hat),
    "sparse_a_hat": lambda graph, x: x.new_tensor(graph.a_hat).to_sparse(),
}
