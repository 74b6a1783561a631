"""Numbers as people write them: 1.5, 1,5, 1 234,5 and 1,234.5."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import option_hint
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

_GAPS = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "'": " ", "’": " "}) | str.maketrans(
    "０１２３４５６７８９．－", "0123456789.-"
)
_STYLES = {
    name: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
        r"|[-+]?(?i:inf|infinity|nan)",
        re.ASCII,
    )
    for name, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
_FLOAT = re.compile(r"-?(0|[1-9]\d{0,30})\.(0*|\d{1,30}[eE][-+]\d\d)", re.ASCII)


def is_number(text: str) -> bool:
    return any(style.fullmatch(text.translate(_GAPS)) for style in _STYLES.values())


def are_numbers(texts: Array) -> Array:
    """``is_number`` for very many texts."""
    plain = ~np.isnan(pd.to_numeric(texts, errors="coerce").astype(float))
    plain[~plain] = [is_number(text) for text in texts[~plain]]
    return plain


def floats_as_integers(texts: Iterable[str]) -> list[str] | None:
    """The whole numbers that these are, if every one is written as a float. Empty ones stay so.

    >>> as_whole(["2.0", "1.300e+01"]), as_whole(["2.0", "1"]), as_whole(["2.0", "2.5"])
    (['2', '13'], None, None)
    """
    whole = []
    for text in texts:
        if text and not (_FLOAT.fullmatch(text) and (value := Decimal(text)) == int(value)):
            return None
        whole.append(text and str(int(value)))
    return whole


def evaluate_notation(text: str) -> str:
    """A fraction, root or power of ten as a plain number. Any other text stays.

    >>> worked_out("1/4"), worked_out("1/√4"), worked_out("2×10^-3"), worked_out("1/0")
    ('0.25', '0.5', '2e-3', '1/0')
    """
    found = re.fullmatch(r"(-?)(√?)(\d+\.?\d*)(?:/(√?)([1-9]\d*\.?\d*))?", text)
    if not found or not (found[2] or found[5]):
        return re.sub(r"(?<=\d)×10\^(?=-?\d+$)", "e", text)
    top, bottom = (float(found[i + 1] or 1) ** (0.5 if found[i] else 1) for i in (2, 4))
    return f"{found[1]}{top / bottom!r}"


def parse_numbers(
    texts: Array, decimal: str | None, locate: Callable[[int, str], str], european: bool = False
) -> tuple[Array, str]:
    """The texts as floats, and their decimal mark. ``locate`` adds to a problem where its text stands.

    The mark is the one under which all of them are numbers. 1,234 alone could be either and is refused.
    So is 1.234 in a ``european`` file, one that has semicolons between its cells.
    """
    if decimal != "comma" and not european and "_" not in "".join(texts):
        try:
            return texts.astype(float), "point"
        except ValueError:
            pass  # some are written another way, or are not numbers
    cells = pd.Series([text.translate(_GAPS) for text in texts], dtype=object)
    fits = {name: cells.str.fullmatch(style).to_numpy(bool) for name, style in _STYLES.items()}
    mark = decimal or max(fits, key=lambda name: fits[name].sum())
    if not fits[mark].all():
        bad = int(fits[mark].argmin())
        raise ExplorerError(locate(bad, _not_a_number(texts[bad], mark)))
    marked = cells.str.contains("[.,]").to_numpy(bool)
    if decimal is None and marked.any() and all(fit.all() for fit in fits.values()):
        first = int(marked.argmax())
        if european or "," in texts[first]:
            problem = _(
                "“{text}” could have a decimal mark or a thousands separator. "
                "Choose the decimal mark: point or comma ({control}).",
                text=texts[first],
                control=option_hint("decimal"),
            )
            raise ExplorerError(locate(first, problem))
    plain = cells.str.replace("[, ]" if mark == "point" else "[. ]", "", regex=True).str.replace(",", ".")
    return np.array(plain, dtype=float), mark


def _not_a_number(text: str, mark: str) -> str:
    if not is_number(text):
        return _("“{text}” is not a number.", text=text[:40])
    if mark == "point":
        return _("“{text}” is not a number with a decimal point.", text=text[:40])
    return _("“{text}” is not a number with a decimal comma.", text=text[:40])
