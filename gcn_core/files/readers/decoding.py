"""Decode a file's bytes to text, in an encoding that is chosen, declared or guessed."""

import codecs
import re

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
        log.notices.append(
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
