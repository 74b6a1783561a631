"""Give a graph features, labels and a split."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, colour_numbers
from gcn_core.graphs.splits import AUTOMATIC, completed_split
from gcn_core.graphs.structure import undirected_adjacency
from gcn_core.text.languages import language_codes, use_language
from gcn_core.text.translation import N_, TranslatableLabel, _, join_with_commas, ngettext

MAX_CLASSES = 200
MAX_COMMUNITY_EDGES = 200_000
#: Each `Role` as it is written in files and tables.
ROLE_NAMES = ("", N_("train"), N_("validation"), N_("test"))


@dataclass(frozen=True)
class FeatureKind:
    title: str
    make: Callable[[Graph, int], Array | None]


FEATURES = {
    "own": FeatureKind(N_("The graph's own"), lambda graph, seed: graph.features),
    "one-hot": FeatureKind(N_("One-hot (X = I)"), lambda graph, seed: None),
    "constant": FeatureKind(N_("Constant 1"), lambda graph, seed: np.ones((graph.n_nodes, 1))),
    "number": FeatureKind("1, 2, 3, …", lambda graph, seed: np.arange(1.0, graph.n_nodes + 1)[:, None]),
    "degree": FeatureKind(N_("Degree"), lambda graph, seed: graph.degrees[:, None]),
    "random": FeatureKind(
        N_("Random"), lambda graph, seed: np.random.default_rng(seed).normal(size=(graph.n_nodes, 4)).round(2)
    ),
}


def with_features(graph: Graph, kind: str, seed: int = 0) -> Graph:
    if kind == "own":
        return graph
    return replace(graph, features=FEATURES[kind].make(graph, seed), feature_names=())


def with_feature_columns(graph: Graph, columns: Sequence[str]) -> Graph:
    """Take the features from numeric attributes."""
    numeric = dict.fromkeys(numeric_attributes(graph))
    for column in columns:
        if column not in numeric:
            if not (offer := join_with_commas(numeric)):
                raise ExplorerError(
                    _("“{name}” is not a node column of numbers, nor is any other.", name=column)
                )
            raise ExplorerError(
                _(
                    "“{name}” is not a node column of numbers. Those that are: {columns}.",
                    name=column,
                    columns=offer,
                )
            )
    values = np.array([graph.attributes[column] for column in columns], dtype=float).T
    return replace(graph, features=sp.csr_array(values) if columns else None, feature_names=tuple(columns))


def numeric_attributes(graph: Graph) -> list[str]:
    """The attributes that hold a finite number for every node."""

    def is_numeric(column: Sequence[str]) -> bool:
        try:
            return bool(np.isfinite(np.array(column, dtype=float)).all())
        except ValueError:
            return False

    return [name for name, column in graph.attributes.items() if is_numeric(column)]


def with_labels(graph: Graph, names: Sequence[str]) -> Graph:
    """Label the nodes with these class names; an empty name leaves a node unlabelled. Drops the split."""
    classes = tuple(sorted(set(names) - {""}, key=natural_sort_key))
    if len(classes) > MAX_CLASSES:
        raise ExplorerError(
            ngettext(
                "That would make {n:,} class; the limit is {limit}.",
                "That would make {n:,} classes; the limit is {limit}.",
                len(classes),
                limit=MAX_CLASSES,
            )
        )
    index = {name: i for i, name in enumerate(classes)}
    labels = np.array([index.get(name, NO_LABEL) for name in names]) if classes else None
    return replace(graph, labels=labels, classes=classes, split=None, colours={}, _translatable_classes={})


def with_typed_labels(graph: Graph, typed: Sequence[str], old: Graph) -> Graph:
    """Label the nodes with class names that the user typed while looking at the graph ``old``.

    A class may be typed by its name, or as the legend shows it in the user's language. The classes of ``old``
    keep their colours, and those that we named are still translated.
    """
    has_new_names = not set(typed) <= {"", *old.classes}
    by_title = _classes_by_title(old) if has_new_names else {}
    names = [text if text in old.classes else by_title.get(_ignoring_spaces(text), text) for text in typed]
    return with_colours_of(
        with_labels(graph, [old._translatable_classes.get(name, name) for name in names]), old
    )


def _our_label(graph: Graph, name: str) -> TranslatableLabel | None:
    """The class as we would translate it. A stored copy of one of our graphs has only the English names."""
    if numbered := re.fullmatch(r"(Group|Topic|Community|Block) ([0-9]+)", name):
        return TranslatableLabel.from_template(numbered[1] + " {number}", number=numbered[2])
    return graph._translatable_classes.get(name)


def _classes_by_title(graph: Graph) -> dict[str, str]:
    """Our classes by their titles in every language, since a table outlasts a change of language."""
    by_title = {}
    for name in graph.classes:
        if (label := _our_label(graph, name)) is None:
            continue
        for code in language_codes():
            with use_language(code):
                title = label.translated
            if title != name:
                by_title[_ignoring_spaces(title)] = name
    return by_title


def _ignoring_spaces(text: str) -> str:
    """A Chinese keyboard may give full-width digits, and its users seldom type the space before a digit."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def topic_names(count: int) -> tuple[str, ...]:
    """For a citation graph whose classes come without names."""
    return tuple(
        TranslatableLabel.from_template(N_("Topic {number}"), number=number) for number in range(count)
    )


