"""Everything that a user reads passes through here, as one whole template with named holes.

Nothing is glued from fragments: another language orders them otherwise. Text in a table that is built at
import is marked with ``N_``, and goes through ``_`` where it is shown.
"""

import re
from collections.abc import Iterable
from functools import reduce
from unicodedata import east_asian_width

from gcn_core.errors import ExplorerError
from gcn_core.text.languages import ENGLISH, spoken


def _(message: str, /, **holes: object) -> str:
    """The message in the user's language, with its holes filled.

    >>> _("Node {name} is alone.", name="{0}")
    'Node {0} is alone.'
    """
    text = spoken.get().catalogue.gettext(message) if message else ""
    return text.format(**holes) if holes else text


def ngettext(one: str, many: str, n: int, /, **holes: object) -> str:
    """The form that fits the number, which fills the hole ``n``.

    >>> ngettext("{n:,} node", "{n:,} nodes", 2708)
    '2,708 nodes'
    """
    return spoken.get().catalogue.ngettext(one, many, n).format(n=n, **holes)


def pgettext(context: str, message: str, /) -> str:
    """For a word that English uses in two senses. ``context`` tells the translator which this is."""
    return spoken.get().catalogue.pgettext(context, message)


def N_(message: str) -> str:
    return message


class Label(str):
    """A name that we give to data. Files and keys have it in English, and `shown` translates it."""

    template: str
    holes: dict[str, object]

    @classmethod
    def of(cls, template: str, /, **holes: object) -> "Label":
        label = cls(template.format(**holes))
        label.template, label.holes = template, holes
        return label


def shown(name: str) -> str:
    """A user's own name stays as it is, even if it reads like one of ours."""
    return _(name.template, **name.holes) if isinstance(name, Label) else name


def paragraph(*sentences: str) -> str:
    """Whole sentences, one after another. Empty ones are left out, and a full-width stop needs no space.

    >>> paragraph("One.", "", "二。", "三。")
    'One. 二。三。'
    """

    def joined(text: str, sentence: str) -> str:
        return text + sentence if not text or east_asian_width(text[-1]) in "WF" else f"{text} {sentence}"

    return reduce(joined, filter(None, sentences), "")


def series(items: Iterable[str]) -> str:
    """Names in a row, with no "and"."""
    return _(", ").join(items)


def clauses(items: Iterable[str]) -> str:
    """For items that may hold commas."""
    return _("; ").join(items)


def listing(items: Iterable[str]) -> str:
    """Items as a sentence names them. A translated "and" has its spaces only beside narrow letters.

    >>> listing(["row", "col", "sym"])
    'row, col and sym'
    """
    *first, last = items
    both = _("{first} and {last}", first=series(first), last=last) if first else last
    return (
        re.sub(r"(?<=[\u2e80-\uffef”]) (?=[\u2e80-\uffef“])", "", both)
        if spoken.get() is not ENGLISH
        else both
    )


def unknown(argument: str, value: object, choices: Iterable[str]) -> ExplorerError:
    """For an argument of a function or a command, whose name is not translated."""
    return ExplorerError(
        _("Unknown {what} {value!r}. Choose from {all}.", what=argument, value=value, all=series(choices))
    )
