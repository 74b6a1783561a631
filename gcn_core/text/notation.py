"""Numbers and names as they are written: exactly or as decimals, in plain text or in LaTeX."""

import math
from collections.abc import Iterable
from fractions import Fraction

_LARGEST_DENOMINATOR = 100_000
_LATEX = {mark: f"\\{mark}" for mark in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "\n": " ",
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def decimal(value: float, digits: int = 3, latex: bool = False) -> str:
    """So many significant digits, with a power of ten for what is very large or small."""
    if not math.isfinite(value):
        return "undefined"
    if value and not 1e-4 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        power = rf"\times 10^{{{int(exponent)}}}" if latex else f"×10{superscript(int(exponent))}"
        text = f"{float(mantissa):g}{power}"
    else:
        text = f"{value + 0.0:.{max(digits, len(str(round(abs(value)))))}g}"
    return text if latex else text.replace("-", "−")


def exact(value: float, latex: bool = False) -> str:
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
    return decimal(value, 4 if latex else 3, latex)


def vector(values: Iterable[float]) -> str:
    return "[" + ", ".join(decimal(round(float(value), 2), 6) for value in values) + "]"


def superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


def latex_text(text: str) -> str:
    """Text that LaTeX and KaTeX print as it is."""
    return "".join(_LATEX.get(character, character) for character in text)


def shortened(text: str, most: int = 14) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
