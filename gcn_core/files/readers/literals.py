"""The values in code that was pasted from Python or MATLAB, or that they printed. Nothing is run."""

import ast
import re
import shlex
import warnings
from dataclasses import dataclass, field
from typing import Any

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.nesting import check_depth, too_deep_error
from gcn_core.files.readers.numbers import evaluate_notation
from gcn_core.files.readers.vocabulary import WRAPPERS
from gcn_core.text.translation import _

#: Python's parser takes some hundred times its input in memory.
_MAX_CHARACTERS = 3_000_000
#: How many values the names in some code may stand for. Each line that uses a name twice can double them.
_MAX_REUSED_VALUES = 3_000_000
_PROMPTS = re.compile(r"^[ \t]*(?:>>>? |\.\.\. |(?:In |Out)\[\d+\]: ?|```.*|%.*)?[ \t]*", re.M)
#: How a line of code starts, and no row of a table.
_SURELY_CODE = re.compile(
    r"\w+(: [\w\[\], ]+)? *= *([\w.]+\(|[\[({])|\w+\.add_\w+\(|[\w.]+\(\w*=?\[|\[ *[\[(]"
)
_MAYBE_CODE = re.compile(r"(\w+ *: *|[\w.]+\( *)?[\[({]|defaultdict\(|<\w+, ?\w+>")
_HARMLESS = re.compile(r"[\w, ]+=[^=]|(?![\w.]+\.(add|remove|append|extend|insert|pop|update))[\w.]+\(")
#: An arc, as textbooks write it.
ARC = r"<(\w+, ?\w+)>"
_WIDE = str.maketrans("；（）【】［］｛｝，：‘’“”−", ";()[][]{},:''\"\"-")
_CONSTANTS = {"True": "1", "False": "0", "true": "1", "false": "0", "None": None, "null": None}
#: What a graph's methods add to. Those that end in _from take a list of them.
_ADDS = {"add_edge": "edges", "add_weighted_edge": "edges", "add_node": "nodes"}


@dataclass
class Code:
    #: Lists, tuples, dictionaries and text, by the name that they were given; "" for none.
    values: dict[str, Any] = field(default_factory=dict)
    #: The statements that hold no value, as written.
    skipped: list[str] = field(default_factory=list)
    #: How many values the names that were used so far have stood for.
    reused: int = 0


def looks_like_code(lines: list[str], surely: bool = False) -> bool:
    starts = [_PROMPTS.sub("", line[:200].translate(_WIDE)) for line in lines[:20]]
    return any(_SURELY_CODE.match(line) or (not surely and _MAYBE_CODE.match(line)) for line in starts)


def read_code(text: str) -> Code | None:
    """None if this is not code."""
    if len(text) > _MAX_CHARACTERS:
        raise ExplorerError(
            _(
                "Code is read up to {limit} MB. Save the graph as an edge list.",
                limit=_MAX_CHARACTERS // 10**6,
            )
        )
    text = _PROMPTS.sub("", text if re.search("['\"]", text) else text.translate(_WIDE))
    text = re.sub(r"<class '\w+'>, ", "", text)  # as a defaultdict prints
    text = re.sub(ARC, r"(\1)", text)
    for form in (str.strip, _with_commas, _as_dictionary)[: 2 + (":" in text)]:
        try:
            with warnings.catch_warnings(action="ignore"):
                source = form(text)
                code = _statements(_syntax_tree(source), source)
        except TooLargeError:
            raise
        except (SyntaxError, ValueError):
            continue
        if code.values:
            return code
    return None


def _syntax_tree(source: str) -> ast.Module:
    """Python's parser has three ways to say that it met its own limits on nesting, which are above ours."""
    try:
        return ast.parse(source)
    except (RecursionError, MemoryError):
        raise too_deep_error() from None
    except SyntaxError as error:
        if "nested" in error.msg:
            raise too_deep_error() from None
        raise


def _with_commas(text: str) -> str:
    """NumPy prints no commas. MATLAB needs none, and ends a row with a semicolon or a line."""
    row_end = ";" if re.search(r"\[\s*\[", text) else "[;\n]"

    def rows(group: re.Match[str]) -> str:
        found = [shlex.split(row.replace(",", " ")) for row in re.split(row_end, group[1])]
        found = [[_CONSTANTS.get(cell) or evaluate_notation(cell) for cell in row] for row in found if row]
        return repr(found[0] if len(found) == 1 else found)

    text = re.sub(r"\[([^\[\](){}]*)\]", rows, re.sub(r"\.\.\.\n|\s%.*", " ", text))
    return re.sub(r"(?<=[\])}])(?=\s*[\[({])", ",", text)


def _as_dictionary(text: str) -> str:
    """Lines such as "A: [B, C]"."""
    return "{" + ",\n".join(line.rstrip(", ") for line in text.split("\n") if line.strip()) + "\n}"


