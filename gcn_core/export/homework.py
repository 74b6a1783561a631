"""A standalone PyG script that trains the current model on the current graph."""

import base64
import io
from string import Template
from textwrap import indent

import numpy as np

from gcn_core.graphs.graph import Graph
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.setup import ATTENTION_HEADS, Setup
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import DROPPED_SHARE, INITIAL_SHARE
from gcn_core.paths import ASSETS

#: Model → how layer k from width a to width b is made, and how it is called.
_WEIGHTED = "layer(h, edges, weights)"
_LAYERS = {
    "mlp": ("nn.Linear(a, b, bias=BIAS)", "layer(h)"),
    "gnn": ("gnn.GCNConv(a, b, normalize=False, bias=False)", _WEIGHTED),
    "gcn": ("gnn.GCNConv(a, b, normalize=False, bias=BIAS)", _WEIGHTED),
    "gat": (
        f"gnn.GATConv(a, b // (heads := math.gcd({ATTENTION_HEADS}, b) if k < LAYERS else 1), heads, "
        "dropout=DROPOUT, add_self_loops=False, bias=BIAS)",
        "layer(h, edges)",
    ),
    "sage": ("gnn.GraphConv(a, b, bias=BIAS)", _WEIGHTED),
    "gcnii": (
        f"gnn.GCN2Conv(a, {INITIAL_SHARE}, 0.5, k, normalize=False)",
        "layer(h, first, edges, weights)",
    ),
    "chebyshev3": ("gnn.ChebConv(a, b, K=4, bias=BIAS)", "layer(h, edge_index, edge_weight)"),
    "chebyshev2": ("gnn.ChebConv(a, b, K=3, bias=BIAS)", "layer(h, edge_index, edge_weight)"),
    "first-order": ("gnn.GraphConv(a, b, bias=BIAS)", _WEIGHTED),
    "single": (
        "gnn.GCNConv(a, b, normalize=False, bias=BIAS)",
        "layer(h, *add_self_loops(edges, weights, 1.0, n))",
    ),
}
_INITIAL = (
    "nn.Linear(a, b, bias=BIAS)",
    f"layer({1 - INITIAL_SHARE:g} * gnn.SimpleConv()(h, edges, weights) + {INITIAL_SHARE} * first)",
)
_AFTER = {
    "residual": "h = h + previous if h.shape == previous.shape else h",
    "pairnorm": "h = gnn.PairNorm(eps=1e-12)(h)",
    "jumping": "best = h if layer is self.layers[0] else torch.maximum(best, h)",
}
_ACTIVATIONS = {"relu": "F.relu", "tanh": "torch.tanh", "elu": "F.elu", "none": "nn.Identity()"}
_STOPS = {
    "never": "",
    "mean": "if step > 10 and losses[-1] > sum(losses[-11:-1]) / 10:\n    break",
    "patience": "if losses[-1] == min(losses):\n    kept = copy.deepcopy(model.state_dict())\n"
    "elif step - losses.index(min(losses)) >= 100:\n    break",
}


def homework_script(graph: Graph, setup: Setup, seed: int) -> str:
    """No text of the user's is in it: nodes and classes go by number."""
    setup, kind = setup.resolved(), NORMALISATIONS[setup.resolved().norm]
    make, call = _INITIAL if setup.remedy == "initial" else _LAYERS[setup.model]
    last = "HIDDEN" if setup.has_stem or setup.remedy == "jumping" else "2" if setup.has_head else "classes"
    output = "best" if setup.remedy == "jumping" else "h"
    lines = {
        "loops": "edges, weights = add_remaining_self_loops(edges, weights, 1.0, n)" * setup.self_loops,
        "drop_edges": (
            f"edges, kept = dropout_edge(edges, {DROPPED_SHARE}, "
            f"force_undirected={not graph.directed}, training=training)\n"
            "weights = weights[kept]"
        )
        * (setup.remedy == "dropedge"),
        "scale": "x = x / x.abs().sum(dim=1, keepdim=True).clamp(min=1e-30)" * setup.normalise_features,
        "stem": "self.stem = nn.Linear(x.shape[1], HIDDEN)" * setup.has_stem,
        "head": "self.head = nn.Linear(widths[-1], classes)" * setup.has_head,
        "use_stem": "h = first = activate(self.stem(self.drop(h)))" * setup.has_stem,
        "after": _AFTER.get(setup.remedy, ""),
        "stop": _STOPS[setup.stopping],
        "restore": "model.load_state_dict(kept)" * (setup.stopping == "patience"),
    }
    template = ""
    for line in (ASSETS / "homework.py.txt").read_text(encoding="utf-8").splitlines(keepends=True):
        own = lines.get(line.strip().removeprefix("$$"))
        template += (
            line
            if own is None or "$$" not in line
            else indent(own + "\n", line[: line.index("$")]) * bool(own)
        )
    return Template(template).substitute(
        vars(setup),
        title=setup.title,
        seed=seed,
        bias=not setup.plain_glorot,
        receiver_power=kind.receiver_power,
        sender_power=kind.sender_power,
        sender_degrees="senders" if kind.by_out_degree else "receivers",
        first="HIDDEN" if setup.has_stem else "x.shape[1]",
        last=last,
        make=make,
        call=call,
        activate=_ACTIVATIONS[setup.activation],
        activated="True" if setup.has_head else "layer is not self.layers[-1]",
        output=f"self.head(self.drop({output}))" if setup.has_head else output,
        inner=f"model.layers[{int(not setup.has_stem)}:]",
        classes=len(graph.classes),
        data=_packed(with_split(graph)),
    )


def _packed(graph: Graph) -> str:
    entries, features, buffer = graph.adjacency.tocoo(), graph.inputs.tocoo(), io.BytesIO()
    np.savez_compressed(
        buffer,
        edge_index=np.array([entries.col, entries.row], dtype=np.int32),
        edge_weight=entries.data.astype(np.float32),
        x_index=np.array([features.row, features.col], dtype=np.int32),
        x_value=features.data.astype(np.float32),
        x_shape=features.shape,
        y=np.asarray(graph.labels),
        split=np.asarray(graph.split),
    )
    return base64.b64encode(buffer.getvalue()).decode()
