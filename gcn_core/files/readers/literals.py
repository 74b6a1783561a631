"""Extract the values from code that was pasted from Python or MATLAB, or that they printed.

Nothing is run. The text is parsed to a syntax tree, and only literals and a few harmless calls are evaluated.
Within this module, a ``ValueError`` means that the text is not code that can be understood.
"""

import ast
import re
import shlex
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.nesting import check_depth, too_deep_error
from gcn_core.files.readers.numbers import evaluate_notation
from gcn_core.files.readers.vocabulary import WRAPPER_NAME
from gcn_core.text.translation import N_, _

#: Python's parser takes some hundred times its input in memory.
_MAX_CHARACTERS = 3_000_000
#: How many values the names in some code may stand for. Each line that uses a name twice can double them.
_MAX_REUSED_VALUES = 3_000_000
#: What stands before the code on a line, including its indentation.
_LINE_PREFIX = re.compile(
    r"""
    ^[ \t]*
    (?: >>>?[ ] | \.\.\.[ ]              # the prompts of MATLAB and Python
      | (?:In[ ]|Out)\[\d+\]:[ ]?        # those of Jupyter
      | ```.*                            # a fence in Markdown
      | %.*                              # a comment in MATLAB, or a magic command in Jupyter
    )?
    [ \t]*
    """,
    re.VERBOSE | re.MULTILINE,
)
#: How a line of code starts, and no row of a table does.
_SURELY_CODE = re.compile(
    r"""
      \w+ (:[ ][\w\[\], ]+)? [ ]*=[ ]* ([\w.]+\(|[\[({])     # edges = [     A: list = np.array(
    | \w+\.add_\w+\(                                         # G.add_edge(
    | [\w.]+\( \w*=? \[                                      # tensor([      Data(x=[
    | \[ [ ]* [\[(]                                          # [[            [(
    """,
    re.VERBOSE,
)
#: How a line of code starts, and a row of a table might too.
_MAYBE_CODE = re.compile(
    r"""
      (\w+[ ]*:[ ]* | [\w.]+\([ ]*)? [\[({]      # (        A: [        EdgeView([
    | defaultdict\(
    | <\w+,[ ]?\w+>                              # <1, 2>
    """,
    re.VERBOSE,
)
#: A statement that can be skipped, because it cannot change a value that has been read.
_HARMLESS_STATEMENT = re.compile(
    r"""
      [\w, ]+ =[^=]                                                          # an assignment
    | (?![\w.]+\.(add|remove|append|extend|insert|pop|update)) [\w.]+\(      # a call that changes nothing
    """,
    re.VERBOSE,
)
#: An arc as textbooks write it: <1, 2>.
TEXTBOOK_ARC = re.compile(r"<(\w+, ?\w+)>")
#: What a defaultdict prints before its items.
_DEFAULT_FACTORY = re.compile(r"<class '\w+'>, ")
_INNERMOST_SQUARE_BRACKETS = re.compile(r"\[([^\[\](){}]*)\]")
_MATLAB_CONTINUATION_OR_COMMENT = re.compile(r"\.\.\.\n|\s%.*")
_BRACKETED = re.compile(r"\([^()]*\)")
_BETWEEN_BRACKETS = re.compile(r"(?<=[\])}])(?=\s*[\[({])")
_PLAIN_PUNCTUATION = str.maketrans("；（）【】［］｛｝，：‘’“”−", ";()[][]{},:''\"\"-")
_CONTAINER = (list, tuple, dict)
_CONSTANTS = {"True": "1", "False": "0", "true": "1", "false": "0", "None": None, "null": None}
#: The list that each method of a NetworkX graph adds to. Its plural, such as add_edges_from, adds several.
_LIST_OF_METHOD = {"add_edge": "edges", "add_weighted_edge": "edges", "add_node": "nodes"}


@dataclass
class ParsedCode:
    """The values that some code holds.

    Attributes
    ----------
    values
        Nested lists, tuples and dictionaries of texts, by the name of their variable, which is "" if none.
    skipped
        The statements that were passed over, as they were written.
    n_reused_values
        How many values the names that were used so far have stood for.
    """

    values: dict[str, Any] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    n_reused_values: int = 0


def looks_like_code(lines: list[str], *, strict: bool = False) -> bool:
    """Return whether one of the first lines starts as code does, and with ``strict``, as only code does."""
    for line in lines[:20]:
        start = _LINE_PREFIX.sub("", line[:200].translate(_PLAIN_PUNCTUATION))
        if _SURELY_CODE.match(start) or (not strict and _MAYBE_CODE.match(start)):
            return True
    return False


