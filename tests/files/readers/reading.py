"""Helpers that read a text, and summarise a graph so briefly that a table of cases can say what is right."""

from gcn_core.files.readers.dispatch import read_bytes
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import File


def read(content, nodes=None, name="file", **options):
    """Read a graph and optionally a node table, each given as text or as bytes.

    Several node tables are a dictionary by file name.
    """
    if not isinstance(nodes, dict):
        nodes = {} if nodes is None else {"": nodes}
    tables = [File(_to_bytes(table), filename) for filename, table in nodes.items()]
    return read_bytes(_to_bytes(content), name, tables, Options(**options))


def _to_bytes(content):
    return content.encode() if isinstance(content, str) else content


def summarise(graph):
    """List, sorted, a~b for an edge and a>b for an arrow, with =2 for a weight, and each isolated node."""
    parts = []
    connected = set()
    for sender, receiver, weight in zip(*graph.edge_list(), strict=True):
        ends = [graph.ids[sender], graph.ids[receiver]]
        connected.update(ends)
        edge = ">".join(ends) if graph.directed else "~".join(sorted(ends))
        if weight != 1:
            edge += f"={weight:.4g}"
        parts.append(edge)
    isolated = set(graph.ids) - connected
    return " | ".join(sorted([*parts, *isolated]))


def has_notice(result, *words):
    """Return whether one of the notices holds all of the words."""

    def holds_all_words(notice):
        return all(word in notice for word in words)

    return any(map(holds_all_words, result.notices))
