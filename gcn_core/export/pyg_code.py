"""The current model on the current graph in plain PyG: as a script, and as notebooks.

No text of the user's is in them: nodes and classes go by number. ``steps`` are those of a stopped run.
"""

import io
import re
from collections.abc import Callable

import numpy as np

from gcn_core.export.templates import render_template
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.setup import Setup
from gcn_core.lessons.common.formulas import operator_product
from gcn_core.maths.operators import NORMALISATIONS, build_operator
from gcn_core.maths.remedies import DROPPED_SHARE, INITIAL_SHARE

#: Edge weights between this and its inverse can be normalised in single precision.
_LIGHTEST_IN_FLOAT32 = 1e-15


def script_files(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> dict[str, bytes]:
    source = _source("homework.py", graph, setup, seed, steps, _complete)
    return {"homework.py": source.encode(), "graph.npz": _data(graph, setup)}


def notebook_files(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> dict[str, bytes]:
    import nbformat
    from nbformat import v4

    def notebook(gap: Callable[[str, str], str]) -> bytes:
        parts = re.split(r"(?m)^# %% (\w+)\n", _source("notebook.py", graph, setup, seed, steps, gap))[1:]
        make = {"text": v4.new_markdown_cell, "code": v4.new_code_cell}
        cells = [make[parts[i]](parts[i + 1].strip(), id=f"cell-{i // 2}") for i in range(0, len(parts), 2)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        return str(nbformat.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))).encode()

    return {
        "complete.ipynb": notebook(_complete),
        "gaps.ipynb": notebook(_blank),
        "graph.npz": _data(graph, setup),
    }


def _complete(code: str, _hint: str) -> str:
    return code


def _blank(_code: str, hint: str) -> str:
    return f'todo("{hint}")'


def _source(
    template: str, graph: Graph, setup: Setup, seed: int, steps: int | None, gap: Callable[[str, str], str]
) -> str:
    setup, graph = setup.resolved(), with_split(graph)
    validates = Role.VALIDATION in np.asarray(graph.split)
    return render_template(
        template,
        setup=setup,
        model=setup.architecture,
        norm=NORMALISATIONS[setup.norm],
        a_hat=operator_product(setup.norm, setup.self_loops, latex=True),
        widths=setup.widths(graph.inputs.shape[1], len(graph.classes)),
        graph=graph,
        seed=seed,
        steps=setup.steps if steps is None else steps,
        watched="validation" if validates else "train",
        stopping=setup.stopping if validates else "never",
        share=INITIAL_SHARE,
        dropped=DROPPED_SHARE,
        gap=gap,
        has_gaps=gap is _blank,
    )


def _data(graph: Graph, setup: Setup) -> bytes:
    """With some numbers and their product with the app's Â, to check another Â against."""
    setup, graph = setup.resolved(), with_split(graph)
    entries, features, buffer = graph.adjacency.tocoo(), graph.inputs.tocoo(), io.BytesIO()
    probe = np.random.default_rng(0).integers(1, 10, graph.n_nodes).astype(np.float32)
    np.savez_compressed(
        buffer,
        edge_index=np.array([entries.col, entries.row], dtype=np.int32),
        edge_weight=_edge_weights(entries.data),
        x_index=np.array([features.row, features.col], dtype=np.int32),
        x_value=features.data.astype(np.float32),
        x_shape=features.shape,
        y=np.asarray(graph.labels),
        split=np.asarray(graph.split),
        probe=probe,
        a_hat_probe=(build_operator(graph, setup.norm, self_loops=setup.self_loops).matrix @ probe).astype(
            "f"
        ),
    )
    return buffer.getvalue()


def _edge_weights(weights: Array) -> Array:
    """In single precision, as PyG's layers take them, unless that would change Â."""
    fit = (weights >= _LIGHTEST_IN_FLOAT32) & (weights <= 1 / _LIGHTEST_IN_FLOAT32)
    return weights.astype(np.float32 if fit.all() else np.float64)
