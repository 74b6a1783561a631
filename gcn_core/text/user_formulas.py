"""Check a formula that a user has typed, and write it anew.

Decks are passed around, and their formulas end up in files that TeX runs. So nothing that was typed is passed
on as it is. The formula is parsed, and the result is put together from allowed commands, letters, digits
and signs, in a form that TeX always accepts.
"""

import re
import string
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache

from gcn_core.errors import ExplorerError
from gcn_core.text import maths_commands as allowed
from gcn_core.text.latex import SUPERSCRIPT_OR_SUBSCRIPT, sign_as_maths
from gcn_core.text.notation import escape_latex, shorten
from gcn_core.text.translation import _

MAX_FORMULA_LENGTH = 1000
#: The time that drawing takes doubles with each level.
_MAX_DEPTH = 6
#: A message quotes this many characters of a name that is not allowed.
_MAX_QUOTED_LENGTH = 30
#: A command, a run of white space, a run of raised or lowered characters, or a character with its accent.
_TOKEN = re.compile(rf"\\[A-Za-z]+|\\.|\s+|{SUPERSCRIPT_OR_SUBSCRIPT}|.[\u0302-\u0304]?", re.DOTALL)
_DIGITS = frozenset(string.digits)
_PLAIN_CHARACTERS = frozenset(string.ascii_letters + string.digits + "+-=<>()[]|/.,:;!?*")
#: What a backslash may stand before in words.
_ESCAPED_IN_WORDS = frozenset(f"\\{character}" for character in "{}%#&_$ ")
_ROW_END = r"\\"
_END = ""
_SCRIPT_SIGNS = ("^", "_", "'")
#: The tokens that end a part of a formula, and so never begin one.
_CLOSERS = ("}", "&", _ROW_END, r"\right", r"\end", _END)
#: These only choose a size, and a slide does that itself.
_IGNORED = (r"\displaystyle", r"\textstyle")


class FormulaError(ExplorerError):
    """A formula is mistyped, or uses a command that is not allowed."""


@lru_cache(maxsize=1024)
def checked_formula(source: str) -> str:
    r"""Return LaTeX that means the same as this formula and is safe to run, or raise `FormulaError`.

    >>> print(checked_formula(r"\frac12 x^2 ≈ λ"))
    \frac{1}{2} x^{2} \approx \lambda
    """
    if len(source) > MAX_FORMULA_LENGTH:
        raise FormulaError(_("A formula may have up to {limit} characters.", limit=MAX_FORMULA_LENGTH))
    latex = _Parser(source).read_sequence(until=[_END])
    if not latex:
        raise FormulaError(_("It is empty."))
    return latex


