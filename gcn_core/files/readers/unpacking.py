"""Turn a file's bytes into its content: unpack it within the size limit, tell its kind, and decode text."""

import codecs
import gzip
import io
import re
import zipfile
from typing import Literal

import chardet

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import MAX_BYTES, Options, option_hint
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.text.translation import N_, _

Container = Literal["xlsx", "npz", "npy", "mat", "zip"]

_MAX_MEGABYTES = MAX_BYTES // 2**20
_GZIP_SIGNATURE = b"\x1f\x8b"
_ZIP_SIGNATURE = b"PK\x03\x04"
_ARCHIVE_SIGNATURES = [
    rb"BZh[1-9]1AY",  # bzip2
    rb"\xfd7zXZ",  # xz
    rb"7z\xbc\xaf",  # 7-Zip
    rb"Rar!",
    rb"\x28\xb5\x2f\xfd",  # Zstandard
    rb"\x1f\x8b",  # gzip inside gzip
    rb".{257}ustar[\0 ]",  # tar
]
#: A regular expression for how each refused kind of file begins, and the message for it.
_REFUSALS = {
    rb"\xd0\xcf\x11\xe0": N_(
        "This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV."
    ),
    b"|".join(_ARCHIVE_SIGNATURES): N_(
        "This is an archive. Unpack it first: only .gz, and a data set in .zip, are unpacked here."
    ),
    rb"%PDF": N_("This is a PDF, not a graph file."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": N_(
        "This is a picture, not a graph file. Draw the graph, or type its edges."
    ),
    rb"\x80|\([dl]p\d+\n|c(copy_reg|numpy|scipy|collections)[\w.]*\n": N_(
        "This looks like a Python pickle, which is never opened. Save the graph as GraphML or an edge list."
    ),
    rb"MATLAB 7\.3": N_("This is a MATLAB 7.3 file. Save it again with the option -v7."),
    rb"\x89HDF": N_("This is an HDF5 file. Save its arrays with numpy.savez, or its edges as CSV."),
    rb"PAR1\x15|ARROW1\0": N_("This is a Parquet or Arrow table. Save it as CSV."),
    rb"RD[AX]\d\n|X\n\0\0\0": N_("This is one of R's own files. Save the edges with write.csv."),
    rb"SQLite format 3\0": N_("This is an SQLite database. Save the table of edges as CSV."),
}
#: What Excel and text editors write in Western Europe, the Americas, China and Japan. Each further candidate
#: makes short files likelier to be taken for it: with cp1251, "Café" is read as Cyrillic.
_CANDIDATE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030", "cp932"]
_DOS_END_OF_FILE = b"\x1a"
#: An XML declaration that names an encoding other than one of Unicode's.
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']((?!(?i:utf))[\w.-]+)""")
_NON_ASCII_WORD = re.compile(r"\w{0,20}[^\0-~]+\w*")


def unpack(data: bytes) -> bytes:
    """Return a file's content without any gzip compression. Refuse one that is too large or is not read."""
    if len(data) > MAX_BYTES:
        raise ExplorerError(_("This file is larger than the limit of {limit} MB.", limit=_MAX_MEGABYTES))
    if data.startswith(_GZIP_SIGNATURE):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        check_unpacked_size(len(data))
    for signature, message in _REFUSALS.items():
        if re.match(signature, data, re.DOTALL):
            raise ExplorerError(_(message))
    return data


def check_unpacked_size(n_bytes: int) -> None:
    """Refuse a compressed file whose content is larger than a plain file may be."""
    if n_bytes > MAX_BYTES:
        raise ExplorerError(
            _("This file unpacks to more than the limit of {limit} MB.", limit=_MAX_MEGABYTES)
        )


def detect_container(data: bytes) -> Container | None:
    """Return which binary format a file has, or None if it is to be read as text."""
    if data.startswith(b"\x93NUMPY"):
        return "npy"
    if data.startswith(b"MATLAB 5.0 MAT-file"):
        return "mat"
    if data.startswith(_ZIP_SIGNATURE):
        return _detect_zip_container(data)
    return None


def _detect_zip_container(data: bytes) -> Container:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        n_bytes = sum(member.file_size for member in archive.infolist())
    if any(name.endswith("/data.pkl") for name in names):
        raise ExplorerError(
            _("This is a PyTorch file: a pickle, which is never opened. Save its tensors with numpy.savez.")
        )
    if "xl/workbook.xml" in names:
        check_unpacked_size(n_bytes)
        return "xlsx"
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise ExplorerError(_("This is a document, but not an .xlsx workbook. Save it as .xlsx or CSV."))
    if not all(name.endswith(".npy") for name in names):
        return "zip"
    check_unpacked_size(n_bytes)
    return "npz"


def decode_file(data: bytes, options: Options, log: ReadLog) -> str:
    r"""Return a file's text with \n line ends, and add a notice if it depends on a guess at the encoding."""
    data = data.removesuffix(_DOS_END_OF_FILE)
    declaration = _DECLARED_ENCODING.match(data)
    stated = options.encoding or (declaration[1].decode() if declaration else None)
    encoding = stated or _guess_encoding(data)
    try:
        text = data.decode(encoding).removeprefix("\ufeff") if encoding else None
    except LookupError:
        raise ExplorerError(_("There is no encoding called “{encoding}”.", encoding=stated)) from None
    except UnicodeError:
        text = None
    if encoding is None or text is None or "\0" in text:
        raise ExplorerError(
            _("This file is not recognisable text. Choose its encoding, or save it as UTF-8.")
        )

    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    log.resolved_options.setdefault("encoding", encoding)
    is_certain = stated or encoding.startswith("utf") or text.isascii()
    if not is_certain and (example := _NON_ASCII_WORD.search(text)):
        log.add(
            _(
                "The encoding was guessed as {encoding}. If “{word}” looks wrong, "
                "choose another ({control}).",
                control=option_hint("encoding"),
                encoding=encoding,
                word=example[0][:20],
            )
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _guess_encoding(data: bytes) -> str | None:
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_CANDIDATE_ENCODINGS)["encoding"]
