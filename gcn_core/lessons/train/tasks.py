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
    """Return the task of predicting the edges that the settings hide."""
    graph = context.graph
    share = context.settings.hidden_edges
    seed = context.settings.seed
    return cached(
        ("links", graph_cache_key(graph), share, seed), lambda: Links.from_graph(graph, share, seed)
    )


def molecule_task(context: ViewContext[TrainSettings]) -> Molecules:
    """Return the task of classifying MUTAG's molecules, with the chosen fold as the test."""
    return Molecules.from_collection(mutag(), context.settings.fold - 1)


def node_task(context: ViewContext[TrainSettings]) -> Task:
    """Return the task of classifying the nodes. Its graph has the complete split."""
    graph = context.graph
    rule = context.settings.split_rule
    return cached(("nodes", graph_cache_key(graph), rule), lambda: as_task(graph, rule))


def task_of(context: ViewContext[TrainSettings]) -> Graph | Task:
    """Return the task of the current view.

    Where there is none, this returns the bare graph, and a job that is given it reports why.
    """
    if not has_task(context):
        return context.graph
    builders = {"nodes": node_task, "links": link_task, "molecules": molecule_task}
    task = builders[context.settings.task](context)
    variant = _variant_of(context)
    if variant is None:
        return task
    task_id = replace(TaskId.parse(task.fingerprint), variant=variant)
    return replace(task, fingerprint=task_id.fingerprint)


def _variant_of(context: ViewContext[TrainSettings]) -> Variant | None:
    """Return how the settings changed the graph's features or labels, or None if that does not apply."""
    settings, source = context.settings, context.source
    if source is None or source == context.graph or settings.task == "molecules":
        return None
    features = "own" if context.graph == context.base else settings.features
    seed = settings.graph_seed if settings.communities or features == "random" else 0
    return Variant(source.fingerprint, features, settings.communities, seed)


def has_task(context: ViewContext[TrainSettings]) -> bool:
    """Return whether there is something to train. Only classifying nodes needs labels from the user."""
    settings = context.settings
    return not (settings.learns_nodes and training_problem(context.graph, settings.split_rule))


def cached_layer_outputs(task: Task, run: Run) -> list[Array]:
    """Return every layer's output under a finished run's weights."""
    from gcn_core.learning.fast.trainer import layer_outputs

    return cached(("layers", run.key), lambda: layer_outputs(task, run))
