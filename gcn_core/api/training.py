"""The public function that trains."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.run import Run
from gcn_core.learning.setup import make_setup
from gcn_core.learning.tasks.task import as_task, requested_rule
from gcn_core.text.translation import _


def train(
    graph: Graph,
    *,
    recipe: str = "tutorial",
    seeds: Iterable[int] = (0,),
    device: str = "auto",
    split: str | Sequence[float] | None = None,
    **settings: Any,
) -> list[Run]:
    """Train a model to classify the graph's nodes, once for each seed, and test it.

    Parameters
    ----------
    graph : Graph
        A graph with labels. If it has no features, X = I is used.
    recipe : {"tutorial", "kipf", "deep", "gcnii", "gat", "karate"}, default "tutorial"
        A named set of settings. The default trains a GCN of two layers and 16 hidden units for 101 steps.
    seeds : iterable of int, default (0,)
        Each seed decides the initial weights and the dropout of one run.
    device : {"auto", "cpu", "cuda"}, default "auto"
        With "auto", a GPU is used if there is one that works.
    split : str or sequence of float, optional
        The shares of the labels for training, validation and testing, such as ``(80, 10, 10)`` or
        ``"80/10/10"``. The default is 60, 20 and 20, but with fewer than ten labels a class none are held
        out. Nodes to which ``graph.split`` gives a role keep it.
    **settings
        Values that replace the recipe's: ``model``, ``norm``, ``self_loops``, ``remedy``, ``layers``,
        ``hidden``, ``learning_rate``, ``dropout`` and ``steps``.

    Returns
    -------
    list of Run
        One for each seed, with its history, weights, predictions, split and test accuracy.

    Raises
    ------
    ExplorerError
        If the graph has no labels to train on, if a setting is unknown or out of range, or if ``split`` is
        given for a graph whose own split is complete.

    Warns
    -----
    UserWarning
        If a setting has no effect on the model, or if the CPU is used because a GPU has failed.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> runs = gcn.train(gcn.load_graph("karate"), seeds=[0, 1], steps=3, device="cpu")
    >>> [(run.seed, run.steps) for run in runs]
    [(0, 3), (1, 3)]
    >>> runs[0].probabilities.shape  # 34 nodes and 4 classes
    (34, 4)
    """
    from gcn_core.learning.fast.trainer import train_seeds

    if not isinstance(seeds, Iterable):
        raise ExplorerError(_("Give the seeds as a list, such as [7] for one or range(3) for three."))
    setup = make_setup(recipe, **settings)
    task = as_task(graph, requested_rule(graph, split))
    for notice in setup.notices:
        warnings.warn(notice, stacklevel=2)
    runs: list[Run] = []
    for finished in train_seeds(task, setup, [int(seed) for seed in seeds], device):
        runs += finished
    if runs and runs[0].fallback:
        warnings.warn(runs[0].fallback, stacklevel=2)
    # The runs were trained on a copy with a completed split, but they belong to the caller's graph.
    return [replace(run, fingerprint=graph.fingerprint, split=task.split) for run in runs]
