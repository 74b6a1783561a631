"""Parse numbers as people write them: 1.5, 1,5, 1 234,5 and 1,234.5."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import option_hint
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import N_, _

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
    integers = []
    for text in texts:
        if text and not (_PRINTED_FLOAT.fullmatch(text) and Decimal(text) == int(Decimal(text))):
            return None
        integers.append(str(int(Decimal(text))) if text else "")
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
) -> tuple[Array, str]:
    """Return texts as floats, and the one decimal mark under which all of them are numbers.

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
        with suppress(ValueError):
            return texts.astype(float), "point"
    cells = [text.translate(_TO_ASCII) for text in texts]
    misfits = {
        mark: [i for i, cell in enumerate(cells) if not pattern.fullmatch(cell)]
        for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items()
    }
    mark = decimal or min(misfits, key=lambda name: len(misfits[name]))
    if misfits[mark]:
        text = texts[misfits[mark][0]]
        problem = N_("“{text}” is not a number.")
        if is_number(text):
            problem = N_("“{text}” does not fit the decimal mark that was chosen or that the rest have.")
        raise ExplorerError(locate(misfits[mark][0], _(problem, text=text[:40])))

    doubtful = [i for i, cell in enumerate(cells) if "," in cell or (european and "." in cell)]
    if decimal is None and doubtful and not any(misfits.values()):
        problem = _(
            "“{text}” could have a decimal mark or a thousands separator. "
            "Choose the decimal mark: point or comma ({control}).",
            text=texts[doubtful[0]],
            control=option_hint("decimal"),
        )
        raise ExplorerError(locate(doubtful[0], problem))
    to_python = str.maketrans("", "", ", ") if mark == "point" else str.maketrans(",", ".", ". ")
    return np.array([cell.translate(to_python) for cell in cells], dtype=float), mark
