"""Measures of how smooth an embedding is. Each takes time linear in the edges, and builds no n×n array.

Most are small differences of large sums. They are first taken from H as it is, which needs no copy of it.
Once that cancels too many digits, the part of H that adds nothing is subtracted, and the sum is taken again.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.structure import undirected_adjacency
from gcn_core.maths import collapse
from gcn_core.maths.operators import inverse_power
from gcn_core.maths.spectrum import Limit, QuadraticForm
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import N_

#: Below this share of H's size, a difference may be rounding error. Squared measures use its square.
NOISE = 1e-11
#: Below this, a squared measure may be rounding error in a trained model, which computes in float32.
FLOAT32_NOISE = 1e-12
#: Numbers not far below this lose their digits, and then become 0.
_UNDERFLOW_LIMIT = 1e-280
#: A sum in double precision may be wrong by about this share of its terms.
_SUM_ERROR = 1e-14


@dataclass(frozen=True)
class Measure:
    """A measure's name and explanation on screen, and whether it is plotted on a logarithmic axis."""

    title: str
    meaning: str
    logarithmic: bool = True


MEASURES = {
    "energy": Measure(
        N_("Dirichlet energy"),
        N_(
            "The Dirichlet energy measures how much the embeddings of neighbours differ, corrected for their "
            "degrees and for the overall size of H. Over-smoothing drives it to 0."
        ),
    ),
    "plain": Measure(
        N_("Unnormalised energy"),
        N_(
            "The unnormalised energy is the sum of the squared differences between neighbours. It can "
            "mislead, because it also rises or falls when H only grows or shrinks."
        ),
    ),
    "cosine": Measure(
        N_("Mean cosine distance"),
        N_("The mean cosine distance measures how far apart the embeddings point, over all pairs of nodes."),
    ),
    "rank": Measure(
        N_("Effective rank"),
        N_("The effective rank counts how many independent directions the embeddings still use."),
        logarithmic=False,
    ),
    "norm": Measure(N_("Norm of H"), N_("The norm of H is the overall size of all the embeddings together.")),
    "separation": Measure(
        N_("Class separation"),
        N_(
            "The class separation is the share of the variance in the embeddings' directions that lies "
            "between the classes, however small that variance has become."
        ),
        logarithmic=False,
    ),
}
#: The measures that can head a view. Each is 0 when the rows have collapsed; see `smoothing.choose_headline`.
HEADLINE_MEASURES = {
    "energy": MEASURES["energy"],
    "angle": Measure(
        N_("Angular spread"),
        N_(
            "The angular spread is the mean of sin² of the angle between two embeddings in the same "
            "component. It is 0 when they all lie on one line or have faded to 0."
        ),
    ),
    "length": Measure(
        N_("Relative spread"),
        N_(
            "The relative spread measures how much the embeddings in a component differ, beyond the "
            "differences that identical input features would produce."
        ),
    ),
    "direction": Measure(
        N_("Cosine spread"),
        N_(
            "The cosine spread is the mean cosine distance between two embeddings in the same component. It "
            "is 0 when they all point the same way or have faded to 0."
        ),
    ),
}


class EnergyParts(NamedTuple):
    """The sums from which the Dirichlet energy and the distance to the limit are computed."""

    #: For ``sym`` this is the sum over the edges of w ‖hᵢ/√d̃ᵢ − hⱼ/√d̃ⱼ‖².
    numerator: float
    #: This is ‖TH‖², which for ``sym`` is ‖H‖².
    denominator: float
    #: This is the squared distance from TH to the limit's space.
    squared_distance: float