def parse_code(text: str) -> ParsedCode | None:
    """Return the values in a text, or None if it is not code that holds any."""
    if len(text) > _MAX_CHARACTERS:
        limit = _MAX_CHARACTERS // 10**6
        raise ExplorerError(_("Code is read up to {limit} MB. Save the graph as an edge list.", limit=limit))
    if not re.search("['\"]", text):  # Inside a string, full-width punctuation would be part of a name.
        text = text.translate(_PLAIN_PUNCTUATION)
    text = _LINE_PREFIX.sub("", text)
    text = _DEFAULT_FACTORY.sub("", text)
    text = TEXTBOOK_ARC.sub(r"(\1)", text)

    ways_to_python: list[Callable[[str], str]] = [str.strip, _insert_commas]
    if ":" in text:
        ways_to_python.append(_wrap_in_braces)
    for to_python in ways_to_python:
        try:
            with warnings.catch_warnings(action="ignore"):
                code = _parse_python(to_python(text))
        except TooLargeError:
            raise
        except (SyntaxError, ValueError):
            continue
        if code.values:
            return code
    return None


def _insert_commas(text: str) -> str:
    """Rewrite NumPy's and MATLAB's arrays as Python's lists.

    NumPy prints no commas. MATLAB needs none, and ends a row with a semicolon or with the line.
    """
    has_brackets_round_rows = re.search(r"\[\s*\[", text)
    row_end = ";" if has_brackets_round_rows else "[;\n]"

    def to_list(brackets: re.Match[str]) -> str:
        rows = []
        for row in re.split(row_end, brackets[1]):
            cells = shlex.split(row.replace(",", " "))
            if cells:
                rows.append([_CONSTANTS.get(cell) or evaluate_notation(cell) for cell in cells])
        return repr(rows[0] if len(rows) == 1 else rows)

    text = _MATLAB_CONTINUATION_OR_COMMENT.sub(" ", text)
    text = _INNERMOST_SQUARE_BRACKETS.sub(to_list, text)
    return _BETWEEN_BRACKETS.sub(",", text)


def _wrap_in_braces(text: str) -> str:
    """Rewrite lines such as "A: [B, C]" as a dictionary."""
    items = [line.rstrip(", ") for line in text.split("\n") if line.strip()]
    return "{" + ",\n".join(items) + "\n}"


def _syntax_tree(source: str) -> ast.Module:
    """Parse Python, whose parser has three ways to report its own limits on nesting. Those are above ours."""
    try:
        return ast.parse(source)
    except (RecursionError, MemoryError):
        raise too_deep_error() from None
    except SyntaxError as error:
        if "nested" in error.msg:
            raise too_deep_error() from None
        raise


def _parse_python(source: str) -> ParsedCode:
    module = _syntax_tree(source)
    lines = source.encode().split(b"\n")
    code = ParsedCode()
    unnamed_values: list[Any] = []
    for statement in module.body:
        written = _source_of(statement, lines)
        try:
            _read_statement(statement, written, code, unnamed_values)
        except TooLargeError:
            raise
        except (ValueError, KeyError, IndexError, TypeError):
            if not _HARMLESS_STATEMENT.match(written):  # Without this statement, the graph might be another.
                raise ValueError from None
            code.skipped.append(written)
    if unnamed_values:
        code.values[""] = _join_unnamed_values(unnamed_values)
    code.values = {name: value for name, value in code.values.items() if not isinstance(value, str | None)}
    return code


