"""The current model on the current graph in plain PyG: as a homework script, and as notebooks.

None of the user's text is in them: nodes and classes go by number.
"""

import io
import re
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.export.pyg_imports import imports_for
from gcn_core.export.pyg_network import NetworkLayout
from gcn_core.export.templates import render_template
from gcn_core.figures.builder import plain_text
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.models import laplacian_lambda_max
from gcn_core.learning.pyg_equivalents import PygCase
from gcn_core.learning.setup import Setup
from gcn_core.lessons.common.formulas import operator_product
from gcn_core.maths.operators import NORMALISATIONS, build_operator
from gcn_core.maths.remedies import DROPPED_SHARE, INITIAL_SHARE
from gcn_core.text.translation import N_, _

NO_SAMPLED_SCRIPT = N_(
    "Scripts and notebooks are not offered for a sampled run, because PyG's NeighborLoader needs a compiled "
    "extra package. Switch sampling off to get those of the full graph."
)
#: Edge weights between this and its inverse can be normalised in single precision.
_LIGHTEST_IN_FLOAT32 = 1e-15
#: F.normalize divides a row that sums to less than this by this number, unless it is told otherwise.
_SMALLEST_NORMALISED_ROW = 1e-12
#: In the notebook's template, each such line begins a cell of "text" or of "code".
_CELL_MARKER = re.compile(r"(?m)^# %% (\w+)\n")


