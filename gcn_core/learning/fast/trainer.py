"""Full-batch training, one step at a time, of one seed or of many side by side.

`Trainer` runs the same loop as ``reference.py``::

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
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.learning.fast.adam import Adam
from gcn_core.learning.fast.history import History
from gcn_core.learning.fast.manual_backward import ManualBackward, supports_manual_backward
from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.stopping import EarlyStopping
from gcn_core.learning.fast.supervisor import Supervisor
from gcn_core.learning.footprint import forward_bytes, training_bytes
from gcn_core.learning.hardware import CPU, DeviceChoice, GpuFailed, explain_out_of_memory
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task, as_task
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import checkpoint, worker_slot
from gcn_core.text.translation import _

#: The number of steps between checks whether all seeds have ended. Each makes the CPU wait for a GPU.
_CHECK_INTERVAL = 10
_NO_ITEMS = np.arange(0)


class Trainer:
    """Trains one setup from several seeds. Call `step` until `done` is true, and then `finish`.

    A trainer knows nothing of the memory budget or of a GPU that fails. `Supervisor` handles those.

    Parameters
    ----------
    task
        What to learn. A graph stands for classifying its nodes.
    setup
        The model and the recipe.
    seeds
        One model is trained for each seed.
    device
        Where to train.
    curves
        Whether to evaluate after every step. A recipe that stops early does so in any case.
    """

    def __init__(
        self,
        task: Graph | Task,
        setup: Setup,
        seeds: Sequence[int],
        device: str | torch.device = "cpu",
        curves: bool = True,
    ) -> None:
        self.task = task = as_task(task)
        self.setup = setup = setup.resolved()
        self.seeds = list(seeds)
        self.device = torch.device(device)
        self.problem = Problem.from_task(task, setup)
        self.steps = 0
        self.seconds = 0.0
        self.done = False

        # Decide which items are evaluated. The training items always come first among them.
        train_items = task.items(Role.TRAIN)
        validation_items = task.items(Role.VALIDATION)
        stopping_rule = setup.stopping if len(validation_items) else "never"
        self._evaluates_every_step = curves or stopping_rule != "never"
        evaluated_items = train_items
        if self._evaluates_every_step:
            evaluated_items = np.concatenate([train_items, validation_items])
        labels = self._labels_of(evaluated_items)
        self._train_labels = labels[:, : len(train_items)]

        # Put the graph on the device. Without noise, training and evaluation make the same forward pass,
        # so the pass that evaluates one step can also serve as the forward pass of the next.
        is_noisy = bool(setup.dropout) or setup.effective_remedy.drops_edges or task.resamples_items
        self._reuses_forward_pass = self._evaluates_every_step and not is_noisy
        self._evaluation_field = self._build_field(evaluated_items, loss_items=train_items)
        self._training_field = self._evaluation_field
        if is_noisy:
            self._training_field = self._build_field(train_items, loss_items=train_items)

        self.network = _build_network(task, setup, self.seeds, self.device)
        groups = self.network.parameter_groups()
        self._optimiser = Adam(groups, setup.learning_rate)
        self._early_stopping = EarlyStopping(stopping_rule, groups)
        self._history = History(task, labels, len(train_items), setup.steps)
        self._manual_backward: ManualBackward | None = None
        if supports_manual_backward(setup, task):
            self._manual_backward = ManualBackward(
                self.network, self._evaluation_field, self._train_labels, task.n_outputs
            )

        #: A copy of `steps` on the device, which is how the optimiser and early stopping take it.
        self._step_tensor = torch.zeros(1, device=self.device)
        #: The loss from the latest evaluation, with its autograd graph, if the next step can reuse it.
        self._reusable_loss: Tensor | None = None
        #: Each parameter's gradient in the latest step.
        self._gradients: dict[Tensor, Tensor] = {}
        with self._timed_computation():
            self._evaluate()

    def step(self) -> None:
        """Take one step of Adam, and evaluate the result."""
        checkpoint(self.steps / self.setup.steps, _("Training: step {step}.", step=self.steps))
        with self._timed_computation():
            self.steps += 1
            self._step_tensor.fill_(self.steps)
            self.done = self.steps == self.setup.steps

            self._gradients = self._compute_gradients()
            self._optimiser.step(self._gradients, self._step_tensor)

            if self._evaluates_every_step or self.done:
                self._evaluate()
            if self._evaluates_every_step and self.steps % _CHECK_INTERVAL == 0:
                self.done |= self._all_seeds_have_ended()

    def _compute_gradients(self) -> dict[Tensor, Tensor]:
        """Return each parameter's gradient of the training loss."""
        if self._manual_backward is not None:
            if not self._reuses_forward_pass:
                self._manual_backward.forward()
            return self._manual_backward.backward()

        loss = self._reusable_loss
        if loss is None:
            outputs = self.network(self._training_field, training=True)
            scores = self.task.scores(outputs, self._training_field.items, step=self.steps)
            loss = self._training_loss(scores)
        parameters = list(self.network.parameters.values())
        # A parameter that the layer does not use gets a gradient of 0.
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
        return dict(zip(parameters, gradients, strict=True))

    def _training_loss(self, scores: Tensor) -> Tensor:
        """Return the mean loss of the training items, summed over the seeds."""
        n_train = self._train_labels.shape[1]
        train_scores = scores[:, :n_train].transpose(1, 2)
        return self.task.losses(train_scores, self._train_labels).sum() / n_train

    def _evaluate(self) -> None:
        """Score the evaluated items without dropout, and add the scores to the history."""
        if self._manual_backward is not None:
            scores = self._manual_backward.forward()
        elif self._reuses_forward_pass:
            with torch.enable_grad():
                scores = self._score(self._evaluation_field)
                self._reusable_loss = self._training_loss(scores)
        else:
            with torch.no_grad():
                scores = self._score(self._evaluation_field)
        self._history.add(scores)

        # Early stopping needs every step's numbers at once. Otherwise they are measured in batches.
        if self._early_stopping.rule != "never" or self.steps % _CHECK_INTERVAL == 0 or self.done:
            self._update_history()

    def _score(self, field: ReceptiveField, layer_outputs: list[Tensor] | None = None) -> Tensor:
        """Return the class scores (seeds, items, classes) of the field's items, without dropout."""
        outputs = self.network(field, layer_outputs=layer_outputs)
        return self.task.scores(outputs, field.items)

    def _update_history(self) -> None:
        """Bring the curves up to date, and show the latest validation results to early stopping."""
        if not self._history.has_pending:
            return
        self._history.flush(self.steps)
        loss = self._history.validation_loss(self.steps)
        metric = self._history.validation_metric(self.steps)
        self._early_stopping.update(self._step_tensor.long(), loss, metric)

    def _all_seeds_have_ended(self) -> bool:
        """Return whether every seed has either stopped early or diverged."""
        is_finite = self._history.train_loss(self.steps).isfinite()
        return not (self._early_stopping.active & is_finite).any()

    def progress(self) -> list[Run]:
        """Return each seed's run as far as it has come, without a test result."""
        self._update_history()
        histories = self._history.curves(self._early_stopping.last_step.tolist())
        kept_steps = self._early_stopping.kept_step.tolist()
        return [
            Run(
                self.task.fingerprint,
                self.setup,
                seed,
                history,
                kept_step=kept_step,
                diverged=not np.isfinite(history["train_loss"][-1]),
                seconds=self.seconds / len(self.seeds),
                device=self.device.type,
            )
            for seed, history, kept_step in zip(self.seeds, histories, kept_steps, strict=True)
        ]

    @torch.no_grad()
    def finish(self) -> list[Run]:
        """End the training, test each seed's kept weights, and return the finished runs."""
        was_interrupted = (self._early_stopping.active & (not self.done)).tolist()
        self.done = True
        self._reusable_loss = None
        self._update_history()
        self._early_stopping.restore_kept_weights()

        scores = self._score(self._all_items_field)
        probabilities = scores.softmax(dim=-1).cpu().numpy()
        test_items = self.task.items(Role.TEST)
        test_scores = scores[:, test_items].transpose(1, 2)
        test_metrics = self.task.metric(test_scores, self._labels_of(test_items)).tolist()
        weights = {name: _to_numpy(parameter) for name, parameter in self.network.parameters.items()}

        runs = []
        for i, run in enumerate(self.progress()):
            finished = replace(
                run,
                test_accuracy=test_metrics[i] if len(test_items) else None,
                probabilities=probabilities[i],
                stopped=was_interrupted[i],
                weights={name: values[i].copy() for name, values in weights.items()},
            )
            runs.append(finished)
        return runs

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

    def _labels_of(self, items: Array) -> Tensor:
        """Return the classes of these items, of shape (seeds, items)."""
        return torch.tensor(self.task.labels[items], device=self.device).expand(len(self.seeds), -1)

    @contextmanager
    def _timed_computation(self) -> Iterator[None]:
        """Add the time of a block to `seconds`, and treat subnormal floats as 0 within it.

        Weight decay makes weights subnormal, and CPUs are slow at such numbers.
        """
        start = time.perf_counter()
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)
        if self.done and self.device.type == "cuda":
            torch.cuda.synchronize()
        self.seconds += time.perf_counter() - start


