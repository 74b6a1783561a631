"""Names that a reader would take for the same: most likely one name, typed in two ways."""

import unicodedata
from collections.abc import Sequence

from gcn_core.files.readers.parsed import ReadLog
from gcn_core.text.translation import _, join_sentences, ngettext

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def notice_near_duplicates(names: Sequence[str], template: str, log: ReadLog) -> None:
    """The template has the holes ``one`` and ``other``."""
    typed = "\0".join([*names, ""])
    plain = unicodedata.normalize("NFKC", typed).casefold().translate(_PLAIN_PUNCTUATION).replace(".\0", "\0")
    if plain == typed:
        return
    first: dict[str, str] = {}
    keyed = zip(names, plain.split("\0"), strict=False)
    if twins := [(first[key], name) for name, key in keyed if first.setdefault(key, name) != name]:
        found = _(template, one=twins[0][0], other=twins[0][1])
        more = ngettext("So is {n:,} more pair.", "So are {n:,} more pairs.", len(twins) - 1)
        log.notices.append(join_sentences(found, more if len(twins) > 1 else ""))
