"""The public function that returns a page's view, and the pictures of the public classes."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gcn_core.graphs.graph import Graph
from gcn_core.learning.run import Run
from gcn_core.maths.operators import Operator
from gcn_core.runtime.console_progress import console_progress
from gcn_core.runtime.display import HTML_RENDERERS

if TYPE_CHECKING:
    from gcn_core.export.display.notebook_view import NotebookView


def view(page: str, graph: Graph | str | Path | Any = None, **settings: Any) -> "NotebookView":
    """Return a view of one of the app's pages, which shows itself in a notebook and can be saved.

    A view that shows a training trains first. The Experiments page shows the stored results.

    Parameters
    ----------
    page : str
        "home", "graph", "matrices", "message-passing", "model", "depth", "limits", "train" or "experiments".
    graph : Graph, torch_geometric.data.Data, networkx.Graph, str or Path, optional
        A graph, the name of a built-in one, or a file. The default is the page's example.
    **settings
        ``view`` chooses one of the page's views, and the default is its first. The others are the page's
        controls, named as in the app's links or as in `train`: for example ``norm``, ``self_loops``,
        ``layers``, ``remedy``, ``model`` and ``seed``. ``node``, ``sender``, ``centre`` and ``partner`` take
        a node's name, or its index in a ``Data`` object. A value of None leaves the default.

    Returns
    -------
    NotebookView
        It has ``sentences``, ``charts`` and ``save(path)``.

    Raises
    ------
    ExplorerError
        If the page, the view, a setting, a value or a node is unknown, or if the model cannot be trained.

    Warns
    -----
    UserWarning
        If a setting belongs to another page, if the view does not use the graph, or if the CPU is used
        because a GPU has failed.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> gcn.view("depth", "karate", view="measure", norm="row", layers=16)
    NotebookView('How fast does over-smoothing set in? · Karate club', charts=['measures'])
    >>> triangle = gcn.Graph.from_edges([("a", "b"), ("b", "c"), ("c", "a")])
    >>> gcn.view("matrices", triangle, norm="sum").charts["a-hat"].caption
    'A stronger blue is a larger weight, and Σ marks the sums. Every row sums to 3. Every column sums to 3.'
    """
    from gcn_core.api.view_arguments import read_arguments
    from gcn_core.export.display.pages import page_view
    from gcn_core.lessons.catalogue import view_title

    scene, argument_notices = read_arguments(page, graph, settings)
    for notice in argument_notices:
        warnings.warn(notice, stacklevel=2)
    with console_progress(view_title(scene.page, scene.settings)):
        shown, training_notices = page_view(scene)
    for notice in training_notices:
        warnings.warn(notice, stacklevel=2)
    return shown


def _object_html(value: Graph | Operator | Run) -> str:
    from gcn_core.export.display.objects import object_view

    return object_view(value)._repr_html_()


HTML_RENDERERS.update(dict.fromkeys([Graph, Operator, Run], _object_html))