def train_seeds(
    task: Graph | Task,
    setup: Setup,
    seeds: Sequence[int],
    device: str | DeviceChoice = "auto",
    curves: bool = True,
) -> Iterator[list[Run]]:
    """Train the seeds in batches, within the memory budget. The parameters are those of `Trainer`.

    If the GPU fails, its batch and all later ones are trained on the CPU, in batches that suit the CPU.

    Yields
    ------
    list of Run
        After every step, the runs that have just ended. The list is usually empty.
    """
    task = as_task(task)
    setup = setup.resolved()
    choice = DeviceChoice(device) if isinstance(device, str) else device
    start = 0
    while start < len(seeds):
        # After a failure, the choice names the CPU and the loop starts again from the same seed.
        with suppress(GpuFailed):
            with choice.guard():
                batch_size = choice.seeds_per_batch(task.graph, setup)
            batch = seeds[start : start + batch_size]
            yield from _train_batch(task, setup, batch, choice, curves)
            start += len(batch)


def _train_batch(
    task: Task, setup: Setup, seeds: Sequence[int], choice: DeviceChoice, curves: bool
) -> Iterator[list[Run]]:
    supervisor = Supervisor(
        build=lambda: [Trainer(task, setup, seeds, choice.device, curves)],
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
        network = _build_network(task, run.setup, [run.seed], CPU)
        for name, parameter in network.parameters.items():
            parameter.copy_(torch.tensor(run.weights[name]))
        problem = Problem.from_task(task, run.setup)
        field = ReceptiveField(problem, np.arange(len(task.labels)), _NO_ITEMS, seeds=1, device=CPU)
        outputs: list[Tensor] = []
        network(field, layer_outputs=outputs)
        return [_to_numpy(h[0]) for h in outputs]


def _build_network(task: Task, setup: Setup, seeds: Sequence[int], device: torch.device) -> Network:
    n_features = task.graph.inputs.shape[1]
    return Network(setup, n_features, task.n_outputs, Randomness(seeds, device))


def _to_numpy(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()
