"""The public function that trains."""

import secrets
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from gcn_core.api.graphs import as_graph
from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Role
from gcn_core.learning.diagnosis.performance import largest_class_share
from gcn_core.learning.inputs import Inputs
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup, make_setup
from gcn_core.learning.tasks.task import as_task, requested_rule
from gcn_core.learning.user_setup import UserCode, make_user_setup
from gcn_core.runtime.console_progress import console_progress
from gcn_core.text.translation import _


def train(
    graph: Any,
    *,
    model: str | Callable[..., Any] | None = None,
    recipe: str = "tutorial",
    seeds: Iterable[int] = (0,),
    device: str = "auto",
    split: str | Sequence[float] | None = None,
    forward: Callable[[Any, Any], Any] | None = None,
    **settings: Any,
) -> list[Run]:
    """Train a model to classify the graph's nodes, once for each seed, and test it.

    Parameters
    ----------
    graph : Graph, torch_geometric.data.Data or networkx.Graph
        A graph with labels. If it has no features, X = I is used.
    model : str or callable, optional
        One of our models, such as ``"mlp"``. The default is the recipe's. Or a class or function that builds
        your own ``torch.nn.Module``, as ``model(n_features, n_classes)``. The module returns logits or their
        ``log_softmax``, and is trained as it would be in a plain loop after ``torch.manual_seed(seed)``.
        The baselines ``"label-propagation"``, ``"node2vec"`` and ``"sgc"`` bring their own recipes.
    recipe : {"tutorial", "kipf", "deep", "gcnii", "gat", "karate", "sgc"}, default "tutorial"
        A named set of settings. The default trains a GCN of two layers and 16 hidden units for 101 steps.
    seeds : iterable of int, default (0,)
        Each seed decides the initial weights, the dropout and the samples of one run.
    device : {"auto", "cpu", "cuda"}, default "auto"
        With "auto", a GPU is used if there is one that works. Label propagation and Node2Vec use the CPU.
    split : str or sequence of float, optional
        The shares of the labels for training, validation and testing, such as ``(80, 10, 10)`` or
        ``"80/10/10"``. The default is 60, 20 and 20, but with fewer than 20 labels none are held
        out. Nodes to which ``graph.split`` gives a role keep it.
    forward : callable, optional
        Runs your own module, as ``forward(module, data)``. Without it, the module is called as
        ``module(x, edge_index)``, ``module(data)`` or ``module(x)``, by its signature.
    **settings
        Values that replace the recipe's: ``norm``, ``self_loops``, ``remedy``, ``layers``, ``hidden``,
        ``learning_rate``, ``weight_decay``, ``dropout`` and ``steps``. Your own model takes none of the first
        three. It gets ``layers``, ``hidden`` and ``dropout`` through parameters of those names, or of PyG's.
        Label propagation takes ``alpha``, and its rounds as ``steps``. A node that no label reaches gets the
        classes' shares of the training labels. Node2Vec takes ``p`` and ``q``. For SGC, ``layers`` is K.
        With ``fan_out``, such as ``(10, 10)``, each step trains on ``batch_size`` nodes, 64 by default, and
        their sampled neighbours. It has a number for each layer, and the first is for the hop next to the
        batch. Unless ``steps`` is given, such a run takes at least three epochs.

    Returns
    -------
    list of Run
        One for each seed, with its history, weights, predictions, split and test accuracy. The weights of
        your own module are its ``state_dict``.

    Raises
    ------
    ExplorerError
        If the graph has no labels to train on, if a setting is unknown or out of range, or if ``split`` is
        given for a graph whose own split is complete. Also if a setting cannot apply to your own module, or
        if that raises an exception, which is then the cause of this one. Also if the fan-out does not match
        the layers, or the model cannot be sampled.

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

    Any module can take the place of our models:

    >>> from torch_geometric.nn.models import GraphSAGE
    >>> [run] = gcn.train(gcn.load_graph("karate"), model=GraphSAGE, layers=3, steps=3, device="cpu")
    >>> run.setup.title
    'GraphSAGE (custom), layers=3, hidden=16'
    """
    with console_progress(_("Loading PyTorch")):
        from gcn_core.learning.any_model import train_to_end, training_notices

    if not isinstance(seeds, Iterable):
        raise ExplorerError(_("Give the seeds as a list, such as [7] for one or range(3) for three."))
    setup: Setup
    if model is not None and not isinstance(model, str):
        code, graph = _user_code(model, forward, graph)
        setup = make_user_setup(code, recipe, **settings)
    elif forward is None:
        setup = make_setup(recipe, model=model, **settings)
    else:
        raise ExplorerError(_("The argument forward is for a model of your own, which is given as model=."))
    graph = as_graph(graph)
    task = as_task(graph, requested_rule(graph, split))
    for notice in setup.notices:
        warnings.warn(notice, stacklevel=2)
    with console_progress(setup.title):
        runs = train_to_end(task, setup, [int(seed) for seed in seeds], device)
    for notice in training_notices(runs, device):
        warnings.warn(notice, stacklevel=2)
    # The runs were trained on a copy with a completed split, but they belong to the caller's graph.
    test_labels = task.labels[task.items(Role.TEST)]
    largest = largest_class_share(test_labels) if len(test_labels) else None
    return [
        replace(
            run,
            fingerprint=graph.fingerprint,
            split=task.split,
            largest_class_accuracy=largest,
            inputs=Inputs.of(graph),
            classes=graph.classes,
        )
        for run in runs
    ]


def _user_code(
    factory: Callable[..., Any], forward: Callable[..., Any] | None, graph: Any
) -> tuple[UserCode, Any]:
    """Return the user's model, which keeps a PyG graph as given, and the graph to make the task of."""
    from gcn_core.graphs.pyg import check_is_one_graph
    from gcn_core.learning.user_models.factory import factory_name, setting_defaults
    from gcn_core.learning.user_models.inputs import without_other_attributes

    defaults = setting_defaults(factory)
    # A function may build another model at each call of `train`, through the variables that it reads.
    version = secrets.token_hex(6)
    code = UserCode(factory_name(factory), version, factory, defaults, forward=forward)
    if not hasattr(graph, "edge_index"):
        return code, graph
    check_is_one_graph(graph)
    return replace(code, data=graph), without_other_attributes(graph)
