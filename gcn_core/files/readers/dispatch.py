"""Recognise a file by its content, and hand it to its reader."""

import importlib
import io
import json
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.nesting import check_json_nesting, too_deep_error
from gcn_core.files.readers.array_files import load_arrays
from gcn_core.files.readers.arrays import array_grid, read_arrays
from gcn_core.files.readers.assemble import ReadResult, assemble
from gcn_core.files.readers.connectors import find_connector, read_connected
from gcn_core.files.readers.decoding import decode
from gcn_core.files.readers.delimited import after_line, sample_lines, text_grid, with_plain_marks
from gcn_core.files.readers.grid import SHOWN_ROWS, Grid
from gcn_core.files.readers.literals import looks_like_code, read_code
from gcn_core.files.readers.node_table import join_node_table
from gcn_core.files.readers.options import (
    FORMATS,
    MAX_BYTES,
    OWN_EDGE_HEADER,
    SEPARATORS,
    Options,
    option_hint,
)
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.printed_tables import as_plain_table
from gcn_core.files.readers.sanity_checks import check_names
from gcn_core.files.readers.sheets import graph_sheet, node_sheet
from gcn_core.files.readers.table_formats import SHAPES, read_table
from gcn_core.files.readers.unpacking import container, refuse_rare, unpacked
from gcn_core.files.readers.values import from_code, from_value, node_rows
from gcn_core.files.readers.workbook import read_sheets
from gcn_core.graphs.graph import check_size
from gcn_core.text.characters import escape_surrogates
from gcn_core.text.translation import _

_OPENING_LINES = 150_000


@dataclass(frozen=True)
class Reader:
    #: How such a file begins, after any comments.
    opening: str
    extensions: str
    #: The module and function, imported when first needed.
    function: str


READERS = {
    "graphml": Reader(r"<[^\0]*<graphml\b|<graphml\b", ".graphml", "xml_graphs.read_graphml"),
    "gexf": Reader(r"<[^\0]*<gexf\b|<gexf\b", ".gexf", "xml_graphs.read_gexf"),
    "gml": Reader(
        r"((Creator|Version)\b.*\n\s*+)*((Creator|Version)\b.*)?graph\s*\[", ".gml", "gml.read_gml"
    ),
    "pajek": Reader(r"\*(network|vertices)\b", ".paj", "pajek.read_pajek"),
    "mtx": Reader(r"%+MatrixMarket", "", "matrix_market.read_matrix_market"),
    "dot": Reader(r'(strict\s+)?(di)?graph\s*("[^"]*"|[\w.]*)\s*\{', ".dot .gv", "dot.read_dot"),
}
_COMMENTS = re.compile(r"(\s+|#.*|//.*|%(?!%?MatrixMarket).*|/\*[^\0]*?\*/)*+", re.I)
#: The tables whose extension says what they are.
_LISTS = {".adjlist": "adjlist", ".sif": "sif"}
_OWN_TABLE = re.compile("[,;\t]".join(OWN_EDGE_HEADER) + "\n")


def read_path(
    path: str | Path, nodes: str | Path | None = None, options: Options | None = None
) -> ReadResult:
    def content(file: Path) -> bytes:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)

    if not Path(path).exists():
        raise ExplorerError(_("There is no file or built-in graph called “{name}”.", name=Path(path)))
    if nodes and not Path(nodes).exists():
        raise ExplorerError(_("There is no file called “{name}”.", name=Path(nodes)))
    return read_bytes(content(Path(path)), Path(path).name, content(Path(nodes)) if nodes else None, options)