def _read_statement(statement: ast.stmt, written: str, code: ParsedCode, unnamed_values: list[Any]) -> None:
    """Store the value of one statement in ``code``, or in ``unnamed_values`` if it is a bare expression."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr=method)) as call) if method.startswith("add_"):
            _read_add_call(method, call, code)
        case ast.Assign([ast.Name(name)], node) | ast.AnnAssign(ast.Name(name), _, ast.expr() as node):
            value = _evaluate(node, code)
            if value:
                code.values[name] = value
        case ast.Expr(ast.Name() | ast.Attribute(ast.Name())) | ast.Import() | ast.ImportFrom():
            pass
        case ast.Expr(ast.Tuple([ast.Name() | ast.Constant(), *_])) if not _BRACKETED.fullmatch(written):
            raise ValueError  # This is a row of a table, such as "(a),b".
        case ast.Expr(node):
            unnamed_values.append(_evaluate(node, code))
        case _:
            raise ValueError


def _read_add_call(method: str, call: ast.Call, code: ParsedCode) -> None:
    """Add the arguments of a call such as ``G.add_edge(0, 1, weight=2)`` to the edges or to the nodes."""
    list_name = _LIST_OF_METHOD[method.removesuffix("s_from")]
    items = code.values.setdefault(list_name, [])
    if method.endswith("_from"):
        items += _evaluate(call.args[0], code)
        return
    attributes = {str(keyword.arg): _evaluate(keyword.value, code) for keyword in call.keywords}
    arguments = [_evaluate(argument, code) for argument in call.args]
    if attributes:
        arguments.append(attributes)
    items.append(tuple(arguments))


def _join_unnamed_values(values: list[Any]) -> Any:
    """Join the values of several lines as the rows of one table. A line may hold several rows."""
    rows: list[Any] = []
    for value in values:
        is_several_rows = isinstance(value, tuple) and all(isinstance(row, list | tuple) for row in value)
        rows += value if is_several_rows else [value]
    if isinstance(values[0], tuple) and all(isinstance(row, list) and len(row) == 1 for row in rows):
        raise ValueError  # This is a table of names such as "[Fe]".
    return values[0] if len(values) == 1 else rows


def _source_of(statement: ast.stmt, lines: list[bytes]) -> str:
    """Do as ``ast.get_source_segment`` does, which would split the whole source anew for each statement."""
    own_lines = lines[statement.lineno - 1 : statement.end_lineno]
    own_lines[-1] = own_lines[-1][: statement.end_col_offset]
    own_lines[0] = own_lines[0][statement.col_offset :]
    return b"\n".join(own_lines).decode()


def _evaluate(node: ast.expr, code: ParsedCode, depth: int = 0) -> Any:
    """Return the value of an expression.

    A number becomes text, a set becomes a list, and a name that was given no value is the name of a node.
    ``depth`` is the number of brackets and calls that enclose the expression.
    """
    match node:
        case ast.Constant(value):
            return value if isinstance(value, str) else _CONSTANTS.get(str(value), str(value))
        case ast.Name(name) if isinstance(code.values.get(name), _CONTAINER):
            _check_reuse(code.values[name], code, depth + 1)
            return code.values[name]
        case ast.Name(name):
            return _CONSTANTS.get(name, name)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return str(-number)
        case ast.BinOp(ast.Constant(top), ast.Div(), ast.Constant(bottom)):
            return evaluate_notation(f"{top!r}/{bottom!r}")
        case ast.List(items) | ast.Set(items):
            return _evaluate_items(items, code, depth + 1)
        case ast.Tuple(items):
            return tuple(_evaluate_items(items, code, depth + 1))
        case ast.Dict():
            return _evaluate_dictionary(node, code, depth + 1)
        case ast.Call() | ast.Attribute():
            return _evaluate_call(node, code, depth + 1)
    raise ValueError


def _evaluate_items(items: list[ast.expr], code: ParsedCode, depth: int) -> list[Any]:
    """Return the items of a list. A bare name there is a node, even if a variable has that name."""
    check_depth(depth)
    no_variables = ParsedCode()
    return [_evaluate(item, no_variables if isinstance(item, ast.Name) else code, depth) for item in items]


def _evaluate_dictionary(node: ast.Dict, code: ParsedCode, depth: int) -> dict[Any, Any]:
    keys = _evaluate_items([key for key in node.keys if key], ParsedCode(), depth)
    if len(set(keys)) < len(node.values):  # A key is repeated, or this is {**other}.
        raise ValueError
    return {key: _evaluate(value, code, depth) for key, value in zip(keys, node.values, strict=True)}


def _evaluate_call(node: ast.Call | ast.Attribute, code: ParsedCode, depth: int) -> Any:
    """Return the value of a transposition, or of a call that leaves the values as they are."""
    check_depth(depth)
    match node:
        case ast.Attribute(inner, "T") | ast.Call(ast.Attribute(inner, "t"), []):
            return [list(row) for row in zip(*_evaluate(inner, code, depth), strict=True)]
        case ast.Call(ast.Attribute(inner, "contiguous" | "long" | "float" | "to" | "astype")):
            return _evaluate(inner, code, depth)
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name), arguments) if WRAPPER_NAME.fullmatch(name):
            if not arguments:
                return []
            if len(arguments) > 1 and name.endswith(("graph", "Graph")):  # This is MATLAB's graph(s, t).
                return tuple(_evaluate(argument, code, depth) for argument in arguments)
            return _evaluate(arguments[0], code, depth)
    raise ValueError


def _check_reuse(value: Any, code: ParsedCode, depth: int) -> None:
    """Hold the value of a variable to the limits, as if it were written out where its name is used."""
    check_depth(depth)
    code.n_reused_values += len(value)
    if code.n_reused_values > _MAX_REUSED_VALUES:
        problem = N_(
            "The names in this code stand for over {limit:,} values. Save the graph as an edge list."
        )
        raise TooLargeError(_(problem, limit=_MAX_REUSED_VALUES))
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, _CONTAINER):
            _check_reuse(item, code, depth + 1)
