"""The templates in ``assets/templates``. Each kind escapes what it is given in its own way."""

import base64
import gzip
import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from gcn_core.figures import theme
from gcn_core.paths import ASSETS
from gcn_core.text.languages import current_language
from gcn_core.text.latex import latex_for_document, prose_to_latex
from gcn_core.text.translation import _

_PLAIN = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
#: LaTeX has its own use for braces, % and #.
_TEX = _PLAIN.overlay(
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
)
_TEX.filters |= {"prose": prose_to_latex, "tex": latex_for_document}
_ENVIRONMENTS = {"py": _PLAIN, "html": _PLAIN.overlay(autoescape=True), "tex": _TEX}
#: The colour of each variable of the style sheets, in the light theme.
CSS_COLOURS = {
    "paper": theme.PAPER,
    "ink": theme.INK,
    "panel": theme.EMPTY,
    "line": theme.FAINT,
    "muted": theme.MUTED,
    "accent": theme.ACCENT,
}


def render_template(name: str, /, **values: object) -> str:
    """Fill in the template of this name, such as "slides.tex". Its extension decides the escaping."""
    extension = name.rpartition(".")[2]
    template = _ENVIRONMENTS[extension].get_template(f"{name}.jinja")
    return template.render(values, plotly=plotly_source, language=current_language.get().code, _=_)


def bundle_scripts(*names: str) -> Markup:
    """Join these JavaScript modules, their helpers and their translations into one plain script."""
    paths = [ASSETS / "js" / f"{name}.js" for name in ("dom", "i18n", *names)]
    source = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    without_modules = re.sub(r"(?m)^(import .*|export )", "", source)
    messages = htmlsafe_json_dumps(current_language.get().script_messages)
    return Markup(f"{without_modules}\nsetMessages({messages});")


@cache
def plotly_source() -> Markup:
    """Return the Plotly library of the installed package, as JavaScript."""
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


@cache
def packed_plotly() -> str:
    """Return Plotly's source, gzipped and in Base64, which is two fifths of its size."""
    return pack_text(plotly_source().encode())


def pack_text(text: bytes) -> str:
    """Return UTF-8 text gzipped and in Base64, for ``unpackText`` in ``assets/js/notebook_plotly.js``."""
    compressed = gzip.compress(text, compresslevel=6, mtime=0)
    return base64.b64encode(compressed).decode()
