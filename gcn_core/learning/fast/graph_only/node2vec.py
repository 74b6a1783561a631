"""Node2Vec (Grover and Leskovec 2016): random walks, skip-gram on them, and then a linear classifier.

Each step draws new walks and takes one step of Adam on the embeddings, which never see a label. Whenever
scores are asked for, a logistic regression is fitted anew to the training nodes' embeddings, scaled to length
1. So the result after a step does not depend on whether the earlier steps were evaluated.
"""

import math
from collections.abc import Iterator

import numpy as np
import torch

from gcn_core.graphs.graph import Array
from gcn_core.learning.fast.adam import Adam, ParameterGroup
from gcn_core.learning.fast.graph_only.logistic_regression import fit_logistic_regression
from gcn_core.learning.fast.graph_only.skip_gram import skip_gram_gradient
from gcn_core.learning.fast.graph_only.trainer import GraphOnlyTrainer
from gcn_core.learning.fast.graph_only.walks import Walker
from gcn_core.maths.operators import inverse_power

#: The number of nodes in a walk.
WALK_LENGTH = 20
#: In so many steps, one walk starts from every node. On a small graph there are more.
STEPS_PER_EPOCH = 10
_MIN_WALKS_PER_STEP = 64
_NEGATIVES_PER_WALK = 12
#: As in word2vec, a node is drawn as a negative sample in proportion to this power of its degree.
_NEGATIVE_POWER = 0.75
_INITIAL_SCALE = 0.1
_ALL_NODES = slice(None)


class Node2VecTrainer(GraphOnlyTrainer):
    """Trains Node2Vec. A node without edges is on no walk, and keeps an embedding of 0."""

    def _prepare(self, seed: int) -> None:
        adjacency = self.task.graph.adjacency
        # Like torch, this takes a negative seed for the unsigned one with the same bits.
        self._rng = np.random.default_rng(seed % 2**64)
        self._walker = Walker(adjacency, self.setup.p, self.setup.q)
        self._degrees = self._walker.out_degrees + np.diff(adjacency.indptr)
        self._batches = self._draw_batches()

        # As in word2vec, the embeddings start small and the context vectors at 0.
        embedding = self._rng.standard_normal((len(self._degrees), self.setup.hidden), dtype=np.float32)
        embedding[self._degrees == 0] = 0
        self._vectors = torch.from_numpy(np.stack([_INITIAL_SCALE * embedding, np.zeros_like(embedding)]))
        self._optimiser = Adam([ParameterGroup([self._vectors], weight_decay=0)], self.setup.learning_rate)
        #: The weights and biases that have been fitted to the present embedding, if any.
        self._classifier: tuple[Array, Array] | None = None

    def _draw_batches(self) -> Iterator[tuple[Array, Array]]:
        """Yield the walks of each step with their negative samples. A graph without edges has none."""
        starts = np.flatnonzero(self._walker.out_degrees)
        if not len(starts):
            return
        starts = np.tile(starts, math.ceil(_MIN_WALKS_PER_STEP * STEPS_PER_EPOCH / len(starts)))
        weights = self._degrees**_NEGATIVE_POWER
        while True:
            walks = self._walker.walks(self._rng.permutation(starts), WALK_LENGTH, self._rng)
            shape = (len(walks), _NEGATIVES_PER_WALK)
            # Counting each node's draws and shuffling them is faster than drawing one node at a time.
            counts = self._rng.multinomial(math.prod(shape), weights / weights.sum())
            negatives = self._rng.permutation(np.repeat(np.arange(len(counts)), counts)).reshape(shape)
            yield from zip(
                np.array_split(walks, STEPS_PER_EPOCH),
                np.array_split(negatives, STEPS_PER_EPOCH),
                strict=True,
            )

    def _update_weights(self) -> None:
        batch = next(self._batches, None)
        if batch is None:
            return
        gradient = skip_gram_gradient(self._vectors, *map(torch.from_numpy, batch))
        self._optimiser.step({self._vectors: gradient}, self._step_tensor)
        self._classifier = None

    def _copy_weights(self) -> list[dict[str, Array]]:
        weight, bias = self._fitted_classifier()
        return [{"embedding": self.embeddings(), "classifier.weight": weight, "classifier.bias": bias}]

    def embeddings(self, nodes: Array | slice = _ALL_NODES) -> Array:
        """Return the embeddings (nodes, width) as the classifier reads them, scaled to length 1."""
        rows = self._vectors[0].numpy()[nodes]
        return rows * inverse_power(np.vecdot(rows, rows), 0.5)[:, None]

    def current_scores(self, nodes: Array | slice = _ALL_NODES) -> Array:
        """Return the scores (nodes, classes) of a classifier that is fitted to the present embeddings."""
        weight, bias = self._fitted_classifier()
        return self.embeddings(nodes) @ weight + bias

    def _fitted_classifier(self) -> tuple[Array, Array]:
        if self._classifier is None:
            rows = self.embeddings(self._train_items)
            labels = self.task.labels[self._train_items]
            self._classifier = fit_logistic_regression(rows, labels, self.task.n_outputs)
        return self._classifier
