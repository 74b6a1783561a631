"""The characters that cannot be saved, and the codes that are written in their place."""

import re

#: XML has no place for these: control characters, halves of UTF-16 pairs, U+FFFE and U+FFFF. A carriage
#: return is among them because XML and CSV give it back as a line feed. Tabs and line feeds are safe.
UNSAVABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def escape_unsavable(text: str) -> str:
    r"""The text with each character that cannot be saved written as its code, and with plain line ends.

    >>> print(savable("bell\x07"))
    bell\u0007
    """
    return UNSAVABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def to_printable(text: str) -> str:
    r"""Prose for a slide, with plain line ends, and with a space for each character that cannot be saved.

    >>> printable("one\x0btwo\x07three")
    'one\ntwo three'
    """
    return UNSAVABLE.sub(" ", re.sub(r"\r\n|[\r\v\f]", "\n", text))


def escape_surrogates(text: str) -> str:
    r"""The text with each half of a UTF-16 pair written as its code, so that it can be encoded as UTF-8.

    >>> print(encodable("a\ud800"))
    a\ud800
    """
    return text.encode(errors="backslashreplace").decode()


def escape_unsavable_names(names: list[str]) -> list[str]:
    r"""Each of the names made `escape_unsavable`. Names that were different stay different.

    >>> all_savable(["a", "b\x07", "b\\u0007"])
    ['a', 'b\\u0007 (2)', 'b\\u0007']
    """
    if not UNSAVABLE.search("".join(names)):
        return names
    taken = set(names)
    renamed = {}
    for name in filter(UNSAVABLE.search, dict.fromkeys(names)):
        new_name, number = escape_unsavable(name), 1
        while new_name in taken:
            number += 1
            new_name = f"{escape_unsavable(name)} ({number})"
        taken.add(new_name)
        renamed[name] = new_name
    return [renamed.get(name, name) for name in names]
