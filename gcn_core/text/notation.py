"""Numbers and names as they are written: exactly or as decimals, in plain text or in LaTeX."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from operator import eq

from gcn_core.text.translation import _

_LARGEST_DENOMINATOR = 100_000
#: A number, or letters up to the next capital after a small one; with the bracket before it.
_WORD = re.compile(r"[(\[（]?(\d+|[^\W\d_]((?<![a-z])[A-Z]|[^\W\d_A-Z])*)")
_LATEX = {mark: f"\\{mark}" for mark in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}
#: TeX stops at most control characters, and prints none of them.
_BLANKS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_decimal(value: float, digits: int = 3, latex: bool = False) -> str:
    """So many significant digits, with a power of ten for what is very large or small."""
    if not math.isfinite(value):
        return _("undefined")
    if value and not 1e-4 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        power = rf"\times 10^{{{int(exponent)}}}" if latex else f"×10{superscript(int(exponent))}"
        text = f"{float(mantissa):g}{power}"
    else:
        text = f"{value + 0.0:.{max(digits, len(str(round(abs(value)))))}g}"
    return text if latex else text.replace("-", "−")


def format_exact(value: float, latex: bool = False) -> str:
    """As a fraction or a square root of one, if it is one to within rounding. Otherwise as a decimal.

    >>> exact(1 / 3), exact(12**-0.5), exact(2.0), exact(math.pi)
    ('1/3', '1/√12', '2', '3.14')
    """
    over = r"\frac{{{}}}{{{}}}" if latex else "{}/{}"

    def root(number: int) -> str:
        if math.isqrt(number) ** 2 == number:
            return str(math.isqrt(number))
        return rf"\sqrt{{{number}}}" if latex else f"√{number}"

    for power, write in ((1, str), (2, root)):
        if 0 < value < 1e5:
            ratio = Fraction(value**power).limit_denominator(
                int(_LARGEST_DENOMINATOR / max(value**power, 1) ** 0.5)
            )
            if math.isclose(ratio, value**power, rel_tol=4e-15):
                top = write(ratio.numerator)
                return top if ratio.denominator == 1 else over.format(top, write(ratio.denominator))
    return format_decimal(value, 4 if latex else 3, latex)


def format_vector(values: Iterable[float]) -> str:
    """To two decimals, but what is not 0 is never written as 0."""
    texts = (
        format_decimal(round(v, 2), 6) if abs(v) >= 0.01 or abs(v) < 1e-13 else format_decimal(v, 1)
        for v in values
    )
    return f"[{', '.join(texts)}]"


def format_percent(fraction: float) -> str:
    """To two digits, but what is not 1 is never written as 100%.

    >>> percent(0.254), percent(0.9996), percent(3e-7)
    ('25%', '99.96%', '3×10⁻⁷')
    """
    if 0.1 <= fraction <= 0.99:  # the short way, as a figure can have thousands
        return f"{fraction:.0%}"
    if 0 < fraction < 1e-4:
        return format_decimal(fraction, 2)
    return f"{format_distinct_from(100, 100 * fraction, 2)}%"


def format_distinct_from(other: float, value: float, digits: int = 3) -> str:
    """With as many more digits as it takes to tell the value from the other."""
    while digits < 10 and format_decimal(value, digits) == format_decimal(other, digits):
        digits += 1
    return format_decimal(value, digits)


def superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


def escape_latex(text: str) -> str:
    """Text that LaTeX and KaTeX print as it is."""
    return "".join(_LATEX.get(character, character) for character in text.translate(_BLANKS))


def unescape_latex(source: str) -> str:
    """The text that `escape_latex` was given."""
    marks = {written: mark for mark, written in _LATEX.items()}
    return re.sub("|".join(map(re.escape, marks)), lambda found: marks[found[0]], source)


@lru_cache(4096)
def width_in_ems(text: str) -> float:
    """Its width in a font as wide as Arial, in units of the font's size. It errs on the wide side."""

    def width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%":
            return 1.0 if character > "w" else 0.9
        return 0.3 if character in " iljtfI.,:;'!()" else 0.72 if character.isupper() else 0.56

    return sum(map(width, text))


def display_width(text: str) -> int:
    """Its width, in Latin letters.

    >>> characters("ab"), characters("贾宝玉")
    (2, 6)
    """
    return (
        len(text)
        if text.isascii()
        else sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
    )


def shorten(text: str, most: int = 14, among: Collection[str] = ()) -> str:
    """To the width of so many Latin letters.

    Where the cut would leave it much like another name ``among`` these, it starts at the word that differs.

    >>> shortened("abcdef", 5), shortened("计算机学院", 5), shortened("欧阳娜娜", 8)
    ('abcd…', '计算…', '欧阳娜娜')
    >>> shortened("Student_012", 8, among=["Student_011"])
    '…012'
    """
    if (cut := _cut(text, most)) == text:
        return text
    before = max((name for name in among if name < text), default="")
    after = min((name for name in among if name > text), default="")
    shared = max(len(list(takewhile(bool, map(eq, text, other)))) for other in (before, after))
    words = [found for found in _WORD.finditer(text) if found.start() <= shared]
    word, whole = (words[-1].start(), words[-1][0]) if words else (0, "")
    if not shared or (shared < len(cut) - 1 and word <= most / 2):
        return cut
    if word and word + len(whole) > shared and most - 2 < display_width(whole) <= most:
        return "…" * (display_width(whole) < most) + whole  # or half a number would pass for another
    if not word:  # as much of its end as fits, if that holds the difference
        word = min(shared, len(text) - len(_cut(text[::-1], most)) + 1)
    pieces = ((start, _cut(text[start:], most - 1)) for start in range(word, shared + 1))
    telling = (piece for start, piece in pieces if piece == text[start:] or start + len(piece) - 1 > shared)
    return next((f"…{piece}" for piece in telling), cut)


def shorten_all(names: Sequence[str], most: int = 14) -> list[str]:
    return [shorten(name, most, names) for name in names]


def _cut(text: str, most: int) -> str:
    if display_width(text[: most + 1]) <= most:
        return text
    return next(text[:n] for n in range(most - 1, -1, -1) if display_width(text[:n]) < most).rstrip() + "…"
