"""The templates in ``assets/templates``. Each kind escapes what it is given in its own way."""

import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gcn_core.paths import ASSETS
from gcn_core.text.latex import in_document, prose

_ANY = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
#: LaTeX has its own use for braces, % and #.
_TEX = _ANY.overlay("<%", "%>", "<<", ">>", "<#", "#>")
_TEX.filters |= {"prose": prose, "tex": in_document}
_BY_ENDING = {"py": _ANY, "html": _ANY.overlay(autoescape=True), "tex": _TEX}


def filled(name: str, /, **values: object) -> str:
    return _BY_ENDING[name.rpartition(".")[2]].get_template(f"{name}.jinja").render(values, plotly=_plotly)


def scripts(*names: str) -> Markup:
    """Modules of the app as one, for a page that stands alone."""
    sources = ((ASSETS / "js" / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return Markup(re.sub(r"(?m)^import .*", "", "\n".join(sources)))


@cache
def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())
