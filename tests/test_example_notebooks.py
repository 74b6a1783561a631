"""Every notebook in ``docs/examples`` runs in a real kernel, and shows what its text says."""

import html
import os

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.server import PATIENCE, ROOT

NOTEBOOKS = sorted((ROOT / "docs" / "examples").glob("*.ipynb"))
#: What each notebook's outputs must contain, in this order.
EXPECTED_OUTPUTS = {
    "why-doesnt-my-gnn-learn.ipynb": [
        "unregistered-parameters: ",
        "random-in-eval: ",
        "softmax-output: ",
        "vanishing-gradients: ",
        "over-smoothing: ",
        "GCN: nothing found",
        "% of the validation nodes",
    ],
    "write-a-gcn-layer.ipynb": [
        "Found 3 mistakes",
        "✗ 100",  # In the picture, node 1 has the message of node 2 alone.
        "[degrees-without-loops]",
        "No mistake found",
        "FirstAttempt ['not-normalised', 'no-self-loops', 'messages-overwritten']",
        "SecondAttempt ['degrees-without-loops']",
        "GCNLayer []",
    ],
}


def shown_text(output):
    """Return what a notebook shows of one output: its HTML if it has any, and else its text."""
    if output.output_type == "stream":
        return output.text
    return html.unescape(output.data.get("text/html") or output.data["text/plain"])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_it_is_valid_and_stored_without_outputs(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_it_runs_and_shows_what_it_says(path, tmp_path, monkeypatch):
    # The kernel must import this checkout, wherever the package is installed from.
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=PATIENCE, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    rest = "\n".join(map(shown_text, outputs))
    for expected in EXPECTED_OUTPUTS[path.name]:
        _before, found, rest = rest.partition(expected)
        assert found, expected
