"""Call the class or function that builds a user's module, with the arguments that it asks for."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter
from typing import Any

from torch import nn

from gcn_core.errors import ExplorerError
from gcn_core.learning.setup import MAX_MODEL_NAME_LENGTH
from gcn_core.learning.user_setup import FACTORY_SETTINGS
from gcn_core.text.translation import _

#: The names by which a factory may ask for each value: ours, PyG's, and those of other well-known code.
_PARAMETER_NAMES = {
    "n_features": (
        "n_features",
        "num_features",
        "num_node_features",
        "in_channels",
        "in_features",
        "in_dim",
        "input_dim",
        "nfeat",
    ),
    "n_classes": (
        "n_classes",
        "num_classes",
        "out_channels",
        "out_features",
        "out_dim",
        "output_dim",
        "nclass",
    ),
    "layers": ("layers", "n_layers", "num_layers"),
    "hidden": ("hidden", "hidden_channels", "hidden_dim", "nhid"),
    "dropout": ("dropout",),
}
_VALUE_OF_NAME = {name: value for value, names in _PARAMETER_NAMES.items() for name in names}
_SIZES = ("n_features", "n_classes")


def factory_name(factory: Callable[..., Any]) -> str:
    """Return the name of a class or function, or ``Model`` for one that has none, such as a lambda."""
    if isinstance(factory, partial):
        return factory_name(factory.func)
    name = getattr(factory, "__name__", "")
    return name[:MAX_MODEL_NAME_LENGTH] if name.isidentifier() else "Model"


def setting_defaults(factory: Any) -> dict[str, Any]:
    """Return the factory's default for each setting that it takes. ``Parameter.empty`` stands for none.

    Raises
    ------
    ExplorerError
        If this is no factory, or if it needs an argument that cannot be supplied.
    """
    if isinstance(factory, nn.Module):
        raise ExplorerError(
            _(
                "This is a model that has been built already, but each seed needs a new one. Give its class, "
                "or a function such as lambda n_features, n_classes: {name}(…).",
                name=type(factory).__name__,
            )
        )
    if not callable(factory):
        raise ExplorerError(
            _("A model must be a class or a function, and this is a {kind}.", kind=type(factory).__name__)
        )
    parameters = _match_parameters(factory)
    return {setting: parameters[setting].default for setting in FACTORY_SETTINGS if setting in parameters}


def bind_factory(factory: Callable[..., Any], values: Mapping[str, Any]) -> Callable[[], Any]:
    """Return the factory with its arguments, out of ``n_features``, ``n_classes`` and any settings."""
    bound = inspect.signature(factory).bind_partial()
    for value, parameter in _match_parameters(factory).items():
        if value in values:
            bound.arguments[parameter.name] = values[value]
    return partial(factory, *bound.args, **bound.kwargs)


def _match_parameters(factory: Callable[..., Any]) -> dict[str, Parameter]:
    """Return the parameter that takes each value.

    Parameters are matched by name. Those with other names and no default get the sizes that are left.
    """
    matched: dict[str, Parameter] = {}
    unmatched = []
    for parameter in inspect.signature(factory).parameters.values():
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            continue
        value = _VALUE_OF_NAME.get(parameter.name)
        if value is not None and value not in matched:
            matched[value] = parameter
        elif parameter.default is Parameter.empty:
            unmatched.append(parameter)

    sizes_left = [size for size in _SIZES if size not in matched]
    if len(unmatched) > len(sizes_left):
        raise ExplorerError(
            _(
                "{name} needs more arguments than can be filled in. Wrap it in a function of n_features and "
                "n_classes that gives it the others.",
                name=factory_name(factory),
            )
        )
    return matched | dict(zip(sizes_left, unmatched, strict=False))
