"""What the site's own pages share: their words in each language, their folders and their templates."""

import posixpath
import tomllib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gcn_core.text.languages import ENGLISH, current_language, native_name

HERE = Path(__file__).parent
#: The words of the site's own pages, by the code of each language that the site has.
WORDS: dict[str, dict[str, str]] = tomllib.loads((HERE / "words.toml").read_text(encoding="utf-8"))
_TEMPLATES = Environment(
    loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def language_folder(code: str) -> str:
    """Return the folder of a language's pages within the site. English is at the top."""
    return "." if code == ENGLISH.code else code


def render_page(template: str, path: str, **values: object) -> bytes:
    """Return a page in the current language. ``path`` is where it lies within that language's folder."""
    code = current_language.get().code
    folder = posixpath.dirname(posixpath.join(language_folder(code), path))

    def address(target: str, language: str = code) -> str:
        """Return a relative address, so that the site works under any path and from a disk."""
        return posixpath.relpath(posixpath.join(language_folder(language), target), folder)

    others = [(other, native_name(other), address(path, other)) for other in WORDS if other != code]
    page = _TEMPLATES.get_template(f"{template}.html.jinja")
    return page.render(values, language=code, words=WORDS[code], address=address, others=others).encode()
