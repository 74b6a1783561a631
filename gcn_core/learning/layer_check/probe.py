"""The user's layer as a function from a graph, features and weights to numbers.

Neither W nor the activation has to be known. If two joined nodes have the same features x, any `Rule` turns
them into a known multiple of x. So the layer's output on such pairs shows what it does *after* combining
the neighbours, and `Probe.transform` can apply that to the ÂX of any graph.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check.conventions import Convention
from gcn_core.learning.layer_check.findings import Cause, Mistake
from gcn_core.learning.layer_check.graphs import UNEVEN, SmallGraph, disjoint_pairs
from gcn_core.learning.layer_check.rules import Rule
from gcn_core.learning.layer_check.sandbox import LayerFailure, failing_as, seed_generators
from gcn_core.learning.layer_check.weights import is_matrix, unregistered_weights
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import _

LayerFactory = Callable[[int, int], nn.Module]
#: Values for a layer's weights, by name.
Values = Mapping[str, Array]

#: Outputs agree if they differ by less than this share of their range. It allows for an ε under a root.
_TOLERANCE = 1e-3
_ROUNDING_ERROR = 1e-6


def agree(one: Array, other: Array) -> bool:
    """Return whether two outputs are finite, and the same apart from rounding."""
    if not (np.isfinite(one).all() and np.isfinite(other).all()):
        return False
    allowed = _TOLERANCE * np.ptp(other) + _ROUNDING_ERROR * max(1, abs(other).max())
    return bool(abs(one - other).max() <= allowed)


def build_layer(factory: LayerFactory, n_in: int, n_out: int) -> nn.Module:
    """Build the user's layer, with the same first weights each time."""
    seed_generators(0)
    with failing_as(Cause.RAISES_WHEN_BUILT, n_in=n_in, n_out=n_out):
        layer = factory(n_in, n_out)
    if not isinstance(layer, nn.Module):
        raise ExplorerError(_("A layer must be a torch.nn.Module, not {type}.", type=type(layer).__name__))
    with failing_as(Cause.RAISES_WHEN_BUILT, n_in=n_in, n_out=n_out):
        layer.eval()  # This fails if the constructor has not called that of nn.Module.
    return layer


@dataclass(frozen=True)
class Instance:
    """One copy of the layer, with the weights that it has not registered."""

    layer: nn.Module
    unregistered: dict[str, Tensor]

    @property
    def weights(self) -> dict[str, Tensor]:
        """All weights that have a shape, by name. A lazy layer's get theirs in the first pass."""
        weights = dict(self.layer.named_parameters()) | self.unregistered
        return {name: weight for name, weight in weights.items() if not nn.parameter.is_lazy(weight)}

    def load(self, values: Values) -> None:
        """Set the weights to these values."""
        for name, weight in self.weights.items():
            if name in values:
                weight.data.copy_(torch.as_tensor(values[name]))

    def to_tensor(self, array: Array) -> Tensor:
        """Copy an array into a tensor of the type of the layer's weights, on their device."""
        weights = [*self.layer.parameters(), *self.unregistered.values()]
        example = next((weight for weight in weights if weight.is_floating_point()), torch.zeros(0))
        return torch.tensor(array, dtype=example.dtype, device=example.device)


