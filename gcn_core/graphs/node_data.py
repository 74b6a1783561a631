"""Give a graph features, labels and a split."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, colour_numbers
from gcn_core.graphs.splits import AUTOMATIC, completed_split
from gcn_core.graphs.structure import undirected_adjacency
from gcn_core.text.languages import language_codes, use_language
from gcn_core.text.translation import N_, TranslatableLabel, _, join_with_commas, ngettext

MAX_CLASSES = 200
#: Communities are detected only in graphs of up to this many edges.
MAX_COMMUNITY_EDGES = 200_000
#: This is how each `Role` is written in files and tables.
ROLE_NAMES = ("", N_("train"), N_("validation"), N_("test"))
_N_RANDOM_FEATURES = 4


@dataclass(frozen=True)
class FeatureKind:
    """A choice of input features, with its name on screen and a function from a graph and a seed to X."""

    title: str
    make: Callable[[Graph, int], Array | None]


def _random_features(graph: Graph, seed: int) -> Array:
    return np.random.default_rng(seed).normal(size=(graph.n_nodes, _N_RANDOM_FEATURES)).round(2)


FEATURES = {
    "own": FeatureKind(N_("The graph's own"), lambda graph, seed: graph.features),
    "one-hot": FeatureKind(N_("One-hot (X = I)"), lambda graph, seed: None),
    "constant": FeatureKind(N_("Constant 1"), lambda graph, seed: np.ones((graph.n_nodes, 1))),
    "number": FeatureKind("1, 2, 3, …", lambda graph, seed: np.arange(1.0, graph.n_nodes + 1)[:, None]),
    "degree": FeatureKind(N_("Degree"), lambda graph, seed: graph.degrees[:, None]),
    "random": FeatureKind(N_("Random"), _random_features),
}


def with_features(graph: Graph, kind: str, seed: int = 0) -> Graph:
    """Return the graph with one of the standard kinds of features.

    Parameters
    ----------
    graph : Graph
    kind : str
        A key of `FEATURES`. With ``own`` the graph is returned as it is.
    seed : int
        The seed of ``random`` features.

    Returns
    -------
    Graph

    Examples
    --------
    >>> with_features(Graph.from_edges([(1, 2), (2, 3)]), "degree").features.toarray().ravel()
    array([1., 2., 1.])
    """
    if kind == "own":
        return graph
    return replace(graph, features=FEATURES[kind].make(graph, seed), feature_names=())


def with_feature_columns(graph: Graph, columns: Sequence[str]) -> Graph:
    """Return the graph with some of its numeric attributes as its features.

    Parameters
    ----------
    graph : Graph
    columns : sequence of str
        Keys of ``graph.attributes``. If it is empty, the result has no features.

    Returns
    -------
    Graph
        Its features have the shape (n, len(columns)).

    Raises
    ------
    ExplorerError
        If a column is not one of the `numeric_attributes`.

    Examples
    --------
    >>> graph = replace(Graph.from_edges([(1, 2)]), attributes={"age": ("31", "45")})
    >>> with_feature_columns(graph, ["age"]).features.toarray().ravel()
    array([31., 45.])
    """
    if not columns:
        return replace(graph, features=None, feature_names=())
    return replace(graph, features=columns_to_matrix(graph.attributes, columns), feature_names=tuple(columns))


def columns_to_matrix(columns: Mapping[str, Sequence[str]], names: Sequence[str]) -> Array:
    """Return the named columns of text as a matrix (nodes, names), and refuse one that is not all numbers."""
    for name in names:
        if name not in columns or not _is_numeric(columns[name]):
            raise _not_numeric_error(name, choices=join_with_commas(numeric_columns(columns)))
    return np.array([columns[name] for name in names], dtype=float).T


def _not_numeric_error(column: str, choices: str) -> ExplorerError:
    if not choices:
        return ExplorerError(_("“{name}” is not a node column of numbers, nor is any other.", name=column))
    return ExplorerError(
        _(
            "“{name}” is not a node column of numbers. Those that are: {columns}.",
            name=column,
            columns=choices,
        )
    )


def numeric_attributes(graph: Graph) -> list[str]:
    """Return the names of the attributes that hold a finite number for every node.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    list of str

    Examples
    --------
    >>> attributes = {"age": ("31", "45"), "town": ("Rome", "Oslo")}
    >>> numeric_attributes(replace(Graph.from_edges([(1, 2)]), attributes=attributes))
    ['age']
    """
    return numeric_columns(graph.attributes)


def numeric_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the names of the columns of text in which every cell is a finite number."""
    return [name for name, column in columns.items() if _is_numeric(column)]


def _is_numeric(column: Sequence[str]) -> bool:
    try:
        return bool(np.isfinite(np.array(column, dtype=float)).all())
    except ValueError:
        return False


