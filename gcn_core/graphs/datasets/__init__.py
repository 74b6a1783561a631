"""Built-in graphs, by name."""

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
    title: str
    load: Callable[[], Graph]
    #: The entry of ``downloads.SOURCES`` that it needs, if any.
    source: str | None = None


def _facebook() -> Graph:
    return reduce_features(load_built_in("facebook-full"))


def _pubmed() -> Graph:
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
    "pubmed": Dataset("PubMed", _pubmed, "pubmed"),
    "facebook": Dataset("Facebook", _facebook, "facebook"),
    "facebook-full": Dataset(
        N_("Facebook, all features"), lambda: read_facebook(downloads.fetch("facebook")), "facebook"
    ),
    **{name: Dataset(generator.title, partial(generate, name)) for name, generator in GENERATORS.items()},
}


@cache
def load_built_in(name: str) -> Graph:
    """A built-in graph. Those that need a download fetch it."""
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
    """What would have to be downloaded to load this graph."""
    source = DATASETS[name].source if name in DATASETS else None
    return source if source and downloads.locate(source) is None else None
