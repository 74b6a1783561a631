"""Bring every catalogue in assets/locales up to date with the source. Given a language's code, start its own.

    python -m scripts.catalogues [CODE]

An entry whose English has changed keeps its old translation, marked as fuzzy, and is not used until the mark
is taken off. What is left to do is printed.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from babel import Locale
from babel.messages import Catalog, Message, extract, pofile

from gcn_core.paths import APP_ROOT
from gcn_core.state.scenes import TEXT_FIELDS
from gcn_core.text.languages import LOCALES_FOLDER

#: Marker → how many templates it takes.
MARKERS = {"_": 1, "N_": 1, "ngettext": 2, "pgettext": 2}
_ABOUT: dict[str, Any] = {"project": "GCN Explorer", "version": "0"} | dict.fromkeys(
    ("msgid_bugs_address", "last_translator", "language_team"), "none"
)
#: What Babel asks of an extractor: a line, a marker, its templates, and comments.
Found = Iterator[tuple[int, str, tuple[str, ...], list[str]]]


def _python(file: IO[bytes], *_markers: object, **_options: object) -> Found:
    """Babel's own misses what stands in a raw f-string."""
    calls = (node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        name = getattr(call.func, "id", "")
        templates = [
            each.value for each in call.args[: MARKERS.get(name, 0)] if isinstance(each, ast.Constant)
        ]
        if templates:
            yield call.lineno, name, tuple(map(str, templates)), []


def _deck(file: IO[bytes], *_markers: object, **_options: object) -> Found:
    for scene in json.load(file)["scenes"]:
        yield from ((1, "_", (scene[key],), []) for key in TEXT_FIELDS if scene.get(key))


_SOURCES: dict[str, Any] = {
    "gcn_*/**/*.py": _python,
    "pages/*.py": _python,
    "assets/js/*.js": "javascript",
    "assets/templates/*.py.jinja": "jinja2.ext:babel_extract",
    "assets/lectures/*.json": _deck,
}


def template() -> Catalog:
    """Every message, with the files that hold it. Line numbers would change with each edit."""
    found = Catalog()
    for pattern, method in _SOURCES.items():
        for path in sorted(APP_ROOT.glob(pattern)):
            options = {"silent": "false", "template_string": "true", "parse_template_string": "true"}
            for _line, message, _comments, context in extract.extract_from_file(
                method, path, options=options
            ):
                found.add(message, locations=[(path.relative_to(APP_ROOT).as_posix(), 0)], context=context)
    return found


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def faults(catalogue: Catalog, wanted: Catalog) -> Iterator[str]:
    """Whatever keeps the catalogue from saying all that the source says, and no more."""
    known = {(message.id, message.context): message for message in catalogue if message.id}
    for source in (message for message in wanted if message.id):
        entry = known.pop((source.id, source.context), None)
        if entry is None or not all(_forms(entry.string)):
            yield f"untranslated: {source.id!r}"
        elif entry.fuzzy or _files(entry) != _files(source):
            yield f"stale: {source.id!r}"
        elif any(_holes(form) not in map(_holes, _forms(source.id)) for form in _forms(entry.string)) or (
            _holes(_forms(entry.string)[-1]) != _holes(_forms(source.id)[-1])
        ):
            yield f"other placeholders: {source.id!r}"
    yield from (f"stale: {each!r}" for each in [*known, *catalogue.obsolete])


def _forms(text: Any) -> list[str]:
    return list(text) if isinstance(text, list | tuple) else [text]


def _files(message: Message) -> set[str]:
    return {name for name, _line in message.locations}


def _holes(text: str) -> set[str]:
    """With their formats. A brace that stands alone counts too."""
    return set(re.findall(r"\{[^{}]*\}|[{}]", text))


def write(catalogue: Catalog, path: Path) -> None:
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel takes any percent sign for a format
    with path.open("wb") as file:
        pofile.write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)


def main(new: list[str]) -> None:
    wanted = template()
    for path in sorted({*LOCALES_FOLDER.glob("*.po"), *(LOCALES_FOLDER / f"{code}.po" for code in new)}):
        if path.exists():
            catalogue = read(path)
        else:
            catalogue = Catalog(Locale.parse(path.stem, "-"), header_comment="", fuzzy=False, **_ABOUT)
        catalogue.update(wanted, update_creation_date=False)
        write(catalogue, path)
        for fault in faults(read(path), wanted):
            print(f"{path.name}: {fault}")


if __name__ == "__main__":
    main(sys.argv[1:])
