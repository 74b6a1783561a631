"""The options for reading a file. Each replaces a guess that the readers would otherwise make."""

from contextvars import ContextVar
from dataclasses import dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.graphs import datasets
from gcn_core.graphs.graph import Graph
from gcn_core.text.translation import N_, _, unknown_choice_error

MAX_BYTES = 50 * 2**20
#: The title of each value of ``input_format``.
FORMATS = {
    "edges": N_("Edge list"),
    "matrix": N_("Adjacency matrix"),
    "adjlist": N_("Adjacency list"),
    "edge-index": "edge_index",
    "sif": "SIF",
    "graphml": "GraphML",
    "gexf": "GEXF",
    "gml": "GML",
    "pajek": "Pajek",
    "mtx": "Matrix Market",
    "json": "JSON",
    "dot": "DOT",
}
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
NEGATIVE_WEIGHT_RULES = {"abs": N_("Use absolute values"), "ignore": N_("Ignore all weights")}
#: The title of each option's control in the app.
OPTION_TITLES = {
    "input_format": N_("Format"),
    "directed": N_("Direction"),
    "reverse": N_("Turn every arrow round"),
    "negative": N_("Negative weights"),
    "sheet": N_("Sheet or array"),
    "source": N_("Source column"),
    "target": N_("Target column"),
    "weight": N_("Weight"),
    "header": N_("First row"),
    "skip_rows": N_("Lines to skip"),
    "separator": N_("Separator"),
    "decimal": N_("Decimal mark"),
    "encoding": N_("Encoding"),
    "node_sheet": N_("Node sheet"),
    "node_id": N_("Node names"),
    "label": N_("Labels"),
    "features": N_("Features"),
}
#: Whether messages are for a user of the app, who has controls and no command-line flags.
in_app = ContextVar("in_app", default=False)
#: Whether they are for the caller of a Python function, who has keyword arguments.
in_python = ContextVar("in_python", default=False)
#: The value of ``weight``, ``label`` or ``node_sheet`` which says that there is no such column or sheet.
NONE_CHOICE = "none"
#: The key that marks the files that this product saves, whose node order and names are kept as they are.
OWN_FORMAT_KEY = "gcn_explorer_format"
OWN_FORMAT_VERSION = 1
#: The header of the edge table that this product saves.
OWN_EDGE_HEADER = ("Type", "Source", "Target", "Weight")


def option_hint(option: str, value: str = "") -> str:
    """Return the words that tell the reader of a message where to set an option.

    They name a control in the app, an argument in Python, and a flag anywhere else.

    >>> option_hint("skip_rows"), option_hint("negative", "abs")
    ('--skip-rows', '--negative abs')
    """
    if in_app.get():
        title = N_("Node tables (optional)") if option == "nodes" else OPTION_TITLES[option]
        return _("see “{control}”", control=_(title))
    if in_python.get():
        argument = "source_column" if option == "source" else option
        return f'{argument}="{value}"' if value else f"{argument}=…"
    return f"--{option.replace('_', '-')} {value}".strip()


@dataclass(frozen=True)
class Options:
    """The user's choices for reading a file.

    None leaves a matter to the reader's guess. A column is given by its name, or by its number from 1.
    """

    input_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    directed: bool | None = None
    reverse: bool = False
    negative: str | None = None
    node_id: str | None = None
    label: str | None = None
    features: tuple[str, ...] | None = None
    node_sheet: str | None = None

    def __post_init__(self) -> None:
        allowed_values = {
            "input_format": FORMATS,
            "separator": SEPARATORS,
            "decimal": ("point", "comma"),
            "negative": NEGATIVE_WEIGHT_RULES,
        }
        for name, allowed in allowed_values.items():
            value = getattr(self, name)
            if value is not None and value not in allowed:
                raise unknown_choice_error(name, value, allowed)
        if isinstance(self.features, str):
            object.__setattr__(self, "features", (self.features,))
        for name in ("source", "target", "weight", "node_id", "label"):
            column = getattr(self, name)
            if isinstance(column, int):
                object.__setattr__(self, name, str(column))

    def load_built_in(self, name: str, nodes: object = None) -> Graph:
        """Load a built-in graph, and refuse a node table or any option but ``directed``.

        In the directed version of the graph, each edge is an arrow both ways.
        """
        if nodes or replace(self, directed=None) != Options():
            raise ExplorerError(
                _("{name} is built in; the options for reading files do not apply.", name=name)
            )
        graph = datasets.load_built_in(name)
        return replace(graph, directed=True) if self.directed else graph
