"""What is said about the graph itself."""

import numpy as np

from gcn_core.graphs.graph import Graph
from gcn_core.graphs.structure import components, homophily
from gcn_core.runtime.memo import remember
from gcn_core.text.notation import count


def facts(graph: Graph) -> str:
    def make() -> str:
        parts = [count(graph.n_nodes, "node"), count(graph.n_edges, "edge")]
        parts += [count(graph.n_self_loops, "loop")] * bool(graph.n_self_loops)
        parts += ["directed" if graph.directed else "undirected", *["weighted"] * graph.weighted]
        parts.append(count(len(np.unique(components(graph.adjacency))), "component"))
        parts.append(
            "no features (X = I)" if graph.features is None else count(graph.features.shape[1], "feature")
        )
        parts.append(count(len(graph.classes), "class") if graph.classes else "no labels")
        if (share := homophily(graph)) is not None:
            parts.append(f"homophily {share:.2f}")
        return " · ".join(parts)

    return remember(("facts", graph.fingerprint), make)