class _Parser:
    """Reads a formula from left to right. Each `read` method returns its part as LaTeX."""

    def __init__(self, source: str) -> None:
        #: The tokens that are still to be read, with the next one last.
        self._tokens = _TOKEN.findall(unicodedata.normalize("NFC", source))[::-1]
        self._depth = -1

    def read_sequence(self, until: Collection[str]) -> str:
        """Read up to one of these tokens, which is left unread."""
        parts = []
        with self._one_level_deeper():
            while (token := self._peek()) not in until:
                if token in _CLOSERS:
                    raise FormulaError(_misplaced(token, until))
                base = "{}" if token in _SCRIPT_SIGNS else self._read_atom()
                parts.append(_with_scripts(base, self._read_scripts(base)))
        return " ".join(parts)

    @contextmanager
    def _one_level_deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise FormulaError(_("It is nested more than {limit} levels deep.", limit=_MAX_DEPTH))
        yield
        self._depth -= 1

    def _peek(self) -> str:
        """Return the next token that means something, in its allowed spelling."""
        while self._tokens and (self._tokens[-1].isspace() or self._tokens[-1] in _IGNORED):
            self._tokens.pop()
        if not self._tokens:
            return _END
        token = self._tokens[-1]
        as_maths = sign_as_maths(token)
        if as_maths:
            self._tokens[-1:] = reversed(_TOKEN.findall(as_maths))
            return self._peek()
        return allowed.SYNONYMS.get(token, token)

    def _take(self) -> str:
        token = self._peek()
        if token:
            self._tokens.pop()
        return token

    def _take_if(self, token: str) -> bool:
        is_next = self._peek() == token
        if is_next:
            self._take()
        return is_next

    def _read_scripts(self, base: str) -> str:
        """Read the index, the exponent and the primes that follow a symbol."""
        limits = ""
        if base in allowed.OPERATORS_WITH_LIMITS and self._take_if(r"\limits"):
            limits = r"\limits"
        scripts: dict[str, str] = {}
        primes = []
        while (sign := self._peek()) in _SCRIPT_SIGNS:
            self._take()
            if sign == "'":
                primes.append(r"\prime")
            elif sign in scripts:
                raise FormulaError(_("One symbol has {sign} twice. Group it with braces.", sign=sign))
            else:
                scripts[sign] = self._read_argument(sign)
        if primes:
            scripts["^"] = " ".join([*primes, scripts.get("^", "")]).strip()
        written = "".join(f"{sign}{{{scripts[sign]}}}" for sign in "_^" if sign in scripts)
        return limits + written if written else ""

    def _read_argument(self, command: str) -> str:
        """Read a group or a single symbol, and return it without braces."""
        argument = ""
        if self._take_if("{"):
            argument = self._read_closed_by("}")
        elif self._peek() in _DIGITS:
            argument = self._take()
        elif self._peek() not in (*_CLOSERS, *_SCRIPT_SIGNS):
            with self._one_level_deeper():
                argument = self._read_atom()
        if not argument:
            raise FormulaError(_("Something is missing after {command}.", command=command))
        return argument

    def _read_atom(self) -> str:
        """Read a symbol, a number, a group, or a command with its arguments."""
        token = self._take()
        if token == "{":
            return "{" + self._read_closed_by("}") + "}"
        if token in _DIGITS:
            return self._read_number(token)
        if token in _PLAIN_CHARACTERS or token in allowed.SYMBOLS:
            return token
        if token.startswith("\\"):
            return self._read_command(token)
        return self._read_other_character(token)

    def _read_closed_by(self, closer: str) -> str:
        content = self.read_sequence(until=[closer])
        self._take()
        return content

    def _read_number(self, digits: str) -> str:
        while self._tokens and self._tokens[-1] in _DIGITS | {"."}:
            digits += self._tokens.pop()
        return digits

    def _read_other_character(self, character: str) -> str:
        """Return a character that has no command as words, together with the letters that follow it."""
        if character in "$#%&":
            raise FormulaError(_("Write \\{sign} for the sign {sign}.", sign=character))
        while self._tokens and _is_other_letter(self._tokens[-1]):
            character += self._tokens.pop()
        return _as_text(character)

    def _read_command(self, command: str) -> str:
        if command == r"\sqrt" and self._take_if("["):
            degree = self._read_closed_by("]")
            return rf"\sqrt[{{{degree}}}]{{{self._read_argument(command)}}}"
        if command in allowed.ARGUMENT_COUNTS:
            arguments = [self._read_argument(command) for _number in range(allowed.ARGUMENT_COUNTS[command])]
            return command + "".join(f"{{{argument}}}" for argument in arguments)
        if command in allowed.TEXT_COMMANDS:
            return self._read_text_command(command)
        if command in allowed.SIZES:
            return command + self._read_delimiter(command)
        if command == r"\left":
            opening = self._read_delimiter(command)
            content = self._read_closed_by(r"\right")
            closing = self._read_delimiter(r"\right")
            return rf"\left{opening} {content} \right{closing}"
        if command == r"\begin":
            return self._read_environment()
        if command == r"\$":
            return _as_text("$")
        raise FormulaError(_unknown_command(command))

    def _read_text_command(self, command: str) -> str:
        is_operator = command == r"\operatorname"
        if is_operator:
            self._take_if("*")
        words = self._read_words(command)
        if is_operator and words.isascii() and words.isalnum():
            return rf"\operatorname{{{words}}}"
        return _as_text(words)

    def _read_delimiter(self, command: str) -> str:
        delimiter = self._take()
        if delimiter not in allowed.DELIMITERS:
            raise FormulaError(_("{command} needs a bracket after it, such as ( or [.", command=command))
        return delimiter

    def _read_words(self, command: str) -> str:
        """Read plain text in braces, which holds no commands."""
        if not self._take_if("{"):
            raise FormulaError(_("{command} needs its text in braces.", command=command))
        words = ""
        while self._tokens:
            token = self._tokens.pop()
            if token == "}":
                return words
            if token in _ESCAPED_IN_WORDS:
                words += token[1]
            elif token.isspace() or token == r"\,":
                words += " "
            elif token == "{" or token.startswith("\\"):
                token = shorten(token, _MAX_QUOTED_LENGTH)
                raise FormulaError(
                    _("{command} holds only plain words, not {token}.", command=command, token=token)
                )
            else:
                words += token
        raise FormulaError(_misplaced(_END, ["}"]))

    def _read_environment(self) -> str:
        name = self._read_words(r"\begin")
        if name not in allowed.ENVIRONMENTS:
            raise FormulaError(
                _(
                    "“{name}” is not one of the allowed environments: {names}.",
                    name=shorten(name, _MAX_QUOTED_LENGTH),
                    names=", ".join(allowed.ENVIRONMENTS),
                )
            )
        rows = [self._read_row(name)]
        while self._take() == _ROW_END and not self._take_if(r"\end"):
            rows.append(self._read_row(name))
        if self._read_words(r"\end") != name:
            raise FormulaError(_("{token} is missing.", token=rf"\end{{{name}}}"))
        if not any(rows):
            raise FormulaError(_("Something is missing after {command}.", command=rf"\begin{{{name}}}"))
        return rf"\begin{{{name}}} " + r" \\ ".join(rows) + rf" \end{{{name}}}"

    def _read_row(self, environment: str) -> str:
        cell_ends = [r"\end", "&", _ROW_END]
        cells = [self.read_sequence(until=cell_ends)]
        while self._take_if("&"):
            cells.append(self.read_sequence(until=cell_ends))
        limit = allowed.ENVIRONMENTS[environment]
        if len(cells) > limit:
            raise FormulaError(_("A row of {name} has up to {limit} columns.", name=environment, limit=limit))
        row = " & ".join(cells)
        # TeX would take these as options of the command before the row.
        return "{}" + row if row.startswith(("[", "*")) else row


