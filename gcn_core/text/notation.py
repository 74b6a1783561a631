"""Format numbers and names: exactly or as decimals, in plain text or in LaTeX, whole or shortened."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from gcn_core.text.translation import _

#: Numbers outside this range are written with a power of ten.
_SMALLEST_PLAIN = 1e-4
_LARGEST_PLAIN = 1e6
#: `format_exact` looks for a fraction only within these limits, and accepts only this relative error.
_LARGEST_EXACT = 1e5
_LARGEST_DENOMINATOR = 100_000
_EXACT_TOLERANCE = 4e-15
#: A smaller number is taken to be a rounding error in place of 0.
_ROUNDING_ERROR = 1e-13
_MAX_DIGITS = 10
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

_LATEX_ESCAPES = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}
#: TeX stops with an error at most control characters, and prints none of them.
_CONTROL_CHARACTERS_TO_SPACES = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")

#: Matches a word of a name, with any opening bracket before it. A word is a number, or a run of letters that
#: ends where a capital follows a small letter.
_WORD = re.compile(r"[(\[（]?(\d+|[^\W\d_]((?<![a-z])[A-Z]|[^\W\d_A-Z])*)")


def format_decimal(value: float, digits: int = 3, latex: bool = False) -> str:
    """Format a number to ``digits`` significant digits, with a power of ten if it is very large or small.

    >>> format_decimal(-0.12345), format_decimal(12345.6), format_decimal(2.5e-7)
    ('−0.123', '12346', '2.5×10⁻⁷')
    """
    if not math.isfinite(value):
        return _("undefined")
    if value == 0 or _SMALLEST_PLAIN <= abs(value) < _LARGEST_PLAIN:
        whole_digits = len(str(round(abs(value))))
        precision = max(digits, whole_digits)
        text = f"{value + 0.0:.{precision}g}"  # Adding 0.0 turns −0.0 into 0.0.
    else:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        power = rf"\times 10^{{{int(exponent)}}}" if latex else f"×10{superscript(int(exponent))}"
        text = f"{float(mantissa):g}{power}"
    if latex:
        return text
    return text.replace("-", "−")


def format_decimal_factor(value: float, digits: int = 3, latex: bool = False) -> str:
    """Format a number for use in a product, with brackets if it is negative."""
    text = format_decimal(value, digits, latex)
    return f"({text})" if value < 0 else text


def format_exact(value: float, latex: bool = False) -> str:
    """Format a number as a fraction or the square root of one, or as a decimal if it is neither.

    >>> format_exact(1 / 3), format_exact(12**-0.5), format_exact(2.0), format_exact(math.pi)
    ('1/3', '1/√12', '2', '3.14')
    """
    if 0 < value < _LARGEST_EXACT:
        fraction = _as_fraction(value)
        if fraction is not None:
            return _format_fraction(str(fraction.numerator), str(fraction.denominator), latex)
        square = _as_fraction(value**2)
        if square is not None:
            numerator = _format_root(square.numerator, latex)
            denominator = _format_root(square.denominator, latex)
            return _format_fraction(numerator, denominator, latex)
    digits = 4 if latex else 3
    return format_decimal(value, digits, latex)


def _as_fraction(value: float) -> Fraction | None:
    """Return the simple fraction that equals a positive number to within rounding, if there is one."""
    # A large number has fewer exact decimals, so a large denominator would fit it by chance.
    largest_denominator = int(_LARGEST_DENOMINATOR / max(value, 1) ** 0.5)
    fraction = Fraction(value).limit_denominator(largest_denominator)
    if math.isclose(fraction, value, rel_tol=_EXACT_TOLERANCE):
        return fraction
    return None


def _format_fraction(numerator: str, denominator: str, latex: bool) -> str:
    if denominator == "1":
        return numerator
    if latex:
        return rf"\frac{{{numerator}}}{{{denominator}}}"
    return f"{numerator}/{denominator}"


def _format_root(number: int, latex: bool) -> str:
    root = math.isqrt(number)
    if root**2 == number:
        return str(root)
    if latex:
        return rf"\sqrt{{{number}}}"
    return f"√{number}"


def format_vector(values: Iterable[float]) -> str:
    """Format a vector to two decimals, but never write a non-zero entry as 0.

    >>> format_vector([0.5, 1 / 3, 0.0004])
    '[0.5, 0.33, 0.0004]'
    """
    entries = ", ".join(map(_format_entry, values))
    return f"[{entries}]"


def _format_entry(value: float) -> str:
    if _ROUNDING_ERROR <= abs(value) < 0.01:
        return format_decimal(value, digits=1)
    return format_decimal(round(value, 2), digits=6)


def format_percent(fraction: float) -> str:
    """Format a fraction as a percentage with two digits, but never write anything except 1 as 100%.

    >>> format_percent(0.254), format_percent(0.9996), format_percent(3e-7)
    ('25%', '99.96%', '3×10⁻⁷')
    """
    # The common case takes a short cut, because a figure can have thousands of percentages.
    if 0.1 <= fraction <= 0.99:
        return f"{fraction:.0%}"
    if 0 < fraction < _SMALLEST_PLAIN:
        return format_decimal(fraction, digits=2)
    percentage = format_distinct_from(100, 100 * fraction, digits=2)
    return f"{percentage}%"


def format_distinct_from(other: float, value: float, digits: int = 3) -> str:
    """Format ``value`` with as many digits beyond ``digits`` as it takes to tell it from ``other``."""
    while digits < _MAX_DIGITS and format_decimal(value, digits) == format_decimal(other, digits):
        digits += 1
    return format_decimal(value, digits)


def superscript(number: int) -> str:
    """Return an integer in Unicode superscript characters."""
    return str(number).translate(_SUPERSCRIPTS)


def escape_latex(text: str) -> str:
    """Escape text so that LaTeX and KaTeX print it as it is."""
    printable = text.translate(_CONTROL_CHARACTERS_TO_SPACES)
    return "".join(_LATEX_ESCAPES.get(character, character) for character in printable)


def unescape_latex(source: str) -> str:
    """Return the text that `escape_latex` was given."""
    characters = {escape: character for character, escape in _LATEX_ESCAPES.items()}
    any_escape = "|".join(map(re.escape, characters))
    return re.sub(any_escape, lambda match: characters[match[0]], source)


@lru_cache(maxsize=4096)
def width_in_ems(text: str) -> float:
    """Estimate a text's width in units of the font size, for a font like Arial, erring on the wide side."""
    return sum(map(_character_width_in_ems, text))


