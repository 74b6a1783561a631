"""The operations behind ``a_hat @ h`` and behind sums over edges, for many seeds at once.

Tensors have the shape (seeds, rows, width). Seeds that share a sparse matrix are placed side by side, as one
wide tensor. If each seed has dropped its own entries, the matrix is repeated along a block diagonal instead.

The product itself is ``embedding_bag``, which computes weighted sums of chosen rows. On the CPU it is faster
than torch's CSR product, and it exists on every device. The transpose for the backward pass is built once.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.runtime.lazy import cached_property

#: The ``mode`` in which ``torch.embedding_bag`` adds up its rows.
_SUM_MODE = 0
#: The exponentials of numbers within this distance of 0, and sums of them, are well within float32's range.
_MAX_SAFE_EXPONENT = 60
#: torch is slow to sum along a short last axis. Beyond this many sums, adding whole columns is faster.
_MAX_SHORT_SUMS = 5000


class SparseMatrix:
    """A constant sparse matrix on a device. ``matrix @ h`` is differentiable with respect to ``h``.

    Parameters
    ----------
    matrix
        The matrix. In Â, entry [i, j] is the weight of the edge from sender j to receiver i.
    gradient_rows
        A mask of the rows that a gradient can come back through. The backward pass skips the others.
    seeds
        The length of the leading axis of the tensors that it multiplies.
    device
        Where those tensors are.
    """

    def __init__(self, matrix: sp.csr_array, gradient_rows: Array, seeds: int, device: torch.device) -> None:
        self.matrix = matrix
        self.shape = matrix.shape
        self._gradient_rows = gradient_rows
        self._seeds = seeds
        self._values = torch.tensor(matrix.data[None], dtype=torch.float32, device=device)
        self._is_binary = bool((matrix.data == 1).all())
        self._zeros_are_dropped = False
        # These are built when they are first needed, and are shared with the copies from `with_values`.
        self._pattern = cache(partial(_CsrPattern, matrix, device))
        self._transpose = cache(partial(_build_transpose, matrix, gradient_rows, device))
        self._by_head = cache(partial(_build_by_head, matrix, device))
        self._both_ends = cache(partial(_build_both_ends, matrix, device))
        self._edge_ends = cache(partial(_build_edge_ends, matrix, device))

    @property
    def values(self) -> Tensor:
        """The stored entries, of shape (seeds, entries), in the order of `senders` and `receivers`."""
        return self._values.expand(self._seeds, -1)

    @property
    def receivers(self) -> EdgeEnds:
        """The row of each entry."""
        return self._select_ends(axis=0)

    @property
    def senders(self) -> EdgeEnds:
        """The column of each entry."""
        return self._select_ends(axis=1)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _linear_map(self.times, self.transposed_times, dense)

    def times(self, dense: Tensor) -> Tensor:
        """Multiply (seeds, columns, width) by the matrix, outside autograd."""
        values = None if self._is_binary else self._values
        return self._pattern().times(values, dense)

    def transposed_times(self, dense: Tensor) -> Tensor:
        """Multiply (seeds, rows, width) by the transpose of the gradient rows, outside autograd."""
        values = None if self._is_binary else self._transposed_values
        return self._transpose().pattern.times(values, dense)

    def add_ends(self, terms: Tensor) -> Tensor:
        """Return each entry's sum of a term from its sender and a term from its receiver.

        ``terms`` (seeds, columns, 2 × width) has each node's term as a sender, and then that as a receiver.
        The rows must be the first of the columns. The result has the shape (seeds, entries, width).
        """
        ends, transposed = self._both_ends()
        times = partial(ends.block_diagonal_times, None)
        transposed_times = partial(transposed.block_diagonal_times, None)
        seeds, columns, _both_widths = terms.shape
        return _linear_map(times, transposed_times, terms.reshape(seeds, 2 * columns, -1))

    def weighted_sum(self, weights: Tensor, messages: Tensor) -> Tensor:
        """Return Σⱼ weights[i, j] messages[j] for each head. It is differentiable with respect to both.

        ``weights`` (seeds, entries, heads) takes the place of the matrix's own values. The messages have the
        shape (seeds, columns, heads, width), and the result (seeds, rows, heads, width).
        """
        return _WeightedSum.apply(self, weights, messages)

    def submatrix(self, rows: Array, columns: Array | None = None) -> SparseMatrix:
        """Return the given rows and columns, which must both be in ascending order."""
        matrix = self.matrix
        if len(rows) != self.shape[0]:
            matrix = matrix[rows]
        if columns is not None and len(columns) != self.shape[1]:
            matrix = matrix[:, columns]
        return SparseMatrix(matrix, self._gradient_rows[rows], self._seeds, self._values.device)

    def with_values(self, values: Tensor) -> SparseMatrix:
        """Return the same pattern with other values (seeds, entries). A 0 stands for a dropped entry."""
        other = copy.copy(self)
        other._values = values.contiguous()
        other._is_binary = False
        other._zeros_are_dropped = True
        vars(other).pop("_transposed_values", None)
        return other

    def _select_ends(self, axis: int) -> EdgeEnds:
        ends = self._edge_ends()[axis]
        if self._zeros_are_dropped:
            return ends.without(self._values == 0)
        return ends

    @cached_property
    def _transposed_values(self) -> Tensor:
        return self._transpose().values_from(self._values)


class DenseMatrix:
    """A tensor (seeds, rows, columns) with the interface of `SparseMatrix`.

    It holds an embedding, or features that are too full to be worth storing sparsely.
    """

    def __init__(self, values: Tensor) -> None:
        self.values = values

    def times(self, dense: Tensor) -> Tensor:
        """Multiply (seeds, columns, width) by the matrix."""
        return torch.bmm(self.values, dense)

    __matmul__ = times

    def transposed_times(self, dense: Tensor) -> Tensor:
        """Multiply (seeds, rows, width) by the transpose."""
        # BLAS is several times faster with the long side last.
        return torch.bmm(dense.mT, self.values).mT

    def submatrix(self, rows: Array) -> DenseMatrix:
        """Return the given rows of a matrix that all seeds share, such as the features."""
        seeds, n_rows, _columns = self.values.shape
        if len(rows) == n_rows:
            return self
        return DenseMatrix(self.values[0, rows].expand(seeds, -1, -1))

    def with_values(self, values: Tensor) -> DenseMatrix:
        """Return a matrix with other values."""
        return DenseMatrix(values)


class EdgeEnds:
    """One end of every edge in a list: either all the senders or all the receivers.

    `gather` copies rows from nodes to edges, and `sum` adds them up from edges to nodes. Each is the other's
    backward pass. torch's own sum, in ``scatter`` and behind ``index_select``, adds in no fixed order on a
    GPU, so a seed would not give the same run twice.

    Attributes
    ----------
    nodes
        The node at this end of each edge, of shape (edges,). It includes the edges that DropEdge has removed,
        because they differ between seeds. The methods that reduce over edges leave those out.
    """

    def __init__(self, nodes: Array, n_nodes: int, device: torch.device) -> None:
        self.nodes = torch.tensor(nodes, dtype=torch.long, device=device)
        self._n_nodes = n_nodes
        self._dropped: Tensor | None = None
        self._incidence = cache(partial(_build_incidence, nodes, n_nodes, device))

    def without(self, dropped: Tensor) -> EdgeEnds:
        """Return a copy whose reductions leave out the edges in this mask of shape (seeds, edges)."""
        other = copy.copy(self)
        other._dropped = dropped
        return other

    def gather(self, h: Tensor) -> Tensor:
        """Return the row of each edge's node. It takes (seeds, nodes, ...) to (seeds, edges, ...)."""
        return _linear_map(self._gather, self._sum, h)

    def sum(self, messages: Tensor) -> Tensor:
        """Add up the rows of each node's edges. It takes (seeds, edges, ...) to (seeds, nodes, ...)."""
        return _linear_map(self._sum, self._gather, self._fill_dropped(messages, 0))

    def mean(self, messages: Tensor) -> Tensor:
        """Average the rows of each node's edges, with the shapes of `sum`. A node without edges gets 0."""
        one_per_edge = messages.new_ones(messages.shape[:2])
        counts = self.sum(_with_trailing_axes(one_per_edge, messages))
        return self.sum(messages) / counts.clamp(min=1)

    def max(self, messages: Tensor) -> Tensor:
        """Take the maximum over each node's edges, with the shapes of `sum`. A node without edges gets 0."""
        largest = self._max(self._fill_dropped(messages, -torch.inf))
        return largest.masked_fill(largest.isneginf(), 0)

    def softmax(self, scores: Tensor) -> Tensor:
        """Take the softmax of scores (seeds, edges, ...) over each node's edges. The shape stays the same."""
        # The filler is finite, so that a node that has lost all its edges does not get NaN.
        scores = self._fill_dropped(scores, torch.finfo(scores.dtype).min)
        if _may_overflow(scores.detach()):
            scores = scores - self._gather(self._max(scores.detach()))
        return self._fill_dropped(_Softmax.apply(self._totals, scores), 0)

    def _totals(self, messages: Tensor) -> Tensor:
        """Return for each edge the sum over all edges of its node."""
        return self._gather(self._sum(messages))

    def _gather(self, h: Tensor) -> Tensor:
        return h.index_select(1, self.nodes)

    def _sum(self, messages: Tensor) -> Tensor:
        seeds, edges, *row_shape = messages.shape
        flat = messages.reshape(seeds, edges, messages.shape[2:].numel())
        sums = self._incidence().block_diagonal_times(None, flat)
        return sums.view(seeds, self._n_nodes, *row_shape)

    def _max(self, messages: Tensor) -> Tensor:
        """Return each node's maximum, which is −∞ for a node without edges."""
        seeds, _edges, *row_shape = messages.shape
        index = _with_trailing_axes(self.nodes[None], messages).expand_as(messages)
        lowest = messages.new_full((seeds, self._n_nodes, *row_shape), -torch.inf)
        return lowest.scatter_reduce_(1, index, messages, "amax")

    def _fill_dropped(self, messages: Tensor, value: float) -> Tensor:
        if self._dropped is None:
            return messages
        return messages.masked_fill(_with_trailing_axes(self._dropped, messages), value)


