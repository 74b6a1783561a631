"""Parse a number as a student types it: a decimal, a fraction, or a small expression with roots."""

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
#: This table turns typographic signs, other brackets and Chinese numerals into what Python reads.
_TO_ASCII = str.maketrans("−–—×·⋅∙÷⁄∕,{}[]。点负〇零一二两三四五六七八九", "---****///.()()..-001223456789")
_MAX_LENGTH = 80
#: A rounded decimal counts as a value only if it has at least this many significant digits.
ENOUGH_DIGITS = 2
#: Rounded numbers may cause this relative error in the result of an expression such as 1/2.83.
_EXPRESSION_ERROR = 0.005
#: These are in units of the last digit. They include a half that was rounded up, and exclude a whole unit.
_MOST_ADDED_BY_ROUNDING = 0.500001
_MOST_LOST_BY_CUTTING = 0.999999

_DECIMAL = r"[\d.]+(?:e[-+]?\d+)?"
_ROOT = r"√\([^()]*\)"
_ARGUMENT = r"\((?:[^()]|\([^()]*\))*\)"


def _recurring_to_fraction(match: re.Match[str]) -> str:
    """Rewrite a recurring decimal as the fraction that it stands for."""
    start = match[1]
    period = re.sub(r"\D", "", match[2])
    n_fixed_decimals = len(start.partition(".")[2])
    denominator = "9" * len(period) + "0" * n_fixed_decimals
    return f"({start}+{period}/{denominator})"


def _chinese_tens_to_digits(match: re.Match[str]) -> str:
    tens = match[1] or "1"
    units = match[2] or "0"
    return tens + units


#: These patterns and their replacements are applied in order, and leave text that Python can parse.
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    # Drop a full stop at the end, and the dots of 0.333…
    (r"(?<=[\d)%])\.$", ""),
    (r"(?<=\d) *(\.{2,}|⋯+)(?![\d.])", ""),
    # A recurring decimal has its period in brackets, as in 0.(3), or under a bar or dots.
    (r"(\d+\.)\((\d+)\)", _recurring_to_fraction),
    (r"(\d+\.\d*?)(\d[\u0305\u0307](?:\d*\d[\u0305\u0307])*)", _recurring_to_fraction),
    # Chinese has its own forms for tens, percentages and fractions, where the denominator comes first.
    (r"(\d?)十(\d?)", _chinese_tens_to_digits),
    (r"百分之([\d.]+)", r"\1%"),
    (r"^(-?)(.+)分之(.+)", r"\1(\3)/(\2)"),
    # Read LaTeX commands, and the other ways of writing products, roots and powers.
    (r"\\left|\\right|\\(?=%)", ""),
    (r"\\cdot|\\times|x", "*"),
    (r"\\?(sqrt|root|根号下?)\s*", "√"),
    (rf"\\[dt]?frac({_ARGUMENT})({_ARGUMENT})", r"(\1/\2)"),
    (r"\^", "**"),
    # A percentage or a power of ten becomes part of its number, which so keeps its precision.
    (r"([\d.]+) *%", r"\1e-2"),
    (r"^(-?[\d.]+) *\* *10\*\*(?:(-?\d+)|\((-?\d+)\))$", r"\1e\2\3"),
    # A mixed number such as 3 1/2 is a sum.
    (r"(?<![\d./√*])(\d+)(?: +|又)(\d+/\d+)", r"(\1+\2)"),
    # Python refuses leading zeros, and needs brackets around the argument of a root.
    (r"(?<![\d.])0+(?=\d)", ""),
    (rf"√\s*({_DECIMAL})", r"√(\1)"),
    # As on a blackboard, 1/2√2 and 1/√4√2 have everything after the slash in the denominator.
    (rf"(?:{_DECIMAL}|{_ROOT})(?:\s*{_ROOT})+", r"(\g<0>)"),
    # Write out the multiplication in 2√2 and 2(1+3).
    (r"([\d.)])\s*(?=[√(])", r"\1*"),
    (r"√", "sqrt"),
)


@dataclass(frozen=True)
class TypedNumber:
    """A number that was typed, and the values that it may be a rounding of."""

    #: The value of the text if every digit is taken to be exact.
    value: float
    #: The lowest and the highest value that give this text when their decimals are rounded or cut off.
    low: float
    high: float
    #: The number of significant digits in its shortest decimal, or 0 if it has no decimal.
    digits: int
    #: True if the text contains arithmetic.
    is_expression: bool
    #: True if dots say that more digits follow, as in 0.333….
    has_ellipsis: bool

    def equals(self, value: float) -> bool:
        """Return whether the typed number is exactly this value."""
        return not self.has_ellipsis and is_same_number(self.value, value)

    def is_consistent_with(self, value: float) -> bool:
        """Return whether this value could be written as the typed number, however few digits that has."""
        return self.equals(value) or self.low <= value <= self.high

    def matches(self, value: float) -> bool:
        """Return whether the typed number is this value: exactly, or rounded or cut off with enough digits.

        >>> [parse_number(text).matches(2 / 3) for text in ("2/3", "0.67", "0.666…", "66.7%", "1/1.5")]
        [True, True, True, True, True]
        >>> [parse_number(text).matches(2 / 3) for text in ("0.7", "0.68", "67/100", "1/1.6")]
        [False, False, False, False]
        """
        if self.equals(value):
            return True
        if self.is_expression and not math.isclose(self.value, value, rel_tol=_EXPRESSION_ERROR):
            return False
        return self.digits >= ENOUGH_DIGITS and self.is_consistent_with(value)


