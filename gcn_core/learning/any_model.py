"""Train and look into any model, be it one of ours or a user's own module.

The code for a user's module is imported only when there is one, because PyG takes seconds to load.
"""

from collections.abc import Sequence

from gcn_core.graphs.graph import Array
from gcn_core.learning.diagnosis.evidence import Evidence
from gcn_core.learning.diagnosis.own_models import network_evidence
from gcn_core.learning.fast import trainer
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.hardware import explain_out_of_memory
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup
from gcn_core.runtime.console_progress import report_overall_share
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import worker_slot
from gcn_core.text.translation import _


def train_to_end(
    task: Task, setup: Setup, seeds: Sequence[int], device: str, curves: bool = True
) -> list[Run]:
    """Train once for each seed, and return the tested runs. The parameters are those of `TrainingLoop`."""
    make_trainer: trainer.TrainerFactory = trainer.build_trainer
    if isinstance(setup, UserSetup):
        from gcn_core.learning.user_models.trainer import ModuleTrainer

        make_trainer = ModuleTrainer
    runs: list[Run] = []
    for ended in trainer.train_seeds(task, setup, seeds, device, curves, make_trainer):
        runs += ended
        if len(seeds) > 1:
            report_overall_share(len(runs) / len(seeds))
    return runs


def training_notices(runs: Sequence[Run], device: str = "auto") -> list[str]:
    """Return what to tell the user of these runs of one setup, for which this device was asked for."""
    if not runs:
        return []
    first = runs[0]
    notices = [first.fallback] if first.fallback else []
    n_seeds = len({run.seed for run in runs})
    n_results = len({run.probabilities.tobytes() for run in runs if run.probabilities is not None})
    if isinstance(first.setup, UserSetup) and n_seeds > 1 and n_results == 1 and not first.diverged:
        notices.append(
            _("Every seed gave the same run. If the model sets a seed of its own, take that line out.")
        )
    if device == "cuda" and not first.setup.has_network:
        notices.append(_("{model} always runs on the CPU.", model=_(first.setup.architecture.title)))
    if first.setup.model == "label-propagation" and n_seeds > 1:
        notices.append(_("Label propagation uses no random numbers, so every seed gives the same result."))
    return notices


def named_layer_outputs(task: Task, run: Run) -> dict[str, Array]:
    """Return each layer's output (nodes, width) under a finished run's weights. Ours go by their numbers.

    Node2Vec has only its embedding. Label propagation has no layers, and raises an `ExplorerError`.
    """
    if run.setup.model == "node2vec":
        return {"embedding": run.weights["embedding"]}
    if isinstance(run.setup, UserSetup):
        from gcn_core.learning.user_models.watched_trainer import with_restored_module

        return with_restored_module(task, run, lambda trainer: trainer.layer_outputs())
    return {str(k): output for k, output in enumerate(trainer.layer_outputs(task, run), start=1)}


@explain_out_of_memory()
def run_evidence(task: Task, run: Run) -> Evidence:
    """Measure a run's model on the CPU. If the run has no weights, it is measured as it was at the start."""
    if isinstance(run.setup, UserSetup):
        from gcn_core.learning.user_models.watched_trainer import with_restored_module

        return with_restored_module(task, run, lambda trainer: trainer.evidence())
    with Reservation(training_bytes(task, [run.setup])), worker_slot():
        return network_evidence(task, run)
