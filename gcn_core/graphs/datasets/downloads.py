"""Data sets that are too large to ship. They are found in a data folder, or downloaded once into a cache."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from gcn_core.errors import ExplorerError
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _, join_sentences

#: A progress callback gets a file's name, the bytes that have arrived, and their total (0 if it is unknown).
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Source:
    """Where a data set's files come from, and where they are kept.

    Attributes
    ----------
    folder : str
        The data set's folder inside the data folder or the cache.
    url : str
        The address to which each file's path is appended.
    files : dict of str to str
        The SHA-256 of each file, by its path. Planetoid's files are pickles, so no file is read unless it
        matches.
    megabytes : int
        The approximate size of the download.
    """

    folder: str
    url: str
    files: dict[str, str]
    megabytes: int


SOURCES = {
    "pubmed": Source(
        folder="PubMed/raw",
        url="https://github.com/kimiyoung/planetoid/raw/master/data/",
        files={
            "ind.pubmed.allx": "508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e",
            "ind.pubmed.ally": "0c37bbe3b5014ec365e9d393cf4791925e5ed94fb194305d74f064a8d7b50f0e",
            "ind.pubmed.graph": "5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9",
            "ind.pubmed.test.index": "b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5",
            "ind.pubmed.tx": "4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d",
            "ind.pubmed.ty": "ee2e0d4819d9fbcc403689c3bf2e49face401b605932f093bc58ab6461130fdd",
            "ind.pubmed.x": "fbe9cb5c47200d1b7769a26e579be3b7130b556831f9d850e77c4c74f2599b33",
            "ind.pubmed.y": "e6c807633307a07ed659249006536a147c7999c797f11a2560752990181b41b3",
        },
        megabytes=9,
    ),
    "facebook": Source(
        folder="facebook",
        url="https://raw.githubusercontent.com/benedekrozemberczki/MUSAE/"
        "5f901232957b6c9985d750aac48cda39a4b24285/input/",
        files={
            "edges/facebook_edges.csv": "7c50d8f02a75cc0829577814a1fc14535164daa38d79c3612340c9e9cdbd4022",
            "features/facebook.json": "ea870537646a93642a0008d38aa9bfeff02018070ba97b1f3f469d9622626436",
            "target/facebook_target.csv": "7bd96eafea3c2ca40f44bfa9e73642194696c21e38c7b29ed409c32ad14075cd",
        },
        megabytes=5,
    ),
}


def cache_folder() -> Path:
    """Return the user's cache folder for downloads.

    Returns
    -------
    Path
        It may not exist yet.

    Examples
    --------
    >>> "gcn-explorer" in cache_folder().parts
    True
    """
    import pooch

    return Path(pooch.os_cache("gcn-explorer"))


def locate(name: str) -> Path | None:
    """Find a data set's files, first under the folder that GCN_EXPLORER_DATA names and then in the cache.

    Parameters
    ----------
    name : str
        A key of `SOURCES`.

    Returns
    -------
    Path or None
        The folder that holds all of the files, or None if there is none. Their content is not checked.

    Examples
    --------
    >>> locate("pubmed")  # doctest: +SKIP
    PosixPath('/home/ada/.cache/gcn-explorer/PubMed/raw')
    """
    source = SOURCES[name]
    data_folder = os.environ.get("GCN_EXPLORER_DATA")
    if data_folder and _has_all_files(source, Path(data_folder)):
        return Path(data_folder) / source.folder
    # A server that only trains may lack pooch, and then has no cache.
    if find_spec("pooch") and _has_all_files(source, cache_folder()):
        return cache_folder() / source.folder
    return None


def fetch(name: str, progress: Progress | None = None) -> Path:
    """Check a data set's files against their checksums, after downloading them if they are missing.

    Parameters
    ----------
    name : str
        A key of `SOURCES`.
    progress : callable, optional
        It is called repeatedly during a download. See `Progress`.

    Returns
    -------
    Path
        The folder that holds the files.

    Raises
    ------
    ExplorerError
        If a download fails, or if a file is not the published one.

    Examples
    --------
    >>> fetch("pubmed")  # doctest: +SKIP
    PosixPath('/home/ada/.cache/gcn-explorer/PubMed/raw')
    """
    source = SOURCES[name]
    folder = locate(name)
    if folder is None:
        folder = _download(source, progress)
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


def _has_all_files(source: Source, root: Path) -> bool:
    return all((root / source.folder / Path(file).name).is_file() for file in source.files)


def _download(source: Source, progress: Progress | None) -> Path:
    """Download the files into the cache, and return their folder.

    pooch writes each to a temporary file, and moves it into place only if its checksum is right.
    """
    import pooch

    folder = cache_folder() / source.folder
    pooch.get_logger().setLevel("ERROR")
    for file, checksum in source.files.items():
        filename = Path(file).name
        progress_bar = _ProgressAdapter(filename, progress)
        downloader = pooch.HTTPDownloader(progressbar=progress_bar, timeout=15, chunk_size=2**16)
        try:
            pooch.retrieve(source.url + file, checksum, filename, folder, downloader=downloader)
        except (OSError, ValueError) as error:
            # A wrong checksum raises a plain ValueError. Some network errors are subclasses of it.
            if type(error) is ValueError:
                cause = _("{file} arrived damaged.", file=filename)
            else:
                cause = _("{file} could not be downloaded.", file=filename)
            advice = _(
                "Without a network, put these files into {cache}, or into "
                "{folder}/ inside a folder that GCN_EXPLORER_DATA names:\n{addresses}",
                cache=folder,
                folder=source.folder,
                addresses="\n".join(source.url + file for file in source.files),
            )
            raise ExplorerError(join_sentences(cause, advice)) from error
    return folder


class _ProgressAdapter:
    """The part of tqdm's interface that pooch calls. It forwards to a `Progress` callback."""

    def __init__(self, filename: str, progress: Progress | None) -> None:
        self.filename = filename
        self.progress = progress
        self.total = 0  # pooch sets this if the server gives the size.
        self.done = 0

    def update(self, size: int) -> None:
        self.done += size
        done = min(self.done, self.total) if self.total else self.done
        checkpoint(done / self.total if self.total else 0.0, _("Downloading {file}", file=self.filename))
        if self.progress:
            self.progress(self.filename, done, self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """Do nothing, as nothing is held open."""
