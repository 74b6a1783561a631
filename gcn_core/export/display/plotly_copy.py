"""Decides which output of a notebook holds its one copy of Plotly.

The first output of a kernel does, and so does the next one after that output's cell has been run again or
deleted. A kernel is not told when an output is cleared. JupyterLab then still draws, with the copy that the
plotly package has installed into it: see ``assets/js/notebook_plotly.js``.
"""

import sys
from functools import cache
from typing import Any


class PlotlyCopy:
    """Keeps track of whether a notebook has a copy of Plotly, and in which cell.

    Parameters
    ----------
    shell
        IPython's shell, or None if there is none.
    """

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._is_in_notebook = False
        self._cell_id: str | None = None
        if shell is not None:
            shell.events.register("pre_run_cell", self._before_cell)

    def claim(self) -> bool:
        """Return whether the output that is being made must hold the copy."""
        # Colab puts each output into a frame of its own, so they cannot share anything.
        if self._is_in_notebook and "google.colab" not in sys.modules:
            return False
        self._is_in_notebook = True
        self._cell_id = self._request_metadata().get("cellId")
        return True

    def _before_cell(self, _info: object) -> None:
        metadata = self._request_metadata()
        cells_without_output = [metadata.get("cellId"), *metadata.get("deletedCells", ())]
        if self._cell_id is not None and self._cell_id in cells_without_output:
            self._is_in_notebook = False

    def _request_metadata(self) -> dict[str, Any]:
        """Return what the notebook has sent along with the cell that is running. A terminal sends nothing."""
        request = getattr(self._shell, "parent_header", {})
        return request.get("metadata", {})


@cache
def notebook_copy() -> PlotlyCopy:
    """Return the record for the notebook that this process serves."""
    ipython = sys.modules.get("IPython")
    return PlotlyCopy(ipython.get_ipython() if ipython else None)
