"""A standalone PyG script that trains the current model on the current graph."""

import base64
import io

import numpy as np
from jinja2 import StrictUndefined, Template

from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.setup import Setup
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import DROPPED_SHARE, INITIAL_SHARE
from gcn_core.paths import ASSETS


def homework_script(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> str:
    """No text of the user's is in it: nodes and classes go by number. ``steps`` are a stopped run's."""
    setup, graph = setup.resolved(), with_split(graph)
    validates = Role.VALIDATION in np.asarray(graph.split)
    source = (ASSETS / "homework.py.jinja").read_text(encoding="utf-8")
    return Template(source, trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined).render(
        setup=setup,
        model=setup.kind,
        norm=NORMALISATIONS[setup.norm],
        widths=setup.widths(graph.inputs.shape[1], len(graph.classes)),
        graph=graph,
        data=_packed(graph),
        seed=seed,
        steps=setup.steps if steps is None else steps,
        watched="validation" if validates else "train",
        stopping=setup.stopping if validates else "never",
        share=INITIAL_SHARE,
        dropped=DROPPED_SHARE,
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
