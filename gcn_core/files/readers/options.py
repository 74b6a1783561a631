"""The guesses that reading a file involves. Each can be replaced by a choice."""

from dataclasses import dataclass, replace

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import built_in
from gcn_core.graphs.graph import Graph
from gcn_core.text.translation import N_, _

MAX_BYTES = 50 * 2**20
FORMATS = {
    "edges": N_("Edge list"),
    "matrix": N_("Adjacency matrix"),
    "graphml": "GraphML",
    "gexf": "GEXF",
    "gml": "GML",
    "pajek": "Pajek",
    "mtx": "Matrix Market",
    "json": "JSON",
    "dot": "DOT",
}
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
SIGN_RULES = {"abs": N_("Use absolute values"), "ignore": N_("Ignore all weights")}
#: As a choice of ``weight`` or ``label``: there is no such column.
NONE = "none"
#: Marks the files that this product saves, whose node order and names are to be kept as they are.
OWN_MARK = "gcn_explorer_format"
OWN_VERSION = 1


@dataclass(frozen=True)
class Options:
    """None leaves a matter to the reader. A column is given by its name, or by its number from 1."""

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

    def built_in(self, name: str, nodes: object = None) -> Graph:
        """Only the direction can be chosen. As a directed graph, each edge is an arrow both ways."""
        if nodes or replace(self, directed=None) != Options():
            raise ExplorerError(
                _("{name} is built in; the options for reading files do not apply.", name=name)
            )
        return replace(built_in(name), directed=True) if self.directed else built_in(name)
