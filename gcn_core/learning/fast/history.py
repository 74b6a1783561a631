"""The losses and metrics of every step, kept on the device."""

import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.learning.run import HISTORY_KEYS
from gcn_core.learning.tasks.task import Task

_TRAIN_LOSS = HISTORY_KEYS.index("train_loss")
_VALIDATION_LOSS = HISTORY_KEYS.index("validation_loss")
_VALIDATION_METRIC = HISTORY_KEYS.index("validation_accuracy")


class History:
    """Turns the scores of each step into the curves named in `HISTORY_KEYS`.

    Scores are collected by `add` and measured by `flush`, because ten steps at once cost little more than
    one. A step that was never evaluated has NaN in every curve.

    Parameters
    ----------
    task
        The task, which defines the loss and the metric.
    labels
        The classes of the evaluated items, of shape (seeds, items).
    n_train
        How many of those items, from the first on, are for training. The others are for validation.
    max_steps
        The number of the last step that may be added.
    """

    def __init__(self, task: Task, labels: Tensor, n_train: int, max_steps: int) -> None:
        self._task = task
        self._labels = labels
        self._n_train = n_train
        shape = (max_steps + 1, len(HISTORY_KEYS), len(labels))
        self._values = torch.full(shape, torch.nan, device=labels.device)
        self._pending: list[Tensor] = []

    @property
    def has_pending(self) -> bool:
        """Whether scores have been added since the last `flush`."""
        return bool(self._pending)

    def add(self, scores: Tensor) -> None:
        """Collect the scores (seeds, items, classes) of the next step."""
        self._pending.append(scores.detach().transpose(1, 2))

    def flush(self, step: int) -> None:
        """Measure the collected scores, the last of which belong to this step."""
        pending = self._pending
        self._pending = []
        scores = torch.cat(pending)  # (steps × seeds, classes, items)
        labels = self._labels.repeat(len(pending), 1)
        losses = self._task.losses(scores, labels)

        curves = []
        for items in (slice(self._n_train), slice(self._n_train, None)):
            curves.append(losses[:, items].mean(dim=-1).float())
            curves.append(self._task.metric(scores[..., items], labels[:, items]).float())
        by_step = torch.stack(curves).unflatten(1, (len(pending), -1)).transpose(0, 1)
        self._values[step + 1 - len(pending) : step + 1] = by_step

    def train_loss(self, step: int) -> Tensor:
        """Return each seed's training loss after this step."""
        return self._values[step, _TRAIN_LOSS]

    def validation_loss(self, step: int) -> Tensor:
        """Return each seed's validation loss after this step."""
        return self._values[step, _VALIDATION_LOSS]

    def validation_metric(self, step: int) -> Tensor:
        """Return each seed's validation metric after this step."""
        return self._values[step, _VALIDATION_METRIC]

    def curves(self, last_steps: list[int]) -> list[dict[str, Array]]:
        """Return each seed's curves by name, up to and including its own last step."""
        values = self._values[: max(last_steps) + 1].cpu().numpy()
        curves = []
        for seed_index, last_step in enumerate(last_steps):
            by_curve = values[: last_step + 1, :, seed_index].T.astype(float)
            curves.append(dict(zip(HISTORY_KEYS, by_curve, strict=True)))
        return curves