def _statements(module: ast.Module, source: str) -> Code:
    code, bare = Code(), []
    lines = source.encode().split(b"\n")
    for statement in module.body:
        try:
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(attr=name), args, keywords)) if name.startswith("add_"):
                    added = code.values.setdefault(_ADDS[name.removesuffix("s_from")], [])
                    if name.endswith("_from"):
                        added += _value(args[0], code)
                    else:
                        more = {str(each.arg): _value(each.value, code) for each in keywords}
                        added.append((*(_value(each, code) for each in args), *[more][: len(more)]))
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    if found := _value(value, code):
                        code.values[name] = found
                case ast.Expr(ast.Name() | ast.Attribute(ast.Name())) | ast.Import() | ast.ImportFrom():
                    pass
                case ast.Expr(ast.Tuple([ast.Name() | ast.Constant(), *_])) if not re.fullmatch(
                    r"\([^()]*\)", _as_written(statement, lines)
                ):
                    raise ValueError  # a row of a table, such as "(a),b"
                case ast.Expr(value):
                    bare.append(_value(value, code))
                case _:
                    raise ValueError
        except TooLargeError:
            raise
        except (ValueError, KeyError, IndexError, TypeError):
            written = _as_written(statement, lines)
            if not _HARMLESS.match(written):  # without it, the graph might be another
                raise ValueError from None
            code.skipped.append(written)
    if bare:  # one a line, they are the rows of one table
        rows = [row for each in bare for row in (each if _is_rows(each) else [each])]
        if all(isinstance(row, list) and len(row) == 1 for row in rows) and isinstance(bare[0], tuple):
            raise ValueError  # a table of names such as "[Fe]"
        code.values[""] = bare[0] if len(bare) == 1 else rows
    code.values = {name: value for name, value in code.values.items() if not isinstance(value, str | None)}
    return code


def _as_written(statement: ast.stmt, lines: list[bytes]) -> str:
    """As ``ast.get_source_segment``, which would split the whole source anew for each statement."""
    own_lines = lines[statement.lineno - 1 : statement.end_lineno]
    own_lines[-1] = own_lines[-1][: statement.end_col_offset]
    own_lines[0] = own_lines[0][statement.col_offset :]
    return b"\n".join(own_lines).decode()


def _reused(value: Any, code: Code, depth: int) -> Any:
    """The value of a name, once it has been held to the limits as if it were written out in this place."""
    level = [value]
    while containers := [each for each in level if isinstance(each, list | tuple | dict)]:
        depth += 1
        check_depth(depth)
        code.reused += sum(map(len, containers))
        if code.reused > _MAX_REUSED_VALUES:
            raise TooLargeError(
                _(
                    "The names in this code stand for over {limit:,} values. Save the graph as an edge list.",
                    limit=_MAX_REUSED_VALUES,
                )
            )
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    return value


def _is_rows(value: Any) -> bool:
    return isinstance(value, tuple) and all(isinstance(row, list | tuple) for row in value)


def _value(node: ast.expr, code: Code, depth: int = 0) -> Any:
    """Numbers become text, a set is a list, and a name that was given no value is a node's name.

    ``depth`` is the number of brackets and calls that enclose the node.
    """
    if isinstance(node, ast.List | ast.Set | ast.Tuple | ast.Dict | ast.Call | ast.Attribute):
        depth += 1
        check_depth(depth)
    match node:
        case ast.Constant(value):
            return value if isinstance(value, str) else _CONSTANTS.get(str(value), str(value))
        case ast.Name(name):
            known = code.values.get(name)
            if isinstance(known, list | tuple | dict):
                return _reused(known, code, depth)
            return _CONSTANTS.get(name, name)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return str(-value)
        case ast.BinOp(ast.Constant(top), ast.Div(), ast.Constant(bottom)):
            return evaluate_notation(f"{top!r}/{bottom!r}")
        case ast.List(items) | ast.Set(items) | ast.Tuple(items):
            values = [_value(item, Code() if isinstance(item, ast.Name) else code, depth) for item in items]
            return tuple(values) if isinstance(node, ast.Tuple) else values
        case ast.Dict(keys, items):
            merged: dict[Any, Any] = {}
            for key, item in zip(keys, items, strict=True):
                if key is None or (name := _value(key, Code(), depth)) in merged:
                    raise ValueError
                merged[name] = _value(item, code, depth)
            return merged
        case ast.Attribute(inner, "T") | ast.Call(ast.Attribute(inner, "t"), []):
            return [list(row) for row in zip(*_value(inner, code, depth), strict=True)]
        case ast.Call(ast.Attribute(inner, "contiguous" | "long" | "float" | "to" | "astype")):
            return _value(inner, code, depth)
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name), args) if WRAPPERS.fullmatch(name):
            if len(args) > 1 and name.endswith(("graph", "Graph")):
                return tuple(_value(each, code, depth) for each in args)
            return _value(args[0], code, depth) if args else []
    raise ValueError
