"""Bring the generated parts of the manual up to date: the glossary, the list of views and the pictures.

python -m scripts.manual [--no-pictures | --pictures NAME ...]
"""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.lessons.common.glossary import GLOSSARY
from gcn_core.lessons.common.specs import Topic
from gcn_core.paths import APP_ROOT
from gcn_core.text.languages import use_language
from gcn_core.text.translation import _
from gcn_ui.shell import PAGE_TITLES
from scripts.manual_pictures import PICTURE_NAMES, write_pictures

DOCS = APP_ROOT / "docs"
#: The manual's links into the app lead here, where it runs by default.
APP_ADDRESS = "http://127.0.0.1:8501"
#: A page's generated part stands between these two lines.
START = "<!-- Written by `python -m scripts.manual`. Do not edit from here to the closing comment. -->"
END = "<!-- End of the generated part. -->"


def glossary() -> str:
    """Return each term with its meaning and the views that are about it, in the English alphabet's order."""
    sections = []
    for key, term in sorted(GLOSSARY.items(), key=lambda item: item[1].name.casefold()):
        is_translated = _(term.name) != term.name
        english = f" · {term.name}" if is_translated else ""
        sections += [f"## {term.title}{english}", _(term.meaning)]
        links = [
            f"- [{_(_topic(page, view).question)}]({_example_link(page, view)})"
            for page, view in _all_views()
            if key in _topic(page, view).terms
        ]
        if links:
            sections.append("\n".join(links))
    return "\n\n".join(sections)


def view_tables() -> str:
    """Return the table of all views, and that of the ids which lead to another view."""
    views = [
        (
            PAGE_TITLES[page],
            PAGES[page].views[view].title,
            _topic(page, view).question,
            f"[`{_address(page, {'view': view})}`]({_example_link(page, view)})",
        )
        for page, view in _all_views()
    ]
    moved_views = [
        (f"`{_address(page, {'view': view})}`", f"`{_address(page, successor)}`")
        for page, spec in PAGES.items()
        for view, successor in spec.moved_views.items()
    ]
    return "\n\n".join(
        [
            _table(("Page", "Tab", "Question", "Address"), views),
            "These older ids still open, in links, in decks and in `gcn.view`:",
            _table(("Address", "Opens"), moved_views),
        ]
    )


def current_pages() -> dict[Path, str]:
    """Return the text that each page with a generated part should have."""
    parts = {DOCS / "glossary.md": glossary(), DOCS / "views.md": view_tables()}
    with use_language("zh"):
        parts[DOCS / "zh" / "glossary.md"] = glossary()
    pages = {}
    for path, part in parts.items():
        before, rest = path.read_text(encoding="utf-8").split(START)
        _outdated, after = rest.split(END)
        pages[path] = f"{before}{START}\n\n{part}\n\n{END}{after}"
    return pages


def _all_views() -> list[tuple[str, str]]:
    return [(page, view) for page, spec in PAGES.items() for view in spec.views]


def _example(page: str, view: str) -> dict[str, Any]:
    return PAGES[page].example | {"view": view}


def _topic(page: str, view: str) -> Topic:
    settings = Settings().with_changes(_example(page, view))
    return PAGES[page].views[view].topic_for(settings)


def _example_link(page: str, view: str) -> str:
    return APP_ADDRESS + _address(page, _example(page, view))


def _address(page: str, settings: Mapping[str, Any]) -> str:
    """Return a page's path with the settings that a link needs. ``figures`` matters only in a talk."""
    query = {name: value for name, value in settings.items() if name != "figures"}
    for name, value in query.items():
        if isinstance(value, bool):
            query[name] = str(value).lower()
    path = "" if page == "home" else page
    return f"/{path}?{urlencode(query)}"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *rows]]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def main() -> None:
    """Write the generated text, and then the pictures."""
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--no-pictures", action="store_true", help="write only the text, without a browser")
    choice.add_argument("--pictures", nargs="+", choices=PICTURE_NAMES, default=PICTURE_NAMES)
    arguments = parser.parse_args()

    for path, text in current_pages().items():
        path.write_text(text, encoding="utf-8")
    if not arguments.no_pictures:
        write_pictures(arguments.pictures, DOCS / "pictures")


if __name__ == "__main__":
    main()
