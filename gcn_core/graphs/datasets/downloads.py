"""Data sets that are too large to ship: found in a data folder, or downloaded once into the user's cache."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _, join_sentences

#: Called with a file's name, the bytes that have come, and their total (0 if unknown).
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Source:
    folder: str
    url: str
    #: Path under ``url`` → sha256. Planetoid's files are pickles, so nothing is read that does not match.
    files: dict[str, str]
    megabytes: int


SOURCES = {
    "pubmed": Source(
        "PubMed/raw",
        "https://github.com/kimiyoung/planetoid/raw/master/data/",
        {
            "ind.pubmed.allx": "508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e",
            "ind.pubmed.ally": "0c37bbe3b5014ec365e9d393cf4791925e5ed94fb194305d74f064a8d7b50f0e",
            "ind.pubmed.graph": "5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9",
            "ind.pubmed.test.index": "b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5",
            "ind.pubmed.tx": "4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d",
            "ind.pubmed.ty": "ee2e0d4819d9fbcc403689c3bf2e49face401b605932f093bc58ab6461130fdd",
            "ind.pubmed.x": "fbe9cb5c47200d1b7769a26e579be3b7130b556831f9d850e77c4c74f2599b33",
            "ind.pubmed.y": "e6c807633307a07ed659249006536a147c7999c797f11a2560752990181b41b3",
        },
        9,
    ),
    "facebook": Source(
        "facebook",
        "https://raw.githubusercontent.com/benedekrozemberczki/MUSAE/"
        "5f901232957b6c9985d750aac48cda39a4b24285/input/",
        {
            "edges/facebook_edges.csv": "7c50d8f02a75cc0829577814a1fc14535164daa38d79c3612340c9e9cdbd4022",
            "features/facebook.json": "ea870537646a93642a0008d38aa9bfeff02018070ba97b1f3f469d9622626436",
            "target/facebook_target.csv": "7bd96eafea3c2ca40f44bfa9e73642194696c21e38c7b29ed409c32ad14075cd",
        },
        5,
    ),
}


def cache_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("gcn-explorer"))


def locate(name: str) -> Path | None:
    """The folder that holds all of a data set's files: under GCN_EXPLORER_DATA, else in the cache."""

    def complete(root: Path) -> Path | None:
        folder = root / SOURCES[name].folder
        return folder if all((folder / Path(file).name).is_file() for file in SOURCES[name].files) else None

    own = os.environ.get("GCN_EXPLORER_DATA")
    found = complete(Path(own)) if own else None
    return found or (complete(cache_folder()) if find_spec("pooch") else None)  # a bare GPU server has none


def fetch(name: str, progress: Progress | None = None) -> Path:
    """The folder of a data set's checked files, downloaded first if need be."""
    source = SOURCES[name]
    folder = locate(name) or _download(name, progress)
    for file, checksum in source.files.items():
        path = folder / Path(file).name
        if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
            raise ExplorerError(
                _(
                    "{path} is not the published file. Delete it, or get it from {address}",
                    path=path,
                    address=source.url + file,
                )
            )
    return folder


def _download(name: str, progress: Progress | None) -> Path:
    """pooch writes to a temporary file and moves it into place only if its checksum is right."""
    import pooch

    source = SOURCES[name]
    folder = cache_folder() / source.folder
    pooch.get_logger().setLevel("ERROR")
    for file, checksum in source.files.items():
        filename = Path(file).name
        downloader = pooch.HTTPDownloader(progressbar=_Bar(filename, progress), timeout=15, chunk_size=2**16)
        try:
            pooch.retrieve(source.url + file, checksum, filename, folder, downloader=downloader)
        except (OSError, ValueError) as error:
            if type(error) is ValueError:
                cause = _("{file} arrived damaged.", file=filename)
            else:
                cause = _("{file} could not be downloaded.", file=filename)
            way_out = _(
                "Without a network, put these files into {cache}, or into "
                "{folder}/ inside a folder that GCN_EXPLORER_DATA names:\n{addresses}",
                cache=folder,
                folder=source.folder,
                addresses="\n".join(source.url + file for file in source.files),
            )
            raise ExplorerError(join_sentences(cause, way_out)) from error
    return folder


class _Bar:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, filename: str, progress: Progress | None) -> None:
        self.filename, self.progress, self.total, self.done = filename, progress, 0, 0

    def update(self, size: int) -> None:
        self.done += size
        if self.progress:
            self.progress(self.filename, min(self.done, self.total or self.done), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """Nothing is held open."""
