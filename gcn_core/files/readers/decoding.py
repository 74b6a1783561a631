"""Bytes to text."""

import codecs

import chardet

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _

#: What Excel and text editors write in Western Europe, the Americas, China and Japan. Each further candidate
#: makes short files likelier to be taken for it: with cp1251, "Café" is read as Cyrillic.
_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030", "cp932"]


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with \\n line ends, and the name of its encoding."""
    data = data.removesuffix(b"\x1a")  # how DOS ends a file
    name = encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_USUAL)["encoding"]
    if encoding:
        refusal = _(
            "This file is not {encoding} text. Choose its encoding, or save it as UTF-8.", encoding=encoding
        )
    else:
        refusal = _("This file is not recognisable text. Choose its encoding, or save it as UTF-8.")
    try:
        if name is None or "\0" in (text := data.decode(name).removeprefix("\ufeff")):
            raise ExplorerError(refusal)
    except LookupError:
        raise ExplorerError(_("There is no encoding called “{encoding}”.", encoding=encoding)) from None
    except UnicodeError:
        raise ExplorerError(refusal) from None
    return text.replace("\r\n", "\n").replace("\r", "\n"), codecs.lookup(name).name.removesuffix("-sig")
