"""A whole LaTeX document, with the engine that its text needs."""

from gcn_core.export.templates import render_template
from gcn_core.text.latex import OUTSIDE_T1
from gcn_core.text.translation import _


def latex_document(template: str, name: str, /, **values: object) -> tuple[dict[str, bytes], str]:
    """Fill in a template, and return the document's files, with a notice if pdfLaTeX cannot compile it."""
    source = render_template(template, **values, engine="pdflatex")
    if not OUTSIDE_T1.search(source):
        return {name: source.encode()}, ""
    source = render_template(template, **values, engine="xelatex")
    # This setting makes latexmk use XeLaTeX.
    files = {name: source.encode(), "latexmkrc": b"$pdf_mode = 5;\n"}
    return files, _("Some of the text is not in Latin letters. Compile it with XeLaTeX, not pdfLaTeX.")
