"""The setup for training a module that the user wrote. Like ``setup.py``, this does not import torch."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, fields
from inspect import Parameter
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.sampling_rules import SAMPLING_SETTINGS, USER_MODEL_PROBLEM
from gcn_core.learning.setup import MAX_LAYERS, USER_MODEL_PREFIX, Setup, is_user_model, make_setup
from gcn_core.text.translation import _, join_with_commas

#: These settings shape a model. They apply to a user's module only through a parameter of its factory.
FACTORY_SETTINGS = ("layers", "hidden", "dropout")
#: These settings say how any model is trained.
TRAINING_SETTINGS = ("learning_rate", "weight_decay", "steps", "stopping", "normalise_features")


@dataclass(frozen=True, eq=False)
class UserCode:
    """A user's model as this process has it. It is never stored.

    Attributes
    ----------
    name
        An identifier, by which menus and runs call the model.
    version
        A text that differs whenever the code does.
    factory
        Builds the module. It is None if the code is not available.
    defaults
        For each of the `FACTORY_SETTINGS` that the factory takes, its default or ``Parameter.empty``.
    import_error
        The exception that has made the code unavailable, if any.
    forward
        Runs the module, as ``forward(module, data)``. None leaves that to its signature.
    data
        The caller's own PyG ``Data`` object, whose attributes and order of edges the module then gets.
    measured_bytes
        What training has been found to need, by `UserSetup.size_key`.
    """

    name: str
    version: str = ""
    factory: Callable[..., Any] | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    import_error: BaseException | None = None
    forward: Callable[..., Any] | None = None
    data: Any = None
    measured_bytes: dict[Hashable, int] = field(default_factory=dict)


@dataclass(frozen=True)
class UserSetup(Setup):
    """A recipe for a user's module. Of the fields that describe a model, only those in `known` apply."""

    #: It is that of `UserCode`, so runs of different code never count as the same.
    version: str = ""
    #: Those of the `FACTORY_SETTINGS` that are passed to the factory.
    passed: tuple[str, ...] = ()
    #: The passed settings, and those whose value here is the factory's default.
    known: tuple[str, ...] = ()
    #: It is None in a run that has been stored or pickled.
    code: UserCode | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.version and not self.version.isalnum():
            raise ValueError(self.version)
        # JSON has only lists.
        for name in ("passed", "known"):
            settings = tuple(setting for setting in FACTORY_SETTINGS if setting in getattr(self, name))
            object.__setattr__(self, name, settings)
        super().__post_init__()

    def __getstate__(self) -> dict[str, Any]:
        return self.stored_fields()

    def stored_fields(self) -> dict[str, Any]:
        """Return all fields but the code, by name."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.name != "code"}

    def _valid_models(self) -> Collection[str]:
        return [self.model] if is_user_model(self.model) else []

    @property
    def arguments(self) -> dict[str, Any]:
        """The values of the settings that are passed to the factory."""
        return {setting: getattr(self, setting) for setting in self.passed}

    @property
    def title(self) -> str:
        """The name of the model, with what is passed to its factory."""
        arguments = [f"{setting}={value:g}" for setting, value in self.arguments.items()]
        return join_with_commas([self.architecture.title, *arguments])

    def size_key(self, graph: Graph) -> Hashable:
        """Return a key that is equal where one code's module needs the same memory."""
        sizes = (graph.inputs.shape, graph.adjacency.nnz, len(graph.classes))
        return sizes, tuple(self.arguments.items())


def make_user_setup(code: UserCode, recipe: str = "tutorial", **changes: Any) -> UserSetup:
    """Return a recipe for a user's module, with some settings changed. None leaves a setting as it is.

    A parameter of the factory keeps its default unless it is changed here. One without a default gets the
    recipe's value. The recipe's weight decay applies to all of the module's parameters.

    Raises
    ------
    ExplorerError
        If one of the changes could have no effect on the module.
    """
    given = {name: value for name, value in changes.items() if value is not None}
    for setting in given:
        if setting not in TRAINING_SETTINGS and setting not in code.defaults:
            raise _inapplicable_setting_error(code, setting)
    values = vars(make_setup(recipe, **given)).copy()

    passed = []
    known = []
    for setting, default in code.defaults.items():
        if default is Parameter.empty or given.get(setting, default) != default:
            passed.append(setting)
            known.append(setting)
        elif _is_valid_value(setting, default):
            values[setting] = default
            known.append(setting)
    values |= {"model": USER_MODEL_PREFIX + code.name, "inner_decay": values["weight_decay"]}
    return UserSetup(**values, version=code.version, passed=tuple(passed), known=tuple(known), code=code)


def setting_applies(setup: Setup, setting: str) -> bool:
    """Return whether a setup's value of this setting is true of its model."""
    if isinstance(setup, UserSetup):
        return setting in ("model", *TRAINING_SETTINGS, *setup.known)
    if setting in SAMPLING_SETTINGS:
        return bool(setup.fan_out)
    return setting not in setup.architecture.unused_settings


def _is_valid_value(setting: str, value: object) -> bool:
    """Return whether a setup can hold a factory's default, which may be anything, such as a list."""
    if setting == "dropout":
        return isinstance(value, int | float) and 0 <= value < 1
    return isinstance(value, int) and value >= 1 and (setting != "layers" or value <= MAX_LAYERS)


def _inapplicable_setting_error(code: UserCode, setting: str) -> ExplorerError:
    if setting in SAMPLING_SETTINGS:
        message = _(USER_MODEL_PROBLEM)
    elif setting in FACTORY_SETTINGS:
        message = _(
            "The setting “{setting}” cannot be applied, because {name} has no parameter of that name. Give "
            "it one, or leave the setting out.",
            setting=setting,
            name=code.name,
        )
    else:
        message = _(
            "The setting “{setting}” does not apply to your own model. These do: {all}.",
            setting=setting,
            all=join_with_commas([*TRAINING_SETTINGS, *code.defaults]),
        )
    return ExplorerError(message)
