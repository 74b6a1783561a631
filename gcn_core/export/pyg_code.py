"""The current model on the current graph in plain PyG: as a homework script, and as notebooks.

None of the user's text is in them: nodes and classes go by number.
"""

import io
import re

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.export.templates import render_template
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.setup import Setup
from gcn_core.lessons.common.formulas import operator_product
from gcn_core.maths.operators import NORMALISATIONS, build_operator
from gcn_core.maths.remedies import DROPPED_SHARE, INITIAL_SHARE
from gcn_core.text.translation import _

#: Edge weights between this and its inverse can be normalised in single precision.
_LIGHTEST_IN_FLOAT32 = 1e-15
#: In the notebook's template, each such line begins a cell of "text" or of "code".
_CELL_MARKER = re.compile(r"(?m)^# %% (\w+)\n")


def script_files(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> dict[str, bytes]:
    """Return a script that trains and tests the model, and its data, by file name.

    ``steps`` takes the place of the setup's number of steps, for a run that was stopped early.
    """
    source = _render_source("homework.py", graph, setup, seed, steps, has_gaps=False)
    return {"homework.py": source.encode(), "graph.npz": _graph_npz(graph, setup)}


def notebook_files(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> dict[str, bytes]:
    """Return a complete notebook, one with gaps for a student to fill, and their data, by file name.

    ``steps`` takes the place of the setup's number of steps, for a run that was stopped early.
    """
    complete = _render_source("notebook.py", graph, setup, seed, steps, has_gaps=False)
    with_gaps = _render_source("notebook.py", graph, setup, seed, steps, has_gaps=True)
    return {
        "complete.ipynb": _to_notebook(complete),
        "gaps.ipynb": _to_notebook(with_gaps),
        "graph.npz": _graph_npz(graph, setup),
    }


def _to_notebook(source: str) -> bytes:
    import nbformat
    from nbformat import v4

    cell_builders = {"text": v4.new_markdown_cell, "code": v4.new_code_cell}
    # Splitting gives what precedes the first marker, and then each cell's kind and its content in turn.
    _preamble, *parts = _CELL_MARKER.split(source)
    cells = []
    for number, (kind, content) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        cells.append(cell_builders[kind](content.strip(), id=f"cell-{number}"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return str(nbformat.writes(notebook)).encode()


def _render_source(
    template: str, graph: Graph, setup: Setup, seed: int, steps: int | None, *, has_gaps: bool
) -> str:
    def gap(code: str, hint: str) -> str:
        return f'todo("{hint}")' if has_gaps else code

    if setup.architecture.pyg_equivalent is None:
        raise ExplorerError(
            _("{model} has no equivalent in PyG, so there is no script.", model=_(setup.architecture.title))
        )
    setup = setup.resolved()
    graph = with_split(graph)
    has_validation = Role.VALIDATION in np.asarray(graph.split)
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
        monitored="validation" if has_validation else "train",
        stopping=setup.stopping if has_validation else "never",
        initial_share=INITIAL_SHARE,
        dropped_share=DROPPED_SHARE,
        gap=gap,
        has_gaps=has_gaps,
    )


def _graph_npz(graph: Graph, setup: Setup) -> bytes:
    """Return the graph as NumPy arrays, with a probe vector and its product with Â to check an Â against."""
    setup = setup.resolved()
    graph = with_split(graph)
    entries = graph.adjacency.tocoo()
    features = graph.inputs.tocoo()
    a_hat = build_operator(graph, setup.norm, self_loops=setup.self_loops).matrix
    probe = np.random.default_rng(0).integers(1, 10, graph.n_nodes).astype(np.float32)
    buffer = io.BytesIO()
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
        a_hat_probe=(a_hat @ probe).astype(np.float32),
    )
    return buffer.getvalue()


def _edge_weights(weights: Array) -> Array:
    """Return the weights in single precision, as PyG's layers take them, unless that would change Â."""
    fit = (weights >= _LIGHTEST_IN_FLOAT32) & (weights <= 1 / _LIGHTEST_IN_FLOAT32)
    return weights.astype(np.float32 if fit.all() else np.float64)
