"""Where names go that are too long for their nodes."""

from collections.abc import Sequence

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.text.notation import display_width

NAME_SIZE = 13
#: A character's width and a line's height, with room for a talk's larger type.
_CHARACTER, _LINE = 7.6, 17
_SIDES = {"bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0), "top center": (0, 1)}
_SIDES |= {"bottom right": (1, -1), "bottom left": (-1, -1), "top right": (1, 1), "top left": (-1, 1)}


def choose_name_sides(
    points: Array,
    links: Array,
    diameter: float,
    names: Sequence[str],
    panel: tuple[float, float],
    first: int | None = None,
) -> list[str]:
    """For each node, a side on which its name covers no node and no name, and stays in the panel.

    It is empty where there is none, but the ``first`` may cover a node instead. The others choose after it
    in turn. All prefer a side that is nearer to no other node, and that none of their ``links`` leaves by.
    Lengths are pixels.
    """
    centres, halves, sides = points, np.full(points.shape, 0.42 * diameter), [""] * len(names)
    for node in sorted(range(len(names)), key=lambda node: node != first):
        half, out = (
            np.array([_CHARACTER * display_width(names[node]), _LINE]) / 2,
            points[links[node]] - points[node],
        )
        crossings = {
            side: (out @ way > 0.75 * np.hypot(*way) * np.hypot(*out.T)).sum() for side, way in _SIDES.items()
        }
        places = {side: points[node] + way * (half + 0.62 * diameter) for side, way in _SIDES.items()}
        misleads = {side: np.hypot(*(points - at).T).argmin() != node for side, at in places.items()}
        inside = [
            side
            for side in sorted(_SIDES, key=lambda side: (misleads[side], crossings[side]))
            if (places[side] >= half - 4).all() and (places[side] + half <= np.add(panel, 4)).all()
        ]
        free = [
            side for side in inside if not (abs(centres - places[side]) < halves + half).all(axis=1).any()
        ]
        if offered := free or inside * (node == first):
            sides[node] = offered[0]
            centres, halves = np.vstack([centres, places[offered[0]]]), np.vstack([halves, half])
    return sides
