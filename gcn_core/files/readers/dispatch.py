"""Recognise a file by its content, and hand it to its reader."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.nesting import check_json_nesting, too_deep_error
from gcn_core.files.readers.array_files import load_arrays
from gcn_core.files.readers.arrays import read_arrays
from gcn_core.files.readers.assemble import ReadResult, assemble, count_edges
from gcn_core.files.readers.connector_syntax import ARROW, detect_connector
from gcn_core.files.readers.connectors import read_connected_names
from gcn_core.files.readers.delimited import (
    blank_first_lines,
    normalise_separators,
    sample_lines,
    saved_table_to_grid,
    text_to_grid,
)
from gcn_core.files.readers.folders import read_folder
from gcn_core.files.readers.graph_formats import GRAPH_FORMATS, HEAD_CHARACTERS, detect_graph_format
from gcn_core.files.readers.grid import PREVIEW_ROWS, Grid
from gcn_core.files.readers.literals import looks_like_code, parse_code
from gcn_core.files.readers.node_files import load_node_grid
from gcn_core.files.readers.node_table import join_node_tables
from gcn_core.files.readers.options import FORMATS, MAX_BYTES, OWN_EDGE_HEADER, SEPARATORS, Options
from gcn_core.files.readers.parsed import File, ParsedGraph, ReadLog
from gcn_core.files.readers.printed_tables import to_plain_table
from gcn_core.files.readers.sanity_checks import check_names
from gcn_core.files.readers.table_formats import TABLE_READERS, read_table
from gcn_core.files.readers.unpacking import decode_file, detect_container, unpack
from gcn_core.files.readers.values import read_code, read_value
from gcn_core.files.readers.workbook import choose_graph_sheet, choose_node_sheet, read_sheets
from gcn_core.graphs.graph import check_size
from gcn_core.text.characters import escape_surrogates
from gcn_core.text.translation import _

_MAX_GRAPH_NAME = 60
#: So many lines of a very long table are read first, to refuse it early if they already hold too many nodes.
_TRIAL_LINES = 150_000
_TRIAL_CHARACTERS = 50 * _TRIAL_LINES
#: A text that is not valid JSON may be a Python literal, but a longer one than this is not tried as such.
_MAX_INVALID_JSON_AS_CODE = 100_000
#: The edges of JSON are estimated by counting "source", which may also occur so often in other places.
_SPARE_SOURCE_KEYS = 200_000
_TABLE_FORMAT_BY_EXTENSION = {".adjlist": "adjlist", ".sif": "sif"}
#: A regular expression for what stands between the cells of each kind of table.
_SEPARATOR_BY_EXTENSION = {".csv": r"[,;\t]", ".tsv": r"\t", ".tab": r"\t"}
_OWN_EDGE_TABLE = re.compile("[,;\t]".join(OWN_EDGE_HEADER) + "\n")
_OPENS_WITH_BRACKET = re.compile(r"\s*[\[{]")
_OPENS_WITH_JSON_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_path(
    path: str | Path, nodes: str | Path | Sequence[str | Path] | None = None, options: Options | None = None
) -> ReadResult:
    """Read a graph from a file or a data set's folder, and any node tables from the files ``nodes``."""
    path = Path(path)
    if not path.exists():
        raise ExplorerError(_("There is no file or built-in graph called “{name}”.", name=path))
    node_paths = [nodes] if isinstance(nodes, str | Path) else nodes or []
    node_files = [_read_up_to_limit(Path(node_path)) for node_path in node_paths]
    if not path.is_dir():
        return read_bytes(_read_up_to_limit(path).content, path.name, node_files, options)
    folder = path.resolve()
    name = folder.parent.name if folder.name == "raw" else folder.name
    return _read(folder, name, "", node_files, options or Options(), ReadLog())


def _read_up_to_limit(path: Path) -> File:
    """Read at most one byte more than the limit, which is enough to tell that a file is too large."""
    if not path.exists() or path.is_dir():
        raise ExplorerError(_("There is no file called “{name}”.", name=path))
    with path.open("rb") as stream:
        return File(stream.read(MAX_BYTES + 1), path.name)


