"""A stack of any model's layers, from features to class scores."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.fast.receptive_field import ReceptiveField
from gcn_core.learning.models import MODELS, LayerContext, Model, Weights
from gcn_core.learning.setup import Setup

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "tanh": torch.tanh,
    "elu": torch.nn.functional.elu,
    "none": lambda h: h,
}


class Network:
    """[dense stem] → graph layers → [pooling] → [dense head]."""

    def __init__(self, setup: Setup, n_features: int, n_classes: int, random: Randomness) -> None:
        self.setup, self.random = setup, random
        widths = setup.widths(n_features, n_classes)
        self.stem = self._start(MODELS["mlp"], n_features, setup.hidden) if setup.has_stem else {}
        self.layers = [
            self._start(setup.architecture, *sizes, k) for k, sizes in enumerate(pairwise(widths), 1)
        ]
        self.head = self._start(MODELS["mlp"], widths[-1], n_classes) if setup.has_head else {}
        parts = {
            "stem": self.stem,
            **{f"layers.{k}": w for k, w in enumerate(self.layers)},
            "head": self.head,
        }
        self.parameters = {f"{part}.{name}": p for part, w in parts.items() for name, p in w.items()}

    def __call__(
        self, field: ReceptiveField, noisy: bool = False, seen: list[Tensor] | None = None
    ) -> Tensor:
        """Class scores, (seeds, targets, classes). ``noisy`` turns dropout on; ``seen`` collects each H."""
        setup, remedy = self.setup, self.setup.effective_remedy
        activate = _ACTIVATIONS[setup.activation]
        blocks = field.thinned_blocks(self.random) if noisy and remedy.drops_edges else field.blocks

        def drop(h: Any) -> Any:
            return self.random.dropout(h, setup.dropout) if noisy and setup.dropout else h

        def spread(a_hat: Any, h: Any, weight: Tensor) -> Tensor:
            if self.stem:
                return remedy.mix(a_hat @ h, _top(first, a_hat.shape[0])) @ weight
            return h @ weight if a_hat is None else a_hat @ (h @ weight)

        h: Any = field.features
        if self.stem:
            h = activate(_biased(drop(h) @ self.stem["weight"], self.stem))
        first, read = h, None
        for k, (w, a_hat, rows) in enumerate(zip(self.layers, blocks, field.sizes[1:], strict=True), 1):
            site = LayerContext(k, rows, a_hat, partial(spread, a_hat), drop)
            output = _biased(setup.architecture.layer(drop(h), w, site), w)
            if self.head or k < setup.layers:
                output = activate(remedy.rescale(output))
                # Sparse features are no embedding to add to; an empty tensor's shape matches none.
                output = remedy.add_skip(output, _top(h, rows) if isinstance(h, Tensor) else output[:0])
            h = output
            read = remedy.readout(torch, h, None if read is None else _top(read, rows))
            if seen is not None:
                seen.append(read)
        assert read is not None
        read = _top(read, field.n_targets)
        if field.pooling is not None:
            read = field.pooling @ read
        return _biased(drop(read) @ self.head["weight"], self.head) if self.head else read

    def parameter_groups(self) -> list[tuple[list[Tensor], float]]:
        """The parameters with their weight decay."""
        first, *inner = filter(None, [self.stem, *self.layers])
        groups: dict[float, list[Tensor]] = {}
        for parts, decay in (([first, self.head], self.setup.weight_decay), (inner, self.setup.inner_decay)):
            groups.setdefault(decay, []).extend(p for w in parts for p in w.values())
        return [(group, decay) for decay, group in groups.items() if group]

    def _start(self, model: Model, size_in: int, size_out: int, k: int = 0) -> Weights:
        random, plain = self.random, self.setup.plain_glorot
        linear = model.uses_linear_init and not plain
        bound = size_in**-0.5 if linear else (6 / (size_in + size_out)) ** 0.5
        if size_in == size_out and 1 < k < self.setup.layers + self.setup.has_head:
            bound *= self.setup.effective_remedy.inner_gain(self.setup.layers)
        w = {"weight": torch.cat([random.weights(size_in, size_out, bound) for _ in range(model.terms)], -1)}
        for name, shape in model.more_weights(size_out, k == self.setup.layers).items():
            w[name] = random.weights(*shape, (6 / sum(shape)) ** 0.5)
        if model.bias and not plain:
            zeros = w["weight"].new_zeros(len(w["weight"]), 1, size_out)
            w["bias"] = random.weights(1, size_out, bound) if linear else zeros
        if model.has_inner:
            w |= {f"inner.{name}": p for name, p in self._start(MODELS["mlp"], size_out, size_out).items()}
        return {name: each.requires_grad_() for name, each in w.items()}


def _biased(h: Tensor, w: Weights) -> Tensor:
    return h + w["bias"] if "bias" in w else h


def _top(h: Tensor, rows: int) -> Tensor:
    """The first nodes. Slicing nothing off would still cost a copy in the backward pass."""
    return h if h.shape[1] == rows else h[:, :rows]
