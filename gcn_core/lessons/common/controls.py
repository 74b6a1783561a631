"""The controls that a view can list, as plain records. ``gcn_ui/controls.py`` draws them.

Most are bound to a setting: they show its value, and the user's input changes it. The lists are made anew
in each run of the page, so labels and help texts are translated with ``_`` where they are written.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Any

from gcn_core.graphs.graph import Graph

#: A menu in the sidebar has room for a name of this many letters.
MAX_MENU_NAME = 24


@dataclass(frozen=True)
class SettingControl:
    """The base of every control that is bound to a setting.

    Attributes
    ----------
    setting
        The name of a field of ``Settings``.
    label, help
        The text above the control, and its tooltip.
    value
        What to show in place of the setting's value, such as a recipe's default for a setting that is None.
    """

    setting: str
    label: str
    _: KW_ONLY
    help: str | None = None
    value: Any = None


@dataclass(frozen=True)
class Select(SettingControl):
    """A drop-down menu."""

    #: Maps each value to its title, which is marked with ``N_``, or to an object that has such a ``title``.
    choices: Mapping[Any, Any]
    _: KW_ONLY
    #: False for titles that are the user's own text, or that have been translated already.
    translate: bool = True
    #: Whether the user may type a value that is not among the choices.
    accepts_new: bool = False


@dataclass(frozen=True)
class Segments(SettingControl):
    """A row of buttons, of which exactly one is chosen."""

    #: Maps each value to its title, which is marked with ``N_``.
    choices: Mapping[Any, str]
    _: KW_ONLY
    show_label: bool = True
    full_width: bool = False


@dataclass(frozen=True)
class Toggle(SettingControl):
    """An on/off switch."""


@dataclass(frozen=True)
class Slider(SettingControl):
    """A slider. For a float setting, ``low``, ``high`` and ``step`` must be floats too."""

    low: float
    high: float
    step: float = 1


@dataclass(frozen=True)
class Number(SettingControl):
    """A field for a number. For a float setting, ``low``, ``high`` and ``step`` must be floats too."""

    low: float
    high: float
    step: float = 1
    _: KW_ONLY
    #: A printf-style format, such as ``%g``.
    format: str | None = None


@dataclass(frozen=True)
class Text(SettingControl):
    """A field for one line of text."""

    max_length: int


@dataclass(frozen=True)
class MultiSelect(SettingControl):
    """A menu in which up to ``max_selections`` numbers are chosen. Its setting is a tuple."""

    #: Maps each number to its title, which is shown as it is.
    choices: Mapping[int, str]
    max_selections: int


@dataclass(frozen=True)
class NodePicker(SettingControl):
    """A menu of the graph's nodes or, for a large graph, a field for a node's name.

    Mark its setting with ``ResetBy("graph")``, which also keeps the name out of links that hold no graph.
    """

    graph: Graph


@dataclass(frozen=True)
class Button:
    """A button that applies ``changes`` to the settings."""

    label: str
    changes: Mapping[str, Any]
    _: KW_ONLY
    help: str | None = None
    primary: bool = False
    disabled: bool = False


@dataclass(frozen=True)
class Caption:
    """A line of small print among the controls."""

    text: str
    _: KW_ONLY
    full_width: bool = True


@dataclass(frozen=True)
class Problem:
    """What is wrong with the input in the control above. It is plain text, and may quote that input."""

    text: str


Control = (
    Select
    | Segments
    | Toggle
    | Slider
    | Number
    | Text
    | MultiSelect
    | NodePicker
    | Button
    | Caption
    | Problem
)


class Panel(Enum):
    """A hand-written group of widgets, which a view lists among its controls.

    Each needs more than the settings: the user's library, an undo history or a running job.
    ``gcn_ui/view_page.py`` maps each to the function that draws it.
    """

    #: The menus that take the features and the labels from node columns.
    NODE_COLUMNS = auto()
    #: The node columns that are neither features nor labels, with a way to drop them.
    OTHER_COLUMNS = auto()
    #: The two graphs of the Limits page as text, with Undo and Redo.
    PAIR_EDITOR = auto()
    #: The menu that saves the graph as a file, and backs up the whole library.
    SAVE_GRAPH = auto()
    #: The button that adds the neighbourhood on view to the user's graphs.
    TAKE_NEIGHBOURHOOD = auto()
    #: Train, Pause, Step and Stop.
    TRAINING_BUTTONS = auto()
