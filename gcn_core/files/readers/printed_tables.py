"""Tables in another dress, as LaTeX sets them and as R and SciPy print them, turned into plain ones."""

import re

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.delimited import sample_lines
from gcn_core.files.readers.numbers import evaluate_notation
from gcn_core.text.translation import _

_LATEX = re.compile(r"\\begin\{(\w*matrix\*?|array|tabular)\}(?:\[\w+\])?(.*?)\\end\{\1\}", re.S)
_COLUMN_STYLES = re.compile(r"\s*\{(?:[^{}]|\{[^{}]*\})*\}")
#: In this order. What is left after them is the cell's text.
_IN_A_CELL = (
    (r"\\(?:hline|[a-z]+rule|displaystyle|[,;! ])|\\cline\{.*?\}|[$~]", " "),
    (r"\\sqrt\s*(?:\{([\d.]+)\}|(\d))", r"√\1\2"),
    (r"\\[dt]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))", r"\1\2/\3\4"),
    (r"\s*\\(?:times|cdot)\s*10", "×10"),
    (r"\\(?:text|math)\w*|(?<!\\)[{}]", ""),
    (r"\\([%&_#])", r"\1"),
)
_DELIMITERS = re.compile(r"\\(left|right)\W|\\[\[\]]|\$|\\(begin|end)\{(equation|align|displaymath)\*?\}|%.*")
_LINKED = re.compile(r" *(->|→|:) *(null|none|nil|[∧^/]) *$", re.I)
_SPARSE = re.compile(r"^ *\((\d+), (\d+)\)\t(\S+) *$", re.M)


def shortened_print() -> ExplorerError:
    return ExplorerError(
        _("Dots stand for rows or columns that were not printed. Save the whole array, as with numpy.save.")
    )


def _scaled() -> ExplorerError:
    return ExplorerError(
        _("A factor, a power or another term stands beside this matrix. Paste its own numbers, worked out.")
    )


def as_plain_table(text: str) -> tuple[str, str | None]:
    """The text, and its format if the dress tells it."""
    if "\\begin{" in text[:2000] and (found := _LATEX.findall(re.sub(r"(?<!\\)%.*", "", text))):
        if len(found) > 1:
            raise ExplorerError(_("This LaTeX holds several matrices. Keep only the adjacency matrix."))
        before, *_inside, after = (_DELIMITERS.sub("", part).strip() for part in _LATEX.split(text)[:4])
        if found[0][0] != "tabular" and (
            re.search(r"(^|=)[^=\n]*[\d}-]$", before) or re.match(r"[-+^\d]", after)
        ):
            raise _scaled()
        return _from_latex(*found[0]), None if found[0][0] == "tabular" else "matrix"
    if re.search(r"(?m)^ *1\.0e[-+]\d+ \*$", text[:200]):
        raise _scaled()
    if (lines := sample_lines(text)) and all(
        _LINKED.search(line) for line in lines
    ):  # a textbook's linked lists
        return "\n".join(
            re.sub(r" *(?:->|→|:) *", "\t", _LINKED.sub("", line)) for line in text.split("\n")
        ), "adjlist"
    if _SPARSE.search(text[:2000]):
        if re.search(r"^ *:\t:", text, re.M):
            raise shortened_print()
        return "row\tcol\tweight\n" + "\n".join(map("\t".join, _SPARSE.findall(text))), "edges"
    if re.match(r"\s*\[,1\]", text):
        return re.sub(r"\[(\d*),(\d*)\]", r"\1\2", text), "matrix"
    if "\n" not in (line := text.strip(" \n;")):  # rows typed on one line
        for mark, within, least in ((";", r"\S[ ,]+\S", 2), (",", r"\S +\S", 3)):
            if len(rows := line.split(mark)) >= least and all(re.search(within, row) for row in rows):
                return "\n".join(rows), None
    return text, None


def _from_latex(environment: str, body: str) -> str:
    if environment in ("array", "tabular"):
        body = _COLUMN_STYLES.sub("", body, count=1)
    if re.search(r"\\[lcvd]?dots", body):
        raise shortened_print()
    rows = []
    for row in re.split(r"\\\\(?:\[[^\]]*\])?|\\cr\b", body):
        row = re.sub(r"(?<!\\)&", "\t", " ".join(row.split()))
        for pattern, plain in _IN_A_CELL:
            row = re.sub(pattern, plain, row)
        rows.append("\t".join(evaluate_notation(cell.strip()) for cell in row.split("\t")))
    return "\n".join(rows)