def script_files(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> dict[str, bytes]:
    """Return a script that trains and tests the model, and its data, by file name.

    ``steps`` takes the place of the setup's number of steps, for a run that was stopped early.
    """
    values = _template_values(graph, setup, seed, steps)
    imports = imports_for(_render("homework.py", values))
    source = _render("homework.py", values, imports)
    return {"homework.py": source.encode(), "graph.npz": _graph_npz(graph, setup)}


def notebook_files(graph: Graph, setup: Setup, seed: int, steps: int | None = None) -> dict[str, bytes]:
    """Return a complete notebook, one with gaps for a student to fill, and their data, by file name.

    ``steps`` takes the place of the setup's number of steps, for a run that was stopped early.
    """
    values = _template_values(graph, setup, seed, steps)
    # The student gets the imports that the solutions use.
    code_cells = [content for kind, content in _cells(_render("notebook.py", values)) if kind == "code"]
    imports = imports_for("\n".join(code_cells))
    complete = _render("notebook.py", values, imports)
    with_gaps = _render("notebook.py", values, imports, has_gaps=True)
    return {
        "complete.ipynb": _to_notebook(complete),
        "gaps.ipynb": _to_notebook(with_gaps),
        "graph.npz": _graph_npz(graph, setup),
    }


def _cells(source: str) -> list[tuple[str, str]]:
    """Return the kind and the content of each cell."""
    # Splitting gives what precedes the first marker, and then each cell's kind and its content in turn.
    _preamble, *parts = _CELL_MARKER.split(source)
    return list(zip(parts[::2], parts[1::2], strict=True))


def _to_notebook(source: str) -> bytes:
    import nbformat
    from nbformat import v4

    cell_builders = {"text": v4.new_markdown_cell, "code": v4.new_code_cell}
    cells = []
    for number, (kind, content) in enumerate(_cells(source)):
        cells.append(cell_builders[kind](content.strip(), id=f"cell-{number}"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return str(nbformat.writes(notebook)).encode()


def _render(template: str, values: dict[str, object], imports: str = "", *, has_gaps: bool = False) -> str:
    def gap(code: str, hint: str) -> str:
        return f'todo("{hint}")' if has_gaps else code

    return render_template(template, imports=imports, gap=gap, has_gaps=has_gaps, **values)


def _template_values(graph: Graph, setup: Setup, seed: int, steps: int | None) -> dict[str, object]:
    pyg_equivalent = setup.architecture.pyg_equivalent
    if pyg_equivalent is None:
        raise ExplorerError(
            _("{model} has no equivalent in PyG, so there is no script.", model=_(setup.architecture.title))
        )
    if setup.fan_out:
        raise ExplorerError(_(NO_SAMPLED_SCRIPT))
    setup = setup.resolved()
    graph = with_split(graph)
    case = _pyg_case(graph, setup)
    # In PyG, one module stands for all the layers of a linear model.
    modules = replace(setup, layers=1) if setup.architecture.is_linear else setup
    masks = _masks(graph)
    a_hat_html = operator_product(setup.norm, setup.self_loops)

    @cache
    def largest_eigenvalue() -> float:
        return laplacian_lambda_max(build_operator(graph, setup.norm, self_loops=setup.self_loops).matrix)

    return {
        "setup": setup,
        "graph": graph,
        "case": case,
        "network": NetworkLayout(
            modules, pyg_equivalent(case), graph.inputs.shape[1], len(graph.classes), graph.weighted
        ),
        "masks": masks,
        "has_tiny_features": (abs(graph.inputs.data) < _SMALLEST_NORMALISED_ROW).any(),
        "norm": NORMALISATIONS[setup.norm],
        "a_hat": operator_product(setup.norm, setup.self_loops, latex=True),
        "a_hat_text": plain_text(a_hat_html.replace("</sup>", " ")).strip(),
        "largest_eigenvalue": largest_eigenvalue,
        "seed": seed,
        "steps": setup.steps if steps is None else steps,
        "stopping": setup.stopping if masks["val_mask"].any() else "never",
        "initial_share": INITIAL_SHARE,
        "dropped_share": DROPPED_SHARE,
    }


def _pyg_case(graph: Graph, setup: Setup) -> PygCase:
    return PygCase(
        norm=setup.norm,
        self_loops=setup.self_loops,
        remedy=setup.remedy,
        bias=setup.architecture.bias and not setup.plain_glorot,
        layers=setup.layers,
        hidden=setup.hidden,
        dropout=setup.dropout,
        directed=graph.directed,
        weighted=graph.weighted,
        has_loops=graph.n_self_loops > 0,
        fits_float32=_fit_float32(graph.adjacency.data),
    )


def _masks(graph: Graph) -> dict[str, Array]:
    """Return the split as masks, under PyG's names."""
    roles = {"train_mask": Role.TRAIN, "val_mask": Role.VALIDATION, "test_mask": Role.TEST}
    return {name: np.asarray(graph.split) == role for name, role in roles.items()}


def _graph_npz(graph: Graph, setup: Setup) -> bytes:
    """Return the graph as NumPy arrays, with a probe vector and its product with Â to check an Â against."""
    setup = setup.resolved()
    graph = with_split(graph)
    entries = graph.adjacency.tocoo()
    features = graph.inputs.tocoo()
    a_hat = build_operator(graph, setup.norm, self_loops=setup.self_loops).matrix
    probe = np.random.default_rng(0).integers(1, 10, graph.n_nodes).astype(np.float32)
    with np.errstate(over="ignore"):  # Where Â is too large for single precision, it is so in the script too.
        a_hat_probe = (a_hat @ probe).astype(np.float32)
    arrays: dict[str, Any] = {
        "edge_index": np.array([entries.col, entries.row], dtype=np.int64),
        "edge_weight": entries.data.astype(np.float32 if _fit_float32(entries.data) else np.float64),
        "x_row": features.row.astype(np.int32),
        "x_column": features.col.astype(np.int32),
        "x_value": features.data.astype(np.float32),
        "y": np.asarray(graph.labels, dtype=np.int64),
        **_masks(graph),
        "probe": probe,
        "a_hat_probe": a_hat_probe,
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def _fit_float32(weights: Array) -> bool:
    """Return whether single precision, in which PyG's layers take edge weights, leaves Â as it is."""
    return bool(((weights >= _LIGHTEST_IN_FLOAT32) & (weights <= 1 / _LIGHTEST_IN_FLOAT32)).all())