def with_labels(graph: Graph, names: Sequence[str]) -> Graph:
    """Return the graph with new labels. Its split and its colours are dropped.

    Parameters
    ----------
    graph : Graph
    names : sequence of str, of length n
        The name of each node's class. An empty name leaves the node unlabelled.

    Returns
    -------
    Graph
        Its classes are in the order of `natural_sort_key`.

    Raises
    ------
    ExplorerError
        If there would be more than `MAX_CLASSES` classes.

    Examples
    --------
    >>> graph = with_labels(Graph.from_edges([(1, 2), (2, 3)]), ["dog", "", "cat"])
    >>> graph.classes, graph.labels
    (('cat', 'dog'), array([ 1, -1,  0]))
    """
    labels, classes = encode_labels(names)
    return replace(graph, labels=labels, classes=classes, split=None, colours={}, _translatable_classes={})


def with_label_column(graph: Graph, column: str, keep_old_labels: bool) -> Graph:
    """Return the graph with the labels of one of its node columns. The nodes keep their roles in the split.

    With ``keep_old_labels``, the present labels become a node column, so that they can be chosen again.

    Examples
    --------
    >>> pets = with_labels(Graph.from_edges([(1, 2)]), ["cat", "dog"])
    >>> graph = with_label_column(replace(pets, attributes={"age": ("3", "5")}), "age", keep_old_labels=True)
    >>> graph.classes, graph.attributes["class"]
    (('3', '5'), ('cat', 'dog'))
    """
    attributes = dict(graph.attributes)
    if keep_old_labels:
        names = ["class", *(f"class {number}" for number in range(2, len(attributes) + 2))]
        free_name = next(name for name in names if name not in attributes)
        attributes[free_name] = tuple(class_names(graph))
    return replace(with_labels(graph, attributes[column]), attributes=attributes, split=graph.split)


def encode_labels(names: Sequence[str]) -> tuple[Array | None, tuple[str, ...]]:
    """Return a graph's ``labels`` and ``classes``, given each node's class. An empty name is no class."""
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
    index[""] = NO_LABEL
    labels = np.fromiter(map(index.__getitem__, names), dtype=int) if classes else None
    return labels, classes


def with_typed_labels(graph: Graph, typed: Sequence[str], old: Graph) -> Graph:
    """Return the graph with the class names that the user typed while looking at another graph.

    Parameters
    ----------
    graph : Graph
    typed : sequence of str, of length n
        Each node's class, either by its name, or as the legend shows it in the user's language.
    old : Graph
        The graph that was on screen. Its classes keep their colours, and those that the app named are still
        translated.

    Returns
    -------
    Graph

    Examples
    --------
    >>> old = with_labels(Graph.from_edges([(1, 2)]), ["cat", "dog"])
    >>> new = with_typed_labels(old, ["dog", "emu"], old)
    >>> new.classes, colour_numbers(new)
    (('dog', 'emu'), (1, 0))
    """
    has_new_names = not set(typed) <= {"", *old.classes}
    by_title = _classes_by_title(old) if has_new_names else {}
    names = []
    for text in typed:
        name = text if text in old.classes else by_title.get(_normalise_title(text), text)
        names.append(old._translatable_classes.get(name, name))
    return with_colours_of(with_labels(graph, names), old)


def _translatable_label(graph: Graph, name: str) -> TranslatableLabel | None:
    """Return the translatable form of a class name that the app gave, or None for any other name.

    A stored copy of a built-in graph has only the English names, so the numbered ones are also recognised by
    their text.
    """
    match = re.fullmatch(r"(Group|Topic|Community|Block) ([0-9]+)", name)
    if match:
        word, number = match.groups()
        return TranslatableLabel.from_template(word + " {number}", number=number)
    return graph._translatable_classes.get(name)


def _classes_by_title(graph: Graph) -> dict[str, str]:
    """Map the translated titles of the classes to their names.

    All languages are included, since the text in a table outlasts a change of language.
    """
    by_title = {}
    for name in graph.classes:
        label = _translatable_label(graph, name)
        if label is None:
            continue
        for code in language_codes():
            with use_language(code):
                title = label.translated
            if title != name:
                by_title[_normalise_title(title)] = name
    return by_title


def _normalise_title(text: str) -> str:
    """Remove the spaces, and turn full-width characters into ordinary ones.

    A Chinese keyboard may give full-width digits, and its users seldom type the space before a digit.
    """
    return "".join(unicodedata.normalize("NFKC", text).split())


def topic_names(n_classes: int) -> tuple[str, ...]:
    """Return translatable class names for a citation graph whose classes come without names.

    Parameters
    ----------
    n_classes : int

    Returns
    -------
    tuple of str

    Examples
    --------
    >>> topic_names(2)
    ('Topic 0', 'Topic 1')
    """
    template = N_("Topic {number}")
    return tuple(TranslatableLabel.from_template(template, number=number) for number in range(n_classes))


