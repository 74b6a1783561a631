"""The public function that explains one prediction."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import scipy.sparse as sp

from gcn_core.api.graphs import as_graph, from_pyg
from gcn_core.api.predicting import fit_together
from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.learning.explanation.effects import Effects, Predictor, measure_effects
from gcn_core.learning.explanation.lookup import Lookup
from gcn_core.learning.run import Run
from gcn_core.runtime.console_progress import console_progress
from gcn_core.text.translation import _

if TYPE_CHECKING:
    from gcn_core.api.explanation import Explanation


def explain(
    model: Any,
    data: Any,
    node: Any,
    *,
    without_edges: Iterable[Sequence[Any]] = (),
    without_features: Iterable[int | str] = (),
    max_edges: int | None = None,
    forward: Callable[[Any, Any], Any] | None = None,
) -> "Explanation":
    """Say which edges and features push one node's prediction, and which hold it back.

    An edge's effect is the predicted class's probability, minus what that is once the edge is removed and the
    model is run again. An undirected edge is removed in both directions. The model runs in evaluation mode,
    and it, the data and the global random state are left as they were.

    Parameters
    ----------
    model : Run or torch.nn.Module
        A run from `train`, or a trained module whose output has a row of class scores for each node.
    data : torch_geometric.data.Data, Graph or NetworkX graph
        The graph. A ``Data`` object reaches a module as it is.
    node : int or str
        The node's index in a ``Data`` object, and otherwise its name.
    without_edges : iterable of pairs of nodes, optional
    without_features : iterable of int or str, optional
        What if these edges were gone, and these columns of the model's input were 0? The result's ``what_if``
        then has the probabilities.
    max_edges : int, optional
        Only so many edges, the nearest, are tried. The default is as many as take about a second.
    forward : callable, optional
        ``forward(model, data)`` runs a module, as in `inspect`. It must take the edges from ``data``.

    Returns
    -------
    Explanation
        It has ``edges``, which maps each tried pair of nodes to its effect, and ``features``, ``predicted``
        and ``probabilities``. It draws itself in a notebook, and ``print`` gives its text.

    Raises
    ------
    ExplorerError
        If the node, an edge or a feature is unknown, or if the run is unfinished or does not fit the graph.
        An exception of a module itself is passed on.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> karate = gcn.load_graph("karate")
    >>> [run] = gcn.train(karate, device="cpu")
    >>> explanation = gcn.explain(run, karate, "11", without_edges=[("0", "11")])
    >>> next(iter(explanation.edges))  # Member 11 has only one friend.
    ('0', '11')
    >>> predicted = explanation.predicted
    >>> lost = explanation.probabilities[predicted] - explanation.what_if[predicted]
    >>> bool(abs(lost - explanation.edges["0", "11"]) < 1e-6)
    True
    """
    from gcn_core.api.explanation import Explanation
    from gcn_core.lessons.train.why.names import with_output_classes

    if max_edges is not None and not (isinstance(max_edges, Integral) and max_edges >= 1):
        raise ExplorerError(_("max_edges must be a whole number of at least 1."))
    if isinstance(model, list) and model and isinstance(model[0], Run):
        raise ExplorerError(_("This is a list of runs. Pass one of them, such as runs[0]."))
    is_pyg = not hasattr(data, "adjacency")  # A Graph and a NetworkX graph have that.
    if isinstance(model, Run):
        model, graph = fit_together(model, data)
    else:
        graph = _graph_of(data) if is_pyg else as_graph(data)
    lookup = Lookup(graph, by_index=is_pyg)
    index = lookup.node(node)
    change = lookup.change(without_edges, without_features)

    def measure(predictor: Predictor) -> tuple[Effects, Array | None]:
        return measure_effects(predictor, max_edges), predictor.probabilities(change) if change else None

    if isinstance(model, Run) and forward is not None:
        raise ExplorerError(_("A run knows how to call its model, so leave out the argument forward."))
    with console_progress(_("Explaining node {node}", node=graph.ids[index])):
        if isinstance(model, Run):
            effects, what_if = _explain_run(model, graph, index, measure)
        else:
            pyg_data = data if is_pyg else None
            effects, what_if = _explain_module(model, forward, pyg_data, graph, index, measure)
    classes = model.classes if isinstance(model, Run) else ()
    if is_pyg and len(classes) == len(graph.classes):  # PyG's labels are positions, and not names.
        graph = replace(graph, classes=classes)
    graph = with_output_classes(graph, len(effects.probabilities), classes)
    return Explanation(graph, _node_keys(data, graph, is_pyg), effects, change, what_if)


_Measure = Callable[[Predictor], tuple[Effects, Array | None]]


def _graph_of(data: Any) -> Graph:
    """Convert a PyG graph for a module. That gets the features directly, so only their number is kept."""
    from gcn_core.graphs import pyg

    y: Any = getattr(data, "y", None)
    if hasattr(y, "frac") and y.is_floating_point() and y.frac().nan_to_num().any():
        raise ExplorerError(_("The values of y are not classes. Only a predicted class can be explained."))
    with warnings.catch_warnings(action="ignore"):  # Nothing is left out of what the module gets.
        graph = from_pyg(pyg.without_features(data), weight="none")
    if data.x is None:
        return graph
    return replace(graph, features=sp.csr_array((graph.n_nodes, data.x.shape[1:].numel())))


def _node_keys(data: Any, graph: Graph, is_pyg: bool) -> Sequence[Any]:
    """Return what the caller knows each node by."""
    if is_pyg:
        return range(graph.n_nodes)
    if isinstance(data, Graph):
        return graph.ids
    by_name = {str(node): node for node in data}
    return [by_name.get(name, name) for name in graph.ids]


def _explain_module(
    model: Any, forward: Any, data: Any, graph: Graph, node: int, measure: _Measure
) -> tuple[Effects, Array | None]:
    from gcn_core.graphs.pyg import to_data
    from gcn_core.learning.explanation.modules import module_predictor
    from gcn_core.learning.user_models.calling import check_is_module, forward_by_signature

    check_is_module(model)
    data = to_data(graph) if data is None else data
    with module_predictor(model, forward or forward_by_signature(model), data, graph, node) as predictor:
        return measure(predictor)


def _explain_run(run: Run, graph: Graph, node: int, measure: _Measure) -> tuple[Effects, Array | None]:
    from gcn_core.learning.explanation.runs import with_predictor
    from gcn_core.learning.prediction import task_for

    return with_predictor(task_for(run, graph), run, node, measure)