class Probe:
    """Runs one layer of one size, called in one way. Any method can raise a `LayerFailure`."""

    def __init__(self, factory: LayerFactory, convention: Convention, n_in: int, n_out: int) -> None:
        self.factory = factory
        self.convention = convention
        self.n_in = n_in
        self.n_out = n_out
        self._instances: dict[SmallGraph, Instance] = {}

    def features(self, graph: SmallGraph) -> Array:
        """Return features of both signs, which are always the same."""
        return np.random.default_rng(1).normal(scale=2, size=(graph.n_nodes, self.n_in))

    def instance(self, graph: SmallGraph) -> Instance:
        """Return the copy of the layer for this graph. Each has its own, since a layer may cache its Â."""
        if graph not in self._instances:
            layer = build_layer(self.factory, self.n_in, self.n_out)
            instance = Instance(layer, unregistered_weights(layer, self.n_in, self.n_out))
            # A lazy layer makes its weights in the first pass.
            self.bind(instance, graph, instance.to_tensor(self.features(graph)))()
            self._instances[graph] = instance
        return self._instances[graph]

    def bind(self, instance: Instance, graph: SmallGraph, x: Tensor) -> Callable[[], Tensor]:
        """Return a function that calls the layer on these very tensors, and checks the output's shape."""
        call = self.convention.bind(instance.layer, graph, x)

        def checked_call() -> Tensor:
            sizes = {"n_nodes": graph.n_nodes, "n_in": self.n_in, "n_out": self.n_out}
            with failing_as(Cause.RAISES, **sizes):
                result = call()
            output = _node_rows(result)
            if not isinstance(output, Tensor) or output.shape != (graph.n_nodes, self.n_out):
                found = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
                raise LayerFailure(Mistake(Cause.WRONG_SHAPE, sizes | {"found": found}))
            return output

        return checked_call

    def run(self, graph: SmallGraph, x: Array | None = None, values: Values | None = None) -> Array:
        """Return the layer's output, by default on the usual `features` and with `random_values`."""
        instance = self.instance(graph)
        instance.load(self.random_values if values is None else values)
        seed_generators(0)
        features = self.features(graph) if x is None else x
        return to_array(self.bind(instance, graph, instance.to_tensor(features))())

    def try_run(self, graph: SmallGraph) -> Array | None:
        """Return what `run` does, or None if the layer fails on this graph."""
        try:
            return self.run(graph)
        except LayerFailure:
            return None

    def transform(self, rows: Array, gain: float, values: Values | None = None) -> Array:
        """Return σ(rows W + b), if the layer combines neighbours by a rule with this `Rule.gain`."""
        on_pairs = np.repeat(rows / gain, 2, axis=0)
        return self.run(disjoint_pairs(len(rows)), on_pairs, values)[::2]

    def activate(self, rule: Rule, rows: Array, values: Values | None = None) -> Array:
        """Return what the layer does to each row besides combining the neighbours by this rule."""
        if rule.activation_first:
            return self.transform(rows, 1, values) / rule.gain
        return self.transform(rows, rule.gain, values)

    def predict(self, rule: Rule, graph: SmallGraph) -> Array:
        """Return what `run` gives if the layer follows this rule."""
        return self.predict_instead(rule, rule, graph, self.features(graph), None)

    def predict_instead(
        self, rule: Rule, other: Rule, graph: SmallGraph, x: Array, values: Values | None
    ) -> Array:
        """Return what a layer that follows this rule would give if it followed the other."""
        if other.activation_first:
            return other.matrix(graph) @ self.activate(rule, x, values)
        return self.activate(rule, other.matrix(graph) @ x, values)

    def affects_output(self, name: str, x: Array | None = None) -> bool:
        """Return whether the output changes with this weight."""
        values = self.nonzero_values
        output = self.run(UNEVEN, x, values)
        # ReLU can hide a change of one sign, and a softmax one that is the same in every column.
        change = np.random.default_rng(3).uniform(2, 5, size=values[name].shape)
        changed = [{**values, name: values[name] + sign * change} for sign in (1, -1)]
        return any(not agree(self.run(UNEVEN, x, each), output) for each in changed)

    # Values for the weights

    @cached_property
    def own_values(self) -> Values:
        """The weights that the layer starts with."""
        return {name: to_array(weight) for name, weight in self.instance(UNEVEN).weights.items()}

    @cached_property
    def nonzero_values(self) -> Values:
        """Random matrices and positive vectors. The layer's own may all be 0, and hide mistakes."""
        generator = np.random.default_rng(2)
        weights = self.instance(UNEVEN).weights
        values = dict(self.own_values)
        for name, own in self.own_values.items():
            if is_matrix(weights[name]):
                values[name] = generator.normal(scale=0.5, size=own.shape)
            elif own.size > 1:
                values[name] = generator.uniform(0.3, 0.9, size=own.shape)
        return values

    @cached_property
    def matrix_names(self) -> list[str]:
        """The names of the weight matrices."""
        return [name for name, weight in self.instance(UNEVEN).weights.items() if is_matrix(weight)]

    @cached_property
    def used_names(self) -> list[str]:
        """The names of the weights that the output changes with."""
        return [name for name in self.own_values if self.affects_output(name)]

    @cached_property
    def bias_names(self) -> list[str]:
        """The weights that are added: they change the output for X = 0, and at 0 they do not erase X."""
        zeros = np.zeros((UNEVEN.n_nodes, self.n_in))
        names = []
        for name, value in self.nonzero_values.items():
            if name in self.matrix_names:
                continue
            with_zero = {**self.nonzero_values, name: 0 * value}
            is_added = self.affects_output(name, zeros)
            erases_x = agree(self.run(UNEVEN, None, with_zero), self.run(UNEVEN, zeros, with_zero))
            if is_added and not erases_x:
                names.append(name)
        return names

    @cached_property
    def random_values(self) -> Values:
        """Random matrices and no bias. Any other weight, such as the slope of PReLU, is the layer's own."""
        matrices = {name: self.nonzero_values[name] for name in self.matrix_names}
        biases = {name: 0 * self.nonzero_values[name] for name in self.bias_names}
        return {**self.own_values, **matrices, **biases}

    @cached_property
    def identity_values(self) -> Values:
        """W = I and no bias. However W is stored, the first column of the output then follows that of X."""
        values = dict(self.random_values)
        for name in self.matrix_names:
            shape = values[name].shape
            *_others, n_rows, n_columns = values[name].squeeze().shape
            values[name] = np.resize(np.eye(n_rows, n_columns), shape)
        return values

    def scaled(self, values: Values, factor: float) -> Values:
        """Return these values with each matrix multiplied by a factor."""
        return {**values, **{name: factor * values[name] for name in self.matrix_names}}


def to_array(tensor: Tensor) -> Array:
    """Return a copy of a tensor, in double precision."""
    return tensor.detach().to_dense().to("cpu", torch.float64, copy=True).numpy()


def _node_rows(result: Any) -> Any:
    """Return the first of several results, without the axis of a batch of one graph."""
    if isinstance(result, tuple | list) and result:
        result = result[0]
    if isinstance(result, Tensor) and result.ndim == 3 and len(result) == 1:
        return result[0]
    return result
