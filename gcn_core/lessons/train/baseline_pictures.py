"""What the live view shows of a baseline: the panels of how it works, and the sentences about them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gcn_core.figures.builder import FigureBuilder
from gcn_core.graphs.graph import Array, Role
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.graphs.structure import hops_to, neighbourhood, sample_nodes, undirected_adjacency
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.train import baseline_sentences
from gcn_core.lessons.train.baseline_figures import (
    add_smoothing_panels,
    add_spreading_panels,
    add_walk_panels,
)
from gcn_core.lessons.train.baseline_findings import ExampleWalk, SmoothedFeatures
from gcn_core.lessons.train.live_figure import MAX_WHOLE_NODES, SnapshotPainter
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

#: The graph round a walk is drawn with up to this many nodes.
_WALK_PART_NODES = 16
#: Labels are seen to spread over so many nodes of a large graph, within so many hops of a training node.
_SPREAD_PART_NODES = 45
_SPREAD_PART_HOPS = 5
#: That node is the best of this many. Its part should have training nodes of so many classes.
_CENTRES_TRIED = 60
_CLASSES_WANTED = 3
#: The part is stretched by these factors, to fill its wide panel.
_SPREAD_PART_STRETCH = (2.2, 1)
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
    """Return how this run's baseline works. ``placement`` returns the nodes that a GCN's view draws."""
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
    if task.graph.n_nodes <= MAX_WHOLE_NODES:
        part = context.placement
    else:
        chosen = context.node_index(context.settings.node)
        part = cached(("spreading part", task.fingerprint, chosen), lambda: _place_spreading(task, chosen))
    add_panels = partial(add_spreading_panels, graph=task.graph, placement=part)
    return Picture(add_panels, baseline_sentences.describe_unreached(task, run))


def method_formula(setup: Setup) -> str:
    """Return a baseline's formula as LaTeX."""
    if setup.model == "label-propagation":
        start = latex_words(_("the training labels"))
        return rf"Y' = {setup.architecture.formula} \qquad \alpha = {setup.alpha:g} \qquad Y^{{(0)}}: {start}"
    if setup.model == "sgc":
        return rf"S = \hat A^{{{setup.layers}}} X \qquad P = \mathrm{{softmax}}(S W + b)"
    same_walk = latex_words(_("are close on a walk"))
    return rf"P(u, v\ {same_walk}) = \sigma(z_u \cdot c_v) \qquad p = {setup.p:g} \qquad q = {setup.q:g}"


def _place_spreading(task: Task, chosen: int | None) -> Placement:
    """Place the part round the chosen node, or one in which several classes spread along few edges."""
    graph = task.graph
    centres = sample_nodes(task.items(Role.TRAIN), _CENTRES_TRIED) if chosen is None else [chosen]

    def clarity(nodes: Array) -> tuple[int, int, int]:
        n_classes = len(set(task.labels[nodes[task.split[nodes] == Role.TRAIN]].tolist()))
        highest_degree = np.diff(graph.adjacency[nodes][:, nodes].indptr).max()
        return len(nodes), min(n_classes, _CLASSES_WANTED), -highest_degree

    parts = [neighbourhood(graph, centre, _SPREAD_PART_HOPS, _SPREAD_PART_NODES).nodes for centre in centres]
    nodes = max(parts, key=clarity)
    return Placement(nodes, layout_of(graph, nodes) * _SPREAD_PART_STRETCH)


def _walk_picture(context: ViewContext[TrainSettings], task: Task, run: Run) -> Picture:
    graph = task.graph
    start = context.node_index(context.settings.node)
    if start is None:
        start = cached(("walk start", graph.fingerprint), lambda: _clear_start(context))
    p, q = run.setup.p, run.setup.q
    key = ("walk", graph.fingerprint, start, p, q, run.seed)
    walk = cached(key, lambda: ExampleWalk.of(graph, np.array([start]), p, q, run.seed))
    placement = context.placement
    if graph.n_nodes > _WALK_PART_NODES:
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
    n_nodes = min(_WALK_PART_NODES, int(np.isfinite(hops).sum()))
    nodes = np.argsort(hops, kind="stable")[:n_nodes]
    return Placement(nodes, layout_of(context.graph, nodes))
