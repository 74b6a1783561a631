"""Training, one step at a time, of one seed or of many side by side.

`Trainer` fills in the loop of ``loop.py``, which is that of ``reference.py``::

    evaluate()                            # step 0 of the curves
    while not done:
        gradients = compute_gradients()   # the forward and backward passes, with dropout
        optimiser.step(gradients)
        evaluate()                        # without dropout; it feeds the curves and early stopping
    finish()                              # restore the kept weights, and score the test items

Every tensor has a leading axis of seeds. The seeds share nothing but the graph, so the gradient of the sum of
their losses gives each its own gradient. These are all that you need to know of the other modules:

``task``
    Holds the *items* to classify (nodes, pairs of nodes or molecules), with their split, loss and metric.
``field``
    A `ReceptiveField` holds the features and Â on the device, as far as they are needed to score some items.
``network``
    Holds the parameters. ``network(field)`` is the forward pass, and ``task.scores`` turns its outputs into
    class scores of shape (seeds, items, classes).
``history``
    Turns each step's scores into curves of the loss and the metric.
``early_stopping``
    Decides when each seed stops, and which of its weights are kept.
``manual_backward``
    Stands in for the network and autograd if the model is a plain GCN. It is faster, with the same results.
    SGC has a stand-in too, which computes Â^K X once.
``mini_batches``
    With a fan-out, it gives each step the field of a few training nodes and their sampled neighbours.
    Evaluation still uses all neighbours.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.learning.fast.adam import Adam
from gcn_core.learning.fast.graph_only.label_propagation import LabelPropagationTrainer
from gcn_core.learning.fast.graph_only.node2vec import Node2VecTrainer
from gcn_core.learning.fast.graph_only.trainer import GraphOnlyTrainer
from gcn_core.learning.fast.loop import TrainingLoop
from gcn_core.learning.fast.manual_backward import ManualBackward, supports_manual_backward
from gcn_core.learning.fast.mini_batches import MiniBatches
from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.precomputed import PrecomputedFeatures
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField, first_rows
from gcn_core.learning.fast.stopping import EarlyStopping
from gcn_core.learning.fast.supervisor import Supervisor
from gcn_core.learning.footprint import forward_bytes, precomputes_features, training_bytes
from gcn_core.learning.hardware import CPU, DeviceChoice, GpuFailed, choose_device, explain_out_of_memory
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task, as_task
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import worker_slot
from gcn_core.text.translation import _

_NO_ITEMS = np.arange(0)
#: Makes a trainer from the arguments of `TrainingLoop`.
TrainerFactory = Callable[..., TrainingLoop]
_GRAPH_ONLY_TRAINERS: dict[str, type[GraphOnlyTrainer]] = {
    "label-propagation": LabelPropagationTrainer,
    "node2vec": Node2VecTrainer,
}


class Trainer(TrainingLoop):
    """Trains one of our models from several seeds. `TrainingLoop` has the parameters and the loop.

    A graph in place of the task stands for classifying its nodes. A trainer knows nothing of the memory
    budget or of a GPU that fails. `Supervisor` handles those. ``reinitialise`` takes the initial weights of
    each graph layer between the first and the last, and returns those to start from instead.
    """

    _early_stopping: EarlyStopping

    def __init__(
        self,
        task: Graph | Task,
        setup: Setup,
        seeds: Sequence[int],
        device: str | torch.device = "cpu",
        curves: bool = True,
        reinitialise: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        task = as_task(task)
        setup = setup.resolved().lengthened(len(task.items(Role.TRAIN)))
        super().__init__(task, setup, seeds, device, curves)
        self.problem = Problem.from_task(task, setup)

        # Put the graph on the device. Without noise, training and evaluation make the same forward pass,
        # so the pass that evaluates one step can also serve as the forward pass of the next.
        is_noisy = bool(setup.dropout) or setup.effective_remedy.drops_edges
        self._reuses_forward_pass = self._evaluates_every_step and not (is_noisy or setup.fan_out)
        precomputes = precomputes_features(task, setup)
        if not precomputes:
            self._evaluation_field = self._build_field(self._evaluated_items, loss_items=self._train_items)
            self._training_field = self._evaluation_field
        self._mini_batches: MiniBatches | None = None
        if setup.fan_out:
            [seed] = self.seeds  # Each seed samples a graph of its own, so they cannot train side by side.
            self._mini_batches = MiniBatches(self.problem, seed, self.device)
        elif is_noisy:
            self._training_field = self._build_field(self._train_items, loss_items=self._train_items)

        self.network = _build_network(task, setup, self.seeds, self.device)
        if reinitialise is not None:
            for w in self.network.layers[1:-1]:
                weight = w["weight"].detach()
                weight.copy_(reinitialise(weight))
        groups = self.network.parameter_groups()
        self._optimiser = Adam(groups, setup.learning_rate)
        self._early_stopping = EarlyStopping(self._stopping_rule, groups)
        self._manual_backward: ManualBackward | PrecomputedFeatures | None = None
        if precomputes:
            with self._timed_computation():
                self._manual_backward = PrecomputedFeatures(
                    self.network, self.problem, self._evaluated_items, self._train_labels
                )
        elif supports_manual_backward(setup, task):
            self._manual_backward = ManualBackward(
                self.network, self._evaluation_field, self._train_labels, task.n_outputs
            )

        #: The outputs of the latest evaluation, with their autograd graph, if the next step can reuse them.
        self._reusable_outputs: Tensor | None = None
        #: Each parameter's gradient in the latest step.
        self._gradients: dict[Tensor, Tensor] = {}
        with self._timed_computation():
            self._evaluate()

    def _update_weights(self) -> None:
        self._gradients = self._compute_gradients()
        self._optimiser.step(self._gradients, self._step_tensor)

    def _compute_gradients(self) -> dict[Tensor, Tensor]:
        """Return each parameter's gradient of the training loss."""
        if self._mini_batches is not None:
            field, labels = next(self._mini_batches)
            scores = self.network(field, training=True)
            return self._gradients_of(self.task.losses(scores.transpose(1, 2), labels).mean())
        if self._manual_backward is not None:
            if not self._reuses_forward_pass:
                self._manual_backward.forward()
            return self._manual_backward.backward()

        outputs = self._reusable_outputs
        if outputs is None:
            outputs = self.network(self._training_field, training=True)
        scores = self.task.scores(outputs, self._train_items, step=self.steps)
        return self._gradients_of(self._training_loss(scores))

    def _gradients_of(self, loss: Tensor) -> dict[Tensor, Tensor]:
        parameters = list(self.network.parameters.values())
        # A parameter that the layer does not use gets a gradient of 0.
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
        return dict(zip(parameters, gradients, strict=True))

    def _training_loss(self, scores: Tensor) -> Tensor:
        """Return the mean loss of the training items, summed over the seeds."""
        n_train = self._train_labels.shape[1]
        train_scores = first_rows(scores, n_train).transpose(1, 2)
        return self.task.losses(train_scores, self._train_labels).sum() / n_train

    def _score_evaluated_items(self) -> Tensor:
        if self._manual_backward is not None:
            return self._manual_backward.forward()
        with torch.set_grad_enabled(self._reuses_forward_pass):
            outputs = self.network(self._evaluation_field)
        if self._reuses_forward_pass:
            self._reusable_outputs = outputs
        return self.task.scores(outputs.detach(), self._evaluated_items)

    def _score(self, field: ReceptiveField, layer_outputs: list[Tensor] | None = None) -> Tensor:
        """Return the class scores (seeds, items, classes) of the field's items, without dropout."""
        outputs = self.network(field, layer_outputs=layer_outputs)
        return self.task.scores(outputs, field.items)

    def _score_with_kept_weights(self) -> Tensor:
        self._reusable_outputs = None
        self._early_stopping.restore_kept_weights()
        return self._score(self._all_items_field)

    def _copy_weights(self) -> list[dict[str, Array]]:
        weights = {name: _to_numpy(parameter) for name, parameter in self.network.parameters.items()}
        return [{name: values[i].copy() for name, values in weights.items()} for i in range(len(self.seeds))]

    # The next three methods let the Train page look inside the model of the first seed.

    @torch.no_grad()
    def current_outputs(self) -> tuple[list[Array], Array]:
        """Return every graph layer's output (nodes, width), and the scores (items, classes) of all items."""
        outputs: list[Tensor] = []
        scores = self._score(self._all_items_field, layer_outputs=outputs)
        return [_to_numpy(h[0]) for h in outputs], _to_numpy(scores[0])

    def classifier_weights(self) -> Array:
        """Return the weight matrix of the last layer, with its bias as one more row."""
        last = self.network.head or self.network.layers[-1]
        weight = _to_numpy(last["weight"][0])
        bias = _to_numpy(last["bias"][0]) if "bias" in last else 0
        return np.vstack([weight, np.resize(bias, weight.shape[1])])

    def gradient_norms(self) -> Array:
        """Return the norm of the latest gradient of each graph layer's W. Before step 1 they are NaN."""
        if not self._gradients:
            return np.full(len(self.network.layers), np.nan)
        gradients = [self._gradients[w["weight"]][0] for w in self.network.layers]
        return np.array([float(gradient.double().norm()) for gradient in gradients])

    @cached_property
    def _all_items_field(self) -> ReceptiveField:
        return self._build_field(np.arange(len(self.task.labels)), loss_items=_NO_ITEMS)

    def _build_field(self, items: Array, loss_items: Array) -> ReceptiveField:
        return ReceptiveField(self.problem, items, loss_items, len(self.seeds), self.device)


