"""The public function that looks inside a user's model."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gcn_core.api.graphs import as_graph, from_pyg
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.tasks.task import requested_rule
from gcn_core.runtime.console_progress import console_progress
from gcn_core.text.translation import _

if TYPE_CHECKING:
    from gcn_core.api.model_report import ModelReport


def inspect(model: Any, data: Any, *, forward: Callable[[Any, Any], Any] | None = None) -> "ModelReport":
    """Look inside a model that classifies nodes, and say what keeps it from learning.

    The model is run a few times. Its weights, buffers, gradients, mode and hooks, the data and the global
    random state are left as they were, also if it raises an exception.

    Parameters
    ----------
    model : torch.nn.Module
        A trained or an untrained model, whose output has a row for each node.
    data : torch_geometric.data.Data, Graph or NetworkX graph
        A ``Data`` object reaches the model as it is. Its ``y`` and its masks are used if it has them. Without
        features, ``x`` is the identity matrix, for up to 10,000 nodes.
    forward : callable, optional
        ``forward(model, data)`` runs the model. By default its signature decides between
        ``model(x, edge_index)``, ``model(data)`` and ``model(x)``.

    Returns
    -------
    ModelReport
        Its ``findings`` each have a ``kind`` and a ``text``, and are empty for a sound model. Its ``outputs``
        are those of the layers, by name. It draws itself in a notebook, and ``print`` gives its text.

    Raises
    ------
    ExplorerError
        If the model is no module, if it cannot be called as above, or if the data is not one graph. An
        exception of the model itself is passed on.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> from torch_geometric.nn.models import GCN
    >>> report = gcn.inspect(GCN(34, 16, num_layers=2, out_channels=4), gcn.load_graph("karate"))
    >>> report.findings, list(report.outputs)
    ([], ['convs.0', 'act', 'convs.1'])
    >>> gcn.inspect(GCN(34, 64, num_layers=32, out_channels=4), gcn.load_graph("karate")).findings[0].kind
    'vanishing-gradients'
    """
    from gcn_core.api.model_report import ModelReport
    from gcn_core.graphs import pyg
    from gcn_core.learning.user_models.calling import check_is_module, forward_by_signature
    from gcn_core.learning.user_models.probing import Probe, gradients_allowed

    check_is_module(model)
    if hasattr(data, "adjacency"):  # It is a Graph, or a NetworkX graph.
        graph = as_graph(data)
        graph = with_split(graph, requested_rule(graph, None))
        data = pyg.to_data(graph)
    else:
        with warnings.catch_warnings(action="ignore"):  # Nothing is left out of what the model gets.
            graph = with_split(from_pyg(pyg.without_features(data), weight="none"))
    name = type(model).__name__
    with console_progress(_("Inspecting {model}", model=name)), gradients_allowed():
        probe = Probe(model, forward or forward_by_signature(model), data, graph)
        return ModelReport(name, probe.gather(), probe.outputs)