def energy_parts(
    limit: Limit, h: Array, squares: Array | None = None, propagated: Array | None = None
) -> EnergyParts:
    """Return the numerator and denominator of the energy, and the squared distance to the limit's space.

    Parameters
    ----------
    limit : Limit
        The limit of the operator, from `find_limit`.
    h : ndarray of float, shape (n, f)
    squares : ndarray, shape (n,), optional
        The squared lengths of H's rows, if the caller already has them.
    propagated : ndarray, shape (n, f), optional
        Â H, likewise.

    Returns
    -------
    EnergyParts

    Examples
    --------
    >>> from gcn_core.maths.spectrum import find_limit
    >>> limit = find_limit(Graph.from_edges([(1, 2)]), "sym", self_loops=True)
    >>> np.round(energy_parts(limit, np.array([[1.0], [3.0]])), 6)
    array([ 2., 10.,  2.])
    """
    if squares is None:
        squares = np.vecdot(h, h)
    coordinates = limit.coordinates(h)
    node_weights = limit.scaling**2
    total = float(squares @ node_weights)
    squared_distance = total - float(np.vdot(coordinates, coordinates))
    smallest_reliable = collapse.CANCELLATION_SHARE * total
    if limit.is_exact and squared_distance > smallest_reliable:
        numerator = limit.energy_numerator(h, squares, propagated)
        if numerator > smallest_reliable:
            return EnergyParts(numerator, total, squared_distance)

    # Too many digits have cancelled. The part of H in the limit's space adds nothing, so it is taken out.
    residual = limit.from_coordinates(coordinates)
    residual -= h
    squares = np.vecdot(residual, residual)
    numerator = max(limit.energy_form(residual, squares), 0.0)
    return EnergyParts(numerator, total, float(squares @ node_weights))


def dirichlet_energy(limit: Limit, h: Array) -> float:
    """Return the Dirichlet energy of H, allowing for the degrees and for the size of H.

    For ``sym`` it is the sum over the edges of w ‖hᵢ/√d̃ᵢ − hⱼ/√d̃ⱼ‖², divided by ‖H‖².

    Parameters
    ----------
    limit : Limit
        The limit of the operator, from `find_limit`.
    h : ndarray, shape (n, f)

    Returns
    -------
    float
        0 if H is fully smoothed. NaN if H is not finite, or if it is 0 and so has no direction.

    Examples
    --------
    Both degrees are 2 with the loops, so the energy is ((1 − 3)² / 2) / (1² + 3²).

    >>> from gcn_core.maths.spectrum import find_limit
    >>> limit = find_limit(Graph.from_edges([(1, 2)]), "sym", self_loops=True)
    >>> round(dirichlet_energy(limit, np.array([[1], [3]])), 6)
    0.2
    """
    largest = abs(h).max(initial=0)
    if not 0 < largest < np.inf:
        return np.nan
    parts = energy_parts(limit, h.astype(float) / largest)
    return parts.numerator / parts.denominator


