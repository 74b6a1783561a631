"""A file's bytes, unpacked and within the limit. What is not read is refused here, by its name."""

import gzip
import io
import re
import zipfile

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.text.translation import N_, _

_BINARY = {
    rb"\xd0\xcf\x11\xe0": N_(
        "This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV."
    ),
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|\x1f\x8b|.{257}ustar[\0 ]": N_(
        "This is an archive. Unpack it first: only a single file in .gz is unpacked here."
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
#: How each begins, after any comments.
_RARE = {
    "Mermaid": r"(```mermaid\s+)?(graph|flowchart) +(TD|TB|BT|LR|RL)\b *[;\n]",
    "UCINET DL": r"(?i:dl[\s,]+(n|nr|nm)\s*=)",
    "DIMACS": r"(c\b.*\n|\n)*p +(edge|col|sp|max|min|tw) +\d+ +\d+",
    "LEDA": r"LEDA\.GRAPH",
    "TikZ": r"[^\0]*\\begin\{tikzpicture\}",
    "PlantUML": r"@startuml",
    "GDF": r"nodedef>",
    "Tulip": r"\(tlp ",
    "VNA": r"(?i:\*(node|tie) data)",
    "RDF": r"@prefix |<http\S+> +<http\S+> .* \.\n",
    "Cypher": r"(CREATE|MERGE) *\(",
    "graph6": r">>(graph|sparse|digraph)6<<",
    "multiline_adjlist": r"\S+ \d+\n\S+ \{.*\}\n",
    "TGF": r"(\d+( .*)?\n)+#\n\d+ \d+",
}


def unpacked(data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise ExplorerError(_("This file is larger than the limit of {limit} MB.", limit=MAX_BYTES // 2**20))
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        check_unpacked_size(len(data))
    for opening, message in _BINARY.items():
        if re.match(opening, data, re.S):
            raise ExplorerError(_(message))
    return data


def check_unpacked_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ExplorerError(
            _("This file unpacks to more than the limit of {limit} MB.", limit=MAX_BYTES // 2**20)
        )


def container(data: bytes) -> str | None:
    """Which of the formats that are not text this is: xlsx, npz, npy or mat."""
    if data.startswith(b"\x93NUMPY"):
        return "npy"
    if data.startswith(b"MATLAB 5.0 MAT-file"):
        return "mat"
    if not data.startswith(b"PK\x03\x04"):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names, size = archive.namelist(), sum(member.file_size for member in archive.infolist())
    if any(name.endswith("/data.pkl") for name in names):
        raise ExplorerError(
            _("This is a PyTorch file: a pickle, which is never opened. Save its tensors with numpy.savez.")
        )
    kind = "xlsx" if "xl/workbook.xml" in names else "npz"
    if kind == "npz" and not all(name.endswith(".npy") for name in names):
        raise ExplorerError(
            _("This is an archive, not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
        )
    if kind == "xlsx" and size > MAX_BYTES:
        raise ExplorerError(
            _(
                "This workbook unpacks to {size:,.0f} MB; the limit is {limit} MB. "
                "Save the sheet as CSV, which is much smaller.",
                size=size / 2**20,
                limit=MAX_BYTES // 2**20,
            )
        )
    check_unpacked_size(size)
    return kind


def refuse_rare(head: str) -> None:
    for name, opening in _RARE.items():
        if re.match(opening, head):
            raise ExplorerError(
                _(
                    "This is {format}, which is not read here. Save it as an edge list or GraphML.",
                    format=name,
                )
            )
