"""Estimates of the memory that a model takes. This module does not import torch, so a page can ask first.

``python -m benchmarks.memory`` compares the estimates with measured peaks.
"""

from collections.abc import Sequence
from itertools import pairwise

from gcn_core.graphs.graph import Graph
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task

_FLOAT = 4
#: The allocator keeps freed blocks of middling size, so a process grows by more than its live tensors.
_ALLOCATOR_SLACK = 1.3


def training_bytes(task: Graph | Task, setups: Sequence[Setup], seeds: int = 1, on_gpu: bool = False) -> int:
    """The peak of main memory while these models train side by side, are looked into, and are tested."""
    total = 0
    for setup in setups:
        parameters = _parameters(task, setup)
        if on_gpu:
            # Main memory holds only the weights, as they are drawn and as they come back, and one look.
            floats = 2 * parameters * seeds + _graph(task).n_nodes * sum(_widths(task, setup)[1:])
        else:
            # These are the weights, Adam's two means, two steps' gradients, and copies in passing.
            copies = 6 if setup.stopping == "never" else 8
            floats = (copies * parameters + _activations(task, setup)) * seeds
        total += _FLOAT * floats + _graph_bytes(task, setup, seeds)
    return int(_ALLOCATOR_SLACK * total)


def forward_bytes(task: Graph | Task, setup: Setup) -> int:
    """The peak of main memory in one pass that keeps every layer's output."""
    floats = 3 * _parameters(task, setup) + _activations(task, setup)
    return _FLOAT * floats + _graph_bytes(task, setup, 1)


def bytes_per_seed(graph: Graph, setup: Setup) -> int:
    """Roughly what one seed reads in every step. It decides how many seeds train side by side."""
    terms = setup.architecture.reach + 1
    rows = graph.n_nodes * (terms + 3) + setup.architecture.per_edge * graph.adjacency.nnz
    activations = rows * (setup.hidden * setup.layers + len(graph.classes))
    parameters = terms * setup.hidden * (graph.inputs.shape[1] + setup.hidden * setup.layers)
    return _FLOAT * (activations + 5 * parameters + 8 * (graph.inputs.nnz + graph.adjacency.nnz)) + 1


def _graph(task: Graph | Task) -> Graph:
    return task.graph if isinstance(task, Task) else task


def _widths(task: Graph | Task, setup: Setup) -> list[int]:
    outputs = task.outputs if isinstance(task, Task) else len(task.classes)
    widths = setup.widths(_graph(task).inputs.shape[1], outputs)
    if setup.has_stem:
        widths.insert(0, _graph(task).inputs.shape[1])
    if setup.has_head:
        widths.append(outputs)
    return widths


def _parameters(task: Graph | Task, setup: Setup) -> int:
    count = 0
    for size_in, size_out in pairwise(_widths(task, setup)):
        count += (setup.architecture.terms * size_in + 1) * size_out
        if setup.architecture.has_inner:
            count += size_out * size_out
    return count


def _activations(task: Graph | Task, setup: Setup) -> int:
    """The floats that all layers keep for the backward pass, and those that the widest needs in passing."""
    graph, widths = _graph(task), _widths(task, setup)[1:]
    # These counts are fitted to measurements. They include the gaps that each pass leaves in the heap.
    copies = 3 + 2 * setup.architecture.terms
    if setup.architecture.has_inner:
        copies += 5
    if setup.dropout:
        copies += 1
    if setup.remedy != "none" or setup.has_stem:
        copies += 1
    edges = setup.architecture.per_edge * (graph.adjacency.nnz + graph.n_nodes)
    kept = (copies * graph.n_nodes + edges) * sum(widths)
    passing = ((3 + setup.architecture.terms) * graph.n_nodes + edges) * max(widths)
    items = len(task.labels) if isinstance(task, Task) else graph.n_nodes
    # The scores of ten steps are turned into curves at once. A link gathers the rows of its two ends.
    scores = 40 * items * (2 if isinstance(task, Task) and task.redraws else widths[-1])
    return kept + passing + scores + 8 * items * widths[-1]


def _graph_bytes(task: Graph | Task, setup: Setup, seeds: int) -> int:
    """The features and the blocks of Â, in the forms that training, evaluation and the test need."""
    graph = _graph(task)
    entries = graph.adjacency.nnz + graph.n_nodes
    blocks = min(setup.layers, 16)
    return (80 + 16 * seeds) * graph.inputs.nnz + (100 + (60 + 8 * seeds) * blocks) * entries
