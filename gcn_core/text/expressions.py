"""A number as a student types it: a decimal, a fraction, or a small expression with roots."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable

_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans("−–×·÷⁄,{}。负零一二三四五六七八九", "--**//.().-0123456789")
_LONGEST = 80
#: Each pattern is rewritten in turn, until Python can read the text.
_REWRITES = (
    (r"(?<=[\d)])\.$", ""),
    (r"^(-?)(.+)分之(.+)", r"\1(\3)/(\2)"),
    (r"\\?(sqrt|root|根号下?)", "√"),
    (r"\^", "**"),
    (r"x", "*"),
    (r"%", "/100"),
    (r"(\d+) +(\d+/\d+)", r"(\1+\2)"),
    (r"(?<![\d.])0+(?=\d)", ""),
    (r"√\s*([\d.]+)", r"√(\1)"),
    (r"([\d.]+)\s*(√\([\d.]+\))", r"(\1*\2)"),  # 1/2√2 is read as on a blackboard
    (r"([\d.)])\s*(?=[√(])", r"\1*"),
    (r"√", "sqrt"),
)


def plain(text: str) -> str:
    """With the signs of a Western keyboard. A superscript would become a digit, so it gets its ^ first."""
    raised = re.sub(r"[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    return unicodedata.normalize("NFKC", raised).translate(_SIGNS).casefold().strip().lstrip("=≈ ")


def evaluate(text: str) -> float | None:
    """None if it is no such number.

    >>> [evaluate(each) for each in ("−1/4", "0,5", "1/sqrt(16)", "1/2√4", "2⁻¹", "3 1/2", "1/0")]
    [-0.25, 0.5, 0.25, 0.25, 0.5, 3.5, None]
    >>> [evaluate(each) for each in ("１／根号１６", "负四分之三", "根号4分之1", "０。９。", "十分之一")]
    [0.25, -0.75, 0.5, 0.9, None]
    """
    source = plain(text)
    if len(source) > _LONGEST:
        return None
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    try:
        value = _value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return value if math.isfinite(value) else None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
            return _OPERATIONS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return math.sqrt(_value(argument))
    raise ValueError(node)
