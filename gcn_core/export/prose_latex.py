"""Prose as LaTeX, for a document that defines the commands of ``templates/slides.tex.jinja``."""

import string
from urllib.parse import quote

from gcn_core.text.latex import latex_for_document, line_to_latex
from gcn_core.text.prose import Line, Prose, Span

#: These may stand in a link's address. Any other character is written as its code.
_ADDRESS_CHARACTERS = string.ascii_letters + string.digits + "-.:/?=@+,;!*()%#&"
_ADDRESS_ESCAPES = str.maketrans({"%": r"\%", "#": r"\#", "&": r"\&", "~": r"\string~"})


def prose_latex(prose: Prose) -> str:
    r"""Return the prose as paragraphs, one for each line.

    >>> from gcn_core.text.markdown import parse_markdown
    >>> print(prose_latex(parse_markdown("**50%** of $x^2$")))
    \textbf{50\%} of $x^{2}$
    """
    return "\\par\n".join(map(_line_latex, prose.lines))


def _line_latex(line: Line) -> str:
    if line.is_display:
        return rf"\displayed{{{latex_for_document(line.spans[0].text)}}}"
    content = "".join(map(_span_latex, line.spans)) or r"\strut"
    if not line.depth:
        return content
    return rf"\listed{{{line.depth}}}{{{line_to_latex(line.marker)}}}{{{content}}}"


def _span_latex(span: Span) -> str:
    if span.is_formula:
        return f"${latex_for_document(span.text)}$"
    latex = line_to_latex(span.text)
    if span.style.code:
        # TeX would drop the spaces that indent code.
        indentation = len(latex) - len(latex.lstrip(" "))
        latex = rf"\texttt{{{'~' * indentation}{latex.lstrip(' ')}}}"
    if span.style.italic:
        latex = rf"\textit{{{latex}}}"
    if span.style.bold:
        latex = rf"\textbf{{{latex}}}"
    if span.style.link:
        address = quote(span.style.link, safe=_ADDRESS_CHARACTERS).translate(_ADDRESS_ESCAPES)
        latex = rf"\href{{{address}}}{{{latex}}}"
    return latex
