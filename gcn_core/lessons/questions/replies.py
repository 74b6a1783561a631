"""Reading a typed number or some nodes' names out of the words, labels and brackets around them.

Only words that cannot change the meaning are passed over. So "not C" and "3 or 4" are not understood.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress

from gcn_core.text.expressions import TypedNumber, parse_number, to_half_width

_INTRODUCTION = r"answer|result|the|it's|it’s|it|is|答案|结果|答|就是|是|为"
_BEFORE_NUMBER = (
    rf"{_INTRODUCTION}|about|approximately|approx\.?|around|roughly|at|layer|大约|大概|约|等于|共|有|第"
)
_AFTER_NUMBER = r"nodes?|entries|entry|neighbou?rs?|layers?|个|节点|元素|邻居|层|项|左右"
_AROUND_NUMBER = re.compile(
    rf"^(?:(?:{_BEFORE_NUMBER})|[\s~:$\"'“”‘’`【])+|(?:(?:{_AFTER_NUMBER})[.。]?|[\s;!?$\"'“”‘’`】])+$",
    re.IGNORECASE,
)
_EQUALS = re.compile(r"~?=+|[≈≃≅]|\\approx|: |\bis\b|\bgets\b|约?等于|(?<![不约])[是为]")
#: A name for what is asked, such as x, node B, h′_B or Â[1, 2].
_LABEL = re.compile(r"[\\(]?[^\W\d][\w\s'′’^,()\[\]{}\\\u0300-\u036f]*")
_NEGATION = re.compile(r"\bnot?\b|不")

_AROUND_NAMES = re.compile(
    rf"nodes?|vertex|vertices|(?:and|are|{_INTRODUCTION})(?![a-z])|[节结顶]?点|号|以及|还有|[和与及跟是为]"
    r"|答案|[\s,;、&+:=#()\[\]{}【】「」\"'“”‘’`]|[.。!?]+$",
    re.IGNORECASE,
)
#: No reply is read that has more characters than this. One that is a single number must be shorter still.
MAX_REPLY_LENGTH = 5000
_LONGEST_NUMBER = 300


def read_numbers(reply: str, node: str = "") -> list[TypedNumber]:
    """The one number of ``B = 4``, or each of ``1/√8 ≈ 0.35``. Empty if the reply is not understood.

    Args:
        reply: What the student typed.
        node: The node that is asked about, whose name is a label even if it looks like a number.

    >>> [number.value for number in read_numbers("x = 1/4 = 25%")]
    [0.25, 0.25]
    """
    if len(reply) > _LONGEST_NUMBER:
        return []
    # A colon ends a label that starts with a letter. Between two numbers it could be a ratio.
    text = re.sub(r"^([^\W\d][^:=]*):", r"\1=", to_half_width(reply).strip())
    sides = [side.strip() for side in _EQUALS.split(text) if side.strip()]
    if len(sides) > 1 and sides[0] == node:
        sides = sides[1:]
    numbers = []
    for side in sides:
        number = parse_number(_AROUND_NUMBER.sub("", side))
        if number is not None:
            numbers.append(number)
        elif numbers or not _is_label(side):
            return []
    return numbers


def _is_label(text: str) -> bool:
    return _LABEL.fullmatch(text) is not None and not _NEGATION.search(text)


def encode_node_set(names: Iterable[str]) -> str:
    """Several nodes as a reply."""
    return json.dumps(sorted(names))


def read_nodes(reply: str, names: Collection[str]) -> set[str] | None:
    """The nodes that the reply names, or None if a part of it is no node's name.

    >>> [sorted(read_nodes(each, ["A", "B", "C"])) for each in ("Node c", "nodes A and B", "节点Ａ和B")]
    [['C'], ['A', 'B'], ['A', 'B']]
    """
    if reply in names:
        return {reply}
    with suppress(ValueError, RecursionError):
        listed = json.loads(reply)
        if isinstance(listed, list) and all(isinstance(name, str) and name in names for name in listed):
            return set(listed)
    if len(reply) > MAX_REPLY_LENGTH:
        return None

    found, rest = set(), unicodedata.normalize("NFKC", reply).strip()
    while rest:
        if leading := _leading_name(rest, names):
            name, rest = leading
            found.add(name)
        elif filler := _AROUND_NAMES.match(rest):
            rest = rest[filler.end() :]
        else:
            return None
    return found or None


def _leading_name(text: str, names: Collection[str]) -> tuple[str, str] | None:
    """The longest name with which the text starts, and the text after it."""
    spellings = {name: unicodedata.normalize("NFKC", name) for name in names}
    for length in sorted({len(spelling) for spelling in spellings.values() if spelling}, reverse=True):
        start, rest = text[:length], text[length:]
        if re.fullmatch(r"[a-zA-Z\d]{2}", start[-1] + rest[:1]):
            continue  # The name would end in the middle of a word or a number.
        same = [name for name, spelling in spellings.items() if spelling == start]
        alike = [name for name, spelling in spellings.items() if spelling.casefold() == start.casefold()]
        matches = same or alike
        if len(matches) == 1:
            return matches[0], rest
    return None
