"""Bytes to text."""

import codecs

from charset_normalizer import from_bytes

from gcn_core.errors import ExplorerError

#: What Excel and text editors write in Western Europe, the Americas, China and Japan. Each further candidate
#: makes short files likelier to be taken for it: with cp1251, "Café" is read as Cyrillic.
_USUAL = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030", "cp932"]


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with \\n line ends, and the name of its encoding."""
    try:
        candidates = [codecs.lookup(encoding).name.removesuffix("-sig")] if encoding else _USUAL
    except LookupError:
        raise ExplorerError(f"There is no encoding called “{encoding}”.") from None
    # The library ranks by how like prose a reading is, which names are not. Valid UTF-8 is no accident.
    matches = from_bytes(data, cp_isolation=candidates, threshold=10)
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise ExplorerError(
            f"This file is not {encoding or 'recognisable'} text. Choose its encoding, or save it as UTF-8."
        )
    text = str(match).removeprefix("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n"), codecs.lookup(match.encoding).name