def with_colours_of(graph: Graph, old: Graph) -> Graph:
    """A class that ``old`` has too keeps its colour, and a new one takes the first that is free."""
    before = dict(zip(old.classes, colour_numbers(old), strict=True))
    kept = {name: before[name] for name in graph.classes if name in before}
    free = (number for number in count() if number not in kept.values())
    return replace(graph, colours=kept | {name: next(free) for name in graph.classes if name not in kept})


def with_saved_classes(graph: Graph) -> Graph:
    """With its classes as a file gives them back: in order, and only those that some node has."""
    return with_colours_of(replace(with_labels(graph, class_names(graph)), split=graph.split), graph)


def class_names(graph: Graph) -> list[str]:
    """Each node's class by name, empty where it has none."""
    if graph.labels is None:
        return [""] * graph.n_nodes
    return [(*graph.classes, "")[label] for label in graph.labels]


def with_communities(graph: Graph, seed: int = 0) -> Graph:
    """Label the nodes by their Louvain community, largest first. Past the class limit the rest get none."""
    import networkx as nx

    if graph.n_edges > MAX_COMMUNITY_EDGES:
        raise ExplorerError(
            ngettext(
                "Communities are detected in graphs of up to {n:,} edge.",
                "Communities are detected in graphs of up to {n:,} edges.",
                MAX_COMMUNITY_EDGES,
            )
        )
    found = nx.community.louvain_communities(
        nx.from_scipy_sparse_array(undirected_adjacency(graph)), seed=seed
    )
    names = np.full(graph.n_nodes, "", dtype=object)
    for number, members in enumerate(sorted(found, key=lambda c: (-len(c), min(c)))[:MAX_CLASSES], 1):
        names[list(members)] = np.array(
            TranslatableLabel.from_template(N_("Community {number}"), number=number), dtype=object
        )
    return with_labels(graph, list(names))


def with_split(graph: Graph, rule: str = AUTOMATIC) -> Graph:
    """Complete the graph's split by this rule, as `completed_split` describes."""
    if graph.labels is None:
        return graph
    split = completed_split(graph, rule)
    is_unchanged = graph.split is not None and np.array_equal(split, graph.split)
    return graph if is_unchanged else replace(graph, split=split)


def natural_sort_key(text: str) -> list[tuple[int, str]]:
    """A sort key that puts "class 2" before "class 10"."""
    parts = re.split(r"([0-9]+)", text)
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if i % 2 else (0, part) for i, part in enumerate(parts)
    ] + [(0, text)]
