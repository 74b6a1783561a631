"""Full-batch training, a step at a time, of one seed or of many side by side."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.learning.fast.adam import Adam
from gcn_core.learning.fast.manual_backward import PlainPass, is_plain
from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.stopping import Stopper
from gcn_core.learning.fast.supervisor import Supervisor
from gcn_core.learning.footprint import forward_bytes, training_bytes
from gcn_core.learning.hardware import CPU, DeviceChoice, GpuFailed, within_memory
from gcn_core.learning.run import HISTORY_KEYS, Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task, as_task
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import checkpoint, worker_slot
from gcn_core.text.translation import _

#: Steps between looks at the numbers, each of which makes the CPU wait for a GPU.
_LOOK_EVERY = 10


class Trainer:
    """Call ``step`` until ``done``, then ``finish``.

    With ``curves`` off, nothing is evaluated between steps unless the recipe stops early. A trainer knows
    nothing of the memory budget or of a GPU that fails: `Supervisor` sees to those.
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
        self.seeds, self.device = list(seeds), torch.device(device)
        self.problem = Problem.of(task, setup)
        self.steps, self.seconds, self.done = 0, 0.0, False

        train, validation = task.items(Role.TRAIN), task.items(Role.VALIDATION)
        self._n_train = len(train)
        rule = setup.stopping if len(validation) else "never"
        self._evaluates = curves or rule != "never"
        watched = np.concatenate([train, validation]) if self._evaluates else train
        self._labels, self._watched_field = self._labels_of(watched), self._field(watched, train)
        self._noisy = bool(setup.dropout) or setup.effective_remedy.drops_edges or task.redraws
        self._train_field = self._field(train, train) if self._noisy else self._watched_field
        # Without noise, the pass that evaluates one step is also the forward pass of the next.
        self._reuses = self._evaluates and not self._noisy

        random = Randomness(seeds, self.device)
        self.network = Network(setup, task.graph.inputs.shape[1], task.outputs, random)
        self._optimiser = Adam(self.network.parameter_groups(), setup.learning_rate)
        self._stopper = Stopper(rule, self._optimiser.groups)
        self._history = torch.full(
            (setup.steps + 1, len(HISTORY_KEYS), len(seeds)), torch.nan, device=self.device
        )
        #: `steps` as a tensor, which is how Adam's kernel and the stopper take it.
        self._clock = torch.zeros(1, device=self.device)
        self._next_loss: Tensor | None = None
        self._plain = None
        if is_plain(setup, task):
            self._plain = PlainPass(
                self.network, self._watched_field, self._labels[:, : len(train)], task.outputs
            )
        self._unrecorded: list[Tensor] = []
        with self._working():
            self._evaluate()

    def step(self) -> None:
        """One step of Adam, then the losses and the metric."""
        checkpoint(self.steps / self.setup.steps, _("Training: step {step}.", step=self.steps))
        with self._working():
            self.steps += 1
            self.done = self.steps == self.setup.steps
            self._clock.fill_(self.steps)
            self._optimiser.step(self._gradients(), self._clock)
            if self._evaluates or self.done:
                self._evaluate()
            if self._evaluates and self.steps % _LOOK_EVERY == 0:
                alive = self._stopper.active & self._history[self.steps, 0].isfinite()
                self.done |= not alive.any()

    def progress(self) -> list[Run]:
        """The runs as far as they have come, with no test result."""
        self._record()
        history = self._history[: self.steps + 1].cpu().numpy()
        last_steps, kept_steps = self._stopper.last_step.tolist(), self._stopper.kept_step.tolist()
        return [
            Run(
                self.task.fingerprint,
                self.setup,
                seed,
                dict(zip(HISTORY_KEYS, history[: last + 1, :, i].T.astype(float), strict=True)),
                kept_step=kept,
                diverged=not np.isfinite(history[last, 0, i]),
                seconds=self.seconds / len(self.seeds),
                device=self.device.type,
            )
            for i, (seed, last, kept) in enumerate(zip(self.seeds, last_steps, kept_steps, strict=True))
        ]

    @torch.no_grad()
    def finish(self) -> list[Run]:
        """End the training, and test each seed's kept weights."""
        stopped = (self._stopper.active & (not self.done)).tolist()
        self.done, self._next_loss = True, None
        self._record()
        self._stopper.restore()
        scores, test = self._scores(self._whole_field), self.task.items(Role.TEST)
        probabilities = scores.softmax(dim=-1).cpu().numpy()
        results = self.task.metric(scores[:, test].transpose(1, 2), self._labels_of(test)).tolist()
        weights = {name: p.detach().cpu().numpy() for name, p in self.network.parameters.items()}
        return [
            replace(
                run,
                test_accuracy=results[i] if len(test) else None,
                probabilities=probabilities[i],
                stopped=stopped[i],
                weights={name: values[i].copy() for name, values in weights.items()},
            )
            for i, run in enumerate(self.progress())
        ]

    @torch.no_grad()
    def current_outputs(self) -> tuple[list[Array], Array]:
        """Every graph layer's output for all nodes, and the class scores of all items, for the first seed."""
        seen: list[Tensor] = []
        scores = self._scores(self._whole_field, seen)
        return [h[0].cpu().numpy() for h in seen], scores[0].cpu().numpy()

    def classifier(self) -> Array:
        """The last weights of the first seed, with their bias as one more row."""
        last = self.network.head or self.network.layers[-1]
        weight = last["weight"][0].detach().cpu().numpy()
        bias = last["bias"][0].detach().cpu().numpy() if "bias" in last else 0
        return np.vstack([weight, np.resize(bias, weight.shape[1])])

    def gradient_norms(self) -> Array:
        """The size of the last step's gradient for each graph layer's weights, for the first seed."""
        gradients = [self._optimiser.gradients.get(w["weight"]) for w in self.network.layers]
        return np.array([np.nan if g is None else float(g[0].double().norm()) for g in gradients])

    @cached_property
    def _whole_field(self) -> ReceptiveField:
        return self._field(np.arange(len(self.task.labels)), np.arange(0))

    def _field(self, items: Array, learning: Array) -> ReceptiveField:
        return ReceptiveField(self.problem, items, learning, len(self.seeds), self.device)

    def _labels_of(self, items: Array) -> Tensor:
        return torch.tensor(self.task.labels[items], device=self.device).expand(len(self.seeds), -1)

    def _scores(self, field: ReceptiveField, seen: list[Tensor] | None = None) -> Tensor:
        return self.task.scores(self.network(field, seen=seen), field.items)

    def _loss(self, scores: Tensor) -> Tensor:
        """The mean over the training items, summed over seeds."""
        own = scores[:, : self._n_train].transpose(1, 2)
        return self.task.losses(own, self._labels[:, : self._n_train]).sum() / self._n_train

    def _gradients(self) -> dict[Tensor, Tensor]:
        if self._plain is not None:
            if not self._reuses:
                self._plain.scores()
            return self._plain.gradients()
        loss, parameters = self._next_loss, self._optimiser.parameters
        if loss is None:
            outputs = self.network(self._train_field, noisy=self._noisy)
            loss = self._loss(self.task.scores(outputs, self._train_field.items, self.steps))
        return dict(zip(parameters, torch.autograd.grad(loss, parameters), strict=True))

    def _evaluate(self) -> None:
        reuse = self._reuses and not self._plain
        with torch.set_grad_enabled(reuse):
            scores = self._plain.scores() if self._plain else self._scores(self._watched_field)
            self._next_loss = self._loss(scores) if reuse else None
        self._unrecorded.append(scores.detach().transpose(1, 2))
        if self._stopper.rule != "never" or self.steps % _LOOK_EVERY == 0 or self.done:
            self._record()

    def _record(self) -> None:
        """Turn the latest steps' scores into history. Ten at a time cost little more than one."""
        latest, self._unrecorded = self._unrecorded, []
        if not (count := len(latest)):
            return
        scores, labels = torch.cat(latest), self._labels.repeat(count, 1)
        losses, parts = self.task.losses(scores, labels), (slice(self._n_train), slice(self._n_train, None))
        measured = [
            each.float()
            for part in parts
            for each in (losses[:, part].mean(dim=-1), self.task.metric(scores[..., part], labels[:, part]))
        ]
        rows = torch.stack(measured).unflatten(1, (count, -1)).transpose(0, 1)
        step = self._clock.long()
        self._history.index_copy_(0, step + torch.arange(1 - count, 1, device=self.device), rows)
        self._stopper.update(step, *rows[-1, 2:])

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Counts the time. Flushes subnormal floats, which decayed weights become and CPUs are slow at."""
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
    """Train the seeds in batches. Yields after every step: the runs that have just ended, usually none.

    If the GPU fails, its batch and all later ones are trained on the CPU, in batches that suit the CPU.
    """
    task, setup = as_task(task), setup.resolved()
    choice = DeviceChoice(device) if isinstance(device, str) else device
    start = 0
    while start < len(seeds):
        with suppress(GpuFailed):
            with choice.guard():
                batch = seeds[start : start + choice.seeds_at_once(task.graph, setup)]
            yield from _train_batch(task, setup, batch, choice, curves)
            start += len(batch)


def _train_batch(
    task: Task, setup: Setup, seeds: Sequence[int], choice: DeviceChoice, curves: bool
) -> Iterator[list[Run]]:
    with Supervisor(
        lambda: [Trainer(task, setup, seeds, choice.device, curves)],
        lambda: training_bytes(task, [setup], len(seeds), choice.on_gpu),
        choice,
        retries=False,
    ) as supervisor:
        while not supervisor.done:
            supervisor.step()
            yield []
        runs = supervisor.runs(lambda trainers: trainers[0].finish())
    # The reservation has ended by now, because the caller may need another to look into these runs.
    yield runs


@within_memory()
def layer_outputs(task: Graph | Task, run: Run) -> list[Array]:
    """Every graph layer's output under a finished run's weights. It is always computed on the CPU."""
    task = as_task(task)
    with Reservation(forward_bytes(task, run.setup)), worker_slot(), torch.no_grad():
        network = Network(run.setup, task.graph.inputs.shape[1], task.outputs, Randomness([run.seed], CPU))
        for name, parameter in network.parameters.items():
            parameter.copy_(torch.tensor(run.weights[name]))
        field = ReceptiveField(Problem.of(task, run.setup), np.arange(len(task.labels)), np.arange(0), 1, CPU)
        seen: list[Tensor] = []
        network(field, seen=seen)
        return [h[0].numpy() for h in seen]
