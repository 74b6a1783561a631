"""What each view of the Train page learns."""

from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Array, Graph, exactly
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.memo import remember


def links_of(subject: Subject[TrainSettings]) -> Links:
    graph, share, seed = subject.graph, subject.settings.hidden_edges, subject.settings.seed
    return remember(("links", exactly(graph), share, seed), lambda: Links.of(graph, share, seed))


def molecules_of(subject: Subject[TrainSettings]) -> Molecules:
    return Molecules.of(mutag(), subject.settings.fold - 1)


def task_of(subject: Subject[TrainSettings]) -> Graph | Task:
    """A graph stands for classifying its nodes."""
    make = {"links": links_of, "molecules": molecules_of}.get(subject.settings.view)
    return make(subject) if make else subject.graph


def has_task(subject: Subject[TrainSettings]) -> bool:
    """Only nodes need labels from the user."""
    return bool(subject.graph.classes) or not subject.settings.learns_nodes


def layers_of(task: Task, run: Run) -> list[Array]:
    """Every layer's output under a finished run's weights."""
    from gcn_core.learning.fast.trainer import layer_outputs

    return remember(("layers", run.key), lambda: layer_outputs(task, run))