def read_bytes(
    data: bytes,
    filename: str,
    nodes: Sequence[File] = (),
    options: Options | None = None,
    log: ReadLog | None = None,
) -> ReadResult:
    """Read a graph and any node tables.

    Parameters
    ----------
    data
        The content of the graph's file.
    filename
        Gives the graph its name. Its extension is a hint at the format.
    nodes
        The files of the node tables.
    options
        The choices that replace guesses.
    log
        Is filled on the way. Pass one to learn, even after a refusal, what else could be chosen.

    Raises
    ------
    ExplorerError
        For any fault in the files.
    """
    path = Path(re.sub(r"(?i)\.gz$", "", filename))
    return _read(data, path.stem, path.suffix.casefold(), nodes, options or Options(), log or ReadLog())


def _read(
    source: bytes | Path, name: str, extension: str, nodes: Sequence[File], options: Options, log: ReadLog
) -> ReadResult:
    """Read the content of a file, or a folder, and turn every failure into an ``ExplorerError``."""
    try:
        parsed = _parse_files(source, extension, nodes, options, log)
        if not (parsed.ids or parsed.keep_order):
            raise ExplorerError(_("This file holds no nodes and no edges."))
        check_size(len(parsed.ids))
        result = assemble(parsed, options, log, name[:_MAX_GRAPH_NAME])
        check_size(0, count_edges(result.graph.adjacency, result.graph.directed))
        return result
    except ExplorerError as error:
        error.args = (escape_surrogates(str(error)),)
        raise
    except RecursionError:  # It comes from a library's own parser, such as that of an .npy file's header.
        raise too_deep_error() from None
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ExplorerError(
            _("This workbook or archive is damaged. It may have been cut short: download or save it again.")
        ) from error
    except Exception as error:  # Each parsing library has its own many ways to fail on a damaged file.
        raise _unreadable_error(error, log) from error
    finally:
        log.make_encodable()


def _unreadable_error(error: Exception, log: ReadLog) -> ExplorerError:
    detail = escape_surrogates(str(error)[:200]) or type(error).__name__
    if isinstance(error, KeyError):
        detail = _("It lacks {key}.", key=detail)
    title = FORMATS.get(log.resolved_options.get("input_format", ""))
    if title is None:
        return ExplorerError(_("This file could not be read as a graph: {detail}", detail=detail))
    return ExplorerError(
        _("This file could not be read as {format}: {detail}", format=_(title), detail=detail)
    )


def _parse_files(
    source: bytes | Path, extension: str, nodes: Sequence[File], options: Options, log: ReadLog
) -> ParsedGraph:
    """Parse the graph, and join it to the node tables: other files, or a sheet of the same one."""
    tables: list[tuple[Grid | None, str]] = []
    data = b"" if isinstance(source, Path) else unpack(source)
    container = detect_container(data)
    if isinstance(source, Path):
        parsed = read_folder(source, options, log)
    elif container == "zip":
        parsed = read_folder(zipfile.Path(zipfile.ZipFile(io.BytesIO(data))), options, log)
    elif container == "xlsx":
        sheets = read_sheets(data)
        name, grid = choose_graph_sheet(sheets, options, log)
        if not nodes:
            tables.append((choose_node_sheet(sheets, options, log, graph_sheet=name), ""))
        parsed = read_table(grid, options, log)
    elif container:
        parsed = read_arrays(load_arrays(data, container, log), options, log, is_matlab=container == "mat")
    else:
        parsed = _parse_text(decode_file(data, options, log), extension, options, log)
    for content, name in nodes:
        node_grid = load_node_grid(unpack(content), options, log, beside_own_format=parsed.is_own_format)
        tables.append((node_grid, name))
    chosen_tables = [(grid, name) for grid, name in tables if grid is not None]
    return join_node_tables(parsed, chosen_tables, options, log) if chosen_tables else parsed