def read_bytes(
    data: bytes,
    filename: str,
    nodes: bytes | None = None,
    options: Options | None = None,
    log: ReadLog | None = None,
) -> ReadResult:
    """Read a graph and, optionally, a node table. Any fault in them is an ``ExplorerError``."""
    options, log = options or Options(), log or ReadLog()
    path = Path(re.sub(r"(?i)\.gz$", "", filename))
    try:
        data, node_grid = unpacked(data), None
        if (kind := container(data)) == "xlsx":
            sheets = read_sheets(data)
            grid = graph_sheet(sheets, options, log)
            if nodes is None:
                node_grid = node_sheet(sheets, log.resolved_options["sheet"], options, log)
            parsed = read_table(grid, options, log)
        elif kind:
            parsed = read_arrays(load_arrays(data, kind, log), options, log)
        else:
            text, log.resolved_options["encoding"] = _text(data, options, log)
            parsed = _parse(text, path.suffix.casefold(), options, log)
        if nodes is not None:
            node_grid = _node_grid(unpacked(nodes), parsed, options, log)
        if node_grid is not None:
            parsed = join_node_table(parsed, node_grid, options, log)
        if not (parsed.ids or parsed.keep_order):
            raise ExplorerError(_("This file holds no nodes and no edges."))
        return assemble(parsed, options, log, path.stem[:60])
    except ExplorerError as error:
        error.args = (escape_surrogates(str(error)),)
        raise
    except RecursionError:  # as from a library's own parser, such as that of an .npy file's header
        raise too_deep_error() from None
    except Exception as error:  # each parsing library has its own many ways to fail on a damaged file
        raise ExplorerError(_unreadable(log.resolved_options.get("input_format", ""), error)) from error
    finally:
        log.make_encodable()


def _unreadable(kind: str, error: Exception) -> str:
    detail = escape_surrogates(str(error)[:200]) or type(error).__name__
    if kind not in FORMATS:
        if isinstance(error, KeyError):
            return _("This file could not be read as a graph: it lacks {key}", key=detail)
        return _("This file could not be read as a graph: {detail}", detail=detail)
    title = _(FORMATS[kind])
    if isinstance(error, KeyError):
        return _("This file could not be read as {format}: it lacks {key}", format=title, key=detail)
    return _("This file could not be read as {format}: {detail}", format=title, detail=detail)


def _parse(text: str, extension: str, options: Options, log: ReadLog) -> ParsedGraph:
    text = after_line(text, options.skip_rows)
    numbered = ((i, line) for i, line in enumerate(text[:20_000].split("\n"), 1) if line.strip())
    log.preview_rows = {i: [line] for i, line in islice(numbered, SHOWN_ROWS)}
    kind = options.input_format or _recognise(text, extension)
    if kind in READERS:
        log.resolved_options["input_format"] = kind
        module, function = READERS[kind].function.split(".")
        return getattr(importlib.import_module(f"gcn_core.files.readers.{module}"), function)(
            text, options, log
        )
    own, kind = bool(_OWN_TABLE.match(text)), _LISTS.get(extension)
    if not (own or options.separator):
        if parsed := _read_values(text, extension, options, log):
            return parsed
        text, dress = as_plain_table(with_plain_marks(text))
        if not (kind := kind or dress) and (connector := find_connector(text)):
            log.choices["separator"] = list(SEPARATORS)
            check_names(parsed := read_connected(text, connector, options, log), log)
            return parsed
        if looks_like_code(sample_lines(text), surely=True):
            raise ExplorerError(
                _(
                    "This code was not understood. Code is never run: paste the values themselves, whole, "
                    "such as [(0, 1), (1, 2)]."
                )
            )
    if text.count("\n") > 4 * _OPENING_LINES:
        _check_opening(text, options)
    log.choices["separator"] = list(SEPARATORS)
    grid = text_grid(text, options, verbatim=own)
    log.resolved_options["separator"] = grid.separator
    return read_table(grid, options, log, kind)


