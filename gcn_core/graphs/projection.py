"""Project wide vectors to few columns, in ways that keep successive pictures comparable."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.linalg import orthogonal_procrustes

from gcn_core.graphs.graph import Array


def random_projection(features: sp.csr_array | Array, width: int) -> Array:
    """Apply a fixed random projection. It keeps lengths and angles on average, and commutes with Â.

    Parameters
    ----------
    features : dense or sparse matrix, shape (n, f)
    width : int
        The number of columns of the result.

    Returns
    -------
    ndarray, shape (n, width)

    Examples
    --------
    >>> projected = random_projection(np.array([[3, 4]]), width=2000)
    >>> print(projected.shape, np.linalg.norm(projected).round())
    (1, 2000) 5.0
    """
    projection = np.random.default_rng(0).normal(0, width**-0.5, size=(features.shape[1], width))
    return features @ projection.astype(np.result_type(features.dtype, np.float32))


def printable_features(features: sp.csr_array, widest: int) -> Array:
    """Return features that are narrow enough to print.

    Parameters
    ----------
    features : scipy.sparse.csr_array, shape (n, f)
    widest : int
        Features of more columns than this are mixed into two, with small whole numbers as factors.

    Returns
    -------
    ndarray, shape (n, f) or (n, 2)

    Examples
    --------
    >>> identity = sp.eye_array(5, format="csr")
    >>> printable_features(identity, widest=6).shape, printable_features(identity, widest=3).shape
    ((5, 5), (5, 2))
    """
    if features.shape[1] <= widest:
        return features.toarray()
    mixing = np.random.default_rng(1).integers(-3, 4, size=(features.shape[1], 2))
    # With a row of zeros here, a node that has only that feature would have nothing to send.
    mixing[~mixing.any(axis=1)] = 1
    return features @ mixing.astype(float)


def principal_axes(rows: Array, count: int = 2) -> Array:
    """Return the directions in which the rows spread most about the origin.

    Parameters
    ----------
    rows : ndarray, shape (n, f)
        They are not centred here.
    count : int
        The number of directions.

    Returns
    -------
    ndarray, shape (f, count)
        The columns are unit vectors whose largest entry is positive. Any after the first f are 0.

    Examples
    --------
    >>> principal_axes(np.array([[3, 4], [-6, -8]]), count=1).ravel()
    array([0.6, 0.8])
    """
    _, vectors = np.linalg.eigh(rows.T @ rows)
    largest_first = vectors[:, ::-1]
    axes = largest_first[:, :count]
    n_found = axes.shape[1]
    largest_entries = axes[abs(axes).argmax(axis=0), np.arange(n_found)]
    axes = axes * np.sign(largest_entries)
    return np.pad(axes, ((0, 0), (0, count - n_found)))


def aligned_pca(h: Array, previous: Array | None) -> Array:
    """Project H on its own two principal components, turned or mirrored to match the previous picture.

    Parameters
    ----------
    h : ndarray, shape (n, f)
    previous : ndarray of shape (n, 2), or None
        The previous picture of the same nodes, if there is one.

    Returns
    -------
    ndarray, shape (n, 2)
        The points are centred, but never rescaled.

    Examples
    --------
    >>> h = np.array([[0, 0, 0], [0, 6, 8]])
    >>> aligned_pca(h, previous=None)[:, 0]
    array([-5.,  5.])
    >>> aligned_pca(h, previous=np.array([[1, 0], [-1, 0]]))[:, 0]
    array([ 5., -5.])
    """
    centred = h - h.mean(axis=0)
    points = centred @ principal_axes(centred)
    if previous is None:
        return points
    rotation, _ = orthogonal_procrustes(points, previous)
    return points @ rotation


def shared_projection(layers: Sequence[Array], show_ray: bool) -> list[Array]:
    """Project layers that live in one space to two dimensions, all with the same linear map.

    The axes are the principal ones of some early layers and the last.

    Parameters
    ----------
    layers : sequence of ndarray, each of shape (n, f)
    show_ray : bool
        If true, the first axis is instead the last layer's main direction, and the points are not centred. A
        limit along a ray through the origin is then seen from the side.

    Returns
    -------
    list of ndarray, each of shape (n, 2)

    Examples
    --------
    >>> layers = [np.array([[5, 0], [0, 5]]), np.array([[3, 4], [6, 8]])]
    >>> [points[:, 0] for points in shared_projection(layers, show_ray=True)]
    [array([3., 4.]), array([ 5., 10.])]
    """
    last = len(layers) - 1
    sampled_indices = sorted({min(k, last) for k in (1, 2, 4, 8, last)})
    sampled = [layers[k] for k in sampled_indices]
    deviations = np.concatenate([h - h.mean(axis=0) for h in sampled])
    if not show_ray:
        axes = principal_axes(deviations)
        centre = sampled[0].mean(axis=0)
        return [(h - centre) @ axes for h in layers]

    ray = principal_axes(layers[-1], count=1)
    across = principal_axes(deviations - deviations @ ray @ ray.T, count=1)
    across = across - ray @ (ray.T @ across)
    axes = np.hstack([ray, across])
    return [h @ axes for h in layers]
