"""The loop that every trainer runs, whether its model is one of ours or the user's own module."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.fast.history import History
from gcn_core.learning.fast.stopping import StoppingRule
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _

#: The number of steps between checks whether all seeds have ended. Each makes the CPU wait for a GPU.
_CHECK_INTERVAL = 10


class TrainingLoop(ABC):
    """Counts the steps, keeps the curves and makes the runs. Call `step` until `done`, and then `finish`.

    A subclass has the model. Its constructor sets ``_early_stopping``, and ends with `_evaluate` for step 0.

    Parameters
    ----------
    task
        What to learn.
    setup
        The model and the recipe.
    seeds
        One model is trained for each seed.
    device
        Where to train.
    curves
        Whether to evaluate after every step. A recipe that stops early does so in any case.
    """

    _early_stopping: StoppingRule

    def __init__(
        self, task: Task, setup: Setup, seeds: Sequence[int], device: str | torch.device, curves: bool
    ) -> None:
        self.task = task
        self.setup = setup
        self.seeds = list(seeds)
        self.device = torch.device(device)
        self.steps = 0
        self.seconds = 0.0
        self.done = False
        #: A copy of `steps` on the device, which is how the optimiser and early stopping take it.
        self._step_tensor = torch.zeros(1, device=self.device)

        # Decide which items are evaluated. The training items always come first among them.
        self._train_items = task.items(Role.TRAIN)
        validation_items = task.items(Role.VALIDATION)
        self._stopping_rule = setup.stopping if len(validation_items) else "never"
        self._evaluates_every_step = curves or self._stopping_rule != "never"
        self._evaluated_items = self._train_items
        if self._evaluates_every_step:
            self._evaluated_items = np.concatenate([self._train_items, validation_items])
        labels = self._labels_of(self._evaluated_items)
        self._train_labels = labels[:, : len(self._train_items)]
        self._history = History(task, labels, len(self._train_items), setup.steps)

    def step(self) -> None:
        """Take one step of Adam, and evaluate the result."""
        checkpoint(self.steps / self.setup.steps, _("Training: step {step}.", step=self.steps))
        with self._timed_computation():
            self.steps += 1
            self._step_tensor.fill_(self.steps)
            self.done = self.steps == self.setup.steps

            self._update_weights()

            if self._evaluates_every_step or self.done:
                self._evaluate()
            if self._evaluates_every_step and self.steps % _CHECK_INTERVAL == 0:
                self.done |= self._all_seeds_have_ended()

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
        self._update_history()

        scores = self._score_with_kept_weights()
        probabilities = scores.softmax(dim=-1).cpu().numpy()
        test_items = self.task.items(Role.TEST)
        test_scores = scores[:, test_items].transpose(1, 2)
        test_metrics = self.task.metric(test_scores, self._labels_of(test_items)).tolist()
        weights = self._copy_weights()

        runs = []
        for i, run in enumerate(self.progress()):
            finished = replace(
                run,
                test_accuracy=test_metrics[i] if len(test_items) else None,
                probabilities=probabilities[i],
                stopped=was_interrupted[i],
                weights=weights[i],
            )
            runs.append(finished)
        return runs

    @abstractmethod
    def _update_weights(self) -> None:
        """Make the forward and backward passes, with dropout, and take the optimiser's step."""

    @abstractmethod
    def _score_evaluated_items(self) -> Tensor:
        """Return the class scores (seeds, evaluated items, classes), without dropout."""

    @abstractmethod
    def _score_with_kept_weights(self) -> Tensor:
        """Put the kept weights into the model, and return the class scores (seeds, all items, classes)."""

    @abstractmethod
    def _copy_weights(self) -> Sequence[Mapping[str, Any]]:
        """Return each seed's weights by name, in main memory."""

    def _evaluate(self) -> None:
        """Score the evaluated items, and add the scores to the history."""
        self._history.add(self._score_evaluated_items())
        # Early stopping needs every step's numbers at once. Otherwise they are measured in batches.
        if self._stopping_rule != "never" or self.steps % _CHECK_INTERVAL == 0 or self.done:
            self._update_history()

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