def _read_values(text: str, extension: str, options: Options, log: ReadLog) -> ParsedGraph | None:
    """JSON, or else code. None if it is neither."""
    is_json = options.input_format == "json" or extension in (".json", ".cyjs")
    fault = None
    if is_json or re.match(r"\s*[\[{]", text):
        check_size(0, text.count('"source"') - 200_000)
        check_json_nesting(text.encode(errors="replace"))
        try:
            # Ids stay as typed.
            document = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        except json.JSONDecodeError as error:
            fault = error if is_json or re.match(r'\s*(\[\s*)?\{\s*"', text) else None
        else:
            return from_value(document, _as_table(options), log)
    if (
        (not fault or len(text) < 100_000)
        and looks_like_code(sample_lines(text))
        and (code := read_code(text))
    ):
        return from_code(code, text, _as_table(options), log)
    if fault:
        log.resolved_options["input_format"] = "json"
        raise fault
    return None


def _as_table(options: Options) -> Options:
    return options if options.input_format in SHAPES else replace(options, input_format=None)


def _check_opening(text: str, options: Options) -> None:
    """Millions of different names take seconds to read, and the first lines show that they are too many."""
    opening = "".join(islice(io.StringIO(text[: 50 * _OPENING_LINES]), _OPENING_LINES)).rpartition("\n")[0]
    try:
        read_table(text_grid(opening, options), options, ReadLog())
    except TooLargeError:
        raise
    except ExplorerError:
        pass  # the cut may be its cause; if not, the whole file will show it


def _recognise(text: str, extension: str) -> str | None:
    head = _COMMENTS.sub("", text[:20_000], count=1)
    for kind, reader in READERS.items():
        if re.match(reader.opening, head, re.I):
            return kind
    refuse_rare(head)
    if re.match(r"<(\?xml|!doctype|html)", head, re.I) and extension not in (".graphml", ".gexf"):
        raise ExplorerError(_("This is a web page or XML of another kind, not GraphML or GEXF."))
    return next((kind for kind, reader in READERS.items() if extension in reader.extensions.split()), None)


def _text(data: bytes, options: Options, log: ReadLog) -> tuple[str, str]:
    declared = re.match(rb"""<\?xml[^>]*encoding=["']((?!(?i:utf))[\w.-]+)""", data)
    named = options.encoding or (declared[1].decode() if declared else None)
    text, encoding = decode(data, named)
    guessed = not (named or encoding.startswith("utf") or text.isascii())
    if guessed and (odd := re.search(r"\w{0,20}[^\0-~]+\w*", text)):
        log.notices.append(
            _(
                "The encoding was guessed as {encoding}. If “{word}” looks wrong, "
                "choose another ({control}).",
                control=option_hint("encoding"),
                encoding=encoding,
                word=odd[0][:20],
            )
        )
    return text, encoding


def _node_grid(data: bytes, parsed: ParsedGraph, options: Options, log: ReadLog) -> Grid | None:
    if (kind := container(data)) == "xlsx":
        if not (sheets := read_sheets(data)):
            raise ExplorerError(_("The node table is empty."))
        return node_sheet(sheets, None, options, log)
    if kind:
        if len(arrays := list(load_arrays(data, kind, log).values())) != 1 or not arrays[0].ndim:
            raise ExplorerError(_("A node table is one array, with a row for each node."))
        return array_grid(arrays[0])
    text = _text(data, options, log)[0]
    if re.match(r"\s*<[?!g]", text):
        raise ExplorerError(_("The node table is XML. Save it as CSV, with a row for each node."))
    if re.match(r"\s*(\w+ *= *)?([\w.]+\()?[\[{]", text) and (code := read_code(text)):
        if len(code.values) > 1 or not (rows := node_rows(*code.values.values())):
            raise ExplorerError(
                _("The node table holds no single list of labels or of features. Save it as CSV.")
            )
        return Grid.of_rows(rows)
    if all(re.fullmatch(r"[^,;:\t]+: [^,;:\t]+", line) for line in sample_lines(text)):
        text = text.replace(": ", "\t")
    if parsed.own and re.match(r"Id[,;\t\n]", text):
        separator = {";": "semicolon", "\t": "tab"}.get(text[2], "comma")
        return text_grid(text, Options(separator=separator), verbatim=True)
    return text_grid(with_plain_marks(text), Options())
