"""The built-in graphs, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import downloads, small
from gcn_core.graphs.datasets.bundled import read_bundled
from gcn_core.graphs.datasets.facebook import read_facebook, reduce_features
from gcn_core.graphs.datasets.generators import GENERATORS, generate
from gcn_core.graphs.graph import Graph
from gcn_core.text.translation import N_, _, join_with_commas


@dataclass(frozen=True)
class Dataset:
    """A built-in graph's name on screen, and the function that loads it."""

    title: str
    load: Callable[[], Graph]
    #: If the graph needs a download, this is its key in `downloads.SOURCES`.
    source: str | None = None


def _load_full_facebook() -> Graph:
    return read_facebook(downloads.fetch("facebook"))


def _load_facebook() -> Graph:
    return reduce_features(load_built_in("facebook-full"))


def _load_pubmed() -> Graph:
    from gcn_core.graphs.pyg import read_planetoid

    return read_planetoid(downloads.fetch("pubmed"), "pubmed")


DATASETS: dict[str, Dataset] = {
    "four-node": Dataset(N_("Four nodes"), small.four_node),
    "worked": Dataset(N_("Four nodes, labelled"), small.worked),
    "six-node": Dataset(N_("Six nodes"), small.six_node),
    "circles": Dataset(N_("Two circles of friends"), small.circles),
    "karate": Dataset(N_("Karate club"), small.karate),
    "cora": Dataset("Cora", partial(read_bundled, "cora")),
    "citeseer": Dataset("CiteSeer", partial(read_bundled, "citeseer")),
    "pubmed": Dataset("PubMed", _load_pubmed, source="pubmed"),
    "facebook": Dataset("Facebook", _load_facebook, source="facebook"),
    "facebook-full": Dataset(N_("Facebook, all features"), _load_full_facebook, source="facebook"),
    **{name: Dataset(generator.title, partial(generate, name)) for name, generator in GENERATORS.items()},
}


@cache
def load_built_in(name: str) -> Graph:
    """Load a built-in graph, downloading its files first if they are missing. The result is cached.

    Parameters
    ----------
    name : str
        A key of `DATASETS`.

    Returns
    -------
    Graph

    Raises
    ------
    ExplorerError
        If there is no graph of this name, or if its download fails.

    Examples
    --------
    >>> load_built_in("four-node")
    Graph('four-node', 4 nodes, 4 edges)
    """
    if name not in DATASETS:
        raise ExplorerError(
            _(
                "There is no built-in graph “{name}”. Choose from {names}.",
                name=name,
                names=join_with_commas(DATASETS),
            )
        )
    return DATASETS[name].load()


def missing_download(name: str) -> str | None:
    """Return what would have to be downloaded to load a graph.

    Parameters
    ----------
    name : str
        The name of a graph, which need not be built in.

    Returns
    -------
    str or None
        A key of `downloads.SOURCES`, or None if nothing is missing.

    Examples
    --------
    >>> missing_download("cora") is None
    True
    """
    if name not in DATASETS:
        return None
    source = DATASETS[name].source
    if source is None or downloads.locate(source) is not None:
        return None
    return source
