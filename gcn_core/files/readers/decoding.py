"""Decode a file's bytes to text, in an encoding that is chosen, declared or guessed."""

import codecs
import re
from typing import NamedTuple

import chardet

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.text.translation import _

#: What Excel and text editors write in Western Europe, the Americas, China and Japan. Each further candidate
#: makes short files likelier to be taken for it: with cp1251, "Café" is read as Cyrillic.
_CANDIDATE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030", "cp932"]
_DOS_END_OF_FILE = b"\x1a"
#: An XML declaration that names an encoding other than one of Unicode's.
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']((?!(?i:utf))[\w.-]+)""")
_NON_ASCII_WORD = re.compile(r"\w{0,20}[^\0-~]+\w*")


class DecodedText(NamedTuple):
    r"""A file's text, with \n line ends, and the name of the encoding that it was read in."""

    text: str
    encoding: str


def decode_file(data: bytes, options: Options, log: ReadLog) -> DecodedText:
    """Decode a file, with a notice if its text depends on a guess at the encoding."""
    declaration = _DECLARED_ENCODING.match(data)
    stated_encoding = options.encoding
    if not stated_encoding and declaration:
        stated_encoding = declaration[1].decode()
    decoded = _decode(data, stated_encoding)
    if stated_encoding or decoded.encoding.startswith("utf") or decoded.text.isascii():
        return decoded
    example = _NON_ASCII_WORD.search(decoded.text)
    if example:
        log.notices.append(
            _(
                "The encoding was guessed as {encoding}. If “{word}” looks wrong, "
                "choose another ({control}).",
                control=option_hint("encoding"),
                encoding=decoded.encoding,
                word=example[0][:20],
            )
        )
    return decoded


def _decode(data: bytes, stated_encoding: str | None) -> DecodedText:
    data = data.removesuffix(_DOS_END_OF_FILE)
    encoding = stated_encoding or _guess_encoding(data)
    if encoding is None:
        raise _not_text_error(stated_encoding)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ExplorerError(
            _("There is no encoding called “{encoding}”.", encoding=stated_encoding)
        ) from None
    except UnicodeError:
        raise _not_text_error(stated_encoding) from None
    if "\0" in text:
        raise _not_text_error(stated_encoding)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return DecodedText(text, codecs.lookup(encoding).name.removesuffix("-sig"))


def _guess_encoding(data: bytes) -> str | None:
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_CANDIDATE_ENCODINGS)["encoding"]


def _not_text_error(encoding: str | None) -> ExplorerError:
    if encoding:
        return ExplorerError(
            _(
                "This file is not {encoding} text. Choose its encoding, or save it as UTF-8.",
                encoding=encoding,
            )
        )
    return ExplorerError(_("This file is not recognisable text. Choose its encoding, or save it as UTF-8."))
