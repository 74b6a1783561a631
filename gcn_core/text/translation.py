"""Translation. Every text that a user reads passes through here, as one template with named placeholders.

Sentences are never put together from fragments, because another language orders the parts differently.
Text in a table that is built at import time is marked with ``N_``, and goes through ``_`` where it is shown.
"""

import re
from collections.abc import Iterable
from unicodedata import east_asian_width

from gcn_core.errors import ExplorerError
from gcn_core.text.languages import current_language

_WIDE_CHARACTER = re.compile("[\u2e80-\uffef]")
#: Matches a placeholder, with any space that separates it from a Chinese character on either side.
_PLACEHOLDER = re.compile(
    rf"(?P<space_before>(?<={_WIDE_CHARACTER.pattern}) )?"
    r"(?P<placeholder>\{(?P<name>\w+)\})"
    rf"(?P<space_after> (?={_WIDE_CHARACTER.pattern}))?"
)


def _(message: str, /, **values: object) -> str:
    """Translate a message into the user's language, and fill in its placeholders.

    >>> _("Node {name} is alone.", name="{0}")
    'Node {0} is alone.'
    """
    # For an empty message, gettext would return the catalogue's header.
    template = current_language.get().catalogue.gettext(message) if message else ""
    if not values:
        return template
    return _fill(template, values)


def ngettext(one: str, many: str, n: int, /, **values: object) -> str:
    """Translate a message in the plural form that fits ``n``, which also fills the placeholder ``{n}``.

    >>> ngettext("{n:,} node", "{n:,} nodes", 2708)
    '2,708 nodes'
    """
    template = current_language.get().catalogue.ngettext(one, many, n)
    return _fill(template, values | {"n": n})


def _fill(template: str, values: dict[str, object]) -> str:
    """Fill in a template. Chinese has a space beside Latin letters and digits, but not beside a Chinese name.

    >>> [_fill("节点 {name} 的度", {"name": name}) for name in ("A", "张 三")]
    ['节点 A 的度', '节点张 三的度']
    """
    if template.isascii():
        return template.format(**values)

    def drop_needless_spaces(match: re.Match[str]) -> str:
        value = str(values[match["name"]])
        text = match["placeholder"]
        if match["space_before"] and not _WIDE_CHARACTER.match(value[:1]):
            text = " " + text
        if match["space_after"] and not _WIDE_CHARACTER.match(value[-1:]):
            text += " "
        return text

    return _PLACEHOLDER.sub(drop_needless_spaces, template).format(**values)


def pgettext(context: str, message: str, /) -> str:
    """Translate a word that has two senses in English. ``context`` tells the translator which is meant."""
    return current_language.get().catalogue.pgettext(context, message)


def N_(message: str) -> str:
    """Mark a message for the catalogue without translating it yet."""
    return message


class TranslatableLabel(str):
    """A name that the app gives to data, such as "Group 1".

    The string itself is English, which is what files and keys hold. Screens show `translated`.
    """

    template: str
    values: dict[str, object]

    @classmethod
    def from_template(cls, template: str, /, **values: object) -> "TranslatableLabel":
        """Create a label from a message that is marked with ``N_``, and the values of its placeholders."""
        label = cls(template.format(**values))
        label.template = template
        label.values = values
        return label

    @property
    def translated(self) -> str:
        """The label in the user's language."""
        return _(self.template, **self.values)


def join_sentences(*sentences: str) -> str:
    """Join whole sentences, leaving out empty ones. No space follows a full-width full stop.

    >>> join_sentences("One.", "", "二。", "三。")
    'One. 二。三。'
    """
    text = ""
    for sentence in sentences:
        if not sentence:
            continue
        if text and east_asian_width(text[-1]) not in "WF":
            text += " "
        text += sentence
    return text


def join_with_commas(items: Iterable[str]) -> str:
    """Join items with the language's comma, without an "and" before the last one."""
    return _(", ").join(items)


def join_with_semicolons(items: Iterable[str]) -> str:
    """Join items that may contain commas themselves."""
    return _("; ").join(items)


def join_with_and(items: Iterable[str]) -> str:
    """Join one or more items as a sentence lists them.

    >>> join_with_and(["row", "col", "sym"])
    'row, col and sym'
    """
    *first, last = items
    if not first:
        return last
    return _("{first} and {last}", first=join_with_commas(first), last=last)


def unknown_choice_error(argument: str, value: object, choices: Iterable[str]) -> ExplorerError:
    """Return the error for a bad argument of a function or command. The argument's name is not translated."""
    message = _(
        "Unknown {what} {value!r}. Choose from {all}.",
        what=argument,
        value=value,
        all=join_with_commas(choices),
    )
    return ExplorerError(message)
