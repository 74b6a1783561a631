"""Placement of the texts in a network: names that do not fit inside nodes, edges' labels, and values."""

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
SIDES = {
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top center": (0, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
    "top right": (1, 1),
    "top left": (-1, 1),
}
#: An edge's label may slide by these fractions of the edge, in order of preference.
_SLIDES = np.array([0, -0.07, 0.07, -0.14, 0.14, -0.21, 0.21])
_EDGE_LABEL_PADDING = 2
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


class Boxes(NamedTuple):
    """Upright rectangles. Both arrays have the shape (n, 2), and are in pixels."""

    centres: Array
    half_sizes: Array

    def joined(self, other: "Boxes") -> "Boxes":
        """Return these boxes followed by the others."""
        return Boxes(np.vstack([self.centres, other.centres]), np.vstack([self.half_sizes, other.half_sizes]))

    def area_covered_by(self, centres: Array, half_size: Array) -> Array:
        """Return how much of these boxes another would cover, at each of its (k, 2) possible centres."""
        depths = self.half_sizes + half_size - abs(centres[:, None] - self.centres)
        return depths.clip(0).prod(axis=2).sum(axis=1)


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
    obstacle_half_sizes = node_boxes(points, diameter).half_sizes
    far_corner = np.add(panel_size, _OVERHANG)
    sides = [""] * len(names)
    for node in sorted(range(len(names)), key=lambda node: node != first):
        half_size = _name_half_size(names[node])
        centres = {side: _name_centre(points[node], side, half_size, diameter) for side in SIDES}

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


def node_boxes(points: Array, diameter: float) -> Boxes:
    """Return the boxes of nodes at these points. Nodes are round, so their corners do not count."""
    return Boxes(points, np.full(points.shape, 0.42 * diameter))


def name_boxes(points: Array, diameter: float, names: Sequence[str], sides: Sequence[str]) -> Boxes:
    """Return the boxes of the names to which `choose_name_sides` has given a side."""
    centres = []
    half_sizes = []
    for point, name, side in zip(points, names, sides, strict=True):
        if side:
            half_sizes.append(_name_half_size(name))
            centres.append(_name_centre(point, side, half_sizes[-1], diameter))
    return Boxes(np.reshape(centres, (-1, 2)), np.reshape(half_sizes, (-1, 2)))


def _name_half_size(name: str) -> Array:
    return np.array([_CHARACTER_WIDTH * display_width(name), _LINE_HEIGHT]) / 2


def _name_centre(point: Array, side: str, half_size: Array, diameter: float) -> Array:
    return point + SIDES[side] * (half_size + 0.62 * diameter)


def edge_label_half_size(text: str, font_size: float) -> Array:
    """Return half the width and height of an edge's label, with its background."""
    width = 0.55 * font_size * display_width(text)
    return np.array([width, font_size]) / 2 + _EDGE_LABEL_PADDING


def places_along_edge(start: Array, end: Array, along: float, half_size: Array) -> Array:
    """Return (k, 2) centres for an edge's label, best first: on the edge near ``along``, then beside it."""
    on_edge = start + np.outer(along + _SLIDES, end - start)
    dx, dy = end - start
    normal = np.array([-dy, dx]) / max(np.hypot(dx, dy), 1)
    beside = normal * (abs(normal) @ half_size)
    return np.vstack([on_edge, on_edge + beside, on_edge - beside])


def choose_edge_label_places(
    candidates: Sequence[Array], half_sizes: Sequence[Array], nodes: Boxes, names: Boxes
) -> list[Array | None]:
    """Choose each edge label's centre from its (k, 2) candidates, or None if all of them cover a name.

    Of the others, it is the first that covers least of the nodes and of the labels before it.
    """
    obstacles = nodes
    places: list[Array | None] = []
    for centres, half_size in zip(candidates, half_sizes, strict=True):
        clear_of_names = centres[names.area_covered_by(centres, half_size) == 0]
        if not len(clear_of_names):
            places.append(None)
            continue
        place = clear_of_names[obstacles.area_covered_by(clear_of_names, half_size).argmin()]
        obstacles = obstacles.joined(Boxes(place[None], half_size[None]))
        places.append(place)
    return places


def _sides_by_preference(node: int, points: Array, linked: Array, centres: dict[str, Array]) -> list[str]:
    """Sort the sides: first those where the name is nearest to its own node, then by the edges crossed."""
    edge_vectors = points[linked[node]] - points[node]
    edge_lengths = np.hypot(*edge_vectors.T)

    def drawbacks(side: str) -> tuple[bool, int]:
        direction = SIDES[side]
        nearest_node = np.hypot(*(points - centres[side]).T).argmin()
        crosses = edge_vectors @ direction > _CROSSING_COSINE * np.hypot(*direction) * edge_lengths
        return nearest_node != node, crosses.sum()

    return sorted(SIDES, key=drawbacks)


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
