"""Notice names that look the same, and are most likely one name that was typed in two ways."""

import unicodedata
from collections.abc import Sequence

from gcn_core.files.readers.parsed import ReadLog
from gcn_core.text.translation import _, join_sentences, ngettext

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def notice_near_duplicates(names: Sequence[str], template: str, log: ReadLog) -> None:
    """Add a notice if two names differ only in letter case, punctuation or Unicode form.

    ``template`` is the notice's first sentence, with the placeholders ``one`` and ``other``.
    """
    # All names are normalised in one text, each followed by a NUL, which is much faster than one by one.
    joined = "\0".join([*names, ""])
    normalised = unicodedata.normalize("NFKC", joined).casefold().translate(_PLAIN_PUNCTUATION)
    normalised = normalised.replace(".\0", "\0")
    if normalised == joined:
        return
    first_spelling: dict[str, str] = {}
    pairs = []
    for name, key in zip(names, normalised.split("\0"), strict=False):
        first = first_spelling.setdefault(key, name)
        if first != name:
            pairs.append((first, name))
    if not pairs:
        return
    one, other = pairs[0]
    more = ""
    if len(pairs) > 1:
        more = ngettext("So is {n:,} more pair.", "So are {n:,} more pairs.", len(pairs) - 1)
    log.notices.append(join_sentences(_(template, one=one, other=other), more))
