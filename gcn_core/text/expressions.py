"""A number as a student types it: a decimal, a fraction, or a small expression with roots."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans("−–—×·⋅∙÷⁄∕,{}[]。点负〇零一二两三四五六七八九", "---****///.()()..-001223456789")
_LONGEST = 80
#: A rounded decimal counts as a value only if it has at least so many significant digits.
ENOUGH_DIGITS = 2
#: The relative error that rounded numbers may cause in the result of an expression such as 1/2.83.
_EXPRESSION_ERROR = 0.005

_DECIMAL = r"[\d.]+(?:e[-+]?\d+)?"
_ROOT = r"√\([^()]*\)"
_ARGUMENT = r"\((?:[^()]|\([^()]*\))*\)"


def _recurring(found: re.Match[str]) -> str:
    """A recurring decimal as the fraction that it stands for."""
    start, period = found[1], re.sub(r"\D", "", found[2])
    zeros = "0" * len(start.partition(".")[2])
    return f"({start}+{period}/{'9' * len(period)}{zeros})"


#: Each pattern is rewritten in turn, until Python can read the text.
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?<=[\d)%])\.$", ""),
    (r"(?<=\d) *(\.{2,}|⋯+)(?![\d.])", ""),
    (r"(\d+\.)\((\d+)\)", _recurring),
    (r"(\d+\.\d*?)(\d[\u0305\u0307](?:\d*\d[\u0305\u0307])*)", _recurring),
    (r"(\d?)十(\d?)", lambda found: (found[1] or "1") + (found[2] or "0")),
    (r"百分之([\d.]+)", r"\1%"),
    (r"^(-?)(.+)分之(.+)", r"\1(\3)/(\2)"),
    (r"\\left|\\right|\\(?=%)", ""),
    (r"\\cdot|\\times|x", "*"),
    (r"\\?(sqrt|root|根号下?)\s*", "√"),
    (rf"\\[dt]?frac({_ARGUMENT})({_ARGUMENT})", r"(\1/\2)"),
    (r"\^", "**"),
    (r"([\d.]+) *%", r"\1e-2"),
    (r"^(-?[\d.]+) *\* *10\*\*(?:(-?\d+)|\((-?\d+)\))$", r"\1e\2\3"),
    (r"(?<![\d./√*])(\d+)(?: +|又)(\d+/\d+)", r"(\1+\2)"),
    (r"(?<![\d.])0+(?=\d)", ""),
    (rf"√\s*({_DECIMAL})", r"√(\1)"),
    # As on a blackboard, 1/2√2 and 1/√4√2 have everything after the stroke in the denominator.
    (rf"(?:{_DECIMAL}|{_ROOT})(?:\s*{_ROOT})+", r"(\g<0>)"),
    (r"([\d.)])\s*(?=[√(])", r"\1*"),
    (r"√", "sqrt"),
)


@dataclass(frozen=True)
class TypedNumber:
    """A number that was typed, and the values that it may be a rounding of.

    Attributes:
        value: What the text comes to, if every digit is taken at its word.
        low: The lowest value that gives this text when its decimals are rounded or cut off.
        high: The highest such value.
        digits: The significant digits of its shortest decimal. It is 0 if there is no decimal.
        is_expression: Whether there is arithmetic in it.
        goes_on: Whether dots say that more digits follow, as in 0.333….
    """

    value: float
    low: float
    high: float
    digits: int
    is_expression: bool
    goes_on: bool

    def equals(self, value: float) -> bool:
        return not self.goes_on and is_same_number(self.value, value)

    def is_consistent_with(self, value: float) -> bool:
        """Whether it is the value, or is what the value gives when it is written to so few digits."""
        return self.equals(value) or self.low <= value <= self.high

    def matches(self, value: float) -> bool:
        """Whether it is the value: exactly, or rounded or cut off with enough digits left.

        >>> [read_number(each).states(2 / 3) for each in ("2/3", "0.67", "0.666…", "66.7%", "1/1.5")]
        [True, True, True, True, True]
        >>> [read_number(each).states(2 / 3) for each in ("0.7", "0.68", "67/100", "1/1.6")]
        [False, False, False, False]
        """
        if self.equals(value):
            return True
        if self.is_expression and not math.isclose(self.value, value, rel_tol=_EXPRESSION_ERROR):
            return False
        return self.digits >= ENOUGH_DIGITS and self.is_consistent_with(value)


def is_same_number(one: float, other: float) -> bool:
    """Equal but for the errors of floating-point arithmetic, which can also leave a trace in place of 0."""
    if one == 0 or other == 0:
        return abs(one - other) < 1e-12
    return math.isclose(one, other, rel_tol=1e-9)


def to_half_width(text: str) -> str:
    """With ordinary characters in place of full-width ones, superscripts and fractions such as ½."""
    text = re.sub(r"[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = re.sub(r"(?<!\d)(\d+)([¼-¾⅐-⅞])", r"(\1+\2)", text)
    text = re.sub(r"(?<=[/√^])[¼-¾⅐-⅞]", r"(\g<0>)", text)
    return unicodedata.normalize("NFKC", text)


def evaluate(text: str) -> float | None:
    """None if it is no such number.

    >>> [evaluate(each) for each in ("−1/4", "0,5", "1/sqrt(16)", "1/2√4", "2⁻¹", "3 1/2", "1½", "1/0")]
    [-0.25, 0.5, 0.25, 0.25, 0.5, 3.5, 1.5, None]
    >>> [evaluate(each) for each in ("１／根号１６", "负四分之三", "根号4分之1", "０。９。", "十分之一")]
    [0.25, -0.75, 0.5, 0.9, 0.1]
    """
    number = parse_number(text)
    return None if number is None else number.value


@lru_cache(maxsize=512)
def parse_number(text: str) -> TypedNumber | None:
    """The number with its precision, or None if the text is no number."""
    source = to_half_width(text).translate(_SIGNS).casefold().strip().lstrip("=≈ ")
    # Python would pass over a comment, and over an underscore between digits.
    if len(source) > _LONGEST or re.search(r"[#_]", source):
        return None
    goes_on = re.search(r"\.\d+ *(\.{2,}|⋯)", source) is not None
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    try:
        number = _with_precision(source, goes_on)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return number if math.isfinite(number.value) else None


def _with_precision(source: str, goes_on: bool) -> TypedNumber:
    """Moves each decimal to both ends of what it may be a rounding of, and adds up the effects."""
    tree = ast.parse(source, mode="eval").body
    value = _value(tree, {})
    is_expression = any(isinstance(node, ast.BinOp | ast.Call) for node in ast.walk(tree))
    low = high = value
    digits = []
    for node, written in _decimals(source, tree, is_expression).items():
        unit = 10.0 ** int(written.as_tuple().exponent)
        rounded_up_from = float(written) - 0.500001 * unit
        cut_off_from = float(written) + 0.999999 * unit
        changes = [0.0]
        for end in (rounded_up_from, cut_off_from):
            with suppress(ValueError, ArithmeticError):  # Such as the root of what is now below 0.
                changes.append(_value(tree, {node: end}) - value)
        low += min(changes)
        high += max(changes)
        digits.append(len(written.as_tuple().digits))
    return TypedNumber(value, low, high, min(digits, default=0), is_expression, goes_on)


def _decimals(source: str, tree: ast.expr, is_expression: bool) -> dict[ast.expr, Decimal]:
    """The numbers that may have been rounded. Within an expression, 3.0 and 0.5 are taken to be exact."""
    found: dict[ast.expr, Decimal] = {}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Constant) or not isinstance(node.value, float):
            continue
        written = Decimal(ast.get_source_segment(source, node) or "")
        is_short = len(written.as_tuple().digits) < ENOUGH_DIGITS
        is_exact = is_expression and (is_short or node.value.is_integer())
        if not is_exact:
            found[node] = written
    return found


def _value(node: ast.expr, replaced: Mapping[ast.expr, float]) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return replaced.get(node, float(number))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_value(operand, replaced))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_value(left, replaced), _value(right, replaced))
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return math.sqrt(_value(argument, replaced))
    raise ValueError(node)