def _with_scripts(base: str, scripts: str) -> str:
    # The converter to MathML would attach the scripts to the closing bracket of these, and fail.
    if scripts and base.startswith((r"\binom", r"\begin")):
        return f"{{{base}}}{scripts}"
    return base + scripts


def _is_other_letter(token: str) -> bool:
    return token.isalpha() and not token.isascii() and not sign_as_maths(token)


def _as_text(words: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in words)
    return rf"\text{{{escape_latex(printable)}}}"


def _misplaced(token: str, expected: Collection[str]) -> str:
    """Say why a part of the formula cannot end with this token, where one of the others was due."""
    if token in ("&", _ROW_END):
        return _("{token} belongs between \\begin and \\end, as in a matrix.", token=token)
    closer = next(iter(expected))
    if closer == _END:
        return _("{token} closes something that was not opened.", token=token)
    return _("{token} is missing.", token=closer)


def _unknown_command(command: str) -> str:
    known = [*allowed.SYMBOLS, *allowed.ARGUMENT_COUNTS, *allowed.TEXT_COMMANDS]
    similar = get_close_matches(command, sorted(known), n=1, cutoff=0.8)
    command = shorten(command, _MAX_QUOTED_LENGTH)
    if similar:
        return _(
            "{command} is not an allowed command. Did you mean {similar}?",
            command=command,
            similar=similar[0],
        )
    return _("{command} is not an allowed command.", command=command)