def unit_rows(h: Array) -> Array:
    """Scale each row to length 1. A row of zeros stays as it is.

    Parameters
    ----------
    h : ndarray, shape (n, f)

    Returns
    -------
    ndarray, shape (n, f)

    Examples
    --------
    >>> unit_rows(np.array([[3.0, 4.0], [0.0, 0.0]]))
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    # Without this first division, the squares of a very short row would underflow to 0.
    h = h / abs(h).max(axis=1, keepdims=True, initial=_UNDERFLOW_LIMIT)
    return h * inverse_power(np.vecdot(h, h), 0.5)[:, None]


class SmoothnessMeter:
    """Measures the embeddings of one graph. A value that would be rounding noise is reported as NaN.

    Parameters
    ----------
    graph : Graph
    limit : Limit
        The limit of the operator on that graph, from `find_limit`.

    Examples
    --------
    >>> from gcn_core.maths.spectrum import find_limit
    >>> pair = Graph.from_edges([(1, 2)])
    >>> meter = SmoothnessMeter(pair, find_limit(pair, "sym", self_loops=True))
    >>> meter.measure(np.array([[3.0], [4.0]]), wanted=["plain"])
    {'norm': 5.0, 'plain': 1.0}
    >>> meter.spread("angle", np.eye(2), input_length=1.0)
    1.0
    """

    def __init__(self, graph: Graph, limit: Limit) -> None:
        self._graph = graph
        self._limit = limit
        self._components = collapse.Partition(limit.component)
        adjacency = undirected_adjacency(graph)
        self._laplacian = QuadraticForm(sp.diags_array(adjacency.sum(axis=1)) - adjacency)
        self._largest_degree = float(self._laplacian.diagonal.max(initial=0))
        labels = np.full(graph.n_nodes, NO_LABEL) if graph.labels is None else graph.labels
        self._has_label = labels != NO_LABEL
        self._classes = collapse.Partition(labels.clip(0))

    def measure(
        self,
        h: Array,
        wanted: Collection[str] = MEASURES,
        squares: Array | None = None,
        propagated: Array | None = None,
    ) -> dict[str, float]:
        """Take several of the `MEASURES` of one embedding.

        Parameters
        ----------
        h : ndarray of float, shape (n, f)
            The squares of its entries must be within the range of floating point.
        wanted : collection of str
            Keys of `MEASURES`. Other names are ignored.
        squares : ndarray, shape (n,), optional
            The squared lengths of H's rows, if the caller already has them.
        propagated : ndarray, shape (n, f), optional
            Â H, likewise.

        Returns
        -------
        dict
            ``norm``, and at least the wanted measures. With ``energy`` comes ``distance``, which is how far
            TH is from the limit's space.

        Raises
        ------
        FloatingPointError
            If ``cosine`` or ``separation`` is wanted, and a row is about to underflow.
        """
        if squares is None:
            squares = np.vecdot(h, h)
        values = {"norm": float(squares.sum()) ** 0.5}
        if "energy" in wanted:
            numerator, denominator, squared_distance = energy_parts(self._limit, h, squares, propagated)
            values["energy"] = _nan_unless_above(numerator / denominator, NOISE**2)
            values["distance"] = _nan_unless_above(squared_distance**0.5, NOISE * denominator**0.5)
        if "plain" in wanted:
            values["plain"] = self._plain_energy(h, squares)
        if "cosine" in wanted or "separation" in wanted:
            values["cosine"], values["separation"] = self._cosine_and_separation(h, squares)
        if "rank" in wanted:
            values["rank"] = _effective_rank(h)
        return values

    def spread(
        self, name: str, h: Array, input_length: float | Array, reference: Array | None = None
    ) -> float:
        """Take one of the `HEADLINE_MEASURES` other than the energy.

        Parameters
        ----------
        name : {"angle", "length", "direction"}
        h : ndarray, shape (n, f)
        input_length : float or ndarray of shape (n,)
            The length of the input's longest row.
        reference : ndarray, shape (n, 1), optional
            The column that inputs of 1 have become by this layer. Only ``length`` takes it, and needs it.

        Returns
        -------
        float
        """
        if reference is not None:
            h = collapse.append_reference(h, reference, self._components)
            input_length = 1.0
        units = collapse.directions(h, self._components, input_length)
        if name == "direction":
            return _nan_unless_above(collapse.cosine_spread(units, self._components), FLOAT32_NOISE)
        return _nan_unless_above(collapse.angular_spread(units, self._components), NOISE**2)

    def change(self, before: Array, after: Array, squares: Sequence[Array] = ()) -> float:
        """Return how far a layer has moved the part of H that it moved most, ignoring changes of size.

        The parts are the components, and also the strongly connected ones, as one of those may cycle for
        ever while another outgrows it. The result is NaN if the layer has changed the width of H.
        ``squares`` is as for `collapse.largest_move`.
        """
        if before.shape != after.shape:
            return np.nan
        move = collapse.largest_move(before, after, self._components, squares)
        if self._graph.directed:
            move = max(move, collapse.largest_move(before, after, self._strong_components, squares))
        return _nan_unless_above(move, NOISE)

    @cached_property
    def _strong_components(self) -> collapse.Partition:
        _, component = csgraph.connected_components(self._graph.adjacency, connection="strong")
        return collapse.Partition(component)

    def _plain_energy(self, h: Array, squares: Array) -> float:
        """Return the sum over the edges of w ‖hᵢ − hⱼ‖²."""
        total = squares.sum()
        energy = self._laplacian(h, squares)
        if energy > collapse.CANCELLATION_SHARE * self._largest_degree * total:
            return energy
        mean_row = np.full(len(h), 1 / len(h)) @ h
        centred = h - mean_row
        squares = np.vecdot(centred, centred)
        # With many components, what is left after centring is large, and the sum cancels to fewer digits.
        noise = self._largest_degree * (NOISE**2 * total + _SUM_ERROR * squares.sum())
        return _nan_unless_above(self._laplacian(centred, squares), noise)

    def _cosine_and_separation(self, h: Array, squares: Array) -> tuple[float, float]:
        """Return the mean cosine distance and the class separation, over the rows that are not 0.

        Over pairs of unit vectors, the mean of 1 − cos is their sample variance.
        """
        tiny_row_sizes = abs(h[squares < _UNDERFLOW_LIMIT]).max(axis=1, initial=0)
        if tiny_row_sizes.any():
            if tiny_row_sizes[tiny_row_sizes > 0].min() < _UNDERFLOW_LIMIT:
                raise FloatingPointError
            h = unit_rows(h)
            squares = np.vecdot(h, h)
        is_nonzero = squares > 0
        is_labelled = is_nonzero & self._has_label
        classes = self._classes

        total, between_classes = _scatter(h, squares, classes, is_nonzero)
        cosine = _nan_unless_above(total / max(is_nonzero.sum() - 1, 1), NOISE**2)
        n_classes = np.count_nonzero(classes.sums(is_labelled))
        if np.isnan(cosine) or n_classes < 2:
            return cosine, np.nan
        if (is_labelled != is_nonzero).any():
            total, between_classes = _scatter(h, squares, classes, is_labelled)
        return cosine, between_classes / _nan_unless_above(total, is_labelled.sum() * NOISE**2)


def _scatter(
    h: Array, squares: Array, classes: collapse.Partition, is_included: Array
) -> tuple[float, float]:
    """Return the total and the between-class scatter of the included rows, each scaled to length 1.

    The total scatter is the sum of the rows' squared distances to their mean.
    """
    class_sizes = classes.sums(is_included)
    n_included = max(class_sizes.sum(), 1)
    inverse_lengths = 1 / np.sqrt(np.where(is_included, squares, np.inf))
    class_sums = classes.weighted_sums(inverse_lengths, h)
    mean = class_sums.sum(axis=0) / n_included
    total = class_sizes.sum() - n_included * float(mean @ mean)
    centred_sums = class_sums - class_sizes[:, None] * mean

    if total < collapse.CANCELLATION_SHARE * n_included:
        centred = h * inverse_lengths[:, None]
        centred -= mean
        total = float(np.vecdot(centred, centred) @ is_included)
        centred_sums = classes.weighted_sums(is_included.astype(float), centred)
    between_classes = np.vecdot(centred_sums, centred_sums) @ (1 / np.maximum(class_sizes, 1))
    return float(total), float(between_classes)


def _effective_rank(h: Array) -> float:
    """Return e to the power of the entropy of the singular values' shares (Roy and Vetterli 2007)."""
    gram = h.T @ h if h.shape[0] >= h.shape[1] else h @ h.T
    squares = np.linalg.eigvalsh(gram)
    singular_values = np.sqrt(squares[squares > _SUM_ERROR * squares[-1]])
    shares = singular_values / singular_values.sum()
    return float(np.exp(-shares @ np.log(shares)))


def _nan_unless_above(value: float, floor: float) -> float:
    return value if value > floor else np.nan
