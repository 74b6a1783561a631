"""What a deep stack did and why, in sentences that hold for this graph."""

import numpy as np

from gcn_core.graphs.graph import Graph
from gcn_core.maths.smoothing import Profile
from gcn_core.maths.spectrum import Limit
from gcn_core.text.notation import count, decimal

_SHAPES = {
    "sym": "rows become proportional to √degree: one direction, with different lengths",
    "row": "all rows become equal",
    "col": "rows become proportional to degree: one direction, with different lengths",
}
_ENDINGS = {
    "zero": "H is all zeros from layer {}, so nothing is drawn from there.",
    "overflow": "From layer {} the values are too large to measure, so nothing is drawn from there.",
    "underflow": "From layer {} the values are too small to measure, so nothing is drawn from there.",
}


def _share(fraction: float) -> str:
    return f"{decimal(100 * fraction, 2)}%" if fraction >= 1e-4 else decimal(fraction, 2)


def ending(profile: Profile) -> list[str]:
    return [_ENDINGS[profile.ended].format(profile.last + 1)] if profile.ended else []


def at_layer(profile: Profile, k: int) -> str:
    energy, norm = profile.curves["energy"], profile.curves["norm"]
    if np.isnan(energy[k]):
        text = "The energy is 0, to within rounding."
    else:
        text = f"The energy is {decimal(energy[k])}"
        text += f", which is {_share(energy[k] / energy[0])} of its start." if k and energy[0] > 0 else "."
    growth = norm[k] / norm[0]
    return text + f" H is {decimal(growth, 2)} times its first size." * (not 0.01 < growth < 100)


def prediction(graph: Graph, limit: Limit, norm: str, layers: int) -> str:
    """For pure propagation."""
    if not graph.n_edges:
        return "No edge joins two nodes, so nothing is mixed and nothing is smoothed."
    if graph.directed:
        return (
            "The theory is for undirected graphs, so no limit or rate is predicted. "
            "The energy ignores the arrows."
        )
    if limit.rate is None:
        return "The eigenvalues lie too close together for the solver, so no rate is predicted."
    sentences, radius, parts = [], limit.radius, len(limit.radii)
    if abs(radius - 1) > 1e-9:
        sentences.append(
            f"Values {'explode' if radius > 1 else 'vanish'}, by a factor of {decimal(radius, 4)} a layer."
        )
    swinging = limit.bipartite & (limit.radii > radius * (1 - 1e-9))
    if swinging.any():
        where = (
            "The graph is"
            if parts == 1
            else f"Of {parts:,} components, {swinging.sum():,} {'is' if swinging.sum() == 1 else 'are'}"
        )
        return " ".join(
            [
                *sentences,
                f"{where} bipartite without self-loops, so λ = 1: "
                "values there swap sides at every layer, and in general never settle.",
            ]
        )
    shape = _SHAPES.get(norm, "rows line up with the top eigenvector of Â")
    if parts == 1:
        sentences.append(f"In the limit {shape}.")
    elif norm in _SHAPES:
        sentences.append(f"Within each of the {parts:,} components, {shape}.")
    else:
        sentences.append(
            f"Of {parts:,} components, those with the largest eigenvalue outgrow the rest, and their {shape}."
        )
    if limit.rate < 1e-9:
        return " ".join([*sentences, "λ = 0: one layer is enough to get there."])
    relative = ", relative to that factor" * (abs(radius - 1) > 1e-9)
    share = _share(limit.rate**layers)
    sentences.append(
        f"The distance to it shrinks by λ = {limit.rate:.4f} a layer{relative}: "
        f"after {count(layers, 'layer')} the slowest part keeps {share}."
    )
    return " ".join(sentences)
