"""Replace the characters that file formats cannot store."""

import re

#: XML cannot hold control characters, halves of UTF-16 pairs (surrogates), U+FFFE or U+FFFF. A carriage
#: return is included because XML and CSV read it back as a line feed. Tabs and line feeds are safe.
UNSAVABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile(r"\r\n|[\r\v\f]")


def escape_unsavable(text: str) -> str:
    r"""Write each character that cannot be saved as its code, and turn Windows line ends into line feeds.

    >>> print(escape_unsavable("bell\x07"))
    bell\u0007
    """
    with_line_feeds = text.replace("\r\n", "\n")
    return UNSAVABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", with_line_feeds)


def to_printable(text: str) -> str:
    r"""Prepare prose for a slide: line breaks become line feeds, and other unsavable characters spaces.

    >>> to_printable("one\x0btwo\x07three")
    'one\ntwo three'
    """
    with_line_feeds = _LINE_BREAK.sub("\n", text)
    return UNSAVABLE.sub(" ", with_line_feeds)


def escape_surrogates(text: str) -> str:
    r"""Write each half of a UTF-16 pair as its code, so that the text can be encoded as UTF-8.

    >>> print(escape_surrogates("a\ud800"))
    a\ud800
    """
    return text.encode(errors="backslashreplace").decode()


def escape_unsavable_names(names: list[str]) -> list[str]:
    r"""Apply `escape_unsavable` to each name, adding a number where two names would become the same.

    >>> escape_unsavable_names(["a", "b\x07", "b\\u0007"])
    ['a', 'b\\u0007 (2)', 'b\\u0007']
    """
    if not UNSAVABLE.search("".join(names)):
        return names
    taken = set(names)
    renamed = {}
    for name in dict.fromkeys(names):
        if not UNSAVABLE.search(name):
            continue
        escaped = escape_unsavable(name)
        new_name = escaped
        number = 1
        while new_name in taken:
            number += 1
            new_name = f"{escaped} ({number})"
        taken.add(new_name)
        renamed[name] = new_name
    return [renamed.get(name, name) for name in names]