def pair_products(z: Tensor, pairs: Array) -> Tensor:
    """Return zᵢ · zⱼ (seeds, pairs), given z (seeds, nodes, width) and the i and j (pairs, 2)."""
    return _PairProducts.apply(z, pairs)


def _may_overflow(scores: Tensor) -> bool:
    """Return whether a softmax must first subtract each node's maximum, which takes longer than the rest."""
    if not scores.is_cpu or not scores.numel():
        return True  # Looking at the scores would make the CPU wait for a GPU.
    lowest, highest = scores.aminmax()
    return not (float(lowest) > -_MAX_SAFE_EXPONENT and float(highest) < _MAX_SAFE_EXPONENT)


def _with_trailing_axes(per_edge: Tensor, messages: Tensor) -> Tensor:
    """Give (seeds, edges) further axes of length 1, so that it broadcasts against the messages."""
    ones = [1] * (messages.dim() - 2)
    return per_edge.view(*per_edge.shape, *ones)


class _CsrPattern:
    """The positions of the entries of a CSR matrix, on a device.

    The products take the values separately: one row that all seeds share, one row for each seed, or None if
    all values are 1.
    """

    def __init__(self, matrix: sp.csr_array, device: torch.device) -> None:
        self._shape = matrix.shape
        self._columns = torch.tensor(matrix.indices, dtype=torch.int32, device=device)
        self._offsets = torch.tensor(matrix.indptr, dtype=torch.int32, device=device)
        #: The columns and offsets of the block-diagonal matrix with so many copies of this one.
        self._block_diagonals = {1: (self._columns, self._offsets)}

    def times(self, values: Tensor | None, dense: Tensor) -> Tensor:
        seeds, rows, width = dense.shape
        has_values_per_seed = values is not None and values.shape[0] > 1
        if seeds == 1 or has_values_per_seed:
            return self.block_diagonal_times(values, dense)
        side_by_side = dense.transpose(0, 1).reshape(rows, seeds * width)
        product = self._multiply(values, side_by_side, copies=1)
        return product.view(-1, seeds, width).transpose(0, 1)

    def block_diagonal_times(self, values: Tensor | None, dense: Tensor) -> Tensor:
        seeds, _rows, width = dense.shape
        product = self._multiply(values, dense.reshape(-1, width), copies=seeds)
        return product.view(seeds, self._shape[0], width)

    def _multiply(self, values: Tensor | None, dense: Tensor, copies: int) -> Tensor:
        if copies not in self._block_diagonals:
            self._block_diagonals[copies] = self._repeat_along_diagonal(copies)
        columns, offsets = self._block_diagonals[copies]
        product, *_for_backward = torch.embedding_bag(
            dense.contiguous(),
            columns,
            offsets,
            scale_grad_by_freq=False,
            mode=_SUM_MODE,
            sparse=False,
            per_sample_weights=None if values is None else values.view(-1),
            include_last_offset=True,
        )
        return product

    def _repeat_along_diagonal(self, copies: int) -> tuple[Tensor, Tensor]:
        n_entries = len(self._columns)
        block = torch.arange(copies, device=self._columns.device).int()[:, None]
        columns = (self._columns + block * self._shape[1]).ravel()
        row_starts = (self._offsets[:-1] + block * n_entries).ravel()
        end = row_starts.new_tensor([copies * n_entries])
        return columns, torch.cat([row_starts, end])


