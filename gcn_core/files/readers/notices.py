"""The notices and errors that several readers share."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import FORMATS, option_hint
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_with_commas, ngettext

_MAX_QUOTED_NAMES = 6
_MAX_QUOTED_LENGTH = 40
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def quote_names(names: Iterable[object]) -> str:
    """Return the first few names in quotation marks, for a notice."""
    first_names = islice(names, _MAX_QUOTED_NAMES + 1)
    quoted = [f"“{shorten(str(name), _MAX_QUOTED_LENGTH)}”" for name in first_names]
    if len(quoted) > _MAX_QUOTED_NAMES:
        quoted[-1] = "…"
    return join_with_commas(quoted)


def notice_left_out(names: Sequence[str], log: ReadLog, advice: str = "") -> None:
    """Name the columns, attributes, arrays, sheets or files that the graph does not hold."""
    if names:
        notice = ngettext(
            "{names} was left out.", "{names} were left out.", len(names), names=quote_names(names)
        )
        log.add(notice, advice)


def notice_first_graph(n_graphs: int, log: ReadLog) -> None:
    """Add a notice if a file holds more graphs than the one that is read."""
    if n_graphs > 1:
        log.add(_("Of the file's {n} graphs, the first was read.", n=n_graphs))


def notice_title(line: int, text: str, log: ReadLog) -> None:
    """Add the notice that a line was skipped as a title."""
    log.add(_("Line {line} was taken for a title and skipped: “{text}”.", line=line, text=text[:60]))


def notice_comments(comments: Sequence[str], log: ReadLog) -> None:
    """Add a notice if comments were taken out of a text."""
    if comments:
        log.add(_("Comments were skipped, such as “{text}”.", text=comments[0][:60]))


def notice_other_candidates(names: list[str], log: ReadLog) -> None:
    """Add a notice if more sheets or arrays could be the graph than the first, which is read."""
    if len(names) > 1:
        log.add(
            _(
                "Each of {names} could be the graph. The first was read; another can be chosen ({control}).",
                names=quote_names(names),
                control=option_hint("sheet"),
            )
        )


def notice_close_call(chosen_format: str, other_format: str, log: ReadLog) -> None:
    """Add the notice that a table fits two values of ``input_format``."""
    log.add(
        _(
            "This small table was read in the format “{chosen}”, but also fits “{other}” ({control}).",
            chosen=_(FORMATS[chosen_format]),
            other=_(FORMATS[other_format]),
            control=option_hint("input_format"),
        )
    )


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
    if pairs:
        one, other = pairs[0]
        cause = _("They differ in letter case, punctuation or the way a character is stored.")
        more = ngettext("So does {n:,} more pair.", "So do {n:,} more pairs.", len(pairs) - 1)
        log.add(_(template, one=one, other=other), cause, more if pairs[1:] else "")


def lacks_end_error(line: int, text: str) -> ExplorerError:
    """Return the error for a line that names only one end of an edge."""
    return ExplorerError(
        _("Line {line}, “{text}”, lacks one end of its edge.", line=line, text=text.strip()[:40])
    )
