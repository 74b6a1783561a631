"""Read a typed number, or some nodes' names, out of the words, labels and brackets around them.

Only words that cannot change the meaning are skipped, so "not C" and "3 or 4" are not understood.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress

from gcn_core.text.expressions import TypedNumber, parse_number, to_half_width

#: These words may introduce any answer. Each pattern here covers English and Chinese.
_INTRODUCTION = r"answer|result|the|it's|it’s|it|is|答案|结果|答|就是|是|为"
_BEFORE_NUMBER = (
    rf"{_INTRODUCTION}|about|approximately|approx\.?|around|roughly|at|layer|大约|大概|约|等于|共|有|第"
    r"|(?:converges|tends|goes) to|approaches|limit|趋近?于|收敛[于到]|极限"
)
_AFTER_NUMBER = r"nodes?|entries|entry|neighbou?rs?|layers?|个|节点|元素|邻居|层|项|左右"
#: Matches the words and punctuation that may stand before or after a number.
_AROUND_NUMBER = re.compile(
    rf"^(?:(?:{_BEFORE_NUMBER})|[\s~:$\"'“”‘’`【])+|(?:(?:{_AFTER_NUMBER})[.。]?|[\s;!?$\"'“”‘’`】])+$",
    re.IGNORECASE,
)
#: Matches the signs and words that stand between the two sides of an equation.
_EQUALS = re.compile(r"~?=+|[≈≃≅]|\\approx|: |\bis\b|\bgets\b|约?等于|(?<![不约])[是为]")
#: Matches a remark on the rounding at the end, such as "(3 d.p.)" or "to 2 decimal places".
_ROUNDING_REMARK = re.compile(
    r"[ ,(]+(?:to )?\d ?(?:d\.? ?p|s\.? ?f|decimal places|significant (?:figures|digits))\.?\)?$",
    re.IGNORECASE,
)
#: Matches a decimal in brackets at the end, as in "23/18 (≈1.28)". Its group is what the brackets hold.
_BRACKETED_EQUAL = re.compile(r"\(([=≈≃≅][^()]*)\)$")
#: Matches a name for what is asked, such as x, node B, h′_B or Â[1, 2].
_LABEL = re.compile(r"[\\(]?[^\W\d][\w\s'′’^,()\[\]{}\\\u0300-\u036f]*")
_NEGATION = re.compile(r"\bnot?\b|不")

#: Matches the words and punctuation that may stand around and between the names of nodes.
_AROUND_NAMES = re.compile(
    rf"nodes?|vertex|vertices|(?:and|are|{_INTRODUCTION})(?![a-z])|[节结顶]?点|号|以及|还有|[和与及跟是为]"
    r"|答案|[\s,;、&+:=#()\[\]{}【】「」\"'“”‘’`]|[.。!?]+$",
    re.IGNORECASE,
)
#: Matches a letter or digit that is followed by another, so that a word or a number goes on.
_INSIDE_WORD = re.compile(r"[a-zA-Z\d]{2}")

#: A longer reply is not read at all. One that is a single number must be shorter still.
MAX_REPLY_LENGTH = 5000
_MAX_NUMBER_REPLY_LENGTH = 300


def read_numbers(reply: str, node: str = "") -> list[TypedNumber]:
    """Return the one number of ``B = 4``, or both of ``1/√8 ≈ 0.35``, or none if that is not understood.

    Parameters
    ----------
    reply
        What the student typed.
    node
        The node that is asked about, whose name is a label even if it looks like a number.

    Examples
    --------
    >>> [number.value for number in read_numbers("x = 1/4 = 25%")]
    [0.25, 0.25]
    """
    if len(reply) > _MAX_NUMBER_REPLY_LENGTH:
        return []
    # A colon ends a label that starts with a letter. Between two numbers it could be a ratio.
    text = re.sub(r"^([^\W\d][^:=]*):", r"\1=", to_half_width(reply).strip())
    text = _BRACKETED_EQUAL.sub(r"\1", _ROUNDING_REMARK.sub("", text))
    sides = [side.strip() for side in _EQUALS.split(text) if side.strip()]
    if len(sides) > 1 and sides[0] == node:
        sides = sides[1:]
    numbers = []
    for side in sides:
        number = parse_number(_AROUND_NUMBER.sub("", side))
        if number is not None:
            numbers.append(number)
        elif numbers or not _is_label(side):  # Labels may stand only before the first number.
            return []
    return numbers


def _is_label(text: str) -> bool:
    return _LABEL.fullmatch(text) is not None and not _NEGATION.search(text)


def encode_node_set(names: Iterable[str]) -> str:
    """Return several nodes as one reply, which is the same in whatever order they are given."""
    return json.dumps(sorted(names))


def read_nodes(reply: str, names: Collection[str]) -> set[str] | None:
    """Return the nodes that the reply names, or None if a part of it is not the name of a node.

    Examples
    --------
    >>> [sorted(read_nodes(reply, ["A", "B", "C"])) for reply in ("Node c", "nodes A and B", "节点Ａ和B")]
    [['C'], ['A', 'B'], ['A', 'B']]
    """
    if reply in names:
        return {reply}
    with suppress(ValueError, RecursionError):
        decoded = json.loads(reply)  # The reply may come from `encode_node_set`.
        if isinstance(decoded, list) and all(isinstance(name, str) and name in names for name in decoded):
            return set(decoded)
    if len(reply) > MAX_REPLY_LENGTH:
        return None

    nodes = set()
    rest = unicodedata.normalize("NFKC", reply).strip()
    while rest:
        name_and_rest = _split_leading_name(rest, names)
        if name_and_rest is not None:
            name, rest = name_and_rest
            nodes.add(name)
            continue
        filler = _AROUND_NAMES.match(rest)
        if filler is None:
            return None
        rest = rest[filler.end() :]
    return nodes or None


def _split_leading_name(text: str, names: Collection[str]) -> tuple[str, str] | None:
    """Return the longest name with which the text starts, and the text after it.

    Upper and lower case are told apart only if a name matches exactly.
    """
    spellings = {name: unicodedata.normalize("NFKC", name) for name in names}
    lengths = {len(spelling) for spelling in spellings.values() if spelling}
    for length in sorted(lengths, reverse=True):
        start = text[:length]
        rest = text[length:]
        if _INSIDE_WORD.fullmatch(start[-1] + rest[:1]):
            continue
        matches = [name for name, spelling in spellings.items() if spelling == start]
        if not matches:
            matches = [
                name for name, spelling in spellings.items() if spelling.casefold() == start.casefold()
            ]
        if len(matches) == 1:
            return matches[0], rest
    return None
