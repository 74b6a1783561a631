"""The speed behind ``matrix @ h``: constant matrices that multiply many seeds' tensors at once.

Tensors have the shape (seeds, rows, width). A sparse matrix is repeated along a block diagonal, one block a
seed, so each seed can drop out its own entries and none can influence another. The product itself is
``embedding_bag``, a weighted sum of chosen rows: on the CPU it is quicker than torch's CSR product, and it
exists on every device. The transpose that the backward pass needs is built once.
"""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.runtime.lazy import cached_property


class SparseMatrix:
    """``live`` marks the rows that a gradient can come back through. The backward pass skips the others."""

    def __init__(self, matrix: sp.csr_array, live: Array, seeds: int, device: torch.device) -> None:
        self.shape = matrix.shape
        self.values = torch.tensor(matrix.data, dtype=torch.float32, device=device).repeat(seeds, 1)
        self.layout = _block_diagonal(matrix, seeds, device)
        entries = matrix.tocoo()
        numbers = np.flatnonzero(live[entries.row])
        transposed = sp.csr_array((numbers, (entries.col[numbers], entries.row[numbers])), matrix.shape[::-1])
        self.transposed_layout = _block_diagonal(transposed, seeds, device)
        order = transposed.data + matrix.nnz * np.arange(seeds)[:, None]
        self._transposed_order = torch.tensor(order.ravel(), dtype=torch.int32, device=device)

    @cached_property
    def transposed_values(self) -> Tensor:
        return self.values.view(-1).index_select(0, self._transposed_order)

    @cached_property
    def entries(self) -> tuple[Tensor, Tensor]:
        """The row and the column of each stored value."""
        columns, offsets = self.layout
        rows = torch.repeat_interleave(offsets[: self.shape[0] + 1].diff().long())
        return rows, columns[: len(rows)].long()

    def with_values(self, values: Tensor) -> SparseMatrix:
        """The same pattern with other stored values, of shape (seeds, entries)."""
        other = copy.copy(self)
        other.values = values.contiguous()
        other.__dict__.pop("transposed_values", None)
        return other

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)


class DenseMatrix:
    """Features too full to be worth storing sparsely."""

    def __init__(self, values: Tensor) -> None:
        self.values = values

    def with_values(self, values: Tensor) -> DenseMatrix:
        return DenseMatrix(values)

    def __matmul__(self, dense: Tensor) -> Tensor:
        if len(dense) == 1:
            return (self.values.squeeze(0) @ dense.squeeze(0)).unsqueeze(0)
        return torch.bmm(self.values, dense)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return _multiply(matrix.layout, matrix.values, dense)

    @staticmethod
    def backward(ctx: Any, *gradient: Tensor) -> tuple[None, Tensor]:
        return None, _multiply(ctx.matrix.transposed_layout, ctx.matrix.transposed_values, gradient[0])


def _multiply(layout: tuple[Tensor, Tensor], values: Tensor, dense: Tensor) -> Tensor:
    seeds, _, width = dense.shape
    columns, offsets = layout
    rows = dense.detach().contiguous().view(-1, width)
    result = torch.embedding_bag(rows, columns, offsets, False, 0, False, values.view(-1), True)[0]
    return result.view(seeds, -1, width)


def _block_diagonal(matrix: sp.csr_array, seeds: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """CSR column indices and row offsets of ``seeds`` copies of the matrix."""
    block = np.arange(seeds)[:, None]
    columns = (matrix.indices + block * matrix.shape[1]).ravel()
    offsets = np.append(matrix.indptr[:-1] + block * matrix.nnz, seeds * matrix.nnz)
    return (
        torch.tensor(columns, dtype=torch.int32, device=device),
        torch.tensor(offsets, dtype=torch.int32, device=device),
    )
