"""Everything that a user reads passes through here, as one whole template with named holes.

Nothing is glued from fragments: another language orders them otherwise. Text in a table that is built at
import is marked with ``N_``, and goes through ``_`` where it is shown.
"""

import re
from collections.abc import Iterable
from functools import reduce
from unicodedata import east_asian_width

from gcn_core.errors import ExplorerError
from gcn_core.text.languages import current_language

_WIDE = "[\u2e80-\uffef]"
_HOLE = re.compile(rf"((?<={_WIDE}) )?(\{{(?P<name>\w+)\}})( (?={_WIDE}))?")


def _(message: str, /, **holes: object) -> str:
    """The message in the user's language, with its holes filled.

    >>> _("Node {name} is alone.", name="{0}")
    'Node {0} is alone.'
    """
    text = current_language.get().catalogue.gettext(message) if message else ""
    return _filled(text, holes) if holes else text


def ngettext(one: str, many: str, n: int, /, **holes: object) -> str:
    """The form that fits the number, which fills the hole ``n``.

    >>> ngettext("{n:,} node", "{n:,} nodes", 2708)
    '2,708 nodes'
    """
    return _filled(current_language.get().catalogue.ngettext(one, many, n), holes | {"n": n})


def _filled(template: str, holes: dict[str, object]) -> str:
    """Chinese has a space beside Latin letters and digits, but none beside a Chinese name.

    >>> [_filled("节点 {name} 的度", {"name": name}) for name in ("A", "张 三")]
    ['节点 A 的度', '节点张 三的度']
    """

    def closed(hole: re.Match[str]) -> str:
        value = str(holes[hole["name"]])
        before, after = (
            gap and not re.match(_WIDE, end) for gap, end in ((hole[1], value[:1]), (hole[4], value[-1:]))
        )
        return " " * bool(before) + hole[2] + " " * bool(after)

    return (template if template.isascii() else _HOLE.sub(closed, template)).format(**holes)


def pgettext(context: str, message: str, /) -> str:
    """For a word that English uses in two senses. ``context`` tells the translator which this is."""
    return current_language.get().catalogue.pgettext(context, message)


def N_(message: str) -> str:
    return message


class TranslatableLabel(str):
    """A name that we give to data. Files and keys have it in English, and screens as it is `translated`."""

    template: str
    holes: dict[str, object]

    @classmethod
    def from_template(cls, template: str, /, **holes: object) -> "TranslatableLabel":
        label = cls(template.format(**holes))
        label.template, label.holes = template, holes
        return label

    @property
    def translated(self) -> str:
        return _(self.template, **self.holes)


def join_sentences(*sentences: str) -> str:
    """Whole sentences, one after another. Empty ones are left out, and a full-width stop needs no space.

    >>> paragraph("One.", "", "二。", "三。")
    'One. 二。三。'
    """

    def joined(text: str, sentence: str) -> str:
        return text + sentence if not text or east_asian_width(text[-1]) in "WF" else f"{text} {sentence}"

    return reduce(joined, filter(None, sentences), "")


def join_with_commas(items: Iterable[str]) -> str:
    """Names in a row, with no "and"."""
    return _(", ").join(items)


def join_with_semicolons(items: Iterable[str]) -> str:
    """For items that may hold commas."""
    return _("; ").join(items)


def join_with_and(items: Iterable[str]) -> str:
    """Items as a sentence names them.

    >>> listing(["row", "col", "sym"])
    'row, col and sym'
    """
    *first, last = items
    return _("{first} and {last}", first=join_with_commas(first), last=last) if first else last


def unknown_choice_error(argument: str, value: object, choices: Iterable[str]) -> ExplorerError:
    """For an argument of a function or a command, whose name is not translated."""
    return ExplorerError(
        _(
            "Unknown {what} {value!r}. Choose from {all}.",
            what=argument,
            value=value,
            all=join_with_commas(choices),
        )
    )
