"""Estimates of the memory that a model takes. This module does not import torch, so a page can ask first.

The factors are fitted to measurements. ``python -m benchmarks.memory`` compares the estimates with measured
peaks. A model without shortcuts is estimated generously, because nothing is known about its layer.
"""

from collections.abc import Sequence
from itertools import pairwise

from gcn_core.graphs.graph import Graph
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup

_FLOAT_BYTES = 4
#: The allocator keeps freed blocks of medium size, so a process grows by more than its live tensors.
_ALLOCATOR_SLACK = 1.3
#: Training, evaluation and the test each store the features.
_STORED_FEATURE_COPIES = 3
#: A seed's own dense features, their dropout, and a few results of that size in the first layer.
_DENSE_INPUT_COPIES = 6
#: Layers share their blocks of Â, so even a deep model has about this many at most.
_MAX_DISTINCT_BLOCKS = 16
#: A user's module has dense features. Dropout on them, which evaluation does not show, takes two copies more.
_MODULE_FEATURE_COPIES = 3
#: Each edge has two indices and a weight, in PyG's form and in SciPy's.
_MODULE_BYTES_PER_ENTRY = 60
#: These are the weights, their gradients, Adam's two moments, the kept weights, and temporary copies.
_MODULE_PARAMETER_COPIES = 8
#: To each activation that is kept, training adds dropout's mask and result, and leaves gaps in the heap.
_MODULE_KEPT_COPIES = 4
_SMALL_MODULE_BYTES = 32 * 2**20
#: Â^K X is computed ahead only if it has at most this many entries, because it is dense.
_MAX_PRECOMPUTED_FLOATS = 2**24
#: Node2Vec has two vectors for each node, each with a gradient and two moments, and copies of the first.
_EMBEDDING_COPIES = 12
#: These are a node's walk, its negative samples, and the temporary arrays of one step of all walks.
_WALK_BYTES_PER_NODE = 800
#: A baseline keeps the graph in several forms, and its scores in double precision.
_BASELINE_BYTES_PER_ENTRY = 120
_BASELINE_BYTES_PER_SCORE = 200


def precomputes_features(task: Graph | Task, setup: Setup) -> bool:
    """Return whether training computes Â^K X once. Otherwise a linear model propagates X W in each step."""
    model = setup.architecture
    n_nodes, n_features = _graph_of(task).inputs.shape
    classifies_nodes = type(task) in (Graph, Task)
    fits = n_nodes * n_features <= _MAX_PRECOMPUTED_FLOATS
    return model.is_linear and model.shortcuts.precompute_aggregation and classifies_nodes and fits


def training_bytes(task: Graph | Task, setups: Sequence[Setup], seeds: int = 1, on_gpu: bool = False) -> int:
    """Estimate the peak of main memory while these models train side by side, are shown, and are tested."""
    total = 0
    for setup in setups:
        if isinstance(setup, UserSetup):
            total += _module_bytes(_graph_of(task), setup)
            continue
        if not setup.has_network:
            total += _graph_only_bytes(_graph_of(task), setup)
            continue
        if precomputes_features(task, setup):
            n_nodes, n_features = _graph_of(task).inputs.shape
            total += 2 * _FLOAT_BYTES * n_nodes * n_features  # These are one product's input and output.
        parameters = _count_parameters(task, setup)
        if on_gpu:
            # Main memory holds only the weights, as they are drawn and as they come back, and one snapshot.
            snapshot = _graph_of(task).n_nodes * sum(_all_widths(task, setup)[1:])
            floats = 2 * parameters * seeds + snapshot
        else:
            # These are the weights, Adam's two moments, two steps' gradients, and temporary copies.
            copies = 6 if setup.stopping == "never" else 8
            floats = (copies * parameters + _activation_floats(task, setup)) * seeds
        total += _FLOAT_BYTES * floats + _graph_bytes(_graph_of(task), setup, seeds)
    return int(_ALLOCATOR_SLACK * total)


def forward_bytes(task: Graph | Task, setup: Setup) -> int:
    """Estimate the peak of main memory in one pass that keeps every layer's output."""
    floats = 3 * _count_parameters(task, setup) + _activation_floats(task, setup)
    return _FLOAT_BYTES * floats + _graph_bytes(_graph_of(task), setup, seeds=1)


def bytes_per_seed(graph: Graph, setup: Setup) -> int:
    """Estimate what one seed reads in every step. This decides how many seeds train side by side."""
    model = setup.architecture
    terms = model.reach + 1
    widths = [setup.hidden] * setup.layers + [len(graph.classes)]
    activations = graph.n_nodes * (terms + 3) * sum(widths)
    activations += graph.adjacency.nnz * _floats_per_edge(setup, widths)
    parameters = terms * setup.hidden * (graph.inputs.shape[1] + setup.hidden * setup.layers)
    stored_entries = graph.inputs.nnz + graph.adjacency.nnz
    floats = activations + _dense_input_floats(graph, setup) + 5 * parameters + 8 * stored_entries
    return _FLOAT_BYTES * floats + 1


def module_training_bytes(parameters: int, kept: int, peak: int) -> int:
    """Estimate what a user's module needs in training, from the bytes of one forward pass.

    Those are its ``parameters``, the activations ``kept`` for the backward pass, and their ``peak``.
    """
    return _MODULE_PARAMETER_COPIES * parameters + _MODULE_KEPT_COPIES * kept + peak


