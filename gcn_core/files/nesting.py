"""The limit on nesting, which is checked before a recursive parser sees a file."""

import json
import re
from contextlib import suppress
from xml.parsers import expat

import numpy as np

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.text.translation import _

#: How many brackets, elements, subgraphs or cells may stand inside one another, the outermost included.
MAX_DEPTH = 100
_CHUNK_BYTES = 2**20
_ALL_BUT_BRACKETS_AND_QUOTES = bytes(set(range(256)) - set(b'[]{}"'))


def too_deep_error() -> TooLargeError:
    """Return the error that every reader raises past the limit."""
    return TooLargeError(
        _(
            "The data is nested too deeply: brackets, elements or groups may stand inside one another "
            "up to {limit} levels deep.",
            limit=MAX_DEPTH,
        )
    )


def check_depth(depth: int) -> None:
    """Refuse a depth of nesting that is past the limit."""
    if depth > MAX_DEPTH:
        raise too_deep_error()


def check_json_nesting(data: bytes) -> None:
    """Refuse JSON whose arrays and objects are nested too deeply. Other faults are left to the parser.

    >>> check_json_nesting(b'{"name": "' + b"[" * 500 + b'"}')
    """
    encoding = json.detect_encoding(data)
    if not encoding.startswith("utf-8"):  # json.loads also takes UTF-16 and UTF-32.
        data = data.decode(encoding, "replace").encode()
    without_escapes = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    _check_brackets(without_escapes)


def check_gml_nesting(text: str) -> None:
    """Refuse GML whose lists are nested too deeply."""
    without_strings_or_comments = re.sub(r'"[^"]*"|#.*', "", text)
    _check_brackets(without_strings_or_comments.encode(errors="replace"))


def _check_brackets(data: bytes) -> None:
    """Count the square and curly brackets that are open at each place, outside double quotation marks."""
    marks = np.frombuffer(data.translate(None, _ALL_BUT_BRACKETS_AND_QUOTES), dtype=np.uint8)
    depth = 0
    starts_in_string = False
    for start in range(0, len(marks), _CHUNK_BYTES):
        chunk = marks[start : start + _CHUNK_BYTES]
        in_string = np.logical_xor.accumulate(chunk == ord('"')) ^ starts_in_string
        opens = (chunk == ord("[")) | (chunk == ord("{"))
        closes = (chunk == ord("]")) | (chunk == ord("}"))
        steps = (opens & ~in_string).astype(np.int8) - (closes & ~in_string)
        depths = depth + np.cumsum(steps, dtype=np.int32)
        check_depth(int(depths.max()))
        depth = int(depths[-1])
        starts_in_string = bool(in_string[-1])


def check_xml_nesting(data: bytes | str) -> None:
    """Refuse XML whose elements are nested too deeply. Other faults are left to the parser.

    Entities are refused too, because a few of them that name one another expand to megabytes.
    """
    depth = 0

    def open_element(_name: str, _attributes: object) -> None:
        nonlocal depth
        depth += 1
        check_depth(depth)

    def close_element(_name: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse_entity(*_declaration: object) -> None:
        raise ExplorerError(_("This XML defines entities (<!ENTITY …>), which are not read."))

    parser = expat.ParserCreate()
    parser.ordered_attributes = True  # A list is quicker to build than a dictionary.
    parser.StartElementHandler = open_element
    parser.EndElementHandler = close_element
    parser.EntityDeclHandler = refuse_entity
    with suppress(expat.ExpatError):
        parser.Parse(data, True)  # True says that no more data will follow.