def with_colours_of(graph: Graph, old: Graph) -> Graph:
    """Return the graph with its classes coloured as in another graph.

    Parameters
    ----------
    graph : Graph
    old : Graph
        A class that it has too keeps its colour. Any other class takes the first colour that is free.

    Returns
    -------
    Graph

    Examples
    --------
    >>> pair = Graph.from_edges([(1, 2)])
    >>> with_colours_of(with_labels(pair, ["b", "c"]), old=with_labels(pair, ["a", "b"])).colours
    {'b': 1, 'c': 0}
    """
    old_colours = dict(zip(old.classes, colour_numbers(old), strict=True))
    kept = {name: old_colours[name] for name in graph.classes if name in old_colours}
    free_numbers = (number for number in count() if number not in kept.values())
    new = {name: next(free_numbers) for name in graph.classes if name not in kept}
    return replace(graph, colours=kept | new)


def with_saved_classes(graph: Graph) -> Graph:
    """Return the graph with its classes as a saved file gives them back.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    Graph
        It has only the classes that some node has, and they are sorted. The split and the colours stay.

    Examples
    --------
    >>> graph = replace(Graph.from_edges([(1, 2)]), classes=("c", "b", "a"), labels=[0, 2])
    >>> with_saved_classes(graph).classes
    ('a', 'c')
    """
    relabelled = with_labels(graph, class_names(graph))
    return with_colours_of(replace(relabelled, split=graph.split), graph)


def class_names(graph: Graph) -> list[str]:
    """Return the name of each node's class.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    list of str, of length n
        The name is empty where a node has no label.

    Examples
    --------
    >>> class_names(replace(Graph.from_edges([(1, 2)]), classes=("cat",), labels=[0, NO_LABEL]))
    ['cat', '']
    """
    if graph.labels is None:
        return [""] * graph.n_nodes
    name_of_label = dict(enumerate(graph.classes))
    name_of_label[NO_LABEL] = ""
    return [name_of_label[label] for label in graph.labels.tolist()]


def with_communities(graph: Graph, seed: int = 0) -> Graph:
    """Return the graph with each node labelled by its Louvain community.

    Parameters
    ----------
    graph : Graph
    seed : int
        The seed of the Louvain method.

    Returns
    -------
    Graph
        The communities are numbered from the largest. Those past `MAX_CLASSES` get no label.

    Raises
    ------
    ExplorerError
        If the graph has more than `MAX_COMMUNITY_EDGES` edges.

    Examples
    --------
    >>> class_names(with_communities(Graph.from_edges([(1, 2), (3, 4)])))
    ['Community 1', 'Community 1', 'Community 2', 'Community 2']
    """
    import networkx as nx

    if graph.n_edges > MAX_COMMUNITY_EDGES:
        raise ExplorerError(
            ngettext(
                "Communities are detected in graphs of up to {n:,} edge.",
                "Communities are detected in graphs of up to {n:,} edges.",
                MAX_COMMUNITY_EDGES,
            )
        )
    network = nx.from_scipy_sparse_array(undirected_adjacency(graph))
    communities = nx.community.louvain_communities(network, seed=seed)
    largest_first = sorted(communities, key=lambda members: (-len(members), min(members)))
    names = [""] * graph.n_nodes
    for number, members in enumerate(largest_first[:MAX_CLASSES], start=1):
        name = TranslatableLabel.from_template(N_("Community {number}"), number=number)
        for node in members:
            names[node] = name
    return with_labels(graph, names)


def with_split(graph: Graph, rule: str = AUTOMATIC) -> Graph:
    """Return the graph with its split completed, as `completed_split` describes.

    Parameters
    ----------
    graph : Graph
    rule : str
        A rule of `gcn_core.graphs.splits`.

    Returns
    -------
    Graph
        It is the same object if it has no labels, or if its split does not change.

    Examples
    --------
    >>> graph = with_labels(Graph.from_edges([], nodes=range(10)), ["a", "b"] * 5)
    >>> np.bincount(with_split(graph, "60/20/20").split)
    array([0, 6, 2, 2])
    """
    if graph.labels is None:
        return graph
    split = completed_split(graph, rule)
    if graph.split is not None and np.array_equal(split, graph.split):
        return graph
    return replace(graph, split=split)


def natural_sort_key(text: str) -> list[tuple[int, str]]:
    """Return a sort key that compares runs of digits by their value.

    Parameters
    ----------
    text : str

    Returns
    -------
    list of tuple

    Examples
    --------
    >>> sorted(["class 10", "class 2"], key=natural_sort_key)
    ['class 2', 'class 10']
    """
    key = []
    for position, part in enumerate(re.split(r"([0-9]+)", text)):
        is_number = position % 2 == 1
        if is_number:
            # Length and then digits order numbers as `int` would, but with no limit on their length.
            digits = part.lstrip("0")
            key.append((len(digits), digits))
        else:
            key.append((0, part))
    key.append((0, text))  # This breaks the tie between "1" and "01".
    return key