def _character_width_in_ems(character: str) -> float:
    if _is_full_width(character):
        return 1.0
    if character in "mwMW@%":
        return 0.9
    if character in " iljtfI.,:;'!()":
        return 0.3
    if character.isupper():
        return 0.72
    return 0.56


def _is_full_width(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def display_width(text: str) -> int:
    """Return a text's width in Latin letters. A full-width character counts as two.

    >>> display_width("ab"), display_width("贾宝玉")
    (2, 6)
    """
    if text.isascii():
        return len(text)
    return len(text) + sum(map(_is_full_width, text))


def shorten(text: str, most: int = 14, among: Collection[str] = ()) -> str:
    """Shorten a name with an ellipsis, so that it is at most as wide as ``most`` Latin letters.

    Normally the end is cut off. If the result would look much like another of the names in ``among``, the
    beginning is cut off instead, up to the word that differs.

    >>> shorten("abcdef", 5), shorten("计算机学院", 5), shorten("欧阳娜娜", 8)
    ('abcd…', '计算…', '欧阳娜娜')
    >>> shorten("Student_012", 8, among=["Student_011"])
    '…012'
    """
    shortened = _keep_difference(text, most, among)
    if shortened.startswith("…") and shortened != text:
        return _with_initial_if_needed(text, shortened, most, among)
    return shortened


def _with_initial_if_needed(text: str, shortened: str, most: int, among: Collection[str]) -> str:
    """Give a name that has lost its beginning some of it back, if other names have the rest as well.

    >>> shorten("Priyanka Okonkwo", 10, among=["Priyanka Li", "Tom Okonkwo"])
    'Priy…Okon…'
    """
    piece = shortened.strip("…")
    start = text.rfind(piece)
    rivals = [name for name in among if name != text and piece in name and not name.startswith(text[:start])]
    head = _truncate(text, most // 2).removesuffix("…")[:start].rstrip()
    tail = _truncate(shortened[1:], most - display_width(head) - 1)
    n_shared = _longest_shared_prefix(text, among)
    still_differs = start + len(tail.removesuffix("…")) > n_shared
    return f"{head}…{tail}" if rivals and head and still_differs else shortened


def _keep_difference(text: str, most: int, among: Collection[str]) -> str:
    """Cut off the end of a name, or its beginning where the end tells it from the others."""
    truncated = _truncate(text, most)
    if truncated == text:
        return text
    n_shared = _longest_shared_prefix(text, among)
    if n_shared == 0:
        return truncated
    word_start, word = _word_at(text, n_shared)
    shows_difference = n_shared < len(truncated) - 1
    if shows_difference and word_start <= most / 2:
        return truncated

    # A word that only just fits is kept whole, because half a number would pass for another number.
    word_differs = word_start > 0 and word_start + len(word) > n_shared
    if word_differs and display_width(word) == most:
        return word
    if word_differs and display_width(word) == most - 1:
        return f"…{word}"

    first_start = word_start
    if word_start == 0:
        # The first word differs, so show as much of the name's end as fits, if that includes the difference.
        n_fitting = len(_truncate(text[::-1], most)) - 1
        first_start = min(n_shared, len(text) - n_fitting)
    for start in range(first_start, n_shared + 1):
        piece = _truncate(text[start:], most - 1)
        reaches_difference = start + len(piece) - 1 > n_shared
        if reaches_difference or piece == text[start:]:
            return f"…{piece}"
    return truncated


def shorten_all(names: Sequence[str], most: int = 14) -> list[str]:
    """Shorten each name with `shorten`, keeping the parts that tell the names apart."""
    return [shorten(name, most, among=names) for name in names]


def _longest_shared_prefix(text: str, names: Collection[str]) -> int:
    """Return the most leading characters that the text has in common with any different name."""
    # The most similar name is one of the text's two neighbours in sorted order.
    previous = max((name for name in names if name < text), default="")
    following = min((name for name in names if name > text), default="")
    return max(_shared_prefix_length(text, previous), _shared_prefix_length(text, following))


def _shared_prefix_length(one: str, other: str) -> int:
    for index, (character, other_character) in enumerate(zip(one, other, strict=False)):
        if character != other_character:
            return index
    return min(len(one), len(other))


def _word_at(text: str, position: int) -> tuple[int, str]:
    """Return the start and the text of the last word that begins at or before a position."""
    words = [match for match in _WORD.finditer(text) if match.start() <= position]
    if not words:
        return 0, ""
    return words[-1].start(), words[-1].group()


def _truncate(text: str, max_width: int) -> str:
    """Cut off the end of a text that is too wide, and put an ellipsis in its place."""
    if display_width(text[: max_width + 1]) <= max_width:
        return text
    length = max(max_width - 1, 0)
    while length > 0 and display_width(text[:length]) >= max_width:
        length -= 1
    return text[:length].rstrip() + "…"
