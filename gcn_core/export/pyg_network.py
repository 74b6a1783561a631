"""The exported model as a class: its layers' names, their loops, and what it must initialise.

``templates/parts.py.jinja`` writes the code from this.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise

from gcn_core.learning.pyg_equivalents import Edges, PygLayer
from gcn_core.learning.setup import Setup

#: Up to this many layers are called conv1, conv2 and so on. More stand in a list.
_MAX_NAMED_LAYERS = 3
_ACTIVATIONS = {"relu": "{}.relu()", "tanh": "{}.tanh()", "elu": "F.elu({})", "none": "{}"}


@dataclass(frozen=True)
class Construction:
    """The code that makes each of the layers from ``first`` to ``last``, which are counted from 1."""

    code: str
    first: int
    last: int
    #: Whether the code needs the layer's number, as the variable ``layer``.
    is_numbered: bool


@dataclass(frozen=True)
class Stage:
    """One layer of the forward pass, or a loop over several that are treated alike."""

    #: The expression for the layer.
    conv: str
    #: The list that the loop runs over. It is empty for one layer.
    loop: str
    #: Whether an activation follows.
    is_hidden: bool
    #: Whether the layer's input is added to its output.
    has_skip: bool


@dataclass(frozen=True)
class NetworkLayout:
    """The model of a resolved setup, on a graph with so many features and classes."""

    setup: Setup
    layer: PygLayer
    n_features: int
    n_classes: int
    weighted: bool

    @property
    def class_name(self) -> str:
        """The model's English title as a name in Python, such as ``SumGNN``."""
        name, *_variant = self.setup.architecture.title.split(",")
        return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))

    @property
    def prefix(self) -> str:
        """What a layer is called."""
        return "lin" if self.layer.edges is Edges.NONE else "conv"

    @property
    def is_listed(self) -> bool:
        """Whether the layers stand in a ``ModuleList``."""
        setup = self.setup
        initialises_only_graph_layers = self.initialisation and setup.has_head and not setup.plain_glorot
        has_loop = setup.has_stem or setup.remedy in ("residual", "jumping")
        return setup.layers > _MAX_NAMED_LAYERS or has_loop or bool(initialises_only_graph_layers)

    @property
    def sizes(self) -> list[str]:
        """The code for each of the widths in `Setup.widths`."""
        setup = self.setup
        sizes = ["hidden_channels"] * (setup.layers + 1)
        if not setup.has_stem:
            sizes[0] = "in_channels"
        if not setup.has_head:
            sizes[-1] = "out_channels"
        elif self._widths[-1] != setup.hidden:
            sizes[-1] = str(self._widths[-1])
        return sizes

    @property
    def arguments(self) -> dict[str, int]:
        """The parameters of the class, with their values."""
        arguments = {"in_channels": self.n_features}
        if "hidden_channels" in self.sizes:
            arguments["hidden_channels"] = self.setup.hidden
        return arguments | {"out_channels": self.n_classes}

    @property
    def inputs(self) -> list[str]:
        """The attributes of the graph that ``forward`` takes."""
        if self.layer.edges is Edges.NONE:
            return ["x"]
        if self.weighted and self.layer.edges is not Edges.UNWEIGHTED:
            return ["x", "edge_index", "edge_weight"]
        return ["x", "edge_index"]

    @property
    def passes_weights(self) -> bool:
        """Whether the layers are given an ``edge_weight``."""
        return "edge_weight" in self.inputs or self.layer.edges is Edges.A_HAT

    @property
    def initialisation(self) -> str:
        """The rule by which the app draws its weights, "glorot" or "linear", or "" if PyG's is the same."""
        setup = self.setup
        if setup.plain_glorot:
            return "glorot" if self.layer.starts_like_linear or setup.has_head else ""
        if setup.architecture.uses_linear_init == self.layer.starts_like_linear:
            return ""
        return "linear" if setup.architecture.uses_linear_init else "glorot"

    @property
    def scaled_layers(self) -> str:
        """The list of the layers whose first weights the remedy scales down, if there are any."""
        scaled = [k for k in self._numbers if self._has_skip(k)]
        return self._slice(scaled[0], scaled[-1]) if scaled else ""

    @property
    def constructions(self) -> list[Construction]:
        """The layers in order. In a list, neighbours with the same code are made in one loop."""
        templates = {}
        for k, (size_in, size_out) in enumerate(pairwise(self.sizes), start=1):
            is_last = k == self.setup.layers
            constructor = (is_last and self.layer.last_constructor) or self.layer.constructor
            templates[k] = constructor.format(size_in=size_in, size_out=size_out, k="{k}")
        constructions = []
        for first, last in self._runs(templates.get):
            is_numbered = first < last and "{k}" in templates[first]
            code = templates[first].format(k="layer" if is_numbered else first)
            constructions.append(Construction(code, first, last, is_numbered))
        return constructions

    @property
    def stages(self) -> list[Stage]:
        """The steps of the forward pass."""
        stages = []
        for first, last in self._runs(lambda k: (self._is_hidden(k), self._has_skip(k))):
            loop = self._slice(first, last) if first < last else ""
            conv = self.prefix if loop else f"self.{self.attribute(first)}"
            stages.append(Stage(conv, loop, self._is_hidden(first), self._has_skip(first)))
        return stages

    @property
    def weight_decays(self) -> dict[str, float]:
        """Each part of the model with its weight decay, by the part's attribute."""
        setup = self.setup
        decays = {"lin_in" if setup.has_stem else self.attribute(1): setup.weight_decay}
        inner = self._numbers if setup.has_stem else self._numbers[1:]
        if self.is_listed and inner:
            decays[self._slice(inner[0], inner[-1]).removeprefix("self.")] = setup.inner_decay
        else:
            decays |= {self.attribute(k): setup.inner_decay for k in inner}
        if setup.has_head:
            decays["classifier"] = setup.weight_decay
        return decays

    def attribute(self, k: int) -> str:
        """Return the attribute of the model that is layer k."""
        if not self.is_listed:
            return f"{self.prefix}{k}"
        index = -1 if 1 < k == self.setup.layers else k - 1
        return f"{self.prefix}s[{index}]"

    def call(self, conv: str, x: str) -> str:
        """Return the code that applies a layer."""
        edges = "edge_index, edge_weight" if self.passes_weights else "edge_index"
        return self.layer.call.format(conv=conv, x=x, edges=edges)

    def activate(self, code: str) -> str:
        """Return the code that applies the activation to this expression."""
        template = _ACTIVATIONS[self.setup.activation]
        needs_brackets = " + " in code and template.startswith("{}.")
        return template.format(f"({code})" if needs_brackets else code)

    @property
    def _widths(self) -> list[int]:
        return self.setup.widths(self.n_features, self.n_classes)

    @property
    def _numbers(self) -> range:
        return range(1, self.setup.layers + 1)

    def _is_hidden(self, k: int) -> bool:
        return self.setup.has_head or k < self.setup.layers

    def _has_skip(self, k: int) -> bool:
        keeps_width = self._widths[k - 1] == self._widths[k]
        return self.setup.remedy == "residual" and k > 1 and self._is_hidden(k) and keeps_width

    def _runs(self, key: Callable[[int], object]) -> list[tuple[int, int]]:
        """Return the first and last of each run of layers with the same key. Named layers stand alone."""
        if not self.is_listed:
            return [(k, k) for k in self._numbers]
        runs = [list(run) for _key, run in groupby(self._numbers, key)]
        return [(run[0], run[-1]) for run in runs]

    def _slice(self, first: int, last: int) -> str:
        """Return the code for the list of the layers from the first to the last."""
        start = first - 1 or ""
        stop = last - self.setup.layers or ""
        return f"self.{self.prefix}s[{start}:{stop}]".removesuffix("[:]")