def _module_bytes(graph: Graph, setup: UserSetup) -> int:
    """Count the bytes of a user's module and its data. Until it has been measured, it counts as small."""
    features = _FLOAT_BYTES * _MODULE_FEATURE_COPIES * graph.n_nodes * graph.inputs.shape[1]
    measured = 0 if setup.code is None else setup.code.measured_bytes.get(setup.size_key(graph), 0)
    return features + _MODULE_BYTES_PER_ENTRY * _count_entries(graph) + max(measured, _SMALL_MODULE_BYTES)


def _graph_only_bytes(graph: Graph, setup: Setup) -> int:
    """Count the bytes of label propagation or Node2Vec."""
    bytes_per_node = _BASELINE_BYTES_PER_SCORE * len(graph.classes)
    if setup.model == "node2vec":
        bytes_per_node += _FLOAT_BYTES * _EMBEDDING_COPIES * setup.hidden + _WALK_BYTES_PER_NODE
    return bytes_per_node * graph.n_nodes + _BASELINE_BYTES_PER_ENTRY * _count_entries(graph)


def _graph_of(task: Graph | Task) -> Graph:
    return task.graph if isinstance(task, Task) else task


def _all_widths(task: Graph | Task, setup: Setup) -> list[int]:
    """Return the width of the features and of every layer's output, including the stem's and the head's."""
    n_features = _graph_of(task).inputs.shape[1]
    n_outputs = task.n_outputs if isinstance(task, Task) else len(task.classes)
    widths = setup.widths(n_features, n_outputs)
    if setup.has_stem:
        widths.insert(0, n_features)
    if setup.has_head:
        widths.append(n_outputs)
    return widths


def _count_parameters(task: Graph | Task, setup: Setup) -> int:
    """Count the parameters of one seed, as if the stem and the head were graph layers."""
    model = setup.architecture
    count = 0
    for size_in, size_out in pairwise(_all_widths(task, setup)):
        count += (model.terms * size_in + 1) * size_out
        extra_shapes = model.extra_weight_shapes(size_in, size_out, False)
        count += sum(rows * columns for rows, columns in extra_shapes.values())
        if model.has_inner_layer:
            count += size_out * size_out
    return count


def _activation_floats(task: Graph | Task, setup: Setup) -> int:
    """Count the floats that one seed needs in a step, apart from its parameters."""
    graph = _graph_of(task)
    widths = _all_widths(task, setup)[1:]
    kept_for_backward = _copies_per_layer(setup) * graph.n_nodes * sum(widths)
    temporary = (3 + setup.architecture.terms) * graph.n_nodes * max(widths)
    on_edges = _count_entries(graph) * _floats_per_edge(setup, [*widths, max(widths)])

    n_items = len(task.labels) if isinstance(task, Task) else graph.n_nodes
    is_link_task = isinstance(task, Task) and task.resamples_items
    n_classes = 2 if is_link_task else widths[-1]
    # The scores of ten steps are turned into curves at once. A link gathers the rows of its two ends.
    scores = 40 * n_items * n_classes + 8 * n_items * widths[-1]
    return kept_for_backward + temporary + on_edges + scores + _dense_input_floats(graph, setup)


def _copies_per_layer(setup: Setup) -> int:
    """Count the tensors of its output's size that a layer keeps, including the gaps left in the heap."""
    model = setup.architecture
    copies = 3 + 2 * model.terms
    if model.has_inner_layer or not model.shortcuts.prune_nodes:
        copies += 5
    if setup.dropout:
        copies += 1
    if setup.remedy != "none" or setup.has_stem:
        copies += 1
    return copies


def _count_entries(graph: Graph) -> int:
    """Count the entries of Â, if every node gets a self-loop."""
    return graph.adjacency.nnz + graph.n_nodes


def _floats_per_edge(setup: Setup, widths: Sequence[int]) -> int:
    """Count the floats that layers of these widths keep for each edge."""
    model = setup.architecture
    return model.vectors_per_edge * sum(min(width, model.max_edge_width or width) for width in widths)


def _dense_input_floats(graph: Graph, setup: Setup) -> int:
    """Count the floats that one seed's first layer needs if it gets the features as a dense tensor."""
    if setup.architecture.shortcuts.sparse_features:
        return 0
    width = graph.inputs.shape[1]
    on_edges = _count_entries(graph) * _floats_per_edge(setup, [width])
    return _DENSE_INPUT_COPIES * graph.n_nodes * width + on_edges


def _graph_bytes(graph: Graph, setup: Setup, seeds: int) -> int:
    """Count the bytes of the features and of Â, in the forms that training, evaluation and the test need."""
    feature_bytes = (80 + 16 * seeds) * graph.inputs.nnz
    if not setup.architecture.shortcuts.sparse_features:
        feature_bytes += _FLOAT_BYTES * _STORED_FEATURE_COPIES * graph.n_nodes * graph.inputs.shape[1]
    n_blocks = min(setup.layers, _MAX_DISTINCT_BLOCKS)
    bytes_per_entry = 100 + (60 + 8 * seeds) * n_blocks
    return feature_bytes + bytes_per_entry * _count_entries(graph)
