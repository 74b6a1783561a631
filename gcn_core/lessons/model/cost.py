"""What the Model page's gradient descent would cost, estimated before any large matrix is made."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _

MAX_BYTES = 300 * 2**20
#: This is a few minutes of one core, and enough for 2,000 steps on every built-in graph.
MAX_OPERATIONS = 5e11
#: Work up to this takes a few hundredths of a second, and does not wait in the queue.
_QUICK_OPERATIONS = 3e7
#: Python's own time for one step, counted as so many operations.
_STEP_OVERHEAD = 200_000


@dataclass(frozen=True)
class Cost:
    """The bytes that are held at once, and the multiplications and additions of all steps."""

    memory: float
    operations: float

    @classmethod
    def of(
        cls, a_hat: sp.csr_array, x: sp.csr_array, units: int, classes: int, steps: int, kept: int
    ) -> "Cost":
        """For so many ``steps``, of which ``kept`` stay in memory with all their matrices."""
        nodes, features = x.shape
        # A row of ÂX has at most the entries of all the rows of X that it gathers.
        gathered = float(np.minimum((a_hat != 0) @ np.diff(x.indptr).astype(float), features).sum())
        cells_of_a_step = 2 * units * (features + classes) + nodes * (5 * units + 3 * classes)
        products = 2 * units * (gathered + a_hat.nnz) + 3 * nodes * units * classes
        memory = 12 * gathered + 8 * cells_of_a_step * (kept + 2)
        return cls(memory, steps * (products + 5 * cells_of_a_step + _STEP_OVERHEAD))

    @property
    def is_heavy(self) -> bool:
        return self.operations > _QUICK_OPERATIONS

    def check(self) -> None:
        """Refuse what is too large or too slow for a page."""
        if self.memory > MAX_BYTES:
            raise ExplorerError(
                _(
                    "This page keeps every matrix of several steps. For this graph that would take about "
                    "{needed:,.0f} MB, and the limit is {limit:,.0f} MB. Use fewer nodes, features or "
                    "classes.",
                    needed=self.memory / 2**20,
                    limit=MAX_BYTES / 2**20,
                )
            )
        if self.operations > MAX_OPERATIONS:
            raise ExplorerError(_("So many steps would take too long on this graph. Go to the first step."))
