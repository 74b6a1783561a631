"""The templates in ``assets/templates``. Each kind escapes what it is given in its own way."""

import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from gcn_core.paths import ASSETS
from gcn_core.text.languages import current_language
from gcn_core.text.latex import latex_for_document, prose_to_latex
from gcn_core.text.translation import _

_ANY = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
#: LaTeX has its own use for braces, % and #.
_TEX = _ANY.overlay("<%", "%>", "<<", ">>", "<#", "#>")
_TEX.filters |= {"prose": prose_to_latex, "tex": latex_for_document}
_BY_ENDING = {"py": _ANY, "html": _ANY.overlay(autoescape=True), "tex": _TEX}


def render_template(name: str, /, **values: object) -> str:
    template = _BY_ENDING[name.rpartition(".")[2]].get_template(f"{name}.jinja")
    return template.render(values, plotly=_plotly, language=current_language.get().code, _=_)


def bundle_scripts(*names: str) -> Markup:
    """Modules of the app as one, with their helpers and their words, for a page that stands alone."""
    paths = (ASSETS / "js" / f"{name}.js" for name in ("dom", "i18n", *names))
    source = re.sub(r"(?m)^import .*", "", "\n".join(path.read_text(encoding="utf-8") for path in paths))
    return Markup(f"{source}\nsetLanguage({htmlsafe_json_dumps(current_language.get().script_data)});")


@cache
def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())