def is_same_number(one: float, other: float) -> bool:
    """Return whether two numbers differ only by floating-point error, which can also leave a trace for 0."""
    if one == 0 or other == 0:
        return abs(one - other) < 1e-12
    return math.isclose(one, other, rel_tol=1e-9)


def to_half_width(text: str) -> str:
    """Replace full-width characters, superscripts and fractions such as ½ with ordinary characters."""
    # Brackets keep the meaning of 2⁻¹, 1½ and √½, whose digits would otherwise run together.
    text = re.sub(r"[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = re.sub(r"(?<!\d)(\d+)([¼-¾⅐-⅞])", r"(\1+\2)", text)
    text = re.sub(r"(?<=[/√^])[¼-¾⅐-⅞]", r"(\g<0>)", text)
    return unicodedata.normalize("NFKC", text)


def evaluate(text: str) -> float | None:
    """Return the value of a typed number, or None if the text is not a number.

    >>> [evaluate(text) for text in ("−1/4", "0,5", "1/sqrt(16)", "1/2√4", "2⁻¹", "3 1/2", "1½", "1/0")]
    [-0.25, 0.5, 0.25, 0.25, 0.5, 3.5, 1.5, None]
    >>> [evaluate(text) for text in ("１／根号１６", "负四分之三", "根号4分之1", "０。９。", "十分之一")]
    [0.25, -0.75, 0.5, 0.9, 0.1]
    """
    number = parse_number(text)
    return None if number is None else number.value


@lru_cache(maxsize=512)
def parse_number(text: str) -> TypedNumber | None:
    """Return a typed number with its precision, or None if the text is not a number."""
    source = to_half_width(text).translate(_TO_ASCII).casefold().strip().lstrip("=≈ ")
    # Python would ignore a comment, and an underscore between digits.
    if len(source) > _MAX_LENGTH or re.search(r"[#_]", source):
        return None
    has_ellipsis = re.search(r"\.\d+ *(\.{2,}|⋯)", source) is not None
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    try:
        number = _evaluate_with_range(source, has_ellipsis)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return number if math.isfinite(number.value) else None


def _evaluate_with_range(source: str, has_ellipsis: bool) -> TypedNumber:
    """Evaluate Python source, and find the range of values that it may be a rounding of.

    Each decimal in turn is moved to both ends of its own range, and the effects on the result are added up.
    """
    tree = ast.parse(source, mode="eval").body
    value = _evaluate_node(tree, replaced={})
    is_expression = any(isinstance(node, ast.BinOp | ast.Call) for node in ast.walk(tree))
    low = high = value
    digits = []
    for node, written in _inexact_decimals(source, tree, is_expression).items():
        unit = 10.0 ** int(written.as_tuple().exponent)
        rounded_up_from = float(written) - _MOST_ADDED_BY_ROUNDING * unit
        cut_off_from = float(written) + _MOST_LOST_BY_CUTTING * unit
        changes = [0.0]
        for end in (rounded_up_from, cut_off_from):
            # The moved number may make the expression undefined, such as a root of something below 0.
            with suppress(ValueError, ArithmeticError):
                changes.append(_evaluate_node(tree, replaced={node: end}) - value)
        low += min(changes)
        high += max(changes)
        digits.append(len(written.as_tuple().digits))
    return TypedNumber(value, low, high, min(digits, default=0), is_expression, has_ellipsis)


def _inexact_decimals(source: str, tree: ast.expr, is_expression: bool) -> dict[ast.expr, Decimal]:
    """Return the numbers that may have been rounded. Within an expression, 3.0 and 0.5 count as exact."""
    decimals: dict[ast.expr, Decimal] = {}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Constant) or not isinstance(node.value, float):
            continue
        written = Decimal(ast.get_source_segment(source, node) or "")
        is_short = len(written.as_tuple().digits) < ENOUGH_DIGITS
        is_exact = is_expression and (is_short or node.value.is_integer())
        if not is_exact:
            decimals[node] = written
    return decimals


def _evaluate_node(node: ast.expr, replaced: Mapping[ast.expr, float]) -> float:
    """Evaluate arithmetic and square roots, and nothing else. ``replaced`` overrides some of the numbers."""
    match node:
        case ast.Constant(int() | float() as number):
            return replaced.get(node, float(number))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_evaluate_node(operand, replaced))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
            operands = [_evaluate_node(left, replaced), _evaluate_node(right, replaced)]
            if not all(map(math.isfinite, operands)):  # Or 1/1e999 would pass for exactly 0.
                raise OverflowError
            return _OPERATIONS[type(sign)](*operands)
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return math.sqrt(_evaluate_node(argument, replaced))
    raise ValueError(node)
