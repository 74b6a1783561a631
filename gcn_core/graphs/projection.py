"""From wide vectors to few columns, in ways that keep successive pictures comparable."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.linalg import orthogonal_procrustes

from gcn_core.graphs.graph import Array


def random_projection(features: sp.csr_array | Array, width: int) -> Array:
    """A fixed random projection. It keeps lengths and angles on average, and commutes with Â."""
    return features @ np.random.default_rng(0).normal(0, width**-0.5, (features.shape[1], width))


def printable_features(features: sp.csr_array, widest: int) -> Array:
    """Features narrow enough to print: as they are, or mixed into two columns."""
    if features.shape[1] <= widest:
        return features.toarray()
    mixing = np.random.default_rng(1).integers(-3, 4, (features.shape[1], 2))
    mixing[~mixing.any(axis=1)] = 1  # or a node with just that feature would have nothing to send
    return features @ mixing.astype(float)


def principal_axes(rows: Array, count: int = 2) -> Array:
    """The directions of most spread about the origin, as columns. Missing ones are 0."""
    axes = np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :count]
    axes = axes * np.sign(axes[abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1])))


def aligned_pca(h: Array, previous: Array | None) -> Array:
    """H's own two principal components, turned to match the previous picture. Never rescaled."""
    centred = h - h.mean(axis=0)
    points = centred @ principal_axes(centred)
    return points if previous is None else points @ orthogonal_procrustes(points, previous)[0]


def shared_projection(layers: Sequence[Array], show_ray: bool) -> list[Array]:
    """One linear map to 2-D for layers that live in one space.

    The axes are the principal ones of some early layers and the last. With ``show_ray`` the first axis is
    instead the last layer's main direction, so that a limit along a ray is seen from the side.
    """
    chosen = [layers[k] for k in sorted({min(k, len(layers) - 1) for k in (1, 2, 4, 8, len(layers))})]
    spread = np.concatenate([h - h.mean(axis=0) for h in chosen])
    if not show_ray:
        axes, centre = principal_axes(spread), chosen[0].mean(axis=0)
        return [(h - centre) @ axes for h in layers]
    ray = principal_axes(layers[-1], 1)
    across = principal_axes(spread - spread @ ray @ ray.T, 1)
    axes = np.hstack([ray, across - ray @ (ray.T @ across)])
    return [h @ axes for h in layers]