def _parse_text(text: str, extension: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Try the graph formats, JSON and code, edges such as A-B, and last a table."""
    text = blank_first_lines(text, options.skip_rows)
    numbered_lines = enumerate(text[:HEAD_CHARACTERS].split("\n"), 1)
    log.preview_rows = dict(islice(((n, [line]) for n, line in numbered_lines if line.strip()), PREVIEW_ROWS))
    input_format = options.input_format or detect_graph_format(text, extension)
    if input_format in GRAPH_FORMATS:
        log.resolved_options["input_format"] = input_format
        return GRAPH_FORMATS[input_format].read(text, options, log)

    table_format = _TABLE_FORMAT_BY_EXTENSION.get(extension)
    if options.separator or _OWN_EDGE_TABLE.match(text):
        return _parse_delimited(text, options.separator, table_format, options, log)
    parsed = _parse_json_or_code(text, extension, options, log)
    if parsed is not None:
        return parsed

    text, printed_format = to_plain_table(normalise_separators(text))
    table_format = table_format or printed_format
    fits_extension = _is_table_by_extension(text, extension)
    connector = None if table_format or fits_extension else detect_connector(text)
    if connector:
        log.choices["separator"] = list(SEPARATORS)
        parsed = read_connected_names(text, connector, options, log)
        check_names(parsed, log)
        return parsed
    if looks_like_code(sample_lines(text), strict=True):
        raise ExplorerError(
            _(
                "This code was not understood. Code is never run: paste the values themselves, whole, "
                "such as [(0, 1), (1, 2)]."
            )
        )
    separator = "tab" if fits_extension and extension != ".csv" else None
    return _parse_delimited(text, separator, table_format, options, log)


def _parse_delimited(
    text: str, separator: str | None, table_format: str | None, options: Options, log: ReadLog
) -> ParsedGraph:
    if text.count("\n") > 4 * _TRIAL_LINES:
        _check_size_of_first_lines(text, separator, options)
    log.choices["separator"] = list(SEPARATORS)
    grid = saved_table_to_grid(text) if _OWN_EDGE_TABLE.match(text) else text_to_grid(text, separator)
    log.resolved_options["separator"] = grid.separator
    return read_table(grid, options, log, table_format)


def _is_table_by_extension(text: str, extension: str) -> bool:
    """Return whether the extension names a separator that splits the lines.

    Hyphens and colons are then parts of names, as in "1-01,1-02". An arrow is not.
    """
    separator = _SEPARATOR_BY_EXTENSION.get(extension)
    lines = sample_lines(text)
    if separator is None or any(re.search(ARROW, line) for line in lines):
        return False
    return 2 * sum(bool(re.search(separator, line)) for line in lines) > len(lines)


def _check_size_of_first_lines(text: str, separator: str | None, options: Options) -> None:
    """Refuse a table whose first lines are too large already. Millions of names take seconds to read."""
    first_lines = text[:_TRIAL_CHARACTERS].split("\n", _TRIAL_LINES)[:-1]
    try:
        read_table(text_to_grid("\n".join(first_lines), separator), options, ReadLog())
    except TooLargeError:
        raise
    except ExplorerError:
        pass  # The cut may be the cause. If it is not, the whole file will show the fault too.


def _parse_json_or_code(text: str, extension: str, options: Options, log: ReadLog) -> ParsedGraph | None:
    """Read the text as JSON, or else as code. Return None if it is neither."""
    must_be_json = options.input_format == "json" or extension in (".json", ".cyjs")
    if options.input_format not in TABLE_READERS:
        options = replace(options, input_format=None)  # From here on, it only says what a nested list is.
    json_error = None
    if must_be_json or _OPENS_WITH_BRACKET.match(text):
        check_size(0, text.count('"source"') - _SPARE_SOURCE_KEYS)
        check_json_nesting(text.encode(errors="replace"))
        try:
            # Numbers are kept as text, so that ids stay as they were typed.
            document = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        except json.JSONDecodeError as error:
            if must_be_json or _OPENS_WITH_JSON_OBJECT.match(text):
                json_error = error
        else:
            return read_value(document, options, log)
    is_worth_trying = json_error is None or len(text) < _MAX_INVALID_JSON_AS_CODE
    if is_worth_trying and looks_like_code(sample_lines(text)) and (code := parse_code(text)):
        return read_code(code, text, options, log)
    if json_error is not None:
        log.resolved_options["input_format"] = "json"
        raise json_error
    return None
