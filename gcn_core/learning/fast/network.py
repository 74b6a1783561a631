"""A stack of layers from features to class scores, for every model in ``MODELS``."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from gcn_core.learning.fast.field import Field
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.layers import ChebyshevLayer, FirstOrderLayer, GCNLayer, IdentityMappedLayer
from gcn_core.learning.setup import ATTENTION_HEADS, MODELS, Setup
from gcn_core.maths.remedies import REMEDIES

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "tanh": torch.tanh,
    "elu": nn.functional.elu,
    "none": lambda h: h,
}
#: GCNII's λ: layer k's weights count for β = log(λ/k + 1).
_GCNII_LAMBDA = 0.5


class Network(nn.Module):
    """[dense stem] → graph layers → [dense head]. Without a head, the last graph layer gives the scores."""

    def __init__(self, setup: Setup, n_features: int, n_classes: int, random: Randomness) -> None:
        super().__init__()
        self.setup, self.random = setup, random
        self.remedy = REMEDIES["initial" if setup.model == "gcnii" else setup.remedy]
        widths = [setup.hidden if setup.has_stem else n_features] + [setup.hidden] * setup.layers
        if not setup.has_head:
            widths[-1] = n_classes
        elif not setup.has_stem and setup.remedy != "jumping":
            widths[-1] = 2
        self.stem = self._dense(n_features, setup.hidden) if setup.has_stem else None
        self.layers = nn.ModuleList(self._layer(k, *sizes) for k, sizes in enumerate(pairwise(widths), 1))
        self.head = self._dense(widths[-1], n_classes) if setup.has_head else None

    def forward(self, field: Field, noisy: bool = False, seen: list[Tensor] | None = None) -> Tensor:
        """Class scores, (seeds, targets, classes). ``noisy`` turns dropout on; ``seen`` collects each H."""
        setup, remedy = self.setup, self.remedy
        activate = _ACTIVATIONS[setup.activation]
        rate = setup.dropout if noisy else 0.0
        blocks = field.thinned_blocks(self.random) if noisy and remedy.drops_edges else field.blocks

        def drop(h: Any) -> Any:
            return self.random.dropout(h, rate) if rate else h

        h: Any = field.features
        if self.stem is not None:
            h = activate(self.stem(drop(h)))
        first, read = h, None
        for layer, a_hat, rows in zip(self.layers, blocks, field.sizes[1:], strict=True):
            if setup.model == "gat":
                output = layer(drop(h), field.edge_index, rate)
            elif setup.has_stem:
                output = layer(remedy.mix(a_hat @ drop(h), _top(first, rows)))
            else:
                output = _top(layer(drop(h), None if setup.model == "mlp" else a_hat), rows)
            if self.head is not None or layer is not self.layers[-1]:
                output = activate(output)
                # Sparse features are no embedding to add to; an empty tensor's shape matches none.
                output = remedy.finish(output, _top(h, rows) if isinstance(h, Tensor) else output[:0])
            h = output
            read = remedy.read(torch, h, None if read is None else _top(read, rows))
            if seen is not None:
                seen.append(read)
        assert read is not None
        read = _top(read, field.n_targets)
        return read if self.head is None else self.head(drop(read))

    def parameter_groups(self) -> list[tuple[list[Tensor], float]]:
        """The parameters with their weight decay."""
        outer = [part for part in (self.stem or self.layers[0], self.head) if part is not None]
        inner = [layer for layer in self.layers if layer not in outer]
        groups = [(outer, self.setup.weight_decay), (inner, self.setup.inner_decay)]
        return [([p for part in parts for p in part.parameters()], decay) for parts, decay in groups if parts]

    def _layer(self, k: int, size_in: int, size_out: int) -> nn.Module:
        model, random = self.setup.model, self.random
        if model == "gat":
            from gcn_core.learning.attention import AttentionLayer

            is_hidden = k < self.setup.layers
            heads = math.gcd(ATTENTION_HEADS, size_out) if is_hidden else 1
            return AttentionLayer(size_in, size_out, heads, not self.setup.plain_glorot, random)
        if model == "gcnii":
            weight = random.weights(size_in, size_out, size_out**-0.5)
            return IdentityMappedLayer(weight, math.log(_GCNII_LAMBDA / k + 1))
        if model == "mlp":
            return self._dense(size_in, size_out)
        if model == "gnn" and not self.setup.plain_glorot:
            return GCNLayer(random.weights(size_in, size_out, size_in**-0.5), None)

        terms = 1 if model in ("gcn", "gnn", "single") else MODELS[model].reach + 1
        weight = torch.cat([random.glorot(size_in, size_out) for _ in range(terms)], dim=-1)
        bias = None if self.setup.plain_glorot else torch.zeros_like(weight[:, :1, :size_out]).contiguous()
        if terms > 2:
            return ChebyshevLayer(weight, bias, terms - 1)
        return FirstOrderLayer(weight, bias) if terms == 2 else GCNLayer(weight, bias)

    def _dense(self, size_in: int, size_out: int) -> GCNLayer:
        if self.setup.plain_glorot:
            return GCNLayer(self.random.glorot(size_in, size_out), None)
        bound = size_in**-0.5  # as nn.Linear starts
        return GCNLayer(
            self.random.weights(size_in, size_out, bound), self.random.weights(1, size_out, bound)
        )


def _top(h: Tensor, rows: int) -> Tensor:
    """The first nodes. Slicing nothing off would still cost a copy in the backward pass."""
    return h if h.shape[1] == rows else h[:, :rows]
