"""What each view of the Train page learns."""

from dataclasses import replace

from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Array, Graph, graph_cache_key
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.fingerprints import TaskId, Variant
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task, as_task, training_problem
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.cache import cached


def link_task(context: ViewContext[TrainSettings]) -> Links:
    graph, share, seed = context.graph, context.settings.hidden_edges, context.settings.seed
    return cached(
        ("links", graph_cache_key(graph), share, seed), lambda: Links.from_graph(graph, share, seed)
    )


def molecule_task(context: ViewContext[TrainSettings]) -> Molecules:
    return Molecules.from_collection(mutag(), context.settings.fold - 1)


def node_task(context: ViewContext[TrainSettings]) -> Task:
    """The task of classifying the nodes. Its graph has the complete split."""
    graph, rule = context.graph, context.settings.split_rule
    return cached(("nodes", graph_cache_key(graph), rule), lambda: as_task(graph, rule))


def task_of(context: ViewContext[TrainSettings]) -> Graph | Task:
    """Where there is no task, this is the bare graph, and a job that is given it reports why."""
    if not has_task(context):
        return context.graph
    make = {"nodes": node_task, "links": link_task, "molecules": molecule_task}[context.settings.task]
    task = make(context)
    variant = _variant_of(context)
    if variant is None:
        return task
    return replace(task, fingerprint=replace(TaskId.parse(task.fingerprint), variant=variant).fingerprint)


def _variant_of(context: ViewContext[TrainSettings]) -> Variant | None:
    """None where the task has the graph's own features and labels, or no graph of the user's."""
    settings, source = context.settings, context.source
    if source is None or source == context.graph or settings.task == "molecules":
        return None
    features = "own" if context.graph == context.base else settings.features
    seed = settings.graph_seed if settings.communities or features == "random" else 0
    return Variant(source.fingerprint, features, settings.communities, seed)


def has_task(context: ViewContext[TrainSettings]) -> bool:
    """Only nodes need labels from the user."""
    settings = context.settings
    return not (settings.learns_nodes and training_problem(context.graph, settings.split_rule))


def cached_layer_outputs(task: Task, run: Run) -> list[Array]:
    """Every layer's output under a finished run's weights."""
    from gcn_core.learning.fast.trainer import layer_outputs

    return cached(("layers", run.key), lambda: layer_outputs(task, run))
