"""The manual as web pages. A page that has no translation in ``docs/CODE`` stays English, and says so."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from gcn_core.paths import APP_ROOT
from gcn_core.text.languages import ENGLISH, current_language
from scripts.manual import APP_ADDRESS, DOCS
from scripts.site.layout import WORDS, render_page

FOLDER = "manual"
#: Each English page, with the name of its file in the site.
PAGES = {path: f"{path.stem}.html" for path in sorted(DOCS.glob("*.md"))} | {
    DOCS / "README.md": "index.html",
    APP_ROOT / "README.md": "about.html",
    APP_ROOT / "README.zh-CN.md": "about-zh.html",
    APP_ROOT / "CHANGELOG.md": "changelog.html",
}
#: This page is Chinese in every language's site.
_CHINESE_README = APP_ROOT / "README.zh-CN.md"
_COMMENT = re.compile(r"(?m)^<!--.*?-->$")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def translation_of(page: Path, code: str) -> Path | None:
    """Return the translation of an English page, if there is one."""
    translated = DOCS / code / page.name
    return translated if page.parent == DOCS and translated.exists() else None


def manual_files() -> dict[str, bytes]:
    """Return the manual's pages in the current language, and the files that they link to, by path."""
    files: dict[str, bytes] = {}
    for page, name in PAGES.items():
        files[f"{FOLDER}/{name}"] = _render(page, name, files)
    return files


def copy_of(path: Path, files: dict[str, bytes]) -> str:
    """Add a file of the project to ``files``, and return its path within the manual's folder."""
    relative = f"files/{path.relative_to(APP_ROOT).as_posix()}"
    files[f"{FOLDER}/{relative}"] = path.read_bytes()
    return relative


def _render(page: Path, name: str, files: dict[str, bytes]) -> bytes:
    code = current_language.get().code
    translation = translation_of(page, code)
    source = translation or page
    tokens = _parse(source)
    title = _headings(tokens)[0]
    _add_anchors(tokens, _headings(_parse(page)))

    links = [child for token in tokens for child in token.children or []]
    has_app_links = False
    for link in links:
        attribute = {"link_open": "href", "image": "src"}.get(link.type)
        if attribute is None:
            continue
        target = str(link.attrGet(attribute))
        link.attrSet(attribute, _site_address(target, source, files))
        if target.startswith(APP_ADDRESS):
            link.attrSet("class", "into-app")
            has_app_links = True

    words = WORDS[code]
    page_language = "zh" if page == _CHINESE_README else code if translation else ENGLISH.code
    notices = [words["app_links"]] if has_app_links else []
    if translation:
        notices.insert(0, words["translated"])
    elif page_language == ENGLISH.code != code:
        notices.insert(0, words["untranslated"])
    body = Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
    return render_page(
        "manual", f"{FOLDER}/{name}", title=title, body=body, notices=notices, page_language=page_language
    )


def _parse(page: Path) -> list[Token]:
    return _MARKDOWN.parse(_COMMENT.sub("", page.read_text(encoding="utf-8")))


def _headings(tokens: list[Token]) -> list[str]:
    return [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]


def _anchor(heading: str) -> str:
    """Return the id that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _add_anchors(tokens: list[Token], english_headings: list[str]) -> None:
    """Give each heading its id. A translated one also gets the English id, to which English pages link."""
    starts = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
    # A translation that is behind its original must not stop the build. A test reports it.
    is_in_step = len(starts) == len(english_headings)
    for number, index in enumerate(starts):
        heading = tokens[index + 1]
        tokens[index].attrSet("id", _anchor(heading.content))
        english = _anchor(english_headings[number]) if is_in_step else ""
        if english and english != _anchor(heading.content) and heading.children is not None:
            marker = Token("html_inline", "", 0, content=f'<span id="{escape(english)}"></span>')
            heading.children.insert(0, marker)


def _site_address(target: str, source: Path, files: dict[str, bytes]) -> str:
    """Return where a link of a page leads within the site."""
    url = urlsplit(target)
    if url.scheme or not url.path:
        return target
    path = (source.parent / unquote(url.path)).resolve()
    is_translation = path.suffix == ".md" and path.parent.parent == DOCS
    page = DOCS / path.name if is_translation else path
    if page not in PAGES:
        return copy_of(path, files)
    return f"{PAGES[page]}#{url.fragment}" if url.fragment else PAGES[page]
