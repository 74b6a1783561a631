"""Everything that a user reads passes through here, as one whole template with named holes.

Nothing is glued from fragments: another language orders them otherwise. Text in a table that is built at
import is marked with ``N_``, and goes through ``_`` where it is shown.
"""

from collections.abc import Iterable
from contextvars import ContextVar
from gettext import NullTranslations

from gcn_core.errors import ExplorerError

#: The language of whoever this thread is working for.
catalogue: ContextVar[NullTranslations] = ContextVar("catalogue")
_ENGLISH = NullTranslations()


def _(message: str, /, **holes: object) -> str:
    """The message in the user's language, with its holes filled.

    >>> _("Node {name} is alone.", name="{0}")
    'Node {0} is alone.'
    """
    text = catalogue.get(_ENGLISH).gettext(message) if message else ""
    return text.format(**holes) if holes else text


def ngettext(one: str, many: str, n: int, /, **holes: object) -> str:
    """The form that fits the number, which fills the hole ``n``.

    >>> ngettext("{n:,} node", "{n:,} nodes", 2708)
    '2,708 nodes'
    """
    return catalogue.get(_ENGLISH).ngettext(one, many, n).format(n=n, **holes)


def N_(message: str) -> str:
    return message


def paragraph(*sentences: str) -> str:
    """Whole sentences, one after another. Empty ones are left out."""
    return " ".join(filter(None, sentences))


def listing(items: Iterable[str]) -> str:
    """Items as a sentence names them.

    >>> listing(["row", "col", "sym"])
    'row, col and sym'
    """
    *first, last = items
    return _("{first} and {last}", first=", ".join(first), last=last) if first else last


def unknown(argument: str, value: object, choices: Iterable[str]) -> ExplorerError:
    """For an argument of a function or a command, whose name is not translated."""
    return ExplorerError(
        _("Unknown {what} {value!r}. Choose from {all}.", what=argument, value=value, all=", ".join(choices))
    )
