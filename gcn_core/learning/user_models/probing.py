"""Gather the evidence about a user's model by running it a few times, and leave it as it was."""

import copy
import math
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.learning.diagnosis.evidence import Embedding, Evidence, LayerMeasures, NodeSample, Randomness
from gcn_core.learning.user_models.calling import Forward, class_scores
from gcn_core.learning.user_models.inputs import device_of, input_for
from gcn_core.learning.user_models.preserving import preserved
from gcn_core.learning.user_models.random_streams import RandomStream
from gcn_core.learning.user_models.recording import Layer, Recording, record_layers
from gcn_core.learning.user_models.weights import (
    has_taken_steps,
    leaves_of,
    stores_node_rows,
    unregistered_weights,
    watching_plain_weights,
)

#: Scores are the same if they differ by less than this share of how much they vary between the nodes. Sums
#: over edges in another order, as on a GPU, differ by less.
_SAME = 1e-4


def gradients_allowed() -> AbstractContextManager[Any]:
    """Return a context that undoes any ``torch.no_grad`` or ``torch.inference_mode`` of the caller."""
    return torch.inference_mode(False)


class Probe:
    """Runs one model on one graph. No run changes the model, the data or the global random state.

    Parameters
    ----------
    model, forward
        The model, and how to call it.
    data
        What it is called with.
    graph
        The same graph, with any labels and their complete split. It need not have the features.

    Attributes
    ----------
    outputs
        After `gather`, each layer's output in evaluation mode, by name.
    """

    def __init__(self, model: nn.Module, forward: Forward, data: Data, graph: Graph) -> None:
        self._model = model
        self._users_forward = forward
        self._graph = graph
        self._sample = NodeSample(graph)
        self._device = device_of(model)
        self._data = input_for(model, data, graph.n_nodes)
        self.outputs: dict[str, Tensor] = {}

    def gather(self) -> Evidence:
        """Run the model, and return all that was measured."""
        with self._running(training=True), watching_plain_weights(self._model, self._data):
            training = self._record(self._data, training=True)
            leaves = leaves_of(training.scores)
            layers = self._measure_backward_pass(training, leaves)
            unregistered = unregistered_weights(self._model, leaves)
        embedding = self._embedding(training)
        training_scores = training.scores.detach()
        del training  # A recording holds each layer's input too.

        with self._running(training=False) as stream:
            evaluation = self._record(self._data)
            # The pass in training mode has served as a second one if it gave the same without any chance.
            gave_the_same = _are_the_same(evaluation.scores, training_scores)
            is_repeated = gave_the_same and not stream.has_been_drawn_from()
            randomness = None if is_repeated else self._compare_with_second_pass(evaluation)
        self.outputs = _outputs_by_name(evaluation)
        aggregates = any(layer.aggregates for layer in evaluation.layers)
        scores = evaluation.scores
        del evaluation

        return Evidence(
            self._graph,
            features=self._features(),
            layers=[self._sharing_output(layer) for layer in layers],
            embedding=Embedding(embedding, self._embedding_without_features),
            scores=_to_array(scores),
            training_scores=_to_array(training_scores),
            has_taken_steps=has_taken_steps(self._model),
            ignores_edges=self._ignores_edges(scores, aggregates),
            unregistered=unregistered,
            randomness=randomness,
        )

    @contextmanager
    def _running(self, training: bool) -> Iterator[RandomStream]:
        """Set the mode, and start from the same random numbers as every other run does.

        Training mode is needed because batch normalisation has no statistics for evaluation before training.
        """
        stream = RandomStream(0, self._device)
        with torch.set_grad_enabled(training), preserved(self._model), stream.use(advance=False):
            self._model.train(training)
            yield stream

    def _forward(self, model: nn.Module, data: Data) -> Tensor:
        return class_scores(self._users_forward(model, data), self._graph.n_nodes, len(self._graph.classes))

    def _record(self, data: Data, training: bool = False) -> Recording:
        """Record a pass. Dropout is off in training mode, because its noise would hide a collapse."""
        return record_layers(self._model, self._forward, copy.copy(data), skip_dropout=training)

    def _scores(self, data: Data) -> Tensor:
        return self._forward(self._model, copy.copy(data))

    def _compare_with_second_pass(self, first: Recording) -> Randomness | None:
        """Return where and how far two passes differ, or None if they do not."""
        scores = self._scores(self._data)
        if _are_the_same(first.scores, scores):
            return None
        difference = float((first.scores - scores).nan_to_num().abs().max())
        for one, other in zip(first.layers, self._record(self._data).layers, strict=False):
            if not _are_the_same(one.output, other.output):
                return Randomness(one.name, difference)
        return Randomness(first.layers[-1].name, difference, is_after_layer=True)

    def _ignores_edges(self, scores: Tensor, aggregates: bool) -> bool:
        """Return whether the scores differ between the nodes, and yet owe nothing to the edges.

        A model may have stored the graph, and then needs no edges as an argument. So it must also be seen
        that a node's scores depend on its own features, and on no others.
        """
        if not _variation(scores) > _SAME * float(scores.abs().max()):
            return False
        if not self._graph.n_edges:
            return True
        if not self._is_same_without_edges(scores):
            return False
        with preserved(self._model), torch.no_grad():
            # A residual gate that starts at 0 hides its layer, but only until the first step.
            for weight in self._model.parameters():
                if not nn.parameter.is_lazy(weight) and not weight.any():
                    weight.data.fill_(0.1)
            if not self._is_same_without_edges(self._try_scores(self._data)):
                return False
        if aggregates:
            return self._reads_only_own_features(scores)
        # Stored rows may be features that were aggregated beforehand.
        return not stores_node_rows(self._model, self._graph.n_nodes)

    def _reads_only_own_features(self, scores: Tensor) -> bool:
        """Give every second node the features of the node before it, and see whose scores change."""
        if self._data.x is None:
            return False
        changed = copy.copy(self._data)
        changed.x = self._data.x.index_select(0, torch.arange(len(scores), device=self._device) // 2 * 2)
        changed_scores = self._try_scores(changed)
        if changed_scores is None or _are_the_same(scores, changed_scores):
            return False
        return _are_the_same(scores[::2], changed_scores[::2])

    def _is_same_without_edges(self, scores: Tensor | None) -> bool:
        without_edges = self._try_scores(_with_only_loops(self._data))
        return scores is not None and without_edges is not None and _are_the_same(scores, without_edges)

    def _try_scores(self, data: Data) -> Tensor | None:
        """Return the scores on a changed graph, or None if the model cannot run on it."""
        with self._running(training=False), suppress(Exception):
            return self._scores(data)
        return None

    def _measure_backward_pass(self, recording: Recording, leaves: list[Tensor]) -> list[LayerMeasures]:
        """Take the gradient of the loss, without touching any ``.grad``, and measure the main layers."""
        gradients: dict[Tensor, Tensor] = {}
        if leaves:
            found = torch.autograd.grad(self._loss(recording.scores), leaves, materialize_grads=True)
            gradients = dict(zip(leaves, found, strict=True))
        return [self._measure(layer, gradients) for layer in recording.main_layers or recording.layers]

    def _loss(self, scores: Tensor) -> Tensor:
        """Return the cross-entropy on the training nodes. Without fitting labels, any classes will do."""
        graph = self._graph
        if scores.shape[1] == 1:
            scores = torch.cat([torch.zeros_like(scores), scores], dim=1)
        if (
            graph.labels is None
            or len(graph.classes) > scores.shape[1]
            or Role.TRAIN not in np.asarray(graph.split)
        ):
            return nn.functional.cross_entropy(
                scores, torch.randint_like(scores[:, 0], scores.shape[1]).long()
            )
        nodes = np.flatnonzero((graph.split == Role.TRAIN) & (graph.labels >= 0))
        return nn.functional.cross_entropy(
            scores[nodes], torch.tensor(graph.labels[nodes], device=scores.device)
        )

    def _measure(self, layer: Layer, gradients: Mapping[Tensor, Tensor]) -> LayerMeasures:
        weights = [] if layer.module is None else [w for w in layer.module.parameters() if w.requires_grad]
        norms = [float(gradients[w].double().norm()) for w in weights if w in gradients and w.ndim > 1]
        return LayerMeasures(
            layer.name,
            _to_array(layer.output),
            self._sample,
            hops=layer.hops,
            is_trainable=bool(weights),
            gradient=layer.gradient,
            weight_gradient=math.hypot(*norms) if norms else None,
            dead_inputs=np.zeros(0, bool) if layer.input is None else _zero_columns(layer.input),
        )

    def _sharing_output(self, layer: LayerMeasures) -> LayerMeasures:
        """Keep only one copy of a layer's output if it is the same in both modes, as most are."""
        if layer.name not in self.outputs:
            return layer
        output = _to_array(self.outputs[layer.name].flatten(1))
        return replace(layer, output=output) if np.array_equal(output, layer.output) else layer

    def _embedding(self, recording: Recording) -> Array:
        """Return the sampled rows of the last layer's output if it aggregates, and otherwise of its input."""
        last = (recording.main_layers or recording.layers)[-1]
        is_output_usable = last.aggregates and last.output.shape[1] > 2
        rows = last.output if is_output_usable or last.input is None else last.input
        return _to_array(rows[self._sample.nodes])

    def _embedding_without_features(self) -> Array | None:
        if self._data.x is None:
            return None
        data = copy.copy(self._data)
        data.x = torch.zeros_like(data.x)
        with self._running(training=True), torch.no_grad(), suppress(Exception):
            return np.nan_to_num(self._embedding(self._record(data, training=True)))
        return None

    def _features(self) -> Any:
        x = self._data.x
        if x is None or not x.is_floating_point():  # Whole numbers are the indices of an embedding.
            return None
        return _to_array(x.to_dense().reshape(len(x), -1))


def _outputs_by_name(recording: Recording) -> dict[str, Tensor]:
    """Return the outputs of the modules, or of the bare aggregations if no module is called."""
    modules = [layer for layer in recording.layers if layer.module is not None]
    return {layer.name: layer.output.view(layer.shape) for layer in modules or recording.layers}


def _with_only_loops(data: Data) -> Data:
    """Return the graph with only a loop at each node. Some code fails if there is no edge at all."""
    changed = copy.copy(data)
    n = data.num_nodes
    if data.edge_index is not None:
        for key in set(data.keys()) & {"edge_weight", "edge_attr", "edge_type"}:
            changed[key] = data[key][:1].repeat_interleave(n, dim=0)
        changed.edge_index = torch.arange(n, device=data.edge_index.device).repeat(2, 1)
    return changed


def _zero_columns(rows: Tensor) -> Array:
    return ((rows.amax(dim=0) == 0) & (rows.amin(dim=0) == 0)).cpu().numpy()


def _variation(values: Tensor) -> float:
    """Return the largest difference between two nodes in any column."""
    finite = values.nan_to_num(0, 0, 0)
    return float((finite.amax(dim=0) - finite.amin(dim=0)).max())


def _are_the_same(one: Tensor, other: Tensor) -> bool:
    if one.shape != other.shape:
        return False
    return torch.allclose(one, other, rtol=1e-6, atol=_SAME * _variation(one), equal_nan=True)


def _to_array(tensor: Tensor) -> Array:
    tensor = tensor.detach().cpu()
    return (tensor if tensor.dtype == torch.float64 else tensor.float()).numpy()
