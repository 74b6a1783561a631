"""Everything that GCN Explorer computes.

The names in ``__all__`` are public, and the submodules are not. In the shapes that the docstrings give, n is
the number of nodes and f the number of features a node.

Examples
--------
One layer of a GCN without weights replaces each node's number with the mean over its neighbourhood.

>>> import gcn_core as gcn
>>> graph = gcn.Graph.from_edges([("a", "b"), ("b", "c")])
>>> mean = gcn.build_operator(graph, "row")
>>> gcn.trace_layers(mean, features=[[2], [4], [6]], weights=[None]).layers[0].output.ravel()
array([3., 4., 5.])
"""

from gcn_core.api.explaining import explain
from gcn_core.api.graphs import from_networkx, from_pyg, load_graph, match_nodes, to_networkx, to_pyg
from gcn_core.api.inspection import inspect
from gcn_core.api.layers import check_layer
from gcn_core.api.training import train
from gcn_core.api.views import view
from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.run import Run
from gcn_core.maths.operators import Operator, build_operator
from gcn_core.maths.trace import Trace, trace_layers

__all__ = [
    "ExplorerError",
    "Graph",
    "Operator",
    "Run",
    "Trace",
    "build_operator",
    "check_layer",
    "explain",
    "from_networkx",
    "from_pyg",
    "inspect",
    "load_graph",
    "match_nodes",
    "to_networkx",
    "to_pyg",
    "trace_layers",
    "train",
    "view",
]
