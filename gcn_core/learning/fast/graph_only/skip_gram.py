"""Skip-gram with negative sampling: embeddings whose dot products are high for nodes that share a walk.

For each node u of a walk, and each node v up to `WINDOW` steps before or after it, the loss is::

    −log σ(z_u · c_v) − meanₙ log σ(−z_u · c_n)

where n runs over random nodes, the negative samples. As in word2vec, a node has an embedding z, and a second
vector c for when it is the context of another. All nodes of one walk share their negative samples, so that
all the dot products of a walk are one small product of matrices.
"""

import torch
from torch import Tensor

from gcn_core.learning.fast.graph_only.walks import ENDED

#: Two nodes of a walk form a pair if they are at most this many steps apart.
WINDOW = 10
#: So many walks are handled at once, which keeps their embeddings within the processor's cache.
_WALKS_PER_CHUNK = 128


def skip_gram_gradient(vectors: Tensor, walks: Tensor, negatives: Tensor) -> Tensor:
    """Return the gradient of the loss, summed over the walks.

    ``vectors`` holds z and c, and has the shape (2, nodes, width), as the result does. ``walks`` has the
    shape (walks, length), and ``negatives`` (walks, samples).
    """
    length = walks.shape[1]
    positions = torch.arange(length)
    distances = (positions[:, None] - positions).abs()
    is_in_window = ((distances > 0) & (distances <= WINDOW)).float()

    gradient = torch.zeros_like(vectors)
    for chunk in torch.cat([walks, negatives], dim=1).split(_WALKS_PER_CHUNK):
        is_pair = is_in_window
        if (chunk == ENDED).any():
            is_node = chunk[:, :length] != ENDED
            is_pair = is_in_window * is_node[:, :, None] * is_node[:, None, :]
        negative_weight = is_pair.sum(dim=-1, keepdim=True) / negatives.shape[1]

        contexts = chunk.clamp(min=0)
        centres = contexts[:, :length].ravel()
        z = vectors[0].index_select(0, centres).unflatten(0, (-1, length))  # (walks, length, width)
        c = vectors[1].index_select(0, contexts.ravel()).unflatten(0, chunk.shape)
        # These become the derivatives of the loss by the dot products, (walks, length, length + samples).
        slopes = z.bmm(c.mT).sigmoid_()
        slopes[..., :length].sub_(1).mul_(is_pair)
        slopes[..., length:].mul_(negative_weight)
        gradient[0].index_add_(0, centres, slopes.bmm(c).flatten(0, 1))
        gradient[1].index_add_(0, contexts.ravel(), slopes.mT.bmm(z).flatten(0, 1))
    return gradient
