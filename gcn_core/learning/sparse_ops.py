"""The speed behind ``matrix @ h``: constant matrices that multiply many seeds' tensors at once.

Tensors have the shape (seeds, rows, width). Seeds that share a sparse matrix stand side by side, as one wide
tensor. Where each has dropped out its own entries, the matrix is repeated along a block diagonal instead. The
product itself is ``embedding_bag``, a weighted sum of chosen rows: on the CPU it is quicker than torch's CSR
product, and it exists on every device. The transpose that the backward pass needs is built once.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.runtime.lazy import cached_property


class _Pattern:
    """Where a CSR matrix has its entries."""

    def __init__(self, matrix: sp.csr_array, device: torch.device) -> None:
        self.shape = matrix.shape
        self.columns, self.offsets = (
            torch.tensor(part, dtype=torch.int32, device=device) for part in (matrix.indices, matrix.indptr)
        )
        self._repeated = {1: (self.columns, self.offsets)}

    def times(self, values: Tensor | None, dense: Tensor) -> Tensor:
        """``values`` has one row, or one for each seed. None stands for ones."""
        seeds, rows, width = dense.shape
        if seeds == 1 or (values is not None and len(values) > 1):
            return self.along_diagonal(values, dense)
        wide = self._bags(1, values, dense.transpose(0, 1).reshape(rows, seeds * width))
        return wide.view(-1, seeds, width).transpose(0, 1)

    def along_diagonal(self, values: Tensor | None, dense: Tensor) -> Tensor:
        seeds, _rows, width = dense.shape
        return self._bags(seeds, values, dense.reshape(-1, width)).view(seeds, self.shape[0], width)

    def _bags(self, copies: int, values: Tensor | None, rows: Tensor) -> Tensor:
        if copies not in self._repeated:
            block, count = torch.arange(copies, device=rows.device).int()[:, None], len(self.columns)
            starts = (self.offsets[:-1] + block * count).ravel()
            ends = starts.new_tensor([copies * count])
            self._repeated[copies] = (self.columns + block * self.shape[1]).ravel(), torch.cat([starts, ends])
        weights = None if values is None else values.view(-1)
        return torch.embedding_bag(
            rows.contiguous(), *self._repeated[copies], False, 0, False, weights, True
        )[0]


class Ends:
    """One end of each of a list of edges, among `n` nodes.

    Each of the two operations is the other's backward pass. torch's own sum, by ``scatter`` or behind
    ``index_select``, adds in no fixed order on a GPU, so a seed would not give the same run twice.
    """

    def __init__(self, nodes: Array, n: int, device: torch.device) -> None:
        self.nodes, self._nodes, self._n = torch.tensor(nodes, dtype=torch.long, device=device), nodes, n

    def gather(self, h: Tensor) -> Tensor:
        """For each edge, the row of its node."""
        return _Linear.apply(self._gather, self._add, h)

    def add(self, terms: Tensor) -> Tensor:
        """For each node, the sum of its edges' rows."""
        return _Linear.apply(self._add, self._gather, terms)

    def softmax(self, scores: Tensor) -> Tensor:
        """Over the edges of each node."""
        index, shape = self.nodes[:, None].expand_as(scores), (len(scores), self._n, scores.shape[2])
        largest = scores.new_zeros(shape).scatter_reduce_(
            1, index, scores.detach(), "amax", include_self=False
        )
        powers = (scores - self._gather(largest)).exp()
        return powers / self.gather(self.add(powers))

    def _gather(self, h: Tensor) -> Tensor:
        return h.index_select(1, self.nodes)

    def _add(self, terms: Tensor) -> Tensor:
        return self._edges_of_node.along_diagonal(None, terms.flatten(2)).unflatten(2, terms.shape[2:])

    @cached_property
    def _edges_of_node(self) -> _Pattern:
        count = len(self._nodes)
        matrix = sp.csr_array((np.ones(count), (self._nodes, np.arange(count))), (self._n, count))
        return _Pattern(matrix, self.nodes.device)