def build_trainer(
    task: Graph | Task, setup: Setup, seeds: Sequence[int], device: str | torch.device, curves: bool = True
) -> Trainer | GraphOnlyTrainer:
    """Return the trainer for any of our models. One without a network uses the CPU, whatever the device."""
    if setup.has_network:
        return Trainer(task, setup, seeds, device, curves)
    return _GRAPH_ONLY_TRAINERS[setup.model](as_task(task), setup, seeds, curves)


def train_seeds(
    task: Graph | Task,
    setup: Setup,
    seeds: Sequence[int],
    device: str | DeviceChoice = "auto",
    curves: bool = True,
    make_trainer: TrainerFactory = build_trainer,
) -> Iterator[list[Run]]:
    """Train the seeds in batches, within the memory budget. The parameters are those of `TrainingLoop`.

    If the GPU fails, its batch and all later ones are trained on the CPU, in batches that suit the CPU.

    Yields
    ------
    list of Run
        After every step, the runs that have just ended. The list is usually empty.
    """
    task = as_task(task)
    setup = setup.resolved()
    choice = choose_device(device, [setup])
    start = 0
    while start < len(seeds):
        # After a failure, the choice names the CPU and the loop starts again from the same seed.
        with suppress(GpuFailed):
            with choice.guard():
                batch_size = choice.seeds_per_batch(task.graph, setup)
            batch = seeds[start : start + batch_size]
            yield from _train_batch(task, setup, batch, choice, curves, make_trainer)
            start += len(batch)


