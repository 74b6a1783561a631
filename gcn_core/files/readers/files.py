"""Recognise a file by its content, and hand it to its reader."""

import importlib
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.readers.assemble import Reading, assemble
from gcn_core.files.readers.grid import Grid, text_grid
from gcn_core.files.readers.node_table import join_node_table
from gcn_core.files.readers.options import FORMATS, MAX_BYTES, Options
from gcn_core.files.readers.parsed import Log, Parsed
from gcn_core.files.readers.tables import choose_sheets, read_table
from gcn_core.files.readers.text import decode
from gcn_core.files.readers.vocabulary import find
from gcn_core.files.readers.workbook import read_sheets
from gcn_core.text.translation import N_, _

_OPENING_LINES = 150_000


@dataclass(frozen=True)
class Reader:
    #: How such a file begins, after any comments.
    opening: str
    extensions: str
    #: The module and function, imported when first needed.
    function: str


READERS = {
    "graphml": Reader(r"<[^\0]*<graphml\b|<graphml\b", ".graphml", "markup.read_graphml"),
    "gexf": Reader(r"<[^\0]*<gexf\b|<gexf\b", ".gexf", "markup.read_gexf"),
    "gml": Reader(r"((Creator|Version)\b.*\s*)*graph\s*\[", ".gml", "markup.read_gml"),
    "pajek": Reader(r"\*(network|vertices)\b", ".paj", "pajek.read_pajek"),
    "mtx": Reader(r"%+MatrixMarket", "", "matrix_market.read_matrix_market"),
    "json": Reader(r'\{\s*["}]|\[\s*[\[{]', ".json .cyjs", "node_link.read_json"),
    "dot": Reader(r'(strict\s+)?(di)?graph\s*("[^"]*"|[\w.]*)\s*\{', ".dot .gv", "dot.read_dot"),
}
_COMMENTS = re.compile(r"(\s+|#.*|//.*|%(?!%?MatrixMarket).*|/\*[^\0]*?\*/)*+", re.I)
_REFUSED = {
    b"\xd0\xcf\x11\xe0": N_("This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV."),
    b"\x1f\x8b": N_("This file is compressed. Unpack it first."),
    b"%PDF": N_("This is a PDF, not a graph file."),
    b"\x80": N_(
        "This looks like a Python pickle, which is never opened. Save the graph as GraphML or an edge list."
    ),
}


def read_path(path: str | Path, nodes: str | Path | None = None, options: Options | None = None) -> Reading:
    def content(file: Path) -> bytes:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)

    if not Path(path).exists():
        raise ExplorerError(_("There is no file or built-in graph called “{name}”.", name=Path(path)))
    if nodes and not Path(nodes).exists():
        raise ExplorerError(_("There is no file called “{name}”.", name=Path(nodes)))
    return read_bytes(content(Path(path)), Path(path).name, content(Path(nodes)) if nodes else None, options)


def read_bytes(
    data: bytes, filename: str, nodes: bytes | None = None, options: Options | None = None
) -> Reading:
    """Read a graph and, optionally, a node table. Any fault in them is an ``ExplorerError``."""
    options, log = options or Options(), Log()
    for content in (data, nodes or b""):
        if len(content) > MAX_BYTES:
            raise ExplorerError(
                _("This file is larger than the limit of {limit} MB.", limit=MAX_BYTES // 2**20)
            )
        for magic, message in _REFUSED.items():
            if content.startswith(magic):
                raise ExplorerError(_(message))
    try:
        parsed, node_grid = _parse(data, Path(filename).suffix.casefold(), options, log)
        if nodes is not None:
            node_grid = _node_grid(nodes, options, log)
        if node_grid is not None:
            parsed = join_node_table(parsed, node_grid, options, log)
        if not (parsed.ids or parsed.keep_order):
            raise ExplorerError(_("This file holds no nodes and no edges."))
        return assemble(parsed, options, log, Path(filename).stem[:60])
    except ExplorerError:
        raise
    except Exception as error:  # each parsing library has its own many ways to fail on a damaged file
        raise ExplorerError(_unreadable(log.understood.get("input_format", ""), error)) from error


def _unreadable(kind: str, error: Exception) -> str:
    detail = str(error)[:200] or type(error).__name__
    if kind not in FORMATS:
        if isinstance(error, KeyError):
            return _("This file could not be read as a graph: it lacks {key}", key=detail)
        return _("This file could not be read as a graph: {detail}", detail=detail)
    title = _(FORMATS[kind])
    if isinstance(error, KeyError):
        return _("This file could not be read as {format}: it lacks {key}", format=title, key=detail)
    return _("This file could not be read as {format}: {detail}", format=title, detail=detail)


def _parse(data: bytes, extension: str, options: Options, log: Log) -> tuple[Parsed, Grid | None]:
    if data.startswith(b"PK\x03\x04"):
        grid, node_grid = choose_sheets(read_sheets(data), options, log)
        return read_table(grid, options, log), node_grid
    text, log.understood["encoding"] = _text(data, options, log)
    kind = options.input_format or _recognise(text, extension)
    if kind in READERS:
        log.understood["input_format"] = kind
        module, function = READERS[kind].function.split(".")
        return getattr(importlib.import_module(f"gcn_core.files.readers.{module}"), function)(
            text, options, log
        ), None
    if text.count("\n") > 4 * _OPENING_LINES:
        _check_opening(text, options)
    grid = text_grid(text, options)
    log.understood["separator"] = grid.separator
    return read_table(grid, options, log), None


def _check_opening(text: str, options: Options) -> None:
    """Millions of different names take seconds to read, and the first lines show that they are too many."""
    opening = "".join(islice(io.StringIO(text[: 50 * _OPENING_LINES]), _OPENING_LINES)).rpartition("\n")[0]
    try:
        read_table(text_grid(opening, options), options, Log())
    except TooLargeError:
        raise
    except ExplorerError:
        pass  # the cut may be its cause; if not, the whole file will show it


def _recognise(text: str, extension: str) -> str | None:
    head = _COMMENTS.sub("", text[:20_000], count=1)
    for kind, reader in READERS.items():
        if re.match(reader.opening, head, re.I):
            return kind
    if re.match(r"<(\?xml|!doctype|html)", head, re.I) and extension not in (".graphml", ".gexf"):
        raise ExplorerError(_("This is a web page or XML of another kind, not GraphML or GEXF."))
    return next((kind for kind, reader in READERS.items() if extension in reader.extensions.split()), None)


def _text(data: bytes, options: Options, log: Log) -> tuple[str, str]:
    text, encoding = decode(data, options.encoding)
    if (
        not options.encoding
        and not encoding.startswith("utf")
        and (odd := re.search(r"\w*[^\0-~]+\w*", text))
    ):
        log.notices.append(
            _(
                "The encoding was guessed as {encoding}. If “{word}” looks wrong, "
                "choose another (--encoding).",
                encoding=encoding,
                word=odd[0][:20],
            )
        )
    return text, encoding


def _node_grid(data: bytes, options: Options, log: Log) -> Grid:
    if not data.startswith(b"PK\x03\x04"):
        return text_grid(_text(data, options, log)[0], Options())
    sheets = read_sheets(data)
    if not sheets:
        raise ExplorerError(_("The node table is empty."))
    return list(sheets.values())[(find(list(sheets), "nodes vertices") or [0])[0]]