class _Rearranged:
    """A matrix that has another one's entries in other places, such as its transpose.

    Its constructor takes a matrix whose values are the positions of its entries in the other one.
    """

    def __init__(self, positions: sp.csr_array, device: torch.device) -> None:
        self.pattern = _CsrPattern(positions, device)
        self._positions = torch.tensor(positions.data, dtype=torch.int32, device=device)

    def values_from(self, values: Tensor) -> Tensor:
        """Put the other matrix's values (seeds, entries) into the order of this one."""
        return values.index_select(1, self._positions)

    def times_by_head(self, weights: Tensor, dense: Tensor) -> Tensor:
        """Multiply (seeds, columns, heads, width) by a matrix from `_repeat_for_heads`."""
        product = self.pattern.block_diagonal_times(self.values_from(weights.flatten(1)), dense.flatten(1, 2))
        return product.unflatten(1, (-1, weights.shape[-1]))


def _positions(matrix: sp.csr_array) -> sp.csr_array:
    """Replace each entry by its position among the entries."""
    return sp.csr_array((np.arange(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape)


def _transposed_positions(matrix: sp.csr_array, gradient_rows: Array) -> sp.csr_array:
    """Transpose the rows that a gradient can come back through, and leave the others empty."""
    if gradient_rows.all():  # This is several times faster, and a sampled graph needs it in every step.
        return _positions(matrix).tocsc().T
    entries = matrix.tocoo()
    positions = np.flatnonzero(gradient_rows[entries.row])
    coordinates = (entries.col[positions], entries.row[positions])
    return sp.csr_array((positions, coordinates), shape=matrix.shape[::-1])


def _repeat_for_heads(positions: sp.csr_array, heads: int) -> sp.csr_array:
    """Give each node a row and a column for every head. The positions become those in (entries, heads)."""
    n_rows, n_columns = positions.shape
    row, head_of_row = np.divmod(np.arange(n_rows * heads), heads)
    repeated = positions[row]
    head = np.repeat(head_of_row, np.diff(repeated.indptr))
    entries = (repeated.data * heads + head, repeated.indices * heads + head, repeated.indptr)
    return sp.csr_array(entries, shape=(n_rows * heads, n_columns * heads))


def _build_transpose(
    matrix: sp.csr_array, gradient_rows: Array, device: torch.device, heads: int = 1
) -> _Rearranged:
    positions = _transposed_positions(matrix, gradient_rows)
    return _Rearranged(positions if heads == 1 else _repeat_for_heads(positions, heads), device)


def _build_by_head(matrix: sp.csr_array, device: torch.device, heads: int) -> _Rearranged:
    return _Rearranged(_repeat_for_heads(_positions(matrix), heads), device)


def _build_edge_ends(matrix: sp.csr_array, device: torch.device) -> tuple[EdgeEnds, EdgeEnds]:
    """Return the rows and the columns of the entries."""
    entries = matrix.tocoo()
    n_rows, n_columns = matrix.shape
    return EdgeEnds(entries.row, n_rows, device), EdgeEnds(entries.col, n_columns, device)


def _build_both_ends(matrix: sp.csr_array, device: torch.device) -> tuple[_CsrPattern, _CsrPattern]:
    """Return the (entries, 2 × nodes) matrix of `SparseMatrix.add_ends`, and its transpose."""
    receivers, senders = matrix.tocoo().coords
    columns = np.column_stack([2 * senders, 2 * receivers + 1]).ravel()
    offsets = np.arange(0, len(columns) + 1, 2)
    ends = sp.csr_array((np.ones(len(columns)), columns, offsets), shape=(matrix.nnz, 2 * matrix.shape[1]))
    return _CsrPattern(ends, device), _CsrPattern(ends.T.tocsr(), device)


def _build_incidence(nodes: Array, n_nodes: int, device: torch.device) -> _CsrPattern:
    """Return the (nodes, edges) matrix that has a 1 where an edge ends at a node."""
    return _CsrPattern(_incidence_matrix(nodes, n_nodes), device)


def _incidence_matrix(nodes: Array, n_nodes: int) -> sp.csr_array:
    n_edges = len(nodes)
    by_column = (np.ones(n_edges, dtype=np.int8), nodes, np.arange(n_edges + 1))
    return sp.csc_array(by_column, shape=(n_nodes, n_edges)).tocsr()


def _linear_map(
    times: Callable[[Tensor], Tensor], transposed: Callable[[Tensor], Tensor], dense: Tensor
) -> Tensor:
    """Return ``times(dense)``. If a gradient is wanted, ``transposed`` is the backward pass."""
    if dense.requires_grad and torch.is_grad_enabled():
        return _LinearMap.apply(times, transposed, dense)
    return times(dense.detach())


class _LinearMap(torch.autograd.Function):
    """A linear map whose backward pass is its transpose."""

    @staticmethod
    def forward(
        ctx: Any, times: Callable[[Tensor], Tensor], transposed: Callable[[Tensor], Tensor], dense: Tensor
    ) -> Tensor:
        ctx.transposed = transposed
        # The result is a view. Unless it is detached, autograd forbids a layer to add to it in place.
        return times(dense.detach()).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, ctx.transposed(gradients[0])


class _WeightedSum(torch.autograd.Function):
    """`SparseMatrix.weighted_sum`, as one sparse product. It keeps no message of an edge in memory."""

    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, weights: Tensor, messages: Tensor) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(weights, messages)
        return matrix._by_head(weights.shape[-1]).times_by_head(weights.detach(), messages.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor]:
        [d_sums] = gradients
        weights, messages = (tensor.detach() for tensor in ctx.saved_tensors)
        d_messages = ctx.matrix._transpose(weights.shape[-1]).times_by_head(weights, d_sums)
        receivers, senders = ctx.matrix._edge_ends()
        return None, _edge_products(senders, messages, receivers, d_sums), d_messages


def _edge_products(senders: EdgeEnds, sent: Tensor, receivers: EdgeEnds, received: Tensor) -> Tensor:
    """Return the dot product, along the last axis, of each edge's rows at its two ends."""
    seeds, _nodes, heads, _width = sent.shape
    shape = (seeds, len(senders.nodes), heads)
    if math.prod(shape) <= _MAX_SHORT_SUMS:
        return senders._gather(sent).mul_(receivers._gather(received)).sum(dim=-1)
    products = sent.new_zeros(shape)
    columns = (tensor.movedim(-1, 0).contiguous() for tensor in (sent, received))
    for sent_column, received_column in zip(*columns, strict=True):
        products.addcmul_(senders._gather(sent_column), receivers._gather(received_column))
    return products


class _PairProducts(torch.autograd.Function):
    """`pair_products`. A node's gradient is a weighted sum of its partners' rows: one sparse product."""

    @staticmethod
    def forward(ctx: Any, z: Tensor, pairs: Array) -> Tensor:
        ctx.pairs = pairs
        ctx.save_for_backward(z)
        i, j = torch.tensor(pairs.T, device=z.device).contiguous()
        return z.index_select(1, i).mul_(z.index_select(1, j)) @ z.new_ones(z.shape[-1])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        [z] = ctx.saved_tensors
        n = z.shape[1]
        # Pair p has the ends 2p and 2p + 1. Each node's row lists its ends, and then gets their partners.
        nodes = ctx.pairs.ravel()
        incidence = _incidence_matrix(nodes, n)
        ends = incidence.indices
        positions = sp.csr_array((ends // 2, nodes.take(ends ^ 1), incidence.indptr), shape=(n, n))
        partners = _Rearranged(positions, z.device)
        return partners.pattern.block_diagonal_times(partners.values_from(gradients[0]), z.detach()), None


class _Softmax(torch.autograd.Function):
    """A softmax within groups. ``totals`` replaces each entry by the sum of its group."""

    @staticmethod
    def forward(ctx: Any, totals: Callable[[Tensor], Tensor], scores: Tensor) -> Tensor:
        powers = scores.exp()
        shares = powers.div_(totals(powers))
        ctx.totals = totals
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        [shares] = ctx.saved_tensors
        weighted = shares * gradients[0]
        return None, weighted.addcmul_(shares, ctx.totals(weighted), value=-1)  # α g − α Σ α g
