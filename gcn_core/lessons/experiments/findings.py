"""What a table of accuracies shows, judged against the spread over seeds. Accuracies are in per cent."""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.experiments.catalogue import VARIANTS
from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.report import (
    complete_cells,
    published_means,
    rows_and_columns,
    variant_accuracies,
    variant_gradients,
)

#: A difference is clear if chance alone would give one as large less often than this.
SIGNIFICANCE = 0.05
#: The depth experiment's conclusions compare these numbers of layers.
SHALLOW = 2
DEEP = 32
#: Accuracies that differ by less than this are equal but for rounding.
_ROUNDING = 1e-9
#: The homophily at which the edges begin to hurt is rounded to a multiple of this.
_HOMOPHILY_STEP = 0.05
#: The gradient has vanished if it is under this share of the shallow model's.
_VANISHED_SHARE = 0.01


@dataclass(frozen=True)
class Comparison:
    """The means of two samples with one value a seed, and whether they differ by more than chance.

    That is decided by Welch's t-test. One seed has no spread, so its values are taken as they are.
    """

    first: float
    second: float
    #: 1 if the first is clearly higher, −1 if it is clearly lower, and otherwise 0.
    sign: int

    @classmethod
    def of(cls, first: Array, second: Array) -> "Comparison":
        """Compare two samples of the same size."""
        gap = first.mean() - second.mean()
        is_clear = abs(gap) > _ROUNDING and _p_value(first, second) < SIGNIFICANCE
        return cls(float(first.mean()), float(second.mean()), int(np.sign(gap)) if is_clear else 0)

    @property
    def gap(self) -> float:
        """The first mean minus the second."""
        return self.first - self.second


def _p_value(first: Array, second: Array) -> float:
    """Return the two-sided p-value of Welch's t-test, or 0 if the samples have no spread."""
    from scipy.special import stdtr

    n = len(first)
    variances = np.array([first.var(), second.var()])
    if variances.sum() < _ROUNDING**2:
        return 0.0
    standard_error = np.sqrt(variances.sum() / (n - 1))
    t = abs(first.mean() - second.mean()) / standard_error
    degrees_of_freedom = (n - 1) * variances.sum() ** 2 / (variances**2).sum()
    return float(2 * stdtr(degrees_of_freedom, -t))


def compare_rows(result: Result, first: str, second: str) -> dict[str, Comparison]:
    """Compare two rows of a complete table in each of its columns."""
    cells = complete_cells(result)
    _rows, columns = rows_and_columns(result)
    return {column: Comparison.of(cells[first, column], cells[second, column]) for column in columns}


@dataclass(frozen=True)
class HomophilyThreshold:
    """Where the edges hurt, which is where the MLP clearly beats the GCN."""

    #: The columns in which they hurt, from high homophily to low.
    harmful: tuple[str, ...]
    #: Where the two curves cross. It is None unless the edges hurt at all lower homophilies, and only there.
    crossing: float | None

    @classmethod
    def of(cls, result: Result) -> "HomophilyThreshold":
        """Find the threshold in a complete result of the homophily experiment."""
        gains = compare_rows(result, "GCN", "MLP")
        columns = list(gains)
        harmful = tuple(column for column in columns if gains[column].sign < 0)
        lowest = list(takewhile(harmful.__contains__, reversed(columns)))
        if len(lowest) != len(harmful) or len(harmful) in (0, len(columns)):
            return cls(harmful, None)
        below = harmful[0]
        above = columns[columns.index(below) - 1]
        gaps = [gains[below].gap, max(gains[above].gap, 0)]
        crossing = np.interp(0, gaps, [float(below), float(above)])
        return cls(harmful, _HOMOPHILY_STEP * round(crossing / _HOMOPHILY_STEP))


@dataclass(frozen=True)
class HomophilyRebound:
    """That the GCN is clearly better at the lowest homophily than at the one where it is worst."""

    #: The columns of the lowest homophily and of the GCN's worst result.
    last: str
    worst: str
    #: The GCN's accuracies in those two.
    accuracies: Comparison

    @classmethod
    def of(cls, result: Result) -> "HomophilyRebound | None":
        """Look for it in a complete result of the homophily experiment."""
        cells = complete_cells(result)
        _rows, columns = rows_and_columns(result)
        worst = min(columns, key=lambda column: cells["GCN", column].mean())
        accuracies = Comparison.of(cells["GCN", columns[-1]], cells["GCN", worst])
        return cls(columns[-1], worst, accuracies) if accuracies.sign > 0 else None


@dataclass(frozen=True)
class DepthCause:
    """Why the plain GCN fails at `DEEP` layers, as the ablations show it."""

    #: Each variant at that depth, against the plain GCN.
    variants: dict[str, Comparison]
    #: Whether smoothing alone loses under half as much accuracy as the GCN does, and stays clearly ahead.
    rules_out_smoothing: bool
    #: The gradient at the first layer in the first step, as a share of the plain GCN's at `SHALLOW` layers.
    gradient_share: float
    #: The same with He initialisation.
    he_gradient_share: float

    @classmethod
    def of(cls, result: Result) -> "DepthCause | None":
        """Read the ablations of a result with a complete table. Return None if some are missing."""
        accuracies = variant_accuracies(result)
        if any((name, layers) not in accuracies for name in VARIANTS for layers in (SHALLOW, DEEP)):
            return None
        plain = accuracies["plain", DEEP]
        variants = {name: Comparison.of(accuracies[name, DEEP], plain) for name in VARIANTS}
        plain_loss = accuracies["plain", SHALLOW].mean() - plain.mean()
        smoothing_loss = accuracies["smoothing", SHALLOW].mean() - accuracies["smoothing", DEEP].mean()
        gradients = variant_gradients(result)
        return cls(
            variants,
            rules_out_smoothing=bool(variants["smoothing"].sign > 0 and smoothing_loss < plain_loss / 2),
            gradient_share=gradients["plain", DEEP] / gradients["plain", SHALLOW],
            he_gradient_share=gradients["he", DEEP] / gradients["plain", SHALLOW],
        )

    @property
    def gradient_vanishes(self) -> bool:
        """Whether the plain GCN's first layer gets almost no gradient."""
        return self.gradient_share < _VANISHED_SHARE

    @property
    def gradient_is_not_enough(self) -> bool:
        """Whether He initialisation restores the gradient, but under half of the lead of smoothing alone."""
        is_restored = self.gradient_vanishes and self.he_gradient_share >= _VANISHED_SHARE
        return is_restored and self.variants["he"].gap < self.variants["smoothing"].gap / 2


@dataclass(frozen=True)
class PublishedAgreement:
    """How many cells are within one percentage point of their published figure, of those that have one."""

    n_near: int
    n_compared: int

    @classmethod
    def of(cls, result: Result) -> "PublishedAgreement":
        """Compare each complete cell that has a published figure with it."""
        published = published_means(result)
        cells = complete_cells(result)
        gaps = [abs(cells[place].mean() - published[place]) for place in cells if place in published]
        return cls(int(np.less_equal(gaps, 1).sum()), len(gaps))
