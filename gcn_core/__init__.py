"""Everything that GCN Explorer computes. What ``__all__`` lists is public; the submodules are not."""

from gcn_core.api import from_networkx, from_pyg, load_graph, to_networkx, to_pyg, train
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
    "from_networkx",
    "from_pyg",
    "load_graph",
    "to_networkx",
    "to_pyg",
    "trace_layers",
    "train",
]
