"""What the live view shows of a baseline: the panels of how it works, and the sentences about them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gcn_core.figures.builder import FigureBuilder
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.graphs.structure import hops_to, undirected_adjacency
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train import baseline_sentences
from gcn_core.lessons.train.baseline_figures import (
    add_smoothing_panels,
    add_spreading_panels,
    add_walk_panels,
)
from gcn_core.lessons.train.baseline_findings import ExampleWalk, LabelReach, SmoothedFeatures
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.lessons.train.run_log import is_over
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

#: A walk is shown on the whole of a graph of up to this many nodes, and otherwise among so many.
_MAX_WHOLE_NODES = 60
_PART_NODES = 30
#: Unless the user has chosen a node, the walk starts from the best of this many.
_STARTS_TRIED = 8


class Picture(NamedTuple):
    """The panels beside the curves, with a note on what they show and some small print."""

    add_panels: Callable[[FigureBuilder], SnapshotPainter]
    note: str = ""
    footnote: str = ""


def baseline_picture(
    context: ViewContext[TrainSettings], task: Task, run: Run, placement: Callable[[], Placement]
) -> Picture:
    """Return how this run's baseline works. ``placement`` returns the nodes whose predictions are drawn."""
    if run.setup.model == "node2vec":
        return _walk_picture(context, task, run)
    if run.setup.model == "sgc":
        setup = run.setup
        key = (
            "smoothed",
            task.fingerprint,
            setup.norm,
            setup.self_loops,
            setup.layers,
            setup.normalise_features,
        )
        block = cached(key, lambda: SmoothedFeatures.of(task, setup))
        add_panels = partial(add_smoothing_panels, graph=task.graph, placement=placement(), block=block)
        return Picture(add_panels, baseline_sentences.describe_smoothed_features(block))
    add_panels = partial(add_spreading_panels, graph=task.graph, placement=placement())
    return Picture(add_panels, describe_unreached(task, run))


def describe_unreached(task: Task, run: Run) -> str:
    """Say which nodes a run of label propagation has not reached. For other runs the result is empty."""
    if run.setup.model != "label-propagation" or not is_over(run):
        return ""
    reach = cached(("label reach", task.fingerprint, run.key), lambda: LabelReach.of(task, run))
    return baseline_sentences.describe_reach(reach, task.graph)


def _walk_picture(context: ViewContext[TrainSettings], task: Task, run: Run) -> Picture:
    graph = task.graph
    start = context.node_index(context.settings.node)
    if start is None:
        start = cached(("walk start", graph.fingerprint), lambda: _clear_start(context))
    p, q = run.setup.p, run.setup.q
    key = ("walk", graph.fingerprint, start, p, q, run.seed)
    walk = cached(key, lambda: ExampleWalk.of(graph, np.array([start]), p, q, run.seed))
    placement = context.placement
    if graph.n_nodes > _MAX_WHOLE_NODES:
        placement = cached((*key, "placement"), lambda: _place_walk(context, walk))
    add_panels = partial(add_walk_panels, graph=graph, placement=placement, walk=walk, run=run)
    footnote = join_sentences(
        _("Click a node to start the walk there."), _(baseline_sentences.NODE2VEC_CURVES)
    )
    return Picture(add_panels, baseline_sentences.describe_walk(walk, graph), footnote)


def _clear_start(context: ViewContext[TrainSettings]) -> int:
    """Return a node from which walks soon meet all kinds of step. It is the same for every p and q."""
    walk = ExampleWalk.of(context.graph, context.readable_nodes(_STARTS_TRIED), p=1, q=1, seed=0)
    return int(walk.nodes[0])


def _place_walk(context: ViewContext[TrainSettings], walk: ExampleWalk) -> Placement:
    """Place the nodes of the walk, then those that it can go to next, and then others close to it."""
    hops = hops_to(undirected_adjacency(context.graph), np.unique(walk.nodes), limit=2)
    hops[walk.steps.nodes] /= 2
    n_nodes = min(_PART_NODES, int(np.isfinite(hops).sum()))
    nodes = np.argsort(hops, kind="stable")[:n_nodes]
    return Placement(nodes, layout_of(context.graph, nodes))
