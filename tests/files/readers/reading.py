"""Read a text, and write a graph so briefly that a table of cases can say what is right."""

from gcn_core.files.readers.dispatch import read_bytes
from gcn_core.files.readers.options import Options


def read(content, nodes=None, name="file", **options):
    data, table = (each.encode() if isinstance(each, str) else each for each in (content, nodes))
    return read_bytes(data, name, table, Options(**options))


def brief(graph):
    """Sorted: a~b for an edge, a>b for an arrow, =2 after it for a weight, and a lone node's name."""
    parts, joined = [], set()
    for a, b, weight in zip(*graph.edge_list(), strict=True):
        ends = [graph.ids[a], graph.ids[b]]
        joined.update(ends)
        parts.append(
            (">".join(ends) if graph.directed else "~".join(sorted(ends)))
            + f"={weight:.4g}" * int(weight != 1)
        )
    return " | ".join(sorted([*parts, *set(graph.ids) - joined]))


def has_notice(reading, *words):
    return any(all(word in notice for word in words) for notice in reading.notices)
