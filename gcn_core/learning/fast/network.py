"""A stack of any model's layers, from the features to the class scores."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from gcn_core.learning.fast.adam import ParameterGroup
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.fast.receptive_field import ReceptiveField, first_rows
from gcn_core.learning.models import MODELS, LayerContext, Model, Weights, matmul
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import SparseMatrix


def _identity(h: Any) -> Any:
    return h


_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "tanh": torch.tanh,
    "elu": torch.nn.functional.elu,
    "none": _identity,
}


class Network:
    """The parameters and the forward pass of [dense stem] → graph layers → [pooling] → [dense head].

    Attributes
    ----------
    stem, head
        The parameters of the dense layers before and after the graph layers. They are empty if there is none.
    layers
        The parameters of each graph layer. A linear model has one set, which all its layers are given.
    parameters
        All parameters, by names such as ``layers.0.weight``. Each has the shape (seeds, rows, columns).
    """

    def __init__(self, setup: Setup, n_features: int, n_outputs: int, random: Randomness) -> None:
        self._setup = setup
        self._random = random
        widths = setup.widths(n_features, n_outputs)
        if setup.architecture.is_linear:
            widths = widths[:2]

        self.stem: Weights = {}
        if setup.has_stem:
            self.stem = self._init_dense_layer(n_features, setup.hidden)
        self.layers = [
            self._init_layer(setup.architecture, size_in, size_out, k)
            for k, (size_in, size_out) in enumerate(pairwise(widths), start=1)
        ]
        self.head: Weights = {}
        if setup.has_head:
            self.head = self._init_dense_layer(widths[-1], n_outputs)

        self.parameters = _with_prefix("stem", self.stem)
        for index, w in enumerate(self.layers):
            self.parameters |= _with_prefix(f"layers.{index}", w)
        self.parameters |= _with_prefix("head", self.head)

    def __call__(
        self, field: ReceptiveField, training: bool = False, layer_outputs: list[Tensor] | None = None
    ) -> Tensor:
        """Run the forward pass.

        Parameters
        ----------
        field
            The features and Â, for the items that are to be scored.
        training
            Whether dropout and DropEdge are on.
        layer_outputs
            If it is given, each graph layer's output is appended to it, as a classifier would read it.

        Returns
        -------
        Tensor
            The outputs (seeds, rows, n_outputs), with a row for each target node or each pooled graph.
        """
        setup = self._setup
        remedy = setup.effective_remedy
        activate = _ACTIVATIONS[setup.activation]
        dropout: Callable[[Any], Any] = _identity
        if training and setup.dropout:
            dropout = partial(self._random.dropout, rate=setup.dropout)
        blocks = field.blocks
        if training and remedy.drops_edges:
            blocks = field.drop_edges(self._random)

        h = field.network_input()
        stem_output = None
        if self.stem:
            h = stem_output = activate(_dense_layer(dropout(h), self.stem))

        readout: Any = None
        model = setup.architecture
        layers = self.layers * setup.layers if model.is_linear else self.layers
        for k, (w, a_hat) in enumerate(zip(layers, blocks, strict=True), start=1):
            n_rows = field.sizes[k]
            propagate = partial(self._propagate, a_hat, stem_output)
            context = LayerContext(k, n_rows, a_hat, propagate, dropout)
            output = model.layer(dropout(h), w, context)

            is_hidden = bool(self.head) or k < setup.layers
            if not (model.is_linear and is_hidden):
                output = _add_bias(output, w)
            if is_hidden:
                output = activate(remedy.rescale(output))
                # A skip connection adds the previous embedding, and the raw features are not one.
                if self.stem or k > 1:
                    output = remedy.add_skip(output, first_rows(h, n_rows))
            h = output

            if readout is not None:
                readout = first_rows(readout, n_rows)
            readout = remedy.readout(torch, h, readout)
            if layer_outputs is not None:
                layer_outputs.append(readout)

        readout = field.select_targets(readout)
        if field.pooling is not None:
            readout = field.pooling @ readout
        if self.head:
            return _dense_layer(dropout(readout), self.head)
        return readout

    def parameter_groups(self) -> list[ParameterGroup]:
        """Group the parameters by their weight decay, as `Setup` assigns it to the outer and inner layers."""
        setup = self._setup
        first, *inner = [self.stem, *self.layers] if self.stem else self.layers
        by_decay = {setup.weight_decay: [*first.values(), *self.head.values()]}
        for w in inner:
            by_decay.setdefault(setup.inner_decay, []).extend(w.values())
        return [ParameterGroup(parameters, decay) for decay, parameters in by_decay.items()]

    def _propagate(
        self, a_hat: SparseMatrix | None, stem_output: Tensor | None, h: Any, weight: Tensor
    ) -> Tensor:
        """Return Â H W. This is what a layer gets as `LayerContext.propagate`."""
        if a_hat is None:
            # The product with Â has been precomputed, and h holds it.
            return matmul(h, weight)
        if stem_output is None:
            return a_hat @ matmul(h, weight)
        mixed = self._setup.effective_remedy.mix(a_hat @ h, first_rows(stem_output, a_hat.shape[0]))
        return matmul(mixed, weight)

    def _init_dense_layer(self, size_in: int, size_out: int) -> Weights:
        return self._init_layer(MODELS["mlp"], size_in, size_out, k=0)

    def _init_layer(self, model: Model, size_in: int, size_out: int, k: int) -> Weights:
        """Draw the parameters of graph layer k, or of a dense layer if k is 0."""
        setup = self._setup
        draw = self._random.weights
        uses_linear_init = model.uses_linear_init and not setup.plain_glorot
        bound = size_in**-0.5 if uses_linear_init else _glorot_bound(size_in, size_out)
        gain = 1.0
        is_inner = 1 < k < setup.layers + setup.has_head
        if is_inner and size_in == size_out:
            gain = setup.effective_remedy.inner_gain(setup.layers)
        bound *= gain

        terms = [draw(size_in, size_out, bound) for _term in range(model.terms)]
        w = {"weight": torch.cat(terms, dim=-1)}
        extra_shapes = model.extra_weight_shapes(size_in, size_out, k == setup.layers)
        for name, (rows, columns) in extra_shapes.items():
            w[name] = draw(rows, columns, gain * _glorot_bound(rows, columns))
        if model.bias and not setup.plain_glorot:
            if uses_linear_init:
                w["bias"] = draw(1, size_out, bound)
            else:
                seeds = len(w["weight"])
                w["bias"] = w["weight"].new_zeros(seeds, 1, size_out)
        if model.has_inner_layer:
            w |= _with_prefix("inner", self._init_dense_layer(size_out, size_out))
        return {name: parameter.requires_grad_() for name, parameter in w.items()}


def _glorot_bound(rows: int, columns: int) -> float:
    return (6 / (rows + columns)) ** 0.5


def _with_prefix(prefix: str, w: Weights) -> Weights:
    return {f"{prefix}.{name}": parameter for name, parameter in w.items()}


def _dense_layer(h: Any, w: Weights) -> Tensor:
    return _add_bias(matmul(h, w["weight"]), w)


def _add_bias(h: Tensor, w: Weights) -> Tensor:
    return h + w["bias"] if "bias" in w else h
