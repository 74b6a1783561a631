"""Placement of the texts beside nodes: names that do not fit inside, and rows of values."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.text.notation import display_width

NAME_FONT_SIZE = 13
#: These sizes, in pixels, leave room for the larger type of a talk.
_CHARACTER_WIDTH = 7.6
_LINE_HEIGHT = 17
#: A name may stick out of the panel by this many pixels.
_OVERHANG = 4
#: An edge crosses a side if the cosine of the angle between the two is above this.
_CROSSING_COSINE = 0.75
#: Plotly's text positions with their directions from the node, in order of preference.
_SIDES = {
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top center": (0, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
    "top right": (1, 1),
    "top left": (-1, 1),
}
#: The side of its node on which a row of values stands, as a direction on the y axis.
_BELOW = -1
_ABOVE = 1
#: Values are never given more pixels than this.
_MAX_VALUE_WIDTH = 110
#: A placement of values is not preferred for leaving more pixels than this.
_ENOUGH_VALUE_WIDTH = 80


class ValuePlaces(NamedTuple):
    """The centres of the nodes' rows of values, and the widest text that they have room for, in pixels."""

    centres: Array
    max_width: float


def are_short(names: Iterable[str]) -> bool:
    """Return whether every name fits in a node or above a column: three letters, or one wide character."""
    return all(len(name.encode()) <= 3 for name in names)


def choose_name_sides(
    points: Array,
    linked: Array,
    diameter: float,
    names: Sequence[str],
    panel_size: tuple[float, float],
    first: int | None = None,
) -> list[str]:
    """Choose for each node a side on which its name stays in the panel and covers no node or other name.

    The nodes choose one after another. All lengths are in pixels.

    Parameters
    ----------
    points : array of shape (n, 2)
        The nodes' centres, from the panel's bottom left corner.
    linked : boolean array of shape (n, n)
        Whether an edge joins two nodes.
    first
        The node that chooses first. Its name covers a node rather than being left out.

    Returns
    -------
    list of str
        Plotly's text position for each node, or "" where there is no room.
    """
    # Nodes and the names placed so far are obstacles, each a rectangle with a centre and a half size.
    obstacle_centres = points
    obstacle_half_sizes = np.full(points.shape, 0.42 * diameter)
    far_corner = np.add(panel_size, _OVERHANG)
    sides = [""] * len(names)
    for node in sorted(range(len(names)), key=lambda node: node != first):
        half_size = np.array([_CHARACTER_WIDTH * display_width(names[node]), _LINE_HEIGHT]) / 2
        offset = half_size + 0.62 * diameter
        centres = {side: points[node] + direction * offset for side, direction in _SIDES.items()}

        for side in _sides_by_preference(node, points, linked, centres):
            centre = centres[side]
            is_inside = (centre >= half_size - _OVERHANG).all() and (centre + half_size <= far_corner).all()
            if not is_inside:
                continue
            overlaps = (abs(obstacle_centres - centre) < obstacle_half_sizes + half_size).all(axis=1)
            if not overlaps.any():
                sides[node] = side
                break
            if node == first and not sides[node]:
                sides[node] = side  # It stays here unless a later side is free.

        if sides[node]:
            obstacle_centres = np.vstack([obstacle_centres, centres[sides[node]]])
            obstacle_half_sizes = np.vstack([obstacle_half_sizes, half_size])
    return sides


def _sides_by_preference(node: int, points: Array, linked: Array, centres: dict[str, Array]) -> list[str]:
    """Sort the sides: first those where the name is nearest to its own node, then by the edges crossed."""
    edge_vectors = points[linked[node]] - points[node]
    edge_lengths = np.hypot(*edge_vectors.T)

    def drawbacks(side: str) -> tuple[bool, int]:
        direction = _SIDES[side]
        nearest_node = np.hypot(*(points - centres[side]).T).argmin()
        crosses = edge_vectors @ direction > _CROSSING_COSINE * np.hypot(*direction) * edge_lengths
        return nearest_node != node, crosses.sum()

    return sorted(_SIDES, key=drawbacks)


def choose_value_places(
    points: Array, linked: Array, diameter: float, name_sides: Sequence[str]
) -> ValuePlaces:
    """Put each node's values below or above it, so as to leave the most room and then cover fewest edges.

    Every combination is tried, so this is only for a few nodes. The parameters are those of
    `choose_name_sides`, and ``name_sides`` is its result.
    """
    dx = points[None, :, 0] - points[:, None, 0]
    dy = points[None, :, 1] - points[:, None, 1]
    # Entry (i, j) is the side of node i through which its edge to j leaves, or 0 for a flat edge or none.
    edge_sides = np.sign(dy) * (linked & (abs(dy) > 0.7 * abs(dx)))

    def places_for(sides: tuple[int, ...]) -> ValuePlaces:
        # All are raised a little, because a self-loop stands above its node.
        centres = points + np.outer(sides, (0, diameter / 2 + 18)) + (0, 3)
        return ValuePlaces(centres, _room_for_values(centres, points, diameter))

    def merit(sides: tuple[int, ...]) -> tuple[float, int]:
        n_covered_edges = (edge_sides == np.array(sides)[:, None]).sum()
        return min(places_for(sides).max_width, _ENOUGH_VALUE_WIDTH), -n_covered_edges

    combinations = product(*map(_sides_free_of_name, name_sides))
    return places_for(max(combinations, key=merit))


def _sides_free_of_name(name_side: str) -> tuple[int, ...]:
    """Return the sides of a node that its name leaves for its values, the preferred one first."""
    if name_side.startswith("bottom"):
        return (_ABOVE,)
    if name_side.startswith("top"):
        return (_BELOW,)
    return _BELOW, _ABOVE


def _room_for_values(centres: Array, points: Array, diameter: float) -> float:
    """Return how wide the texts at these centres can be before one touches another text or a node."""
    to_texts = abs(centres[:, None] - centres)
    np.fill_diagonal(to_texts[..., 1], np.inf)
    is_level_with_text = to_texts[..., 1] < 15
    room_by_texts = to_texts[..., 0][is_level_with_text] - 4

    to_nodes = abs(centres[:, None] - points)
    is_level_with_node = to_nodes[..., 1] < diameter / 2 + 6
    room_by_nodes = 2 * to_nodes[..., 0][is_level_with_node] - diameter
    return float(min([_MAX_VALUE_WIDTH, *room_by_texts, *room_by_nodes]))