class SparseMatrix:
    """``live`` marks the rows that a gradient can come back through. The backward pass skips the others."""

    def __init__(self, matrix: sp.csr_array, live: Array, seeds: int, device: torch.device) -> None:
        self.shape, self.matrix, self._live, self._seeds = matrix.shape, matrix, live, seeds
        self._values = torch.tensor(matrix.data[None], dtype=torch.float32, device=device)
        self._is_binary = bool((matrix.data == 1).all())
        #: Built when first needed, and shared with the copies that have other values.
        self._pattern = cache(partial(_Pattern, matrix, device))
        self._transposed = cache(partial(_transposed, matrix, live, device))

    @property
    def values(self) -> Tensor:
        """The stored ones, (seeds, entries)."""
        return self._values.expand(self._seeds, -1)

    @cached_property
    def ends(self) -> tuple[Ends, ...]:
        """The receivers and the senders."""
        return tuple(
            Ends(*each, self._values.device)
            for each in zip(self.matrix.tocoo().coords, self.shape, strict=True)
        )

    def part(self, rows: Array, columns: Array | None = None) -> SparseMatrix:
        """Both are in ascending order."""
        matrix = self.matrix if len(rows) == self.shape[0] else self.matrix[rows]
        matrix = matrix if columns is None or len(columns) == self.shape[1] else matrix[:, columns]
        return SparseMatrix(matrix, self._live[rows], self._seeds, self._values.device)

    def with_values(self, values: Tensor) -> SparseMatrix:
        """The same pattern with other `values`."""
        other = copy.copy(self)
        other._values, other._is_binary = values.contiguous(), False
        other.__dict__.pop("_transposed_values", None)
        return other

    def times(self, dense: Tensor) -> Tensor:
        """This and the next are outside autograd."""
        return self._pattern().times(None if self._is_binary else self._values, dense)

    def transposed_times(self, dense: Tensor) -> Tensor:
        return self._transposed()[0].times(None if self._is_binary else self._transposed_values, dense)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Linear.apply(self.times, self.transposed_times, dense)

    @cached_property
    def _transposed_values(self) -> Tensor:
        return self._values.index_select(1, self._transposed()[1])


def _transposed(matrix: sp.csr_array, live: Array, device: torch.device) -> tuple[_Pattern, Tensor]:
    """The pattern of the live rows' transpose, and for each of its entries the number that it had."""
    entries = matrix.tocoo()
    numbers = np.flatnonzero(live[entries.row])
    transposed = sp.csr_array((numbers, (entries.col[numbers], entries.row[numbers])), matrix.shape[::-1])
    return _Pattern(transposed, device), torch.tensor(transposed.data, dtype=torch.int32, device=device)


class DenseMatrix:
    """Features too full to be worth storing sparsely, or an embedding."""

    def __init__(self, values: Tensor) -> None:
        self.values = values

    def with_values(self, values: Tensor) -> DenseMatrix:
        return DenseMatrix(values)

    def part(self, rows: Array) -> DenseMatrix:
        """Of features, which all seeds share."""
        if len(rows) == self.values.shape[1]:
            return self
        return DenseMatrix(self.values[0, rows].expand(len(self.values), -1, -1))

    def times(self, dense: Tensor) -> Tensor:
        return torch.bmm(self.values, dense)

    def transposed_times(self, dense: Tensor) -> Tensor:
        """BLAS is several times quicker with the long side last."""
        return torch.bmm(dense.mT, self.values).mT

    __matmul__ = times


class _Linear(torch.autograd.Function):
    """A linear map, whose backward pass is its transpose."""

    @staticmethod
    def forward(
        ctx: Any, times: Callable[[Tensor], Tensor], transposed: Callable[[Tensor], Tensor], dense: Tensor
    ) -> Tensor:
        ctx.transposed = transposed
        return times(dense.detach())

    @staticmethod
    def backward(ctx: Any, *gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, ctx.transposed(gradient[0])