def _train_batch(
    task: Task,
    setup: Setup,
    seeds: Sequence[int],
    choice: DeviceChoice,
    curves: bool,
    make_trainer: TrainerFactory,
) -> Iterator[list[Run]]:
    supervisor = Supervisor(
        build=lambda: [make_trainer(task, setup, seeds, choice.device, curves)],
        bytes_needed=lambda: training_bytes(task, [setup], len(seeds), choice.on_gpu),
        choice=choice,
        retries_on_cpu=False,
    )
    with supervisor:
        while not supervisor.done:
            supervisor.step()
            yield []
        runs = supervisor.read_runs(lambda trainers: trainers[0].finish())
    # The reservation must have ended by now, because the caller may need another to look into these runs.
    yield runs


@explain_out_of_memory()
def layer_outputs(task: Graph | Task, run: Run) -> list[Array]:
    """Return every graph layer's output (nodes, width) under a finished run's weights, on the CPU."""
    task = as_task(task)
    with Reservation(forward_bytes(task, run.setup)), worker_slot(), torch.no_grad():
        network = restore_network(task, run)
        problem = Problem.from_task(task, run.setup)
        field = ReceptiveField(problem, np.arange(len(task.labels)), _NO_ITEMS, seeds=1, device=CPU)
        outputs: list[Tensor] = []
        network(field, layer_outputs=outputs)
        return [_to_numpy(h[0]) for h in outputs]


@torch.no_grad()
def restore_network(task: Task, run: Run) -> Network:
    """Return a run's network on the CPU. If the run has no weights, it has its seed's first ones."""
    if not run.setup.has_network:
        title = _(run.setup.architecture.title)
        raise ExplorerError(
            _("{model} has no layers to look into. Choose a model such as the GCN.", model=title)
        )
    network = _build_network(task, run.setup, [run.seed], CPU)
    for name, values in run.weights.items():
        network.parameters[name].copy_(torch.tensor(values))
    return network


def _build_network(task: Task, setup: Setup, seeds: Sequence[int], device: torch.device) -> Network:
    n_features = task.graph.inputs.shape[1]
    return Network(setup, n_features, task.n_outputs, Randomness(seeds, device))


def _to_numpy(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()
