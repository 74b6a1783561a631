"""What the Model page's gradient descent would cost, estimated before any large matrix is made."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _

_MEGABYTE = 2**20
MAX_BYTES = 300 * _MEGABYTE
#: This is a few minutes of one core, and enough for 2,000 steps on every built-in graph.
MAX_OPERATIONS = 5e11
#: Work up to this takes a few hundredths of a second, and does not wait in the queue.
_QUICK_OPERATIONS = 3e7
#: Python's own time for one step counts as this many operations.
_STEP_OVERHEAD = 200_000
#: A dense matrix stores a float for each cell, and a sparse one a float and an index for each entry.
_BYTES_PER_CELL = 8
_BYTES_PER_SPARSE_ENTRY = 12


@dataclass(frozen=True)
class Cost:
    """The bytes that are held at once, and the multiplications and additions of all steps."""

    memory: float
    operations: float

    @classmethod
    def of(
        cls, a_hat: sp.csr_array, x: sp.csr_array, units: int, classes: int, steps: int, kept: int
    ) -> "Cost":
        """Estimate the cost of ``steps`` steps, of which ``kept`` stay in memory with all their matrices."""
        nodes, features = x.shape
        # A row of ÂX has at most the entries of all the rows of X that it gathers.
        entries_per_x_row = np.diff(x.indptr).astype(float)
        ax_entries = float(np.minimum((a_hat != 0) @ entries_per_x_row, features).sum())
        weight_cells = 2 * units * (features + classes)  # These are W⁰ and W¹, each with its gradient.
        node_cells = nodes * (5 * units + 3 * classes)  # These are Z⁰, H, ÂH, ∂H, ∂Z⁰, and Z¹, P, ∂Z¹.
        cells_per_step = weight_cells + node_cells
        memory = _BYTES_PER_SPARSE_ENTRY * ax_entries + _BYTES_PER_CELL * cells_per_step * (kept + 2)

        in_products = 2 * units * (ax_entries + a_hat.nnz) + 3 * nodes * units * classes
        operations_per_step = in_products + 5 * cells_per_step + _STEP_OVERHEAD
        return cls(memory, steps * operations_per_step)

    @property
    def is_heavy(self) -> bool:
        """Whether the work is long enough to wait for its turn in the queue."""
        return self.operations > _QUICK_OPERATIONS

    def check(self) -> None:
        """Raise `ExplorerError` if the work is too large or too slow for a page."""
        if self.memory > MAX_BYTES:
            raise ExplorerError(
                _(
                    "This page keeps every matrix of several steps. For this graph that would take about "
                    "{needed:,.0f} MB, and the limit is {limit:,.0f} MB. Use fewer nodes, features or "
                    "classes.",
                    needed=self.memory / _MEGABYTE,
                    limit=MAX_BYTES / _MEGABYTE,
                )
            )
        if self.operations > MAX_OPERATIONS:
            raise ExplorerError(_("This many steps would take too long on this graph. Go back to step 1."))
