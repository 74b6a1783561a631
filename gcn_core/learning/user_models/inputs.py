"""The PyG ``Data`` object that a user's module is given."""

import re
from copy import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.graphs.pyg import to_data
from gcn_core.learning.tasks.task import Task, training_features
from gcn_core.learning.user_setup import UserSetup

_GRAPH_KEYS = ("x", "y", "edge_index", "edge_weight", "adj", "adj_t", "num_nodes")
_SPLIT_KEY = re.compile("train|val|test|split")
#: A graph without features gets X = I, if it has no more nodes than this.
_MAX_IDENTITY_NODES = 10_000


def module_input(task: Task, setup: UserSetup) -> Data:
    """Return the graph with the task's split and the recipe's features.

    If the caller gave a ``Data`` object, this is a copy of it, with its own edges and all its attributes.
    """
    data = to_data(task.graph)
    if setup.code is not None and setup.code.data is not None:
        masks = {key: value for key, value in data.items() if key.endswith("_mask")}
        data = setup.code.data.clone().detach().update(masks)
        data.num_nodes = task.graph.n_nodes
    if data.x is None or setup.normalise_features:
        data.x = torch.from_numpy(training_features(task, setup).astype(np.float32).toarray())
    return data


def input_for(model: nn.Module, data: Data, n_nodes: int) -> Data:
    """Return a copy of the data on a built model's device, with the precision of its weights.

    The tensors are copied too, because a model may change its input in place.
    """
    device = device_of(model)
    data = copy(data).detach().clone().to(device)
    data.num_nodes = n_nodes
    if data.x is None and n_nodes <= _MAX_IDENTITY_NODES:
        data.x = torch.eye(n_nodes, device=device)
    weight = _first_weight(model)
    for key, value in data.items():
        if weight is not None and isinstance(value, Tensor) and value.is_floating_point():
            data[key] = value.to(weight.dtype)
    return data


def device_of(model: nn.Module) -> torch.device:
    """Return the device that a model's weights are on."""
    weight = _first_weight(model)
    return torch.device("cpu") if weight is None else weight.device


def _first_weight(model: nn.Module) -> Tensor | None:
    return next((tensor for tensor in model.parameters() if tensor.is_floating_point()), None)


def without_other_attributes(data: Data) -> Data:
    """Return a shallow copy with only what defines the task.

    The module gets the other attributes all the same, so no conversion must say that they were left out.
    """
    bare = copy(data)
    bare.num_nodes = data.num_nodes
    for key in data.to_dict():
        if key not in _GRAPH_KEYS and not _SPLIT_KEY.search(key):
            del bare[key]
    return bare
