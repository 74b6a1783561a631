"""Parse numbers as people write them: 1.5, 1,5, 1 234,5 and 1,234.5.

pandas is imported only where it is needed, so that PyG and NetworkX objects are converted without it.
"""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import option_hint
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

#: Every kind of gap between thousands becomes a space, and full-width digits and signs become plain ones.
_TO_ASCII = str.maketrans("\u00a0\u202f'’", "    ") | str.maketrans(
    "０１２３４５６７８９．－−", "0123456789.--"
)


def _number_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
        [-+]?
        (?: (?: \d+ | [1-9]\d{{0,2}} (?:[{thousands_mark} ]\d{{3}})+ )   # 1234 or 1,234
            (?: [{decimal_mark}]\d* )?
          | [{decimal_mark}]\d+                                         # .5
        )
        (?: [eE][-+]?\d+ )?
        | [-+]? (?i:inf|infinity|nan)
        """,
        re.VERBOSE | re.ASCII,
    )


_NUMBER_BY_DECIMAL_MARK = {
    "point": _number_pattern(decimal_mark=".", thousands_mark=","),
    "comma": _number_pattern(decimal_mark=",", thousands_mark="."),
}
#: The ways in which code prints a float that may be a whole number.
_PRINTED_FLOAT = re.compile(
    r"""
    -? (0|[1-9]\d{0,30}) \.
    ( 0*                       # 2. or 2.0
    | \d{1,30}[eE][-+]\d\d     # 1.300e+01
    )
    """,
    re.VERBOSE | re.ASCII,
)
_FRACTION_OR_ROOT = re.compile(
    r"""
    (?P<sign> -? ) (?P<top_root> √? ) (?P<top> \d+\.?\d* )
    (?: / (?P<bottom_root> √? ) (?P<bottom> [1-9]\d*\.?\d* ) )?
    """,
    re.VERBOSE,
)
_TIMES_POWER_OF_TEN = re.compile(r"(?<=\d)×10\^(?=-?\d+$)")


class ParsedNumbers(NamedTuple):
    """Some texts as floats, and their decimal mark: "point" or "comma"."""

    values: Array
    decimal_mark: str


def is_number(text: str) -> bool:
    """Return whether a text is a number, with either decimal mark."""
    plain = text.translate(_TO_ASCII)
    return any(pattern.fullmatch(plain) for pattern in _NUMBER_BY_DECIMAL_MARK.values())


def floats_as_integers(texts: Iterable[str]) -> list[str] | None:
    """Rewrite whole numbers that are written as floats, or return None unless all the texts are such.

    Empty texts stay empty.

    >>> floats_as_integers(["2.0", "1.300e+01"])
    ['2', '13']
    >>> floats_as_integers(["2.0", "1"]), floats_as_integers(["2.0", "2.5"])
    (None, None)
    """
    integers: list[str] = []
    for text in texts:
        if not text:
            integers.append(text)
            continue
        if not _PRINTED_FLOAT.fullmatch(text):
            return None
        value = Decimal(text)
        if value != int(value):
            return None
        integers.append(str(int(value)))
    return integers


def evaluate_notation(text: str) -> str:
    """Rewrite a fraction, a root or a power of ten as a plain number. Any other text stays as it is.

    >>> [evaluate_notation(text) for text in ("1/4", "1/√4", "2×10^-3", "1/0")]
    ['0.25', '0.5', '2e-3', '1/0']
    """
    parts = _FRACTION_OR_ROOT.fullmatch(text)
    if not parts or not (parts["top_root"] or parts["bottom"]):
        return _TIMES_POWER_OF_TEN.sub("e", text)
    top = float(parts["top"])
    if parts["top_root"]:
        top **= 0.5
    bottom = float(parts["bottom"] or 1)
    if parts["bottom_root"]:
        bottom **= 0.5
    return f"{parts['sign']}{top / bottom!r}"


def parse_numbers(
    texts: Array, decimal: str | None, locate: Callable[[int, str], str], *, european: bool = False
) -> ParsedNumbers:
    """Parse texts as floats, with the one decimal mark under which all of them are numbers.

    Parameters
    ----------
    texts
        The texts, of shape (k,).
    decimal
        "point" or "comma", or None to find out which it is. Then 1,234 alone could be either and is refused.
    locate
        Takes the position of a faulty text and the problem, and returns a message that says where it stands.
    european
        Whether the file has semicolons between its cells. Then 1.234 alone is refused too.
    """
    # Python's float() would accept 1_000.
    if decimal != "comma" and not european and "_" not in "".join(texts):
        try:
            return ParsedNumbers(texts.astype(float), "point")
        except ValueError:
            pass  # Some of the texts are written in another way, or are not numbers.
    import pandas as pd

    cells = pd.Series([text.translate(_TO_ASCII) for text in texts], dtype=object)
    fits = {
        mark: cells.str.fullmatch(pattern).to_numpy(bool) for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items()
    }
    mark = decimal or max(fits, key=lambda name: fits[name].sum())
    if not fits[mark].all():
        first_bad = int(fits[mark].argmin())
        raise ExplorerError(locate(first_bad, _not_a_number_message(texts[first_bad], mark)))

    has_mark = cells.str.contains("[.,]").to_numpy(bool)
    both_marks_fit = all(fit.all() for fit in fits.values())
    if decimal is None and has_mark.any() and both_marks_fit:
        first = int(has_mark.argmax())
        if european or "," in texts[first]:
            problem = _(
                "“{text}” could have a decimal mark or a thousands separator. "
                "Choose the decimal mark: point or comma ({control}).",
                text=texts[first],
                control=option_hint("decimal"),
            )
            raise ExplorerError(locate(first, problem))
    thousands_marks = "[, ]" if mark == "point" else "[. ]"
    plain = cells.str.replace(thousands_marks, "", regex=True).str.replace(",", ".")
    return ParsedNumbers(np.array(plain, dtype=float), mark)


def _not_a_number_message(text: str, decimal_mark: str) -> str:
    if not is_number(text):
        return _("“{text}” is not a number.", text=text[:40])
    if decimal_mark == "point":
        return _("“{text}” is not a number with a decimal point.", text=text[:40])
    return _("“{text}” is not a number with a decimal comma.", text=text[:40])
